//! The first steps, and the cat map.

use super::{Data, Results, result};

const BLOCK: usize = 256;

pub fn saxpy(data: &Data) -> Results {
    result("y", data.values("x").iter().zip(data.values("y")).map(|(x, y)| data.numbers["a"] * x + y))
}

pub fn squares(data: &Data) -> Results {
    result("squares", data.values("x").iter().map(|x| x * x))
}

pub fn flip(data: &Data) -> Results {
    result("to", data.values("from").chunks(data.arrays["from"].width()).flat_map(|row| row.iter().rev().copied()))
}

pub fn reverse(data: &Data) -> Results {
    result("values", data.values("values").chunks(BLOCK).flat_map(|piece| piece.iter().rev().copied()))
}

pub fn sums<const PIECE: usize>(data: &Data) -> Results {
    result("sums", data.values("values").chunks(PIECE).map(|piece| piece.iter().sum()))
}

pub fn total(data: &Data) -> Results {
    result("total", [data.values("values").iter().sum()])
}

pub fn pair_sums(data: &Data) -> Results {
    result("sums", data.values("values").chunks(2).flat_map(|pair| vec![pair.iter().sum(); pair.len()]))
}

pub fn scan(data: &Data) -> Results {
    let pieces = data.values("values").chunks(BLOCK);
    result("sums", pieces.flat_map(|piece| (1..=piece.len()).map(|len| piece[..len].iter().sum())))
}

pub fn histogram(data: &Data) -> Results {
    let count = |bin| data.values("values").iter().filter(|&&value| value == bin as f64).count() as f64;
    result("counts", (0..data.values("counts").len()).map(count))
}

pub fn transpose(data: &Data) -> Results {
    data.grid("to", |x, y| data.at("from", y, x))
}

pub fn rotate(data: &Data) -> Results {
    data.grid("to", |x, y| data.at("from", data.numbers["w"] as i64 - 1 - y, x))
}

/// A gather by the inverse map, where the kernels scatter.
pub fn cat_map(data: &Data) -> Results {
    let n = data.numbers["w"] as i64;
    let back = |(x, y): (i64, i64), _: u32| ((x - y).rem_euclid(n), (2 * y - x).rem_euclid(n));
    data.grid("to", |x, y| {
        let (x, y) = (0..data.numbers["steps"] as u32).fold((x, y), back);
        data.at("from", x, y)
    })
}
