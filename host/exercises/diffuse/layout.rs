//! How an image lies on an engine: interleaved by line, so that each channel of a row is a row of its own.

use crate::engine::samples::Packing;
use crate::{Error, Raster, Result};

/// The greatest width, and the greatest height times channels. Kernels count in 32 bits, and reach past the edges.
pub const MAX_SIDE: usize = 1 << 30;
/// The most channels, which is the most layers of blocks in a launch.
pub const MAX_CHANNELS: usize = 65_535;

/// The size of an image that is within the limits.
#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
}

impl Layout {
    pub fn of<T>(image: &Raster<T>) -> Result<Self> {
        let [width, height, channels] = image.shape();
        let layout = Self { width, height, channels };
        if channels > MAX_CHANNELS || width.max(layout.rows()) > MAX_SIDE {
            return Err(Error::Parameter(format!(
                "{} is too large; the limits are {MAX_CHANNELS} channels, and {MAX_SIDE} for the width and for height × \
                 channels",
                layout.subject()
            )));
        }
        Ok(layout)
    }

    pub fn rows(self) -> usize {
        self.height * self.channels
    }

    pub fn samples(self) -> usize {
        self.width * self.rows()
    }

    /// The image as the subject of a message.
    pub fn subject(self) -> String {
        let Self { width, height, channels } = self;
        format!("a {width}×{height} image of {channels} channel{}", if channels == 1 { "" } else { "s" })
    }

    /// How samples, of which the integer `white` stands for 1, become the rows.
    pub fn packing(self, white: f32) -> Packing {
        Packing { width: self.width, planes: self.channels, white }
    }
}
