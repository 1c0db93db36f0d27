//! Keeping a write-ahead log safe when a process loses its POSIX locks.
//!
//! SQLite holds two locks for as long as a connection is open. Without the first, another process
//! takes itself for the last to close, and deletes the log. Without the second, it takes itself
//! for the first to open, and truncates the log's index. Pins hold the same bytes with locks that
//! belong to a descriptor, which no other code can drop.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use libc::{F_OFD_GETLK, F_OFD_SETLK, F_RDLCK, F_SETLK, F_UNLCK, F_WRLCK, c_int, c_short};

use super::files::beside;
use crate::system;

pub(super) const JOURNAL_MODE: &str = "WAL";

/// Offsets and lengths, from SQLite's file format.
const SHARED_BYTES: (i64, i64) = (0x4000_0002, 510);
const DEAD_MAN_SWITCH: (i64, i64) = (128, 1);

pub(super) struct Pins {
    _database: File,
    index: File,
    /// A byte of the index that only this connection locks, far past those that SQLite does.
    tripwire: (i64, i64),
}

impl Pins {
    pub(super) fn new(path: &Path) -> io::Result<Self> {
        let database = File::open(path)?;
        let index = File::options().read(true).write(true).open(beside(path, "-shm"))?;
        lock(&database, F_OFD_SETLK, F_RDLCK, SHARED_BYTES)?;
        lock(&index, F_OFD_SETLK, F_RDLCK, DEAD_MAN_SWITCH)?;
        let offset = system::random().map_err(io::Error::other)? & ((1 << 61) - 1) | 1 << 61;
        Ok(Self { _database: database, index, tripwire: (offset, 1) })
    }

    /// A reader has only SQLite's own lock to keep its pages from being overwritten. This takes
    /// another POSIX lock on the same file, which is lost whenever that one is.
    pub(super) fn watch_locks(&self) -> bool {
        lock(&self.index, F_SETLK, F_RDLCK, self.tripwire).is_ok()
    }

    /// Whether no lock has been lost since [`Self::watch_locks`].
    pub(super) fn have_locks_held(&self) -> bool {
        lock(&self.index, F_OFD_GETLK, F_WRLCK, self.tripwire).is_ok_and(|kind| kind != F_UNLCK)
    }
}

/// Gives the kind of lock that the command left in its argument.
fn lock(
    file: &File,
    command: c_int,
    kind: c_int,
    (start, length): (i64, i64),
) -> io::Result<c_int> {
    let mut lock = libc::flock {
        l_type: kind as c_short,
        l_whence: libc::SEEK_SET as c_short,
        l_start: start,
        l_len: length,
        l_pid: 0,
    };
    // SAFETY: the descriptor is open, and each of these commands takes a pointer to a `flock`.
    match unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut lock) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(lock.l_type.into()),
    }
}
