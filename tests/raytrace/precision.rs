//! A scene looks the same wherever it stands and whatever its size, and a smooth mesh has a smooth shadow.

use warplab::raytrace::{Camera, Light, Material, Scene, Settings, Sphere, Tracer, Vec3};
use warplab::{Engine, Progress, Raster, Variant};
use warplab_app::raytrace::scene;

use super::{UP, WHITE, agreement, ball, render, sized, stage, variants, with};
use crate::support::command::Folder;

test_on!([sim, cpu, gpu]:
    a_scene_file_looks_the_same_anywhere_and_at_any_scale,
    a_huge_sphere_or_triangle_looks_like_a_plane,
    a_long_lens_sees_as_well_from_any_distance,
    a_tracer_follows_a_camera_far_from_the_scenes_own,
    a_coarse_smooth_ball_is_lit_up_to_the_terminator,
);

/// A ball and a triangle over a glossy ground, whose lengths are times `scale` and whose places are moved by `shift`.
struct Still {
    shift: f64,
    scale: f64,
}

const HOME: Still = Still { shift: 0.0, scale: 1.0 };

impl Still {
    fn at(&self, point: [f64; 3]) -> [f64; 3] {
        point.map(|part| part * self.scale + self.shift)
    }

    fn plane(&self) -> String {
        format!("[[plane]]\npoint = {:?}\nnormal = [0, 0.96, 0.28]", self.at([0.0; 3]))
    }

    fn files(&self, ground: &str) -> Folder {
        let [camera, look_at, light, center] =
            [[0.1, 3.3, 5.2], [0.0, 0.7, 0.0], [4.1, 6.0, 1.3], [0.3, 1.1, 0.1]].map(|point| self.at(point));
        let text = format!(
            "background = [0.1, 0.15, 0.25]
            camera = {{ position = {camera:?}, look_at = {look_at:?} }}
            light = {{ position = {light:?}, color = [1, 1, 1] }}
            material.m = {{ color = [0.5, 0.4, 0.3], reflectivity = 0.5, scatter = 0.2 }}
            [[sphere]]\ncenter = {center:?}\nradius = {:?}\nmaterial = 'm'
            [[mesh]]\nfile = 'sail.obj'
            {ground}\nmaterial = 'm'",
            0.9 * self.scale,
        );
        let folder = Folder::with("s.toml", text);
        folder.write("sail.obj", triangle([[-2.9, 0.3, 0.1], [-1.1, 0.2, 0.7], [-1.7, 2.3, 0.0]].map(|p| self.at(p))));
        folder
    }
}

fn triangle(corners: [[f64; 3]; 3]) -> String {
    corners.map(|[x, y, z]| format!("v {x:e} {y:e} {z:e}\n")).concat() + "f 1 2 3"
}

fn read(folder: &Folder) -> Scene {
    scene::read(&folder.path("s.toml")).unwrap().scene
}

fn settings(engine: &Engine) -> Settings {
    if engine.is_simulator() { sized(12, 7) } else { sized(40, 24) }
}

/// The pictures of `scene` must pass its own check, and that of `model`.
#[track_caller]
fn assert_looks_like(engine: &Engine, scene: &Scene, model: &Scene, case: impl std::fmt::Debug) {
    for &variant in variants(engine) {
        let image = render(engine, variant, scene, &settings(engine)).0;
        for scene in [scene, model] {
            let check = agreement(scene, &settings(engine), &image);
            assert!(check.passed(), "{case:?}, {variant:?}: {check}");
        }
    }
}

fn a_scene_file_looks_the_same_anywhere_and_at_any_scale(engine: &Engine) {
    let model = read(&HOME.files(&HOME.plane()));
    for (shift, scale) in [(500_000.1, 1.0), (-1e10, 1.0), (1.0, 1e-9), (0.0, 1e-30), (0.0, 1e11)] {
        let still = Still { shift, scale };
        assert_looks_like(engine, &read(&still.files(&still.plane())), &model, (shift, scale));
    }
}

fn a_huge_sphere_or_triangle_looks_like_a_plane(engine: &Engine) {
    let model = read(&HOME.files(&HOME.plane()));
    for size in [6_000_000.3, 1e10] {
        let sphere = format!("[[sphere]]\ncenter = [0, {:?}, {:?}]\nradius = {size:?}", -0.96 * size, -0.28 * size);
        assert_looks_like(engine, &read(&HOME.files(&sphere)), &model, sphere);

        let folder = HOME.files("[[mesh]]\nfile = 'ground.obj'");
        let corners = [[-2.0, 0.28, -0.96], [2.0, 0.28, -0.96], [0.0, -0.28, 0.96]];
        folder.write("ground.obj", triangle(corners.map(|corner| corner.map(|part| part * size))));
        assert_looks_like(engine, &read(&folder), &model, size);
    }
}

fn a_long_lens_sees_as_well_from_any_distance(engine: &Engine) {
    let from = |distance: f32| {
        let (position, fov) = (Vec3::new(0.25, 0.5, 1.0) * distance, (5.0 / distance).to_degrees());
        with(read(&HOME.files(&HOME.plane())), |scene| scene.camera = Camera { position, look_at: UP, up: UP, fov })
    };
    assert_looks_like(engine, &from(1e8), &from(1e6), "a long lens");
}

fn a_tracer_follows_a_camera_far_from_the_scenes_own(engine: &Engine) {
    let scene = read(&HOME.files(&HOME.plane()));
    let elsewhere = with(scene.clone(), |scene| scene.camera.position = WHITE * 1e7);
    let mut tracer = Tracer::new(engine, Variant::Tuned, &elsewhere).unwrap();
    tracer.render(&scene.camera, &settings(engine), Progress::NONE).unwrap();
    let check = agreement(&scene, &settings(engine), &tracer.image().unwrap());
    assert!(check.passed(), "{check}");
}

fn a_coarse_smooth_ball_is_lit_up_to_the_terminator(engine: &Engine) {
    let mut scene = with(stage([0.0, 0.0, 5.0], 12.0), |scene| scene.materials.push(material! { color: WHITE }));
    scene.lights.push(Light { position: Vec3::new(1000.0, 300.0, 100.0), color: WHITE });
    let round =
        with(scene.clone(), |scene| scene.spheres.push(Sphere { center: Vec3::ZERO, radius: 1.0, material: 0 }));
    scene.meshes.push(ball(Vec3::ZERO, 1.0, 7, 0));
    let inside_out = with(scene.clone(), |scene| scene.meshes[0].normals.iter_mut().for_each(|n| *n = -*n));
    let picture = |scene: &Scene| -> Raster<f32> { render(engine, Variant::Tuned, scene, &sized(40, 40)).0 };
    for scene in [scene, inside_out] {
        let image = picture(&scene);
        // A facet in its neighbour's shadow would be black where the sphere is lit by up to 0.2.
        super::assert_close(image.samples(), picture(&round).samples(), 0.04);
        assert!(agreement(&scene, &sized(40, 40), &image).passed());
    }
}

#[test]
fn the_camera_options_and_an_orbit_keep_their_digits_far_from_the_origin() {
    let [near, far] = [0.0, 1e9].map(|shift| {
        let still = Still { shift, scale: 1.0 };
        let folder = still.files(&still.plane());
        let [x, y, z] = still.at([1.25, 4.5, 3.75]);
        let view = format!("--camera {x},{y},{z} --size 32x18 --scatter 0 --frames 3");
        folder.run(&format!("warplab raytrace s.toml --device cpu {view} -o a.gif --check")).succeeds();
        folder
            .run(&format!("warplab raytrace s.toml --device cpu --camera {x},{y},{z} --size 32x18 -o a.png"))
            .succeeds();
        image::load_from_memory(&folder.read("a.png")).unwrap().into_rgb8()
    });
    assert!(near.iter().zip(far.iter()).all(|(near, far)| near.abs_diff(*far) <= 1));
}
