//! The formats that a library encodes whole.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};

use image::ExtendedColorType;
use image::codecs::bmp::BmpEncoder;
use warplab_exercises::Raster;

use super::bits;
use super::metadata::{self, Metadata, Resolution};
use super::stored::Alpha;
use super::target::Target;
use crate::files::npy::Samples;

/// The quantiser looks at one pixel in this many.
const GIF_SPEED: i32 = 10;

pub fn write_png(
    out: &mut impl Write,
    samples: &Samples,
    target: &Target,
    profile: Option<&[u8]>,
    metadata: &Metadata,
) -> io::Result<()> {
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
    for (id, data) in metadata::png::encode(metadata) {
        writer.write_chunk(png::chunk::ChunkType(id), &data)?;
    }
    let bytes = bits::big_endian(samples);
    writer.write_image_data(&if depth < 8 { bits::pack(&bytes, width, depth.into()).into() } else { bytes })?;
    Ok(writer.finish()?)
}

pub fn write_gif(out: &mut impl Write, raster: &Raster<u8>, notes: &mut Vec<String>) -> io::Result<()> {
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

pub fn write_bmp(out: &mut impl Write, raster: &Raster<u8>, metadata: &Metadata) -> io::Result<()> {
    let colours = if raster.channels() == 4 { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
    let (width, height, mut bytes) = (raster.width() as u32, raster.height() as u32, Vec::new());
    BmpEncoder::new(&mut bytes).encode(raster.samples(), width, height, colours).map_err(io::Error::other)?;
    if let Some(pixels) = metadata.resolution.and_then(Resolution::in_a_metre) {
        bytes[38..46].copy_from_slice(pixels.map(u32::to_le_bytes).as_flattened());
    }
    out.write_all(&bytes)
}

pub fn write_webp(
    out: &mut impl Write,
    raster: &Raster<u8>,
    profile: Option<&[u8]>,
    metadata: &Metadata,
) -> io::Result<()> {
    use image_webp::{ColorType, WebPEncoder};
    let mut encoder = WebPEncoder::new(out);
    encoder.set_icc_profile(profile.unwrap_or_default().into());
    encoder.set_exif_metadata(metadata.exif.clone().unwrap_or_default());
    encoder.set_xmp_metadata(metadata.xmp.clone().unwrap_or_default());
    let colours = if raster.channels() == 4 { ColorType::Rgba8 } else { ColorType::Rgb8 };
    encoder.encode(raster.samples(), raster.width() as u32, raster.height() as u32, colours).map_err(io::Error::other)
}
