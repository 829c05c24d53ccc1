//! The kernels' own intersection and shading, on the CPU's threads.

use gpu_kernels::raytrace::{CHILDREN, FAN_SIDE, Frame, World};
use gpu_std::{Quad, Xy};
use rayon::prelude::*;

use super::{Rays, Vec3};
use crate::engine::simd;
use crate::{Progress, Result};

/// Pixels that a thread takes at once: some milliseconds of work if all of them scatter.
const RUN: usize = 128;
/// The most runs in one of rayon's jobs. Their cost varies a hundredfold, so small jobs balance the load.
const RUNS_PER_JOB: usize = 8;

/// Adds one sample to each pixel of `image`.
pub fn add_sample(scene: &[Quad<f32>], frame: Frame, image: &mut [Vec3], progress: Progress) -> Result<Rays> {
    let (world, width) = (World::new(scene, frame), frame.size.x as usize);
    let runs = image.par_chunks_mut(RUN).with_max_len(RUNS_PER_JOB).enumerate().map(|(run, pixels)| {
        let notable = simd::dispatch(
            #[inline(always)]
            || {
                let mut notable = 0;
                for (pixel, index) in pixels.iter_mut().zip(run * RUN..) {
                    let (color, is_notable) = sample(&world, Xy::new((index % width) as u32, (index / width) as u32));
                    *pixel += color;
                    notable += u64::from(is_notable);
                }
                notable
            },
        );
        progress.add(pixels.len() as u64).map(|()| notable)
    });
    runs.try_reduce(|| 0, |a, b| Ok(a + b)).map(Rays::of_notable)
}

/// What the sample of `pixel` adds to it, and whether its reflection is notable.
#[inline(always)]
fn sample(world: &World<&[Quad<f32>]>, pixel: Xy) -> (Vec3, bool) {
    let (color, notable) = world.first_hit(pixel);
    let Some(notable) = notable else { return (color, false) };
    if notable.scatter == 0.0 {
        return (world.follow(notable.mirror_ray()).mul_add(notable.weight, color), true);
    }
    if let Some(reflected) = world.background_only(&notable) {
        return (color + reflected, true);
    }
    let (fan, mut sum, mut count) = (notable.fan(), Vec3::ZERO, 0.0);
    for child in 0..CHILDREN {
        if let Some(ray) = fan.child(child % FAN_SIDE, child / FAN_SIDE) {
            (sum, count) = (sum + world.follow(ray), count + 1.0);
        }
    }
    (color + notable.share(sum, count), true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raytrace::coordinates::{Coordinates, Eye};
    use crate::raytrace::{Mesh, Plane, Scene, Settings, Sphere, Triangle, example, pack};

    /// The example, with more spheres, triangles and perhaps a wall at random.
    fn cluttered(random: &mut fastrand::Rng) -> Scene {
        let (mut scene, has_wall) = (example(), random.bool());
        let mut point = |reach: f32| Vec3::from([(); 3].map(|()| reach * (2.0 * random.f32() - 1.0)));
        for _ in 0..6 {
            scene.spheres.push(Sphere { center: point(6.0), radius: point(0.5).length(), material: 1 });
            let (corner, triangle) = (point(6.0), Triangle { corners: [0, 1, 2], normals: None, material: 2 });
            let positions = vec![corner, corner + point(1.0), corner + point(1.0)];
            scene.meshes.push(Mesh::new(positions, Vec::new(), vec![triangle]));
        }
        scene.spheres.push(Sphere { center: Vec3::new(0.0, -1003.0, 0.0), radius: 1e3, material: 0 });
        if has_wall {
            scene.planes.push(Plane { point: point(20.0), normal: point(1.0), material: 3 });
        }
        scene
    }

    /// The example over hills and hollows of small triangles, which reflect each other.
    fn hilly() -> Scene {
        const SIDE: u32 = 48;
        let point = |at: u32| {
            let [x, z] = [at % SIDE, at / SIDE].map(|step| 0.25 * step as f32 - 6.0);
            Vec3::new(x, 0.6 + 0.5 * (2.0 * x).sin() * (1.5 * z).cos(), z)
        };
        let squares = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
        let halves = squares.flat_map(|at| [[at, at + 1, at + SIDE], [at + 1, at + SIDE + 1, at + SIDE]]);
        let triangles = halves.map(|corners| Triangle { corners, normals: None, material: 0 }).collect();
        let mut scene = example();
        scene.meshes.push(Mesh::new((0..SIDE * SIDE).map(point).collect(), Vec::new(), triangles));
        scene
    }

    /// Traces the children of each fan that is skipped, and checks them. Gives the fans skipped, and the others.
    fn check_skipped_fans(scene: &Scene, scatter: f32) -> [u32; 2] {
        let coordinates = Coordinates::around(scene.pose().position, scene);
        let packed = pack::pack(scene, coordinates).unwrap();
        let settings = Settings { size: [32, 18], scatter: Some(scatter), ..Settings::default() };
        let eye = Eye::new(scene.pose(), settings.size, scene);
        let frame = settings.frames(eye, coordinates, packed.layout).next().unwrap();
        let (world, mut skipped, mut traced) = (World::new(&packed.quads[..], frame), 0, 0);
        for notable in (0..32 * 18).filter_map(|pixel| world.first_hit(Xy::new(pixel % 32, pixel / 32)).1) {
            let Some(color) = world.background_only(&notable) else {
                traced += 1;
                continue;
            };
            let children = (0..CHILDREN).filter_map(|child| notable.fan().child(child % FAN_SIDE, child / FAN_SIDE));
            let seen: Vec<_> = children.map(|ray| world.follow(ray)).collect();
            assert!(!seen.is_empty() && seen.iter().all(|&it| it == scene.background), "{notable:?}");
            assert_eq!(color, scene.background * notable.weight);
            skipped += 1;
        }
        [skipped, traced]
    }

    fn total(counts: impl Iterator<Item = [u32; 2]>) -> [u32; 2] {
        counts.fold([0; 2], |sum, more| [sum[0] + more[0], sum[1] + more[1]])
    }

    #[test]
    fn a_fan_is_skipped_only_if_every_child_sees_the_background() {
        let (mut random, scatters) = (fastrand::Rng::with_seed(1), [1e-6, 0.02, 0.1, 0.3, 0.6, 1.0].repeat(8));
        let [skipped, traced] = total(scatters.iter().map(|&one| check_skipped_fans(&cluttered(&mut random), one)));
        assert!(skipped > 2000 && traced > 2000, "{skipped} skipped, {traced} traced");
    }

    #[test]
    fn a_fan_that_starts_on_a_mesh_is_skipped_only_if_it_clears_the_rest() {
        let [skipped, traced] = total([1e-6, 0.05, 0.3, 1.0].iter().map(|&one| check_skipped_fans(&hilly(), one)));
        assert!(skipped > 200 && traced > 200, "{skipped} skipped, {traced} traced");
    }
}
