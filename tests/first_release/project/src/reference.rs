//! The right answer, from plain code that shares nothing with the kernel.

/// Numbers in rows.
pub struct Matrix {
    pub width: u32,
    pub height: u32,
    pub values: Vec<f32>,
}

/// An input that counts up from 0, so that a misplaced element shows.
pub fn example(width: u32, height: u32) -> Matrix {
    Matrix {
        width,
        height,
        values: (0..width * height).map(|i| i as f32).collect(),
    }
}

/// Fails at the first element of `result` that is not as in the transpose of `input`.
pub fn check(input: &Matrix, result: &Matrix) -> Result<(), String> {
    if (result.width, result.height) != (input.height, input.width) {
        return Err("the result has the wrong size".into());
    }
    for y in 0..result.height as usize {
        for x in 0..result.width as usize {
            let found = result.values[y * result.width as usize + x];
            let right = input.values[x * input.width as usize + y];
            // For a kernel that rounds, write `!((found - right).abs() <= bound)`: NaN fails that too.
            if found != right {
                return Err(format!("element ({x}, {y}) is {found}, not {right}"));
            }
        }
    }
    Ok(())
}
