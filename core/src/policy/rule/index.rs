//! Narrowing the rules down to the few that a call may match.
//!
//! Rules are split by tool, then by agent and role, then by the value of a field that they test
//! with `eq` or `in`. A rule is left out only if it is sure to be false.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::names::NameIndex;
use super::{Caller, Dimension, Rule};
use crate::canonical::{Number, View};
use crate::policy::condition::{Choices, Condition, Path, Test};
use crate::text::{NameMap, loose};

/// So few rules are tried more quickly than they are looked up.
const FEW_RULES: usize = 6;
/// How many places a rule may be filed in, once its lists of names and values multiply.
const MAX_COPIES: usize = 256;
/// How many fields a set of rules is split by, one after another.
const VALUE_LEVELS: usize = 8;

#[derive(Debug)]
pub(super) enum Index {
    /// Positions, rising.
    Rules(Vec<u32>),
    Split(Box<Split>),
}

#[derive(Debug)]
pub(super) struct Split {
    key: Key,
    branches: Vec<Index>,
    /// The rules of all branches, for a call that lacks the key.
    keyed: Vec<u32>,
    /// The rules that the key says nothing about.
    others: Index,
}

#[derive(Debug)]
enum Key {
    Name(Dimension, Box<NameIndex>),
    Text(Path, NameMap<usize>),
    Number(Path, BTreeMap<Number, usize>),
}

/// A rule on its way to its places.
#[derive(Clone, Copy)]
struct Filing<'r> {
    rule: &'r Rule,
    copies: usize,
}

impl Filing<'_> {
    fn can_spread(&self, places: usize) -> bool {
        self.copies == 1 || self.copies * places <= MAX_COPIES
    }
}

/// The fields that a rule needs to have one of some texts, or one of some numbers.
fn anchors(rule: &Rule) -> impl Iterator<Item = ((&Path, bool), &Choices)> {
    let fields = rule.when.iter().flat_map(Condition::conjuncts).filter_map(|part| match part {
        Condition::Field(field) => Some(field),
        _ => None,
    });
    fields.flat_map(|field| {
        field
            .tests
            .iter()
            .filter_map(Test::listed_values)
            .filter(|it| it.others.is_empty() && it.texts.is_empty() != it.numbers.is_empty())
            .map(|choices| ((&field.path, choices.numbers.is_empty()), choices))
    })
}

impl Index {
    /// With `by_value`, finding needs the call's arguments.
    pub(super) fn new<'r>(rules: impl Iterator<Item = &'r Rule>, by_value: bool) -> Self {
        let filings = rules.map(|rule| Filing { rule, copies: 1 }).collect();
        Self::build(filings, 0..Dimension::ALL.len() + if by_value { VALUE_LEVELS } else { 0 })
    }

    fn build(filings: Vec<Filing<'_>>, mut levels: std::ops::Range<usize>) -> Self {
        let leaf = |filings: &[Filing<'_>]| {
            Self::Rules(filings.iter().map(|filing| filing.rule.position).collect())
        };
        let key = levels.next().filter(|_| filings.len() > FEW_RULES).and_then(|level| {
            match Dimension::ALL.get(level) {
                Some(dimension) => Some(Key::Name(*dimension, Box::default())),
                None => Key::best_field(&filings),
            }
        });
        let Some(mut key) = key else { return leaf(&filings) };

        let (mut branches, mut keyed, mut others) = (Vec::<Vec<_>>::new(), Vec::new(), Vec::new());
        for filing in filings {
            let Some(mut slots) = key.file(filing) else {
                others.push(filing);
                continue;
            };
            slots.sort_unstable();
            slots.dedup();
            keyed.push(filing.rule.position);
            for &slot in &slots {
                branches.resize_with(branches.len().max(slot + 1), Vec::new);
                branches[slot].push(Filing { copies: filing.copies * slots.len(), ..filing });
            }
        }
        let others = Self::build(others, levels.clone());
        if keyed.is_empty() {
            return others;
        }
        let branches =
            branches.into_iter().map(|branch| Self::build(branch, levels.clone())).collect();
        Self::Split(Box::new(Split { key, branches, keyed, others }))
    }

    /// The positions of the rules that may match, rising. `sent` gives the value of a field.
    #[inline]
    pub(super) fn find<'v>(
        &self,
        caller: &Caller<'_>,
        sent: impl Fn(&Path) -> Option<View<'v>>,
    ) -> Candidates<'_> {
        let mut found = Candidates(SmallVec::new());
        self.collect(caller, &sent, &mut found);
        found
    }

    fn collect<'i, 'v>(
        &'i self,
        caller: &Caller<'_>,
        sent: &impl Fn(&Path) -> Option<View<'v>>,
        found: &mut Candidates<'i>,
    ) {
        let split = match self {
            Self::Rules(positions) => return found.add(positions),
            Self::Split(split) => split,
        };
        split.others.collect(caller, sent, found);
        let mut visit = |slot: usize| split.branches[slot].collect(caller, sent, found);
        match &split.key {
            Key::Name(dimension, index) if let Some(names) = caller.names(*dimension) => {
                names.iter().for_each(|name| index.find(name, &mut visit));
            }
            Key::Text(path, slots) if let Some(View::Text(text)) = sent(path) => {
                slots.get(&*loose(text)).copied().into_iter().for_each(visit);
            }
            Key::Number(path, slots) if let Some(View::Number(number)) = sent(path) => {
                slots.get(&number).copied().into_iter().for_each(visit);
            }
            _ => found.add(&split.keyed),
        }
    }
}

impl Key {
    /// The field that spares a call the most rules.
    fn best_field(filings: &[Filing<'_>]) -> Option<Self> {
        let mut fields = BTreeMap::<_, BTreeMap<_, usize>>::new();
        for (field, choices) in filings.iter().flat_map(|filing| anchors(filing.rule)) {
            let first = (choices.loose_texts.first(), choices.numbers.first());
            *fields.entry(field).or_default().entry(first).or_default() += 1;
        }
        let spared = |counts: &BTreeMap<_, usize>| {
            counts.values().sum::<usize>() - counts.values().max().unwrap_or(&0)
        };
        let best = fields.iter().map(|(field, counts)| (spared(counts), *field)).max();
        let (_, (path, is_text)) = best.filter(|(spared, _)| *spared > 1)?;
        Some(if is_text {
            Self::Text(path.clone(), NameMap::default())
        } else {
            Self::Number(path.clone(), BTreeMap::new())
        })
    }

    /// The branches that a rule belongs in, if this key can tell.
    fn file(&mut self, filing: Filing<'_>) -> Option<Vec<usize>> {
        let choices = |path: &Path, is_text| {
            let (_, choices) = anchors(filing.rule).find(|(field, _)| *field == (path, is_text))?;
            filing.can_spread(choices.texts.len() + choices.numbers.len()).then_some(choices)
        };
        Some(match self {
            Self::Name(dimension, index) => {
                let selector = filing
                    .rule
                    .selector(*dimension)
                    .filter(|selector| filing.can_spread(selector.0.len()))?;
                selector.0.iter().flat_map(|pattern| index.file(pattern)).collect()
            }
            Self::Text(path, slots) => {
                let slot = |text: &str| {
                    let next = slots.len();
                    *slots.entry(text.into()).or_insert(next)
                };
                choices(path, true)?.loose_texts.iter().map(AsRef::as_ref).map(slot).collect()
            }
            Self::Number(path, slots) => {
                let slot = |number: &Number| {
                    let next = slots.len();
                    *slots.entry(*number).or_insert(next)
                };
                choices(path, false)?.numbers.iter().map(slot).collect()
            }
        })
    }
}

/// Rising lists of positions, merged as they are read.
pub(super) struct Candidates<'i>(SmallVec<&'i [u32], 8>);

impl<'i> Candidates<'i> {
    #[inline]
    fn add(&mut self, positions: &'i [u32]) {
        if !positions.is_empty() {
            self.0.push(positions);
        }
    }
}

impl Iterator for Candidates<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let least = *self.0.iter().filter_map(|list| list.first()).min()?;
        for list in &mut self.0 {
            *list = list.trim_prefix(&[least]);
        }
        Some(least as usize)
    }
}
