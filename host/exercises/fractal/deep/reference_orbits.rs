//! A picture's reference orbits and their table of jumps, which are reused for the next picture if they fit it.

use gpu_kernels::fractal::deep::{Detail, Entry, Frame, Jump, Point, Tables, Validity, Wide};
use warplab_device::{Buffer, Device};

use super::jumps::JumpTable;
use super::orbit::{Orbit, Role, complex};
use crate::engine::memory;
use crate::fractal::solver::Meter;
use crate::fractal::{Complex, Decimal, Problem};
use crate::{Engine, Result};

/// With pixels below `2^SLOW_ORBIT`, nearly all of a picture's time goes into its orbit.
const SLOW_ORBIT: i32 = -4000;
/// An orbit serves centres up to `2^NEARBY` radii from its own. Each doubling costs `δc` one bit of precision.
const NEARBY: f64 = 3.0;
/// With pixels of at least `2^F64_PIXEL`, whatever underflows in `f64` is negligible beside `δc`.
const F64_PIXEL: i32 = -900;
/// With smaller pixels or no `δc`, `f64` serves while `δ` is at least `2^F64_DELTA`. Then `δ²` cannot underflow, and
/// a `δc` that does is negligible beside it.
const F64_DELTA: i32 = -400;

#[derive(Default)]
pub struct ReferenceOrbits {
    /// The orbit of 0.
    critical: Option<Orbit>,
    /// In a Julia set, the orbit of the centre.
    central: Option<Orbit>,
    /// Both of those, one after the other.
    joined: (Vec<Point>, Vec<Detail>),
    table: JumpTable,
    /// The orbits' last indices and the largest `δc`, when the table was made.
    made_for: Option<([u32; 2], Wide)>,
    uploaded: Option<Uploaded>,
}

/// The tables in the host's memory.
pub struct Slices<'a> {
    points: &'a [Point],
    details: &'a [Detail],
    entries: &'a [Entry],
    jumps: &'a [Jump],
    validities: &'a [Validity],
}

/// The tables on a device.
pub struct Uploaded {
    pub points: Buffer<Point>,
    pub details: Buffer<Detail>,
    pub entries: Buffer<Entry>,
    pub jumps: Buffer<Jump>,
    pub validities: Buffer<Validity>,
}

impl ReferenceOrbits {
    /// Extends or remakes the orbits and the table for the points of `problem` at `offset` from the pixels' centres.
    pub fn prepare(&mut self, problem: &Problem, offset: [f32; 2], meter: &Meter) -> Result<Frame> {
        let Problem { center, radius, size, iterations: limit, .. } = problem;
        let (zero, c) = ([0.into(), 0.into()], problem.c());
        self.drop_unfit(problem, c.as_ref());
        let pixel = wide(radius) * Wide::real(2.0 / problem.shorter_side(), 0);
        let (role, orbits) = if c.is_some() { (Role::Critical, 2.0) } else { (Role::Mandelbrot, 1.0) };
        let part = orbit_share(pixel) / orbits;
        let critical =
            self.critical.get_or_insert_with(|| Orbit::new(role, &zero, c.as_ref().unwrap_or(center), radius));
        critical.extend(wide(radius), *limit, |share| meter.reach(part * share))?;
        if let Some(c) = &c {
            let central = self.central.get_or_insert_with(|| Orbit::new(Role::Central, center, c, radius));
            central.extend(wide(radius), *limit, |share| meter.reach(part * (1.0 + share)))?;
        }
        let (bound, end, after) = (critical.bound, critical.end(0), critical.last() + 1);
        let (reference, start, central) = match &self.central {
            Some(central) => (&central.start, after, central.end(after)),
            None => (&critical.c, 1, end),
        };

        let [re, im] = away(center, reference).each_ref().map(wide);
        let center = complex(re, im);
        let corner =
            Wide::real(f64::from(size[0]).hypot(size[1].into()) / 2.0 * problem.transform.distortion(), 0) * pixel;
        let farthest = corner + Wide::real(center.mantissa.magnitude(), center.exponent);
        let extent = if c.is_some() { Wide::ZERO } else { Wide::real(1.0, farthest.exponent + 1) };
        let made_for = Some(([end.last, central.last], extent));
        if self.made_for != made_for {
            self.drop_tables();
            self.join()?;
            let seam = c.is_some().then_some(end.last as usize);
            self.table = JumpTable::new(self.slices().details, seam, bound, extent, || meter.reach(0.0))?;
            self.made_for = made_for;
        }
        Ok(Frame {
            center,
            pixel,
            axes: problem.transform.axes(),
            corner: problem.corner(offset),
            limit: *limit,
            bound,
            julia: c.is_some().into(),
            start: start as u32,
            critical: end,
            central,
            max_log_radius: self.table.max_log_radius,
            wide_below: if c.is_some() || pixel.exponent < F64_PIXEL { F64_DELTA } else { Wide::ZERO.exponent },
            padding: 0,
        })
    }

    /// Drops the orbits that cannot serve `problem`, which is the Julia set of `c` if there is one.
    fn drop_unfit(&mut self, Problem { center, radius, .. }: &Problem, c: Option<&[Decimal; 2]>) {
        let is_near =
            |point: &[Decimal; 2]| away(center, point).iter().all(|part| part.log2() <= radius.log2() + NEARBY);
        let fits = |orbit: &Orbit| {
            orbit.resolves(radius)
                && match orbit.role {
                    Role::Mandelbrot => c.is_none() && is_near(&orbit.c),
                    Role::Critical => c == Some(&orbit.c),
                    Role::Central => c == Some(&orbit.c) && is_near(&orbit.start),
                }
        };
        let dropped = [&mut self.critical, &mut self.central].map(|orbit| orbit.take_if(|it| !fits(it)).is_some());
        if dropped.contains(&true) {
            self.drop_tables();
        }
    }

    fn drop_tables(&mut self) {
        (self.made_for, self.uploaded, self.table, self.joined) = Default::default();
    }

    /// Lays a Julia set's two orbits end to end.
    fn join(&mut self) -> Result<()> {
        let (Some(critical), Some(central)) = (&self.critical, &self.central) else { return Ok(()) };
        let ((points, details), length) = (&mut self.joined, critical.points.len() + central.points.len());
        memory::reserve(points, length, "the reference orbit")?;
        memory::reserve(details, length, "the reference orbit")?;
        for orbit in [critical, central] {
            points.extend_from_slice(&orbit.points);
            details.extend_from_slice(&orbit.details);
        }
        Ok(())
    }

    pub fn slices(&self) -> Slices<'_> {
        let (points, details) = match (&self.critical, &self.central) {
            (Some(only), None) => (&only.points, &only.details),
            _ => (&self.joined.0, &self.joined.1),
        };
        let JumpTable { entries, jumps, validities, .. } = &self.table;
        Slices { points, details, entries, jumps, validities }
    }

    /// The prepared tables on `device`, which is always the same one.
    pub fn upload(&mut self, device: &Device) -> Result<&Uploaded> {
        let kept = self.uploaded.take();
        let uploaded = kept.map_or_else(|| self.slices().upload(device), Ok)?;
        Ok(self.uploaded.insert(uploaded))
    }
}

/// Reports that the orbit is there, and `share` of the pixels' work done.
pub fn report_pixels(meter: &Meter, frame: &Frame, share: f64) -> Result<()> {
    let orbit = orbit_share(frame.pixel);
    meter.reach(orbit + (1.0 - orbit) * share)
}

/// The share of a picture's progress that stands for its orbit.
fn orbit_share(pixel: Wide) -> f64 {
    if pixel.exponent < SLOW_ORBIT { 0.95 } else { 0.2 }
}

impl Slices<'_> {
    fn upload(&self, device: &Device) -> Result<Uploaded> {
        let Self { points, details, entries, jumps, validities } = *self;
        let bytes = size_of_val(points)
            + size_of_val(details)
            + size_of_val(entries)
            + size_of_val(jumps)
            + size_of_val(validities);
        Engine::Device(device.clone()).ensure_memory(bytes as u128, "the reference orbit")?;
        Ok(Uploaded {
            points: Buffer::from_slice(device, points)?,
            details: Buffer::from_slice(device, details)?,
            entries: Buffer::from_slice(device, entries)?,
            jumps: Buffer::from_slice(device, jumps)?,
            validities: Buffer::from_slice(device, validities)?,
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
    fn entry(&self, index: u32) -> Entry {
        self.entries[index as usize]
    }

    #[inline(always)]
    fn jump(&self, number: u32) -> Jump {
        self.jumps[number as usize]
    }

    #[inline(always)]
    fn validity(&self, number: u32) -> Validity {
        self.validities[number as usize]
    }
}

/// From `reference` to `center`.
fn away(center: &[Decimal; 2], reference: &[Decimal; 2]) -> [Decimal; 2] {
    [0, 1].map(|axis| center[axis].plus(&reference[axis].negated()))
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
