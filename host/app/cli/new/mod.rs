//! `warplab new`: a project for a kernel of your own.

pub mod origin;

use std::path::{Path, PathBuf};
use std::{fs, io};

use origin::Origin;
use warplab_exercises::Error;

use super::console;
use super::failure::{Failure, Outcome, usage};

/// The longest name that crates.io takes.
const MAX_NAME: usize = 64;

/// The project's own dependencies, Rust's libraries, and the folders that cargo makes beside a program.
const TAKEN: &str = "warplab kernels gpu-build gpu-interp gpu-kernels gpu-macros gpu-ptx gpu-sim gpu-std find-cuda-helper \
                     alloc core proc-macro std test build deps examples incremental";

/// The versions that warplab is tested with. The first build drops those that a project does not need.
pub const LOCK: &str = include_str!("../../../../Cargo.lock");

pub const INSTALL_RUST: &str = "install Rust with rustup, then run `rustup component add rust-src`";

/// The files that every project has alike. No template is called `Cargo.toml`, since cargo reads every file of that
/// name in a repository that it fetches.
const FILES: &[(&str, &str)] = &[
    (".gitignore", "/target\n"),
    ("Cargo.lock", LOCK),
    ("build.rs", include_str!("template/build.rs")),
    ("kernels/Cargo.toml", include_str!("template/kernels/Cargo.toml.in")),
    ("kernels/src/lib.rs", include_str!("template/kernels/src/lib.rs")),
    ("src/main.rs", include_str!("template/src/main.rs")),
    ("src/plan.rs", include_str!("template/src/plan.rs")),
    ("src/reference.rs", include_str!("template/src/reference.rs")),
    ("src/tests.rs", include_str!("template/src/tests.rs")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to make; its last part names the program
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// The warplab to depend on: a folder, or a git URL with an optional #COMMIT [default: this program's source]
    #[arg(long, value_name = "PATH|URL")]
    from: Option<String>,
}

pub fn run(Arguments { folder, from }: Arguments) -> Outcome {
    let name = name(&folder)?;
    let origin = from.as_deref().map_or_else(Origin::of_this_program, Origin::parse)?;
    let manifest = format!(
        include_str!("template/Cargo.toml.in"),
        name = name,
        rust_version = env!("CARGO_PKG_RUST_VERSION"),
        warplab = origin.keys(""),
        gpu_build = origin.keys("/kit/gpu-build"),
        gpu_std = origin.keys("/kit/gpu-std"),
        no_toolkit = origin.keys("/kit/no-toolkit"),
    );
    let readme = format!(include_str!("template/README.md"), name = name);
    let files = [FILES, &[("Cargo.toml", &manifest), ("README.md", &readme)]].concat();
    write(&folder, name, &files).map_err(|source| Error::Io { action: "create", path: folder.clone(), source })?;

    console::print(format_args!("created {}; in it, try `cargo run` and `cargo test`", folder.display()))?;
    console::tell(format_args!("it takes warplab from {origin}"));
    warn_of_missing_tools();
    Ok(())
}

pub fn warn_of_missing_tools() {
    match gpu_build::rust_src() {
        Ok(_) => {}
        Err(missing @ gpu_build::Error::NoRustSrc { .. }) => {
            console::warn(missing.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
        }
        Err(error) => console::warn(format_args!("building it needs Rust ({error}); {INSTALL_RUST}")),
    }
}

/// The package's name. It needs no escaping in any of the files.
fn name(folder: &Path) -> Result<&str, Failure> {
    let last = folder.file_name().unwrap_or(folder.as_os_str());
    let well_formed = |name: &&str| {
        name.len() <= MAX_NAME
            && name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    };
    match last.to_str().filter(well_formed) {
        None => usage(format!(
            "{last:?} cannot name a project; use up to {MAX_NAME} ASCII letters, digits, - and _, with a letter first"
        )),
        Some(name) if TAKEN.split(' ').any(|taken| taken == name.replace('_', "-")) => {
            usage(format!("Rust, cargo or the project itself uses the name {name}; choose another, such as my-{name}"))
        }
        Some(name) => Ok(name),
    }
}

/// Makes `folder`, whose last part is `name`, with all of `files` or not at all.
pub fn write(folder: &Path, name: &str, files: &[(&str, &str)]) -> io::Result<()> {
    let parent = folder.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = parent.join(name);
    if folder.symlink_metadata().is_ok() {
        return Err(io::Error::other("it exists already; choose another name, or move it away"));
    } else if !parent.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}; create it first", parent.display())));
    }
    // A temporary folder is private to its owner. One inside it has the usual permissions.
    let temporary = tempfile::Builder::new().prefix(".warplab-").tempdir_in(parent)?;
    let draft = temporary.path().join(name);
    for (file, text) in files {
        let path = draft.join(file);
        fs::create_dir_all(path.parent().unwrap_or(&draft))?;
        fs::write(path, text)?;
    }
    fs::rename(draft, folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_that_fails_half_way_leaves_nothing() {
        let parent = tempfile::tempdir().unwrap();
        write(&parent.path().join("half"), "half", &[("file", ""), ("file/as-a-folder", "")]).unwrap_err();
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
    }
}
