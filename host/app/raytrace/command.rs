//! `warplab raytrace`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use warplab_exercises::engine::memory;
use warplab_exercises::raytrace::{self, Scene, Settings, Tracer};
use warplab_exercises::{Engine, Progress, Result, Variant};

use super::parameters::{Kernel, Parameters};
use super::scene;
use super::shots::{self, Shot};
use crate::cli::console;
use crate::cli::exercise::Exercise;
use crate::cli::failure::{Outcome, despite_closed_pipe, usage};
use crate::cli::files::Sink;
use crate::cli::guard::Guard;
use crate::cli::options::Options;
use crate::cli::session::Session;
use crate::files::Format;
use crate::picture::from_rgb;
use crate::picture::{side_by_side, side_by_side_size};

const DEFAULT_OUTPUT: &str = "raytrace.png";

pub fn run(parameters: Parameters, mut options: Options<Kernel>) -> Outcome {
    let (settings, Parameters { file, scatter, view, .. }) = (parameters.settings(), parameters);
    let size = settings.size;
    settings.validate()?;
    let is_default = options.output.is_none() && !options.show && options.frames.is_none();
    if is_default {
        options.output = Some(DEFAULT_OUTPUT.into());
    }
    let mut sink = open_sink(&options, size, scatter.len())?;
    let (output, report) = (options.output.clone(), options.report.clone());
    let (mut session, mut scene) =
        Session::start(options, || load(file.as_deref(), output.as_deref(), report.as_deref()))?;
    // The tracer's coordinates are centred on the scene's own camera.
    scene.set_pose(view.applied_to(scene.pose())?);
    let shots = shots::list(scene.pose(), settings, &scatter, session.options.frames);

    // A pixel is held as f32 and as sRGB, and that of a panel twice more: alone, and in the row.
    memory::ensure(u128::from(size[0]) * u128::from(size[1]) * (15 + 6 * scatter.len() as u128), "the picture")?;
    let work = settings.work().saturating_mul(shots.len() as u64);
    let mut tracer = Tracer::new(&session.engine, session.kernel.variant(), &scene)?;
    let quicker = "--device cpu is far quicker, and --size 32x18 checks the same kernels";

    let (mut counts, mut panels) = ([0; 3], Vec::new());
    session.with_progress("raytrace", work, quicker, |progress| {
        shots.iter().try_for_each(|Shot { camera, settings }| {
            let rays = tracer.render_from(*camera, settings, progress)?;
            counts = [counts[0] + rays.notable, counts[1] + rays.child_grids, counts[2] + rays.child_rays];
            match (&mut sink, settings.scatter) {
                (Some(Sink::Frames(animation, _)), _) => animation.push(&from_rgb(raytrace::srgb(&tracer.image()?)))?,
                (_, Some(value)) if shots.len() > 1 => {
                    panels.push((format!("scatter {value}"), from_rgb(raytrace::srgb(&tracer.image()?))));
                }
                _ => {}
            }
            Result::<()>::Ok(())
        })
    })?;
    let image = tracer.image()?;
    drop(tracer);
    if !image.samples().iter().all(|sample| sample.is_finite()) {
        console::warn("the run diverged: some colours are no longer finite; use smaller numbers in the scene");
    }

    let picture = || if panels.is_empty() { from_rgb(raytrace::srgb(&image)) } else { side_by_side(&panels) };
    let written = match sink {
        Some(Sink::Numbers(output)) => output.save_numbers(&image),
        Some(Sink::Picture(output)) => output.save_picture(&picture()),
        Some(Sink::Frames(animation, _)) => animation.finish(),
        None => Ok(()),
    };
    despite_closed_pipe(written)?;
    if is_default {
        session.console.note(format_args!("wrote {DEFAULT_OUTPUT}"));
    }
    let [notable, grids, children] = counts;
    for (name, count) in [("notable rays", notable), ("child grids", grids), ("child rays", children)] {
        session.print(format_args!("{name}: {count}"))?;
    }
    if session.options.show {
        session.show(&picture())?;
    }
    let Shot { camera, settings } = shots[shots.len() - 1];
    scene.set_pose(camera);
    session.check(settings.work(), |progress| raytrace::check(&image, &scene, &settings, progress))?;
    session.finish(Parameters::NAME, |engine, kernel| timed(engine, kernel.variant(), &scene, &settings))
}

/// Refuses now what could not be written after the run.
fn open_sink(options: &Options<Kernel>, size: [u32; 2], panels: usize) -> Outcome<Option<Sink>> {
    let format = options.output.as_ref().map(Format::of).transpose()?;
    if format == Some(Format::Csv) {
        return usage("CSV holds one channel, but a picture has three; use .npy");
    }
    if panels > 1 && (options.frames.is_some() || format == Some(Format::Npy)) {
        return usage("several values of --scatter make one still picture; give one value, or use -o FILE.png");
    }
    let [width, height] = if panels > 1 { side_by_side_size(panels, size) } else { size };
    format.map(|format| format.check_size(width, height)).transpose()?;
    Sink::open(options.output.as_deref(), options.frames)
}

/// The scene in `file` or else the example, unless an output would replace a part of it.
fn load(file: Option<&Path>, output: Option<&Path>, report: Option<&Path>) -> Outcome<Scene> {
    let loaded = file.map(scene::read).transpose()?;
    let named = loaded.iter().flat_map(|loaded| &loaded.files).map(PathBuf::as_path);
    let mut guard = Guard::new(named.chain(file), report)?;
    output.map_or(Ok(()), |output| guard.admit("-o", output))?;
    let Some(loaded) = loaded else { return Ok(raytrace::example()) };
    loaded.warnings.iter().for_each(console::warn);
    Ok(loaded.scene)
}

/// Runs from the start, and gives the time of the rendering.
fn timed(engine: &Engine, variant: Variant, scene: &Scene, settings: &Settings) -> Result<Duration> {
    let mut tracer = Tracer::new(engine, variant, scene)?;
    let (_, time) = engine.time(|| tracer.render(&scene.camera, settings, Progress::NONE))?;
    tracer.image().map(|_| time)
}
