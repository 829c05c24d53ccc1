//! The period by number theory, against stepping and against known values.

use warplab::Progress;
use warplab::cat_map::{MAX_PERIOD_SIDE, Matrix, period, period_by_stepping};

use crate::support::{data, seeded};

#[test]
fn the_period_is_that_of_stepping_for_every_side_to_2000() {
    for n in 1..=2000 {
        assert_eq!(period(Matrix::CAT, n).unwrap(), period_by_stepping(Matrix::CAT, n, Progress::NONE).unwrap(), "{n}");
    }
}

#[test]
fn the_period_of_any_matrix_is_that_of_stepping() {
    let agree = seeded(400).run(&(1..200u64, [-50..50i64, -50..50, -50..50, -50..50]), |(n, entries)| {
        let found = period(Matrix(entries), n);
        proptest::prop_assume!(found.is_ok());
        assert_eq!(found.unwrap(), period_by_stepping(Matrix(entries), n, Progress::NONE).unwrap());
        Ok(())
    });
    agree.unwrap();
}

#[test]
fn periods_are_the_known_ones() {
    // The period of 2ᵏ is 3·2ᵏ⁻², and that of 2·5ᵏ is 3N, the largest that there is.
    let large = [(1 << 32, 3 << 30), (2 * 5u64.pow(13), 6 * 5u64.pow(13))];
    for (n, steps) in [(1, 1), (2, 3), (5, 10), (101, 25), (250, 750), (1024, 768), (1368, 36)].into_iter().chain(large)
    {
        assert_eq!(period(Matrix::CAT, n).unwrap(), steps, "{n}");
    }
    // A shear comes round after N steps.
    assert_eq!(period(Matrix([1, 1, 0, 1]), 4_294_967_291).unwrap(), 4_294_967_291);
}

#[test]
fn a_side_out_of_range_or_a_singular_matrix_has_no_period() {
    assert!(period(Matrix::CAT, 0).is_err() && period(Matrix::CAT, MAX_PERIOD_SIDE + 1).is_err());
    assert!(period(Matrix([2, 0, 0, 1]), 10).unwrap_err().to_string().contains("share the factor 2"));
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_the_period_agrees_with_the_courses_table() {
    let table = std::fs::read_to_string(data("cat-map/cat-map-rectime.txt")).unwrap();
    let rows: Vec<_> = table.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(rows.len(), 1024);
    for (n, steps) in rows.iter().map(|row| row.split_once(' ').unwrap()) {
        assert_eq!(period(Matrix::CAT, n.parse().unwrap()).unwrap().to_string(), steps.trim(), "{n}");
    }
}
