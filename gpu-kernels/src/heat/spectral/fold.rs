//! Even-odd decomposition: a grid as four parts, each symmetric or antisymmetric about each of its two middles.
//!
//! Every sine mode has one of those symmetries, so it meets only one part, of which one quarter says all. That halves
//! the work of the matrix products.

use bytemuck::{Pod, Zeroable};
use gpu_std::{Grid, GridMut, Real, Xy, kernel, thread};

/// How a grid folds. Part `p` is antisymmetric along its rows if bit 0 of `p` is set, and down its columns if bit 1 is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Fold {
    /// The grid's size, after any transposing.
    pub size: Xy,
    /// 1 if the grid's columns become the parts' rows.
    pub transposed: u32,
}

impl Fold {
    /// The four cells of the grid that meet at `at` of the parts.
    #[inline(always)]
    fn mirrors(self, at: Xy) -> [Xy; 4] {
        let place = |x, y| if self.transposed == 1 { Xy::new(y, x) } else { Xy::new(x, y) };
        let (right, bottom) = (self.size.x - 1 - at.x, self.size.y - 1 - at.y);
        [place(at.x, at.y), place(right, at.y), place(at.x, bottom), place(right, bottom)]
    }

    /// The four parts' values at `at`. A cell on a middle is its own mirror image, and counts once.
    #[inline(always)]
    pub fn parts<T: Real>(self, at: Xy, cell: impl Fn(Xy) -> T) -> [T; 4] {
        let [a, b, c, d] = self.mirrors(at);
        let once = |is_new: bool, place| if is_new { cell(place) } else { T::ZERO };
        butterfly([cell(a), once(b != a, b), once(c != a, c), once(b != a && c != a, d)])
    }

    /// The grid's cell at `at`, from the four `parts` at a place.
    #[inline(always)]
    pub fn cell<T: Real>(self, at: Xy, parts: impl Fn(Xy) -> [T; 4]) -> T {
        let Xy { x, y } = if self.transposed == 1 { Xy::new(at.y, at.x) } else { at };
        let nearest = Xy::new(x.min(self.size.x - 1 - x), y.min(self.size.y - 1 - y));
        let [a, b, c, d] = butterfly(parts(nearest));
        match (x == nearest.x, y == nearest.y) {
            (true, true) => a,
            (false, true) => b,
            (true, false) => c,
            (false, false) => d,
        }
    }
}

/// Sums and differences along both axes: the Hadamard transform of four values.
#[inline(always)]
fn butterfly<T: Real>([a, b, c, d]: [T; 4]) -> [T; 4] {
    [(a + b) + (c + d), (a - b) + (c - d), (a + b) - (c + d), (a - b) - (c - d)]
}

/// Splits `grid` into its four parts. The launch has a thread for each cell of a part.
#[kernel(instances(<f32>, <f64>))]
pub fn heat_fold<T: Real>(grid: Grid<T>, fold: Fold, a: GridMut<T>, b: GridMut<T>, c: GridMut<T>, d: GridMut<T>) {
    let at = thread::index_2d();
    if a.contains(at) {
        let parts = fold.parts(at, |place| grid.load(place));
        a.store(at, parts[0]);
        b.store(at, parts[1]);
        c.store(at, parts[2]);
        d.store(at, parts[3]);
    }
}

/// Adds four parts up to `grid`. The launch has a thread for each cell of a part.
#[kernel(instances(<f32>, <f64>))]
pub fn heat_unfold<T: Real>(a: Grid<T>, b: Grid<T>, c: Grid<T>, d: Grid<T>, fold: Fold, grid: GridMut<T>) {
    let at = thread::index_2d();
    if a.contains(at) {
        let (places, cells) = (fold.mirrors(at), butterfly([a.load(at), b.load(at), c.load(at), d.load(at)]));
        for mirror in (0..4).rev() {
            grid.store(places[mirror], cells[mirror]);
        }
    }
}
