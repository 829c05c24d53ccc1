//! Runs rustc's own PTX back end, through cargo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, io, process};

use crate::toolchain::{TESTED, Toolchain};
use crate::{Error, io_error, paths};

/// Flags for every crate that goes into the PTX, `core` included.
pub const FLAGS: &[&str] = &[
    // Turing. Every later card and driver accepts the result.
    "-Ctarget-cpu=sm_75",
    // A panic is one `trap`, with no formatting code behind it.
    "-Zunstable-options",
    "-Cpanic=immediate-abort",
    // Such a symbol spells out its generic arguments, from which `finish` learns the types in a kernel's signature.
    "-Csymbol-mangling-version=v0",
    // This pass copies a barrier or shuffle into two branches, where threads never meet: rust-lang/rust#137086.
    "-Zmir-enable-passes=-JumpThreading",
    // Three of LLVM's passes do the same to a call that it has not yet inlined, and so cannot know to synchronise.
    "-Cllvm-args=-simplifycfg-max-small-block-size=-1",
    "-Cllvm-args=-callsite-splitting-duplication-threshold=0",
    "-Cllvm-args=-jump-threading-threshold=0",
];

/// Flags for the kernel crate, where the code is generated.
pub const FINAL_FLAGS: &[&str] = &[
    // Unroll every loop of a constant length, up to a large size, so that arrays can live in registers.
    "-Cllvm-args=-unroll-threshold=20000",
    // Loops of unknown length are left for ptxas, which knows the card.
    "-Cllvm-args=-unroll-runtime=false",
    "-Cllvm-args=-unroll-allow-partial=false",
    // Each `.loc` gets a comment with the chain of inlined calls, from which `finish` picks the kernel's own line.
    "-Zverbose-asm",
];

const PROFILE: &[(&str, &str)] = &[
    ("OPT_LEVEL", "3"),
    ("LTO", "fat"),
    ("CODEGEN_UNITS", "1"),
    ("PANIC", "abort"),
    ("DEBUG", "line-directives-only"),
    ("STRIP", "false"),
    ("DEBUG_ASSERTIONS", "false"),
    ("OVERFLOW_CHECKS", "false"),
    ("INCREMENTAL", "false"),
];

/// `cargo SUBCOMMAND` for the crate in `folder`, set up for the device.
pub fn cargo(toolchain: &Toolchain, subcommand: &str, folder: &Path, scratch: &Path) -> Result<Command, Error> {
    let mut cargo = Command::new(&toolchain.cargo);
    // What the outer cargo was told about the host must not reach the device's build.
    let inherited = [
        "RUSTC_WRAPPER",
        "RUSTC_WORKSPACE_WRAPPER",
        "CLIPPY_",
        "CARGO_PROFILE_",
        "CARGO_BUILD_",
        "CARGO_INCR",
        "CARGO_CFG_",
        "CARGO_FEATURE_",
    ];
    for (name, _) in env::vars_os() {
        if inherited.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo
        // The target, `build-std` and the kernel ABI are unstable. This lets a stable compiler use them.
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", toolchain.library()?)
        // A build script inherits this variable, and it overrides RUSTFLAGS.
        .env("CARGO_ENCODED_RUSTFLAGS", FLAGS.join("\x1f"))
        .envs(PROFILE.iter().map(|(key, value)| (format!("CARGO_PROFILE_RELEASE_{key}"), value)))
        .args([subcommand, "--quiet", "--release", "--lib", "--target=nvptx64-nvidia-cuda", "-Zbuild-std=core"])
        .arg("--manifest-path")
        .arg(folder.join("Cargo.toml"))
        .arg("--target-dir")
        .arg(scratch)
        // A build script's stdout is for instructions to cargo.
        .stdout(io::stderr());
    if toolchain.is_from_rustup {
        // A package's `rust-version` speaks of the host's compiler.
        cargo.env("RUSTUP_TOOLCHAIN", TESTED).env("RUSTC", &toolchain.rustc).env("CARGO", &toolchain.cargo);
        cargo.arg("--ignore-rust-version");
    }
    Ok(cargo)
}

pub fn run(command: &mut Command) -> Result<(), Error> {
    let status = command.status().map_err(io_error(command.get_program()))?;
    if status.success() { Ok(()) } else { Err(Error::Compiler) }
}

/// What `command` prints.
pub fn output(command: &mut Command) -> Result<String, Error> {
    let output = command.stdout(Stdio::piped()).stderr(Stdio::inherit()).output();
    let output = output.map_err(io_error(command.get_program()))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(Error::Compiler)
    }
}

/// What the compiler wrote and said.
#[derive(Default)]
pub struct Compiled {
    pub assembly: String,
    /// The LLVM IR that the assembly came from.
    pub optimised: String,
    /// The LLVM IR before each round of optimisation: of the crate alone, and linked with its dependencies.
    pub unoptimised: Vec<String>,
    /// The files and variables that the crate itself read.
    pub dep_info: String,
    /// Cargo's messages, a line of JSON each.
    pub messages: String,
    /// The manifest of the crate's workspace.
    pub workspace: PathBuf,
    /// The folder that the compiler ran in.
    pub directory: PathBuf,
}

/// Compiles the crate in the absolute `folder`, or one `module` of it, with these `features` or else its default ones.
pub fn compile(
    toolchain: &Toolchain,
    folder: &Path,
    module: Option<&str>,
    features: Option<&BTreeSet<String>>,
    scratch: &Path,
) -> Result<Compiled, Error> {
    let mut command = cargo(toolchain, "rustc", folder, scratch)?;
    let mut locate = Command::new(command.get_program());
    locate.args(["locate-project", "--workspace", "--message-format=plain", "--manifest-path"]);
    let workspace = PathBuf::from(output(locate.arg(folder.join("Cargo.toml")))?.trim_end());
    let directory = workspace.parent().filter(|root| folder.starts_with(root)).unwrap_or(folder).to_owned();

    // Cargo writes nothing for a crate that it finds fresh. A new folder's name among the flags makes it stale.
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let out = Temporary(paths::normal(&scratch.join(format!("{}-{now}", process::id()))));
    fs::create_dir_all(&out.0).map_err(io_error(&out.0))?;
    // rustc splits LLVM's arguments at spaces, so this path must have none.
    let real = |path: &Path| path.canonicalize().map_err(io_error(path));
    let mut way = paths::relative(&real(&directory)?, &real(&out.0)?).join("dumps");
    if way.to_string_lossy().contains(char::is_whitespace) {
        way = env::temp_dir().join(format!("gpu-build-{}-{now}", process::id()));
    }
    let dumps = Temporary(directory.join(&way));

    if let Some(features) = features {
        command.arg("--no-default-features").args(features.iter().map(|name| format!("--features={name}")));
    }
    command.args(["--message-format=json-render-diagnostics", "--crate-type=staticlib", "--"]).args(FINAL_FLAGS);
    command.args(["asm", "llvm-ir", "dep-info"].map(|kind| format!("--emit={kind}={}", out.0.join(kind).display())));
    command.arg(format!("-Cllvm-args=-print-before-pass-number=1 -ir-dump-directory={}", way.display()));
    if let Some(module) = module {
        command.args(["--cfg=gpu_module", &format!("--cfg=gpu_module=\"{module}\"")]);
    }
    let messages = output(&mut command)?;

    let read = |file: PathBuf| fs::read_to_string(&file).map_err(io_error(&file));
    let files = fs::read_dir(&dumps.0).map_err(io_error(&dumps.0))?;
    Ok(Compiled {
        assembly: read(out.0.join("asm"))?,
        optimised: read(out.0.join("llvm-ir"))?,
        unoptimised: files.map(|file| read(file.map_err(io_error(&dumps.0))?.path())).collect::<Result<_, _>>()?,
        dep_info: read(out.0.join("dep-info"))?,
        messages,
        workspace,
        directory,
    })
}

/// A folder that is removed afterwards.
struct Temporary(PathBuf);

impl Drop for Temporary {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
