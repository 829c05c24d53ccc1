//! TIFF files made by hand, and read back by the `tiff` crate.

use std::collections::BTreeMap;
use std::io::Cursor;

use tiff::decoder::Decoder;

/// A little-endian page: its samples in one strip, and the type, count and bytes of each tag.
#[derive(Clone)]
pub struct Page(Vec<u8>, BTreeMap<u16, (u16, usize, Vec<u8>)>);

impl Page {
    /// 8-bit grey, unless tags say otherwise.
    pub fn new(width: u16, height: u16, strip: &[u8]) -> Self {
        Self(strip.into(), BTreeMap::new())
            .shorts(256, &[width])
            .shorts(257, &[height])
            .shorts(258, &[8])
            .shorts(262, &[1])
    }

    fn with(mut self, tag: u16, kind: u16, size: usize, bytes: Vec<u8>) -> Self {
        self.1.insert(tag, (kind, bytes.len() / size, bytes));
        self
    }

    pub fn shorts(self, tag: u16, values: &[u16]) -> Self {
        self.with(tag, 3, 2, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn fraction(self, tag: u16, value: [u32; 2]) -> Self {
        self.with(tag, 5, 8, value.map(u32::to_le_bytes).concat())
    }

    pub fn doubles(self, tag: u16, values: &[f64]) -> Self {
        self.with(tag, 12, 8, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn text(self, tag: u16, text: &str) -> Self {
        self.with(tag, 2, 1, format!("{text}\0").into())
    }

    pub fn file(self) -> Vec<u8> {
        file([self])
    }
}

pub fn file(pages: impl IntoIterator<Item = Page>) -> Vec<u8> {
    let (mut file, mut link) = (b"II*\0\0\0\0\0".to_vec(), 4);
    let long = |number: usize| (number as u32).to_le_bytes().to_vec();
    for page in pages {
        let length = page.0.len();
        let Page(strip, tags) = page.with(273, 4, 4, long(file.len())).with(279, 4, 4, long(length));
        file.extend(strip);
        let mut directory = (tags.len() as u16).to_le_bytes().to_vec();
        for (tag, (kind, count, mut bytes)) in tags {
            if bytes.len() > 4 {
                let at = long(file.len());
                file.extend(std::mem::replace(&mut bytes, at));
            }
            bytes.resize(4, 0);
            directory.extend([&tag.to_le_bytes()[..], &kind.to_le_bytes(), &long(count), &bytes].concat());
        }
        let at = long(file.len());
        file[link..][..4].copy_from_slice(&at);
        file.extend(directory);
        link = file.len();
        file.extend([0; 4]);
    }
    file
}

pub fn decoder(file: &[u8]) -> Decoder<Cursor<&[u8]>> {
    Decoder::new(Cursor::new(file)).unwrap()
}

/// The bytes of each page.
pub fn samples(file: &[u8]) -> Vec<Vec<u8>> {
    let (mut decoder, mut pages) = (decoder(file), Vec::new());
    loop {
        pages.push(decoder.read_image().unwrap().as_buffer(0).as_bytes().to_vec());
        if !decoder.more_images() {
            return pages;
        }
        decoder.next_image().unwrap();
    }
}

pub fn contains(file: &[u8], part: impl AsRef<[u8]>) -> bool {
    file.windows(part.as_ref().len()).any(|window| window == part.as_ref())
}
