//! A scene as one array of quads, so that every load moves 16 bytes and a kernel needs one pointer.
//!
//! ```text
//! | planes | huge spheres | spheres | triangles | nodes | the attributes of the shapes | materials | lights |
//! ```
//!
//! A record is known by the index of its first quad. A traversal reads only shapes and nodes. A shape's *attributes*
//! are needed only once it has been hit, so they lie apart, at a fixed offset from it (hot/cold splitting).
//!
//! | Record | Quads | Its attributes |
//! |---|---|---|
//! | plane | (unit normal n, n·p for any point p in it) | (0, material) |
//! | huge sphere | the same, as [`HugeSphere`](super::huge_sphere::HugeSphere) has them | (curvature, 0, 0, material) |
//! | sphere | (centre, radius) | (0, material) |
//! | triangle | 3 × (corner, a component of m, where m·p = 1 in its plane) | 3 × (the corner's normal or 0 if flat, material) |
//! | node | see [`bvh`](super::bvh) | |
//! | material | (emission + colour·ambient, reflectivity), (colour, scatter), (specular, shininess) | |
//! | light | (position, 0), (colour, 0) | |

use bytemuck::{Pod, Zeroable};
use gpu_std::{Quad, Slice};

use super::bvh::{NONE, Tree};
use crate::math::Vec3;

/// Quads in a triangle, and in its attributes.
pub const TRIANGLE_QUADS: u32 = 3;
/// Quads in a material.
pub const MATERIAL_QUADS: u32 = 3;
/// Quads in a light.
pub const LIGHT_QUADS: u32 = 2;

/// Where the parts of a scene lie among its quads.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Layout {
    /// The planes end here.
    pub first_huge: u32,
    /// The huge spheres end here.
    pub first_sphere: u32,
    /// The spheres end here.
    pub first_triangle: u32,
    /// From a shape to its attributes.
    pub attributes: u32,
    /// The materials end here.
    pub first_light: u32,
    /// The lights end here.
    pub end: u32,
    /// The hierarchy over the spheres.
    pub spheres: Tree,
    /// The hierarchy over the triangles.
    pub triangles: Tree,
    /// The colour of a ray that hits nothing.
    pub background: Vec3,
}

impl Layout {
    /// The bit for spheres, in a set of kinds of shape.
    pub const SPHERES: u32 = 1;
    /// The bit for triangles.
    pub const TRIANGLES: u32 = 2;

    /// The same without the kinds that `shapes` leaves out. Given a constant, the compiler drops their code.
    /// Huge spheres are rare, so only the set of both kinds has them.
    #[inline(always)]
    pub(super) fn only(mut self, shapes: u32) -> Self {
        if shapes != Self::SPHERES | Self::TRIANGLES {
            self.first_huge = self.first_sphere;
        }
        if shapes & Self::SPHERES == 0 {
            (self.spheres.link, self.first_triangle) = (NONE, self.first_sphere);
        }
        if shapes & Self::TRIANGLES == 0 {
            (self.triangles.link, self.first_triangle) = (NONE, NONE);
        }
        self
    }
}

/// A vector and one more number, as they are stored.
#[inline(always)]
pub fn quad(Vec3 { x, y, z }: Vec3, w: f32) -> Quad<f32> {
    Quad([x, y, z, w])
}

/// Memory that holds a scene's quads: a device's or the host's.
///
/// # Safety
/// If it is `TRUSTED`, no tree in it may be deeper than [`MAX_DEPTH`](super::bvh::MAX_DEPTH).
pub unsafe trait Storage: Copy {
    /// Whether a traversal may leave out the check for a full stack.
    const TRUSTED: bool = false;

    /// The quad at `index`.
    fn quad(self, index: usize) -> Quad<f32>;

    /// Quad number `part` of `record`.
    #[inline(always)]
    fn read(self, record: u32, part: usize) -> (Vec3, f32) {
        let Quad([x, y, z, w]) = self.quad(record as usize + part);
        (Vec3::new(x, y, z), w)
    }
}

// SAFETY: it is not trusted.
unsafe impl Storage for &[Quad<f32>] {
    #[inline(always)]
    fn quad(self, index: usize) -> Quad<f32> {
        self[index]
    }
}

// SAFETY: it is not trusted.
unsafe impl Storage for Slice<Quad<f32>> {
    #[inline(always)]
    fn quad(self, index: usize) -> Quad<f32> {
        self.load(index)
    }
}

/// A device's quads, read with no bounds check on a GPU.
#[derive(Clone, Copy)]
pub(super) struct Trusted(Slice<Quad<f32>>);

impl Trusted {
    /// # Safety
    /// Every record that the layout or another record names must lie within `quads`, and no other may be read.
    /// No tree may be deeper than [`MAX_DEPTH`](super::bvh::MAX_DEPTH).
    #[inline(always)]
    pub(super) unsafe fn new(quads: Slice<Quad<f32>>) -> Self {
        Self(quads)
    }
}

// SAFETY: the promise made to `new`.
unsafe impl Storage for Trusted {
    const TRUSTED: bool = true;

    #[inline(always)]
    fn quad(self, index: usize) -> Quad<f32> {
        // SAFETY: the promise made to `new`.
        unsafe { self.0.load_unchecked(index) }
    }
}
