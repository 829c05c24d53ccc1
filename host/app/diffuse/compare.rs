//! `--compare-gaussian`: a diffusion's result beside the blur that lasts as long.

use std::path::PathBuf;

use warplab_exercises::engine::memory;
use warplab_exercises::gaussian::{self, MAX_SIGMA};
use warplab_exercises::{Raster, Result, Variant};

use crate::cli::failure::{Outcome, usage};
use crate::cli::files::Sink;
use crate::cli::filter::{Done, SAMPLE, blur_work};
use crate::cli::number::decimal;
use crate::cli::session::Session;
use crate::files::Format;
use crate::files::image::Working;
use crate::picture::{Picture, side_by_side, side_by_side_size};

pub struct Comparison {
    /// How σ comes about.
    formula: &'static str,
    pub file: Option<PathBuf>,
    sink: Option<Sink>,
}

impl Comparison {
    pub fn new(formula: &'static str, file: Option<PathBuf>) -> Outcome<Self> {
        Ok(Self { formula, sink: Sink::open(file.as_deref(), None)?, file })
    }

    pub fn admit_sigma(sigma: f64) -> Outcome {
        if sigma > MAX_SIGMA {
            return usage(format!("--compare-gaussian needs σ = {sigma:.3e}, past {MAX_SIGMA}; diffuse for less time"));
        }
        Ok(())
    }

    /// Refuses a file that cannot hold the comparison for an image of this shape, and gives the memory that each sample will take.
    pub fn admit(&self, [width, height, channels]: [usize; 3]) -> Outcome<u128> {
        match self.file.as_ref().map(Format::of).transpose()? {
            Some(Format::Csv) if channels > 1 => {
                return usage(format!("CSV holds one channel, but the comparison has {channels}; use .npy, or --gray"));
            }
            Some(format) if format.is_picture() => {
                let [width, height] = side_by_side_size(3, [width, height].map(|side| side as u32));
                format.check_size(width, height)?;
            }
            _ => {}
        }
        // The blur works on two more copies. It is then written as three, by way of two, or as three pictures and their row.
        let written = match self.sink {
            Some(Sink::Numbers(_)) => 5 * SAMPLE,
            Some(_) => 18_u128.div_ceil(channels as u128),
            None => 0,
        };
        Ok(SAMPLE + written.max(2 * SAMPLE))
    }

    pub fn report(&mut self, session: &Session<Variant>, done: &Done, sigma: f64) -> Outcome {
        let (Done { image, result, prefix, .. }, formula) = (done, self.formula);
        let (work, quicker) = (blur_work(image), "--device cpu is far quicker");
        let blurred = session.with_progress("the blur of --compare-gaussian", work, quicker, |progress| {
            gaussian::run(&session.engine, session.kernel, &image.pixels, sigma, progress)
        })?;
        let differences = differences(image, result, &blurred);
        // Unlike `max`, this order lets NaN win.
        let largest = differences.clone().max_by(f64::total_cmp).unwrap_or(0.0);
        let count = differences.clone().count().max(1);
        let rms = (differences.map(|by| by * by).sum::<f64>() / count as f64).sqrt();

        match self.sink.take() {
            Some(Sink::Numbers(output)) => output.save_numbers(&numbers(image, result, &blurred)?)?,
            Some(Sink::Picture(output)) => output.save_picture(&side_by_side(&[
                ("diffusion".into(), image.picture(result)),
                (format!("Gaussian, sigma {sigma:.2}"), image.picture(&blurred)),
                (format!("difference, 0 to {largest:.1e}"), difference(result, &blurred, largest / image.scale())),
            ]))?,
            _ => {}
        }
        session.print(format_args!("{prefix}sigma: {} = {formula}", decimal(sigma)))?;
        session.print(format_args!("{prefix}largest difference: {largest:.6e}"))?;
        session.print(format_args!("{prefix}RMS difference: {rms:.6e}"))
    }
}

/// How far apart two results from `image` are at each sample that is no hole.
fn differences(image: &Working, ours: &Raster<f32>, theirs: &Raster<f32>) -> impl Iterator<Item = f64> + Clone {
    let samples = image.pixels.samples().iter().zip(ours.samples().iter().zip(theirs.samples()));
    let pairs = samples.filter(|(before, _)| !before.is_nan()).map(|(_, pair)| pair);
    pairs.map(|(&ours, &theirs)| (f64::from(ours) - f64::from(theirs)).abs() * image.scale())
}

/// Each pixel's largest difference over its channels, from black at 0 to white at `largest`.
fn difference(ours: &Raster<f32>, theirs: &Raster<f32>, largest: f64) -> Picture {
    Picture::from_fn(ours.width() as u32, ours.height() as u32, |x, y| {
        let [ours, theirs] = [ours, theirs].map(|image| image.pixel(x as usize, y as usize));
        let by = ours.iter().zip(theirs).map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f32::max);
        [(255.0 * f64::from(by) / largest).round() as u8; 3].into()
    })
}

/// The two, and the first less the second, in an array three times as wide.
fn numbers(image: &Working, ours: &Raster<f32>, theirs: &Raster<f32>) -> Result<Raster<f32>> {
    let [width, height, channels] = ours.shape();
    memory::ensure(3 * size_of_val(ours.samples()) as u128, "the comparison")?;
    let mut samples = Vec::with_capacity(3 * ours.samples().len());
    let (row, stored) = (width * channels, [image.numbers::<f32>(ours)?, image.numbers(theirs)?]);
    for start in (0..ours.samples().len()).step_by(row) {
        samples.extend(stored.iter().flat_map(|image| &image.samples()[start..start + row]));
        let pairs = ours.samples()[start..start + row].iter().zip(&theirs.samples()[start..]);
        samples.extend(pairs.map(|(ours, theirs)| (f64::from(ours - theirs) * image.scale()) as f32));
    }
    Raster::new(3 * width, height, channels, samples)
}
