//! TIFF, with any number of pages, and bands of any type.
//!
//! Crates do the codecs, but the container is read here. The `tiff` crate (0.11) ignores `FillOrder`, refuses palettes and
//! Group 3, inverts WhiteIsZero, needs C for Zstandard, and gives no page that lacks a directory of its own.

mod codecs;
mod layout;
mod page;
mod write;

use std::collections::HashSet;

use warplab_exercises::Result;

use self::layout::Layout;
pub use self::write::Writer;
use super::codes::*;
use super::metadata::description::{self, Description};
use super::store::Store;
use super::stored::Image;
use super::tags::{Directory, Reader, Tags};

/// The pages of a file, previews aside.
pub struct Pages {
    reader: Reader,
    /// The offsets of their directories. A stack may have a single one, with the samples of all pages in a row.
    directories: Vec<u64>,
    /// For each directory, its page's width, height and bands.
    shapes: Vec<[u64; 3]>,
    count: usize,
    /// The places in the file's main chain of the directories that are no pages.
    skipped: Vec<usize>,
    /// The file's first directory, which says what holds for all pages.
    head: Tags,
    pub description: Description,
    left_out: Vec<&'static str>,
    is_cut_off: bool,
}

fn is_preview(directory: &Directory) -> bool {
    directory.number(SUBFILE_TYPE).is_some_and(|flags| flags & 1 == 1)
        || directory.number(OLD_SUBFILE_TYPE) == Some(2)
        || [STRIP_OFFSETS, TILE_OFFSETS].iter().all(|&tag| directory.entry(tag).is_none())
}

impl Pages {
    pub fn open(store: Store) -> Result<Self> {
        let reader = Reader::new(store)?;
        let (mut pages, mut previews, mut has_masks, mut is_cut_off) = (Vec::new(), Vec::new(), false, false);
        let (mut waiting, mut seen) = (vec![reader.first], HashSet::new());
        let (mut chain, mut next_in_chain) = (Vec::new(), reader.first);
        while let Some(at) = waiting.pop() {
            if at == 0 || !seen.insert(at) {
                continue;
            }
            let directory = match reader.directory(at) {
                Ok(directory) => directory,
                Err(error) if at == reader.first => return Err(error),
                Err(_) => {
                    is_cut_off = true;
                    continue;
                }
            };
            if at == next_in_chain {
                chain.push(at);
                next_in_chain = directory.next;
            }
            waiting.push(directory.next);
            // These are mostly the levels of a pyramid, but a camera keeps the image itself there, under its preview.
            if directory.entry(SUB_DIRECTORIES).is_some() {
                let (tags, _) = reader.tags(at, |tag| tag == SUB_DIRECTORIES)?;
                waiting.extend(tags.numbers(SUB_DIRECTORIES).into_iter().take(256).rev());
            }
            let page = (at, [WIDTH, HEIGHT, CHANNELS].map(|tag| directory.number(tag).unwrap_or(1)));
            match directory.number(SUBFILE_TYPE) {
                Some(flags) if flags & 4 == 4 => has_masks = true,
                _ if is_preview(&directory) => previews.push(page),
                _ => pages.push(page),
            }
        }
        if pages.is_empty() {
            // A level that was taken out of a pyramid keeps its flag.
            let area = |[width, height, _]: [u64; 3]| width.saturating_mul(height);
            let largest = previews.iter().map(|&(_, shape)| area(shape)).max().filter(|_| !is_cut_off);
            (pages, previews) = previews.into_iter().partition(|&(_, shape)| Some(area(shape)) == largest);
        }
        if pages.is_empty() {
            return Err(reader.store.damaged("it holds no image"));
        }
        let parts = [(!previews.is_empty(), "previews"), (has_masks, "transparency masks")];
        let left_out = parts.into_iter().filter_map(|(has, part)| has.then_some(part)).collect();
        let (mut head, _) = reader.tags(reader.first, |tag| !is_structural(tag))?;
        let (directories, shapes): (Vec<_>, Vec<_>) = pages.into_iter().unzip();
        let kept: HashSet<_> = directories.iter().collect();
        let skipped: Vec<_> = (0..chain.len()).filter(|&place| !kept.contains(&chain[place])).collect();
        description::leave_out_directories(&mut head, &skipped);
        let description = Description::of(head.texts(DESCRIPTION), shapes[0]);
        let count = directories.len();
        let mut pages = Self { reader, directories, shapes, count, skipped, head, description, left_out, is_cut_off };
        pages.find_pages_in_a_row()?;
        Ok(pages)
    }

    /// ImageJ beyond 4 GiB, MetaMorph and tifffile write stacks with a single directory.
    fn find_pages_in_a_row(&mut self) -> Result<()> {
        let first = self.reader.directory(self.directories[0])?;
        let planes = first.entry(METAMORPH_PLANES).map(|entry| entry.count as usize);
        let Some(promised) = planes.or(self.description.pages).filter(|&pages| pages > self.count) else {
            return Ok(());
        };
        let (store, (tags, _)) = (&self.reader.store, self.tags(0)?);
        if self.count > 1 || tags.number(COMPRESSION).unwrap_or(UNCOMPRESSED) != UNCOMPRESSED {
            // A page that another program took out of its stack keeps the stack's description.
            self.is_cut_off |= self.count > 1;
            return Ok(());
        }
        let (start, page) = (tags.number(STRIP_OFFSETS).unwrap_or(0), Layout::new(store, &tags)?.bytes());
        if store.length.saturating_sub(start) / page > 1 {
            store.check_range(start, page.saturating_mul(promised as u64))?;
            (self.count, self.is_cut_off) = (promised, false);
        } else {
            self.is_cut_off = true;
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The width, height and bands of a page.
    pub fn shape(&self, index: usize) -> [u64; 3] {
        *self.shapes.get(index).unwrap_or(&self.shapes[0])
    }

    pub fn has_palette(&self) -> bool {
        self.reader.directory(self.directories[0]).is_ok_and(|first| first.entry(COLOUR_MAP).is_some())
    }

    fn tags(&self, index: usize) -> Result<(Tags, Vec<u16>)> {
        let (tags, unreadable) = self.reader.tags(self.directories[index], |_| true)?;
        match unreadable.iter().find(|&&tag| is_structural(tag)) {
            Some(tag) => Err(self.reader.store.damaged(format!("tag {tag} lies outside the file"))),
            None => Ok((tags, unreadable)),
        }
    }

    /// Reads a page: as a part of its stack, or `alone`, with what the first page says for all.
    pub fn read(&self, index: usize, alone: bool) -> Result<Image> {
        let (store, is_listed) = (&self.reader.store, index < self.directories.len());
        let (mut tags, unreadable) = self.tags(if is_listed { index } else { 0 })?;
        let mut layout = Layout::new(store, &tags)?;
        if !is_listed {
            layout.skip(index);
            tags.retain(|tag| tag != DESCRIPTION && !is_imagej(tag));
        }
        description::leave_out_directories(&mut tags, &self.skipped);
        let is_about_head =
            |tag| matches!(tag, COLOUR_MAP | ICC_PROFILE | X_RESOLUTION | Y_RESOLUTION | RESOLUTION_UNIT);
        tags.inherit(&self.head, |tag| match index {
            0 => !is_about_head(tag),
            _ => alone && tag == DESCRIPTION && self.description.is_known,
        });
        let is_measured = self.description.is_measured || (self.count > 1 && self.description.is_known);
        let mut image = page::read(store, &layout, tags, is_measured)?;

        let about = &mut image.about;
        about.storage.big = self.reader.big;
        about.metadata.left_out.extend(self.left_out.iter().map(|&part| part.into()));
        about.metadata.left_out.extend(unreadable.iter().map(|tag| format!("damaged tag {tag}")));
        if self.is_cut_off {
            about.notes.push(format!("the file is cut off or damaged after page {}", self.count));
        }
        if (alone && self.count > 1) || self.is_cut_off {
            description::reduce_to_one_page(&mut about.metadata);
        }
        Ok(image)
    }
}
