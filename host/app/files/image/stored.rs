//! An image as its file stores it.

use std::mem::discriminant;

use super::metadata::Metadata;
use crate::files::Format;
use crate::files::npy::{Axes, Samples};

/// An image, with what it takes to write it back unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The samples as the file had them, turned upright, and with any palette looked up that is no display table.
    pub samples: Samples,
    pub(super) about: About,
}

/// What a file says besides its samples.
#[derive(Clone, Debug, PartialEq)]
pub struct About {
    pub name: String,
    pub format: Format,
    /// White, where the file names it. Otherwise it is the largest value of the type.
    pub maxval: Option<u16>,
    pub alpha: Alpha,
    pub display: Display,
    pub metadata: Metadata,
    pub storage: Storage,
    /// The pages or frames in the file, if this one was read alone.
    pub pages: usize,
    /// The axes of an array, if they were named.
    pub axes: Option<Axes>,
    pub profile: Option<Vec<u8>>,
    pub lossy: bool,
    pub big_endian: bool,
    pub channel_axis: bool,
    pub notes: Vec<String>,
    /// The stored value that marks a hole.
    pub no_data: Option<f64>,
}

/// How samples become brightness.
#[derive(Clone, Debug, PartialEq)]
pub enum Display {
    Plain,
    /// Zero is white.
    Inverted,
    /// A colour for each intensity, as a TIFF's palette has them.
    Table(Vec<u16>),
}

/// How a file stored its samples.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Storage {
    pub compressed: bool,
    /// Whether they were indices into a palette.
    pub indexed: bool,
    /// Whether each channel had a plane of its own.
    pub planar: bool,
    /// Whether it is a BigTIFF.
    pub big: bool,
    /// A TIFF's photometric interpretation, and the meaning of each further band.
    pub bands: Option<(u64, Vec<u64>)>,
    /// A PNG's bit depth and colour type.
    pub png_type: [u8; 2],
}

/// Whether the last channel is alpha, and whether the others are already multiplied by it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    None,
    Straight,
    Premultiplied,
}

impl Alpha {
    pub fn straight_if(present: bool) -> Self {
        if present { Self::Straight } else { Self::None }
    }

    pub fn channels(self) -> usize {
        usize::from(self != Self::None)
    }
}

impl About {
    pub fn new(format: Format) -> Self {
        Self {
            name: "the image".into(),
            format,
            maxval: None,
            alpha: Alpha::None,
            display: Display::Plain,
            metadata: Metadata::default(),
            storage: Storage::default(),
            pages: 1,
            axes: None,
            profile: None,
            lossy: format == Format::Jpeg,
            big_endian: false,
            channel_axis: false,
            notes: Vec::new(),
            no_data: None,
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

    /// The pages or frames in its file, if it was read alone.
    pub(crate) fn pages(&self) -> usize {
        self.about.pages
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
}
