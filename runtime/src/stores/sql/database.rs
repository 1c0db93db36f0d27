//! What a dialect provides: ordered bytes, and transactions.

use std::ops::RangeInclusive;
use std::time::Duration;

use gatewright_core::Error;
use gatewright_core::store::{Index, Key, Posting};

use crate::stores::codec::{KeyBytes, key_bytes, key_from};

/// How long an operation waits for other writers, or for a server to come back.
pub(super) const PATIENCE: Duration = Duration::from_secs(20);

/// Why an attempt at an operation broke off.
pub(super) enum Setback {
    /// Nothing was written, and another attempt may succeed.
    Retry(Error),
    Fatal(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl From<Setback> for Error {
    fn from((Setback::Retry(error) | Setback::Fatal(error)): Setback) -> Self {
        error
    }
}

pub(super) type Attempted<T> = Result<T, Setback>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// One unchanging view, which holds up nobody.
    Read,
    /// No other writer until the transaction ends.
    Write,
    /// The same, for work that grows with the store.
    LongWrite,
}

/// Where the store stands when a transaction begins.
pub(super) struct Standing {
    pub(super) revision: i64,
    /// By the store's clock.
    pub(super) now_ms: u64,
    /// Absent until the first commit.
    pub(super) head: Option<Vec<u8>>,
}

/// A record's key and body, or a posting and the body of its record, if that is there.
pub(super) type Row = (Vec<u8>, Option<Vec<u8>>);

/// A posting as bytes that sort as it does: its index, its rank and then its key.
pub(super) type PostingBytes = [u8; 41];

pub(super) fn posting_bytes(posting: &Posting) -> PostingBytes {
    let mut bytes = [0; 41];
    bytes[..16].copy_from_slice(&posting.index.0.to_be_bytes());
    bytes[16..24].copy_from_slice(&posting.rank.to_be_bytes());
    bytes[24..].copy_from_slice(&key_bytes(posting.key));
    bytes
}

pub(super) fn posting_from(bytes: &[u8]) -> Option<Posting> {
    let (index, rest) = bytes.split_first_chunk()?;
    let (rank, key) = rest.split_first_chunk()?;
    let (index, rank) = (Index(u128::from_be_bytes(*index)), u64::from_be_bytes(*rank));
    Some(Posting { index, rank, key: key_from(key)? })
}

pub(super) enum Edit {
    Put(Key, Vec<u8>),
    Delete(Key),
    Post(Posting),
    Unpost(Posting),
}

/// One operation's changes.
pub(super) struct Commit {
    /// Random, so that a store put back from a backup never repeats one.
    pub(super) revision: i64,
    /// The head record, if it changed.
    pub(super) head: Option<Vec<u8>>,
    pub(super) edits: Vec<Edit>,
}

pub(super) trait Database: Send {
    fn begin(&mut self, access: Access) -> Attempted<Standing>;

    /// The records with these keys, in any order.
    fn get(&mut self, keys: &[KeyBytes]) -> Attempted<Vec<Row>>;

    fn range(&mut self, keys: RangeInclusive<KeyBytes>, limit: usize) -> Attempted<Vec<Row>>;

    fn find(&mut self, span: RangeInclusive<PostingBytes>, limit: usize) -> Attempted<Vec<Row>>;

    /// Makes the changes durable.
    fn commit(&mut self, commit: &Commit) -> Attempted<()>;

    /// Ends any transaction that is still open. An error means that what it read is unreliable.
    fn end(&mut self) -> Attempted<()>;
}

pub(super) fn row_limit(limit: usize) -> i64 {
    limit.try_into().unwrap_or(i64::MAX)
}
