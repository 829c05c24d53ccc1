//! Netpbm files as programs and people write them.

use super::*;

#[test]
fn every_spelling_of_a_pgm_gives_the_same_samples() {
    for file in [
        &b"P2 2 1 255 10 35"[..],
        b"\xef\xbb\xbfP2\r\n# made by hand\r\n2 1\r\n255\r\n10\t35\r\n",
        b"# first\nP2#a\n2#b\n1 #c\n255#d\n010 # e\n35\n",
        b"P5\n2 1\n255\n\n#",
        b"P5 2 1 255 \n#\n",
        b"P5\r2 1\r255\r\n#",
        b"P5\r\n2 1\r\n255\r\n\n#",
        b"P5\r\n2 1\r\n255\r\n\n#\r\n",
        b"P5 2 1 255\r\n\n#",
        b"P5\n2 1\n255#a\n\n#",
        b"P5\n2 1\n255 # a\n\n#",
        b"P5\n2 1\n255\n# a\n\n#",
    ] {
        let image = read(file).unwrap();
        assert_eq!((numbers(&image), image.notes()), (vec![10.0, 35.0], &[][..]), "{}", file.escape_ascii());
        assert_eq!(encoded(&image, image.format()), b"P5\n2 1\n255\n\n#");
    }
}

#[test]
fn a_set_bit_is_black_and_plain_bits_need_no_spaces() {
    for file in [&b"P1 3 2 100\n0 1 1"[..], b"P4 3 2\n\x80\x60"] {
        assert_eq!(numbers(&read(file).unwrap()), [0.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
    }
}

#[test]
fn a_float_maps_rows_run_upwards() {
    let image = read(&[&b"Pf\n1 2\n1.0\n"[..], &1.5f32.to_be_bytes(), &(-2f32).to_be_bytes()].concat()).unwrap();
    assert_eq!(numbers(&image), [-2.0, 1.5]);
    assert_eq!(written(&image, Format::Pfm).0.samples, image.samples);
}

#[test]
fn a_fault_is_given_with_its_place() {
    for (file, expected) in [
        (&b"P2\n2 2\n15\n1 2\n3 16\n"[..], "in:5: the sample at x = 1, y = 1 is 16, above the maxval of 15"),
        (b"P6 1 1 1000 \0\0\x03\xe9\0\0", "x = 0, y = 0, channel 1 is 1001, above the maxval of 1000"),
        (b"P2 2 1 9 1 -1", "is \"-1\", not a whole number from 0 to 9"),
        (b"P2 2 2 9 1 2 3", "the samples end before x = 1, y = 1"),
        (b"P5 2 2 255 abc", "promises 4 bytes for 2×2 pixels, but the data ends after 3, at y = 1"),
        (b"P5\r\n2 1\r\n255\r\na", "the data ends after 1"),
        (b"P5 1 1 65536 aa", "the maxval is \"65536\", but must be a whole number from 1 to 65535"),
        (b"P5\n0 1 255 ", "in:2: the width is \"0\""),
        (b"P5 1", "the header ends before the height"),
        (b"P7\nWIDTH 1\nENDHDR\n", "needs WIDTH, HEIGHT, DEPTH"),
    ] {
        assert!(error(file).contains(expected), "{}", error(file));
    }
}

#[test]
fn a_second_image_is_told_of() {
    assert!(read(b"P5 1 1 255 aP5 1 1 255 b").unwrap().notes()[0].contains("only the first"));
}
