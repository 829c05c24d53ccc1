//! What is said before the work: the precision and the iteration limit.

use super::job::Job;
use crate::cli::console::{self, Console};

/// Says which precision runs, and warns if a forced one is too coarse.
pub fn precision(job: &Job, console: Console) {
    let ends = [0, job.frames() - 1].map(|index| job.frame(index).problem);
    let [first, last] = ends.each_ref().map(|problem| job.precision_of(problem));
    let span = |from: String, to: String| if from == to { from } else { format!("{from} to {to}") };
    let [from, to] = ends.each_ref().map(|problem| problem.iterations.to_string());
    console.note(format_args!(
        "precision: {}, iterations: {}",
        span(first.to_string(), last.to_string()),
        span(from, to)
    ));

    let deepest = if ends[0].radius < ends[1].radius { &ends[0] } else { &ends[1] };
    let precision = job.precision_of(deepest);
    if deepest.is_resolved_by(precision) {
        return;
    }
    let effect = match deepest.spare_bits(precision) {
        bits if bits < 1.0 && deepest.c().is_some() => "cannot keep pixels apart where their orbits pass near 0".into(),
        bits if bits < 1.0 => "cannot tell neighbouring pixels apart, so the picture will be blocks".into(),
        bits => format!("has only {bits:.1} bits to spare below a pixel, so fine detail may be wrong"),
    };
    console::warn(format_args!("--precision {precision} {effect}; auto would take {}", deepest.precision()));
}

/// Warns of the first picture whose iteration limit did not settle.
pub fn doubt(job: &Job) {
    let mut doubts = job.limits.iter().zip(1..).filter_map(|(limit, frame)| Some((limit.doubt?, frame)));
    if let Some((doubt, frame)) = doubts.next() {
        let place = if job.zoom.is_some() { format!("in frame {frame}, ") } else { String::new() };
        console::warn(format_args!("{place}{doubt}; --iterations sets a higher limit"));
    }
}
