//! The values of TIFF tags that reading and writing share.

/// Photometric interpretations.
pub const GREY: u16 = 1;
pub const RGB: u16 = 2;
pub const PALETTE: u16 = 3;
pub const CMYK: u16 = 5;
pub const YCBCR: u16 = 6;

/// Sample formats.
pub const UNSIGNED: u16 = 1;
pub const SIGNED: u16 = 2;
pub const FLOAT: u16 = 3;
