//! Telling formats apart, and reading those that a library decodes whole.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::jpeg::JpegDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, ImageDecoder, ImageResult};
use warplab_exercises::{Raster, Result};

use super::file::{FROM_CMYK, File, blank, guarded};
use super::metadata::jpeg::Segments;
use super::metadata::{self, Metadata, Resolution, Unit, exif};
use super::stored::{About, Alpha, Image};
use super::{orient, pnm, values};
use crate::files::npy::Samples;
use crate::files::{Format, Source};

/// Reads the frame with this `index`, or the first if there is none.
pub fn read(source: Source, index: usize) -> Result<Image> {
    let decode: fn(&File, usize) -> Result<Image> = match source.head() {
        [0x89, b'P', b'N', b'G', ..] => read_png,
        [0xff, 0xd8, 0xff, ..] => read_jpeg,
        [b'B', b'M', ..] => |file, _| read_bmp(file),
        [b'G', b'I', b'F', b'8', ..] => read_gif,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => read_webp,
        head if pnm::start(head).is_some() => pnm::read,
        // As Windows PowerShell's `>` writes a program's output.
        [0xff, 0xfe, b'P', 0, ..] => return Err(source.error("this picture is text in UTF-16; save it as UTF-8")),
        _ => return Err(source.error("this is not a PNG, JPEG, TIFF, BMP, WebP, GIF, PNM or .npy image; convert it")),
    };
    let file = File::load(source)?;
    let mut image = guarded(&file.name, || decode(&file, index))?;
    image.about.storage.compressed = matches!(image.format(), Format::Png | Format::Jpeg | Format::Gif | Format::Webp);
    let orientation = image.about.metadata.exif.as_deref().and_then(exif::orientation);
    orient::upright(image, orientation.unwrap_or(1))
}

fn read_png(file: &File, index: usize) -> Result<Image> {
    /// The most that deflate can compress.
    const RATIO: f64 = 1032.0;
    let bytes = (64 << 20) + file.bytes.len().saturating_mul(RATIO as usize);
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(&file.bytes), png::Limits { bytes });
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let header = decoder.read_header_info().map_err(|error| file.damaged(error))?;
    let (width, height) = (header.width as usize, header.height as usize);
    file.check_promise(width, height, 8.0 * RATIO / header.bits_per_pixel() as f64)?;
    let mut reader = decoder.read_info().map_err(|error| file.damaged(error))?;
    // An animation may start with a picture for viewers that cannot play it.
    let starts_with_preview = reader.info().frame_control.is_none();
    let (colours, depth) = reader.output_color_type();
    let shape = [width, height, colours.samples()];
    let mut about = About { alpha: Alpha::straight_if(shape[2] % 2 == 0), ..About::new(Format::Png) };
    let samples = if depth == png::BitDepth::Sixteen {
        let mut raster = blank::<u16>(shape)?;
        reader.next_frame(bytemuck::cast_slice_mut(raster.samples_mut())).map_err(|error| file.damaged(error))?;
        raster.samples_mut().iter_mut().for_each(|sample| *sample = u16::from_be(*sample));
        raster.into()
    } else {
        let mut raster = blank::<u8>(shape)?;
        reader.next_frame(raster.samples_mut()).map_err(|error| file.damaged(error))?;
        let bits = reader.info().bit_depth as u8;
        if shape[2] == 1 && bits < 8 {
            raster.samples_mut().iter_mut().for_each(|sample| *sample >>= 8 - bits);
            about.maxval = Some((1 << bits) - 1);
        }
        raster.into()
    };
    let info = reader.info();
    about.profile = info.icc_profile.as_deref().map(Vec::from);
    about.metadata = metadata::png::read(&file.bytes);
    about.storage.indexed = info.color_type == png::ColorType::Indexed;
    about.storage.png_type = [info.bit_depth as u8, info.color_type as u8];
    about.pages = info.animation_control.map_or(1, |animation| animation.num_frames.max(1) as usize);
    let image = Image { samples, about };
    if info.animation_control.is_some() && (index > 0 || starts_with_preview) {
        return frame(file, image, PngDecoder::new(Cursor::new(&file.bytes)).and_then(PngDecoder::apng), index);
    }
    Ok(image)
}

/// A frame of the animation whose `first` picture is given, drawn over the frames before it.
fn frame<'a>(
    file: &File,
    first: Image,
    decoder: ImageResult<impl AnimationDecoder<'a>>,
    index: usize,
) -> Result<Image> {
    if index >= first.about.pages {
        return Ok(first);
    }
    let frame = decoder.and_then(|decoder| decoder.into_frames().nth(index).transpose());
    let frame = frame.map_err(|error| failure(file, error))?.ok_or_else(|| file.damaged("frames are missing"))?;
    let rgba = Raster::new(first.width(), first.height(), 4, frame.into_buffer().into_raw())?;
    let colours = first.channels() - first.about.alpha.channels();
    let alpha = Alpha::straight_if(first.has_alpha() || rgba.samples().chunks_exact(4).any(|pixel| pixel[3] < 255));
    let samples = values::map_pixels(&rgba, colours + alpha.channels(), |_, from, to: &mut [u8]| {
        to.fill(from[3]);
        to[..colours].copy_from_slice(&from[..colours]);
    })?;
    Ok(Image { samples: samples.into(), about: About { alpha, maxval: None, ..first.about } })
}

fn read_jpeg(file: &File, index: usize) -> Result<Image> {
    // The decoder would fill in what is missing with grey.
    let first = Segments::of(&file.bytes).ok_or_else(|| file.damaged("the JPEG data has no end marker"))?;
    let (others, rest) = first.others();
    let chosen = index.checked_sub(1).and_then(|index| others.get(index)).unwrap_or(&first);
    let (marker, [bits, .., components]) = chosen.frame().ok_or_else(|| file.damaged("it has no frame header"))?;
    let coding = match marker {
        0xc9.. => Some("arithmetic coding"),
        0xc3.. => Some("lossless or hierarchical coding"),
        _ => (bits != 8).then_some("other than 8 bits a sample"),
    };
    if let Some(coding) = coding {
        return Err(file.error(format!("a JPEG with {coding} cannot be read; convert the file to PNG")));
    }
    // A block of 8×8 pixels takes at least a bit.
    let mut image = read_with(file, JpegDecoder::new(Cursor::new(chosen.bytes())), Format::Jpeg, 512.0)?;
    if components == 4 {
        image.about.notes.push(FROM_CMYK.into());
        image.about.profile = None;
    }
    (image.about.pages, image.about.metadata) = (1 + others.len(), chosen.metadata());
    image.about.metadata.left_out.extend(rest.map(String::from));
    Ok(image)
}

fn read_bmp(file: &File) -> Result<Image> {
    // Run-length coding can skip the rest of a row in two bytes.
    let per_byte = if matches!(file.bytes.get(30), Some(1 | 2)) { 32_768.0 } else { 8.0 };
    let mut image = read_with(file, BmpDecoder::new(Cursor::new(&file.bytes)), Format::Bmp, per_byte)?;
    let field = |at: usize| file.bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&it| u32::from_le_bytes(it));
    let resolution = Resolution::new([38, 42].map(field), 100, Unit::Centimetre);
    image.about.metadata.resolution = resolution.filter(|_| field(14) >= 40);
    Ok(image)
}

fn read_gif(file: &File, index: usize) -> Result<Image> {
    /// A code of 12 bits stands for at most 4096 pixels, and the first frame may cover only a part of the canvas.
    const PER_BYTE: f64 = 65_536.0;
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut frames = options.read_info(&file.bytes[..]).map_err(|error| file.damaged(error))?;
    if let Some(frame) = frames.next_frame_info().map_err(|error| file.damaged(error))? {
        file.check_promise(frame.width.into(), frame.height.into(), PER_BYTE)?;
    }
    let mut image = read_with(file, GifDecoder::new(Cursor::new(&file.bytes)), Format::Gif, PER_BYTE)?;
    while let Ok(Some(frame)) = frames.next_frame_info() {
        file.check_promise(frame.width.max(1).into(), frame.height.max(1).into(), PER_BYTE)?;
        image.about.pages += 1;
    }
    if index > 0 {
        image = frame(file, image, GifDecoder::new(Cursor::new(&file.bytes)), index)?;
    }
    if let Samples::U8(raster) = &image.samples
        && raster.samples().chunks_exact(4).all(|pixel| pixel[3] == 255)
    {
        image = image.with_samples(values::map_pixels(raster, 3, |_, from, to| to.copy_from_slice(&from[..3]))?);
    }
    Ok(image)
}

fn read_webp(file: &File, index: usize) -> Result<Image> {
    let (mut rest, mut frames, mut lossy) = (&file.bytes[12..], 0, false);
    let promised = |bytes: &[u8]| u32::from_le_bytes([bytes[4], bytes[5], bytes[6], bytes[7]]) as usize;
    if promised(&file.bytes) > file.bytes.len() - 8 {
        return Err(file.damaged("it is shorter than its header says"));
    }
    let mut metadata = Metadata::default();
    while rest.len() >= 8 {
        match (&rest[..4], rest[8..].get(..promised(rest))) {
            (b"VP8 ", _) => lossy = true,
            (b"VP8L" | b"VP8X" | b"ALPH" | b"ICCP" | b"ANIM" | b"ANMF", _) => {}
            (b"EXIF", Some(data)) => metadata.exif = Some(exif::unlabelled(data)),
            (b"XMP ", Some(data)) => metadata.xmp = Some(data.into()),
            (name, _) => metadata.left_out.push(format!("{} chunk", name.trim_ascii().escape_ascii())),
        }
        // An animation's frame holds chunks of its own, after its place and timing.
        let is_frame = rest.starts_with(b"ANMF");
        frames += usize::from(is_frame);
        rest = rest.get(8 + if is_frame { 16 } else { promised(rest).next_multiple_of(2) }..).unwrap_or_default();
    }
    // One flat colour takes a few bytes at any size, up to 16384 pixels on a side.
    let per_byte = f64::from(1 << 28) / file.bytes.len() as f64;
    let mut image = read_with(file, WebPDecoder::new(Cursor::new(&file.bytes)), Format::Webp, per_byte)?;
    metadata.left_out.extend((!rest.is_empty()).then(|| "data after the image".into()));
    (image.about.lossy, image.about.pages, image.about.metadata) = (lossy, frames.max(1), metadata);
    if index > 0 { frame(file, image, WebPDecoder::new(Cursor::new(&file.bytes)), index) } else { Ok(image) }
}

fn failure(file: &File, error: image::ImageError) -> warplab_exercises::Error {
    match error {
        image::ImageError::Unsupported(_) => file.error(format!("{error}; convert the file to PNG")),
        _ => file.damaged(error),
    }
}

/// Reads 8-bit samples from a file that has at most `per_byte` pixels in a byte.
fn read_with(file: &File, decoder: ImageResult<impl ImageDecoder>, format: Format, per_byte: f64) -> Result<Image> {
    let failed = |error| failure(file, error);
    let mut decoder = decoder.map_err(failed)?;
    let ((width, height), colours) = (decoder.dimensions(), decoder.color_type());
    file.check_promise(width as usize, height as usize, per_byte)?;
    let (alpha, profile) = (Alpha::straight_if(colours.has_alpha()), decoder.icc_profile().ok().flatten());
    let mut raster = blank::<u8>([width as usize, height as usize, colours.channel_count().into()])?;
    decoder.read_image(raster.samples_mut()).map_err(failed)?;
    Ok(Image { samples: raster.into(), about: About { alpha, profile, ..About::new(format) } })
}
