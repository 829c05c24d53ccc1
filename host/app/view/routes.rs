//! Who may ask, and what each path answers. No path names a file.

use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use warplab_exercises::{Engine, Error};

use super::http::{self, Request, Response, blocking};
use super::listing::Listings;
use super::query::Query;
use super::queue::{Job, Queue};
use super::uploads::{self, Uploads};
use super::{assets, panel};

/// Room for a deep zoom's coordinates, or a long painting. A URL holds only 64 KiB, so the page sends a form.
const MAX_FORM: usize = 128 << 10;
const BYTES: &str = "application/octet-stream";

/// What the connections share.
pub struct Site {
    pub queue: Queue,
    uploads: Arc<Uploads>,
    listings: Listings,
    about: serde_json::Value,
}

impl Site {
    pub fn new(engine: &Engine) -> Self {
        let about = json!({
            "kind": super::frame::kind(engine),
            "name": engine.name(),
            "maxUpload": uploads::MAX_BYTES,
            "maxPixels": panel::MAX_PIXELS,
            "defaults": panel::defaults(),
        });
        Self { queue: Queue::default(), uploads: Arc::default(), listings: Listings::new(), about }
    }

    pub async fn answer(self: Arc<Self>, request: Request) -> Response {
        self.route(request).await.unwrap_or_else(|refusal| refusal)
    }

    /// Whatever takes work or memory needs POST, with which a browser always tells the page's origin.
    async fn route(self: Arc<Self>, request: Request) -> Result<Response, Response> {
        admit(&request)?;
        let (method, uri) = (request.method().clone(), request.uri().clone());
        match (method.as_str(), uri.path()) {
            ("GET" | "HEAD", "/about") => Ok(Response::json(&self.about)),
            ("GET" | "HEAD", path) => assets::find(path).ok_or_else(missing),
            ("POST", "/frame") => self.frame(parameters(request).await?).await,
            ("POST", "/upload") => Arc::clone(&self.uploads).receive(request).await,
            ("POST", "/kernel") => {
                let query = parameters(request).await?;
                blocking(move || self.kernel(&query)).await
            }
            ("POST", "/input") => {
                let query = parameters(request).await?;
                blocking(move || self.input(&query)).await
            }
            ("POST", _) => Err(missing()),
            _ => Err(Response::refusal(405, "only GET, HEAD and POST are served")),
        }
    }

    async fn frame(&self, query: Query) -> Result<Response, Response> {
        let (start, is_draft) = (Instant::now(), query.text("draft").is_some());
        let (job, outcome) = Job::new(self.uploads.named_by(&query)?, query)?;
        self.queue.push(job);
        let frame = outcome.await.map_err(|_| Error::Cancelled)??;
        blocking(move || Ok(Response::ok(BYTES, frame.encode(is_draft, start)?))).await
    }

    fn kernel(&self, query: &Query) -> Result<Response, Response> {
        Ok(Response::json(&self.listings.find(query.text("name").unwrap_or("")).ok_or_else(missing)?))
    }

    /// The file that a frame's command line reads.
    fn input(&self, query: &Query) -> Result<Response, Response> {
        let upload = self.uploads.named_by(query)?;
        Ok(Response::ok(BYTES, panel::input(query, upload.as_deref())?.ok_or_else(missing)?))
    }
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

/// Refuses another site's page, and a foreign name that was pointed at this machine. Any port will do, since an SSH
/// tunnel may have its own.
fn admit(request: &Request) -> Result<(), Response> {
    let is_loopback = |host: &str| {
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
        ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| known.eq_ignore_ascii_case(name))
    };
    let header = |name| request.headers().get_all(name).iter().map(|value| value.to_str().unwrap_or(""));
    let host = match header("host").collect::<Vec<_>>()[..] {
        [host] if is_loopback(host) => host,
        _ => return Err(Response::refusal(403, "the Host must be 127.0.0.1 or localhost; use an SSH tunnel")),
    };
    match header("origin").all(|origin| origin.strip_prefix("http://") == Some(host)) {
        true => Ok(()),
        false => Err(Response::refusal(403, "the Origin is another site; only this server's own page may ask")),
    }
}
