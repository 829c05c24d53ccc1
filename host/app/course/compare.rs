//! Compares an array with its reference, and draws where they differ.

use super::data::Array;

/// The most characters that a picture has across and down.
const PICTURE: [usize; 2] = [72, 20];

/// What one number should be, and the least and the most that it may be.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub value: f64,
    pub range: [f64; 2],
}

impl From<f64> for Wanted {
    fn from(value: f64) -> Self {
        Self { value, range: [value; 2] }
    }
}

/// In rising order of what a picture shows first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    Right,
    Unwritten,
    Wrong,
}

pub struct Mismatch {
    /// The first wrong number, with its place and both values.
    pub first: String,
    pub picture: String,
    /// The elements of the array.
    pub elements: usize,
}

pub fn compare(name: &str, array: &Array, wanted: &[Wanted]) -> Option<Mismatch> {
    assert_eq!(array.values.len(), wanted.len(), "the reference of {name} has its shape");
    let unwritten = array.kind.unwritten();
    let judge = |(&value, wanted): (&f64, &Wanted)| match value {
        _ if (wanted.range[0]..=wanted.range[1]).contains(&value) => Cell::Right,
        _ if value.is_nan() || value == unwritten => Cell::Unwritten,
        _ => Cell::Wrong,
    };
    let numbers: Vec<_> = array.values.iter().zip(wanted).map(judge).collect();
    let index = numbers.iter().position(|&number| number != Cell::Right)?;
    let found = match numbers[index] {
        Cell::Unwritten if array.kind.is_float() => "was never written, or is NaN".into(),
        Cell::Unwritten => "was never written".into(),
        _ => format!("is {}", array.kind.show(array.values[index])),
    };
    let first = format!("{name}{} {found}; it should be {}", place(array, index), array.kind.show(wanted[index].value));
    let cells: Vec<_> =
        numbers.chunks(array.fields).map(|fields| fields.iter().copied().fold(Cell::Right, Cell::max)).collect();
    Some(Mismatch { first, picture: picture(name, array, &cells), elements: cells.len() })
}

/// `[7]`, `(x = 3, y = 0)` or `(x = 3, y = 0), component 2,`.
fn place(array: &Array, index: usize) -> String {
    let (element, field) = (index / array.fields, index % array.fields);
    let place = match array.shape[..] {
        [_, height, width] => {
            format!("(x = {}, y = {}, z = {})", element % width, element / width % height, element / width / height)
        }
        [_, width] => format!("(x = {}, y = {})", element % width, element / width),
        _ => format!("[{element}]"),
    };
    if array.fields > 1 { format!("{place}, component {field},") } else { place }
}

/// A character for each element, or for each patch of a large array. A line of an array with one axis is two warps.
fn picture(name: &str, array: &Array, cells: &[Cell]) -> String {
    let width = if array.shape.len() == 1 { 64.min(cells.len()) } else { array.width() };
    let (across, down) = (width.div_ceil(PICTURE[0]), cells.len().div_ceil(width).div_ceil(PICTURE[1]));
    let wrong = cells.iter().filter(|&&cell| cell != Cell::Right).count();
    let patch = if across * down > 1 { format!(", each for {across}×{down}") } else { String::new() };
    let mut text = format!("Wrong: {wrong} of the {} in {name} (. right, X wrong, ? unwritten{patch})", cells.len());
    for band in cells.chunks(width * down) {
        text += "\n  ";
        for left in (0..width).step_by(across) {
            let worst = band.chunks(width).flat_map(|row| row.iter().skip(left).take(across)).max();
            text.extend(worst.map(|&cell| ['.', '?', 'X'][cell as usize]));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::super::data::Type;
    use super::*;

    #[test]
    fn a_mismatch_has_its_place_both_values_and_a_picture_and_nan_is_never_right() {
        let array = |values: [f64; 6]| Array { kind: Type::F32, shape: vec![2, 3], fields: 1, values: values.into() };
        let wanted = [Wanted { value: 1.0, range: [0.5, 1.5] }; 6];
        assert!(compare("to", &array([0.5, 1.0, 1.5, 1.0, 1.0, 1.0]), &wanted).is_none());
        let mismatch = compare("to", &array([1.0, 1.0, 1.0, 1.0, 2.5, f64::NAN]), &wanted).unwrap();
        assert_eq!(mismatch.first, "to(x = 1, y = 1) is 2.5; it should be 1.0");
        assert!(mismatch.picture.ends_with("\n  ...\n  .X?"), "{}", mismatch.picture);
    }
}
