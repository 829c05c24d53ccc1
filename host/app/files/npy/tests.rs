use proptest::prelude::*;

use super::*;
use crate::files::seeded;

fn file(dtype: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let text = format!("{{'descr': '{dtype}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{text:<117}\n").as_bytes(), data].concat()
}

fn parse(bytes: &[u8]) -> Result<Array> {
    read(&mut Source::from_bytes("a.npy", bytes)?)
}

fn values(bytes: &[u8]) -> Vec<f64> {
    parse(bytes).unwrap().samples.into_f64().unwrap().into_samples()
}

#[test]
fn a_raster_is_written_little_endian_in_rows() {
    let mut bytes = Vec::new();
    write(&mut bytes, &Raster::new(2, 1, 1, vec![1u16, 258]).unwrap()).unwrap();
    assert_eq!(bytes, file("<u2", "False", "(1, 2, )", &[1, 0, 2, 1]));
}

#[test]
fn every_dtype_gives_its_value_and_is_written_back_unchanged() {
    for (dtype, data, value) in [
        ("|b1", &[1u8][..], 1.0),
        ("|u1", &[254], 254.0),
        ("|i1", &[254], -2.0),
        (">u2", &[1, 2], 258.0),
        ("<i2", &[0, 255], -256.0),
        ("<u4", &[0, 0, 1, 0], 65536.0),
        (">i4", &(-7i32).to_be_bytes(), -7.0),
        (">u8", &(1u64 << 63).to_be_bytes(), 2f64.powi(63)),
        ("<i8", &(-7i64).to_le_bytes(), -7.0),
        ("<f2", &[0, 0xBE], -1.5),
        (">f4", &0.25f32.to_be_bytes(), 0.25),
        ("<f8", &0.1f64.to_le_bytes(), 0.1),
    ] {
        let bytes = file(dtype, "False", "(1, 1, 1, )", data);
        assert_eq!(values(&bytes), [value], "{dtype}");
        let mut again = Vec::new();
        parse(&bytes).unwrap().write(&mut again).unwrap();
        assert_eq!(again, bytes, "{dtype}");
    }
}

#[test]
fn fortran_order_is_turned_into_rows() {
    assert_eq!(values(&file("|u1", "True", "(2, 3)", &[1, 4, 2, 5, 3, 6])), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let cube = file("|u1", "True", "(2, 2, 2)", &[0, 4, 2, 6, 1, 5, 3, 7]);
    assert_eq!(values(&cube), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
}

#[test]
fn later_versions_and_other_writers_headers_are_read() {
    let text = br#"{"shape":(1L,2L,),"fortran_order":False,"descr":"|u1"}"#;
    for version in [2, 3] {
        assert_eq!(values(&[MAGIC, &[version, 0, text.len() as u8, 0, 0, 0], text, &[7, 8]].concat()), [7.0, 8.0]);
    }
}

#[test]
fn a_refusal_names_its_cause() {
    for (dtype, shape, cause) in [
        ("<f8", "(1000000, 1000000)", "promises 8000000000000 bytes for an array shaped (1000000, 1000000), but"),
        ("<f8", "(4294967295, 4294967295, 9)", "more than any file holds"),
        ("<f8", "(0, 3)", "is empty"),
        ("<f8", "(3,)", "shaped \"(3,)\"; reshape it"),
        ("<f8", "(-1, 3)", "header is damaged"),
        ("<f8", &"{".repeat(60), "named fields"),
        ("<c16", "(1, 1)", "dtype \"c16\" is not"),
        ("|O", "(1, 1)", "dtype \"O\" is not"),
    ] {
        let error = parse(&file(dtype, "False", shape, &[0; 24])).unwrap_err().to_string();
        assert!(error.starts_with("a.npy: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_header_that_claims_gigabytes_is_refused() {
    let error = parse(&[MAGIC, &[2, 0, 255, 255, 255, 255]].concat()).unwrap_err().to_string();
    assert!(error.ends_with("claims to be 4294967295 bytes long"), "{error}");
}

#[test]
fn a_file_or_pipe_cut_off_anywhere_is_an_error() {
    let bytes = file("<u2", "False", "(1, 2)", &[1, 0, 2, 0]);
    for length in 1..bytes.len() {
        assert!(parse(&bytes[..length]).is_err());
        assert!(read(&mut Source::new("pipe", io::Cursor::new(bytes[..length].to_vec()), None).unwrap()).is_err());
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_shape_survives_a_round_trip(width in 1..40usize, height in 1..9usize, channels in 1..5usize) {
        let samples = (0..width * height * channels).map(|index| index as f32 / 3.0).collect();
        let raster = Raster::new(width, height, channels, samples).unwrap();
        let mut bytes = Vec::new();
        write(&mut bytes, &raster).unwrap();
        prop_assert_eq!(parse(&bytes).unwrap().samples, Samples::F32(raster));
    }

    #[test]
    fn a_damaged_header_never_yields_more_than_the_file_holds(at in 0..80usize, byte: u8) {
        let mut bytes = file("<i2", "True", "(2, 3)", &[0; 12]);
        bytes[at] = byte;
        if let Ok(array) = parse(&bytes) {
            prop_assert!(array.samples.shape().iter().product::<usize>() <= bytes.len());
        }
    }
}
