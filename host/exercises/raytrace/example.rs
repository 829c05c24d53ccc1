//! The built-in scene.

use super::{Camera, Light, Material, Plane, Scene, Sphere, Vec3};

/// Each steel ball's x, scatter and shininess.
const BALLS: [[f32; 3]; 3] = [[-2.2, 0.0, 1500.0], [0.0, 0.2, 150.0], [2.2, 0.6, 25.0]];
/// The beads' colours, from left to right.
const RAINBOW: [[f32; 3]; 7] = [
    [0.85, 0.03, 0.04],
    [0.95, 0.25, 0.02],
    [0.95, 0.62, 0.04],
    [0.2, 0.55, 0.05],
    [0.01, 0.45, 0.45],
    [0.03, 0.18, 0.75],
    [0.4, 0.06, 0.6],
];

/// Three steel balls, from a mirror to frosted, behind a rainbow of beads on a polished floor.
pub fn example() -> Scene {
    let [position, look_at, up] = [[0.0, 3.1, 10.0], [0.0, 0.45, 0.0], [0.0, 1.0, 0.0]].map(Vec3::from);
    let mut scene = Scene::new(Camera { position, look_at, up, fov: 24.0 });
    scene.background = Vec3::new(0.045, 0.075, 0.16);
    scene.ambient = Vec3::new(0.03, 0.04, 0.08);
    scene.lights.push(Light { position: Vec3::new(-3.0, 4.0, 5.0), color: Vec3::new(1.3, 1.1, 0.85) });

    // The floor fills the picture. With no scatter it costs one ray a pixel, which keeps a CPU quick.
    let floor = Material { color: Vec3::new(0.02, 0.022, 0.03), reflectivity: 0.25, ..Material::default() };
    scene.materials.push(floor);
    scene.planes.push(Plane { point: Vec3::ZERO, normal: up, material: 0 });

    let shiny = Material { specular: Vec3::new(0.9, 0.9, 0.9), shininess: 120.0, ..Material::default() };
    let mut rest_on_floor = |x, z, radius, material| {
        let center = Vec3::new(x, radius, z);
        scene.spheres.push(Sphere { center, radius, material: scene.materials.len() as u32 });
        scene.materials.push(material);
    };
    for [x, scatter, shininess] in BALLS {
        let color = Vec3::new(0.06, 0.065, 0.075);
        rest_on_floor(x, 0.0, 1.0, Material { color, shininess, reflectivity: 0.9, scatter, ..shiny });
    }
    for (place, color) in (-3..).zip(RAINBOW.map(Vec3::from)) {
        let (x, z) = (0.92 * place as f32, 2.0 - 0.06 * (place * place) as f32);
        rest_on_floor(x, z, 0.3, Material { color, emission: color * 0.3, ..shiny });
    }
    scene
}
