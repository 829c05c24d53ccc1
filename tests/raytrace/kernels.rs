//! The kernels and the CPU path against the reference, and the check itself.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use warplab::raytrace::{self, Camera, Plane, Scene, Settings, Tracer, Vec3};
use warplab::{Engine, Error, Progress, Raster, Variant};

use super::{UP, WHITE, agreement, assert_matches_reference, ball, lamp, render, sheet, sized, stage, variants, with};

test_on!([sim, cpu, gpu]:
    spheres_match_the_reference,
    meshes_match_the_reference,
    every_setting_matches_the_reference,
    odd_sizes_match_the_reference,
    a_scene_of_any_scale_matches_the_reference,
    a_tracer_gives_the_same_bits_after_other_pictures,
    progress_counts_samples_and_can_stop_the_work,
);
test_on!([cpu, gpu]: a_picture_of_two_million_rows_matches_the_reference);
test_on!([gpu]: a_picture_of_several_batches_matches_the_cpu_and_itself);

/// The simulator gets a small picture.
fn usual(engine: &Engine) -> Settings {
    if engine.is_simulator() { sized(24, 13) } else { sized(64, 37) }
}

/// The example with a smooth and a faceted ball of triangles in place of two spheres.
fn with_meshes() -> Scene {
    let mut scene = raytrace::example();
    scene.meshes = scene.spheres.drain(..2).map(|old| ball(old.center, old.radius, 9, old.material)).collect();
    scene.meshes[0].triangles.iter_mut().for_each(|triangle| triangle.normals = None);
    scene
}

fn spheres_match_the_reference(engine: &Engine) {
    assert_matches_reference(engine, &raytrace::example(), &usual(engine));
}

fn meshes_match_the_reference(engine: &Engine) {
    assert_matches_reference(engine, &with_meshes(), &usual(engine));
}

fn every_setting_matches_the_reference(engine: &Engine) {
    let changes: [fn(&mut Settings); 7] = [
        |settings| settings.depth = 0,
        |settings| settings.depth = 1,
        |settings| (settings.depth, settings.scatter) = (9, Some(0.0)),
        |settings| settings.scatter = Some(1.0),
        |settings| settings.threshold = 0.5,
        |settings| (settings.samples, settings.scatter) = (7, Some(0.0)),
        |settings| (settings.samples, settings.depth) = (2, 1),
    ];
    for change in changes {
        assert_matches_reference(engine, &raytrace::example(), &with(sized(13, 7), change));
    }
}

fn odd_sizes_match_the_reference(engine: &Engine) {
    for (width, height) in [(1, 1), (1, 33), (33, 1), (8, 4), (9, 5), (7, 3)] {
        assert_matches_reference(engine, &raytrace::example(), &sized(width, height));
    }
}

fn a_picture_of_two_million_rows_matches_the_reference(engine: &Engine) {
    let (scene, settings) = (raytrace::example(), with(sized(3, 2_100_000), |settings| settings.depth = 0));
    assert_matches_reference(engine, &scene, &settings);
}

fn a_scene_of_any_scale_matches_the_reference(engine: &Engine) {
    for scale in [1e-30, 1e-9, 1e-3, 1e4, 1e10] {
        let mut scene = with_meshes();
        let camera = [&mut scene.camera.position, &mut scene.camera.look_at];
        let lights = scene.lights.iter_mut().map(|light| &mut light.position);
        let corners = scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.positions);
        camera.into_iter().chain(lights).chain(corners).for_each(|point| *point = *point * scale);
        for sphere in &mut scene.spheres {
            (sphere.center, sphere.radius) = (sphere.center * scale, sphere.radius * scale);
        }
        assert_matches_reference(engine, &scene, &with(usual(engine), |settings| settings.scatter = Some(0.0)));
    }
}

fn a_tracer_gives_the_same_bits_after_other_pictures(engine: &Engine) {
    let (scene, settings) = (raytrace::example(), sized(12, 7));
    let other = Camera { position: Vec3::new(4.0, 3.0, -5.0), ..scene.camera };
    for &variant in variants(engine) {
        let mut tracer = Tracer::new(engine, variant, &scene).unwrap();
        let mut take = |camera: &Camera, settings: &Settings| {
            let rays = tracer.render(camera, settings, Progress::NONE).unwrap();
            (tracer.image().unwrap(), rays)
        };
        let first = take(&scene.camera, &settings);
        for settings in [settings, sized(5, 9)] {
            let moved = with(scene.clone(), |scene| scene.camera = other);
            assert!(agreement(&moved, &settings, &take(&other, &settings).0).passed());
        }
        assert_eq!(take(&scene.camera, &settings), first);
    }
}

fn a_picture_of_several_batches_matches_the_cpu_and_itself(engine: &Engine) {
    // Only the balls scatter, which keeps the CPU's part short.
    let (scene, settings) = (with(with_meshes(), |scene| scene.materials[0].scatter = 0.0), sized(3001, 801));
    let (image, rays) = render(engine, Variant::Tuned, &scene, &settings);
    assert!(render(engine, Variant::Tuned, &scene, &settings) == (image.clone(), rays));
    let (expected, expected_rays) = render(&Engine::Cpu, Variant::Tuned, &scene, &settings);
    let close = image.samples().iter().zip(expected.samples()).filter(|(a, b)| (*a - *b).abs() <= 0.02).count();
    assert!(image.samples().len() - close < 1000, "{close} of {} are close", image.samples().len());
    assert!(rays.notable.abs_diff(expected_rays.notable) < 100, "{rays:?} and {expected_rays:?}");
}

#[test]
fn batches_on_the_simulator_join_up() {
    // Depth makes a batch small, and costs nothing where the reflections see only sky.
    let mut scene = with(stage([0.0, 3.0, 1.0], 40.0), |scene| scene.materials = raytrace::example().materials);
    (scene.background, scene.lights) = (UP, raytrace::example().lights);
    scene.planes.push(Plane { point: Vec3::ZERO, normal: UP, material: 0 });
    let settings = with(sized(35, 14), |settings| settings.depth = 64);
    let batches = AtomicU64::new(0);
    let count = |_| {
        batches.fetch_add(1, Ordering::Relaxed);
        ControlFlow::Continue(())
    };
    for variant in [Variant::Tuned, Variant::Textbook] {
        let mut tracer = Tracer::new(&Engine::simulator(), variant, &scene).unwrap();
        let rays = tracer.render(&scene.camera, &settings, Progress::new(&count)).unwrap();
        assert!(batches.swap(0, Ordering::Relaxed) > 2);
        assert_eq!(rays.notable, 35 * 14);
        let found = agreement(&scene, &settings, &tracer.image().unwrap()).to_string();
        assert!(found.contains("; 0 of 490 pixels"), "{found}");
    }
}

fn progress_counts_samples_and_can_stop_the_work(engine: &Engine) {
    let (scene, settings) =
        (raytrace::example(), with(sized(19, 9), |settings| (settings.samples, settings.depth) = (3, 0)));
    let done = AtomicU64::new(0);
    let count = |work| {
        done.fetch_add(work, Ordering::Relaxed);
        ControlFlow::Continue(())
    };
    for &variant in variants(engine) {
        let mut tracer = Tracer::new(engine, variant, &scene).unwrap();
        tracer.render(&scene.camera, &settings, Progress::new(&count)).unwrap();
        assert_eq!(done.swap(0, Ordering::Relaxed), 19 * 9 * 3);
        raytrace::check(&tracer.image().unwrap(), &scene, &settings, Progress::new(&count)).unwrap();
        assert_eq!(done.swap(0, Ordering::Relaxed), settings.work());

        let stopped = tracer.render(&scene.camera, &settings, Progress::new(&|_| ControlFlow::Break(())));
        assert!(matches!(stopped, Err(Error::Cancelled)));
        assert!(tracer.image().is_err(), "half a picture is no picture");
    }
}

#[test]
fn the_check_fails_on_a_picture_that_is_slightly_dark_or_lacks_a_row() {
    let (scene, settings) = (raytrace::example(), with(sized(80, 45), |settings| settings.scatter = Some(0.0)));
    let image = render(&Engine::Cpu, Variant::Tuned, &scene, &settings).0;
    assert!(agreement(&scene, &settings, &image).passed());
    for factor in [0.0, 0.97, 0.99, 0.995, 1.005, 1.01] {
        let check = agreement(&scene, &settings, &image.map(|sample| sample * factor));
        assert!(!check.passed() && check.to_string().contains("precision is not the likely"), "{factor}: {check}");
    }
    let cut = agreement(&scene, &settings, &with(image, |image| image.samples_mut()[44 * 80 * 3..].fill(0.0)));
    assert!(!cut.passed() && cut.place[1] == 44, "{cut}");
    assert!(!agreement(&scene, &sized(1, 1), &Raster::new(1, 1, 3, vec![0.0; 3]).unwrap()).passed());
}

#[test]
fn the_check_finds_one_pixel_that_is_off_by_a_hundredth_of_the_range_even_under_a_glare() {
    for glare in [0.0, 100.0] {
        let mut scene = raytrace::example();
        scene.background += WHITE * glare;
        scene.materials.iter_mut().for_each(|material| material.emission += WHITE * glare);
        let settings = with(sized(80, 45), |settings| settings.depth = 0);
        let mut image = render(&Engine::Cpu, Variant::Tuned, &scene, &settings).0;
        assert!(agreement(&scene, &settings, &image).passed());
        let values = || image.samples().iter().copied();
        let range = values().fold(0.0, f32::max) - values().fold(f32::MAX, f32::min);
        assert!(!agreement(&scene, &settings, &image.map(|sample| sample + 0.01 * range)).passed());
        // The least that counts under the glare is a ten-thousandth of it.
        image.samples_mut()[3 * (80 * 44 + 2)] += 0.01 * range.max(0.02 * glare);
        let check = agreement(&scene, &settings, &image);
        assert!(!check.passed() && check.to_string().contains("No edge is near 1 "), "{check}");
    }
}

#[test]
fn the_check_blames_precision_where_two_surfaces_coincide() {
    let mut scene = with(stage([0.3, 2.0, 2.0], 30.0), |scene| scene.materials = vec![lamp(WHITE), lamp(UP)]);
    let normal = Vec3::new(0.25, 1.0, 0.5);
    scene.planes.push(Plane { point: Vec3::ZERO, normal, material: 0 });
    let corner = |x: f32, z: f32| (Vec3::new(x, -0.25 * x - 0.5 * z, z), normal);
    scene.meshes.push(sheet([1, 1], 1, |row, column| corner(8.0 * row as f32 - 4.0, 8.0 * column as f32 - 4.0)));
    let check = agreement(&scene, &sized(9, 9), &render(&Engine::Cpu, Variant::Tuned, &scene, &sized(9, 9)).0);
    assert!(!check.passed() && check.to_string().contains("precision is the likely cause"), "{check}");
}

#[test]
fn the_check_finds_a_nan_even_in_a_picture_that_it_samples() {
    let (scene, settings) = (raytrace::example(), with(sized(400, 300), |settings| settings.depth = 0));
    let mut image = render(&Engine::Cpu, Variant::Tuned, &scene, &settings).0;
    assert!(agreement(&scene, &settings, &image).to_string().contains(" of 16384 pixels compared"));
    image.samples_mut()[3 * (400 * 7 + 5) + 1] = f32::NAN;
    let spoilt = agreement(&scene, &settings, &image);
    assert!(!spoilt.passed() && spoilt.to_string().contains("diverged: it is not finite at (5, 7)"), "{spoilt}");
    assert!(raytrace::check(&image, &scene, &sized(300, 400), Progress::NONE).is_err());
}

#[test]
fn a_picture_is_srgb_and_marks_what_is_not_finite() {
    let image = Raster::new(3, 1, 3, vec![0.0, 0.5, 1.0, -1.0, 0.001, 7.0, 0.2, f32::NAN, 0.2]).unwrap();
    assert_eq!(raytrace::srgb(&image).samples(), [0, 188, 255, 0, 3, 255, 0, 255, 64]);
}
