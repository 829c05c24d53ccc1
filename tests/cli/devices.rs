//! Which device runs, and what is said when a GPU cannot.

use std::env;
use std::process::Command;

use super::{AVERAGES, HEAT, small};
use crate::support::command::{Folder, Ran};

/// Runs with the file `driver` of `folder` as the CUDA driver, whatever the machine has.
fn run(folder: &Folder, options: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = folder.command(&format!("{HEAT} {options}"));
    Ran::from(command.env("WARPLAB_CUDA_DRIVER", folder.path("driver")).envs(variables.iter().copied()), b"")
}

#[test]
fn with_no_driver_auto_takes_the_cpu_or_for_a_named_kernel_the_simulator() {
    for (options, device) in [("", "cpu"), ("--kernel tuned", "sim"), ("--kernel Textbook", "sim")] {
        let ran = run(&small(), options, &[]).succeeds().prints(AVERAGES).says(&format!("device: {device} ("));
        let notes = ran.says("no NVIDIA driver").stderr;
        assert_eq!(notes.lines().filter(|line| !line.starts_with("kernel: ")).count(), 1, "{notes}");
    }
}

#[test]
fn the_variable_replaces_auto_and_the_option_replaces_the_variable() {
    let with = |options, value| run(&small(), options, &[("WARPLAB_DEVICE", value)]);
    with("", "sim").succeeds().says("device: sim");
    with("--device cpu", "sim").succeeds().says("device: cpu");
    with("", "").succeeds().says("device: cpu");
    with("", "gpu").exits(1).prints("");
    with("", "tpu").exits(2).says("WARPLAB_DEVICE");
    with("--device gpu:-1", "").exits(2).says("gpu:N");
}

#[test]
fn what_the_cpu_lacks_points_to_the_simulator() {
    for options in ["--kernel textbook", "--profile"] {
        run(&small(), &format!("--device cpu {options}"), &[]).exits(2).prints("").says("--device sim");
    }
}

#[test]
fn asking_for_a_card_with_no_driver_never_falls_back() {
    let folder = small();
    run(&folder, "--device gpu", &[]).exits(1).prints("").says("no NVIDIA driver").says("--device cpu");
    folder.write("driver", "not a library");
    run(&folder, "--device gpu", &[]).exits(1).prints("").says("no NVIDIA driver");
}

#[test]
fn each_failure_of_a_driver_is_explained_and_only_auto_falls_back() {
    let folder = small();
    folder.write("driver.rs", include_str!("mock_driver.rs"));
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.args(["--edition=2024", "--crate-type=cdylib"]).arg(folder.path("driver.rs"));
    Ran::from(rustc.arg("-o").arg(folder.path("driver")), b"").succeeds();

    for (setting, cause) in [
        (("MOCK_DEVICES", "0"), "sees no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES"),
        (("MOCK_INIT", "100"), "sees no GPU"),
        (
            ("MOCK_VERSION", "9020"),
            "too old (it supports CUDA 9.2, and the kernels need 10.0, from release 410); update it",
        ),
        (("MOCK_INIT", "35"), "too old"),
        (("MOCK_COMPILE", "218"), "could not compile kernel"),
        (("MOCK_COMPILE", "222"), "newer than the driver, so update the driver"),
        (("MOCK_INIT", "803"), "unsupported display driver; the driver's library and kernel module differ"),
        (("MOCK_INIT", "12345"), "unknown error (CUDA error 12345)"),
    ] {
        run(&folder, "--device gpu", &[("MOCK_DEVICES", "1"), setting]).exits(1).prints("").says(cause);
        run(&folder, "", &[("MOCK_DEVICES", "1"), setting]).succeeds().prints(AVERAGES).says("device: cpu").says(cause);
    }
    run(&folder, "--device gpu:2", &[("MOCK_DEVICES", "2")]).exits(1).says("there is no GPU 2: the driver sees 2");

    let mock = |line: &str, setting: &str| {
        let mut command = folder.command(line);
        command.env("WARPLAB_CUDA_DRIVER", folder.path("driver")).env("MOCK_DEVICES", "1").env(setting, "222");
        Ran::from(command.env("WARPLAB_CUDADEVRT", folder.path("init")), b"")
    };
    mock("warplab lesson overhang --fixed", "MOCK_COMPILE").succeeds().says("device: sim");
    // It stops at the folder, once it has chosen a device.
    mock("warplab gallery -o init", "MOCK_COMPILE").exits(1).says("device: cpu");
    let report = mock("warplab doctor", "MOCK_LINK").exits(1).text();
    let line = |part| report.lines().find(|line| line.contains(part)).unwrap_or_else(|| panic!("{report}"));
    // The mock lacks functions that a run needs.
    assert!(line("test launch").contains("too old"), "{report}");
    let link = line("WARPLAB_CUDADEVRT");
    assert!(link.contains("newer than the driver, which has CUDA 13.0") && !link.contains("10.0"), "{link}");
}

#[test]
#[ignore = "needs a GPU"]
fn auto_takes_the_first_gpu() {
    let folder = small();
    folder.run(HEAT).succeeds().prints(AVERAGES).says("device: gpu:0 (");
    let mut hidden = folder.command(&format!("{HEAT} --device gpu"));
    Ran::from(hidden.env("CUDA_VISIBLE_DEVICES", "-1"), b"").exits(1).says("sees no GPU");
}
