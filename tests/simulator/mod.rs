//! The simulator's checks and profile, and the primitives that it shares with a GPU.

mod arguments;
mod checks;
mod language;
mod launchers;
mod lessons;
mod maths;
mod nested;
mod nested_faults;
mod ordering;
mod primitives;
mod profile;
mod races;
mod together;
mod waiting;

use warplab::device::{Error, Fault, FaultKind, Result};

/// The fault that `outcome` must be.
#[track_caller]
fn fault<T>(outcome: Result<T>) -> Fault {
    match outcome {
        Err(Error::Fault(fault)) => *fault,
        Err(other) => panic!("expected a fault, not: {other}"),
        Ok(_) => panic!("expected a fault, but there was none"),
    }
}

/// The fault, which must be of `kind` and have as witnesses the lines of the caller's `source` that end in the `marks`.
#[track_caller]
fn marked_fault<T>(source: &str, outcome: Result<T>, kind: FaultKind, marks: &[&str]) -> Fault {
    let line = |mark| (1..).zip(source.lines()).find(|(_, line)| line.ends_with(&format!(" // ({mark})"))).unwrap().0;
    let (fault, file) = (fault(outcome), std::panic::Location::caller().file());
    let found: Vec<_> = fault.witnesses.iter().map(|witness| (&*witness.file, witness.line)).collect();
    assert_eq!((fault.kind, found), (kind, marks.iter().map(|mark| (file, line(mark))).collect()), "{fault}");
    fault
}
