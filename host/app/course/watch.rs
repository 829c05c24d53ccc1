//! `warplab course`: checks a task whenever its file is saved.

use std::io::{self, IsTerminal};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::command::{hint, listing};
use super::student::Student;
use crate::cli::console;
use crate::cli::failure::{Failure, Outcome};

/// How often the files are read. Reading works on every file system, and with every editor's way of saving.
const POLL: Duration = Duration::from_millis(100);

pub fn run(student: &Student) -> Outcome {
    let (folder, tasks) = (&student.desk.folder, &student.desk.course.tasks);
    let (typist, typed) = mpsc::channel();
    let reader = thread::Builder::new()
        .spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| typist.send(line)));
    reader.map_err(|error| Failure::Failed(format!("cannot start a thread: {error}")))?;
    let mut seen: Vec<_> = tasks.iter().map(|task| folder.read(task)).collect();
    let mut passed: Vec<_> = tasks.iter().map(|task| folder.has_passed(task)).collect();
    let open_from = |start: usize, passed: &[bool]| (start..passed.len()).chain(0..start).find(|&index| !passed[index]);

    let mut next = open_from(0, &passed);
    while let Some(current) = next {
        let task = &tasks[current];
        let verdict = student.check(&[task], student.seed())?.remove(0);
        passed[current] = verdict.passed;
        if verdict.passed {
            console::print_lines(format_args!("{verdict}\n\n"))?;
            next = open_from(current + 1, &passed);
            continue;
        }
        let done = passed.iter().filter(|&&passed| passed).count();
        let bar = "#".repeat(done) + &"-".repeat(tasks.len() - done);
        console::print_lines(format_args!("{verdict}\n\n[{bar}] {done} of {} done", tasks.len()))?;
        console::print(format_args!("Task {}: {}. Edit {}, and save.", current + 1, task.sheet.title, task.file()))?;
        console::print("Or type h (hint), n (next task), l (list) or q (quit), and Enter.")?;

        next = loop {
            match typed.try_recv().as_deref().map(str::trim) {
                Ok("h") => console::print_lines(hint(task))?,
                Ok("l") => console::print_lines(listing(&student.desk.course, Some(folder)))?,
                Ok("n") => break open_from(current + 1, &passed),
                Ok("q") => return Ok(()),
                _ => thread::sleep(POLL),
            }
            // Whichever task is saved becomes the current one.
            if let Some(saved) = tasks.iter().zip(&seen).position(|(task, seen)| folder.read(task) != *seen) {
                // An editor may remove or empty the file for a moment.
                thread::sleep(POLL);
                seen[saved] = folder.read(&tasks[saved]);
                break Some(saved);
            }
        };
        console::show(if io::stdout().is_terminal() { "\x1b[H\x1b[2J" } else { "" })?;
    }
    Ok(console::print(format_args!(
        "All {} tasks pass. `warplab new` starts a project for a kernel of your own.",
        tasks.len()
    ))?)
}
