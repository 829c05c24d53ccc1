//! The numbers of TIFF's tags, and of some of their values.

pub const SUBFILE_TYPE: u16 = 254;
pub const OLD_SUBFILE_TYPE: u16 = 255;
pub const WIDTH: u16 = 256;
pub const HEIGHT: u16 = 257;
pub const BITS: u16 = 258;
pub const COMPRESSION: u16 = 259;
pub const PHOTOMETRIC: u16 = 262;
pub const FILL_ORDER: u16 = 266;
pub const DESCRIPTION: u16 = 270;
pub const STRIP_OFFSETS: u16 = 273;
pub const ORIENTATION: u16 = 274;
pub const CHANNELS: u16 = 277;
pub const STRIP_ROWS: u16 = 278;
pub const STRIP_BYTES: u16 = 279;
pub const X_RESOLUTION: u16 = 282;
pub const Y_RESOLUTION: u16 = 283;
pub const PLANAR: u16 = 284;
pub const T4_OPTIONS: u16 = 292;
pub const RESOLUTION_UNIT: u16 = 296;
pub const PREDICTOR: u16 = 317;
pub const COLOUR_MAP: u16 = 320;
pub const TILE_WIDTH: u16 = 322;
pub const TILE_HEIGHT: u16 = 323;
pub const TILE_OFFSETS: u16 = 324;
pub const TILE_BYTES: u16 = 325;
pub const SUB_DIRECTORIES: u16 = 330;
pub const EXTRA_SAMPLES: u16 = 338;
pub const SAMPLE_FORMAT: u16 = 339;
pub const JPEG_TABLES: u16 = 347;
pub const THUMBNAIL: u16 = 513;
pub const THUMBNAIL_BYTES: u16 = 514;
pub const SUBSAMPLING: u16 = 530;
pub const XMP: u16 = 700;
pub const IMAGE_DEPTH: u16 = 32_997;
pub const METAMORPH_PLANES: u16 = 33_629;
pub const PHOTOSHOP: u16 = 34_377;
pub const ICC_PROFILE: u16 = 34_675;
pub const NO_DATA: u16 = 42_113;

/// Whether a tag says how the samples are stored, and so is made anew with them.
pub fn is_structural(tag: u16) -> bool {
    matches!(tag, 254..=259 | 262 | 266 | 273 | 277..=279 | 284 | 288 | 289 | 292 | 293 | 317 | 322..=328 | 330)
        || matches!(tag, 338 | 339 | 347 | 512..=521 | 529..=532 | 32_997 | 32_998)
}

/// Whether a tag is one of GeoTIFF's or GDAL's.
pub fn is_geographic(tag: u16) -> bool {
    matches!(tag, 33_550 | 33_922 | 34_264 | 34_735..=34_737 | 42_112 | 50_844)
}

/// Whether a tag holds ImageJ's labels, display ranges, tables and overlays.
pub fn is_imagej(tag: u16) -> bool {
    matches!(tag, 50_838 | 50_839)
}

/// Photometric interpretations.
pub const WHITE_IS_ZERO: u64 = 0;
pub const GREY: u64 = 1;
pub const RGB: u64 = 2;
pub const PALETTE: u64 = 3;
pub const CMYK: u64 = 5;
pub const YCBCR: u64 = 6;

/// Sample formats.
pub const UNSIGNED: u64 = 1;
pub const SIGNED: u64 = 2;
pub const FLOAT: u64 = 3;

/// Compressions.
pub const UNCOMPRESSED: u64 = 1;
pub const JPEG: u64 = 7;
pub const DEFLATE: u64 = 8;
