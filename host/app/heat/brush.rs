//! The cells under some strokes of a round brush.
//!
//! A stroke is `temperature_radius_x_y_x_y…`, in cells, and `*` stands between strokes. A URL need not escape either.

use std::collections::BTreeMap;
use std::ops::Range;

use warplab_exercises::heat::Spot;
use warplab_exercises::{Error, Result};

use crate::files::text::quote;

/// The most work over all strokes, in cells that are filled. It is about a second's.
const MAX_WORK: usize = 2_000_000_000;
/// Finding where a segment crosses a row costs as much as filling this many cells.
const CROSSING: usize = 100;
/// Keeps a cell that lies exactly on the brush's rim from being lost to rounding.
const SLACK: f64 = 1e-9;

/// A row that has paint on it.
struct Row {
    /// The number of the stroke on each cell, from 1.
    strokes: Vec<u32>,
    /// The last stroke here, and some cells that it has covered. Its next segment mostly covers them again.
    last: (u32, Range<usize>),
}

impl Row {
    /// Gives the number of cells that it had to fill.
    fn fill(&mut self, stroke: u32, Range { start, end }: Range<usize>) -> usize {
        let (last, covered) = self.last.clone();
        let touches = last == stroke && covered.start <= end && start <= covered.end;
        let covered = if touches { covered } else { start..start };
        let whole = start.min(covered.start)..end.max(covered.end);
        self.strokes[whole.start..covered.start].fill(stroke);
        self.strokes[covered.end..whole.end].fill(stroke);
        self.last = (stroke, whole);
        self.last.1.len() - covered.len()
    }
}

/// In the order of the grid's rows. A later stroke covers an earlier one.
pub fn spots(strokes: &str, [width, height]: [u32; 2]) -> Result<Vec<Spot>> {
    let (mut rows, mut values, mut work) = (BTreeMap::new(), Vec::new(), 0);
    let cells = |[low, high]: [f64; 2], side: u32| (low - SLACK).ceil() as u32..((high + SLACK + 1.0) as u32).min(side);
    for stroke in strokes.split('*').filter(|stroke| !stroke.is_empty()) {
        // Lengths get squared. The temperature, which comes first, does not.
        let limit = |index| if index == 0 { f64::INFINITY } else { 1e37 };
        let number =
            |(index, text): (usize, &str)| text.parse().ok().filter(|number: &f64| number.abs() < limit(index));
        let numbers: Vec<_> = stroke.split('_').enumerate().map(number).collect::<Option<_>>().unwrap_or_default();
        let (&[[value, radius @ (0.0..)], ref points @ ..], []) = numbers.as_chunks() else {
            return Err(Error::Parameter(format!("the stroke {} is not temperature_radius_x_y…", quote(stroke))));
        };
        values.push(value);
        // The first point is a segment of its own, so that a dab leaves a mark.
        for (&from, &to) in points.iter().take(1).chain(points).zip(points) {
            for y in cells([from[1].min(to[1]) - radius, from[1].max(to[1]) + radius], height) {
                let Range { start, end } = cells(crossing(y.into(), from, to, radius), width);
                work += CROSSING;
                if start < end {
                    let row =
                        rows.entry(y).or_insert_with(|| Row { strokes: vec![0; width as usize], last: (0, 0..0) });
                    work += row.fill(values.len() as u32, start as usize..end as usize);
                }
                if work > MAX_WORK {
                    return Err(Error::Parameter("that is too much paint; undo some, or use a smaller brush".into()));
                }
            }
        }
    }
    let values = &values;
    let spots = rows.into_iter().flat_map(|(y, row)| {
        let painted = row.strokes.into_iter().zip(0..).filter(|&(stroke, _)| stroke > 0);
        painted.map(move |(stroke, x)| Spot { x, y, value: values[stroke as usize - 1] })
    });
    Ok(spots.collect())
}

/// The least and the greatest x that a brush covers at height `y`, which it reaches, as it moves along a segment.
fn crossing(y: f64, from: [f64; 2], to: [f64; 2], radius: f64) -> [f64; 2] {
    let [dx, dy, y] = [to[0] - from[0], to[1] - from[1], y - from[1]];
    [-1.0, 1.0].map(|side: f64| {
        // The brush reaches furthest when this row meets its rim at a right angle to the segment, or else at an end.
        let share = match dy == 0.0 {
            true => f64::from(side * dx > 0.0),
            false => ((y + side * dy.signum() * radius * dx / dx.hypot(dy)) / dy).clamp(0.0, 1.0),
        };
        from[0] + share * dx + side * (radius * radius - (y - share * dy).powi(2)).max(0.0).sqrt()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cells(strokes: &str) -> Vec<(u32, u32, f64)> {
        spots(strokes, [4, 3]).unwrap().iter().map(|spot| (spot.x, spot.y, spot.value)).collect()
    }

    #[test]
    fn a_stroke_covers_its_path_inside_the_grid_and_the_later_one_wins() {
        assert_eq!(cells("7_1_0_0"), [(0, 0, 7.0), (1, 0, 7.0), (0, 1, 7.0)]);
        assert_eq!(cells("7_0.5_1_2_9_2*-1_0_2_2"), [(1, 2, 7.0), (2, 2, -1.0), (3, 2, 7.0)]);
    }

    #[test]
    fn malformed_and_endless_strokes_are_refused() {
        for strokes in ["7", "7_1_0", "7_1_x_0", "nan_1_0_0", "7_-1_0_0", &"7_1e30_0_0*".repeat(2000)] {
            assert!(spots(strokes, [1 << 20, 1]).is_err(), "{strokes:.20}");
        }
    }

    /// From `point` to the nearest point of a segment.
    fn distance(point: [f64; 2], from: [f64; 2], to: [f64; 2]) -> f64 {
        let [[x, y], [dx, dy]] = [point, to].map(|end| [end[0] - from[0], end[1] - from[1]]);
        let share = ((x * dx + y * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (x - share * dx).hypot(y - share * dy)
    }

    proptest! {
        #![proptest_config(crate::files::seeded(500))]

        #[test]
        fn a_stroke_covers_the_cells_within_its_radius(radius in 0..6, path in any::<[[u8; 2]; 4]>()) {
            let path = path.map(|point| point.map(|part| f64::from(part % 20) - 4.0));
            let stroke = path.iter().fold(format!("1_{radius}"), |stroke, [x, y]| format!("{stroke}_{x}_{y}"));
            let is_near = |&(x, y): &(u32, u32)| {
                path.windows(2).any(|ends| distance([x.into(), y.into()], ends[0], ends[1]) <= f64::from(radius) + SLACK)
            };
            let near: Vec<_> = (0..12).flat_map(|y| (0..12).map(move |x| (x, y))).filter(is_near).collect();
            let painted: Vec<_> = spots(&stroke, [12, 12]).unwrap().iter().map(|spot| (spot.x, spot.y)).collect();
            prop_assert_eq!(painted, near);
        }

        #[test]
        fn no_stroke_reaches_outside_the_grid(strokes in r"((-?[0-9]{1,2}(e[0-9]{2})?_){3,7}[0-9]\*){1,3}") {
            prop_assert!(spots(&strokes, [9, 5]).unwrap_or_default().iter().all(|spot| spot.x < 9 && spot.y < 5));
        }
    }
}
