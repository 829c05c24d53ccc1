//! Compiles CUDA C++ to PTX.

use std::ffi::OsStr;
use std::path::Path;
use std::{fs, path};

use super::{Error, Result, Tool};

/// The PTX for sm_75 that nvcc makes of `file`, with line numbers. Its kernels may launch kernels.
pub fn compile_cuda(file: &Path) -> Result<String> {
    let folder = tempfile::tempdir().map_err(Error::Scratch)?;
    let (file, ptx) = (path::absolute(file).map_err(Error::Scratch)?, folder.path().join("out.ptx"));
    // nvcc pastes its arguments into shell commands, in double quotes.
    if file.as_os_str().as_encoded_bytes().iter().any(|byte| b"$`\"\n".contains(byte)) {
        let message = format!("it would misread the $, ` or \" in {:?}; rename the file or its folder", file.display());
        return Err(Error::Tool { tool: Tool::Nvcc, message });
    }
    let launches = fs::read(&file).is_ok_and(|source| source.windows(3).any(|bytes| bytes == b"<<<"));
    let flags = ["-ptx", "-x=cu", "-arch=sm_75", "-lineinfo"].into_iter().chain(launches.then_some("-rdc=true"));
    let arguments: Vec<_> = flags.map(OsStr::new).chain([file.as_os_str(), "-o".as_ref(), ptx.as_os_str()]).collect();
    Tool::Nvcc.run(folder.path(), &arguments)?;
    Ok(String::from_utf8_lossy(&fs::read(ptx).map_err(Error::Scratch)?).into_owned())
}
