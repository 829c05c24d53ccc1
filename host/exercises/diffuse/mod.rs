//! Linear and nonlinear diffusion of an image with any number of channels.
//!
//! A [`Model`] says which equation, and a [`Schedule`] for how long. [`run`] gives the result, and [`check`] compares one
//! with the reference. A [`Simulation`] keeps the image on its engine between steps.
//!
//! A sample that is NaN is a hole: it stays NaN, and nothing flows into or out of it.
//!
//! ```
//! use warplab::diffuse::{self, Diffusivity, Model, Schedule};
//! use warplab::{Engine, Progress, Raster, Variant};
//!
//! let image = Raster::new(3, 1, 1, vec![0.0, 1.0, 0.0])?;
//! let (model, schedule) = (Model::new(Diffusivity::Linear, 0.01)?, Schedule::steps(1, 0.25)?);
//! let result = diffuse::run(&Engine::Cpu, Variant::Tuned, &image, model, &schedule, Progress::NONE)?;
//! assert_eq!(result.samples(), [0.25, 0.5, 0.25]);
//! assert!(diffuse::check(&result, &image, model, &schedule, Progress::NONE)?.passed());
//! # Ok::<(), warplab::Error>(())
//! ```

mod cpu;
mod example;
mod layout;
mod model;
mod plan;
mod reference;
mod schedule;
mod survey;

pub use example::example;
use gpu_kernels::diffuse as kernels;
use layout::Layout;
pub use layout::{MAX_CHANNELS, MAX_SIDE};
#[doc(hidden)]
pub use model::EPSILONS;
pub use model::{Diffusivity, Model};
pub use reference::check;
#[doc(hidden)]
pub use reference::check_bytes;
pub use schedule::Schedule;
#[doc(hidden)]
pub use survey::Survey;

use crate::engine::samples::{Sample, as_floats};
use crate::engine::{holes, memory};
use crate::{Engine, Progress, Raster, Result, Variant};

/// `image` after the steps of `schedule`, which are the unit of `progress`.
pub fn run(
    engine: &Engine,
    variant: Variant,
    image: &Raster<f32>,
    model: Model,
    schedule: &Schedule,
    progress: Progress,
) -> Result<Raster<f32>> {
    let mut simulation = Simulation::new(engine, variant, image, model)?;
    simulation.advance(schedule, progress)?;
    simulation.image()
}

/// An image that stays on its engine while it diffuses.
pub struct Simulation {
    state: State,
    layout: Layout,
    model: Model,
    has_holes: bool,
}

enum State {
    Device(plan::Grids),
    Cpu(cpu::Grids),
}

impl Simulation {
    /// Puts `image` on `engine`. It may have up to [`MAX_CHANNELS`] channels, and sides of up to [`MAX_SIDE`].
    pub fn new(engine: &Engine, variant: Variant, image: &Raster<f32>, model: Model) -> Result<Self> {
        Self::of_samples(engine, variant, image, 1.0, model)
    }

    /// The same for samples as they are stored, of which the integer `white` stands for 1.
    #[doc(hidden)]
    pub fn of_samples<T: Sample>(
        engine: &Engine,
        variant: Variant,
        image: &Raster<T>,
        white: f32,
        model: Model,
    ) -> Result<Self> {
        let (layout, samples) = (Layout::of(image)?, image.samples());
        let state = match engine {
            Engine::Device(device) => {
                let spare = layout.packing(white).spare_bytes::<T>(samples.len());
                engine.ensure_memory(plan::bytes_for(layout, variant, model) + spare, &layout.subject())?;
                State::Device(plan::Grids::new(device, variant, model, layout, (samples, white))?)
            }
            Engine::Cpu => {
                engine.ensure_memory(2 * (samples.len() * size_of::<f32>()) as u128, &layout.subject())?;
                State::Cpu(cpu::Grids::new(layout, samples, white)?)
            }
        };
        Ok(Self { state, layout, model, has_holes: as_floats(samples).is_some_and(holes::any) })
    }

    /// Does the steps of `schedule`, which are the unit of `progress`.
    pub fn advance(&mut self, schedule: &Schedule, progress: Progress) -> Result<()> {
        match self.model.diffusivity() {
            Diffusivity::Linear | Diffusivity::One => self.advance_with::<kernels::One>(schedule, progress),
            Diffusivity::Huber => self.advance_with::<kernels::Huber>(schedule, progress),
            Diffusivity::Exp => self.advance_with::<kernels::Exp>(schedule, progress),
            Diffusivity::PeronaMalik => self.advance_with::<kernels::PeronaMalik>(schedule, progress),
        }
    }

    fn advance_with<G: kernels::Diffusivity>(&mut self, schedule: &Schedule, progress: Progress) -> Result<()> {
        let epsilon = self.model.epsilon();
        let mut steps = Steps {
            count: schedule.len(),
            constant: G::constant(epsilon) as f32,
            rates: &mut schedule.taus().map(|tau| (tau * G::factor(epsilon)) as f32),
        };
        match &mut self.state {
            State::Device(grids) if self.has_holes => grids.advance_around_holes::<G>(&mut steps, progress),
            State::Cpu(grids) if self.has_holes => grids.advance_around_holes::<G>(&mut steps, progress),
            State::Device(grids) => grids.advance::<G>(&mut steps, progress),
            State::Cpu(grids) => grids.advance::<G>(&mut steps, progress),
        }
    }

    /// A copy of the image.
    pub fn image(&self) -> Result<Raster<f32>> {
        self.samples(1.0)
    }

    /// The same in samples of which the integer `white` stands for 1.
    #[doc(hidden)]
    pub fn samples<T: Sample>(&self, white: f32) -> Result<Raster<T>> {
        let layout = self.layout;
        let mut samples = memory::zeroed(layout.samples(), &format!("a copy of {}", layout.subject()))?;
        match &self.state {
            State::Device(grids) => grids.download(&mut samples, white)?,
            State::Cpu(grids) => layout.packing(white).pack(&grids.current, &mut samples),
        }
        Raster::new(layout.width, layout.height, layout.channels, samples)
    }
}

/// A schedule and a model as the kernels take them.
struct Steps<'a> {
    count: u64,
    constant: f32,
    rates: &'a mut dyn Iterator<Item = f32>,
}

impl Steps<'_> {
    /// The rates of the next `count` steps, or of as many as are left, and then zeros.
    fn take<const N: usize>(&mut self, count: usize) -> [f32; N] {
        std::array::from_fn(|step| if step < count { self.rates.next().unwrap_or(0.0) } else { 0.0 })
    }
}
