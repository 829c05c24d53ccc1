//! One channel of numbers as text, a row to a line.

use std::fmt::Debug;
use std::io::{self, Write};

use warplab_exercises::Raster;

/// Writes the shortest digits that read back as the same values. `raster` must have one channel.
///
/// The bound is `Debug` because `Display` spells out all 301 digits of 1e300.
pub fn write<T: Debug>(out: &mut dyn Write, raster: &Raster<T>) -> io::Result<()> {
    if raster.channels() != 1 {
        let cause = format!("CSV holds one channel, not {}; use .npy", raster.channels());
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    let mut out = io::BufWriter::with_capacity(64 << 10, out);
    for row in raster.samples().chunks_exact(raster.width()) {
        for (x, value) in row.iter().enumerate() {
            write!(out, "{value:?}")?;
            out.write_all(if x + 1 < row.len() { b"," } else { b"\n" })?;
        }
    }
    out.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_has_the_fewest_digits_for_its_type() {
        let mut text = Vec::new();
        write(&mut text, &Raster::new(3, 2, 1, vec![0.1f32, -2.0, 1e30, 1e-30, f32::NAN, 0.0]).unwrap()).unwrap();
        assert_eq!(String::from_utf8(text).unwrap(), "0.1,-2.0,1e30\n1e-30,NaN,0.0\n");
    }

    #[test]
    fn several_channels_are_refused() {
        let error = write(&mut io::sink(), &Raster::new(1, 1, 3, vec![0u8; 3]).unwrap()).unwrap_err();
        assert_eq!(error.to_string(), "CSV holds one channel, not 3; use .npy");
    }
}
