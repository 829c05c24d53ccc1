//! The kinds of file that results go to.

use std::fmt;
use std::path::Path;

use warplab_exercises::{Error, Result};

use super::text::quote;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// NumPy's raw numbers.
    Npy,
    /// One channel of numbers as text.
    Csv,
    /// PNG.
    Png,
    /// JPEG, which is lossy.
    Jpeg,
    /// TIFF.
    Tiff,
    /// Windows bitmap.
    Bmp,
    /// Lossless WebP.
    Webp,
    /// GIF, with 256 colours a frame.
    Gif,
    /// Netpbm, black and white.
    Pbm,
    /// Netpbm, grey.
    Pgm,
    /// Netpbm, colour.
    Ppm,
    /// Netpbm, any channels.
    Pam,
    /// Netpbm, whichever kind suits the picture.
    Pnm,
    /// Portable float map: grey or colour, in `f32`.
    Pfm,
}

/// A format's usual extension comes before its others.
const EXTENSIONS: [(&str, Format); 16] = [
    ("png", Format::Png),
    ("jpg", Format::Jpeg),
    ("jpeg", Format::Jpeg),
    ("tiff", Format::Tiff),
    ("tif", Format::Tiff),
    ("bmp", Format::Bmp),
    ("webp", Format::Webp),
    ("gif", Format::Gif),
    ("pbm", Format::Pbm),
    ("pgm", Format::Pgm),
    ("ppm", Format::Ppm),
    ("pam", Format::Pam),
    ("pnm", Format::Pnm),
    ("pfm", Format::Pfm),
    ("npy", Format::Npy),
    ("csv", Format::Csv),
];

impl Format {
    /// The format that the extension of `path` names, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let found = EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        found.map(|&(_, format)| format).ok_or_else(|| {
            let cause = match extension {
                "" => "has no extension to give its format".into(),
                _ => format!("has the unknown extension {}", quote(extension)),
            };
            let known = EXTENSIONS.map(|(known, _)| known).join(", .");
            Error::Parameter(format!("{} {cause}; use one of .{known}", path.display()))
        })
    }

    /// Whether the format holds a picture rather than numbers.
    pub fn is_picture(self) -> bool {
        !matches!(self, Self::Npy | Self::Csv)
    }

    /// Fails if the format cannot hold an 8-bit colour picture of this size. Call it before making the picture.
    pub fn check_size(self, width: u32, height: u32) -> Result<()> {
        let max_side = match self {
            // The format allows 65535, but libjpeg, which most viewers use, stops here.
            Self::Jpeg => 65_500,
            Self::Gif => 65_535,
            Self::Webp => 16_383,
            Self::Png | Self::Bmp => i32::MAX as u32,
            _ => u32::MAX,
        };
        // A BMP holds 32-bit offsets. A little room is left for its header.
        let bytes = (3 * u128::from(width)).next_multiple_of(4) * u128::from(height);
        let limit = if width.max(height) > max_side {
            format!("{max_side} pixels on a side")
        } else if self == Self::Bmp && bytes > u128::from(u32::MAX - (1 << 20)) {
            "4 GiB".into()
        } else {
            return Ok(());
        };
        let other = if width.max(height) > i32::MAX as u32 { Self::Ppm } else { Self::Png };
        Err(Error::Parameter(format!(
            "a {width}×{height} picture is too large for {self}, which ends at {limit}; use {other}"
        )))
    }
}

/// The usual extension, with its dot.
impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let usual = EXTENSIONS.iter().find(|(_, format)| format == self);
        write!(formatter, ".{}", usual.map_or("", |(extension, _)| extension))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_extension_decides_in_any_case() {
        assert_eq!(Format::of("a.png/b.csv.JPeG").unwrap(), Format::Jpeg);
        assert_eq!(Format::of(".npy").unwrap(), Format::Npy);
    }

    #[test]
    fn an_unknown_extension_is_answered_with_the_known_ones() {
        let error = |path| Format::of(path).unwrap_err().to_string();
        assert!(error("a.xyz").starts_with("a.xyz has the unknown extension \"xyz\"; use one of .png, .jpg"));
        assert!(error("png").starts_with("png has no extension"));
    }

    #[test]
    fn a_size_past_a_formats_limit_names_the_limit() {
        assert!(Format::Webp.check_size(16_383, 1).is_ok());
        assert!(
            Format::Webp.check_size(1, 16_384).unwrap_err().to_string().ends_with("16383 pixels on a side; use .png")
        );
        assert!(Format::Bmp.check_size(40_000, 40_000).unwrap_err().to_string().contains("4 GiB"));
    }
}
