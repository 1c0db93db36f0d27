//! The kinds of record, each with its table.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Index, Key, Posting};
use crate::audit::GatingAuditEntry;
use crate::gating::Conflict;
use crate::gating::records::{
    DayCount, Execution, Gate, Head, Ledger, Precedent, RateWindow, SigningKey, Switch, Token,
};
use crate::policy::{PolicySource, ToolDefinition};
use crate::{Error, ErrorCode, Result};

/// The indexes that a record is in, each with its rank there.
pub(crate) type Postings = SmallVec<(Index, u64), 4>;

/// What a type says about itself in order to be stored.
pub(crate) trait Stored: InTable {
    /// Its id within its table. A table with one record leaves this alone.
    fn id(&self) -> u128 {
        0
    }

    fn postings(&self) -> Postings {
        Postings::new()
    }
}

pub(crate) trait InTable: Sized {
    const TABLE: Table;

    fn wrap(value: Arc<Self>) -> Record;
    fn unwrap(record: Record) -> Option<Arc<Self>>;
}

macro_rules! tables {
    ($($table:ident($type:ty) = $number:literal,)+) => {
        /// A kind of record.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Table {
            $($table = $number,)+
        }

        impl Table {
            /// Every table, in order. A table's number is its place here.
            pub const ALL: &[Self] = &[$(Self::$table),+];
        }

        #[derive(Debug, Clone)]
        enum Body {
            $($table(Arc<$type>),)+
        }

        impl Record {
            /// Where the record is kept.
            pub fn key(&self) -> Key {
                match &self.0 {
                    $(Body::$table(value) => Key { table: Table::$table, id: Stored::id(&**value) },)+
                }
            }

            fn ranks(&self) -> Postings {
                match &self.0 {
                    $(Body::$table(value) => value.postings(),)+
                }
            }

            /// The record as JSON.
            pub fn to_text(&self) -> Result<String> {
                match &self.0 {
                    $(Body::$table(value) => serde_json::to_string(value),)+
                }
                .map_err(Error::internal)
            }

            /// Reads what [`Self::to_text`] wrote for this key.
            pub fn from_text(key: Key, text: &[u8]) -> Result<Self> {
                let body = match key.table {
                    $(Table::$table => serde_json::from_slice(text).map(Body::$table),)+
                };
                body.ok().map(Self).filter(|record| record.key() == key).ok_or_else(|| key.damaged())
            }
        }

        $(impl InTable for $type {
            const TABLE: Table = Table::$table;

            fn wrap(value: Arc<Self>) -> Record {
                Record(Body::$table(value))
            }

            fn unwrap(record: Record) -> Option<Arc<Self>> {
                if let Body::$table(value) = record.0 { Some(value) } else { None }
            }
        })+
    };
}

tables! {
    Head(Head) = 0,
    SigningKey(SigningKey) = 1,
    Policy(PolicySource) = 2,
    Tools(ToolDefinition) = 3,
    Switches(Switch) = 4,
    Conflicts(Conflict) = 5,
    Rates(RateWindow) = 6,
    Days(DayCount) = 7,
    Executions(Execution) = 8,
    Gates(Gate) = 9,
    Audit(GatingAuditEntry) = 10,
    Ledgers(Ledger) = 11,
    Precedents(Precedent) = 12,
    Tokens(Token) = 13,
}

impl Table {
    /// Whether its records hold arguments or their sums, results, rendered messages, a key or a
    /// token, which must not be forged.
    pub fn is_confidential(self) -> bool {
        matches!(
            self,
            Self::SigningKey
                | Self::Executions
                | Self::Gates
                | Self::Ledgers
                | Self::Precedents
                | Self::Tokens
        )
    }
}

impl Key {
    /// The error for a record that cannot be read, or is missing.
    pub fn damaged(self) -> Error {
        let message = format!(
            "the store is damaged: record {} of {:?} is unreadable or missing",
            self.id, self.table
        );
        Error::new(ErrorCode::StoreDamaged, message)
    }
}

/// One immutable piece of state. Clones share it.
#[derive(Debug, Clone)]
pub struct Record(Body);

impl Record {
    /// The record's place in each index that it is in.
    pub fn postings(&self) -> SmallVec<Posting, 4> {
        let key = self.key();
        self.ranks().into_iter().map(|(index, rank)| Posting::new(index, rank, key)).collect()
    }

    pub(crate) fn of<T: Stored>(value: Arc<T>) -> Self {
        T::wrap(value)
    }

    pub(crate) fn into_typed<T: Stored>(self) -> Option<Arc<T>> {
        T::unwrap(self)
    }
}
