//! Gathering a page's samples from its strips or tiles, on all cores.

use half::f16;
use rayon::prelude::*;
use warplab_exercises::{Error, Raster, Result};

use super::codecs::{self, Codec};
use crate::files::image::codes::*;
use crate::files::image::file::{blank, check_promise};
use crate::files::image::store::Store;
use crate::files::image::tags::Tags;
use crate::files::image::{bits, values};
use crate::files::npy::Samples;

pub fn unsupported(store: &Store, what: String) -> Error {
    store.error(format!("this kind of TIFF cannot be read ({what}); save it as grey or RGB, with LZW or deflate"))
}

/// How a page is stored. A *chunk* is a strip or a tile.
pub struct Layout<'a> {
    store: &'a Store,
    pub shape: [usize; 3],
    pub bits: usize,
    pub kind: u64,
    pub planar: bool,
    codec: Codec,
    predictor: u64,
    swapped: bool,
    lowest_bit_first: bool,
    columns: usize,
    rows: usize,
    offsets: Vec<u64>,
    lengths: Vec<u64>,
}

impl<'a> Layout<'a> {
    pub fn new(store: &'a Store, tags: &Tags) -> Result<Self> {
        let number = |tag, default| tags.number(tag).unwrap_or(default).min(u32::MAX.into()) as usize;
        let (width, height, channels, bits) =
            (number(WIDTH, 0), number(HEIGHT, 0), number(CHANNELS, 1), number(BITS, 1));
        let codec = Codec::of(tags).map_err(|what| unsupported(store, what))?;
        let differs = |tag| tags.numbers(tag).windows(2).take(channels.saturating_sub(1)).any(|it| it[0] != it[1]);
        let (planar, predictor) = (number(PLANAR, 1) == 2 && channels > 1, number(PREDICTOR, 1) as u64);
        let is_jpeg = matches!(codec, Codec::Jpeg { .. });
        let is_subsampled = tags.number(PHOTOMETRIC) == Some(YCBCR) && tags.numbers(SUBSAMPLING) != [1, 1];
        let obstacles = [
            (differs(BITS) || differs(SAMPLE_FORMAT), "bands of different types"),
            (!(1..=65_535).contains(&channels) || !(1..=64).contains(&bits), "its number of bands or bits"),
            (!matches!((predictor, bits), (1, _) | (2 | 3, 8 | 16 | 32 | 64)), "its predictor"),
            (number(IMAGE_DEPTH, 1) > 1, "a volume in one page"),
            (is_subsampled && !is_jpeg, "subsampled YCbCr"),
            (is_jpeg && bits != 8, "JPEG of more than 8 bits"),
        ];
        if let Some((_, what)) = obstacles.into_iter().find(|(stands, _)| *stands) {
            return Err(unsupported(store, what.into()));
        }
        let per_byte = 8.0 * codec.ratio() / (bits * channels) as f64;
        check_promise(&store.name, store.length, width, height, per_byte)?;

        let (columns, rows) = match tags.has(TILE_WIDTH) {
            true => (number(TILE_WIDTH, 0), number(TILE_HEIGHT, 0)),
            false => (width, number(STRIP_ROWS, u64::MAX).min(height)),
        };
        check_promise(&store.name, store.length, columns, rows, per_byte)?;
        let [offsets, lengths] = match tags.has(TILE_OFFSETS) {
            true => [TILE_OFFSETS, TILE_BYTES].map(|tag| tags.numbers(tag)),
            false => [STRIP_OFFSETS, STRIP_BYTES].map(|tag| tags.numbers(tag)),
        };
        let chunks = width.div_ceil(columns) * height.div_ceil(rows) * if planar { channels } else { 1 };
        let has_lengths = lengths.len() >= chunks || matches!(codec, Codec::None);
        if offsets.len() < chunks || !has_lengths || (columns < width && !(columns * bits).is_multiple_of(8)) {
            return Err(store.damaged("its strips or tiles do not cover the image"));
        }
        Ok(Self {
            store,
            shape: [width, height, channels],
            bits,
            // Format 4 is "undefined", which readers are to take for unsigned.
            kind: tags.number(SAMPLE_FORMAT).filter(|&kind| kind != 4).unwrap_or(UNSIGNED),
            planar,
            codec,
            predictor,
            swapped: tags.big_endian != cfg!(target_endian = "big"),
            lowest_bit_first: number(FILL_ORDER, 1) == 2 && !is_jpeg,
            columns,
            rows,
            offsets,
            lengths,
        })
    }

    /// The samples of a pixel that lie side by side.
    fn interleaved(&self) -> usize {
        if self.planar { 1 } else { self.shape[2] }
    }

    fn row_bytes(&self, pixels: usize) -> usize {
        (pixels * self.interleaved() * self.bits).div_ceil(8)
    }

    fn all_rows(&self) -> usize {
        self.shape[1] * self.shape[2] / self.interleaved()
    }

    /// The bytes of the page, uncompressed.
    pub fn bytes(&self) -> u64 {
        (self.row_bytes(self.shape[0]) * self.all_rows()) as u64
    }

    /// Goes on by `pages` in a stack that has one directory, and all its pages in a row.
    pub fn skip(&mut self, pages: usize) {
        let distance = self.bytes().saturating_mul(pages as u64);
        self.offsets.iter_mut().for_each(|offset| *offset = offset.saturating_add(distance));
    }

    /// Chunks that a sparse file leaves out are filled with `absent`.
    pub fn samples(&self, absent: f64) -> Result<Samples> {
        Ok(match (self.kind, self.bits) {
            (UNSIGNED, 1..=7) => self.packed(|sample| sample as u8)?.into(),
            (UNSIGNED, 9..=15) => self.packed(|sample| sample)?.into(),
            (UNSIGNED, 8) => self.whole(absent as u8)?.into(),
            (UNSIGNED, 16) => self.whole(absent as u16)?.into(),
            (UNSIGNED, 32) => self.whole(absent as u32)?.into(),
            (UNSIGNED, 64) => self.whole(absent as u64)?.into(),
            (SIGNED, 8) => self.whole(absent as i8)?.into(),
            (SIGNED, 16) => self.whole(absent as i16)?.into(),
            (SIGNED, 32) => self.whole(absent as i32)?.into(),
            (SIGNED, 64) => self.whole(absent as i64)?.into(),
            (FLOAT, 16) => self.whole(f16::from_f64(absent))?.into(),
            (FLOAT, 32) => self.whole(absent as f32)?.into(),
            (FLOAT, 64) => self.whole(absent)?.into(),
            (5 | 6, _) => return Err(unsupported(self.store, "complex numbers".into())),
            (kind, bits) => return Err(unsupported(self.store, format!("{bits}-bit samples in sample format {kind}"))),
        })
    }

    fn whole<T: bytemuck::Pod + Send + Sync>(&self, absent: T) -> Result<Raster<T>> {
        let mut raster = blank::<T>(self.shape)?;
        self.fill(bytemuck::cast_slice_mut(raster.samples_mut()), bytemuck::bytes_of(&absent))?;
        self.interleave(raster)
    }

    fn packed<T: bytemuck::Pod + Send + Sync>(&self, narrow: fn(u16) -> T) -> Result<Raster<T>> {
        let mut packed = blank([self.row_bytes(self.shape[0]), self.all_rows(), 1])?;
        self.fill(packed.samples_mut(), &[0])?;
        let mut raster = blank(self.shape)?;
        bits::unpack(packed.samples(), raster.samples_mut(), self.shape[0] * self.interleaved(), self.bits, narrow);
        self.interleave(raster)
    }

    fn interleave<T: bytemuck::Pod + Send + Sync>(&self, raster: Raster<T>) -> Result<Raster<T>> {
        if !self.planar {
            return Ok(raster);
        }
        let [width, height, channels] = self.shape;
        values::map_pixels(&raster, channels, |index, _, pixel| {
            let planes = raster.samples()[index..].iter().step_by(width * height);
            pixel.iter_mut().zip(planes).for_each(|(to, &from)| *to = from);
        })
    }

    /// Reads every row, plane after plane.
    fn fill(&self, bytes: &mut [u8], absent: &[u8]) -> Result<()> {
        let [width, height, _] = self.shape;
        let (row, stride, across) = (self.row_bytes(width), self.row_bytes(self.columns), width.div_ceil(self.columns));
        let bands: Vec<_> = bytes.chunks_mut(row * height).flat_map(|it| it.chunks_mut(row * self.rows)).collect();
        bands.into_par_iter().enumerate().try_for_each(|(index, band)| {
            if self.columns == width {
                return self.chunk(index, band, absent);
            }
            let mut tile = blank::<u8>([stride, band.len() / row, 1])?;
            (0..across).try_for_each(|place| {
                self.chunk(index * across + place, tile.samples_mut(), absent)?;
                let (left, used) = (place * stride, stride.min(row - place * stride));
                for (to, from) in band.chunks_mut(row).zip(tile.samples().chunks(stride)) {
                    to[left..][..used].copy_from_slice(&from[..used]);
                }
                Ok(())
            })
        })
    }

    fn chunk(&self, index: usize, to: &mut [u8], absent: &[u8]) -> Result<()> {
        let (at, row) = (self.offsets[index], self.row_bytes(self.columns));
        let mend = |bytes: &mut [u8]| {
            if self.lowest_bit_first {
                bytes.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
            }
        };
        if at == 0 && self.lengths.get(index) == Some(&0) {
            to.chunks_exact_mut(absent.len()).for_each(|sample| sample.copy_from_slice(absent));
            return Ok(());
        } else if let Codec::None = self.codec {
            self.store.fill(at, to)?;
            mend(to);
        } else {
            let mut from = self.store.read(at, self.lengths[index])?;
            mend(&mut from);
            self.codec.decode(&from, to, row, self.columns).map_err(|error| self.store.damaged(error))?;
        }
        let size = absent.len();
        if self.swapped && size > 1 && self.predictor != 3 {
            bits::swap(to, size);
        }
        match self.predictor {
            2 => to.chunks_mut(row).for_each(|row| codecs::sum_differences(row, size, self.interleaved())),
            3 => to.chunks_mut(row).for_each(|row| codecs::join_floats(row, size, self.interleaved())),
            _ => {}
        }
        Ok(())
    }
}
