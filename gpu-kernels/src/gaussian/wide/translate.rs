//! The step from the moments of whole runs to the polynomials that they add up to. It is the only one whose work grows
//! with σ, so a thread takes four columns at once, and a block's warps take adjacent runs, which share the L1 cache.

use gpu_std::warp::WARP_SIZE;
use gpu_std::{Quad, Slice, SliceMut, Xy, kernel, thread};

use super::window::{TERMS, Translation, Window};
use crate::gaussian::block;

/// Warps in a block.
pub const WARPS: u32 = 4;

/// A window's matrices.
struct Translations(Slice<Quad<f32>>);

impl Translations {
    const QUADS: usize = size_of::<Translation>() / size_of::<Quad<f32>>();

    #[inline(always)]
    fn new(all: Slice<f32>, window: &Window) -> Self {
        Self(all.cast::<Quad<f32>>().slice(0..window.whole_runs as usize * Self::QUADS))
    }

    /// It is unsafe since `index` must be less than the window's whole runs.
    #[inline(always)]
    unsafe fn get(&self, index: u32) -> Translation {
        let mut matrix: Translation = [0.0; _];
        for quad in 0..Self::QUADS {
            // SAFETY: the caller's promise.
            let Quad(elements) = unsafe { self.0.load_unchecked(index as usize * Self::QUADS + quad) };
            for i in 0..4 {
                matrix[4 * quad + i] = elements[i];
            }
        }
        matrix
    }
}

/// Sums each run's whole runs. `size` is the quads in a row of either array, and the runs in a line of `polynomials`.
#[kernel(max_threads = WARPS * WARP_SIZE, min_blocks = 4)]
pub fn gaussian_tuned_translate(
    moments: Slice<f32>,
    stride: u32,
    window: Window,
    translations: Slice<f32>,
    polynomials: SliceMut<f32>,
    size: Xy,
    first: Xy,
) {
    let (me, Xy { x: down, y: across }) = (thread::thread_idx_x(), block(first));
    let (x, index) = (across * WARP_SIZE + me % WARP_SIZE, down / stride * WARPS + me / WARP_SIZE);
    if x >= size.x || index >= size.y {
        return;
    }
    let (moments, translations) = (moments.cast::<Quad<f32>>(), Translations::new(translations, &window));
    let place = |index: u32, term| super::place(index * stride + down % stride, term, size.x, x);
    let moments = |index| {
        let mut terms = [[0.0; 4]; TERMS];
        for term in 0..TERMS {
            terms[term] = moments.load_or(place(index, term), Quad([0.0; 4])).0;
        }
        terms
    };
    // SAFETY: `whole` asks only for the matrices of the whole runs.
    let sums = window.whole(index, moments, |index| unsafe { translations.get(index) });
    for term in 0..TERMS {
        polynomials.cast().store(place(index, term), Quad(sums[term]));
    }
}
