//! Arnold's cat map, as people meet it.

mod bench;
pub(crate) mod command;
mod compare;
mod destination;
pub(crate) mod panel;
mod periods;
mod pixels;

use warplab_exercises::cat_map::Method;

use crate::cli::choice::choices;

choices!(Method {
    Tuned => "tuned", "The same cost for any K";
    Textbook => "textbook", "One launch that loops K times";
    PerStep => "per-step", "K launches of 32×32 blocks";
});
