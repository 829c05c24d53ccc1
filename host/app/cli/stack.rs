//! Files with several pages: the options that say how to read one, and a stack's way through a command.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::mpsc::sync_channel;
use std::thread;

use warplab_exercises::Result;

use super::console::{self, Console};
use super::failure::Outcome;
use super::guard::InPlace;
use super::resources::spawn;
use crate::files::image::{Contents, Image, Reading, Ready, Stack};
use crate::files::npy::Axes;
use crate::files::{Format, Output, Source};

/// The pages that may wait to be computed, and those that may wait to be written.
const WAITING: usize = 1;

/// How to read an image.
#[derive(Default, clap::Args)]
pub struct ReadOptions {
    /// Take only this page of a stack, or frame of an animation; the first is 1
    #[arg(long, value_name = "N", conflicts_with = "example", value_parser = page)]
    page: Option<NonZeroUsize>,
    /// The axes of a .npy: y and x, c for channels, z and t for a stack; such as zyx, cyx or yxc
    #[arg(long, value_name = "LETTERS", conflicts_with = "example")]
    axes: Option<Axes>,
    /// Leave out the metadata, such as dates, places and the size of a pixel
    #[arg(long)]
    strip: bool,
}

fn page(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a page's number; the first is 1")
}

impl ReadOptions {
    pub fn open(&self, path: &Path, in_place: Option<&InPlace>) -> Result<Contents> {
        let reading = Reading { page: self.page, axes: self.axes.clone(), strip: self.strip };
        let contents = Contents::open(Source::open(path)?, &reading)?;
        if let Some(in_place) = in_place {
            in_place.refuse_loss(self.strip.then_some("--strip drops its metadata"))?;
        }
        Ok(contents)
    }
}

/// Hands each page and its index to `work`, while one thread reads the next page and another writes the last result.
/// The output is whole then, and the caller commits it.
pub fn rewrite<T: Send>(
    stack: &Stack,
    (output, format): (&mut Output, Format),
    console: Console,
    prefix: &str,
    mut work: impl FnMut(usize, Image) -> Outcome<T>,
    ready: impl Fn(&T) -> Result<Ready> + Send,
) -> Outcome {
    let (mut encoder, mut told) = (stack.encoder(format)?, Vec::new());
    let mut tell = |losses: &[String]| {
        for loss in losses {
            if !told.contains(loss) {
                console::warn(format_args!("{prefix}{loss}"));
                told.push(loss.clone());
            }
        }
    };
    thread::scope(|scope| {
        let ((to_work, pages), (to_write, results)) = (sync_channel(WAITING), sync_channel(WAITING));
        spawn(scope, move || (0..stack.count()).all(|index| to_work.send(stack.read(index)).is_ok()));
        let (encoder, output) = (&mut encoder, &mut *output);
        let writer = spawn(scope, move || {
            results.iter().try_for_each(|it: T| encoder.push(output, ready(&it)?).map_err(|error| output.error(error)))
        });
        let worked = console.with_progress(&format!("{prefix}pages"), stack.count() as u64, |progress| -> Outcome {
            for (index, page) in pages.into_iter().enumerate() {
                let page = page?;
                tell(page.notes());
                if to_write.send(work(index, page)?).is_err() {
                    // The writer has failed, and will say why.
                    break;
                }
                progress.add(1)?;
            }
            Ok(())
        });
        drop(to_write);
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        worked
    })?;
    tell(&encoder.finish(output).map_err(|error| output.error(error))?);
    Ok(())
}
