//! `warplab cat-map` as a user runs it.

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use warplab::{Raster, cat_map};
use warplab_app::files::image::Image;
use warplab_app::files::npy::Samples;
use warplab_app::files::{Format, Output};

use super::noise;
use super::pgm::piped;
use crate::support::command::Folder;

#[test]
fn every_type_of_sample_is_moved_whole_and_comes_back_through_a_pipe() {
    let bytes = noise(9, 3);
    let cases: [(&str, Samples); 6] = [
        ("in.png", bytes.clone().into()),
        ("in.ppm", bytes.map(|&byte| 251 * u16::from(byte)).into()),
        ("in.tif", bytes.map(|&byte| f32::from(byte) - 9.5).into()),
        ("in.npy", bytes.map(|&byte| i64::MIN + i64::from(byte)).into()),
        ("in.npy", bytes.map(|&byte| byte > 99).into()),
        ("in.npy", noise(9, 7).map(|&byte| byte as i8).into()),
    ];
    for (name, samples) in cases {
        let (folder, format) = (Folder::new(), Format::of(name).unwrap());
        Image::new(samples.clone()).write(Output::create(folder.path(name)).unwrap(), format).unwrap();
        let there = folder.run(&format!("warplab cat-map 5 {name} --device sim --check")).succeeds().stdout;
        assert_ne!(there, folder.read(name));
        folder.write("back", piped("-5", &there).succeeds().stdout);
        let back = Image::read(folder.path("back")).unwrap();
        assert_eq!((back.format(), back.samples), (format, samples));
    }
}

#[test]
fn crop_takes_the_centre_square() {
    assert!(piped("0 --crop", b"P5 4 2 255\nabcdefgh").succeeds().stdout.ends_with(b"\nbcfg"));
    assert!(piped("0 --crop", b"P5 2 5 255\nabcdefghij").succeeds().stdout.ends_with(b"\ncdef"));
}

#[test]
fn another_matrix_may_have_negative_entries() {
    assert!(piped("1 --matrix -1,0,0,1", b"P5 3 3 255\nabcdefghi").succeeds().stdout.ends_with(b"acbdfegih"));
}

#[test]
fn a_lossy_output_is_warned_of_and_a_lossy_input_becomes_png() {
    let folder = Folder::new();
    folder.run("warplab cat-map 1 --example --size 40 --device cpu -q -o out.jpg").succeeds().says("lossy");
    assert!(piped("-1", &folder.read("out.jpg")).succeeds().stdout.starts_with(b"\x89PNG"));
}

#[test]
fn only_the_tuned_kernel_takes_a_huge_k() {
    let run = |kernel| {
        let line = "warplab cat-map -1000000000000000000 --example --size 50 --device sim --check --kernel";
        Folder::new().run(&format!("{line} {kernel}"))
    };
    run("tuned").succeeds().says("check passed");
    for kernel in ["textbook", "per-step"] {
        run(kernel).exits(2).says("at most 1000000").says("--kernel tuned").prints("");
    }
}

#[test]
fn compare_counts_each_kernels_trips_through_memory() {
    let line = "warplab cat-map 7 --example --size 31 -o out.png --compare --device";
    let ran = Folder::new().run(&format!("{line} sim")).succeeds().prints("");
    let rows: Vec<_> = ran.stderr.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for start in ["per-step scattered 7 7 ", "textbook scattered 1 7 ", "tuned in runs 1 0 "] {
        assert!(rows.iter().any(|row| row.starts_with(start)), "{}", ran.stderr);
    }
    Folder::new().run(&format!("{line} cpu")).exits(2).says("--device sim");
}

#[test]
fn an_animation_of_a_period_dissolves_and_returns() {
    let folder = Folder::new();
    folder.run("warplab cat-map -7 --example --size 46 --frames 3 -o back.gif --device cpu --check").succeeds();
    folder.run("warplab cat-map 10 --example --size 55 --frames 11 -o out.gif --device cpu --check").succeeds();
    let frames = GifDecoder::new(std::io::Cursor::new(folder.read("out.gif"))).unwrap().into_frames();
    let is_cat = |frame: image::Frame| {
        let rgb = image::DynamicImage::from(frame.into_buffer()).into_rgb8().into_raw();
        Raster::new(55, 55, 3, rgb).unwrap() == cat_map::example(55).unwrap()
    };
    let cats: Vec<_> = frames.map(|frame| is_cat(frame.unwrap())).collect();
    assert_eq!(cats, (0..=10).map(|step| step % 10 == 0).collect::<Vec<_>>());
}

#[test]
fn the_period_stands_alone_on_a_line() {
    let folder = Folder::new();
    folder.run("warplab cat-map --period 1368 --check").succeeds().prints("36\n").says("check passed");
    folder.run("cuda-cat-map --period 4294967296").succeeds().prints("3221225472\n");
    folder.run("warplab cat-map --period 7 --matrix 0,1,1,0").succeeds().prints("2\n");
    for wrong in ["--period 0", "--period 4294967297", "3 --period 5", "--period 4 --matrix 2,0,0,1", ""] {
        folder.run(&format!("warplab cat-map {wrong}")).exits(2).prints("");
    }
}

#[test]
fn the_plots_numbers_are_the_periods() {
    let folder = Folder::new();
    folder.run("warplab cat-map --plot-periods 5 -o periods.csv").succeeds();
    assert_eq!(folder.read("periods.csv"), b"1\n3\n4\n3\n10\n");
}

#[test]
fn stdout_holds_the_image_or_something_else_but_never_both() {
    piped("1 --report -", b"P5 1 1 255\na").exits(2).says("-o FILE").prints("");
    assert!(!piped("1 --show", b"P5 1 1 255\na").succeeds().text().contains("P5"));
}

#[test]
fn bench_has_every_kernel_and_a_copy() {
    let table = Folder::new().run("warplab bench cat-map --device sim --repeats 1").succeeds().text();
    for part in ["per-step", "textbook", "tuned", "device-copy", "prime N, c = 0"] {
        assert!(table.contains(part), "{table}");
    }
}

#[test]
fn a_pgm_of_two_pictures_is_never_replaced_by_its_first() {
    let stack = b"P5 1 1 255 aP5 1 1 255 b";
    let folder = Folder::with("stack.pgm", stack);
    let run = |rest: &str| folder.run(&format!("warplab cat-map 1 stack.pgm --device cpu {rest}"));
    run("-o ./stack.pgm").exits(1).says("--page N");
    run("--page 1 -o ./stack.pgm").exits(2).says("may not replace its input");
    assert_eq!(folder.read("stack.pgm"), stack);
}
