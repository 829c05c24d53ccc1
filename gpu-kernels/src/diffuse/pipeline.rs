//! Software pipelining: two rows go through the time steps together, the lower one a stage behind the upper.
//!
//! In that order a stage's registers come free just when the stage before needs somewhere to put its result, so the
//! loop needs no moves between registers.

use super::Diffusivity;
use super::stage::{Columns, Row, Stage, weight};
use super::tuning::MAX_DEPTH;

/// A lane's part of two adjacent rows.
pub type Pair<const CHANNELS: usize> = [Row<CHANNELS>; 2];

/// A lane's part of the stages, one for each time step.
pub struct Pipeline<const CHANNELS: usize, const DEPTH: usize> {
    pub stages: [Stage<CHANNELS>; DEPTH],
    pub columns: Columns,
    pub height: u32,
    pub constant: f32,
    pub rates: [f32; MAX_DEPTH],
}

impl<const CHANNELS: usize, const DEPTH: usize> Pipeline<CHANNELS, DEPTH> {
    /// Takes rows `y` and `y + 1`, and returns the two that come out, which lie `DEPTH` rows higher.
    #[inline(always)]
    pub fn advance<G: Diffusivity>(&mut self, [mut upper, mut lower]: Pair<CHANNELS>, y: u32) -> Pair<CHANNELS> {
        upper = self.feed::<G>(0, upper, y);
        for step in 1..DEPTH {
            upper = self.feed::<G>(step, upper, y);
            lower = self.feed::<G>(step - 1, lower, y.wrapping_add(1));
        }
        [upper, self.feed::<G>(DEPTH - 1, lower, y.wrapping_add(1))]
    }

    /// Feeds stage `step` with `row`, which has come from feeding the first stage with row `y`. A row outside the image
    /// gets a rate of 0, so that nothing flows to it or from it.
    #[inline(always)]
    fn feed<G: Diffusivity>(&mut self, step: usize, row: Row<CHANNELS>, y: u32) -> Row<CHANNELS> {
        let below = y.wrapping_sub(step as u32);
        let rate = if below.wrapping_sub(1) < self.height { self.rates[step] } else { 0.0 };
        self.stages[step].feed::<G>((row, weight(below, self.height)), &self.columns, self.constant, rate)
    }
}
