//! Surviving a fork, which copies locks, connections and entropy, but no other thread.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};
#[cfg(any(unix, feature = "sqlite"))]
use std::time::Duration;

#[cfg(any(unix, feature = "sqlite"))]
const PAUSE: Duration = Duration::from_micros(100);

/// How many forks lie between this process and the first that used Gatewright.
static GENERATION: AtomicUsize = AtomicUsize::new(0);
/// How many threads are about to fork.
#[cfg(any(unix, feature = "sqlite"))]
static FORKING: AtomicUsize = AtomicUsize::new(0);
/// How many threads are in the middle of something that a child must not inherit.
#[cfg(any(unix, feature = "sqlite"))]
static BUSY: AtomicUsize = AtomicUsize::new(0);

/// A number that differs between a process and its children.
pub(crate) fn generation() -> usize {
    #[cfg(unix)]
    hooks::install();
    GENERATION.load(SeqCst)
}

/// Runs `work` while no fork can happen. Calls must not nest.
#[cfg(feature = "sqlite")]
pub(crate) fn postponed<T>(work: impl FnOnce() -> T) -> T {
    struct Busy;

    impl Drop for Busy {
        fn drop(&mut self) {
            BUSY.fetch_sub(1, SeqCst);
        }
    }

    loop {
        BUSY.fetch_add(1, SeqCst);
        let busy = Busy;
        if FORKING.load(SeqCst) == 0 {
            return work();
        }
        drop(busy);
        std::thread::sleep(PAUSE);
    }
}

#[cfg(unix)]
mod hooks {
    use std::sync::Once;
    use std::time::Instant;

    use super::{BUSY, Duration, FORKING, GENERATION, PAUSE, SeqCst};

    /// A fork is someone else's business, so it waits only this long.
    const PATIENCE: Duration = Duration::from_secs(2);

    pub(super) fn install() {
        static INSTALLED: Once = Once::new();
        // SAFETY: the hooks touch only atomics and the clock, and cannot unwind.
        INSTALLED.call_once(|| unsafe {
            libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child));
        });
    }

    extern "C" fn before() {
        FORKING.fetch_add(1, SeqCst);
        let began = Instant::now();
        while BUSY.load(SeqCst) > 0 && began.elapsed() < PATIENCE {
            std::thread::sleep(PAUSE);
        }
    }

    extern "C" fn in_parent() {
        FORKING.fetch_sub(1, SeqCst);
    }

    extern "C" fn in_child() {
        FORKING.store(0, SeqCst);
        BUSY.store(0, SeqCst);
        GENERATION.fetch_add(1, SeqCst);
    }
}

/// A value that each process has its own of. A child neither uses nor drops its parent's, whose
/// locks may be held for ever and whose connections are still the parent's.
pub(crate) struct PerProcess<T> {
    generation: usize,
    value: Arc<T>,
    descendant: OnceLock<Box<Self>>,
}

impl<T: Default> Default for PerProcess<T> {
    fn default() -> Self {
        Self { generation: generation(), value: Arc::default(), descendant: OnceLock::new() }
    }
}

impl<T: Default> PerProcess<T> {
    pub(crate) fn get(&self) -> &Arc<T> {
        if self.generation == generation() {
            return &self.value;
        }
        self.descendant.get_or_init(Box::default).get()
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        if self.generation != generation() {
            std::mem::forget(Arc::clone(&self.value));
        }
    }
}
