//! Where the shuffled image goes: a file, a pipe or an animation.

use std::io::{self, IsTerminal};
use std::path::Path;

use warplab_exercises::cat_map::Method;

use crate::cli::console;
use crate::cli::failure::{Outcome, usage};
use crate::cli::files::Sink;
use crate::cli::options::Options;
use crate::files::image::Image;
use crate::files::{Animation, Format, Output};

pub enum Destination {
    /// With no format, it is the input's.
    Image(Output, Option<Format>),
    Frames(Box<Animation>, u32),
    /// Only `--show`.
    Terminal,
}

impl Destination {
    /// Prepares the output before the work starts. An image is never spilt on a terminal: it is shown there.
    pub fn open(options: &mut Options<Method>) -> Outcome<Self> {
        let stdout = Path::new("-");
        let file = options.output.as_deref().filter(|path| *path != stdout);
        if options.frames.is_some() {
            if let Some(Sink::Frames(animation, frames)) = Sink::open(file, options.frames)? {
                return Ok(Self::Frames(animation, frames));
            }
        } else if let Some(path) = file {
            let format = Format::of(path)?;
            return Ok(Self::Image(Output::create(path)?, Some(format)));
        }
        if options.output.is_none() && !options.show && io::stdout().is_terminal() {
            options.console.note("note: stdout is a terminal, so the image is only shown; -o FILE or a pipe keeps it");
            options.show = true;
        }
        if options.output.is_none() && options.show {
            return Ok(Self::Terminal);
        }
        if options.show || options.report.as_deref() == Some(stdout) {
            return usage("the image goes to stdout, so nothing else can; add -o FILE");
        }
        Ok(Self::Image(Output::create(stdout)?, None))
    }

    /// Fails if a result like `image` cannot be written.
    pub fn admit(&self, image: &Image) -> Outcome {
        match self {
            Self::Image(_, format) => image.can_write(format.unwrap_or(lossless_format(image)))?,
            Self::Frames(..) => Format::Gif.check_size(image.width() as u32, image.height() as u32)?,
            Self::Terminal => {}
        }
        Ok(())
    }

    /// Writes `result`, or ends the animation.
    pub fn finish(self, result: &Image) -> Outcome {
        match self {
            Self::Image(output, format) => {
                let format = format.unwrap_or(lossless_format(result));
                let mut losses = result.write(output, format)?;
                if format == Format::Jpeg {
                    losses.push(format!("{format} is lossy, so the map cannot be undone from it; .png is exact"));
                }
                losses.iter().for_each(console::warn);
            }
            Self::Frames(animation, _) => animation.finish()?,
            Self::Terminal => {}
        }
        Ok(())
    }
}

fn lossless_format(image: &Image) -> Format {
    if image.is_lossy() { Format::Png } else { image.format() }
}
