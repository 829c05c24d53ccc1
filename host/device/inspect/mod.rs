//! Looks inside compiled kernels, with no GPU: their PTX, their figures, their machine code and their profile.
//!
//! ```
//! use warplab::inspect::Catalog;
//!
//! let ptx = ".version 6.3\n.target sm_75\n.entry spin() { again: @%p bra again; ret; }";
//! let catalog = Catalog::parse("mine", ptx)?;
//! let stats = catalog.find("spin")?.stats();
//! assert_eq!((stats.instructions(), stats.loops.len()), (2, 1));
//! # Ok::<(), warplab::inspect::Error>(())
//! ```
//!
//! [`Catalog::new`] takes the modules that a build script embedded.

mod assembly;
mod catalog;
mod kernel;
mod nvcc;
mod occupancy;
mod profile;
mod source;
mod stats;
mod tool;

use std::io;

pub use assembly::{Assembly, Resources};
pub use catalog::Catalog;
pub use gpu_ptx::Loop;
pub use kernel::Kernel;
pub use nvcc::compile_cuda;
pub use occupancy::{Architecture, Limit, Occupancy};
pub use profile::{profile_notes, profile_table};
pub use stats::Stats;
pub use tool::Tool;

/// A result whose error is this module's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a kernel could not be inspected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A text is no whole PTX module with a kernel in it.
    #[error("{place}: {cause}")]
    #[non_exhaustive]
    NotPtx {
        /// The module's name and, where it is known, the line.
        place: String,
        /// What is wrong there.
        cause: &'static str,
    },
    /// A name fits no kernel, or several.
    #[error("no kernel is called {name:?}; {}", advice(similar))]
    #[non_exhaustive]
    NoKernel {
        /// The name.
        name: String,
        /// What may have been meant.
        similar: Vec<String>,
    },
    /// The limits of an architecture are not known.
    #[error("{name:?} is no known architecture; use one of {}", Architecture::names())]
    #[non_exhaustive]
    NoArchitecture {
        /// The name.
        name: String,
    },
    /// A tool is not installed.
    #[error("{} was not found; {}", .0.name(), .0.remedy())]
    NoTool(Tool),
    /// A tool failed, or said something unexpected.
    #[error("{} failed:\n{message}", tool.name())]
    #[non_exhaustive]
    Tool {
        /// Which one.
        tool: Tool,
        /// What it said.
        message: String,
    },
    /// The files for a tool could not be written.
    #[error("cannot write a temporary file: {0}; name a writable folder in TMPDIR")]
    Scratch(#[source] io::Error),
}

fn advice(similar: &[String]) -> String {
    match similar {
        [] => "with no name, the kernels are listed".into(),
        [one] => format!("did you mean {one}?"),
        several => format!("did you mean one of {}?", several.join(", ")),
    }
}
