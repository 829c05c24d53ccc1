//! An image as floats for filtering, and the way back.

use std::borrow::Cow;

use half::f16;
use rayon::prelude::*;
use warplab_exercises::{Error, Raster, Result};

use super::file::place;
use super::stored::{About, Alpha, Image};
use super::target::Target;
use super::{encode, preview, values};
use crate::files::npy::{Element, Samples, with_raster};
use crate::files::{Format, Output};
use crate::picture::Picture;

/// An image ready for filtering.
#[derive(Clone, Debug)]
pub struct Working {
    /// The values. If the last channel is alpha, the others are multiplied by it.
    pub pixels: Raster<f32>,
    about: About,
    maxval: Option<u16>,
    levels: (f32, f32),
    /// The values before they were multiplied by alpha, for the colour of transparent pixels.
    straight: Option<Raster<f32>>,
    /// The samples, if they are neither scaled nor `f32`, for their type and the digits that `f32` lacks.
    exact: Option<Samples>,
}

impl Image {
    /// The samples as floats, made grey with Rec. 709 weights if `gray`. A sample that is not finite is an error.
    pub fn to_working(&self, gray: bool) -> Result<Working> {
        Working::new(self, gray)
    }
}

impl Working {
    fn new(image: &Image, gray: bool) -> Result<Self> {
        let (about, maxval) = (image.about.clone(), image.maxval());
        let mut pixels = values::of(image)?;
        if maxval.is_none() {
            refuse_not_finite(image, &pixels)?;
        }
        let (alphas, channels) = (about.alpha.channels(), pixels.channels());
        match channels - alphas {
            3 if gray => {
                pixels = values::map_pixels(&pixels, 1 + alphas, |_, from, to| {
                    to[alphas] = from[channels - 1];
                    to[0] = values::grey(from);
                })?;
            }
            bands @ 2.. if gray => {
                let cause = format!("--gray needs red, green and blue, but this image has {bands} bands; leave it out");
                return Err(Error::Input { place: about.name, cause });
            }
            _ => {}
        }
        let levels = values::levels(image, &pixels);
        let mut straight = None;
        if about.alpha == Alpha::Straight {
            let last = pixels.channels() - 1;
            let multiplied = values::map_pixels(&pixels, last + 1, |_, from, to| {
                to.iter_mut().zip(from).for_each(|(to, value)| *to = value * from[last]);
                to[last] = from[last];
            })?;
            straight = Some(std::mem::replace(&mut pixels, multiplied));
        }
        let exact = (maxval.is_none() && !matches!(image.samples, Samples::F32(_))).then(|| image.samples.clone());
        Ok(Self { pixels, about, maxval, levels, straight, exact })
    }

    /// Values from 0 to 1, without alpha, that are written as 8 bits.
    pub fn from_pixels(pixels: Raster<f32>) -> Self {
        let about = About::new(Format::Png);
        Self { pixels, about, maxval: Some(255), levels: (0.0, 1.0), straight: None, exact: None }
    }

    /// The least and the greatest value, alpha aside.
    pub fn range(&self) -> (f32, f32) {
        values::range(&self.pixels, self.pixels.channels() - self.about.alpha.channels())
    }

    /// Whether the samples were scaled to [0, 1]. Otherwise they have kept their values.
    pub fn is_scaled(&self) -> bool {
        self.maxval.is_some()
    }

    /// Whether the samples had 8 bits or fewer.
    pub fn is_shallow(&self) -> bool {
        self.maxval.is_some_and(|maxval| maxval <= 255)
    }

    /// Whether the last channel is alpha.
    pub fn has_alpha(&self) -> bool {
        self.about.alpha != Alpha::None
    }

    /// Fails if `format` cannot hold a result at all. Call it before the work.
    pub fn can_write(&self, format: Format) -> Result<()> {
        Target::new(format, self.pixels.shape(), self.maxval, &self.about).map(drop)
    }

    /// Writes `result`, which has the channels of [`pixels`](Self::pixels), as the input was stored, and commits.
    /// Returns a sentence for each thing that `format` could not keep.
    pub fn write(&self, result: &Raster<f32>, output: Output, format: Format) -> Result<Vec<String>> {
        let (found, expected) = (result.channels(), self.pixels.channels());
        if found != expected {
            return Err(Error::Parameter(format!("the result has {found} channels, but its image has {expected}")));
        }
        let mut target = Target::new(format, result.shape(), self.maxval, &self.about)?;
        let mut result = Cow::Borrowed(result);
        if self.has_alpha() && target.alpha != Alpha::Premultiplied {
            let original = self.straight.as_ref().filter(|original| original.shape() == result.shape());
            values::divide_by_alpha(result.to_mut(), original);
        }
        let samples = match &self.exact {
            _ if !format.is_picture() => result.into_owned().into(),
            Some(exact) if format == Format::Tiff => {
                if values::first_not_finite(result.samples()).is_none() {
                    restore(&result, exact)?
                } else {
                    target.notes.push("some values are not finite, so the samples are written as f32".into());
                    result.into_owned().into()
                }
            }
            _ => target.render(&result, self.levels)?,
        };
        encode::write(&samples, &About { big_endian: false, ..self.about.clone() }, target, output)
    }

    /// `result` for the eye, with the input's black and white, so that the frames of an animation agree.
    pub fn picture(&self, result: &Raster<f32>) -> Picture {
        let has_alpha = self.has_alpha() && result.channels() == self.pixels.channels();
        preview::draw(result, 1.0, if has_alpha { Alpha::Premultiplied } else { Alpha::None }, self.levels)
    }
}

fn refuse_not_finite(image: &Image, pixels: &Raster<f32>) -> Result<()> {
    let Some(index) = values::first_not_finite(pixels.samples()) else { return Ok(()) };
    let value = with_raster!(&image.samples, raster => Element::to_f64(raster.samples()[index]));
    let fault = match value.is_finite() {
        true => format!("{value:e}, which is too large for f32; scale the image down"),
        false => format!("{value}, which would spread over the image; replace it with a number"),
    };
    let cause = format!("the sample at {} is {fault}", place(index, pixels.shape()));
    Err(Error::Input { place: image.about.name.clone(), cause })
}

/// `result` in the type of `exact`. A value that has not changed gets all of its digits back.
fn restore(result: &Raster<f32>, exact: &Samples) -> Result<Samples> {
    macro_rules! rounded {
        ($($variant:ident $type:ty),*) => {
            match exact {
                $(Samples::$variant(exact) => restore_as(result, exact, |value| value.round() as $type),)*
                Samples::F16(exact) => restore_as(result, exact, f16::from_f32),
                Samples::F64(exact) => restore_as(result, exact, f64::from),
                _ => Ok(result.clone().into()),
            }
        };
    }
    rounded!(U32 u32, U64 u64, I8 i8, I16 i16, I32 i32, I64 i64)
}

fn restore_as<T>(result: &Raster<f32>, exact: &Raster<T>, convert: impl Fn(f32) -> T + Sync) -> Result<Samples>
where
    T: Element + bytemuck::Zeroable + Send + Sync,
    Samples: From<Raster<T>>,
{
    let mut restored = values::map(result, convert)?;
    if exact.shape() == result.shape() {
        let samples = restored.samples_mut().par_iter_mut().zip(exact.samples()).zip(result.samples());
        samples.for_each(|((sample, &before), &value)| {
            if before.to_f64() as f32 == value {
                *sample = before;
            }
        });
    }
    Ok(restored.into())
}
