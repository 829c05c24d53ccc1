//! The map as a matrix, and arithmetic on it mod N.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// `[a, b, c, d]`: the pixel at `(x, y)` moves to `(a·x + b·y, c·x + d·y) mod N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix(pub [i64; 4]);

impl Matrix {
    /// Arnold's own.
    pub const CAT: Self = Self([2, 1, 1, 1]);

    /// The matrix mod `n ≥ 1`, provided that it has an inverse there.
    pub(super) fn modulo(self, n: u64) -> Result<Residues> {
        let residues = Residues::new(self.0.map(i128::from), n);
        match gcd(residues.determinant(), n) {
            1 => Ok(residues),
            shared => Err(Error::Parameter(format!(
                "the matrix {self} has no inverse mod {n}, so it is not invertible and would lose pixels: its \
                 determinant and {n} share the factor {shared}; choose a --matrix with a·d − b·c = 1"
            ))),
        }
    }
}

impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [a, b, c, d] = self.0;
        write!(out, "{a},{b},{c},{d}")
    }
}

impl FromStr for Matrix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let entries: Option<Vec<i64>> = text.split(',').map(|entry| entry.trim().parse().ok()).collect();
        let entries = entries.and_then(|entries| entries.try_into().ok());
        entries.map(Self).ok_or("expected four whole numbers a,b,c,d, such as 2,1,1,1")
    }
}

/// An invertible matrix mod `n ≤ 2³²`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Residues {
    pub entries: [u64; 4],
    pub n: u64,
}

impl Residues {
    pub fn new(entries: [i128; 4], n: u64) -> Self {
        Self { entries: entries.map(|entry| entry.rem_euclid(n.into()) as u64), n }
    }

    pub fn identity(n: u64) -> Self {
        Self::new([1, 0, 0, 1], n)
    }

    fn wide(self) -> [i128; 4] {
        self.entries.map(i128::from)
    }

    fn determinant(self) -> u64 {
        let [a, b, c, d] = self.wide();
        (a * d - b * c).rem_euclid(self.n.into()) as u64
    }

    /// The map that does `first`, and then this one.
    pub fn after(self, first: Self) -> Self {
        let ([a, b, c, d], [p, q, r, s]) = (self.wide(), first.wide());
        Self::new([a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s], self.n)
    }

    pub fn inverse(self) -> Self {
        // Euclid's algorithm, which keeps `remainder ≡ factor · determinant` in both rows.
        let mut rows = [(i128::from(self.n), 0), (i128::from(self.determinant()), 1)];
        while rows[1].0 != 0 {
            let quotient = rows[0].0 / rows[1].0;
            rows = [rows[1], (rows[0].0 - quotient * rows[1].0, rows[0].1 - quotient * rows[1].1)];
        }
        let [a, b, c, d] = self.wide();
        Self::new([d, -b, -c, a].map(|entry| entry * rows[0].1), self.n)
    }

    /// By squaring.
    pub fn power(self, exponent: u128) -> Self {
        (0..u128::BITS - exponent.leading_zeros()).rev().fold(Self::identity(self.n), |power, bit| {
            let square = power.after(power);
            if exponent >> bit & 1 == 1 { square.after(self) } else { square }
        })
    }
}

pub fn gcd(mut one: u64, mut other: u64) -> u64 {
    while other != 0 {
        (one, other) = (other, one % other);
    }
    one
}
