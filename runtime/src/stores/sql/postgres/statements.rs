//! All the SQL of the Postgres dialect, but for its tables.

use futures_util::try_join;
use tokio_postgres::{Client, Error, Statement};

use crate::stores::sql::database::{Access, PATIENCE};

/// Every query walks one index. Statistics from when a table was small must not change that.
const BY_INDEX: &str = "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;
    SET LOCAL plan_cache_mode = force_generic_plan";

/// Settings last for one transaction, since a pooler may lend the connection to others.
pub(super) fn begin(access: Access) -> String {
    let lock_ms = PATIENCE.as_millis();
    // A writer that freezes or vanishes loses the lock, as a rule before those behind it give up.
    let idle_ms = match access {
        Access::Read => {
            return format!("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {BY_INDEX}");
        }
        Access::Write => lock_ms * 3 / 4,
        Access::LongWrite => lock_ms * 15,
    };
    format!(
        "BEGIN ISOLATION LEVEL READ COMMITTED; {BY_INDEX}; SET LOCAL lock_timeout = {lock_ms};
        SET LOCAL idle_in_transaction_session_timeout = {idle_ms}"
    )
}

/// The outer query reads the clock, so that it does so once the lock is held.
fn standing(lock: &str) -> String {
    format!(
        "SELECT id, revision, head, (date_part('epoch', clock_timestamp()) * 1000)::bigint
        FROM (SELECT id, revision, head FROM gatewright_stores WHERE namespace = $1 {lock}) store"
    )
}

const GET: &str = "SELECT key, body FROM gatewright_records WHERE store = $1 AND key = ANY($2)";
const RANGE: &str = "SELECT key, body FROM gatewright_records
    WHERE store = $1 AND key BETWEEN $2 AND $3 ORDER BY key LIMIT $4";
const FIND: &str = "SELECT posting,
        (SELECT body FROM gatewright_records WHERE store = $1 AND key = substr(posting, 25))
    FROM gatewright_postings
    WHERE store = $1 AND posting BETWEEN $2 AND $3 ORDER BY posting LIMIT $4";
/// It also overrules a server that acknowledges commits before they are on disk.
const EDIT: &str = "WITH
    put AS (
        INSERT INTO gatewright_records SELECT $1::integer, * FROM unnest($4::bytea[], $5::bytea[])
        ON CONFLICT (store, key) DO UPDATE SET body = excluded.body
    ),
    deleted AS (DELETE FROM gatewright_records WHERE store = $1 AND key = ANY($6)),
    posted AS (
        INSERT INTO gatewright_postings SELECT $1, unnest($7::bytea[]) ON CONFLICT DO NOTHING
    ),
    unposted AS (DELETE FROM gatewright_postings WHERE store = $1 AND posting = ANY($8))
    UPDATE gatewright_stores SET revision = $2, head = coalesce($3, head) WHERE id = $1
    RETURNING CASE current_setting('synchronous_commit')
        WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";

pub(super) const HAS_TABLES: &str = "SELECT to_regclass('gatewright_stores') IS NOT NULL";
pub(super) const HAS_NAMESPACE: &str =
    "SELECT EXISTS (SELECT FROM gatewright_stores WHERE namespace = $1)";
pub(super) const ADD_NAMESPACE: &str =
    "INSERT INTO gatewright_stores (namespace) VALUES ($1) ON CONFLICT DO NOTHING";

pub(super) struct Statements {
    pub(super) look: Statement,
    pub(super) lock: Statement,
    pub(super) get: Statement,
    pub(super) range: Statement,
    pub(super) find: Statement,
    pub(super) edit: Statement,
}

impl Statements {
    pub(super) async fn prepare(client: &Client) -> Result<Self, Error> {
        let (look, lock) = (standing(""), standing("FOR NO KEY UPDATE"));
        let (look, lock, get, range, find, edit) = try_join!(
            client.prepare(&look),
            client.prepare(&lock),
            client.prepare(GET),
            client.prepare(RANGE),
            client.prepare(FIND),
            client.prepare(EDIT),
        )?;
        Ok(Self { look, lock, get, range, find, edit })
    }
}
