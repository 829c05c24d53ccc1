//! How an image lies on an engine: interleaved by line, so that each channel of a row is a row of its own.

use rayon::prelude::*;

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
    pub fn of(image: &Raster<f32>) -> Result<Self> {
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

    /// Splits whole rows of `pixels` into their channels.
    pub fn separate(self, pixels: &[f32], planes: &mut [f32]) {
        self.for_each_row(pixels, planes, |pixels, planes| {
            for (channel, plane) in planes.chunks_mut(self.width).enumerate() {
                plane.iter_mut().zip(pixels.chunks_exact(self.channels)).for_each(|(to, pixel)| *to = pixel[channel]);
            }
        });
    }

    /// The inverse of [`separate`](Self::separate).
    pub fn interleave(self, planes: &[f32], pixels: &mut [f32]) {
        self.for_each_row(planes, pixels, |planes, pixels| {
            for (channel, plane) in planes.chunks(self.width).enumerate() {
                pixels.chunks_exact_mut(self.channels).zip(plane).for_each(|(pixel, from)| pixel[channel] = *from);
            }
        });
    }

    fn for_each_row(self, from: &[f32], to: &mut [f32], work: impl Fn(&[f32], &mut [f32]) + Sync) {
        let row = self.width * self.channels;
        let rows = from.par_chunks(row).zip(to.par_chunks_mut(row));
        rows.with_min_len(1 + (1 << 16) / row).for_each(|(from, to)| work(from, to));
    }
}
