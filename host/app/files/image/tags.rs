//! Image file directories (IFDs), the lists of tags that TIFF, EXIF and MPF are made of.
//!
//! A value stays the bytes that its file had, in that file's byte order, so that a tag unknown here travels unharmed.

use warplab_exercises::Result;

use super::store::Store;

/// Types of value.
pub const BYTE: u16 = 1;
pub const ASCII: u16 = 2;
pub const SHORT: u16 = 3;
pub const LONG: u16 = 4;
pub const RATIONAL: u16 = 5;
pub const UNDEFINED: u16 = 7;
pub const LONG8: u16 = 16;

/// Tags whose value is a further directory.
pub const EXIF: u16 = 34_665;
pub const GPS: u16 = 34_853;
const INTEROPERABILITY: u16 = 40_965;

/// The bytes of one value of a type.
fn size(kind: u16) -> Option<u64> {
    match kind {
        1 | 2 | 6 | 7 | 129 => Some(1),
        3 | 8 => Some(2),
        4 | 9 | 11 | 13 => Some(4),
        5 | 10 | 12 | 16..=18 => Some(8),
        _ => None,
    }
}

pub fn to_number(bytes: &[u8], big_endian: bool) -> u64 {
    let push = |sum, &byte| sum << 8 | u64::from(byte);
    if big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
}

pub fn to_bytes(number: u64, size: usize, big_endian: bool) -> impl Iterator<Item = u8> {
    (0..size).map(move |place| (number >> (8 * if big_endian { size - 1 - place } else { place })) as u8)
}

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Plain(u16, Vec<u8>),
    Directory(Tags),
}

/// A directory with its values. Of a tag that is given twice, the first counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags {
    pub big_endian: bool,
    entries: Vec<(u16, Value)>,
}

impl Tags {
    pub fn list(&self) -> impl Iterator<Item = u16> {
        self.entries.iter().map(|(tag, _)| *tag)
    }

    pub fn has(&self, tag: u16) -> bool {
        self.list().any(|other| other == tag)
    }

    fn all(&self, tag: u16) -> impl Iterator<Item = (u16, &[u8])> {
        self.entries.iter().filter_map(move |entry| match entry {
            (other, Value::Plain(kind, bytes)) if *other == tag => Some((*kind, &bytes[..])),
            _ => None,
        })
    }

    pub fn bytes(&self, tag: u16) -> Option<&[u8]> {
        self.all(tag).next().map(|(_, bytes)| bytes)
    }

    /// Each text that is given for `tag`.
    pub fn texts(&self, tag: u16) -> impl Iterator<Item = String> {
        self.all(tag).map(|(_, bytes)| String::from_utf8_lossy(bytes).trim_end_matches('\0').into())
    }

    /// Whole numbers. A fraction gives two.
    pub fn numbers(&self, tag: u16) -> Vec<u64> {
        let Some((kind, bytes)) = self.all(tag).next() else { return Vec::new() };
        let size = if kind == RATIONAL { 4 } else { size(kind).unwrap_or(1) };
        bytes.chunks(size as usize).map(|bytes| to_number(bytes, self.big_endian)).collect()
    }

    pub fn number(&self, tag: u16) -> Option<u64> {
        self.numbers(tag).first().copied()
    }

    pub fn retain(&mut self, keep: impl Fn(u16) -> bool) {
        self.entries.retain(|(tag, _)| keep(*tag));
    }

    /// Adds a value, even if its tag has one.
    pub fn push(&mut self, tag: u16, kind: u16, bytes: Vec<u8>) {
        self.entries.push((tag, Value::Plain(kind, bytes)));
    }

    pub fn set(&mut self, tag: u16, kind: u16, numbers: &[u64]) {
        let size = if kind == RATIONAL { 4 } else { size(kind).unwrap_or(1) };
        let bytes = numbers.iter().flat_map(|&number| to_bytes(number, size as usize, self.big_endian)).collect();
        self.retain(|other| other != tag);
        self.push(tag, kind, bytes);
    }

    /// Changes each value of `tag`, and drops those for which `change` gives nothing.
    pub fn edit(&mut self, tag: u16, mut change: impl FnMut(&[u8]) -> Option<Vec<u8>>) {
        self.entries.retain_mut(|entry| match entry {
            (other, Value::Plain(_, bytes)) if *other == tag => change(bytes).map(|new| *bytes = new).is_some(),
            _ => true,
        });
    }

    /// Takes over the tags that are `wanted` and missing here, from a directory of the same file.
    pub fn inherit(&mut self, from: &Self, wanted: impl Fn(u16) -> bool) {
        let missing: Vec<_> = from.entries.iter().filter(|(tag, _)| wanted(*tag) && !self.has(*tag)).cloned().collect();
        self.entries.extend(missing);
    }

    /// The start of a file whose first directory is at `first`. A BigTIFF has offsets of 8 bytes.
    pub fn header(&self, big: bool, first: u64) -> Vec<u8> {
        let fields: &[_] = if big { &[(43, 2), (8, 2), (0, 2), (first, 8)] } else { &[(42, 2), (first, 4)] };
        let fields = fields.iter().flat_map(|&(number, size)| to_bytes(number, size, self.big_endian));
        [if self.big_endian { b'M' } else { b'I' }; 2].into_iter().chain(fields).collect()
    }

    /// The directory and its values, for the even offset `at`. If it `is_followed`, the next comes right after them.
    pub fn encode(&self, at: u64, big: bool, is_followed: bool) -> Vec<u8> {
        let (word, counter) = if big { (8, 8) } else { (4, 2) };
        let field = |number, size| to_bytes(number, size, self.big_endian);
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|(tag, _)| *tag);
        let start = at + (counter + entries.len() * (4 + 2 * word) + word) as u64;
        let (mut list, mut values): (Vec<u8>, Vec<u8>) = (field(entries.len() as u64, counter).collect(), Vec::new());
        for (tag, value) in entries {
            let place = start + values.len() as u64;
            let mut inline: Vec<u8> = field(place, word).collect();
            let (kind, count) = match value {
                Value::Directory(tags) => {
                    values.extend(tags.encode(place, big, false));
                    (if big { LONG8 } else { LONG }, 1)
                }
                Value::Plain(kind, bytes) => {
                    if bytes.len() > word {
                        values.extend(bytes);
                    } else {
                        inline.clone_from(bytes);
                    }
                    (*kind, bytes.len() as u64 / size(*kind).unwrap_or(1))
                }
            };
            inline.resize(word, 0);
            values.resize(values.len().next_multiple_of(2), 0);
            list.extend(field((*tag).into(), 2).chain(field(kind.into(), 2)).chain(field(count, word)).chain(inline));
        }
        list.extend(field(if is_followed { start + values.len() as u64 } else { 0 }, word));
        list.extend(values);
        list
    }
}

/// A tag, and where its value lies.
pub struct Entry {
    pub tag: u16,
    pub kind: u16,
    pub count: u64,
    pub at: u64,
    pub length: u64,
    /// The value, if that is one whole number.
    pub number: Option<u64>,
}

/// A directory without its values.
pub struct Directory {
    pub entries: Vec<Entry>,
    /// The offset of the next directory, and where that is stored.
    pub next: u64,
    pub next_at: u64,
}

impl Directory {
    pub fn entry(&self, tag: u16) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.tag == tag)
    }

    pub fn number(&self, tag: u16) -> Option<u64> {
        self.entry(tag)?.number
    }
}

/// A file of directories.
pub struct Reader {
    pub store: Store,
    pub big_endian: bool,
    pub big: bool,
    pub first: u64,
}

impl Reader {
    pub fn new(store: Store) -> Result<Self> {
        let head = store.read(0, 8)?;
        let big_endian = head[0] == b'M';
        let (big, first) = match to_number(&head[2..4], big_endian) {
            42 => (false, to_number(&head[4..], big_endian)),
            43 => (true, to_number(&store.read(8, 8)?, big_endian)),
            _ => return Err(store.damaged("it has no TIFF header")),
        };
        Ok(Self { store, big_endian, big, first })
    }

    pub fn directory(&self, at: u64) -> Result<Directory> {
        /// As many as libtiff takes.
        const MOST_TAGS: u64 = 4096;
        let (word, counter) = if self.big { (8, 8) } else { (4, 2) };
        let number = |bytes: &[u8]| to_number(bytes, self.big_endian);
        let count = number(&self.store.read(at, counter)?);
        if count > MOST_TAGS {
            return Err(self.store.damaged(format!("a directory claims {count} tags")));
        }
        // An entry is a tag, a type, a count, and the value or its offset.
        let (start, stride) = (at + counter, 4 + 2 * word);
        let bytes = self.store.read(start, count * stride as u64 + word as u64)?;
        let entries = bytes.chunks_exact(stride).zip((start..).step_by(stride)).filter_map(|(entry, place)| {
            let (tag, kind) = (number(&entry[..2]) as u16, number(&entry[2..4]) as u16);
            let (count, value) = (number(&entry[4..4 + word]), &entry[4 + word..]);
            // The specification has readers skip a type that they do not know.
            let length = size(kind)?.saturating_mul(count);
            let inline = value.get(..length as usize);
            let at = if inline.is_some() { place + 4 + word as u64 } else { number(value) };
            Some(Entry { tag, kind, count, at, length, number: inline.filter(|_| count == 1).map(number) })
        });
        let next_at = start + count * stride as u64;
        Ok(Directory { entries: entries.collect(), next: number(&bytes[bytes.len() - word..]), next_at })
    }

    /// The values that are `wanted` of a directory, and the tags of those that lie outside the file.
    pub fn tags(&self, at: u64, wanted: impl Fn(u16) -> bool) -> Result<(Tags, Vec<u16>)> {
        // Many tags could each point to all of the file.
        let (mut unreadable, mut budget) = (Vec::new(), 2 * self.store.length);
        Ok((self.values(at, &wanted, 2, &mut budget, &mut unreadable)?, unreadable))
    }

    fn values(
        &self,
        at: u64,
        wanted: &dyn Fn(u16) -> bool,
        depth: u8,
        budget: &mut u64,
        unreadable: &mut Vec<u16>,
    ) -> Result<Tags> {
        let mut tags = Tags { big_endian: self.big_endian, entries: Vec::new() };
        for entry in self.directory(at)?.entries.iter().filter(|entry| wanted(entry.tag)) {
            let value = match entry.tag {
                EXIF | GPS | INTEROPERABILITY if tags.has(entry.tag) => continue,
                EXIF | GPS | INTEROPERABILITY => (entry.number.filter(|_| depth > 0))
                    .and_then(|at| self.values(at, &|_| true, depth - 1, budget, unreadable).ok())
                    .map(Value::Directory),
                _ if entry.length > *budget => None,
                _ => self.store.read(entry.at, entry.length).ok().map(|bytes| {
                    *budget -= entry.length;
                    Value::Plain(entry.kind, bytes)
                }),
            };
            match value {
                Some(value) => tags.entries.push((entry.tag, value)),
                None => unreadable.push(entry.tag),
            }
        }
        Ok(tags)
    }
}
