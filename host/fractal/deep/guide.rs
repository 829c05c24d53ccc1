//! All that pixels follow: an orbit and its leaps, kept from picture to picture for as long as they fit.

use gpu_kernels::fractal::deep::{Detail, Frame, Leap, Point, Span, Tables, Wide};

use super::leaps::Leaps;
use super::orbit::{Orbit, complex};
use crate::device::{Buffer, Device};
use crate::fractal::solver::Meter;
use crate::fractal::{Complex, Decimal, Problem};
use crate::{Engine, Result};

/// The share of a picture's progress that stands for its orbit.
const ORBIT_SHARE: f64 = 0.2;
/// An orbit serves centres up to `2^NEARBY` radii from its own. Each doubling costs `δc` a bit.
const NEARBY: f64 = 3.0;
/// With pixels of at least `2^NARROW`, whatever underflows in `f64` is negligible beside `δc`.
const NARROW: i32 = -900;
/// With smaller pixels, `f64` serves while `δ²` cannot underflow, and then `δc` is negligible if it does.
const FLOOR: i32 = -400;

#[derive(Default)]
pub struct Guide {
    orbit: Option<Orbit>,
    leaps: Leaps,
    /// The orbit's last index and the exponent of the largest `δc`, when the leaps were made.
    made_for: Option<(usize, i32)>,
    uploaded: Option<Uploaded>,
}

/// The tables in the host's memory.
pub struct Slices<'a> {
    points: &'a [Point],
    details: &'a [Detail],
    leaps: &'a [Leap],
    spans: &'a [Span],
}

/// The tables on a device.
pub struct Uploaded {
    pub points: Buffer<Point>,
    pub details: Buffer<Detail>,
    pub leaps: Buffer<Leap>,
    pub spans: Buffer<Span>,
}

impl Guide {
    /// Makes what is missing for the points of `problem` at `offset` from the pixels' centres.
    pub fn prepare(&mut self, problem: &Problem, offset: [f32; 2], meter: &Meter) -> Result<Frame> {
        let Problem { center, radius, size, iterations: limit, .. } = problem;
        let away = |orbit: &Orbit| [0, 1].map(|axis| center[axis].plus(&orbit.center[axis].negated()));
        let is_near = |orbit: &Orbit| away(orbit).iter().all(|part| part.log2() <= radius.log2() + NEARBY);
        if !self.orbit.as_ref().is_some_and(|orbit| orbit.resolves(radius) && is_near(orbit)) {
            *self = Self::default();
        }
        let orbit = self.orbit.get_or_insert_with(|| Orbit::new(center, radius));
        orbit.extend(wide(radius), *limit, |share| meter.reach(ORBIT_SHARE * share))?;

        let [re, im] = away(orbit).each_ref().map(wide);
        let (center, pixel) = (complex(re, im), wide(radius) * Wide::real(2.0 / problem.shorter_side(), 0));
        let corner =
            Wide::real(f64::from(size[0]).hypot(size[1].into()) / 2.0 * problem.transform.distortion(), 0) * pixel;
        let extent = (corner + Wide::real(center.mantissa.magnitude(), center.exponent)).exponent + 1;
        if self.made_for != Some((orbit.last(), extent)) {
            (self.made_for, self.uploaded, self.leaps) = (None, None, Leaps::default());
            self.leaps = Leaps::new(&orbit.details, Wide::real(1.0, extent), || meter.reach(0.0))?;
            self.made_for = Some((orbit.last(), extent));
        }
        Ok(Frame {
            center,
            pixel,
            axes: problem.transform.axes(),
            corner: problem.corner(offset),
            limit: *limit,
            last: orbit.last() as u32,
            again: orbit.again as u32,
            leaps: self.leaps.width as u32,
            reach: self.leaps.reach,
            floor: if pixel.exponent < NARROW { FLOOR } else { Wide::ZERO.exponent },
        })
    }

    pub fn slices(&self) -> Slices<'_> {
        let (points, details) = self.orbit.as_ref().map_or((&[][..], &[][..]), |it| (&it.points, &it.details));
        Slices { points, details, leaps: &self.leaps.leaps, spans: &self.leaps.spans }
    }

    /// The prepared tables on `device`, which is always the same one.
    pub fn upload(&mut self, device: &Device) -> Result<&Uploaded> {
        let kept = self.uploaded.take();
        let uploaded = kept.map_or_else(|| self.slices().upload(device), Ok)?;
        Ok(self.uploaded.insert(uploaded))
    }
}

/// Reports that the orbit is there, and `share` of the pixels' work done.
pub fn reach(meter: &Meter, share: f64) -> Result<()> {
    meter.reach(ORBIT_SHARE + (1.0 - ORBIT_SHARE) * share)
}

impl Slices<'_> {
    fn upload(&self, device: &Device) -> Result<Uploaded> {
        let Self { points, details, leaps, spans } = *self;
        let bytes = size_of_val(points) + size_of_val(details) + size_of_val(leaps) + size_of_val(spans);
        Engine::Device(device.clone()).ensure_memory(bytes as u128, "the reference orbit")?;
        Ok(Uploaded {
            points: Buffer::from_slice(device, points)?,
            details: Buffer::from_slice(device, details)?,
            leaps: Buffer::from_slice(device, leaps)?,
            spans: Buffer::from_slice(device, spans)?,
        })
    }
}

impl Tables for Slices<'_> {
    #[inline(always)]
    fn point(&self, index: u32) -> Complex<f64> {
        self.points[index as usize].0
    }

    #[inline(always)]
    fn detail(&self, index: u32) -> Detail {
        self.details[index as usize]
    }

    #[inline(always)]
    fn leap(&self, index: u32) -> Leap {
        self.leaps[index as usize]
    }

    #[inline(always)]
    fn span(&self, index: u32) -> Span {
        self.spans[index as usize]
    }
}

/// The leading bits of a number below 2⁶⁴.
fn wide(number: &Decimal) -> Wide {
    let log2 = number.log2();
    if !log2.is_finite() {
        return Wide::ZERO;
    }
    let bits = (100.0 - log2) as i32;
    Wide::real(number.fixed(bits as usize).to_f64().value(), -bits)
}
