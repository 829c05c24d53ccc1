//! Places in a fractal: Kalles Fraktaler's `.kfr`, Fraktaler 3's `.f3.toml`, and PNGs that carry their own.
//!
//! ```
//! use warplab_app::files::Source;
//! use warplab_app::fractal::location::Location;
//! use warplab_app::picture::Picture;
//!
//! let text = "Re: -0.75\nIm: 0.1\nZoom: 4E30\nIterations: 9000";
//! let location = Location::read_from(Source::from_bytes("valley.kfr", text)?)?;
//! assert_eq!(location.problem.radius.to_string(), "5e-31");
//!
//! let png = location.to_png(&Picture::new(640, 480))?;
//! assert_eq!(Location::read_from(Source::from_bytes("valley.png", png)?)?, location);
//! # Ok::<(), warplab_exercises::Error>(())
//! ```

mod chunk;
mod fields;
mod foreign;
mod native;

use std::io::{Read, Write};
use std::path::Path;

use warplab_exercises::fractal::{Colouring, MAX_SAMPLES, Palette, Problem};
use warplab_exercises::{Error, Result};

use self::fields::Fields;
use crate::files::{Output, Source};
use crate::picture::Picture;

/// The longest text, in bytes: room for four numbers of the greatest length, in UTF-16.
const MAX_TEXT: usize = 2 << 20;

/// All that decides a fractal's picture. What a file does not say has its default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// The view.
    pub problem: Problem,
    /// Whether the file gives the iteration limit. If not, it is a first guess for [`Problem::settle`].
    pub has_limit: bool,
    /// Its colours.
    pub colouring: Colouring,
    /// The samples in a pixel.
    pub samples: u32,
    /// What is drawn otherwise than the file asks, each with its place.
    pub warnings: Vec<String>,
}

impl Location {
    /// `problem` in the default colours, with one sample a pixel.
    pub fn new(problem: Problem) -> Self {
        Self { problem, has_limit: true, colouring: Colouring::default(), samples: 1, warnings: Vec::new() }
    }

    /// Reads a file, or stdin for `-`. The content decides the format, whatever the extension.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_from(Source::open(path.as_ref())?)
    }

    /// Like [`read`](Self::read), for an input that is already open. It opens no other file.
    pub fn read_from(mut source: Source) -> Result<Self> {
        let mut text = Vec::new();
        if source.head().starts_with(chunk::PNG_MAGIC) {
            text = chunk::read(&mut source)?.into_bytes();
        } else {
            source.by_ref().take(MAX_TEXT as u64 + 1).read_to_end(&mut text).map_err(|error| source.io_error(error))?;
        }
        if text.len() > MAX_TEXT {
            return Err(source.error(format!("at over {} MiB, this is too long for a location", MAX_TEXT >> 20)));
        }
        let name = source.name().display().to_string();
        let text = || Source::from_bytes(&name, text.clone());
        let lines = Fields::from_lines(text()?)?;
        let location = if foreign::is_kfr(&lines) {
            foreign::kfr(&lines)?
        } else {
            match Fields::from_toml(text()?)? {
                fields if native::is_native(&fields) => native::read(&fields)?,
                fields if foreign::is_f3(&fields) => foreign::f3(&fields)?,
                _ => return Err(source.error(format!("there is no location in it; {}", fields::ADVICE))),
            }
        };
        location.validate().map_err(|error| source.error(error))?;
        Ok(location)
    }

    /// `picture` as a PNG that carries this location.
    pub fn to_png(&self, picture: &Picture) -> Result<Vec<u8>> {
        self.encode(picture, false)
    }

    /// Like [`to_png`](Self::to_png). In a `hurry` it compresses less.
    pub(crate) fn encode(&self, picture: &Picture, hurry: bool) -> Result<Vec<u8>> {
        self.validate()?;
        let mut bytes = Vec::new();
        let written = self.write_png(&mut bytes, picture, hurry);
        written.map_err(|source| Error::Io { action: "encode", path: "the picture".into(), source })?;
        Ok(bytes)
    }

    /// Like [`to_png`](Self::to_png), to a file, which it commits.
    pub(crate) fn save_png(&self, mut output: Output, picture: &Picture) -> Result<()> {
        self.write_png(&mut output, picture, false).map_err(|error| output.error(error))?;
        output.commit()
    }

    fn write_png(&self, out: impl Write, picture: &Picture, hurry: bool) -> std::io::Result<()> {
        chunk::write(out, picture, self.colouring.palette == Palette::Gray, native::write(self), hurry)
    }

    /// Refuses what cannot be drawn.
    pub(crate) fn validate(&self) -> Result<()> {
        self.problem.validate()?;
        self.colouring.validate()?;
        match self.samples {
            1..=MAX_SAMPLES => Ok(()),
            samples => Err(Error::Parameter(format!("the samples must number 1 to {MAX_SAMPLES}, not {samples}"))),
        }
    }
}
