//! The cat map on every page of a stack.

use std::time::Duration;

use warplab_exercises::cat_map::{self, Matrix, Method};
use warplab_exercises::{Progress, Result};

use super::command::{Job, admit};
use super::destination::Destination;
use super::{Parameters, pixels};
use crate::cli::exercise::Exercise;
use crate::cli::failure::{Failure, Outcome, despite_closed_pipe};
use crate::cli::guard::InPlace;
use crate::cli::session::Session;
use crate::cli::stack::rewrite;
use crate::files::image::{Image, Stack};

pub fn shuffle(
    stack: &Stack,
    (matrix, steps, crop): (Matrix, i64, bool),
    destination: Destination,
    in_place: Option<&InPlace>,
    mut session: Session<Method>,
) -> Outcome {
    let (Destination::Image(mut output, format), false) = (destination, session.options.show) else {
        return Err(stack.refusal("--show and --frames take one").into());
    };
    let (format, console) = (format.unwrap_or(stack.format()), session.console);
    let work = |_, page: Image| -> Outcome<Image> {
        admit(&page, in_place, crop)?;
        let job = Job::new(&page, matrix, steps)?;
        let result = job.timed(&session.engine, session.kernel, Progress::NONE)?.0.image()?;
        let area = (result.width() * result.height()) as u64;
        session.check(area, |progress| cat_map::check(&result, &job.pixels, matrix, steps, progress))?;
        Ok(page.with_samples(pixels::samples(result, &page.samples)?))
    };
    rewrite(stack, (&mut output, format), console, "", work, |page| page.ready(format))?;
    if let Some(in_place) = in_place {
        in_place.admit_result(&mut session, true, |_| Ok(()))?;
    }
    despite_closed_pipe(output.commit().map_err(Failure::from))?;
    session.finish(Parameters::NAME, |engine, kernel| {
        let timed = |index| Ok(Job::new(&stack.read(index)?, matrix, steps)?.timed(engine, kernel, Progress::NONE)?.1);
        (0..stack.count()).map(timed).sum::<Result<Duration>>()
    })
}
