//! The header of a `.npy` file: a Python dictionary that gives the dtype, the memory order and the shape.

use std::io::{self, Read, Write};

use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use warplab_exercises::Result;

use crate::files::Source;
use crate::files::text::quote;

/// The first bytes of every `.npy` file.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The longest header that NumPy itself reads.
const MAX_LENGTH: u32 = 10_000;
/// A shape with more digits overflows the count of elements.
const MAX_DIGITS: usize = 19;
/// Those of the dictionary, the shape, and a date's unit.
const MAX_BRACKETS: usize = 3;

const CUT_OFF: &str = "the file is cut off inside its .npy header";
const NAMED_FIELDS: &str = "the array has named fields; save one of them as a plain array";

#[derive(PartialEq)]
pub struct Header {
    /// The dtype without its byte order: `f4`.
    pub code: String,
    pub big_endian: bool,
    pub fortran_order: bool,
    pub shape: Vec<usize>,
}

impl Header {
    /// Reads the header, and gives its length in bytes too.
    pub fn read(source: &mut Source) -> Result<(Self, u64)> {
        let bytes = plain_header(source)?;
        let header = NpyHeader::from_reader(&bytes[..])
            .map_err(|error| source.error(format!("the .npy header is damaged: {}", quote(&error.to_string()))))?;
        let DType::Plain(dtype) = header.dtype() else { return Err(source.error(NAMED_FIELDS)) };
        let header = Self {
            code: dtype.to_string()[1..].into(),
            big_endian: dtype.endianness() == Endianness::Big,
            fortran_order: header.order() == Order::Fortran,
            shape: header.shape().iter().map(|&side| side.try_into().unwrap_or(usize::MAX)).collect(),
        };
        Ok((header, bytes.len() as u64))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let byte_order = match (self.code.ends_with('1'), self.big_endian) {
            (true, _) => '|',
            (false, true) => '>',
            (false, false) => '<',
        };
        let dtype = DType::Plain(format!("{byte_order}{}", self.code).parse().map_err(io::Error::other)?);
        let shape: Vec<_> = self.shape.iter().map(|&side| side as u64).collect();
        let options = WriteOptions::new_header_only().order(if self.fortran_order { Order::Fortran } else { Order::C });
        options.dtype(dtype).shape(&shape).writer(out).write_header_only().map(drop)
    }

    /// The bytes of an element, or 0 if the dtype does not tell.
    pub fn item_size(&self) -> u64 {
        self.code.get(1..).and_then(|bytes| bytes.parse().ok()).unwrap_or(0)
    }

    /// The shape as Python prints it.
    pub fn shape_text(&self) -> String {
        let sides: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        format!("({}{})", sides.join(", "), if sides.len() == 1 { "," } else { "" })
    }
}

/// The header's bytes, if npyz can be trusted with them: it allocates any length that a file claims, and its parser
/// takes exponential time over nested brackets.
fn plain_header(source: &mut Source) -> Result<Vec<u8>> {
    let (start, length) = match source.head().strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ..]) => (10, u32::from_le_bytes([a, b, 0, 0])),
        Some(&[_, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d])),
        Some(_) => return Err(source.error(CUT_OFF)),
        None => return Err(source.error("this is not a .npy file; write one with numpy.save")),
    };
    if length > MAX_LENGTH {
        return Err(source.error(format!("the .npy header is damaged: it claims to be {length} bytes long")));
    }
    let mut bytes = vec![0; start + length as usize];
    source.read_exact(&mut bytes).map_err(|error| source.cut_off_or_io_error(error, CUT_OFF))?;
    let text = &mut bytes[start..];
    if text.iter().filter(|byte| b"{[(".contains(byte)).count() > MAX_BRACKETS {
        return Err(source.error(NAMED_FIELDS));
    }
    if text.iter().filter(|byte| byte.is_ascii_digit()).count() > MAX_DIGITS {
        return Err(source.error("the header promises an array that is more than any file holds"));
    }
    // Python 2 wrote long integers as `3L`.
    text.iter_mut().filter(|byte| **byte == b'L').for_each(|byte| *byte = b' ');
    Ok(bytes)
}
