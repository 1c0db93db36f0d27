//! The process around a gateway: its log, its signals, and an end that cuts no call short.

use std::time::Duration;

use gatewright::{Error, Result};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// How long the calls under way get to finish.
const GRACE: Duration = Duration::from_secs(30);
/// How long it may then take to record that they did not.
const LAST_WORDS: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub(crate) struct Lifetime {
    /// Cancelled when the process should take no more work.
    pub(crate) ending: CancellationToken,
    /// Cancelled when the calls that are still under way must be given up, and reported.
    pub(crate) out_of_time: CancellationToken,
    /// Cancelled once the work has been finished.
    pub(crate) finished: CancellationToken,
    /// What must be finished, such as a call that has been claimed.
    pub(crate) work: TaskTracker,
    /// What is cleared away after that.
    pub(crate) clean_up: TaskTracker,
}

impl Lifetime {
    /// Runs a task that is dropped when the process begins to end.
    pub(crate) fn background(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.ending.clone().run_until_cancelled_owned(task));
    }

    async fn end(&self, signals: &mut Signals) {
        self.ending.cancel();
        self.work.close();
        tracing::info!("stopping, once the calls under way have finished");
        tokio::select! {
            _ = timeout(GRACE, self.work.wait()) => {}
            () = signals.next() => {}
        }
        self.out_of_time.cancel();
        let _ = timeout(LAST_WORDS, self.work.wait()).await;
        self.finished.cancel();
        self.clean_up.close();
        let _ = timeout(GRACE, self.clean_up.wait()).await;
    }
}

/// The first signal lets the calls under way finish, and a second gives them up.
pub(crate) fn run(main: impl AsyncFnOnce(Lifetime) -> Result<()>) -> Result<()> {
    start_log();
    // This fails only if one is installed already.
    #[expect(deprecated, reason = "`ring` has no post-quantum key exchange, but is quick to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // Operations run one at a time on the store's thread, so more threads would only add hand-offs.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(Error::internal)?;
    let result = runtime.block_on(async {
        let (lifetime, mut signals) =
            (Lifetime::default(), Signals::new().map_err(Error::internal)?);
        let result = tokio::select! {
            result = main(lifetime.clone()) => result,
            () = signals.next() => Ok(()),
        };
        lifetime.end(&mut signals).await;
        result
    });
    // A read of standard input cannot be cancelled.
    runtime.shutdown_background();
    result
}

/// Only this crate is heard, since the libraries' events quote the messages that they carry.
fn start_log() {
    let lines = tracing_subscriber::fmt::layer()
        .json()
        .flatten_event(true)
        .with_target(false)
        .with_writer(std::io::stderr)
        .log_internal_errors(false);
    let own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    let _ = tracing_subscriber::registry().with(lines).with(own).try_init();
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 3]);

#[cfg(unix)]
impl Signals {
    fn new() -> std::io::Result<Self> {
        let take = |number| {
            // Tokio would also call Node's handler, which ends the process on the spot.
            // SAFETY: restoring a signal's default action runs no code and touches no memory.
            let before = unsafe { libc::signal(number, libc::SIG_DFL) };
            let signal = tokio::signal::unix::signal(number.into());
            if number == libc::SIGHUP && before == libc::SIG_IGN {
                // SAFETY: nor does ignoring one again, as `nohup` asked.
                unsafe { libc::signal(number, libc::SIG_IGN) };
            }
            signal
        };
        Ok(Self([take(libc::SIGINT)?, take(libc::SIGTERM)?, take(libc::SIGHUP)?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate, hang_up] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hang_up.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> std::io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
