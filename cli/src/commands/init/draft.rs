//! A first policy for a server's tools. The server wrote the list, so nothing in it is trusted:
//! its hints only sort the tools into rules, each of which asks a person.

use std::collections::BTreeMap;

use gatewright::Policy;
use gatewright::policy::ToolDefinition;
use gatewright::text::visible;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::failure::{Result, misuse};
use crate::output::clipped;

const DESCRIPTION_CHARS: usize = 90;

const HEAD: &str = "\
# yaml-language-server: $schema=policy.schema.json
version: 1

# The first rule that matches decides. A call that no rule matches is denied.
rules:
";

pub const TESTS: &str = "\
# `gatewright test` puts each of these calls to the policy. A test may also have `args`.
tests:
  - name: a tool that the policy does not list is denied
    tool: some.other.tool
    expect: deny
";

/// What a server says of a tool.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Reads,
    Adds,
    Nothing,
}

impl Claim {
    fn of(entry: &RawValue) -> Self {
        let entry: Value = serde_json::from_str(entry.get()).unwrap_or_default();
        let hint = |name: &str| entry["annotations"][name].as_bool();
        match (hint("readOnlyHint"), hint("destructiveHint")) {
            (Some(true), _) => Self::Reads,
            (_, Some(false)) => Self::Adds,
            _ => Self::Nothing,
        }
    }

    fn id_and_comment(self) -> (&'static str, &'static str) {
        match self {
            Self::Reads => (
                "reads",
                "The server says that these only read. If you trust it, make this `allow`.",
            ),
            Self::Adds => ("writes", "The server says that these write, but destroy nothing."),
            Self::Nothing => ("may-destroy", "These may change or destroy anything."),
        }
    }
}

/// JSON is YAML too, once hidden characters are escaped in YAML's way.
fn as_yaml(json: &str) -> String {
    let mut yaml = String::with_capacity(json.len());
    for c in json.chars() {
        if visible(c.encode_utf8(&mut [0; 4])).len() == c.len_utf8() {
            yaml.push(c);
        } else {
            yaml += &format!("\\U{:08x}", u32::from(c));
        }
    }
    yaml
}

fn name_of(tool: &ToolDefinition) -> String {
    as_yaml(&Value::from(&*tool.name).to_string())
}

pub fn policy(tools: &[(ToolDefinition, Box<RawValue>)]) -> Result<String> {
    if tools.is_empty() {
        return Err(misuse("the list holds no tools"));
    }
    let mut rules = BTreeMap::<_, String>::new();
    let mut declarations = String::new();
    for (tool, entry) in tools {
        let name = name_of(tool);
        if tool.name.contains('*') {
            return Err(misuse(format!(
                "a rule would take the tool's name {name} for a pattern; leave it out"
            )));
        }
        *rules.entry(Claim::of(entry)).or_default() += &format!("      - {name}\n");
        if let Some(about) = tool.description.as_ref().and_then(|it| it.trim().lines().next()) {
            declarations += &format!("  # {}\n", visible(&clipped(about, DESCRIPTION_CHARS)));
        }
        declarations += &match &tool.input {
            Some(input) => format!("  {name}:\n    input: {}\n", as_yaml(input.as_str())),
            None => format!("  {name}: {{}}\n"),
        };
    }

    let mut text = HEAD.to_owned();
    for (claim, names) in rules {
        let (id, comment) = claim.id_and_comment();
        text += &format!(
            "  # {comment}\n  - id: {id}\n    effect: require_approval\n    tool:\n{names}\n"
        );
    }
    text += "# Give `kind: read` to each tool that changes nothing.\ntools:\n";
    text += &declarations;
    match Policy::parse(&text, None) {
        Ok(_) => Ok(text),
        Err(error) => {
            let cause = error.diagnostics.first().map_or(&error.message, |first| &first.message);
            Err(misuse(format!("these tools make no valid policy: {cause}")))
        }
    }
}
