//! The temperatures that a run starts from.

use rayon::prelude::*;

use crate::{Error, Raster, Real, Result};

/// The most cells on one side of a grid. Kernels reach past the edge with signed 32-bit coordinates.
pub const MAX_SIDE: u32 = 2_000_000_000;

/// Cells in one parallel task.
const TASK: usize = 1 << 16;

/// A cell that does not start at 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// The column, from 0.
    pub x: u32,
    /// The row, from 0.
    pub y: u32,
    /// The temperature.
    pub value: f64,
}

/// The grid before the first step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Initial {
    /// Zero but for a list of cells. Only the list goes to a GPU.
    Sparse {
        /// Cells in a row.
        width: u32,
        /// Rows.
        height: u32,
        /// Of two spots on one cell, the later wins.
        spots: Vec<Spot>,
    },
    /// A value for every cell, in one channel.
    Dense(Raster<f64>),
    /// The same in half the memory. A run in f32 takes it with no conversion.
    DenseF32(Raster<f32>),
}

impl Initial {
    /// Width and height. A side too long for 32 bits reads as the longest, which no run accepts.
    pub fn size(&self) -> (u32, u32) {
        let [width, height, _] = match self {
            Self::Sparse { width, height, .. } => return (*width, *height),
            Self::Dense(grid) => grid.shape(),
            Self::DenseF32(grid) => grid.shape(),
        };
        [width, height].map(|side| side.try_into().unwrap_or(u32::MAX)).into()
    }

    /// The number of cells.
    pub fn cells(&self) -> u64 {
        u64::from(self.size().0) * u64::from(self.size().1)
    }

    /// The spots of a sparse start. A dense one has none.
    #[doc(hidden)]
    pub fn spots(&self) -> &[Spot] {
        if let Self::Sparse { spots, .. } = self { spots } else { &[] }
    }

    /// The grid of a dense start in f64.
    #[doc(hidden)]
    pub fn dense(&self) -> Option<&Raster<f64>> {
        if let Self::Dense(grid) = self { Some(grid) } else { None }
    }

    /// Sets more cells, which lie inside the grid.
    #[doc(hidden)]
    pub fn paint(&mut self, painted: &[Spot]) {
        let width = self.size().0 as usize;
        match self {
            Self::Sparse { spots, .. } => spots.extend(painted),
            Self::Dense(grid) => place(painted, grid.samples_mut(), width),
            Self::DenseF32(grid) => place(painted, grid.samples_mut(), width),
        }
    }

    /// How messages name the grid.
    pub(super) fn subject(&self) -> String {
        format!("a {}×{} grid", self.size().0, self.size().1)
    }

    /// Refuses a start that cannot be run in precision `T`.
    pub(super) fn validate<T: Real>(&self) -> Result<()> {
        let (width, height) = self.size();
        if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err(Error::Parameter(format!(
                "each side of a grid has 1 to {MAX_SIDE} cells, not {width}×{height}"
            )));
        }
        let checked = match self {
            Self::Sparse { spots, .. } => spots.iter().try_for_each(|&Spot { x, y, value }| {
                let outside = || format!("({x}, {y}) is outside {} (coordinates count from 0)", self.subject());
                if x < width && y < height { admit::<T>(value) } else { Err(outside()) }
            }),
            Self::Dense(grid) => admit_grid::<T>(grid),
            Self::DenseF32(grid) => admit_grid::<T>(grid),
        };
        checked.map_err(Error::Parameter)
    }

    /// The cells of a dense start, if they are already in precision `T`.
    pub(super) fn cells_in<T: Real>(&self) -> Option<&[T]> {
        match self {
            Self::Dense(grid) if size_of::<T>() == size_of::<f64>() => Some(bytemuck::cast_slice(grid.samples())),
            Self::DenseF32(grid) if size_of::<T>() == size_of::<f32>() => Some(bytemuck::cast_slice(grid.samples())),
            _ => None,
        }
    }

    /// Writes the start to `cells`, which hold zeros, row by row.
    pub(super) fn write_to<T: Real>(&self, cells: &mut [T]) {
        place(self.spots(), cells, self.size().0 as usize);
        self.convert(0, cells);
    }

    /// Fills `cells` with those of a dense start from number `first` on.
    pub(super) fn convert<T: Real>(&self, first: usize, cells: &mut [T]) {
        fn convert<T: Real>(from: &[impl Real], to: &mut [T]) {
            to.par_chunks_mut(TASK).zip(from.par_chunks(TASK)).for_each(|(to, from)| {
                to.iter_mut().zip(from).for_each(|(cell, &value)| *cell = T::from_f64(value.into()));
            });
        }
        match self {
            Self::Sparse { .. } => {}
            Self::Dense(grid) => convert(&grid.samples()[first..], cells),
            Self::DenseF32(grid) => convert(&grid.samples()[first..], cells),
        }
    }
}

fn place<T: Real>(spots: &[Spot], cells: &mut [T], width: usize) {
    spots.iter().for_each(|spot| cells[spot.y as usize * width + spot.x as usize] = T::from_f64(spot.value));
}

fn admit_grid<T: Real>(grid: &Raster<impl Real>) -> Result<(), String> {
    if grid.channels() > 1 {
        return Err(format!("a grid has 1 channel, not {}", grid.channels()));
    }
    let refusal = |cells: &[_]| {
        let mut values = cells.iter().copied().map(Into::<f64>::into);
        // With no early exit, the first loop is vectorised.
        let all_fit = values.clone().fold(true, |all, value| all & (value.abs() <= largest::<T>()));
        if all_fit { None } else { values.find_map(|value| admit::<T>(value).err()) }
    };
    grid.samples().par_chunks(TASK).find_map_first(refusal).map_or(Ok(()), Err)
}

/// A step forms `neighbours − 4·centre`, which can be eight times the largest value.
fn largest<T: Real>() -> f64 {
    T::MAX.into() / 8.0
}

/// Says why `value` cannot start a run in precision `T`, if it cannot.
pub fn admit<T: Real>(value: f64) -> Result<(), String> {
    let largest = largest::<T>();
    if value.abs() <= largest {
        return Ok(());
    }
    let fix = if value.abs() <= f64::MAX / 8.0 { "use --precision f64" } else { "scale the values down" };
    Err(match value.is_finite() {
        true => format!("{value:e} would overflow in a step in {}, whose limit is ±{largest:.2e}; {fix}", T::NAME),
        false => format!("{value} is not a temperature"),
    })
}
