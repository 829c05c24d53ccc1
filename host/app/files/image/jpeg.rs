//! Writing a JPEG on all cores.
//!
//! A restart marker resets all that a JPEG's coder carries from block to block (ITU-T T.81, E.1.4). So strips of rows
//! are encoded as pictures of their own, with the same tables, and their scans are joined by such markers. The pixels
//! come out as from one pass.

use std::io::{self, Write};

use jpeg_encoder::{ColorType, Encoder, PixelDensity, PixelDensityUnit, SamplingFactor};
use rayon::prelude::*;
use warplab_exercises::Raster;

use super::metadata::jpeg::Segments;
use super::metadata::{self, Metadata, Resolution, Unit};

/// With colour at full resolution, this leaves errors of a level or two.
const QUALITY: u8 = 95;
/// The side of a block of pixels.
const BLOCK: usize = 8;
/// A strip has about so many blocks, or one row of them. It does not follow the cores, so neither does the file.
const STRIP_BLOCKS: usize = 4096;
/// The start marker and the JFIF segment, which the other segments follow.
const HEAD: usize = 20;

const BASELINE_FRAME: u8 = 0xc0;
const FIRST_RESTART: u8 = 0xd0;
const END: [u8; 2] = [0xff, 0xd9];
const SCAN: u8 = 0xda;

pub fn write(out: &mut impl Write, raster: &Raster<u8>, profile: Option<&[u8]>, metadata: &Metadata) -> io::Result<()> {
    let rows = BLOCK * (STRIP_BLOCKS / raster.width().div_ceil(BLOCK)).max(1);
    write_in_strips(out, raster, rows, profile, metadata)
}

/// `rows` is a multiple of [`BLOCK`], unless one strip holds the image.
fn write_in_strips(
    out: &mut impl Write,
    raster: &Raster<u8>,
    rows: usize,
    profile: Option<&[u8]>,
    metadata: &Metadata,
) -> io::Result<()> {
    let [width, height, channels] = raster.shape();
    let encode = |(index, samples): (usize, &[u8])| {
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes, QUALITY);
        encoder.set_sampling_factor(SamplingFactor::F_1_1);
        if let Some(density) = metadata.resolution.and_then(density) {
            encoder.set_density(density);
        }
        if rows < height {
            encoder.set_restart_interval((width.div_ceil(BLOCK) * rows / BLOCK) as u16);
        }
        profile.filter(|_| index == 0).map(|profile| encoder.add_icc_profile(profile)).transpose()?;
        let colours = if channels == 1 { ColorType::Luma } else { ColorType::Rgb };
        encoder.encode(samples, width as u16, (samples.len() / (width * channels)) as u16, colours).map(|()| bytes)
    };
    let strips = raster.samples().par_chunks(rows * width * channels).enumerate().map(encode);
    let mut strips = strips.collect::<Result<Vec<_>, _>>().map_err(io::Error::other)?;

    // The first strip lends its headers to the whole. A frame's height follows its bits.
    let place = |strip: &[u8], marker| Segments::of(strip).and_then(|it| it.place(marker)).ok_or(io::ErrorKind::Other);
    let frame = place(&strips[0], BASELINE_FRAME)?.start;
    strips[0][frame + 1..frame + 3].copy_from_slice(&(height as u16).to_be_bytes());
    out.write_all(&strips[0][..HEAD])?;
    out.write_all(&metadata::jpeg::encode(metadata))?;
    out.write_all(&strips[0][HEAD..strips[0].len() - END.len()])?;
    for (strip, restart) in strips[1..].iter().zip((FIRST_RESTART..FIRST_RESTART + 8).cycle()) {
        out.write_all(&[0xff, restart])?;
        out.write_all(&strip[place(strip, SCAN)?.end..strip.len() - END.len()])?;
    }
    out.write_all(&END)
}

fn density(resolution: Resolution) -> Option<PixelDensity> {
    let ([across, down], unit) = resolution.for_jpeg()?;
    let unit = match unit {
        Unit::None => PixelDensityUnit::PixelAspectRatio,
        Unit::Inch => PixelDensityUnit::Inches,
        Unit::Centimetre => PixelDensityUnit::Centimeters,
    };
    Some(PixelDensity { density: (across, down), unit })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_decode_to_the_pixels_of_one_pass() {
        let mut random = fastrand::Rng::with_seed(1);
        // The last strip is short, the last blocks are cut, and the markers come round again.
        for (width, height, channels) in [(21, 165, 3), (21, 165, 1), (1, 17, 3), (16, 32, 3)] {
            let samples = (0..width * height * channels).map(|_| random.u8(..)).collect();
            let raster = Raster::new(width, height, channels, samples).unwrap();
            let decoded = |rows| {
                let mut file = Vec::new();
                write_in_strips(&mut file, &raster, rows, None, &Metadata::default()).unwrap();
                image::load_from_memory(&file).unwrap()
            };
            assert!(decoded(8) == decoded(height) && decoded(16) == decoded(height), "{width}×{height}×{channels}");
        }
    }
}
