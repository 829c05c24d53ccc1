//! What the built-in tasks must give: plain loops in f64, which share no code with any kernel.

pub mod basics;
pub mod fractals;
pub mod rays;
pub mod stencils;

use super::compare::Wanted;
use super::data::Data;

/// Each array that is checked, in the order in which a student should mend them.
pub type Results = Vec<(&'static str, Vec<Wanted>)>;
pub type Reference = fn(&Data) -> Results;

fn result(name: &'static str, values: impl IntoIterator<Item = f64>) -> Results {
    vec![(name, values.into_iter().map(Wanted::from).collect())]
}

impl Data {
    fn values(&self, name: &str) -> &[f64] {
        &self.arrays[name].values
    }

    /// Each `(x, y)` of a 2-D array, row by row.
    fn places(&self, name: &str) -> impl Iterator<Item = (i64, i64)> + use<> {
        let (height, width) = (self.arrays[name].shape[0] as i64, self.arrays[name].width() as i64);
        (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
    }

    /// The number at a place of a 2-D array, unless that is outside.
    fn get(&self, name: &str, x: i64, y: i64) -> Option<f64> {
        let array = &self.arrays[name];
        let width = array.width() as i64;
        ((0..width).contains(&x) && y >= 0).then(|| array.values.get((y * width + x) as usize).copied())?
    }

    /// The same, but 0 outside.
    fn at(&self, name: &str, x: i64, y: i64) -> f64 {
        self.get(name, x, y).unwrap_or(0.0)
    }

    /// The array `name` with `value(x, y)` at each place.
    fn grid(&self, name: &'static str, value: impl Fn(i64, i64) -> f64) -> Results {
        result(name, self.places(name).map(|(x, y)| value(x, y)))
    }
}
