//! `cargo xtask package`: a tarball and a `.deb`. The same commit and tools give the same bytes.

mod deb;
mod notices;
mod programs;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::Result;
use crate::shell::{self, about, run};
use programs::PROGRAMS;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// `warplab new` looks for the source here.
const SOURCE: &str = "share/warplab/source";
const DOCUMENTS: &str = "share/doc/warplab";
const MAN_PAGES: &str = "share/man/man1";
const ZSH_FUNCTIONS: &str = "share/zsh/site-functions";
const NOTICES: &str = "THIRD-PARTY-NOTICES";

/// Writes both packages to `target/package`, from the programs in `built` or else from a release build.
pub fn package(root: &Path, built: Option<&Path>) -> Result {
    if !cfg!(target_os = "linux") {
        return Err("packages are made on Linux only; elsewhere use `cargo install`".into());
    }
    let out = root.join("target/package");
    fs::create_dir_all(&out).map_err(about(&out))?;
    let time = timestamp(root)?;
    let programs = built.map_or_else(|| programs::build(root, &out.join("build")), |folder| Ok(folder.into()))?;

    // A package gets its name only when it is whole.
    let scratch = tempfile::tempdir_in(&out).map_err(about(&out))?;
    let name = format!("warplab-{VERSION}-{}-linux", env::consts::ARCH);
    let (prefix, draft) = (scratch.path().join(&name), scratch.path().join("draft"));
    let publish = |file: String| -> Result {
        let path = out.join(file);
        fs::rename(&draft, &path).map_err(about(&path))?;
        println!("{}", path.display());
        Ok(())
    };

    programs::install(&programs, &prefix.join("bin"))?;
    if let Some(leak) = programs::leak(root, &prefix.join("bin"))? {
        match built {
            None => return Err(leak.into()),
            Some(_) => eprintln!("warning: {leak}; leave out --programs for a package to publish"),
        }
    }
    add_help(&prefix)?;
    add_source(root, &prefix)?;
    shell::write(&prefix.join(DOCUMENTS).join(NOTICES), notices::collect(root)?)?;

    normalise_modes(&prefix)?;
    run(Command::new("tar")
        .args(["--create", "--format=gnu", "--sort=name", "--owner=0", "--group=0", "--numeric-owner"])
        .args([format!("--mtime=@{time}"), "--use-compress-program=gzip -n".into()])
        .args(["--file=draft", &name])
        .current_dir(scratch.path()))?;
    publish(format!("{name}.tar.gz"))?;
    publish(deb::build(&prefix, &scratch.path().join("deb"), &draft, time)?)
}

/// The time of every file in a package, in seconds since 1970.
fn timestamp(root: &Path) -> Result<u64> {
    let of_commit = |_| run(Command::new("git").args(["log", "-1", "--format=%ct"]).current_dir(root));
    let text = env::var("SOURCE_DATE_EPOCH").or_else(of_commit)?;
    Ok(text.parse().map_err(|_| format!("SOURCE_DATE_EPOCH is {text:?}, not a number of seconds"))?)
}

/// The man pages and completions, as the packaged program itself gives them.
fn add_help(prefix: &Path) -> Result {
    let warplab = || Command::new(prefix.join("bin/warplab"));
    run(warplab().arg("man-pages").arg(prefix.join(MAN_PAGES)))?;
    for program in PROGRAMS {
        for (kind, file) in [
            ("bash", format!("share/bash-completion/completions/{program}")),
            ("zsh", format!("{ZSH_FUNCTIONS}/_{program}")),
            ("fish", format!("share/fish/vendor_completions.d/{program}.fish")),
        ] {
            shell::write(&prefix.join(file), run(warplab().args(["completions", kind, program]))? + "\n")?;
        }
    }
    Ok(())
}

/// Every tracked file. The manual stays among them, where its links to pictures and code hold.
fn add_source(root: &Path, prefix: &Path) -> Result {
    let tracked = run(Command::new("git").args(["ls-files", "-z", "--", ":!.git*"]).current_dir(root))?;
    for file in tracked.split_terminator('\0') {
        shell::write(&prefix.join(SOURCE).join(file), shell::read(&root.join(file))?)?;
    }
    let documents = prefix.join(DOCUMENTS);
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        shell::write(&documents.join(licence), shell::read(&root.join(licence))?)?;
    }
    let shown = ["README.md", "docs", "examples", "images"].into_iter().filter(|name| root.join(name).exists());
    run(Command::new("ln").arg("-s").args(shown.map(|name| format!("../../../{SOURCE}/{name}"))).arg(documents))?;
    Ok(())
}

/// Undoes the builder's umask.
fn normalise_modes(folder: &Path) -> Result {
    run(Command::new("chmod").args(["-R", "u=rwX,go=rX,a-s"]).arg(folder)).map(drop)
}
