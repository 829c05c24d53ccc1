//! Two-dimensional views of device memory.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::access::{self, Access, Writable};
use crate::slice::View;
use crate::sys::{self, Address};

/// A column and a row.
///
/// Offsets wrap, so a step left of column 0 lands outside any grid, and one comparison checks both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Xy {
    /// The column.
    pub x: u32,
    /// The row.
    pub y: u32,
}

impl Xy {
    /// Column `x` of row `y`.
    #[inline(always)]
    pub const fn new(x: u32, y: u32) -> Self {
        Self { x, y }
    }

    /// The place `dx` to the right and `dy` down.
    #[inline(always)]
    pub const fn offset(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x.wrapping_add_signed(dx), self.y.wrapping_add_signed(dy))
    }
}

/// A grid in global memory, to read.
pub type Grid<T> = GridView<T, access::ReadOnly>;
/// A grid in global memory, to read and write.
pub type GridMut<T> = GridView<T, access::ReadWrite>;
/// A grid in the block's shared memory.
pub type SharedGrid<T> = GridView<T, access::BlockShared>;

/// Rows of `T` on the device: a [`Grid`], a [`GridMut`] or a [`SharedGrid`].
///
/// Rows start `pitch` elements apart, which may be more than the width. Offsets are 64-bit.
#[repr(C)]
pub struct GridView<T, A> {
    pub(crate) address: Address,
    width: u32,
    height: u32,
    pitch: u32,
    marker: PhantomData<(T, A)>,
}

impl<T, A> Clone for GridView<T, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, A> Copy for GridView<T, A> {}

impl<T: Pod, A: Access> View<T, A> {
    /// The start of this array as `height` rows of `width` elements.
    #[inline(always)]
    #[track_caller]
    pub fn grid(self, width: u32, height: u32) -> GridView<T, A> {
        let address = self.slice(0..width as usize * height as usize).address;
        // SAFETY: `slice` has checked that the rows fit.
        unsafe { GridView::from_raw_parts(address, [width, height, width]) }
    }
}

impl<T: Pod, A: Access> GridView<T, A> {
    /// A view of `height` rows at `address`.
    ///
    /// # Safety
    /// `width ≤ pitch`, and `height × pitch` elements must lie in one allocation of the kind that `A` says, which
    /// outlives every use of the view.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw_parts(address: Address, [width, height, pitch]: [u32; 3]) -> Self {
        Self { address, width, height, pitch, marker: PhantomData }
    }

    /// Elements in a row.
    #[inline(always)]
    pub fn width(self) -> u32 {
        self.width
    }

    /// Rows.
    #[inline(always)]
    pub fn height(self) -> u32 {
        self.height
    }

    /// Elements from the start of one row to the start of the next.
    #[inline(always)]
    pub fn pitch(self) -> u32 {
        self.pitch
    }

    /// Whether the grid has an element at `at`.
    #[inline(always)]
    pub fn contains(self, at: Xy) -> bool {
        (at.x < self.width) & (at.y < self.height)
    }

    /// The element at `at`.
    #[inline(always)]
    #[track_caller]
    pub fn load(self, at: Xy) -> T {
        // SAFETY: `checked` gives the address of an element.
        unsafe { sys::load::<T, A>(self.checked(at)) }
    }

    /// The element at `at`, with no check on a GPU.
    ///
    /// # Safety
    /// The grid must contain `at`.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn load_unchecked(self, at: Xy) -> T {
        // SAFETY: the caller's promise.
        unsafe { sys::load::<T, A>(self.trusted(at)) }
    }

    /// The element at `at`, or `outside` if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn load_or(self, at: Xy, outside: T) -> T {
        if self.contains(at) {
            // SAFETY: the grid contains the place.
            unsafe { sys::load::<T, A>(self.unchecked(at)) }
        } else {
            sys::skip_load(self.address);
            outside
        }
    }

    /// The elements of row `y`.
    #[inline(always)]
    #[track_caller]
    pub fn row(self, y: u32) -> View<T, A> {
        // SAFETY: `rows` has checked that the row exists, and a row has `width` elements.
        unsafe { View::from_raw_parts(self.rows(y, 1).address, self.width as usize) }
    }

    /// `count` rows from row `first` on.
    #[inline(always)]
    #[track_caller]
    pub fn rows(self, first: u32, count: u32) -> Self {
        if u64::from(first) + u64::from(count) > u64::from(self.height) {
            sys::out_of_bounds(format_args!("{count} rows from row {first} of {}", self.height));
        }
        Self { address: self.unchecked(Xy::new(0, first)), height: count, ..self }
    }

    /// The same rows as wider elements, such as [`Quad`](crate::Quad)s. The last of each row may reach into the
    /// padding between the width and the pitch.
    ///
    /// # Panics
    /// If the pitch is no whole number of `U`. That of a grid from the host is a multiple of four elements and of
    /// 16 bytes.
    #[inline(always)]
    #[track_caller]
    pub fn cast<U: Pod>(self) -> GridView<U, A> {
        const { assert!(size_of::<U>().is_multiple_of(size_of::<T>())) };
        let ratio = (size_of::<U>() / size_of::<T>()) as u32;
        assert!(self.pitch.is_multiple_of(ratio), "the pitch is no whole number of the wider elements");
        // SAFETY: the pitch is the same in bytes, and the width rounds up to at most the pitch.
        unsafe { GridView::from_raw_parts(self.address, [self.width.div_ceil(ratio), self.height, self.pitch / ratio]) }
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn checked(self, at: Xy) -> Address {
        if !self.contains(at) {
            let (x, y) = (at.x as i32, at.y as i32);
            sys::out_of_bounds(format_args!("({x}, {y}) in a grid of {}×{}", self.width, self.height));
        }
        self.unchecked(at)
    }

    /// The simulator checks what a GPU takes on trust.
    #[inline(always)]
    #[track_caller]
    fn trusted(self, at: Xy) -> Address {
        if cfg!(target_arch = "nvptx64") { self.unchecked(at) } else { self.checked(at) }
    }

    #[inline(always)]
    fn unchecked(self, at: Xy) -> Address {
        self.address.add((at.y as usize * self.pitch as usize + at.x as usize) * size_of::<T>())
    }
}

impl<T: Pod, A: Writable> GridView<T, A> {
    /// Writes the element at `at`.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, at: Xy, value: T) {
        // SAFETY: `checked` gives the address of an element, and the view is writable.
        unsafe { sys::store::<T, A>(self.checked(at), value) }
    }

    /// Writes the element at `at`, with no check on a GPU.
    ///
    /// # Safety
    /// The grid must contain `at`.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn store_unchecked(self, at: Xy, value: T) {
        // SAFETY: the caller's promise, and the view is writable.
        unsafe { sys::store::<T, A>(self.trusted(at), value) }
    }

    /// Writes the element at `at` if `wanted` and there is one.
    #[inline(always)]
    #[track_caller]
    pub fn store_if(self, wanted: bool, at: Xy, value: T) {
        if wanted & self.contains(at) {
            // SAFETY: the grid contains the place, and the view is writable.
            unsafe { sys::store::<T, A>(self.unchecked(at), value) }
        } else {
            sys::skip_store(self.address);
        }
    }

    /// The element at `at`, to write later; `None` for the threads that overhang the grid.
    #[inline(always)]
    pub fn cell(self, at: Xy) -> Option<Cell<T, A>> {
        self.contains(at).then_some(Cell { address: self.unchecked(at), at, marker: PhantomData })
    }
}

/// One element of a writable grid, known to be in bounds.
#[derive(Clone, Copy)]
pub struct Cell<T, A = access::ReadWrite> {
    address: Address,
    at: Xy,
    marker: PhantomData<(T, A)>,
}

impl<T: Pod, A: Writable> Cell<T, A> {
    /// Where it is.
    #[inline(always)]
    pub fn xy(self) -> Xy {
        self.at
    }

    /// The place `dx` to the right of it and `dy` down.
    #[inline(always)]
    pub fn offset(self, dx: i32, dy: i32) -> Xy {
        self.at.offset(dx, dy)
    }

    /// Reads it.
    #[inline(always)]
    #[track_caller]
    pub fn load(self) -> T {
        // SAFETY: a cell is made only from an element of a grid.
        unsafe { sys::load::<T, A>(self.address) }
    }

    /// Writes it.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, value: T) {
        // SAFETY: a cell is made only from an element of a writable grid.
        unsafe { sys::store::<T, A>(self.address, value) }
    }
}
