//! Numbers with as many digits as a deep zoom needs.

use std::fmt;
use std::str::FromStr;

use dashu_float::DBig;
use dashu_int::IBig;
use dashu_int::ops::{BitTest, UnsignedAbs};

use crate::{Error, Result};

/// An exact decimal number, such as `-0.75` or `2.5e-1086`. What it prints parses to the same number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decimal(DBig);

impl Decimal {
    /// The most digits, and the largest exponent, that a number may be written with.
    pub const MAX_DIGITS: usize = 110_000;

    /// `digits × 10^exponent`, with no limit on the precision of sums and products.
    fn new(digits: IBig, exponent: isize) -> Self {
        Self(DBig::from_parts(digits, exponent).with_precision(0).value())
    }

    fn parts(&self) -> (&IBig, isize) {
        (self.0.repr().significand(), self.0.repr().exponent())
    }

    /// The shortest decimal that gives `value` back, unless that is not finite.
    pub fn from_f64(value: f64) -> Result<Self> {
        format!("{value:e}").parse()
    }

    /// The nearest `f64`, which may be 0 or infinite.
    pub fn to_f64(&self) -> f64 {
        let (digits, exponent) = self.parts();
        format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN)
    }

    /// `log₂` of the magnitude.
    pub fn log2(&self) -> f64 {
        let (digits, exponent) = self.parts();
        let digits = digits.unsigned_abs();
        let dropped = digits.bit_len().saturating_sub(64);
        (digits >> dropped).to_f64().value().log2() + dropped as f64 + exponent as f64 * std::f64::consts::LOG2_10
    }

    /// Whether it is above 0.
    #[doc(hidden)]
    pub fn is_positive(&self) -> bool {
        *self.parts().0 > IBig::ZERO
    }

    /// `self × 2^bits`, rounded towards 0.
    pub(crate) fn fixed(&self, bits: usize) -> IBig {
        let (digits, exponent) = self.parts();
        let (scaled, power) = (digits.clone() << bits, IBig::from(10).pow(exponent.unsigned_abs()));
        if exponent < 0 { scaled / power } else { scaled * power }
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        Self(&self.0 + &other.0)
    }

    #[doc(hidden)]
    pub fn times(&self, other: &Self) -> Self {
        Self(&self.0 * &other.0)
    }

    #[doc(hidden)]
    pub fn negated(&self) -> Self {
        Self(-self.0.clone())
    }

    /// Rounded to `digits` significant digits.
    #[doc(hidden)]
    pub fn rounded(&self, digits: usize) -> Self {
        // A number of unlimited precision is only rounded by way of one that has a limit.
        let (all, exponent) = self.parts();
        Self(DBig::from_parts(all.clone(), exponent).with_precision(digits.max(1)).value().with_precision(0).value())
    }

    /// `2^power`, to 12 digits.
    #[doc(hidden)]
    pub fn exp2(power: f64) -> Self {
        let tens = power / std::f64::consts::LOG2_10;
        let digits = (10f64.powf(tens - tens.floor()) * 1e11).round() as i64;
        Self::new(digits.into(), tens.floor() as isize - 11)
    }
}

impl From<i32> for Decimal {
    fn from(value: i32) -> Self {
        Self::new(value.into(), 0)
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |why: &str| {
            let shown: String = text.chars().take(40).flat_map(char::escape_debug).collect();
            Error::Parameter(format!("`{shown}{}` {why}", if text.chars().nth(40).is_some() { "…" } else { "" }))
        };
        let malformed = || refuse("is not a number; write one like -0.75 or 2.5e-30");
        // Numbers that are pasted from a web page often have the typographer's minus.
        let plain = text.trim().replace('−', "-");
        let (number, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
        let unsigned = |text: &'_ str| text.strip_prefix(['-', '+']).unwrap_or(text).to_owned();
        let magnitude = unsigned(number);
        let (whole, fraction) = magnitude.split_once('.').unwrap_or((&magnitude, ""));
        let digits = [whole, fraction].concat();
        if [&digits, &unsigned(exponent)].iter().any(|it| it.is_empty() || !it.bytes().all(|it| it.is_ascii_digit())) {
            return Err(malformed());
        }
        let most = Self::MAX_DIGITS;
        let exponent = exponent.parse::<isize>().ok().filter(|it| it.unsigned_abs() <= most && digits.len() <= most);
        let too_long = || refuse(&format!("passes the limit of {most} digits, or of that in the exponent"));
        let exponent = exponent.ok_or_else(too_long)? - fraction.len() as isize;
        let digits: IBig = digits.parse().map_err(|_| malformed())?;
        let number = Self::new(if number.starts_with('-') { -digits } else { digits }, exponent);
        // Printing may move the point or add zeros, and what is printed must parse.
        let (digits, exponent) = number.parts();
        let length = digits.unsigned_abs().to_string().len();
        if length + 5 > most || (exponent + length as isize - 1).unsigned_abs() > most {
            return Err(too_long());
        }
        Ok(number)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (digits, exponent) = self.parts();
        let (sign, digits) = (if *digits < IBig::ZERO { "-" } else { "" }, digits.unsigned_abs().to_string());
        let before_point = digits.len() as isize + exponent;
        match before_point {
            -4..=0 => write!(out, "{sign}0.{}{digits}", "0".repeat(before_point.unsigned_abs())),
            1..=9 if exponent >= 0 => write!(out, "{sign}{digits}{}", "0".repeat(exponent as usize)),
            1..=9 => write!(out, "{sign}{}.{}", &digits[..before_point as usize], &digits[before_point as usize..]),
            _ if digits.len() == 1 => write!(out, "{sign}{digits}e{}", before_point - 1),
            _ => write!(out, "{sign}{}.{}e{}", &digits[..1], &digits[1..], before_point - 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Decimal {
        text.parse().unwrap()
    }

    #[test]
    fn numbers_print_plainly_and_parse_back() {
        let long = format!("-1.{}7", "0".repeat(500));
        let cases =
            [("0", "0"), ("-0.0e5", "0"), ("+.5", "0.5"), ("1500.", "1500"), ("−12.50", "-12.5"), (&long, &long)];
        let exponents = [("5E-3", "0.005"), ("25e-1087", "2.5e-1086"), ("1E+014", "1e14"), ("0.000001", "1e-6")];
        for (text, printed) in cases.into_iter().chain(exponents) {
            assert_eq!(number(text).to_string(), printed);
            assert_eq!(number(printed), number(text));
        }
    }

    #[test]
    fn malformed_and_endless_numbers_are_refused() {
        let long = "1".repeat(Decimal::MAX_DIGITS + 1);
        for text in [
            "",
            "-",
            ".",
            "1e",
            "e5",
            "1,5",
            "1_0",
            "--1",
            "1.2.3",
            "nan",
            "inf",
            "0x10",
            "1e99999999999999999999",
            &long,
        ] {
            assert!(text.parse::<Decimal>().unwrap_err().to_string().len() < 200, "{text}");
        }
    }

    #[test]
    fn arithmetic_is_exact_until_rounded() {
        let sum = number("1").plus(&number("2e-400").times(&number("-1.5")));
        assert_eq!(sum.to_string(), format!("0.{}7", "9".repeat(399)));
        assert_eq!(sum.rounded(20), number("1"));
        assert_eq!(
            number("-1.23456").rounded(3).plus(&number("1e-30")).negated().rounded(40),
            number("1.229999999999999999999999999999")
        );
        assert_eq!(number("-0.75").fixed(4), IBig::from(-12));
        assert!((number("1e-1000").log2() + 3_321.928_094_887).abs() < 1e-8);
        assert_eq!(Decimal::exp2(-3.0), number("0.125"));
        assert_eq!([number("0.1").to_f64(), number("1e-400").to_f64()], [0.1, 0.0]);
    }
}
