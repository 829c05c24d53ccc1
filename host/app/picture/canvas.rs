//! Rectangles and text on a dark page.

use image::Rgb;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::Picture;

const PAGE: Rgb<u8> = Rgb([24, 26, 32]);
const INK: Rgb<u8> = Rgb([226, 229, 235]);

/// The colour of frames and tick marks.
pub const RULE: Rgb<u8> = Rgb([104, 110, 124]);

/// Steps from page to ink at the edge of a letter. They are few, to leave a GIF's palette to the data.
const INK_STEPS: u32 = 15;

/// The width of every letter, in pixels.
pub const LETTER: u32 = get_raster_width(FontWeight::Regular, RasterHeight::Size16) as u32;

/// The height of a line of text, in pixels.
pub const LINE: u32 = RasterHeight::Size16.val() as u32;

/// A picture being drawn. Whatever falls outside it is left out.
pub struct Canvas(pub Picture);

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        Self(Picture::from_pixel(width, height, PAGE))
    }

    pub fn fill(&mut self, [left, top]: [u32; 2], [width, height]: [u32; 2], colour: Rgb<u8>) {
        for y in top..(top + height).min(self.0.height()) {
            for x in left..(left + width).min(self.0.width()) {
                self.0.put_pixel(x, y, colour);
            }
        }
    }

    /// Paints a rectangle by a function of the position within it, and draws a frame just outside.
    pub fn panel(&mut self, [left, top]: [u32; 2], [width, height]: [u32; 2], paint: impl Fn(u32, u32) -> Rgb<u8>) {
        self.fill([left - 1, top - 1], [width + 2, height + 2], RULE);
        for y in 0..height.min(self.0.height().saturating_sub(top)) {
            for x in 0..width.min(self.0.width().saturating_sub(left)) {
                self.0.put_pixel(left + x, top + y, paint(x, y));
            }
        }
    }

    pub fn text(&mut self, [left, top]: [u32; 2], text: &str) {
        for (letter, left) in text.chars().zip((left..).step_by(LETTER as usize)) {
            let Some(glyph) = get_raster(letter, FontWeight::Regular, RasterHeight::Size16) else { continue };
            for (row, y) in glyph.rows().zip(top..) {
                for (&cover, x) in row.iter().zip(left..).filter(|(cover, _)| **cover > 0) {
                    let ink = (u32::from(cover) * INK_STEPS + 127) / 255;
                    let mix = |c: usize| (u32::from(INK[c]) * ink + u32::from(PAGE[c]) * (INK_STEPS - ink)) / INK_STEPS;
                    self.fill([x, y], [1, 1], Rgb([0, 1, 2].map(|channel| mix(channel) as u8)));
                }
            }
        }
    }
}

/// The width of `text`, in pixels.
pub fn text_width(text: &str) -> u32 {
    text.chars().count() as u32 * LETTER
}
