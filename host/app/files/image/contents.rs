//! What a file holds: one image, or a stack of pages that are read one at a time.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::Path;

use warplab_exercises::{Error, Result};

use super::encode::Encoder;
use super::file::guarded;
use super::store::Store;
use super::stored::Image;
use super::{array, decode, tiff};
use crate::files::npy::{self, Axes};
use crate::files::{Format, Source};

/// How to read a file.
#[derive(Clone, Default)]
pub struct Reading {
    /// The one page or frame to read, counted from 1.
    pub page: Option<NonZeroUsize>,
    /// The axes of a `.npy` array. Other formats know their own.
    pub axes: Option<Axes>,
    /// Whether to leave the metadata out.
    pub strip: bool,
}

/// What a file holds.
pub enum Contents {
    /// Its only image, or the page that was asked for.
    Image(Box<Image>),
    /// Several pages.
    Stack(Box<Stack>),
}

/// A file with several pages.
pub struct Stack {
    name: String,
    pages: Pages,
    strip: bool,
}

enum Pages {
    Tiff(tiff::Pages),
    Array(array::Pages),
}

impl Image {
    /// Reads a file, or stdin for `-`. The content decides the format, whatever the extension.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_from(Source::open(path.as_ref())?)
    }

    /// Reads the first frame or page of `source`. If there are more, a note says so.
    pub fn read_from(source: Source) -> Result<Self> {
        let reading = Reading { page: Some(NonZeroUsize::MIN), ..Reading::default() };
        let mut image = match Contents::open(source, &reading)? {
            Contents::Image(image) => *image,
            Contents::Stack(stack) => stack.read(0)?,
        };
        if image.about.pages > 1 {
            image.about.notes.push(format!("the file has {} pages, and only the first was read", image.about.pages));
        }
        Ok(image)
    }
}

impl Contents {
    /// Reads an image, or only the list of a stack's pages. Several pictures that are no stack need a page number.
    pub fn open(source: Source, reading: &Reading) -> Result<Self> {
        let (name, index) = (source.name().display().to_string(), reading.page.map_or(0, |page| page.get() - 1));
        let is_array = source.head().starts_with(npy::MAGIC);
        let is_tiff = matches!(source.head(), [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]);
        let pages = match &reading.axes {
            Some(axes) if is_array => Pages::Array(array::Pages::open(source, axes)?),
            _ if is_tiff => Pages::Tiff(tiff::Pages::open(Store::open(source)?)?),
            _ => {
                let image = if is_array { array::read(source)? } else { decode::read(source, index)? };
                let count = image.about.pages;
                check_page(&name, index, count)?;
                if count > 1 && reading.page.is_none() {
                    return Err(too_many(&name, count, "only TIFF and .npy stacks go through whole"));
                }
                return Ok(Self::Image(finished(image, &name, reading.strip).into()));
            }
        };
        let stack = Stack { name, pages, strip: reading.strip };
        if stack.count() > 1 && reading.page.is_none() {
            return Ok(Self::Stack(stack.into()));
        }
        check_page(&stack.name, index, stack.count())?;
        let mut image = stack.page(index, true)?;
        image.about.pages = stack.count();
        Ok(Self::Image(image.into()))
    }
}

fn finished(mut image: Image, name: &str, strip: bool) -> Image {
    image.about.name = name.into();
    if strip {
        image.about.metadata.strip();
    }
    image
}

fn check_page(name: &str, index: usize, count: usize) -> Result<()> {
    let cause = format!("there is no page {}, as the file has {count}", index + 1);
    if index < count { Ok(()) } else { Err(Error::Input { place: name.into(), cause }) }
}

fn too_many(name: &str, count: usize, obstacle: &str) -> Error {
    let cause = format!("the file holds {count} pictures, and {obstacle}; choose one with --page N, from 1 to {count}");
    Error::Input { place: name.into(), cause }
}

impl Stack {
    /// The number of pages.
    pub fn count(&self) -> usize {
        match &self.pages {
            Pages::Tiff(pages) => pages.count(),
            Pages::Array(pages) => pages.stack.iter().product(),
        }
    }

    /// The format that the stack came from.
    pub fn format(&self) -> Format {
        if let Pages::Tiff(_) = self.pages { Format::Tiff } else { Format::Npy }
    }

    /// Reads a page, counted from 0.
    pub fn read(&self, index: usize) -> Result<Image> {
        self.page(index, false)
    }

    fn page(&self, index: usize, alone: bool) -> Result<Image> {
        let image = guarded(&self.name, || match &self.pages {
            Pages::Tiff(pages) => pages.read(index, alone),
            Pages::Array(pages) => pages.read(index),
        })?;
        let name = if alone { self.name.clone() } else { format!("{}, page {}", self.name, index + 1) };
        Ok(finished(image, &name, self.strip))
    }

    /// The pages of each channel. Pages of different sizes or series count as different channels.
    pub fn channels(&self) -> Vec<Vec<usize>> {
        let Pages::Tiff(pages) = &self.pages else { return vec![(0..self.count()).collect()] };
        let (mut channels, mut numbers) = (Vec::new(), HashMap::new());
        for index in 0..pages.count() {
            let number =
                *numbers.entry((pages.description.channel(index), pages.shape(index))).or_insert(channels.len());
            channels.resize(channels.len().max(number + 1), Vec::new());
            channels[number].push(index);
        }
        channels
    }

    /// The refusal of a stack, where an `obstacle` allows only one picture.
    pub fn refusal(&self, obstacle: &str) -> Error {
        too_many(&self.name, self.count(), obstacle)
    }

    /// An encoder for all pages, if `format` can hold them.
    pub fn encoder(&self, format: Format) -> Result<Encoder> {
        let stack = match &self.pages {
            Pages::Tiff(pages) => pages.description.stack(pages.count()),
            Pages::Array(pages) => {
                let letters = pages.axes.in_page_order().letters().to_ascii_uppercase();
                Some(letters.chars().zip(pages.stack.iter().copied()).collect())
            }
        };
        match format {
            Format::Tiff => Ok(Encoder::tiff(tiff::Writer::new(self.count(), stack.unwrap_or_default()))),
            Format::Npy => {
                let axes = if let Pages::Array(pages) = &self.pages { Some(&pages.axes) } else { None };
                let lengths = stack.map_or(vec![self.count()], |stack| stack.iter().map(|axis| axis.1).collect());
                Ok(Encoder::array(array::Writer::new(axes, lengths)))
            }
            _ => Err(self.refusal(&format!("{format} holds one, unlike .tiff and .npy"))),
        }
    }
}
