//! What the axes of an array stand for.

use std::str::FromStr;

use warplab_exercises::Result;
use warplab_exercises::engine::memory;

/// A letter for each axis: `y` and `x` for rows and columns, `c` for channels, `z` and `t` for the pages of a stack.
#[derive(Clone, Debug, PartialEq)]
pub struct Axes(String);

impl FromStr for Axes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let letters = text.to_ascii_lowercase();
        let known = "tzcyx".chars().filter(|&letter| letters.contains(letter)).count();
        match known == letters.len() && letters.contains('x') && letters.contains('y') {
            true => Ok(Self(letters)),
            false => Err("expected y, x and any of c, z and t, each once, such as zyx or yxc"),
        }
    }
}

impl Axes {
    /// The letters.
    pub fn letters(&self) -> &str {
        &self.0
    }

    /// The order in which pages are read: the stack's axes, then rows, columns and channels.
    pub fn in_page_order(&self) -> Self {
        let stack = self.0.chars().filter(|letter| matches!(letter, 'z' | 't'));
        Self(stack.chain("yxc".chars().filter(|&letter| self.0.contains(letter))).collect())
    }

    /// The axes of one page.
    pub fn of_a_page(&self) -> Self {
        Self(self.0.replace(['z', 't'], ""))
    }

    /// The order in which a Fortran array lies in memory.
    pub fn reversed(&self) -> Self {
        Self(self.0.chars().rev().collect())
    }

    /// `lengths`, which follow these axes, in the order of `other`.
    pub fn arrange(&self, lengths: &[usize], other: &Self) -> Vec<usize> {
        other.0.chars().filter_map(|letter| self.0.find(letter)).map(|axis| lengths[axis]).collect()
    }

    /// The `bytes` of an array with these axes and this `shape`, in the order of `other`.
    pub fn transpose(&self, bytes: &[u8], shape: &[usize], other: &Self) -> Result<Vec<u8>> {
        let size = bytes.len() / shape.iter().product::<usize>();
        let strides: Vec<_> = (1..=shape.len()).map(|axis| size * shape[axis..].iter().product::<usize>()).collect();
        let (strides, shape) = (self.arrange(&strides, other), self.arrange(shape, other));
        let mut transposed = memory::zeroed(bytes.len(), "the transposed array")?;
        let last = shape.len() - 1;
        for (mut index, line) in transposed.chunks_mut(size * shape[last]).enumerate() {
            let mut start = 0;
            for axis in (0..last).rev() {
                (start, index) = (start + index % shape[axis] * strides[axis], index / shape[axis]);
            }
            for (to, at) in line.chunks_exact_mut(size).zip((start..).step_by(strides[last])) {
                to.copy_from_slice(&bytes[at..at + size]);
            }
        }
        Ok(transposed)
    }
}
