//! Metadata goes along wherever the output can hold it.

use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::{ExtendedColorType, ImageDecoder, ImageEncoder};
use tiff::tags::Tag;
use warplab_app::files::Format::*;

use super::pages::{Page, contains, decoder};
use super::*;
use crate::support::command::Folder;

const DATE: &str = "2020:01:02 03:04:05";

/// A JPEG of 3×2 pixels at 300 dpi that lies on its side, with a date, a thumbnail, XMP and a comment.
fn photo() -> Vec<u8> {
    let first: [u16; 15] = [2, 274, 3, 1, 0, 6, 0, 306, 2, 20, 0, 68, 0, 38, 0];
    let second: [u16; 15] = [2, 513, 4, 1, 0, 88, 0, 514, 4, 1, 0, 9, 0, 0, 0];
    let directories = [first, second].map(|words| words.map(u16::to_le_bytes).concat()).concat();
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_pixel_density(PixelDensity::dpi(300));
    encoder
        .set_exif_metadata([b"II*\0\x08\0\0\0", &directories[..], DATE.as_bytes(), b"\0THUMBNAIL"].concat())
        .unwrap();
    encoder.write_image(&[9; 18], 3, 2, ExtendedColorType::Rgb8).unwrap();
    let xmp = b"http://ns.adobe.com/xap/1.0/\0<x tiff:Orientation=\"6\"/>";
    [&file[..20], &[0xff, 0xe1, 0, xmp.len() as u8 + 2], xmp, b"\xff\xfe\0\x09holiday", &file[20..]].concat()
}

#[test]
fn exif_and_xmp_pass_through_every_format_upright_and_without_the_thumbnail() {
    let mut image = read(&photo()).unwrap();
    for format in [Jpeg, Png, Webp, Tiff, Jpeg] {
        let file = encoded(&image, format);
        assert!(contains(&file, DATE) && !contains(&file, "THUMBNAIL"), "{format}");
        let reader = image::ImageReader::new(std::io::Cursor::new(&file)).with_guessed_format().unwrap();
        let mut other = reader.into_decoder().unwrap();
        assert_eq!((other.dimensions(), other.orientation().unwrap().to_exif()), ((2, 3), 1), "{format}");
        assert!(contains(&file, "<x tiff:Orientation=\"1\"/>"), "{format}");
        image = read(&file).unwrap();
    }
}

#[test]
fn a_resolution_passes_through_every_format_that_has_one() {
    let travelled = [Png, Tiff, Bmp].into_iter().fold(read(&photo()).unwrap(), |image, to| written(&image, to).0);
    assert_eq!(encoded(&travelled, Jpeg)[13..18], [1, 1, 44, 1, 44]);
}

#[test]
fn what_cannot_go_along_gets_one_warning_and_strip_gets_none() {
    let folder = Folder::with("a.jpg", photo());
    let blur = |rest: &str| folder.run(&format!("warplab gaussian --sigma 0 a.jpg --device cpu {rest}")).succeeds();
    let ran = blur("-o b.ppm").says("cannot go along: EXIF, XMP, resolution, comment");
    assert_eq!(ran.stderr.matches("warning").count(), 1);
    for (rest, is_kept) in [("-o b.jpg", true), ("-o b.jpg --strip", false)] {
        assert!(!blur(rest).stderr.contains("warning"));
        assert_eq!([DATE, "<x ", "holiday"].map(|part| contains(&folder.read("b.jpg"), part)), [is_kept; 3]);
    }
}

#[test]
fn a_pngs_gamma_and_text_stay() {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_source_gamma(png::ScaledFloat::new(1.0));
    encoder.add_text_chunk("Author".into(), "me".into()).unwrap();
    encoder.write_header().unwrap().write_image_data(&[7]).unwrap();
    let again = encoded(&unfiltered(&read(&file).unwrap(), Png).0, Png);
    let reader = png::Decoder::new(std::io::Cursor::new(again)).read_info().unwrap();
    assert_eq!(reader.info().gama_chunk, Some(png::ScaledFloat::new(1.0)));
    assert_eq!(reader.info().uncompressed_latin1_text[0].text, "me");
}

#[test]
fn a_map_keeps_its_place_its_scale_and_its_holes_even_in_place() {
    let cells = [100_f32, -9999.0, 100.0].map(f32::to_le_bytes).concat();
    let page = Page::new(3, 1, &cells).shorts(258, &[32]).shorts(339, &[3]).text(42_113, "-9999");
    let page = page.doubles(33_550, &[30.0, 30.0, 0.0]).fraction(282, [5, 1]).fraction(283, [5, 1]).shorts(296, &[1]);
    let folder = Folder::with("a.tif", page.file());
    folder.run("warplab gaussian --sigma 1 a.tif -o a.tif --device cpu").succeeds();
    let file = folder.read("a.tif");
    let values = numbers(&read(&file).unwrap());
    assert!(values.iter().zip([100.0, -9999.0, 100.0]).all(|(a, b)| (a - b).abs() < 1e-4), "{values:?}");
    assert_eq!(decoder(&file).get_tag_f64_vec(Tag::ModelPixelScaleTag).unwrap(), [30.0, 30.0, 0.0]);
    assert_eq!(decoder(&file).get_tag_ascii_string(Tag::GdalNodata).unwrap(), "-9999");
    assert_eq!(decoder(&file).get_tag(Tag::XResolution).unwrap(), tiff::decoder::ifd::Value::Rational(5, 1));
}
