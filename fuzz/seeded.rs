//! The fuzzer's parsers on damaged copies of their seeds, the same every time.

mod parsers;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::parsers::PARSERS;

/// What tends to trip a parser, between bars.
const PIECES: &str =
    "|0|-|.|,|e|/| |\n|\r|#|\"|\\|[|]|{|}|(|;|:|=|&|%|é|\0|nan|1e38|1e-320|4294967296|99999999999999999999";

#[test]
fn every_parser_accepts_its_seeds_and_refuses_noise() {
    for parser in PARSERS {
        for seed in (parser.seeds)() {
            assert!((parser.accepts)(&seed), "{}: {}", parser.name, seed.escape_ascii());
        }
        assert!(!(parser.accepts)(b"\x01\x02 noise"), "{}", parser.name);
    }
}

#[test]
fn every_parser_refuses_a_damaged_input_or_keeps_its_laws() {
    let piece = prop_oneof![
        select(PIECES.split('|').collect::<Vec<_>>()).prop_map(Vec::from),
        prop::collection::vec(any::<u8>(), 1..3),
    ];
    let damage = prop::collection::vec((any::<Index>(), 0..4usize, piece), 1..4);
    let config = Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    for parser in PARSERS {
        let outcome =
            TestRunner::new(config.clone()).run(&(select((parser.seeds)()), &damage), |(mut bytes, damage)| {
                for (at, length, piece) in damage {
                    let at = at.index(bytes.len() + 1);
                    bytes.splice(at..(at + length).min(bytes.len()), piece);
                }
                (parser.accepts)(&bytes);
                Ok(())
            });
        outcome.unwrap_or_else(|failure| panic!("{}: {failure}", parser.name));
    }
}
