//! Three-dimensional views of device memory.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::access::{self, Access, Writable};
use crate::sys::{self, Address};
use crate::{GridView, View};

/// A column, a row and a layer. Offsets wrap, as those of an [`Xy`](crate::Xy) do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Xyz {
    /// The column.
    pub x: u32,
    /// The row.
    pub y: u32,
    /// The layer.
    pub z: u32,
}

impl Xyz {
    /// Column `x` of row `y` of layer `z`.
    #[inline(always)]
    pub const fn new(x: u32, y: u32, z: u32) -> Self {
        Self { x, y, z }
    }

    /// The place `dx` to the right, `dy` down and `dz` layers on.
    #[inline(always)]
    pub const fn offset(self, dx: i32, dy: i32, dz: i32) -> Self {
        Self::new(self.x.wrapping_add_signed(dx), self.y.wrapping_add_signed(dy), self.z.wrapping_add_signed(dz))
    }
}

/// A volume in global memory, to read.
pub type Volume<T> = VolumeView<T, access::ReadOnly>;
/// A volume in global memory, to read and write.
pub type VolumeMut<T> = VolumeView<T, access::ReadWrite>;
/// A volume in the block's shared memory.
pub type SharedVolume<T> = VolumeView<T, access::BlockShared>;

/// Layers of rows of `T` on the device, with no padding: a [`Volume`], a [`VolumeMut`] or a [`SharedVolume`].
#[repr(C)]
pub struct VolumeView<T, A> {
    pub(crate) address: Address,
    size: [u32; 3],
    marker: PhantomData<(T, A)>,
}

impl<T, A> Clone for VolumeView<T, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, A> Copy for VolumeView<T, A> {}

impl<T: Pod, A: Access> View<T, A> {
    /// The start of this array as `depth` layers of `height` rows of `width` elements.
    #[inline(always)]
    #[track_caller]
    pub fn volume(self, width: u32, height: u32, depth: u32) -> VolumeView<T, A> {
        let address = self.slice(0..(width as usize * height as usize).saturating_mul(depth as usize)).address;
        // SAFETY: `slice` has checked that the layers fit.
        unsafe { VolumeView::from_raw_parts(address, [width, height, depth]) }
    }
}

impl<T: Pod, A: Access> VolumeView<T, A> {
    /// A view of this width, height and depth at `address`.
    ///
    /// # Safety
    /// The elements must lie in one allocation of the kind that `A` says, which outlives every use of the view.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw_parts(address: Address, size: [u32; 3]) -> Self {
        Self { address, size, marker: PhantomData }
    }

    /// The width, the height and the depth.
    #[inline(always)]
    pub fn size(self) -> [u32; 3] {
        self.size
    }

    /// Whether the volume has an element at `at`.
    #[inline(always)]
    pub fn contains(self, at: Xyz) -> bool {
        (at.x < self.size[0]) & (at.y < self.size[1]) & (at.z < self.size[2])
    }

    /// The element at `at`.
    #[inline(always)]
    #[track_caller]
    pub fn load(self, at: Xyz) -> T {
        // SAFETY: `checked` gives the address of an element.
        unsafe { sys::load::<T, A>(self.checked(at)) }
    }

    /// The element at `at`, or `outside` if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn load_or(self, at: Xyz, outside: T) -> T {
        if self.contains(at) {
            self.load(at)
        } else {
            sys::skip_load(self.address);
            outside
        }
    }

    /// The rows of layer `z`.
    #[inline(always)]
    #[track_caller]
    pub fn layer(self, z: u32) -> GridView<T, A> {
        let [width, height, depth] = self.size;
        if z >= depth {
            sys::out_of_bounds(format_args!("layer {z} of {depth}"));
        }
        // SAFETY: the layer exists, and has `height` rows with no padding.
        unsafe { GridView::from_raw_parts(self.unchecked(Xyz::new(0, 0, z)), [width, height, width]) }
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn checked(self, at: Xyz) -> Address {
        if !self.contains(at) {
            let (x, y, z, [width, height, depth]) = (at.x as i32, at.y as i32, at.z as i32, self.size);
            sys::out_of_bounds(format_args!("({x}, {y}, {z}) in a volume of {width}×{height}×{depth}"));
        }
        self.unchecked(at)
    }

    #[inline(always)]
    fn unchecked(self, at: Xyz) -> Address {
        let row = at.z as usize * self.size[1] as usize + at.y as usize;
        self.address.add((row * self.size[0] as usize + at.x as usize) * size_of::<T>())
    }
}

impl<T: Pod, A: Writable> VolumeView<T, A> {
    /// Writes the element at `at`.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, at: Xyz, value: T) {
        // SAFETY: `checked` gives the address of an element, and the view is writable.
        unsafe { sys::store::<T, A>(self.checked(at), value) }
    }
}
