//! `warplab gaussian`.

use image::ImageFormat::Png;

use crate::support::command::{Folder, Ran};
use crate::support::images::{frames, noise, row, values};

fn gaussian(folder: &Folder, arguments: &str) -> Ran {
    folder.run(&format!("warplab gaussian --device cpu {arguments}"))
}

#[test]
fn a_spike_becomes_the_normalised_weights_with_every_kernel() {
    let folder = Folder::with("in.npy", row(&[0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]));
    let weights =
        [-4, -3, -2, -1, 0, 1, 2, 3, 4].map(|x: i8| if x.abs() > 3 { 0.0 } else { (f32::from(x * x) / -2.0).exp() });
    let sum: f32 = weights.iter().sum();
    for device in ["cpu", "sim", "sim --kernel textbook"] {
        let arguments = format!("in.npy --sigma 1 --check --repeats 1 -o out.npy --device {device}");
        gaussian(&folder, &arguments).succeeds().prints("").says("check passed").says("time:");
        let result = values(&folder, "out.npy").into_samples();
        assert!(result.iter().zip(weights).all(|(got, weight)| (got - weight / sum).abs() < 1e-6), "{result:?}");
    }
}

#[test]
fn sigma_0_gives_the_input_back_in_gaussian_png() {
    let folder = Folder::with("in.png", noise(0, Png));
    gaussian(&folder, "in.png --sigma 0").succeeds();
    assert_eq!(values(&folder, "gaussian.png"), values(&folder, "in.png"));
}

#[test]
fn a_missing_or_impossible_sigma_is_wrong_usage() {
    let folder = Folder::with("in.png", noise(0, Png));
    for flags in ["", "--sigma -1", "--sigma nan", "--sigma 1e9", "--sigma wide"] {
        gaussian(&folder, &format!("in.png {flags}")).exits(2).says("--sigma");
    }
    assert_eq!(folder.names(), ["in.png"]);
}

#[test]
fn a_bad_input_leaves_the_output_as_it_was() {
    let folder = Folder::with("in.png", &noise(0, Png)[..60]);
    folder.write("out.png", "old");
    gaussian(&folder, "in.png --sigma 1 -o out.png").exits(1).says("in.png");
    assert_eq!((folder.read("out.png"), folder.names().len()), (b"old".into(), 2));
}

#[test]
fn an_animations_sigma_rises_evenly_from_0() {
    let folder = Folder::with("in.png", noise(0, Png));
    gaussian(&folder, "in.png --sigma 2 --frames 3 --check -o all.gif").succeeds();
    let stills = [0, 1, 2].map(|sigma| {
        gaussian(&folder, &format!("in.png --sigma {sigma} -o still.png")).succeeds();
        image::open(folder.path("still.png")).unwrap().into_rgba8()
    });
    assert_eq!(frames(&folder.read("all.gif")), stills);
}

#[test]
fn several_inputs_go_to_the_folder_gaussian() {
    let folder = Folder::with("a.png", noise(0, Png));
    folder.write("b.png", noise(1, Png));
    gaussian(&folder, "a.png b.png --sigma 2").succeeds();
    gaussian(&folder, "b.png --sigma 2").succeeds();
    assert_eq!(folder.read("gaussian/b.png"), folder.read("gaussian.png"));
    assert_eq!(values(&folder, "gaussian/a.png").width(), 13);
}
