//! How a scene is to be rendered, and what that means for the kernels.

use gpu_kernels::math::sample_offset;
use gpu_kernels::raytrace::Frame;
use gpu_kernels::raytrace::records::Layout;
use gpu_std::Xy;

use super::coordinates::{Coordinates, Eye};

/// The size and quality of a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// Rays through each pixel. A single one goes through its centre.
    pub samples: u32,
    /// The most reflections along a path. The first scatters, and later ones are mirror rays.
    pub depth: u32,
    /// The scatter of every material, in place of its own.
    pub scatter: Option<f32>,
    /// A surface reflects only if its reflectivity exceeds this.
    pub threshold: f32,
}

impl Default for Settings {
    /// 1280×720, one sample, two reflections, and a threshold of 0.01.
    fn default() -> Self {
        Self { size: [1280, 720], samples: 1, depth: 2, scatter: None, threshold: 0.01 }
    }
}

impl Settings {
    /// The units of progress that [`Tracer::render`](super::Tracer::render) reports, as does
    /// [`check`](super::check): each sample of each pixel.
    pub fn work(&self) -> u64 {
        self.pixels().saturating_mul(self.samples.into())
    }

    pub(super) fn pixels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// One frame for each sample.
    pub(super) fn frames(self, eye: Eye, coordinates: Coordinates, layout: Layout) -> impl Iterator<Item = Frame> {
        let Self { size: [width, height], samples, depth, scatter, threshold } = self;
        let (camera, forward) = (eye.pose, eye.pose.forward());
        let right = forward.cross(camera.up.into()).unit();
        let pixel = 2.0 * (f64::from(camera.fov) / 2.0).to_radians().tan() / f64::from(height);
        (0..samples).map(move |sample| Frame {
            layout,
            eye: coordinates.point(eye.point).narrow(),
            near: (eye.near * coordinates.scale) as f32,
            forward: forward.narrow(),
            right: (right * pixel).narrow(),
            down: (forward.cross(right) * pixel).narrow(),
            size: Xy::new(width, height),
            offset: sample_offset(sample, samples),
            weight: 1.0 / samples as f32,
            depth,
            threshold,
            scatter: scatter.unwrap_or(-1.0),
        })
    }
}
