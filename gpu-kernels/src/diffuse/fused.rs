//! Kernel fusion: a whole step in one launch, for more channels than temporal blocking has registers for.
//!
//! A thread computes `g` for its own pixel, and again for those to the left and above. That is cheaper than storing it.

use gpu_std::{Grid, GridMut, Xy, kernel, thread};

use super::{Diffusivity, Exp, Huber, PeronaMalik, add_squares, carry, exchange};

/// One step of nonlinear diffusion, one thread a pixel.
#[kernel(instances(<Huber>, <Exp>, <PeronaMalik>))]
pub fn diffuse_tuned_fused<G: Diffusivity>(from: Grid<f32>, to: GridMut<f32>, channels: u32, constant: f32, rate: f32) {
    let (Xy { x, y }, down) = (thread::index_2d(), channels as i32);
    let first = Xy::new(x, y * channels);
    if !from.contains(first) {
        return;
    }
    // A sample, and three gradients: its own, its left neighbour's and its upper neighbour's. A missing neighbour takes
    // the value beside it, so that no flux crosses the border.
    let around = |channel: u32| {
        let at = |dx, dy: i32, outside| from.load_or(first.offset(dx, dy * down + channel as i32), outside);
        let centre = at(0, 0, 0.0);
        let (left, above) = (at(-1, 0, centre), at(0, -1, centre));
        let own = [at(1, 0, centre) - centre, at(0, 1, centre) - centre];
        (centre, [own, [centre - left, at(-1, 1, left) - left], [at(1, -1, above) - above, centre - above]])
    };

    let mut squares = [0.0; 3];
    for channel in 0..channels {
        let (_, gradients) = around(channel);
        for i in 0..3 {
            squares[i] = add_squares(squares[i], gradients[i][0], gradients[i][1]);
        }
    }
    let g = |i: usize| rate * G::shape(squares[i], constant);
    let (g, g_left, g_above) = (g(0), g(1), g(2));
    for channel in 0..channels {
        let (centre, [own, [dx_left, _], [_, dy_above]]) = around(channel);
        let next = exchange(carry(centre, g_above, dy_above), g, own, g_left, dx_left);
        to.store_if(true, first.offset(0, channel as i32), next);
    }
}
