//! An upload is computed on as the command does it, and only its display is stretched or cut.

use image::{DynamicImage, GenericImageView};
use serde_json::json;
use warplab::{Engine, Raster};
use warplab_app::files::Format;
use warplab_app::files::image::Image;
use warplab_app::files::npy::Samples;

use super::frames::{encoded, pattern};
use super::server::{Frame, Server};

/// Two flat halves with noise, from 0 to 1.
fn halves(width: usize, height: usize) -> Raster<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    let sample = |at: usize| if at % width < width / 2 { 0.1 } else { 0.7 } + 0.2 * random.f32();
    Raster::new(width, height, 1, (0..width * height).map(sample).collect()).unwrap()
}

fn file(samples: impl Into<Samples>, format: Format) -> Vec<u8> {
    Image::new(samples).ready(format).unwrap().into_bytes().unwrap().0
}

/// Twelve bits' worth of a dim scene, in sixteen.
fn dim() -> Vec<u8> {
    file(halves(40, 30).map(|&share| (300.0 + 400.0 * share) as u16), Format::Tiff)
}

fn with_a_hole() -> Vec<u8> {
    let mut floats = halves(40, 30).map(|&share| 5e4 * share);
    floats.samples_mut()[45] = f32::NAN;
    file(floats, Format::Tiff)
}

/// Uploads a file, and gives the start of a query for it.
fn opened(server: &Server, name: &str, bytes: &[u8]) -> String {
    server.folder.write(name, bytes);
    format!("file={}", server.upload(&format!("name={name}"), bytes))
}

/// Runs the frame's command on the original, and gives the frame and the download, which must be that command's file.
#[track_caller]
fn downloaded(server: &Server, query: &str) -> (Frame, Vec<u8>) {
    let (frame, download) = (server.frame(query), server.post(&format!("/result?{query}"), b"").bytes());
    let command = frame.header["command"].as_str().unwrap();
    server.folder.run(command).succeeds();
    assert!(server.folder.read(frame.header["output"].as_str().unwrap()) == download, "{command}");
    (frame, download)
}

fn the_download_is_the_commands_result_on_the_original(engine: &Engine) {
    let server = Server::start(engine.kind());
    let transparent = image::RgbaImage::from_fn(9, 12, |x, y| [200, 20 * y as u8, 0, 25 * x as u8].into());
    let stack: Vec<u8> = [b"P5 2 2 255 \x01\x02\x03\x04", b"P5 2 2 255 \x50\x40\x30\x20"].map(|it| *it).concat();
    for (name, bytes, more) in [
        ("dim.TIF", dim(), ""),
        ("float.tiff", with_a_hole(), "&rate=0.15"),
        ("wide.npy", file(halves(12, 9).map(|&share| 1e9 + f64::from(share)), Format::Npy), ""),
        ("grey.png", file(halves(12, 9).map(|&share| (255.0 * share) as u8), Format::Png), "&diffusivity=exp"),
        ("deep.png", encoded(DynamicImage::from(pattern(12, 9)).to_rgb16()), ""),
        ("transparent.png", encoded(transparent), ""),
        ("oversized.png", encoded(pattern(2100, 6)), ""),
        ("stack.pgm", stack, "&page=2"),
    ] {
        let file = opened(&server, name, &bytes);
        for (panel, strength) in [("diffuse", "epsilon=auto&steps=3"), ("cat-map", "steps=2")] {
            let (frame, download) = downloaded(&server, &format!("panel={panel}&{file}&{strength}{more}"));
            assert_eq!(frame.header["input"], name);
            assert_eq!(frame.header["output"], name.replace('.', &format!("-{panel}.")));
            assert!(download != bytes, "{panel} left {name} as it was");
        }
    }
}

test_on!([sim, cpu, gpu]: the_download_is_the_commands_result_on_the_original);

#[test]
fn the_automatic_strength_is_that_of_the_command_with_no_options_and_inside_the_sliders_range() {
    let server = Server::start("cpu");
    for (name, bytes) in [("dim.tif", dim()), ("float.tif", with_a_hole())] {
        let query = format!("panel=diffuse&epsilon=auto&steps=auto&{}", opened(&server, name, &bytes));
        let (frame, download) = downloaded(&server, &query);
        server.folder.run(&format!("warplab diffuse {name} --device cpu -o plain.tif")).succeeds();
        assert!(server.folder.read("plain.tif") == download && download != bytes);
        let facts = &frame.header["facts"];
        let rising = [&facts["epsilons"][0], &facts["epsilon"], &facts["epsilons"][1]].map(|it| it.as_f64().unwrap());
        assert!(rising.is_sorted() && rising[2] / rising[0] < 1e5, "{facts}");
    }
}

#[test]
fn a_dim_image_is_stretched_for_the_eye_and_a_hole_does_not_spread() {
    let server = Server::start("cpu");
    for (bytes, holes) in [(dim(), 0), (with_a_hole(), 1)] {
        let file = opened(&server, "in.tif", &bytes);
        for query in ["panel=diffuse&epsilon=auto&steps=auto", "panel=cat-map&steps=0"] {
            let frame = server.frame(&format!("{query}&{file}"));
            let [left, right] = [3, 26].map(|x| frame.picture.get_pixel(x, 20)[0]);
            assert!(left < 70 && right > 185, "{query}: {left} and {right}");
            let green = frame.picture.pixels().filter(|pixel| pixel[0] != pixel[1]).count();
            assert!(green == holes && frame.header["facts"]["diverged"] != true, "{query}");
        }
    }
}

#[test]
fn a_large_images_preview_is_a_part_of_the_result_at_full_scale() {
    let server = Server::start("cpu");
    for (query, size, corner) in [("diffuse&steps=9", [2100, 9], [700, 0]), ("cat-map&steps=3", [2050; 2], [700, 1282])]
    {
        let bytes = file(halves(size[0], size[1]).map(|&share| (255.0 * share) as u8), Format::Pgm);
        let query = format!("panel={query}&left=700&top=9999&{}", opened(&server, "large.pgm", &bytes));
        let (frame, download) = downloaded(&server, &query);
        let (whole, (width, height)) = (image::load_from_memory(&download).unwrap(), frame.picture.dimensions());
        assert_eq!((whole.width() as usize, width), (size[0], 1024));
        assert!(whole.crop_imm(corner[0], corner[1], width, height).into_rgb8() == frame.picture, "{query}");
        assert_eq!(frame.header["facts"]["image"]["part"]["origin"], json!(corner));
        assert_eq!(whole.dimensions().1 as usize, size[1]);
    }
}

#[test]
fn the_simulator_takes_no_more_than_of_the_examples_and_leaves_the_whole_to_the_cpu() {
    let server = Server::start("cpu");
    let file = opened(&server, "in.pgm", &file(halves(400, 300).map(|&share| (255.0 * share) as u8), Format::Pgm));
    for (panel, size) in [("diffuse", (224, 160)), ("cat-map", (250, 250))] {
        let (frame, _) = downloaded(&server, &format!("panel={panel}&steps=1&kernel=textbook&{file}"));
        assert!(frame.picture.dimensions() == size && frame.header["device"] == "sim");
        assert!(frame.header["command"].as_str().unwrap().contains("--device cpu -o"));
    }
}
