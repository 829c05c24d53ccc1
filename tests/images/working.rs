//! The floats that filters see, and the way back.

use super::*;

#[test]
fn unsigned_samples_are_scaled_by_maxval_and_others_keep_their_values() {
    let scaled = pam(2, 1, 1000, &[250, 1000]).to_working(false).unwrap();
    assert_eq!(scaled.pixels.samples(), [0.25, 1.0]);
    let signed = Image::new(row(1, vec![-7i16, 300])).to_working(false).unwrap();
    assert_eq!(signed.pixels.samples(), [-7.0, 300.0]);
    assert_eq!(filtered(&scaled, &scaled.pixels, Format::Npy).0.samples, row(1, vec![0.25f32, 1.0]).into());
}

#[test]
fn grey_has_rec_709_weights_and_keeps_alpha() {
    let image = pam(3, 4, 255, &[255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 0]);
    assert_eq!(image.to_working(true).unwrap().pixels.samples(), [0.2126, 1.0, 0.7152, 1.0, 0.0, 0.0]);
    assert!(noise(5, 255).to_working(true).unwrap_err().to_string().contains("5 bands"));
}

#[test]
fn a_transparent_pixel_bleeds_no_colour() {
    let working = pam(2, 4, 255, &[255, 0, 0, 0, 0, 0, 200, 255]).to_working(false).unwrap();
    let mean =
        (0..8).map(|index| (working.pixels.samples()[index % 4] + working.pixels.samples()[index % 4 + 4]) / 2.0);
    assert_eq!(
        numbers(&filtered(&working, &row(4, mean.collect()), Format::Png).0),
        [0.0, 0.0, 200.0, 128.0].repeat(2)
    );
}

#[test]
fn colour_under_no_or_tiny_alpha_comes_back() {
    let image = pam(256, 2, 65_535, &(0..=65_535).flat_map(|grey| [grey, grey % 3]).collect::<Vec<_>>());
    assert!(unfiltered(&image, Format::Png).0.samples == image.samples);
}

#[test]
fn a_sample_that_f32_cannot_filter_is_an_error_with_its_place() {
    let error = |value: f64| {
        let image = Image::new(Raster::new(2, 4, 1, vec![0.0, 1.0, value, 0.0, 1.0, 0.0, 1.0, 0.0]).unwrap());
        written(&image, Format::Npy).0.to_working(false).unwrap_err().to_string()
    };
    assert!(error(f64::NEG_INFINITY).starts_with("in: the sample at x = 0, y = 1 is -inf"));
    assert!(error(1e39).contains("1e39, which is too large for f32"));
}

#[test]
fn floats_go_to_an_integer_format_by_their_range() {
    let (back, notes) = unfiltered(&Image::new(row(1, vec![-10f32, 0.0, 40.0])), Format::Png);
    assert_eq!(numbers(&back), [0.0, 13_107.0, 65_535.0]);
    assert!(notes.contains("-10.0 became black and 40.0 white"), "{notes}");
    let (back, notes) = unfiltered(&Image::new(row(1, vec![1e9, 1e9 + 0.2, 1e9 + 1.0])), Format::Png);
    assert_eq!(numbers(&back), [0.0, 13_107.0, 65_535.0]);
    assert!(notes.contains("1000000001.0 white"), "{notes}");
    assert_eq!(numbers(&unfiltered(&Image::new(row(1, vec![0.2f32])), Format::Png).0), [13_107.0]);
}

#[test]
fn a_result_that_is_not_finite_is_marked_and_one_out_of_range_is_clamped() {
    let (working, result) = (Working::from_pixels(row(1, vec![0.0; 3])), row(1, vec![f32::NAN, 2.0, -1.0]));
    let (back, notes) = filtered(&working, &result, Format::Png);
    let expected = vec![0u8, 255, 64, 255, 255, 255, 0, 0, 0];
    assert_eq!(working.picture(&result).into_raw(), expected);
    assert_eq!((back.samples, &*notes), (row(3, expected).into(), "pixels that are not finite are marked green"));
}

#[test]
fn a_picture_shows_alpha_over_a_checkerboard_and_many_bands_by_the_first_three() {
    let clear = pam(9, 2, 255, &[9, 0].repeat(9)).picture();
    assert_eq!((clear[(7, 0)].0, clear[(8, 0)].0), ([204; 3], [153; 3]));
    assert_eq!(pam(1, 5, 255, &[1, 2, 3, 4, 5]).picture().into_raw(), [1, 2, 3]);
}
