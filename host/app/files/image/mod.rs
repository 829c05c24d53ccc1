//! Image files. An [`Image`] holds a file's exact samples, and a [`Working`] copy holds them as floats for filtering.

mod bits;
mod decode;
mod encode;
mod estimate;
mod orient;
mod pnm;
mod preview;
mod rewrite;
mod target;
mod tiff;
mod values;
mod working;

use std::mem::discriminant;
use std::path::Path;

pub(crate) use self::estimate::promised_samples;
pub use self::estimate::promised_samples_in;
use self::target::Target;
pub use self::working::Working;
use super::npy::Samples;
use super::{Format, Output, Source};
use crate::picture::Picture;
use warplab_exercises::Result;

/// An image, with what it takes to write it back unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The samples as the file had them, turned upright, and with any palette looked up.
    pub samples: Samples,
    about: About,
}

/// What a file says besides its samples.
#[derive(Clone, Debug, PartialEq)]
struct About {
    name: String,
    format: Format,
    /// White, where the file names it. Otherwise it is the largest value of the type.
    maxval: Option<u16>,
    alpha: Alpha,
    profile: Option<Vec<u8>>,
    lossy: bool,
    big_endian: bool,
    channel_axis: bool,
    notes: Vec<String>,
}

/// Whether the last channel is alpha, and whether the others are already multiplied by it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Alpha {
    None,
    Straight,
    Premultiplied,
}

impl Alpha {
    fn straight_if(present: bool) -> Self {
        if present { Self::Straight } else { Self::None }
    }

    fn channels(self) -> usize {
        usize::from(self != Self::None)
    }
}

impl About {
    fn new(format: Format) -> Self {
        Self {
            name: "the image".into(),
            format,
            maxval: None,
            alpha: Alpha::None,
            profile: None,
            lossy: format == Format::Jpeg,
            big_endian: false,
            channel_axis: false,
            notes: Vec::new(),
        }
    }
}

impl Image {
    /// An image without alpha. Its format is the first of PNG, TIFF and `.npy` that holds it.
    pub fn new(samples: impl Into<Samples>) -> Self {
        let samples = samples.into();
        let format = match (&samples, samples.shape()[2]) {
            (Samples::U8(_) | Samples::U16(_), 1 | 3) => Format::Png,
            (Samples::Bool(_), _) | (_, 65_536..) => Format::Npy,
            _ => Format::Tiff,
        };
        Self { samples, about: About::new(format) }
    }

    /// Reads a file, or stdin for `-`. The content decides the format, whatever the extension.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_from(Source::open(path.as_ref())?)
    }

    /// Reads the first frame or page of `source`.
    pub fn read_from(source: Source) -> Result<Self> {
        decode::read(source)
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.samples.shape()[1]
    }

    /// Rows.
    pub fn height(&self) -> usize {
        self.samples.shape()[0]
    }

    /// Samples in a pixel, alpha included.
    pub fn channels(&self) -> usize {
        self.samples.shape()[2]
    }

    /// Whether the last channel is alpha.
    pub fn has_alpha(&self) -> bool {
        self.about.alpha != Alpha::None
    }

    /// The sample that means white, for unsigned samples of up to 16 bits.
    pub fn maxval(&self) -> Option<u16> {
        match self.samples {
            Samples::Bool(_) => Some(1),
            Samples::U8(_) => Some(self.about.maxval.unwrap_or(255).min(255)),
            Samples::U16(_) => Some(self.about.maxval.unwrap_or(u16::MAX)),
            _ => None,
        }
    }

    /// The format that the image came from.
    pub fn format(&self) -> Format {
        self.about.format
    }

    /// Whether the file's compression was lossy.
    pub fn is_lossy(&self) -> bool {
        self.about.lossy
    }

    /// A sentence for each thing that reading left out or converted.
    pub fn notes(&self) -> &[String] {
        &self.about.notes
    }

    /// Other samples, of any size, with this image's metadata. Another type loses the maxval, and another number of
    /// channels the alpha.
    pub fn with_samples(&self, samples: impl Into<Samples>) -> Self {
        let (samples, mut about) = (samples.into(), self.about.clone());
        if discriminant(&samples) != discriminant(&self.samples) {
            about.maxval = None;
        }
        if samples.shape()[2] != self.channels() {
            about.alpha = Alpha::None;
        }
        Self { samples, about }
    }

    /// Fails if `format` cannot hold the image at all. Call it before the work.
    pub fn can_write(&self, format: Format) -> Result<()> {
        self.target(format).map(drop)
    }

    /// Writes the image and commits. Returns a sentence for each thing that `format` could not keep.
    pub fn write(&self, output: Output, format: Format) -> Result<Vec<String>> {
        let mut target = self.target(format)?;
        let same_type = format != Format::Pfm || matches!(self.samples, Samples::F32(_));
        let same_channels = target.colours + target.alpha.channels() == self.channels();
        let same_alpha = (target.alpha == Alpha::Premultiplied) == (self.about.alpha == Alpha::Premultiplied);
        let same_depth =
            target.maxval == self.maxval() && matches!(self.samples, Samples::U16(_)) == (target.maxval > Some(255));
        if !format.is_picture() {
            if let Some(maxval) = self.about.maxval.filter(|maxval| !matches!(maxval, 255 | 65_535)) {
                target.notes.push(format!("{format} keeps the samples, but not their maxval of {maxval}"));
            }
        } else if !(same_type && same_channels && same_alpha && same_depth) || matches!(self.samples, Samples::Bool(_))
        {
            let mut values = values::of(self)?;
            if self.about.alpha == Alpha::Premultiplied && !same_alpha {
                values::divide_by_alpha(&mut values, None);
            }
            let levels = values::levels(self, &values);
            if format == Format::Pfm && !same_type {
                target.notes.push(format!("{format} holds f32 alone, so the samples were converted"));
            }
            let samples = target.render(&values, levels)?;
            return encode::write(&samples, &self.about, target, output);
        }
        encode::write(&self.samples, &self.about, target, output)
    }

    /// The samples as floats, made grey with Rec. 709 weights if `gray`. A sample that is not finite is an error.
    pub fn to_working(&self, gray: bool) -> Result<Working> {
        Working::new(self, gray)
    }

    /// The ICC profile, if it fits the colours of [`picture`](Self::picture).
    pub(crate) fn picture_profile(&self) -> Option<&[u8]> {
        let is_rgb = self.channels() - self.about.alpha.channels() == 3;
        self.about.profile.as_deref().filter(|profile| is_rgb && profile.get(16..20) == Some(b"RGB "))
    }

    /// The image for the eye: alpha over a checkerboard, the first three of many bands, and NaN in green.
    pub fn picture(&self) -> Picture {
        preview::of_image(self)
    }

    fn target(&self, format: Format) -> Result<Target> {
        Target::new(format, [self.width(), self.height(), self.channels()], self.maxval(), &self.about)
    }
}
