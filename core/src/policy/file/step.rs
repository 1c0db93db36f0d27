//! Workflow steps: which of them stop at a gate, and the guards on their choices.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::gate::{Gate, GateSection, check_choice};
use super::people::Approvers;
use crate::Keyword;
use crate::canonical::Digest;
use crate::keyword::keywords;
use crate::policy::read::{
    Field, Named, OneOrMore, OrEmpty, Prose, Read, Reader, Schema, Sourced, section,
};
use crate::policy::source::{Data, Node, Word};
use crate::policy::template::Template;
use crate::policy::{Diagnostic, DiagnosticCode as Code, Severity};
use crate::text::{listed, quoted};

keywords! {
    pub(super) enum Trust {
        Auto = "auto",
        HumanConfirmed = "human_confirmed",
        HumanReviewed = "human_reviewed",
    }
}

impl Read for Trust {
    fn read(node: &Node, key: &str, reader: &mut Reader) -> Option<Self> {
        match node.word().as_str() {
            word @ ("engine_delivered" | "engine_managed" | "agent_provided") => {
                let message = format!(
                    "`{word}` is the trust of a service; a step's is {}",
                    listed(Self::words())
                );
                reader.refuse(Code::InvalidValue, node, message)
            }
            _ => reader.keyword(node, key),
        }
    }

    fn schema() -> Schema {
        json!({ "enum": Self::words().collect::<Vec<_>>() })
    }
}

section! {
    pub(super) struct StepSection("a step", in_workflow = None) {
        /// Whether the step stops for a person.
        trust: Trust,
        /// What the person is asked, and what happens if nobody answers.
        gate: GateSection,
        /// The message, if the gate has none.
        prompt: Node,
        /// Its `properties.choice.enum` gives the choices, if the gate lists none.
        input_schema: Node,
        /// The kind of step. A `guard` or a `finalizer` cannot have `trust`.
        execution: Word,
        /// The choices on which the run goes on or, on a guard step, `STEP.choice == 'CHOICE'`.
        abort_unless: OneOrMore<Prose>,
        /// The reason given when `abort_unless` ends a run.
        abort_message: Prose,
        /// A note for readers.
        description: Node,
    }
}

#[derive(Debug)]
pub(crate) struct Step {
    /// `None` if the step does not stop.
    pub(crate) gate: Option<Gate>,
    pub(crate) guards: Vec<Guard>,
}

/// Ends a run unless its step's gate is settled with one of `choices`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Guard {
    pub(crate) name: String,
    pub(crate) choices: Vec<String>,
    pub(crate) message: Option<String>,
}

pub(in crate::policy) type Steps = BTreeMap<Arc<str>, Step>;

pub(super) fn assemble(
    sections: Named<Sourced<OrEmpty<StepSection>>>,
    approvers: &Approvers,
    reader: &mut Reader,
) -> Steps {
    let mut steps = Steps::new();
    let mut guarding = Vec::new();
    for (name, Sourced { node, value: OrEmpty(mut section), .. }) in sections.0 {
        let gate = section.take_gate(&name, node.meaning(), approvers, reader);
        steps.insert(name.text.clone(), Step { gate, guards: Vec::new() });
        if !section.abort_unless.is_given() {
            section.abort_message.has_no_effect("without `abort_unless`", reader);
        }
        if let Some(OneOrMore(conditions)) = section.abort_unless.value {
            guarding.push((name, conditions, section.abort_message.value));
        }
    }
    for (name, conditions, message) in guarding {
        let message = message.map(|Prose(text)| text.as_str().to_owned());
        for condition in ChoiceCondition::read_all(&name, conditions, &steps, reader) {
            condition.attach(&name, message.clone(), &mut steps, reader);
        }
    }
    steps
}

impl StepSection {
    fn take_gate(
        &mut self,
        name: &Word,
        version: Digest,
        approvers: &Approvers,
        reader: &mut Reader,
    ) -> Option<Gate> {
        if let Some(kind @ ("guard" | "finalizer")) =
            self.execution.value.as_ref().map(Word::as_str)
        {
            self.trust.conflicts(
                &format!("cannot be set on a {kind} step, which never stops for a person"),
                reader,
            );
        }
        if !self.trust.is_given() || self.trust.value == Some(Trust::Auto) {
            self.gate
                .has_no_effect("unless `trust` is `human_confirmed` or `human_reviewed`", reader);
            return None;
        }
        let gate = self.gate.value.take().unwrap_or_default();
        let fallback = if gate.choices.is_given() { None } else { self.schema_choices(reader) };
        let settings = Arc::new(gate.step_settings(fallback, approvers, reader));
        let message = match &self.prompt.entry {
            Some(prompt) if !gate.message.is_given() => Field::<Template>::read(prompt, reader),
            _ => gate.message,
        };
        Some(Gate {
            settings,
            message: message.value,
            version,
            name: name.clone(),
            named_fields: Vec::new(),
        })
    }

    fn schema_choices(&self, reader: &mut Reader) -> Option<Vec<String>> {
        let listed =
            self.input_schema.value.as_ref()?.get("properties")?.get("choice")?.get("enum")?;
        let OneOrMore::<Word>(choices) = Read::read(listed, "enum", reader)?;
        Some(choices.iter().map(|choice| choice.as_str().to_owned()).collect())
    }
}

/// A condition on the choice that settled a step's gate.
struct ChoiceCondition {
    step: Word,
    choices: Vec<Word>,
    is_negated: bool,
}

impl ChoiceCondition {
    fn read_all(name: &Word, written: Vec<Prose>, steps: &Steps, reader: &mut Reader) -> Vec<Self> {
        let has_gate = steps.get(&name.text).is_some_and(|step| step.gate.is_some());
        let (mut conditions, mut own_choices) = (Vec::new(), Vec::new());
        for Prose(text) in written {
            let message = format!("{} is not of the form `STEP.choice == 'CHOICE'`", text.quoted());
            match Self::parse(&text) {
                Some(condition) => conditions.push(condition),
                None if has_gate => own_choices.push(text),
                None if !reader.is_workflow => reader.error(Code::InvalidValue, &text, message),
                None if text.text.contains(".choice") => {
                    reader.warn(
                        Code::NoEffect,
                        &text,
                        message + ", so it is left to the workflow engine",
                    );
                }
                None => {}
            }
        }
        if !own_choices.is_empty() {
            conditions.push(Self { step: name.clone(), choices: own_choices, is_negated: false });
        }
        conditions
    }

    fn parse(text: &Word) -> Option<Self> {
        let word = |part: &str| Word { text: part.into(), spot: text.spot };
        let (step, comparison) = text.text.trim().split_once(".choice")?;
        let step = step.trim_prefix("context.resources.");
        let (operator, operand) = comparison.trim_start().split_at_checked(2)?;
        let inside = |quote| operand.trim().strip_circumfix(quote, quote);
        let choice =
            inside('\'').or_else(|| inside('"')).filter(|choice| !choice.contains(['\'', '"']))?;
        let is_plain = matches!(operator, "==" | "!=") && !step.contains(char::is_whitespace);
        is_plain.then(|| Self {
            step: word(step),
            choices: vec![word(choice)],
            is_negated: operator == "!=",
        })
    }

    fn attach(self, guard: &Word, message: Option<String>, steps: &mut Steps, reader: &mut Reader) {
        let Some(Step { gate: Some(gate), guards, .. }) = steps.get_mut(&self.step.text) else {
            // A workflow's step may have an output named `choice` without having a gate.
            if !(reader.is_workflow && steps.contains_key(&self.step.text)) {
                let gated =
                    steps.iter().filter(|(_, step)| step.gate.is_some()).map(|(name, _)| &**name);
                let message = format!("there is no step {} with a gate", quoted(&self.step.text));
                let problem = Diagnostic::error(Code::UnknownName, &self.step, message);
                reader.add(problem.suggesting(reader.near_miss(&self.step.text, gated)));
            }
            return;
        };
        let all = &gate.settings.choices;
        self.choices.iter().for_each(|choice| check_choice(choice, all, Severity::Error, reader));
        let passes = |choice: &String| {
            self.choices.iter().any(|word| word.as_str() == choice) != self.is_negated
        };
        if guards.last().is_none_or(|last| last.name != guard.as_str()) {
            guards.push(Guard { name: guard.as_str().to_owned(), choices: all.clone(), message });
        }
        if let Some(guard) = guards.last_mut() {
            guard.choices.retain(passes);
        }
    }
}

/// Whether every step says how an engine executes it.
pub(super) fn are_an_engines(steps: &Node) -> bool {
    matches!(steps.data, Data::Map(_))
        && steps.entries().iter().all(|step| step.value.get("execution").is_some())
}
