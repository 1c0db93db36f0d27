//! An open instance: an engine and its store, shared between threads.

use std::sync::Arc;

use gatewright_core::canonical::Json;
use gatewright_core::gating::{Lookup, Notification, RecordNotification, Reply, Supplied};
use gatewright_core::operations::{Message, Opened, Operation, Request};
use gatewright_core::policy::Policy;
use gatewright_core::{Error, Keyword, Result};

use crate::fork::PerProcess;
use crate::leases::Leases;
use crate::stores::Session;
use crate::{Clock, ConflictLookup, HostOptions, Notifier, Options};

/// A policy and the state that it governs. Clones share one instance.
#[derive(Clone)]
pub struct Gatewright {
    session: Arc<Session>,
    pub(crate) leases: Arc<PerProcess<Leases>>,
    clock: Option<Clock>,
    notify: Option<Notifier>,
    conflict_lookup: Option<ConflictLookup>,
}

impl Gatewright {
    /// Opens a store, and installs the policy or agrees with the one that it holds.
    pub fn open(options: Options) -> Result<Self> {
        let Options { clock, notify, conflict_lookup, .. } = options;
        let host_options = HostOptions {
            store: options.store,
            host_store: options.host_store,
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
        let session = Arc::new(Session::open(&options, policy.as_ref(), snapshot)?);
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
        let (answer, notifications) = own_reply::<O>(reply)?;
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
        Ok(answer)
    }

    /// Like [`Self::execute`], but it never blocks on I/O, and leaves the notifications to `done`.
    /// That may be called at once, or on the store's own thread, where it must not wait.
    pub fn execute_later<O: Operation>(
        &self,
        request: O,
        done: impl FnOnce(Result<(O::Answer, Vec<Notification>)>) + Send + 'static,
    ) {
        let now_ms = self.clock.as_ref().map(|clock| clock());
        let operation = Opened { request: request.into(), now_ms, lookup: None };
        self.session.transact_later(operation, |reply| done(reply.and_then(own_reply::<O>)));
    }

    /// The reply to a binding's message. It may block if [`Self::does_io`].
    pub fn dispatch(&self, message: Message) -> String {
        reply_text(message.open(Request::read).and_then(|opened| self.session.transact(opened)))
    }

    /// Like [`Self::dispatch`], but it never blocks on I/O. `done` may be called at once, or on
    /// the store's own thread, where it must not wait for another operation.
    pub fn dispatch_later(&self, message: Message, done: impl FnOnce(String) + Send + 'static) {
        match message.open(Request::read) {
            Ok(opened) => self.session.transact_later(opened, |reply| done(reply_text(reply))),
            Err(error) => done(reply_text(Err(error))),
        }
    }

    /// Whether operations wait for a disk or a network.
    pub fn does_io(&self) -> bool {
        self.session.does_io()
    }

    /// Releases the store, once the operations under way have finished. Every later one, on any
    /// clone, is refused as `closed`.
    pub fn close(&self) {
        self.session.close();
    }

    fn transact_now(&self, request: Request, lookup: Option<Lookup>) -> Result<Reply> {
        let now_ms = self.clock.as_ref().map(|clock| clock());
        self.session.transact(Opened { request, now_ms, lookup })
    }
}

fn own_reply<O: Operation>(reply: Reply) -> Result<(O::Answer, Vec<Notification>)> {
    match reply {
        Reply::Answered { answer, notifications } => O::own_answer(answer)
            .map(|answer| (answer, notifications))
            .ok_or_else(|| Error::internal("the answer is another operation's")),
        Reply::Refused { error } => Err(error),
        Reply::NeedsLookup { .. } => {
            Err(Error::internal("a lookup was asked for, and there is none"))
        }
    }
}

pub(crate) fn reply_text(reply: Result<Reply>) -> String {
    reply.unwrap_or_else(|error| Reply::Refused { error }).to_text()
}
