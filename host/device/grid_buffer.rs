//! A two-dimensional array in a device's memory.

use std::panic::Location;

use bytemuck::Pod;
use gpu_std::access::{Access, Global};
use gpu_std::call::Pass;
use gpu_std::sys::Address;
use gpu_std::{Grid, GridView};

use crate::backend::Rows;
use crate::stream::Sealed;
use crate::{Buffer, Device, DeviceMemory, Error, Result};

/// Rows on a device. Pass `&grid` where a kernel takes a `Grid`, and `&mut grid` for a `GridMut`.
///
/// Rows are padded so that each starts where a vector access may, and a long one at the start of a cache line.
pub struct GridBuffer<T> {
    cells: Buffer<T>,
    width: u32,
    height: u32,
    pitch: u32,
}

/// The cells from one row's start to the next, for rows of `width` cells of `cell_bytes` each.
pub fn row_pitch(width: u32, cell_bytes: usize) -> u64 {
    let alignment: u64 = if (width as usize).saturating_mul(cell_bytes) >= 1024 { 128 } else { 16 };
    u64::from(width).next_multiple_of((alignment >> cell_bytes.trailing_zeros().min(7)).max(4))
}

impl<T: Pod> GridBuffer<T> {
    /// A grid that holds anything. The simulator reports a read of a cell that was never written.
    pub fn uninitialized(device: &Device, width: u32, height: u32) -> Result<Self> {
        let too_large = |_| Error::OutOfMemory { needed: Self::bytes_for(width, height), free: None };
        let pitch = u32::try_from(row_pitch(width, size_of::<T>())).map_err(too_large)?;
        Ok(Self { cells: Buffer::uninitialized(device, pitch as usize * height as usize)?, width, height, pitch })
    }

    /// A grid of zeros, padding included.
    pub fn zeroed(device: &Device, width: u32, height: u32) -> Result<Self> {
        let mut grid = Self::uninitialized(device, width, height)?;
        grid.zero()?;
        Ok(grid)
    }

    /// A copy of `cells`, which are given row by row. The padding is zero.
    ///
    /// # Panics
    /// If they do not number `width × height`.
    pub fn from_slice(device: &Device, width: u32, height: u32, cells: &[T]) -> Result<Self> {
        assert_eq!(cells.len(), width as usize * height as usize, "the cells do not make the grid");
        let mut grid = Self::zeroed(device, width, height)?;
        grid.upload(0, cells)?;
        Ok(grid)
    }

    /// The device memory that a grid of this size takes.
    pub fn bytes_for(width: u32, height: u32) -> u128 {
        u128::from(row_pitch(width, size_of::<T>())) * u128::from(height) * size_of::<T>() as u128
    }

    /// Cells in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Sets every cell, and the padding, to zero.
    pub fn zero(&mut self) -> Result<()> {
        self.cells.zero()
    }

    /// Copies whole rows from `cells` to the grid, from row `first` on. The padding is left as it is.
    ///
    /// # Panics
    /// If `cells` is no whole number of rows, or too many.
    pub fn upload(&mut self, first: u32, cells: &[T]) -> Result<()> {
        let Some(rows) = self.rows(first, cells.len()) else { return Ok(()) };
        self.cells.device.shared.backend.upload(bytemuck::cast_slice(cells), rows)
    }

    /// Fills `cells` with whole rows from row `first` on, once earlier launches have ended.
    ///
    /// # Panics
    /// If `cells` is no whole number of rows, or too many.
    #[track_caller]
    pub fn download(&self, first: u32, cells: &mut [T]) -> Result<()> {
        let Some(rows) = self.rows(first, cells.len()) else { return Ok(()) };
        self.cells.device.shared.backend.download(rows, bytemuck::cast_slice_mut(cells), Location::caller())
    }

    /// A copy on the host, row by row and without padding, once earlier launches have ended.
    #[track_caller]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut cells = vec![T::zeroed(); self.width as usize * self.height as usize];
        self.download(0, &mut cells)?;
        Ok(cells)
    }

    /// The rows from `first` on that `len` cells fill, unless they have no bytes.
    fn rows(&self, first: u32, len: usize) -> Option<Rows> {
        let width = self.width as usize;
        let fits = len.is_multiple_of(width) && len <= width * self.height.saturating_sub(first) as usize;
        assert!(fits, "{len} cells are not whole rows from row {first} of {width}×{}", self.height);
        let (bytes, pitch) = (width * size_of::<T>(), self.pitch as usize * size_of::<T>());
        let address = self.cells.address + u64::from(first) * pitch as u64;
        (len * size_of::<T>() > 0).then_some(Rows { address, bytes, pitch })
    }

    fn view<A: Access>(&self) -> GridView<T, A> {
        // SAFETY: the buffer has `pitch × height` cells, and `Pass` keeps it borrowed while a kernel has the view.
        unsafe { GridView::from_raw_parts(Address(self.cells.address), [self.width, self.height, self.pitch]) }
    }
}

impl<T: Pod> DeviceMemory<T> for GridBuffer<T> {}

impl<T: Pod> Sealed for GridBuffer<T> {
    fn first(&self, len: usize) -> (&Device, Option<Rows>) {
        (&self.cells.device, self.rows(0, len))
    }
}

// SAFETY: the view is of this buffer and read-only. Freeing the buffer waits for kernels that still run.
unsafe impl<T: Pod> Pass<Grid<T>> for &GridBuffer<T> {
    fn argument(&self) -> Grid<T> {
        self.view()
    }

    fn owner(&self) -> Option<usize> {
        Some(self.cells.device.id())
    }
}

// SAFETY: as above, and the borrow is exclusive, so the view may be writable.
unsafe impl<T: Pod, A: Global> Pass<GridView<T, A>> for &mut GridBuffer<T> {
    fn argument(&self) -> GridView<T, A> {
        self.view()
    }

    fn owner(&self) -> Option<usize> {
        Some(self.cells.device.id())
    }
}
