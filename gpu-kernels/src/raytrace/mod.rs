//! A distribution ray tracer: a first reflection scatters into a *fan* of 16×16 child rays, which makes it glossy.
//!
//! Every kernel, and the CPU path, colours a pixel with the same three calls:
//!
//! ```text
//! World::first_hit(pixel)   the surface's own colour, and its reflection if that is notable
//! Fan::child(i, j)          one of the reflection's 16×16 rays, unless it points below the surface
//! World::follow(child)      what that ray sees, with any later reflections
//! ```
//!
//! They differ in which thread makes which call, and all but the textbook kernel cull fans that can hit nothing.

pub mod bvh;
mod cone;
mod cone_culling;
pub mod huge_sphere;
mod intrinsics;
pub mod records;
mod scatter;
mod shading;
mod shapes;
pub mod textbook;
mod triangle;
pub mod tuned;

use bytemuck::{Pod, Zeroable};
use gpu_std::Xy;
use records::{Layout, Storage};
pub use scatter::{CHILDREN, FAN_SIDE, Fan, Notable};

use crate::math::{Ray, Vec3};

/// All that the kernels need, besides the scene's records, to take one sample of each pixel.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Frame {
    /// Where the records lie.
    pub layout: Layout,
    /// Where the ray through the middle of the picture starts.
    pub eye: Vec3,
    /// How far that is in front of the camera's pinhole. It is 0 unless the lens is long.
    pub near: f32,
    /// From the pinhole to the middle of the picture, which is one unit away.
    pub forward: Vec3,
    /// One pixel to the right.
    pub right: Vec3,
    /// One pixel down.
    pub down: Vec3,
    /// The picture's width and height.
    pub size: Xy,
    /// From a pixel's centre to its sample, right and down.
    pub offset: [f32; 2],
    /// The sample's share of its pixel.
    pub weight: f32,
    /// The most reflections along a path.
    pub depth: u32,
    /// A surface reflects only if its reflectivity exceeds this.
    pub threshold: f32,
    /// The scatter of every material, or a negative number to let each have its own.
    pub scatter: f32,
}

impl Frame {
    /// The ray from the camera through the sample of `pixel`.
    #[inline(always)]
    pub fn ray(&self, pixel: Xy) -> Ray {
        let x = (2 * pixel.x + 1).wrapping_sub(self.size.x) as i32 as f32 * 0.5 + self.offset[0];
        let y = (2 * pixel.y + 1).wrapping_sub(self.size.y) as i32 as f32 * 0.5 + self.offset[1];
        let aside = self.right.mul_add(x, self.down * y);
        Ray { origin: aside.mul_add(self.near, self.eye), direction: (self.forward + aside).normalized() }
    }

    /// The place of `pixel` in the image, which is stored row by row.
    #[inline(always)]
    pub fn index(&self, pixel: Xy) -> usize {
        pixel.y as usize * self.size.x as usize + pixel.x as usize
    }
}

/// A scene to trace rays through.
#[derive(Clone, Copy)]
pub struct World<S> {
    records: S,
    frame: Frame,
}

impl<S: Storage> World<S> {
    /// The scene whose `records` lie as `frame` says.
    #[inline(always)]
    pub fn new(records: S, frame: Frame) -> Self {
        Self { records, frame }
    }
}
