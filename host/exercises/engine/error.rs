//! The one error type of the exercises and their file formats.

use std::io;
use std::path::PathBuf;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an exercise could not run. Each message names the cause and, where there is one, the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("cannot {action} {}: {source}", path.display())]
    Io {
        /// What was tried: `read`, `write`, and so on.
        action: &'static str,
        /// The file, as the user named it.
        path: PathBuf,
        /// The operating system's answer.
        source: io::Error,
    },
    /// A file's content is wrong.
    #[error("{place}: {cause}")]
    Input {
        /// The file and, for text, the line: `init:4`.
        place: String,
        /// What is wrong there.
        cause: String,
    },
    /// A parameter is out of range, or does not go with another.
    #[error("{0}")]
    Parameter(String),
    /// The work needs more memory than is free.
    #[error("{0}")]
    Memory(String),
    /// A GPU failed, or the simulator found a mistake in a kernel.
    #[error(transparent)]
    Device(#[from] warplab_device::Error),
    /// The watcher of a [`Progress`](crate::Progress) asked to stop.
    #[error("cancelled")]
    Cancelled,
}
