//! Several images in one process. The engine stays on this thread, while others decode and encode.

use std::iter;
use std::path::Path;
use std::sync::Arc;

use warplab_exercises::Error;

use super::jobs::Job;
use super::pipeline::Pipeline;
use super::{Files, Filter, Input, Run, compute, present, stack, tell_losses, write};
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::files::Sink;
use crate::cli::options::Options;
use crate::cli::session::Session;

pub fn run<F: Filter>(mut filter: F, jobs: &[Job], files: &Files, options: Options) -> Outcome {
    let mut tally = Tally { console: options.console, files: jobs.len(), failed: 0 };
    // Timed runs go over the whole batch without its files, so they need every image at hand.
    let (is_timed, mut kept) = (options.repeats.is_some() || options.report.is_some(), Vec::new());
    let mut stacks = Vec::new();

    let session = rayon::in_place_scope(|scope| {
        let mut pipeline = Pipeline::new(scope, jobs, files, filter.surveys());
        let (mut session, mut first) = Session::start(options, || Ok(pipeline.next_decoded()))?;
        while let Some((job, input)) = first.take().or_else(|| pipeline.next_decoded()) {
            let outcome = input.map_err(Failure::from).and_then(|input| {
                let mut sink = Sink::open(job.output.as_deref(), session.options.frames)?;
                let loaded = match input {
                    Input::Image(loaded) => *loaded,
                    Input::Stack(pages) => {
                        let filtered = stack::run(&filter, &mut session, (job, files.gray), pages, sink, &prefix(job))?;
                        stacks.extend(is_timed.then_some(filtered));
                        // It is written, and only waits for its turn to be reported.
                        pipeline.encode(job, 0, || Ok(Vec::new()));
                        return Ok(());
                    }
                };
                let done = Arc::new(compute(&filter, &session, loaded, &mut sink, prefix(job))?);
                let shared = Arc::clone(&done);
                pipeline.encode(job, done.image.pixels.bytes().max(done.result.bytes()), move || write(sink, &shared));
                present(&mut filter, &mut session, &done)?;
                kept.extend(is_timed.then(|| (done.image.clone(), done.tuning)));
                Ok(())
            });
            match outcome {
                // The next image would fare no better on a device that has failed.
                Err(fatal @ Failure::Library(Error::Device(_))) => {
                    tally.collect(&mut pipeline, true);
                    return Err(fatal);
                }
                Err(failure) => tally.fail(job, failure),
                Ok(()) => {}
            }
            tally.collect(&mut pipeline, false);
        }
        session.write_and_close(|| tally.collect(&mut pipeline, true));
        Ok(session)
    })?;

    let Tally { failed, files, .. } = tally;
    let finished = (failed < files).then(|| {
        let time = |engine: &_, kernel| {
            let images = kept.iter().map(|&(ref image, tuning)| filter.timed(Run { engine, kernel, image, tuning }));
            images.chain(stacks.iter().map(|stack| stack.timed(&filter, engine, kernel))).sum()
        };
        session.finish(F::NAME, time)
    });
    if failed == 0 {
        return finished.unwrap_or(Ok(()));
    }
    if let Some(Err(failure)) = finished {
        failure.announce();
    }
    Err(Failure::Failed(format!("{failed} of {files} files failed")))
}

fn prefix(job: &Job) -> String {
    format!("{}: ", job.input.as_deref().unwrap_or(Path::new("")).display())
}

/// Reports how each file ended, and counts the failures.
struct Tally {
    console: Console,
    files: usize,
    failed: usize,
}

impl Tally {
    fn collect(&mut self, pipeline: &mut Pipeline, drain: bool) {
        for (job, written) in iter::from_fn(|| pipeline.next_written(drain)) {
            match (written, &job.output) {
                (Ok(losses), Some(output)) => {
                    tell_losses(prefix(job), losses);
                    self.console.note(format_args!("wrote {}", output.display()));
                }
                (Ok(_), None) => {}
                (Err(error), _) => self.fail(job, error.into()),
            }
        }
    }

    fn fail(&mut self, job: &Job, failure: Failure) {
        self.failed += 1;
        let named = match failure {
            Failure::Library(Error::Io { .. } | Error::Input { .. }) => failure,
            Failure::Library(error) => Failure::Failed(format!("{}{error}", prefix(job))),
            Failure::Failed(cause) | Failure::Usage(cause) => Failure::Failed(prefix(job) + &cause),
            _ => failure,
        };
        named.announce();
    }
}
