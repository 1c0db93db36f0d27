//! Unicode text: how it is compared and how it is shown. Hosts never do either themselves.

mod composed;
mod loose;
mod scan;
mod shown;

pub(crate) use composed::nfc;
pub(crate) use loose::{fold, loose, loosely_equal, unmask, with_loose};
pub use scan::is_ascii;
pub(crate) use scan::{all_bytes, same_bytes};
pub(crate) use shown::{and_more, listed, quoted, quoted_between};
pub use shown::{clipped, suggestion, visible, visible_json, visible_lines};

/// A map for look-ups by names from a policy. Its order is never observed.
pub(crate) type NameMap<V> = hashbrown::HashMap<Box<str>, V, foldhash::fast::FixedState>;
