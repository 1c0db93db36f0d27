//! Finding the patterns that may fit a name, without trying each.

use std::collections::BTreeSet;

use super::selector::{Name, Pattern};
use crate::text::NameMap;

/// Where in a name a literal piece of a pattern must stand.
#[derive(Debug, Clone, Copy)]
enum Place {
    Start,
    End,
    Inside,
}

#[derive(Debug, Default)]
struct Pieces {
    slots: NameMap<usize>,
    lengths: BTreeSet<usize>,
}

/// Gives each name or pattern a slot, which patterns with a piece in common may share.
#[derive(Debug, Default)]
pub(super) struct NameIndex {
    whole: NameMap<usize>,
    pieces: [Pieces; 3],
    has_patterns: bool,
    /// How many patterns each slot has been given for.
    loads: Vec<usize>,
}

impl NameIndex {
    /// The slots under which `pattern` is to be filed.
    pub(super) fn file(&mut self, pattern: &Pattern) -> [usize; 2] {
        if pattern.is_literal {
            return [Self::slot(&mut self.whole, &pattern.loose, &mut self.loads); 2];
        }
        self.has_patterns = true;
        // Making text loose can join characters across the end of a piece, so both forms are filed.
        let loose = self.file_piece(&pattern.loose);
        [
            loose,
            if *pattern.loose == *pattern.word.text {
                loose
            } else {
                self.file_piece(&pattern.word.text)
            },
        ]
    }

    /// Files a pattern under whichever of its pieces the fewest others share.
    fn file_piece(&mut self, pattern: &str) -> usize {
        let last = pattern.matches('*').count();
        let pieces = pattern.split('*').enumerate().map(|(index, piece)| match index {
            0 => (Place::Start, piece),
            _ if index == last => (Place::End, piece),
            _ => (Place::Inside, piece),
        });
        let cost = |(place, piece): &(Place, &str)| {
            let load =
                self.pieces[*place as usize].slots.get(*piece).map_or(0, |slot| self.loads[*slot]);
            // A piece inside has to be looked for at every offset.
            load + if let Place::Inside = place { 8 } else { 0 }
        };
        let (place, piece) = pieces
            .filter(|(_, piece)| !piece.is_empty())
            .min_by_key(cost)
            .unwrap_or((Place::Start, ""));
        let pieces = &mut self.pieces[place as usize];
        pieces.lengths.insert(piece.len());
        Self::slot(&mut pieces.slots, piece, &mut self.loads)
    }

    fn slot(slots: &mut NameMap<usize>, key: &str, loads: &mut Vec<usize>) -> usize {
        let slot = *slots.entry(key.into()).or_insert(loads.len());
        loads.resize(loads.len().max(slot + 1), 0);
        loads[slot] += 1;
        slot
    }

    /// Visits the slot of every pattern that fits `name` exactly or loosely, and perhaps others.
    #[inline]
    pub(super) fn find(&self, name: &Name<'_>, mut visit: impl FnMut(usize)) {
        if let Some(slot) = self.whole.get(&*name.loose) {
            visit(*slot);
        }
        if self.has_patterns {
            self.find_pieces(&name.loose, &mut visit);
            if name.text != name.loose {
                self.find_pieces(&name.text, &mut visit);
            }
        }
    }

    fn find_pieces(&self, name: &str, visit: &mut impl FnMut(usize)) {
        for place in [Place::Start, Place::End, Place::Inside] {
            let Pieces { slots, lengths } = &self.pieces[place as usize];
            for &length in lengths.iter().take_while(|length| **length <= name.len()) {
                let last = name.len() - length;
                let starts = match place {
                    Place::Start => 0..1,
                    Place::End => last..last + 1,
                    Place::Inside => 0..last + 1,
                };
                starts
                    .filter_map(|start| slots.get(name.get(start..start + length)?))
                    .for_each(|slot| visit(*slot));
            }
        }
    }
}
