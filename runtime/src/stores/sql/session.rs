//! A SQL store shared between threads, with a connection and an epoch for each process.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use gatewright_core::canonical::Digest;
use gatewright_core::gating::{Engine, Host, Opening, Reply};
use gatewright_core::operations::{Opened, Request};
use gatewright_core::text::visible;
use gatewright_core::{Error, Result};

use super::database::Database;
use super::store::{Intent, SqlStore};
use super::worker::Worker;
use crate::fork::PerProcess;
use crate::stores::codec::Codec;
use crate::stores::location::Address;
use crate::stores::{closed, unavailable};
use crate::{HostOptions, system};

pub(crate) struct SqlSession {
    recipe: Arc<Recipe>,
    is_closed: AtomicBool,
    local: PerProcess<Local>,
    worker: PerProcess<Worker>,
}

/// What it takes to connect, as a child must do again after a fork.
struct Recipe {
    address: Address,
    key: Option<Digest>,
    host: Host,
}

#[derive(Default)]
struct Local {
    connected: Mutex<Option<(Engine, SqlStore)>>,
    /// Operations that have been accepted. The last to finish after `close` disconnects.
    unfinished: AtomicUsize,
    is_closing: AtomicBool,
}

impl SqlSession {
    pub(in crate::stores) fn open(
        mut address: Address,
        options: &HostOptions,
        mut opening: Opening<'_>,
        now_ms: Option<u64>,
    ) -> Result<Self> {
        let key = options.encryption_key()?;
        match &mut address {
            Address::Sqlite { path, belongs_to_policy } => {
                opening.install |= *belongs_to_policy;
                // The working directory may change before a child connects.
                *path = std::path::absolute(&*path).map_err(Error::internal)?;
            }
            Address::Postgres { .. } if key.is_none() => {
                return Err(unavailable(
                    "a Postgres store needs a key to encrypt with: set GATEWRIGHT_KEY or `key` \
                     to 64 hex digits, such as `openssl rand -hex 32` gives",
                ));
            }
            Address::Postgres { .. } => {}
        }
        let recipe = Arc::new(Recipe { address, key, host: options.host() });
        let local = PerProcess::<Local>::default();
        let may_create = opening.policy.is_some() || opening.snapshot.is_some();
        let intent = if opening.snapshot.is_some() { Intent::LongWrite } else { Intent::Write };
        *local.get().connected() = Some(recipe.uninterrupted(|| {
            let (mut engine, mut store) = recipe.connect(may_create)?;
            store.transact(intent, Instant::now(), |view, store_ms| {
                engine.open(view, opening, now_ms.unwrap_or(store_ms))
            })?;
            Ok::<_, Error>((engine, store))
        })?);
        Ok(Self { recipe, is_closed: false.into(), local, worker: PerProcess::default() })
    }

    pub(in crate::stores) fn transact(&self, operation: Opened<Request>) -> Result<Reply> {
        self.accept(operation)?()
    }

    pub(in crate::stores) fn transact_later(
        &self,
        operation: Opened<Request>,
        done: impl FnOnce(Result<Reply>) + Send + 'static,
    ) {
        match self.accept(operation) {
            Ok(run) => self.worker.get().send(Box::new(|| done(run()))),
            Err(error) => done(Err(error)),
        }
    }

    /// Operations that were accepted before this still finish, and it does not wait for them.
    pub(in crate::stores) fn close(&self) {
        self.is_closed.store(true, SeqCst);
        self.worker.get().stop();
        let local = self.local.get();
        local.is_closing.store(true, SeqCst);
        local.disconnect_if_done(&self.recipe);
    }

    fn accept(
        &self,
        operation: Opened<Request>,
    ) -> Result<impl FnOnce() -> Result<Reply> + Send + use<>> {
        if self.is_closed.load(SeqCst) {
            return Err(closed());
        }
        let (recipe, local) = (Arc::clone(&self.recipe), Arc::clone(self.local.get()));
        let arrived = Instant::now();
        local.unfinished.fetch_add(1, SeqCst);
        Ok(move || {
            let reply = local
                .transact(&recipe, &operation, arrived)
                .map_err(|error| with_consequence(error, &operation.request));
            local.unfinished.fetch_sub(1, SeqCst);
            local.disconnect_if_done(&recipe);
            reply
        })
    }
}

/// Whoever gets an error from `run` must not take it that the tool did not run.
fn with_consequence(mut error: Error, request: &Request) -> Error {
    if let Request::Complete(report) = request {
        error.message += &format!(
            "; the tool has run, and {} will be `unknown` until it is completed or reconciled",
            visible(&report.execution_id)
        );
    }
    error
}

impl Drop for SqlSession {
    fn drop(&mut self) {
        self.close();
    }
}

impl Local {
    fn connected(&self) -> MutexGuard<'_, Option<(Engine, SqlStore)>> {
        self.connected.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn transact(
        &self,
        recipe: &Recipe,
        Opened { request, now_ms, lookup }: &Opened<Request>,
        arrived: Instant,
    ) -> Result<Reply> {
        let mut connected = self.connected();
        // A panic drops the connection, and any lock with it. The next operation connects again.
        let run = || {
            let (mut engine, mut store) =
                connected.take().map_or_else(|| recipe.connect(false), Ok)?;
            let reply = store.transact(Intent::of(request), arrived, |view, store_ms| {
                engine.execute(view, request.clone(), now_ms.unwrap_or(store_ms), lookup.clone())
            });
            *connected = Some((engine, store));
            reply
        };
        recipe
            .uninterrupted(|| catch_unwind(AssertUnwindSafe(run)))
            .unwrap_or_else(|_| Err(Error::internal("an operation on the store panicked")))
    }

    fn disconnect_if_done(&self, recipe: &Recipe) {
        if self.is_closing.load(SeqCst) && self.unfinished.load(SeqCst) == 0 {
            let mut connected = self.connected();
            recipe.uninterrupted(|| *connected = None);
        }
    }
}

impl Recipe {
    fn is_remote(&self) -> bool {
        matches!(self.address, Address::Postgres { .. })
    }

    /// SQLite keeps its locks in memory that all of a process's connections share, so a child
    /// must not inherit it in the middle of a transaction.
    fn uninterrupted<T>(&self, work: impl FnOnce() -> T) -> T {
        match self.address {
            #[cfg(feature = "sqlite")]
            Address::Sqlite { .. } => crate::fork::postponed(work),
            _ => work(),
        }
    }

    fn connect(&self, may_create: bool) -> Result<(Engine, SqlStore)> {
        let database: Box<dyn Database> = match &self.address {
            #[cfg(feature = "sqlite")]
            Address::Sqlite { path, belongs_to_policy } => {
                Box::new(super::sqlite::Sqlite::open(path, *belongs_to_policy, may_create)?)
            }
            #[cfg(feature = "postgres")]
            Address::Postgres { url, namespace } => {
                Box::new(super::postgres::Postgres::open(url, namespace, may_create)?)
            }
            #[cfg(not(all(feature = "sqlite", feature = "postgres")))]
            address => return Err(address.unsupported()),
        };
        let codec = Codec::new(self.key, system::entropy()?);
        let engine = Engine::new(system::entropy()?, self.host.clone());
        Ok((engine, SqlStore::new(database, codec, self.is_remote())))
    }
}
