//! The command line: arguments in, library calls, results out.

pub(crate) mod bench;
pub(crate) mod choice;
pub(crate) mod command_line;
pub(crate) mod console;
mod doctor;
pub(crate) mod exercise;
pub(crate) mod failure;
pub(crate) mod files;
pub(crate) mod filter;
pub(crate) mod gallery;
pub(crate) mod guard;
pub(crate) mod interrupt;
mod lesson;
mod manual;
pub(crate) mod new;
pub(crate) mod number;
pub(crate) mod options;
mod pace;
pub(crate) mod ptx;
pub(crate) mod report;
pub(crate) mod resources;
pub(crate) mod session;
pub(crate) mod stack;
pub(crate) mod values;
mod view;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};

use failure::Outcome;
pub use resources::Allocator;

use crate::{cat_map, heat};

/// Classic GPU exercises with every kernel written in Rust
#[derive(Parser)]
#[command(name = "warplab", version, args_override_self = true)]
pub struct Warplab {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Exercise(exercise::Command),
    /// Serve a page on this machine, to try the exercises in a browser
    View(view::Arguments),
    /// Run every exercise on its built-in input, check it, and write the pictures
    Gallery(gallery::Arguments),
    /// Check and time every variant of the kernels
    Bench(bench::Arguments),
    /// Write the kernels yourself, task by task, and have them checked or marked with no GPU
    Course(crate::course::command::Arguments),
    /// Run a small kernel with a planted mistake, and see how the simulator finds it
    Lesson(lesson::Arguments),
    /// List the kernels, or show one's PTX, figures or machine code
    Ptx(ptx::Arguments),
    /// Launch a kernel of any PTX or CUDA C++ file, on a GPU or with every check on
    Run(crate::run::command::Arguments),
    /// Check the driver, the devices and the optional tools, and say how to get what is missing
    Doctor,
    /// Start a project for a kernel of your own
    New(new::Arguments),
    /// Print a shell's completions
    Completions(manual::Completions),
    /// Write the man pages into a folder
    ManPages(manual::ManPages),
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Self::Exercise(command) => command.run(),
            Self::View(arguments) => view::run(arguments),
            Self::Gallery(arguments) => gallery::run(arguments),
            Self::Bench(arguments) => bench::run(arguments),
            Self::Course(arguments) => crate::course::command::run(arguments),
            Self::Lesson(arguments) => lesson::run(arguments),
            Self::Ptx(arguments) => ptx::run(arguments),
            Self::Run(arguments) => crate::run::command::run(arguments),
            Self::Doctor => doctor::run(),
            Self::New(arguments) => new::run(arguments),
            Self::Completions(arguments) => manual::completions(arguments),
            Self::ManPages(arguments) => manual::man_pages(arguments),
        }
    }
}

/// Spread heat over a grid whose surroundings stay at 0. The same as `warplab heat`
#[derive(Parser)]
#[command(name = "diffusion", version, args_override_self = true)]
struct Diffusion {
    #[command(flatten)]
    arguments: exercise::Arguments<heat::Parameters>,
}

/// Shuffle a square image by Arnold's cat map, until it returns. The same as `warplab cat-map`
#[derive(Parser)]
#[command(name = "cuda-cat-map", version, args_override_self = true)]
struct CudaCatMap {
    #[command(flatten)]
    arguments: exercise::Arguments<cat_map::Parameters>,
}

/// The `warplab` program.
pub fn warplab() -> ExitCode {
    run(parse::<Warplab>().command, Command::run)
}

/// The `diffusion` program.
pub fn diffusion() -> ExitCode {
    run(parse::<Diffusion>().arguments, exercise::Arguments::run)
}

/// The `cuda-cat-map` program.
pub fn cuda_cat_map() -> ExitCode {
    run(parse::<CudaCatMap>().arguments, exercise::Arguments::run)
}

/// Like [`Parser::parse`], but a complaint quotes the user's text with its control characters escaped.
fn parse<P: Parser>() -> P {
    P::try_parse().unwrap_or_else(|error| {
        let escaped = std::env::args_os().map(|word| console::escape(word.display()));
        let mut error = P::try_parse_from(escaped).err().unwrap_or(error);
        // This one may come from the environment.
        if let Some(value) = error.get(ContextKind::InvalidValue).map(console::escape) {
            error.insert(ContextKind::InvalidValue, ContextValue::String(value));
        }
        error.exit()
    })
}

fn run<A>(arguments: A, command: fn(A) -> Outcome) -> ExitCode {
    let outcome = resources::start_threads().and_then(|()| {
        interrupt::clean_up_on_signals();
        command(arguments)
    });
    outcome.map_or_else(failure::Failure::announce, |()| ExitCode::SUCCESS)
}
