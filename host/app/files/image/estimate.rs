//! How large an image is, from its header alone.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::panic;
use std::path::Path;

use image::{ImageDecoder, ImageReader};
use tiff::tags::Tag;

use crate::files::npy;

/// The samples that a file's header promises, or more. There is no answer for a bad header, or for a pipe, which can
/// be read only once.
pub fn promised_samples(path: &Path) -> Option<usize> {
    let length = fs::metadata(path).ok().filter(|file| file.is_file() && path != Path::new("-"))?.len();
    // The decoders are other people's, and one file that trips them must not end a batch.
    panic::catch_unwind(|| from_header(BufReader::new(File::open(path).ok()?), length)).ok()?
}

/// The same for a file in memory.
pub fn promised_samples_in(bytes: &[u8]) -> Option<usize> {
    panic::catch_unwind(|| from_header(Cursor::new(bytes), bytes.len() as u64)).ok()?
}

fn from_header(mut file: impl BufRead + Seek, length: u64) -> Option<usize> {
    let mut head = [0; 6];
    file.read_exact(&mut head).and_then(|()| file.rewind()).ok()?;
    let ((width, height), channels) = match head {
        // These are never compressed, and a sample takes at least a byte.
        _ if head.starts_with(npy::MAGIC) => return length.try_into().ok(),
        [b'P', b'F' | b'f', ..] => return (length / 4).try_into().ok(),
        [b'I', b'I', ..] | [b'M', b'M', ..] => {
            let mut decoder = tiff::decoder::Decoder::new(file).ok()?;
            let has_palette = decoder.find_tag(Tag::ColorMap).ok()?.is_some();
            let bands: u16 = decoder.find_tag_unsigned(Tag::SamplesPerPixel).ok()?.unwrap_or(1);
            (decoder.dimensions().ok()?, if has_palette { 3 } else { bands })
        }
        _ => {
            let decoder = ImageReader::new(file).with_guessed_format().ok()?.into_decoder().ok()?;
            (decoder.dimensions(), decoder.color_type().channel_count().into())
        }
    };
    (width as usize).checked_mul(height as usize)?.checked_mul(channels.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::image::Image;
    use crate::files::{Format, Output};
    use warplab_exercises::Raster;

    #[test]
    fn every_format_promises_its_samples_and_less_than_twice_as_many() {
        const SAMPLES: usize = 40 * 30 * 3;
        let (folder, image) = (tempfile::tempdir().unwrap(), Raster::new(40, 30, 3, vec![7_u8; SAMPLES]).unwrap());
        for extension in ["png", "jpg", "tif", "bmp", "webp", "gif", "ppm", "pam", "pfm", "npy"] {
            let path = folder.path().join("image").with_extension(extension);
            Image::new(image.clone()).write(Output::create(&path).unwrap(), Format::of(&path).unwrap()).unwrap();
            let promised = promised_samples(&path);
            assert!(promised.is_some_and(|count| (SAMPLES..2 * SAMPLES).contains(&count)), "{extension}: {promised:?}");
        }
    }
}
