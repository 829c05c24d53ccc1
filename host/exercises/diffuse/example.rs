//! A picture to try things on: sharp edges, smooth gradients, fine lines and noise.

use crate::Raster;

const WIDTH: usize = 256;
const HEIGHT: usize = 192;
/// The standard deviation of the noise.
const NOISE: f32 = 0.05;
/// The row at which the lake begins.
const SHORE: f32 = 132.0;

type Colour = [f32; 3];

/// A noisy sunset over mountains and a lake, in RGB from 0 to 1. It is the same every time.
pub fn example() -> Raster<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    // The sum of three uniform numbers is near enough to normal, and has a variance of 1/4.
    let mut noise = || 2.0 * NOISE * (random.f32() + random.f32() + random.f32() - 1.5);
    let clean = (0..WIDTH * HEIGHT).flat_map(|at| scene((at % WIDTH) as f32, (at / WIDTH) as f32));
    let samples = clean.map(|value| (value + noise()).clamp(0.0, 1.0)).collect();
    Raster::new(WIDTH, HEIGHT, 3, samples).expect("there are three samples for each pixel")
}

fn scene(x: f32, y: f32) -> Colour {
    let (right, up) = (x - 66.0, 166.0 - y);
    let mainsail = up > 2.0 && right > 1.0 && right < 0.5 * (54.0 - up);
    let jib = up > 2.0 && right < -1.0 && -right < 0.42 * (44.0 - up);
    let hull = (-8.0..0.0).contains(&up) && (right - 3.0).abs() < 27.0 + 1.2 * up;
    if mainsail {
        [0.96, 0.94, 0.88]
    } else if jib {
        [0.9, 0.22, 0.2]
    } else if hull {
        [0.08, 0.06, 0.12]
    } else if y < SHORE {
        land(x, y)
    } else {
        let mirrored = land(x + 3.0 * (0.8 * y).sin(), SHORE - 1.9 * (y - SHORE));
        mix(mirrored, [0.12, 0.42, 0.58], 0.5)
    }
}

fn land(x: f32, y: f32) -> Colour {
    let zigzag = |period: f32, phase: f32| (2.0 * ((x + phase) / period).rem_euclid(1.0) - 1.0).abs();
    if y > 98.0 + 24.0 * zigzag(150.0, 70.0) + 7.0 * zigzag(37.0, 0.0) {
        [0.13, 0.12, 0.28]
    } else if y > 56.0 + 42.0 * zigzag(170.0, 10.0) + 12.0 * zigzag(53.0, 20.0) {
        mix([0.34, 0.2, 0.46], [0.62, 0.32, 0.5], (y - 56.0) / 70.0)
    } else if (x - 172.0).hypot(y - 62.0) < 28.0 {
        mix([1.0, 0.96, 0.66], [1.0, 0.82, 0.36], (y - 34.0) / 56.0)
    } else if y < 50.0 {
        mix([0.16, 0.22, 0.52], [0.84, 0.4, 0.46], y / 50.0)
    } else {
        mix([0.84, 0.4, 0.46], [1.0, 0.66, 0.3], (y - 50.0) / 50.0)
    }
}

fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * share.clamp(0.0, 1.0))
}
