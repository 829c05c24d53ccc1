//! A rectangle of samples in the host's memory.

use crate::{Error, Result};

/// The colour of a value that is not finite, in every picture.
pub const NOT_FINITE: [u8; 3] = [0, 255, 64];

/// `height` rows of `width` pixels, top row first, each pixel being `channels` adjacent samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster<T> {
    width: usize,
    height: usize,
    channels: usize,
    samples: Vec<T>,
}

impl<T> Raster<T> {
    /// Wraps `samples`, which must number `width × height × channels`, none of them 0.
    pub fn new(width: usize, height: usize, channels: usize, samples: Vec<T>) -> Result<Self> {
        let count = width.checked_mul(height).and_then(|pixels| pixels.checked_mul(channels));
        if samples.is_empty() || count != Some(samples.len()) {
            let found = samples.len();
            return Err(Error::Parameter(format!("{found} samples do not make {width}×{height} pixels of {channels}")));
        }
        Ok(Self { width, height, channels, samples })
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Samples in a pixel.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// Width, height and channels.
    pub fn shape(&self) -> [usize; 3] {
        [self.width, self.height, self.channels]
    }

    /// Every sample, row by row.
    pub fn samples(&self) -> &[T] {
        &self.samples
    }

    /// Every sample, row by row, to change.
    pub fn samples_mut(&mut self) -> &mut [T] {
        &mut self.samples
    }

    /// Gives up the samples.
    pub fn into_samples(self) -> Vec<T> {
        self.samples
    }

    /// The samples of the pixel in column `x` of row `y`.
    ///
    /// # Panics
    /// If the pixel lies outside.
    pub fn pixel(&self, x: usize, y: usize) -> &[T] {
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside {}×{}", self.width, self.height);
        &self.samples[(y * self.width + x) * self.channels..][..self.channels]
    }

    /// A raster of the same shape, with `convert` applied to each sample.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Raster<U> {
        let Self { width, height, channels, .. } = *self;
        Raster { width, height, channels, samples: self.samples.iter().map(convert).collect() }
    }
}
