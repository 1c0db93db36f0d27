//! An open instance: an engine and its store, shared between threads.

use std::sync::{Arc, Mutex};

use gatewright_core::canonical::Json;
use gatewright_core::gating::{Engine, Host, Lookup, Opening, RecordNotification, Reply, Supplied};
use gatewright_core::operations::{Message, Opened, Operation, Request};
use gatewright_core::policy::Policy;
use gatewright_core::store::MemoryStore;
use gatewright_core::{Error, ErrorCode, Keyword, Result, time_ms};

use crate::leases::Leases;
use crate::{Clock, ConflictLookup, HostOptions, Notifier, Options, system};

/// A policy and the state that it governs. Clones share one instance.
#[derive(Clone)]
pub struct Gatewright {
    session: Arc<Mutex<Option<Session>>>,
    pub(crate) leases: Arc<Leases>,
    clock: Option<Clock>,
    notify: Option<Notifier>,
    conflict_lookup: Option<ConflictLookup>,
}

struct Session {
    engine: Engine,
    store: MemoryStore,
}

impl Gatewright {
    /// Opens a store, and installs the policy or agrees with the one that it holds.
    pub fn open(options: Options) -> Result<Self> {
        let Options { clock, notify, conflict_lookup, .. } = options;
        let host_options = HostOptions {
            store: options.store,
            policy_path: options.policy_path,
            namespace: options.namespace,
            key: options.key,
            seed: options.seed,
            install: Some(options.install),
            approval_url: options.approval_url,
            notifies: Some(notify.is_some()),
            looks_up: Some(conflict_lookup.is_some()),
            now_ms: clock.as_ref().map(|clock| clock() as f64),
            entropy: None,
        };
        let opened = Self::open_hosted(host_options, options.policy, options.snapshot.as_deref())?;
        Ok(Self { clock, notify, conflict_lookup, ..opened })
    }

    /// Like [`Self::open`], for a binding.
    pub fn open_hosted(
        options: HostOptions,
        policy: Option<Policy>,
        snapshot: Option<&str>,
    ) -> Result<Self> {
        options.check()?;
        match (options.store.as_deref(), snapshot) {
            (Some("memory"), _) | (None, Some(_)) => {}
            _ => {
                return Err(Error::new(
                    ErrorCode::StoreUnavailable,
                    "name the store `memory`, or give a snapshot",
                ));
            }
        }
        let host = Host {
            approval_url: options.approval_url,
            notifies: options.notifies == Some(true),
            looks_up: options.looks_up == Some(true),
        };
        let entropy = options.seed.or(options.entropy).map_or_else(system::entropy, Ok)?;
        let mut session =
            Session { engine: Engine::new(entropy, host), store: MemoryStore::default() };
        let opening =
            Opening { policy: policy.as_ref(), snapshot, install: options.install == Some(true) };
        session.engine.open(
            &mut session.store,
            opening,
            options.now_ms.map_or_else(system::now_ms, time_ms)?,
        )?;
        let session = Arc::new(Mutex::new(Some(session)));
        Ok(Self {
            session,
            leases: Arc::default(),
            clock: None,
            notify: None,
            conflict_lookup: None,
        })
    }

    /// Runs one operation, as one transaction, and then sends its notifications.
    pub fn execute<O: Operation>(&self, request: O) -> Result<O::Answer> {
        let request = request.into();
        let again = self.conflict_lookup.as_ref().map(|lookup| (lookup, request.clone()));
        let mut reply = self.transact_now(request, None)?;
        if let (Reply::NeedsLookup { lookup: query }, Some((lookup, request))) = (&reply, again) {
            let lookup = match lookup(query) {
                Ok(conflicts) => Lookup { found: Some(Json::of(&conflicts)?), error: None },
                Err(error) => Lookup { found: None, error: Some(error) },
            };
            reply = self.transact_now(request, Some(lookup))?;
        }
        let (answer, notifications) = match reply {
            Reply::Answered { answer, notifications } => (answer, notifications),
            Reply::Refused { error } => return Err(error),
            Reply::NeedsLookup { .. } => {
                return Err(Error::internal("a lookup was asked for, and there is none"));
            }
        };
        for (notify, notification) in self.notify.iter().cycle().zip(&notifications) {
            let delivery =
                Some(Supplied::from(serde_json::Value::from(notify(notification).as_str())));
            let record = RecordNotification {
                pending_id: notification.gate.pending_id.into(),
                delivery,
                error: None,
            };
            // The gate is stored, and its caller must learn so even if this cannot be.
            let _ = self.execute(record);
        }
        O::own_answer(answer).ok_or_else(|| Error::internal("the answer is another operation's"))
    }

    /// The reply to a binding's message. It may block if [`Self::does_io`].
    pub fn dispatch(&self, message: Message) -> String {
        let reply = message.open(Request::read).and_then(|opened| self.transact(opened));
        reply.unwrap_or_else(|error| Reply::Refused { error }).to_text()
    }

    /// Like [`Self::dispatch`], but it never blocks on I/O.
    pub fn dispatch_later(&self, message: Message, done: impl FnOnce(String) + Send + 'static) {
        done(self.dispatch(message));
    }

    /// Whether operations wait for a disk or a network.
    pub fn does_io(&self) -> bool {
        false
    }

    /// Releases the store. Every later operation, on any clone, is refused as `closed`.
    pub fn close(&self) {
        if let Ok(mut session) = self.session.lock() {
            *session = None;
        }
    }

    fn transact_now(&self, request: Request, lookup: Option<Lookup>) -> Result<Reply> {
        self.transact(Opened { request, now_ms: self.clock.as_ref().map(|clock| clock()), lookup })
    }

    fn transact(&self, Opened { request, now_ms, lookup }: Opened<Request>) -> Result<Reply> {
        let mut session = self.session.lock().map_err(Error::internal)?;
        let Session { engine, store } = session
            .as_mut()
            .ok_or_else(|| Error::new(ErrorCode::Closed, "this Gatewright has been closed"))?;
        engine.execute(store, request, now_ms.map_or_else(system::now_ms, Ok)?, lookup)
    }
}
