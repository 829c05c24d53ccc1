//! The Gaussian blur of an image that is mirrored about its edges.
//!
//! [`run`] gives the blurred image, and [`check`] compares one with the reference.
//!
//! ```
//! use warplab::{Engine, Progress, Raster, Variant, gaussian};
//!
//! let (image, sigma) = (Raster::new(4, 1, 1, vec![0.0, 0.0, 1.0, 1.0])?, 1.0);
//! let result = gaussian::run(&Engine::Cpu, Variant::Tuned, &image, sigma, Progress::NONE)?;
//! assert_eq!(format!("{:.2?}", result.samples()), "[0.06, 0.30, 0.70, 0.94]");
//! assert!(gaussian::check(&result, &image, sigma, Progress::NONE)?.passed());
//! # Ok::<(), warplab::Error>(())
//! ```

mod cpu;
mod holes;
mod plan;
mod reference;
mod weights;
mod wide;

#[doc(hidden)]
pub use holes::with_masks;
#[doc(hidden)]
pub use reference::CHECK_BYTES;
pub use reference::check;
use warplab_device::GridBuffer;
use weights::Weights;
#[doc(hidden)]
pub use wide::WIDE_SIGMA;

use crate::engine::samples::{Packing, Sample};
use crate::engine::{memory, simd};
use crate::{Engine, Error, Progress, Raster, Result, Variant};

/// The largest σ, in pixels.
pub const MAX_SIGMA: f64 = 10_000.0;
/// The most rows, and the most samples in a row. The kernels' indices into a mirrored line are `i32`.
const MAX_SIDE: usize = 1 << 29;

/// `image`, blurred. `sigma` is in pixels, from 0, which changes nothing, to [`MAX_SIGMA`]. Each sample is two units of
/// `progress`, one for the row filter and one for the column filter.
///
/// A sample that is NaN is a hole: it stays NaN, and the others are weighted means of real samples alone. An image with
/// holes is twice the work, and twice the `progress`. No sample should be infinite.
pub fn run(
    engine: &Engine,
    variant: Variant,
    image: &Raster<f32>,
    sigma: f64,
    progress: Progress,
) -> Result<Raster<f32>> {
    let blur = |image: &Raster<f32>| {
        let mut blur = Blur::new(engine, variant, image, sigma)?;
        blur.run(progress)?;
        blur.into_image()
    };
    match crate::engine::holes::any(image.samples()) {
        true => holes::normalise(&blur(&with_masks(image)?)?, image),
        false => blur(image),
    }
}

/// The stages of [`run`] for an image without holes, so that a timing can leave out the transfers.
#[doc(hidden)]
pub struct Blur<'a, T> {
    state: State<T>,
    input: &'a Raster<T>,
    white: f32,
    weights: Weights,
}

enum State<T> {
    Device(plan::Grids),
    Wide(wide::plan::Grids),
    Cpu { output: Vec<T>, wide: Option<wide::Filters> },
}

impl<'a> Blur<'a, f32> {
    pub fn new(engine: &Engine, variant: Variant, image: &'a Raster<f32>, sigma: f64) -> Result<Self> {
        Self::of_samples(engine, variant, image, 1.0, sigma)
    }
}

impl<'a, T: Sample> Blur<'a, T> {
    /// The blur of samples as they are stored, of which the integer `white` stands for 1.
    pub fn of_samples(engine: &Engine, variant: Variant, input: &'a Raster<T>, white: f32, sigma: f64) -> Result<Self> {
        validate(input, sigma)?;
        let ([width, height, channels], len) = (input.shape(), input.samples().len());
        let what = format!("blurring a {width}×{height} image");
        let weights = Weights::new(sigma, width, height);
        let wide = wide::Filters::new(sigma, width, height);
        let packing = Packing { width: width * channels, planes: 1, white };
        let bytes = GridBuffer::<f32>::bytes_for(packing.width as u32, height as u32);
        let state = match (engine, wide) {
            (Engine::Device(device), Some(filters)) if variant == Variant::Tuned => {
                engine.ensure_memory(bytes + filters.bytes(input.shape()) + packing.spare_bytes::<T>(len), &what)?;
                State::Wide(wide::plan::Grids::new(device, input, packing, filters)?)
            }
            (Engine::Device(device), _) => {
                engine.ensure_memory(2 * bytes + packing.spare_bytes::<T>(len), &what)?;
                State::Device(plan::Grids::new(device, variant, input, packing, &weights)?)
            }
            (Engine::Cpu, wide) => {
                let mut output = memory::zeroed(len, &what)?;
                simd::touch(&mut output);
                State::Cpu { output, wide: wide.filter(|_| sigma >= wide::cpu::WIDE_SIGMA) }
            }
        };
        Ok(Self { state, input, white, weights })
    }

    /// Blurs the image. Call it once. A GPU may still be busy when it returns.
    pub fn run(&mut self, progress: Progress) -> Result<()> {
        match &mut self.state {
            State::Device(grids) => grids.blur(&self.weights, progress),
            State::Wide(grids) => grids.blur(progress),
            State::Cpu { output, wide: Some(filters) } => {
                wide::cpu::blur(self.input, self.white, output, filters, progress)
            }
            State::Cpu { output, wide: None } => cpu::blur(self.input, self.white, output, &self.weights, progress),
        }
    }

    /// The result.
    pub fn into_image(self) -> Result<Raster<T>> {
        let [width, height, channels] = self.input.shape();
        let fetch = |download: &dyn Fn(&mut [T]) -> Result<()>| {
            let mut samples = memory::zeroed(width * height * channels, &format!("a {width}×{height} result"))?;
            download(&mut samples).map(|()| samples)
        };
        let samples = match self.state {
            State::Device(grids) => fetch(&|samples| grids.download(samples))?,
            State::Wide(grids) => fetch(&|samples| grids.download(samples))?,
            State::Cpu { output, .. } => output,
        };
        Raster::new(width, height, channels, samples)
    }
}

fn validate<T>(image: &Raster<T>, sigma: f64) -> Result<()> {
    if !(0.0..=MAX_SIGMA).contains(&sigma) {
        return Err(Error::Parameter(format!("sigma = {sigma:?} is out of range; use 0 to {MAX_SIGMA} pixels")));
    }
    let [width, height, channels] = image.shape();
    if height.max(width * channels) > MAX_SIDE {
        return Err(Error::Parameter(format!(
            "{width}×{height} pixels of {channels} are too many to blur; \
             the limit is {MAX_SIDE} rows, and as many samples in a row"
        )));
    }
    Ok(())
}
