//! What each format keeps, and what it says when it cannot.

use std::io::Cursor;

use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use tiff::encoder::TiffEncoder;
use tiff::tags::Tag;
use warplab_app::files::Format::*;

use super::*;

#[test]
fn a_format_that_can_hold_an_image_keeps_it_and_says_nothing() {
    let cases: [(&[Format], &[usize], &[u16]); 8] = [
        (&[Png, Tiff], &[1, 2, 3, 4], &[255, 65_535]),
        (&[Png, Tiff], &[1], &[1, 3, 15]),
        (&[Tiff], &[5, 17], &[255, 65_535]),
        (&[Pam, Pnm], &[1, 2, 3, 4, 5], &[1, 15, 255, 256, 1000, 65_535]),
        (&[Pgm], &[1], &[1, 1000]),
        (&[Pbm], &[1], &[1]),
        (&[Ppm, Gif], &[3], &[255]),
        (&[Bmp, Webp], &[3, 4], &[255]),
    ];
    for (formats, channels, maxvals) in cases {
        for image in channels.iter().flat_map(|&channels| maxvals.iter().map(move |&maxval| noise(channels, maxval))) {
            for (back, notes) in
                formats.iter().flat_map(|&format| [written(&image, format), unfiltered(&image, format)])
            {
                assert_eq!((&back.samples, &*notes), (&image.samples, ""), "{}", back.format());
                assert_eq!((back.maxval(), back.has_alpha()), (image.maxval(), image.has_alpha()));
            }
        }
    }
}

#[test]
fn every_image_goes_to_every_format_unchanged_or_with_a_note_or_is_refused() {
    let integers = (1..=5).flat_map(|channels| [1, 15, 100, 255, 1000, 65_535].map(|maxval| noise(channels, maxval)));
    let others = [Image::new(row(1, vec![true, false])), Image::new(row(3, vec![-4i16, 0, 9]))];
    for image in integers.chain(others).chain([Image::new(row(2, vec![0.5f32, 7.0]))]) {
        for format in [Png, Jpeg, Tiff, Bmp, Webp, Gif, Pbm, Pgm, Ppm, Pam, Pnm, Pfm, Npy] {
            if let Err(error) = image.can_write(format) {
                assert!(error.to_string().ends_with("use .tiff or .npy") && matches!(image.channels(), 2 | 5));
                continue;
            }
            let (back, notes) = written(&image, format);
            assert!(format == Jpeg || !notes.is_empty() || numbers(&back) == numbers(&image), "{format} {image:?}");
            assert_eq!(unfiltered(&image, format).0.width(), image.width());
        }
    }
}

#[test]
fn wide_and_signed_samples_keep_every_digit_in_tiff() {
    for image in [
        Image::new(row(1, vec![i64::MIN + 1, 3])),
        Image::new(row(2, vec![u32::MAX - 1, 16_777_217])),
        Image::new(row(3, vec![-128i8, 0, 127])),
        Image::new(row(5, vec![0.1f64, -1e30, 1e-300, 4.0, 5.0])),
        Image::new(row(1, vec![half::f16::MAX, half::f16::EPSILON])),
    ] {
        assert_eq!(written(&image, Tiff).0.samples, image.samples);
        assert_eq!(written(&image, Npy).0.samples, image.samples);
        assert_eq!(unfiltered(&image, Tiff).0.samples, image.samples);
    }
}

#[test]
fn a_depth_that_cannot_be_held_is_scaled() {
    let (back, notes) = written(&pam(3, 1, 1000, &[0, 200, 1000]), Png);
    assert_eq!(numbers(&back), [0.0, 13_107.0, 65_535.0]);
    assert_eq!(notes, ".png cannot hold a maxval of 1000, so the samples were scaled to 16 bits");
    assert_eq!(numbers(&written(&pam(1, 3, 65_535, &[128, 129, 65_535]), Bmp).0), [0.0, 1.0, 255.0]);
}

#[test]
fn a_format_without_alpha_lays_the_image_over_white() {
    let (back, notes) = written(&pam(3, 2, 255, &[0, 0, 0, 51, 7, 255]), Pgm);
    assert_eq!((numbers(&back), notes.contains("over white")), (vec![255.0, 204.0, 7.0], true));
}

#[test]
fn jpeg_is_lossy_and_close() {
    let (back, _) = written(&pam(9, 3, 255, &[200, 100, 50].repeat(81)), Jpeg);
    // Each of the two conversions between RGB and YCbCr rounds.
    assert!(back.is_lossy() && numbers(&back).iter().zip([200.0, 100.0, 50.0]).all(|(a, b)| (a - b).abs() <= 2.0));
}

/// A PNG of the greys 1 to 6 in two rows.
fn png_with(prepare: impl FnOnce(&mut PngEncoder<&mut Vec<u8>>)) -> Image {
    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new(&mut bytes);
    prepare(&mut encoder);
    encoder.write_image(&[1, 2, 3, 4, 5, 6], 3, 2, image::ExtendedColorType::L8).unwrap();
    read(&bytes).unwrap()
}

#[test]
fn all_eight_orientations_are_applied() {
    for (orientation, expected) in (1..).zip([123456, 321654, 654321, 456123, 142536, 415263, 635241, 362514]) {
        let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation, 0, 0, 0, 0, 0, 0, 0][..]].concat();
        let image = png_with(|encoder| encoder.set_exif_metadata(exif).unwrap());
        assert_eq!(numbers(&image).iter().fold(0, |digits, &digit| 10 * digits + digit as i32), expected);
        assert_eq!(image.width(), if orientation < 5 { 3 } else { 2 });
    }
}

#[test]
fn a_colour_profile_is_kept_or_its_loss_is_told() {
    let profile = [&[7; 16][..], b"GRAY", &[9; 200]].concat();
    let image = png_with(|encoder| encoder.set_icc_profile(profile.clone()).unwrap());
    let travelled = [Jpeg, Png, Tiff].into_iter().fold(image.clone(), |image, format| written(&image, format).0);
    assert!(encoded(&travelled, Tiff).windows(profile.len()).any(|window| window == profile));
    assert!(written(&image, Pgm).1.contains("ICC"));
}

#[test]
fn a_npy_keeps_a_third_axis_of_one() {
    let mut bytes = Vec::new();
    let samples = row(1, vec![1u16, 2]).into();
    warplab_app::files::npy::Array { samples, big_endian: true, channel_axis: true }.write(&mut bytes).unwrap();
    assert_eq!(encoded(&read(&bytes).unwrap(), Npy), bytes);
}

#[test]
fn planar_tiles_that_overhang_the_image_are_cropped() {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut page = encoder.image_directory().unwrap();
    // Two planes of 17×1 pixels, each in two tiles of 16×16.
    let offsets = [1u8, 2, 3, 4].map(|tile| page.write_data(&[tile; 256][..]).unwrap() as u32);
    page.write_tag(Tag::TileOffsets, &offsets[..]).unwrap();
    page.write_tag(Tag::TileByteCounts, &[256u32; 4][..]).unwrap();
    for (tag, value) in [
        (Tag::ImageWidth, 17u16),
        (Tag::ImageLength, 1),
        (Tag::TileWidth, 16),
        (Tag::TileLength, 16),
        (Tag::BitsPerSample, 8),
        (Tag::SamplesPerPixel, 2),
        (Tag::PhotometricInterpretation, 1),
        (Tag::PlanarConfiguration, 2),
    ] {
        page.write_tag(tag, value).unwrap();
    }
    page.finish().unwrap();
    assert_eq!(numbers(&read(file.get_ref()).unwrap()), [[1.0, 3.0].repeat(16), vec![2.0, 4.0]].concat());
}
