//! The header of a `.npy` file: a Python dictionary that gives the dtype, the memory order and the shape.

use std::io::{self, Read, Write};

use warplab_exercises::Result;

use super::MAGIC;
use crate::files::Source;
use crate::files::text::quote;

/// Far above the header of any plain array.
const MAX_LENGTH: usize = 1 << 20;

/// The data starts at a multiple of this.
const ALIGNMENT: usize = 64;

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
        if !source.head().starts_with(MAGIC) {
            return Err(source.error("this is not a .npy file; write one with numpy.save"));
        }
        let mut start = [0; 8];
        fill(source, &mut start)?;
        let width = match start[6] {
            1 => 2,
            2 | 3 => 4,
            other => return Err(source.error(format!(".npy version {other} is unknown; versions 1 to 3 work"))),
        };
        let mut length = [0; 4];
        fill(source, &mut length[..width])?;
        let length = u32::from_le_bytes(length) as usize;
        if length > MAX_LENGTH {
            return Err(source.error(format!("the .npy header is damaged: it claims to be {length} bytes long")));
        }
        let mut text = vec![0; length];
        fill(source, &mut text)?;
        let text = String::from_utf8_lossy(&text);
        if entry(&text, "descr").is_some_and(|dtype| dtype.starts_with('[')) {
            return Err(source.error("the array has named fields; save one of them as a plain array"));
        }
        let damaged = || source.error(format!("the .npy header is damaged: {}", quote(text.trim())));
        Ok((Self::parse(&text).ok_or_else(damaged)?, (start.len() + width + length) as u64))
    }

    fn parse(text: &str) -> Option<Self> {
        let (dtype, _) = entry(text, "descr")?.strip_prefix(['\'', '"'])?.split_once(['\'', '"'])?;
        let big_endian = dtype.starts_with('>') || (cfg!(target_endian = "big") && !dtype.starts_with('<'));
        let order = entry(text, "fortran_order")?;
        let fortran_order = order.starts_with("True");
        let (sides, _) = entry(text, "shape")?.strip_prefix('(')?.split_once(')')?;
        // Python 2 wrote long integers as `3L`.
        let sides = sides.split(',').map(str::trim).filter(|side| !side.is_empty());
        let shape = sides.map(|side| side.trim_end_matches('L').parse().ok()).collect::<Option<_>>()?;
        let code = dtype.trim_start_matches(['<', '>', '|', '=']).into();
        (fortran_order || order.starts_with("False")).then_some(Self { code, big_endian, fortran_order, shape })
    }

    /// Writes version 1, which every reader knows.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let order = match (self.code.ends_with('1'), self.big_endian) {
            (true, _) => '|',
            (false, true) => '>',
            (false, false) => '<',
        };
        let fortran_order = if self.fortran_order { "True" } else { "False" };
        let (code, shape) = (&self.code, self.shape_text());
        let text = format!("{{'descr': '{order}{code}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
        let before = MAGIC.len() + 4;
        let length = (before + text.len() + 1).next_multiple_of(ALIGNMENT) - before;
        out.write_all(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
        writeln!(out, "{text:<0$}", length - 1)
    }

    /// The shape as Python prints it.
    pub fn shape_text(&self) -> String {
        let sides: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        format!("({}{})", sides.join(", "), if sides.len() == 1 { "," } else { "" })
    }
}

/// The dictionary's text from the value of `key` onwards.
fn entry<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    Some(text.split_once(key)?.1.strip_prefix(['\'', '"'])?.trim_start().strip_prefix(':')?.trim_start())
}

fn fill(source: &mut Source, buffer: &mut [u8]) -> Result<()> {
    source
        .read_exact(buffer)
        .map_err(|error| source.cut_off_or_io_error(error, "the file is cut off inside its .npy header"))
}
