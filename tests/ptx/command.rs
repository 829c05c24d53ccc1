//! `warplab ptx`, as a user runs it.

use warplab::PTX;

use super::{SAMPLE, row};
use crate::support::command::{Folder, Ran};

#[test]
fn the_list_has_one_kernel_a_line_with_its_name_first() {
    let list = Folder::new().run("warplab ptx").succeeds().text();
    let names: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, PTX.iter().flat_map(|module| module.kernels).copied().collect::<Vec<_>>());
    assert_eq!(row(&list, "heat_textbook_f32"), ["heat", "One heat step."]);
}

#[test]
fn a_printed_kernel_is_what_the_driver_gets() {
    let expected = PTX.iter().find_map(|module| module.kernel_ptx("heat_textbook_f32")).unwrap();
    Folder::new().run("warplab ptx heat_textbook_f32").succeeds().prints(&expected);
}

#[test]
fn a_wrong_name_gets_suggestions() {
    let folder = Folder::new();
    folder.run("warplab ptx heat_text").exits(2).says("one of heat_textbook_f32, heat_textbook_f64?");
    folder.run("warplab ptx heat_txetbook_f32").exits(2).says("mean heat_textbook_f32?");
    folder.run("warplab ptx zzzzzz").exits(2).says("the kernels are listed");
    Folder::with("a.ptx", SAMPLE).run("warplab ptx squares --file a.ptx").exits(2).says("mean _Z7squaresPfj?");
}

#[test]
fn flags_that_do_not_fit_are_refused() {
    for (flags, advice) in [
        ("--stats", "name a kernel"),
        ("heat_sums_f32 heat_sums_f64 --sass", "name only one"),
        ("heat_sums_f32 --block 64", "add --stats"),
        ("heat_sums_f32 --stats --arch sm_61", "sm_75"),
        ("heat_sums_f32 --stats --block 0", "1..=1024"),
        ("heat_resident_f32 --stats --block 512", "at most 256"),
    ] {
        Folder::new().run(&format!("warplab ptx {flags}")).exits(2).says(advice);
    }
}

#[test]
fn source_lines_stand_above_their_instructions() {
    let folder = Folder::with("a.ptx", SAMPLE);
    folder.run("warplab ptx --file a.ptx --source").succeeds().says("squares.cu cannot be read");
    folder.write("squares.cu", "start\n  check\nload\n");
    let text = folder.run("warplab ptx --file a.ptx --source").succeeds().text();
    assert!(text.contains("// squares.cu:2  check\n    setp.ge"), "{text}");
    let text = folder.run("warplab ptx heat_textbook_f32 --source").succeeds().text();
    assert!(text.lines().any(|line| line.starts_with("// textbook.rs:") && line.contains("thread::")), "{text}");
}

#[test]
fn the_figures_are_those_counted_by_hand() {
    let table = Folder::with("a.ptx", SAMPLE).run("warplab ptx --file a.ptx --stats").succeeds().text();
    for (label, value) in [
        ("PTX instructions", "19"),
        ("f32 arithmetic", "1"),
        ("ld.generic, 4 B", "1"),
        ("st.global, 4 B", "1"),
        ("loops", "1"),
        ("instructions in the largest", "10"),
        ("panic paths in them", "1"),
        ("one of those at", "squares.cu:2"),
    ] {
        assert_eq!(row(&table, label), [value], "{label}");
    }
}

#[test]
fn two_kernels_stand_side_by_side() {
    let table = Folder::new().run("warplab ptx heat_textbook_f32 heat_textbook_f64").succeeds().text();
    assert_eq!(row(&table, "kernel"), ["heat_textbook_f32", "heat_textbook_f64"]);
    assert_eq!(row(&table, "ld.global, 8 B"), ["-", "5"]);
}

#[cfg(unix)]
#[test]
fn a_tool_is_found_in_each_named_folder_and_its_failure_is_told() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::with("ptxas", "#!/bin/sh\necho out of order >&2\nexit 7\n");
    std::fs::set_permissions(folder.path("ptxas"), PermissionsExt::from_mode(0o755)).unwrap();
    for variable in ["PATH", "CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"] {
        let mut command = folder.command("warplab ptx heat_sums_f32 --stats");
        Ran::from(command.env_clear().env(variable, folder.path("")), b"").exits(1).says("out of order");
    }
}

#[test]
#[ignore = "needs ptxas"]
fn tools_stats_give_registers_shared_memory_and_occupancy() {
    let run = |flags| Folder::new().run(&format!("warplab ptx heat_resident_f32 --stats {flags}")).succeeds().text();
    let table = run("--arch sm_90");
    assert!(row(&table, "registers a thread")[0].parse::<u32>().unwrap() > 4 * gpu_kernels::heat::resident::BAND);
    assert_eq!(row(&table, "shared memory a block"), ["16384 B"]);
    assert_eq!(row(&table, "threads a block"), ["256"]);
    let table = run("--arch sm_75 --block 32 --shared 16384");
    assert_eq!(row(&table, "occupancy"), ["6% (2 of 32 warps)"]);
    assert_eq!(row(&table, "limited by"), ["shared memory"]);
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn tools_sass_is_shown_with_and_without_source() {
    let run = |flags| Folder::new().run(&format!("warplab ptx heat_textbook_f32 {flags}")).succeeds().text();
    let (plain, with_source) = (run("--sass"), run("--sass --source"));
    assert!(plain.contains("FFMA") && !plain.contains("textbook.rs"), "{plain}");
    assert!(with_source.contains("FFMA") && with_source.contains("// textbook.rs:"), "{with_source}");
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn tools_a_file_name_is_never_a_command_or_an_option() {
    let name = "-o $(touch x); 'a.ptx";
    let folder = Folder::with(name, SAMPLE);
    let ran = Ran::from(folder.command("warplab ptx --sass").arg(format!("--file={name}")), b"").succeeds();
    assert!(ran.text().contains("FMUL"));
    assert_eq!(folder.names(), [name]);
}
