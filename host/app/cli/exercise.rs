//! What the command line knows of an exercise, and the list of them.

use clap::{Args, Subcommand};

use super::bench::Bench;
use super::command_line::CommandLine;
use super::failure::Outcome;
use super::gallery::Gallery;
use super::options::{KernelChoice, Options};

/// An exercise's parameters. Its command parses them, its panel reads them from a request, and its gallery spells them
/// out.
pub trait Exercise: Args {
    /// The subcommand.
    const NAME: &str;
    /// Its line in `--help`.
    const ABOUT: &str;
    type Kernel: KernelChoice;

    /// The words for the parameters that a panel or the gallery sets. The caller adds the input and the output.
    fn command_line(&self) -> CommandLine;

    fn gallery(gallery: &Gallery) -> Outcome;

    fn run(self, options: Options<Self::Kernel>) -> Outcome;

    fn bench(bench: &mut Bench) -> Outcome;
}

#[derive(Args)]
pub struct Arguments<E: Exercise> {
    #[command(flatten)]
    parameters: E,
    #[command(flatten)]
    options: Options<E::Kernel>,
}

impl<E: Exercise> Arguments<E> {
    pub fn run(self) -> Outcome {
        self.parameters.run(self.options)
    }
}

/// An exercise without its type, for the commands that go through them all.
pub struct Entry {
    pub name: &'static str,
    pub gallery: fn(&Gallery) -> Outcome,
    pub bench: fn(&mut Bench) -> Outcome,
}

macro_rules! exercises {
    ($($variant:ident($type:ty),)*) => {
        pub const EXERCISES: &[Entry] =
            &[$(Entry { name: <$type>::NAME, gallery: <$type>::gallery, bench: <$type>::bench }),*];

        #[derive(Subcommand)]
        pub enum Command {
            $(#[command(name = <$type>::NAME, about = <$type>::ABOUT)] $variant(Box<Arguments<$type>>),)*
        }

        impl Command {
            pub fn run(self) -> Outcome {
                match self {
                    $(Self::$variant(arguments) => arguments.run(),)*
                }
            }
        }
    };
}

exercises! {
    Heat(crate::heat::Parameters),
    Diffuse(crate::diffuse::Parameters),
    Gaussian(crate::gaussian::Parameters),
    CatMap(crate::cat_map::Parameters),
    Mandelbrot(crate::fractal::Parameters),
    Julia(crate::fractal::Julia),
    Raytrace(crate::raytrace::Parameters),
}
