//! The files that were dropped on the page. They stay in memory, under a hash of their name and content.

use std::any::{Any, type_name_of_val};
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};
use warplab_exercises::{Error, Result};

use super::http::{self, Request, Response};
use super::images;
use super::panel::Kind;
use super::query::Query;
use crate::files::Source;

pub const MAX_BYTES: usize = 256 << 20;
/// Past either of these, the files that were used longest ago are forgotten.
const KEPT_FILES: usize = 16;
const KEPT_BYTES: usize = 1 << 30;
const MAX_NAME: usize = 200;

/// A file as it came.
#[derive(Hash)]
pub struct Dropped {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// What a panel made of a file.
pub struct Received {
    /// What the page's later requests are to say.
    pub parameters: Value,
    /// What the user should know.
    pub notes: Vec<String>,
    /// None if the parameters say all.
    pub upload: Option<Upload>,
}

impl Dropped {
    pub fn source(&self) -> Result<Source> {
        Source::from_bytes(&self.name, self.bytes.clone())
    }

    pub fn refuse(&self, cause: impl Into<String>) -> Error {
        Error::Input { place: self.name.clone(), cause: cause.into() }
    }

    /// Keeps the file, with the `content` that was read from it, which takes `weight` bytes.
    pub fn keep(self, content: impl Any + Send + Sync, weight: usize, notes: Vec<String>) -> Received {
        let mut hasher = DefaultHasher::new();
        (&self, type_name_of_val(&content)).hash(&mut hasher);
        let (id, Self { name, bytes }) = (format!("{:016x}", hasher.finish()), self);
        let parameters = json!({ "file": id });
        let upload = Upload { id, name, weight: bytes.len() + weight, bytes, content: Box::new(content) };
        Received { parameters, notes, upload: Some(upload) }
    }
}

pub struct Upload {
    pub id: String,
    pub name: String,
    pub bytes: Vec<u8>,
    content: Box<dyn Any + Send + Sync>,
    /// The memory that it takes.
    weight: usize,
}

impl Upload {
    /// What was read from it, unless that is not the kind of file that is `needed`.
    pub fn content<T: Any>(&self, needed: &str) -> Result<&T> {
        let refusal = || Error::Input { place: self.name.clone(), cause: format!("this panel needs {needed}") };
        self.content.downcast_ref().ok_or_else(refusal)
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
            self.keep(Dropped { name, bytes }, panel)
        })
        .await
    }

    fn keep(&self, file: Dropped, panel: Option<&Kind>) -> Result<Response, Response> {
        let Received { parameters, notes, upload } = match panel {
            Some(kind) => (kind.receive)(file)?,
            None => images::receive(file)?,
        };
        let answer = Response::json(&json!({ "parameters": parameters, "notes": notes }));
        let Some(upload) = upload else { return Ok(answer) };

        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.retain(|other| other.id != upload.id);
        kept.push_back(Arc::new(upload));
        while kept.len() > KEPT_FILES || (kept.len() > 1 && kept.iter().map(|it| it.weight).sum::<usize>() > KEPT_BYTES)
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
