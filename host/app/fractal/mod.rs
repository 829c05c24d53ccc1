//! The Mandelbrot and Julia sets, as people meet it.

mod bench;
mod bench_deep;
mod command;
mod job;
pub mod location;
mod notes;
mod outputs;
mod panel;
mod parameters;
mod passes;
mod screen;

pub(crate) use panel::PANEL;
pub(crate) use parameters::{Julia, Parameters};

use warplab_exercises::fractal::Palette;

use crate::cli::choice::choices;

choices!(Palette {
    Dawn => "dawn", "Night blue, white and gold";
    Ember => "ember", "Plum, red and yellow";
    Lagoon => "lagoon", "Deep green, turquoise and sand";
    Orchid => "orchid", "Indigo, pink and mint";
    Gray => "gray" | "grey", "1 − n/N, with no smoothing";
});
