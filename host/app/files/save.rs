//! Saving a result in the format that its file's extension names.

use std::fmt::Debug;
use std::io::{self, Write};

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{ImageError, ImageFormat, ImageResult, imageops};
use warplab_exercises::{Error, Raster, Result};

use super::image::Image;
use super::{Animation, Format, Output, csv, npy};
use crate::picture::Picture;

/// High enough to keep thin lines and small text clean.
const JPEG_QUALITY: u8 = 92;

impl Output {
    /// Writes `raster` as `.npy` or `.csv`, and commits.
    pub fn save_numbers<T: npy::Element + Debug>(mut self, raster: &Raster<T>) -> Result<()> {
        let written = match Format::of(self.path())? {
            Format::Npy => npy::write(&mut self, raster),
            Format::Csv => csv::write(&mut self, raster),
            _ => return Err(self.mismatch("numbers; use .npy or .csv")),
        };
        written.map_err(|error| self.error(error))?;
        self.commit()
    }

    /// Writes `picture` in any picture format, and commits. `.pgm` gets its greys, and `.pbm` black and white.
    pub fn save_picture(mut self, picture: &Picture) -> Result<()> {
        let format = Format::of(self.path())?;
        format.check_size(picture.width(), picture.height())?;
        let out = &mut self;
        let written = match format {
            Format::Npy | Format::Csv => return Err(self.mismatch("a picture; use .png")),
            Format::Gif => {
                let mut animation = Animation::new(self);
                animation.push(picture)?;
                return animation.finish();
            }
            Format::Pfm | Format::Tiff => {
                let raster = Raster::new(picture.width() as usize, picture.height() as usize, 3, picture.to_vec())?;
                return Image::new(raster).write(self, format).map(drop);
            }
            Format::Png => picture.write_with_encoder(PngEncoder::new_with_quality(
                out,
                CompressionType::Fast,
                FilterType::Adaptive,
            )),
            Format::Jpeg => picture.write_with_encoder(JpegEncoder::new_with_quality(out, JPEG_QUALITY)),
            Format::Bmp => picture.write_to(out, ImageFormat::Bmp),
            Format::Webp => picture.write_to(out, ImageFormat::WebP),
            Format::Pbm => write_pbm(out, picture),
            Format::Pgm => imageops::grayscale(picture).write_with_encoder(pnm(out, PnmSubtype::Graymap)),
            Format::Ppm | Format::Pnm => picture.write_with_encoder(pnm(out, PnmSubtype::Pixmap)),
            Format::Pam => picture.write_with_encoder(pnm(out, |_| PnmSubtype::ArbitraryMap)),
        };
        written.map_err(|error| match error {
            ImageError::IoError(error) => self.error(error),
            other => self.error(io::Error::other(other)),
        })?;
        self.commit()
    }

    fn mismatch(&self, content: &str) -> Error {
        Error::Parameter(format!("{} cannot hold {content}", self.path().display()))
    }
}

fn pnm(out: &mut Output, kind: fn(SampleEncoding) -> PnmSubtype) -> PnmEncoder<&mut Output> {
    PnmEncoder::new(out).with_subtype(kind(SampleEncoding::Binary))
}

/// A set bit is black, and each row starts a new byte.
fn write_pbm(out: &mut Output, picture: &Picture) -> ImageResult<()> {
    writeln!(out, "P4\n{} {}", picture.width(), picture.height())?;
    for row in imageops::grayscale(picture).chunks(picture.width().max(1) as usize) {
        let pack = |greys: &[u8]| greys.iter().enumerate().map(|(x, &grey)| u8::from(grey < 128) << (7 - x)).sum();
        out.write_all(&row.chunks(8).map(pack).collect::<Vec<u8>>())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use image::Rgb;

    use super::*;

    fn saved_and_opened(extension: &str, picture: &Picture) -> Picture {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(format!("out.{extension}"));
        Output::create(&path).unwrap().save_picture(picture).unwrap();
        image::load_from_memory(&fs::read(path).unwrap()).unwrap().into_rgb8()
    }

    #[test]
    fn lossless_formats_give_the_picture_back() {
        let picture = Picture::from_fn(11, 3, |x, y| Rgb([20 * x as u8, 90 * y as u8, 7]));
        for extension in ["png", "TIF", "bmp", "webp", "gif", "ppm", "pam", "pnm"] {
            assert_eq!(saved_and_opened(extension, &picture), picture, "{extension}");
        }
    }

    #[test]
    fn pgm_keeps_greys_and_pbm_keeps_black_and_white() {
        let greys = Picture::from_fn(256, 1, |x, _| Rgb([x as u8; 3]));
        assert_eq!(saved_and_opened("pgm", &greys), greys);
        let stripes = Picture::from_fn(11, 2, |x, y| Rgb([if (x + y) % 3 == 0 { 255 } else { 0 }; 3]));
        assert_eq!(saved_and_opened("pbm", &stripes), stripes);
    }

    #[test]
    fn jpeg_comes_close() {
        let picture = Picture::from_pixel(9, 9, Rgb([200, 100, 50]));
        assert!(saved_and_opened("jpg", &picture).iter().zip(picture.iter()).all(|(a, b)| a.abs_diff(*b) <= 2));
    }

    #[test]
    fn numbers_follow_the_extension_and_a_mismatch_writes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let output = |name| Output::create(folder.path().join(name)).unwrap();
        let raster = Raster::new(2, 1, 1, vec![3u32, 4]).unwrap();
        assert!(output("a.png").save_numbers(&raster).is_err());
        assert!(output("a.csv").save_picture(&Picture::new(1, 1)).is_err());
        assert!(output("a.jpg").save_picture(&Picture::new(70_000, 1)).is_err());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
        output("a.CSV").save_numbers(&raster).unwrap();
        assert_eq!(fs::read(folder.path().join("a.CSV")).unwrap(), b"3,4\n");
        output("a.npy").save_numbers(&raster).unwrap();
        assert!(fs::read(folder.path().join("a.npy")).unwrap().ends_with(b"\n\x03\0\0\0\x04\0\0\0"));
    }
}
