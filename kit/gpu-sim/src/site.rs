//! Small numbers for the places in the source that touch memory, so that shadow memory can afford to keep them.

use std::collections::HashMap;
use std::panic::Location;

/// A place in a kernel's source.
pub type Place = &'static Location<'static>;

/// What an access does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An indivisible load and store.
    Atomic,
}

impl Action {
    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
            Self::Atomic => "atomically updates",
        }
    }
}

/// A place's number, with the action in its two low bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site(u16);

impl Site {
    #[inline]
    pub fn action(self) -> Action {
        match self.0 & 3 {
            0 => Action::Read,
            1 => Action::Write,
            _ => Action::Atomic,
        }
    }
}

const RECENT: usize = 256;
const MAX_PLACES: usize = 1 << 14;

pub struct Sites {
    places: Vec<Place>,
    numbers: HashMap<Place, u16>,
    /// A direct-mapped cache in front of `numbers`, keyed by the address of the place.
    recent: [(usize, u16); RECENT],
}

impl Default for Sites {
    fn default() -> Self {
        Self { places: Vec::new(), numbers: HashMap::new(), recent: [(0, 0); RECENT] }
    }
}

impl Sites {
    #[inline]
    pub fn site(&mut self, place: Place, action: Action) -> Site {
        Site(self.number(place) << 2 | action as u16)
    }

    /// Places are numbered from 0, as they are first seen.
    #[inline]
    pub fn number(&mut self, place: Place) -> u16 {
        let key = std::ptr::from_ref(place).addr();
        let line = key / align_of::<Location>() % RECENT;
        if self.recent[line].0 != key {
            self.recent[line] = (key, self.look_up(place));
        }
        self.recent[line].1
    }

    pub fn place(&self, site: Site) -> Place {
        self.places[usize::from(site.0 >> 2)]
    }

    #[cold]
    fn look_up(&mut self, place: Place) -> u16 {
        *self.numbers.entry(place).or_insert_with(|| {
            assert!(self.places.len() < MAX_PLACES, "the simulator follows at most {MAX_PLACES} places in the source");
            self.places.push(place);
            (self.places.len() - 1) as u16
        })
    }
}
