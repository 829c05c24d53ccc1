//! Telling formats apart, and reading those that a library decodes whole.

use std::io::Cursor;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::jpeg::JpegDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{ImageDecoder, ImageResult};
use warplab_exercises::Result;

use super::file::{FROM_CMYK, File, blank, only_the_first};
use super::stored::{About, Alpha, Image};
use super::{orient, pnm, tiff, values};
use crate::files::npy::{self, Samples};
use crate::files::{Format, Source};

impl Image {
    /// Reads a file, or stdin for `-`. The content decides the format, whatever the extension.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_from(Source::open(path.as_ref())?)
    }

    /// Reads the first frame or page of `source`.
    pub fn read_from(source: Source) -> Result<Self> {
        read(source)
    }
}

fn read(mut source: Source) -> Result<Image> {
    let name = source.name().display().to_string();
    let decode: fn(&mut File) -> Result<Image> = match source.head() {
        head if head.starts_with(npy::MAGIC) => {
            let npy::Array { samples, big_endian, channel_axis } = npy::read(&mut source)?;
            return Ok(Image { samples, about: About { name, big_endian, channel_axis, ..About::new(Format::Npy) } });
        }
        [0x89, b'P', b'N', b'G', ..] => |file| read_png(file),
        [0xff, 0xd8, 0xff, ..] => |file| read_jpeg(file),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::read,
        [b'B', b'M', ..] => |file| read_bmp(file),
        [b'G', b'I', b'F', b'8', ..] => |file| read_gif(file),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => |file| read_webp(file),
        head if pnm::start(head).is_some() => |file| pnm::read(file),
        _ => return Err(source.error("this is not a PNG, JPEG, TIFF, BMP, WebP, GIF, PNM or .npy image; convert it")),
    };
    let mut file = File::load(source)?;
    // The decoders are other people's, and one file that trips them must not end a batch.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| decode(&mut file)));
    let mut image = outcome.unwrap_or_else(|_| Err(file.damaged("its decoder gave up")))?;
    image.about.name = name;
    Ok(image)
}

fn read_png(file: &File) -> Result<Image> {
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
    // EXIF may follow the pixels. Those are whole by now, so a fault after them costs nothing else.
    let _ = reader.finish();
    let info = reader.info();
    about.profile = info.icc_profile.as_deref().map(Vec::from);
    if info.animation_control.is_some_and(|animation| animation.num_frames > 1) {
        about.notes.push(only_the_first("frame"));
    }
    let orientation = info.exif_metadata.as_deref().and_then(Orientation::from_exif_chunk);
    Ok(Image { samples: orient::upright(samples, orientation.map_or(1, Orientation::to_exif))?, about })
}

fn read_jpeg(file: &File) -> Result<Image> {
    // The decoder would fill in what is missing with grey.
    let components = jpeg_components(&file.bytes).ok_or_else(|| file.damaged("the JPEG data has no end marker"))?;
    // A block of 8×8 pixels takes at least a bit.
    let mut image = read_with(file, JpegDecoder::new(Cursor::new(&file.bytes)), Format::Jpeg, 512.0)?;
    if components == 4 {
        image.about.notes.push(FROM_CMYK.into());
        image.about.profile = None;
    }
    Ok(image)
}

/// Walks a JPEG's markers to its end, if it has one, and gives the number of its components.
fn jpeg_components(mut bytes: &[u8]) -> Option<u8> {
    let mut components = 0;
    loop {
        bytes = &bytes[memchr::memchr(0xff, bytes)? + 1..];
        match *bytes.first()? {
            0xd9 => return Some(components),
            0 | 1 | 0xd0..=0xd8 | 0xff => {}
            marker => {
                if matches!(marker, 0xc0..=0xc2) {
                    components = *bytes.get(8)?;
                }
                bytes = bytes.get(1 + usize::from(u16::from_be_bytes([*bytes.get(1)?, *bytes.get(2)?]))..)?;
            }
        }
    }
}

fn read_bmp(file: &File) -> Result<Image> {
    // Run-length coding can skip the rest of a row in two bytes.
    let per_byte = if matches!(file.bytes.get(30), Some(1 | 2)) { 32_768.0 } else { 8.0 };
    read_with(file, BmpDecoder::new(Cursor::new(&file.bytes)), Format::Bmp, per_byte)
}

fn read_gif(file: &File) -> Result<Image> {
    /// A code of 12 bits stands for at most 4096 pixels, and the first frame may cover only a part of the canvas.
    const PER_BYTE: f64 = 65_536.0;
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut frames = options.read_info(&file.bytes[..]).map_err(|error| file.damaged(error))?;
    if let Some(frame) = frames.next_frame_info().map_err(|error| file.damaged(error))? {
        file.check_promise(frame.width.into(), frame.height.into(), PER_BYTE)?;
    }
    let mut image = read_with(file, GifDecoder::new(Cursor::new(&file.bytes)), Format::Gif, PER_BYTE)?;
    if matches!(frames.next_frame_info(), Ok(Some(_))) {
        image.about.notes.push(only_the_first("frame"));
    }
    if let Samples::U8(raster) = &image.samples
        && raster.samples().chunks_exact(4).all(|pixel| pixel[3] == 255)
    {
        image = image.with_samples(values::map_pixels(raster, 3, |_, from, to| to.copy_from_slice(&from[..3]))?);
    }
    Ok(image)
}

fn read_webp(file: &File) -> Result<Image> {
    let (mut rest, mut frames, mut lossy) = (&file.bytes[12..], 0, false);
    let promised = |bytes: &[u8]| u32::from_le_bytes([bytes[4], bytes[5], bytes[6], bytes[7]]) as usize;
    if promised(&file.bytes) > file.bytes.len() - 8 {
        return Err(file.damaged("it is shorter than its header says"));
    }
    while rest.len() >= 8 {
        lossy |= rest.starts_with(b"VP8 ");
        // An animation's frame holds chunks of its own, after its place and timing.
        let is_frame = rest.starts_with(b"ANMF");
        frames += usize::from(is_frame);
        rest = rest.get(8 + if is_frame { 16 } else { promised(rest).next_multiple_of(2) }..).unwrap_or_default();
    }
    // One flat colour takes a few bytes at any size, up to 16384 pixels on a side.
    let per_byte = f64::from(1 << 28) / file.bytes.len() as f64;
    let mut image = read_with(file, WebPDecoder::new(Cursor::new(&file.bytes)), Format::Webp, per_byte)?;
    image.about.lossy = lossy;
    image.about.notes.extend((frames > 1).then(|| only_the_first("frame")));
    Ok(image)
}

/// Reads 8-bit samples from a file that has at most `per_byte` pixels in a byte.
fn read_with(file: &File, decoder: ImageResult<impl ImageDecoder>, format: Format, per_byte: f64) -> Result<Image> {
    let failed = |error| match error {
        image::ImageError::Unsupported(_) => file.error(format!("{error}; convert the file to PNG")),
        _ => file.damaged(error),
    };
    let mut decoder = decoder.map_err(failed)?;
    let ((width, height), colours) = (decoder.dimensions(), decoder.color_type());
    file.check_promise(width as usize, height as usize, per_byte)?;
    let (alpha, profile) = (Alpha::straight_if(colours.has_alpha()), decoder.icc_profile().ok().flatten());
    let orientation = decoder.orientation().map_or(1, Orientation::to_exif);
    let mut raster = blank::<u8>([width as usize, height as usize, colours.channel_count().into()])?;
    decoder.read_image(raster.samples_mut()).map_err(failed)?;
    Ok(Image {
        samples: orient::upright(raster.into(), orientation)?,
        about: About { alpha, profile, ..About::new(format) },
    })
}
