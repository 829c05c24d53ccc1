//! Where the pictures of a run go: a file, numbered files or a GIF, and the terminal.

use std::fs;
use std::path::{Path, PathBuf};

use warplab_exercises::Result;

use super::job::{Job, Results};
use super::location::Location;
use super::screen::Screen;
use crate::cli::failure::{Outcome, usage};
use crate::cli::guard::Guard;
use crate::files::{Animation, Format, Output};
use crate::picture::Picture;

/// The most frames that show a picture emerging, unless `--frames` says otherwise: six seconds.
const FRAMES: u32 = 100;
/// The fewest digits in a numbered file's name.
const DIGITS: usize = 4;

pub struct Outputs {
    file: File,
    screen: Option<Screen>,
    reel: Reel,
}

enum File {
    None,
    One(Option<Output>),
    /// The files still to come, the next of them last, and the first if it has not been written.
    Numbered(Vec<PathBuf>, Option<Output>),
    Gif(Box<Animation>),
}

/// Which drawings of a progressive run become frames. Most pixels escape early, so the gaps between them grow.
struct Reel {
    drawings: u32,
    frames: u32,
    taken: u32,
    /// Whether there must be exactly `frames`.
    exact: bool,
}

impl Reel {
    fn new(job: &Job, frames: Option<u32>) -> Self {
        let drawings = job.passes.map_or(1, |passes| job.frame(0).problem.iterations.div_ceil(passes.stride()));
        let frames = frames.filter(|_| job.passes.is_some());
        Self { drawings, frames: frames.unwrap_or(drawings.min(FRAMES)), taken: 0, exact: frames.is_some() }
    }

    /// How many frames are due once `drawing` is made. The last frame is kept for the finished picture.
    fn take(&mut self, drawing: u32) -> u32 {
        let (before, drawings) = (self.taken, f64::from(self.drawings));
        let due = |frame: u32| {
            let share = f64::from(frame) / f64::from(self.frames);
            drawings.powf(share).max(share * drawings.min(self.frames.into())).round() as u32
        };
        while self.taken + 1 < self.frames && due(self.taken + 1) <= drawing {
            self.taken += 1;
        }
        if self.exact { self.taken - before } else { (self.taken - before).min(1) }
    }
}

impl Outputs {
    /// Prepares `target` before the work starts, so that a bad name costs no time.
    pub fn open(
        job: &Job,
        target: Option<(&Path, Format)>,
        frames: Option<u32>,
        show: bool,
        guard: &mut Guard,
    ) -> Outcome<Self> {
        let mut create =
            |path: &Path| -> Outcome<_> { guard.admit("-o", path).and_then(|()| Ok(Output::create(path)?)) };
        let file = match target {
            Some((path, Format::Gif)) => File::Gif(Animation::new(create(path)?).into()),
            None => File::None,
            Some((path, _)) if job.zoom.is_some() => {
                let paths: Vec<_> =
                    (1..=job.frames()).rev().map(|number| numbered(path, number, job.frames())).collect();
                paths.iter().try_for_each(|path| guard.admit("-o", path))?;
                refuse_older_frames(path, job.frames())?;
                let first = paths.last().map(Output::create).transpose()?;
                File::Numbered(paths, first)
            }
            Some(_) if frames.is_some() => {
                return usage("--frames makes an animation; use -o FILE.gif, or add --zoom-to");
            }
            Some((path, _)) => File::One(Some(create(path)?)),
        };
        if let Some((_, format)) = target {
            format.check_size(job.location.problem.size[0], job.location.problem.size[1])?;
        }
        Ok(Self { file, screen: show.then(Screen::new), reel: Reel::new(job, frames) })
    }

    /// Spreads an emerging picture's frames over its drawings again, now that its limit is known.
    pub fn plan_drawings(&mut self, job: &Job, frames: Option<u32>) {
        self.reel = Reel::new(job, frames);
    }

    /// Whether pictures replace each other in the terminal, where a progress bar would get in their way.
    pub fn is_live(&self) -> bool {
        self.screen.as_ref().is_some_and(Screen::is_live)
    }

    /// Takes drawing number `drawing` of a picture that is still emerging, if it is wanted.
    pub fn emerging(&mut self, drawing: u32, picture: &dyn Fn() -> Result<Picture>) -> Result<()> {
        let frames = self.reel.take(drawing);
        let screen = self.screen.as_mut().filter(|screen| screen.is_live() && (frames > 0 || screen.is_stale()));
        let animation = if let (File::Gif(animation), 1..) = (&mut self.file, frames) { Some(animation) } else { None };
        if screen.is_none() && animation.is_none() {
            return Ok(());
        }
        let picture = picture()?;
        animation.map_or(Ok(()), |animation| (0..frames).try_for_each(|_| animation.push(&picture)))?;
        screen.map_or(Ok(()), |screen| screen.show(&picture, &format!("drawing {drawing} of {}", self.reel.drawings)))
    }

    /// Takes a finished picture. Unless it is the last, `caption` says which it is.
    pub fn finished(&mut self, location: &Location, results: &Results, caption: Option<&str>) -> Result<()> {
        let output = match (&mut self.file, &results.picture) {
            (File::One(output), _) => output.take(),
            (File::Numbered(paths, first), _) => {
                paths.pop().map(|path| first.take().map_or_else(|| Output::create(path), Ok)).transpose()?
            }
            (File::Gif(animation), Some(picture)) => {
                let frames = if self.reel.exact { self.reel.frames - self.reel.taken } else { 1 };
                (0..frames).try_for_each(|_| animation.push(picture))?;
                None
            }
            _ => None,
        };
        output.map_or(Ok(()), |output| save(output, location, results))?;
        match (&mut self.screen, &results.picture, caption) {
            (Some(screen), Some(picture), Some(caption)) if screen.is_live() => screen.show(picture, caption),
            _ => Ok(()),
        }
    }

    /// Ends the GIF, and shows the last picture.
    pub fn close(self, last: Option<Picture>) -> Result<()> {
        if let File::Gif(animation) = self.file {
            animation.finish()?;
        }
        self.screen.zip(last).map_or(Ok(()), |(mut screen, picture)| screen.show(&picture, ""))
    }
}

/// Refuses a sequence that would leave files of its own pattern beside it, which a player would take for its frames.
fn refuse_older_frames(path: &Path, frames: u32) -> Outcome {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let is_stray = |file: &PathBuf| {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let digits = stem.rsplit('-').next().unwrap_or_default();
        digits.parse().is_ok_and(|number| {
            let is_ours = (1..=frames).contains(&number) && *file == numbered(path, number, frames);
            digits.len() >= DIGITS && *file == with_digits(path, number, digits.len()) && !is_ours
        })
    };
    // A folder that cannot be listed is for the first frame to report.
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| path.with_file_name(file.file_name()));
    let strays: Vec<_> = files.filter(is_stray).collect();
    let (Some(first), Some(last)) = (strays.iter().min(), strays.iter().max()) else { return Ok(()) };
    let older =
        if first == last { first.display().to_string() } else { format!("{} to {}", first.display(), last.display()) };
    usage(format!(
        "these {frames} frames would mix with {older}, of an older sequence; remove that, or give -o another name"
    ))
}

/// `zoom.png` becomes `zoom-0001.png`.
fn numbered(path: &Path, number: u32, frames: u32) -> PathBuf {
    with_digits(path, number, frames.to_string().len().max(DIGITS))
}

fn with_digits(path: &Path, number: u32, digits: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:0digits$}."));
    name.push(path.extension().or(path.file_name()).unwrap_or_default());
    path.with_file_name(name)
}

fn save(output: Output, location: &Location, results: &Results) -> Result<()> {
    match (Format::of(output.path())?, results) {
        (Format::Npy | Format::Csv, Results { counts: Some(counts), .. }) => output.save_numbers(counts),
        (Format::Png, Results { picture: Some(picture), .. }) => location.save_png(output, picture),
        (_, Results { picture: Some(picture), .. }) => output.save_picture(picture),
        _ => unreachable!("a job makes what its file holds"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames_at(drawings: u32, frames: u32, exact: bool) -> Vec<u32> {
        let mut reel = Reel { drawings, frames, taken: 0, exact };
        (1..drawings).flat_map(|drawing| vec![drawing; reel.take(drawing) as usize]).collect()
    }

    #[test]
    fn every_drawing_is_a_frame_until_there_are_too_many() {
        assert_eq!(frames_at(8, 8, false), [1, 2, 3, 4, 5, 6, 7]);
        assert_eq!(frames_at(10_000, 4, false), [10, 100, 1000]);
        assert_eq!(frames_at(3, 6, true), [1, 1, 2, 2]);
    }
}
