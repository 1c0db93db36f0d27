//! A sign of life during long work. It is drawn only on a terminal, and gone when it is dropped.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Work that ends sooner shows nothing.
const TICK: Duration = Duration::from_millis(200);

pub struct Progress {
    bar: ProgressBar,
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// `bytes` is how much there is to read, if that is known.
    pub fn start(doing: &'static str, bytes: Option<u64>) -> Self {
        let template = match bytes {
            Some(_) => "{prefix:.cyan.bold} [{bar:30}] {percent}% {msg}",
            None => "{prefix:.cyan.bold} {spinner} {elapsed} {msg}",
        };
        let style = ProgressStyle::with_template(template);
        let bar = ProgressBar::hidden().with_prefix(doing);
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "));
        bar.set_length(bytes.unwrap_or(0));

        let (stop, stopped) = mpsc::channel();
        let painted = bar.clone();
        let painter = thread::spawn(move || {
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if painted.is_hidden() {
                    painted.set_draw_target(indicatif::ProgressDrawTarget::stderr());
                }
                painted.tick();
            }
        });
        Self { bar, painter: Some((stop, painter)) }
    }

    pub fn during<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
        let _progress = Self::start(doing, None);
        work()
    }

    pub fn advance(&self, bytes: usize, message: String) {
        self.bar.inc(bytes as u64);
        self.bar.set_message(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            let _ = painter.join();
        }
        self.bar.finish_and_clear();
    }
}
