//! A sequence of numbers as dots, with axes.

use image::Rgb;

use super::Picture;
use super::canvas::{Canvas, LINE, RULE, text_width};
use super::ticks::ticks;

// All lengths are in pixels.
const PLOT: [u32; 2] = [760, 440];
const MARGIN: u32 = 18;
const TICK: u32 = 4;
const DOT: u32 = 2;
const GROUND: Rgb<u8> = Rgb([14, 15, 20]);
const INK: Rgb<u8> = Rgb([242, 158, 62]);

/// Plots `values` against 1, 2, 3…, with both axes from 0.
pub fn scatter(values: &[u64], caption: &str) -> Picture {
    let ends = [values.len() as u64, values.iter().copied().max().unwrap_or(0)].map(|end| end.max(1) as f64);
    let [across, up] = ends.map(|end| ticks(0.0, end, (end as u32).min(8)));
    let widest = |labels: &[(f64, String)]| labels.iter().map(|(_, label)| text_width(label)).max().unwrap_or(0);
    let (left, top) = (MARGIN + widest(&up) + 2 * TICK, MARGIN + LINE + 10);
    let bottom = top + PLOT[1];
    let offset = |axis: usize, value: f64| (value / ends[axis] * f64::from(PLOT[axis] - DOT)).round() as u32;
    let (x_of, y_of) = (|value| left + offset(0, value), |value| bottom - DOT - offset(1, value));

    let mut canvas = Canvas::new(left + PLOT[0] + widest(&across) / 2 + MARGIN, bottom + 2 * TICK + LINE + MARGIN);
    canvas.panel([left, top], PLOT, |_, _| GROUND);
    canvas.text([left, MARGIN], caption);
    for (value, label) in across {
        canvas.fill([x_of(value), bottom + 1], [1, TICK], RULE);
        canvas.text([x_of(value) - text_width(&label) / 2, bottom + 2 * TICK], &label);
    }
    for (value, label) in up {
        canvas.fill([left - 1 - TICK, y_of(value)], [TICK, 1], RULE);
        canvas.text([left - 2 * TICK - text_width(&label), y_of(value) - LINE / 2], &label);
    }
    for (index, &value) in values.iter().enumerate() {
        canvas.fill([x_of(index as f64 + 1.0), y_of(value as f64)], [DOT; 2], INK);
    }
    canvas.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_is_a_dot_and_a_larger_one_lies_higher() {
        let picture = scatter(&[1, 30, 4], "three");
        let mut dots: Vec<_> = picture.enumerate_pixels().filter(|dot| *dot.2 == INK).map(|(x, y, _)| (x, y)).collect();
        dots.sort_unstable();
        let heights: Vec<_> = dots.chunks((DOT * DOT) as usize).map(|dot| dot[0].1).collect();
        assert!(matches!(heights[..], [one, thirty, four] if thirty < four && four < one), "{heights:?}");
    }
}
