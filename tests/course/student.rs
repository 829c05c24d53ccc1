//! A student's folder and commands.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::{command, course, file, json, new_course, tasks, text};
use crate::support::command::{Folder, Ran};

#[test]
fn a_new_course_has_each_starter_as_a_module_and_replaces_nothing() {
    let folder = new_course();
    let root = String::from_utf8(folder.read("mine/src/lib.rs")).unwrap();
    for (task, path) in tasks() {
        assert_eq!(folder.read(&format!("mine/{path}")), file("starter", &task).as_bytes());
        assert!(root.contains(&format!("pub mod {};", task.replace('-', "_"))), "{task}");
    }
    folder.write("mine/src/saxpy.rs", "my work");
    course(&folder, "", "new mine").exits(1).says("exists already");
    course(&folder, "mine/src", "solution saxpy").succeeds();
    assert_eq!(folder.read("mine/src/saxpy.rs"), b"my work");
}

#[test]
fn a_task_goes_by_its_name_file_or_number_and_a_slip_gets_advice() {
    for word in ["grid_stride", "src/grid_stride.rs", "2"] {
        assert_eq!(file("solution", word), file("solution", "grid-stride"));
    }
    course(&Folder::new(), "", "hint saxpi").exits(2).says("did you mean saxpy?");
    course(&Folder::new(), "", "check").exits(2).says("warplab course new");
}

#[test]
fn a_check_with_no_compiler_says_what_to_install() {
    let folder = new_course();
    let mut check = command(&folder, "mine", "check saxpy");
    Ran::from(check.env("RUSTC", "no-such-compiler"), b"").exits(1).says("rustup component add rust-src");
}

#[test]
#[ignore = "needs rust-src"]
fn tools_a_check_follows_the_file_and_one_broken_task_stops_no_other() {
    let folder = new_course();
    let passed = || json(&course(&folder, "mine", "list --json").stdout)["tasks"][0]["passed"] == true;
    folder.write("mine/src/flip.rs", "fn broken( {");
    let broken = json(&course(&folder, "mine", "check flip --json").exits(3).stdout);
    let message = text(&broken["tasks"][0], "message");
    assert!(message.contains("unclosed delimiter") && message.contains("--> src/flip.rs:1"), "{message}");

    let seeded = || course(&folder, "mine", "check saxpy --seed 7").exits(3).text();
    assert_eq!(seeded(), seeded());
    assert_ne!(course(&folder, "mine", "check saxpy").exits(3).text(), seeded());
    // As Windows PowerShell's `>` saves it.
    let saved = format!("\u{feff}{}", file("solution", "saxpy").replace('\n', "\r\n"));
    folder.write("mine/src/saxpy.rs", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert!(!passed());
    course(&folder, "mine/src", "check saxpy").succeeds().prints("✓ saxpy: right and safe\n");
    assert!(passed());

    folder.write(
        "mine/src/saxpy.rs",
        file("starter", "saxpy").replace("// Your code here.", "gpu_std::println!(\"a is {a}\");"),
    );
    assert!(!passed());
    assert!(course(&folder, "mine", "check saxpy").exits(3).text().contains("It printed:\n    a is "));
}

#[test]
#[ignore = "needs rust-src"]
fn tools_watching_checks_each_save_and_moves_on() {
    let folder = new_course();
    let mut child = command(&folder, "mine", "").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut keys, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut wait_for = |part: &str| assert!(lines.any(|line| line.unwrap().contains(part)), "no {part}");
    wait_for("Edit src/saxpy.rs");
    keys.write_all(b"h\n").unwrap();
    wait_for("the launch is the loop");
    // Many editors save by renaming.
    folder.write("draft", file("solution", "saxpy"));
    fs::rename(folder.path("draft"), folder.path("mine/src/saxpy.rs")).unwrap();
    wait_for("✓ saxpy");
    wait_for("] 1 of ");
    wait_for("Edit src/grid_stride.rs");
    keys.write_all(b"q\n").unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
#[ignore = "needs rust-src"]
fn tools_show_runs_the_students_own_kernel_in_the_exercise() {
    let folder = new_course();
    let picture = |name: &str| image::load_from_memory(&folder.read(name)).unwrap().into_rgb8();
    folder.run("warplab cat-map 0 --example --size 40 -o cat.png").succeeds();
    folder.run("warplab cat-map 1 cat.png -o ours.png").succeeds();
    folder.write("mine/src/cat_step.rs", file("solution", "cat-step"));
    course(&folder, "mine", "show cat-step ../cat.png -o ../yours.png").succeeds();
    assert!(picture("yours.png") == picture("ours.png"));
    course(&folder, "mine", "show cat-step ../cat.png -o ../cat.png").exits(2).says("would replace the input");

    // This starter writes nothing, so the other two parts of the step leave the picture as it was.
    course(&folder, "mine", "show divergence ../cat.png -o ../same.png").succeeds().says("not right yet");
    assert!(picture("same.png") == picture("cat.png"));
    folder.write("mine/src/divergence.rs", file("solution", "divergence"));
    folder.write("mine/src/fused_step.rs", file("solution", "fused-step"));
    course(&folder, "mine", "show divergence ../cat.png -o ../parts.png").succeeds();
    course(&folder, "mine", "show fused-step ../cat.png -o ../fused.png").succeeds();
    let (parts, fused) = (picture("parts.png"), picture("fused.png"));
    assert!(parts != picture("cat.png") && parts.iter().zip(fused.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    course(&folder, "mine", "show mistake-tile").exits(3).says("data race");
}
