//! How many blocks and threads a launch has.

/// The grid, the block and the dynamic shared memory of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Blocks in x, y and z.
    pub grid: [u32; 3],
    /// Threads of a block in x, y and z.
    pub block: [u32; 3],
    /// Bytes of dynamic shared memory for each block.
    pub shared_bytes: u32,
}

impl Shape {
    /// `grid` blocks of `block` threads, each in one to three dimensions: `Shape::new([100], [32, 8])`.
    pub fn new<const G: usize, const B: usize>(grid: [u32; G], block: [u32; B]) -> Self {
        Self { grid: three_sides(grid), block: three_sides(block), shared_bytes: 0 }
    }

    /// Enough blocks to have a thread for each of `size` elements: `Shape::cover([width, height], [32, 8])`.
    pub fn cover<const N: usize>(size: [usize; N], block: [u32; N]) -> Self {
        // A side of 0 threads or of too many blocks is left for the launch to refuse.
        let blocks = |axis: usize| size[axis].div_ceil(block[axis].max(1) as usize).try_into().unwrap_or(u32::MAX);
        Self::new::<N, N>(core::array::from_fn(blocks), block)
    }

    /// The same shape with `bytes` of dynamic shared memory for each block.
    pub fn with_shared_bytes(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes.try_into().unwrap_or(u32::MAX), ..self }
    }
}

fn three_sides<const N: usize>(sides: [u32; N]) -> [u32; 3] {
    const { assert!(N >= 1 && N <= 3, "grids and blocks have one to three dimensions") };
    core::array::from_fn(|axis| if axis < N { sides[axis] } else { 1 })
}
