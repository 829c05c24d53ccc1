//! The simulator's checks and profile, and the primitives that it shares with a GPU.

mod arguments;
mod checks;
mod language;
mod lessons;
mod maths;
mod nested;
mod nested_faults;
mod primitives;
mod profile;
mod races;

use warplab::device::{Error, Fault, Result};

/// The fault that `outcome` must be.
#[track_caller]
fn fault<T>(outcome: Result<T>) -> Fault {
    match outcome {
        Err(Error::Fault(fault)) => *fault,
        Err(other) => panic!("expected a fault, not: {other}"),
        Ok(_) => panic!("expected a fault, but there was none"),
    }
}
