//! The ray tracer.

/// A struct expression for [`Material`], which other crates may not write.
macro_rules! material {
    ($($field:ident: $value:expr),*) => {{
        let mut material = Material::default();
        $(material.$field = $value;)*
        material
    }};
}

mod bvh;
mod cli;
mod dynamic;
mod kernels;
mod laws;
mod limits;
mod models;
mod precision;
mod scenes;

use std::f32::consts::PI;

use warplab::raytrace::{self, Camera, Material, Mesh, Rays, Scene, Settings, Tracer, Triangle, Vec3};
use warplab::{Check, Engine, Progress, Raster, Variant};

use crate::support::variants;

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const WHITE: Vec3 = Vec3::new(1.0, 1.0, 1.0);

/// The default settings at another size.
fn sized(width: u32, height: u32) -> Settings {
    let mut settings = Settings::default();
    settings.size = [width, height];
    settings
}

/// `base` after `change`.
fn with<T>(mut base: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut base);
    base
}

/// Nothing yet, seen from `position` towards the origin.
fn stage(position: [f32; 3], fov: f32) -> Scene {
    Scene::new(Camera { position: position.into(), look_at: Vec3::ZERO, up: UP, fov })
}

fn lamp(emission: Vec3) -> Material {
    material! { emission: emission }
}

/// `rows × columns` cells of two triangles. `vertex` gives the position and normal of each corner.
fn sheet([rows, columns]: [u32; 2], material: u32, vertex: impl Fn(u32, u32) -> (Vec3, Vec3)) -> Mesh {
    let grid = |rows, columns| (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)));
    let (positions, normals) = grid(rows + 1, columns + 1).map(|(row, column)| vertex(row, column)).unzip();
    let triangles = grid(rows, columns).flat_map(|(row, column)| {
        let (top, bottom) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
        let halves = [[top, bottom, top + 1], [top + 1, bottom, bottom + 1]];
        halves.map(|corners| Triangle { corners, normals: Some(corners), material })
    });
    Mesh::new(positions, normals, triangles.collect())
}

/// A closed, smooth ball of triangles. Those at its poles have no area.
fn ball(center: Vec3, radius: f32, rows: u32, material: u32) -> Mesh {
    sheet([rows, 2 * rows], material, |row, column| {
        let (down, round) = (PI * row as f32 / rows as f32, PI * (column % (2 * rows)) as f32 / rows as f32);
        let ring = if row == rows { 0.0 } else { down.sin() };
        let normal = Vec3::new(ring * round.cos(), down.cos(), ring * round.sin());
        (normal * radius + center, normal)
    })
}

fn render(engine: &Engine, variant: Variant, scene: &Scene, settings: &Settings) -> (Raster<f32>, Rays) {
    let mut tracer = Tracer::new(engine, variant, scene).unwrap();
    let rays = tracer.render(&scene.camera, settings, Progress::NONE).unwrap();
    (tracer.image().unwrap(), rays)
}

fn agreement(scene: &Scene, settings: &Settings, image: &Raster<f32>) -> Check {
    raytrace::check(image, scene, settings, Progress::NONE).unwrap()
}

#[track_caller]
fn assert_matches_reference(engine: &Engine, scene: &Scene, settings: &Settings) {
    for &variant in variants(engine) {
        let agreement = agreement(scene, settings, &render(engine, variant, scene, settings).0);
        assert!(agreement.passed(), "{variant:?}, {settings:?}: {agreement}");
    }
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "sample {index} is {found}, not {expected}");
    }
}
