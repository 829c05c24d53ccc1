//! Small numbers for the places in a kernel's source, so that shadow memory can afford to keep them.

use std::collections::{BTreeSet, HashMap};
use std::panic::Location;
use std::sync::{Mutex, PoisonError};

use crate::fault::{Fault, FaultKind};
use crate::machine::stop;

/// A line of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    /// The file that the kernel was written in.
    pub file: &'static str,
    /// The line in it.
    pub line: u32,
    /// The line of the PTX, if that is what runs.
    pub ptx_line: Option<u32>,
}

impl From<&'static Location<'static>> for Source {
    fn from(location: &'static Location<'static>) -> Self {
        Self { file: location.file(), line: location.line(), ptx_line: None }
    }
}

/// The number of a call or an instruction in a kernel, on one simulator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place(pub(crate) u32);

/// A copy of `text` that lasts, for the name of a kernel or a file. Each text is kept once.
pub fn intern(text: &str) -> &'static str {
    static KEPT: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.get(text).copied().unwrap_or_else(|| {
        let copy = &*text.to_owned().leak();
        kept.insert(copy);
        copy
    })
}

/// What an access does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An indivisible load and store.
    Atomic,
    /// A load that may race with other atomics.
    AtomicRead,
    /// A store that may race with other atomics.
    AtomicWrite,
}

impl Action {
    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
            Self::Atomic => "atomically updates",
            Self::AtomicRead => "atomically reads",
            Self::AtomicWrite => "atomically writes",
        }
    }

    #[inline]
    pub(crate) fn reads(self) -> bool {
        !matches!(self, Self::Write | Self::AtomicWrite)
    }

    #[inline]
    pub(crate) fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicRead)
    }
}

/// What a [`Stamp`](crate::clock::Stamp) has room for.
const MAX_PLACES: usize = 1 << 19;
const RECENT: usize = 256;

pub struct Sites {
    sources: Vec<Source>,
    /// By source and column.
    places: HashMap<(Source, u32), Place>,
    /// A direct-mapped cache in front of `places`, keyed by the address of a Rust location.
    recent: [(usize, Place); RECENT],
}

impl Default for Sites {
    fn default() -> Self {
        Self { sources: Vec::new(), places: HashMap::new(), recent: [(0, Place(0)); RECENT] }
    }
}

impl Sites {
    #[inline]
    pub fn locate(&mut self, location: &'static Location<'static>) -> Place {
        let key = std::ptr::from_ref(location).addr();
        let line = key / align_of::<Location>() % RECENT;
        if self.recent[line].0 != key {
            self.recent[line] = (key, self.place(location.into(), location.column()));
        }
        self.recent[line].1
    }

    /// Places are numbered from 0, as they are first seen.
    #[cold]
    pub fn place(&mut self, source: Source, column: u32) -> Place {
        *self.places.entry((source, column)).or_insert_with(|| {
            if self.sources.len() == MAX_PLACES {
                let what = format!("the simulator follows at most {MAX_PLACES} places in the source");
                stop(Fault::new(FaultKind::Limit, None, what, Vec::new()));
            }
            self.sources.push(source);
            Place(self.sources.len() as u32 - 1)
        })
    }

    pub fn source(&self, place: Place) -> Source {
        self.sources[place.0 as usize]
    }
}
