//! Heat diffusion.

mod cli;
mod kernels;
mod known_values;
mod spectral;

use warplab::heat::{Initial, Method, Simulation, Summary};
use warplab::{Engine, Progress, Raster, Real};

fn run<T: Real>(
    engine: &Engine,
    method: impl Into<Method>,
    initial: &Initial,
    steps: u64,
    c: f64,
) -> (Raster<T>, Summary) {
    let mut simulation = Simulation::<T>::new(engine, method, initial, c).unwrap();
    simulation.advance(steps, Progress::NONE).unwrap_or_else(|error| panic!("{error}"));
    (simulation.grid().unwrap(), simulation.summary().unwrap())
}
