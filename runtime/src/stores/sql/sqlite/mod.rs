//! The SQLite dialect, for any number of processes on one machine.
//!
//! SQLite's own locks are POSIX locks, which a process loses whenever any of its code closes the
//! file, as a tool that searches the project does. So no promise here rests on them: writers
//! take turns by a lock on a file of their own, and `pins` makes a write-ahead log safe.

mod files;
#[cfg_attr(not(all(target_os = "linux", target_pointer_width = "64")), path = "no_pins.rs")]
mod pins;

use std::ops::RangeInclusive;
use std::path::Path;

use files::{StoreFile, Turn};
use gatewright_core::{Error, ErrorCode, Result};
use pins::Pins;
use rusqlite::{Connection, OpenFlags, Params};

use super::database::{
    Access, Attempted, Commit, Database, Edit, PATIENCE, PostingBytes, Row, Setback, Standing,
    posting_bytes, row_limit,
};
use crate::stores::codec::{KeyBytes, key_bytes};
use crate::stores::unavailable;
use crate::system;

/// Marks a database as a store: "Gate".
const APPLICATION_ID: i32 = 0x4761_7465;

const GET: &str = "SELECT key, CAST(body AS BLOB) FROM records WHERE key = ?";
const RANGE: &str =
    "SELECT key, CAST(body AS BLOB) FROM records WHERE key BETWEEN ? AND ? ORDER BY key LIMIT ?";
const FIND: &str = "SELECT posting, CAST(body AS BLOB)
    FROM postings LEFT JOIN records ON key = substr(posting, 25)
    WHERE posting BETWEEN ? AND ? ORDER BY posting LIMIT ?";
const PUT: &str =
    "INSERT INTO records VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET body = excluded.body";

/// Fields are dropped in order, and the connection must close during the turn.
pub(super) struct Sqlite {
    connection: Connection,
    pins: Option<Pins>,
    turn: Option<Turn>,
    file: StoreFile,
}

impl Sqlite {
    pub(super) fn open(path: &Path, belongs_to_policy: bool, may_create: bool) -> Result<Self> {
        if may_create {
            files::create(path, belongs_to_policy)?;
        }
        let file = StoreFile::existing(path)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection =
            Connection::open_with_flags(file.path(), flags).map_err(|cause| fault(&file, cause))?;
        let mut sqlite = Self { connection, pins: None, turn: None, file };
        // Someone else's file gets no lock file beside it, and is not changed.
        if sqlite.is_blank()? && !may_create {
            return Err(files::no_store(path));
        }
        sqlite.turn = Some(sqlite.file.take_turn(PATIENCE)?);
        sqlite.set_up()?;
        sqlite.pins =
            Some(Pins::new(sqlite.file.path()).map_err(|cause| sqlite.file.fault(cause))?);
        sqlite.turn = None;
        Ok(sqlite)
    }

    /// Whether the database is empty. One that is neither empty nor a store is an error.
    fn is_blank(&self) -> Result<bool> {
        let marks = self.with(|connection| {
            connection.busy_timeout(PATIENCE)?;
            let query = "SELECT application_id, (SELECT count(*) FROM sqlite_schema)
                FROM pragma_application_id";
            connection.query_row(query, [], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?)))
        })?;
        match marks {
            (APPLICATION_ID, _) => Ok(false),
            (0, 0) => Ok(true),
            _ => Err(self.file.fault("it is another program's database, not a Gatewright store")),
        }
    }

    fn set_up(&self) -> Result<()> {
        let is_blank = self.is_blank()?;
        if is_blank {
            self.file.make_private()?;
        }
        self.with(|connection| {
            connection.pragma_update(None, "synchronous", "FULL")?;
            connection.pragma_update(None, "fullfsync", true)?;
            connection.pragma_update(None, "journal_size_limit", 16 << 20)?;
            connection.pragma_update(None, "journal_mode", pins::JOURNAL_MODE)?;
            if is_blank {
                let schema = include_str!("schema.sql");
                connection.execute_batch(&format!(
                    "BEGIN IMMEDIATE; PRAGMA application_id = {APPLICATION_ID}; {schema} COMMIT"
                ))?;
            }
            // The first read makes the log's files.
            connection.query_row("SELECT count(*) FROM store", [], |_| Ok(()))
        })
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|cause| fault(&self.file, cause))
    }

    fn execute(&self, statement: &str, values: impl Params) -> Result<()> {
        self.with(|connection| connection.prepare_cached(statement)?.execute(values).map(drop))
    }

    fn rows(&self, query: &str, values: impl Params) -> Attempted<Vec<Row>> {
        Ok(self.with(|connection| {
            let mut query = connection.prepare_cached(query)?;
            query.query_map(values, |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
        })?)
    }
}

fn fault(file: &StoreFile, cause: rusqlite::Error) -> Error {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
    match cause.sqlite_error_code() {
        Some(NotADatabase) => file.fault("it is not a Gatewright store"),
        Some(DatabaseCorrupt) => Error { code: ErrorCode::StoreDamaged, ..file.fault(cause) },
        _ => file.fault(cause),
    }
}

impl Database for Sqlite {
    fn begin(&mut self, access: Access) -> Attempted<Standing> {
        self.file.check_in_place()?;
        if access == Access::Read && self.pins.as_ref().is_some_and(Pins::watch_locks) {
            self.execute("BEGIN", [])?;
        } else {
            self.turn = Some(self.file.take_turn(PATIENCE)?);
            self.execute("BEGIN IMMEDIATE", [])?;
        }
        let now_ms = system::now_ms()?;
        Ok(self.with(|connection| {
            connection
                .prepare_cached("SELECT revision, CAST(head AS BLOB) FROM store")?
                .query_row([], |row| {
                    Ok(Standing { revision: row.get(0)?, now_ms, head: row.get(1)? })
                })
        })?)
    }

    fn get(&mut self, keys: &[KeyBytes]) -> Attempted<Vec<Row>> {
        keys.iter()
            .filter_map(|key| self.rows(GET, [key]).map(|mut rows| rows.pop()).transpose())
            .collect()
    }

    fn range(&mut self, keys: RangeInclusive<KeyBytes>, limit: usize) -> Attempted<Vec<Row>> {
        self.rows(RANGE, (keys.start(), keys.end(), row_limit(limit)))
    }

    fn find(&mut self, span: RangeInclusive<PostingBytes>, limit: usize) -> Attempted<Vec<Row>> {
        self.rows(FIND, (span.start(), span.end(), row_limit(limit)))
    }

    fn commit(&mut self, commit: &Commit) -> Attempted<()> {
        for edit in &commit.edits {
            match edit {
                Edit::Put(key, body) => self.execute(PUT, (key_bytes(*key), body)),
                Edit::Delete(key) => {
                    self.execute("DELETE FROM records WHERE key = ?", [key_bytes(*key)])
                }
                Edit::Post(posting) => self
                    .execute("INSERT OR IGNORE INTO postings VALUES (?)", [posting_bytes(posting)]),
                Edit::Unpost(posting) => {
                    self.execute("DELETE FROM postings WHERE posting = ?", [posting_bytes(posting)])
                }
            }?;
        }
        let advance = "UPDATE store SET revision = ?, head = coalesce(?, head)";
        self.execute(advance, (commit.revision, &commit.head))?;
        Ok(self.execute("COMMIT", [])?)
    }

    fn end(&mut self) -> Attempted<()> {
        let turn = self.turn.take();
        if self.connection.is_autocommit() {
            return Ok(());
        }
        self.execute("ROLLBACK", [])?;
        if turn.is_none() && !self.pins.as_ref().is_some_and(Pins::have_locks_held) {
            return Err(Setback::Retry(unavailable("the store's locks were lost during a read")));
        }
        Ok(())
    }
}

impl Drop for Sqlite {
    /// The last connection to close folds the log into the database, unless it is pinned. That is
    /// safe only during a turn, when nobody is between opening and pinning.
    fn drop(&mut self) {
        if self.pins.is_some() && self.turn.is_none() {
            self.turn = self.file.take_turn(files::CLOSING_TIMEOUT).ok();
        }
        if self.turn.is_some() {
            self.pins = None;
        }
    }
}
