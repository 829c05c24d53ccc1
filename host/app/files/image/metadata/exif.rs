//! EXIF, which is a small TIFF without an image.

use crate::files::image::codes::*;
use crate::files::image::store::Store;
use crate::files::image::tags::{self, Directory, EXIF, GPS, Reader, Tags};

const PIXELS_ACROSS: u16 = 40_962;
const PIXELS_DOWN: u16 = 40_963;

/// Whether the first directory of EXIF has a place for a TIFF's tag.
pub fn holds(tag: u16) -> bool {
    matches!(tag, 269..=272 | ORIENTATION | 305 | 306 | 315 | 316 | 318 | 319 | 33_432 | EXIF | GPS | 40_091..=40_095)
}

fn reader(block: Vec<u8>) -> Option<Reader> {
    Reader::new(Store::in_memory("EXIF", block)).ok().filter(|reader| !reader.big)
}

/// Some writers of PNG and WebP keep JPEG's label in front.
pub fn unlabelled(block: &[u8]) -> Vec<u8> {
    block.strip_prefix(super::jpeg::EXIF).unwrap_or(block).into()
}

pub fn orientation(block: &[u8]) -> Option<u8> {
    let reader = reader(block.into())?;
    reader.directory(reader.first).ok()?.number(ORIENTATION)?.try_into().ok()
}

pub fn to_tags(block: Vec<u8>) -> Option<Tags> {
    let reader = reader(block)?;
    let wanted = |tag| !is_structural(tag) && !matches!(tag, XMP | ICC_PROFILE);
    reader.tags(reader.first, wanted).ok().map(|(tags, _)| tags)
}

pub fn from_tags(tags: &Tags) -> Option<Vec<u8>> {
    tags.list().next().map(|_| [tags.header(false, 8), tags.encode(8, false, false)].concat())
}

/// The block for an upright image of this shape, without its thumbnail. Nothing moves, since a maker's note holds
/// offsets that only its maker knows.
pub fn refreshed(mut block: Vec<u8>, [width, height, _]: [usize; 3]) -> Vec<u8> {
    let Some(reader) = reader(block.clone()) else { return block };
    let Ok(first) = reader.directory(reader.first) else { return block };
    let mut set = |directory: &Directory, tag, value: usize| {
        if let Some(entry) = directory.entry(tag).filter(|entry| entry.number.is_some()) {
            let bytes = tags::to_bytes(value as u64, entry.length as usize, reader.big_endian);
            block[entry.at as usize..].iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte);
        }
    };
    [(ORIENTATION, 1), (WIDTH, width), (HEIGHT, height)].into_iter().for_each(|(tag, value)| set(&first, tag, value));
    if let Some(details) = first.number(EXIF).and_then(|at| reader.directory(at).ok()) {
        set(&details, PIXELS_ACROSS, width);
        set(&details, PIXELS_DOWN, height);
    }

    // The second directory is the thumbnail's. It is unlinked, and its picture is wiped: it shows what a blur hides.
    block[first.next_at as usize..][..4].fill(0);
    let Some(second) = Some(first.next).filter(|&at| at != 0).and_then(|at| reader.directory(at).ok()) else {
        return block;
    };
    for (start, length) in [(THUMBNAIL, THUMBNAIL_BYTES), (STRIP_OFFSETS, STRIP_BYTES)] {
        let Some((start, length)) = second.number(start).zip(second.number(length)) else { continue };
        let (start, end) = (start as usize, start.saturating_add(length) as usize);
        if start > first.next_at as usize && end >= block.len() {
            block.truncate(start);
        } else if let Some(picture) = block.get_mut(start..end).filter(|_| start >= 8) {
            picture.fill(0);
        }
    }
    block
}
