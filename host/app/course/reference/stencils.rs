//! Heat, and the diffusion of images.

use super::{Data, Results, result};

const NEIGHBOURS: [(i64, i64); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

pub fn heat(data: &Data) -> Results {
    let c = data.numbers["c"];
    data.grid("to", |x, y| {
        let around: f64 = NEIGHBOURS.iter().map(|(dx, dy)| data.at("from", x + dx, y + dy)).sum();
        (1.0 - c) * data.at("from", x, y) + c * around / 4.0
    })
}

pub fn averages(data: &Data) -> Results {
    let cells = data.values("grid");
    let average = cells.iter().sum::<f64>() / cells.len() as f64;
    let difference = cells.iter().map(|h| (h - average).abs()).sum::<f64>() / cells.len() as f64;
    [result("average", [average]), result("difference", [difference])].concat()
}

/// How much brighter than the pixel its neighbour is, and 0 if either is missing.
fn rise(data: &Data, x: i64, y: i64, (dx, dy): (i64, i64)) -> f64 {
    data.get("u", x + dx, y + dy).zip(data.get("u", x, y)).map_or(0.0, |(there, here)| there - here)
}

pub fn laplacian(data: &Data) -> Results {
    let inflow = |x, y| NEIGHBOURS.iter().map(|&towards| rise(data, x, y, towards)).sum::<f64>();
    data.grid("next", |x, y| data.at("u", x, y) + data.numbers["tau"] * inflow(x, y))
}

pub fn gradient(data: &Data) -> Results {
    [("dx", (1, 0)), ("dy", (0, 1))].map(|(name, towards)| data.grid(name, |x, y| rise(data, x, y, towards))).concat()
}

fn huber_g(data: &Data, dx: f64, dy: f64) -> f64 {
    dx.hypot(dy).max(data.numbers["epsilon"]).recip()
}

pub fn diffusivity(data: &Data) -> Results {
    data.grid("g", |x, y| huber_g(data, data.at("dx", x, y), data.at("dy", x, y)))
}

/// `u + τ·div(flux)`, as the array `name`.
fn update(data: &Data, name: &'static str, flux: impl Fn(i64, i64) -> [f64; 2]) -> Results {
    data.grid(name, |x, y| {
        let divergence = flux(x, y)[0] - flux(x - 1, y)[0] + flux(x, y)[1] - flux(x, y - 1)[1];
        data.at("u", x, y) + data.numbers["tau"] * divergence
    })
}

pub fn divergence(data: &Data) -> Results {
    update(data, "u", |x, y| ["dx", "dy"].map(|name| data.at("g", x, y) * data.at(name, x, y)))
}

pub fn huber(data: &Data) -> Results {
    update(data, "next", |x, y| {
        let (dx, dy) = (rise(data, x, y, (1, 0)), rise(data, x, y, (0, 1)));
        [dx, dy].map(|difference| huber_g(data, dx, dy) * difference)
    })
}

pub fn gaussian(data: &Data) -> Results {
    let [radius, width, height] = ["r", "w", "h"].map(|name| data.numbers[name] as i64);
    let bell = |k: i64| (-0.5 * (k as f64 / data.numbers["sigma"]).powi(2)).exp();
    let total: f64 = (-radius..=radius).map(bell).sum();
    let taps: Vec<_> = (-radius..=radius).map(|k| (k, bell(k) / total)).collect();
    let mirror = |mut i: i64, len: i64| {
        while !(0..len).contains(&i) {
            i = if i < 0 { -1 - i } else { 2 * len - 1 - i };
        }
        i
    };
    let row = |x, y| taps.iter().map(|(k, weight)| weight * data.at("image", mirror(x + k, width), y)).sum::<f64>();
    let blurred = |x, y| taps.iter().map(|(k, weight)| weight * row(x, mirror(y + k, height))).sum();
    [result("weights", taps.iter().map(|tap| tap.1)), data.grid("rows", row), data.grid("blurred", blurred)].concat()
}
