//! `check`, and the call that it shares with `explain`.

use std::path::Path;

use clap::Args;
use gatewright::Policy;
use gatewright::canonical::{Document, Sent};
use gatewright::policy::{Call, Effect, Format, Verdict};

use crate::failure::{Exit, Result, misuse};
use crate::files::{PolicyOption, Source, ToolsOption, json_option};
use crate::output::{Table, Terminal, Text, Tone, clipped, plain, toned};

const SHOWN_ARGUMENT_CHARS: usize = 2000;

#[derive(Args)]
#[command(
    arg_required_else_help = true,
    after_help = "Example:\n  gatewright check orders.create '{\"total\": 1200}' --agent purchasing"
)]
pub struct Check {
    /// The tool that is called. To check the policy itself, use `gatewright lint`
    tool: String,
    /// Its arguments: JSON, @FILE, or - for standard input
    #[arg(default_value = "{}")]
    args: String,
    /// The agent that calls
    #[arg(short, long, value_name = "NAME")]
    agent: Option<String>,
    /// The person that it acts for
    #[arg(long, value_name = "NAME")]
    on_behalf_of: Option<String>,
    /// The host's facts, which rules test as `context.…`: JSON or @FILE
    #[arg(long, value_name = "JSON")]
    context: Option<String>,
    #[command(flatten)]
    policy: PolicyOption,
    #[command(flatten)]
    tools: ToolsOption,
}

impl Check {
    pub fn run(self, terminal: &mut Terminal) -> Result {
        // A program needs the arguments to run. For a person, an explanation masks their secrets.
        let (_, verdict) = if terminal.wants_json {
            self.put(Policy::check)?
        } else {
            self.put(|policy, call, args| policy.explain(call, args).verdict)?
        };
        terminal.answer(&verdict, || summary(&verdict))?;
        Ok(exit_of(&verdict))
    }

    /// Puts the call to the policy. It gives the name of the policy's file too.
    pub fn put<T>(
        &self,
        ask: impl FnOnce(&Policy, &Call<'_>, Sent<&mut Document>) -> T,
    ) -> Result<(String, T)> {
        let tool = &self.tool;
        if Format::of_path(tool).is_some() && Path::new(tool).is_file() {
            return Err(misuse(format!(
                "`{tool}` is a file, where a tool's name is expected; check a policy with `gatewright lint {tool}`, or name it with `--policy`"
            )));
        }
        let source = Source::of_policy(&self.policy.path()?)?;
        let policy = source.policy(&self.tools.read()?)?;
        let context =
            self.context.as_ref().map(|json| json_option("--context", json)).transpose()?;
        let context = context.map(|json| json.to_document());
        let call = Call {
            tool,
            agent: self.agent.as_deref(),
            on_behalf_of: self.on_behalf_of.as_deref(),
            context: context.as_ref(),
        };
        let mut args = Document::parse(Source::json_of(&self.args)?);
        Ok((source.name, ask(&policy, &call, args.as_mut().map_err(std::mem::take))))
    }
}

pub fn exit_of(verdict: &Verdict) -> Exit {
    match verdict.effect {
        Effect::Allow => Exit::Yes,
        Effect::RequireApproval => Exit::NeedsApproval,
        Effect::Deny => Exit::No,
    }
}

/// An effect, with the rule or else the code that led to it.
pub fn ruling(effect: Effect, rule: Option<&str>, code: Option<impl std::fmt::Display>) -> Text {
    match (rule, code) {
        (Some(rule), _) => toned(effect) + " by rule " + Tone::Strong.of(rule),
        (None, Some(code)) => toned(effect) + plain(format_args!(" ({code})")),
        (None, None) => toned(effect),
    }
}

pub fn summary(verdict: &Verdict) -> Vec<Text> {
    let mut table = Table::default();
    match &verdict.input_errors {
        Some(errors) => table.fields("problems", errors.iter().map(|error| plain(&error.message))),
        None => table.field("message", verdict.message.as_ref()),
    }
    if let Some(arguments) = &verdict.arguments {
        table.field("arguments", Some(clipped(&arguments.text, SHOWN_ARGUMENT_CHARS)));
        table.field("fingerprint", Some(arguments.fingerprint));
    }
    [vec![ruling(verdict.effect, verdict.rule.as_deref(), verdict.code)], table.lines(2)].concat()
}
