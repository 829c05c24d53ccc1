//! One file for each exercise: a query in, library calls, a frame out.

pub use crate::fractal::panel::parameters as fractal_parameters;
pub use crate::heat::panel::painted_file;

use warplab_exercises::{Engine, Error, Progress, Result, Variant};

use super::frame::Frame;
use super::query::Query;
use super::uploads::Upload;
use crate::cli::choice::choices;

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

choices!(Name);

impl Name {
    pub fn open(self) -> Box<dyn Panel> {
        match self {
            Self::Fractal => Box::<crate::fractal::panel::Fractal>::default(),
            Self::Diffuse => Box::<crate::diffuse::panel::Diffuse>::default(),
            Self::Heat => Box::<crate::heat::panel::Heat>::default(),
            Self::CatMap => Box::<crate::cat_map::panel::CatMap>::default(),
            Self::Raytrace => Box::<crate::raytrace::panel::Raytrace>::default(),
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
    pub fn size(&self) -> Result<[u32; 2]> {
        let width = self.query.number("width", 1..=MAX_SIDE)?.unwrap_or(1280);
        let height = self.query.number("height", 1..=MAX_SIDE)?.unwrap_or(720);
        match width * height <= MAX_PIXELS {
            true => Ok([width, height]),
            false => Err(Error::Parameter(format!("the page draws up to {MAX_PIXELS} pixels, not {width}×{height}"))),
        }
    }

    pub fn file_id(&self) -> Option<String> {
        self.upload.map(|upload| upload.id.clone())
    }

    pub fn file_profile(&self) -> Option<Vec<u8>> {
        self.upload?.image().ok()?.picture_profile().map(Vec::from)
    }

    pub fn file_name(&self) -> Option<&str> {
        self.upload.map(|upload| upload.name.as_str())
    }
}
