//! `warplab course`. The tests that compile kernels share one cache of libraries.

mod answers;
mod lecturer;
mod student;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::command::{Folder, Ran};

/// `warplab course LINE`, run in the folder `inside`.
fn command(folder: &Folder, inside: &str, line: &str) -> Command {
    let mut command = folder.command(&format!("warplab course {line}"));
    command.current_dir(folder.path(inside)).env("WARPLAB_DEVICE", "ptx");
    command.env("WARPLAB_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("course"));
    command
}

fn course(folder: &Folder, inside: &str, line: &str) -> Ran {
    Ran::from(&mut command(folder, inside, line), b"")
}

/// The `starter` or the `solution` of a built-in task.
fn file(kind: &str, task: &str) -> String {
    course(&Folder::new(), "", &format!("{kind} {task}")).succeeds().text()
}

fn write(folder: &Folder, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    folder.write(name, content);
}

fn json(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or("")
}

/// The name and the file of each built-in task.
fn tasks() -> Vec<(String, String)> {
    let list = json(&course(&Folder::new(), "", "list --json").succeeds().stdout);
    list["tasks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|task| (text(task, "name").into(), text(task, "file").into()))
        .collect()
}

/// A folder with a new course in `mine`.
fn new_course() -> Folder {
    let folder = Folder::new();
    course(&folder, "", "new mine").succeeds();
    folder
}
