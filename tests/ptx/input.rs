//! PTX as people save it, and files that are not PTX.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use warplab::inspect::Catalog;

use super::SAMPLE;
use crate::support::command::{Folder, Ran};
use crate::support::seeded;

#[test]
fn encodings_and_line_ends_change_nothing() {
    let clean = Folder::with("a.ptx", SAMPLE).run("warplab ptx _Z7 --file a.ptx").succeeds().text();
    let windows = format!("\u{FEFF}{}", SAMPLE.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [windows.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        Ran::from(&mut Folder::new().command("warplab ptx _Z7 --file -"), &bytes).succeeds().prints(&clean);
    }
}

#[test]
fn a_file_that_is_no_whole_module_is_refused_with_the_cause() {
    let cut = |at| &SAMPLE.as_bytes()[..SAMPLE.find(at).unwrap()];
    for (bytes, cause) in [
        (&b""[..], "empty"),
        (b"__global__ void k() {}", "not PTX"),
        (b"\x7FELF\x02\x01", "compiled code"),
        (b"ab\x01\x02\x03cd", "binary data"),
        (cut("again:"), "a.ptx:14: what starts here never ends"),
        (cut(".visible"), "no kernel"),
    ] {
        Folder::with("a.ptx", bytes).run("warplab ptx --file a.ptx").exits(1).says(cause);
    }
}

#[test]
fn a_huge_file_is_refused() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("a.ptx")).unwrap().set_len(65 << 20).unwrap();
    folder.run("warplab ptx --file a.ptx").exits(1).says("more than 64 MiB");
}

#[test]
fn a_long_chain_of_branches_does_not_overflow_the_stack() {
    let chain: String = (0..100_000).map(|at| format!("L{at}: @%p bra L{};\n", at / 2)).collect();
    let catalog = Catalog::parse("chain", &format!(".version 6.3\n.entry k() {{\n{chain}ret;\n}}")).unwrap();
    assert_eq!(catalog.find("k").unwrap().stats().loops[0].instructions, 100_000);
}

#[test]
fn a_damaged_module_is_refused_or_gives_kernels_that_can_be_read_again() {
    let pieces = [
        "",
        "{",
        "}",
        "(",
        ")",
        ";",
        ":",
        "\"",
        "/*",
        "*/",
        "//",
        "\n",
        "\r",
        "é",
        "@",
        ".entry ",
        ".loc ",
        "again:",
        ".branchtargets ",
        "99999999999",
    ];
    let damage = prop::collection::vec((any::<Index>(), 0..12usize, select(pieces.to_vec())), 1..5);
    let outcome = seeded(3000).run(&damage, |damage| {
        let mut letters: Vec<_> = SAMPLE.chars().collect();
        for (at, length, piece) in damage {
            let at = at.index(letters.len());
            letters.splice(at..(at + length).min(letters.len()), piece.chars());
        }
        let text = String::from_iter(letters);
        // The parser is also given text that was never tidied.
        let raw = gpu_ptx::Module::parse(&text);
        prop_assert!(raw.loops().iter().all(|found| found.panic_paths.len() <= text.len()));
        let Ok(catalog) = Catalog::parse("damaged", &text) else { return Ok(()) };
        for kernel in catalog.kernels() {
            let (ptx, stats) = (kernel.ptx(), kernel.stats());
            prop_assert!(gpu_ptx::Module::parse(&ptx).entry(kernel.name()).is_some());
            prop_assert!(stats.loops.iter().map(|found| found.instructions).sum::<usize>() <= stats.instructions());
            prop_assert!(kernel.ptx_with_source().lines().count() <= ptx.lines().count());
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_projects_ptx_is_one_module_however_many_kernels_it_has() {
    let module = warplab::PTX.iter().find(|module| module.name == "heat").unwrap();
    let mut parsed = gpu_ptx::Module::parse(module.ptx);
    parsed.items.retain(|item| item.kind != gpu_ptx::Kind::Entry || item.name.starts_with("heat_textbook"));
    let ptx = Catalog::parse("two", &parsed.text()).unwrap().ptx_with_source();
    assert_eq!(ptx.matches(".version").count(), 1);
    let ran = Ran::from(&mut Folder::new().command("warplab ptx --file - --stats"), ptx.as_bytes()).succeeds();
    assert!(["heat_textbook_f32", "heat_textbook_f64"].iter().all(|name| ran.text().contains(name)));
}
