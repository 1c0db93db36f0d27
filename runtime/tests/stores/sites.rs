//! Places to make stores in, with a way in behind Gatewright's back.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, Weak};

use gatewright::canonical::Digest;
use gatewright::store::Table;
use gatewright::{Gatewright, HostOptions, HostStore, Policy, Result};
use tempfile::TempDir;

pub const KEY: Digest = Digest([7; 32]);

pub enum Site {
    Sqlite(TempDir),
    Postgres(Arc<Server>),
    HostObject,
}

impl Site {
    pub fn sqlite() -> Self {
        Self::Sqlite(TempDir::new().unwrap())
    }

    pub fn postgres() -> Option<Self> {
        Server::shared().map(Self::Postgres)
    }

    pub fn host_object() -> Self {
        Self::HostObject
    }

    pub fn new_store(&self) -> Place {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("store-{}", COUNT.fetch_add(1, SeqCst));
        let (mut options, mut object) = (HostOptions::default(), None);
        match self {
            Self::Sqlite(folder) => {
                options.store = Some(folder.path().join(name).display().to_string())
            }
            Self::Postgres(server) => {
                (options.store, options.namespace) = (Some(server.url.clone()), Some(name));
                options.key = Some(KEY);
            }
            Self::HostObject => {
                options.host_store = Some(object.insert(Arc::<Object>::default()).clone())
            }
        }
        Place { options, object }
    }

    /// Puts an instance of the shared cases, or of the simulator, on a new store.
    pub fn place(&self, options: &mut HostOptions) {
        let HostOptions { store, host_store, namespace, key, .. } = self.new_store().options;
        *options = HostOptions { store, host_store, namespace, key, seed: None, ..options.clone() };
    }
}

/// One store, which may not have been made yet.
pub struct Place {
    pub options: HostOptions,
    object: Option<Arc<Object>>,
}

impl Place {
    pub fn open(&self, policy: Option<Policy>) -> Result<Gatewright> {
        Gatewright::open_hosted(self.options.clone(), policy, None)
    }

    pub fn restore(&self, snapshot: &str) -> Result<Gatewright> {
        Gatewright::open_hosted(self.options.clone(), None, Some(snapshot))
    }

    /// Gives what a table holds, after passing each record through `edit`.
    pub fn rewrite(&self, table: Table, edit: impl Fn(&[u8]) -> Vec<u8>) -> Vec<Vec<u8>> {
        if let Some(object) = &self.object {
            let records = &mut object.state.lock().unwrap().1;
            let prefix = format!("{}-", table as u8);
            let texts = records.iter_mut().filter(|(key, _)| key.starts_with(&prefix));
            let rewrite = |(_, text): (_, &mut String)| {
                *text = String::from_utf8(edit(text.as_bytes())).unwrap();
                text.clone().into_bytes()
            };
            return texts.map(rewrite).collect();
        }
        let (rows, column) = match (&self.options.namespace, table) {
            (None, Table::Head) => ("store WHERE true".to_owned(), "head"),
            (None, _) => {
                (format!("records WHERE substr(key, 1, 1) = x'{:02x}'", table as u8), "body")
            }
            (Some(name), Table::Head) => {
                (format!("gatewright_stores WHERE namespace = '{name}'"), "head")
            }
            (Some(name), _) => {
                let store =
                    format!("(SELECT id FROM gatewright_stores WHERE namespace = '{name}')");
                let table = table as u8;
                (
                    format!(
                        "gatewright_records WHERE store = {store} AND get_byte(key, 0) = {table}"
                    ),
                    "body",
                )
            }
        };
        let (name, filter) = rows.split_once(' ').unwrap();
        let rewrite = |old: Vec<u8>| {
            let new = edit(&old);
            self.sql(
                &format!("UPDATE {name} SET {column} = $1 {filter} AND {column} = $2"),
                &[&new, &old],
            );
            new
        };
        self.sql(&format!("SELECT {column} FROM {rows}"), &[]).into_iter().map(rewrite).collect()
    }

    pub fn records(&self, table: Table) -> Vec<Vec<u8>> {
        self.rewrite(table, <[u8]>::to_vec)
    }

    fn sql(&self, statement: &str, values: &[&Vec<u8>]) -> Vec<Vec<u8>> {
        let store = self.options.store.as_ref().unwrap();
        if self.options.namespace.is_none() {
            let connection = rusqlite::Connection::open(store).unwrap();
            let mut statement = connection.prepare(statement).unwrap();
            let rows = statement.query_map(rusqlite::params_from_iter(values), |row| row.get(0));
            return rows.unwrap().map(Result::unwrap).collect();
        }
        tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap().block_on(async {
            let (client, connection) =
                tokio_postgres::connect(store, tokio_postgres::NoTls).await.unwrap();
            tokio::spawn(connection);
            let values: Vec<_> = values.iter().map(|value| value as _).collect();
            client.query(statement, &values).await.unwrap().iter().map(|row| row.get(0)).collect()
        })
    }
}

/// A host object in which some other writer gets in before every fifth commit.
#[derive(Default)]
struct Object {
    state: Mutex<(u64, BTreeMap<String, String>)>,
    commits: AtomicUsize,
}

impl HostStore for Object {
    fn revision(&self) -> Result<u64> {
        Ok(self.state.lock().unwrap().0)
    }

    fn load(&self) -> Result<(u64, Vec<(String, String)>)> {
        let (revision, records) = self.state.lock().unwrap().clone();
        Ok((revision, records.into_iter().rev().collect()))
    }

    fn commit(&self, expected: u64, changes: Vec<(String, Option<String>)>) -> Result<bool> {
        let (revision, records) = &mut *self.state.lock().unwrap();
        *revision += u64::from(self.commits.fetch_add(1, SeqCst).is_multiple_of(5));
        if *revision != expected {
            return Ok(false);
        }
        for (key, text) in changes {
            match text {
                Some(text) => records.insert(key, text),
                None => records.remove(&key),
            };
        }
        *revision += 1;
        Ok(true)
    }
}

pub struct Server {
    script: Child,
    url: String,
}

impl Server {
    fn shared() -> Option<Arc<Self>> {
        static RUNNING: Mutex<Weak<Server>> = Mutex::new(Weak::new());
        let mut running = RUNNING.lock().unwrap();
        running.upgrade().or_else(|| {
            let server = Arc::new(Self::start()?);
            *running = Arc::downgrade(&server);
            Some(server)
        })
    }

    fn start() -> Option<Self> {
        let script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../sdk-tests/postgres.sh"))
            .args(["-c", "fsync=off"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Self { script: script.unwrap(), url: String::new() };
        let Some(url) = BufReader::new(server.script.stdout.take()?).lines().next() else {
            assert!(server.script.wait().unwrap().success(), "Postgres did not start");
            #[allow(clippy::explicit_write, reason = "`eprintln!` is hidden if the test passes")]
            writeln!(std::io::stderr(), "skipped: Postgres is not installed").unwrap();
            return None;
        };
        server.url = url.unwrap();
        Some(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // This closes the script's input first.
        self.script.wait().unwrap();
    }
}
