//! One file for each exercise: a query in, library calls, a frame out.

mod brush;
mod cat_map;
mod diffuse;
mod fractal;
mod heat;
mod raytrace;

pub use fractal::parameters as fractal_parameters;
pub use heat::painted_file;

use super::frame::Frame;
use super::query::Query;
use super::uploads::Upload;
use crate::{Engine, Error, Progress, Result, Variant};

/// The most pixels in a picture, which allows 3840×2160.
pub const MAX_PIXELS: u32 = 1 << 23;
const MAX_SIDE: u32 = 8192;
/// The most cells in a heat grid.
pub const MAX_CELLS: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Name {
    Fractal,
    Diffuse,
    Heat,
    CatMap,
    Raytrace,
}

impl Name {
    pub fn open(self) -> Box<dyn Panel> {
        match self {
            Self::Fractal => Box::<fractal::Fractal>::default(),
            Self::Diffuse => Box::<diffuse::Diffuse>::default(),
            Self::Heat => Box::<heat::Heat>::default(),
            Self::CatMap => Box::<cat_map::CatMap>::default(),
            Self::Raytrace => Box::<raytrace::Raytrace>::default(),
        }
    }
}

/// What one lane keeps on one engine, for one variant.
pub trait Panel {
    /// Gives the same picture whatever came before, errors included.
    fn frame(&mut self, order: &Order) -> Result<Frame>;
}

/// A request for a frame.
pub struct Order<'a> {
    pub engine: &'a Engine,
    pub variant: Variant,
    pub query: &'a Query,
    pub upload: Option<&'a Upload>,
    pub progress: Progress<'a>,
}

impl Order<'_> {
    fn size(&self) -> Result<[u32; 2]> {
        let width = self.query.number("width", 1..=MAX_SIDE)?.unwrap_or(1280);
        let height = self.query.number("height", 1..=MAX_SIDE)?.unwrap_or(720);
        match width * height <= MAX_PIXELS {
            true => Ok([width, height]),
            false => Err(Error::Parameter(format!("the page draws up to {MAX_PIXELS} pixels, not {width}×{height}"))),
        }
    }

    fn file_id(&self) -> Option<String> {
        self.upload.map(|upload| upload.id.clone())
    }

    fn file_profile(&self) -> Option<Vec<u8>> {
        self.upload?.image().ok()?.picture_profile().map(Vec::from)
    }

    fn file_name(&self) -> Option<&str> {
        self.upload.map(|upload| upload.name.as_str())
    }
}
