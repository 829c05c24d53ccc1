//! Image diffusion.

mod batch;
mod cli;
mod kernels;
mod laws;
mod strength;

use warplab::diffuse::{Diffusivity, Model, Schedule, Simulation};
use warplab::{Engine, Progress, Raster, Variant};

const DIFFUSIVITIES: [Diffusivity; 5] =
    [Diffusivity::Linear, Diffusivity::Huber, Diffusivity::One, Diffusivity::Exp, Diffusivity::PeronaMalik];

fn model(diffusivity: Diffusivity, epsilon: f64) -> Model {
    Model::new(diffusivity, epsilon).unwrap()
}

/// `count` steps of the default length.
fn steps(count: u64, model: Model) -> Schedule {
    Schedule::steps(count, model.default_tau()).unwrap()
}

/// Samples from 0 to 1.
fn noise([width, height, channels]: [usize; 3]) -> Raster<f32> {
    let mut random = fastrand::Rng::with_seed((width * 1000 + height) as u64);
    Raster::new(width, height, channels, (0..width * height * channels).map(|_| random.f32()).collect()).unwrap()
}

/// The boat and the shore behind it.
fn example_part() -> Raster<f32> {
    let example = warplab::diffuse::example();
    let samples = (108..140).flat_map(|y| &example.samples()[3 * (y * example.width() + 50)..][..3 * 48]);
    Raster::new(48, 32, 3, samples.copied().collect()).unwrap()
}

fn run(engine: &Engine, variant: Variant, image: &Raster<f32>, model: Model, schedule: &Schedule) -> Raster<f32> {
    let mut simulation = Simulation::new(engine, variant, image, model).unwrap();
    simulation.advance(schedule, Progress::NONE).unwrap_or_else(|error| panic!("{error}"));
    simulation.image().unwrap()
}
