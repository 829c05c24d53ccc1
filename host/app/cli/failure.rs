//! How a command can end badly, and the exit code of each way.

use std::io;
use std::process::ExitCode;

use warplab_device as device;
use warplab_exercises::Error;

use super::console;

pub const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const CHECK_FAILED: u8 = 3;
/// What a shell reports for a program that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    Library(Error),
    /// The work could not be done, for a reason that only the command line knows.
    Failed(String),
    Usage(String),
    Check(String),
    /// This many checks failed, and each has been announced.
    Checks(usize),
    /// Another program failed, and the message quotes its lines.
    Tool(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<device::Error> for Failure {
    fn from(error: device::Error) -> Self {
        Self::Library(error.into())
    }
}

impl Failure {
    /// Prints the failure, and gives the exit code.
    pub fn announce(self) -> ExitCode {
        let (message, code) = match self {
            Self::Library(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Library(Error::Device(device::Error::Fault(report))) => {
                console::tell_lines(format_args!("error: {report}"));
                return ExitCode::from(FAILED);
            }
            Self::Tool(message) => {
                console::tell_lines(format_args!("error: {}", message.replace('\n', "\n  ")));
                return ExitCode::from(FAILED);
            }
            Self::Checks(1) => return ExitCode::from(CHECK_FAILED),
            Self::Checks(count) => (format!("{count} checks failed"), CHECK_FAILED),
            Self::Library(Error::Parameter(message)) | Self::Usage(message) => (message, WRONG_USAGE),
            Self::Library(error) => (error.to_string(), FAILED),
            Self::Failed(message) => (message, FAILED),
            Self::Check(message) => (format!("check failed: {message}"), CHECK_FAILED),
        };
        console::tell(format_args!("error: {message}"));
        ExitCode::from(code)
    }
}

/// Ends a command that was given arguments which do not go together.
pub fn usage<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Failure::Usage(message.into()))
}

/// Lets a run go on when nobody reads its result any more, since the check and the report may still be wanted.
pub fn despite_closed_pipe(written: Result<(), impl Into<Failure>>) -> Outcome {
    match written.map_err(Into::into) {
        Err(Failure::Library(Error::Io { source, .. })) if source.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
