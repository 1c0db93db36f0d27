//! The stores, and the choice between them.

mod codec;
mod host;
mod location;
mod memory;
#[cfg(feature = "sql")]
mod sql;

use gatewright_core::gating::{Engine, Opening, Reply};
use gatewright_core::operations::{Opened, Request};
use gatewright_core::{Error, ErrorCode, Result, time_ms};
use host::HostSession;
pub use host::HostStore;
use location::Location;
use memory::MemorySession;

use crate::{HostOptions, Policy, system};

/// An engine and its store, shared between threads.
#[allow(clippy::large_enum_variant, reason = "there is one for each instance")]
pub(crate) enum Session {
    Memory(MemorySession),
    Host(HostSession),
    #[cfg(feature = "sql")]
    Sql(sql::SqlSession),
}

impl Session {
    pub(crate) fn open(
        options: &HostOptions,
        policy: Option<&Policy>,
        snapshot: Option<&str>,
    ) -> Result<Self> {
        let opening = Opening { policy, snapshot, install: options.install == Some(true) };
        let now_ms = options.now_ms.map(time_ms).transpose()?;
        match Location::choose(options, snapshot.is_some())? {
            Location::Memory => {
                let entropy = options.seed.or(options.entropy).map_or_else(system::entropy, Ok)?;
                let engine = Engine::new(entropy, options.host());
                MemorySession::open(engine, opening, now_ms).map(Self::Memory)
            }
            Location::Host(host) => {
                HostSession::open(host, options, opening, now_ms).map(Self::Host)
            }
            #[cfg(feature = "sql")]
            Location::Sql(address) => {
                sql::SqlSession::open(address, options, opening, now_ms).map(Self::Sql)
            }
            #[cfg(not(feature = "sql"))]
            Location::Sql(address) => Err(address.unsupported()),
        }
    }

    pub(crate) fn transact(&self, operation: Opened<Request>) -> Result<Reply> {
        match self {
            Self::Memory(session) => session.transact(operation),
            Self::Host(session) => session.transact(operation),
            #[cfg(feature = "sql")]
            Self::Sql(session) => session.transact(operation),
        }
    }

    pub(crate) fn transact_later(
        &self,
        operation: Opened<Request>,
        done: impl FnOnce(Result<Reply>) + Send + 'static,
    ) {
        match self {
            Self::Memory(_) | Self::Host(_) => done(self.transact(operation)),
            #[cfg(feature = "sql")]
            Self::Sql(session) => session.transact_later(operation, done),
        }
    }

    pub(crate) fn does_io(&self) -> bool {
        !matches!(self, Self::Memory(_) | Self::Host(_))
    }

    pub(crate) fn close(&self) {
        match self {
            Self::Memory(session) => session.close(),
            Self::Host(session) => session.close(),
            #[cfg(feature = "sql")]
            Self::Sql(session) => session.close(),
        }
    }
}

fn unavailable(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::StoreUnavailable, message)
}

fn closed() -> Error {
    Error::new(ErrorCode::Closed, "this Gatewright has been closed")
}
