//! The hierarchies lose no shape, and meshes have no cracks.

use warplab::Engine;
use warplab::raytrace::{self, Light, Material, Mesh, Scene, Sphere, Triangle, Vec3};

use super::{UP, WHITE, assert_matches_reference, ball, lamp, render, sheet, sized, stage, variants, with};
use crate::support::seeded;

test_on!([sim, cpu, gpu]:
    the_hierarchy_finds_what_brute_force_finds,
    no_ray_slips_through_a_corner_or_an_edge,
    no_light_leaks_into_a_closed_mesh,
    long_thin_triangles_do_not_shade_themselves,
    shapes_that_coincide_or_have_no_area_are_harmless,
);

/// Spheres and triangles of very different sizes. Each glows with its number, counted from 1.
fn clutter(seed: u64, count: u32) -> Scene {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut point = move || Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
    let (mut scene, mut mesh) = (stage([0.0, 0.0, 2.0], 90.0), Mesh::default());
    for material in 0..count {
        scene.materials.push(lamp(WHITE * (material + 1) as f32));
        let (center, size) = (point() * 1.5, 0.02 + point().x.powi(4));
        if material % 3 == 0 {
            scene.spheres.push(Sphere { center, radius: 0.3 * size, material });
        } else {
            let corners = [0, 1, 2].map(|corner| mesh.positions.len() as u32 + corner);
            mesh.positions.extend([(); 3].map(|()| center + point() * size));
            mesh.triangles.push(Triangle { corners, normals: None, material });
        }
    }
    with(scene, |scene| scene.meshes.push(mesh))
}

/// The number of the first shape along the ray through (`x`, `y`) of the picture's plane, or 0.
fn brute_force(scene: &Scene, x: f32, y: f32) -> f32 {
    let (origin, direction) = (scene.camera.position, Vec3::new(x, y, -1.0).normalized());
    let spheres = scene.spheres.iter().flat_map(|sphere| {
        let (along, across) = ((sphere.center - origin).dot(direction), (sphere.center - origin).cross(direction));
        let root = (sphere.radius.powi(2) - across.dot(across)).sqrt();
        [(along - root, sphere.material), (along + root, sphere.material)]
    });
    let triangles = scene.meshes[0].triangles.iter().filter_map(|triangle| {
        let [a, b, c] = triangle.corners.map(|corner| scene.meshes[0].positions[corner as usize] - origin);
        let normal = (b - a).cross(c - a);
        let distance = normal.dot(a) / normal.dot(direction);
        let inside = |(from, to): (Vec3, Vec3)| (to - from).cross(direction * distance - from).dot(normal) >= 0.0;
        [(a, b), (b, c), (c, a)].into_iter().all(inside).then_some((distance, triangle.material))
    });
    let nearest = spheres.chain(triangles).filter(|hit| hit.0 > 0.0).min_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map_or(0.0, |(_, material)| (material + 1) as f32)
}

fn the_hierarchy_finds_what_brute_force_finds(engine: &Engine) {
    let cases = seeded(12).run(&(0..u64::MAX, 0..11u32), |(seed, power)| {
        let scene = clutter(seed, 1 << power);
        for &variant in variants(engine) {
            let image = render(engine, variant, &scene, &sized(25, 25)).0;
            for (column, row) in (0..25 * 25).map(|pixel| (pixel % 25, pixel / 25)) {
                let (x, y) = ((column as f32 - 12.0) / 12.5, (12.0 - row as f32) / 12.5);
                // A ray within a rounding error of an outline may fall on either side of it.
                let nudges = [(0.0, 0.0), (1e-5, 0.0), (-1e-5, 0.0), (0.0, 1e-5), (0.0, -1e-5)];
                let found = image.pixel(column, row)[0];
                assert!(
                    nudges.iter().any(|(dx, dy)| brute_force(&scene, x + dx, y + dy) == found),
                    "({column}, {row})"
                );
            }
        }
        Ok(())
    });
    cases.unwrap();
}

/// Each ray aims at a corner or at the middle of an edge, and those lie in the faces of the boxes too.
fn no_ray_slips_through_a_corner_or_an_edge(engine: &Engine) {
    for distance in [0.7f32, 3.0, 1000.0] {
        let mut scene = stage([0.0, 0.0, distance], 2.0 * (2.05 / distance).atan().to_degrees());
        scene.materials.push(lamp(WHITE));
        let place = |step: u32| (step as f32 - 11.0) * 0.2;
        scene.meshes.push(sheet([22, 22], 0, |row, column| (Vec3::new(place(column), place(row), 0.0), UP)));
        for &variant in variants(engine) {
            assert_eq!(render(engine, variant, &scene, &sized(41, 41)).0.samples(), [1.0; 41 * 41 * 3], "{distance}");
        }
    }
}

fn no_light_leaks_into_a_closed_mesh(engine: &Engine) {
    let mut scene = stage([0.0, 0.0, 0.5], 120.0);
    (scene.background, scene.lights) = (WHITE, vec![Light { position: UP * 5.0, color: WHITE }]);
    scene.materials.push(material! { color: WHITE, reflectivity: 1.0, scatter: 1.0 });
    scene.meshes.push(ball(Vec3::ZERO, 1.0, 16, 0));
    let settings = if engine.is_simulator() { sized(7, 7) } else { sized(31, 31) };
    for &variant in variants(engine) {
        assert!(render(engine, variant, &scene, &settings).0.samples().iter().all(|&sample| sample == 0.0));
    }
}

fn long_thin_triangles_do_not_shade_themselves(engine: &Engine) {
    let mut scene = stage([0.3, 2.0, 2.0], 30.0);
    scene.materials.push(material! { color: WHITE });
    scene.lights.push(Light { position: Vec3::new(-3.0, 2.0, 1.0), color: WHITE });
    let (along, across) = (Vec3::new(30.0, 7.0, 20.0), Vec3::new(0.02, 0.003, -0.03));
    let corner = |row: u32, column: u32| along * (row as f32 - 0.5) + across * (column as f32 - 100.0);
    scene.meshes.push(sheet([1, 200], 0, |row, column| (corner(row, column), along.cross(across))));
    for &variant in variants(engine) {
        assert!(render(engine, variant, &scene, &sized(20, 20)).0.samples().iter().all(|&sample| sample > 0.3));
    }
}

fn shapes_that_coincide_or_have_no_area_are_harmless(engine: &Engine) {
    let mut scene = with(raytrace::example(), |scene| scene.spheres = scene.spheres.repeat(20));
    let positions = [[-3.0, 0.0, 3.0], [0.0, 2.0, 3.0], [1.0, 0.0, 3.0], [3.0, 4.0, 3.0]].map(Vec3::from).to_vec();
    // A normal of no length gives way to the triangle's own.
    let triangles =
        [[0, 1, 2], [0, 0, 0], [0, 1, 3]].map(|corners| Triangle { corners, normals: Some([0; 3]), material: 4 });
    scene.meshes = vec![Mesh::new(positions, vec![Vec3::ZERO], triangles.repeat(50)), Mesh::default()];
    assert_matches_reference(engine, &scene, &with(sized(24, 13), |settings| settings.scatter = Some(0.0)));
}
