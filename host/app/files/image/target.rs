//! What each format can hold of an image, and how values are brought to that.

use std::fmt::Debug;

use warplab_exercises::{Error, Raster, Result};

use super::stored::{About, Alpha};
use super::{bits, values};
use crate::files::Format::{self, *};
use crate::files::npy::Samples;
use crate::picture::NOT_FINITE;

/// The channels and depth that a file will have.
pub struct Target {
    pub format: Format,
    /// Channels besides alpha.
    pub colours: usize,
    pub alpha: Alpha,
    /// None where the samples keep their values.
    pub maxval: Option<u16>,
    /// What is lost on the way.
    pub notes: Vec<String>,
    /// The source's channels besides alpha, and whether its values are scaled to [0, 1].
    source_colours: usize,
    scaled: bool,
}

impl Target {
    /// The nearest that `format` comes to an image of this shape and maxval.
    pub fn new(format: Format, shape: [usize; 3], maxval: Option<u16>, about: &About) -> Result<Self> {
        let [width, height, channels] = shape;
        let (mut alpha, mut notes) = (about.alpha, Vec::new());
        if alpha == Alpha::None && matches!(channels, 2 | 4) && matches!(format, Png | Webp | Bmp) {
            notes.push(format!("{format} takes the last of {channels} channels for alpha; .tiff and .npy would not"));
            alpha = Alpha::Straight;
        }
        let source_colours = channels - alpha.channels();
        check(format, shape, source_colours)?;
        let format = match (format, channels, maxval) {
            (Pnm, 1, Some(1)) => Pbm,
            (Pnm, 1, _) => Pgm,
            (Pnm, 3, _) if alpha == Alpha::None => Ppm,
            (Pnm, ..) => Pam,
            _ => format,
        };

        let colours = match format {
            Pbm | Pgm => 1,
            Ppm | Bmp | Webp | Gif => 3,
            _ => source_colours,
        };
        if colours < source_colours {
            notes.push(format!("{format} holds no colour, so the image was made grey"));
        } else if colours > source_colours {
            notes.push(format!("{format} holds grey as three equal channels"));
        }
        if alpha != Alpha::None && matches!(format, Jpeg | Pbm | Pgm | Ppm | Pfm) {
            notes.push(format!("{format} holds no alpha, so the image was laid over white"));
            alpha = Alpha::None;
        } else if alpha == Alpha::Premultiplied && !matches!(format, Tiff | Npy) {
            alpha = Alpha::Straight;
        } else if alpha != Alpha::None && format == Npy {
            notes.push(format!("{format} keeps alpha as an ordinary last channel"));
        }

        let packs = channels == 1 && maxval.and_then(bits::depth).is_some();
        let held = match (format, maxval) {
            (Pfm, _) | (Tiff, None) => None,
            (Npy | Csv, _) | (Pgm | Ppm | Pam, Some(_)) => maxval,
            (Tiff, _) if about.format == Tiff => maxval,
            (Png | Tiff, _) if packs => maxval,
            (Pbm, _) => Some(1),
            (Jpeg | Bmp | Webp | Gif, _) | (_, Some(..=255)) => Some(255),
            _ => Some(u16::MAX),
        };
        if let (Some(from), Some(to)) = (maxval, held)
            && from != to
        {
            notes.push(format!("{format} cannot hold {}, so the samples were scaled to {}", depth(from), depth(to)));
        }
        if format == Bmp && (colours + alpha.channels()) as u128 * (width * height) as u128 >= 4095 << 20 {
            return Err(Error::Parameter(format!("a {width}×{height} image is too large for .bmp; use .png")));
        }
        Ok(Self { format, colours, alpha, maxval: held, notes, source_colours, scaled: maxval.is_some() })
    }

    /// Makes the file's samples from `values`, whose black and white are at `levels`.
    pub fn render(&mut self, values: &Raster<f32>, levels: (f32, f32)) -> Result<Samples> {
        self.render_as(values, levels, levels)
    }

    /// Like [`render`](Self::render), for values whose black and white the input knew as `stored`.
    pub fn render_as(
        &mut self,
        values: &Raster<f32>,
        levels: (f32, f32),
        stored: (impl Debug, impl Debug),
    ) -> Result<Samples> {
        let broken = values::first_not_finite(values.samples()).is_some();
        let Some(maxval) = self.maxval else {
            if broken {
                self.notes.push("some values are not finite, and are written as they are".into());
            }
            return Ok(self.convert(values, false, levels.1, |value, _| value)?.into());
        };
        if !self.scaled {
            let (format, (black, white)) = (self.format, stored);
            self.notes.push(format!(
                "{format} cannot hold these values, so {black:?} became black and {white:?} white; .tiff and .npy can"
            ));
        }
        if broken {
            if self.colours == 1 && !matches!(self.format, Pbm | Pgm) {
                self.colours = 3;
                // Only grey is packed, and white in fewer bits is the same white in 8.
                self.maxval = Some(if matches!(self.format, Png | Tiff) { maxval.max(255) } else { maxval });
            }
            let mark = if self.colours == 3 { "green" } else { "with a black and white check" };
            self.notes.push(format!("pixels that are not finite are marked {mark}"));
        }
        let white = f32::from(self.maxval.unwrap_or(maxval));
        let level = move |value: f32, unit: bool| {
            let share = if unit || levels == (0.0, 1.0) { value.clamp(0.0, 1.0) } else { values::share(value, levels) };
            share * white + 0.5
        };
        Ok(match maxval {
            ..=255 => self.convert(values, broken, levels.1, move |value, unit| level(value, unit) as u8)?.into(),
            _ => self.convert(values, broken, levels.1, move |value, unit| level(value, unit) as u16)?.into(),
        })
    }

    /// `sample` makes one sample from a value, and is told if that runs from 0 to 1 whatever the levels are.
    fn convert<T: bytemuck::Zeroable + Send>(
        &self,
        values: &Raster<f32>,
        mark: bool,
        white: f32,
        sample: impl Fn(f32, bool) -> T + Sync,
    ) -> Result<Raster<T>> {
        let (from, colours, width) = (self.source_colours, self.colours, values.width());
        let has_alpha = values.channels() > from;
        if !mark && colours == from && !has_alpha {
            return values::map(values, move |value| sample(value, false));
        }
        values::map_pixels(values, colours + self.alpha.channels(), |index, pixel, to| {
            let marked = mark && !pixel.iter().all(|value| value.is_finite());
            let cover = if has_alpha && !marked { pixel[from] } else { 1.0 };
            let (to, alpha) = to.split_at_mut(colours);
            for (channel, to) in to.iter_mut().enumerate() {
                let value = if colours < from { values::grey(pixel) } else { pixel[channel.min(from - 1)] };
                *to = match marked {
                    true if colours == 3 => sample(f32::from(NOT_FINITE[channel]) / 255.0, true),
                    true => sample(((index % width + index / width) % 2) as f32, true),
                    false if alpha.is_empty() => sample(cover * value + (1.0 - cover) * white, false),
                    false => sample(value, false),
                };
            }
            if let [alpha] = alpha {
                *alpha = sample(cover, true);
            }
        })
    }
}

/// Refuses what `format` cannot hold in any form.
fn check(format: Format, [width, height, channels]: [usize; 3], colours: usize) -> Result<()> {
    let cause = match format {
        Npy => return Ok(()),
        Csv if channels == 1 => return Ok(()),
        Csv => format!("{format} holds one channel, not {channels}; use .npy"),
        Tiff if channels > 65_535 => format!("{format} holds at most 65535 channels, not {channels}; use .npy"),
        _ if !matches!(format, Tiff | Pam | Pnm) && !matches!(colours, 1 | 3) => {
            format!("{format} cannot hold {channels} channels that are neither grey nor colour; use .tiff or .npy")
        }
        _ => match (u32::try_from(width), u32::try_from(height)) {
            // A large image becomes a BigTIFF.
            (Ok(_), Ok(_)) if format == Tiff => return Ok(()),
            (Ok(width), Ok(height)) => return format.check_size(width, height),
            _ => format!("a {width}×{height} image is too large for {format}; use .npy"),
        },
    };
    Err(Error::Parameter(cause))
}

fn depth(maxval: u16) -> String {
    match maxval.count_ones() {
        1 if maxval == 1 => "1 bit".into(),
        bits if bits == maxval.trailing_ones() => format!("{bits} bits"),
        _ => format!("a maxval of {maxval}"),
    }
}
