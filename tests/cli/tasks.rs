//! The manual's page of classic tasks.

use std::env;
use std::process::Command;

use crate::support::command::{Folder, Ran};

#[test]
fn every_classic_task_runs_and_prints_what_the_page_says() {
    let folder = Folder::new();
    let warplab = folder.command("warplab");
    let programs = std::path::Path::new(warplab.get_program()).parent().unwrap().to_owned();
    let path = env::join_paths([programs].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();

    let rows = include_str!("../../docs/tasks.md").lines().filter(|line| line.starts_with("| ") && line.contains('`'));
    let tasks: Vec<Vec<_>> =
        rows.map(|row| row.split('|').map(|cell| cell.trim().trim_matches('`')).collect()).collect();
    assert!(tasks.len() > 20, "the page's tables were not found");
    for task in tasks {
        let (line, words) = (task[2], task[3]);
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(folder.path("")).env("PATH", &path).env_remove("WARPLAB_DEVICE");
        let ran = Ran::from(&mut shell, b"").succeeds();
        let said = ran.text() + &ran.stderr;
        assert!(said.contains(words), "{line} does not print {words:?}:\n{said}");
    }
}
