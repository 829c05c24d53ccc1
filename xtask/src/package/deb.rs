//! The Debian package: the tarball's files under `/usr`, with Debian's few differences.

use std::fs;
use std::path::Path;
use std::process::Command;

use walkdir::WalkDir;

use super::{DOCUMENTS, MAN_PAGES, NOTICES, VERSION, ZSH_FUNCTIONS, normalise_modes};
use crate::Result;
use crate::shell::{self, run};

/// Moves `prefix` into the new folder `tree`, and packs that as `file`. Returns the name that the file should have.
pub fn build(prefix: &Path, tree: &Path, file: &Path, time: u64) -> Result<String> {
    let architecture = run(Command::new("dpkg").arg("--print-architecture"))?;
    let usr = tree.join("usr");
    fs::create_dir(tree)?;
    fs::rename(prefix, &usr)?;
    fs::rename(usr.join(ZSH_FUNCTIONS), usr.join("share/zsh/vendor-completions"))?;
    run(Command::new("gzip").args(["-9", "--no-name", "--recursive"]).arg(usr.join(MAN_PAGES)))?;

    let documents = usr.join(DOCUMENTS);
    let copyright = format!(
        "warplab is under the MIT licence below or, as you choose, the Apache License 2.0 in LICENSE-APACHE.\n\
         {NOTICES} has the licences of what its programs link.\n\n{}",
        shell::read_text(&documents.join("LICENSE-MIT"))?
    );
    shell::write(&documents.join("copyright"), copyright)?;
    shell::write(&tree.join("DEBIAN/control"), control(&usr, &architecture)?)?;

    normalise_modes(tree)?;
    run(Command::new("dpkg-deb")
        .args(["--root-owner-group", "-Zgzip", "--build"])
        .args([tree, file])
        .env("SOURCE_DATE_EPOCH", time.to_string()))?;
    Ok(format!("warplab_{VERSION}_{architecture}.deb"))
}

fn control(usr: &Path, architecture: &str) -> Result<String> {
    let mut kibibytes = 0;
    for entry in WalkDir::new(usr) {
        let metadata = entry?.metadata()?;
        kibibytes += if metadata.is_file() { metadata.len().div_ceil(1024) } else { 1 };
    }
    let glibc = newest_glibc(&usr.join("bin/warplab"))?;
    Ok(format!(
        "\
Package: warplab
Version: {VERSION}
Architecture: {architecture}
Maintainer: The warplab developers
Installed-Size: {kibibytes}
Depends: libc6 (>= 2.{glibc}), libgcc-s1
Suggests: libcuda1
Section: science
Priority: optional
Description: classic GPU exercises with every kernel written in Rust
 Each exercise has a textbook kernel to learn from and a tuned one. They run
 on an NVIDIA GPU, on the CPU, or on a simulator that checks every memory
 access. `warplab new` starts a project for a kernel of your own.
"
    ))
}

/// The largest N for which `program` needs a symbol of glibc 2.N.
fn newest_glibc(program: &Path) -> Result<u32> {
    let headers = run(Command::new("objdump").arg("--private-headers").arg(program))?;
    let minor = |word: &str| word.strip_prefix("GLIBC_2.")?.split('.').next()?.parse().ok();
    Ok(headers.split_whitespace().filter_map(minor).max().ok_or("the .deb needs programs that link glibc")?)
}
