//! Choosing an iteration limit: raise it until a coarse grid of the view settles.
//!
//! The grid is always counted on the CPU, so every device gets the same limit.

use std::iter::successors;

use super::problem::FULL_RADIUS;
use super::{Method, Precision, Problem, Render, Set};
use crate::{Engine, Progress, Result};

/// The points of the grid: 32×24 in a picture of 4:3.
const POINTS: f64 = 768.0;
/// Each count of the grid goes this many times as far as the one before.
const GROWTH: u32 = 4;
/// The grid has settled when the last growth added no more than one in this many of its escapes.
const STRAGGLERS: usize = 256;
/// Points that have not escaped are followed at least this far. Escapes can pause, while orbits pass a bottleneck.
const PATIENCE: u32 = 1 << 16;
/// While nothing has escaped, counts beyond this many iterations use a grid of [`SCOUTS`] points.
const LONG: u32 = 1 << 19;
const SCOUTS: f64 = 48.0;

/// An iteration limit, and how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The limit.
    pub iterations: u32,
    /// `None` if the picture has settled.
    pub doubt: Option<Doubt>,
}

/// Why the search gave up, and after how many iterations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// No point escaped.
    NothingEscapes(u32),
    /// Points were still escaping.
    StillEscaping(u32),
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::NothingEscapes(tried) => write!(
                out,
                "no point that was tried escapes in {tried} iterations: the view is inside the set, or needs more"
            ),
            Self::StillEscaping(tried) => {
                write!(out, "points still escape at {tried} iterations, so some of the black is not the set")
            }
        }
    }
}

/// Finds limits. From one view to the next it keeps a deep zoom's reference orbit.
pub struct Probe {
    most: u32,
    render: Option<Render>,
    /// The last question, as its grid, and the answer.
    last: Option<(Problem, Limit)>,
}

impl Default for Probe {
    /// Goes to 2²⁴ iterations, where a reference orbit may take 1.7 GB.
    fn default() -> Self {
        Self::up_to(1 << 24)
    }
}

impl Probe {
    /// A probe that raises no limit beyond `most`.
    pub fn up_to(most: u32) -> Self {
        Self { most, render: None, last: None }
    }

    /// The limit of `problem`, doubled until it is above every count of the settled grid.
    ///
    /// The whole Mandelbrot set keeps its limit. So does a view where nothing escapes, as more would only cost time.
    /// It makes no units of `progress`, which can still stop it.
    pub fn settle(&mut self, problem: &Problem, progress: Progress) -> Result<Limit> {
        if problem.set == Set::Mandelbrot && problem.radius.to_f64() >= FULL_RADIUS {
            return Ok(Limit { iterations: problem.iterations, doubt: None });
        }
        let question = grid(problem, POINTS, problem.iterations);
        let limit = match &self.last {
            Some((asked, limit)) if *asked == question => *limit,
            _ => self.search(&question, progress)?,
        };
        self.last = Some((question, limit));
        Ok(limit)
    }

    fn search(&mut self, problem: &Problem, progress: Progress) -> Result<Limit> {
        let (least, most) = (problem.iterations, self.most.max(problem.iterations));
        let (mut horizon, mut points) = (least, POINTS);
        loop {
            let counts = self.count(&grid(problem, points, horizon), progress)?;
            let escaped: Vec<u32> = counts.iter().copied().filter(|&count| count < horizon).collect();
            let late = escaped.iter().filter(|&&count| count >= horizon / GROWTH).count();
            let is_quiet = !escaped.is_empty() && points == POINTS && late <= escaped.len() / STRAGGLERS;
            let has_settled =
                escaped.len() == counts.len() || (is_quiet && self.is_past_pauses(problem, horizon, most, progress)?);
            match escaped.iter().max() {
                None if horizon == most => {
                    return Ok(Limit { iterations: least, doubt: Some(Doubt::NothingEscapes(most)) });
                }
                None => points = if horizon >= LONG / GROWTH { SCOUTS } else { POINTS },
                // The scouts have found something, so the whole grid looks at it.
                Some(_) if points == SCOUTS => {
                    points = POINTS;
                    continue;
                }
                Some(&highest) if has_settled => {
                    let mut doublings = successors(Some(least), |limit| limit.checked_mul(2));
                    let iterations = doublings.find(|&limit| limit > highest).unwrap_or(most).min(most);
                    return Ok(Limit { iterations, doubt: None });
                }
                Some(_) if horizon == most => {
                    return Ok(Limit { iterations: most, doubt: Some(Doubt::StillEscaping(most)) });
                }
                Some(_) => {}
            }
            horizon = horizon.saturating_mul(GROWTH).min(most);
        }
    }

    /// Whether a lull in the escapes at `horizon` can be taken for their end.
    fn is_past_pauses(&mut self, problem: &Problem, horizon: u32, most: u32, progress: Progress) -> Result<bool> {
        if horizon < PATIENCE.min(most) {
            return Ok(false);
        }
        if horizon == most || problem.set == Set::Mandelbrot {
            return Ok(true);
        }
        // If 0 escapes, a Julia set has no inside, and much of what looks like one escapes about when 0 does.
        let mut zero = problem.clone();
        (zero.center, zero.radius, zero.size, zero.iterations) = ([0.into(), 0.into()], 1.into(), [1, 1], most);
        let count = self.count(&zero, progress)?[0];
        Ok(count == most || count < horizon / GROWTH)
    }

    fn count(&mut self, grid: &Problem, progress: Progress) -> Result<Vec<u32>> {
        // Long orbits in f32 are mostly rounding.
        let precision = if grid.precision() == Precision::F32 { Precision::F64 } else { grid.precision() };
        let render = match self.render.take() {
            Some(mut render) => render.restart(Method::Tuned, grid, precision).map(|()| render)?,
            None => Render::new(&Engine::Cpu, Method::Tuned, grid, precision)?,
        };
        let render = self.render.insert(render);
        render.finish(Progress::new(&|_| progress.ask()))?;
        Ok(render.counts()?.into_samples())
    }
}

impl Problem {
    /// Raises the iteration limit until the picture settles, as the command line does, and says whether it did
    /// within 2²⁴ iterations. It makes no units of `progress`, which can still stop it.
    pub fn settle(&mut self, progress: Progress) -> Result<bool> {
        self.validate()?;
        let limit = Probe::default().settle(self, progress)?;
        self.iterations = limit.iterations;
        Ok(limit.doubt.is_none())
    }
}

/// The view of `problem` in about `points` pixels. The sides are even, so that no row lies on the real axis.
fn grid(problem: &Problem, points: f64, iterations: u32) -> Problem {
    let shares = problem.size.map(|side| f64::from(side) / problem.shorter_side());
    let even = |side: f64| 2.0 * (side / 2.0).round().clamp(1.0, points / 4.0);
    let shorter = even((points / (shares[0] * shares[1])).sqrt());
    let mut grid = problem.clone();
    (grid.size, grid.iterations) = (shares.map(|share| even(shorter * share) as u32), iterations);
    grid
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_that_is_cut_short_says_why() {
        let mut problem = Problem::new(Set::Mandelbrot);
        // On this line a point escapes after about π/y iterations.
        problem.center = ["-0.75".parse().unwrap(), "0.001".parse().unwrap()];
        problem.radius = "1e-9".parse().unwrap();
        let settle = |most| Probe::up_to(most).settle(&problem, Progress::NONE).unwrap();
        assert_eq!(settle(3000), Limit { iterations: 256, doubt: Some(Doubt::NothingEscapes(3000)) });
        assert_eq!(settle(1 << 20), Limit { iterations: 4096, doubt: None });

        (problem.center[1], problem.radius) = ("0.02".parse().unwrap(), "0.01".parse().unwrap());
        let limit = Probe::up_to(300).settle(&problem, Progress::NONE).unwrap();
        assert_eq!(limit, Limit { iterations: 300, doubt: Some(Doubt::StillEscaping(300)) });
    }

    #[test]
    fn the_grid_has_the_pictures_shape_and_not_its_size() {
        let size = |size| grid(&Problem { size, ..Problem::new(Set::Mandelbrot) }, POINTS, 9).size;
        assert_eq!([[4, 3], [6400, 4800], [9, 16], [1 << 24, 1]].map(size), [[32, 24], [32, 24], [20, 36], [384, 2]]);
    }
}
