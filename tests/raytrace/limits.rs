//! Scenes and settings that are refused, and those at the limits.

use warplab::raytrace::{self, MAX_LIGHTS, MAX_PLANES, MAX_SIDE, Scene, Settings, Tracer, Vec3};
use warplab::{Engine, Error, Progress, Variant};

use super::{UP, ball, render, sized, stage, variants, with};

test_on!([sim, cpu, gpu]: an_empty_scene_is_its_background, a_picture_too_large_for_memory_is_refused);

/// A way to spoil something, and words of the error that it must give.
type Spoiler<T> = (fn(&mut T), &'static str);

#[test]
fn a_bad_scene_is_refused_with_the_place_and_the_cause() {
    let cases: [Spoiler<Scene>; 19] = [
        (|scene| scene.camera.look_at = scene.camera.position, "camera: it looks at itself"),
        (|scene| scene.camera.position = scene.camera.look_at + UP, "camera: up = [0.0, 1.0, 0.0]"),
        (|scene| scene.camera.up = Vec3::ZERO, "camera: up"),
        (|scene| scene.camera.fov = 180.0, "camera: fov = 180.0"),
        (|scene| scene.camera.fov = f32::NAN, "camera: fov = NaN"),
        (|scene| scene.background.x = f32::INFINITY, "background = [inf"),
        (|scene| scene.lights[0].position.y = f32::NAN, "lights[0]: position"),
        (|scene| scene.lights = vec![scene.lights[0]; MAX_LIGHTS + 1], "257 lights; the limit is 256"),
        (|scene| scene.planes = vec![scene.planes[0]; MAX_PLANES + 1], "65 planes; the limit is 64"),
        (|scene| scene.materials[2].scatter = 1.5, "materials[2]: scatter = 1.5 is out of range; use 0 to 1"),
        (|scene| scene.materials[0].shininess = -1.0, "materials[0]: shininess"),
        (|scene| scene.spheres[3].radius = 0.0, "spheres[3]: radius = 0.0"),
        (|scene| scene.spheres[0].center.z = 1e30, "spheres[0]: center"),
        (|scene| scene.spheres[1].material = 99, "spheres[1]: there is no material 99"),
        (|scene| scene.planes[0].normal = Vec3::ZERO, "planes[0]: its normal is zero"),
        (|scene| scene.meshes[0].positions[4].x = f32::NAN, "meshes[0]: positions[4]"),
        (|scene| scene.meshes[0].triangles[5].corners[2] = 15, "triangles[5]: there is no position 15; there are 15"),
        (|scene| scene.meshes[0].normals.clear(), "triangles[0]: there is no normal 0"),
        (|scene| scene.meshes[0].triangles[1].material = u32::MAX, "triangles[1]: there is no material"),
    ];
    for (spoil, words) in cases {
        let scene = with(with(raytrace::example(), |scene| scene.meshes.push(ball(UP, 1.0, 2, 0))), spoil);
        let error = Tracer::new(&Engine::Cpu, Variant::Tuned, &scene).err().expect(words).to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn bad_settings_are_refused_by_the_tracer_and_the_check() {
    let cases: [Spoiler<Settings>; 7] = [
        (|settings| settings.size = [0, 4], "size = 0x4"),
        (|settings| settings.size = [1, MAX_SIDE + 1], "8388608 pixels a side"),
        (|settings| settings.samples = 0, "samples = 0"),
        (|settings| settings.depth = 65, "depth = 65"),
        (|settings| settings.scatter = Some(-0.1), "scatter = -0.1"),
        (|settings| settings.scatter = Some(f32::NAN), "scatter = NaN"),
        (|settings| settings.threshold = f32::NAN, "threshold = NaN"),
    ];
    let scene = raytrace::example();
    let image = render(&Engine::Cpu, Variant::Tuned, &scene, &sized(1, 1)).0;
    for (spoil, words) in cases {
        let (mut tracer, settings) =
            (Tracer::new(&Engine::Cpu, Variant::Tuned, &scene).unwrap(), with(sized(1, 1), spoil));
        let rendering = tracer.render(&scene.camera, &settings, Progress::NONE).unwrap_err();
        let checking = raytrace::check(&image, &scene, &settings, Progress::NONE).unwrap_err();
        assert!(rendering.to_string().contains(words) && checking.to_string().contains(words), "{rendering}");
    }
}

fn an_empty_scene_is_its_background(engine: &Engine) {
    let scene = with(stage([0.0, 0.0, 1.0], 40.0), |scene| scene.background = UP);
    for &variant in variants(engine) {
        let (image, rays) = render(engine, variant, &scene, &sized(2, 1));
        assert_eq!((image.samples(), rays.notable), (&[0.0, 1.0, 0.0, 0.0, 1.0, 0.0][..], 0));
    }
}

fn a_picture_too_large_for_memory_is_refused(engine: &Engine) {
    let scene = raytrace::example();
    let mut tracer = Tracer::new(engine, Variant::Tuned, &scene).unwrap();
    let mut render = |settings| tracer.render(&scene.camera, &settings, Progress::NONE);
    assert!(matches!(render(sized(MAX_SIDE, MAX_SIDE)), Err(Error::Memory(_))));
    assert_eq!(render(sized(1, 1)).unwrap().notable, 1);
}
