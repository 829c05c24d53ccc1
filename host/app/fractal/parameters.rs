//! The options of `mandelbrot` and `julia`, and how they become a [`Job`].

use std::path::{Path, PathBuf};

use clap::{ValueEnum, value_parser};
use warplab_exercises::fractal::{
    Colouring, Complex, Decimal, MAX_ITERATIONS, MAX_SAMPLES, Palette, Precision, Problem, Set, Transform,
};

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
    pub parameters: Parameters,
}

#[derive(Default, clap::Args)]
#[group(skip)]
pub struct Parameters {
    /// The point in the middle, with any number of digits [default: -0.5,0; for julia 0,0]
    #[arg(long, alias = "centre", value_name = "RE,IM", allow_hyphen_values = true, value_parser = point)]
    pub center: Option<[Decimal; 2]>,
    /// Half the shorter side [default: 1.5]
    #[arg(long, allow_hyphen_values = true, value_parser = radius)]
    pub radius: Option<Decimal>,
    /// Turn the set clockwise about the middle [default: 0]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    pub rotate: Option<f64>,
    /// Take in this many times as much along --stretch-angle, and as many times less across it [default: 1]
    #[arg(long, value_name = "FACTOR", allow_hyphen_values = true)]
    pub stretch: Option<f64>,
    /// The direction of --stretch in the picture, anticlockwise from the right [default: 0]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    pub stretch_angle: Option<f64>,
    /// Pixels across and down [default: 640x480]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true, value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// The count at which a point is taken to be in the set [default: raised from 256 until the picture settles]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = iterations)]
    pub iterations: Option<u32>,
    /// Start from a .kfr, an .f3.toml, or a PNG that warplab rendered; other options override it
    #[arg(long, value_name = "FILE", conflicts_with = "example")]
    pub location: Option<PathBuf>,
    /// The numbers that orbits are followed in
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub precision: Numbers,

    /// The colours [default: dawn; gray for .pgm]
    #[arg(long, value_parser = Palette::parser(), ignore_case = true, help_heading = "Colours")]
    pub palette: Option<Palette>,
    /// How quickly the colours follow each other [default: 1]
    #[arg(long, allow_negative_numbers = true, help_heading = "Colours")]
    pub density: Option<f32>,
    /// Where in their loop the colours start, from 0 to 1 [default: 0]
    #[arg(long, allow_negative_numbers = true, help_heading = "Colours")]
    pub shift: Option<f32>,
    /// How strongly the counts are shaded as a landscape, from 0 to 1 [default: 0.7]
    #[arg(long, allow_negative_numbers = true, help_heading = "Colours")]
    pub relief: Option<f32>,
    /// Average N points in each pixel, for smooth edges [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Colours")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)))]
    pub samples: Option<u32>,

    /// Count in passes, and draw the picture as it emerges, with --show or -o FILE.gif
    #[arg(long, help_heading = "Animation")]
    pub progressive: bool,
    /// The iterations of a pass; implies --progressive [default: 32]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = iterations, help_heading = "Animation")]
    pub pass_iterations: Option<u32>,
    /// Draw after every N passes; implies --progressive [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = iterations, help_heading = "Animation")]
    pub draw_every: Option<u32>,
    /// Zoom to this radius in --frames frames, as a GIF or as numbered files
    #[arg(long, value_name = "RADIUS", allow_hyphen_values = true, value_parser = radius, help_heading = "Animation")]
    #[arg(requires = "frames", conflicts_with_all = ["progressive", "pass_iterations", "draw_every"])]
    pub zoom_to: Option<Decimal>,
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

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Numbers {
    /// The cheapest that is enough for the picture
    #[default]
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

impl Parameters {
    /// Those that ask for `location`, but for a Julia set's constant.
    pub fn of(Location { problem, colouring, samples, .. }: &Location) -> Self {
        fn unusual<T: PartialEq>(value: T, usual: T) -> Option<T> {
            (value != usual).then_some(value)
        }
        let (transform, upright, plain) = (problem.transform, Transform::NONE, Colouring::default());
        Self {
            center: Some(problem.center.clone()),
            radius: Some(problem.radius.clone()),
            rotate: unusual(transform.rotate, upright.rotate),
            stretch: unusual(transform.stretch, upright.stretch),
            stretch_angle: unusual(transform.stretch_angle, upright.stretch_angle),
            size: Some(problem.size),
            iterations: Some(problem.iterations),
            palette: Some(colouring.palette),
            density: unusual(colouring.density, plain.density),
            shift: unusual(colouring.shift, plain.shift),
            relief: unusual(colouring.relief, plain.relief),
            samples: unusual(*samples, 1),
            ..Self::default()
        }
    }

    /// Changes the view and the colours where they are given. The iterations are the caller's to decide.
    pub fn lay_over(&self, Location { problem, colouring, samples, .. }: &mut Location) {
        problem.center = self.center.clone().unwrap_or_else(|| problem.center.clone());
        problem.radius = self.radius.clone().unwrap_or_else(|| problem.radius.clone());
        let transform = &mut problem.transform;
        transform.rotate = self.rotate.unwrap_or(transform.rotate);
        transform.stretch = self.stretch.unwrap_or(transform.stretch);
        transform.stretch_angle = self.stretch_angle.unwrap_or(transform.stretch_angle);
        problem.size = self.size.unwrap_or(problem.size);
        colouring.palette = self.palette.unwrap_or(colouring.palette);
        colouring.density = self.density.unwrap_or(colouring.density);
        colouring.shift = self.shift.unwrap_or(colouring.shift);
        colouring.relief = self.relief.unwrap_or(colouring.relief);
        *samples = self.samples.unwrap_or(*samples);
    }

    /// Reads the location, and lays the options over it. The result goes to a file of `format`.
    pub fn job(&self, command: Command, options: &Options<Kernel>, format: Option<Format>) -> Outcome<Job> {
        let mut location = self.start(command, options.example)?;
        let is_moved =
            self.center.is_some() || self.radius.is_some() || matches!(command, Command::Julia { c: Some(_) });
        let suits = location.has_limit && !is_moved && self.zoom_to.is_none();
        // A file's limit suits its own view. For any other, it is where the search starts.
        let least = if self.location.is_some() || options.example { location.problem.iterations } else { 0 };
        if matches!(format, Some(Format::Pgm | Format::Pbm)) {
            location.colouring.palette = Palette::Gray;
        }
        self.lay_over(&mut location);
        let problem = &mut location.problem;
        problem.iterations = self.iterations.unwrap_or(if least > 0 { least } else { problem.usual_iterations() });
        location.validate()?;

        let precision = match self.precision {
            Numbers::Auto => None,
            Numbers::F32 => Some(Precision::F32),
            Numbers::F64 => Some(Precision::F64),
            Numbers::Deep => Some(Precision::Deep),
        };
        let zoom = self.zoom_to.clone().zip(options.frames);
        let zoom = zoom.map(|(radius, frames)| Zoom { radius, frames, iterations: self.iterations, least });
        if zoom.is_some() && options.kernel == Some(Kernel::Progressive) {
            return usage("a zoom cannot be progressive; drop --kernel or --zoom-to");
        }
        let passes = if zoom.is_none() { self.passes(options, location.problem.iterations) } else { None };
        let (counts, colours) = (format.is_some_and(|it| !it.is_picture()), format.is_none_or(Format::is_picture));
        let (counts, colours) = (counts || options.check, colours || options.show);
        let settles = self.iterations.is_none() && !(suits && least > 0);
        let job = Job { location, settles, limits: Vec::new(), precision, passes, zoom, counts, colours };
        job.frame(job.frames() - 1).problem.validate()?;
        Ok(job)
    }

    /// The location before the options.
    fn start(&self, command: Command, is_example: bool) -> Outcome<Location> {
        let mut location = match &self.location {
            Some(path) => Location::read(path)?,
            None if is_example => super::command::example(command)?,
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
    fn passes(&self, options: &Options<Kernel>, limit: u32) -> Option<Passes> {
        let (frames, draw_every) = (options.frames, self.draw_every.unwrap_or(1));
        let is_named = self.progressive || options.kernel == Some(Kernel::Progressive);
        let usual = frames.map_or(PASS, |frames| (limit / frames / draw_every).clamp(1, PASS));
        (is_named || frames.or(self.pass_iterations).or(self.draw_every).is_some())
            .then(|| Passes { iterations: self.pass_iterations.unwrap_or(usual), draw_every })
    }
}
