//! Samples that are not their own brightness: those with a display table, and those whose zero is white.

use warplab_exercises::Result;

use super::stored::{About, Display, Image};
use super::values;
use crate::files::Format;
use crate::files::npy::{Element, Samples, with_raster};

impl Image {
    /// The image as a file of `format` must hold it to look right, or with none as the eye must get it. Formats for
    /// numbers, and TIFF, get the samples as they are.
    pub fn shown_in(self, format: Option<Format>) -> Result<Self> {
        Ok(self.shown(format)?.unwrap_or(self))
    }

    /// Nothing, if the image is right as it is.
    pub(super) fn shown(&self, format: Option<Format>) -> Result<Option<Self>> {
        let mut about = About { display: Display::Plain, no_data: None, ..self.about.clone() };
        let samples = match &self.about.display {
            _ if matches!(format, Some(Format::Tiff | Format::Npy | Format::Csv | Format::Pfm)) => return Ok(None),
            Display::Plain => return Ok(None),
            Display::Table(table) => {
                about.maxval = None;
                look_up(&self.samples, table)?
            }
            Display::Inverted => self.inverted()?,
        };
        about.storage.bands = None;
        Ok(Some(Self { samples, about }))
    }

    fn inverted(&self) -> Result<Samples> {
        fn flip<T: Copy + Sync, U: bytemuck::Zeroable + Send>(
            raster: &warplab_exercises::Raster<T>,
            colours: usize,
            convert: impl Fn(T, bool) -> U + Sync,
        ) -> Result<warplab_exercises::Raster<U>> {
            values::map_pixels(raster, raster.channels(), |_, from, to| {
                to.iter_mut().zip(from).zip(0..).for_each(|((to, &from), band)| *to = convert(from, band < colours));
            })
        }
        let (colours, white) = (self.channels() - self.about.alpha.channels(), self.maxval().unwrap_or(0));
        Ok(match &self.samples {
            Samples::U8(raster) => flip(raster, colours, |it, flips| if flips { white as u8 - it } else { it })?.into(),
            Samples::U16(raster) => flip(raster, colours, |it, flips| if flips { white - it } else { it })?.into(),
            other => {
                with_raster!(other, raster => flip(raster, colours, |sample, flips| match Element::to_f64(sample) {
                value if Some(value) == self.about.no_data => f64::NAN,
                value if flips => 1.0 - value,
                value => value,
            })?.into())
            }
        })
    }
}

/// Whether a palette is a display table: its colours change little from each index to the next, but for a few such as
/// those that mark saturation. Those of a quantised photo or of labels jump about.
pub fn is_ramp(palette: &[u16]) -> bool {
    let count = palette.len() / 3;
    let step =
        |index: usize| (0..3).map(|it| palette[it * count + index].abs_diff(palette[it * count + index - 1])).max();
    let steps: Vec<_> = (1..count).filter_map(step).filter(|&step| step > 0).collect();
    let small = 65_535 / (count - 1).min(15);
    10 * steps.iter().filter(|&&step| usize::from(step) > small).count() <= steps.len()
}

/// A palette has all its reds, then its greens and blues. They have 16 bits, but most were widened from 8.
pub fn look_up(indices: &Samples, palette: &[u16]) -> Result<Samples> {
    let count = palette.len() / 3;
    let colours = with_raster!(indices, raster => values::map_pixels(raster, 3, |_, index, pixel| {
        let index = (Element::to_f64(index[0]) as usize).min(count - 1);
        pixel.iter_mut().zip(palette.chunks(count)).for_each(|(to, ramp)| *to = ramp[index]);
    }))?;
    if palette.iter().all(|level| level % 257 == 0 || level % 256 == 0) {
        return Ok(values::map(&colours, |level: u16| (level >> 8) as u8)?.into());
    }
    Ok(colours.into())
}
