//! An output replaces an input only if `-o` names it, and the result is finite and holds all that the input did.

use std::fs::{self, File};
use std::io::Cursor;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use image::{ImageFormat, Rgb, RgbImage};
use tiff::encoder::{TiffEncoder, TiffValue, colortype};
use tiff::tags::Tag;
use warplab::Raster;
use warplab_app::files::image::Image;
use warplab_app::files::npy::Samples;
use warplab_app::files::{Format, Output};

use crate::support::command::Folder;
use crate::support::images::row;

/// A square picture, as another program saves it.
fn square(format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_fn(4, 4, |x, y| Rgb([60 * x as u8, 70 * y as u8, 9])).write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A 2×2 grid in the format of `name`.
fn grid<T>(name: &str, values: [T; 4]) -> Vec<u8>
where
    Samples: From<Raster<T>>,
{
    let (folder, image) = (Folder::new(), Image::new(Raster::new(2, 2, 1, Vec::from(values)).unwrap()));
    image.write(Output::create(folder.path(name)).unwrap(), Format::of(name).unwrap()).unwrap();
    folder.read(name)
}

fn png_with(change: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 2);
    change(&mut encoder);
    encoder.write_header().unwrap().write_image_data(&[0, 1, 1, 1]).unwrap();
    file
}

fn tiff_with(tag: Tag, value: impl TiffValue) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut page = encoder.new_image::<colortype::Gray8>(2, 2).unwrap();
    page.encoder().write_tag(tag, value).unwrap();
    page.write_data(&[1, 2, 3, 4]).unwrap();
    file.into_inner()
}

#[track_caller]
fn assert_kept(command: &str, name: &str, content: &[u8], code: i32, cause: &str) {
    let folder = Folder::with(name, content);
    let ran = folder.run(&format!("warplab {command} {name} -o {name} --device cpu"));
    ran.exits(code).says(&format!("may not replace its input {name}")).says(cause);
    assert!(folder.read(name) == content && folder.names() == [name], "{command} {name}");
}

#[test]
fn a_result_that_is_not_finite_leaves_the_input() {
    assert_kept("heat -n999 -d99", "a.npy", &grid("a.npy", [1.0, 2.0, 3.0, 9.0f32]), 1, "not finite");
    let spike = row(&[&[0.0, 1.0].repeat(9)[..], &[3e38, -3e38]].concat());
    assert_kept("diffuse --diffusivity linear", "a.npy", &spike, 1, "not finite");
    assert_kept("diffuse --tau 9 -n3", "a.png", &square(ImageFormat::Png), 2, "unstable");
}

#[test]
fn a_result_with_fewer_digits_channels_or_pixels_leaves_the_input() {
    let (doubles, blur) = ([0.1, 0.2, 0.3, 0.4f64], "gaussian --sigma 1");
    for (command, name, content, cause) in [
        ("heat -n1 -d0.1 --precision f32", "a.npy", grid("a.npy", doubles), "fewer digits"),
        ("heat -n1 -d0.1 --precision f64", "a.npy", grid("a.npy", [1, 2, 3, i64::MAX]), "fewer digits"),
        ("heat -n1 -d0.1", "text.npy", b"3 3\n1 1 5 # hot\n".into(), "only a .npy"),
        ("heat -n1 -d0.1", "a.png", row(&[1.0]), "only a .npy"),
        ("heat -n1 -d0.1", "two.npy", row(&[1.0]).repeat(2), "after the first array"),
        (blur, "a.npy", grid("a.npy", doubles), "fewer digits"),
        (blur, "a.tif", grid("a.tif", doubles), "fewer digits"),
        (blur, "a.bmp", grid("a.png", [1, 2, 3, 4u16]), ".bmp"),
        ("gaussian --sigma 1 --gray", "a.png", square(ImageFormat::Png), "--gray"),
        ("cat-map 1 --strip", "a.png", square(ImageFormat::Png), "--strip"),
        ("cat-map 1 --crop", "a.npy", row(&[1.0, 2.0]), "--crop"),
    ] {
        assert_kept(command, name, &content, 2, cause);
    }
}

#[test]
fn a_lossy_format_or_a_part_that_would_not_be_written_leaves_the_input() {
    let mut bmp = square(ImageFormat::Bmp);
    bmp.extend(b"more");
    let mut webp = [&square(ImageFormat::WebP)[..], b"JUNK\x02\0\0\0<>"].concat();
    webp[4] += 10;
    let labels = png_with(|png| {
        png.set_color(png::ColorType::Indexed);
        png.set_palette(vec![0, 0, 0, 9, 8, 7]);
    });
    for (name, content, cause) in [
        ("a.jpg", square(ImageFormat::Jpeg), "lossy"),
        ("a.gif", square(ImageFormat::Gif), "palette"),
        ("a.png", labels, "palette"),
        ("a.png", [&square(ImageFormat::Png)[..], b"more"].concat(), "after the image"),
        ("a.bmp", bmp, "after the image"),
        ("a.webp", webp, "JUNK chunk"),
        ("a.tif", tiff_with(Tag::Unknown(34_412), "offsets"), "LSM tags"),
        ("a.pgm", b"P5\n# day 3\n1 1 255 a".into(), "comments"),
        ("a.pfm", b"Pf\n1 1\n-2.5\n\0\0\0\0".into(), "scale"),
        ("a.pam", b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 1\nMAXVAL 255\nTUPLTYPE HEIGHTS\nENDHDR\na".into(), "tuple type"),
    ] {
        for command in ["cat-map 1", "gaussian --sigma 1"] {
            assert_kept(command, name, &content, 2, cause);
        }
    }
}

#[test]
fn a_plain_file_of_each_lossless_format_is_shuffled_and_restored_in_place() {
    use ImageFormat::*;
    let pictures = [("a.png", Png), ("a.tif", Tiff), ("a.bmp", Bmp), ("a.webp", WebP), ("a.pam", Pnm)];
    let others = [("a.npy", grid("a.npy", [1, 2, 3, i64::MAX])), ("a.pgm", b"P5 2 2 255 a#cd".into())];
    for (name, content) in pictures.map(|(name, format)| (name, square(format))).into_iter().chain(others) {
        let folder = Folder::with(name, content);
        let samples = || Image::read(folder.path(name)).unwrap().samples;
        let before = samples();
        for steps in [1, -1] {
            let ran = folder.run(&format!("warplab cat-map {steps} {name} -o {name} --check --device cpu")).succeeds();
            assert_eq!(ran.stderr.matches("check passed").count(), 1);
            assert_eq!(samples() == before, steps == -1, "{name}");
        }
    }
}

#[test]
fn a_file_behind_stdin_or_stdout_is_guarded_like_any_other() {
    let folder = Folder::with("in.csv", "3,3\n1,1,5\n");
    folder.write("gaussian.png", square(ImageFormat::Png));
    folder.write("a.jpg", square(ImageFormat::Jpeg));
    folder.write("m.png", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.run("warplab mandelbrot --size 4x4 --device cpu").succeeds();
    let refused = |line: &str, name: &str, stdin: Stdio, stdout: Stdio| {
        let before = folder.read(name);
        let ran = folder.command(&format!("warplab {line} --device cpu")).stdin(stdin).stdout(stdout).output().unwrap();
        let stderr = String::from_utf8_lossy(&ran.stderr);
        assert!(ran.status.code() == Some(2) && stderr.contains(" input "), "{line}: {stderr}");
        assert_eq!(folder.read(name), before, "{line}");
    };
    for (line, name) in [
        ("heat -n1 -d0.1 - -o in.csv", "in.csv"),
        ("heat -n1 -d0.1 /dev/stdin --report in.csv", "in.csv"),
        ("gaussian --sigma 1 -", "gaussian.png"),
        ("diffuse - --compare-gaussian=gaussian.png", "gaussian.png"),
        ("cat-map 1 -o a.jpg", "a.jpg"),
        ("raytrace - --size 4x4 -o m.png", "m.png"),
        ("mandelbrot --location -", "mandelbrot.png"),
    ] {
        refused(line, name, File::open(folder.path(name)).unwrap().into(), Stdio::null());
    }
    let appended = File::options().append(true).open(folder.path("in.csv")).unwrap();
    refused("heat -n1 -d0.1 in.csv", "in.csv", Stdio::null(), appended.into());
}

#[test]
fn links_hide_neither_an_input_nor_another_output() {
    let folder = Folder::with("a.png", square(ImageFormat::Png));
    folder.write("b.png", square(ImageFormat::Png));
    let blur = |arguments: &str| folder.run(&format!("warplab gaussian --sigma 1 --device cpu {arguments}")).exits(2);
    fs::create_dir(folder.path("out")).unwrap();
    symlink("b.png", folder.path("out/a.png")).unwrap();
    blur("a.png b.png -o out").says("out/a.png (-o) and out/b.png (-o) are the same file");
    assert!(!folder.path("out/b.png").exists());
    fs::hard_link(folder.path("a.png"), folder.path("gaussian.png")).unwrap();
    blur("a.png").says("would replace the input a.png");
}
