//! An image as floats for filtering, and the way back.

use std::borrow::Cow;
use std::sync::OnceLock;

use rayon::prelude::*;
use warplab_exercises::diffuse::Survey;
use warplab_exercises::{Error, Raster, Result};

use super::encode::Ready;
use super::file::place;
use super::pixels::Pixels;
use super::stored::{About, Alpha, Image};
use super::target::Target;
use super::units::{Sample, Units};
use super::{preview, values};
use crate::files::npy::{Element, Samples, with_raster};
use crate::files::{Format, Output};
use crate::picture::Picture;

/// An image ready for filtering.
#[derive(Clone, Debug)]
pub struct Working {
    /// The values, less any offset and over any [scale](Self::scale), with NaN in the holes. If the last channel is
    /// alpha, the others are multiplied by it.
    pub pixels: Pixels,
    about: About,
    maxval: Option<u16>,
    units: Units,
    /// The stored values that stand for black and white.
    levels: (f64, f64),
    has_holes: bool,
    /// The values before they were multiplied by alpha, for the colour of transparent pixels.
    straight: Option<Raster<f32>>,
    /// The samples, if the way back needs their type, or the digits that `f32` lacks.
    exact: Option<Samples>,
    survey: OnceLock<Survey>,
}

impl Image {
    /// The samples as floats, made grey with Rec. 709 weights if `gray`. An infinite sample is an error.
    pub fn to_working(&self, gray: bool) -> Result<Working> {
        Working::new(self, gray)
    }

    /// Like [`to_working`](Self::to_working), but integers that need only scaling stay as they are.
    pub fn into_working(self, gray: bool) -> Result<Working> {
        let is_plain = !self.has_alpha() && self.about.no_data.is_none() && self.about.format != Format::Npy;
        match (&self.samples, self.maxval()) {
            (Samples::U8(_) | Samples::U16(_), Some(maxval)) if is_plain && (!gray || self.channels() == 1) => {
                let pixels = Pixels::of_integers(self.samples, maxval.into());
                Ok(Working { about: self.about, maxval: Some(maxval), ..Working::from_pixels(pixels) })
            }
            _ => self.to_working(gray),
        }
    }
}

impl Working {
    fn new(image: &Image, gray: bool) -> Result<Self> {
        let (about, maxval) = (image.about.clone(), image.maxval());
        let (mut pixels, mut units, extent) = with_raster!(&image.samples, raster => floats(image, raster))?;
        let is_plain = units.is_plain() && about.no_data.is_none();
        let has_holes = (maxval.is_none() || !is_plain) && values::first_not_finite(pixels.samples()).is_some();
        if has_holes {
            refuse_infinite(image, &pixels)?;
        }
        let mut levels = values::levels_within(image, extent);
        let (alphas, channels) = (about.alpha.channels(), pixels.channels());
        match channels - alphas {
            3 if gray => {
                pixels = values::map_pixels(&pixels, 1 + alphas, |_, from, to| {
                    to[alphas] = from[channels - 1];
                    to[0] = values::grey(from);
                })?;
                let offset = values::GREY.iter().zip(&units.offsets).map(|(weight, offset)| weight * offset).sum();
                units.offsets = [offset, 0.0][..1 + alphas].into();
                if maxval.is_none() {
                    let (low, high) = values::range(&pixels, 1, |_| false);
                    levels = values::levels_within(image, (offset + units.scale * low, offset + units.scale * high));
                }
            }
            bands @ 2.. if gray => {
                let cause = format!("--gray needs red, green and blue, but this image has {bands} bands; leave it out");
                return Err(Error::Input { place: about.name, cause });
            }
            _ => {}
        }
        let mut straight = None;
        if about.alpha == Alpha::Straight {
            let last = pixels.channels() - 1;
            let multiplied = values::map_pixels(&pixels, last + 1, |_, from, to| {
                to.iter_mut().zip(from).for_each(|(to, value)| *to = value * from[last]);
                to[last] = from[last];
            })?;
            straight = Some(std::mem::replace(&mut pixels, multiplied));
        }
        let is_implied = match image.samples {
            Samples::F32(_) => is_plain,
            _ => maxval.is_some() && about.format != Format::Npy,
        };
        let exact = (!is_implied).then(|| image.samples.clone());
        let (pixels, survey) = (pixels.into(), OnceLock::new());
        Ok(Self { pixels, about, maxval, units, levels, has_holes, straight, exact, survey })
    }

    /// Values from 0 to 1, without alpha or holes, that are written as 8 bits.
    pub fn from_pixels(pixels: impl Into<Pixels>) -> Self {
        let (pixels, survey): (Pixels, _) = (pixels.into(), OnceLock::new());
        let (about, units, levels) = (About::new(Format::Png), Units::plain(pixels.shape()[2]), (0.0, 1.0));
        Self { pixels, about, maxval: Some(255), units, levels, has_holes: false, straight: None, exact: None, survey }
    }

    /// The noise and the range of the channels besides alpha, in the units that options are given in.
    pub fn survey(&self) -> Survey {
        let [width, height, channels] = self.pixels.shape();
        let shape = [width, height, channels - self.about.alpha.channels()];
        let sample = |pixel: usize, channel: usize| self.pixels.value(pixel * channels + channel).into();
        *self.survey.get_or_init(|| Survey::of(shape, sample).scaled(self.scale()))
    }

    /// What a difference of 1 in [`pixels`](Self::pixels) is in the units that options are given in. It is 1 unless
    /// the values are extremely large or small.
    pub fn scale(&self) -> f64 {
        self.units.scale
    }

    /// Whether the samples had 8 bits or fewer.
    pub fn is_shallow(&self) -> bool {
        self.maxval.is_some_and(|maxval| maxval <= 255)
    }

    /// Whether the last channel is alpha.
    pub fn has_alpha(&self) -> bool {
        self.about.alpha != Alpha::None
    }

    /// Whether any sample is NaN, or the file's no-data value.
    pub fn has_holes(&self) -> bool {
        self.has_holes
    }

    /// Whether `result` has a sample that is not finite, other than in a hole.
    pub fn has_diverged(&self, result: &Raster<f32>) -> bool {
        if !self.has_holes {
            return values::first_not_finite(result.samples()).is_some();
        }
        let pairs = result.samples().par_iter().zip(self.pixels.samples());
        pairs.any(|(after, before)| !after.is_finite() && !before.is_nan())
    }

    /// Fails if `format` cannot hold a result at all. Call it before the work.
    pub fn can_write(&self, format: Format) -> Result<()> {
        Target::new(format, self.pixels.shape(), self.maxval, &self.about).map(drop)
    }

    /// Whether the pixels are integers, and `format` takes a result in the same ones.
    pub fn keeps_integers(&self, format: Format) -> bool {
        let (shape, is_deep) = (self.pixels.shape(), matches!(self.pixels.stored().0, Samples::U16(_)));
        let suits = |target: Target| {
            (target.maxval, target.colours, target.maxval > Some(255)) == (self.maxval, shape[2], is_deep)
        };
        let target = Target::new(format, shape, self.maxval, &self.about);
        self.pixels.are_integers() && format.is_picture() && target.is_ok_and(suits)
    }

    /// Writes `result`, which has the shape of [`pixels`](Self::pixels), as the input was stored, and commits.
    /// Returns a sentence for each thing that `format` could not keep.
    pub fn write(&self, result: &Raster<f32>, output: Output, format: Format) -> Result<Vec<String>> {
        self.converted(result, format)?.write(output)
    }

    /// `result` in the type and the channels that `format` has for it.
    pub fn ready<'a>(&self, result: &'a Pixels, format: Format) -> Result<Ready<'a>> {
        let is_plain =
            self.units.is_plain() && self.exact.is_none() && self.about.no_data.is_none() && !self.has_alpha();
        let needs_no_copy = match format {
            _ if result.are_integers() => self.keeps_integers(format),
            Format::Tiff => is_plain && self.maxval.is_none() && !self.has_diverged(result),
            _ => is_plain && !format.is_picture(),
        };
        if !needs_no_copy || result.shape() != self.pixels.shape() {
            return self.converted(result, format);
        }
        let target = Target::new(format, result.shape(), self.maxval, &self.about)?;
        Ok(Ready::borrowing(result.stored().0, self.about_result(), target))
    }

    fn converted(&self, result: &Raster<f32>, format: Format) -> Result<Ready<'static>> {
        let (samples, target) = self.samples_for(result, format)?;
        Ok(Ready::new(samples, self.about_result(), target))
    }

    fn about_result(&self) -> About {
        About { big_endian: self.about.big_endian && self.about.format == Format::Npy, ..self.about.clone() }
    }

    fn samples_for(&self, result: &Raster<f32>, format: Format) -> Result<(Samples, Target)> {
        let (found, expected) = (result.shape(), self.pixels.shape());
        if found != expected {
            return Err(Error::Parameter(format!("the result is shaped {found:?}, but its image {expected:?}")));
        }
        let mut target = Target::new(format, result.shape(), self.maxval, &self.about)?;
        let mut result = Cow::Borrowed(result);
        if self.has_alpha() && target.alpha != Alpha::Premultiplied {
            values::divide_by_alpha(result.to_mut(), self.straight.as_ref());
        }
        let keeps_type = match format {
            Format::Tiff => self.maxval.is_none(),
            _ => format == Format::Npy && self.about.format == Format::Npy,
        };
        let samples = match &self.exact {
            Some(exact) if keeps_type && !self.has_diverged(&result) => {
                with_raster!(exact, exact => self.restore(&result, exact)?.into())
            }
            Some(Samples::U32(_) | Samples::U64(_) | Samples::I32(_) | Samples::I64(_) | Samples::F64(_))
                if !format.is_picture() =>
            {
                self.numbers::<f64>(&result)?.into()
            }
            Some(exact) if keeps_type && !matches!(exact, Samples::F32(_)) => {
                target.notes.push("some values are not finite, so the samples are written as f32".into());
                self.numbers::<f32>(&result)?.into()
            }
            _ if !format.is_picture() => self.plain(result)?.into_owned().into(),
            None if keeps_type && !self.has_diverged(&result) => result.into_owned().into(),
            _ if self.maxval.is_some() || target.maxval.is_none() => {
                target.render(&*self.plain(result)?, values::narrow(self.levels))?
            }
            _ if self.units.is_plain() => target.render(&result, values::narrow(self.levels))?,
            _ => {
                let (values, levels) = self.for_the_eye(&result, self.levels, false);
                target.render_as(&values, levels, self.levels)?
            }
        };
        Ok((samples, target))
    }

    /// `result` in the units that options are given in, with the no-data value back in its holes.
    pub fn numbers<T: Sample>(&self, result: &Raster<f32>) -> Result<Raster<T>> {
        let (Units { offsets, scale }, channels) = (&self.units, result.channels());
        let no_data = self.about.no_data.map(|value| value / f64::from(self.maxval.unwrap_or(1)));
        values::map_pixels(result, channels, |pixel, from, to| {
            for (channel, (to, &value)) in to.iter_mut().zip(from).enumerate() {
                *to = match no_data {
                    Some(no_data) if self.pixels.samples()[pixel * channels + channel].is_nan() => {
                        T::nearest(no_data, 0.0)
                    }
                    _ => T::nearest(offsets[channel], scale * f64::from(value)),
                };
            }
        })
    }

    /// [`numbers`](Self::numbers), with no copy where they are the same.
    fn plain<'a>(&self, result: Cow<'a, Raster<f32>>) -> Result<Cow<'a, Raster<f32>>> {
        let is_same = self.units.is_plain() && !(self.has_holes && self.about.no_data.is_some());
        if is_same { Ok(result) } else { self.numbers(&result).map(Cow::Owned) }
    }

    /// `result` in the type and the units of `exact`. A hole, or a value that has not changed, gets its sample back.
    fn restore<T: Sample>(&self, result: &Raster<f32>, exact: &Raster<T>) -> Result<Raster<T>> {
        let (Units { offsets, scale }, channels) = (&self.units, result.channels());
        let (scale, is_no_data) = (scale * f64::from(self.maxval.unwrap_or(1)), no_data_test::<T>(&self.about));
        let before = self.straight.as_ref().unwrap_or(&self.pixels).samples();
        values::map_pixels(result, channels, |pixel, from, to| {
            for (channel, (to, &value)) in to.iter_mut().zip(from).enumerate() {
                let at = pixel * channels + channel;
                *to = T::nearest(offsets[channel], scale * f64::from(value));
                if exact.channels() != channels {
                    *to = self.about.no_data.filter(|_| value.is_nan()).map_or(*to, |hole| T::nearest(hole, 0.0));
                } else if value == before[at] || before[at].is_nan() || is_no_data(*to) {
                    // A result that happens to be the no-data value would make a new hole.
                    *to = exact.samples()[at];
                }
            }
        })
    }

    /// `result` for the eye, with the input's black and white, so that the frames of an animation agree.
    pub fn picture(&self, result: &Raster<f32>) -> Picture {
        self.picture_within(result, self.levels)
    }

    /// The same with another black and white.
    pub(super) fn picture_within(&self, result: &Raster<f32>, levels: (f64, f64)) -> Picture {
        let (values, levels) = self.for_the_eye(result, levels, self.has_alpha());
        preview::draw(&values, 1.0, if self.has_alpha() { Alpha::Premultiplied } else { Alpha::None }, levels)
    }

    /// Values in which all channels have the same black and white, and those two.
    fn for_the_eye<'a>(
        &self,
        result: &'a Raster<f32>,
        levels: (f64, f64),
        is_premultiplied: bool,
    ) -> (Cow<'a, Raster<f32>>, (f32, f32)) {
        if self.units.is_plain() {
            return (Cow::Borrowed(result), values::narrow(levels));
        }
        let (Units { offsets, scale }, (black, white), mut shares) = (&self.units, levels, result.clone());
        let colours = offsets.len() - self.about.alpha.channels();
        shares.samples_mut().par_chunks_mut(offsets.len()).with_min_len(values::TASK).for_each(|pixel| {
            let cover = if is_premultiplied { f64::from(pixel[colours]) } else { 1.0 };
            for (value, offset) in pixel[..colours].iter_mut().zip(offsets) {
                *value = ((cover * (offset - black) + scale * f64::from(*value)) / (white - black)) as f32;
            }
        });
        (Cow::Owned(shares), (0.0, 1.0))
    }
}

/// Tells whether a sample is the file's no-data value. A float's is written in decimal, so it is rounded to the type.
fn no_data_test<T: Sample>(about: &About) -> impl Fn(T) -> bool + Sync + use<T> {
    let no_data =
        about.no_data.map(|value| if T::CODE.starts_with('f') { T::nearest(value, 0.0).to_f64() } else { value });
    move |sample| Some(sample.to_f64()) == no_data
}

/// The samples of `image` as floats, their units, and the least and the greatest of those that are not scaled.
fn floats<T: Sample>(image: &Image, raster: &Raster<T>) -> Result<(Raster<f32>, Units, (f64, f64))> {
    let (channels, is_no_data) = (raster.channels(), no_data_test::<T>(&image.about));
    let colours = channels - image.about.alpha.channels();
    let (mut units, mut extent) = (Units::plain(channels), (0.0, 1.0));
    if image.maxval().is_none() {
        extent = values::range(raster, colours, &is_no_data);
        let found = || Units::of(raster, &is_no_data, extent.1.max(-extent.0));
        match image.about.alpha {
            Alpha::None => units = found(),
            Alpha::Straight => units = found().beside_alpha(),
            // Alpha has already multiplied any offset.
            Alpha::Premultiplied => {}
        }
    }
    if units.is_plain() && image.about.no_data.is_none() {
        return Ok((values::of(image)?, units, extent));
    }
    let white = f32::from(image.maxval().unwrap_or(1));
    let pixels = values::map_pixels(raster, channels, |_, from, to| {
        for (channel, (to, &sample)) in to.iter_mut().zip(from).enumerate() {
            let value = (sample.less(units.offsets[channel]) / units.scale) as f32 / white;
            *to = if channel < colours && is_no_data(sample) { f32::NAN } else { value };
        }
    })?;
    Ok((pixels, units, extent))
}

fn refuse_infinite(image: &Image, pixels: &Raster<f32>) -> Result<()> {
    let Some(index) = pixels.samples().par_iter().position_first(|value| value.is_infinite()) else { return Ok(()) };
    let value = with_raster!(&image.samples, raster => Element::to_f64(raster.samples()[index]));
    let fault = match value.is_finite() {
        true => format!("{value:e}, which is too large for f32 beside the others"),
        false => format!("{value}, which would spread over the image"),
    };
    let cause = format!("the sample at {} is {fault}; make it NaN, which is a hole", place(index, pixels.shape()));
    Err(Error::Input { place: image.about.name.clone(), cause })
}
