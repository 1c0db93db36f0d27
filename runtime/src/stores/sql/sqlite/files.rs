//! A store's files: making them, and taking turns at them.

use std::fmt::Display;
use std::fs::{DirBuilder, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gatewright_core::text::visible;
use gatewright_core::{Error, ErrorCode, Result};

use crate::stores::unavailable;

/// How long closing waits for a turn in which to tidy up.
pub(super) const CLOSING_TIMEOUT: Duration = Duration::from_millis(100);
const FIRST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

fn fault(path: &Path, cause: impl Display) -> Error {
    let message = format!("the store `{}` cannot be used: {cause}", path.display());
    unavailable(visible(&message))
}

pub(super) fn no_store(path: &Path) -> Error {
    let message = format!(
        "there is no store at `{}`; check the path, or give `policy` to make one",
        path.display()
    );
    Error::new(ErrorCode::NoPolicy, visible(&message))
}

/// Opens for writing, and makes a new file the owner's alone.
fn owner_only() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options.write(true);
    options
}

fn unless_there(made: io::Result<()>) -> io::Result<()> {
    made.or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}

/// Makes an empty file, unless there is one. Only a policy's own store gets a directory made for
/// it: any other that is missing may be a volume that was not mounted.
pub(super) fn create(path: &Path, belongs_to_policy: bool) -> Result<()> {
    let create = || {
        if let Some(directory) = path.parent().filter(|_| belongs_to_policy) {
            let builder = &mut DirBuilder::new();
            #[cfg(unix)]
            builder.mode(0o700);
            unless_there(builder.create(directory))?;
            let ignore = File::create_new(directory.join(".gitignore"));
            unless_there(ignore.and_then(|mut file| file.write_all(b"*\n")))?;
        }
        unless_there(owner_only().create_new(true).open(path).map(drop))
    };
    create().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => fault(path, "its directory does not exist"),
        _ => {
            fault(path, format_args!("{cause}; set `store` or GATEWRIGHT_STORE to a writable path"))
        }
    })
}

/// The path of one of the files that lie beside a database.
pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// What tells a file from one that has taken its place. Windows lets no open file be replaced.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(super) fn identity(file: &Metadata) -> (u64, u64) {
    #[cfg(unix)]
    return (file.dev(), file.ino());
    #[cfg(not(unix))]
    (0, 0)
}

pub(super) struct StoreFile {
    /// With no symbolic link in it, so that every process finds the same lock.
    path: PathBuf,
    lock_path: PathBuf,
    identity: (u64, u64),
}

impl StoreFile {
    pub(super) fn existing(path: &Path) -> Result<Self> {
        match path.metadata().and_then(|file| Ok((file, path.canonicalize()?))) {
            // SQLite would take it for an empty database, and write over it.
            Ok((file, _)) if file.len() == 1 => Err(fault(path, "it is not a Gatewright store")),
            Ok((file, path)) if file.is_file() => {
                Ok(Self { lock_path: beside(&path, "-lock"), path, identity: identity(&file) })
            }
            Ok(_) => Err(fault(path, "it is not a regular file")),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Err(no_store(path)),
            Err(cause) => Err(fault(path, cause)),
        }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn fault(&self, cause: impl Display) -> Error {
        fault(&self.path, cause)
    }

    /// For an empty file that someone else made, as `mktemp` or `touch` does.
    pub(super) fn make_private(&self) -> Result<()> {
        #[cfg(unix)]
        std::fs::set_permissions(&self.path, PermissionsExt::from_mode(0o600))
            .map_err(|cause| self.fault(cause))?;
        Ok(())
    }

    /// What is written to a deleted file is lost, and seen by no new process.
    pub(super) fn check_in_place(&self) -> Result<()> {
        match self.path.metadata() {
            Ok(file) if identity(&file) == self.identity => Ok(()),
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(self.fault(cause)),
            _ => Err(self.fault("it was deleted or replaced while in use; open it again")),
        }
    }

    /// The lock file is opened anew each time. A descriptor that a child had inherited would keep
    /// the lock of a parent that died with it.
    pub(super) fn take_turn(&self, timeout: Duration) -> Result<Turn> {
        let file =
            owner_only().create(true).open(&self.lock_path).map_err(|cause| self.fault(cause))?;
        let (began, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Turn(file)),
                Err(TryLockError::Error(cause)) => return Err(self.fault(cause)),
                Err(TryLockError::WouldBlock) if began.elapsed() > timeout => {
                    let seconds = timeout.as_secs();
                    return Err(
                        self.fault(format_args!("another process has held it for {seconds} s"))
                    );
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

/// The right to write, until this is dropped or the process dies.
pub(super) struct Turn(File);

impl Drop for Turn {
    fn drop(&mut self) {
        // Closing is not enough while a program that is being spawned has a copy.
        let _ = self.0.unlock();
    }
}
