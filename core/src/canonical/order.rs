//! The order of an object's members.

use std::cmp::Ordering;

use super::Span;
use super::document::Slot;

/// The most members that are placed by counting.
const FEW: usize = 16;

/// The order of RFC 8785, which is that of UTF-16 code units, for two keys in UTF-8.
#[inline]
pub(super) fn key_order(left: &[u8], right: &[u8]) -> Ordering {
    // In UTF-16, U+E000 to U+FFFF (first bytes EE and EF) come after the supplementary planes.
    let rank = |byte: u8| if byte | 1 == 0xEF { byte + 0x10 } else { byte };
    match left.iter().zip(right).find(|(left, right)| left != right) {
        Some((left, right)) => rank(*left).cmp(&rank(*right)),
        None => left.len().cmp(&right.len()),
    }
}

/// Sorts an object's members, and says whether two of them share a key.
#[inline]
pub(super) fn sort_members(members: &mut [Slot], text: &str) -> bool {
    let key = |slot: &Slot| &text.as_bytes()[slot.key.range()];
    let mut has_duplicates = false;
    // A sort cannot order its result without comparing each pair of neighbours in it.
    members.sort_unstable_by(|left, right| {
        let order = key_order(key(left), key(right));
        has_duplicates |= order.is_eq();
        order
    });
    has_duplicates
}

/// Orders a few members by the first eight bytes of their keys. It remembers the last order,
/// since calls repeat their keys, and so do the records in a list.
#[derive(Debug, Default)]
pub(super) struct Placer {
    heads: [u64; FEW],
    count: usize,
    order: [u8; FEW],
    is_usable: bool,
}

impl Placer {
    /// Appends the members to `sorted` in order, if those bytes are ASCII and differ.
    #[inline]
    pub(super) fn place(
        &mut self,
        members: &[Slot],
        text: &str,
        sorted: &mut Vec<Slot>,
    ) -> Option<()> {
        let mut is_same = members.len() == self.count;
        for (head, member) in self.heads.get_mut(..members.len())?.iter_mut().zip(members) {
            let first = first_bytes(text, member.key);
            is_same &= std::mem::replace(head, first) == first;
        }
        if !is_same {
            self.count = members.len();
            self.find_order();
        }
        let order = self.order[..members.len()].iter();
        self.is_usable.then(|| sorted.extend(order.map(|index| members[usize::from(*index)])))
    }

    /// Counting the smaller keys takes no branch that could be missed.
    fn find_order(&mut self) {
        const NOT_ASCII: u64 = u64::from_ne_bytes([0x80; 8]);

        let heads = &self.heads[..self.count];
        self.order = [u8::MAX; FEW];
        for (index, head) in heads.iter().enumerate() {
            self.order[heads.iter().filter(|other| *other < head).count()] = index as u8;
        }
        // Equal heads take the same place, and leave another empty.
        self.is_usable = !self.order[..self.count].contains(&u8::MAX)
            && heads.iter().all(|head| head & NOT_ASCII == 0);
    }
}

/// Up to eight bytes of a span, as a number that orders as they do.
#[inline]
fn first_bytes(text: &str, span: Span) -> u64 {
    let rest = &text.as_bytes()[span.start()..];
    let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
        std::array::from_fn(|index| rest.get(index).copied().unwrap_or_default())
    });
    u64::from_be_bytes(bytes) & !u64::MAX.unbounded_shr(8 * span.len().min(8) as u32)
}
