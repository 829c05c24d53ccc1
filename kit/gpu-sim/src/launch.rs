//! The shape of a launch, and which shapes a device refuses.

/// One launch of a kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Launch {
    /// The kernel's name, for reports.
    pub kernel: &'static str,
    /// Blocks in x, y and z.
    pub grid: [u32; 3],
    /// Threads of a block in x, y and z.
    pub block: [u32; 3],
    /// Bytes of dynamic shared memory for each block.
    pub shared_bytes: u32,
    /// Where this launch lies in a taller grid that was split: the first row of blocks, and the rows in all.
    pub part_of: Option<[u32; 2]>,
}

impl Launch {
    /// Threads in a block.
    pub fn threads(&self) -> usize {
        self.block.iter().product::<u32>() as usize
    }

    /// The blocks in the grid.
    pub fn blocks(&self) -> u64 {
        self.grid.iter().map(|&side| u64::from(side)).product()
    }

    pub(crate) fn thread_idx(&self, number: usize) -> [u32; 3] {
        coordinates(number as u64, self.block)
    }

    pub(crate) fn block_idx(&self, number: u64) -> [u32; 3] {
        let [x, y, z] = coordinates(number, self.grid);
        [x, y + self.part_of.map_or(0, |[first, _]| first), z]
    }

    pub(crate) fn name_thread(&self, thread: usize, [bx, by, bz]: [u32; 3]) -> String {
        let [x, y, z] = self.thread_idx(thread);
        format!("thread ({x}, {y}, {z}) of block ({bx}, {by}, {bz})")
    }

    /// Whether this is a later part of a grid that was split.
    pub(crate) fn continues(&self) -> bool {
        self.part_of.is_some_and(|[first, _]| first > 0)
    }

    /// Blocks in x, y and z of the whole grid.
    pub fn grid_dim(&self) -> [u32; 3] {
        [self.grid[0], self.part_of.map_or(self.grid[1], |[_, rows]| rows), self.grid[2]]
    }
}

/// x varies fastest, as it does among the lanes of a warp.
fn coordinates(number: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [number % width, number / width % height, number / width / height].map(|coordinate| coordinate as u32)
}

/// What a device sets aside for kernels that allocate and launch. The default is what it starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reserve {
    /// Bytes of the heap. A GPU's allocator uses some of them itself.
    pub heap_bytes: usize,
    /// Launches from kernels that may wait at one time.
    pub pending_launches: usize,
}

impl Default for Reserve {
    fn default() -> Self {
        Self { heap_bytes: 8 << 20, pending_launches: 2048 }
    }
}

/// The largest launch that a device takes. The default is what every supported card takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Blocks in x, y and z.
    pub grid: [u32; 3],
    /// Threads of a block in x, y and z.
    pub block: [u32; 3],
    /// Threads in a block.
    pub threads: u32,
    /// Bytes of shared memory for a block, static and dynamic together.
    pub shared_bytes: u32,
    /// The most that the simulator lets the host reserve. A GPU has no limit but its memory.
    pub reserve: Reserve,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            grid: [i32::MAX as u32, 65_535, 65_535],
            block: [1024, 1024, 64],
            threads: 1024,
            shared_bytes: 64 << 10,
            reserve: Reserve { heap_bytes: usize::MAX, pending_launches: usize::MAX },
        }
    }
}

impl Limits {
    /// Why a grid that had to be split may not launch kernels: they would take its parts for their own.
    #[doc(hidden)]
    pub const SPLIT_PARENT: &str = "a grid that launches kernels must fit the device's limit on blocks in y";

    /// The shared memory that a block gets without asking: the most for its static arrays, and for a child grid.
    pub const STATIC_SHARED_BYTES: u32 = 48 << 10;

    pub(crate) fn of_children() -> Self {
        Self { shared_bytes: Self::STATIC_SHARED_BYTES, ..Self::default() }
    }

    /// The limits for a kernel that is compiled for blocks of at most `max_threads`, if it says so.
    pub fn for_kernel(self, max_threads: Option<u32>) -> Self {
        Self { threads: max_threads.unwrap_or(u32::MAX).min(self.threads), ..self }
    }

    /// Why the device would refuse `launch`, if it would.
    pub fn refusal(&self, launch: &Launch) -> Option<String> {
        let sides = [("grid", "blocks", launch.grid, self.grid), ("block", "threads", launch.block, self.block)];
        for (whole, parts, sides, limits) in sides {
            for ((axis, side), limit) in ["x", "y", "z"].into_iter().zip(sides).zip(limits) {
                if !(1..=limit).contains(&side) {
                    return Some(format!("a {whole} has 1 to {limit} {parts} in {axis}, not {side}"));
                }
            }
        }
        let ([x, y, z], threads) = (launch.block, launch.threads());
        if threads > self.threads as usize {
            return Some(format!("a block has at most {} threads, not {x}×{y}×{z} = {threads}", self.threads));
        }
        self.shared_refusal(0, launch.shared_bytes)
    }

    /// Why the device would refuse a block with so many bytes of static and of dynamic shared memory, if it would.
    pub fn shared_refusal(&self, fixed: usize, dynamic: u32) -> Option<String> {
        let (limit, most_fixed, bytes) =
            (self.shared_bytes, Self::STATIC_SHARED_BYTES, fixed.saturating_add(dynamic as usize));
        if fixed > most_fixed as usize {
            return Some(format!("a block has at most {most_fixed} bytes of static shared memory, not {fixed}"));
        }
        (bytes > limit as usize).then(|| format!("a block has at most {limit} bytes of shared memory, not {bytes}"))
    }
}
