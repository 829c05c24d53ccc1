//! Decoding ahead of the image that is being computed, and encoding behind it.
//!
//! Each file is a task for the pool of threads, so the codecs use every core and no more. Both queues keep the files'
//! order.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use rayon::Scope;
use warplab_exercises::Result;
use warplab_exercises::engine::memory;

use super::Input;
use super::jobs::{Files, Job};
use crate::files::image::{Promise, promise};

/// The files that are decoded ahead for each thread. Two keep it busy for most of the time that a GPU takes to start.
const AHEAD: usize = 2;
/// The most that the samples in both queues may take.
const MOST_BYTES: usize = 4 << 30;

/// The time between two looks at a full queue of encoders.
const TICK: Duration = Duration::from_millis(1);

/// What an encoder could not keep, a sentence each.
pub type Written = Result<Vec<String>>;

pub struct Pipeline<'scope, 'env> {
    scope: &'scope Scope<'env>,
    waiting: &'env [Job],
    files: &'env Files,
    surveys: bool,
    decoding: VecDeque<(&'env Job, Receiver<Result<Input>>)>,
    encoding: VecDeque<Encoding<'env>>,
    /// The largest image so far, those in the queues and the next to join them included.
    largest: Size,
    /// How many files either queue may hold. With 0, nothing overlaps.
    depth: usize,
}

/// A file that is being written, or that has been and waits for its turn to be reported.
struct Encoding<'env> {
    job: &'env Job,
    encoder: Receiver<Written>,
    written: Option<Written>,
}

impl Encoding<'_> {
    fn ends_within(&mut self, time: Duration) -> bool {
        if self.written.is_none() {
            let answer = self.encoder.recv_timeout(time);
            assert!(!matches!(answer, Err(RecvTimeoutError::Disconnected)), "an encoder answers");
            self.written = answer.ok();
        }
        self.written.is_some()
    }
}

/// An image's samples, and the bytes that they take in a queue.
#[derive(Clone, Copy, Default, PartialEq)]
struct Size {
    samples: usize,
    bytes: usize,
}

impl<'scope, 'env> Pipeline<'scope, 'env> {
    /// With `surveys`, a decoder also measures its image.
    pub fn new(scope: &'scope Scope<'env>, jobs: &'env [Job], files: &'env Files, surveys: bool) -> Self {
        let (decoding, encoding, largest) = Default::default();
        Self { scope, waiting: jobs, files, surveys, decoding, encoding, largest, depth: 1 }
    }

    /// Waits for the next image, and starts on those after it.
    pub fn next_decoded(&mut self) -> Option<(&'env Job, Result<Input>)> {
        self.fill();
        if self.decoding.is_empty() {
            self.start_decoder();
        }
        let (job, decoder) = self.decoding.pop_front()?;
        let loaded = decoder.recv().expect("a decoder answers");
        if let Ok(Input::Image(loaded)) = &loaded {
            self.allow_for(Size { samples: loaded.image.pixels.count(), bytes: loaded.image.pixels.bytes() });
        }
        self.fill();
        Some((job, loaded))
    }

    fn fill(&mut self) {
        while self.has_room_for_next() {
            self.start_decoder();
        }
    }

    /// Goes by the next file's header. A file whose size cannot be told waits for its turn.
    fn has_room_for_next(&mut self) -> bool {
        let next = self.waiting.first().filter(|_| self.decoding.len() < self.depth);
        let Some(Promise { samples, are_plain_bytes }) = next.and_then(|job| promise(job.input.as_deref()?)) else {
            return false;
        };
        let each = if are_plain_bytes && !self.files.gray { 1 } else { size_of::<f32>() };
        self.allow_for(Size { samples, bytes: samples.saturating_mul(each) });
        self.decoding.len() < self.depth
    }

    /// Shortens the queues to suit an image of this size.
    fn allow_for(&mut self, size: Size) {
        let size = Size { samples: size.samples.max(self.largest.samples), bytes: size.bytes.max(self.largest.bytes) };
        if size != self.largest {
            let fits = |bytes: usize| memory::ensure(bytes as u128, "a batch").is_ok();
            (self.largest, self.depth) = (size, depth(size, rayon::current_num_threads(), fits));
        }
    }

    fn start_decoder(&mut self) {
        if let Some(job) = self.waiting.split_off_first() {
            let (files, surveys) = (self.files, self.surveys);
            self.decoding.push_back((job, self.start(move || Input::read(job, files, surveys))));
        }
    }

    /// Starts `write`, which holds two images of up to `bytes`. Follow it with [`next_written`](Self::next_written),
    /// which keeps the queue short.
    pub fn encode(&mut self, job: &'env Job, bytes: usize, write: impl FnOnce() -> Written + Send + 'env) {
        self.allow_for(Size { samples: 0, bytes });
        self.encoding.push_back(Encoding { job, encoder: self.start(write), written: None });
    }

    /// The oldest file in the queue, if it is written. It waits while too many are not, or with `drain`.
    pub fn next_written(&mut self, drain: bool) -> Option<(&'env Job, Written)> {
        let most = self.depth.min(rayon::current_num_threads());
        // Files end out of order, and one that has ended holds no memory, so the engine does not wait for the oldest.
        while !self.encoding.front_mut()?.ends_within(Duration::ZERO) {
            let ended = self.encoding.iter_mut().map(|file| file.ends_within(Duration::ZERO));
            if ended.filter(|has_ended| !has_ended).count() <= most && !drain {
                return None;
            }
            self.encoding[0].ends_within(TICK);
        }
        self.encoding.pop_front().and_then(|file| Some((file.job, file.written?)))
    }

    fn start<T: Send + 'env>(&self, work: impl FnOnce() -> T + Send + 'env) -> Receiver<T> {
        let (answer, receiver) = mpsc::channel();
        // Nobody listens once the batch has been given up.
        self.scope.spawn(move |_| drop(answer.send(work())));
        receiver
    }
}

/// A place in both queues holds three images: one decoded, and an input with its result. As much again must be free for
/// the codecs, and four images of floats for the work in hand.
fn depth(Size { samples, bytes }: Size, threads: usize, fits: impl Fn(usize) -> bool) -> usize {
    let most = (MOST_BYTES / 3 / bytes).min(AHEAD * threads);
    (1..=most).rev().find(|depth| fits(6 * depth * bytes + 4 * size_of::<f32>() * samples)).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_small_file_only_another_known_to_be_small_is_decoded_ahead() {
        const SMALL: &str = "P5 1 1 255 a";
        for (second, ahead) in [(SMALL, 1), ("P5 60000 60000 255 a", 0), ("no header", 0)] {
            let folder = tempfile::tempdir().unwrap();
            let jobs = [("first", SMALL), ("second", second)].map(|(name, content)| {
                std::fs::write(folder.path().join(name), content).unwrap();
                Job { input: Some(folder.path().join(name)), output: None, in_place: None }
            });
            let files = Files::default();
            rayon::in_place_scope(|scope| {
                let mut pipeline = Pipeline::new(scope, &jobs, &files, false);
                assert!(pipeline.next_decoded().unwrap().1.is_ok());
                assert_eq!(pipeline.decoding.len(), ahead, "{second}");
                assert!(pipeline.next_decoded().is_some() && pipeline.next_decoded().is_none());
            });
        }
    }

    #[test]
    fn queues_shorten_as_images_grow_and_memory_shrinks() {
        let photos = |count: usize, each| Size { samples: count * 36_000_000, bytes: count * 36_000_000 * each };
        assert_eq!(depth(photos(1, 1), 16, |_| true), 32);
        assert_eq!(depth(photos(1, 4), 16, |_| true), 9);
        assert_eq!(depth(photos(1, 4), 2, |_| true), 4);
        assert_eq!(depth(photos(4, 4), 64, |_| true), 2);
        assert_eq!(depth(photos(10, 4), 64, |_| true), 0);
        assert_eq!(depth(photos(1, 4), 64, |bytes| bytes < 2 << 30), 1);
        assert_eq!(depth(photos(1, 4), 64, |bytes| bytes < 1 << 30), 0);
    }
}
