//! `warplab gallery`: every exercise on its built-in input, checked, as pictures.

use std::fs;
use std::path::PathBuf;

use warplab_exercises::{Engine, Error};

use super::console::{self, Console};
use super::exercise::{EXERCISES, Exercise};
use super::failure::{Outcome, despite_closed_pipe};
use super::options::{DeviceOption, Options, Target};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for the pictures
    #[arg(short, long, value_name = "DIR", default_value = "gallery")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    console: Console,
}

pub fn run(Arguments { output, device, console }: Arguments) -> Outcome {
    // Holding the engine keeps a GPU's context alive from one exercise to the next.
    let (engine, line) = device.open(|| Engine::Cpu)?;
    console.note(line);
    fs::create_dir_all(&output).map_err(|source| Error::Io { action: "create", path: output.clone(), source })?;
    let gallery = Gallery { folder: output, device: DeviceOption { target: Target::of(&engine), ..device }, console };
    EXERCISES.iter().try_for_each(|exercise| (exercise.gallery)(&gallery))
}

pub struct Gallery {
    folder: PathBuf,
    device: DeviceOption,
    console: Console,
}

impl Gallery {
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// Runs an exercise on its example, checks the result, and writes it to `file`.
    pub fn add<E: Exercise>(&self, file: &str, parameters: E) -> Outcome {
        self.add_with(file, parameters, |_| ())
    }

    /// Like [`add`](Self::add), with a change to `--example`, `--frames` or the output.
    pub fn add_with<E: Exercise>(&self, file: &str, parameters: E, change: fn(&mut Options<E::Kernel>)) -> Outcome {
        let mut options = Options {
            device: self.device,
            kernel: None,
            check: true,
            example: true,
            output: Some(self.path(file)),
            frames: None,
            show: false,
            repeats: None,
            report: None,
            profile: false,
            console: Console { quiet: true },
        };
        change(&mut options);
        let line = parameters.command_line().flag("--example", options.example).maybe("--frames", options.frames);
        self.console.note("");
        self.console.note(format_args!("$ {}", line.word("--check").path("--output", options.output.as_deref())));
        parameters.run(options)?;
        despite_closed_pipe(console::print(format_args!("wrote {}", self.path(file).display())))
    }
}
