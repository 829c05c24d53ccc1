//! The Netpbm formats: PBM, PGM and PPM, plain or binary, and PAM and PFM.

use std::io::{self, Write};
use std::str::FromStr;

use rayon::prelude::*;
use warplab_exercises::{Error, Raster, Result};

use super::bits;
use super::file::{File, blank, place};
use super::stored::{About, Alpha, Image};
use super::target::Target;
use crate::files::Format;
use crate::files::npy::Samples;
use crate::files::text::quote;

/// Samples in one parallel task: a huge page or two, so that threads do not wait for the same page fault.
const TASK: usize = 2 << 20;

/// Where the magic number is, past any byte order mark, blank lines and comments.
pub fn start(bytes: &[u8]) -> Option<usize> {
    let at = skip_blanks(bytes, if bytes.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 });
    matches!(bytes[at..], [b'P', b'1'..=b'7' | b'f' | b'F', ..]).then_some(at)
}

fn skip_blanks(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match bytes.get(at) {
            Some(b'#') => at = line_end(bytes, at),
            Some(b' ' | b'\t'..=b'\r') => at += 1,
            _ => return at,
        }
    }
}

fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |offset| at + offset)
}

/// Reads the image with this `index`, or else the first. A file may hold several, one after the other.
pub fn read(file: &File, index: usize) -> Result<Image> {
    let (mut chosen, mut end) =
        read_at(file, start(&file.bytes).ok_or_else(|| file.damaged("it has no magic number"))?)?;
    let mut count = 1;
    while let Some(gap) = start(&file.bytes[end..]) {
        let image;
        (image, end) = read_at(file, end + gap)?;
        if count == index {
            chosen = image;
        }
        count += 1;
    }
    if skip_blanks(&file.bytes, end) < file.bytes.len() {
        chosen.about.notes.push("the file holds more data than its header promises, and the rest was left out".into());
    }
    chosen.about.pages = count;
    Ok(chosen)
}

/// The image whose magic number is `at`, and where it ends.
fn read_at(file: &File, at: usize) -> Result<(Image, usize)> {
    let kind = file.bytes[at + 1];
    let mut parser = Parser { file, at: at + 2 };
    let (format, channels) = match kind {
        b'1' | b'4' => (Format::Pbm, 1),
        b'2' | b'5' => (Format::Pgm, 1),
        b'3' | b'6' => (Format::Ppm, 3),
        b'7' => (Format::Pam, 0),
        _ => (Format::Pfm, if kind == b'F' { 3 } else { 1 }),
    };
    let mut about = About::new(format);
    let (shape, maxval) = if format == Format::Pam {
        parser.pam_header(&mut about)?
    } else {
        let shape = [parser.size("width")?, parser.size("height")?, channels];
        (shape, if matches!(format, Format::Pbm | Format::Pfm) { 1 } else { parser.maxval()? })
    };
    let samples = match (kind, maxval) {
        (b'f' | b'F', _) => parser.floats(shape)?.into(),
        (b'4', _) => parser.bitmap(shape)?.into(),
        (b'1'..=b'3', ..=255) => parser.plain(shape, maxval, kind == b'1', |sample| sample as u8)?.into(),
        (b'1'..=b'3', _) => parser.plain(shape, maxval, false, |sample| sample)?.into(),
        (_, ..=255) => parser.binary(shape, maxval, u8::from_be_bytes)?.into(),
        _ => parser.binary(shape, maxval, u16::from_be_bytes)?.into(),
    };
    about.maxval = (format != Format::Pfm).then_some(maxval);
    Ok((Image { samples, about }, parser.at))
}

/// A part of a well-formed file that [`write`] would not make again.
pub fn unwritten_part(bytes: &[u8]) -> Option<String> {
    let at = start(bytes)?;
    let words = || bytes[at + 2..].split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let text: Vec<_> = match bytes[at + 1] {
        b'1'..=b'3' => vec![bytes],
        b'4' => words().take(2).collect(),
        b'7' => words().take_while(|&word| word != b"ENDHDR").collect(),
        _ => words().take(3).collect(),
    };
    let is_written =
        |name: &[u8]| matches!(name.strip_suffix(b"_ALPHA").unwrap_or(name), b"GRAYSCALE" | b"RGB" | b"BANDS");
    let is_one = |word: &[u8]| String::from_utf8_lossy(word).parse().is_ok_and(|scale: f64| scale.abs() == 1.0);
    let part = match bytes[at + 1] {
        _ if bytes[..at].contains(&b'#') || text.iter().any(|word| word.contains(&b'#')) => "comments",
        b'7' if text.windows(2).any(|pair| pair[0] == b"TUPLTYPE" && !is_written(pair[1])) => "tuple type",
        b'f' | b'F' if !is_one(text.last()?) => "scale",
        _ => return None,
    };
    Some(part.into())
}

struct Parser<'a> {
    file: &'a File,
    at: usize,
}

impl<'a> Parser<'a> {
    /// The next word, of at most `longest` bytes. It is empty at the end of the file.
    fn word(&mut self, longest: usize) -> &'a [u8] {
        let start = skip_blanks(&self.file.bytes, self.at);
        let rest = &self.file.bytes[start..];
        let length = rest.iter().take(longest).take_while(|byte| !matches!(byte, b' ' | b'\t'..=b'\r' | b'#')).count();
        self.at = start + length;
        &rest[..length]
    }

    /// An error on the line that has been reached.
    fn error(&self, cause: String) -> Error {
        let line = 1 + memchr::memchr_iter(b'\n', &self.file.bytes[..self.at]).count();
        Error::Input { place: format!("{}:{line}", self.file.name), cause }
    }

    fn number<T: FromStr>(&mut self, name: &str, rule: &str, valid: impl Fn(&T) -> bool) -> Result<T> {
        let word = String::from_utf8_lossy(self.word(usize::MAX));
        word.parse().ok().filter(valid).ok_or_else(|| match &*word {
            "" => self.file.damaged(format!("the header ends before the {name}")),
            word => self.error(format!("the {name} is {}, but must be {rule}", quote(word))),
        })
    }

    fn size(&mut self, name: &str) -> Result<usize> {
        self.number(name, "a whole number from 1 to 4294967295", |&size: &u32| size > 0).map(|size| size as usize)
    }

    fn maxval(&mut self) -> Result<u16> {
        self.number("maxval", "a whole number from 1 to 65535", |&maxval| maxval > 0)
    }

    fn pam_header(&mut self, about: &mut About) -> Result<([usize; 3], u16)> {
        let (mut shape, mut maxval, mut alpha) = ([0; 3], 0, false);
        loop {
            match self.word(usize::MAX) {
                b"WIDTH" => shape[0] = self.size("width")?,
                b"HEIGHT" => shape[1] = self.size("height")?,
                b"DEPTH" => shape[2] = self.size("depth")?,
                b"MAXVAL" => maxval = self.maxval()?,
                b"TUPLTYPE" => {
                    let end = line_end(&self.file.bytes, self.at);
                    alpha |= memchr::memmem::find(&self.file.bytes[self.at..end], b"_ALPHA").is_some();
                    self.at = end;
                }
                b"ENDHDR" if maxval > 0 && !shape.contains(&0) => break,
                b"ENDHDR" | b"" => {
                    return Err(self.error("a PAM header needs WIDTH, HEIGHT, DEPTH, MAXVAL and ENDHDR".into()));
                }
                word => {
                    return Err(self.error(format!("{} is no PAM keyword", quote(&String::from_utf8_lossy(word)))));
                }
            }
        }
        about.alpha = Alpha::straight_if(alpha && shape[2] > 1);
        Ok((shape, maxval))
    }

    /// The binary samples, which start one white-space byte after the header.
    fn data(&mut self, [width, height, _]: [usize; 3], row_bytes: u128) -> Result<&'a [u8]> {
        let (bytes, needed) = (&self.file.bytes[..], row_bytes * height as u128);
        let left = |at: usize| bytes.len().saturating_sub(at) as u128;
        let mut start = if bytes.get(self.at) == Some(&b'#') { line_end(bytes, self.at) } else { self.at } + 1;
        // Samples can look like white space or a comment, so more is skipped only where the length calls for it.
        let (end_of_word, mut next) = (start - 1, start);
        let crlf = bytes.get(end_of_word..=start) == Some(b"\r\n");
        let lone_returns = bytes[..self.at].windows(2).any(|pair| pair[0] == b'\r' && pair[1] != b'\n');
        if crlf && !lone_returns && (left(start) > needed || bytes[..self.at].contains(&b'\r')) {
            start += 1;
        }
        while left(next) > needed
            && (bytes[next] == b'#' || bytes[next - 1] != b'\n' && bytes[next].is_ascii_whitespace())
        {
            next = if bytes[next] == b'#' { line_end(bytes, next) } else { next } + 1;
        }
        let fits = |start: usize| bytes[start + needed as usize..].trim_ascii().is_empty();
        if left(next) == needed && next > start && bytes[next - 1] == b'\n' && !fits(start) {
            start = next;
        }
        if left(start) < needed {
            let promise = format!("its header promises {needed} bytes for {width}×{height} pixels");
            let row = left(start) / row_bytes;
            return Err(self.file.damaged(format!("{promise}, but the data ends after {}, at y = {row}", left(start))));
        }
        self.at = start + needed as usize;
        Ok(&bytes[start..self.at])
    }

    fn binary<T, const N: usize>(
        &mut self,
        shape: [usize; 3],
        maxval: u16,
        of: impl Fn([u8; N]) -> T + Sync,
    ) -> Result<Raster<T>>
    where
        T: bytemuck::Zeroable + Copy + Into<u16> + Send,
    {
        let data = self.data(shape, shape[0] as u128 * shape[2] as u128 * N as u128)?;
        let mut raster = blank(shape)?;
        raster.samples_mut().par_chunks_mut(TASK).zip(data.par_chunks(N * TASK)).for_each(|(samples, data)| {
            samples.iter_mut().zip(data.as_chunks().0).for_each(|(sample, &bytes)| *sample = of(bytes));
        });
        if u32::from(maxval) + 1 < 1 << (8 * N)
            && let Some(index) = raster.samples().iter().position(|&sample| sample.into() > maxval)
        {
            let (place, sample): (_, u16) = (place(index, shape), raster.samples()[index].into());
            return Err(self.file.error(format!("the sample at {place} is {sample}, above the maxval of {maxval}")));
        }
        Ok(raster)
    }

    /// In the file a set bit is black. Here, as in every other format, 0 is.
    fn bitmap(&mut self, shape: [usize; 3]) -> Result<Raster<u8>> {
        let data = self.data(shape, shape[0].div_ceil(8) as u128)?;
        let mut raster = blank(shape)?;
        bits::unpack(data, raster.samples_mut(), shape[0], 1, |bit| bit as u8);
        raster.samples_mut().iter_mut().for_each(|sample| *sample ^= 1);
        Ok(raster)
    }

    /// The sign of the scale gives the byte order, and the rows run upwards.
    fn floats(&mut self, shape: [usize; 3]) -> Result<Raster<f32>> {
        let scale = self.number("scale", "a number other than 0", |scale: &f32| scale.abs() > 0.0)?;
        let of = if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };
        let data = self.data(shape, 4 * shape[0] as u128 * shape[2] as u128)?;
        let mut raster = blank(shape)?;
        let upwards = raster.samples_mut().rchunks_mut(shape[0] * shape[2]).flatten();
        upwards.zip(data.as_chunks().0).for_each(|(sample, &bytes)| *sample = of(bytes));
        Ok(raster)
    }

    /// A `bitmap`'s digits need no space between them.
    fn plain<T>(&mut self, shape: [usize; 3], maxval: u16, bitmap: bool, of: impl Fn(u16) -> T) -> Result<Raster<T>>
    where
        T: bytemuck::Zeroable,
    {
        self.file.check_promise(shape[0], shape[1], 1.0)?;
        let mut raster = blank(shape)?;
        for (index, sample) in raster.samples_mut().iter_mut().enumerate() {
            let word = String::from_utf8_lossy(self.word(if bitmap { 1 } else { usize::MAX }));
            let fault = match word.parse::<u64>() {
                Ok(value) if value <= maxval.into() => {
                    *sample = of(value as u16 ^ u16::from(bitmap));
                    continue;
                }
                Ok(value) => format!("{value}, above the maxval of {maxval}"),
                Err(_) if word.is_empty() => {
                    return Err(self.file.damaged(format!("the samples end before {}", place(index, shape))));
                }
                Err(_) => format!("{}, not a whole number from 0 to {maxval}", quote(&word)),
            };
            return Err(self.error(format!("the sample at {} is {fault}", place(index, shape))));
        }
        Ok(raster)
    }
}

/// Writes the binary form.
pub fn write(out: &mut dyn Write, samples: &Samples, target: &Target) -> io::Result<()> {
    let ([height, width, channels], maxval) = (samples.shape(), target.maxval.unwrap_or_default());
    match (target.format, samples) {
        (Format::Pfm, Samples::F32(raster)) => {
            let scale = if cfg!(target_endian = "big") { "1.0" } else { "-1.0" };
            writeln!(out, "P{}\n{width} {height}\n{scale}", if channels == 1 { 'f' } else { 'F' })?;
            return raster
                .samples()
                .rchunks(width * channels)
                .try_for_each(|row| out.write_all(bytemuck::cast_slice(row)));
        }
        (Format::Pbm, Samples::U8(raster)) => {
            writeln!(out, "P4\n{width} {height}")?;
            return out.write_all(&bits::pack(raster.map(|&sample| u8::from(sample == 0)).samples(), width, 1));
        }
        (Format::Pam, _) => {
            writeln!(out, "P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {channels}\nMAXVAL {maxval}")?;
            match (target.colours, if target.alpha == Alpha::None { "" } else { "_ALPHA" }) {
                (1, alpha) => writeln!(out, "TUPLTYPE GRAYSCALE{alpha}")?,
                (3, alpha) => writeln!(out, "TUPLTYPE RGB{alpha}")?,
                (_, "") => {}
                (_, alpha) => writeln!(out, "TUPLTYPE BANDS{alpha}")?,
            }
            writeln!(out, "ENDHDR")?;
        }
        _ => writeln!(out, "P{}\n{width} {height}\n{maxval}", if channels == 1 { 5 } else { 6 })?,
    }
    out.write_all(&bits::big_endian(samples))
}
