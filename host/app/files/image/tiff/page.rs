//! What the samples of a page mean.

use warplab_exercises::{Raster, Result};

use super::layout::{Layout, unsupported};
use crate::files::Format;
use crate::files::image::codes::*;
use crate::files::image::file::FROM_CMYK;
use crate::files::image::metadata::Metadata;
use crate::files::image::store::Store;
use crate::files::image::stored::{About, Alpha, Display, Image, Storage};
use crate::files::image::tags::Tags;
use crate::files::image::{display, orient, values};
use crate::files::npy::Samples;

/// Reads the page with these `tags`. In the file of an instrument (`is_measured`), any palette is a display table.
pub fn read(store: &Store, layout: &Layout, mut tags: Tags, is_measured: bool) -> Result<Image> {
    let ([_, _, channels], bits, kind) = (layout.shape, layout.bits, layout.kind);
    let photometric = tags.number(PHOTOMETRIC).unwrap_or(GREY);
    let compression = tags.number(COMPRESSION).unwrap_or(UNCOMPRESSED);
    let mut about = About {
        lossy: compression == JPEG,
        maxval: (bits < 16 && bits != 8).then(|| (1 << bits) - 1),
        profile: tags.bytes(ICC_PROFILE).map(Vec::from),
        no_data: tags.texts(NO_DATA).next().and_then(|text| text.trim().parse().ok()),
        storage: Storage { compressed: compression != UNCOMPRESSED, planar: layout.planar, ..Storage::default() },
        ..About::new(Format::Tiff)
    };
    let mut extras = tags.numbers(EXTRA_SAMPLES);
    if extras.is_empty() && photometric == RGB && channels == 4 {
        extras.push(2);
    }
    // Alpha has a known scale only in floats and in unsigned samples of up to 16 bits.
    if channels > 1 && (kind == FLOAT || kind == UNSIGNED && bits <= 16) {
        about.alpha = match extras.last() {
            Some(1) => Alpha::Premultiplied,
            last => Alpha::straight_if(last == Some(&2)),
        };
    }

    let samples = match (photometric, layout.samples(about.no_data.unwrap_or(0.0))?, channels) {
        (PALETTE, indices @ (Samples::U8(_) | Samples::U16(_)), 1) if tags.numbers(COLOUR_MAP).len() == 3 << bits => {
            let table: Vec<_> = tags.numbers(COLOUR_MAP).into_iter().map(|level| level as u16).collect();
            tags.retain(|tag| tag != COLOUR_MAP);
            if is_measured || display::is_ramp(&table) {
                about.display = Display::Table(table);
                indices
            } else {
                (about.maxval, about.no_data, about.storage.indexed) = (None, None, true);
                tags.retain(|tag| tag != NO_DATA);
                display::look_up(&indices, &table)?
            }
        }
        (CMYK, Samples::U8(inks), 4 | 5) if bits == 8 => from_cmyk(&inks, 255, |value| value as u8)?.into(),
        (CMYK, Samples::U16(inks), 4 | 5) if bits == 16 => from_cmyk(&inks, 65_535, |value| value as u16)?.into(),
        (YCBCR, Samples::U8(raster), 3) if bits == 8 => from_ycbcr(&raster)?.into(),
        (WHITE_IS_ZERO | GREY, samples, _) | (RGB, samples, 3..) => {
            let count = channels - if photometric == RGB { 3 } else { 1 };
            let padded = std::iter::repeat_n(0, count).chain(extras.iter().copied()).skip(extras.len());
            about.storage.bands = Some((photometric, padded.collect()));
            about.display = if photometric == WHITE_IS_ZERO { Display::Inverted } else { Display::Plain };
            samples
        }
        (8..=10, ..) => return Err(unsupported(store, "Lab colour".into())),
        (32_803 | 34_892, ..) => return Err(unsupported(store, "a camera's raw data".into())),
        _ => return Err(unsupported(store, format!("colour model {photometric} with {channels} × {bits} bits"))),
    };
    if photometric == CMYK {
        about.notes.push(FROM_CMYK.into());
        about.profile = None;
        tags.retain(|tag| !matches!(tag, 332..=336));
    }

    // Turning the samples would falsify the axes or the map that other tags describe, so there the tag goes along.
    let is_fixed = is_measured || tags.list().any(is_geographic);
    let orientation = tags.number(ORIENTATION).filter(|_| !is_fixed).unwrap_or(1).try_into().unwrap_or(1);
    tags.retain(|tag| tag != ICC_PROFILE && (tag != ORIENTATION || is_fixed));
    about.metadata = Metadata::from_tags(tags, layout.shape);
    orient::upright(Image { samples, about }, orientation)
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
