//! What the server knows of a panel, and the list of them. A panel takes a query, calls the library, and gives a frame.

use std::sync::Arc;

use clap::builder::PossibleValue;
use serde_json::Value;
use warplab_exercises::{Engine, Error, Progress, Result, Variant};

use super::assets::Assets;
use super::frame::Frame;
use super::images::{self, Page};
use super::part::Part;
use super::query::Query;
use super::uploads::{Dropped, Received, Upload};
use crate::cli::choice::Choice;

pub const PANELS: &[Kind] =
    &[crate::fractal::PANEL, crate::diffuse::PANEL, crate::heat::PANEL, crate::cat_map::PANEL, crate::raytrace::PANEL];

/// The most pixels in a picture, which allows 3840×2160.
pub const MAX_PIXELS: u32 = 1 << 23;
const MAX_SIDE: u32 = 8192;

pub struct Kind {
    /// In a request. With `_` for `-`, it is also the name of the kernels' module.
    pub name: &'static str,
    pub scripts: Assets,
    pub open: fn() -> Box<dyn Panel>,
    /// The parameters that the page starts with, as text.
    pub defaults: fn() -> Value,
    /// Reads a file that was dropped on the panel.
    pub receive: fn(Dropped) -> Result<Received>,
    /// The file that a frame's command reads, unless that is the upload.
    pub input: MakeInput,
    /// The file that it writes, where that is not the frame's picture.
    pub result: fn(&Order) -> Result<Vec<u8>>,
}

type MakeInput = fn(&Query, Option<&Upload>) -> Result<Option<Vec<u8>>>;

impl Kind {
    /// A panel that takes pictures, if it takes any file.
    pub const fn new<P: Panel + Default + 'static>(
        name: &'static str,
        scripts: Assets,
        defaults: fn() -> Value,
    ) -> Self {
        Self {
            name,
            scripts,
            open: || Box::<P>::default(),
            defaults,
            receive: images::receive,
            input: |_, _| Ok(None),
            result: |order| Err(order.query.refuse("panel", "one that filters a picture")),
        }
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Choice for &'static Kind {
    fn all() -> Vec<(Self, PossibleValue)> {
        PANELS.iter().map(|kind| (kind, PossibleValue::new(kind.name))).collect()
    }
}

/// Each panel's defaults, under its name.
pub fn defaults() -> Value {
    PANELS.iter().map(|kind| (kind.name, (kind.defaults)())).collect()
}

/// The file that the command of the query's frame reads.
pub fn input(query: &Query, upload: Option<&Upload>) -> Result<Option<Vec<u8>>> {
    let made = query.choice::<&Kind>("panel")?.map_or(Ok(None), |kind| (kind.input)(query, upload))?;
    Ok(made.or_else(|| Some(upload?.bytes.clone())))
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

    /// The page of the image that was uploaded.
    pub fn page(&self) -> Result<Arc<Page>> {
        self.upload.ok_or_else(|| self.query.refuse("file", "an upload's id"))?.page(self.query)
    }

    /// Whether the whole of which `part` is shown is too much for the engine.
    pub fn needs_cpu(&self, part: Part) -> bool {
        self.engine.is_simulator() && !part.is_whole()
    }

    /// Runs `work` where the frame's command does.
    pub fn on_whole<R>(&self, part: Part, work: impl FnOnce(&Engine) -> R) -> R {
        if self.needs_cpu(part) { work(&Engine::Cpu) } else { work(self.engine) }
    }

    pub fn file_name(&self) -> Option<&str> {
        self.upload.map(|upload| upload.name.as_str())
    }
}
