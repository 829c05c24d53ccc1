//! Finds the compiler's parts.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use crate::{Error, io_error};

/// The program that cargo names in `variable`, or else `default` from the path.
pub fn program(variable: &str, default: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| default.into())
}

fn ask_rustc(question: &str) -> Result<String, Error> {
    let rustc = program("RUSTC", "rustc");
    let answer = Command::new(&rustc).arg(question).output().map_err(io_error(&rustc))?;
    Ok(String::from_utf8_lossy(&answer.stdout).trim().to_owned())
}

/// The `library` folder of `rust-src`. No prebuilt `core` has the flags that kernels need, so it is compiled too.
pub fn library() -> Result<PathBuf, Error> {
    let installed = PathBuf::from(ask_rustc("--print=sysroot")?).join("lib/rustlib/src/rust/library");
    let named = env::var_os("RUST_SRC_PATH").and_then(|folder| std::path::absolute(folder).ok());
    match [Some(installed), named].into_iter().flatten().find(|folder| folder.join("core/Cargo.toml").is_file()) {
        Some(folder) => Ok(folder),
        None => Err(Error::NoRustSrc { version: ask_rustc("--version")?.split(' ').nth(1).unwrap_or("").to_owned() }),
    }
}
