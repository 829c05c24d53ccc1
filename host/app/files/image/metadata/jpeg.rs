//! The segments of a JPEG: its metadata, and the list of its pictures.

use std::ops::Range;

use super::{Metadata, Part, Resolution, Unit};
use crate::files::Format;
use crate::files::image::store::Store;
use crate::files::image::tags::{self, Reader};

/// The most that a segment holds.
pub const ROOM: usize = 65_533;
/// The labels of two kinds of APP1 segment.
pub const EXIF: &[u8] = b"Exif\0\0";
pub const XMP: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
const PHOTOSHOP: &[u8] = b"Photoshop 3.0\0";

/// One picture.
pub struct Segments<'a> {
    /// Each one's marker, offset and data.
    list: Vec<(u8, usize, &'a [u8])>,
    bytes: &'a [u8],
    end: usize,
}

impl<'a> Segments<'a> {
    /// Walks to the end marker, if there is one.
    pub fn of(bytes: &'a [u8]) -> Option<Self> {
        let (mut list, mut at) = (Vec::new(), 0);
        loop {
            at += memchr::memchr(0xff, bytes.get(at..)?)? + 1;
            match *bytes.get(at)? {
                0xd9 => return Some(Self { list, bytes, end: at + 1 }),
                0 | 1 | 0xd0..=0xd8 | 0xff => {}
                marker => {
                    let end = at + 1 + usize::from(u16::from_be_bytes([*bytes.get(at + 1)?, *bytes.get(at + 2)?]));
                    list.push((marker, at + 3, bytes.get(at + 3..end).unwrap_or_default()));
                    at = end;
                }
            }
        }
    }

    /// Where the data of the first segment with `marker` lies.
    pub fn place(&self, marker: u8) -> Option<Range<usize>> {
        self.list.iter().find(|segment| segment.0 == marker).map(|&(_, at, data)| at..at + data.len())
    }

    /// The frame's marker, which names the coding, and its bits, height, width and number of components.
    pub fn frame(&self) -> Option<(u8, [u8; 6])> {
        let is_frame = |marker| matches!(marker, 0xc0..=0xcf) && !matches!(marker, 0xc4 | 0xc8 | 0xcc);
        let &(marker, _, data) = self.list.iter().find(|(marker, ..)| is_frame(*marker))?;
        Some((marker, *data.first_chunk()?))
    }

    /// The further pictures that a Multi-Picture Format segment lists, and what else follows the first, previews aside.
    pub fn others(&self) -> (Vec<Segments<'a>>, Option<&'static str>) {
        let (mut pictures, mut rest, mut end) = (Vec::new(), None, self.end);
        for (kind, start) in self.index().unwrap_or_default() {
            // They follow each other, so no byte is walked twice.
            let Some(other) = self.bytes.get(start..).filter(|_| start >= end).and_then(Segments::of) else { break };
            end = start + other.end;
            let is_map = |&(_, _, data): &(u8, usize, &[u8])| memchr::memmem::find(data, b"hdr-gain-map").is_some();
            let is_alike =
                other.frame().map(|it| it.1) == self.frame().map(|it| it.1) && !other.list.iter().any(is_map);
            match kind {
                1 => {}
                2 | 3 => pictures.push(other),
                0 if is_alike => pictures.push(other),
                _ => rest = Some("gain map or depth map"),
            }
        }
        let has_trailer = self.bytes[end..].iter().any(|byte| !matches!(byte, 0 | 0xff));
        (pictures, rest.or(has_trailer.then_some("data after the image")))
    }

    /// The class and the offset of each listed picture but the first.
    fn index(&self) -> Option<Vec<(u64, usize)>> {
        const ENTRIES: u16 = 0xb002;
        let &(_, at, data) =
            self.list.iter().find(|(marker, _, data)| *marker == 0xe2 && data.starts_with(b"MPF\0"))?;
        let reader = Reader::new(Store::in_memory("MPF", data[4..].into())).ok()?;
        let (tags, _) = reader.tags(reader.first, |tag| tag == ENTRIES).ok()?;
        let number = |bytes| tags::to_number(bytes, reader.big_endian);
        let entries = tags.bytes(ENTRIES)?.chunks_exact(16).skip(1);
        Some(entries.map(|it| (number(&it[..4]) >> 16 & 0xff, at + 4 + number(&it[8..12]) as usize)).collect())
    }

    pub fn bytes(&self) -> &'a [u8] {
        &self.bytes[..self.end]
    }

    pub fn metadata(&self) -> Metadata {
        let mut metadata = Metadata::default();
        for &(marker, _, data) in &self.list {
            let part = |name: &str, data| Part { format: Format::Jpeg, id: vec![marker], data, name: name.into() };
            match (marker, data) {
                (0xe0, &[b'J', b'F', b'I', b'F', 0, _, _, unit @ 0..=2, a, b, c, d, ..]) => {
                    let pixels = [[a, b], [c, d]].map(|bytes| u16::from_be_bytes(bytes).into());
                    let unit = [Unit::None, Unit::Inch, Unit::Centimetre][usize::from(unit)];
                    metadata.resolution = Resolution::new(pixels, 1, unit);
                }
                (0xe1, _) if data.starts_with(EXIF) && metadata.exif.is_none() => {
                    metadata.exif = Some(data[EXIF.len()..].into());
                }
                (0xe1, _) if data.starts_with(XMP) && metadata.xmp.is_none() => {
                    metadata.xmp = Some(data[XMP.len()..].into());
                }
                (0xed, _) if data.starts_with(PHOTOSHOP) => {
                    let resources = without_thumbnails(&data[PHOTOSHOP.len()..]);
                    metadata.parts.push(part("IPTC", [PHOTOSHOP, &resources].concat()));
                }
                (0xfe, _) => metadata.parts.push(part("comment", data.into())),
                // A thumbnail, the ICC profile, the list of pictures, and Adobe's note on the coding.
                (0xe0 | 0xee, _) => {}
                (0xe2, _) if data.starts_with(b"ICC_PROFILE\0") || data.starts_with(b"MPF\0") => {}
                // Others may hold the old picture, as extended XMP does, or vouch for it.
                (0xe1..=0xef, _) => metadata.left_out.push(format!("APP{} segment", marker - 0xe0)),
                _ => {}
            }
        }
        metadata
    }
}

/// The segments that hold `metadata`, but for its resolution.
pub fn encode(metadata: &Metadata) -> Vec<u8> {
    let labelled = [(EXIF, &metadata.exif), (XMP, &metadata.xmp)];
    let labelled = labelled.into_iter().filter_map(|(label, data)| Some((0xe1, [label, data.as_ref()?].concat())));
    let segments = labelled.chain(metadata.parts.iter().map(|part| (part.id[0], part.data.clone())));
    let framed =
        |(marker, data): (u8, Vec<u8>)| [&[0xff, marker], &(data.len() as u16 + 2).to_be_bytes(), &data[..]].concat();
    segments.flat_map(framed).collect()
}

/// Each of Photoshop's resources has a signature, a number, a name and its data, the last two padded to even lengths.
pub fn without_thumbnails(mut resources: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    while let &[b'8', b'B', b'I', b'M', high, low, name, ..] = resources {
        let at = 6 + (usize::from(name) + 1).next_multiple_of(2);
        let Some(length) = resources.get(at..at + 4).map(|bytes| tags::to_number(bytes, true) as usize) else { break };
        let resource;
        (resource, resources) = resources.split_at(resources.len().min(at + 4 + length.next_multiple_of(2)));
        if !matches!(u16::from_be_bytes([high, low]), 1033 | 1036) {
            kept.extend(resource);
        }
    }
    kept.extend(resources);
    kept
}
