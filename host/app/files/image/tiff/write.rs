//! Writing TIFF.

use std::io;

use tiff::TiffResult;
use tiff::encoder::{TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use super::codes::{FLOAT, GREY, RGB, SIGNED, UNSIGNED};
use crate::files::Output;
use crate::files::image::bits;
use crate::files::image::stored::Alpha;
use crate::files::image::target::Target;
use crate::files::npy::{Samples, with_raster};

/// Writes uncompressed strips, as a BigTIFF if they near 4 GiB.
pub fn write(out: &mut Output, samples: &Samples, target: &Target, profile: Option<&[u8]>) -> io::Result<()> {
    let bytes = with_raster!(samples, raster => size_of_val(raster.samples()));
    let written = match bytes < 4000 << 20 {
        true => write_as::<TiffKindStandard>(out, samples, target, profile),
        false => write_as::<TiffKindBig>(out, samples, target, profile),
    };
    written.map_err(io::Error::other)
}

fn write_as<K: TiffKind>(
    out: &mut Output,
    samples: &Samples,
    target: &Target,
    profile: Option<&[u8]>,
) -> TiffResult<()> {
    const STRIP_BYTES: usize = 256 << 10;
    let [height, width, channels] = samples.shape();
    let mut bytes: &[u8] = with_raster!(samples, raster => bytemuck::cast_slice(raster.samples()));
    let mut depth = 8 * bytes.len() / (height * width * channels);
    let packed;
    if let Some(bits) = target.maxval.and_then(bits::depth) {
        packed = bits::pack(bytes, width, bits);
        (bytes, depth) = (&packed, bits);
    }
    let kind = match samples {
        Samples::I8(_) | Samples::I16(_) | Samples::I32(_) | Samples::I64(_) => SIGNED,
        Samples::F16(_) | Samples::F32(_) | Samples::F64(_) => FLOAT,
        _ => UNSIGNED,
    };
    let (photometric, named) = if target.colours == 3 { (RGB, 3) } else { (GREY, 1) };
    let mut extras = vec![0u16; target.colours - named];
    extras.extend((target.alpha != Alpha::None).then_some(if target.alpha == Alpha::Straight { 2 } else { 1 }));

    let mut encoder = TiffEncoder::<_, K>::new_generic(out)?;
    let mut page = encoder.image_directory()?;
    let rows = (STRIP_BYTES / (bytes.len() / height)).clamp(1, height);
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for strip in bytes.chunks(rows * (bytes.len() / height)) {
        offsets.push(K::convert_offset(page.write_data(strip)?)?);
        lengths.push(K::convert_offset(strip.len() as u64)?);
    }
    page.write_tag(Tag::ImageWidth, width as u32)?;
    page.write_tag(Tag::ImageLength, height as u32)?;
    page.write_tag(Tag::SamplesPerPixel, channels as u16)?;
    page.write_tag(Tag::BitsPerSample, &vec![depth as u16; channels][..])?;
    page.write_tag(Tag::SampleFormat, &vec![kind; channels][..])?;
    page.write_tag(Tag::Compression, 1u16)?;
    page.write_tag(Tag::PhotometricInterpretation, photometric)?;
    page.write_tag(Tag::RowsPerStrip, rows as u32)?;
    page.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    page.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
    if !extras.is_empty() {
        page.write_tag(Tag::ExtraSamples, &extras[..])?;
    }
    if let Some(profile) = profile {
        page.write_tag(Tag::IccProfile, profile)?;
    }
    page.finish()
}
