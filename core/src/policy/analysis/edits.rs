//! What changed in meaning between two policies, whatever their layout and format.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Serialize;

use super::Direction;
use super::lint::Claim;
use crate::Keyword;
use crate::canonical::{Digest, Json};
use crate::keyword::keywords;
use crate::policy::file::Contents;
use crate::policy::read::Reader;
use crate::policy::source::{Data, Node};
use crate::policy::{Effect, Policy, Rule};

keywords! {
    pub enum EditKind {
        Added = "added",
        Removed = "removed",
        Changed = "changed",
        /// A rule has another place in the order.
        Moved = "moved",
    }
}

/// One difference between two policies.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Edit {
    pub kind: EditKind,
    /// The keys that lead to it. A rule goes by its id.
    pub path: Vec<String>,
    /// Known when an allow or deny rule comes or goes or is sure to match more or less, and when
    /// an effect changes.
    pub direction: Direction,
    pub before: Option<Json>,
    pub after: Option<Json>,
    pub line_before: Option<u32>,
    pub line_after: Option<u32>,
}

impl Edit {
    fn new(path: &[&str], before: Option<&Node>, after: Option<&Node>) -> Self {
        let effect = |node: &Node| Effect::parse(node.word().as_str());
        let effect_of = |rule: &Node| effect(rule.get("effect")?);
        let effects = match (path, before, after) {
            (["rules", _], None, Some(rule)) => Some(Effect::RequireApproval).zip(effect_of(rule)),
            (["rules", _], Some(rule), None) => effect_of(rule).zip(Some(Effect::RequireApproval)),
            (["rules", _, "effect"], Some(before), Some(after)) => {
                effect(before).zip(effect(after))
            }
            _ => None,
        };
        let json = |node: &Node| Json::from(&node.to_document());
        Self {
            kind: match (before, after) {
                (None, _) => EditKind::Added,
                (_, None) => EditKind::Removed,
                _ => EditKind::Changed,
            },
            path: path.iter().map(|key| (*key).to_owned()).collect(),
            direction: effects
                .map_or(Direction::Other, |(before, after)| Direction::between(before, after)),
            before: before.map(json),
            after: after.map(json),
            line_before: before.map(|node| node.spot.line),
            line_after: after.map(|node| node.spot.line),
        }
    }
}

impl Policy {
    /// What `after` says differently from this policy, with what is known to be looser first.
    pub fn diff(&self, after: &Self) -> Vec<Edit> {
        let tree = |policy: &Self| {
            Contents::read(policy.source().clone(), &mut Reader::default()).map(|(_, root)| root)
        };
        let mut edits = Vec::new();
        if let (Some(before), Some(after)) = (tree(self), tree(after)) {
            compare_maps(&[], &before, &after, &mut edits);
        }
        let [old_rules, new_rules] = [self, after].map(|policy| {
            BTreeMap::from_iter(policy.contents.rules.list.iter().map(|rule| (&*rule.id, rule)))
        });
        let is_same_rule = |one: &Edit, next: &Edit| one.path.get(..2) == next.path.get(..2);
        for of_rule in edits.chunk_by_mut(is_same_rule) {
            let is_about_when = |edit: &Edit| edit.path.get(2).is_some_and(|key| key == "when");
            if let [section, id, ..] = &of_rule[0].path[..]
                && section == "rules"
                && of_rule.iter().all(is_about_when)
                && let Some((old, new)) = old_rules.get(&**id).zip(new_rules.get(&**id))
            {
                let direction = direction_of_when(old, new);
                of_rule.iter_mut().for_each(|edit| edit.direction = direction);
            }
        }
        edits.sort_by_key(|edit| edit.direction);
        edits
    }
}

/// Which way a rule goes when nothing but its `when` changes.
fn direction_of_when(old: &Rule, new: &Rule) -> Direction {
    let claims = Claim::of_each([old.when.as_ref(), new.when.as_ref()].into_iter());
    match (claims[0].implies(&claims[1]), claims[1].implies(&claims[0])) {
        (true, false) => Direction::between(Effect::RequireApproval, new.effect),
        (false, true) => Direction::between(new.effect, Effect::RequireApproval),
        _ => Direction::Other,
    }
}

fn compare(path: &[&str], before: Option<&Node>, after: Option<&Node>, edits: &mut Vec<Edit>) {
    match (before, after) {
        _ if path == ["rules"] => compare_rules(&rules(before), &rules(after), edits),
        (
            Some(old @ Node { data: Data::Map(_), .. }),
            Some(new @ Node { data: Data::Map(_), .. }),
        ) => compare_maps(path, old, new, edits),
        _ if before.map(Node::meaning) == after.map(Node::meaning) => {}
        _ => edits.push(Edit::new(path, before, after)),
    }
}

fn compare_maps(path: &[&str], before: &Node, after: &Node, edits: &mut Vec<Edit>) {
    let mut sides = BTreeMap::<_, [Option<&Node>; 2]>::new();
    for (side, node) in [before, after].into_iter().enumerate() {
        for entry in node.entries().iter().filter(|entry| !entry.is_ignored.get()) {
            sides.entry(entry.key.as_str()).or_default()[side] = Some(&entry.value);
        }
    }
    for (key, [before, after]) in sides {
        compare(&[path, &[key]].concat(), before, after, edits);
    }
}

struct ListedRule<'a> {
    name: String,
    /// The meaning of its id or, if it has none, of all of it.
    identity: Digest,
    node: &'a Node,
}

fn rules(section: Option<&Node>) -> Vec<ListedRule<'_>> {
    let Some(Node { data: Data::List(nodes), .. }) = section else { return Vec::new() };
    let listed = nodes.iter().enumerate().map(|(position, node)| ListedRule {
        name: node
            .get("id")
            .map_or_else(|| format!("rules[{position}]"), |id| id.word().as_str().to_owned()),
        identity: node.get("id").unwrap_or(node).meaning(),
        node,
    });
    listed.collect()
}

fn compare_rules(before: &[ListedRule<'_>], after: &[ListedRule<'_>], edits: &mut Vec<Edit>) {
    let mut unpaired = BTreeMap::<_, VecDeque<_>>::new();
    for (position, rule) in before.iter().enumerate() {
        unpaired.entry(rule.identity).or_default().push_back(position);
    }
    let origins: Vec<_> =
        after.iter().map(|rule| unpaired.get_mut(&rule.identity)?.pop_front()).collect();
    for position in BTreeSet::from_iter(unpaired.into_values().flatten()) {
        edits.push(Edit::new(
            &["rules", &before[position].name],
            Some(before[position].node),
            None,
        ));
    }
    let unmoved = longest_rising(&Vec::from_iter(origins.iter().flatten().copied()));
    for (rule, origin) in after.iter().zip(origins) {
        let (path, old) = (["rules", &rule.name], origin.map(|position| before[position].node));
        if origin.is_some_and(|position| !unmoved.contains(&position)) {
            edits.push(Edit {
                kind: EditKind::Moved,
                before: None,
                after: None,
                ..Edit::new(&path, old, Some(rule.node))
            });
        }
        compare(&path, old, Some(rule.node), edits);
    }
}

/// The most positions that are already in order, so that the fewest rules count as moved.
fn longest_rising(positions: &[usize]) -> BTreeSet<usize> {
    let (mut ends, mut previous) = (Vec::new(), BTreeMap::new());
    for &position in positions {
        let length = ends.partition_point(|end| *end < position);
        previous.insert(position, length.checked_sub(1).map(|shorter| ends[shorter]));
        ends.resize(ends.len().max(length + 1), position);
        ends[length] = position;
    }
    std::iter::successors(ends.last().copied(), |position| previous[position]).collect()
}
