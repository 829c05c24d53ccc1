//! Launches the wide blur's kernels, on a GPU or on the simulator.

use std::array::from_fn;

use gpu_kernels::gaussian::wide::fused::{self, gaussian_tuned_short_runs};
use gpu_kernels::gaussian::wide::translate::{self, gaussian_tuned_translate};
use gpu_kernels::gaussian::wide::window::TERMS;
use gpu_kernels::gaussian::wide::{THREADS, gaussian_tuned_moments, gaussian_tuned_wide, shared_bytes};
use gpu_std::Xy;
use gpu_std::warp::WARP_SIZE;
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use super::{Filters, Part};
use crate::engine::samples::{Packing, Sample};
use crate::gaussian::plan::Pass;
use crate::{Progress, Raster, Result};

/// The column filter goes from `image` to `transposed`, and the row filter back.
pub struct Grids {
    device: Device,
    channels: u32,
    packing: Packing,
    image: GridBuffer<f32>,
    transposed: GridBuffer<f32>,
    moments: Buffer<f32>,
    polynomials: Buffer<f32>,
    /// The column filter and the row filter, with each part's translations.
    filters: [Vec<(Part, Buffer<f32>)>; 2],
}

impl Grids {
    pub fn new<T: Sample>(device: &Device, input: &Raster<T>, packing: Packing, filters: Filters) -> Result<Self> {
        let (width, height) = (packing.width as u32, input.height() as u32);
        let mut image = GridBuffer::zeroed(device, width, height)?;
        packing.upload(device, input.samples(), &mut image)?;
        let upload = |parts: Vec<Part>| -> Result<Vec<_>> {
            let table = |part: &Part| Buffer::from_slice(device, part.translations.as_flattened());
            parts.into_iter().map(|part| Ok(table(&part).map(|table| (part, table))?)).collect()
        };
        Ok(Self {
            device: device.clone(),
            channels: input.channels() as u32,
            packing,
            image,
            transposed: GridBuffer::zeroed(device, height, width)?,
            moments: Buffer::uninitialized(device, filters.terms(input.shape(), Part::moment_runs))?,
            polynomials: Buffer::uninitialized(device, filters.terms(input.shape(), |part| part.runs))?,
            filters: [upload(filters.down)?, upload(filters.across)?],
        })
    }

    pub fn download<T: Sample>(&self, samples: &mut [T]) -> Result<()> {
        self.packing.download(&self.device, &self.image, samples)
    }

    pub fn blur(&mut self, progress: Progress) -> Result<()> {
        let Self { device, moments, polynomials, .. } = self;
        let (mut from, mut to) = (&mut self.image, &mut self.transposed);
        for (parts, stride) in self.filters.iter().zip([1, self.channels]) {
            let size = [from.width(), from.height()];
            let blocks = |runs: u32| Shape::new([runs * stride, size[0].div_ceil(THREADS)], [THREADS]);
            for (index, (part, table)) in parts.iter().enumerate() {
                let (window, add) = (part.window, index > 0);
                // As many multiply-adds a sample, near enough.
                let taps = (4 + window.whole_runs * TERMS as u32 / window.run) * TERMS as u32;
                let silent = Pass { device, size, taps, progress: Progress::NONE };
                let pass = if add { silent } else { Pass { progress, ..silent } };
                if part.is_fused() {
                    let blocks = [part.runs.div_ceil(fused::WARPS) * stride, size[0].div_ceil(WARP_SIZE)];
                    let shape = Shape::new(blocks, [fused::THREADS]).with_shared_bytes(fused::shared_bytes(&window));
                    let matrices = from_fn(|run| part.translations.get(run).copied().unwrap_or([0.0; _]));
                    pass.launch(shape, |shape, first| {
                        let call = gaussian_tuned_short_runs(&*from, stride, window, matrices, &mut *to, add, first);
                        device.launch(shape, call)
                    })?;
                    continue;
                }
                if part.moment_runs() > 0 {
                    silent.launch(blocks(part.moment_runs()), |shape, first| {
                        device.launch(shape, gaussian_tuned_moments(&*from, stride, window, &mut *moments, first))
                    })?;
                }
                let quads = Xy::new(size[0].div_ceil(4), part.runs);
                let groups = [part.runs.div_ceil(translate::WARPS) * stride, quads.x.div_ceil(WARP_SIZE)];
                silent.launch(Shape::new(groups, [translate::WARPS * WARP_SIZE]), |shape, first| {
                    let (from, to) = (&*moments, &mut *polynomials);
                    device.launch(shape, gaussian_tuned_translate(from, stride, window, table, to, quads, first))
                })?;
                pass.launch(blocks(part.runs).with_shared_bytes(shared_bytes(window.run)), |shape, first| {
                    let call = gaussian_tuned_wide(&*from, stride, window, &*polynomials, &mut *to, add, first);
                    device.launch(shape, call)
                })?;
            }
            (from, to) = (to, from);
        }
        Ok(())
    }
}
