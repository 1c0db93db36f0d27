//! Raw arguments, and the tape that JavaScript writes.

use std::sync::LazyLock;

use gatewright::Policy;
use gatewright::canonical::{Document, Json};
use gatewright::policy::Call;
use gatewright_bridge::Tape;

use crate::bytes_of;

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let text = "
tools:
  tool:
    normalize: true
    input:
      properties:
        n: { type: number, multipleOf: 0.01 }
        to: { anyOf: [{ type: integer }, { type: array, items: { $ref: '#' } }] }
        text: { type: string, maxLength: 200 }
rules:
  - { when: { args.n: { gt: 100 } }, effect: deny }
  - { when: { args.text: { path_under: /etc } }, effect: deny }
  - { when: { args.text: { url_host: '*.example.com' } }, effect: require_approval }
  - { effect: allow }";
    Policy::parse(text, None).unwrap()
});

/// What a tool is given is a fixed point: checking it again changes nothing.
pub fn arguments(input: &[u8]) {
    let Ok(json) = Json::parse(input) else { return };
    assert_eq!(Json::parse(json.as_str()).unwrap(), json);
    let check = |text: &[u8]| {
        let call = Call { tool: "tool", ..Call::default() };
        POLICY.check(&call, Document::parse(text).as_mut().map_err(std::mem::take))
    };
    let verdict = check(input);
    if let Some(arguments) = &verdict.arguments {
        assert_eq!(check(arguments.text.as_bytes()), verdict);
    }
}

pub fn argument_seeds() -> Vec<Vec<u8>> {
    bytes_of([
        r#"{"n":"١٢٫٥","text":" e\u0301\ud83d\ude00\n","to":[{"n":1e-7,"to":"9007199254740993"}]}"#,
        r#"{"n":5,"text":"https://a.example.com/../etc/%2e"}"#,
        r#"[null,true,-0.0,1e21,18446744073709551615,{"é":1,"e\u0301":2}]"#,
    ])
}

/// The first byte says how many cells there are, and the text follows them.
pub fn tape(input: &[u8]) {
    let Some((&count, rest)) = input.split_first() else { return };
    let Some((cells, text)) = rest.split_at_checked(8 * usize::from(count)) else { return };
    if let Ok(text) = gatewright_bridge::canonicalize(Tape::new(cells, text), count % 2 == 0) {
        assert_eq!(Json::parse(&text).unwrap().as_str(), text);
    }
}

pub fn tape_seeds() -> Vec<Vec<u8>> {
    let cell = |tag: u32, length: u32, operand: u32| [tag | length << 4, operand];
    // {"a": ["é", 7]}
    let cells = [
        [8, 3],
        cell(8, 0, 0),
        cell(6, 1, 0),
        cell(7, 0, 0),
        cell(5, 2, 1),
        cell(2, 0, 7),
        cell(9, 0, 0),
        cell(9, 0, 0),
    ];
    let words = cells.as_flattened().iter().flat_map(|word| word.to_ne_bytes());
    vec![[8].into_iter().chain(words).chain("aé".bytes()).collect()]
}
