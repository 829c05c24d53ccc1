//! `warplab course mark` and `verify`, for lecturers. Nothing here runs on a GPU, or reads a student's caches.

mod submission;
mod table;

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::{fmt, fs};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use warplab_exercises::Error;

use self::submission::Submission;
use super::budget::Counter;
use super::catalog::Course;
use super::compiler::{Compiler, answer};
use super::exam::Exam;
use super::task::Task;
use super::verdict::{Stage, Verdict};
use crate::cli::console::{self, Console};
use crate::cli::failure::{Failure, Outcome, despite_closed_pipe, usage};
use crate::cli::guard::Guard;
use crate::cli::report::FORMAT;
use crate::files::Output;

/// One student's result in one task.
#[derive(Serialize)]
struct Mark {
    marks: f64,
    /// The file that was marked, from the student's folder.
    file: Option<String>,
    #[serde(flatten)]
    verdict: Verdict,
}

#[derive(Serialize)]
struct Marks {
    name: String,
    total: f64,
    tasks: Vec<Mark>,
}

pub fn run(course: &Course, compiler: &Compiler, folder: &Path, csv: &Path, seed: u64, console: Console) -> Outcome {
    if !csv.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
        return usage(format!("-o writes a table of marks; give {} a name that ends in .csv", csv.display()));
    }
    let (tasks, json) = (&course.tasks, csv.with_extension("json"));
    let reports = csv.with_file_name([csv.file_stem().unwrap_or_default(), "-reports".as_ref()].join(OsStr::new("")));
    let submissions = submission::collect(folder, tasks, &reports)?;
    refuse_other_reports(&reports, &submissions)?;
    let mut guard = Guard::new(submissions.iter().flat_map(Submission::paths), None)?;
    let [mut csv_output, mut json_output] = {
        let mut create = |path: &Path| guard.admit("-o", path).and_then(|()| Ok(Output::create(path)?));
        [create(csv)?, create(&json)?]
    };
    compiler.libraries()?;
    let exams: Vec<_> = tasks.par_iter().map(|task| exam(task, compiler, seed)).collect::<Outcome<_>>()?;

    // Files that are the same, as untouched starters are, are judged once.
    let texts = submissions.iter().flat_map(|submission| submission.work.iter().enumerate());
    let jobs: BTreeSet<(usize, &str)> =
        texts.filter_map(|(task, work)| Some((task, work.text.as_deref().ok()?))).collect();
    let verdicts = console.with_progress("marking", jobs.len() as u64, |progress| {
        let judged = jobs.par_iter().map(|&(task, text)| {
            let verdict = judge(&tasks[task], &exams[task], compiler, text)?;
            progress.add(1)?;
            Ok(((task, text), verdict))
        });
        judged.collect::<Outcome<HashMap<_, _>>>()
    })?;
    let marks_of = |submission: &Submission| {
        let mark = |(index, work): (usize, &submission::Work)| {
            let verdict = match &work.text {
                Ok(text) => verdicts[&(index, text.as_str())].clone(),
                Err(message) => Verdict::fail(&tasks[index].name, Stage::Compile, message.clone()),
            };
            Mark {
                marks: earned(&tasks[index], &verdict),
                file: work.file.as_ref().map(|(name, _)| name.clone()),
                verdict,
            }
        };
        let marks: Vec<_> = submission.work.iter().enumerate().map(mark).collect();
        let name = submission.name.to_string_lossy().into_owned();
        Marks { name, total: tidy(marks.iter().map(|mark| mark.marks).sum()), tasks: marks }
    };
    let all: Vec<_> = submissions.iter().map(marks_of).collect();

    fs::create_dir_all(&reports).map_err(|source| Error::Io { action: "create", path: reports.clone(), source })?;
    let most = tidy(tasks.iter().map(|task| task.sheet.points()).sum());
    for (submission, marks) in submissions.iter().zip(&all) {
        let path = reports.join([&*submission.name, ".txt".as_ref()].join(OsStr::new("")));
        let written = Output::create(&path).and_then(|mut output| {
            let text = console::escape_lines(Report { marks, tasks, most, seed });
            writeln!(output, "{text}").map_err(|error| output.error(error))?;
            output.commit()
        });
        // A name may be too long for a file, and that must not cost the others their marks.
        written
            .unwrap_or_else(|error| console::warn(format_args!("{error}; that report is only in {}", json.display())));
    }
    csv_output.write_all(table::csv(tasks, &all).as_bytes()).map_err(|error| csv_output.error(error))?;
    let results = json!({ "format": FORMAT, "seed": seed, "out_of": most, "students": all });
    writeln!(json_output, "{results:#}").map_err(|error| json_output.error(error))?;
    json_output.commit().and_then(|()| csv_output.commit())?;
    let [csv, json, reports] = [csv, &json, &reports].map(Path::display);
    let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let (students, tasks) = (count(all.len(), "student"), count(tasks.len(), "task"));
    despite_closed_pipe(console::print(format_args!(
        "marked {students} on {tasks} with --seed {seed}: {csv}, {json} and {reports}"
    )))
}

/// Those of another class would be handed back with this one's, and its marks would be overwritten.
fn refuse_other_reports(reports: &Path, submissions: &[Submission]) -> Outcome {
    let files = fs::read_dir(reports).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_ours = |file: &Path| submissions.iter().any(|submission| file.file_stem() == Some(&submission.name));
    match files.filter(|file| file.extension() == Some("txt".as_ref()) && !is_ours(file)).min() {
        Some(file) => {
            usage(format!("{} is of no student in this class; remove it, or give -o another name", file.display()))
        }
        None => Ok(()),
    }
}

fn exam<'a>(task: &'a Task, compiler: &Compiler, seed: u64) -> Outcome<Exam<'a>> {
    Exam::new(task, seed, || Compiler::solution(task, |text| compiler.compile(task, text)))
}

/// Even a bug of ours that one file brings out costs only that file's marks.
fn judge(task: &Task, exam: &Exam, compiler: &Compiler, text: &str) -> Outcome<Verdict> {
    let judged = panic::catch_unwind(AssertUnwindSafe(|| {
        let answer = answer(task, text, compiler.compile(task, text)?);
        Ok(answer
            .map_or_else(|message| Verdict::fail(&task.name, Stage::Compile, message), |answer| exam.judge(&answer)))
    }));
    judged.unwrap_or_else(|_| {
        Ok(Verdict::fail(&task.name, Stage::Compile, "warplab failed on this file; it must be marked by hand".into()))
    })
}

fn earned(task: &Task, verdict: &Verdict) -> f64 {
    match verdict.stage {
        None => task.sheet.points(),
        Some(Stage::Efficient) => tidy(task.sheet.points() * task.sheet.partial()),
        Some(_) => 0.0,
    }
}

/// Marks with no digits that only rounding made.
fn tidy(marks: f64) -> f64 {
    (marks * 1e6).round() / 1e6
}

/// What is handed back to one student.
struct Report<'a> {
    marks: &'a Marks,
    tasks: &'a [Task],
    most: f64,
    seed: u64,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}: {} of {}", console::escape(&self.marks.name), self.marks.total, self.most)?;
        writeln!(out, "`warplab course check TASK --seed {}` repeats a check.", self.seed)?;
        for (Mark { marks, file, verdict }, task) in self.marks.tasks.iter().zip(self.tasks) {
            let file = file.as_ref().map(|file| format!(", for {}", console::escape(file))).unwrap_or_default();
            writeln!(out, "\n{verdict}\n  Marks: {marks} of {}{file}", task.sheet.points())?;
        }
        Ok(())
    }
}

/// Tries each task's own two files, and prints what its solution costs, from which a budget can be set.
pub fn verify(tasks: &[&Task], compiler: &Compiler, seed: u64) -> Outcome {
    compiler.libraries()?;
    let both = |task: &&Task| {
        let exam = exam(task, compiler, seed)?;
        let solution = exam.judge(&Compiler::solution(task, |text| compiler.compile(task, text))?);
        Ok((judge(task, &exam, compiler, &task.starter)?, solution))
    };
    let verdicts: Vec<_> = tasks.par_iter().map(both).collect::<Outcome<_>>()?;
    let mut rows: Vec<Vec<String>> =
        vec![["task", "starter"].into_iter().chain(Counter::ALL.map(Counter::name)).map(String::from).collect()];
    let mut problems = Vec::new();
    for (task, (starter, solution)) in tasks.iter().zip(&verdicts) {
        let costs = solution
            .costs
            .iter()
            .map(|cost| cost.budget.map_or(cost.used.to_string(), |[_, most]| format!("{} of {most}", cost.used)));
        let summary = starter.summary();
        let state = summary.split_once(": ").map_or("", |(_, state)| state);
        rows.push([task.name.clone(), state.into()].into_iter().chain(costs).collect());
        if !solution.passed {
            problems.push(format!("The solution must pass:\n{solution}"));
        }
        if starter.passed || earned(task, starter) > 0.0 {
            problems.push(format!(
                "The starter must fail and earn nothing; if it is right but slow, set `partial = 0`:\n{starter}"
            ));
        } else if starter.stage == Some(Stage::Compile) {
            problems.push(format!("The starter must compile, and have the solution's kernels:\n{starter}"));
        }
    }
    let paragraphs: Vec<_> = [console::table(&rows, 2)].into_iter().chain(problems.iter().cloned()).collect();
    despite_closed_pipe(console::print_lines(paragraphs.join("\n\n")))?;
    if problems.is_empty() { Ok(()) } else { Err(Failure::Checks(problems.len())) }
}
