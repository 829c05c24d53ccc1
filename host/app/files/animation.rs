//! Looping GIFs, written a frame at a time.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use gif::{Encoder, EncodingError, Frame, Repeat};
use warplab_exercises::{Error, Result};

use super::output::write_error;
use super::{Format, Output};
use crate::picture::Picture;

/// How long a frame shows, in hundredths of a second.
const DELAY: u16 = 6;

/// About how many pixels the quantiser learns a palette from.
const TRAINING_PIXELS: usize = 60_000;

/// A GIF in the making. Dropping it leaves the target as it was.
pub struct Animation {
    path: PathBuf,
    /// The output, until the first frame gives the size that the encoder needs.
    waiting: Option<Output>,
    encoder: Option<(Encoder<Output>, (u16, u16))>,
}

impl Animation {
    /// An animation with no frames yet.
    pub fn new(output: Output) -> Self {
        Self { path: output.path().into(), waiting: Some(output), encoder: None }
    }

    /// Appends a frame, which must be as large as the first. Up to 256 colours are kept exactly.
    pub fn push(&mut self, picture: &Picture) -> Result<()> {
        Format::Gif.check_size(picture.width(), picture.height())?;
        let size @ (width, height) = (picture.width() as u16, picture.height() as u16);
        let failed = |error| encoding_error(&self.path, error);
        if let Some(output) = self.waiting.take() {
            let mut encoder = Encoder::new(output, width, height, &[]).map_err(failed)?;
            encoder.set_repeat(Repeat::Infinite).map_err(failed)?;
            self.encoder = Some((encoder, size));
        }
        let Some((encoder, _)) = self.encoder.as_mut().filter(|(_, first)| *first == size) else {
            return Err(Error::Parameter(format!("a {width}×{height} frame does not match the animation's first")));
        };
        let pixels = &picture.as_raw()[..3 * usize::from(width) * usize::from(height)];
        let frame = match index_exactly(pixels) {
            Some((indices, palette)) => Frame::from_palette_pixels(width, height, indices, palette, None),
            None => {
                Frame::from_rgb_speed(width, height, pixels, (pixels.len() / 3 / TRAINING_PIXELS).clamp(1, 30) as i32)
            }
        };
        encoder.write_frame(&Frame { delay: DELAY, ..frame }).map_err(failed)
    }

    /// Ends the GIF and commits it. It needs at least one frame.
    pub fn finish(self) -> Result<()> {
        let Some((encoder, _)) = self.encoder else {
            return Err(Error::Parameter(format!("{} would have no frames", self.path.display())));
        };
        encoder.into_inner().map_err(|error| encoding_error(&self.path, error))?.commit()
    }
}

/// An index for each pixel and the palette, if 256 colours are enough. Runs of one colour skip the look-up.
fn index_exactly(pixels: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let (mut indices, mut palette) = (Vec::with_capacity(pixels.len() / 3), Vec::new());
    let mut known = HashMap::new();
    for run in pixels.as_chunks::<3>().0.chunk_by(|left, right| left == right) {
        let next = known.len();
        let index = *known.entry(run[0]).or_insert_with(|| {
            palette.extend(run[0]);
            next
        });
        indices.resize(indices.len() + run.len(), u8::try_from(index).ok()?);
    }
    Some((indices, palette))
}

fn encoding_error(path: &Path, error: EncodingError) -> Error {
    match error {
        EncodingError::Io(error) => write_error(path, error),
        other => write_error(path, io::Error::other(other)),
    }
}

#[cfg(test)]
mod tests {
    use image::codecs::gif::GifDecoder;
    use image::{AnimationDecoder, DynamicImage, Rgb};

    use super::*;

    fn played_back(pictures: &[Picture]) -> Result<Vec<Picture>> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.gif");
        let mut animation = Animation::new(Output::create(&path)?);
        pictures.iter().try_for_each(|picture| animation.push(picture))?;
        animation.finish()?;
        let bytes = std::fs::read(path).unwrap();
        assert_eq!(gif::Decoder::new(&bytes[..]).unwrap().repeat(), Repeat::Infinite);
        let frames = GifDecoder::new(io::Cursor::new(bytes)).unwrap().into_frames();
        Ok(frames.map(|frame| DynamicImage::from(frame.unwrap().into_buffer()).into_rgb8()).collect())
    }

    #[test]
    fn frames_of_256_colours_loop_unchanged() {
        let frames = [0, 99].map(|blue| Picture::from_fn(16, 16, |x, y| Rgb([x as u8, y as u8, blue])));
        assert_eq!(played_back(&frames).unwrap(), frames);
    }

    #[test]
    fn more_colours_come_close() {
        let frames = [Picture::from_fn(128, 128, |x, y| Rgb([2 * x as u8, 2 * y as u8, 60]))];
        let played = played_back(&frames).unwrap();
        let error: usize = played[0].iter().zip(frames[0].iter()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(error < 5 * frames[0].len(), "{error}");
    }

    #[test]
    fn frames_must_exist_and_match() {
        assert!(played_back(&[]).unwrap_err().to_string().ends_with("would have no frames"));
        assert!(played_back(&[Picture::new(2, 2), Picture::new(2, 3)]).unwrap_err().to_string().contains("2×3 frame"));
    }
}
