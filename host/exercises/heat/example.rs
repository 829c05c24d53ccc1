//! The built-in start.

use super::{Initial, Spot};

/// A hot ring, a warm bar and a few hot squares.
pub fn example() -> Initial {
    let (width, height) = (192, 128);
    let temperature = |x: u32, y: u32| {
        let from_centre = (f64::from(x) - 62.0).hypot(f64::from(y) - 64.0);
        let in_square = |(left, top): (u32, u32)| x.wrapping_sub(left) < 9 && y.wrapping_sub(top) < 9;
        if (31.0..38.0).contains(&from_centre) {
            Some(100.0)
        } else if (116..178).contains(&x) && (92..104).contains(&y) {
            Some(55.0)
        } else {
            [(58, 60), (122, 24), (160, 34), (136, 58)].into_iter().any(in_square).then_some(190.0)
        }
    };
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let spots = places.filter_map(|(x, y)| Some(Spot { x, y, value: temperature(x, y)? })).collect();
    Initial::Sparse { width, height, spots }
}
