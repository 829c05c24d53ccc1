//! The operands that each form of an instruction is tried on: every pair of edge cases, and then random ones.

/// The threads that run each form.
pub const CASES: usize = 2048;
/// Edge cases of each type. As many as a warp has lanes, so that the first operand is the same across a warp.
const EDGES: usize = 32;

/// SplitMix64. The recorded results depend on these numbers, so they come from no crate.
fn random(seed: usize) -> u64 {
    let mut z = (seed as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

/// Operand number `position` of case number `case`, whose type is `ty`.
pub fn operand(ty: &str, position: usize, case: usize) -> u64 {
    let noise = random(4 * case + position + 1);
    let edge =
        (case < EDGES * EDGES).then(|| [case / EDGES, case, noise as usize, (noise >> 8) as usize][position] % EDGES);
    match ty {
        "f16" => float(5, 10, edge, noise),
        "f16x2" => float(5, 10, edge, noise) | float(5, 10, None, noise.rotate_left(20)) << 16,
        "f32" => float(8, 23, edge, noise),
        "f64" => float(11, 52, edge, noise),
        "angle" => (noise as i32 as f32 / 2f32.powi(31) * std::f32::consts::PI).to_bits().into(),
        // The start or the length of a bit field.
        "x32" => integer(32, edge, noise % 70) & 0xff,
        "pred" => integer(32, edge, noise),
        _ => integer(ty[1..].parse().unwrap(), edge, noise),
    }
}

fn integer(bits: u32, edge: Option<usize>, noise: u64) -> u64 {
    let top = 1u64 << (bits - 1);
    let edges = [0, 1, 2, 7, 8, 15, 16, 31, 32, 33, 63, 64, 255, (1 << 24) + 1, top - 1, top];
    match edge {
        Some(edge) if edge < 16 => edges[edge],
        Some(edge) => !edges[edge - 16],
        None if noise < 70 || noise.is_multiple_of(2) => noise,
        None => (noise as i64 >> (noise / 2 % 64)) as u64,
    }
}

fn float(exponent_bits: u32, fraction_bits: u32, edge: Option<usize>, noise: u64) -> u64 {
    let (unit, bias) = (1u64 << fraction_bits, (1u64 << (exponent_bits - 1)) - 1);
    let (infinity, sign) = ((2 * bias + 1) * unit, unit << exponent_bits);
    let power = |exponent: u64| ((bias + exponent) * unit).min(infinity - unit);
    let (one, half) = (power(0), power(0) - unit);
    let edges = [
        [0, 1, unit - 1, unit],
        [half, one - 1, one, one + 1],
        [one + unit / 2, power(1) + unit / 4, power(15), power(31)],
        [power(63), infinity - 1, infinity, infinity + unit / 2 + 5],
    ];
    match edge {
        Some(edge) => edges.as_flattened()[edge % 16] | (sign * (edge / 16) as u64),
        None if noise.is_multiple_of(3) => random(noise as usize) & (sign | (sign - 1)),
        // Of similar sizes, so that sums round and cancel.
        None => noise & (sign | (unit - 1)) | (one - 6 * unit + random(noise as usize) % 18 * unit),
    }
}
