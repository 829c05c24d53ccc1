//! Chooses the compiler for the device, and finds its parts.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use crate::{Error, io_error};

/// The Rust that the device's build is tested with. That build uses unstable features, which another may have changed.
pub const TESTED: &str = "1.95.0";

/// Where `rust-src` lies in a toolchain's folder.
const LIBRARY: &str = "lib/rustlib/src/rust/library";

/// The program that cargo names in `variable`, or else `default` from the path.
pub fn program(variable: &str, default: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| default.into())
}

/// What compiles for the device.
pub struct Toolchain {
    pub cargo: OsString,
    pub rustc: OsString,
    pub version: String,
    pub sysroot: PathBuf,
    /// Whether it is the tested one, in place of the host's.
    pub is_from_rustup: bool,
}

impl Toolchain {
    /// The tested one if rustup has it with its `rust-src`, and else the one that builds the host.
    pub fn find() -> Result<Self, Error> {
        let rustc = program("RUSTC", "rustc");
        let ask = |question| answer(Command::new(&rustc).arg(question)).map_err(io_error(&rustc));
        let version = ask("--version")?.split(' ').nth(1).unwrap_or("").to_owned();
        let wants_host = version == TESTED || env::var_os("WARPLAB_HOST_RUST").is_some_and(|value| !value.is_empty());
        if !wants_host && let Some(tested) = Self::from_rustup() {
            return Ok(tested);
        }
        let sysroot = ask("--print=sysroot")?.into();
        Ok(Self { cargo: program("CARGO", "cargo"), rustc, version, sysroot, is_from_rustup: false })
    }

    fn from_rustup() -> Option<Self> {
        let mut rustup = Command::new("rustup");
        // A build downloads no compiler unasked.
        rustup.env("RUSTUP_AUTO_INSTALL", "0").args(["run", TESTED, "rustc", "--print=sysroot"]);
        let sysroot = PathBuf::from(answer(&mut rustup).ok()?);
        let [cargo, rustc] = ["cargo", "rustc"].map(|name| sysroot.join("bin").join(name).into());
        let is_whole = sysroot.is_absolute() && sysroot.join(LIBRARY).is_dir();
        is_whole.then(|| Self { cargo, rustc, version: TESTED.into(), sysroot, is_from_rustup: true })
    }

    pub fn library(&self) -> Result<PathBuf, Error> {
        let named = env::var_os("RUST_SRC_PATH").and_then(|folder| std::path::absolute(folder).ok());
        let mut folders = [Some(self.sysroot.join(LIBRARY)), named].into_iter().flatten();
        let found = folders.find(|folder| folder.join("core/Cargo.toml").is_file());
        found.ok_or_else(|| Error::NoRustSrc { version: self.version.clone() })
    }

    /// Adds to a failure of the compiler that this one is not the tested one, if it is not.
    pub fn explain(&self, error: Error) -> Error {
        match error {
            Error::Compiler if self.version != TESTED => Error::UntestedCompiler { version: self.version.clone() },
            other => other,
        }
    }
}

fn answer(command: &mut Command) -> std::io::Result<String> {
    Ok(String::from_utf8_lossy(&command.output()?.stdout).trim().to_owned())
}

/// The command that gives a host with this `version` of Rust all that the device's build needs.
pub fn install_command(version: &str) -> String {
    if version == TESTED {
        "rustup component add rust-src".into()
    } else {
        format!("rustup toolchain install {TESTED} --profile minimal --component rust-src")
    }
}

/// The `library` folder of `rust-src`. No prebuilt `core` has the flags that kernels need, so it is compiled too.
pub fn library() -> Result<PathBuf, Error> {
    Toolchain::find()?.library()
}
