//! `warplab course` and its subcommands.

use std::cell::OnceCell;
use std::path::PathBuf;

use serde_json::json;

use super::catalog::Course;
use super::compiler::Compiler;
use super::folder::Folder;
use super::student::{Desk, Student, fresh_seed};
use super::task::{Solution, Task};
use super::{marking, show, watch};
use crate::cli::console::{self, Console};
use crate::cli::failure::{Failure, Outcome, despite_closed_pipe, usage};
use crate::cli::new;
use crate::cli::options::Target;
use crate::cli::report::FORMAT;

#[derive(clap::Args)]
#[command(after_help = "With no command, it checks the current task at each save.")]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// A lecturer's folder of tasks, with a course.toml if it chooses among the built-in ones
    #[arg(long, global = true, value_name = "DIR")]
    tasks: Option<PathBuf>,
    /// Draw the same inputs and schedules as another run with this seed [default: a fresh one]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Where passing work is also run and timed: auto (a GPU if there is one), gpu, gpu:N, or ptx (nowhere else)
    #[arg(long, global = true, env = "WARPLAB_DEVICE", hide_env_values = true, default_value = "auto")]
    device: Target,
    /// The warplab whose gpu-std to compile against: a folder, or a git URL [default: this program's source]
    #[arg(long, global = true, value_name = "PATH|URL")]
    from: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a folder with a file for each task
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Put in the solutions of --tasks only as PTX
        #[arg(long, requires = "tasks")]
        hide_solutions: bool,
    },
    /// List the tasks in order, and tick those that have passed
    List {
        /// Print JSON, not a table
        #[arg(long)]
        json: bool,
    },
    /// Check one task or all, and exit with 3 unless they pass
    Check {
        task: Option<String>,
        /// Print JSON, not text
        #[arg(long)]
        json: bool,
    },
    /// Print a hint
    Hint { task: String },
    /// Print a task's file as it began
    Starter { task: String },
    /// Print a file that passes
    Solution { task: String },
    /// Run your kernel in its exercise, and draw the result
    Show {
        task: String,
        /// A picture, or for heat a grid [default: the exercise's example]
        input: Option<PathBuf>,
        /// Write the picture, or the numbers as .npy or .csv
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Mark a folder that has a folder for each student
    Mark {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// The table of marks. NAME.json and the folder NAME-reports are written beside it
        #[arg(short, long, value_name = "NAME.csv", default_value = "marks.csv")]
        output: PathBuf,
        #[command(flatten)]
        console: Console,
    },
    /// Make sure that each solution passes and each starter earns nothing, and print the solutions' costs
    Verify { task: Option<String> },
}

pub fn run(Arguments { command, tasks, seed, device, from }: Arguments) -> Outcome {
    // A folder that holds the working directory may be a student's, which has no say in marking.
    let folder = Folder::find().filter(|_| !matches!(command, Some(Command::New { .. } | Command::Mark { .. })));
    let course = Course::load(tasks.or_else(|| folder.as_ref().map(Folder::tasks)).as_deref())?;
    let compiler = Compiler::new(from);
    let student = |course: Course, folder: Option<Folder>, compiler| {
        let Some(folder) = folder else {
            return usage("this is no course's folder; make one with `warplab course new DIR`, and go into it");
        };
        folder.supply(&course)?;
        Ok(Student { desk: Desk { course, folder, compiler }, target: device, seed, gpu: OnceCell::new() })
    };
    let text = match command {
        None => return watch::run(&student(course, folder, compiler)?),
        Some(Command::Check { task, json }) => return check(&student(course, folder, compiler)?, task, json),
        Some(Command::Show { task, input, output }) => {
            let student = student(course, folder, compiler)?;
            return show::run(&student, student.desk.course.find(&task)?, input.as_deref(), output.as_deref());
        }
        Some(Command::Mark { folder, output, console }) => {
            return marking::run(&course, &compiler, &folder, &output, seed.unwrap_or_else(fresh_seed), console);
        }
        Some(Command::Verify { task }) => {
            return marking::verify(&chosen(&course, task)?, &compiler, seed.unwrap_or_else(fresh_seed));
        }
        Some(Command::New { folder, hide_solutions }) => {
            Folder::create(&folder, &course, &compiler, hide_solutions)?;
            new::warn_of_missing_tools();
            format!(
                "created {}, with {} tasks; in it, run `warplab course`",
                console::escape(folder.display()),
                course.tasks.len()
            )
        }
        Some(Command::List { json: false }) => listing(&course, folder.as_ref()),
        Some(Command::List { json: true }) => {
            let entry = |task: &Task| {
                let passed = folder.as_ref().is_some_and(|folder| folder.has_passed(task));
                let (title, points) = (&task.sheet.title, task.sheet.points());
                json!({ "name": task.name, "file": task.file(), "title": title, "points": points, "passed": passed })
            };
            let tasks: Vec<_> = course.tasks.iter().map(entry).collect();
            return print_json(&json!({ "format": FORMAT, "tasks": tasks }));
        }
        Some(Command::Hint { task }) => hint(course.find(&task)?).into(),
        Some(Command::Starter { task }) => course.find(&task)?.starter.clone(),
        Some(Command::Solution { task }) => match &course.find(&task)?.solution {
            Solution::Rust(text) => text.clone(),
            Solution::Ptx(_) => return Err(Failure::Failed("this task's solution has not been handed out".into())),
        },
    };
    Ok(console::print_lines(text)?)
}

fn chosen(course: &Course, task: Option<String>) -> Outcome<Vec<&Task>> {
    Ok(task.map_or_else(|| Ok(course.tasks.iter().collect()), |task| course.find(&task).map(|task| vec![task]))?)
}

fn check(student: &Student, task: Option<String>, json: bool) -> Outcome {
    let (tasks, seed) = (chosen(&student.desk.course, task)?, student.seed());
    let verdicts = student.check(&tasks, seed)?;
    let first_failure = verdicts.iter().find(|verdict| !verdict.passed);
    despite_closed_pipe(if json {
        print_json(&json!({ "format": FORMAT, "seed": seed, "passed": first_failure.is_none(), "tasks": verdicts }))
    } else {
        let brief = verdicts.iter().map(|verdict| if verdict.passed { verdict.to_string() } else { verdict.summary() });
        let mut paragraphs = Vec::new();
        if verdicts.len() > 1 || first_failure.is_none() {
            paragraphs.push(brief.collect::<Vec<_>>().join("\n"));
        }
        paragraphs.extend(first_failure.map(|verdict| {
            format!("{verdict}\n\n`warplab course hint {}` may help. `--seed {seed}` repeats this check.", verdict.name)
        }));
        if verdicts.len() > 1 {
            paragraphs.push(format!(
                "{} of {} tasks pass",
                verdicts.iter().filter(|verdict| verdict.passed).count(),
                verdicts.len()
            ));
        }
        console::print_lines(paragraphs.join("\n\n")).map_err(Into::into)
    })?;
    first_failure.map_or(Ok(()), |_| Err(Failure::Checks(1)))
}

/// What would steer a terminal is written as JSON's own escapes, so that the text still parses.
fn print_json(value: &serde_json::Value) -> Outcome {
    let safe =
        |letter: char| match letter.is_ascii() && letter != '\x7f' || console::escape(letter).chars().count() == 1 {
            true => letter.to_string(),
            false => format!("\\u{:04x}", u32::from(letter)),
        };
    Ok(console::print_lines(format!("{value:#}").chars().map(safe).collect::<String>())?)
}

pub fn hint(task: &Task) -> &str {
    task.sheet.hint.as_deref().unwrap_or("This task has no hint.")
}

pub fn listing(course: &Course, folder: Option<&Folder>) -> String {
    let row = |(number, task): (usize, &Task)| {
        let tick = if folder.is_some_and(|folder| folder.has_passed(task)) { '✓' } else { ' ' };
        vec![format!("{tick} {number:>2}"), task.name.clone(), task.file(), console::escape(&task.sheet.title)]
    };
    console::table(&(1..).zip(&course.tasks).map(row).collect::<Vec<_>>(), 4)
}
