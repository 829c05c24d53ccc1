//! Holes: samples of a filter's input that are NaN. They stay NaN, and add nothing to any other sample.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::Raster;

/// Whether any sample is a hole.
pub fn any(samples: &[f32]) -> bool {
    // With no early exit inside a chunk, the loop is vectorised.
    samples.par_chunks(1 << 16).any(|chunk| chunk.iter().fold(false, |any, sample| any | sample.is_nan()))
}

/// Readies a result and its reference for a comparison, which any NaN would fail.
///
/// Where `input` has a hole, both get one value from within the channel's range. If the result has filled the hole, it
/// gets NaN instead.
pub(crate) fn cover<'a>(
    result: &'a Raster<f32>,
    expected: &mut Raster<f64>,
    input: &Raster<f32>,
) -> Cow<'a, Raster<f32>> {
    let (mut result, channels) = (Cow::Borrowed(result), input.channels());
    for channel in 0..channels {
        let places = (channel..input.samples().len()).step_by(channels);
        let is_hole = |at: &usize| input.samples()[*at].is_nan();
        let cover = places.clone().find(|at| !is_hole(at)).map_or(0.0, |at| expected.samples()[at] as f32);
        for at in places.filter(is_hole) {
            let sample = &mut result.to_mut().samples_mut()[at];
            *sample = if sample.is_nan() { cover } else { f32::NAN };
            expected.samples_mut()[at] = cover.into();
        }
    }
    result
}
