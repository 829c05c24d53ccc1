//! Files that are cut off, damaged or false.

use proptest::prelude::*;
use proptest::sample::Index;
use warplab::Error;
use warplab_app::files::Format::*;

use super::*;
use crate::support::seeded;

fn files() -> [(Format, Vec<u8>); 12] {
    [Png, Jpeg, Tiff, Bmp, Webp, Gif, Pbm, Pgm, Ppm, Pam, Pfm, Npy]
        .map(|format| (format, encoded(&noise(3, 255), format)))
}

#[test]
fn a_file_cut_anywhere_is_an_error_unless_its_pixels_are_whole() {
    for (format, bytes) in files() {
        let whole = read(&bytes).unwrap();
        for length in 0..bytes.len() {
            match read(&bytes[..length]) {
                Ok(image) => assert_eq!(image.samples, whole.samples, "{format} cut to {length}"),
                Err(error) => assert!(matches!(error, Error::Input { .. }), "{format} cut to {length}: {error}"),
            }
        }
    }
}

#[test]
fn damaged_files_never_panic() {
    let files = files();
    let changes = prop::collection::vec((any::<Index>(), any::<u8>()), 1..4);
    let outcome = seeded(3000).run(&(0..files.len(), changes), |(file, changes)| {
        let mut bytes = files[file].1.clone();
        for (index, byte) in changes {
            *index.get_mut(&mut bytes) = byte;
        }
        match read(&bytes) {
            Ok(image) => prop_assert_eq!(image.picture().width() as usize, image.width()),
            Err(error) => {
                prop_assert!(matches!(error, Error::Input { .. }) && !error.to_string().contains("gave up"), "{error}")
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_false_size_is_refused_from_the_header() {
    let patched = |format, marker: &[u8], offset: usize, patch: &[u8]| {
        let mut bytes = encoded(&noise(3, 255), format);
        let at = offset + bytes.windows(marker.len()).position(|window| window == marker).unwrap();
        bytes[at..][..patch.len()].copy_from_slice(patch);
        bytes
    };
    let mut png = Vec::new();
    drop(png::Encoder::new(&mut png, 60_000, 60_000).write_header().unwrap());
    for file in [
        png,
        patched(Jpeg, b"\xff\xc0", 5, &[0xea; 4]),
        patched(Bmp, b"BM", 18, &[0, 0x70, 0, 0, 0, 0x70, 0, 0]),
        patched(Gif, b"GIF", 6, &[0xff; 4]),
        patched(Tiff, &[0, 1, 4, 0, 1, 0, 0, 0], 8, &[0x7f; 4]),
        b"P6 4000000000 4000000000 65535 abc".into(),
        b"P2 60000 60000 255 1 2 3".into(),
    ] {
        assert!(error(&file).contains("its header promises"), "{}", error(&file));
    }
}

#[test]
fn a_tiled_tiff_with_two_widths_is_refused() {
    // The widths, the height, the colour model, and one tile of 16×16 bits at byte 8.
    let tags: [[u16; 2]; 8] = [[256, 186], [256, 4], [257, 3], [262, 1], [322, 16], [323, 16], [324, 8], [325, 32]];
    let entries = tags.map(|[tag, value]| [tag, 3, 1, 0, value, 0]);
    let words = [&[0x4949, 42, 40, 0], &[0; 16][..], &[8], entries.as_flattened(), &[0, 0]].concat();
    let message = error(&words.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert!(message.contains("do not cover the image"), "{message}");
}

#[test]
fn what_is_no_image_is_answered_with_the_formats() {
    assert!(error(b"<html>").starts_with("in: this is not a PNG, JPEG"));
    assert!(error(b"\xff\xfeP\x002\0 \0").ends_with("save it as UTF-8"));
}
