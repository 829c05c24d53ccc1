//! What a file says besides its samples, and how much of that another format can hold.

pub mod description;
pub mod exif;
pub mod jpeg;
mod ome;
pub mod png;
mod resolution;

pub use self::resolution::{Resolution, Unit};
use super::codes::*;
use super::tags::{BYTE, Tags};
use crate::files::Format::{self, *};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    /// The EXIF block of a JPEG, PNG or WebP. A TIFF has its EXIF among its `tags`.
    pub exif: Option<Vec<u8>>,
    pub xmp: Option<Vec<u8>>,
    pub resolution: Option<Resolution>,
    pub tags: Tags,
    /// The width, height and channels that `tags` speak of.
    shape: [usize; 3],
    pub parts: Vec<Part>,
    /// The names of what cannot be written again.
    pub left_out: Vec<String>,
}

/// A chunk of a PNG or a segment of a JPEG, which only its own format can hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub format: Format,
    /// The chunk's type, or the segment's marker.
    pub id: Vec<u8>,
    pub data: Vec<u8>,
    pub name: String,
}

/// What a warning calls a TIFF tag.
fn name(tag: u16) -> String {
    match tag {
        _ if is_geographic(tag) => "GeoTIFF tags",
        _ if is_imagej(tag) => "ImageJ's labels and overlays",
        DESCRIPTION => "description",
        _ if exif::holds(tag) => "EXIF",
        COLOUR_MAP => "display table",
        NO_DATA => "no-data value",
        33_628..=33_631 => "MetaMorph tags",
        34_412 => "Zeiss LSM tags",
        37_724 => "Photoshop layers",
        _ => return format!("TIFF tag {tag}"),
    }
    .into()
}

impl Metadata {
    /// From the tags of a TIFF page of this shape.
    pub fn from_tags(mut tags: Tags, shape: [usize; 3]) -> Self {
        let (xmp, resolution) = (tags.bytes(XMP).map(Vec::from), Resolution::from_tags(&tags));
        tags.retain(|tag| !is_structural(tag) && !matches!(tag, XMP | X_RESOLUTION | Y_RESOLUTION | RESOLUTION_UNIT));
        tags.edit(PHOTOSHOP, |resources| Some(jpeg::without_thumbnails(resources)));
        tags.edit(DESCRIPTION, |text| Some(description::for_another_file(text)));
        let mut metadata = Self { xmp, resolution, tags, shape, ..Self::default() };
        // These hold offsets into the old file, or a copy of the old pixels.
        metadata.leave_out(|tag| matches!(tag, 400 | 33_628..=33_631 | 34_362 | 34_412 | 37_724 | 50_740));
        metadata
    }

    /// The tags for a TIFF page, from metadata that is [`for_format`](Self::for_format) TIFF.
    pub fn to_tags(&self) -> Tags {
        let mut tags = self.tags.clone();
        // The specification requires a resolution.
        self.resolution.or(Resolution::from_tags(&tags)).unwrap_or(Resolution::NONE).set_in(&mut tags);
        if let Some(xmp) = &self.xmp {
            tags.push(XMP, BYTE, xmp.clone());
        }
        tags
    }

    fn leave_out(&mut self, is_lost: impl Fn(u16) -> bool) {
        self.left_out.extend(self.tags.list().filter(|&tag| is_lost(tag)).map(name));
        self.tags.retain(|tag| !is_lost(tag));
    }

    /// Keeps only what says how to read the samples: the no-data value, a display table, and ImageJ's axes.
    pub fn strip(&mut self) {
        let mut tags = std::mem::take(&mut self.tags);
        tags.retain(|tag| matches!(tag, NO_DATA | COLOUR_MAP | DESCRIPTION | ORIENTATION));
        tags.edit(DESCRIPTION, description::axes_alone);
        *self = Self { tags, shape: self.shape, ..Self::default() };
    }

    /// Notes that the samples were turned upright from `orientation`. EXIF is mended when it is written.
    pub fn turned_from(&mut self, orientation: u8) {
        self.resolution.iter_mut().filter(|_| orientation >= 5).for_each(Resolution::transpose);
        let Some(xmp) = &mut self.xmp else { return };
        for start in ["tiff:Orientation=\"", "tiff:Orientation='", "<tiff:Orientation>"] {
            let at = memchr::memmem::find(xmp, start.as_bytes()).map(|at| at + start.len());
            at.and_then(|at| xmp.get_mut(at)).into_iter().for_each(|digit| *digit = b'1');
        }
    }

    /// What a file of `format` holds of this, with samples of this width, height and channels. The rest is named in
    /// `left_out`.
    pub fn for_format(&self, format: Format, shape: [usize; 3]) -> Self {
        let mut kept = self.clone();
        if shape != self.shape {
            description::reshape(&mut kept);
            let (is_resized, has_other_bands) = (shape[..2] != self.shape[..2], shape[2] != self.shape[2]);
            kept.leave_out(|tag| is_resized && is_geographic(tag));
            kept.tags.retain(|tag| !(has_other_bands && matches!(tag, 280 | 281 | 301 | 340..=342)));
        }
        kept.exif = kept.exif.map(|block| exif::refreshed(block, shape));
        kept.xmp = kept.xmp.map(without_thumbnails);
        if format == Tiff {
            match kept.exif.take().map(exif::to_tags) {
                Some(Some(tags)) => kept.tags = tags,
                Some(None) => kept.left_out.push("damaged EXIF".into()),
                None => {}
            }
        } else {
            description::remove(&mut kept);
            kept.leave_out(|tag| !exif::holds(tag));
            kept.exif = kept.exif.or_else(|| exif::from_tags(&kept.tags));
        }

        let room = match format {
            Jpeg => jpeg::ROOM,
            Png | Webp | Tiff => usize::MAX,
            _ => 0,
        };
        let lost = [
            ("EXIF", kept.exif.take_if(|exif| exif.len() + jpeg::EXIF.len() > room).is_some()),
            ("XMP", kept.xmp.take_if(|xmp| xmp.len() + jpeg::XMP.len() > room).is_some()),
            ("resolution", kept.resolution.take_if(|resolution| !resolution.fits(format)).is_some()),
        ];
        kept.left_out.extend(lost.into_iter().filter(|(_, is_lost)| *is_lost).map(|(name, _)| name.into()));
        kept.left_out.extend(kept.parts.extract_if(.., |part| part.format != format).map(|part| part.name));
        kept
    }
}

fn without_thumbnails(mut xmp: Vec<u8>) -> Vec<u8> {
    const END: &[u8] = b"</xmp:Thumbnails>";
    if let Some(start) = memchr::memmem::find(&xmp, b"<xmp:Thumbnails>")
        && let Some(length) = memchr::memmem::find(&xmp[start..], END)
    {
        xmp.drain(start..start + length + END.len());
    }
    xmp
}
