//! Compiles a few files of kernels in one call of rustc, against libraries that cargo has built once.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::compile::{self, Compiled, FINAL_FLAGS, FLAGS};
use crate::toolchain::Toolchain;
use crate::{Error, finish, io_error, refuse};

/// Leaves a library's code to be generated where it is used. `core` then builds sooner, and a kernel links less.
const LAZY: &str = "-Zcross-crate-inline-threshold=always";
/// What `compile.rs` asks of cargo, as rustc's flags. Without `link`, rustc would leave the libraries out.
const CRATE_FLAGS: &str = "--crate-name=kernels --crate-type=staticlib --target=nvptx64-nvidia-cuda -Copt-level=3 \
                           -Clto=fat -Ccodegen-units=1 -Cdebuginfo=line-directives-only -Awarnings \
                           --emit=asm=asm,llvm-ir=llvm-ir,dep-info=dep-info,link";
/// Finishing takes time in the square of the items, so there are limits on them and on the text.
const MAX_ITEMS: usize = 256;
const MAX_ASSEMBLY: u64 = 16 << 20;

/// `core`, and the dependencies of a crate, compiled for the device.
///
/// The caller writes a crate's files to [`SOURCES`](Self::SOURCES) in an empty directory, runs
/// [`compiler`](Self::compiler) within whatever limits it likes, and takes the [`ptx`](Self::ptx).
#[derive(Debug)]
pub struct Libraries {
    rustc: PathBuf,
    flags: Vec<OsString>,
}

impl Libraries {
    /// Where `lib.rs` and its modules lie in the directory. The PTX calls that folder `src/`.
    pub const SOURCES: &str = "kernels/src/";

    /// Brings the dependencies of the crate in the absolute `folder` up to date, in its `target`.
    pub fn build(folder: &Path) -> Result<Self, Error> {
        let (toolchain, scratch) = (Toolchain::find()?, folder.join("target"));
        let rustc = toolchain.sysroot.join("bin/rustc");
        let mut cargo = compile::cargo(&toolchain, "build", folder, &scratch)?;
        cargo.current_dir(folder).env("RUSTC", &rustc).arg("--message-format=json-render-diagnostics");
        cargo.env("CARGO_ENCODED_RUSTFLAGS", [FLAGS, &[LAZY]].concat().join("\x1f"));
        let messages = compile::output(&mut cargo).map_err(|error| toolchain.explain(error))?;

        let joined =
            |start: String, path: &Path| [OsStr::new(&start), path.as_os_str()].into_iter().collect::<OsString>();
        let (host, device) = (scratch.join("release/deps"), scratch.join("nvptx64-nvidia-cuda/release/deps"));
        let mut flags: Vec<_> = [&host, &device].map(|folder| joined("-Ldependency=".into(), folder)).into();
        for message in messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
            if let (Some(name), Some(file)) = (message["target"]["name"].as_str(), message["filenames"][0].as_str())
                && Path::new(file).starts_with(&device)
            {
                let option = if ["core", "compiler_builtins"].contains(&name) { "noprelude:" } else { "" };
                flags.push(joined(format!("--extern={option}{name}="), file.as_ref()));
            }
        }
        Ok(Self { rustc, flags })
    }

    /// rustc, with none of this process's environment.
    fn rustc(&self, directory: &Path, file: &str) -> Command {
        let mut rustc = Command::new(&self.rustc);
        let needed = env::vars_os().filter(|(name, _)| name == "LD_LIBRARY_PATH" || name == "SystemRoot");
        rustc.current_dir(directory).env_clear().envs(needed).env("RUSTC_BOOTSTRAP", "1").env("RUSTC_ICE", "0");
        rustc.arg(format!("{}{file}", Self::SOURCES));
        rustc.args(["--edition=2024", "--diagnostic-width=120", "-Zwrite-long-types-to-disk=no"]);
        rustc
    }

    /// The command that compiles the crate in `directory`.
    pub fn compiler(&self, directory: &Path) -> Command {
        let mut rustc = self.rustc(directory, "lib.rs");
        rustc.args(FLAGS).args(FINAL_FLAGS).args(CRATE_FLAGS.split_whitespace()).args(&self.flags);
        rustc.arg("-Cllvm-args=-print-before-pass-number=1 -ir-dump-directory=dumps");
        rustc
    }

    /// The command that reports the syntax errors of one `file`. It expands no macro, and opens no other file.
    pub fn parser(&self, directory: &Path, file: &str) -> Command {
        let mut rustc = self.rustc(directory, file);
        rustc.arg("-Zparse-crate-root-only");
        rustc
    }

    /// Whether the compiler has recorded that the crate read a variable, or a file from elsewhere.
    pub fn has_read_outside(directory: &Path) -> bool {
        let rules = fs::read(directory.join("dep-info")).unwrap_or_default();
        let is_foreign = |file: &str| file.strip_prefix(Self::SOURCES).is_none_or(|name| name.contains(['/', '\\']));
        let reads = |line: &str| line.starts_with("# env-dep:") || line.strip_suffix(':').is_some_and(is_foreign);
        String::from_utf8_lossy(&rules).replace("src\\", "src/").lines().any(reads)
    }

    /// The PTX of the crate that has been compiled in `directory`.
    pub fn ptx(directory: &Path) -> Result<String, Error> {
        let read = |file: PathBuf| fs::read_to_string(&file).map_err(io_error(&file));
        let (assembly, dumps) = (directory.join("asm"), directory.join("dumps"));
        let is_long = fs::metadata(&assembly).map_err(io_error(&assembly))?.len() > MAX_ASSEMBLY;
        let assembly = if is_long { String::new() } else { read(assembly)? };
        if is_long || gpu_ptx::Module::parse(&assembly).items.len() > MAX_ITEMS {
            let limits = format!("{} MiB or {MAX_ITEMS} functions and variables", MAX_ASSEMBLY >> 20);
            return Err(Error::Refused { reasons: vec![format!("the compiled code has over {limits}; write less")] });
        }
        let files = fs::read_dir(&dumps).map_err(io_error(&dumps))?;
        let unoptimised = files.map(|file| read(file.map_err(io_error(&dumps))?.path())).collect::<Result<_, _>>()?;
        let optimised = read(directory.join("llvm-ir"))?;
        let compiled = Compiled { assembly, optimised, unoptimised, ..Compiled::default() };
        refuse::check(&compiled)?;
        let source = |file: &str| Some(format!("src/{}", file.strip_prefix(Self::SOURCES)?));
        Ok(finish::finish(&compiled.assembly, &source))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_or_a_file_from_elsewhere_shows_in_the_compilers_record() {
        let folder = tempfile::tempdir().unwrap();
        let reads = |more: &str| {
            let rules = format!("asm: kernels/src/lib.rs\n\nkernels/src/lib.rs:\n{more}\n");
            fs::write(folder.path().join("dep-info"), rules).unwrap();
            Libraries::has_read_outside(folder.path())
        };
        let lines = ["kernels/src/a.rs:", "kernels/src/../../b:", "/notes.txt:", "# env-dep:HOME"];
        assert_eq!(lines.map(reads), [false, true, true, true]);
    }
}
