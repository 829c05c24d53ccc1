//! The many ways in which a TIFF stores its numbers.

use tiff::encoder::{Compression, Predictor, TiffEncoder, colortype};
use tiff::tags::Tag;
use warplab_app::files::Format::*;

use super::pages::{self, Page, decoder};
use super::*;

fn read_page(page: Page) -> Image {
    read(&page.file()).unwrap()
}

#[test]
fn fill_order_2_reverses_the_bits_of_each_byte() {
    let image = read_page(Page::new(8, 1, &[0xe0]).shorts(258, &[1]).shorts(266, &[2]));
    assert_eq!(numbers(&image), [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
}

#[test]
fn twelve_bits_are_unpacked_and_packed_again() {
    let strip = [0x12, 0x34, 0x56, 0xff, 0xf0];
    let image = read_page(Page::new(3, 1, &strip).shorts(258, &[12]));
    assert_eq!((numbers(&image), image.maxval()), ([0x123, 0x456, 0xfff].map(f64::from).into(), Some(4095)));
    assert!(pages::contains(&encoded(&image, Tiff), strip));
    assert_eq!(unfiltered(&image, Tiff).0.samples, image.samples);
}

#[test]
fn zstandard_and_the_fax_codings_are_read() {
    let zstandard = [40, 181, 47, 253, 32, 4, 33, 0, 0, 7, 7, 7, 9];
    assert_eq!(numbers(&read_page(Page::new(4, 1, &zstandard).shorts(259, &[50_000]))), [7.0, 7.0, 7.0, 9.0]);
    // As libtiff encodes these rows: Group 3 in one dimension and in two, and Group 4.
    let rows = [0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 1].map(f64::from);
    for (compression, options, strip) in
        [(3, 0, &[0, 23, 160, 0, 71, 161, 0][..]), (3, 1, &[0, 27, 208, 0, 36, 148]), (4, 0, &[47, 82, 80, 1, 0, 16])]
    {
        let page = Page::new(8, 2, strip).shorts(258, &[1]).shorts(259, &[compression]).shorts(292, &[options]);
        assert_eq!(numbers(&read_page(page)), rows, "{compression} {options}");
    }
}

#[test]
fn a_compressed_tiff_comes_back_compressed() {
    let samples: Vec<u16> = (0..3 * 64 * 64).map(|index| index % 3 * 20_000 + index / 192).collect();
    for (compression, predictor) in [
        (Compression::Lzw, Predictor::Horizontal),
        (Compression::Deflate(Default::default()), Predictor::None),
        (Compression::Packbits, Predictor::None),
        (Compression::Uncompressed, Predictor::None),
    ] {
        let (mut file, is_plain) = (std::io::Cursor::new(Vec::new()), matches!(compression, Compression::Uncompressed));
        let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(compression).with_predictor(predictor);
        encoder.write_image::<colortype::RGB16>(64, 64, &samples).unwrap();
        let again = encoded(&read(file.get_ref()).unwrap(), Tiff);
        assert_eq!(pages::samples(&again), [bytemuck::cast_slice::<u16, u8>(&samples)]);
        assert_eq!(again.len() > 2 * samples.len(), is_plain);
    }
}

#[test]
fn a_written_tiff_has_the_required_tags_in_order_at_an_even_offset() {
    let file = encoded(&noise(1, 255), Tiff);
    let word = |at: usize| u16::from_ne_bytes([file[at], file[at + 1]]);
    let start = usize::from(word(4));
    let tags: Vec<_> = (0..usize::from(word(start))).map(|index| word(start + 2 + 12 * index)).collect();
    assert_eq!((start % 2, tags), (0, vec![256, 257, 258, 259, 262, 273, 277, 278, 279, 282, 283, 284, 296]));
}

#[test]
fn rgba_with_a_further_band_keeps_the_meaning_of_each() {
    let page = Page::new(1, 1, &[1, 2, 3, 4, 5]).shorts(262, &[2]).shorts(277, &[5]).shorts(338, &[2, 0]);
    let file = encoded(&unfiltered(&read_page(page), Tiff).0, Tiff);
    assert_eq!(numbers(&read(&file).unwrap()), [1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(decoder(&file).get_tag_u16_vec(Tag::ExtraSamples).unwrap(), [2, 0]);
    assert_eq!(decoder(&file).get_tag_u32(Tag::PhotometricInterpretation).unwrap(), 2);
}

#[test]
fn white_is_zero_changes_no_value_and_a_picture_looks_the_same() {
    let floats = [0.25_f32, 1000.0].map(f32::to_le_bytes).concat();
    let image = read_page(Page::new(2, 1, &floats).shorts(258, &[32]).shorts(339, &[3]).shorts(262, &[0]));
    let back = unfiltered(&image, Tiff).0;
    assert_eq!((numbers(&back), back.picture().into_raw()), (vec![0.25, 1000.0], vec![255, 255, 255, 0, 0, 0]));
    assert_eq!(numbers(&written(&read_page(Page::new(2, 1, &[0, 55]).shorts(262, &[0])), Png).0), [255.0, 200.0]);
}

#[test]
fn a_display_table_stays_one_channel_and_a_palette_of_labels_is_looked_up() {
    let indexed = |palette: &[u16]| Page::new(2, 1, &[50, 201]).shorts(262, &[3]).shorts(320, palette);
    let green: Vec<u16> = (0..768).map(|index| if index / 256 == 1 { index % 256 * 257 } else { 0 }).collect();
    let back = unfiltered(&read_page(indexed(&green)), Tiff).0;
    assert_eq!(numbers(&back), [50.0, 201.0]);
    assert_eq!(numbers(&written(&back, Png).0), [0.0, 50.0, 0.0, 0.0, 201.0, 0.0]);

    let labels: Vec<u16> = (0..768).map(|index| index % 2 * 65_535).collect();
    assert_eq!(numbers(&read_page(indexed(&labels))), [0.0, 0.0, 0.0, 255.0, 255.0, 255.0]);
    assert_eq!(numbers(&read_page(indexed(&labels).text(270, "ImageJ=1.54f\n"))), [50.0, 201.0]);
}

#[test]
fn a_coding_without_a_decoder_is_named() {
    assert!(error(&Page::new(1, 1, &[0]).shorts(259, &[34_712]).file()).contains("JPEG 2000"));
    let mut jpeg = encoded(&noise(1, 255), Jpeg);
    let frame = jpeg.windows(2).position(|marker| marker == b"\xff\xc0").unwrap();
    jpeg[frame + 1] = 0xc9;
    assert!(error(&jpeg).contains("arithmetic coding"));
}

#[test]
fn a_large_offset_beside_alpha_costs_no_detail() {
    let filtered = |command: &str, offset: f64| {
        let samples = [[0.1, 1.0], [0.7, 0.5], [0.3, 1.0]].map(|[grey, alpha]| [offset + grey, alpha]);
        let bytes: Vec<u8> = samples.as_flattened().iter().flat_map(|sample| sample.to_le_bytes()).collect();
        let page = Page::new(3, 1, &bytes).shorts(258, &[64]).shorts(339, &[3]).shorts(277, &[2]).shorts(338, &[2]);
        let folder = crate::support::command::Folder::with("a.tif", page.file());
        folder.run(&format!("warplab {command} a.tif -o b.tif --device cpu --check")).succeeds();
        let result = numbers(&read(&folder.read("b.tif")).unwrap());
        result.iter().zip([offset, 0.0].repeat(3)).map(|(value, offset)| value - offset).collect::<Vec<_>>()
    };
    for command in ["gaussian --sigma 1", "diffuse --diffusivity linear --steps 3"] {
        let (far, near) = (filtered(command, 1e6), filtered(command, 0.0));
        assert!(near[0] > 0.15 && far.iter().zip(&near).all(|(a, b)| (a - b).abs() < 1e-6), "{far:?}, {near:?}");
    }
}
