//! A student's folder: a crate with a file for each task, the course's list in `tasks/`, and caches in `target/`.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use warplab_exercises::Error;

use super::catalog::{Course, LIST};
use super::compiler::{Compiled, Compiler, PREAMBLE, digest, read_work};
use super::task::{Solution, Task};
use crate::cli::failure::{Outcome, usage};
use crate::cli::new;
use crate::files::Output;

const TASKS: &str = "tasks";

pub struct Folder(PathBuf);

impl Folder {
    /// Makes `path`, with all of its files or not at all.
    pub fn create(path: &Path, course: &Course, compiler: &Compiler, hide_solutions: bool) -> Outcome {
        let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
            return usage(format!("{} cannot name a new folder; give one such as gpu-course", path.display()));
        };
        let names: String = course.tasks.iter().map(|task| format!("    \"{}\",\n", task.name)).collect();
        let root =
            format!("//! The tasks, in order.\n\n{PREAMBLE}#![allow(dead_code, unused_imports, unused_variables)]\n\n");
        let mut files: Vec<(String, String)> = vec![
            (".gitignore".into(), "/target\n".into()),
            ("README.md".into(), include_str!("template/README.md").into()),
            (format!("{TASKS}/{LIST}"), format!("tasks = [\n{names}]\n")),
            ("src/lib.rs".into(), modules(course).iter().fold(root, |root, (name, _)| root + &declaration(name))),
        ];
        files.extend(compiler.manifest()?.map(|(file, text)| (file.into(), text)));
        files.extend(modules(course).into_iter().map(|(name, text)| (format!("src/{name}.rs"), text.into())));
        for task in course.tasks.iter().filter(|task| task.reference.is_none()) {
            let solution = match &task.solution {
                Solution::Rust(text) if hide_solutions => {
                    let failure = |messages: String| task.error(format!("the solution does not compile: {messages}"));
                    ("solution.ptx", compiler.compile(task, text)?.map_err(failure)?)
                }
                Solution::Rust(text) => ("solution.rs", text.clone()),
                Solution::Ptx(ptx) => ("solution.ptx", ptx.clone()),
            };
            let own = [("task.toml", task.definition.clone()), ("starter.rs", task.starter.clone()), solution];
            files.extend(own.map(|(file, text)| (format!("{TASKS}/{}/{file}", task.name), text)));
            files.extend(task.base.iter().map(|(name, text)| (format!("{TASKS}/{name}.rs"), text.clone())));
        }
        let files: Vec<_> = files.iter().map(|(file, text)| (file.as_str(), text.as_str())).collect();
        Ok(new::write(path, name, &files).map_err(|source| Error::Io {
            action: "create",
            path: path.into(),
            source,
        })?)
    }

    /// The one that holds the working directory.
    pub fn find() -> Option<Self> {
        let here = env::current_dir().ok()?;
        let is_course = |folder: &&Path| folder.join(TASKS).join(LIST).is_file() && folder.join("Cargo.toml").is_file();
        here.ancestors().find(is_course).map(|root| Self(root.into()))
    }

    pub fn tasks(&self) -> PathBuf {
        self.0.join(TASKS)
    }

    pub fn path(&self, task: &Task) -> PathBuf {
        self.0.join(task.file())
    }

    /// Writes the files that are missing, as those of a task that has been added are. It replaces none.
    pub fn supply(&self, course: &Course) -> Outcome {
        let root = self.0.join("src/lib.rs");
        for (name, text) in modules(course) {
            let path = self.0.join(format!("src/{name}.rs"));
            let written = fs::create_dir_all(self.0.join("src"))
                .and_then(|()| OpenOptions::new().write(true).create_new(true).open(&path)?.write_all(text.as_bytes()));
            match written {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(source) => return Err(Error::Io { action: "create", path, source }.into()),
                // Only the editor reads `lib.rs`, so a failure to add to it stops nothing.
                Ok(()) if fs::read_to_string(&root).is_ok_and(|root| !root.contains(declaration(&name).trim_end())) => {
                    let _ = OpenOptions::new()
                        .append(true)
                        .open(&root)
                        .and_then(|mut root| root.write_all(declaration(&name).as_bytes()));
                }
                Ok(()) => {}
            }
        }
        Ok(())
    }

    pub fn read(&self, task: &Task) -> Result<String, String> {
        read_work(&self.path(task), &task.file())
    }

    /// Compiles `text` to `target/ptx/NAME.ptx`, unless that has been made from the same text already.
    pub fn compile(&self, compiler: &Compiler, task: &Task, text: &str, name: &str) -> Outcome<Compiled> {
        let (file, stamp) =
            (format!("ptx/{name}.ptx"), format!("// Compiled by warplab course from {}\n", stamp(task, text)));
        if let Some(ptx) = self.recall(&file).filter(|ptx| ptx.starts_with(&stamp)) {
            return Ok(Ok(ptx));
        }
        Ok(compiler.compile(task, text)?.map(|ptx| stamp + &ptx).inspect(|ptx| self.remember(&file, ptx)))
    }

    /// Whether the task's file, as it is now, passed its last check.
    pub fn has_passed(&self, task: &Task) -> bool {
        self.read(task).is_ok_and(|text| self.recall(&format!("passed/{}", task.name)) == Some(stamp(task, &text)))
    }

    pub fn record(&self, task: &Task, text: &str, passed: bool) {
        self.remember(&format!("passed/{}", task.name), &if passed { stamp(task, text) } else { String::new() });
    }

    fn recall(&self, file: &str) -> Option<String> {
        fs::read_to_string(self.0.join("target").join(file)).ok()
    }

    /// What cannot be kept is worked out again.
    fn remember(&self, file: &str, text: &str) {
        let path = self.0.join("target").join(file);
        let _ = fs::create_dir_all(path.with_file_name(""));
        if let Ok(mut output) = Output::create(&path)
            && output.write_all(text.as_bytes()).is_ok()
        {
            let _ = output.commit();
        }
    }
}

/// Stands for all that decides what `text` compiles to. A shipped module's fingerprint covers the kit's source.
fn stamp(task: &Task, text: &str) -> String {
    let lessons = warplab_exercises::PTX.iter().find(|module| module.name == "lessons");
    let kit = lessons.and_then(|module| module.ptx.lines().next());
    digest((kit, &task.definition, &task.base, text))
}

/// The name and the first text of each file in `src/`.
fn modules(course: &Course) -> Vec<(String, &str)> {
    let mut modules: Vec<(String, &str)> = Vec::new();
    for task in &course.tasks {
        let base = task.base.iter().map(|(name, text)| (name.clone(), text.as_str()));
        for module in base.chain([(task.module(), task.starter.as_str())]) {
            if !modules.contains(&module) {
                modules.push(module);
            }
        }
    }
    modules
}

fn declaration(module: &str) -> String {
    format!("pub mod {module};\n")
}
