//! The start of the panel's run: the example or an upload, and what was painted on it.

use warplab_exercises::heat::{self, Initial, Spot};
use warplab_exercises::{Error, Result};

use super::{brush, init};
use crate::files::npy;
use crate::view::part::Part;
use crate::view::query::Query;
use crate::view::uploads::{Dropped, Received, Upload};

const MAX_CELLS: u64 = 1 << 24;
/// The example's width and height, which the simulator can take.
const SMALL: [usize; 2] = [192, 128];

pub fn receive(file: Dropped) -> Result<Received> {
    let start = init::read_from(file.source()?, &heat::admit::<f64>)?;
    if start.cells() > MAX_CELLS {
        let (width, height) = start.size();
        let cause = format!("the page takes up to {MAX_CELLS} cells, not {width}×{height}; use warplab heat");
        return Err(file.refuse(cause));
    }
    // The brush paints in f64.
    let start = if let Initial::DenseF32(grid) = start { Initial::Dense(grid.map(|&cell| cell.into())) } else { start };
    let weight = start.dense().map_or(size_of_val(start.spots()), |grid| size_of_val(grid.samples()));
    Ok(file.keep(start, weight, Vec::new()))
}

fn uploaded(upload: Option<&Upload>) -> Result<Option<&Initial>> {
    upload.map(|upload| upload.content("an init file")).transpose()
}

pub fn initial(query: &Query, upload: Option<&Upload>) -> Result<Initial> {
    let mut initial = uploaded(upload)?.map_or_else(heat::example, Initial::clone);
    let (width, height) = initial.size();
    if query.text("blank").is_some() {
        initial = Initial::Sparse { width, height, spots: Vec::new() };
    }
    initial.paint(&brush::spots(query.text("strokes").unwrap_or(""), [width, height])?);
    let Some(part) = part(query, upload)? else { return Ok(initial) };
    if let Some(grid) = initial.dense() {
        return Ok(Initial::Dense(part.cut(grid)?.into_owned()));
    }
    let [[left, top], [width, height]] = [part.origin, part.size].map(|pair| pair.map(|cells| cells as u32));
    let moved = |&Spot { x, y, value }| Spot { x: x.wrapping_sub(left), y: y.wrapping_sub(top), value };
    let spots = initial.spots().iter().map(moved).filter(|spot| spot.x < width && spot.y < height).collect();
    Ok(Initial::Sparse { width, height, spots })
}

/// The cells around a large upload's hottest, if the query asks for a `small` grid.
pub fn part(query: &Query, upload: Option<&Upload>) -> Result<Option<Part>> {
    let Some(start) = uploaded(upload)?.filter(|_| query.text("small").is_some()) else { return Ok(None) };
    let ((width, height), (place, _)) = (start.size(), hottest(start));
    Ok(Some(Part::around(place, SMALL, [width as usize, height as usize])).filter(|part| !part.is_whole()))
}

/// The place and the magnitude of the cell that is furthest from 0.
fn hottest(start: &Initial) -> ([usize; 2], f64) {
    let width = start.size().0 as usize;
    let cells = start.dense().into_iter().flat_map(|grid| grid.samples()).enumerate();
    let cells = cells.map(|(at, value)| ([at % width, at / width], value.abs()));
    let spots = start.spots().iter().map(|spot| ([spot.x as usize, spot.y as usize], spot.value.abs()));
    spots.chain(cells).max_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or_default()
}

/// The power of ten of which the upload's hottest cell has some hundreds, as the brush does.
pub fn degree(upload: Option<&Upload>) -> Result<f64> {
    let Some(start) = uploaded(upload)? else { return Ok(1.0) };
    let (_, hottest) = hottest(start);
    Ok(if hottest == 0.0 { 1.0 } else { 10f64.powf((hottest.log10().floor() - 2.0).clamp(-300.0, 300.0)) })
}

/// What the command calls the start, if paint or a cut has made it a file of its own.
pub fn own_name(query: &Query, upload: Option<&Upload>) -> Result<Option<String>> {
    let is_blank = query.text("blank").is_some();
    let stem = match is_blank || query.text("strokes").is_some() {
        true => Some("painted"),
        false => part(query, upload)?.map(|_| "part"),
    };
    let is_dense = !is_blank && uploaded(upload)?.is_some_and(|start| start.dense().is_some());
    Ok(stem.map(|stem| format!("{stem}.{}", if is_dense { "npy" } else { "txt" })))
}

/// That file.
pub fn own_file(query: &Query, upload: Option<&Upload>) -> Result<Option<Vec<u8>>> {
    if own_name(query, upload)?.is_none() {
        return Ok(None);
    }
    let (initial, mut bytes) = (initial(query, upload)?, Vec::new());
    if let Some(grid) = initial.dense() {
        let failure = |source| Error::Io { action: "encode", path: "the grid".into(), source };
        npy::write(&mut bytes, grid).map_err(failure)?;
    } else {
        let (width, height) = initial.size();
        let spots = initial.spots().iter().map(|Spot { x, y, value }| format!("{x} {y} {value:?}\n"));
        bytes.extend([format!("{width} {height}\n")].into_iter().chain(spots).flat_map(String::into_bytes));
    }
    Ok(Some(bytes))
}
