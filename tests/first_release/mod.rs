//! What users of release 0.1.0 wrote and stored. That release made every file here, so none of them is ever remade.
//!
//! `tasks.md` is run by `cli/tasks.rs`, and `project/` by the stage `first_release` of `.ci/run`.

mod library;

use serde_json::Value;

use crate::support::command::Folder;

/// The largest difference between the samples of two pictures, and the mean difference.
fn difference(old: &[u8], new: &[u8]) -> (u8, f64) {
    let [old, new] = [old, new].map(|file| image::load_from_memory(file).unwrap().into_rgb8());
    assert_eq!(old.dimensions(), new.dimensions());
    let differences: Vec<_> = old.iter().zip(new.iter()).map(|(old, new)| old.abs_diff(*new)).collect();
    let sum: f64 = differences.iter().copied().map(f64::from).sum();
    (differences.into_iter().max().unwrap(), sum / old.len() as f64)
}

#[test]
fn its_locations_give_the_pictures_that_carry_them() {
    let pictures: [(&str, &[u8]); 2] =
        [("mandelbrot", include_bytes!("mandelbrot.png")), ("julia", include_bytes!("julia.png"))];
    for (command, old) in pictures {
        let folder = Folder::with("old.png", old);
        folder.run(&format!("warplab {command} --location old.png -o new.png --device cpu")).succeeds();
        assert_eq!(difference(old, &folder.read("new.png")).0, 0, "{command}");
    }
}

#[test]
fn its_scene_gives_its_picture() {
    let folder = Folder::with("scene.toml", include_str!("scene.toml"));
    folder.run("warplab raytrace scene.toml --size 32x18 -o new.png --device cpu").succeeds();
    let (most, mean) = difference(include_bytes!("scene.png"), &folder.read("new.png"));
    // The last bits of a ray may change, and one of a fan's 256 rays then hits something else.
    assert!(most <= 2 && mean < 0.05, "{most}, {mean}");
}

#[test]
fn a_report_has_every_field_of_its_report() {
    let folder = Folder::new();
    folder.run("warplab heat --example --device cpu --report new.json").succeeds();
    let [old, new]: [Value; 2] =
        [include_bytes!("report.json"), &folder.read("new.json")[..]].map(|file| serde_json::from_slice(file).unwrap());
    for (field, value) in old.as_object().unwrap() {
        match field.as_str() {
            "device_name" => assert!(new[field].is_string()),
            _ if value.is_f64() => assert!(new[field].is_f64(), "{field}"),
            _ => assert_eq!(new[field], *value, "{field}"),
        }
    }
}
