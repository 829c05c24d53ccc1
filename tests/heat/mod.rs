//! Heat diffusion.

mod cli;
mod kernels;
mod known_values;

use warplab::heat::{Initial, Simulation, Summary};
use warplab::{Engine, Progress, Raster, Real, Variant};

fn run<T: Real>(engine: &Engine, variant: Variant, initial: &Initial, steps: u64, c: f64) -> (Raster<T>, Summary) {
    let mut simulation = Simulation::<T>::new(engine, variant, initial, c).unwrap();
    simulation.advance(steps, Progress::NONE).unwrap_or_else(|error| panic!("{error}"));
    (simulation.grid().unwrap(), simulation.summary().unwrap())
}
