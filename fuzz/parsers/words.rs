//! Numbers, command lines, and what compilers write.

use std::cell::RefCell;

use clap::{CommandFactory, FromArgMatches};
use warplab_app::cli::Warplab;
use warplab_device::inspect::{Catalog, Resources};
use warplab_exercises::fractal::Decimal;

pub fn decimal(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let Ok(number) = text.parse::<Decimal>() else { return false };
    assert_eq!(number.to_string().parse::<Decimal>().expect("what is printed can be read"), number);
    assert!(!number.to_f64().is_nan() && !number.log2().is_nan());
    // The standard library's exponent saturates well within ours.
    if let Some(plain) = text.trim().parse::<f64>().ok().filter(|plain| plain.is_normal()) {
        assert_eq!(number.to_f64(), plain);
    }
    true
}

/// A command line, split at spaces. Every option's value is parsed, and nothing is run.
pub fn options(bytes: &[u8]) -> bool {
    thread_local!(static COMMAND: RefCell<clap::Command> = Warplab::command().into());
    let line = String::from_utf8_lossy(bytes);
    let words = ["warplab"].into_iter().chain(line.split(' '));
    let matches = COMMAND.with_borrow_mut(|command| command.try_get_matches_from_mut(words));
    matches.and_then(|matches| Warplab::from_arg_matches(&matches)).is_ok()
}

pub fn ptx(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    // A build script reads PTX that was never tidied.
    let module = gpu_ptx::Module::parse(&text);
    let _ = (module.loops(), module.files(), module.target(), module.needs_device_runtime());
    module.entries().for_each(|entry| drop((entry.parameter_sizes(), entry.max_threads())));

    let Ok(catalog) = Catalog::parse("in", &text) else { return false };
    for kernel in catalog.kernels().take(8) {
        let (ptx, stats) = (kernel.ptx(), kernel.stats());
        assert!(gpu_ptx::Module::parse(&ptx).entry(kernel.name()).is_some());
        assert!(stats.loops.iter().all(|found| found.instructions <= stats.instructions()));
        let _ = (kernel.ptx_with_source(), kernel.target(), kernel.summary());
    }
    true
}

pub fn ptxas(bytes: &[u8]) -> bool {
    Resources::parse(&String::from_utf8_lossy(bytes), "k").is_some()
}
