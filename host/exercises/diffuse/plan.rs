//! Launches the diffusion kernels, on a GPU or on the simulator.

use std::mem::swap;

use gpu_kernels::diffuse::fused::diffuse_tuned_fused;
use gpu_kernels::diffuse::holes::diffuse_holes;
use gpu_kernels::diffuse::textbook::{
    diffuse_divergence, diffuse_gradient, diffuse_laplacian, diffuse_scale, diffuse_update,
};
use gpu_kernels::diffuse::tuned::diffuse_tuned_temporal;
use gpu_kernels::diffuse::tuning::{MAX_DEPTH, Tuning};
use gpu_std::warp::WARP_SIZE;
use warplab_device::{Device, GridBuffer, Shape};

use super::{Diffusivity, Layout, Model, Steps, kernels};
use crate::engine::samples::Sample;
use crate::engine::strips::rows_per_strip;
use crate::{Progress, Result, Variant};

/// The block of the kernels that have one thread for each sample or pixel.
const BLOCK: [u32; 2] = [32, 8];

/// Whether a step is the four textbook kernels, which need two more grids for the flux.
fn needs_flux(variant: Variant, model: Model) -> bool {
    variant == Variant::Textbook && model.diffusivity() != Diffusivity::Linear
}

/// The device memory that [`Grids`] take.
pub fn bytes_for(layout: Layout, variant: Variant, model: Model) -> u128 {
    let copies = if needs_flux(variant, model) { 4 } else { 2 };
    copies * GridBuffer::<f32>::bytes_for(layout.width as u32, layout.rows() as u32)
}

/// Ping-pong buffers: two copies of the image, which swap roles after each pass.
pub struct Grids {
    device: Device,
    variant: Variant,
    layout: Layout,
    current: GridBuffer<f32>,
    next: GridBuffer<f32>,
    flux: Option<[GridBuffer<f32>; 2]>,
}

impl Grids {
    pub fn new<T: Sample>(
        device: &Device,
        variant: Variant,
        model: Model,
        layout: Layout,
        (samples, white): (&[T], f32),
    ) -> Result<Self> {
        let (width, height) = (layout.width as u32, layout.rows() as u32);
        let mut current = GridBuffer::zeroed(device, width, height)?;
        layout.packing(white).upload(device, samples, &mut current)?;
        let grid = || GridBuffer::uninitialized(device, width, height);
        let flux = if needs_flux(variant, model) { Some([grid()?, grid()?]) } else { None };
        Ok(Self { device: device.clone(), variant, layout, current, next: grid()?, flux })
    }

    pub fn download<T: Sample>(&self, samples: &mut [T], white: f32) -> Result<()> {
        self.layout.packing(white).download(&self.device, &self.current, samples)
    }

    pub fn advance<G: kernels::Diffusivity>(&mut self, steps: &mut Steps, progress: Progress) -> Result<()> {
        let Layout { width, height, channels } = self.layout;
        let (pixels, samples) = (Shape::cover([width, height], BLOCK), Shape::cover([width, height * channels], BLOCK));
        let (channels, constant) = (channels as u32, steps.constant);
        if let Some([dx, dy]) = &mut self.flux {
            let Self { device, current: image, next: divergence, .. } = self;
            return progress.launch_passes(device, (steps.count, 1), self.layout.samples() as u64, |_| {
                let [rate] = steps.take(1);
                device.launch(samples, diffuse_gradient(&*image, &mut *dx, &mut *dy, channels))?;
                device.launch(pixels, diffuse_scale::<G>(&mut *dx, &mut *dy, channels, constant))?;
                device.launch(samples, diffuse_divergence(&*dx, &*dy, &mut *divergence, channels))?;
                Ok(device.launch(samples, diffuse_update(&mut *image, &*divergence, rate))?)
            });
        }
        match (self.variant, channels) {
            (Variant::Textbook, _) => self.passes(steps, 1, progress, |device, from, to, [tau]| {
                device.launch(samples, diffuse_laplacian(from, to, channels, tau))
            }),
            _ if G::UNIFORM => self.strips::<G, 1>(steps, progress),
            (_, 1) => self.strips::<G, 1>(steps, progress),
            (_, 2) => self.strips::<G, 2>(steps, progress),
            (_, 3) => self.strips::<G, 3>(steps, progress),
            (_, 4) => self.strips::<G, 4>(steps, progress),
            _ => self.passes(steps, 1, progress, |device, from, to, [rate]| {
                device.launch(pixels, diffuse_tuned_fused::<G>(from, to, channels, constant, rate))
            }),
        }
    }

    pub fn advance_around_holes<G: kernels::Diffusivity>(
        &mut self,
        steps: &mut Steps,
        progress: Progress,
    ) -> Result<()> {
        let Layout { width, height, channels } = self.layout;
        let (pixels, constant) = (Shape::cover([width, height], BLOCK), steps.constant);
        self.passes(steps, 1, progress, |device, from, to, [rate]| {
            device.launch(pixels, diffuse_holes::<G>(from, to, channels as u32, constant, rate))
        })
    }

    fn strips<G: kernels::Diffusivity, const CHANNELS: usize>(
        &mut self,
        steps: &mut Steps,
        progress: Progress,
    ) -> Result<()> {
        let (height, channels, constant) = (self.layout.height as u32, self.layout.channels as u32, steps.constant);
        let tuning @ Tuning { depth, warps } = Tuning::of::<G>(CHANNELS);
        let (strips, layers) = (self.current.width().div_ceil(tuning.strip_width()), channels / CHANNELS as u32);
        let rows = rows_per_strip(&self.device, [strips.saturating_mul(layers), height], warps, depth as u32);
        let shape = Shape::new([strips, height.div_ceil(rows), layers], [WARP_SIZE]);
        self.passes(steps, depth, progress, |device, from, to, rates: [f32; MAX_DEPTH]| {
            device.launch(shape, diffuse_tuned_temporal::<G, CHANNELS>(from, to, channels, constant, rates, rows))
        })
    }

    /// Does `steps` in passes of `depth`, and calls `pass` with the rates of each.
    fn passes<const N: usize>(
        &mut self,
        steps: &mut Steps,
        depth: usize,
        progress: Progress,
        pass: impl Fn(&Device, &GridBuffer<f32>, &mut GridBuffer<f32>, [f32; N]) -> warplab_device::Result<()>,
    ) -> Result<()> {
        let Self { device, layout, current, next, .. } = self;
        progress.launch_passes(device, (steps.count, depth as u32), layout.samples() as u64, |_| {
            pass(device, current, next, steps.take(depth))?;
            swap(current, next);
            Ok(())
        })
    }
}
