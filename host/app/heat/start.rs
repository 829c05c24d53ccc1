//! The start of the panel's run: the example or an upload, and what was painted on it.

use warplab_exercises::heat::{self, Initial, Spot};
use warplab_exercises::{Error, Result};

use super::{brush, init};
use crate::files::npy;
use crate::view::query::Query;
use crate::view::uploads::{Dropped, Received, Upload};

const MAX_CELLS: u64 = 1 << 24;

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
    Ok(initial)
}

/// The power of ten of which the upload's hottest cell has some hundreds, as the brush does.
pub fn degree(upload: Option<&Upload>) -> Result<f64> {
    let Some(start) = uploaded(upload)? else { return Ok(1.0) };
    let cells = start.dense().into_iter().flat_map(|grid| grid.samples());
    let hottest = start.spots().iter().map(|spot| &spot.value).chain(cells).fold(0.0, |most, it| it.abs().max(most));
    Ok(if hottest == 0.0 { 1.0 } else { 10f64.powf((hottest.log10().floor() - 2.0).clamp(-300.0, 300.0)) })
}

fn is_painted(query: &Query) -> bool {
    query.text("strokes").or(query.text("blank")).is_some()
}

/// What the command calls the [`painted_file`].
pub fn painted_name(query: &Query, initial: &Initial) -> Option<&'static str> {
    is_painted(query).then(|| if initial.dense().is_some() { "painted.npy" } else { "painted.txt" })
}

/// The start that the query describes, as a file for `warplab heat`, if anything was painted.
pub fn painted_file(query: &Query, upload: Option<&Upload>) -> Result<Option<Vec<u8>>> {
    if !is_painted(query) {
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
