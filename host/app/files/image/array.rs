//! A `.npy` array as an image, or as a stack of them.

use std::io::{self, Write};

use warplab_exercises::engine::memory;
use warplab_exercises::{Error, Result};

use super::bits;
use super::store::Store;
use super::stored::{About, Image};
use crate::files::npy::{self, Axes, Element, Header, Samples, with_raster};
use crate::files::{Format, Source};

/// Reads an array that is shaped (height, width), or plainly (height, width, channels).
pub fn read(mut source: Source) -> Result<Image> {
    let (header, offset) = Header::read(&mut source)?;
    let fix = match header.shape[..] {
        [height, width, last] if last > 4 && last >= height.min(width) => {
            "which is ambiguous; say --axes zyx for a stack, --axes cyx for channels first, or --axes yxc for them last"
        }
        [_, _, _, _] | [_, _, _, _, _] => "so name its axes, as in --axes zyxc or --axes tzcyx",
        _ => {
            let npy::Array { samples, big_endian, channel_axis } = npy::read_data(&mut source, &header, offset)?;
            return Ok(Image { samples, about: About { big_endian, channel_axis, ..About::new(Format::Npy) } });
        }
    };
    Err(source.error(format!("the array is shaped {}, {fix}", header.shape_text())))
}

/// An array whose axes are named.
pub struct Pages {
    store: Store,
    /// Where the first page starts, and the bytes of one.
    start: u64,
    bytes: u64,
    /// The header of one page.
    page: Header,
    pub axes: Axes,
    /// The lengths of the stack's axes.
    pub stack: Vec<usize>,
}

impl Pages {
    /// Pages that do not lie one after the other are brought into that order in memory.
    pub fn open(source: Source, axes: &Axes) -> Result<Self> {
        let mut store = Store::open(source)?;
        let head = store.read(0, store.length.min(1 << 14))?;
        let (header, mut start) = Header::read(&mut Source::from_bytes(&store.name, head)?)?;
        let (letters, shape) = (axes.letters(), header.shape_text());
        if letters.len() != header.shape.len() {
            return Err(
                store.error(format!("the array is shaped {shape}, but --axes {letters} names {}", letters.len()))
            );
        }
        let length = header.shape.iter().fold(header.item_size(), |bytes, &side| bytes.saturating_mul(side as u64));
        if length == 0 {
            return Err(store.error(format!("the array is shaped {shape}, and holds no numbers")));
        }
        store.check_range(start, length)?;
        let (stored, wanted) =
            (if header.fortran_order { axes.reversed() } else { axes.clone() }, axes.in_page_order());
        if stored != wanted {
            let bytes =
                stored.transpose(&store.read(start, length)?, &axes.arrange(&header.shape, &stored), &wanted)?;
            (store, start) = (Store::in_memory(store.name, bytes), 0);
        }
        let mut stack = axes.arrange(&header.shape, &wanted);
        let page =
            Header { shape: stack.split_off(letters.matches(['z', 't']).count()), fortran_order: false, ..header };
        let bytes = length / stack.iter().product::<usize>() as u64;
        Ok(Self { store, start, bytes, page, axes: axes.clone(), stack })
    }

    pub fn read(&self, index: usize) -> Result<Image> {
        let bytes = self.store.read(self.start + index as u64 * self.bytes, self.bytes)?;
        let array = npy::read_data(&mut Source::from_bytes(&self.store.name, bytes)?, &self.page, 0)?;
        let (npy::Array { samples, big_endian, channel_axis }, axes) = (array, Some(self.axes.of_a_page()));
        Ok(Image { samples, about: About { big_endian, channel_axis, axes, ..About::new(Format::Npy) } })
    }
}

/// Writes an array a page at a time.
pub struct Writer {
    /// The array's axes, if they are not in page order. Then the pages are held until the last has come.
    axes: Option<Axes>,
    held: Vec<u8>,
    stack: Vec<usize>,
    /// The header for the page order, once there is a page.
    header: Option<Header>,
}

impl Writer {
    /// `stack` has the lengths of the axes that count the pages.
    pub fn new(axes: Option<&Axes>, stack: Vec<usize>) -> Self {
        let axes = axes.filter(|&axes| *axes != axes.in_page_order()).cloned();
        Self { axes, held: Vec::new(), stack, header: None }
    }

    pub fn push(&mut self, out: &mut impl Write, samples: &Samples, about: &About) -> io::Result<()> {
        fn code<T: Element>(_: &[T]) -> String {
            T::CODE.into()
        }
        let page = samples.shape();
        let shape = [&self.stack, &page[..if about.channel_axis || page[2] > 1 { 3 } else { 2 }]].concat();
        let code = with_raster!(samples, raster => code(raster.samples()));
        let header = Header { code, big_endian: about.big_endian, fortran_order: false, shape };
        match &self.header {
            Some(first) if *first != header => {
                return Err(io::Error::other(
                    "the pages differ in size or type; use .tiff, or choose one with --page N",
                ));
            }
            None if self.axes.is_none() => header.write(out)?,
            _ => {}
        }
        let mut bytes = std::borrow::Cow::<[u8]>::from(with_raster!(samples, it => bytemuck::cast_slice(it.samples())));
        if header.big_endian != cfg!(target_endian = "big") {
            bits::swap(bytes.to_mut(), header.item_size() as usize);
        }
        self.header = Some(header);
        if self.axes.is_none() {
            return out.write_all(&bytes);
        }
        memory::ensure(2 * bytes.len() as u128, "the array").map_err(other)?;
        self.held.write_all(&bytes)
    }

    pub fn finish(self, out: &mut impl Write) -> io::Result<()> {
        let (Some(axes), Some(header)) = (self.axes, self.header) else { return Ok(()) };
        let order = axes.in_page_order();
        let bytes = order.transpose(&self.held, &header.shape, &axes).map_err(other)?;
        Header { shape: order.arrange(&header.shape, &axes), ..header }.write(out)?;
        out.write_all(&bytes)
    }
}

fn other(error: Error) -> io::Error {
    io::Error::other(error.to_string())
}
