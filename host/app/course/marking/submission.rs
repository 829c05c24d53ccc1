//! Finds the task files that each student handed in. No link is followed, since one could lead to the marker's files.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use warplab_exercises::Error;

use crate::cli::console;
use crate::cli::failure::{Outcome, usage};
use crate::course::compiler::read_work;
use crate::course::task::Task;

/// How deep a file may lie in a student's folder, and how many entries of that are looked at.
const MAX_DEPTH: usize = 5;
const MAX_ENTRIES: usize = 20_000;

pub struct Submission {
    pub name: OsString,
    /// One for each task.
    pub work: Vec<Work>,
}

pub struct Work {
    /// Its name within the student's folder, and its path.
    pub file: Option<(String, PathBuf)>,
    /// Or why there is none.
    pub text: Result<String, String>,
}

/// Each folder in `folder`, in the order of their names. Hidden ones are left out, as is that of the `reports`.
pub fn collect(folder: &Path, tasks: &[Task], reports: &Path) -> Outcome<Vec<Submission>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let mut entries = entries.map_err(|source| Error::Io { action: "read", path: folder.into(), source })?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let (mut submissions, reports) = (Vec::new(), fs::canonicalize(reports).ok());
    for entry in entries.iter().filter(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
        let path = entry.path();
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            console::warn(format_args!(
                "{} is not marked, as it is no folder; unpack an archive first",
                path.display()
            ));
            continue;
        }
        let submission = Submission::read(entry.file_name(), &path, tasks);
        if submission.paths().next().is_none() {
            if fs::canonicalize(&path).ok() == reports {
                continue;
            }
            console::warn(format_args!("{} has no task's file, such as {}", path.display(), tasks[0].file()));
        }
        submissions.push(submission);
    }
    if submissions.iter().all(|submission| submission.paths().next().is_none()) {
        let example = folder.join("NAME").join(tasks[0].file());
        return usage(format!("there is nothing to mark; give each student a folder, as in {}", example.display()));
    }
    Ok(submissions)
}

fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

impl Submission {
    fn read(name: OsString, folder: &Path, tasks: &[Task]) -> Self {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !is_clutter(&name) && name != "target"
        };
        let walk = WalkDir::new(folder).max_depth(MAX_DEPTH).sort_by_file_name().into_iter().filter_entry(is_wanted);
        let mut entries: Vec<_> = walk.take(MAX_ENTRIES).flatten().collect();
        // Of several files with a task's name, one in a `src` counts, and then the least deep.
        entries
            .sort_by_key(|entry| (!entry.path().parent().is_some_and(|parent| parent.ends_with("src")), entry.depth()));
        let work = |task: &Task| {
            let wanted = format!("{}.rs", task.module());
            let is_named = |name: &OsStr| name.to_string_lossy().replace('-', "_").eq_ignore_ascii_case(&wanted);
            let Some(entry) = entries.iter().find(|entry| is_named(entry.file_name())) else {
                return Work { file: None, text: Err(format!("{} was not handed in.", task.file())) };
            };
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).display().to_string();
            let text = match entry.file_type().is_file() {
                true => read_work(entry.path(), &task.file()),
                false => Err(format!("{} is a link or a special file; hand in the file itself.", task.file())),
            };
            Work { file: Some((name, entry.path().into())), text }
        };
        Self { name, work: tasks.iter().map(work).collect() }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.work.iter().filter_map(|work| Some(work.file.as_ref()?.1.as_path()))
    }
}
