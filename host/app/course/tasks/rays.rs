//! Given to the ray tracer's tasks: three shiny balls under a sky. Checks use the course's own copy
//! of this file, so editing it changes nothing.

use gpu_std::prelude::*;

/// Each ball's centre, radius, colour and reflectivity.
const BALLS: [(Vec3, f32, Vec3, f32); 3] = [
    (Vec3::new(-1.5, -0.1, 4.4), 0.6, Vec3::new(0.5, 0.05, 0.05), 0.5),
    (Vec3::new(0.0, 0.0, 4.0), 0.8, Vec3::new(0.02, 0.02, 0.02), 0.9),
    (Vec3::new(1.5, -0.1, 4.4), 0.6, Vec3::new(0.05, 0.3, 0.1), 0.25),
];

/// The light that comes from the unit direction `d`: brown below, blue above, and dappled.
pub fn sky(d: Vec3) -> Vec3 {
    let dapple = 0.2 * approx::sin(9.0 * d.x) * approx::sin(9.0 * d.y);
    Vec3::new(0.5 - 0.1 * d.y + dapple, 0.55 + 0.15 * d.y + dapple, 0.55 + 0.4 * d.y + dapple)
}

/// Traces a ray from the camera through each pixel. It leaves the colour of what the ray hits, the
/// direction in which a mirror would send it on, and how much the surface reflects.
#[kernel]
pub fn first_hits(image: GridMut<Vec3>, mirrors: GridMut<Vec3>, reflectivity: GridMut<f32>) {
    let at = thread::index_2d();
    if !image.contains(at) {
        return;
    }
    let (width, height) = (image.width() as f32, image.height() as f32);
    let ray = Vec3::new(at.x as f32 - width / 2.0, height / 2.0 - at.y as f32, 0.9 * width).normalized();
    let (mut nearest, mut hit) = (f32::INFINITY, (sky(ray), ray, 0.0));
    for (centre, radius, colour, share) in BALLS {
        let along = ray.dot(centre);
        // The root is NaN where the ray misses.
        let distance = along - (along * along - centre.dot(centre) + radius * radius).sqrt();
        if distance < nearest {
            let normal = (ray * distance - centre) / radius;
            let mirror = (ray - normal * (2.0 * ray.dot(normal))).normalized();
            (nearest, hit) = (distance, (colour * (0.6 + 0.4 * normal.y), mirror, share));
        }
    }
    image.store(at, hit.0);
    mirrors.store(at, hit.1);
    reflectivity.store(at, hit.2);
}
