//! Corners of Rust itself, in which the PTX could differ from the host's code.

use gpu_std::{Real, Shared, Slice, SliceMut, kernel, shared_array, thread};

/// How many arrays [`probe_array_identity`] asks for.
pub const ARRAYS: usize = 12;

/// Writes its own number into each of many shared arrays of one size, and then reads them all. One thread.
#[kernel]
pub fn probe_array_identity(output: SliceMut<u32>) {
    macro_rules! pair {
        () => {
            [shared_array![u32; 1], shared_array![u32; 1]]
        };
    }
    #[inline(always)]
    #[allow(clippy::extra_unused_type_parameters)]
    fn generic<T>(_: T) -> Shared<u32> {
        shared_array![u32; 1]
    }
    #[inline(always)]
    #[track_caller]
    fn helper() -> [Shared<u32>; 2] {
        [shared_array![u32; 1], shared_array![u32; 1]]
    }
    let ([a, b], [c, d], [e, f], [e_again, f_again]) = (pair!(), pair!(), helper(), helper());
    let arrays = [a, b, c, d, generic(0u32), generic(&output), generic(|| 1), generic(|| 2), e, f, e_again, f_again];
    for number in 0..ARRAYS {
        arrays[number].store(0, number as u32);
    }
    for number in 0..ARRAYS {
        output.store(number, arrays[number].load(0));
    }
}

/// Writes the remainder of each pair.
#[kernel(instances(<f32>, <f64>))]
pub fn probe_fmod<T: Real>(pairs: Slice<[T; 2]>, output: SliceMut<T>) {
    let [x, y] = pairs.load(thread::index_1d());
    output.store(thread::index_1d(), x.fmod(y));
}

/// Writes [`corners`] of each pair.
#[kernel]
pub fn probe_corners(pairs: Slice<[f64; 2]>, output: SliceMut<[u64; CORNERS]>) {
    output.store(thread::index_1d(), corners(pairs.load(thread::index_1d())));
}

/// How many results [`corners`] has.
pub const CORNERS: usize = 20;

/// The bits of operations for which the nearest PTX instruction does not do all that Rust promises: casts that
/// saturate, extremes with NaN, a product that must not be fused with a sum, and integers that overflow.
#[inline(always)]
pub fn corners([x, y]: [f64; 2]) -> [u64; CORNERS] {
    // Rust promises neither the bits of a NaN, nor the sign of the smaller of two zeros.
    let bits = |value: f64| if value.is_nan() || value == 0.0 { value.is_nan().into() } else { value.to_bits() };
    let (a, b, m, n) = (x as f32, y as f32, x as i32, y as i32);
    [
        (a as u8).into(),
        a as i16 as u64,
        a as i32 as u64,
        a as u64,
        (x as u32).into(),
        x as i64 as u64,
        bits(a.into()),
        bits((x as u64 as f32).into()),
        bits(a.min(b).into()),
        bits(a.max(b).into()),
        bits(x.min(y)),
        bits(x.max(y)),
        bits((a * b - 1.0).into()),
        bits(x * y - 1.0),
        bits((a / b).into()),
        m.wrapping_mul(n) as u64,
        m.wrapping_shl(n as u32) as u64,
        m.checked_div(n).unwrap_or(7) as u64,
        m.checked_rem_euclid(n).unwrap_or(7) as u64,
        m.saturating_sub(n) as u64,
    ]
}
