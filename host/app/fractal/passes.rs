//! The passes in which the playground shows a picture emerge.

use warplab_exercises::fractal::{Method, Problem, Render};
use warplab_exercises::{Engine, Progress, Result};

/// The most passes.
const PASSES: usize = 48;
/// The longer side of the grid on which the escapes are counted first.
const SIDE: u32 = 64;

/// Keeps the stops of the last picture.
#[derive(Default)]
pub struct Passes(Option<(Problem, Vec<u32>)>);

impl Passes {
    /// The iterations after which each pass stops. They are quantiles of the counts, so each pass brings about as many
    /// pixels, even in a deep zoom whose pixels all escape within a sliver of the limit.
    pub fn stops(&mut self, problem: &Problem, progress: Progress) -> Result<&[u32]> {
        let kept = self.0.take().filter(|(known, _)| known == problem);
        let kept = kept.map_or_else(|| quantiles(problem, progress).map(|stops| (problem.clone(), stops)), Ok)?;
        Ok(&self.0.insert(kept).1)
    }
}

fn quantiles(problem: &Problem, progress: Progress) -> Result<Vec<u32>> {
    let (mut coarse, shrink) = (problem.clone(), problem.size[0].max(problem.size[1]).div_ceil(SIDE));
    coarse.size = problem.size.map(|side| side.div_ceil(shrink));
    let mut render = Render::new(&Engine::Cpu, Method::Tuned, &coarse, problem.precision())?;
    render.finish(progress)?;
    let mut counts = render.counts()?.into_samples();
    counts.retain(|&count| count < problem.iterations);
    counts.sort_unstable();
    let quantiles = (1..PASSES).filter_map(|pass| counts.get(pass * counts.len() / PASSES));
    let mut stops: Vec<_> = quantiles.map(|count| count + 1).chain([problem.iterations]).collect();
    stops.dedup();
    Ok(stops)
}
