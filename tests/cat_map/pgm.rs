//! PGM as programs and people write it, through the drop-in.

use crate::support::command::{Folder, Ran};
use crate::support::data;

pub fn piped(arguments: &str, input: &[u8]) -> Ran {
    Ran::from(&mut Folder::new().command(&format!("cuda-cat-map {arguments} --device cpu")), input)
}

/// The words of a binary PGM's header, and its `bytes` of samples.
fn parts(file: &[u8], bytes: usize) -> (String, &[u8]) {
    let (header, samples) = file.split_at(file.len() - bytes);
    (String::from_utf8_lossy(header).split_whitespace().collect::<Vec<_>>().join(" "), samples)
}

/// One step turns the 2×2 samples `a b c d` into `a d b c`.
#[test]
fn every_way_to_write_a_header_gives_the_same_samples() {
    let files: [&[u8]; 8] = [
        b"P5\n2 2\n255\n\x0a\x20\x0d\x09",
        b"P5 2 2 255 \x0a\x20\x0d\x09",
        b"P5\r\n2 2\r\n255\r\n\x0a\x20\x0d\x09",
        b"P5# one\n# two\n2 # three\n2\n#four\n255\n\x0a\x20\x0d\x09",
        b"P2\n2 2\n255\n10 32\n13 9\n",
        b"P2 2 2 255 10 32 13 9",
        b"P2\r\n# CREATOR: someone\r\n2 2\r\n255\r\n10\r\n32\r\n13\r\n9",
        b"P2\n2\t2 # size\n255 # white\n  10  32\n\n  13   9\n",
    ];
    for file in files {
        let stdout = piped("1", file).succeeds().stdout;
        assert_eq!(parts(&stdout, 4), ("P5 2 2 255".into(), &[10, 9, 32, 13][..]), "{}", file.escape_ascii());
    }
}

#[test]
fn maxval_and_samples_are_kept() {
    for maxval in [1u16, 15, 1000, 65_535] {
        let binary = |samples: [u16; 4]| -> Vec<u8> {
            samples.iter().flat_map(|sample| sample.to_be_bytes().into_iter().skip((maxval < 256).into())).collect()
        };
        let ([a, b, c, d], header) = ([0, maxval, maxval / 2, 1], format!("P5 2 2 {maxval}"));
        let plain = format!("P2 2 2 {maxval} {a} {b} {c} {d}").into_bytes();
        for file in [plain, [format!("{header}\n").into_bytes(), binary([a, b, c, d])].concat()] {
            let (stdout, expected) = (piped("1", &file).succeeds().stdout, binary([a, d, b, c]));
            assert_eq!(parts(&stdout, expected.len()), (header.clone(), &expected[..]));
        }
    }
}

#[test]
fn bad_input_is_explained_and_leaves_no_output() {
    let cases: [(&str, &[u8], i32, &str); 8] = [
        ("1", b"P5 2 2 255\nabc", 1, "stdin"),
        ("1", b"P2 2 2 255\n100 200 30", 1, "stdin"),
        ("1", b"", 1, "empty"),
        ("1", b"P2 2 2 15 1 2 16 4", 1, "maxval"),
        ("1", b"P5 2 2 15\n\x01\x02\x10\x04", 1, "maxval"),
        ("1", b"P5 3 2 255\nabcdef", 1, "--crop"),
        ("1 --matrix 2,0,0,1", b"P5 2 2 255\nabcd", 2, "no inverse mod 2"),
        ("1 --matrix 1,2,3", b"P5 2 2 255\nabcd", 2, "four whole numbers"),
    ];
    for (arguments, file, code, cause) in cases {
        piped(arguments, file).exits(code).says(cause).prints("");
        let folder = Folder::with("out.pgm", "old");
        Ran::from(&mut folder.command(&format!("cuda-cat-map {arguments} --device cpu -o out.pgm")), file).exits(code);
        assert_eq!((folder.names(), folder.read("out.pgm")), (vec!["out.pgm".into()], b"old".into()));
    }
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_the_courses_cat_returns_after_36_steps_and_no_fewer() {
    let (file, bytes) = (std::fs::read(data("cat-map/cat1368.pgm")).unwrap(), 1368 * 1368);
    for steps in 1..=36 {
        let stdout = piped(&steps.to_string(), &file).succeeds().stdout;
        assert_eq!(parts(&stdout, bytes).1 == parts(&file, bytes).1, steps == 36, "{steps}");
    }
}
