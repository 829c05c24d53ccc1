//! The libFuzzer target. `WARPLAB_FUZZ` names the parser; `WARPLAB_FUZZ_SEEDS` asks for every parser's seeds instead.

#![no_main]

mod allocator;
mod parsers;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, io, panic, process};

use warplab_exercises::engine::memory;

use crate::parsers::{PARSERS, Parser};

/// Far below libFuzzer's own limit, so that it reports just those allocations which did not ask `memory` first.
const FREE_MEMORY: u64 = 32 << 20;

static PARSER: LazyLock<&Parser> = LazyLock::new(|| {
    let name = env::var("WARPLAB_FUZZ").unwrap_or_default();
    PARSERS.iter().find(|parser| parser.name == name).expect("WARPLAB_FUZZ names a parser")
});

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| {
    (PARSER.accepts)(bytes);
});

fn start() {
    if let Some(folder) = env::var_os("WARPLAB_FUZZ_SEEDS") {
        write_seeds(folder.as_ref()).expect("the seeds' folder can be written");
        process::exit(0);
    }
    memory::limit_to(FREE_MEMORY);
    // libFuzzer aborts at any panic. But one in another crate's image decoder is caught, and becomes an error about
    // the file; if it is not caught, it still reaches libFuzzer. Cargo gives only our own files relative names.
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match panic.location() {
        Some(place) if Path::new(place.file()).is_absolute() && PARSER.catches_panics => eprintln!("{panic}"),
        _ => abort(panic),
    }));
}

/// A folder for each parser, with a file for each seed.
fn write_seeds(root: &Path) -> io::Result<()> {
    for parser in PARSERS {
        let folder = root.join(parser.name);
        fs::create_dir_all(&folder)?;
        for (number, seed) in (parser.seeds)().iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), seed)?;
        }
    }
    Ok(())
}
