//! The colouring kernels.

use warplab::fractal::{Colouring, Complex, Method, Palette, Precision, Set};
use warplab::{Engine, Progress};

use super::{finished, problem};

test_on!([sim, cpu, gpu]: gray_is_one_less_the_share_of_the_limit, antialiasing_gives_the_share_of_a_pixel_that_is_covered);
test_on!([sim, gpu]: colours_equal_those_of_the_cpu);

fn with(palette: Palette) -> Colouring {
    let mut colouring = Colouring::default();
    colouring.palette = palette;
    colouring
}

fn gray_is_one_less_the_share_of_the_limit(engine: &Engine) {
    let mut render =
        finished(engine, &problem(Set::Mandelbrot, ["-0.5", "0", "1.5"], [37, 21], 51), Precision::F32, Method::Tuned);
    let expected: Vec<u8> =
        render.counts().unwrap().samples().iter().flat_map(|&count| [255 - 5 * count as u8; 3]).collect();
    assert_eq!(render.image(&with(Palette::Gray)).unwrap().into_samples(), expected);
}

fn colours_equal_those_of_the_cpu(engine: &Engine) {
    let problem = problem(Set::Mandelbrot, ["-0.773", "0.1175", "0.005"], [35, 37], 150);
    let [mut ours, mut theirs] =
        [engine, &Engine::Cpu].map(|it| finished(it, &problem, Precision::F64, Method::Textbook));
    for palette in [Palette::Dawn, Palette::Ember] {
        assert_eq!(ours.image(&with(palette)).unwrap(), theirs.image(&with(palette)).unwrap());
    }
    let [ours, theirs] = [ours, theirs].map(|mut it| it.antialiased(&Colouring::default(), 3, Progress::NONE).unwrap());
    assert_eq!(ours, theirs);
}

fn antialiasing_gives_the_share_of_a_pixel_that_is_covered(engine: &Engine) {
    // The unit circle runs down the middle of the second pixel, and the points outside it escape at once.
    let disc = problem(Set::Julia(Complex::ZERO), ["1", "0", "0.001"], [3, 1], 100_000);
    let picture =
        finished(engine, &disc, Precision::F64, Method::Tuned).antialiased(&with(Palette::Gray), 16, Progress::NONE);
    assert_eq!(picture.unwrap().samples(), [[0; 3], [127; 3], [255; 3]].concat());
}

#[test]
fn smooth_colours_show_no_bands() {
    let row = problem(Set::Mandelbrot, ["0.8", "0", "0.00025"], [2000, 1], 100);
    let mut render = finished(&Engine::Cpu, &row, Precision::F64, Method::Tuned);
    let counts = render.counts().unwrap();
    assert!(counts.samples()[0] >= counts.samples()[1999] + 8);
    let picture = render.image(&Colouring::default()).unwrap().into_samples();
    let step = picture[3..].iter().zip(&picture[6..picture.len() - 3]).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(step <= Some(3) && picture[..3] != picture[picture.len() - 3..], "{step:?}");
}
