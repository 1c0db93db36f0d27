use super::*;
use crate::canonical::Document;
use crate::policy::source::{Data, Spot};

fn render(template: &str, layout: Layout) -> Result<String, String> {
    let values = json!({
        "name": "a\nb\u{202e}{{ total }}",
        "total": -1234567.505,
        "price": "1200.50",
        "none": null,
        "lines": [{ "sku": "x\ny" }, { "sku": 2 }, {}],
    });
    let node = Node { spot: Spot::START, data: Data::Text(template.into()) };
    let template = Template::read(&node, "message", &mut Reader::default()).unwrap();
    template.render(Document::parse(values.to_string()).unwrap().root(), layout)
}

#[test]
fn each_filter_does_its_work() {
    for (expression, expected) in [
        ("name", r"a\nb\u202e{{ total }}"),
        ("name | truncate: 1 | upper", "A…"),
        ("absent.below | upper | default: 'A | b }}' | lower", "a | b }}"),
        ("none | default: 0", "0"),
        ("total | round", "-1234568"),
        ("total | number_format: 2", "-1,234,567.51"),
        ("price | number_format", "1,200.50"),
        ("lines | count", "3"),
        ("lines[1]", r#"{"sku":2}"#),
        ("lines | pluck: sku | join: ' / '", r"x\ny / 2 / null"),
        ("lines | pluck: sku | bullets", "• x\\ny\n• 2\n• null"),
        ("price | join", "1200.50"),
    ] {
        assert_eq!(render(&format!("{{{{ {expression} }}}}"), Layout::OneLine).unwrap(), expected);
    }
}

#[test]
fn a_step_keeps_the_line_breaks_of_its_values() {
    assert_eq!(render("<{{name}}>", Layout::Lines).unwrap(), "<a\nb\\u202e{{ total }}>");
}

#[test]
fn a_missing_value_or_too_long_a_message_is_refused() {
    assert!(
        render("{{ lines.9.sku | upper }}", Layout::Lines).unwrap_err().contains("`lines.9.sku`")
    );
    assert!(render(&"{{ lines }}".repeat(50_000), Layout::Lines).unwrap_err().contains("1 MiB"));
}
