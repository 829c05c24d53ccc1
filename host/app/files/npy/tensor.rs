//! Arrays of any shape, as the bytes that a kernel reads and writes.

use std::fmt;
use std::io::{self, Read, Write};

use warplab_exercises::Result;
use warplab_exercises::engine::memory;

use super::header::Header;
use crate::files::Source;
use crate::files::text::quote;

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    /// Rust's name for it.
    pub name: &'static str,
    /// Its size.
    pub bytes: usize,
}

impl Scalar {
    /// Every name.
    pub const NAMES: [&str; 12] = ["bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "f32", "f64"];

    /// The type of that name in Rust, where `usize` and `isize` have a GPU's 64 bits.
    pub fn named(name: &str) -> Option<Self> {
        let name = Self::NAMES.into_iter().find(|known| *known == name.replace("size", "64"))?;
        Some(Self { name, bytes: name[1..].parse().map_or(1, |bits: usize| bits / 8) })
    }

    /// NumPy's code for it.
    fn code(self) -> String {
        format!("{}{}", &self.name[..1], self.bytes)
    }
}

/// An array in C order, with little-endian elements as on a GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tensor {
    /// The type of the elements.
    pub scalar: Scalar,
    /// The length of each axis, the slowest first.
    pub shape: Vec<usize>,
    /// The elements.
    pub bytes: Vec<u8>,
}

impl Tensor {
    /// An array of zeros.
    pub fn zeroed(scalar: Scalar, shape: Vec<usize>) -> Result<Self> {
        let mut tensor = Self { scalar, shape, bytes: Vec::new() };
        tensor.bytes = memory::zeroed(tensor.promised_bytes(), &format!("an array of {tensor}"))?;
        Ok(tensor)
    }

    fn promised_bytes(&self) -> usize {
        self.shape.iter().fold(self.scalar.bytes, |product, &side| product.saturating_mul(side))
    }

    /// Reads a `.npy` file of booleans, integers or floats, in either byte order and either memory order.
    pub fn read(source: &mut Source) -> Result<Self> {
        let (Header { code, big_endian, fortran_order, shape }, offset) = Header::read(source)?;
        let Some(scalar) = Scalar::NAMES.into_iter().filter_map(Scalar::named).find(|scalar| scalar.code() == code)
        else {
            let cause = "is not bool, an integer or a float of up to 64 bits; convert it with .astype or .view";
            return Err(source.error(format!("dtype {} {cause}", quote(&code))));
        };
        let empty = Self { scalar, shape, bytes: Vec::new() };
        let cut_off = format!("the header promises {empty}, but the file ends before that; it is cut off or damaged");
        if source.length().is_some_and(|length| length.saturating_sub(offset) < empty.promised_bytes() as u64) {
            return Err(source.error(cut_off));
        }
        let mut tensor = Self::zeroed(scalar, empty.shape)?;
        source.read_exact(&mut tensor.bytes).map_err(|error| source.cut_off_or_io_error(error, cut_off))?;
        if big_endian {
            tensor.bytes.chunks_exact_mut(scalar.bytes).for_each(<[u8]>::reverse);
        }
        if fortran_order { tensor.into_c_order() } else { Ok(tensor) }
    }

    fn into_c_order(self) -> Result<Self> {
        let (mut rows, size) = (Self::zeroed(self.scalar, self.shape.clone())?, self.scalar.bytes);
        let sides: Vec<_> = self.shape.iter().copied().filter(|&side| side > 1).collect();
        for (index, element) in self.bytes.chunks_exact(size).enumerate() {
            // The digits of the index are the coordinates, which C order has the other way round.
            let (_, to) = sides.iter().fold((index, 0), |(rest, to), side| (rest / side, to * side + rest % side));
            rows.bytes[to * size..][..size].copy_from_slice(element);
        }
        Ok(rows)
    }

    /// Writes a `.npy` file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        Header { code: self.scalar.code(), big_endian: false, fortran_order: false, shape: self.shape.clone() }
            .write(out)?;
        out.write_all(&self.bytes)
    }
}

/// `480x640 f32`
impl fmt::Display for Tensor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sides: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        write!(out, "{} {}", if sides.is_empty() { "1".into() } else { sides.join("x") }, self.scalar.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_big_endian_array_in_fortran_order_is_read_in_c_order() {
        let mut file = Vec::new();
        Header { code: "u2".into(), big_endian: true, fortran_order: true, shape: vec![2, 1, 3] }
            .write(&mut file)
            .unwrap();
        file.extend([1u16, 4, 2, 5, 3, 6].map(u16::to_be_bytes).concat());
        let tensor = Tensor::read(&mut Source::from_bytes("in", file.clone()).unwrap()).unwrap();
        assert_eq!(
            (tensor.to_string(), tensor.bytes),
            ("2x1x3 u16".into(), [1u16, 2, 3, 4, 5, 6].map(u16::to_le_bytes).concat())
        );
        file.pop();
        assert!(
            Tensor::read(&mut Source::from_bytes("in", file).unwrap()).unwrap_err().to_string().contains("cut off")
        );
    }
}
