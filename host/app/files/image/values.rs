//! Samples as `f32`, and the arithmetic on them that filtering and converting share.

use rayon::prelude::*;
use warplab_exercises::engine::memory;
use warplab_exercises::{Raster, Result};

use super::stored::Image;
use crate::files::npy::{Element, Samples, with_raster};

/// Pixels in one parallel task.
pub const TASK: usize = 1 << 14;

/// Unsigned samples of up to 16 bits scaled to [0, 1], and others as they are.
pub fn of(image: &Image) -> Result<Raster<f32>> {
    let white = f32::from(image.maxval().unwrap_or(1));
    with_raster!(&image.samples, raster => map(raster, |sample| Element::to_f64(sample) as f32 / white))
}

/// [`Raster::map`] in parallel, and within the free memory.
pub fn map<T: Copy + Sync, U: bytemuck::Zeroable + Send>(
    from: &Raster<T>,
    convert: impl Fn(T) -> U + Sync,
) -> Result<Raster<U>> {
    let mut to = blank(from, from.channels())?;
    to.samples_mut().par_chunks_mut(TASK).zip(from.samples().par_chunks(TASK)).for_each(|(to, from)| {
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = convert(from));
    });
    Ok(to)
}

/// A raster of `channels`, each of whose pixels `convert` makes from its index and the pixel of `from`.
pub fn map_pixels<T: Sync, U: bytemuck::Zeroable + Send>(
    from: &Raster<T>,
    channels: usize,
    convert: impl Fn(usize, &[T], &mut [U]) + Sync,
) -> Result<Raster<U>> {
    let mut to = blank(from, channels)?;
    let pairs = to.samples_mut().par_chunks_exact_mut(channels).zip(from.samples().par_chunks_exact(from.channels()));
    pairs.enumerate().with_min_len(TASK).for_each(|(index, (to, from))| convert(index, from, to));
    Ok(to)
}

fn blank<T, U: bytemuck::Zeroable>(like: &Raster<T>, channels: usize) -> Result<Raster<U>> {
    let [width, height, _] = like.shape();
    let samples = memory::zeroed(width * height * channels, &format!("a {width}×{height} image"))?;
    Raster::new(width, height, channels, samples)
}

/// The Rec. 709 weights of red, green and blue.
pub const GREY: [f64; 3] = [0.2126, 0.7152, 0.0722];

/// The Rec. 709 grey of a pixel's first three samples. A grey pixel keeps its value exactly.
pub fn grey(pixel: &[f32]) -> f32 {
    (GREY[0] * f64::from(pixel[0]) + GREY[1] * f64::from(pixel[1]) + GREY[2] * f64::from(pixel[2])) as f32
}

/// The index of the first sample that is NaN or infinite.
pub fn first_not_finite(values: &[f32]) -> Option<usize> {
    let all_finite = |chunk: &[f32]| chunk.iter().fold(true, |all, value| all & value.is_finite());
    let start = TASK * values.par_chunks(TASK).position_first(|chunk| !all_finite(chunk))?;
    values[start..].iter().position(|value| !value.is_finite()).map(|offset| start + offset)
}

/// The least and greatest finite value among the first `colours` channels, holes aside, or zeros if there is none.
pub fn range<T: Element + Sync>(raster: &Raster<T>, colours: usize, is_hole: impl Fn(T) -> bool + Sync) -> (f64, f64) {
    const EMPTY: (f64, f64) = (f64::INFINITY, f64::NEG_INFINITY);
    let join = |a: (f64, f64), b: (f64, f64)| (a.0.min(b.0), a.1.max(b.1));
    let tasks = raster.samples().par_chunks(TASK * raster.channels()).map(|chunk| {
        let samples = chunk.chunks_exact(raster.channels()).flat_map(|pixel| &pixel[..colours]);
        let values = samples.filter(|&&sample| !is_hole(sample)).map(|sample| sample.to_f64());
        values.filter(|value| value.is_finite()).fold(EMPTY, |range, value| join(range, (value, value)))
    });
    Some(tasks.reduce(|| EMPTY, join)).filter(|&range| range != EMPTY).unwrap_or_default()
}

/// The values that stand for black and white, given the [`of`] an image or its samples if those are not scaled.
pub fn levels<T: Element + Sync>(image: &Image, values: &Raster<T>) -> (f32, f32) {
    if image.maxval().is_some() {
        return (0.0, 1.0);
    }
    narrow(levels_within(image, range(values, values.channels() - image.about.alpha.channels(), |_| false)))
}

/// The values that stand for black and white in an image whose values have this `range`.
pub fn levels_within(image: &Image, range: (f64, f64)) -> (f64, f64) {
    let float = matches!(image.samples, Samples::F16(_) | Samples::F32(_) | Samples::F64(_));
    match range {
        (0.0.., ..=1.0) => (0.0, 1.0),
        (0.0.., ..=255.0) if !float => (0.0, 255.0),
        (low, high) if low == high => (low.min(0.0), high.max(0.0)),
        range => range,
    }
}

/// Black and white as the nearest finite `f32`.
pub fn narrow((black, white): (f64, f64)) -> (f32, f32) {
    ((black as f32).max(f32::MIN), (white as f32).min(f32::MAX))
}

/// Where `value` lies between black and white, from 0 to 1.
pub fn share(value: f32, (black, white): (f32, f32)) -> f32 {
    // Halving keeps the differences finite.
    ((0.5 * value - 0.5 * black) / (0.5 * white - 0.5 * black)).clamp(0.0, 1.0)
}

/// Undoes premultiplying. A pixel that has no alpha, or that is unchanged, takes its colour from `original`.
pub fn divide_by_alpha(values: &mut Raster<f32>, original: Option<&Raster<f32>>) {
    let channels = values.channels();
    values.samples_mut().par_chunks_exact_mut(channels).enumerate().with_min_len(TASK).for_each(|(index, pixel)| {
        let alpha = pixel[channels - 1];
        for (channel, value) in pixel[..channels - 1].iter_mut().enumerate().filter(|(_, value)| value.is_finite()) {
            let before = original.map_or(0.0, |original| original.samples()[index * channels + channel]);
            let quotient = *value / alpha;
            *value = if alpha > 0.0 && before * alpha != *value && quotient.is_finite() { quotient } else { before };
        }
    });
}
