//! Round numbers along an axis.

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`, as that digit and that power.
pub fn round_step(least: f64) -> (i64, i32) {
    let power = least.log10().floor() as i32;
    let digit = [1, 2, 5].into_iter().find(|&digit| decimal(digit, power) >= least * (1.0 - 1e-9));
    digit.map_or((1, power + 1), |digit| (digit, power))
}

/// Round values from `low` to `high`, at most `intervals + 1` of them, with labels that share one notation.
pub fn ticks(low: f64, high: f64, intervals: u32) -> Vec<(f64, String)> {
    let (digit, power) = round_step(high / f64::from(intervals) - low / f64::from(intervals));
    let step = decimal(digit, power);
    let [first, last] = [(low / step - 1e-6).ceil(), (high / step + 1e-6).floor()].map(|index| index as i64);
    let magnitude = power + (first.abs().max(last.abs()) * digit).max(1).ilog10() as i32;
    let exponent = if (-3..6).contains(&magnitude) { 0 } else { magnitude };
    let decimals = (exponent - power).max(0) as usize;
    let label = |units| match (units, exponent) {
        (0, _) => "0".into(),
        (_, 0) => format!("{:.decimals$}", decimal(units, power)),
        _ => format!("{:.decimals$}e{exponent}", decimal(units, power - exponent)),
    };
    (first..=last).map(|index| (decimal(index * digit, power), label(index * digit))).collect()
}

/// `units × 10^power`, correctly rounded, which `powi` is not.
fn decimal(units: i64, power: i32) -> f64 {
    format!("{units}e{power}").parse().unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64) -> String {
        ticks(low, high, 5).into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn labels_are_round_and_share_a_notation() {
        assert_eq!(labels(0.0, 1.0), "0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels(-3.0, 870.0), "0 200 400 600 800");
        assert_eq!(labels(0.0, 1.7e18), "0 0.5e18 1.0e18 1.5e18");
        assert_eq!(labels(-4.5e-7, 4.5e-7), "-4e-7 -2e-7 0 2e-7 4e-7");
        assert_eq!(labels(299.95, 300.15), "299.95 300.00 300.05 300.10 300.15");
        assert_eq!(labels(f64::MIN, f64::MAX), "-1e308 0 1e308");
    }
}
