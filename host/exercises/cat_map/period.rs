//! After how many steps an image returns.

use super::matrix::{Matrix, Residues, gcd};
use crate::{Error, Result};

/// The largest side for [`period`].
pub const MAX_PERIOD_SIDE: u64 = 1 << 32;

/// The least `K ≥ 1` that restores an `n × n` image: the order of `matrix` mod `n`.
///
/// It is the least common multiple of the orders mod each prime power in `n`.
pub fn period(matrix: Matrix, n: u64) -> Result<u64> {
    if !(1..=MAX_PERIOD_SIDE).contains(&n) {
        return Err(Error::Parameter(format!("the period is known for sides of 1 to {MAX_PERIOD_SIDE}, not {n}")));
    }
    matrix.modulo(n)?;
    factors(n).into_iter().try_fold(1, |period, (prime, power)| {
        let order = order(matrix.modulo(power)?, prime);
        Ok(period / gcd(period, order) * order)
    })
}

/// The order of `map`, whose modulus is a power of `prime`.
fn order(map: Residues, prime: u64) -> u64 {
    // Mod p an order divides p·(p − 1) or p² − 1, and each further factor p of the modulus multiplies it by 1 or p.
    let mut order = u128::from(map.n) * u128::from(prime - 1) * u128::from(prime + 1);
    for (factor, _) in [prime, prime - 1, prime + 1].into_iter().flat_map(factors) {
        let factor = u128::from(factor);
        while order.is_multiple_of(factor) && map.power(order / factor) == Residues::identity(map.n) {
            order /= factor;
        }
    }
    // An order is below n².
    order as u64
}

/// Each prime in `number`, with its highest power there.
fn factors(mut number: u64) -> Vec<(u64, u64)> {
    let (mut found, mut trial) = (Vec::new(), 2);
    while number > 1 {
        let (prime, before) = (if trial * trial > number { number } else { trial }, number);
        while number.is_multiple_of(prime) {
            number /= prime;
        }
        found.extend((number < before).then(|| (prime, before / number)));
        trial += 1;
    }
    found
}
