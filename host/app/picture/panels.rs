//! Pictures side by side.

use image::imageops;

use super::Picture;
use super::canvas::{Canvas, LINE, text_width};

/// Pixels around and between the panels.
const GAP: u32 = 8;

/// The size of a row of `count` pictures of one size, which are wider than their titles.
pub(crate) fn side_by_side_size(count: usize, [width, height]: [u32; 2]) -> [u32; 2] {
    let across = width.saturating_add(GAP).saturating_mul(count as u32);
    [across.saturating_add(GAP), height.saturating_add(LINE + 2 * GAP)]
}

/// The pictures in a row, pixel for pixel, each under its title.
pub fn side_by_side(panels: &[(String, Picture)]) -> Picture {
    let room = |(title, picture): &(String, Picture)| picture.width().max(text_width(title)) + GAP;
    let height = panels.iter().map(|(_, picture)| picture.height()).max().unwrap_or(0);
    let mut canvas = Canvas::new(GAP + panels.iter().map(room).sum::<u32>(), LINE + height + 2 * GAP);
    let mut left = GAP;
    for panel @ (title, picture) in panels {
        canvas.text([left, GAP / 2], title);
        imageops::replace(&mut canvas.0, picture, left.into(), (LINE + GAP).into());
        left += room(panel);
    }
    canvas.0
}
