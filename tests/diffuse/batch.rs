//! Several images in one process.

use std::fs;

use image::ImageFormat::{Jpeg, Png};

use crate::support::command::{Folder, Ran};
use crate::support::images::{frames, noise, row, values};

fn diffuse(folder: &Folder, arguments: &str) -> Ran {
    folder.run(&format!("warplab diffuse --device cpu --steps 5 {arguments}"))
}

/// A folder whose folder `in` holds `0.png`, `1.png` and so on, each of another width.
fn album(count: u64) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("in")).unwrap();
    (0..count).for_each(|seed| folder.write(&format!("in/{seed}.png"), noise(seed, Png)));
    folder
}

fn names(folder: &Folder, name: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(name)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn assert_same_as_alone(device: &str, count: u64) {
    let folder = album(count);
    diffuse(&folder, &format!("in -o new/out --check --repeats 2 --device {device}"))
        .succeeds()
        .says("1.png: largest error")
        .says("median of 2");
    for name in names(&folder, "in") {
        diffuse(&folder, &format!("in/{name} -o alone.png --device {device}")).succeeds();
        assert_eq!(folder.read(&format!("new/out/{name}")), folder.read("alone.png"), "{name}");
    }
}

#[test]
fn each_file_of_a_batch_longer_than_its_queues_comes_out_as_it_would_alone() {
    assert_same_as_alone("cpu", 20);
}

#[test]
#[ignore = "needs a GPU"]
fn each_file_of_a_batch_comes_out_as_it_would_alone_on_the_gpu() {
    assert_same_as_alone("gpu", 3);
}

#[test]
fn bad_files_are_named_and_lose_none_of_the_others() {
    let folder = album(4);
    folder.write("in/0.png", &noise(0, Png)[..60]);
    folder.write("in/2.npy", row(&[0.0, f32::INFINITY]));
    fs::create_dir_all(folder.path("out/3.png")).unwrap();
    let ran = diffuse(&folder, "-q in missing.png -o out").exits(1);
    ran.says("0.png").says("2.npy").says("3.png").says("missing.png").says("4 of 6 files failed");
    assert_eq!(names(&folder, "out"), ["1.png", "2.png", "3.png"]);
    assert_eq!(values(&folder, "out/2.png").width(), 15);
}

#[test]
fn a_file_that_the_format_cannot_hold_is_named() {
    let folder = album(1);
    folder.write("in/wide.npy", row(&[0.0; 20_000]));
    diffuse(&folder, "in --format webp -o out").exits(1).says("wide.npy: ").says("1 of 2 files failed");
    assert_eq!(names(&folder, "out"), ["0.webp"]);
}

#[test]
fn outputs_keep_their_inputs_names_unless_a_format_is_chosen() {
    let folder = album(1);
    folder.write("in/a.b.JPG", noise(1, Jpeg));
    folder.write("in/._0.png", "a resource fork");
    folder.write("in/notes.txt", "no image");
    folder.write("scan.001", noise(2, Png));
    diffuse(&folder, "in scan.001").succeeds().says("notes.txt");
    assert_eq!(names(&folder, "diffuse"), ["0.png", "a.b.JPG", "scan.001.png"]);
    diffuse(&folder, "in scan.001 --format .NPY -o arrays").succeeds();
    assert_eq!(names(&folder, "arrays"), ["0.npy", "a.b.npy", "scan.001.npy"]);
    diffuse(&folder, "in/0.png --frames 3 -o films/").succeeds();
    assert_eq!(frames(&folder.read("films/0.gif")).len(), 3);
}

#[test]
fn a_batch_that_cannot_be_named_is_refused_before_any_work() {
    let folder = album(2);
    folder.write("0.png", noise(5, Png));
    folder.write("1.jpg", noise(5, Jpeg));
    for (arguments, cause) in [
        ("in 0.png -o out", "would both go to"),
        ("in 1.jpg --format tif -o out", "would both go to"),
        ("in -o out.png", "goes to a folder"),
        ("in --format xyz", "unknown extension"),
        ("in --format png --frames 2", "--format gif"),
        ("in --compare-gaussian=all.png", "one image"),
    ] {
        diffuse(&folder, arguments).exits(2).says(cause);
    }
    assert_eq!(folder.names(), ["0.png", "1.jpg", "in"]);
    fs::create_dir(folder.path("empty")).unwrap();
    diffuse(&folder, "empty -o out").exits(1).says("no file named like an image");
}

#[test]
fn a_batch_never_replaces_its_inputs() {
    let folder = album(2);
    for arguments in ["in -o in", "in/0.png in/1.png -o in/../in", "in/0.png -o in"] {
        diffuse(&folder, arguments).exits(2).says("would replace the input");
    }
    #[cfg(unix)]
    {
        fs::create_dir(folder.path("links")).unwrap();
        std::os::unix::fs::symlink("../in/0.png", folder.path("links/1.png")).unwrap();
        diffuse(&folder, "in -o links").exits(2).says("would replace the input in/0.png");
    }
    assert_eq!(folder.read("in/0.png"), noise(0, Png));
    diffuse(&folder, "in -o in --format bmp").succeeds();
    assert_eq!(names(&folder, "in"), ["0.bmp", "0.png", "1.bmp", "1.png"]);
}

#[test]
fn every_file_that_fails_its_check_is_named() {
    let ran = diffuse(&album(3), "in -o out --check --diffusivity linear --tau 99 --steps 99").exits(3);
    (0..3).fold(ran, |ran, seed| ran.says(&format!("check failed: in/{seed}.png"))).says("3 checks failed");
}

#[test]
#[cfg(unix)]
fn a_pipe_or_a_device_in_either_folder_is_never_opened() {
    let folder = album(1);
    let pipe = |name| Ran::from(std::process::Command::new("mkfifo").arg(folder.path(name)), b"").succeeds();
    pipe("in/pipe.png");
    std::os::unix::fs::symlink("/dev/null", folder.path("in/void.png")).unwrap();
    diffuse(&folder, "in -o out").succeeds().says("in/pipe.png and 1 more");
    assert_eq!(names(&folder, "out"), ["0.png"]);
    pipe("out/0.bmp");
    diffuse(&folder, "in -o out --format bmp").exits(2).says("out/0.bmp is a pipe");
}
