//! Decoding ahead of the image that is being computed, and encoding behind it.
//!
//! Each file is decoded on a thread of its own, and encoded on another. Both queues keep the files' order.

use std::collections::VecDeque;
use std::thread::{self, Scope, ScopedJoinHandle};

use warplab_exercises::Result;
use warplab_exercises::engine::memory;

use super::Input;
use super::jobs::{Files, Job};
use crate::cli::resources::spawn;
use crate::files::image::promised_samples;

/// The most files in either queue. Beyond this many decoders, the transfers to a GPU set the pace.
const MOST_FILES: usize = 8;
/// The most that the samples in both queues may take.
const MOST_BYTES: usize = 4 << 30;

/// What an encoder could not keep, a sentence each.
pub type Written = Result<Vec<String>>;

pub struct Pipeline<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    waiting: &'env [Job],
    files: &'env Files,
    decoding: VecDeque<(&'env Job, ScopedJoinHandle<'scope, Result<Input>>)>,
    encoding: VecDeque<(&'env Job, ScopedJoinHandle<'scope, Written>)>,
    /// The bytes of the largest image so far, those in the queue and the next to join it included.
    largest: usize,
    /// How many files either queue may hold. With 0, nothing overlaps.
    depth: usize,
}

impl<'scope, 'env> Pipeline<'scope, 'env> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, jobs: &'env [Job], files: &'env Files) -> Self {
        let (decoding, encoding) = Default::default();
        Self { scope, waiting: jobs, files, decoding, encoding, largest: 0, depth: 0 }
    }

    /// Waits for the next image, and starts on those after it.
    pub fn next_decoded(&mut self) -> Option<(&'env Job, Result<Input>)> {
        if self.decoding.is_empty() {
            self.start_decoder();
        }
        let (job, decoder) = self.decoding.pop_front()?;
        let loaded = join(decoder);
        if let Ok(Input::Image(loaded)) = &loaded {
            self.allow_for(loaded.image.pixels.samples().len());
        }
        while self.has_room_for_next() {
            self.start_decoder();
        }
        Some((job, loaded))
    }

    /// Goes by the next file's header. A file whose size cannot be told waits for its turn.
    fn has_room_for_next(&mut self) -> bool {
        let next = self.waiting.first().filter(|_| self.decoding.len() < self.depth);
        let Some(samples) = next.and_then(|job| promised_samples(job.input.as_deref()?)) else { return false };
        self.allow_for(samples);
        self.decoding.len() < self.depth
    }

    /// Shortens the queues to suit an image of this many samples.
    fn allow_for(&mut self, samples: usize) {
        let bytes = samples.saturating_mul(size_of::<f32>());
        if bytes > self.largest {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            let fits = |bytes: usize| memory::ensure(bytes as u128, "a batch").is_ok();
            (self.largest, self.depth) = (bytes, depth(bytes, cores, fits));
        }
    }

    fn start_decoder(&mut self) {
        if let Some(job) = self.waiting.split_off_first() {
            let files = self.files;
            self.decoding.push_back((job, spawn(self.scope, move || Input::read(job, files))));
        }
    }

    /// Starts `write`. Follow it with [`next_written`](Self::next_written), which keeps the queue short.
    pub fn encode(&mut self, job: &'env Job, write: impl FnOnce() -> Written + Send + 'scope) {
        self.encoding.push_back((job, spawn(self.scope, write)));
    }

    /// The oldest file in the queue, if it is written. It waits if the queue is too long, or with `drain`.
    pub fn next_written(&mut self, drain: bool) -> Option<(&'env Job, Written)> {
        let wait = drain || self.encoding.len() > self.depth;
        let (job, encoder) = self.encoding.pop_front_if(|(_, encoder)| wait || encoder.is_finished())?;
        Some((job, join(encoder)))
    }
}

/// A place in both queues holds three images of `bytes`: one decoded, and an input with its result. As much again must
/// be free for the codecs, and four images for the work in hand.
fn depth(bytes: usize, cores: usize, fits: impl Fn(usize) -> bool) -> usize {
    let most = (MOST_BYTES / 3 / bytes).min(cores).min(MOST_FILES);
    (1..=most).rev().find(|depth| fits((6 * depth + 4) * bytes)).unwrap_or(0)
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_small_file_only_another_known_to_be_small_is_decoded_ahead() {
        const SMALL: &str = "P5 1 1 255 a";
        for (second, ahead) in [(SMALL, 1), ("P5 30000 30000 255 a", 0), ("no header", 0)] {
            let folder = tempfile::tempdir().unwrap();
            let jobs = [("first", SMALL), ("second", second)].map(|(name, content)| {
                std::fs::write(folder.path().join(name), content).unwrap();
                Job { input: Some(folder.path().join(name)), output: None, in_place: None }
            });
            let files = Files::default();
            thread::scope(|scope| {
                let mut pipeline = Pipeline::new(scope, &jobs, &files);
                assert!(pipeline.next_decoded().unwrap().1.is_ok());
                assert_eq!(pipeline.decoding.len(), ahead, "{second}");
                assert!(pipeline.next_decoded().is_some() && pipeline.next_decoded().is_none());
            });
        }
    }

    #[test]
    fn queues_shorten_as_images_grow_and_memory_shrinks() {
        const PHOTO: usize = 4000 * 3000 * 12;
        assert_eq!(depth(PHOTO, 64, |_| true), MOST_FILES);
        assert_eq!(depth(PHOTO, 2, |_| true), 2);
        assert_eq!(depth(4 * PHOTO, 64, |_| true), 2);
        assert_eq!(depth(10 * PHOTO, 64, |_| true), 0);
        assert_eq!(depth(PHOTO, 64, |bytes| bytes < 2 << 30), 1);
        assert_eq!(depth(PHOTO, 64, |bytes| bytes < 1 << 30), 0);
    }
}
