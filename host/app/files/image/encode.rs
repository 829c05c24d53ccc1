//! Writing an image, and the formats that a library encodes whole.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};

use image::codecs::bmp::BmpEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder};
use warplab_exercises::{Raster, Result};

use super::stored::{About, Alpha, Image};
use super::target::Target;
use super::{bits, pnm, tiff, values};
use crate::files::npy::{self, Samples, with_raster};
use crate::files::{Format, Output, csv};

/// With colour at full resolution, this leaves errors of a level or two.
const JPEG_QUALITY: u8 = 95;

/// The quantiser looks at one pixel in this many.
const GIF_SPEED: i32 = 10;

impl Image {
    /// Fails if `format` cannot hold the image at all. Call it before the work.
    pub fn can_write(&self, format: Format) -> Result<()> {
        self.target(format).map(drop)
    }

    /// Writes the image and commits. Returns a sentence for each thing that `format` could not keep.
    pub fn write(&self, output: Output, format: Format) -> Result<Vec<String>> {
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
            return write(&samples, &self.about, target, output);
        }
        write(&self.samples, &self.about, target, output)
    }

    pub(super) fn target(&self, format: Format) -> Result<Target> {
        Target::new(format, [self.width(), self.height(), self.channels()], self.maxval(), &self.about)
    }
}

/// Writes samples that already suit their format, and commits. Returns what was lost.
pub fn write(samples: &Samples, about: &About, mut target: Target, mut output: Output) -> Result<Vec<String>> {
    let format = target.format;
    let space: &[u8] = if target.colours == 1 { b"GRAY" } else { b"RGB " };
    let holds_profile = matches!(format, Format::Png | Format::Jpeg | Format::Tiff | Format::Webp);
    let profile = about.profile.as_deref().filter(|profile| holds_profile && profile.get(16..20) == Some(space));
    if about.profile.is_some() && profile.is_none() && format.is_picture() {
        let reason = if holds_profile { "is for other channels".into() } else { format!("has no place in {format}") };
        target.notes.push(format!("the ICC colour profile {reason}, and was left out"));
    }
    let out = &mut output;
    let written = match (format, samples) {
        (Format::Npy, _) => {
            with_raster!(samples, raster => npy::write_as(out, raster, about.big_endian, about.channel_axis))
        }
        (Format::Csv, Samples::Bool(raster)) => csv::write(out, &raster.map(|&flag| u8::from(flag))),
        (Format::Csv, _) => with_raster!(samples, raster => csv::write(out, raster)),
        (Format::Tiff, _) => tiff::write(out, samples, &target, profile),
        (Format::Png, _) => write_png(out, samples, &target, profile),
        (Format::Jpeg, Samples::U8(raster)) => write_jpeg(out, raster, profile),
        (Format::Gif, Samples::U8(raster)) => write_gif(out, raster, &mut target.notes),
        (Format::Bmp, Samples::U8(raster)) => write_with(BmpEncoder::new(out), raster, None),
        (Format::Webp, Samples::U8(raster)) => write_with(WebPEncoder::new_lossless(out), raster, profile),
        _ => pnm::write(out, samples, &target),
    };
    written.map_err(|error| output.error(error))?;
    output.commit()?;
    Ok(target.notes)
}

fn write_png(out: &mut Output, samples: &Samples, target: &Target, profile: Option<&[u8]>) -> io::Result<()> {
    use png::{BitDepth, ColorType};
    let [height, width, _] = samples.shape();
    let mut info = png::Info::with_size(width as u32, height as u32);
    info.color_type = match (target.colours, target.alpha) {
        (1, Alpha::None) => ColorType::Grayscale,
        (1, _) => ColorType::GrayscaleAlpha,
        (_, Alpha::None) => ColorType::Rgb,
        _ => ColorType::Rgba,
    };
    let depth = target.maxval.unwrap_or_default().count_ones() as u8;
    info.bit_depth = BitDepth::from_u8(depth).ok_or(io::ErrorKind::InvalidInput)?;
    info.icc_profile = profile.map(Cow::Borrowed);
    let mut encoder = png::Encoder::with_info(out, info)?;
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let bytes = bits::big_endian(samples);
    writer.write_image_data(&if depth < 8 { bits::pack(&bytes, width, depth.into()).into() } else { bytes })?;
    Ok(writer.finish()?)
}

fn write_jpeg(out: &mut Output, raster: &Raster<u8>, profile: Option<&[u8]>) -> io::Result<()> {
    use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
    let mut encoder = Encoder::new(out, JPEG_QUALITY);
    encoder.set_sampling_factor(SamplingFactor::F_1_1);
    if let Some(profile) = profile {
        encoder.add_icc_profile(profile).map_err(io::Error::other)?;
    }
    let colours = if raster.channels() == 1 { ColorType::Luma } else { ColorType::Rgb };
    encoder.encode(raster.samples(), raster.width() as u16, raster.height() as u16, colours).map_err(io::Error::other)
}

fn write_gif(out: &mut Output, raster: &Raster<u8>, notes: &mut Vec<String>) -> io::Result<()> {
    let pixels = || raster.samples().chunks_exact(raster.channels());
    let alpha = |pixel: &[u8]| pixel.get(3).copied().unwrap_or(255);
    let shown = |pixel: &[u8]| if alpha(pixel) < 128 { [0; 4] } else { [pixel[0], pixel[1], pixel[2], 255] };
    let mut rgba: Vec<[u8; 4]> = pixels().map(shown).collect();
    let mut colours = HashSet::new();
    if rgba.iter().any(|&colour| colours.insert(colour) && colours.len() > 256) {
        notes.push(".gif holds 256 colours, so the image was reduced to that many".into());
    }
    if pixels().zip(&rgba).any(|(pixel, shown)| !shown.starts_with(pixel)) {
        notes.push(".gif has one transparent colour and no partial alpha, so alpha was rounded".into());
    }
    let (width, height) = (raster.width() as u16, raster.height() as u16);
    let frame = gif::Frame::from_rgba_speed(width, height, rgba.as_flattened_mut(), GIF_SPEED);
    let mut encoder = gif::Encoder::new(out, width, height, &[]).map_err(io::Error::other)?;
    encoder.write_frame(&frame).map_err(io::Error::other)?;
    encoder.into_inner().map_err(io::Error::other)?.flush()
}

fn write_with(mut encoder: impl ImageEncoder, raster: &Raster<u8>, profile: Option<&[u8]>) -> io::Result<()> {
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile.into()).map_err(io::Error::other)?;
    }
    let colours = if raster.channels() == 4 { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
    let (width, height) = (raster.width() as u32, raster.height() as u32);
    encoder.write_image(raster.samples(), width, height, colours).map_err(io::Error::other)
}
