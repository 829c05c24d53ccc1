//! Progressive rendering. A launch is a *pass* of a few iterations, so the picture can be drawn as it emerges. The
//! states are double-buffered (ping-pong): a pass reads one buffer and writes the other.

use bytemuck::{Pod, Zeroable};
use gpu_std::{Grid, GridMut, Real, SliceMut, kernel, thread, warp};

use super::{Escape, Orbit, View};
use crate::math::Complex;

/// What a pixel carries from one pass to the next.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct State<T> {
    z: Complex<T>,
    count: u32,
    escaped: u32,
}

// SAFETY: zero is valid for every field.
unsafe impl<T: Real> Zeroable for State<T> {}
// SAFETY: the fields are plain, and come in pairs of 8 or 16 bytes, which leaves no padding.
unsafe impl<T: Real> Pod for State<T> {}

/// Starts every orbit. Until it escapes, a pixel is drawn as part of the set.
#[kernel(instances(<f32>, <f64>))]
pub fn fractal_start<T: Real>(states: GridMut<State<T>>, escapes: GridMut<Escape>, view: View) {
    let Some(cell) = states.cell(thread::index_2d()) else { return };
    cell.store(State { z: view.orbit(cell.xy()).z, count: 0, escaped: 0 });
    escapes.store(cell.xy(), Escape::never(view.limit));
}

/// Takes the orbits that have not escaped to iteration `stop`, and raises `unfinished[0]` to `stop` if any is left.
#[kernel(instances(<f32>, <f64>))]
pub fn fractal_pass<T: Real>(
    from: Grid<State<T>>,
    to: GridMut<State<T>>,
    escapes: GridMut<Escape>,
    unfinished: SliceMut<u32>,
    view: View,
    stop: u32,
) {
    let mut running = false;
    if let Some(cell) = to.cell(thread::index_2d()) {
        let mut state = from.load(cell.xy());
        if state.escaped == 0 {
            let mut orbit = Orbit { z: state.z, count: state.count, ..view.orbit(cell.xy()) };
            orbit.run_to(stop);
            running = orbit.is_inside();
            state = State { z: orbit.z, count: orbit.count, escaped: u32::from(!running) };
            if !running {
                escapes.store(cell.xy(), orbit.escape(view.limit));
            }
        }
        cell.store(state);
    }
    if warp::any(running) && warp::lane_id() == 0 {
        unfinished.atomic_max(0, stop);
    }
}
