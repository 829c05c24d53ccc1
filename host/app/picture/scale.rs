//! Which colour a value gets.

use image::Rgb;
use rayon::prelude::*;

use super::ticks::ticks;

/// The colour of a value that is not finite. No ramp comes near it.
pub const NOT_FINITE: Rgb<u8> = Rgb(warplab_exercises::engine::raster::NOT_FINITE);

/// Colours in a ramp: an odd number, so that one is the centre, and few enough for a heat map to fit a GIF's 256.
const LEVELS: usize = 237;

/// The rarer sign gets half of the ramp once it reaches this share of the other.
const BOTH_SIGNS: f64 = 0.02;

/// A range this narrow for its magnitude is labelled by offsets, since its ticks would need too many digits.
const NARROW: f64 = 1e-4;

/// Values below this are drawn as 0, which keeps the arithmetic clear of underflow.
const TINY: f64 = 1e-300;

/// A ramp of colours over a range of values.
#[derive(Clone, Debug)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    ramp: Vec<Rgb<u8>>,
}

impl Scale {
    /// Inferno for warm values, blues for cold ones, and blue to red around a white 0 for both.
    pub fn fit<T: Copy + Into<f64> + Sync>(values: &[T]) -> Self {
        let (least, most) = finite_range(values);
        let magnitude = most.max(-least);
        let ramp = |gradient: colorous::Gradient, reversed: bool| {
            let colour = |level| gradient.eval_rational(if reversed { LEVELS - 1 - level } else { level }, LEVELS);
            (0..LEVELS).map(|level| Rgb(colour(level).into_array())).collect()
        };
        if magnitude < TINY {
            return Self {
                low: 0.0,
                high: if magnitude > 0.0 { TINY } else { 1.0 },
                ramp: ramp(colorous::INFERNO, false),
            };
        }
        if most.min(-least) >= BOTH_SIGNS * magnitude {
            return Self { low: -magnitude, high: magnitude, ramp: ramp(colorous::RED_BLUE, true) };
        }
        // A range that all but reaches 0 is drawn from 0, and so is a single value.
        let from_zero = least == most || least.abs().min(most.abs()) < BOTH_SIGNS * magnitude;
        let (low, high) = if from_zero { (least.min(0.0), most.max(0.0)) } else { (least, most) };
        let ramp = if most > -least { ramp(colorous::INFERNO, false) } else { ramp(colorous::BLUES, true) };
        Self { low, high, ramp }
    }

    /// Where `value` lies, from 0 at the low end to 1 at the high end.
    pub fn share(&self, value: f64) -> f64 {
        // Halving keeps the differences finite.
        ((value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)).clamp(0.0, 1.0)
    }

    pub fn colour_at(&self, share: f64) -> Rgb<u8> {
        self.ramp[((share * LEVELS as f64) as usize).min(LEVELS - 1)]
    }

    pub fn colour(&self, value: f64) -> Rgb<u8> {
        if value.is_finite() { self.colour_at(self.share(value)) } else { NOT_FINITE }
    }

    /// The value that the labels count from, if they are offsets.
    pub fn base(&self) -> Option<f64> {
        (self.high - self.low < NARROW * self.high.max(-self.low)).then_some(self.low)
    }

    /// Labels, each with its share of the way up the ramp.
    pub fn labels(&self, intervals: u32) -> Vec<(f64, String)> {
        if self.base().is_none() {
            return ticks(self.low, self.high, intervals)
                .into_iter()
                .map(|(at, text)| (self.share(at), text))
                .collect();
        }
        let span = self.high - self.low;
        ticks(0.0, span, intervals)
            .into_iter()
            .map(|(at, text)| ((at / span).min(1.0), format!("base+{text}")))
            .collect()
    }
}

/// The least and the greatest finite value, or +∞ and −∞ if there is none.
fn finite_range<T: Copy + Into<f64> + Sync>(values: &[T]) -> (f64, f64) {
    const NONE: (f64, f64) = (f64::INFINITY, f64::NEG_INFINITY);
    let range = |chunk: &[T]| {
        let (mut least, mut most) = NONE;
        for value in chunk.iter().map(|&value| value.into()) {
            if !(least..=most).contains(&value) && value.is_finite() {
                (least, most) = (least.min(value), most.max(value));
            }
        }
        (least, most)
    };
    values.par_chunks(1 << 16).map(range).reduce(|| NONE, |a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn range(values: &[f64]) -> (f64, f64) {
        let scale = Scale::fit(values);
        (scale.low, scale.high)
    }

    #[test]
    fn the_range_comes_from_the_finite_values() {
        assert_eq!(range(&[f64::NAN, 2.0, f64::INFINITY, 5.0]), (2.0, 5.0));
        assert_eq!(range(&[f64::NAN]), (0.0, 1.0));
    }

    #[test]
    fn a_constant_is_measured_from_zero() {
        assert_eq!([range(&[7.0]), range(&[-7.0]), range(&[0.0])], [(0.0, 7.0), (-7.0, 0.0), (0.0, 1.0)]);
    }

    #[test]
    fn zero_is_the_white_centre_only_when_both_signs_matter() {
        assert_eq!(range(&[-1.0, 4.0]), (-4.0, 4.0));
        assert!(Scale::fit(&[-1.0, 4.0]).colour(0.0).0.iter().all(|&channel| channel > 230));
        assert_eq!(range(&[-1e-9, 4.0]), (-1e-9, 4.0));
    }

    #[test]
    fn a_narrow_range_is_labelled_by_offsets() {
        let scale = Scale::fit(&[1e9, 1e9 + 2.0]);
        assert_eq!(scale.base(), Some(1e9));
        assert_eq!(scale.labels(2), [(0.0, "base+0".into()), (0.5, "base+1".into()), (1.0, "base+2".into())]);
    }

    proptest! {
        #![proptest_config(crate::files::seeded(500))]

        #[test]
        fn any_range_gets_a_few_short_rising_labels(a in prop::num::f64::ANY, b in prop::num::f64::ANY, bits in 0..60) {
            let neighbour = f64::from_bits(a.to_bits() ^ (1u64 << bits));
            for labels in [[a, b], [a, neighbour]].map(|values| Scale::fit(&values).labels(6)) {
                prop_assert!((2..=7).contains(&labels.len()), "{labels:?}");
                prop_assert!(labels.windows(2).all(|pair| pair[0].0 < pair[1].0 && pair[0].1 != pair[1].1));
                prop_assert!(labels.iter().all(|(_, text)| text.len() <= 13), "{labels:?}");
            }
        }
    }
}
