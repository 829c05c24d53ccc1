//! Checks the work in a student's folder.

use std::cell::OnceCell;

use rayon::prelude::*;
use warplab_exercises::Engine;

use super::catalog::Course;
use super::compiler::{Compiler, answer};
use super::exam::{Answer, Exam};
use super::folder::Folder;
use super::task::Task;
use super::timing;
use super::verdict::{Stage, Verdict};
use crate::cli::console;
use crate::cli::failure::Outcome;
use crate::cli::options::Target;

pub struct Student {
    pub desk: Desk,
    pub target: Target,
    pub seed: Option<u64>,
    pub gpu: OnceCell<Option<Engine>>,
}

/// All that a check on the interpreter needs, which threads can share.
pub struct Desk {
    pub course: Course,
    pub folder: Folder,
    pub compiler: Compiler,
}

impl Desk {
    /// The student's compiled work, or why there is none.
    pub fn work(&self, task: &Task) -> Outcome<Result<Answer, String>> {
        Ok(match self.folder.read(task) {
            Ok(text) => answer(task, &text, self.folder.compile(&self.compiler, task, &text, &task.module())?),
            Err(message) => Err(message),
        })
    }

    pub fn solution(&self, task: &Task) -> Outcome<Answer> {
        Compiler::solution(task, |text| {
            self.folder.compile(&self.compiler, task, text, &format!("solutions/{}", task.module()))
        })
    }

    pub fn exam<'a>(&self, task: &'a Task, seed: u64) -> Outcome<Exam<'a>> {
        Exam::new(task, seed, || self.solution(task))
    }
}

impl Student {
    /// The one that was asked for, or a fresh one.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(fresh_seed)
    }

    /// It is opened only when there is something to run on it, since that takes a while.
    pub fn gpu(&self) -> Outcome<Option<&Engine>> {
        if self.gpu.get().is_none() {
            let engine = match self.target {
                Target::Auto | Target::Gpu(_) => Some(self.target.open(|| Engine::Cpu)?.0),
                _ => None,
            };
            self.gpu.get_or_init(|| engine.filter(|engine| engine.kind() == "gpu"));
        }
        Ok(self.gpu.get().and_then(Option::as_ref))
    }

    /// Checks each task on the interpreter. What passes there runs on the GPU too, if there is one.
    pub fn check(&self, tasks: &[&Task], seed: u64) -> Outcome<Vec<Verdict>> {
        let desk = &self.desk;
        let judge = |task: &&Task| match desk.work(task)? {
            Ok(answer) => Ok((desk.exam(task, seed)?.judge(&answer), Some(answer))),
            Err(message) => Outcome::Ok((Verdict::fail(&task.name, Stage::Compile, message), None)),
        };
        let judged: Vec<_> = tasks.par_iter().map(judge).collect::<Outcome<_>>()?;
        let finish = |(task, (mut verdict, answer)): (&&Task, (Verdict, Option<Answer>))| {
            let Some(answer) = answer else { return Ok(verdict) };
            if verdict.passed
                && let Some(gpu) = self.gpu()?
            {
                verdict = self.on_gpu(gpu, task, &answer, seed, verdict)?;
            }
            desk.folder.record(task, &answer.text, verdict.passed);
            Ok(verdict)
        };
        tasks.iter().zip(judged).map(finish).collect()
    }

    /// Wrong results fail the task. Any other trouble lies with the machine, since the interpreter found no fault.
    fn on_gpu(&self, gpu: &Engine, task: &Task, answer: &Answer, seed: u64, verdict: Verdict) -> Outcome<Verdict> {
        let device = gpu.device().expect("it is a GPU");
        let trouble = match self.desk.exam(task, seed)?.failure_on(device, answer) {
            Some((Stage::Right, message)) => {
                return Ok(Verdict::fail(
                    &task.name,
                    Stage::Right,
                    format!("It passes on the interpreter, but not on the GPU.\n{message}"),
                ));
            }
            Some((_, message)) => message,
            None => match timing::measure(gpu, task, answer, || self.desk.solution(task))? {
                Ok(times) => return Ok(Verdict { gpu: Some(times), ..verdict }),
                Err(error) => error.to_string(),
            },
        };
        console::warn(format_args!("{} could not be run on the GPU. {}", task.name, trouble.replace('\n', " ")));
        Ok(verdict)
    }
}

/// It is short enough to type again.
pub fn fresh_seed() -> u64 {
    fastrand::u64(..1_000_000_000)
}
