//! Heat, as people meet it.

mod bench;
mod brush;
mod command;
pub mod init;
mod panel;
mod parameters;
mod start;

pub(crate) use panel::PANEL;
pub(crate) use parameters::Parameters;
use warplab_exercises::heat::Method;

use crate::cli::choice::choices;

choices!(Method {
    Tuned => "tuned", "The fastest that takes every step";
    Tiled => "tiled", "A few steps at a time, on a tile in shared memory";
    Textbook => "textbook", "As a course teaches it";
    Spectral => "spectral", "The result of the steps without taking them";
} also on the CPU: Spectral);
