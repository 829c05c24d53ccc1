//! What an image's file would lose if it were written anew.

use std::path::Path;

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
        if self.about.pages > 1 {
            return Ok(Some("--page drops its other pages".into()));
        }
        let shape = [self.width(), self.height(), self.channels()];
        let bytes = || Source::open(path).and_then(File::load).map(|file| file.bytes);
        let part = match format {
            Format::Jpeg => return Ok(Some(format!("{format} is lossy"))),
            Format::Npy => return npy::loss_in_rewriting(path, None),
            _ if format == Format::Gif || self.about.storage.indexed => Some(PALETTE.into()),
            Format::Png | Format::Tiff | Format::Webp => None,
            Format::Bmp => in_bmp(&bytes()?),
            _ => pnm::unwritten_part(&bytes()?),
        };
        let part = part.or(self.about.metadata_for(&target, shape).left_out.into_iter().next());
        Ok(part.map(|part| format!("its {part} would be lost")))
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
        (is_calibrated, "colour space"),
        (bytes.len() > length as usize, TRAILER),
    ];
    parts.into_iter().find(|(has, _)| *has).map(|(_, part)| part.into())
}
