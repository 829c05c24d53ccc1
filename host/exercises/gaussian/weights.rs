//! The weights of the row filter and the column filter.

/// An odd number of taps for each filter, which add up to 1.
pub struct Weights {
    pub across: Vec<f32>,
    pub down: Vec<f32>,
}

impl Weights {
    pub fn new(sigma: f64, width: usize, height: usize) -> Self {
        Self { across: folded(sigma, width), down: folded(sigma, height) }
    }

    /// The weights from the centre outwards, then zeros, if `N` hold them and both filters are symmetric and equal.
    pub fn half<const N: usize>(&self) -> Option<[f32; N]> {
        let half = &self.across[self.across.len() / 2..];
        let serves = half.len() <= N && self.across == self.down && self.across.iter().eq(self.across.iter().rev());
        serves.then(|| std::array::from_fn(|tap| half.get(tap).copied().unwrap_or(0.0)))
    }
}

/// The number of taps for a line of `len` pixels.
fn taps(sigma: f64, len: usize) -> usize {
    2 * radius(sigma).min(len) + 1
}

pub fn radius(sigma: f64) -> usize {
    (3.0 * sigma).ceil() as usize
}

/// The weight at `offset`, as a share of the middle one.
pub fn bell(offset: f64, sigma: f64) -> f64 {
    if offset == 0.0 { 1.0 } else { (-0.5 * (offset / sigma).powi(2)).exp() }
}

/// A mirrored line repeats every `2·len` pixels. So a tap that reaches further than `len` reads the same pixel as a
/// nearer one, and gives that one its weight.
fn folded(sigma: f64, len: usize) -> Vec<f32> {
    let mut weights = vec![0.0; taps(sigma, len)];
    let (radius, kept) = (radius(sigma) as i64, weights.len() as i64 / 2);
    for offset in -radius..=radius {
        let tap = (offset + kept).rem_euclid(2 * len as i64);
        weights[tap as usize] += bell(offset as f64, sigma);
    }
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| (weight / total) as f32).collect()
}
