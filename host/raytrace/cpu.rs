//! The kernels' own intersection and shading, on the CPU's threads.

use gpu_kernels::raytrace::{CHILDREN, FAN_SIDE, Frame, World};
use gpu_std::{Quad, Xy};
use rayon::prelude::*;

use super::{Rays, Vec3};
use crate::{Progress, Result, simd};

/// Pixels that a thread takes at once: some milliseconds of work if all of them scatter.
const RUN: usize = 128;

/// Adds one sample to each pixel of `image`.
pub fn pass(scene: &[Quad<f32>], frame: Frame, image: &mut [Vec3], progress: Progress) -> Result<Rays> {
    let (world, width) = (World::new(scene, frame), frame.size.x as usize);
    // The cost of a run varies a hundredfold, so they are shared out in small lots.
    let runs = image.par_chunks_mut(RUN).with_max_len(8).enumerate().map(|(run, pixels)| {
        let notable = simd::dispatch(
            #[inline(always)]
            || {
                let mut notable = 0;
                for (pixel, index) in pixels.iter_mut().zip(run * RUN..) {
                    let (color, is_notable) = sample(&world, Xy::new((index % width) as u32, (index / width) as u32));
                    *pixel = *pixel + color;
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
    let (fan, mut sum, mut count) = (notable.fan(), Vec3::ZERO, 0.0);
    for child in 0..CHILDREN {
        if let Some(ray) = fan.child(child % FAN_SIDE, child / FAN_SIDE) {
            (sum, count) = (sum + world.follow(ray), count + 1.0);
        }
    }
    (color + notable.share(sum, count), true)
}
