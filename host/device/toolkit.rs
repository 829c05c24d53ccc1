//! Where parts of a CUDA toolkit may lie. Only kernels that launch kernels need one to run.

use std::path::PathBuf;
use std::{env, fs};

use crate::{Error, Result};

const DEVICE_RUNTIME: &str = if cfg!(windows) { "cudadevrt.lib" } else { "libcudadevrt.a" };

/// Where toolkits, conda and Debian keep libraries, below a root.
const LIBRARY_FOLDERS: [&str; 9] = [
    "lib64",
    "lib",
    "lib/x64",
    "Library/lib",
    "Library/lib/x64",
    "targets/x86_64-linux/lib",
    "targets/sbsa-linux/lib",
    "lib/x86_64-linux-gnu",
    "lib/aarch64-linux-gnu",
];

/// Finds NVIDIA's device runtime library, with which a kernel that launches kernels is linked.
///
/// It is the file that `WARPLAB_CUDADEVRT` names, if that is set. Otherwise it is looked for in `CUDA_PATH`,
/// `CUDA_HOME` and `CONDA_PREFIX`, and where toolkits are usually installed.
pub fn device_runtime() -> Result<PathBuf> {
    if let Some(file) = env::var_os("WARPLAB_CUDADEVRT").filter(|file| !file.is_empty()).map(PathBuf::from) {
        let cause = format!("WARPLAB_CUDADEVRT names {}, which is no file", file.display());
        return if file.is_file() { Ok(file) } else { Err(Error::NoDeviceRuntime { cause }) };
    }
    let roots = roots().chain([PathBuf::from("/usr")]);
    let mut files = roots.flat_map(|root| LIBRARY_FOLDERS.map(|folder| root.join(folder).join(DEVICE_RUNTIME)));
    let cause = "it is not in CUDA_PATH, CONDA_PREFIX or the usual folders".into();
    files.find(|file| file.is_file()).ok_or(Error::NoDeviceRuntime { cause })
}

/// The toolkits that the environment names, then the usual ones.
pub(crate) fn roots() -> impl Iterator<Item = PathBuf> {
    let named = ["CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"].into_iter().filter_map(env::var_os);
    named.filter(|root| !root.is_empty()).map(PathBuf::from).chain(usual_roots())
}

/// The default toolkits, then those with a version in their folder's name, newest first.
fn usual_roots() -> Vec<PathBuf> {
    let versioned = [("/usr/local", "cuda-"), (r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA", "v")];
    let mut found = Vec::new();
    for (parent, prefix) in versioned {
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            if let Some(version) = entry.file_name().to_string_lossy().strip_prefix(prefix) {
                found.push((
                    version.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u32>>(),
                    entry.path(),
                ));
            }
        }
    }
    found.sort();
    let defaults = ["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"].map(PathBuf::from);
    defaults.into_iter().chain(found.into_iter().rev().map(|(_, root)| root)).collect()
}
