//! The cells under some strokes of a round brush.
//!
//! A stroke is `temperature_radius_x_y_x_y…`, in cells, and `*` stands between strokes. A URL need not escape either.

use std::collections::BTreeMap;

use warplab_exercises::heat::Spot;
use warplab_exercises::{Error, Result};

use crate::files::text::quote;

/// The most cells that are looked at, over all strokes.
const MAX_WORK: f64 = 4e6;

/// In the order of the grid's rows. A later stroke covers an earlier one.
pub fn spots(strokes: &str, [width, height]: [u32; 2]) -> Result<Vec<Spot>> {
    let (mut cells, mut work) = (BTreeMap::new(), 0.0);
    for stroke in strokes.split('*').filter(|stroke| !stroke.is_empty()) {
        // Lengths get squared. The temperature, which comes first, does not.
        let limit = |index| if index == 0 { f64::INFINITY } else { 1e37 };
        let number =
            |(index, text): (usize, &str)| text.parse().ok().filter(|number: &f64| number.abs() < limit(index));
        let numbers: Vec<_> = stroke.split('_').enumerate().map(number).collect::<Option<_>>().unwrap_or_default();
        let (&[[value, radius], ref points @ ..], []) = numbers.as_chunks() else {
            return Err(Error::Parameter(format!("the stroke {} is not temperature_radius_x_y…", quote(stroke))));
        };
        // The first point is a segment of its own, so that a dab leaves a mark.
        for (&from, &to) in points.iter().take(1).chain(points).zip(points) {
            let [columns, rows] = [(0, width), (1, height)].map(|(axis, side)| {
                let (low, high) = (from[axis].min(to[axis]) - radius, from[axis].max(to[axis]) + radius);
                low.ceil() as u32..((high + 1.0) as u32).min(side)
            });
            work += rows.len() as f64 * columns.len().max(1) as f64;
            if work > MAX_WORK {
                return Err(Error::Parameter("that is too much paint; undo some, or use a smaller brush".into()));
            }
            let places = rows.flat_map(|y| columns.clone().map(move |x| (y, x)));
            let covered = places.filter(|&(y, x)| distance([x.into(), y.into()], from, to) <= radius);
            cells.extend(covered.map(|place| (place, value)));
        }
    }
    Ok(cells.into_iter().map(|((y, x), value)| Spot { x, y, value }).collect())
}

/// From `point` to the nearest point of a segment.
fn distance(point: [f64; 2], from: [f64; 2], to: [f64; 2]) -> f64 {
    let [[x, y], [dx, dy]] = [point, to].map(|end| [end[0] - from[0], end[1] - from[1]]);
    let share = ((x * dx + y * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (x - share * dx).hypot(y - share * dy)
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
        for strokes in ["7", "7_1_0", "7_1_x_0", "nan_1_0_0", "7_1e30_0_0"] {
            assert!(spots(strokes, [4096, 4096]).is_err(), "{strokes}");
        }
    }

    proptest! {
        #![proptest_config(crate::files::seeded(500))]

        #[test]
        fn no_stroke_reaches_outside_the_grid(strokes in r"((-?[0-9]{1,2}(e[0-9]{2})?_){3,7}[0-9]\*){1,3}") {
            prop_assert!(spots(&strokes, [9, 5]).unwrap_or_default().iter().all(|spot| spot.x < 9 && spot.y < 5));
        }
    }
}
