//! Which files a module's PTX depends on, and their fingerprint.

use std::fs;
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_128;
use walkdir::WalkDir;

use crate::{Error, io_error};

/// The parts of this crate that decide what the PTX is: the flags, and the rewriting.
const RECIPE: [&str; 2] = [include_str!("compile.rs"), include_str!("finish.rs")];

/// Each `NAME` for which the crate's root says `gpu_module = "NAME"`.
pub fn module_names(folder: &Path) -> Result<Vec<String>, Error> {
    let mut names: Vec<_> = gates(&root(folder)?).map(str::to_owned).collect();
    names.sort();
    names.dedup();
    Ok(names)
}

/// The crate's root, without its comment lines.
fn root(folder: &Path) -> Result<String, Error> {
    let root = folder.join("src/lib.rs");
    let text = fs::read_to_string(&root).map_err(io_error(&root))?;
    Ok(text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"))
}

fn gates(code: &str) -> impl Iterator<Item = &str> {
    code.split("gpu_module = \"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0))
}

/// Each `mod` of the root that is gated for other PTX modules only.
fn left_out(root: &str, module: Option<&str>) -> Vec<String> {
    let for_others = |item: &&str| gates(item).next().is_some() && gates(item).all(|name| Some(name) != module);
    let items = root.split([';', '}']).filter(for_others);
    items.filter_map(|item| Some(item.rsplit_once("mod ")?.1.trim().to_owned())).collect()
}

/// A hash of the crate but for its other modules, of the `dependencies`, and of the recipe.
///
/// It leaves out the compiler's version, where the files lie, and their line ends, so that shipped PTX stays valid in
/// any checkout.
pub fn fingerprint(folder: &Path, module: Option<&str>, dependencies: &[PathBuf]) -> Result<u128, Error> {
    let others = left_out(&root(folder)?, module);
    let mut hash = XxHash3_128::new();
    let mut add = |bytes: &[u8]| {
        hash.write(&bytes.iter().copied().filter(|&byte| byte != b'\r').chain([0]).collect::<Vec<u8>>());
    };
    RECIPE.into_iter().chain(module).for_each(|text| add(text.as_bytes()));
    for (folder, skipped) in [(folder, &others[..])].into_iter().chain(dependencies.iter().map(|d| (&**d, &[][..]))) {
        for (name, path) in files(folder, skipped)? {
            add(name.as_bytes());
            add(&fs::read(&path).map_err(io_error(&path))?);
        }
    }
    Ok(hash.finish_128())
}

/// A crate's manifest and what is under `src`, by relative name, without the `skipped` modules and the files that
/// editors and file managers leave.
fn files(folder: &Path, skipped: &[String]) -> Result<Vec<(String, PathBuf)>, Error> {
    let wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let litter = name.starts_with(['.', '#']) || name.ends_with('~') || name == "Thumbs.db";
        !(litter || entry.depth() == 1 && skipped.iter().any(|module| name.trim_end_matches(".rs") == module))
    };
    let mut files = vec![("Cargo.toml".to_owned(), folder.join("Cargo.toml"))];
    for entry in WalkDir::new(folder.join("src")).follow_links(true).into_iter().filter_entry(wanted) {
        let path = entry.map_err(|error| io_error(folder)(error.into()))?.into_path();
        if path.is_file() {
            files.push((path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/"), path));
        }
    }
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fingerprint of module `a` of a small project, in a new folder, after writing `edits` over it.
    fn after(edits: &[(&str, &str)]) -> u128 {
        let project = tempfile::tempdir().unwrap();
        let root = "#[cfg(gpu_module = \"a\")]\nmod a;\n#[cfg(gpu_module = \"b\")]\nmod b;\n";
        let files =
            ["k/Cargo.toml", "k/src/a/mod.rs", "k/src/b.rs", "k/src/math.rs", "std/Cargo.toml", "std/src/lib.rs"];
        for (name, text) in files.map(|name| (name, "one\ntwo\n")).iter().chain(&[("k/src/lib.rs", root)]).chain(edits)
        {
            let path = project.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        fingerprint(&project.path().join("k"), Some("a"), &[project.path().join("std")]).unwrap()
    }

    #[test]
    fn any_edit_that_can_reach_a_module_changes_its_fingerprint() {
        for name in ["k/src/a/mod.rs", "k/src/a/new.rs", "k/src/math.rs", "k/Cargo.toml", "std/src/lib.rs"] {
            assert_ne!(after(&[(name, "edited")]), after(&[]), "{name}");
        }
    }

    #[test]
    fn a_mod_that_several_modules_share_counts_for_each_of_them() {
        let root = "#[cfg(any(gpu_module = \"a\", gpu_module = \"b\"))]\npub mod math;\nmod plain;";
        assert_eq!([Some("a"), Some("b"), Some("c")].map(|module| left_out(root, module)), [&[][..], &[], &["math"]]);
    }

    #[test]
    fn other_modules_line_ends_and_litter_leave_the_fingerprint_alone() {
        let edits = [("k/src/b.rs", "edited"), ("k/src/a/mod.rs", "one\r\ntwo\r\n"), ("k/src/a/.mod.rs.swp", "")];
        assert_eq!(after(&edits), after(&[]));
    }
}
