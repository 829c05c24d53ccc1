//! The ray tracer's parts.

use super::{Data, Results, result};

type Vector = [f64; 3];

fn cross(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

/// The 256 directions around the mirror direction `r`, with i varying fastest.
fn fan(r: &[f64], scatter: f64) -> impl Iterator<Item = Vector> + use<> {
    let r = [r[0], r[1], r[2]];
    let across = cross(r, if r[1].abs() > f64::from(0.9f32) { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
    let across = across.map(|part| part / across[0].hypot(across[1]).hypot(across[2]));
    let up = cross(across, r);
    (0..256).map(move |child| {
        let [x, y] = [child % 16, child / 16].map(|k: u32| scatter * (f64::from(k) - 7.5) / 15.0);
        [0, 1, 2].map(|axis| x * across[axis] + y * up[axis] + (1.0 - x * x - y * y).sqrt() * r[axis])
    })
}

pub fn scatter(data: &Data) -> Results {
    result("directions", data.values("mirrors").chunks(3).flat_map(|r| fan(r, data.numbers["scatter"])).flatten())
}

pub fn notable(data: &Data) -> Results {
    let side = data.numbers["side"] as i64;
    // The notable rays among the first `threads` of a block.
    let count = |block_x: i64, block_y: i64, threads: i64| {
        let rays = (0..threads)
            .filter_map(|rank| data.get("reflectivity", block_x * side + rank % side, block_y * side + rank / side));
        rays.filter(|&reflectivity| reflectivity > data.numbers["threshold"]).count() as f64
    };
    let slots = data.grid("slots", |x, y| count(x / side, y / side, y % side * side + x % side));
    [slots, data.grid("counts", |x, y| count(x, y, side * side))].concat()
}

pub fn reflections(data: &Data) -> Results {
    let sky = |[x, y, _]: Vector, channel: usize| {
        [0.5, 0.55, 0.55][channel]
            + [-0.1, 0.15, 0.4][channel] * y
            + 0.1 * ((9.0 * (x - y)).cos() - (9.0 * (x + y)).cos())
    };
    let sample = |(index, before): (usize, &f64)| {
        let (pixel, channel) = (index / 3, index % 3);
        let reflectivity = data.values("reflectivity")[pixel];
        let light = || {
            fan(&data.values("mirrors")[3 * pixel..], data.numbers["scatter"]).map(|ray| sky(ray, channel)).sum::<f64>()
        };
        before + if reflectivity > data.numbers["threshold"] { reflectivity * light() / 256.0 } else { 0.0 }
    };
    result("image", data.values("image").iter().enumerate().map(sample))
}
