//! The options of `mandelbrot` and `julia`, and how they become a [`Job`].

use std::path::{Path, PathBuf};

use clap::{ValueEnum, value_parser};
use warplab_exercises::fractal::{Complex, Decimal, MAX_ITERATIONS, MAX_SAMPLES, Palette, Precision, Problem, Set};

use super::job::{Job, Passes, Zoom};
use super::location::Location;
use crate::cli::choice::Choice;
use crate::cli::choice::choices;
use crate::cli::failure::{Outcome, usage};
use crate::cli::options::Options;
use crate::cli::values;
use crate::files::Format;

/// The iterations of a pass, unless they are given.
const PASS: u32 = 32;

#[derive(clap::Args)]
pub struct Julia {
    /// The constant that each iteration adds, with any number of digits
    #[arg(long, value_name = "RE,IM", allow_hyphen_values = true, value_parser = point)]
    #[arg(required_unless_present_any = ["example", "location"])]
    pub c: Option<[Decimal; 2]>,
    #[command(flatten)]
    pub arguments: Arguments,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The point in the middle, with any number of digits [default: -0.5,0; for julia 0,0]
    #[arg(long, alias = "centre", value_name = "RE,IM", allow_hyphen_values = true, value_parser = point)]
    center: Option<[Decimal; 2]>,
    /// Half the shorter side [default: 1.5]
    #[arg(long, allow_hyphen_values = true, value_parser = radius)]
    radius: Option<Decimal>,
    /// Turn the set clockwise about the middle [default: 0]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    rotate: Option<f64>,
    /// Take in this many times as much along --stretch-angle, and as many times less across it [default: 1]
    #[arg(long, value_name = "FACTOR", allow_hyphen_values = true)]
    stretch: Option<f64>,
    /// The direction of --stretch in the picture, anticlockwise from the right [default: 0]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    stretch_angle: Option<f64>,
    /// Pixels across and down [default: 640x480]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true, value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// The count at which a point is taken to be in the set [default: raised from 256 until the picture settles]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = iterations)]
    iterations: Option<u32>,
    /// Start from a .kfr, an .f3.toml, or a PNG that warplab rendered; other options override it
    #[arg(long, value_name = "FILE", conflicts_with = "example")]
    pub location: Option<PathBuf>,
    /// The numbers that orbits are followed in
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    precision: Numbers,

    /// The colours [default: dawn; gray for .pgm]
    #[arg(long, value_parser = Palette::parser(), ignore_case = true, help_heading = "Colours")]
    palette: Option<Palette>,
    /// How quickly the colours follow each other [default: 1]
    #[arg(long, allow_negative_numbers = true, help_heading = "Colours")]
    density: Option<f32>,
    /// Where in their loop the colours start, from 0 to 1 [default: 0]
    #[arg(long, allow_negative_numbers = true, help_heading = "Colours")]
    shift: Option<f32>,
    /// How strongly the counts are shaded as a landscape, from 0 to 1 [default: 0.7]
    #[arg(long, allow_negative_numbers = true, help_heading = "Colours")]
    relief: Option<f32>,
    /// Average N points in each pixel, for smooth edges [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Colours")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)))]
    samples: Option<u32>,

    /// Count in passes, and draw the picture as it emerges, with --show or -o FILE.gif
    #[arg(long, help_heading = "Animation")]
    progressive: bool,
    /// The iterations of a pass; implies --progressive [default: 32]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = iterations, help_heading = "Animation")]
    pass_iterations: Option<u32>,
    /// Draw after every N passes; implies --progressive [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = iterations, help_heading = "Animation")]
    draw_every: Option<u32>,
    /// Zoom to this radius in --frames frames, as a GIF or as numbered files
    #[arg(long, value_name = "RADIUS", allow_hyphen_values = true, value_parser = radius, help_heading = "Animation")]
    #[arg(requires = "frames", conflicts_with_all = ["progressive", "pass_iterations", "draw_every"])]
    zoom_to: Option<Decimal>,

    #[command(flatten)]
    pub options: Options<Kernel>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Kernel {
    /// The fastest that we have
    #[default]
    Tuned,
    /// As a course teaches it
    Textbook,
    /// What the report calls a progressive run.
    #[value(hide = true)]
    Progressive,
}

choices!(Kernel);

#[derive(Clone, Copy, ValueEnum)]
enum Numbers {
    /// The cheapest that is enough for the picture
    Auto,
    /// Single precision
    F32,
    /// Double precision
    F64,
    /// Perturbation around an exact orbit, to any depth
    Deep,
}

fn point(text: &str) -> Result<[Decimal; 2], String> {
    let [re, im] = values::parts(text)?.map(|part| part.parse::<Decimal>().map_err(|error| error.to_string()));
    Ok([re?, im?])
}

fn radius(text: &str) -> Result<Decimal, String> {
    let radius = text.parse::<Decimal>().map_err(|error| error.to_string())?;
    if radius.is_positive() { Ok(radius) } else { Err("a radius must be above 0".into()) }
}

fn iterations(text: &str) -> Result<u32, String> {
    let is_count = |number: &f64| number.fract() == 0.0 && (1.0..=MAX_ITERATIONS.into()).contains(number);
    let count = text.trim().parse().ok().filter(is_count).map(|number| number as u32);
    count.ok_or_else(|| format!("expected a whole number from 1 to {MAX_ITERATIONS}, such as 5000 or 1e6"))
}

/// Which command runs.
#[derive(Clone, Copy)]
pub enum Command<'a> {
    Mandelbrot,
    Julia { c: Option<&'a [Decimal; 2]> },
}

impl Arguments {
    /// Reads the location, and lays the options over it. The result goes to a file of `format`.
    pub fn job(&self, command: Command, format: Option<Format>) -> Outcome<Job> {
        let mut location = self.start(command)?;
        let is_moved =
            self.center.is_some() || self.radius.is_some() || matches!(command, Command::Julia { c: Some(_) });
        let suits = location.has_limit && !is_moved && self.zoom_to.is_none();
        let Location { problem, colouring, samples, .. } = &mut location;
        // A file's limit suits its own view. For any other, it is where the search starts.
        let least = if self.location.is_some() || self.options.example { problem.iterations } else { 0 };
        problem.center = self.center.clone().unwrap_or_else(|| problem.center.clone());
        problem.radius = self.radius.clone().unwrap_or_else(|| problem.radius.clone());
        let transform = &mut problem.transform;
        transform.rotate = self.rotate.unwrap_or(transform.rotate);
        transform.stretch = self.stretch.unwrap_or(transform.stretch);
        transform.stretch_angle = self.stretch_angle.unwrap_or(transform.stretch_angle);
        problem.size = self.size.unwrap_or(problem.size);
        problem.iterations = self.iterations.unwrap_or(if least > 0 { least } else { problem.usual_iterations() });
        let implied = matches!(format, Some(Format::Pgm | Format::Pbm)).then_some(Palette::Gray);
        colouring.palette = self.palette.or(implied).unwrap_or(colouring.palette);
        colouring.density = self.density.unwrap_or(colouring.density);
        colouring.shift = self.shift.unwrap_or(colouring.shift);
        colouring.relief = self.relief.unwrap_or(colouring.relief);
        *samples = self.samples.unwrap_or(*samples);
        location.validate()?;

        let precision = match self.precision {
            Numbers::Auto => None,
            Numbers::F32 => Some(Precision::F32),
            Numbers::F64 => Some(Precision::F64),
            Numbers::Deep => Some(Precision::Deep),
        };
        let zoom = self.zoom_to.clone().zip(self.options.frames);
        let zoom = zoom.map(|(radius, frames)| Zoom { radius, frames, iterations: self.iterations, least });
        if zoom.is_some() && self.options.kernel == Some(Kernel::Progressive) {
            return usage("a zoom cannot be progressive; drop --kernel or --zoom-to");
        }
        let passes = if zoom.is_none() { self.passes(location.problem.iterations) } else { None };
        let (counts, colours) = (format.is_some_and(|it| !it.is_picture()), format.is_none_or(Format::is_picture));
        let (counts, colours) = (counts || self.options.check, colours || self.options.show);
        let settles = self.iterations.is_none() && !(suits && least > 0);
        let job = Job { location, settles, limits: Vec::new(), precision, passes, zoom, counts, colours };
        job.frame(job.frames() - 1).problem.validate()?;
        Ok(job)
    }

    /// The location before the options.
    fn start(&self, command: Command) -> Outcome<Location> {
        let mut location = match &self.location {
            Some(path) => Location::read(path)?,
            None if self.options.example => super::command::example(command)?,
            None => Location::new(Problem::new(match command {
                Command::Mandelbrot => Set::Mandelbrot,
                Command::Julia { .. } => Set::Julia(Complex::ZERO),
            })),
        };
        let file = self.location.as_deref().unwrap_or(Path::new("")).display();
        match (command, location.problem.set) {
            (Command::Julia { c: Some(c) }, _) => location.problem.set_c(c.clone()),
            (Command::Julia { c: None }, Set::Mandelbrot) => {
                return usage(format!("{file} is a place in the Mandelbrot set; use warplab mandelbrot, or add --c"));
            }
            (Command::Mandelbrot, Set::Julia(_)) => return usage(format!("{file} is a Julia set; use warplab julia")),
            _ => {}
        }
        Ok(location)
    }

    /// An animation that is no zoom shows the picture emerging.
    fn passes(&self, limit: u32) -> Option<Passes> {
        let (frames, draw_every) = (self.options.frames, self.draw_every.unwrap_or(1));
        let is_named = self.progressive || self.options.kernel == Some(Kernel::Progressive);
        let usual = frames.map_or(PASS, |frames| (limit / frames / draw_every).clamp(1, PASS));
        (is_named || frames.or(self.pass_iterations).or(self.draw_every).is_some())
            .then(|| Passes { iterations: self.pass_iterations.unwrap_or(usual), draw_every })
    }
}
