//! The table of jumps along a reference orbit.
//!
//! An iteration is least linear where the orbit comes near 0, which it does at the periods of the minibrots on the way
//! down. So jumps run from one such *dip* to another, and the dip's own iteration is done exactly. Each level of the table
//! keeps the dips that are deeper than both their neighbours, and joins the runs between them.
//!
//! ```text
//! |Z|      0 ‾‾\/‾‾‾\  /‾‾\/‾‾‾\    /
//!                    \/         \  /
//! level 1  └────┴─────┴────┴─────┴
//! level 2  └──────────┴──────────┘
//! ```

use gpu_kernels::fractal::deep::{Detail, Entry, Jump, Validity, Wide};
use rayon::prelude::*;

use super::series::Series;
use crate::Result;
use crate::engine::{memory, simd};

/// The most runs that are joined into one, where no dip lies between them.
const FAN_OUT: usize = 5;
/// A jump costs about as much as this many iterations, so the table has none that is shorter.
const SHORTEST: usize = 10;
/// Runs between two polls for cancellation.
const POLL_INTERVAL: usize = 1 << 15;
const SUBJECT: &str = "the table of jumps";

/// The jumps along one orbit, in the order of their starts, and then of their lengths.
#[derive(Default)]
pub struct JumpTable {
    pub entries: Vec<Entry>,
    pub jumps: Vec<Jump>,
    pub validities: Vec<Validity>,
    /// The highest of their [`Validity::log_radius`].
    pub max_log_radius: i32,
}

/// The orbit, cut into runs.
struct Level {
    /// The indices of the points between the runs, and of the orbit's first and last.
    cuts: Vec<usize>,
    /// For each run, the iterations from the point after its cut to the next cut, if a jump can stand for them.
    runs: Vec<Option<Series>>,
}

impl JumpTable {
    /// For an orbit of two points or more in a disc of radius `√bound`, and pixels with `|δc|` up to `extent`. If a
    /// second orbit follows the point `seam`, no jump crosses over to it. `ask` may stop it.
    pub fn new(
        orbit: &[Detail],
        seam: Option<usize>,
        bound: f64,
        extent: Wide,
        ask: impl Fn() -> Result<()>,
    ) -> Result<Self> {
        let builder = Builder { orbit, seam, margin: 0.25 / bound.sqrt(), extent };
        let mut levels = vec![builder.leaves(&ask)?];
        while let Some(level) = levels.last().filter(|level| level.runs.len() > 1) {
            levels.push(builder.join(level, &ask)?);
        }

        let mut found = Vec::new();
        for Level { cuts, runs } in &levels {
            memory::reserve(&mut found, runs.len(), SUBJECT)?;
            let spans = cuts.array_windows().map(|[from, to]| (from + 1, to - from - 1));
            found.extend(
                spans.zip(runs).filter_map(|(span, run)| Some((span, run.as_ref().filter(|_| span.1 >= SHORTEST)?))),
            );
        }
        found.sort_by_key(|(span, _)| *span);

        let mut table = Self::default();
        memory::reserve(&mut table.jumps, found.len(), SUBJECT)?;
        memory::reserve(&mut table.entries, orbit.len() + 1, SUBJECT)?;
        table.jumps.par_extend(found.par_iter().with_min_len(1024).map(|(_, series)| series.jump()));
        for (number, (&((start, length), _), &Jump { log_radius, .. })) in found.iter().zip(&table.jumps).enumerate() {
            table.validities.push(Validity { log_radius, iterations: length as u32 });
            if table.entries.len() <= start {
                table.entries.resize(start, Entry { log_radius: i32::MIN, first: number as u32 });
                table.entries.push(Entry { log_radius, first: number as u32 });
            }
        }
        table.entries.resize(orbit.len() + 1, Entry { log_radius: i32::MIN, first: found.len() as u32 });
        table.max_log_radius = table.validities.iter().map(|it| it.log_radius).max().unwrap_or(i32::MIN);
        Ok(table)
    }
}

struct Builder<'a> {
    orbit: &'a [Detail],
    seam: Option<usize>,
    margin: f64,
    extent: Wide,
}

impl Builder<'_> {
    /// The lowest level. Below it, runs would be too short to pay.
    fn leaves(&self, ask: &impl Fn() -> Result<()>) -> Result<Level> {
        let dips = self.deeper(self.orbit.len(), |index| index)?;
        let cuts: Vec<_> = self.deeper(dips.len(), |place| dips[place])?.into_iter().map(|place| dips[place]).collect();
        let runs = self.each_run(
            &cuts,
            ask,
            #[inline(always)]
            |from, to| {
                let mut series = Series::identity();
                for index in from + 1..to {
                    self.iterate(&mut series, index)?;
                }
                Some(series)
            },
        )?;
        Ok(Level { cuts, runs })
    }

    /// The level above this one.
    fn join(&self, Level { cuts, runs }: &Level, ask: &impl Fn() -> Result<()>) -> Result<Level> {
        let places = self.deeper(cuts.len(), |place| cuts[place])?;
        let runs = self.each_run(
            &places,
            ask,
            #[inline(always)]
            |from, to| {
                let mut series = runs[from]?;
                for place in from + 1..to {
                    self.iterate(&mut series, cuts[place])?;
                    series.append(runs[place].as_ref()?);
                }
                Some(series)
            },
        )?;
        Ok(Level { cuts: places.into_iter().map(|place| cuts[place]).collect(), runs })
    }

    #[inline(always)]
    fn iterate(&self, series: &mut Series, index: usize) -> Option<()> {
        if self.seam == Some(index) { None } else { series.iterate(&self.orbit[index], self.margin) }
    }

    /// Which of `count` points stay as cuts: the two ends, those that are nearer to 0 than their neighbours, and enough
    /// between them for [`FAN_OUT`]. The first point is 0, so they are always fewer than `count`, unless that is 2.
    fn deeper(&self, count: usize, index: impl Fn(usize) -> usize) -> Result<Vec<usize>> {
        let is_smaller = |a, b| self.orbit[index(a)].z.is_smaller_than(self.orbit[index(b)].z);
        let is_dip = |place| place == count - 1 || (is_smaller(place, place - 1) && !is_smaller(place + 1, place));
        let (mut places, mut from) = (vec![0], 0);
        memory::reserve(&mut places, count / 2 + 2, SUBJECT)?;
        for to in (1..count).filter(|&place| is_dip(place)) {
            let parts = (to - from).div_ceil(FAN_OUT);
            places.extend((1..parts).map(|part| from + (to - from) * part / parts));
            places.push(to);
            from = to;
        }
        Ok(places)
    }

    /// The series between each two neighbours of `cuts`, on all threads.
    fn each_run(
        &self,
        cuts: &[usize],
        ask: &impl Fn() -> Result<()>,
        series: impl Fn(usize, usize) -> Option<Series> + Sync,
    ) -> Result<Vec<Option<Series>>> {
        let (mut runs, count) = (Vec::new(), cuts.len() - 1);
        memory::reserve(&mut runs, count, SUBJECT)?;
        while runs.len() < count {
            ask()?;
            let batch = runs.len()..count.min(runs.len() + POLL_INTERVAL);
            runs.par_extend(batch.into_par_iter().with_min_len(64).map(|run| {
                simd::dispatch(
                    #[inline(always)]
                    || series(cuts[run], cuts[run + 1]).filter(|series| series.serves(self.extent)),
                )
            }));
        }
        Ok(runs)
    }
}
