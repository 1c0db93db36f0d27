//! One connection, used from blocking code.

use std::error::Error as _;
use std::time::Duration;

use gatewright_core::text::visible;
use gatewright_core::{Error, Result};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio_postgres::Client;
use tokio_postgres::error::{Severity, SqlState};

use super::server::Server;
use crate::stores::sql::database::{Attempted, PATIENCE, Setback};
use crate::stores::unavailable;

/// Longer than the server waits for a lock, so that its own account arrives first.
const SILENCE: Duration = PATIENCE.saturating_add(Duration::from_secs(10));

/// Dropping it closes the socket, and the server then rolls back.
pub(super) struct Link {
    pub(super) client: Client,
    driver: Driver,
}

impl Link {
    pub(super) fn connect(server: &Server) -> Attempted<Self> {
        let driver = Driver::new()?;
        let client = driver.wait(async {
            let (client, connection) = server.config.connect(server.tls.clone()).await?;
            tokio::spawn(connection);
            Ok(client)
        })?;
        Ok(Self { client, driver })
    }

    pub(super) fn wait<T: Send>(&self, exchange: impl Exchange<T>) -> Attempted<T> {
        self.driver.wait(exchange)
    }
}

pub(super) trait Exchange<T>:
    Future<Output = Result<T, tokio_postgres::Error>> + Send
{
}

impl<T, F: Future<Output = Result<T, tokio_postgres::Error>> + Send> Exchange<T> for F {}

/// Runs the client on whichever thread waits for it.
struct Driver(Option<Runtime>);

impl Driver {
    fn new() -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_io().enable_time().build();
        runtime.map(|runtime| Self(Some(runtime))).map_err(|cause| fault(&cause.to_string()))
    }

    fn wait<T: Send>(&self, exchange: impl Exchange<T>) -> Attempted<T> {
        let runtime = self.0.as_ref().ok_or_else(|| Error::internal("the client has ended"))?;
        let run = || runtime.block_on(async { tokio::time::timeout(SILENCE, exchange).await });
        // One runtime cannot be entered from a task of another.
        let answer = match Handle::try_current() {
            Ok(_) => std::thread::scope(|scope| scope.spawn(run).join())
                .map_err(|_| Error::internal("the client panicked"))?,
            Err(_) => run(),
        };
        let silent = || fault(&format!("no answer came for {} s", SILENCE.as_secs()));
        answer.map_err(|_| Setback::Retry(silent()))?.map_err(setback)
    }
}

impl Drop for Driver {
    /// An ordinary drop would panic in another runtime's task.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

pub(super) fn fault(cause: &str) -> Error {
    unavailable(format!("the Postgres store cannot be used: {}", visible(cause)))
}

/// A connection that ends is worth making again. A statement or a login that is refused is not.
fn setback(error: tokio_postgres::Error) -> Setback {
    let Some(refusal) = error.as_db_error() else {
        let mut cause =
            error.source().map_or(error.to_string(), |cause| format!("{error}: {cause}"));
        if cause.contains("TLS") {
            cause += "; see `sslrootcert` and `sslmode` in the URL";
        }
        return Setback::Retry(fault(&cause));
    };
    if *refusal.code() == SqlState::LOCK_NOT_AVAILABLE {
        let seconds = PATIENCE.as_secs();
        return fault(&format!("another process has held it for {seconds} s")).into();
    }
    let is_about_login = refusal.code().code().starts_with("28");
    if refusal.parsed_severity() == Some(Severity::Error) || is_about_login {
        return fault(refusal.message()).into();
    }
    Setback::Retry(fault(refusal.message()))
}
