//! How large an image is, from its header alone.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::panic;
use std::path::Path;

use image::{ColorType, ImageDecoder, ImageReader};

use super::store::Store;
use super::tiff;
use crate::files::{Source, npy};

/// What a file's header promises, or more.
#[derive(Clone, Copy, Debug)]
pub struct Promise {
    pub samples: usize,
    /// Whether they are known to be bytes, with no alpha.
    pub are_plain_bytes: bool,
}

/// There is no answer for a bad header, or for a pipe, which can be read only once.
pub fn promise(path: &Path) -> Option<Promise> {
    let length = fs::metadata(path).ok().filter(|file| file.is_file() && path != Path::new("-"))?.len();
    let store = || Source::open(path).and_then(Store::open).ok();
    // The decoders are other people's, and one file that trips them must not end a batch.
    panic::catch_unwind(|| from_header(BufReader::new(File::open(path).ok()?), length, store)).ok()?
}

/// The samples that the header of a file in memory promises, or more.
pub fn promised_samples_in(bytes: &[u8]) -> Option<usize> {
    panic::catch_unwind(|| {
        from_header(Cursor::new(bytes), bytes.len() as u64, || Some(Store::in_memory("", bytes.into())))
            .map(|promise| promise.samples)
    })
    .ok()?
}

fn from_header(mut file: impl BufRead + Seek, length: u64, store: impl FnOnce() -> Option<Store>) -> Option<Promise> {
    let mut head = [0; 6];
    file.read_exact(&mut head).and_then(|()| file.rewind()).ok()?;
    let mut are_plain_bytes = false;
    let samples = match head {
        // These are never compressed, and a sample takes at least a byte.
        _ if head.starts_with(npy::MAGIC) => length.try_into().ok(),
        [b'P', b'F' | b'f', ..] => (length / 4).try_into().ok(),
        [b'I', b'I', ..] | [b'M', b'M', ..] => {
            let pages = tiff::Pages::open(store()?).ok()?;
            let colours = if pages.has_palette() { 3 } else { 1 };
            pages.shape(0).into_iter().try_fold(colours, u64::checked_mul)?.try_into().ok()
        }
        _ => {
            let decoder = ImageReader::new(file).with_guessed_format().ok()?.into_decoder().ok()?;
            let ((width, height), channels) = (decoder.dimensions(), decoder.color_type().channel_count());
            are_plain_bytes = matches!(decoder.color_type(), ColorType::L8 | ColorType::Rgb8);
            (width as usize).checked_mul(height as usize)?.checked_mul(channels.into())
        }
    };
    Some(Promise { samples: samples?, are_plain_bytes })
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
            let promised = promise(&path).map(|promise| promise.samples);
            assert!(promised.is_some_and(|count| (SAMPLES..2 * SAMPLES).contains(&count)), "{extension}: {promised:?}");
        }
    }
}
