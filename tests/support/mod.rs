//! What the tests share.

pub mod command;
pub mod images;

use std::path::PathBuf;
use std::{env, fs};

use warplab::device::{Device, Limits};
use warplab::{Engine, Variant};

/// Makes a test of `fn name(engine: &Engine)` for each engine listed. The one for the GPU is ignored, and fails if it
/// is run with no GPU. `sim` brings an ignored twin on the interpreter, `as_ptx`, which CI runs.
macro_rules! test_on {
    ([$($engine:ident),*]: $($name:ident),* $(,)?) => {
        test_on!(@each [$($engine),*] $($name)*);
    };
    (@each $engines:tt $($name:ident)*) => {
        $(mod $name { test_on!(@tests $name $engines); })*
    };
    (@tests $name:ident [$($engine:ident),*]) => {
        $(test_on!(@test $name $engine);)*
    };
    (@test $name:ident gpu) => {
        #[test]
        #[ignore = "needs a GPU"]
        fn gpu() {
            super::$name(&$crate::support::gpu());
        }
    };
    (@test $name:ident sim) => {
        #[test]
        fn sim() {
            super::$name(&$crate::support::sim());
        }

        test_on!(@test $name as_ptx);
    };
    (@test $name:ident as_ptx) => {
        #[test]
        #[ignore = "slow"]
        fn as_ptx() {
            let engine = $crate::support::ptx();
            super::$name(&engine);
            $crate::support::record_launched(engine.device().unwrap());
        }
    };
    (@test $name:ident $engine:ident) => {
        #[test]
        fn $engine() {
            super::$name(&$crate::support::$engine());
        }
    };
}

pub fn gpu() -> Engine {
    Engine::gpu(0).unwrap_or_else(|error| panic!("this test needs a GPU: {error}"))
}

pub fn sim() -> Engine {
    Engine::simulator()
}

pub fn ptx() -> Engine {
    Engine::ptx()
}

/// Leaves an empty file for each kernel that has run, in the folder that `WARPLAB_TEST_RECORD` names, if it names one.
pub fn record_launched(device: &Device) {
    if let Some(folder) = env::var_os("WARPLAB_TEST_RECORD").map(PathBuf::from) {
        device.take_launched().into_iter().for_each(|kernel| fs::write(folder.join(kernel), "").unwrap());
    }
}

/// The simulator, with its limits after `change`.
pub fn limited(change: impl FnOnce(&mut Limits)) -> Device {
    let mut limits = Limits::default();
    change(&mut limits);
    Device::simulator_with(limits)
}

pub fn cpu() -> Engine {
    Engine::Cpu
}

/// The variants that differ on `engine`.
pub fn variants(engine: &Engine) -> &'static [Variant] {
    if engine.device().is_some() { &[Variant::Tuned, Variant::Textbook] } else { &[Variant::Tuned] }
}

/// A real file, from the folder that `WARPLAB_TEST_DATA` names.
pub fn data(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("WARPLAB_TEST_DATA").expect("this test needs WARPLAB_TEST_DATA")).join(name)
}

/// Property tests run the same cases every time and leave no files.
pub fn seeded(cases: u32) -> proptest::test_runner::TestRunner {
    use proptest::test_runner::{Config, RngSeed, TestRunner};
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })
}
