//! Runs rustc's own PTX back end. Nothing else in the crate knows which compiler is used.

use std::path::Path;
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, io, process};

use crate::{Error, io_error, toolchain};

/// Flags for every crate that goes into the PTX, `core` included.
const FLAGS: &[&str] = &[
    // Turing. Every later card and driver accepts the result.
    "-Ctarget-cpu=sm_75",
    // A panic is one `trap`, with no formatting code behind it.
    "-Zunstable-options",
    "-Cpanic=immediate-abort",
    // This pass copies a barrier or shuffle into two branches, where threads never meet: rust-lang/rust#137086.
    "-Zmir-enable-passes=-JumpThreading",
    // Three of LLVM's passes do the same to a call that it has not yet inlined, and so cannot know to synchronise.
    "-Cllvm-args=-simplifycfg-max-small-block-size=-1",
    "-Cllvm-args=-callsite-splitting-duplication-threshold=0",
    "-Cllvm-args=-jump-threading-threshold=0",
];

/// Flags for the kernel crate, where the code is generated.
const FINAL_FLAGS: &[&str] = &[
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
pub fn cargo(subcommand: &str, folder: &Path, scratch: &Path) -> Result<Command, Error> {
    let mut cargo = Command::new(toolchain::program("CARGO", "cargo"));
    // What the outer cargo was told about the host must not reach the device's build.
    let inherited =
        ["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "CLIPPY_", "CARGO_PROFILE_", "CARGO_BUILD_", "CARGO_INCR"];
    for (name, _) in env::vars_os() {
        if inherited.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo
        // The target, `build-std` and the kernel ABI are unstable. This lets a stable compiler use them.
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", toolchain::library()?)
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
    Ok(cargo)
}

pub fn run(command: &mut Command) -> Result<(), Error> {
    let status = command.status().map_err(io_error(command.get_program()))?;
    if status.success() { Ok(()) } else { Err(Error::Compiler) }
}

/// The PTX of the crate in `folder`, or of one `module` of it, as the compiler writes it.
pub fn assembly(folder: &Path, module: Option<&str>, scratch: &Path) -> Result<String, Error> {
    // Cargo writes nothing for a crate that it finds fresh. A new file name makes it stale.
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let file = std::path::absolute(scratch.join(format!("{}-{now}.ptx", process::id()))).map_err(io_error(scratch))?;
    let mut command = cargo("rustc", folder, scratch)?;
    command.args(["--crate-type=staticlib", "--"]).args(FINAL_FLAGS).arg(format!("--emit=asm={}", file.display()));
    if let Some(module) = module {
        command.args(["--cfg=gpu_module", &format!("--cfg=gpu_module=\"{module}\"")]);
    }
    run(&mut command)?;
    let text = fs::read_to_string(&file).map_err(io_error(&file))?;
    fs::remove_file(&file).map_err(io_error(&file))?;
    Ok(text)
}
