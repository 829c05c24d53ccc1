//! What a filter takes and gives: floats, or the integers that stand for them.

use std::ops::Deref;
use std::sync::OnceLock;

use rayon::prelude::*;
use warplab_exercises::Raster;

use super::values::TASK;
use crate::files::npy::{Element, Samples, with_raster};

/// A `Raster<f32>` that is made only when something asks for it.
///
/// An engine converts 8-bit and 16-bit samples itself, so a plain run never does ask, and moves a quarter or half of
/// the bytes.
#[derive(Clone, Debug)]
pub struct Pixels {
    stored: Samples,
    white: f32,
    floats: OnceLock<Raster<f32>>,
}

impl Pixels {
    /// Integers, of which `white` stands for 1.
    pub fn of_integers(stored: impl Into<Samples>, white: f32) -> Self {
        Self { stored: stored.into(), white, floats: OnceLock::new() }
    }

    /// The samples as they are held, and the one that stands for 1.
    pub fn stored(&self) -> (&Samples, f32) {
        (&self.stored, self.white)
    }

    /// Whether they are held as integers.
    pub fn are_integers(&self) -> bool {
        !matches!(self.stored, Samples::F32(_))
    }

    /// Width, height and channels.
    pub fn shape(&self) -> [usize; 3] {
        with_raster!(&self.stored, raster => raster.shape())
    }

    /// The number of samples.
    pub fn count(&self) -> usize {
        self.shape().iter().product()
    }

    /// The memory that they take now.
    pub fn bytes(&self) -> usize {
        let floats = self.floats.get().map_or(0, |floats| size_of_val(floats.samples()));
        floats + with_raster!(&self.stored, raster => size_of_val(raster.samples()))
    }

    /// The sample with this index.
    pub fn value(&self, index: usize) -> f32 {
        with_raster!(&self.stored, raster => Element::to_f64(raster.samples()[index])) as f32 / self.white
    }
}

impl From<Raster<f32>> for Pixels {
    fn from(floats: Raster<f32>) -> Self {
        Self { stored: floats.into(), white: 1.0, floats: OnceLock::new() }
    }
}

impl Deref for Pixels {
    type Target = Raster<f32>;

    fn deref(&self) -> &Raster<f32> {
        if let Samples::F32(floats) = &self.stored {
            return floats;
        }
        self.floats.get_or_init(|| {
            let [width, height, channels] = self.shape();
            let values = (0..self.count()).into_par_iter().with_min_len(TASK).map(|index| self.value(index));
            Raster::new(width, height, channels, values.collect()).expect("the shape is a raster's")
        })
    }
}
