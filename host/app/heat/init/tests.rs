use proptest::prelude::*;
use warplab_exercises::Raster;

use super::*;
use crate::files::seeded;

fn parse(bytes: impl Into<Vec<u8>>) -> Result<Initial> {
    let check = |value: f64| if value.abs() > 1e300 { Err("too hot".into()) } else { Ok(()) };
    read_from(Source::from_bytes("init", bytes)?, &check)
}

fn values(text: &str) -> Vec<f64> {
    let Initial::Sparse { spots, .. } = parse(text).unwrap() else { panic!("text is sparse") };
    spots.iter().map(|spot| spot.value).collect()
}

#[track_caller]
fn assert_refused(bytes: impl Into<Vec<u8>>, start: &str) {
    let error = parse(bytes).unwrap_err().to_string();
    assert!(error.starts_with(start), "{error}");
}

fn npy_of(channels: usize, samples: &[f64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    npy::write(&mut bytes, &Raster::new(3 / channels, 2, channels, samples.to_vec()).unwrap()).unwrap();
    bytes
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let clean = Initial::Sparse { width: 4, height: 3, spots: vec![Spot { x: 2, y: 1, value: -1500.5 }] };
    for text in [
        "4 3\n2 1 -1500.5\n",
        "4,3,\r\n,,\r\n2,1,-1500.5,\r\n",
        ",4,3\n,2,1,-1500.5",
        "sep=;\n4;3;\n2;1;-1500,5",
        "4\t3\n2\t1\t-1.500,5",
        "4\u{3000}3\n2\u{A0}1\u{A0}-1500.5",
        "4, 3\n2,1 -1500.5",
        "\"4\",\"3\",\"\"\n\"2\",\"1\",\"-1,500.5\"",
        "\"# a, b\"\n\"4 3\"\n\"2 1 -1500.5\"",
        "4.0 3e0\n+2 1.000 −1.5005D+03 # cold",
        "Plate 7, second try\nwidth,height\n4,3\nX,Y,Temperature (K)\n2,1,-1500.5",
        "x;y;value\n4;3\n2;1;-1\u{202F}500,5",
    ] {
        assert_eq!(parse(text).unwrap(), clean, "{text}");
    }
    assert_eq!(parse(b"Temp\xE9rature\n4 3\n2 1 -1500.5 # \xB0C").unwrap(), clean);
}

#[test]
fn a_size_alone_is_a_cold_grid() {
    assert_eq!(parse("2000000000 1").unwrap(), Initial::Sparse { width: MAX_SIDE, height: 1, spots: vec![] });
}

#[test]
fn other_numbers_settle_what_a_comma_means() {
    assert_eq!(values("3;3\n0;0;1,234\n1;1;2,5"), [1.234, 2.5]);
    assert_eq!(values("3;3\n0;0;1.234\n1;1;1,000,000"), [1.234, 1e6]);
}

#[test]
fn an_ambiguous_number_is_never_guessed() {
    assert_refused("3;3\n0;0;1,234", "init:2: value = \"1,234\" is ambiguous");
    assert_refused("3;3\n0;0;1,234\n1;1;2,5\n2;2;2.5", "init:2: value = \"1,234\" is ambiguous");
    assert_refused("3;3\n0;0;1.234\n1;1;2,5", "init:2: value = \"1.234\" is ambiguous");
    assert_refused("1,000 1,000", "init:1: width = \"1,000\" is ambiguous");
    assert_refused("3;3\n0;1,5\n1;1;2,5", "init:2: \"0;1,5\" mixes separators");
    assert_refused("3;3\n0;;1,5", "init:2: expected `x y value`");
    assert_refused("3,3\n1,1,2,5", "init:2: expected `x y value`, but \"1,1,2,5\" has 4 fields; write numbers");
    assert_refused("3 3\nrow col value\n1 2 5", "init:2: the columns are named \"row col value\"");
}

#[test]
fn a_wrong_size_is_named_with_its_line() {
    assert_refused("# nothing\n\n", "init: there is no data");
    assert_refused("\n0 3", "init:2: width = 0 must be from 1 to 2000000000");
    assert_refused("title\n3 -3", "init:2: height = -3 must be from 1");
    assert_refused("3 2000000001", "init:1: height = 2000000001 must be from 1");
    assert_refused("three 3\n1 1 5", "init:1: width = \"three\" is not a number");
    assert_refused("1 1 5", "init:1: expected `width height`, but \"1 1 5\" has 3 fields");
    assert_refused("y\n".repeat(99) + "3 3", "init:1: expected `width height`");
}

#[test]
fn a_wrong_cell_is_named_with_its_line() {
    for (cell, cause) in [
        ("3 0 1", "x = 3 is outside a grid of width 3 (coordinates count from 0)"),
        ("0 -1 1", "y = -1 is outside a grid of height 2"),
        ("1e30 0 1", "x = 1e30 is outside"),
        ("0.5 0 1", "x = \"0.5\" must be a whole number"),
        ("0 0 hot", "value = \"hot\" is not a number"),
        ("a b c", "x = \"a\" is not a number"),
        ("0 0 NaN", "value = \"NaN\" is not a finite number"),
        ("0 0 -inf", "value = \"-inf\" is not a finite number"),
        ("0 0 1.#INF", "value = \"1.#INF\" is not a number"),
        ("#N/A,0,1", "x = \"#N/A\" is not a number"),
        ("1.500;0;1", "x = \"1.500\" must be a whole number, without thousands separators"),
        ("0 0 1e999", "value = \"1e999\" is too large"),
        ("0 0 1e301", "too hot"),
        ("0,,1", "expected `x y value`, but \"0,,1\" has 2 fields"),
        ("0 0 1 2 3", "expected `x y value`, but \"0 0 1 2 3\" has 5 fields"),
    ] {
        assert_refused(format!("3 2\n\n# note\n{cell}\n"), &format!("init:4: {cause}"));
    }
}

#[test]
fn a_npy_is_a_dense_grid() {
    let samples = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    assert_eq!(parse(npy_of(1, &samples)).unwrap(), Initial::Dense(Raster::new(3, 2, 1, samples.to_vec()).unwrap()));
    assert_refused(npy_of(3, &samples), "init: the array is (2, 1, 3)");
}

#[test]
fn a_wrong_value_in_a_npy_is_named_with_its_cell() {
    assert_refused(npy_of(1, &[0.0, 0.0, 0.0, 0.0, 0.0, f64::NAN]), "init: at x = 2, y = 1: NaN is not a finite");
    assert_refused(npy_of(1, &[0.0, 1e301, 0.0, 0.0, 0.0, 0.0]), "init: at x = 1, y = 0: too hot");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn written_cells_read_back_exactly(
        cells in prop::collection::vec((0..70_000u32, 0..9u32, -1e18..1e18), 0..8),
        gap in "( |\t|,|, |;| ; )",
    ) {
        let lines = cells.iter().map(|(x, y, value)| format!("{x}{gap}{y}{gap}{value:e}\n"));
        let text = format!("70000{gap}9\n{}", lines.collect::<String>());
        let spots = cells.iter().map(|&(x, y, value)| Spot { x, y, value }).collect();
        prop_assert_eq!(parse(text).unwrap(), Initial::Sparse { width: 70_000, height: 9, spots });
    }

    #[test]
    fn whatever_is_accepted_lies_inside_the_grid(text in "(3 3\n)?[0-3 ,;.\"'e#x−é\t\r\n-]{0,16}") {
        if let Ok(Initial::Sparse { width, height, spots }) = parse(text) {
            prop_assert!(spots.iter().all(|spot| spot.x < width && spot.y < height && spot.value.is_finite()));
        }
    }

    #[test]
    fn random_bytes_are_an_error(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        prop_assert!(parse(bytes).is_err());
    }
}
