//! Launches the f32 and f64 kernels, on a GPU or on the simulator.

mod progressive;
mod textbook;
mod tuned;

use warplab_device::Device;

use super::solver::{Budget, Solver};
use super::{Method, Problem};
use crate::{Real, Result};

/// The blocks of the kernels that have a thread for each pixel.
pub const BLOCK: [u32; 2] = [32, 8];
/// The instructions of a textbook iteration.
const INSTRUCTIONS: f64 = 8.0;

/// `method`, unless that is a textbook launch too long for a desktop's watchdog, which is then cut into passes.
pub fn feasible<T: Real>(device: &Device, problem: &Problem, method: Method) -> Method {
    let band = u64::from(problem.size[0]) * u64::from(BLOCK[1]);
    let fits = problem.iterations <= Budget::of::<T>(device, INSTRUCTIONS).share(band);
    if method == Method::Textbook && !fits { Method::Progressive { pass: u32::MAX } } else { method }
}

/// The device memory that [`solver`] takes beside the results.
pub fn bytes<T: Real>(problem: &Problem, method: Method) -> u128 {
    match method {
        Method::Textbook => 0,
        Method::Progressive { .. } => progressive::Passes::<T>::bytes(problem),
        Method::Tuned | Method::Exhaustive => tuned::Rounds::<T>::bytes(problem),
    }
}

pub fn solver<T: Real>(device: &Device, problem: &Problem, method: Method) -> Result<Box<dyn Solver>> {
    Ok(match method {
        Method::Textbook => Box::new(textbook::Bands::<T>::new(device, problem)?),
        Method::Progressive { pass } => Box::new(progressive::Passes::<T>::new(device, problem, pass)?),
        Method::Tuned | Method::Exhaustive => {
            Box::new(tuned::Rounds::<T>::new(device, problem, method == Method::Tuned)?)
        }
    })
}
