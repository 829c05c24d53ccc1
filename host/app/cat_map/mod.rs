//! Arnold's cat map, as people meet it.

mod bench;
mod command;
mod compare;
mod destination;
mod panel;
mod parameters;
mod periods;
mod pixels;
mod stack;

pub use panel::PANEL;
pub use parameters::Parameters;

use warplab_exercises::cat_map::Method;

use crate::cli::choice::choices;

choices!(Method {
    Tuned => "tuned", "The same cost for any K";
    Textbook => "textbook", "One launch that loops K times";
    PerStep => "per-step", "K launches of 32×32 blocks";
});
