//! A filter on every page of a stack, with one strength for each channel.

use std::time::Duration;

use warplab_exercises::{Engine, Result, Variant};

use super::jobs::Job;
use super::{Done, Filter, Goal, Loaded, Run, Tuning, check, compute_tuned};
use crate::cli::failure::Outcome;
use crate::cli::files::Sink;
use crate::cli::session::Session;
use crate::cli::stack::rewrite;
use crate::files::Format;
use crate::files::image::Stack;

/// How many pages of a channel are measured.
const MEASURED_PAGES: usize = 5;

/// A stack that has been filtered, and what it takes to do so again.
pub struct Filtered {
    stack: Box<Stack>,
    tunings: Vec<Tuning>,
    gray: bool,
}

pub fn run<F: Filter>(
    filter: &F,
    session: &mut Session<Variant>,
    (job, gray): (&Job, bool),
    stack: Box<Stack>,
    sink: Option<Sink>,
    prefix: &str,
) -> Outcome<Filtered> {
    let (Some(Sink::Numbers(mut output) | Sink::Picture(mut output)), false) =
        (sink, session.options.show || filter.prints())
    else {
        return Err(stack.refusal("--show, --frames and --compare-gaussian take one").into());
    };
    let (format, console) = (Format::of(output.path())?, session.console);
    stack.encoder(format)?;

    let (channels, mut tunings) = (stack.channels(), vec![None; stack.count()]);
    for (pages, number) in channels.iter().zip(1..) {
        let tuning = tune(filter, &stack, pages, gray)?;
        let channel = if channels.len() > 1 { format!("channel {number}: ") } else { String::new() };
        filter.announce(console, &format!("{prefix}{channel}"), tuning);
        if let Some(in_place) = &job.in_place {
            in_place.refuse_loss((!filter.is_stable(tuning)).then_some("the steps are unstable"))?;
        }
        pages.iter().for_each(|&page| tunings[page] = tuning);
    }

    let mut diverged = false;
    let work = |index: usize, page| -> Outcome<Done> {
        let loaded = Loaded { notes: Vec::new(), ..Loaded::new(page, job, gray)? };
        let prefix = format!("{prefix}page {}: ", index + 1);
        let done = compute_tuned(filter, tunings[index], session, loaded, Goal::File(format), prefix)?;
        diverged |= done.diverged;
        check(filter, session, &done).map(|()| done)
    };
    rewrite(&stack, (&mut output, format), console, prefix, work, |done| done.image.ready(&done.result, format))?;
    if let Some(in_place) = &job.in_place {
        in_place.admit_result(session, !diverged, |_| Ok(()))?;
    }
    output.commit()?;
    Ok(Filtered { stack, tunings, gray })
}

/// The tuning of the page with the median noise, among a few of `pages`. Any one may be bleached or out of focus.
fn tune(filter: &impl Filter, stack: &Stack, pages: &[usize], gray: bool) -> Outcome<Tuning> {
    let (count, mut surveys, mut blank) = (pages.len().min(MEASURED_PAGES), Vec::new(), None);
    for part in 0..count {
        // Of each part of the stack, the first page from its middle on that is not blank.
        let part = &pages[part * pages.len() / count..(part + 1) * pages.len() / count];
        for &page in part.iter().cycle().skip(part.len() / 2).take(part.len()) {
            let Some(survey) = filter.tune(&stack.read(page)?.into_working(gray)?)? else { return Ok(None) };
            if !survey.is_blank {
                surveys.push(survey);
                break;
            }
            blank = Some(survey);
        }
    }
    surveys.sort_by(|a, b| a.noise.total_cmp(&b.noise));
    Ok(surveys.get(surveys.len() / 2).copied().or(blank))
}

impl Filtered {
    /// The sum of [`Filter::timed`] over the pages.
    pub fn timed(&self, filter: &impl Filter, engine: &Engine, kernel: Variant) -> Result<Duration> {
        let timed = |(index, &tuning)| {
            filter.timed(Run { engine, kernel, image: &self.stack.read(index)?.into_working(self.gray)?, tuning })
        };
        self.tunings.iter().enumerate().map(timed).sum()
    }
}
