//! TIFF, with any number of bands of any type.

mod codes;
mod write;

use std::io::Cursor;

use half::f16;
use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder, Limits};
use tiff::tags::Tag;

use self::codes::{CMYK, FLOAT, GREY, PALETTE, RGB, SIGNED, UNSIGNED, YCBCR};
pub use self::write::write;
use super::file::{FROM_CMYK, File, blank, only_the_first};
use super::stored::{About, Alpha, Image};
use super::{bits, orient, values};
use crate::files::Format;
use crate::files::npy::Samples;
use warplab_exercises::{Error, Raster, Result};

struct Page<'a> {
    file: &'a File,
    decoder: Decoder<Cursor<&'a [u8]>>,
    shape: [usize; 3],
    planar: bool,
}

pub fn read(file: &mut File) -> Result<Image> {
    // The decoder refuses a palette and drops the bands beyond the colours, unless it takes them all for grey.
    let as_bands = |model| if matches!(model as u16, RGB | PALETTE | CMYK) { GREY.into() } else { model };
    let photometric = edit(&mut file.bytes, Tag::PhotometricInterpretation, as_bands).map_or(GREY, |old| old as u16);
    // It also fails on some LZW tiles that overhang the image, so it is told that they do not.
    let [width, height] =
        [(Tag::ImageWidth, Tag::TileWidth), (Tag::ImageLength, Tag::TileLength)].map(|(side, tile)| {
            let tile = edit(&mut file.bytes, tile, |same| same)?;
            edit(&mut file.bytes, side, |side| side.checked_next_multiple_of(tile).unwrap_or(side))
        });
    let file = &*file;
    let failed = |error| explain(file, error);
    // A tag cannot have more values than the file has bytes, and the decoder takes 32 bytes for each.
    let mut limits = Limits::unlimited();
    (limits.decoding_buffer_size, limits.ifd_value_size) = (64 * file.bytes.len(), file.bytes.len());
    let mut decoder = Decoder::new(Cursor::new(&file.bytes[..])).map_err(failed)?.with_limits(limits);
    let told = decoder.dimensions().map_err(failed)?;
    let (width, height) = (width.unwrap_or(told.0 as usize), height.unwrap_or(told.1 as usize));
    let mut list = |tag| decoder.find_tag_unsigned_vec::<u16>(tag).ok().flatten().unwrap_or_default();
    let (extras, palette) = (list(Tag::ExtraSamples), list(Tag::ColorMap));
    let [channels, bits, kind, compression, planes, orientation] = [
        Tag::SamplesPerPixel,
        Tag::BitsPerSample,
        Tag::SampleFormat,
        Tag::Compression,
        Tag::PlanarConfiguration,
        Tag::Orientation,
    ]
    .map(|tag| list(tag).first().copied().unwrap_or(1));

    // Only the fax codings, and JPEG on flat colour, beat LZW's best.
    let ratio = match compression {
        1 => 1.0,
        2..=4 => 65_536.0,
        _ => 4096.0,
    };
    let per_byte = 8.0 * ratio / (f64::from(bits) * f64::from(channels));
    file.check_promise(width, height, per_byte)?;
    if decoder.get_chunk_type() == ChunkType::Tile {
        let (columns, rows) = decoder.chunk_dimensions();
        file.check_promise(columns as usize, rows as usize, per_byte)?;
        // Of a tag that is given twice, `edit` and the decoder may each have taken another.
        let agrees = |side: usize, told: u32, tile: u32| {
            (side..=side.next_multiple_of(tile as usize)).contains(&(told as usize))
        };
        if !(agrees(width, told.0, columns) && agrees(height, told.1, rows)) {
            return Err(file.damaged("its header gives two different sizes"));
        }
    }

    let mut about = About { lossy: matches!(compression, 6 | 7), ..About::new(Format::Tiff) };
    about.profile = decoder.get_tag_u8_vec(Tag::IccProfile).ok();
    about.notes.extend(decoder.more_images().then(|| only_the_first("page")));
    let shape = [width, height, channels.into()];
    let mut page = Page { file, decoder, shape, planar: planes == 2 && channels > 1 };
    let mut samples: Samples = match (kind, bits) {
        (UNSIGNED, 1 | 2 | 4) if !page.planar => {
            about.maxval = Some((1 << bits) - 1);
            page.packed(bits.into())?.into()
        }
        (UNSIGNED, 8) => page.samples::<u8>()?.into(),
        (UNSIGNED, 16) => page.samples::<u16>()?.into(),
        (UNSIGNED, 32) => page.samples::<u32>()?.into(),
        (UNSIGNED, 64) => page.samples::<u64>()?.into(),
        (SIGNED, 8) => page.samples::<i8>()?.into(),
        (SIGNED, 16) => page.samples::<i16>()?.into(),
        (SIGNED, 32) => page.samples::<i32>()?.into(),
        (SIGNED, 64) => page.samples::<i64>()?.into(),
        (FLOAT, 16) => page.samples::<f16>()?.into(),
        (FLOAT, 32) => page.samples::<f32>()?.into(),
        (FLOAT, 64) => page.samples::<f64>()?.into(),
        _ => return Err(unsupported(file, format!("{bits}-bit samples in sample format {kind}"))),
    };
    samples = match (photometric, samples, channels) {
        (PALETTE, Samples::U8(indices), 1) if palette.len() == 3 << bits => {
            about.maxval = None;
            look_up(&indices, &palette)?
        }
        (CMYK, Samples::U8(inks), 4 | 5) if bits == 8 => from_cmyk(&inks, 255, |value| value as u8)?.into(),
        (CMYK, Samples::U16(inks), 4 | 5) => from_cmyk(&inks, 65_535, |value| value as u16)?.into(),
        (YCBCR, Samples::U8(raster), 3) => from_ycbcr(&raster)?.into(),
        (..=RGB, samples, _) => samples,
        _ => return Err(unsupported(file, format!("colour model {photometric} with {channels} × {bits} bits"))),
    };
    if photometric == CMYK {
        about.notes.push(FROM_CMYK.into());
        about.profile = None;
    }
    // Alpha has a known scale only in floats and in unsigned samples of up to 16 bits.
    if channels > 1 && (kind == FLOAT || kind == UNSIGNED && bits <= 16) {
        about.alpha = match extras.last() {
            Some(1) => Alpha::Premultiplied,
            last => Alpha::straight_if(last == Some(&2) || last.is_none() && photometric == RGB && channels == 4),
        };
    }
    Ok(Image { samples: orient::upright(samples, orientation.try_into().unwrap_or(1))?, about })
}

impl Page<'_> {
    /// Reads every row, plane after plane, of an image with `bits` in a sample.
    fn fill(&mut self, bytes: &mut [u8], bits: usize) -> Result<()> {
        let failed = |error| explain(self.file, error);
        if self.decoder.get_chunk_type() == ChunkType::Strip {
            return self.decoder.read_image_bytes(bytes).map_err(failed);
        }
        let [width, height, channels] = self.shape;
        let length = |pixels: usize| (pixels * bits * if self.planar { 1 } else { channels }).div_ceil(8);
        let (columns, rows) = self.decoder.chunk_dimensions();
        let (row, columns, rows) = (length(width), length(columns as usize), rows as usize);
        let (mut tile, mut index) = (blank::<u8>([columns, rows, 1])?, 0);
        for band in bytes.chunks_mut(row * height).flat_map(|plane| plane.chunks_mut(row * rows)) {
            for left in (0..row).step_by(columns) {
                self.decoder.read_chunk_bytes(index, tile.samples_mut()).map_err(failed)?;
                let (stride, used) =
                    (length(self.decoder.chunk_data_dimensions(index).0 as usize), columns.min(row - left));
                for (to, from) in band.chunks_mut(row).zip(tile.samples().chunks(stride)) {
                    to[left..][..used].copy_from_slice(&from[..used]);
                }
                index += 1;
            }
        }
        Ok(())
    }

    fn samples<T: bytemuck::Pod + Send + Sync>(&mut self) -> Result<Raster<T>> {
        let mut raster = blank::<T>(self.shape)?;
        self.fill(bytemuck::cast_slice_mut(raster.samples_mut()), 8 * size_of::<T>())?;
        if !self.planar {
            return Ok(raster);
        }
        let [width, height, channels] = self.shape;
        values::map_pixels(&raster, channels, |index, _, pixel| {
            let planes = raster.samples()[index..].iter().step_by(width * height);
            pixel.iter_mut().zip(planes).for_each(|(to, &from)| *to = from);
        })
    }

    fn packed(&mut self, bits: usize) -> Result<Raster<u8>> {
        let row = self.shape[0] * self.shape[2];
        let mut packed = blank([(row * bits).div_ceil(8), self.shape[1], 1])?;
        self.fill(packed.samples_mut(), bits)?;
        let mut raster = blank(self.shape)?;
        bits::unpack(packed.samples(), raster.samples_mut(), row, bits);
        Ok(raster)
    }
}

fn explain(file: &File, error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(what) => unsupported(file, what.to_string()),
        _ => file.damaged(error),
    }
}

fn unsupported(file: &File, what: String) -> Error {
    file.error(format!("this kind of TIFF cannot be read ({what}); save it as grey or RGB, with LZW or deflate"))
}

/// Returns a number in the first page's directory, and changes it if the new one fits.
fn edit(bytes: &mut [u8], tag: Tag, change: impl Fn(usize) -> usize) -> Option<usize> {
    let little = bytes[0] == b'I';
    let number = |at: usize, size: usize| {
        let (digits, push) = (bytes.get(at..at.checked_add(size)?)?.iter(), |sum, &byte| sum << 8 | usize::from(byte));
        Some(if little { digits.rev().fold(0, push) } else { digits.fold(0, push) })
    };
    // An entry is a tag, a type, a count and a value. The last two are as wide as an offset.
    let (offset, counter) = if number(2, 2)? == 43 { (8, 8) } else { (4, 2) };
    let directory = number(offset, offset)?;
    let entries =
        (0..number(directory, counter)?.min(65_535)).map(|index| directory + counter + index * (4 + 2 * offset));
    let entry = entries.into_iter().find(|&at| number(at, 2) == Some(tag.to_u16().into()))?;
    let (at, size) = (
        entry + 4 + offset,
        match number(entry + 2, 2)? {
            3 => 2,
            4 => 4,
            16 if offset == 8 => 8,
            _ => return None,
        },
    );
    let old = number(at, size)?;
    let new = (change(old) as u64).to_le_bytes();
    if new[size..].iter().all(|&byte| byte == 0) {
        bytes[at..at + size].copy_from_slice(&new[..size]);
        if !little {
            bytes[at..at + size].reverse();
        }
    }
    Some(old)
}

/// A palette has 16 bits a colour, but most were widened from 8.
fn look_up(indices: &Raster<u8>, palette: &[u16]) -> Result<Samples> {
    let colours = values::map_pixels(indices, 3, |_, index, pixel| {
        pixel
            .iter_mut()
            .zip(palette.chunks(palette.len() / 3))
            .for_each(|(to, ramp)| *to = ramp[usize::from(index[0])]);
    })?;
    if palette.iter().all(|level| level % 257 == 0 || level % 256 == 0) {
        return Ok(values::map(&colours, |level: u16| (level >> 8) as u8)?.into());
    }
    Ok(colours.into())
}

fn from_cmyk<T>(inks: &Raster<T>, full: u32, narrow: fn(u32) -> T) -> Result<Raster<T>>
where
    T: bytemuck::Pod + Send + Sync + Into<u32>,
{
    values::map_pixels(inks, inks.channels() - 1, |_, from, to: &mut [T]| {
        to[3..].copy_from_slice(&from[4..]);
        for (to, &ink) in to.iter_mut().zip(&from[..3]) {
            *to = narrow(((full - ink.into()) * (full - from[3].into()) + full / 2) / full);
        }
    })
}

/// With JPEG's coefficients, which are TIFF's default.
fn from_ycbcr(raster: &Raster<u8>) -> Result<Raster<u8>> {
    values::map_pixels(raster, 3, |_, from, to| {
        let (luma, blue, red) = (f32::from(from[0]), f32::from(from[1]) - 128.0, f32::from(from[2]) - 128.0);
        let offsets = [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue];
        to.copy_from_slice(&offsets.map(|offset| (luma + offset + 0.5) as u8));
    })
}
