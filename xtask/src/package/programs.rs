//! The programs of a package, which must not tell where they were built.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::shell::{self, cargo, run};

pub const PROGRAMS: [&str; 3] = ["warplab", "diffusion", "cuda-cat-map"];

/// The folders that the compiler reads from, and what each is called in a program's panic messages.
fn folders(root: &Path) -> Result<[(PathBuf, &'static str); 3]> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let sysroot = run(Command::new("rustc").arg("--print=sysroot").current_dir(root))?;
    Ok([(root.into(), "warplab"), (home.ok_or("set CARGO_HOME")?, "cargo"), (sysroot.into(), "rust")])
}

/// Makes a release build under `target`, and returns the folder of its programs.
pub fn build(root: &Path, target: &Path) -> Result<PathBuf> {
    let flags = folders(root)?.map(|(folder, name)| format!("--remap-path-prefix={}={name}", folder.display()));
    run(cargo(root)
        .args(["build", "--release", "--locked", "--package=warplab", "--bins", "--target-dir"])
        .arg(target)
        // This also overrides the builder's own flags, such as `target-cpu=native`.
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env("WARPLAB_CHECKOUT", ""))?;
    Ok(target.join("release"))
}

/// Copies the programs in `from` to `bin`, without their debugging information.
pub fn install(from: &Path, bin: &Path) -> Result {
    std::fs::create_dir_all(bin).map_err(shell::about(bin))?;
    for program in PROGRAMS {
        let built = std::path::absolute(from.join(program))?;
        if !built.is_file() {
            return Err(format!("there is no {}; `cargo build` makes all three programs", built.display()).into());
        }
        run(Command::new("strip").arg("--strip-debug").arg("-o").arg(bin.join(program)).arg(built))?;
    }
    Ok(())
}

/// Says which program in `bin` holds the name of a folder of this machine, if one does.
pub fn leak(root: &Path, bin: &Path) -> Result<Option<String>> {
    // A name as short as `/src` is part of many an innocent path.
    let folders = folders(root)?.map(|(folder, _)| folder).into_iter().filter(|folder| folder.iter().count() > 2);
    let names: Vec<_> = folders.map(|folder| folder.display().to_string()).collect();
    for program in PROGRAMS {
        let text = shell::read_text(&bin.join(program))?;
        if let Some(name) = names.iter().find(|&name| text.contains(name)) {
            return Ok(Some(format!("{program} holds the path {name}")));
        }
    }
    Ok(None)
}
