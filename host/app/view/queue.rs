//! The frames that wait for the engine.
//!
//! A *lane* is one picture in one tab. It has at most one live job, since a newer one cancels the stale one.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot::{self, Receiver, Sender};
use warplab_exercises::Result;

use super::frame::Frame;
use super::http::Response;
use super::panel::Kind;
use super::query::Query;
use super::uploads::Upload;

/// A job may keep others waiting for this long. It then goes to the back of the queue, and has twice as long next time.
const FIRST_TURN: Duration = Duration::from_millis(500);

pub struct Job {
    pub lane: Option<String>,
    pub panel: &'static Kind,
    pub query: Query,
    pub upload: Option<Arc<Upload>>,
    /// Whether it asks for the file that the frame's command writes, and not for the frame.
    pub wants_file: bool,
    pub turn: Duration,
    pub reply: Sender<Result<Made, Response>>,
    cancelled: Arc<AtomicBool>,
}

pub enum Made {
    Frame(Box<Frame>),
    File(Vec<u8>),
}

/// The other end of a job. Dropping it cancels the job.
pub type Ticket = Receiver<Result<Made, Response>>;

impl Job {
    pub fn new(upload: Option<Arc<Upload>>, query: Query, wants_file: bool) -> Result<(Self, Ticket)> {
        let panel = query.choice("panel")?.ok_or_else(|| query.refuse("panel", "the name of a panel"))?;
        let (lane, cancelled) = (query.text("lane").map(str::to_owned), Arc::default());
        let (reply, ticket) = oneshot::channel();
        Ok((Self { lane, panel, query, upload, wants_file, turn: FIRST_TURN, reply, cancelled }, ticket))
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || self.reply.is_closed()
    }
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    arrival: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Job>,
    /// The lane of the job that was taken last, and its flag.
    running: Option<(String, Arc<AtomicBool>)>,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn push(&self, job: Job) {
        let mut state = self.lock();
        if let Some((_, cancelled)) = state.running.as_ref().filter(|(lane, _)| job.lane.as_ref() == Some(lane)) {
            cancelled.store(true, Ordering::Relaxed);
        }
        state.waiting.retain(|other| !other.is_cancelled() && (other.lane.is_none() || other.lane != job.lane));
        state.waiting.push_back(job);
        self.arrival.notify_one();
    }

    /// Takes back the running job, whose turn is over.
    pub fn put_back(&self, mut job: Job) {
        job.turn *= 2;
        self.lock().waiting.push_back(job);
    }

    /// The next job, unless none comes within `patience`.
    pub fn pop(&self, patience: Duration) -> Option<Job> {
        let waited = self.arrival.wait_timeout_while(self.lock(), patience, |state| {
            state.waiting.retain(|job| !job.is_cancelled());
            state.waiting.is_empty()
        });
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        let job = state.waiting.pop_front()?;
        state.running = job.lane.clone().map(|lane| (lane, Arc::clone(&job.cancelled)));
        Some(job)
    }

    pub fn is_wanted(&self) -> bool {
        self.lock().waiting.iter().any(|job| !job.is_cancelled())
    }
}
