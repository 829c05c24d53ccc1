//! `warplab doctor`.

use crate::support::command::{Folder, Ran};

fn has_line(report: &str, start: &str) -> bool {
    report.lines().any(|line| line.split_whitespace().collect::<Vec<_>>().join(" ").starts_with(start))
}

#[test]
fn a_machine_with_no_driver_is_told_the_fix_and_is_no_failure() {
    let folder = Folder::new();
    let mut command = folder.command("warplab doctor");
    command.env("WARPLAB_CUDA_DRIVER", folder.path("none")).env("RUSTC", folder.path("none"));
    let report = Ran::from(&mut command, b"").succeeds().text();
    for start in [
        "missing driver",
        "ok sim test launch agrees",
        "ok sim device-side launch agrees",
        "missing rust-src",
        "install Rust",
    ] {
        assert!(has_line(&report, start), "no {start:?} in\n{report}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_test_launch_passes_on_the_gpu() {
    let report = Folder::new().run("warplab doctor").succeeds().text();
    assert!(has_line(&report, "ok driver CUDA") && has_line(&report, "ok gpu:0 test launch agrees"), "{report}");
    assert!(has_line(&report, "ok gpu:0 device-side launch agrees"), "{report}");
}

#[test]
#[ignore = "needs a GPU"]
fn a_missing_device_runtime_is_no_failure_on_the_gpu() {
    let folder = Folder::new();
    let mut command = folder.command("warplab doctor");
    let report = Ran::from(command.env("WARPLAB_CUDADEVRT", folder.path("none")), b"").succeeds().text();
    assert!(has_line(&report, "missing gpu:0 device-side launch") && report.contains("cuda-cudart-static"), "{report}");
}
