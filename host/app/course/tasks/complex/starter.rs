//! # Fractals: complex numbers
//!
//! A kernel can use your own types, with their methods and operators. Write these three:
//!
//! ```text
//! (a + bi) + (c + di) = (a + c) + (b + d)i
//! (a + bi)·(c + di)   = (ac − bd) + (ad + bc)i
//! |a + bi|²           = a² + b²
//! ```
//!
//! The kernels are given. Later tasks use the prelude's `Complex`, which has the same operations.

use core::ops::{Add, Mul};

use gpu_std::{GridMut, Slice, SliceMut, kernel, thread};

#[derive(Clone, Copy)]
struct Complex {
    re: f32,
    im: f32,
}

impl Add for Complex {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        // Your code here.
        self
    }
}

impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        // Your code here.
        self
    }
}

impl Complex {
    fn magnitude_squared(self) -> f32 {
        // Your code here.
        0.0
    }
}

/// Given: what the check runs.
#[kernel]
pub fn operations(
    a: Slice<[f32; 2]>,
    b: Slice<[f32; 2]>,
    sums: SliceMut<[f32; 2]>,
    products: SliceMut<[f32; 2]>,
    magnitudes_squared: SliceMut<f32>,
) {
    let i = thread::index_1d();
    if i < a.len() {
        let [a, b] = [a.load(i), b.load(i)].map(|[re, im]| Complex { re, im });
        sums.store(i, [(a + b).re, (a + b).im]);
        products.store(i, [(a * b).re, (a * b).im]);
        magnitudes_squared.store(i, a.magnitude_squared());
    }
}

/// Given: the Julia set that `warplab course show complex` draws.
#[kernel]
pub fn julia(counts: GridMut<u32>) {
    let Some(cell) = counts.cell(thread::index_2d()) else { return };
    let step = 3.2 / counts.width() as f32;
    let mut z = Complex { re: cell.xy().x as f32 * step - 1.6, im: 1.0 - cell.xy().y as f32 * step };
    let mut n = 0;
    while n < 100 && z.magnitude_squared() < 4.0 {
        z = z * z + Complex { re: -0.8, im: 0.156 };
        n += 1;
    }
    cell.store(n);
}
