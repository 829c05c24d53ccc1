//! The command line: arguments in, library calls, results out.

pub(crate) mod bench;
pub(crate) mod choice;
pub(crate) mod console;
mod doctor;
pub(crate) mod failure;
pub(crate) mod files;
pub(crate) mod filter;
mod gallery;
pub(crate) mod guard;
pub(crate) mod interrupt;
mod lesson;
mod manual;
mod new;
pub(crate) mod number;
pub(crate) mod options;
mod pace;
mod ptx;
pub(crate) mod report;
pub(crate) mod resources;
pub(crate) mod session;
pub(crate) mod values;
mod view;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};

use failure::Outcome;
pub use resources::Allocator;

use crate::{cat_map, diffuse, fractal, gaussian, heat, raytrace};

/// What `gallery` and `bench` know of an exercise.
pub(crate) struct Exercise {
    pub name: &'static str,
    /// A file name and the arguments that make it, for each of its pictures. The file goes to `-o`, unless the
    /// arguments end in an option with `=`.
    pub gallery: &'static [(&'static str, &'static str)],
    pub bench: fn(&mut bench::Bench) -> Outcome,
}

const EXERCISES: &[Exercise] = &[
    heat::command::EXERCISE,
    diffuse::command::EXERCISE,
    gaussian::command::EXERCISE,
    cat_map::command::EXERCISE,
    fractal::command::MANDELBROT,
    fractal::command::JULIA,
    raytrace::command::EXERCISE,
];

/// Classic GPU exercises with every kernel written in Rust
#[derive(Parser)]
#[command(name = "warplab", version, args_override_self = true)]
pub struct Warplab {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Spread heat over a grid whose surroundings stay at 0
    Heat(heat::command::Arguments),
    /// Smooth images by diffusion, which can remove noise and keep edges
    Diffuse(diffuse::command::Arguments),
    /// Blur images with a Gaussian
    Gaussian(gaussian::command::Arguments),
    /// Shuffle a square image by Arnold's cat map, until it returns
    CatMap(cat_map::command::Arguments),
    /// Draw the Mandelbrot set, at any depth
    Mandelbrot(fractal::command::Arguments),
    /// Draw a Julia set
    Julia(fractal::command::Julia),
    /// Trace rays through a scene whose reflections scatter
    Raytrace(raytrace::command::Arguments),
    /// Serve a page on this machine, to try the exercises in a browser
    View(view::Arguments),
    /// Run every exercise on its built-in input, check it, and write the pictures
    Gallery(gallery::Arguments),
    /// Check and time every variant of the kernels
    Bench(bench::Arguments),
    /// Run a small kernel with a planted mistake, and see how the simulator finds it
    Lesson(lesson::Arguments),
    /// List the kernels, or show one's PTX, figures or machine code
    Ptx(ptx::Arguments),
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
            Self::Heat(arguments) => heat::command::run(arguments),
            Self::Diffuse(arguments) => diffuse::command::run(arguments),
            Self::Gaussian(arguments) => gaussian::command::run(arguments),
            Self::CatMap(arguments) => cat_map::command::run(arguments),
            Self::Mandelbrot(arguments) => fractal::command::mandelbrot(arguments),
            Self::Julia(arguments) => fractal::command::julia(arguments),
            Self::Raytrace(arguments) => raytrace::command::run(arguments),
            Self::View(arguments) => view::run(arguments),
            Self::Gallery(arguments) => gallery::run(arguments),
            Self::Bench(arguments) => bench::run(arguments),
            Self::Lesson(arguments) => lesson::run(arguments),
            Self::Ptx(arguments) => ptx::run(arguments),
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
    arguments: heat::command::Arguments,
}

/// Shuffle a square image by Arnold's cat map, until it returns. The same as `warplab cat-map`
#[derive(Parser)]
#[command(name = "cuda-cat-map", version, args_override_self = true)]
struct CudaCatMap {
    #[command(flatten)]
    arguments: cat_map::command::Arguments,
}

/// The `warplab` program.
pub fn warplab() -> ExitCode {
    run(parse::<Warplab>().command)
}

/// The `diffusion` program.
pub fn diffusion() -> ExitCode {
    run(Command::Heat(parse::<Diffusion>().arguments))
}

/// The `cuda-cat-map` program.
pub fn cuda_cat_map() -> ExitCode {
    run(Command::CatMap(parse::<CudaCatMap>().arguments))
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

fn run(command: Command) -> ExitCode {
    let outcome = resources::start_threads().and_then(|()| {
        interrupt::clean_up_on_signals();
        command.run()
    });
    outcome.map_or_else(failure::Failure::announce, |()| ExitCode::SUCCESS)
}
