//! What an image's file would lose if it were written anew.
//!
//! Each format has a list of the parts that our writer makes again. Any other part counts as lost, known or not.

use std::io::Cursor;
use std::path::Path;

use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use warplab_exercises::Result;

use super::file::File;
use super::pnm;
use super::stored::Image;
use crate::files::npy::{self, Samples};
use crate::files::{Format, Source};

impl Image {
    /// The first thing that the file `path`, which this image was read from, would lose if samples of the same type
    /// and shape were written over it.
    pub(crate) fn loss_in_rewriting(&self, path: &Path) -> Result<Option<String>> {
        let (format, target) = (self.format(), self.target(Format::of(path)?)?);
        if let Some(note) = self.notes().first().or(target.notes.first()) {
            return Ok(Some(note.clone()));
        }
        if target.format != format {
            return Ok(Some(format!("the file is {format} inside, and would become {}", target.format)));
        }
        let space: &[u8] = if target.colours == 1 { b"GRAY" } else { b"RGB " };
        if self.about.profile.as_ref().is_some_and(|profile| profile.get(16..20) != Some(space)) {
            return Ok(Some("its ICC colour profile would be lost".into()));
        }
        let find: fn(&[u8]) -> Option<String> = match format {
            Format::Jpeg => return Ok(Some(format!("{format} is lossy"))),
            Format::Npy => return npy::loss_in_rewriting(path, None),
            Format::Gif => |_| Some(PALETTE.into()),
            Format::Png => in_png,
            Format::Tiff => in_tiff,
            Format::Bmp => in_bmp,
            Format::Webp => in_webp,
            _ => pnm::unwritten_part,
        };
        Ok(find(&File::load(Source::open(path)?)?.bytes).map(|part| format!("its {part} would be lost")))
    }

    /// What the way through a [`Working`](super::Working) copy loses besides.
    pub(crate) fn loss_in_filtering(&self, gray: bool) -> Option<&'static str> {
        use Samples::*;
        match self.samples {
            _ if gray && self.channels() - self.about.alpha.channels() > 1 => Some("--gray drops its colours"),
            U32(_) | U64(_) | I32(_) | I64(_) | F64(_) => Some("a filter works in f32, which has fewer digits than it"),
            _ => None,
        }
    }
}

/// The indices are often the data, as in a map of labels.
const PALETTE: &str = "palette";
const TRAILER: &str = "data after the image";

fn chunk(name: &[u8]) -> String {
    format!("{} chunk", name.trim_ascii().escape_ascii())
}

/// After the signature, each chunk has a length, a name, its data and a checksum.
fn in_png(bytes: &[u8]) -> Option<String> {
    let mut rest = bytes.get(8..).unwrap_or_default();
    while let Some((&[a, b, c, d, ref name @ ..], data)) = rest.split_first_chunk::<8>() {
        rest = data.get(u32::from_be_bytes([a, b, c, d]) as usize + 4..).unwrap_or_default();
        match name {
            b"IEND" => break,
            // A transparent colour becomes alpha.
            b"IHDR" | b"IDAT" | b"iCCP" | b"tRNS" => {}
            b"PLTE" => return Some(PALETTE.into()),
            _ => return Some(chunk(name)),
        }
    }
    (!rest.is_empty()).then(|| TRAILER.into())
}

/// After the RIFF header, each chunk has a name, a length and its data, padded to an even length.
fn in_webp(bytes: &[u8]) -> Option<String> {
    let mut rest = bytes.get(12..).unwrap_or_default();
    while let Some((&[ref name @ .., a, b, c, d], data)) = rest.split_first_chunk::<8>() {
        if !matches!(name, b"VP8 " | b"VP8L" | b"VP8X" | b"ALPH" | b"ICCP") {
            return Some(chunk(name));
        }
        rest = data.get((u32::from_le_bytes([a, b, c, d]) as usize).next_multiple_of(2)..).unwrap_or_default();
    }
    (!rest.is_empty()).then(|| TRAILER.into())
}

fn in_bmp(bytes: &[u8]) -> Option<String> {
    let field = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&it| u32::from_le_bytes(it));
    let (length, header, bits, compression) = (field(2), field(14), field(28) & 0xffff, field(30));
    // With bit fields, a colour can have more than our 8 bits.
    let is_deep = compression == 3 && [54, 58, 62].iter().any(|&mask| field(mask).count_ones() > 8);
    // Longer headers name a colour space. Ours is sRGB, or the system's.
    let is_calibrated = header >= 108 && !matches!(&field(70).to_be_bytes(), b"sRGB" | b"Win ");
    let parts = [
        (header < 40, "OS/2 header"),
        (bits <= 8, PALETTE),
        (is_deep, "depth"),
        (field(38) != 0 || field(42) != 0, "resolution"),
        (is_calibrated, "colour space"),
        (bytes.len() > length as usize, TRAILER),
    ];
    parts.into_iter().find(|(has, _)| *has).map(|(_, part)| part.into())
}

fn in_tiff(bytes: &[u8]) -> Option<String> {
    let unreadable = || Some("unreadable tags".into());
    let Ok(mut decoder) = Decoder::new(Cursor::new(bytes)) else { return unreadable() };
    decoder.tag_iter().find_map(|entry| {
        let Ok((tag, value)) = entry else { return unreadable() };
        match (tag.to_u16(), value) {
            // Where zero is white, reading inverts the values.
            (262, Value::Short(0)) => Some("inverted grey scale".into()),
            // The size, the samples' type and meaning, the orientation and the ICC profile.
            (256..=258 | 262 | 274 | 277 | 338 | 339 | 34_675, _) => None,
            // How the samples are compressed, and laid out in strips, tiles and planes.
            (259 | 273 | 278 | 279 | 284 | 317 | 322..=325 | 347, _) => None,
            // What says nothing: an ordinary page, and a resolution of 1 in no unit.
            (254, Value::Unsigned(0)) | (282 | 283, Value::Rational(1, 1)) | (296, Value::Short(1)) => None,
            (320, _) => Some(PALETTE.into()),
            (282 | 283 | 296, _) => Some("resolution".into()),
            (number, _) => Some(format!("TIFF tag {number}")),
        }
    })
}
