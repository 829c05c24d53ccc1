//! Shrinking a grid without losing its isolated spots.

use std::ops::Range;

use rayon::prelude::*;
use warplab_exercises::Raster;

/// Cuts the first channel into `columns × rows` blocks, no more than it has cells, and gives a value for each.
///
/// That is the value furthest from the grid's median, since a mean would wash out a single hot cell. A block with
/// any value that is not finite gives NaN.
pub fn extremes<T: Copy + Into<f64> + Sync>(grid: &Raster<T>, [columns, rows]: [usize; 2]) -> Vec<f64> {
    let (width, channels) = (grid.width(), grid.channels());
    let median = rough_median(grid);
    let spans: Vec<_> = (0..columns).map(|column| span(column, columns, width)).collect();
    let mut blocks = vec![0.0; columns * rows];
    blocks.par_chunks_mut(columns).enumerate().for_each(|(row, blocks)| {
        let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY, true); columns];
        for y in span(row, rows, grid.height()) {
            let cells = &grid.samples()[y * width * channels..][..width * channels];
            for ((least, most, finite), span) in ranges.iter_mut().zip(&spans) {
                for x in span.clone() {
                    let value: f64 = cells[x * channels].into();
                    if !(*least..=*most).contains(&value) {
                        (*least, *most, *finite) = (least.min(value), most.max(value), *finite && value.is_finite());
                    }
                }
            }
        }
        for (block, (least, most, finite)) in blocks.iter_mut().zip(ranges) {
            let extreme = if most - median >= median - least { most } else { least };
            *block = if finite { extreme } else { f64::NAN };
        }
    });
    blocks
}

/// The cells in part `index` of `parts` nearly equal ones.
fn span(index: usize, parts: usize, cells: usize) -> Range<usize> {
    let edge = |index: usize| (index as u128 * cells as u128 / parts as u128) as usize;
    edge(index)..edge(index + 1)
}

/// The median of the finite values on a lattice of at most 33×33 cells.
fn rough_median<T: Copy + Into<f64>>(grid: &Raster<T>) -> f64 {
    let lattice = |cells: usize| (0..cells).step_by(cells.div_ceil(33));
    let values = lattice(grid.height()).flat_map(|y| lattice(grid.width()).map(move |x| grid.pixel(x, y)[0].into()));
    let mut values: Vec<f64> = values.filter(|value: &f64| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_shows_its_hot_cold_or_broken_cell() {
        let mut cells = vec![5.0; 13 * 3];
        (cells[0], cells[13 + 4], cells[2 * 13 + 12]) = (9.0, 1.0, f64::INFINITY);
        let blocks = extremes(&Raster::new(13, 3, 1, cells).unwrap(), [4, 1]);
        assert_eq!(blocks[..3], [9.0, 1.0, 5.0]);
        assert!(blocks[3].is_nan());
    }
}
