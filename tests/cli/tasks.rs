//! The first release's page of classic tasks.

use std::env;
use std::process::Command;

use crate::support::command::{Folder, Ran};

/// Each command of a page, and words that it prints.
fn tasks(page: &str) -> Vec<(&str, &str)> {
    let rows = page.lines().filter(|line| line.starts_with("| ") && line.contains('`'));
    let cells = rows.map(|row| row.split('|').map(|cell| cell.trim().trim_matches('`')).collect::<Vec<_>>());
    let tasks: Vec<_> = cells.map(|cells| (cells[2], cells[3])).collect();
    assert!(tasks.len() > 20, "the page's tables were not found");
    tasks
}

#[test]
fn every_classic_task_of_the_first_release_prints_what_its_page_says() {
    let folder = Folder::new();
    let warplab = folder.command("warplab");
    let programs = std::path::Path::new(warplab.get_program()).parent().unwrap().to_owned();
    let path = env::join_paths([programs].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();

    for (line, words) in tasks(include_str!("../first_release/tasks.md")) {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(folder.path("")).env("PATH", &path).env_remove("WARPLAB_DEVICE");
        let ran = Ran::from(&mut shell, b"").succeeds();
        let said = ran.text() + &ran.stderr;
        assert!(said.contains(words), "{line} does not print {words:?}:\n{said}");
    }
}
