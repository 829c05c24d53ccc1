//! Times a student's kernels on a GPU, beside the exercise's own or else the solution's.

use std::time::Duration;

use serde::Deserialize;
use warplab_exercises::diffuse::{self, Diffusivity, Model, Schedule};
use warplab_exercises::fractal::{Precision, Problem, Render, Set};
use warplab_exercises::{Engine, Progress, Raster, Result, Variant, cat_map, gaussian, heat};

use super::data::{Data, Numbers};
use super::exam::Answer;
use super::task::Task;
use super::verdict::Times;
use crate::cli::bench::random;
use crate::cli::failure::Outcome;

/// The least time of this many runs counts, after one to warm up.
const REPEATS: u32 = 2;
/// The tuned stencils do many steps in one launch, so all of ours are timed over this many, and divided by it.
const STEPS: u32 = 96;

/// The `gpu` table of a task.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timed {
    size: Numbers,
    beside: Option<Exercise>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Exercise {
    Heat,
    Linear,
    Huber,
    Gaussian,
    CatMap,
    Mandelbrot,
}

/// The inner error is the GPU's.
pub fn measure(
    gpu: &Engine,
    task: &Task,
    answer: &Answer,
    solution: impl FnOnce() -> Outcome<Answer>,
) -> Outcome<Result<Times>> {
    let times = |size, kernel_ms| Times { device: gpu.name(), size, kernel_ms };
    let Some(Timed { size, beside }) = &task.sheet.gpu else { return Ok(Ok(times(String::new(), Vec::new()))) };
    let data =
        Data::draw(&task.sheet.data, size, &mut fastrand::Rng::with_seed(1)).map_err(|cause| task.error(cause))?;
    let launches = |answer: &Answer| -> Result<Duration> {
        let (device, mut data) = (gpu.device().expect("it is a GPU"), data.clone());
        task.sheet.launch.iter().map(|launch| launch.run(device, &answer.program, &mut data, REPEATS)).sum()
    };
    let mut all = vec![("yours", launches(answer))];
    match beside {
        Some(exercise) => all.extend(
            [("textbook", Variant::Textbook), ("tuned", Variant::Tuned)]
                .map(|(name, variant)| (name, exercise.time(gpu, variant, &data.numbers))),
        ),
        None => all.push(("solution", launches(&solution()?))),
    }
    let all: Result<_> = all.into_iter().map(|(name, time)| Ok((name, time?.as_secs_f64() * 1e3))).collect();
    Ok(all.map(|all| times(data.describe(), all)))
}

impl Exercise {
    /// The same work as the task's launches do with these `numbers`.
    fn time(self, gpu: &Engine, variant: Variant, numbers: &Numbers) -> Result<Duration> {
        let number = |name: &str, default| numbers.get(name).copied().unwrap_or(default);
        let (width, none) = (number("w", 1.0) as usize, Progress::NONE);
        let height = number("h", width as f64) as usize;
        let least = |run: &mut dyn FnMut() -> Result<Duration>| {
            (0..=REPEATS).try_fold(Duration::MAX, |least, _| Ok(least.min(run()?)))
        };
        match self {
            Self::Heat => {
                let initial = heat::Initial::Dense(random(width, height, 1)?);
                let mut grid = heat::Simulation::<f32>::new(gpu, variant, &initial, number("c", 0.5))?;
                least(&mut || Ok(gpu.time(|| grid.advance(STEPS.into(), none))?.1 / STEPS))
            }
            Self::Linear | Self::Huber => {
                let diffusivity = if self == Self::Linear { Diffusivity::Linear } else { Diffusivity::Huber };
                let model = Model::new(diffusivity, number("epsilon", 0.1))?;
                let schedule = Schedule::steps(STEPS.into(), model.default_tau())?;
                let mut image = diffuse::Simulation::new(gpu, variant, &random(width, height, 1)?, model)?;
                least(&mut || Ok(gpu.time(|| image.advance(&schedule, none))?.1 / STEPS))
            }
            Self::Gaussian => {
                let image = random::<f32>(width, height, 1)?;
                least(&mut || {
                    let mut blur = gaussian::Blur::new(gpu, variant, &image, number("sigma", 1.0))?;
                    Ok(gpu.time(|| blur.run(none))?.1)
                })
            }
            Self::CatMap => {
                let image = Raster::new(width, width, 4, vec![0; 4 * width * width])?;
                let mut torus = cat_map::Simulation::new(gpu, variant, &image, cat_map::Matrix::CAT)?;
                least(&mut || Ok(gpu.time(|| torus.advance(number("steps", 1.0) as i64, none))?.1))
            }
            Self::Mandelbrot => {
                let (center, radius) = (["-0.75".parse()?, "0".parse()?], "1.5".parse()?);
                let (size, iterations) = ([width as u32, height as u32], number("limit", 1000.0) as u32);
                let problem = with!(Problem::new(Set::Mandelbrot), center, radius, size, iterations);
                least(&mut || {
                    let mut render = Render::new(gpu, variant, &problem, Precision::F32)?;
                    Ok(gpu.time(|| render.finish(none))?.1)
                })
            }
        }
    }
}
