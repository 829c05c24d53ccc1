//! What each path answers. No path names a file.

use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use warplab_exercises::{Engine, Error};

use super::access::Token;
use super::http::{self, Request, Response, blocking};
use super::query::Query;
use super::queue::{Job, Made, Queue};
use super::uploads::{self, Uploads};
use super::{assets, listing, panel};

/// Room for a deep zoom's coordinates, or a long painting. A URL holds only 64 KiB, so the page sends a form.
const MAX_FORM: usize = 128 << 10;
const BYTES: &str = "application/octet-stream";

/// What the connections share.
pub struct Site {
    pub queue: Queue,
    uploads: Arc<Uploads>,
    token: Token,
    about: serde_json::Value,
}

impl Site {
    pub fn new(engine: &Engine, token: Token) -> Self {
        let about = json!({
            "kind": super::frame::kind(engine),
            "name": engine.name(),
            "maxUpload": uploads::MAX_BYTES,
            "maxPixels": panel::MAX_PIXELS,
            "defaults": panel::defaults(),
        });
        Self { queue: Queue::default(), uploads: Arc::default(), token, about }
    }

    pub async fn answer(self: Arc<Self>, request: Request) -> Response {
        self.route(request).await.unwrap_or_else(|refusal| refusal)
    }

    /// Whatever takes work or memory needs POST, with which a browser always tells the page's origin.
    async fn route(self: Arc<Self>, request: Request) -> Result<Response, Response> {
        self.token.admit(&request)?;
        let (method, uri) = (request.method().clone(), request.uri().clone());
        match (method.as_str(), uri.path()) {
            ("GET" | "HEAD", "/about") => Ok(Response::json(&self.about)),
            ("GET" | "HEAD", path) => assets::find(path).ok_or_else(missing),
            ("POST", path @ ("/frame" | "/result")) => {
                self.compute(parameters(request).await?, path == "/result").await
            }
            ("POST", "/upload") => Arc::clone(&self.uploads).receive(request).await,
            ("POST", "/kernel") => {
                let query = parameters(request).await?;
                blocking(move || kernel(&query)).await
            }
            ("POST", "/input") => {
                let query = parameters(request).await?;
                blocking(move || self.input(&query)).await
            }
            ("POST", _) => Err(missing()),
            _ => Err(Response::refusal(405, "only GET, HEAD and POST are served")),
        }
    }

    async fn compute(&self, query: Query, wants_file: bool) -> Result<Response, Response> {
        let (start, is_draft) = (Instant::now(), query.text("draft").is_some());
        let (job, outcome) = Job::new(self.uploads.named_by(&query)?, query, wants_file)?;
        self.queue.push(job);
        match outcome.await.map_err(|_| Error::Cancelled)?? {
            Made::Frame(frame) => blocking(move || Ok(Response::ok(BYTES, frame.encode(is_draft, start)?))).await,
            Made::File(bytes) => Ok(Response::ok(BYTES, bytes)),
        }
    }

    /// The file that a frame's command line reads.
    fn input(&self, query: &Query) -> Result<Response, Response> {
        let upload = self.uploads.named_by(query)?;
        Ok(Response::ok(BYTES, panel::input(query, upload.as_deref())?.ok_or_else(missing)?))
    }
}

fn kernel(query: &Query) -> Result<Response, Response> {
    Ok(Response::json(&listing::find(query.text("name").unwrap_or("")).ok_or_else(missing)?))
}

fn missing() -> Response {
    Response::refusal(404, "there is nothing at this address")
}

/// Those in the URL, and those in the body.
async fn parameters(request: Request) -> Result<Query, Response> {
    let in_url = request.uri().query().unwrap_or("").to_owned();
    let too_long = format!("the request passes {} KiB; undo some paint, or use fewer digits", MAX_FORM >> 10);
    let form = http::body(request, MAX_FORM, too_long).await?;
    Ok(Query::parse(&format!("{in_url}&{}", String::from_utf8_lossy(&form))))
}
