//! Complex numbers, and escape counts with the range that rounding in f32 can explain.

use super::{Data, Results, Wanted, result};

/// A bound on the relative error of a few operations in f32, in any order, fused or not.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

pub fn complex(data: &Data) -> Results {
    let pairs = || data.values("a").chunks(2).zip(data.values("b").chunks(2));
    let sums = result("sums", pairs().flat_map(|(a, b)| [a[0] + b[0], a[1] + b[1]]));
    let products =
        result("products", pairs().flat_map(|(a, b)| [a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]]));
    [sums, products, result("magnitudes_squared", pairs().map(|(a, _)| a[0].hypot(a[1]).powi(2)))].concat()
}

/// The iterations from `z` at the pixel `(x, y)`, up to `limit`: the count, the least and the most.
///
/// A running error bound follows the orbit. An f32 orbit lies within it, so it can have escaped from the first iteration
/// at which the bound reaches out of the disc, and must have when all of it lies outside.
fn counts(data: &Data, (x, y): (i64, i64), [mut re, mut im]: [f64; 2], limit: u32) -> [f64; 3] {
    let [left, top, step] = ["left", "top", "step"].map(|name| data.numbers[name]);
    let (across, down) = (x as f64 * step, y as f64 * step);
    let error_of_c = ROUNDING * (left.abs() + across + top.abs() + down);
    let (mut error, mut found) = (0.0f64, [limit; 3]);
    for n in 0..limit {
        let size = re.hypot(im);
        let margin = error + ROUNDING * size;
        for (count, reach) in found.iter_mut().zip([size, size + margin, size - margin]) {
            *count = if reach >= 2.0 { n.min(*count) } else { *count };
        }
        error = (2.0 * size + error) * error + ROUNDING * (size + error).powi(2) + error_of_c;
        (re, im) = (re * re - im * im + left + across, 2.0 * re * im + top - down);
    }
    found.map(f64::from)
}

pub fn escape(data: &Data) -> Results {
    let limit = data.numbers["limit"];
    let grey = |place| {
        let [value, lightest, darkest] = counts(data, place, [0.0; 2], limit as u32).map(|n| 1.0 - n / limit);
        Wanted { value, range: [darkest, lightest] }
    };
    vec![("grey", data.places("grey").map(grey).collect())]
}

/// The three passes, as one run of three times the iterations.
pub fn progressive(data: &Data) -> Results {
    let starts = data.values("z_a").chunks(2).zip(data.values("n_a"));
    let count = |(place, (z, before)): (_, (&[f64], &f64))| {
        let [value, least, most] =
            counts(data, place, [z[0], z[1]], 3 * data.numbers["iterations"] as u32).map(|n| before + n);
        Wanted { value, range: [least, most] }
    };
    vec![("n_b", data.places("n_b").zip(starts).map(count).collect())]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::catalog::Course;

    #[test]
    fn orbits_in_f32_differ_from_each_other_but_keep_to_the_range_which_is_one_count_nearly_everywhere() {
        let size = [("w", 320.0), ("h", 240.0), ("limit", 100.0)].map(|(name, value)| (name.to_owned(), value)).into();
        let task = Course::load(None).unwrap().task("escape").unwrap();
        let data = Data::draw(&task.sheet.data, &size, &mut fastrand::Rng::with_seed(1)).unwrap();
        let [left, top, step] = ["left", "top", "step"].map(|name| data.numbers[name] as f32);
        type Step = fn([f32; 2], [f32; 2]) -> [f32; 2];
        let forms: [Step; 3] = [
            |[a, b], c| [a * a - b * b + c[0], 2.0 * a * b + c[1]],
            |[a, b], c| [a.mul_add(a, (-b).mul_add(b, c[0])), (a + a).mul_add(b, c[1])],
            |[a, b], c| [(a + b) * (a - b) + c[0], (a + b) * (a + b) - a * a - b * b + c[1]],
        ];
        let (mut differing, mut open) = (0, 0);
        for (x, y) in data.places("grey") {
            let (c, [_, least, most]) =
                ([left + x as f32 * step, top - y as f32 * step], counts(&data, (x, y), [0.0; 2], 100));
            let orbit = |form: Step| std::iter::successors(Some([0.0; 2]), move |&z| Some(form(z, c)));
            let found = forms.map(|form| orbit(form).take(100).take_while(|[a, b]| a * a + b * b < 4.0).count() as f64);
            assert!(found.iter().all(|n| (least..=most).contains(n)), "{found:?} at {c:?} is not {least} to {most}");
            differing += usize::from(found != [found[0]; 3]);
            open += usize::from(least < most);
        }
        assert!(differing > 0 && open < 320 * 240 / 50, "{differing} differ, and {open} are left open");
    }
}
