//! Who may ask, and what each path answers. No path names a file.

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use serde_json::json;
use warplab_exercises::{Engine, Error};

use super::http::{Request, Response};
use super::listing::Listings;
use super::query::Query;
use super::queue::{Job, Queue};
use super::uploads::{self, Uploads};
use super::{assets, panel};

/// How often a waiting connection looks whether its client is still there.
const WATCH: Duration = Duration::from_millis(50);
const BYTES: &str = "application/octet-stream";

/// What the connections share.
pub struct Site {
    pub queue: Queue,
    uploads: Uploads,
    listings: Listings,
    about: serde_json::Value,
}

impl Site {
    pub fn new(engine: &Engine) -> Self {
        let about = json!({
            "kind": engine.kind(),
            "name": engine.name(),
            "maxUpload": uploads::MAX_BYTES,
            "maxPixels": panel::MAX_PIXELS,
        });
        Self { queue: Queue::default(), uploads: Uploads::default(), listings: Listings::new(), about }
    }

    pub fn answer(&self, request: &mut Request) -> Response {
        admit(request).and_then(|()| self.route(request)).unwrap_or_else(|refusal| refusal)
    }

    /// Whatever takes work or memory needs POST, with which a browser always tells the page's origin.
    fn route(&self, request: &mut Request) -> Result<Response, Response> {
        let target = request.target.clone();
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        let query = Query::parse(query);
        let missing = || Response::refusal(404, "there is nothing at this address");
        match (request.method.as_str(), path) {
            ("GET", "/about") => Ok(Response::json(&self.about)),
            ("GET", _) => assets::find(path).ok_or_else(missing),
            ("POST", "/frame") => self.frame(request, query),
            ("POST", "/kernel") => {
                self.listings.find(query.text("name").unwrap_or("")).map(|it| Response::json(&it)).ok_or_else(missing)
            }
            ("POST", "/upload") => self.uploads.receive(request, &query),
            ("POST", "/input") => {
                let upload = self.uploads.named_by(&query)?;
                let painted = panel::painted_file(&query, upload.as_deref())?;
                Ok(Response::ok(BYTES, painted.or_else(|| Some(upload?.bytes.clone())).ok_or_else(missing)?))
            }
            ("POST", _) => Err(missing()),
            _ => Err(Response::refusal(405, "only GET and POST are served")),
        }
    }

    fn frame(&self, request: &Request, query: Query) -> Result<Response, Response> {
        let (start, is_draft) = (Instant::now(), query.text("draft").is_some());
        let (job, ticket) = Job::new(self.uploads.named_by(&query)?, query)?;
        self.queue.push(job);
        let frame = loop {
            match ticket.outcome.recv_timeout(WATCH) {
                Ok(outcome) => break outcome?,
                Err(RecvTimeoutError::Timeout) if !request.is_abandoned() => {}
                Err(_) => return Err(Error::Cancelled.into()),
            }
        };
        Ok(Response::ok(BYTES, frame.encode(is_draft, start)?))
    }
}

/// Refuses another site's page, and a foreign name that was pointed at this machine. Any port will do, since an SSH
/// tunnel may have its own.
fn admit(request: &Request) -> Result<(), Response> {
    let is_loopback = |host: &str| {
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
        ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| known.eq_ignore_ascii_case(name))
    };
    let host = match request.header("host").collect::<Vec<_>>()[..] {
        [host] if is_loopback(host) => host,
        _ => return Err(Response::refusal(403, "the Host must be 127.0.0.1 or localhost; use an SSH tunnel")),
    };
    match request.header("origin").all(|origin| origin.strip_prefix("http://") == Some(host)) {
        true => Ok(()),
        false => Err(Response::refusal(403, "the Origin is another site; only this server's own page may ask")),
    }
}
