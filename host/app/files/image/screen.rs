//! How to show an image so that its detail can be seen, as a microscopist's viewer does. No sample changes.

use warplab_exercises::Raster;

use super::stored::{Display, Image};
use super::{Working, preview, values};
use crate::files::npy::{Element, with_raster};
use crate::picture::{NOT_FINITE, Picture};

/// About this many pixels are looked at.
const SAMPLED: usize = 1 << 16;
/// One in this many of their samples may be clipped at each end, so that a hot pixel darkens nothing.
const CLIPPED: usize = 1000;

/// Draws an image, and whatever is made from it, with one black and one white.
pub struct Screen {
    /// The samples that are black and white, unless those are 0 and `unit`.
    pub stretch: Option<(f64, f64)>,
    unit: f64,
    display: Display,
}

impl Default for Screen {
    fn default() -> Self {
        Self { stretch: None, unit: 1.0, display: Display::Plain }
    }
}

impl Screen {
    /// Samples of 8 bits are not stretched, nor are those of 16 that use most of their range.
    pub fn of(image: &Image) -> Self {
        let unit = f64::from(image.maxval().unwrap_or(1));
        let stretch = match image.maxval() {
            Some(..=255) => None,
            maxval => Some(bulk(image)).filter(|(black, white)| maxval.is_none() || white - black < unit / 2.0),
        };
        Self { stretch, unit, display: image.about.display.clone() }
    }

    pub fn draw(&self, image: &Image) -> Picture {
        let (unit, levels) = (self.unit as f32, values::narrow(self.levels()));
        self.tint(with_raster!(&image.samples, raster => preview::draw(raster, unit, image.about.alpha, levels)))
    }

    /// `result` is in the units of `image`, and of any size.
    pub fn draw_result(&self, image: &Working, result: &Raster<f32>) -> Picture {
        self.tint(image.picture_within(result, self.levels()))
    }

    fn levels(&self) -> (f64, f64) {
        self.stretch.map_or((0.0, 1.0), |(black, white)| (black / self.unit, white / self.unit))
    }

    fn tint(&self, mut picture: Picture) -> Picture {
        let greys = picture.pixels_mut().filter(|pixel| **pixel != NOT_FINITE);
        match &self.display {
            Display::Plain => {}
            Display::Inverted => greys.for_each(|pixel| pixel.0 = pixel.0.map(|level| 255 - level)),
            Display::Table(table) => greys.for_each(|pixel| {
                let count = table.len() / 3;
                let index = usize::from(pixel[0]) * (count - 1) / 255;
                pixel.0 = [0, 1, 2].map(|colour| (table[colour * count + index] >> 8) as u8);
            }),
        }
        picture
    }
}

/// The range of the colours' samples, without holes, and without outliers unless they are all that differs.
fn bulk(image: &Image) -> (f64, f64) {
    let (channels, pixels) = (image.channels(), image.width() * image.height());
    let colours = channels - image.about.alpha.channels();
    let is_hole = |value: f64| image.about.no_data.is_some_and(|hole| hole as f32 == value as f32);
    let mut sampled: Vec<f64> = with_raster!(&image.samples, raster => {
        let some = raster.samples().chunks(channels).step_by((pixels / SAMPLED) | 1);
        some.flat_map(|pixel| &pixel[..colours]).map(|&sample| Element::to_f64(sample)).collect()
    });
    sampled.retain(|&value| value.is_finite() && !is_hole(value));
    sampled.sort_unstable_by(f64::total_cmp);
    match sampled[sampled.len() / CLIPPED..sampled.len() - sampled.len() / CLIPPED] {
        [low, .., high] if low < high => (low, high),
        _ => match with_raster!(&image.samples, it => values::range(it, colours, |it| is_hole(Element::to_f64(it)))) {
            (low, high) if low < high => (low, high),
            (flat, _) => (flat.min(0.0), flat.max(1.0)),
        },
    }
}
