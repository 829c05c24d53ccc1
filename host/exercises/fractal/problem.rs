//! Which part of which set to draw, and what precision that takes.

use std::f64::consts::LOG2_10;
use std::fmt;

use gpu_kernels::fractal::{Orbit, View};

use super::{Complex, Decimal, Transform};
use crate::{Error, Real, Result};

/// The most iterations.
pub const MAX_ITERATIONS: u32 = 4_000_000_000;
/// The most pixels on a side.
pub const MAX_SIDE: u32 = 1 << 24;
/// The largest radius and coordinate. Their squares must fit an f32.
const MAX_MAGNITUDE: f64 = 1e9;
/// The radius of the full view.
pub(super) const FULL_RADIUS: f64 = 1.5;
/// The bits that a precision must have below a pixel to be chosen.
const SPARE_BITS: f64 = 10.0;
/// A critical orbit that escapes within this many iterations has met no bottleneck so narrow that rounding `c` matters.
/// One that takes n iterations is about (π/n)² wide, which here is hundreds of times f32's rounding error.
const SHORT_ORBIT: u32 = 512;
/// How far the critical orbit is followed to choose a precision.
const LONG_ORBIT: u32 = 1 << 16;

/// A set of points whose orbits stay bounded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Set {
    /// `z` starts at `c`, which is the pixel.
    Mandelbrot,
    /// `z` starts at the pixel, and `c` is this. [`Problem::set_c`] takes more digits.
    Julia(Complex<f64>),
}

/// The numbers that orbits are followed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Single precision.
    F32,
    /// Double precision.
    F64,
    /// Differences from one orbit of arbitrary precision.
    Deep,
}

impl fmt::Display for Precision {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Deep => "deep",
        })
    }
}

/// A picture to be counted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Problem {
    /// The set.
    pub set: Set,
    /// The real and imaginary parts of the point in the middle.
    pub center: [Decimal; 2],
    /// Half the shorter side.
    pub radius: Decimal,
    /// How the picture is turned and stretched about its middle.
    pub transform: Transform,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// The count at which an orbit is taken never to escape.
    pub iterations: u32,
    /// A Julia set's `c`, if it has more digits than `set` holds.
    pub(crate) long_c: Option<[Decimal; 2]>,
}

impl Problem {
    /// The whole of `set` in 640×480 pixels, to 256 iterations.
    pub fn new(set: Set) -> Self {
        let (half, zero) = (Decimal::exp2(-1.0), Decimal::from(0));
        let center = [if set == Set::Mandelbrot { half.negated() } else { zero.clone() }, zero];
        Self {
            set,
            center,
            radius: half.times(&3.into()),
            transform: Transform::NONE,
            size: [640, 480],
            iterations: 256,
            long_c: None,
        }
    }

    /// A Julia set's `c` at its full length: what [`set_c`](Self::set_c) was given, or else the shortest decimals that
    /// round to the `c` of `set`.
    pub fn c(&self) -> Option<[Decimal; 2]> {
        let Set::Julia(c) = self.set else { return None };
        self.long_c().cloned().or_else(|| Some([Decimal::from_f64(c.re).ok()?, Decimal::from_f64(c.im).ok()?]))
    }

    /// Turns to the Julia set of `c`, and keeps all its digits.
    pub fn set_c(&mut self, c: [Decimal; 2]) {
        (self.set, self.long_c) = (Set::Julia(Complex::new(c[0].to_f64(), c[1].to_f64())), None);
        if self.c().as_ref() != Some(&c) {
            self.long_c = Some(c);
        }
    }

    /// The digits count for as long as `set` is not changed.
    fn long_c(&self) -> Option<&[Decimal; 2]> {
        self.long_c.as_ref().filter(|[re, im]| self.set == Set::Julia(Complex::new(re.to_f64(), im.to_f64())))
    }

    /// A first guess at an iteration limit: `256·(1 + d)^1.5`, at `d` powers of ten below the full view.
    /// [`settle`](Self::settle) raises it to what the view needs.
    pub fn usual_iterations(&self) -> u32 {
        let decades = ((FULL_RADIUS.log2() - self.radius.log2()) / LOG2_10).max(0.0);
        (256.0 * (1.0 + decades).powf(1.5)).round().min(MAX_ITERATIONS.into()) as u32
    }

    /// The cheapest precision that [resolves](Self::is_resolved_by) the picture, and that holds a Julia set's `c`.
    /// The latter depends on the iteration limit, so [`settle`](Self::settle) that first.
    pub fn precision(&self) -> Precision {
        let cheaper: &[Precision] = match self.set {
            Set::Mandelbrot => &[Precision::F32, Precision::F64],
            Set::Julia(_) if self.long_c().is_some() => &[],
            Set::Julia(c) if f32_holds(c, self.iterations) => &[Precision::F32, Precision::F64],
            Set::Julia(_) => &[Precision::F64],
        };
        cheaper.iter().copied().find(|&it| self.is_resolved_by(it)).unwrap_or(Precision::Deep)
    }

    /// Whether `precision` leaves ten bits to spare below a pixel.
    pub fn is_resolved_by(&self, precision: Precision) -> bool {
        self.spare_bits(precision) >= SPARE_BITS
    }

    /// The bits that `precision` has below a pixel. With none, neighbours are the same point and the picture is blocks.
    #[doc(hidden)]
    pub fn spare_bits(&self, precision: Precision) -> f64 {
        let epsilon = match precision {
            Precision::F32 => f32::EPSILON.into(),
            Precision::F64 => f64::EPSILON,
            Precision::Deep => return f64::INFINITY,
        };
        // An orbit passes through numbers near 1, wherever it starts.
        let mut magnitude = self.center.iter().map(Decimal::log2).fold(0.0, f64::max);
        if let Set::Julia(c) = self.set {
            // Where a picture passes over 0, squaring shrinks its pixels by its own radius, and then c is added.
            magnitude = magnitude.max(c.magnitude().log2()) - self.radius.log2().min(0.0);
        }
        self.radius.log2() + (2.0 / self.shorter_side() / self.transform.distortion()).log2()
            - magnitude
            - epsilon.log2()
    }

    /// Moves the centre by `right` and `down` pixels, keeping a few digits more than the pixels can show.
    #[doc(hidden)]
    pub fn pan(&mut self, [right, down]: [f64; 2]) -> Result<()> {
        self.validate()?;
        let [across, upward] = self.transform.axes();
        let way = across * right + upward * -down;
        let finest = (self.shorter_side() * self.transform.distortion()).log2();
        for (axis, pixels) in [way.re, way.im].into_iter().enumerate().filter(|&(_, pixels)| pixels != 0.0) {
            let step = self.radius.times(&Decimal::from_f64(2.0 * pixels / self.shorter_side())?);
            let moved = self.center[axis].plus(&step);
            let digits = (moved.log2() - self.radius.log2() + finest) / LOG2_10;
            self.center[axis] = moved.rounded(digits.max(0.0) as usize + 5);
        }
        Ok(())
    }

    /// Refuses what cannot be drawn.
    pub fn validate(&self) -> Result<()> {
        let Self { set, center, radius, transform, size: [width, height], iterations, .. } = self;
        let c = if let Set::Julia(c) = set { *c } else { Complex::ZERO };
        let numbers = [center[0].to_f64(), center[1].to_f64(), radius.to_f64(), c.re, c.im];
        let cause = if !radius.is_positive() {
            format!("the radius must be above 0, not {}", radius.rounded(6))
        } else if !numbers.iter().all(|number| number.abs() <= MAX_MAGNITUDE) {
            format!("the centre, the radius and c must lie within ±{MAX_MAGNITUDE:e}")
        } else if !self.size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            format!("a picture has 1 to {MAX_SIDE} pixels on each side, not {width}×{height}")
        } else if !(1..=MAX_ITERATIONS).contains(iterations) {
            format!("the iterations must number 1 to {MAX_ITERATIONS}, not {iterations}")
        } else {
            return transform.validate();
        };
        Err(Error::Parameter(cause))
    }

    pub(crate) fn shorter_side(&self) -> f64 {
        self.size[0].min(self.size[1]).into()
    }

    #[doc(hidden)]
    pub fn pixels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// What a message calls the picture.
    #[doc(hidden)]
    pub fn subject(&self) -> String {
        format!("a {}×{} picture", self.size[0], self.size[1])
    }

    /// From the middle of the picture to the point at `offset` from the centre of pixel (0, 0), in pixels.
    pub(crate) fn corner(&self, offset: [f32; 2]) -> [f64; 2] {
        [0, 1].map(|axis| 0.5 - f64::from(self.size[axis]) / 2.0 + f64::from(offset[axis]))
    }

    pub(super) fn view<T: Real>(&self, offset: [f32; 2]) -> View {
        let c = if let Set::Julia(c) = self.set { c } else { Complex::ZERO };
        View {
            center: Complex::new(self.center[0].to_f64(), self.center[1].to_f64()),
            steps: self.transform.axes().map(|axis| axis * (2.0 * self.radius.to_f64() / self.shorter_side())),
            corner: self.corner(offset),
            c,
            bound: f64::max(4.0, c.cast::<T>().magnitude_squared().into()),
            julia: (self.set != Set::Mandelbrot).into(),
            limit: self.iterations,
        }
    }
}

/// Whether rounding `c` to f32 leaves its Julia set as it is, up to `limit` iterations. It need not: 0.25000001 becomes
/// 0.25, and dust becomes solid.
///
/// The critical orbit, that of 0, decides a Julia set's shape. So it must be short in both precisions, or equally long.
fn f32_holds(c: Complex<f64>, limit: u32) -> bool {
    fn count<T: Real>(c: Complex<T>, limit: u32) -> u32 {
        let mut orbit = Orbit { z: Complex::ZERO, c, bound: T::from_f64(4.0), count: 0 };
        orbit.run_to(limit.min(LONG_ORBIT + 1));
        orbit.count
    }
    let (single, double) = (count(c.cast::<f32>(), limit), count(c, limit));
    single.max(double) <= SHORT_ORBIT || (single == double && double <= LONG_ORBIT)
}
