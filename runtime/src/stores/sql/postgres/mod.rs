//! The Postgres dialect, for many machines. A namespace's row is its lock.

mod link;
mod server;
mod statements;

use std::ops::RangeInclusive;
use std::time::Instant;

use futures_util::try_join;
use gatewright_core::store::{Key, Table};
use gatewright_core::{Error, ErrorCode, Result};
use link::{Link, fault};
use server::Server;
use statements::{ADD_NAMESPACE, HAS_NAMESPACE, HAS_TABLES, Statements};
use tokio_postgres::Statement;
use tokio_postgres::types::{ToSql, Type};

use super::database::{
    Access, Attempted, Commit, Database, Edit, PATIENCE, PostingBytes, Row, Setback, Standing,
    posting_bytes, row_limit,
};
use super::store::PAUSE;
use crate::stores::codec::{KeyBytes, key_bytes};

/// A large commit is sent in parts of this many edits.
const EDITS_PER_STATEMENT: usize = 5000;

pub(super) struct Postgres {
    server: Server,
    namespace: String,
    /// Any error drops it, and only `begin` makes it again. So no transaction has two.
    connection: Option<(Link, Statements)>,
    /// The namespace's number, while a transaction is open.
    store: Option<i32>,
}

impl Postgres {
    pub(super) fn open(url: &str, namespace: &str, may_create: bool) -> Result<Self> {
        let server = Server::at(url)?;
        let link = Link::connect(&server)?;
        let (client, name) = (&link.client, &[(&namespace as _, Type::TEXT)]);
        // Looking first lets a role that may not create anything use what is there.
        let exists = link.wait(async {
            let has_tables = client.query_typed_one(HAS_TABLES, &[]).await?.try_get(0)?;
            if has_tables && client.query_typed_one(HAS_NAMESPACE, name).await?.try_get(0)? {
                return Ok(true);
            }
            if may_create && !has_tables {
                client.batch_execute(include_str!("schema.sql")).await?;
            }
            if may_create {
                client.query_typed(ADD_NAMESPACE, name).await?;
            }
            Ok(may_create)
        })?;
        if !exists {
            let message = format!(
                "the database has no store in the namespace `{namespace}`; give `policy` to make one"
            );
            return Err(Error::new(ErrorCode::NoPolicy, message));
        }
        let connection = Some(prepared(link)?);
        Ok(Self { server, namespace: namespace.to_owned(), connection, store: None })
    }

    fn in_transaction<T>(
        &mut self,
        work: impl FnOnce(&Link, &Statements, i32) -> Attempted<T>,
    ) -> Attempted<T> {
        let (Some((link, statements)), Some(store)) = (&self.connection, self.store) else {
            return Err(Setback::Retry(fault("the connection was lost")));
        };
        work(link, statements, store).inspect_err(|_| (self.connection, self.store) = (None, None))
    }

    fn rows(
        &mut self,
        query: fn(&Statements) -> &Statement,
        values: &[&(dyn ToSql + Sync)],
    ) -> Attempted<Vec<Row>> {
        self.in_transaction(|link, statements, store| {
            link.wait(async {
                let values = [&[&store as _], values].concat();
                let rows = link.client.query(query(statements), &values).await?;
                rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?))).collect()
            })
        })
    }

    /// Whether a commit whose answer was lost took effect. Its audit entry says, since that bears
    /// this process's epoch. One without an entry only moves a time on, and can be repeated.
    fn has_landed(&mut self, commit: &Commit) -> Result<bool> {
        let witness = commit.edits.iter().find_map(|edit| match edit {
            Edit::Put(key @ Key { table: Table::Audit, .. }, body) => Some((key_bytes(*key), body)),
            _ => None,
        });
        let Some((key, body)) = witness else { return Ok(false) };
        let began = Instant::now();
        loop {
            // Once the lock is ours, the lost transaction has ended one way or the other.
            match self.begin(Access::Write).and_then(|_| self.get(&[key])) {
                Ok(rows) => {
                    return Ok(rows.iter().any(|(_, stored)| stored.as_ref() == Some(body)));
                }
                Err(Setback::Retry(_)) if began.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
                Err(setback) => {
                    let mut error = Error::from(setback);
                    error.message += "; the connection was lost during a commit, so the operation may have been recorded";
                    return Err(error);
                }
            }
        }
    }
}

fn prepared(link: Link) -> Attempted<(Link, Statements)> {
    let statements = link.wait(Statements::prepare(&link.client))?;
    Ok((link, statements))
}

/// Sends some of a commit's edits and, in the same round trip as the last of them, `COMMIT`.
fn send(
    (link, statements, store): (&Link, &Statements, i32),
    commit: &Commit,
    edits: &[Edit],
    is_last: bool,
) -> Attempted<()> {
    let (mut keys, mut bodies, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
    let (mut posted, mut unposted) = (Vec::new(), Vec::new());
    for edit in edits {
        match edit {
            Edit::Put(key, body) => {
                keys.push(key_bytes(*key));
                bodies.push(body);
            }
            Edit::Delete(key) => deleted.push(key_bytes(*key)),
            Edit::Post(posting) => posted.push(posting_bytes(posting)),
            Edit::Unpost(posting) => unposted.push(posting_bytes(posting)),
        }
    }
    let values: [&(dyn ToSql + Sync); _] =
        [&store, &commit.revision, &commit.head, &keys, &bodies, &deleted, &posted, &unposted];
    let ending = async { if is_last { link.client.batch_execute("COMMIT").await } else { Ok(()) } };
    link.wait(async { try_join!(link.client.execute(&statements.edit, &values), ending).map(drop) })
}

impl Database for Postgres {
    fn begin(&mut self, access: Access) -> Attempted<Standing> {
        let connect = || Link::connect(&self.server).and_then(prepared);
        let (link, statements) = self.connection.take().map_or_else(connect, Ok)?;
        let standing = if access == Access::Read { &statements.look } else { &statements.lock };
        let found = link.wait(async {
            let (begin, name) = (statements::begin(access), &[&self.namespace as _]);
            let ((), row) = try_join!(
                link.client.batch_execute(&begin),
                link.client.query_opt(standing, name)
            )?;
            let read = |row: tokio_postgres::Row| {
                let now_ms = row.try_get::<_, i64>(3)?.cast_unsigned();
                Ok((
                    row.try_get(0)?,
                    Standing { revision: row.try_get(1)?, now_ms, head: row.try_get(2)? },
                ))
            };
            row.map(read).transpose()
        })?;
        let (store, standing) =
            found.ok_or_else(|| fault("its namespace was deleted while in use"))?;
        (self.connection, self.store) = (Some((link, statements)), Some(store));
        Ok(standing)
    }

    fn get(&mut self, keys: &[KeyBytes]) -> Attempted<Vec<Row>> {
        self.rows(|statements| &statements.get, &[&keys])
    }

    fn range(&mut self, keys: RangeInclusive<KeyBytes>, limit: usize) -> Attempted<Vec<Row>> {
        self.rows(|statements| &statements.range, &[keys.start(), keys.end(), &row_limit(limit)])
    }

    fn find(&mut self, span: RangeInclusive<PostingBytes>, limit: usize) -> Attempted<Vec<Row>> {
        self.rows(|statements| &statements.find, &[span.start(), span.end(), &row_limit(limit)])
    }

    fn commit(&mut self, commit: &Commit) -> Attempted<()> {
        let mut parts = commit.edits.chunks(EDITS_PER_STATEMENT);
        let last = parts.next_back().unwrap_or_default();
        let sent = self.in_transaction(|link, statements, store| {
            parts.try_for_each(|part| send((link, statements, store), commit, part, false))?;
            send((link, statements, store), commit, last, true)
        });
        self.store = None;
        match sent {
            Err(Setback::Retry(_)) if self.has_landed(commit)? => Ok(()),
            sent => sent,
        }
    }

    fn end(&mut self) -> Attempted<()> {
        if self.store.is_some() {
            // If this fails the connection is dropped, which ends the transaction too.
            let _ =
                self.in_transaction(|link, _, _| link.wait(link.client.batch_execute("ROLLBACK")));
            self.store = None;
        }
        Ok(())
    }
}
