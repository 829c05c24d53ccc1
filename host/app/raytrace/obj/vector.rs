//! A model is held in f64 until it is placed, so that a survey far from the origin keeps its digits.

use std::array;

pub type Vector = [f64; 3];

pub fn minus(a: Vector, b: Vector) -> Vector {
    array::from_fn(|axis| a[axis] - b[axis])
}

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub fn sum(vectors: impl Iterator<Item = Vector>) -> Vector {
    vectors.fold([0.0; 3], |sum, next| array::from_fn(|axis| sum[axis] + next[axis]))
}

/// At right angles to a triangle, and twice as long as its area.
pub fn area([a, b, c]: [Vector; 3]) -> Vector {
    cross(minus(b, a), minus(c, a))
}

/// The same direction at unit length, if there is one.
pub fn unit(vector: Vector) -> Option<Vector> {
    let length = dot(vector, vector).sqrt();
    length.is_normal().then(|| vector.map(|part| part / length))
}
