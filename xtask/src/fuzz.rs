//! `cargo xtask fuzz`: libFuzzer on each parser, with the stable compiler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Result;
use crate::shell::{about, cargo, read_text, run};

/// What `cargo fuzz` passes, less the address sanitizer, which needs a nightly compiler. With `--cfg fuzzing`
/// some of the decoders that we use skip their checksums; warplab itself is built as always.
const INSTRUMENTATION: &str = "--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// Longer inputs find little more, and slow every run.
const LIMITS: [&str; 4] = ["-max_len=8192", "-timeout=10", "-rss_limit_mb=1024", "-malloc_limit_mb=256"];

/// Fuzzes the parsers named in `arguments`, or all of them, and fails if any run does.
pub fn fuzz(root: &Path, mut arguments: &[&str]) -> Result {
    let (mut seconds, mut names) = (60_u32, Vec::new());
    while let [first, rest @ ..] = arguments {
        arguments = rest;
        if *first == "--seconds" {
            let number = arguments.split_off_first().and_then(|text| text.parse().ok()).filter(|&number| number > 0);
            seconds = number.ok_or("--seconds takes a whole number, 1 or more")?;
        } else {
            names.push(first.to_string());
        }
    }
    let target = env::var_os("CARGO_TARGET_DIR").map_or_else(|| root.join("target"), PathBuf::from);
    let (program, folder) = (build(root, &target)?, target.join("fuzz"));
    let corpus = folder.join("corpus");
    run(Command::new(&program).env("WARPLAB_FUZZ_SEEDS", &corpus))?;
    let mut known = Vec::new();
    for entry in fs::read_dir(&corpus).map_err(about(&corpus))? {
        known.push(entry?.file_name().display().to_string());
    }
    known.sort();
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        return Err(format!("no parser is called {name:?}; use one of {}", known.join(", ")).into());
    }

    let mut failed = 0;
    for name in if names.is_empty() { known } else { names } {
        let log = folder.join(format!("{name}.log"));
        let status = Command::new(&program)
            .env("WARPLAB_FUZZ", &name)
            .args(LIMITS)
            .args([format!("-max_total_time={seconds}"), format!("-artifact_prefix={name}-")])
            .args(["-print_final_stats=1", &format!("corpus/{name}")])
            .current_dir(&folder)
            .stderr(fs::File::create(&log).map_err(about(&log))?)
            .status()?;
        let text = read_text(&log)?;
        let runs = text.lines().find_map(|line| line.strip_prefix("stat::number_of_executed_units:")).unwrap_or("?");
        let verdict = if status.success() { "passed".into() } else { format!("FAILED; see {}", log.display()) };
        println!("{name:12} {:>10} inputs, {verdict}", runs.trim());
        failed += u32::from(!status.success());
    }
    if failed == 0 { Ok(()) } else { Err(format!("{failed} of the parsers failed").into()) }
}

/// The dev profile checks for overflow. Naming the target keeps the instrumentation out of build scripts.
fn build(root: &Path, target: &Path) -> Result<PathBuf> {
    let host = run(Command::new("rustc").args(["--print", "host-tuple"]).current_dir(root))?;
    run(cargo(root)
        .args(["build", "--package=fuzz", "--example=fuzz", "--features=libfuzzer-sys", "--target", &host])
        .args(["--config", "profile.dev.package.'*'.opt-level=1", "--target-dir"])
        .arg(target)
        .env("RUSTFLAGS", INSTRUMENTATION))?;
    Ok(std::path::absolute(target.join(host).join("debug/examples/fuzz"))?)
}
