//! A gate's settings, for a tool call or a step.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::latitude::{Argument, Remember, RememberSection};
use super::people::Approvers;
use super::tool::FieldChoice;
use crate::canonical::{Digest, FieldPath};
use crate::keyword::keywords;
use crate::policy::read::{
    Count, Filled, Named, OneOrMore, Prose, Reader, Seconds, read_keywords, section,
};
use crate::policy::source::Word;
use crate::policy::template::Template;
use crate::policy::{Diagnostic, DiagnosticCode as Code, Severity};
use crate::text::listed;

const DAY_SECONDS: u64 = 86_400;

keywords! {
    /// What happens to a step's gate when its time is up.
    pub enum OnExpiry {
        SettleDefault = "settle_default",
        Abort = "abort",
    }
}
read_keywords!(OnExpiry);

section! {
    pub(in crate::policy) struct GateSection("a gate", in_workflow = Some(Severity::Warning)) {
        /// The answers that a step's gate takes. Without it, approve and reject.
        choices: Filled<Word>,
        /// What the person is asked, with `{{ path | filter }}` for values.
        message: Template,
        /// Who is expected to answer. It only informs.
        owner: Word,
        /// For each choice, the text that reports it.
        resolution_messages: Named<Prose>,
        /// How long the gate waits: 24 hours for a call, and without end for a step, unless stated.
        timeout_seconds: Seconds,
        /// What happens to a step's gate when its time is up.
        on_expiry: OnExpiry,
        /// The answer that `on_expiry: settle_default` gives.
        default_choice: Word,
        /// The time between reminders.
        reminder_seconds: Seconds,
        /// How many reminders are sent: 3 unless stated.
        reminder_max: Count,
        /// The people, or names under `approvers`, who may decide.
        approvers: OneOrMore<Word>,
        /// How many different people must approve.
        quorum: Count,
        /// The person that the agent acts for is the one who decides.
        self_confirm: bool,
        /// How long an approval stays usable: 24 hours unless stated.
        claim_within_seconds: Seconds,
        /// What an approver may change in a call: `true`, or a list such as `[args.amount]`.
        editable: FieldChoice<Argument>,
        /// Lets an approver have their approval stand for later calls of the same kind.
        remember: RememberSection,
    }
}

/// What is frozen into a gate when it opens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GateSettings {
    pub(crate) choices: Vec<String>,
    pub(crate) owner: Option<String>,
    pub(crate) resolution_messages: BTreeMap<String, String>,
    pub(crate) timeout_seconds: Option<u64>,
    /// `None` without a timeout.
    pub(crate) on_expiry: Option<OnExpiry>,
    pub(crate) default_choice: Option<String>,
    pub(crate) reminder_seconds: Option<u64>,
    pub(crate) reminder_max: u64,
    pub(crate) approvers: Vec<String>,
    pub(crate) quorum: u64,
    pub(crate) self_confirm: bool,
    pub(crate) claim_within_seconds: u64,
    pub(crate) editable: Vec<FieldPath>,
    pub(crate) remember: Option<Remember>,
}

impl GateSettings {
    /// Whether the same people decide both gates, so that passing one says as much as the other.
    pub(crate) fn is_decided_like(&self, other: &Self) -> bool {
        (&self.approvers, self.quorum, self.self_confirm)
            == (&other.approvers, other.quorum, other.self_confirm)
    }
}

impl Default for GateSettings {
    fn default() -> Self {
        Self {
            choices: vec!["approve".to_owned(), "reject".to_owned()],
            owner: None,
            resolution_messages: BTreeMap::new(),
            timeout_seconds: None,
            on_expiry: None,
            default_choice: None,
            reminder_seconds: None,
            reminder_max: 3,
            approvers: Vec::new(),
            quorum: 1,
            self_confirm: false,
            claim_within_seconds: DAY_SECONDS,
            editable: Vec::new(),
            remember: None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Gate {
    pub(crate) settings: Arc<GateSettings>,
    pub(crate) message: Option<Template>,
    pub(in crate::policy) version: Digest,
    /// Its name under `gates`, or else only its place.
    pub(in crate::policy) name: Word,
    /// The fields under `editable` and `remember`, to be checked against the schemas.
    pub(in crate::policy) named_fields: Vec<Argument>,
}

fn owned(word: &Word) -> String {
    word.as_str().to_owned()
}

/// Reports `word` unless it is one of `choices`.
pub(super) fn check_choice(
    word: &Word,
    choices: &[String],
    severity: Severity,
    reader: &mut Reader,
) {
    if !choices.iter().any(|choice| choice == word.as_str()) {
        let message =
            format!("{} is not one of the gate's choices: {}", word.quoted(), listed(choices));
        let meant = reader.near_miss(word.as_str(), choices.iter().map(String::as_str));
        let problem = Diagnostic::error(Code::InvalidValue, word, message).suggesting(meant);
        reader.add(Diagnostic { severity, ..problem });
    }
}

impl GateSection {
    pub(super) fn for_calls(
        self,
        name: Word,
        version: Digest,
        approvers: &Approvers,
        reader: &mut Reader,
    ) -> Gate {
        let only_steps = "is only for a step's gate; a call is approved or rejected, and silence never approves it";
        self.choices.conflicts(only_steps, reader);
        self.on_expiry.conflicts(only_steps, reader);
        self.default_choice.conflicts(only_steps, reader);
        if let Some(message) = &self.message.value {
            message.check_for_calls(reader);
        }
        let defaults = GateSettings {
            timeout_seconds: Some(DAY_SECONDS),
            editable: self.editable.value.as_ref().map_or_default(FieldChoice::paths),
            remember: self.remember.value.as_ref().map(Remember::from),
            ..GateSettings::default()
        };
        let settings = Arc::new(self.settings(defaults, approvers, reader));
        let mut named_fields =
            self.remember.value.and_then(|it| it.fields.value).unwrap_or_default();
        if let Some(FieldChoice::Fields(fields)) = self.editable.value {
            named_fields.extend(fields);
        }
        Gate { settings, message: self.message.value, version, name, named_fields }
    }

    /// `fallback` holds the choices that apply if the gate lists none.
    pub(super) fn step_settings(
        &self,
        fallback: Option<Vec<String>>,
        approvers: &Approvers,
        reader: &mut Reader,
    ) -> GateSettings {
        self.self_confirm.conflicts("is only for a call's gate; name a step's `approvers`", reader);
        self.editable.conflicts("is only for a call's gate; a step has no arguments", reader);
        self.remember.conflicts("is only for a call's gate; each run asks anew", reader);
        self.claim_within_seconds.has_no_effect("on a step, which is not claimed", reader);
        let mut defaults = GateSettings::default();
        let listed =
            self.choices.value.as_ref().map(|Filled(words)| words.iter().map(owned).collect());
        defaults.choices = listed.or(fallback).unwrap_or(defaults.choices);
        let mut settings = self.settings(defaults, approvers, reader);

        if !self.timeout_seconds.is_given() {
            self.on_expiry.has_no_effect("without `timeout_seconds`", reader);
        }
        settings.on_expiry = settings.timeout_seconds.and(self.on_expiry.value);
        if let Some(choice) = &self.default_choice.value
            && self.on_expiry.value == Some(OnExpiry::SettleDefault)
            && !self.choices.is_faulty()
        {
            check_choice(choice, &settings.choices, Severity::Error, reader);
            settings.default_choice = settings.on_expiry.map(|_| owned(choice));
        }
        match (self.on_expiry.value, self.on_expiry.key()) {
            (Some(OnExpiry::SettleDefault), Some(key)) if !self.default_choice.is_given() => {
                reader.error(
                    Code::MissingKey,
                    key,
                    "`on_expiry: settle_default` needs a `default_choice`",
                );
            }
            (Some(OnExpiry::Abort), _) | (_, None) => {
                self.default_choice.has_no_effect("without `on_expiry: settle_default`", reader);
            }
            _ => {}
        }
        settings
    }

    fn settings(
        &self,
        defaults: GateSettings,
        bindings: &Approvers,
        reader: &mut Reader,
    ) -> GateSettings {
        let approvers = self.approvers.value.as_ref().map_or(&[][..], |OneOrMore(names)| names);
        approvers.iter().for_each(|name| bindings.check_name(name, reader));
        let messages = self.resolution_messages.value.iter().flat_map(|Named(messages)| messages);
        if !self.choices.is_faulty() {
            for (choice, _) in messages.clone() {
                check_choice(choice, &defaults.choices, Severity::Warning, reader);
            }
        }
        let settings = GateSettings {
            owner: self.owner.value.as_ref().map(owned),
            resolution_messages: messages
                .map(|(choice, text)| (owned(choice), owned(&text.0)))
                .collect(),
            timeout_seconds: self.timeout_seconds.get().or(defaults.timeout_seconds),
            reminder_seconds: self.reminder_seconds.get(),
            reminder_max: self.reminder_max.get().unwrap_or(defaults.reminder_max),
            approvers: approvers.iter().map(owned).collect(),
            quorum: self.quorum.get().unwrap_or(defaults.quorum),
            self_confirm: self.self_confirm.value.unwrap_or(defaults.self_confirm),
            claim_within_seconds: self
                .claim_within_seconds
                .get()
                .unwrap_or(defaults.claim_within_seconds),
            ..defaults
        };
        if let (Some(every), Some(limit)) = (settings.reminder_seconds, settings.timeout_seconds)
            && every >= limit
        {
            let reason = format!("unless it is less than the gate's time limit of {limit} seconds");
            self.reminder_seconds.has_no_effect(&reason, reader);
        }
        if !self.reminder_seconds.is_given() {
            self.reminder_max.has_no_effect("without `reminder_seconds`", reader);
        }
        if settings.self_confirm {
            self.approvers
                .has_no_effect("with `self_confirm`, where the person acted for decides", reader);
            if settings.quorum > 1 {
                self.quorum.conflicts(
                    "cannot be above 1 with `self_confirm`, where one person decides",
                    reader,
                );
            }
        }
        settings
    }
}
