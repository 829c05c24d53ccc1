//! Every float function, so that its error can be measured on a GPU.

use gpu_std::prelude::*;

/// Names each function of `x` and `y`, and computes them all.
macro_rules! table {
    ($(#[$doc:meta])* $names:ident, $function:ident $(<$generic:ident>)? ($x:ident, $y:ident: $type:ty) {
        $($name:ident: $value:expr,)*
    }) => {
        #[doc = concat!("What [`", stringify!($function), "`] computes.")]
        pub const $names: &[&str] = &[$(stringify!($name)),*];

        $(#[$doc])*
        #[inline(always)]
        pub fn $function $(<$generic: GpuFloat>)? ([$x, $y]: [$type; 2]) -> [$type; $names.len()] {
            [$($value),*]
        }
    };
}

table! {
    /// The methods of [`GpuFloat`].
    ACCURATE, accurate<T>(x, y: T) {
        floor: x.floor(), ceil: x.ceil(), trunc: x.trunc(), round: x.round(), round_ties_even: x.round_ties_even(),
        fract: x.fract(), rem_euclid: x.rem_euclid(y), div_euclid: x.div_euclid(y),
        rsqrt: x.rsqrt(), cbrt: x.cbrt(), hypot: x.hypot(y), powi: x.powi(5), powf: x.powf(y),
        exp: x.exp(), exp2: x.exp2(), exp_m1: x.exp_m1(),
        ln: x.ln(), ln_1p: x.ln_1p(), log2: x.log2(), log10: x.log10(), log: x.log(y),
        sin: x.sin(), cos: x.cos(), tan: x.tan(), asin: x.asin(), acos: x.acos(), atan: x.atan(), atan2: x.atan2(y),
        sinh: x.sinh(), cosh: x.cosh(), tanh: x.tanh(), asinh: x.asinh(), acosh: x.acosh(), atanh: x.atanh(),
    }
}

table! {
    /// The functions of [`approx`].
    FAST, fast(x, y: f32) {
        recip: approx::recip(x), sqrt: approx::sqrt(x), rsqrt: approx::rsqrt(x), exp2: approx::exp2(x),
        exp: approx::exp(x), log2: approx::log2(x), ln: approx::ln(x), sin: approx::sin(x), cos: approx::cos(x),
        powf: approx::powf(x, y),
    }
}

/// Writes [`accurate`] of each pair.
#[kernel(instances(<f32>, <f64>))]
pub fn probe_maths<T: GpuFloat>(pairs: Slice<[T; 2]>, output: SliceMut<[T; ACCURATE.len()]>) {
    let i = thread::index_1d();
    if i < pairs.len() {
        output.store(i, accurate(pairs.load(i)));
    }
}

/// Writes [`fast`] of each pair.
#[kernel]
pub fn probe_approximations(pairs: Slice<[f32; 2]>, output: SliceMut<[f32; FAST.len()]>) {
    let i = thread::index_1d();
    if i < pairs.len() {
        output.store(i, fast(pairs.load(i)));
    }
}
