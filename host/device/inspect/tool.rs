//! Finds NVIDIA's optional programs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Error, Result};
use crate::toolkit;

/// A program of the CUDA toolkit. Kernels build and run without any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// The assembler.
    Ptxas,
    /// The disassembler.
    Nvdisasm,
    /// The checker of memory accesses and races on a GPU.
    ComputeSanitizer,
    /// Nsight Compute, the profiler.
    Ncu,
    /// The compiler of CUDA C++.
    Nvcc,
}

impl Tool {
    /// The program's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ptxas => "ptxas",
            Self::Nvdisasm => "nvdisasm",
            Self::ComputeSanitizer => "compute-sanitizer",
            Self::Ncu => "ncu",
            Self::Nvcc => "nvcc",
        }
    }

    /// How to get it.
    pub fn remedy(self) -> String {
        let package = match self {
            Self::Ptxas => "cuda-nvcc-tools",
            Self::Nvdisasm => "cuda-nvdisasm",
            Self::ComputeSanitizer => "cuda-sanitizer-api",
            Self::Ncu => "nsight-compute",
            Self::Nvcc => "cuda-nvcc",
        };
        format!("run `conda install -c conda-forge {package}`, or set CUDA_PATH to a CUDA toolkit")
    }

    /// Looks on `PATH`; in `CUDA_PATH`, `CUDA_HOME` and `CONDA_PREFIX`; and where toolkits are usually installed.
    pub fn find(self) -> Result<PathBuf> {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = toolkit::roots().flat_map(|root| [root.join("bin"), root.join("Library/bin"), root]);
        let file = OsString::from(format!("{}{}", self.name(), env::consts::EXE_SUFFIX));
        let mut files = env::split_paths(&path).chain(folders).map(|folder| folder.join(&file));
        files.find(|file| is_program(file)).and_then(|file| path::absolute(file).ok()).ok_or(Error::NoTool(self))
    }

    /// Runs it in `folder`, with no shell, and returns its stdout followed by its stderr.
    pub(super) fn run(self, folder: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
        let program = self.find()?;
        let failure = |message| Error::Tool { tool: self, message };
        let output = Command::new(&program).args(arguments).current_dir(folder).stdin(Stdio::null()).output();
        let output = output.map_err(|error| failure(format!("cannot start {}: {error}", program.display())))?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() {
            return Ok(said);
        }
        let status = format!("{} ended with {}", program.display(), output.status);
        Err(failure(said.lines().take(10).chain([status.as_str()]).collect::<Vec<_>>().join("\n")))
    }
}

#[cfg(unix)]
fn is_program(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(file: &Path) -> bool {
    file.is_file()
}
