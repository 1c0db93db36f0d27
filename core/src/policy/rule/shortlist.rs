//! The rules of one tool, found once, where they are too few to be worth looking up.

use super::{Caller, Effect, Rules};

/// With more rules than this, the index can spare a call more than it costs.
const MOST_RULES: usize = 12;

#[derive(Debug)]
pub(in crate::policy) struct Shortlist {
    pub(super) entries: Vec<Entry>,
    /// Whoever calls, some rule could let the tool run.
    pub(in crate::policy) is_in_reach: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub(super) position: usize,
    /// Whoever calls, only the rule's `when` is left to try.
    pub(super) is_selected: bool,
}

impl Rules {
    /// `anyone` names a tool and no agent, so that each rule about agents is unsure.
    pub(in crate::policy) fn shortlist(&self, anyone: &Caller<'_>) -> Option<Shortlist> {
        let mut candidates = self.candidates(anyone, |_| None);
        let entries = candidates.by_ref().take(MOST_RULES).filter_map(|rule| {
            let selects = rule.selects(anyone);
            let position = rule.position as usize;
            (selects != Ok(false)).then_some(Entry { position, is_selected: selects.is_ok() })
        });
        let entries: Vec<_> = entries.collect();
        let is_in_reach = entries
            .iter()
            .map(|entry| (&self.list[entry.position], entry.is_selected))
            .find(|(rule, _)| rule.settles_reach())
            .is_some_and(|(rule, is_selected)| is_selected && rule.effect != Effect::Deny);
        candidates.next().is_none().then_some(Shortlist { entries, is_in_reach })
    }
}
