//! Writing an image, or the pages of a stack.

use std::borrow::Cow;
use std::io::{self, Cursor, Seek, Write};

use warplab_exercises::{Error, Result};

use super::metadata::{self, Metadata};
use super::stored::{About, Alpha, Display, Image};
use super::target::Target;
use super::{array, codecs, jpeg, pnm, tiff, values};
use crate::files::npy::{Samples, with_raster};
use crate::files::{Format, Output, csv};

impl Image {
    /// Fails if `format` cannot hold the image at all. Call it before the work.
    pub fn can_write(&self, format: Format) -> Result<()> {
        self.target(format).map(drop)
    }

    /// Writes the image and commits. Returns a sentence for each thing that `format` could not keep.
    pub fn write(&self, output: Output, format: Format) -> Result<Vec<String>> {
        self.ready(format)?.write(output)
    }

    /// The image in the depth and the channels that `format` has for it.
    pub fn ready(&self, format: Format) -> Result<Ready<'_>> {
        if let Some(shown) = self.shown(Some(format))? {
            let Ready { samples, about, target } = shown.ready(format)?;
            return Ok(Ready::new(samples.into_owned(), about, target));
        }
        let mut target = self.target(format)?;
        let same_type = format != Format::Pfm || matches!(self.samples, Samples::F32(_));
        let same_channels = target.colours + target.alpha.channels() == self.channels();
        let same_alpha = (target.alpha == Alpha::Premultiplied) == (self.about.alpha == Alpha::Premultiplied);
        let same_depth =
            target.maxval == self.maxval() && matches!(self.samples, Samples::U16(_)) == (target.maxval > Some(255));
        if !format.is_picture() {
            if let Some(maxval) = self.about.maxval.filter(|maxval| !matches!(maxval, 255 | 65_535)) {
                target.notes.push(format!("{format} keeps the samples, but not their maxval of {maxval}"));
            }
        } else if !(same_type && same_channels && same_alpha && same_depth) || matches!(self.samples, Samples::Bool(_))
        {
            let mut values = values::of(self)?;
            if self.about.alpha == Alpha::Premultiplied && !same_alpha {
                values::divide_by_alpha(&mut values, None);
            }
            let levels = values::levels(self, &values);
            if format == Format::Pfm && !same_type {
                target.notes.push(format!("{format} holds f32 alone, so the samples were converted"));
            }
            let samples = target.render(&values, levels)?;
            return Ok(Ready::new(samples, self.about.clone(), target));
        }
        Ok(Ready::borrowing(&self.samples, self.about.clone(), target))
    }

    pub(super) fn target(&self, format: Format) -> Result<Target> {
        Target::new(format, [self.width(), self.height(), self.channels()], self.maxval(), &self.about)
    }
}

impl About {
    /// The ICC profile, if it suits `target`.
    pub fn profile_for(&self, target: &Target) -> Option<&[u8]> {
        let is_colour =
            target.colours == 3 || (target.format == Format::Tiff && matches!(self.display, Display::Table(_)));
        let is_rgb = is_colour || (target.colours > 3 && matches!(self.storage.bands, Some((super::codes::RGB, _))));
        let space: &[u8] = if is_rgb { b"RGB " } else { b"GRAY" };
        let holds_one = matches!(target.format, Format::Png | Format::Jpeg | Format::Tiff | Format::Webp);
        self.profile.as_deref().filter(|profile| holds_one && profile.get(16..20) == Some(space))
    }

    /// The metadata that goes along to `target`, for samples of this width, height and channels.
    pub fn metadata_for(&self, target: &Target, shape: [usize; 3]) -> Metadata {
        let mut kept = self.metadata.for_format(target.format, shape);
        let colour_type = 2 * u8::from(target.colours == 3) + 4 * u8::from(target.alpha != Alpha::None);
        if self.storage.png_type != [target.maxval.unwrap_or(0).count_ones() as u8, colour_type] {
            metadata::png::for_other_samples(&mut kept);
        }
        if self.profile.is_some() && self.profile_for(target).is_none() && target.format.is_picture() {
            kept.left_out.push("ICC colour profile".into());
        }
        match self.display {
            _ if target.format == Format::Tiff => {}
            Display::Plain => {}
            Display::Inverted => kept.left_out.push("that zero is white".into()),
            Display::Table(_) => kept.left_out.push("display table".into()),
        }
        kept
    }
}

/// Samples that suit their format.
pub struct Ready<'a> {
    samples: Cow<'a, Samples>,
    about: About,
    target: Target,
}

impl<'a> Ready<'a> {
    pub(super) fn new(samples: Samples, about: About, target: Target) -> Self {
        Self { samples: Cow::Owned(samples), about, target }
    }

    pub(super) fn borrowing(samples: &'a Samples, about: About, target: Target) -> Self {
        Self { samples: Cow::Borrowed(samples), about, target }
    }

    /// Writes the file and commits. Returns a sentence for each thing that was lost.
    pub fn write(self, mut output: Output) -> Result<Vec<String>> {
        let losses = self.encode(&mut output).map_err(|error| output.error(error))?;
        output.commit().map(|()| losses)
    }

    /// The file's bytes, and a sentence for each thing that was lost.
    pub fn into_bytes(self) -> Result<(Vec<u8>, Vec<String>)> {
        let (mut file, path) = (Cursor::new(Vec::new()), self.about.name.clone().into());
        let losses = self.encode(&mut file).map_err(|source| Error::Io { action: "encode", path, source })?;
        Ok((file.into_inner(), losses))
    }

    fn encode(self, out: &mut (impl Write + Seek)) -> io::Result<Vec<String>> {
        let mut encoder = match self.target.format {
            Format::Tiff => Encoder::tiff(tiff::Writer::new(1, Vec::new())),
            Format::Npy => Encoder::array(array::Writer::new(self.about.axes.as_ref(), Vec::new())),
            _ => Encoder::new(Writer::Picture),
        };
        encoder.push(out, self)?;
        encoder.finish(out)
    }
}

/// Writes the pages of one file, and collects what they lose.
pub struct Encoder {
    writer: Writer,
    notes: Vec<String>,
    left_out: Vec<String>,
}

enum Writer {
    Tiff(tiff::Writer),
    Array(array::Writer),
    Picture,
}

impl Encoder {
    fn new(writer: Writer) -> Self {
        Self { writer, notes: Vec::new(), left_out: Vec::new() }
    }

    pub(super) fn tiff(writer: tiff::Writer) -> Self {
        Self::new(Writer::Tiff(writer))
    }

    pub(super) fn array(writer: array::Writer) -> Self {
        Self::new(Writer::Array(writer))
    }

    /// Writes the next page.
    pub fn push(&mut self, out: &mut (impl Write + Seek), page: Ready) -> io::Result<()> {
        let Ready { samples, about, mut target } = page;
        let [height, width, channels] = samples.shape();
        let (metadata, profile) = (about.metadata_for(&target, [width, height, channels]), about.profile_for(&target));
        match (&mut self.writer, target.format, &*samples) {
            (Writer::Tiff(writer), ..) => writer.push(out, &samples, &target, &about, &metadata),
            (Writer::Array(writer), ..) => writer.push(out, &samples, &about),
            (_, Format::Csv, Samples::Bool(raster)) => csv::write(out, &raster.map(|&flag| u8::from(flag))),
            (_, Format::Csv, samples) => with_raster!(samples, raster => csv::write(out, raster)),
            (_, Format::Png, samples) => codecs::write_png(out, samples, &target, profile, &metadata),
            (_, Format::Jpeg, Samples::U8(raster)) => jpeg::write(out, raster, profile, &metadata),
            (_, Format::Gif, Samples::U8(raster)) => codecs::write_gif(out, raster, &mut target.notes),
            (_, Format::Bmp, Samples::U8(raster)) => codecs::write_bmp(out, raster, &metadata),
            (_, Format::Webp, Samples::U8(raster)) => codecs::write_webp(out, raster, profile, &metadata),
            (.., samples) => pnm::write(out, samples, &target),
        }?;
        add_new(&mut self.notes, target.notes);
        add_new(&mut self.left_out, metadata.left_out);
        Ok(())
    }

    /// Ends the file. Returns a sentence for each thing that was lost, and one for all the metadata.
    pub fn finish(mut self, out: &mut (impl Write + Seek)) -> io::Result<Vec<String>> {
        match self.writer {
            Writer::Tiff(writer) => writer.finish(out)?,
            Writer::Array(writer) => writer.finish(out)?,
            Writer::Picture => {}
        }
        if !self.left_out.is_empty() {
            self.notes.push(format!("some metadata cannot go along: {}", self.left_out.join(", ")));
        }
        Ok(self.notes)
    }
}

/// A message names a few losses, each once.
fn add_new(list: &mut Vec<String>, more: Vec<String>) {
    const MOST: usize = 12;
    for item in more {
        if !list.contains(&item) && list.len() <= MOST {
            list.push(if list.len() < MOST { item } else { "and more".into() });
        }
    }
}
