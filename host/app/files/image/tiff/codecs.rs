//! Undoing a strip's compression and its predictor.

use std::io::{self, Read};

use hayro_ccitt::{DecodeSettings, EncodingMode};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::files::image::codes::*;
use crate::files::image::tags::Tags;

pub enum Codec {
    None,
    Fax { encoding: EncodingMode, end_of_line: bool, aligned: bool },
    Lzw,
    Jpeg { tables: Vec<u8> },
    Deflate,
    PackBits,
    Zstandard,
}

impl Codec {
    /// The error names a compression that is not known here.
    pub fn of(tags: &Tags) -> Result<Self, String> {
        let fax = |encoding, end_of_line, aligned| Self::Fax { encoding, end_of_line, aligned };
        Ok(match tags.number(COMPRESSION).unwrap_or(UNCOMPRESSED) {
            UNCOMPRESSED => Self::None,
            2 => fax(EncodingMode::Group3_1D, false, true),
            3 if tags.number(T4_OPTIONS).unwrap_or(0) & 1 == 0 => fax(EncodingMode::Group3_1D, true, false),
            3 => fax(EncodingMode::Group3_2D, true, false),
            4 => fax(EncodingMode::Group4, false, false),
            5 => Self::Lzw,
            JPEG => Self::Jpeg { tables: tags.bytes(JPEG_TABLES).unwrap_or_default().into() },
            DEFLATE | 32_946 => Self::Deflate,
            32_773 => Self::PackBits,
            34_926 | 50_000 => Self::Zstandard,
            6 => return Err("old-style JPEG compression".into()),
            33_003..=33_005 | 34_712 => return Err("JPEG 2000 compression".into()),
            34_887 => return Err("LERC compression".into()),
            34_925 => return Err("LZMA compression".into()),
            50_001 => return Err("WebP compression".into()),
            50_002 | 52_546 => return Err("JPEG XL compression".into()),
            other => return Err(format!("compression {other}")),
        })
    }

    /// The most bytes that one can stand for.
    pub fn ratio(&self) -> f64 {
        match self {
            Self::None => 1.0,
            Self::Fax { .. } | Self::Zstandard => 65_536.0,
            _ => 4096.0,
        }
    }

    /// Fills `to` with rows of `row` bytes, which are `columns` pixels.
    pub fn decode(&self, from: &[u8], to: &mut [u8], row: usize, columns: usize) -> io::Result<()> {
        match self {
            Self::None => { from }.read_exact(to),
            Self::Deflate => flate2::bufread::ZlibDecoder::new(from).read_exact(to),
            Self::Zstandard => ruzstd::decoding::StreamingDecoder::new(from).map_err(io::Error::other)?.read_exact(to),
            Self::Lzw => lzw(from, to),
            Self::PackBits => pack_bits(from, to),
            Self::Jpeg { tables } => jpeg(tables, from, to, row, columns),
            &Self::Fax { encoding, end_of_line, aligned } => {
                let settings = DecodeSettings {
                    columns: columns as u32,
                    rows: (to.len() / row) as u32,
                    end_of_block: true,
                    end_of_line,
                    rows_are_byte_aligned: aligned,
                    encoding,
                    strict: false,
                    cancel: None,
                };
                let mut rows = FaxRows(to.chunks_mut(row));
                hayro_ccitt::decode(from, &mut rows, &settings).map_err(io::Error::other)?;
                rows.0.next().map_or(Ok(()), |_| Err(io::ErrorKind::UnexpectedEof.into()))
            }
        }
    }
}

struct FaxRows<'a>(std::slice::ChunksMut<'a, u8>);

impl hayro_ccitt::Decoder for FaxRows<'_> {
    fn push_row(&mut self, changes: &[u32]) {
        let Some(row) = self.0.next() else { return };
        row.fill(0);
        let end = 8 * row.len();
        for run in changes.chunks(2) {
            for x in run[0] as usize..run.get(1).map_or(end, |&x| end.min(x as usize)) {
                row[x / 8] |= 0x80 >> (x % 8);
            }
        }
    }
}

fn lzw(mut from: &[u8], mut to: &mut [u8]) -> io::Result<()> {
    let configuration = weezl::decode::Configuration::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    while !to.is_empty() {
        let step = decoder.decode_bytes(from, to);
        (from, to) = (&from[step.consumed_in..], &mut to[step.consumed_out..]);
        if !to.is_empty() && !matches!(step.status.map_err(io::Error::other)?, weezl::LzwStatus::Ok) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(())
}

/// A count n is followed by n + 1 bytes, or if it is negative by one byte that stands 1 − n times.
fn pack_bits(mut from: &[u8], mut to: &mut [u8]) -> io::Result<()> {
    while !to.is_empty() {
        let mut byte = [0];
        from.read_exact(&mut byte)?;
        let count = byte[0] as i8;
        if count == i8::MIN {
            continue;
        }
        let run;
        (run, to) = to.split_at_mut(to.len().min(usize::from(count.unsigned_abs()) + 1));
        if count >= 0 {
            from.read_exact(run)?;
        } else {
            from.read_exact(&mut byte)?;
            run.fill(byte[0]);
        }
    }
    Ok(())
}

/// The tables that all strips share are a JPEG of their own, so its end marker and the strip's start marker go.
fn jpeg(tables: &[u8], from: &[u8], to: &mut [u8], row: usize, columns: usize) -> io::Result<()> {
    let whole = match (tables.len().checked_sub(2), from.get(2..)) {
        (Some(end), Some(rest)) => [&tables[..end], rest].concat(),
        _ => from.into(),
    };
    // A block of 8×8 pixels takes at least a bit.
    let options = DecoderOptions::default().set_max_width(columns).set_max_height(512 * whole.len() / columns + 8);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(whole), options);
    decoder.decode_headers().map_err(io::Error::other)?;
    // The TIFF's tags say what the components mean.
    decoder.set_options(decoder.input_colorspace().map_or(options, |stored| options.jpeg_set_out_colorspace(stored)));
    let pixels = decoder.decode().map_err(io::Error::other)?;
    if decoder.dimensions().is_none_or(|(_, height)| height * row != pixels.len()) {
        return Err(io::Error::other("a JPEG strip has another size than its tags say"));
    }
    pixels.as_slice().read_exact(to)
}

/// Predictor 2 stores each sample, of `size` bytes, as its difference from that `channels` before it.
pub fn sum_differences(row: &mut [u8], size: usize, channels: usize) {
    macro_rules! sum {
        ($type:ty) => {{
            let (samples, _) = row.as_chunks_mut::<{ size_of::<$type>() }>();
            for at in channels..samples.len() {
                let [before, difference] = [samples[at - channels], samples[at]].map(<$type>::from_ne_bytes);
                samples[at] = before.wrapping_add(difference).to_ne_bytes();
            }
        }};
    }
    match size {
        1 => sum!(u8),
        2 => sum!(u16),
        4 => sum!(u32),
        _ => sum!(u64),
    }
}

/// Predictor 3 stores the highest byte of every float, then the next, and so on, all as differences.
pub fn join_floats(row: &mut [u8], size: usize, channels: usize) {
    sum_differences(row, 1, channels);
    let (planes, count) = (row.to_vec(), row.len() / size);
    for (index, sample) in row.chunks_exact_mut(size).enumerate() {
        sample.iter_mut().enumerate().for_each(|(place, byte)| *byte = planes[place * count + index]);
        if cfg!(target_endian = "little") {
            sample.reverse();
        }
    }
}
