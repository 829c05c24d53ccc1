//! The licences of what the programs link.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::Result;
use crate::shell::{self, cargo, run};

const INTRODUCTION: &str = "\
warplab's programs contain the work below. Where a licence is offered as one of several, any one of them will do.

- Rust's standard library, by The Rust Project Developers: MIT OR Apache-2.0.
- Glyphs of Noto Sans Mono, through the crate noto-sans-mono-bitmap: the SIL Open Font License, at the end.
- This software is based in part on the work of the Independent JPEG Group, through the crate jpeg-encoder.

A crate that is published without its licence's text is listed with the authors that it names. LICENSE-APACHE and
LICENSE-MIT, beside this file, have the terms of those two.
";

/// The font's crate carries only the licence of its code.
const FONT_LICENCE: &str = include_str!("noto-licence.txt");

/// How the names of a crate's legal files start.
const LEGAL: [&str; 6] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE"];

/// A list of the crates, and then each distinct text once, under the crates that carry it.
pub fn collect(root: &Path) -> Result<String> {
    // `metadata` knows where a crate lies, and `tree` which crates one package really links.
    let tree = ["tree", "--locked", "--package=warplab", "--edges=normal,no-proc-macro", "--prefix=none"];
    let tree = run(cargo(root).args(tree))?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let metadata =
        run(cargo(root).args(["metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;

    let (mut list, mut texts) = (String::new(), BTreeMap::<String, Vec<String>>::new());
    for package in metadata["packages"].as_array().ok_or("cargo metadata lists no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        // `tree` writes a path after the name of one of our own crates.
        if !linked.contains(name.as_str()) {
            continue;
        }
        let found = legal_texts(&Path::new(field("manifest_path")).with_file_name(""))?;
        if found.is_empty() && field("license").is_empty() {
            return Err(format!("{name} states no licence, so it cannot be shipped").into());
        }
        list += format!("{name}: {}  {}", field("license"), field("repository")).trim_end();
        let authors: Vec<_> = package["authors"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        if found.is_empty() && !authors.is_empty() {
            list += &format!("\n    by {}", authors.join(", "));
        }
        list.push('\n');
        found.into_iter().for_each(|text| texts.entry(text).or_default().push(name.clone()));
    }

    let rule = "=".repeat(80);
    let mut sections: Vec<_> = texts.iter().map(|(text, names)| (names.join("\n"), text.as_str())).collect();
    sections.sort();
    sections.push(("Noto Sans Mono".into(), FONT_LICENCE.trim_end()));
    let sections: String =
        sections.iter().map(|(names, text)| format!("\n{rule}\n{names}\n{rule}\n\n{text}\n")).collect();
    Ok(format!("{INTRODUCTION}\n{list}{sections}"))
}

/// The legal files at the top of a crate, or in a folder with such a name.
fn legal_texts(folder: &Path) -> Result<BTreeSet<String>> {
    let legal = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_uppercase();
        entry.depth() != 1 || LEGAL.iter().any(|start| name.starts_with(start))
    };
    let mut texts = BTreeSet::new();
    for entry in WalkDir::new(folder).into_iter().filter_entry(legal) {
        let path = entry?.into_path();
        if path.is_file() {
            texts.insert(shell::read_text(&path)?.replace("\r\n", "\n").trim_end().to_owned());
        }
    }
    Ok(texts)
}
