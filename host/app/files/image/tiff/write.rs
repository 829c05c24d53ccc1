//! Writing TIFF, a page at a time.
//!
//! All samples come first, in a row, as ImageJ expects of a stack. The directories follow, so only then must it be
//! known whether the file needs BigTIFF's offsets.

use std::borrow::Cow;
use std::io::{self, Seek, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use crate::files::image::bits;
use crate::files::image::codes::*;
use crate::files::image::metadata::{Metadata, description};
use crate::files::image::stored::{About, Alpha, Display};
use crate::files::image::tags::{ASCII, LONG, LONG8, SHORT, Tags, UNDEFINED};
use crate::files::image::target::Target;
use crate::files::npy::{Samples, with_raster};

/// Room for either kind of header.
const HEADER: u64 = 16;
const BYTES_IN_STRIP: usize = 256 << 10;
/// Higher levels take several times as long, and gain little on noisy samples.
const DEFLATE_LEVEL: u32 = 2;

struct Page {
    /// Shared with the page before, if they are equal.
    tags: Arc<Tags>,
    start: u64,
    lengths: Vec<u64>,
}

pub struct Writer {
    count: usize,
    stack: Vec<(char, usize)>,
    pages: Vec<Page>,
    end: u64,
    big: bool,
    /// ImageJ reads no BigTIFF. Its own stacks beyond 4 GiB have one directory, ahead of the samples.
    has_one_directory: bool,
}

impl Writer {
    /// Prepares for `count` pages. `stack` has the axes that count them, for a first page that has no description.
    pub fn new(count: usize, stack: Vec<(char, usize)>) -> Self {
        Self { count, stack, pages: Vec::new(), end: 0, big: false, has_one_directory: false }
    }

    /// Writes the samples of a page. `metadata` is what goes along of `about`'s.
    pub fn push(
        &mut self,
        out: &mut impl Write,
        samples: &Samples,
        target: &Target,
        about: &About,
        metadata: &Metadata,
    ) -> io::Result<()> {
        let [height, width, channels] = samples.shape();
        let mut tags = metadata.to_tags();
        if self.pages.is_empty() && !self.stack.is_empty() && !tags.has(DESCRIPTION) {
            tags.push(DESCRIPTION, ASCII, description::shaped(&self.stack, samples.shape(), about.storage.planar));
        }
        let size = with_raster!(samples, raster => size_of_val(&raster.samples()[0]));
        let depth = target.maxval.map_or(8 * size, |maxval| maxval.count_ones() as usize);
        let planes = if about.storage.planar { channels } else { 1 };
        let row = (width * channels / planes * depth).div_ceil(8);
        let rows = (BYTES_IN_STRIP / row).clamp(1, height);
        describe(&mut tags, samples, target, about, depth);
        tags.set(STRIP_ROWS, LONG, &[rows as u64]);
        tags.set(PLANAR, SHORT, &[if planes > 1 { 2 } else { 1 }]);

        let bytes = stored_bytes(samples, planes, depth, tags.big_endian);
        let strips = bytes.chunks(row * height).flat_map(|plane| plane.chunks(row * rows));
        let mut strips: Vec<_> = strips.map(Cow::Borrowed).collect();
        if about.storage.compressed {
            strips = strips.par_iter().map(|strip| deflate(strip).map(Cow::Owned)).collect::<io::Result<_>>()?;
        }
        let tags = self.pages.last().map(|last| last.tags.clone()).filter(|last| **last == tags).unwrap_or(tags.into());
        let mut page = Page { tags, start: self.end, lengths: strips.iter().map(|it| it.len() as u64).collect() };

        if self.pages.is_empty() {
            self.big = about.storage.big;
            self.has_one_directory = self.count > 1
                && (bytes.len() * self.count) as u64 > u32::MAX.into()
                && !(self.big || about.storage.compressed)
                && page.tags.texts(DESCRIPTION).any(|text| text.starts_with("ImageJ="));
            let room = if self.has_one_directory { page.encode(HEADER, false, false).len() } else { 0 };
            (page.start, self.end) = (HEADER + room as u64, HEADER + room as u64);
            out.write_all(&vec![0; self.end as usize])?;
        }
        strips.iter().try_for_each(|strip| out.write_all(strip))?;
        self.end += page.lengths.iter().sum::<u64>();
        self.pages.push(page);
        Ok(())
    }

    /// Writes the directories and the header.
    pub fn finish(self, out: &mut (impl Write + Seek)) -> io::Result<()> {
        let Some(first) = self.pages.first() else { return Ok(()) };
        if self.has_one_directory {
            let mut head = first.tags.header(false, HEADER);
            head.resize(HEADER as usize, 0);
            head.extend(first.encode(HEADER, false, false));
            return out.rewind().and_then(|()| out.write_all(&head));
        }
        let start = self.end.next_multiple_of(2);
        out.write_all(&[0][..(start - self.end) as usize])?;
        let directories: usize = self.pages.iter().map(|page| page.encode(0, false, false).len()).sum();
        let (big, mut at) = (self.big || start + directories as u64 > u32::MAX.into(), start);
        for (page, number) in self.pages.iter().zip(1..) {
            let directory = page.encode(at, big, number < self.pages.len());
            out.write_all(&directory)?;
            at += directory.len() as u64;
        }
        out.rewind().and_then(|()| out.write_all(&first.tags.header(big, start)))
    }
}

impl Page {
    fn encode(&self, at: u64, big: bool, is_followed: bool) -> Vec<u8> {
        let (mut tags, kind) = (Tags::clone(&self.tags), if big { LONG8 } else { LONG });
        let offsets = self.lengths.iter().scan(self.start, |at, length| Some(std::mem::replace(at, *at + length)));
        tags.set(STRIP_OFFSETS, kind, &offsets.collect::<Vec<_>>());
        tags.set(STRIP_BYTES, kind, &self.lengths);
        tags.encode(at, big, is_followed)
    }
}

/// Sets the tags that say what the samples are.
fn describe(tags: &mut Tags, samples: &Samples, target: &Target, about: &About, depth: usize) {
    let [height, width, channels] = samples.shape();
    let kind = match samples {
        Samples::I8(_) | Samples::I16(_) | Samples::I32(_) | Samples::I64(_) => SIGNED,
        Samples::F16(_) | Samples::F32(_) | Samples::F64(_) => FLOAT,
        _ => UNSIGNED,
    };
    let named = |photometric| if photometric == RGB { 3 } else { 1 };
    let kept = about.storage.bands.clone().filter(|(model, extras)| named(*model) + extras.len() == channels);
    let (mut photometric, extras) = kept.unwrap_or_else(|| {
        let photometric = if target.colours == 3 { RGB } else { GREY };
        let mut extras = vec![0; target.colours - named(photometric)];
        extras.extend((target.alpha != Alpha::None).then_some(if target.alpha == Alpha::Straight { 2 } else { 1 }));
        (photometric, extras)
    });
    if let Display::Table(table) = &about.display
        && (channels, kind) == (1, UNSIGNED)
        && table.len() == 3 << depth.min(32)
    {
        photometric = PALETTE;
        tags.set(COLOUR_MAP, SHORT, &table.iter().map(|&level| level.into()).collect::<Vec<_>>());
    }
    tags.set(WIDTH, LONG, &[width as u64]);
    tags.set(HEIGHT, LONG, &[height as u64]);
    tags.set(CHANNELS, SHORT, &[channels as u64]);
    tags.set(BITS, SHORT, &vec![depth as u64; channels]);
    tags.set(COMPRESSION, SHORT, &[if about.storage.compressed { DEFLATE } else { UNCOMPRESSED }]);
    tags.set(PHOTOMETRIC, SHORT, &[photometric]);
    if kind != UNSIGNED {
        tags.set(SAMPLE_FORMAT, SHORT, &vec![kind; channels]);
    }
    if !extras.is_empty() {
        tags.set(EXTRA_SAMPLES, SHORT, &extras);
    }
    if let Some(profile) = about.profile_for(target) {
        tags.push(ICC_PROFILE, UNDEFINED, profile.into());
    }
}

/// The samples in the file's byte order and depth, in one plane or in one for each channel.
fn stored_bytes(samples: &Samples, planes: usize, depth: usize, big_endian: bool) -> Cow<'_, [u8]> {
    let [height, width, channels] = samples.shape();
    let mut bytes: Cow<[u8]> = with_raster!(samples, raster => bytemuck::cast_slice(raster.samples())).into();
    let size = bytes.len() / (height * width * channels);
    if planes > 1 {
        let plane = |channel| bytes.chunks(size).skip(channel).step_by(planes).flatten().copied().collect::<Vec<_>>();
        bytes = (0..planes).into_par_iter().map(plane).collect::<Vec<_>>().concat().into();
    }
    if depth != 8 * size {
        bytes = bits::pack(&bytes, width * channels / planes, depth).into();
    } else if size > 1 && big_endian != cfg!(target_endian = "big") {
        bits::swap(bytes.to_mut(), size);
    }
    bytes
}

fn deflate(strip: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(DEFLATE_LEVEL));
    encoder.write_all(strip)?;
    encoder.finish()
}
