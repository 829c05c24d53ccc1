//! The files that were dropped on the page. They stay in memory, under a hash of their name and content.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::json;
use warplab_exercises::heat::{self, Initial};
use warplab_exercises::{Error, Result};

use super::frame::png;
use super::http::{self, Request, Response};
use super::panel::{MAX_CELLS, Name, fractal_parameters};
use super::query::Query;
use crate::files::Source;
use crate::files::image::{Image, promised_samples_in};
use crate::files::npy::Samples;
use crate::fractal::location::Location;
use crate::heat::init;

pub const MAX_BYTES: usize = 32 << 20;
/// The most samples that an image may unpack to: 50 megapixels of RGB.
const MAX_SAMPLES: usize = 150_000_000;
/// An image with a longer side is reduced to this.
const MAX_SIDE: u32 = 2048;
/// Past either of these, the files that were used longest ago are forgotten.
const KEPT_FILES: usize = 16;
const KEPT_BYTES: usize = 256 << 20;
const MAX_NAME: usize = 200;

pub struct Upload {
    pub id: String,
    /// The file that the command line needs: the one that came, or a copy that was made fit.
    pub name: String,
    pub bytes: Vec<u8>,
    content: Content,
}

enum Content {
    /// Grey or RGB, in 8 bits.
    Image(Image),
    Grid(Initial),
}

impl Upload {
    pub fn image(&self) -> Result<&Image> {
        match &self.content {
            Content::Image(image) => Ok(image),
            Content::Grid(_) => Err(refuse(&self.name, "this panel needs a picture")),
        }
    }

    pub fn grid(&self) -> Result<&Initial> {
        match &self.content {
            Content::Grid(grid) => Ok(grid),
            Content::Image(_) => Err(refuse(&self.name, "this panel needs an init file")),
        }
    }

    fn weight(&self) -> usize {
        self.bytes.len()
            + match &self.content {
                Content::Image(image) => {
                    image.width() * image.height() * image.channels() + image.picture_profile().map_or(0, <[u8]>::len)
                }
                Content::Grid(Initial::Sparse { spots, .. }) => size_of_val(&spots[..]),
                Content::Grid(Initial::Dense(grid)) => size_of_val(grid.samples()),
                Content::Grid(_) => 0,
            }
    }
}

#[derive(Default)]
pub struct Uploads {
    /// The least recently used comes first.
    kept: Mutex<VecDeque<Arc<Upload>>>,
    /// Held while a file is received and decoded, so that only one takes that much memory at a time.
    receiving: Arc<tokio::sync::Mutex<()>>,
}

impl Uploads {
    pub async fn receive(self: Arc<Self>, request: Request) -> Result<Response, Response> {
        let query = Query::parse(request.uri().query().unwrap_or(""));
        let (name, panel) = (plain_name(query.text("name").unwrap_or("")), query.choice("panel")?);
        let too_long = format!("{name}: the page takes up to {} MiB; use the command line", MAX_BYTES >> 20);
        let alone = Arc::clone(&self.receiving).lock_owned().await;
        let bytes = http::body(request, MAX_BYTES, too_long).await?;
        http::blocking(move || {
            let _alone = alone;
            self.keep(name, panel, bytes)
        })
        .await
    }

    fn keep(&self, name: String, panel: Option<Name>, bytes: Vec<u8>) -> Result<Response, Response> {
        if panel == Some(Name::Fractal) {
            // A location fits in a request, so it need not be kept.
            let mut location = Location::read_from(Source::from_bytes(&name, bytes)?)?;
            let parameters = fractal_parameters(&mut location);
            return Ok(Response::json(&json!({ "parameters": parameters, "notes": location.warnings })));
        }
        let (mut hasher, is_grid) = (DefaultHasher::new(), panel == Some(Name::Heat));
        (&name, &bytes, is_grid).hash(&mut hasher);
        let id = format!("{:016x}", hasher.finish());
        let (upload, notes) = if is_grid { (grid(id, name, bytes)?, Vec::new()) } else { image(id, name, bytes)? };

        let answer = Response::json(&json!({ "parameters": { "file": upload.id }, "notes": notes }));
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.retain(|other| other.id != upload.id);
        kept.push_back(Arc::new(upload));
        while kept.len() > KEPT_FILES
            || (kept.len() > 1 && kept.iter().map(|it| it.weight()).sum::<usize>() > KEPT_BYTES)
        {
            kept.pop_front();
        }
        Ok(answer)
    }

    /// The upload whose id is the query's `file`.
    pub fn named_by(&self, query: &Query) -> Result<Option<Arc<Upload>>, Response> {
        let Some(id) = query.text("file") else { return Ok(None) };
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let upload = kept.iter().position(|upload| upload.id == id).and_then(|at| kept.remove(at));
        let upload =
            upload.ok_or_else(|| Response::refusal(410, "the server no longer has that file; open it again"))?;
        kept.push_back(Arc::clone(&upload));
        Ok(Some(upload))
    }
}

/// The last part of `name`, without what a terminal would act on.
fn plain_name(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or(name).replace(char::is_control, "_");
    let last = &last[..last.floor_char_boundary(MAX_NAME)];
    if last.trim_matches('.').is_empty() { "upload".into() } else { last.into() }
}

fn grid(id: String, name: String, bytes: Vec<u8>) -> Result<Upload> {
    let grid = init::read_from(Source::from_bytes(&name, bytes.clone())?, &heat::admit::<f64>)?;
    if grid.cells() > MAX_CELLS {
        let (width, height) = grid.size();
        let cause = format!("the page takes up to {MAX_CELLS} cells, not {width}×{height}; use warplab heat");
        return Err(refuse(&name, cause));
    }
    Ok(Upload { id, name, bytes, content: Content::Grid(grid) })
}

/// Gives what the reader should know, too.
fn image(id: String, name: String, bytes: Vec<u8>) -> Result<(Upload, Vec<String>)> {
    if promised_samples_in(&bytes).is_some_and(|samples| samples > MAX_SAMPLES) {
        return Err(refuse(&name, "the page takes up to 50 megapixels; reduce the image, or use the command line"));
    }
    let image = Image::read_from(Source::from_bytes(&name, bytes.clone())?)?;
    let (mut notes, longer) = (image.notes().to_vec(), image.width().max(image.height()));
    let is_plain = matches!(image.samples, Samples::U8(_)) && image.maxval() == Some(255) && !image.has_alpha();
    if is_plain && matches!(image.channels(), 1 | 3) && longer <= MAX_SIDE as usize {
        return Ok((Upload { id, name, bytes, content: Content::Image(image) }, notes));
    }

    let (mut picture, profile) = (image.picture(), image.picture_profile().map(Vec::from));
    drop(image);
    if longer > MAX_SIDE as usize {
        let reduce = |side: u32| (side as usize * MAX_SIDE as usize / longer).max(1) as u32;
        picture = image::imageops::thumbnail(&picture, reduce(picture.width()), reduce(picture.height()));
    }
    let (width, height) = picture.dimensions();
    notes.push(format!("the page works on a copy of {name} in 8-bit RGB, at {width}×{height}"));
    let name = format!("{}-{width}x{height}.png", name.rsplit_once('.').map_or(&*name, |(stem, _)| stem));
    let bytes = png(&picture, profile.as_deref())?;
    let content = Content::Image(Image::read_from(Source::from_bytes(&name, bytes.clone())?)?);
    Ok((Upload { id, name, bytes, content }, notes))
}

fn refuse(name: &str, cause: impl Into<String>) -> Error {
    Error::Input { place: name.into(), cause: cause.into() }
}
