//! From counts to colours.
//!
//! A ramp starts at the lowest count in the picture and slows down as counts grow, so one setting suits any depth.

use bytemuck::{Pod, Zeroable};
use gpu_std::{Grid, GridMut, Quad, Real, Slice, SliceMut, Xy, kernel, thread, warp};

use super::Escape;
use super::escape::log2;

/// Colours in a ramp, which is a loop.
pub const RAMP: usize = 1024;
/// [`level`]s in one iteration.
const LEVELS: f32 = 65536.0;

/// How counts become colours.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Paint {
    /// The count of the pixels that did not escape.
    pub limit: u32,
    /// 1 for the grey `1 − n/N`, which ignores the fields below.
    pub gray: u32,
    /// Times round the ramp for each doubling of the count.
    pub density: f32,
    /// Where on the ramp to start.
    pub shift: f32,
    /// How strongly slopes are lit and shaded, from 0 to 1.
    pub relief: f32,
}

/// The smooth count in fixed point, which keeps small differences between counts of any size.
#[inline(always)]
pub fn level(escape: Escape) -> u64 {
    // No fraction is below −4, so adding 4 makes it positive.
    (u64::from(escape.count) * LEVELS as u64) + u64::from(((escape.fraction + 4.0) * LEVELS) as u32)
}

impl Paint {
    /// One sample's colour, in linear light but for grey. `escape(dx, dy)` gives the pixel or its neighbour.
    #[inline(always)]
    pub fn sample(
        &self,
        lowest: u64,
        escape: impl Fn(i32, i32) -> Escape,
        ramp: impl Fn(usize) -> [f32; 4],
    ) -> [f32; 4] {
        let here = escape(0, 0);
        if self.gray == 1 || here.count >= self.limit {
            return [(self.limit - here.count) as f32 / self.limit as f32; 4];
        }
        let above = |from: u64, to: Escape| level(to).wrapping_sub(from) as i64 as f32 / LEVELS;
        let scale = 3.0 + 0.5 * Real::sqrt(lowest as f32 / LEVELS);
        let laps = self.density.fma(log2(1.0 + above(lowest, here).max(0.0) / scale), self.shift);
        let colour = ramp((laps * RAMP as f32) as u32 as usize % RAMP);

        // Slope shading: the counts are a landscape, lit from the upper left. Its steepest parts, the filaments, are
        // darkened.
        let rise =
            |dx, dy| Some(escape(dx, dy)).filter(|it| it.count < self.limit).map_or(0.0, |it| above(level(here), it));
        let (across, down) = (rise(1, 0) - rise(-1, 0), rise(0, 1) - rise(0, -1));
        let steepness = Real::sqrt(across.fma(across, down * down));
        let facing = (across + down) / (steepness + 0.25);
        let light = self.relief * (0.35 * facing - 0.5 * steepness / scale.fma(2.0, steepness));
        // Light raises a channel by less as it nears 1, so that pale colours do not clip and keep their hue.
        let lit = colour.map(|channel| channel.fma(if light > 0.0 { light * (1.0 - channel) } else { light }, channel));
        // Samples must be averaged in linear light. Squaring undoes sRGB's gamma closely enough.
        lit.map(|channel| channel * channel)
    }

    /// The bytes R, G, B of the mean of `samples` samples.
    #[inline(always)]
    pub fn bytes(&self, sum: [f32; 4], samples: u32) -> [u8; 4] {
        let mean = sum.map(|sum| sum / samples as f32);
        mean.map(|mean| (if self.gray == 1 { mean } else { Real::sqrt(mean) }).fma(255.0, 0.5) as u8)
    }

    #[inline(always)]
    fn sample_at(&self, escapes: Grid<Escape>, ramp: Slice<Quad<f32>>, lowest: Slice<u64>, at: Xy) -> [f32; 4] {
        let escape = |dx, dy| escapes.load_or(at.offset(dx, dy), Escape::never(self.limit));
        self.sample(lowest.load(0), escape, |index| ramp.load(index).0)
    }
}

/// A reduction: lowers `lowest[0]` to the least [`level`]. A thread searches `rows` rows, and a warp does one atomic.
#[kernel]
pub fn fractal_lowest(escapes: Grid<Escape>, lowest: SliceMut<u64>, rows: u32) {
    let (Xy { x, y }, mut least) = (thread::index_2d(), u64::MAX);
    for row in 0..rows {
        least = least.min(level(escapes.load_or(Xy::new(x, y * rows + row), Escape::never(u32::MAX))));
    }
    let least = warp::reduce_min(least);
    if warp::lane_id() == 0 {
        lowest.atomic_min(0, least);
    }
}

/// Draws the picture of one sample a pixel.
#[kernel]
pub fn fractal_colour(
    escapes: Grid<Escape>,
    ramp: Slice<Quad<f32>>,
    lowest: Slice<u64>,
    picture: GridMut<u32>,
    paint: Paint,
) {
    let Some(cell) = picture.cell(thread::index_2d()) else { return };
    cell.store(u32::from_le_bytes(paint.bytes(paint.sample_at(escapes, ramp, lowest, cell.xy()), 1)));
}

/// Adds sample number `index` to `sums`, and draws the mean so far.
#[kernel]
pub fn fractal_blend(
    escapes: Grid<Escape>,
    ramp: Slice<Quad<f32>>,
    lowest: Slice<u64>,
    picture: GridMut<u32>,
    paint: Paint,
    sums: GridMut<Quad<f32>>,
    index: u32,
) {
    let Some(cell) = sums.cell(thread::index_2d()) else { return };
    let before = if index == 0 { [0.0; 4] } else { cell.load().0 };
    let sample = paint.sample_at(escapes, ramp, lowest, cell.xy());
    let sum = core::array::from_fn(|channel| before[channel] + sample[channel]);
    cell.store(Quad(sum));
    picture.store(cell.xy(), u32::from_le_bytes(paint.bytes(sum, index + 1)));
}
