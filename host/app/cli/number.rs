//! How a result is printed.

/// `value` with six decimals, or with as many more as show seven significant digits.
pub fn decimal(value: f64) -> String {
    // The exponent after rounding, which a logarithm would miss just below a power of ten.
    let exponent: i32 = format!("{value:.6e}").split_once('e').and_then(|(_, power)| power.parse().ok()).unwrap_or(0);
    let decimals = 6 + exponent.min(0).unsigned_abs() as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn six_decimals_grow_to_seven_significant_digits() {
        for (value, text) in [
            (111080.2469136, "111080.246914"),
            (1.0, "1.000000"),
            (0.99999996, "1.000000"),
            (0.5, "0.5000000"),
            (-1.2345678e-6, "-0.000001234568"),
            (0.0, "0.000000"),
            (f64::NAN, "NaN"),
            (f64::INFINITY, "inf"),
        ] {
            assert_eq!(decimal(value), text);
        }
        assert_eq!(decimal(5e-324).parse(), Ok(5e-324));
    }
}
