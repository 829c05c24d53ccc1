//! The files that a command names: where its result goes.

use std::path::Path;

use super::failure::{Outcome, usage};
use crate::files::{Animation, Format, Output};

/// Where `-o` sends the result.
pub enum Sink {
    Numbers(Output),
    Picture(Output),
    Frames(Box<Animation>, u32),
}

impl Sink {
    /// Prepares `path` before the work starts, so that a bad name costs no time.
    pub fn open(path: Option<&Path>, frames: Option<u32>) -> Outcome<Option<Self>> {
        let target = path.map(|path| Format::of(path).map(|format| (path, format))).transpose()?;
        Ok(Some(match (target, frames) {
            (Some((path, Format::Gif)), Some(frames)) => {
                Self::Frames(Animation::new(Output::create(path)?).into(), frames)
            }
            (_, Some(_)) => return usage("--frames makes an animation; add -o FILE.gif"),
            (Some((path, format)), None) if format.is_picture() => Self::Picture(Output::create(path)?),
            (Some((path, _)), None) => Self::Numbers(Output::create(path)?),
            (None, None) => return Ok(None),
        }))
    }
}

/// How much of `total` steps lies before each of `frames` frames and after the one before. The first frame shows the
/// start, unless it is the only one, and the last the end.
pub fn steps_between_frames(total: u64, frames: u32) -> impl Iterator<Item = u64> {
    let reached = move |frame: u32| (u128::from(total) * u128::from(frame) / u128::from(frames - 1)) as u64;
    (0..frames).map(move |frame| if frames == 1 { total } else { reached(frame) - reached(frame.saturating_sub(1)) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_run_from_the_start_to_the_end() {
        let steps = |total, frames| steps_between_frames(total, frames).collect::<Vec<_>>();
        assert_eq!(steps(10, 4), [0, 3, 3, 4]);
        assert_eq!(steps(10, 1), [10]);
        assert_eq!(steps(1, 3), [0, 0, 1]);
        assert_eq!(steps(u64::MAX, 2), [0, u64::MAX]);
    }
}
