//! Scenes whose picture is known without a reference.

use gpu_kernels::raytrace::Notable;
use warplab::Engine;
use warplab::raytrace::{Light, Material, Plane, Scene, Sphere, Vec3};

use super::{UP, WHITE, assert_close, lamp, render, sized, stage, variants, with};

test_on!([sim, cpu, gpu]:
    with_no_scatter_a_floor_shows_the_mirror_image,
    a_mirror_under_a_uniform_sky_gives_its_share_of_the_sky,
    a_lit_floor_follows_the_formula_from_either_side,
    facing_mirrors_sum_a_geometric_series_to_the_depth,
    only_a_reflectivity_above_the_threshold_is_notable,
    the_corners_of_a_room_are_lit,
);

const SKY: Vec3 = Vec3::new(0.25, 0.5, 2.0);

/// The plane y = 0 under the sky.
fn floor(camera: [f32; 3], material: Material) -> Scene {
    let mut scene = stage(camera, 30.0);
    (scene.background, scene.materials) = (SKY, vec![material]);
    scene.planes.push(Plane { point: Vec3::ZERO, normal: UP * 3.0, material: 0 });
    scene
}

fn mirror(reflectivity: f32, scatter: f32) -> Material {
    material! { reflectivity: reflectivity, scatter: scatter }
}

fn all(color: Vec3, pixels: usize) -> Vec<f32> {
    <[f32; 3]>::from(color).repeat(pixels)
}

fn with_no_scatter_a_floor_shows_the_mirror_image(engine: &Engine) {
    let mut scene = floor([0.0, 2.0, 6.0], mirror(1.0, 0.7));
    scene.materials.push(lamp(WHITE));
    scene.spheres.push(Sphere { center: Vec3::new(0.3, 0.8, -0.5), radius: 0.7, material: 1 });
    let mut twins = with(scene.clone(), |twins| twins.planes.clear());
    twins.spheres.push(Sphere { center: Vec3::new(0.3, -0.8, -0.5), ..scene.spheres[0] });

    for &variant in variants(engine) {
        let expected = render(engine, variant, &twins, &sized(16, 12)).0;
        assert_eq!(expected.pixel(8, 8), [1.0; 3], "the twin is in view");
        // The second takes the path of a scattered reflection, with children that all but coincide.
        for scatter in [0.0, 1e-7] {
            let settings = with(sized(16, 12), |settings| settings.scatter = Some(scatter));
            assert_close(render(engine, variant, &scene, &settings).0.samples(), expected.samples(), 1e-5);
        }
    }
}

fn a_mirror_under_a_uniform_sky_gives_its_share_of_the_sky(engine: &Engine) {
    for &variant in variants(engine) {
        for scatter in [0.0, 0.2, 1.0] {
            // From so low, a wide fan loses many children below the floor.
            let scene = floor([0.0, 1.0, 3.0], mirror(0.6, scatter));
            let (image, rays) = render(engine, variant, &scene, &sized(11, 6));
            assert_close(image.samples(), &all(SKY * 0.6, 66), 1e-5);
            assert_eq!((rays.notable, rays.child_rays), (66, 66 * 256));
        }
    }
}

fn a_lit_floor_follows_the_formula_from_either_side(engine: &Engine) {
    let [color, emission, specular] = [[0.5, 0.25, 0.0], [0.0, 0.0, 0.125], [0.0, 1.0, 1.0]].map(Vec3::from);
    for &variant in variants(engine) {
        for (side, shininess) in [(1.0, 3.0), (-1.0, 3.0), (1.0, 0.0)] {
            let mut scene = floor(
                [0.0, 3.0 * side, 4.0],
                material! { color: color, emission: emission, specular: specular, shininess: shininess },
            );
            scene.ambient = WHITE * 0.5;
            // At the origin n·l = 0.8, and r·l = 0.96 for the first light and 0 for the second. The third is behind.
            let lights = [[0.0, 40.0 * side, -30.0], [0.0, 4.0 * side, 3.1], [0.0, -side, 0.0]];
            scene.lights = lights.map(|position| Light { position: position.into(), color: WHITE * 2.0 }).to_vec();
            let unlit = emission + color * 0.5;
            let first = (color * 0.8 + specular * 0.96f32.powf(shininess)) * 2.0;
            let second = (color * (4.0 / 4f32.hypot(3.1)) + specular * 0f32.powf(shininess)) * 2.0;
            let center = |scene: &Scene| render(engine, variant, scene, &sized(1, 1)).0.into_samples();
            assert_close(&center(&scene), &all(unlit + first + second, 1), 1e-4);

            // A ball before the first light casts a shadow, and one beyond the second does not.
            let balls = [scene.lights[0].position * 0.5, scene.lights[1].position * 2.0];
            scene.spheres = balls.map(|center| Sphere { center, radius: 0.5, material: 0 }).to_vec();
            assert_close(&center(&scene), &all(unlit + second, 1), 1e-4);
        }
    }
}

fn facing_mirrors_sum_a_geometric_series_to_the_depth(engine: &Engine) {
    let mut scene = floor([0.0, 1.0, 0.3], material! { emission: WHITE, reflectivity: 0.5, scatter: 0.3 });
    scene.planes.push(Plane { point: UP * 2.0, normal: UP, material: 0 });
    for &variant in variants(engine) {
        for depth in [0, 1, 2, 5] {
            let image = render(engine, variant, &scene, &with(sized(2, 2), |settings| settings.depth = depth)).0;
            assert_close(image.samples(), &[2.0 - 0.5f32.powi(depth as i32); 12], 1e-5);
        }
    }
}

fn only_a_reflectivity_above_the_threshold_is_notable(engine: &Engine) {
    let scene = floor([0.0, 3.0, 1.0], mirror(0.25, 0.1));
    for &variant in variants(engine) {
        for (threshold, notable, color) in [(0.25, 0, Vec3::ZERO), (0.249, 2 * 15, SKY * 0.25)] {
            let settings = with(sized(5, 3), |settings| (settings.threshold, settings.samples) = (threshold, 2));
            let (image, rays) = render(engine, variant, &scene, &settings);
            assert_eq!(rays.notable, notable);
            assert_close(image.samples(), &all(color, 15), 1e-5);
        }
    }
}

/// The rays through the diagonals of this picture hit two walls at once.
fn the_corners_of_a_room_are_lit(engine: &Engine) {
    let mut scene = stage([0.0, 0.0, 3.0], 70.0);
    scene.materials.push(material! { color: WHITE });
    scene.lights.push(Light { position: Vec3::ZERO, color: WHITE });
    let walls =
        [[1.1, 0.0, 0.0], [-1.1, 0.0, 0.0], [0.0, 1.1, 0.0], [0.0, -1.1, 0.0], [0.0, 0.0, -3.0]].map(Vec3::from);
    scene.planes = walls.map(|point| Plane { point, normal: point, material: 0 }).to_vec();
    for &variant in variants(engine) {
        assert!(render(engine, variant, &scene, &sized(40, 40)).0.samples().iter().all(|&sample| sample > 0.2));
    }
}

fn fan(mirror: Vec3, normal: Vec3, scatter: f32) -> gpu_kernels::raytrace::Fan {
    Notable { origin: Vec3::ZERO, weight: 1.0, mirror, scatter, normal, tag: 0 }.fan()
}

#[test]
fn the_256_directions_follow_the_formula() {
    let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(Vec3::from);
    let slanted = [[0.3, 0.5, -0.8], [0.2, 0.89, 0.41], [0.2, 0.91, 0.36]].map(|r| Vec3::from(r).normalized());
    for r in axes.into_iter().chain(slanted).flat_map(|r| [r, -r]) {
        let v = if r.y.abs() > 0.9 { axes[0] } else { axes[1] };
        let x_axis = r.cross((v - r * r.dot(v)).normalized());
        let y_axis = x_axis.cross(r);
        for (s, child) in [0.0, 0.2, 1.0].into_iter().flat_map(|s| (0..256).map(move |child| (s, child))) {
            let (i, j) = (child % 16, child / 16);
            let (x, y) = (s * i as f32 / 15.0 - s / 2.0, s * j as f32 / 15.0 - s / 2.0);
            let expected = (x_axis * x + y_axis * y + r * (1.0 - x * x - y * y).sqrt()).normalized();
            assert_close(&all(fan(r, r, s).child(i, j).unwrap().direction, 1), &all(expected, 1), 1e-6);
        }
    }
}

#[test]
fn children_below_the_surface_are_left_out() {
    // This ray skims the floor, so the lower half of its fan is lost.
    let fan = fan(Vec3::new(1.0, 0.01, 0.0).normalized(), UP, 1.0);
    assert!((0..256).all(|child| fan.child(child % 16, child / 16).is_some() == (child / 16 >= 8)));
}
