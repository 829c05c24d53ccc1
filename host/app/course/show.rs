//! `warplab course show`: a student's kernels in their exercise, and the picture that they make.

use std::collections::BTreeMap;
use std::path::Path;

use image::imageops;
use serde::Deserialize;
use warplab_device::Device;
use warplab_exercises::engine::raster::NOT_FINITE;
use warplab_exercises::{Engine, Progress, Raster, Variant, cat_map, diffuse, heat};

use super::data::{Array, Data, Item, Numbers};
use super::exam::Answer;
use super::launch::Launch;
use super::student::Student;
use super::task::Task;
use super::verdict::Stage;
use crate::cli::console;
use crate::cli::failure::{Failure, Outcome, usage};
use crate::cli::files::Sink;
use crate::cli::guard::Guard;
use crate::files::image::Image;
use crate::heat::init;
use crate::picture::{self, HeatMap, Picture, terminal};

/// The longest side of an input on the interpreter, and on a GPU.
const LONGEST: [u32; 2] = [256, 2048];

/// The `show` table of a task. With none, the picture is of the first checked array at the last size.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Show {
    input: Option<Input>,
    /// The array that takes the input, a channel at a time, and the one that is drawn.
    into: String,
    result: Option<String>,
    picture: Option<Style>,
    set: Numbers,
    data: BTreeMap<String, Item>,
    /// In place of the task's own.
    launch: Vec<Launch>,
    /// The tasks whose launches make up a round. The others are run from their solutions.
    tasks: Vec<String>,
    repeat: Option<u32>,
    /// Each array that is replaced by another between rounds.
    feed: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Heat,
    Photo,
    Cat,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Style {
    Map,
    Image,
}

pub fn run(student: &Student, task: &Task, file: Option<&Path>, output: Option<&Path>) -> Outcome {
    let (desk, show) = (&student.desk, &task.sheet.show);
    if file.is_some() && show.input.is_none() {
        return usage(format!("{} takes no input; leave the file out", task.name));
    }
    output.map_or(Ok(()), |output| Guard::new(file, None)?.admit("-o", output))?;
    let sink = Sink::open(output, None)?;

    // A wrong picture is worth seeing, but a kernel with a fault gives none, and could hang a GPU.
    let work = desk.work(task)?.map_err(|messages| refuse(format!("✗ {}: cannot be run\n{messages}", task.name)))?;
    let verdict = desk.exam(task, student.seed())?.judge(&work);
    match verdict.stage {
        Some(Stage::Compile | Stage::Safe) => return Err(refuse(verdict.to_string())),
        Some(Stage::Right) => {
            console::warn(format_args!("{0} is not right yet; `warplab course check {0}` says why", task.name))
        }
        _ => {}
    }
    let others: Vec<_> = show.tasks.iter().map(|name| desk.course.task(name)).collect::<Result<_, _>>()?;
    let solutions: Vec<_> = others
        .iter()
        .map(|other| (other.name != task.name).then(|| desk.solution(other)).transpose())
        .collect::<Outcome<_>>()?;
    let mut parts: Vec<_> =
        others.iter().zip(&solutions).map(|(task, solution)| (task, solution.as_ref().unwrap_or(&work))).collect();
    if parts.is_empty() {
        parts.push((task, &work));
    }

    let gpu = student.gpu()?.and_then(Engine::device).cloned();
    let input = show.input.map(|input| input.load(file, LONGEST[usize::from(gpu.is_some())])).transpose()?;
    let device = gpu.unwrap_or_else(|| Device::ptx(&[]));
    let (result, white) = render(&device, task, &parts, input.as_ref())?;

    let is_photo = show.input.is_some_and(|input| input != Input::Heat);
    let image = show.picture.map_or(is_photo, |style| style == Style::Image).then(|| as_image(&result, white));
    let map = || HeatMap::fit(&result);
    Ok(match (sink, image) {
        (Some(Sink::Numbers(output)), _) => output.save_numbers(&result),
        (Some(Sink::Picture(output)), image) => output.save_picture(&image.unwrap_or_else(|| map().draw(&result))),
        (_, None) if let [only] = result.samples() => console::show(&only.to_string()),
        (_, None) if !terminal::has_pixels() => console::show(map().show(&result).trim_end()),
        (_, image) => console::draw(&image.unwrap_or_else(|| map().draw(&result))),
    }?)
}

fn refuse(report: String) -> Failure {
    console::tell_lines(report);
    Failure::Checks(1)
}

/// Runs the rounds on each channel of `input`, and gives the result with the value that stands for white.
fn render(
    device: &Device,
    task: &Task,
    parts: &[(&Task, &Answer)],
    input: Option<&Raster<f64>>,
) -> Outcome<(Raster<f64>, f64)> {
    let (sheet, show) = (&task.sheet, &task.sheet.show);
    let items: BTreeMap<_, _> =
        parts.iter().flat_map(|(part, _)| part.sheet.data.clone()).chain(show.data.clone()).collect();
    let mut size: Numbers = sheet.sizes.last().into_iter().chain([&show.set]).flat_map(Clone::clone).collect();
    size.extend(
        input
            .iter()
            .flat_map(|input| [("w".to_owned(), input.width() as f64), ("h".to_owned(), input.height() as f64)]),
    );
    let start = Data::draw(&items, &size, &mut fastrand::Rng::with_seed(1)).map_err(|cause| task.error(cause))?;
    let name = show.result.as_ref().or(sheet.checked().next()).expect("a task checks something");
    let len = |name: &String| start.arrays.get(name).map(|array| array.values.len());
    let fits = len(name).is_some()
        && show.feed.iter().all(|(to, from)| len(to).is_some() && len(to) == len(from))
        && input.is_none_or(|input| len(&show.into) == Some(input.width() * input.height()));
    if !fits {
        return Err(task.error("`into`, `result` and `feed` of `show` must name arrays, of shapes that fit").into());
    }

    let (channels, mut planes) = (input.map_or(1, Raster::channels), Vec::<Array>::new());
    let white = if start.arrays[name].kind.is_float() { 1.0 } else { 255.0 };
    for channel in 0..channels {
        let mut data = start.clone();
        if let (Some(input), Some(array)) = (input, data.arrays.get_mut(&show.into)) {
            let scale = |&value: &f64| if array.kind.is_float() { value } else { (255.0 * value).round() };
            array.values = input.samples().iter().skip(channel).step_by(channels).map(scale).collect();
        }
        for round in 0..show.repeat.unwrap_or(1) {
            for (to, from) in show.feed.iter().filter(|_| round > 0) {
                let fed = data.arrays[from].clone();
                data.arrays.insert(to.clone(), fed);
            }
            for (part, answer) in parts {
                for launch in if show.launch.is_empty() { &part.sheet.launch } else { &show.launch } {
                    launch.run(device, &answer.program, &mut data, 0)?;
                }
            }
        }
        planes.extend(data.arrays.remove(name));
    }
    let (width, fields, len) = (planes[0].width(), planes[0].fields, planes[0].values.len());
    let samples = (0..len).flat_map(|index| planes.iter().map(move |plane| plane.values[index])).collect();
    Ok((Raster::new(width, len / fields / width, fields * channels, samples)?, white))
}

/// Three channels are colours, and of any other number the first is a grey.
fn as_image(result: &Raster<f64>, white: f64) -> Picture {
    Picture::from_fn(result.width() as u32, result.height() as u32, |x, y| {
        let pixel = result.pixel(x as usize, y as usize);
        let colour: [f64; 3] = pixel.try_into().unwrap_or([pixel[0]; 3]);
        let is_finite = colour.iter().all(|value| value.is_finite());
        image::Rgb(if is_finite { colour.map(|value| (255.0 * value / white).round() as u8) } else { NOT_FINITE })
    })
}

impl Input {
    /// The `file`, or else the exercise's example, with no side above `longest`. A picture's values are from 0 to 1.
    fn load(self, file: Option<&Path>, longest: u32) -> Outcome<Raster<f64>> {
        let mut picture: Picture = match (self, file) {
            (Self::Heat, _) => {
                let initial = file.map_or_else(|| Ok(heat::example()), |file| init::read(file, &heat::admit::<f32>))?;
                if initial.cells() > u64::from(2 * longest).pow(2) {
                    return usage(format!(
                        "the grid has more than {0}×{0} cells, the most that `show` takes here",
                        2 * longest
                    ));
                }
                return Ok(heat::run(&Engine::Cpu, Variant::Tuned, &initial, 0.0, 0, Progress::NONE)?);
            }
            (_, Some(file)) => Image::read(file)?.picture(),
            (Self::Photo, None) => Image::new(diffuse::example()).picture(),
            (Self::Cat, None) => picture::from_rgb(cat_map::example(200)?),
        };
        let (width, height) = picture.dimensions();
        if self == Self::Cat {
            let side = width.min(height);
            picture = imageops::crop_imm(&picture, (width - side) / 2, (height - side) / 2, side, side).to_image();
        }
        let shrink = picture.width().max(picture.height()).div_ceil(longest);
        if shrink > 1 {
            picture =
                imageops::thumbnail(&picture, picture.width().div_ceil(shrink), picture.height().div_ceil(shrink));
        }
        if file.is_some() && picture.dimensions() != (width, height) {
            console::tell(format_args!(
                "using {}×{} pixels in place of {width}×{height}",
                picture.width(),
                picture.height()
            ));
        }
        let samples = picture.iter().map(|&sample| f64::from(sample) / 255.0).collect();
        Ok(Raster::new(picture.width() as usize, picture.height() as usize, 3, samples)?)
    }
}
