//! What the ray tracer is given.

use std::path::PathBuf;

use clap::ValueEnum;
use warplab_exercises::Variant;
use warplab_exercises::raytrace::{Settings, Wide};

use super::shots::View;
use super::{bench, command};
use crate::cli::bench::Bench;
use crate::cli::choice::choices;
use crate::cli::command_line::CommandLine;
use crate::cli::exercise::Exercise;
use crate::cli::failure::Outcome;
use crate::cli::gallery::Gallery;
use crate::cli::options::Options;
use crate::cli::values;

#[derive(clap::Args)]
pub struct Parameters {
    /// A TOML scene, or an OBJ model, which gets a camera, lights and a floor [default: a built-in scene]
    #[arg(value_name = "SCENE", conflicts_with = "example")]
    pub file: Option<PathBuf>,
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true, value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Rays through each pixel; more give smoother edges
    #[arg(long, value_name = "N", default_value_t = Settings::default().samples, allow_negative_numbers = true)]
    pub samples: u32,
    /// The most reflections in a row; only the first scatters
    #[arg(long, value_name = "N", default_value_t = Settings::default().depth, allow_negative_numbers = true)]
    pub depth: u32,
    /// Every material's scatter, from 0 (a mirror) to 1. Several values, between commas, give pictures side by side
    #[arg(long, value_name = "S", value_delimiter = ',', action = clap::ArgAction::Set)]
    #[arg(allow_hyphen_values = true, value_parser = share)]
    pub scatter: Vec<f32>,
    /// A first reflection is traced only if its reflectivity is above this
    #[arg(long, value_name = "T", default_value_t = Settings::default().threshold, allow_negative_numbers = true)]
    pub threshold: f32,
    #[command(flatten)]
    pub view: View,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Kernel {
    /// The fastest that we have
    #[default]
    Tuned,
    /// With dynamic parallelism, as a course teaches it; also called `dynamic`
    #[value(alias = "dynamic")]
    Textbook,
}

choices!(Kernel);

impl Kernel {
    pub fn variant(self) -> Variant {
        match self {
            Self::Tuned => Variant::Tuned,
            Self::Textbook => Variant::Textbook,
        }
    }
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number in [0, 1]")
}

impl Default for Parameters {
    fn default() -> Self {
        let Settings { samples, depth, threshold, .. } = Settings::default();
        Self { file: None, size: None, samples, depth, scatter: Vec::new(), threshold, view: View::default() }
    }
}

impl Parameters {
    /// Those of the first picture.
    pub fn settings(&self) -> Settings {
        let (usual, &Self { samples, depth, threshold, .. }) = (Settings::default(), self);
        let (size, scatter) = (self.size.unwrap_or(usual.size), self.scatter.first().copied());
        with!(usual, size, samples, depth, threshold, scatter)
    }
}

impl Exercise for Parameters {
    const NAME: &str = "raytrace";
    const ABOUT: &str = "Trace rays through a scene whose reflections scatter";
    type Kernel = Kernel;

    fn command_line(&self) -> CommandLine {
        let (usual, point) = (Self::default(), |Wide([x, y, z])| format!("{x},{y},{z}"));
        let scatter: Vec<_> = self.scatter.iter().map(f32::to_string).collect();
        CommandLine::new(Self::NAME)
            .maybe("--camera", self.view.camera.map(point))
            .maybe("--look-at", self.view.look_at.map(point))
            .maybe("--fov", self.view.fov)
            .maybe("--size", self.size.map(|[width, height]| format!("{width}x{height}")))
            .unless("--samples", self.samples, usual.samples)
            .unless("--scatter", scatter.join(","), String::new())
            .unless("--threshold", self.threshold, usual.threshold)
    }

    fn gallery(gallery: &Gallery) -> Outcome {
        gallery.add("raytrace.png", Self { size: Some([720, 405]), samples: 3, ..Self::default() })?;
        let view = View { look_at: Some(Wide([-2.0, 0.4, 0.0])), fov: Some(22.0), ..View::default() };
        let scatter = vec![0.0, 0.1, 0.3, 1.0];
        gallery
            .add("raytrace-scatter.png", Self { size: Some([156, 156]), samples: 2, scatter, view, ..Self::default() })
    }

    fn run(self, options: Options<Kernel>) -> Outcome {
        command::run(self, options)
    }

    fn bench(bench: &mut Bench) -> Outcome {
        bench::run(bench)
    }
}
