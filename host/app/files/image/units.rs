//! The offset and the scale that let `f32` hold an image's detail.
//!
//! `f32` has seven digits, so of 1e6 + [0, 1] it keeps sixteen levels. The filters do not depend on an offset, so each
//! channel's is taken off before them and put back afterwards. Values of extreme size are also divided by a power of
//! two, which rounds nothing and keeps their squares within `f32`'s range.

use half::f16;
use warplab_exercises::Raster;

use crate::files::npy::Element;

/// About how many samples are looked at.
const LOOKED_AT: usize = 1 << 14;
/// The binary exponents of a typical difference between pixels that needs no scale.
const PLAIN_STEPS: std::ops::RangeInclusive<f64> = -20.0..=14.0;
/// Scaling small values up stops when the largest has this binary exponent.
const LARGEST: f64 = 10.0;

/// A stored value is `offset + scale·value`.
#[derive(Clone, Debug)]
pub struct Units {
    /// One for each channel.
    pub offsets: Vec<f64>,
    pub scale: f64,
}

impl Units {
    pub fn plain(channels: usize) -> Self {
        Self { offsets: vec![0.0; channels], scale: 1.0 }
    }

    /// The units for `raster`, whose finite samples are at most `largest` in magnitude. Ordinary data gets plain ones.
    pub fn of<T: Sample>(raster: &Raster<T>, is_hole: impl Fn(T) -> bool, largest: f64) -> Self {
        let (pixels, channels) = (raster.width() * raster.height(), raster.channels());
        let (count, mut random) = ((LOOKED_AT / channels).max(16), fastrand::Rng::with_seed(1));
        let places: Vec<_> = match pixels <= count {
            true => (0..pixels).collect(),
            false => (0..count).map(|_| random.usize(..pixels)).collect(),
        };
        let (mut offsets, mut steps) = (Vec::new(), Vec::new());
        for channel in 0..channels {
            let valid = |pixel: usize| {
                let sample = *raster.samples().get(pixel * channels + channel)?;
                (sample.to_f64().is_finite() && !is_hole(sample)).then_some(sample)
            };
            let mut values: Vec<_> = places.iter().filter_map(|&pixel| Some(valid(pixel)?.to_f64())).collect();
            if values.is_empty() {
                // Nearly all is holes.
                values.extend((0..pixels).filter_map(valid).take(count).map(T::to_f64));
            }
            let offset = offset(&mut values);
            let step = |&pixel: &usize| Some((valid(pixel + 1)?.less(offset) - valid(pixel)?.less(offset)).abs());
            steps.extend(places.iter().filter_map(step).filter(|step| step.is_normal()));
            offsets.push(offset);
        }
        steps.sort_unstable_by(f64::total_cmp);
        let exponent = match steps.get(steps.len() / 2).map_or(0.0, |step| step.log2()) {
            step if PLAIN_STEPS.contains(&step) => 0.0,
            step @ 0.0.. => step,
            step => {
                let least_offset = offsets.iter().fold(f64::INFINITY, |least, offset| offset.abs().min(least));
                step.max((largest - least_offset).log2() - LARGEST).min(0.0)
            }
        };
        // An even power has an exact square root.
        Self { offsets, scale: (2.0 * (exponent / 2.0).trunc()).exp2() }
    }

    /// The units for an image whose last channel is alpha. An offset changes the gradients where alpha changes, so one
    /// is kept only if it is too large for an ordinary colour.
    pub fn beside_alpha(mut self) -> Self {
        self.offsets.pop();
        let colours = self.offsets.into_iter().map(|offset| if offset.abs() > 256.0 { offset } else { 0.0 });
        Self { offsets: colours.chain([0.0]).collect(), scale: 1.0 }
    }

    pub fn is_plain(&self) -> bool {
        self.scale == 1.0 && self.offsets.iter().all(|&offset| offset == 0.0)
    }
}

/// The median, if nearly all the values lie further from 0 than from each other.
fn offset(values: &mut [f64]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let outliers = (values.len() / 8).min(1 + values.len() / 100);
    let (low, high) = (values[outliers], values[last - outliers]);
    if low.max(-high) > high - low { values[last / 2] } else { 0.0 }
}

/// A stored type, with sums that keep the digits of a 64-bit integer.
pub trait Sample: Element + bytemuck::Zeroable + Send + Sync {
    /// The sample less `offset`.
    fn less(self, offset: f64) -> f64 {
        self.to_f64() - offset
    }

    /// The sample nearest to `offset + rest`.
    fn nearest(offset: f64, rest: f64) -> Self;
}

macro_rules! samples {
    ($($type:ty: $nearest:expr;)*) => {$(
        impl Sample for $type {
            fn nearest(offset: f64, rest: f64) -> Self {
                $nearest(offset + rest)
            }
        }
    )*};
}

samples! {
    bool: |value: f64| value >= 0.5;
    u8: |value: f64| value.round() as u8;
    u16: |value: f64| value.round() as u16;
    u32: |value: f64| value.round() as u32;
    i8: |value: f64| value.round() as i8;
    i16: |value: f64| value.round() as i16;
    i32: |value: f64| value.round() as i32;
    f16: f16::from_f64;
    f32: |value: f64| value as f32;
    f64: std::convert::identity;
}

macro_rules! wide_samples {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            fn less(self, offset: f64) -> f64 {
                (i128::from(self) - offset as i128) as f64 - offset.fract()
            }

            fn nearest(offset: f64, rest: f64) -> Self {
                let sum = (offset as i128).saturating_add((offset.fract() + rest).round() as i128);
                sum.clamp(Self::MIN.into(), Self::MAX.into()) as Self
            }
        }
    )*};
}

wide_samples!(u64, i64);
