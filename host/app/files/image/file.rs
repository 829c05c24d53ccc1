//! What the readers of all formats share: the file in memory, and the words for what is wrong with it.

use std::fmt::Display;
use std::io::Read;
use std::panic::{self, AssertUnwindSafe};

use warplab_device::pages;
use warplab_exercises::engine::memory;
use warplab_exercises::{Error, Raster, Result};

use crate::files::Source;

/// A whole file in memory.
pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    pub fn load(mut source: Source) -> Result<Self> {
        const STEP: u64 = 64 << 20;
        let name = source.name().display().to_string();
        if let Some(length) = source.length() {
            let mut bytes = memory::zeroed(length as usize, &name)?;
            source.read_exact(&mut bytes).map_err(|error| source.io_error(error))?;
            return Ok(Self { name, bytes });
        }
        let (mut bytes, mut step) = (Vec::new(), STEP);
        loop {
            memory::ensure(step.into(), &name)?;
            bytes.try_reserve_exact(step as usize).map_err(|error| source.io_error(error.into()))?;
            pages::prefer_huge(bytes.spare_capacity_mut());
            let read = source.by_ref().take(step).read_to_end(&mut bytes).map_err(|error| source.io_error(error))?;
            if (read as u64) < step {
                return Ok(Self { name, bytes });
            }
            step = STEP.max(bytes.len() as u64 / 2);
        }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::Input { place: self.name.clone(), cause: cause.to_string() }
    }

    pub fn damaged(&self, detail: impl Display) -> Error {
        damaged(&self.name, detail)
    }

    pub fn check_promise(&self, width: usize, height: usize, per_byte: f64) -> Result<()> {
        check_promise(&self.name, self.bytes.len() as u64, width, height, per_byte)
    }
}

pub fn damaged(name: &str, detail: impl Display) -> Error {
    let cause = format!("the file is cut off or damaged ({})", detail.to_string().trim());
    Error::Input { place: name.into(), cause }
}

/// Refuses a header that promises more than a file of `held` bytes could hold, with `per_byte` pixels in each.
pub fn check_promise(name: &str, held: u64, width: usize, height: usize, per_byte: f64) -> Result<()> {
    if width == 0 || height == 0 {
        let cause = format!("the header says {width}×{height} pixels, so the image is empty");
        Err(Error::Input { place: name.into(), cause })
    } else if width as f64 * height as f64 > per_byte * held as f64 {
        Err(damaged(name, format!("its header promises {width}×{height} pixels, which {held} bytes cannot hold")))
    } else {
        Ok(())
    }
}

/// The decoders are other people's, and one file that trips them must not end a batch.
pub fn guarded<T>(name: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(damaged(name, "its decoder gave up")))
}

/// Zeros for an image of this width, height and number of channels.
pub fn blank<T: bytemuck::Zeroable>([width, height, channels]: [usize; 3]) -> Result<Raster<T>> {
    let count = width.saturating_mul(height).saturating_mul(channels);
    Raster::new(width, height, channels, memory::zeroed(count, &format!("a {width}×{height} image"))?)
}

/// Where the sample with this index lies.
pub fn place(index: usize, [width, _, channels]: [usize; 3]) -> String {
    let (pixel, channel) = (index / channels, index % channels);
    let channel = if channels > 1 { format!(", channel {channel}") } else { String::new() };
    format!("x = {}, y = {}{channel}", pixel % width, pixel / width)
}

pub const FROM_CMYK: &str = "CMYK was converted to RGB, without colour management";
