//! Cardioid and bulb checking. Most of the Mandelbrot set lies in its main cardioid and its period-2 bulb, which have
//! closed formulas. A point in either never escapes, so it needs no iteration.

use gpu_std::Real;

use crate::math::Complex;

/// Whether `c` lies so far inside the cardioid or the bulb that rounding cannot drive its orbit out.
///
/// At a distance d inside their edges, it takes errors of about d^1.5 to make an orbit escape. Rounding errors are
/// about ε, so the margins are well over ε^(2/3).
#[inline(always)]
pub fn is_in_main_body<T: Real>(c: Complex<T>) -> bool {
    let number = T::from_f64;
    let margin = if size_of::<T>() == 4 { 5e-4 } else { 1e-8 };
    let (from_cusp, from_bulb) = (Complex::new(c.re - number(0.25), c.im), Complex::new(c.re + number(1.0), c.im));
    let q = from_cusp.magnitude_squared();
    (q * (q + from_cusp.re) < (c.im * c.im).fma(number(0.25), number(-margin)))
        | (from_bulb.magnitude_squared() < number(0.0625 - margin))
}
