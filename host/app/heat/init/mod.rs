//! The starting grid of the heat exercise: a `width height` line and `x y value` lines, or a 2-D `.npy`.

use std::path::Path;

use rayon::prelude::*;
use warplab_exercises::engine::memory;
use warplab_exercises::heat::{Initial, MAX_SIDE, Spot};
use warplab_exercises::{Error, Raster, Real, Result};

use crate::files::table::{Fields, Notation, is_word};
use crate::files::text::{Line, Reader, quote};
use crate::files::{Source, npy};

/// The most lines of titles and column names above the size.
const MAX_TITLES: usize = 10;

/// Names that show which column is which, in the order that the columns must have.
const COLUMN_NAMES: [&[&str]; 2] =
    [&["x", "col", "column", "width", "nx", "cols", "columns"], &["y", "row", "height", "ny", "rows"]];

/// Says why a value cannot start a run, if it cannot.
type Check<'a> = &'a (dyn Fn(f64) -> Result<(), String> + Sync);

/// Reads an init file or a `.npy`, told apart by content; `-` is stdin.
///
/// `check` sees only finite values, and must take all that are smaller in magnitude than one that it takes. Its
/// complaint becomes an error at that line or cell.
pub fn read(path: &Path, check: Check) -> Result<Initial> {
    read_from(Source::open(path)?, check)
}

/// Like [`read`], for an input that is already open.
pub fn read_from(source: Source, check: Check) -> Result<Initial> {
    if source.head().starts_with(npy::MAGIC) { dense(source, check) } else { sparse(Reader::new(source)?, check) }
}

fn dense(mut source: Source, check: Check) -> Result<Initial> {
    let samples = npy::read(&mut source)?.samples;
    let [height, width, channels] = samples.shape();
    if channels != 1 {
        return Err(source.error(format!("the array is ({height}, {width}, {channels}); a grid is (height, width)")));
    }
    if width.max(height) > MAX_SIDE as usize {
        return Err(source.error(format!("the grid is {width}×{height}; a side can be at most {MAX_SIDE}")));
    }
    match samples {
        npy::Samples::F32(grid) => checked(grid, &source, check).map(Initial::DenseF32),
        other => checked(other.into_f64()?, &source, check).map(Initial::Dense),
    }
}

fn checked<T: Real>(grid: Raster<T>, source: &Source, check: Check) -> Result<Raster<T>> {
    let verdict =
        |value: f64| if value.is_finite() { check(value) } else { Err(format!("{value} is not a finite number")) };
    let refusal = grid.samples().par_chunks(grid.width()).enumerate().find_map_first(|(y, row)| {
        // The bits of magnitudes are in their order, with NaN last, and this loop is vectorised.
        let largest = row.iter().map(|&value| Into::<f64>::into(value).abs().to_bits()).max();
        verdict(f64::from_bits(largest?)).err()?;
        let refused = |(x, &value): (usize, &T)| Some(format!("at x = {x}, y = {y}: {}", verdict(value.into()).err()?));
        row.iter().enumerate().find_map(refused)
    });
    refusal.map_or(Ok(grid), |cause| Err(source.error(cause)))
}

fn sparse(mut reader: Reader, check: Check) -> Result<Initial> {
    let mut notation = Notation::default();
    let [width, height] = find_size(&mut reader, &mut notation)?;
    let mut spots = Vec::new();
    while let Some(line) = reader.next_line()? {
        let fields = Fields::split(line.text);
        if fields.count() == 0 || names_columns(&line, &fields)? {
            continue;
        }
        let [x, y, value] = exactly(&line, fields, "x y value", &mut notation)?;
        let x = coordinate(&line, ["x", "width"], x, width, &mut notation)?;
        let y = coordinate(&line, ["y", "height"], y, height, &mut notation)?;
        let value = notation.number(&line, "value", value)?;
        check(value).map_err(|cause| line.error(cause))?;
        memory::push(&mut spots, Spot { x, y, value }, "the list of cells")?;
    }
    notation.finish()?;
    Ok(Initial::Sparse { width, height, spots })
}

/// Reads up to the size. Lines that start with a word are titles, but only if a size does follow them.
fn find_size(reader: &mut Reader, notation: &mut Notation) -> Result<[u32; 2]> {
    let mut titles: Vec<Error> = Vec::new();
    while let Some(line) = reader.next_line()? {
        let fields = Fields::split(line.text);
        if fields.count() == 0 || names_columns(&line, &fields)? {
            continue;
        }
        match size(&line, fields, notation) {
            Ok(size) => return Ok(size),
            Err(error) if is_word(fields.first()[0]) && titles.len() < MAX_TITLES => titles.push(error),
            Err(error) if fields.count() == 2 && titles.len() < MAX_TITLES => return Err(error),
            Err(error) => return Err(titles.into_iter().next().unwrap_or(error)),
        }
    }
    let nothing = || reader.error("there is no data; the first line must be `width height`");
    Err(titles.into_iter().next().unwrap_or_else(nothing))
}

/// Whether the line is a spreadsheet's `sep=;`, or names the columns, which must be in order.
fn names_columns(line: &Line, fields: &Fields) -> Result<bool> {
    if !is_word(fields.first()[0]) {
        return Ok(false);
    }
    let words = Fields::split_anywhere(line.text);
    if words.count() == 1 && words.first()[0].eq_ignore_ascii_case("sep=") {
        return Ok(true);
    }
    let names = if fields.count() == 1 { words.first() } else { fields.first() };
    let place = |known: &[&str]| names.iter().position(|name| known.iter().any(|word| name.eq_ignore_ascii_case(word)));
    match COLUMN_NAMES.map(place) {
        _ if !names.iter().all(|name| is_word(name)) => Ok(false),
        [Some(0), Some(1)] => Ok(true),
        [Some(_), Some(_)] => Err(line.error(format!(
            "the columns are named {}; put them in the order `width height`, then `x y value`",
            quote(line.text)
        ))),
        _ => Ok(false),
    }
}

/// The line's fields, which must be the `N` that `form` names.
fn exactly<'a, const N: usize>(
    line: &Line<'a>,
    fields: Fields<'a>,
    form: &str,
    notation: &mut Notation,
) -> Result<[&'a str; N]> {
    if let Ok(fields) = fields.first().try_into() {
        return Ok(fields);
    }
    let has_empty_cell = [";;", "\t\t", ",,"].iter().any(|gap| line.text.trim_matches([';', ',']).contains(gap));
    if let Ok(fields) = Fields::split_anywhere(line.text).first().try_into()
        && !has_empty_cell
    {
        if line.text.contains(',') {
            notation.split_at_comma(line);
        }
        return Ok(fields);
    }
    let count = fields.count();
    let plural = if count == 1 { "" } else { "s" };
    let hint = match (N, count) {
        (2, 3) => "; the grid's size must come before its cells",
        (3, 4..) if line.text.contains(',') => "; write numbers with a decimal point and no thousands separators",
        _ => "",
    };
    Err(line.error(format!("expected `{form}`, but {} has {count} field{plural}{hint}", quote(line.text))))
}

fn size<'a>(line: &Line<'a>, fields: Fields<'a>, notation: &mut Notation) -> Result<[u32; 2]> {
    // A title must leave no mark on the notation.
    let mut scratch = Notation::default();
    let notation = if is_word(fields.first()[0]) { &mut scratch } else { notation };
    let [width, height] = exactly(line, fields, "width height", notation)?;
    let mut side = |name, field| match whole(line, name, field, notation)? {
        side if (1.0..=f64::from(MAX_SIDE)).contains(&side) => Ok(side as u32),
        side => Err(line.error(format!("{name} = {} must be from 1 to {MAX_SIDE}", short(side)))),
    };
    Ok([side("width", width)?, side("height", height)?])
}

fn coordinate(line: &Line, [name, side]: [&str; 2], field: &str, limit: u32, notation: &mut Notation) -> Result<u32> {
    match whole(line, name, field, notation)? {
        value if (0.0..f64::from(limit)).contains(&value) => Ok(value as u32),
        value => Err(line.error(format!(
            "{name} = {} is outside a grid of {side} {limit} (coordinates count from 0)",
            short(value)
        ))),
    }
}

fn whole(line: &Line, name: &str, field: &str, notation: &mut Notation) -> Result<f64> {
    if let Ok(value) = field.parse::<u32>() {
        return Ok(value.into());
    }
    match notation.number(line, name, field)? {
        value if value.fract() == 0.0 => Ok(value),
        _ => {
            let grouped = field.rsplit_once([',', '.']).is_some_and(|(_, last)| last.len() == 3);
            let hint = if grouped { ", without thousands separators" } else { "" };
            Err(line.error(format!("{name} = {} must be a whole number{hint}", quote(field))))
        }
    }
}

fn short(value: f64) -> String {
    if value.abs() < 1e15 { value.to_string() } else { format!("{value:e}") }
}

#[cfg(test)]
mod tests;
