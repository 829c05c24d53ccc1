//! The options that every exercise takes, and the commands that run them all. Heat stands in for any exercise.

mod devices;
#[cfg(unix)]
mod in_place;
#[cfg(target_os = "linux")]
mod limits;
mod long_work;
#[cfg(target_os = "linux")]
mod losses;
mod manual;
mod new;
mod outputs;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod tasks;
#[cfg(unix)]
mod terminal;
mod tools;

use crate::support::command::Folder;

/// A short run on the file that [`small`] holds.
const HEAT: &str = "warplab heat -n2 -d1/30";
const AVERAGES: &str = "average: 111080.246914\naverage absolute difference: 183031.550069\n";

fn small() -> Folder {
    Folder::with("init", "3 3\n1 1 1e6\n")
}
