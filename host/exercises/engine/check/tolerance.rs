//! How far a result in floating point may lie from its reference.
//!
//! Two bounds apply, and the smaller decides. An exercise states the most that rounding can do. That finds small
//! mistakes, but it grows with the steps and with the values' magnitude, until it may exceed the data. So no error may
//! be a visible share of the result's own range either.

use std::fmt;

use super::{Check, Detail};
use crate::Raster;

/// The share of a result's range at which an error shows: one level of an 8-bit picture.
pub const VISIBLE: f64 = 1.0 / 256.0;
/// A result is constant once its range is this share of both its magnitude and its input's range.
const CONSTANT: f64 = 1.0 / 4096.0;

/// The least and the greatest of some values.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    least: f64,
    most: f64,
}

impl Extent {
    /// The extent of each channel of `samples`.
    pub fn of_channels<T: Copy + Into<f64>>(samples: &[T], channels: usize) -> Vec<Self> {
        let mut extents = vec![Self { least: f64::INFINITY, most: f64::NEG_INFINITY }; channels];
        for pixel in samples.chunks(channels) {
            for (Self { least, most }, &sample) in extents.iter_mut().zip(pixel) {
                (*least, *most) = (least.min(sample.into()), most.max(sample.into()));
            }
        }
        extents
    }

    fn range(self) -> f64 {
        (self.most - self.least).min(f64::MAX)
    }

    /// What an error in a result of this extent is a share of: its range, unless it is constant and has none to speak
    /// of. Then it is the smaller of its magnitude and the range of an `input` that varied.
    fn scale(self, input: Self) -> f64 {
        let magnitude = self.most.max(-self.least);
        let whole = if input.range() > 0.0 { magnitude.min(input.range()) } else { magnitude };
        let scale = if self.range() <= CONSTANT * whole { whole } else { self.range() };
        // Below the smallest normal number, the reference itself loses its digits.
        scale.max(f64::MIN_POSITIVE)
    }
}

/// The two bounds at the sample that a check reports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// The most that rounding can do.
    pub rounding: f64,
    scale: f64,
    remedy: &'static str,
}

impl Tolerance {
    /// Ends the verdict on an `error` that failed, with its likely cause.
    pub fn explain(self, error: f64, out: &mut fmt::Formatter) -> fmt::Result {
        if error > VISIBLE * self.scale {
            write!(out, ". The error is {:.1}% of the result's range", 100.0 * (error / self.scale))?;
        }
        match error <= self.rounding {
            true => write!(out, ". Rounding can do that much, so precision is the likely cause: {}", self.remedy),
            false => write!(out, ". Rounding cannot do that much, so precision is not the likely cause"),
        }
    }
}

impl Check {
    /// Compares `result` with `reference`, and reports the sample that uses most of its bound.
    ///
    /// `input` has the extent of each channel before the run. `rounding` gives the most that rounding can do at a
    /// column and row, and `remedy` says what to do if that turns out to be visible.
    pub(crate) fn compare_rounded<T: Copy + Into<f64>>(
        result: &Raster<T>,
        reference: &Raster<f64>,
        input: &[Extent],
        rounding: impl Fn(usize, usize) -> f64,
        remedy: &'static str,
    ) -> Self {
        let mut worst = Self::compare(result, reference, 0.0);
        if !worst.error.is_finite() {
            return worst;
        }
        let [width, height, channels] = result.shape();
        let extents = Extent::of_channels(reference.samples(), channels);
        let scales: Vec<_> = extents.iter().zip(input).map(|(extent, &input)| extent.scale(input)).collect();
        let mut most_used = f64::NEG_INFINITY;
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let rounding = rounding(x, y);
            for (channel, &scale) in scales.iter().enumerate() {
                let error = (result.pixel(x, y)[channel].into() - reference.pixel(x, y)[channel]).abs();
                let bound = rounding.min(VISIBLE * scale);
                if error / bound > most_used {
                    most_used = error / bound;
                    let detail = Some(Detail::Rounded(Tolerance { rounding, scale, remedy }));
                    worst = Self { error, place: [x, y, channel], bound, detail };
                }
            }
        }
        worst
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks two pixels, of which the first sample is off by `error`, where rounding could do anything.
    fn passes(input: &[f64], reference: &[f64], error: f64) -> bool {
        let channels = reference.len() / 2;
        let reference = Raster::new(2, 1, channels, reference.to_vec()).unwrap();
        let mut result = reference.clone();
        result.samples_mut()[0] += error;
        Check::compare_rounded(&result, &reference, &Extent::of_channels(input, channels), |_, _| 1e30, "").passed()
    }

    #[test]
    fn an_error_is_a_share_of_the_results_own_range() {
        for (input, reference) in
            [([0.0, 1.0], [0.0, 1.0]), ([1e9, 1e9 + 50.0], [1e9, 1e9 + 1.0]), ([0.0, 1e9], [0.0, 1.0])]
        {
            assert!(passes(&input, &reference, 0.003) && !passes(&input, &reference, 0.005), "{input:?}");
        }
    }

    #[test]
    fn each_channel_has_its_own_range() {
        let pixels = [0.0, 0.0, 1.0, 1e6];
        assert!(passes(&pixels, &pixels, 0.003) && !passes(&pixels, &pixels, 0.005));
    }

    #[test]
    fn a_constant_result_is_measured_by_its_input_or_its_magnitude() {
        for (input, constant) in [([1e6, 1e6 + 1.0], 1e6), ([1.0, 1.0], 1.0), ([0.0, 1e6], 1.0)] {
            assert!(passes(&input, &[constant; 2], 0.003) && !passes(&input, &[constant; 2], 0.005), "{input:?}");
        }
        assert!(passes(&[0.0; 2], &[0.0; 2], 0.0) && !passes(&[0.0; 2], &[0.0; 2], 1e-300));
    }

    #[test]
    fn nan_fails() {
        assert!(!passes(&[0.0, 1.0], &[0.0, 1.0], f64::NAN));
    }
}
