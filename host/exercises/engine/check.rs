//! The outcome of comparing a result with its reference.

mod tolerance;

use std::fmt;

use tolerance::Tolerance;
pub(crate) use tolerance::{Extent, VISIBLE};

use crate::Raster;

/// How far a result lies from the reference, at its worst.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// The largest difference or, where the bound varies, the one that uses most of it. It is NaN or infinite if either side is.
    pub error: f64,
    /// Where it is: column, row and channel.
    pub place: [usize; 3],
    /// The largest difference that passes. It is infinite for the ray tracer, which is judged by how many pixels differ.
    pub bound: f64,
    pub(crate) detail: Option<Detail>,
}

/// What a check found beyond one error and one bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Detail {
    /// The work only moves values, and rounds none.
    Exact,
    Rounded(Tolerance),
    /// The error then leaves out the pixels whose reference is unstable.
    Sampled(Sampled),
    Outliers(Outliers),
    /// The reference rounds just as the result does.
    SameRounding,
}

/// How many of a rendering's pixels are off by more than `tolerance`, and how far the others drift in sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Outliers {
    pub compared: usize,
    pub tolerance: f64,
    pub differing: usize,
    pub allowed: usize,
    /// Pixels that are off although the reference has no edge there.
    pub stray: usize,
    pub most_stray: usize,
    pub drift: f64,
    pub most_drift: f64,
}

impl Outliers {
    /// Whether too many pixels differ, but most of them where rounding decides what a ray hits.
    fn mostly_at_edges(self) -> bool {
        self.differing > self.allowed && 2 * self.stray < self.differing && self.drift <= self.most_drift
    }
}

/// How many of a fractal's sampled pixels differ from arbitrary precision, and by how many iterations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sampled {
    pub samples: usize,
    pub differing: usize,
    pub median: u32,
    pub largest: u32,
    /// Whether they lean to one side, as those that are only unstable would not.
    pub is_biased: bool,
    /// If not, all counts are already known to equal those of a reference that rounds as they do.
    pub is_deep: bool,
}

impl Sampled {
    fn describe(self, check: &Check, place: &str, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { samples, differing, median, largest, is_biased, is_deep } = self;
        let (before, after) =
            if is_deep { ("", "") } else { ("largest error 0 in the same precision; ", " in long integers") };
        write!(out, "{before}{differing} of {samples} sampled pixels differ from direct iteration{after}")?;
        if differing == 0 {
            return Ok(());
        }
        let share = 100.0 * differing as f64 / samples as f64;
        write!(out, " ({share:.1}%), by a median of {median} and at most {largest} iterations; ")?;
        match (check.passed(), is_biased) {
            (true, _) if is_deep => {
                return write!(out, "at each, the exact count changes within a tiny part of the pixel");
            }
            (true, _) => return write!(out, "where the exact count is stable, that is too little to see"),
            (false, true) => write!(out, "most are off in the same direction")?,
            (false, false) => write!(out, "{place} is off by {}, where the exact count is stable", check.error)?,
        }
        out.write_str(match is_deep {
            true => ". A deep zoom has bits to spare, so precision is not the likely cause",
            false => "; precision is the likely cause: use --precision deep",
        })
    }
}

impl Check {
    /// Compares `result` with `reference`, sample by sample.
    ///
    /// # Panics
    /// If their shapes differ.
    pub fn compare<T: Copy + Into<f64>, R: Copy + Into<f64>>(
        result: &Raster<T>,
        reference: &Raster<R>,
        bound: f64,
    ) -> Self {
        assert_eq!(result.shape(), reference.shape(), "a result and its reference have one shape");
        let (mut error, mut index) = (0.0, 0);
        for (at, (&got, &expected)) in result.samples().iter().zip(reference.samples()).enumerate() {
            let difference = (got.into() - expected.into()).abs();
            if difference > error || difference.is_nan() {
                (error, index) = (difference, at);
            }
            if error.is_nan() {
                break;
            }
        }
        let [width, _, channels] = result.shape();
        Self {
            error,
            place: [index / channels % width, index / channels / width, index % channels],
            bound,
            detail: None,
        }
    }

    /// Whether the check failed by no more than rounding can explain, so that the code is probably right.
    #[doc(hidden)]
    pub fn blames_precision(&self) -> bool {
        !self.passed()
            && match self.detail {
                Some(Detail::Rounded(found)) => self.error <= found.rounding,
                Some(Detail::Sampled(found)) => !found.is_deep,
                Some(Detail::Outliers(found)) => found.mostly_at_edges(),
                _ => false,
            }
    }

    /// Whether the result is finite and within every bound that its exercise states.
    pub fn passed(&self) -> bool {
        let few_differ = match self.detail {
            Some(Detail::Outliers(found)) => {
                found.differing <= found.allowed && found.stray <= found.most_stray && found.drift <= found.most_drift
            }
            _ => true,
        };
        self.error.is_finite() && self.error <= self.bound && few_differ
    }
}

impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { error, place: [x, y, channel], bound, detail } = *self;
        let place = if channel == 0 { format!("({x}, {y})") } else { format!("({x}, {y}), channel {channel}") };
        if let Some(Detail::Sampled(sampled)) = detail {
            return sampled.describe(self, &place, out);
        }
        match (error, detail) {
            (1.0.., Some(Detail::SameRounding)) => write!(
                out,
                "largest error {error} at {place}. The reference rounds alike, so precision is not the likely cause"
            ),
            _ if !error.is_finite() => write!(out, "the result or the reference diverged: it is not finite at {place}"),
            (_, Some(Detail::Outliers(found))) => {
                let Outliers { compared, tolerance, differing, allowed, stray, drift, most_drift, .. } = found;
                let [share, tolerance, drift, most_drift] =
                    [differing as f64 / compared as f64, tolerance, drift, most_drift].map(|share| 100.0 * share);
                write!(
                    out,
                    "largest error {error:.3e} at {place}; {differing} of {compared} pixels compared ({share:.2}%) are \
                     off by over {tolerance}%, and {allowed} may be, at silhouettes; the rest by {drift:.4}% on \
                     average, and the bound is {most_drift}%"
                )?;
                match (self.passed(), found.mostly_at_edges()) {
                    (true, _) => Ok(()),
                    (_, true) => write!(
                        out,
                        ". Most lie at edges, so precision is the likely cause: move apart any surfaces that coincide"
                    ),
                    _ if stray > found.most_stray => {
                        write!(out, ". No edge is near {stray} that are off, so precision is not the likely cause")
                    }
                    _ => write!(out, ". The whole picture is off, so precision is not the likely cause"),
                }
            }
            (0.0, _) => write!(out, "largest error 0, everywhere"),
            (_, Some(Detail::Exact)) => {
                write!(
                    out,
                    "largest error {error} at {place}. Nothing is rounded, so precision is not the likely cause"
                )
            }
            (_, Some(Detail::Rounded(tolerance))) if !self.passed() => {
                write!(out, "largest error {error:.3e} at {place}; the bound is {bound:.3e}")?;
                tolerance.explain(error, out)
            }
            _ => write!(out, "largest error {error:.3e} at {place}; the bound is {bound:.3e}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(samples: [f64; 6], bound: f64) -> Check {
        let raster = |samples: [f64; 6]| Raster::new(3, 2, 1, samples.to_vec()).unwrap();
        Check::compare(&raster(samples), &raster([1.0; 6]), bound)
    }

    #[test]
    fn the_worst_sample_decides() {
        let samples = [1.0, 1.25, 1.0, 1.0, 0.5, 1.0];
        assert_eq!(compare(samples, 0.5), Check { error: 0.5, place: [1, 1, 0], bound: 0.5, detail: None });
        assert!(compare(samples, 0.5).passed());
        assert!(!compare(samples, 0.49).passed());
    }

    #[test]
    fn nan_and_infinity_fail_under_any_bound() {
        assert!(!compare([1.0, f64::NAN, 9.0, 1.0, 1.0, 1.0], f64::INFINITY).passed());
        assert!(!compare([1.0, f64::INFINITY, 1.0, 1.0, 1.0, 1.0], f64::INFINITY).passed());
        assert!(!compare([1.0; 6], f64::NAN).passed());
    }
}
