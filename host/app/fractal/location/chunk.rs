//! A text inside a PNG.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use png::{ColorType, Compression, Decoder, DecodingError, Encoder, Info, Limits};
use warplab_exercises::Result;

use super::MAX_TEXT;
use crate::files::Source;
use crate::picture::Picture;

pub const PNG_MAGIC: &[u8] = b"\x89PNG";
const KEYWORD: &str = "warplab";
/// Where Kalles Fraktaler and Fraktaler 3 keep theirs.
const FOREIGN_KEYWORD: &str = "Comment";
/// Room for a row of the widest picture, which the decoder sets aside.
const DECODER_BYTES: usize = 128 << 20;
/// A picture of more bytes is compressed less, or that would take far longer than a GPU takes to draw it.
const SMALL: usize = 4 << 20;

/// Writes `picture`, or its first channel if it is `gray`, with `text` ahead of the pixels.
pub fn write(out: impl Write, picture: &Picture, gray: bool, text: String, hurry: bool) -> io::Result<()> {
    let pixels = &picture.as_raw()[..3 * picture.width() as usize * picture.height() as usize];
    let mut encoder = Encoder::new(out, picture.width(), picture.height());
    encoder.set_color(if gray { ColorType::Grayscale } else { ColorType::Rgb });
    encoder.set_compression(if pixels.len() <= SMALL && !hurry { Compression::Balanced } else { Compression::Fast });
    encoder.add_text_chunk(KEYWORD.into(), text)?;
    let mut writer = encoder.write_header()?;
    match gray {
        true => writer.write_image_data(&pixels.iter().step_by(3).copied().collect::<Vec<_>>())?,
        false => writer.write_image_data(pixels)?,
    }
    Ok(writer.finish()?)
}

/// The text of a PNG that may hold a location. No pixel is decoded.
pub fn read(source: &mut Source) -> Result<String> {
    match find(source) {
        Ok(Some(text)) => Ok(text),
        Ok(None) => Err(source.error(
            "this PNG carries no location; editors and websites often drop it, so use the file that was rendered",
        )),
        Err(error) => Err(source.error(format!("this PNG is damaged: {error}"))),
    }
}

fn find(source: &mut Source) -> Result<Option<String>, DecodingError> {
    let mut decoder = Decoder::new_with_limits(Forward(BufReader::new(source)), Limits { bytes: DECODER_BYTES });
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info()?;
    if let Some(text) = text_of(reader.info(), KEYWORD)? {
        return Ok(Some(text));
    }
    // A program that rewrites a PNG may move its texts behind the pixels, and may compress them.
    reader.finish()?;
    let text = text_of(reader.info(), KEYWORD)?;
    let is_location = |text: &String| text.contains("Zoom:") || text.contains("fraktaler-3");
    Ok(if text.is_some() { text } else { text_of(reader.info(), FOREIGN_KEYWORD)?.filter(is_location) })
}

fn text_of(info: &Info, keyword: &str) -> Result<Option<String>, DecodingError> {
    if let Some(mut chunk) = info.compressed_latin1_text.iter().find(|chunk| chunk.keyword == keyword).cloned() {
        chunk.decompress_text_with_limit(MAX_TEXT)?;
        return chunk.get_text().map(Some);
    }
    if let Some(mut chunk) = info.utf8_text.iter().find(|chunk| chunk.keyword == keyword).cloned() {
        chunk.decompress_text_with_limit(MAX_TEXT)?;
        return chunk.get_text().map(Some);
    }
    Ok(info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == keyword).map(|chunk| chunk.text.clone()))
}

/// The decoder asks for `Seek`, but only reads forward.
struct Forward<R>(R);

impl<R: Read> Read for Forward<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R: BufRead> BufRead for Forward<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.0.consume(amount);
    }
}

impl<R> Seek for Forward<R> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}
