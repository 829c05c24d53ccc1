//! Image files in and out.

mod damage;
mod formats;
mod integers;
#[cfg(unix)]
mod large;
mod metadata;
mod pages;
mod pnm;
mod real_files;
mod stacks;
mod tiffs;
mod working;

use std::fs;

use warplab::{Raster, Result};
use warplab_app::files::image::{Contents, Image, Reading, Working};
use warplab_app::files::{Format, Output, Source};

fn read(bytes: &[u8]) -> Result<Image> {
    Image::read_from(Source::from_bytes("in", bytes)?)
}

fn error(bytes: &[u8]) -> String {
    read(bytes).unwrap_err().to_string()
}

/// The file that `write` makes, and its notes in one string.
fn captured(write: impl FnOnce(Output) -> Result<Vec<String>>) -> (Vec<u8>, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let notes = write(Output::create(&path).unwrap()).unwrap();
    (fs::read(path).unwrap(), notes.join("\n"))
}

fn encoded(image: &Image, format: Format) -> Vec<u8> {
    captured(|output| image.write(output, format)).0
}

/// Reads what was written. A small array with five channels needs its axes named.
fn read_back(bytes: &[u8]) -> Image {
    read(bytes).unwrap_or_else(|error| {
        let reading = Reading { axes: "yxc".parse().ok(), ..Reading::default() };
        match Contents::open(Source::from_bytes("in", bytes).unwrap(), &reading) {
            Ok(Contents::Image(image)) => *image,
            _ => panic!("{error}"),
        }
    })
}

fn written(image: &Image, format: Format) -> (Image, String) {
    let (bytes, notes) = captured(|output| image.write(output, format));
    (read_back(&bytes), notes)
}

fn filtered(working: &Working, result: &Raster<f32>, format: Format) -> (Image, String) {
    let (bytes, notes) = captured(|output| working.write(result, output, format));
    (read_back(&bytes), notes)
}

/// What a filter of no steps writes.
fn unfiltered(image: &Image, format: Format) -> (Image, String) {
    let working = image.to_working(false).unwrap();
    filtered(&working, &working.pixels, format)
}

fn numbers(image: &Image) -> Vec<f64> {
    image.samples.clone().into_f64().unwrap().into_samples()
}

fn row<T>(channels: usize, samples: Vec<T>) -> Raster<T> {
    Raster::new(samples.len() / channels, 1, channels, samples).unwrap()
}

/// An image with these samples. Two or four channels end in alpha.
fn pam(width: usize, channels: usize, maxval: u16, samples: &[u16]) -> Image {
    let (height, alpha) = (samples.len() / width / channels, if matches!(channels, 2 | 4) { "_ALPHA" } else { "" });
    let size = format!("WIDTH {width}\nHEIGHT {height}\nDEPTH {channels}");
    let mut bytes = format!("P7\n{size}\nMAXVAL {maxval}\nTUPLTYPE ANY{alpha}\nENDHDR\n").into_bytes();
    bytes.extend(samples.iter().flat_map(|sample| sample.to_be_bytes().into_iter().skip(usize::from(maxval < 256))));
    read(&bytes).unwrap()
}

/// 11×5 pixels of noise.
fn noise(channels: usize, maxval: u16) -> Image {
    let mut random = fastrand::Rng::with_seed(1);
    pam(11, channels, maxval, &(0..55 * channels).map(|_| random.u16(..=maxval)).collect::<Vec<_>>())
}
