//! The list of all that a module's PTX was made from, and its fingerprint.
//!
//! The compiler says what it has read (`trace.rs`), and the list goes at the end of the PTX. A later build hashes the
//! same things again, and so needs no compiler to tell whether the PTX is stale. An edit that brings in a new input
//! must itself be in an old one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use twox_hash::XxHash3_128;
use walkdir::WalkDir;

use crate::paths::Roots;
use crate::{Error, io_error, manifest};

/// The parts of this crate that decide what the PTX is: the flags, and the rewriting.
const RECIPE: [&str; 2] = [include_str!("compile.rs"), include_str!("finish.rs")];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The manifest of the kernels' workspace, with the lock file beside it.
    Workspace,
    /// The manifest of a local package.
    Manifest,
    /// A local package that has features, and then those that were on.
    Features,
    /// A package from a registry or a repository, which the lock file pins.
    Locked,
    /// An environment variable.
    Variable,
    /// A file or a folder, which need not exist.
    File,
}

impl Kind {
    const ALL: [Self; 6] = [Self::Workspace, Self::Manifest, Self::Features, Self::Locked, Self::Variable, Self::File];

    fn comment(self) -> String {
        format!("// {self:?}: ")
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Inputs(pub BTreeSet<(Kind, String)>);

impl Inputs {
    /// Reads the list that [`Self::comments`] wrote.
    pub fn listed_in(ptx: &str) -> Self {
        let input = |line: &str| {
            let named = |kind: Kind| Some((kind, serde_json::from_str(line.strip_prefix(&kind.comment())?).ok()?));
            Kind::ALL.into_iter().find_map(named)
        };
        Self(ptx.lines().rev().take_while(|line| line.starts_with("//")).filter_map(input).collect())
    }

    /// The list as comments. Each name is a JSON string in ASCII, since `ptxas` takes nothing else.
    pub fn comments(&self) -> String {
        let ascii = |unit: u16| match u8::try_from(unit) {
            Ok(byte @ 0..0x7f) => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        let line = |(kind, name): &(Kind, String)| {
            let name: String = serde_json::Value::from(name.as_str()).to_string().encode_utf16().map(ascii).collect();
            format!("{}{name}\n", kind.comment())
        };
        format!("\n// The fingerprint covers these inputs.\n{}", self.0.iter().map(line).collect::<String>())
    }

    pub fn add(&mut self, kind: Kind, name: impl Into<String>) {
        self.0.insert((kind, name.into()));
    }

    pub fn names(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |input| input.0 == kind).map(|(_, name)| name.as_str())
    }

    /// Every file and folder that the fingerprint reads.
    pub fn paths(&self, roots: &Roots) -> Vec<PathBuf> {
        let of = |kind| self.names(kind).map(|name| roots.path(name));
        let parents = of(Kind::Manifest).filter_map(|path| manifest::parent(&path));
        let locks = of(Kind::Workspace).map(|path| path.with_file_name("Cargo.lock"));
        [Kind::Workspace, Kind::Manifest, Kind::File].into_iter().flat_map(of).chain(parents).chain(locks).collect()
    }

    /// A hash of the inputs as they are now, and of the recipe.
    ///
    /// So that shipped PTX stays valid in any checkout, it leaves out the compiler's version, where the checkout lies,
    /// the line ends of Rust source, and whatever the manifests and the lock file say about other packages.
    pub fn fingerprint(&self, roots: &Roots, module: &str) -> Result<u128, Error> {
        let mut hash = Hash(XxHash3_128::new());
        RECIPE.into_iter().chain([module]).for_each(|text| hash.add(text.replace("\r\n", "\n")));
        let mut lock = manifest::Settings::new();
        for (kind, name) in &self.0 {
            hash.add(kind.comment() + name);
            match kind {
                Kind::Workspace => {
                    hash.settings(manifest::workspace(&roots.path(name))?);
                    lock = manifest::read(&roots.path(name).with_file_name("Cargo.lock"))?;
                }
                Kind::Manifest => hash.settings(manifest::package(&roots.path(name))?),
                Kind::Features => {}
                Kind::Locked => manifest::locked(&lock, name).into_iter().for_each(|package| hash.add(package)),
                Kind::Variable => env::var_os(name).into_iter().for_each(|value| hash.add(value.as_encoded_bytes())),
                Kind::File => hash.files(&roots.path(name))?,
            }
        }
        Ok(hash.0.finish_128())
    }
}

struct Hash(XxHash3_128);

impl Hash {
    fn add(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.write(&(bytes.as_ref().len() as u64).to_le_bytes());
        self.0.write(bytes.as_ref());
    }

    fn settings(&mut self, settings: manifest::Settings) {
        settings.into_iter().for_each(|(key, value)| self.add(format!("{}={value}", key.join("."))));
    }

    /// A file, or the files in a folder but for what builds, editors and file managers leave there.
    fn files(&mut self, root: &Path) -> Result<(), Error> {
        if !root.exists() {
            return Ok(());
        }
        let wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let litter = name.starts_with(['.', '#']) || name.ends_with('~') || name == "Thumbs.db";
            let built = ["target", "ptx"].contains(&&*name) && entry.path().with_file_name("Cargo.toml").exists();
            entry.depth() == 0 || !(litter || built)
        };
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(wanted) {
            let path = entry.map_err(|error| io_error(root)(error.into()))?.into_path();
            if path.is_file() {
                self.add(path.strip_prefix(root).unwrap_or(&path).to_string_lossy().replace('\\', "/"));
                let bytes = fs::read(&path).map_err(io_error(&path))?;
                match str::from_utf8(&bytes) {
                    Ok(text) if path.extension() == Some("rs".as_ref()) => self.add(text.replace("\r\n", "\n")),
                    _ => self.add(&bytes),
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROJECT: [(&str, &str); 6] = [
        ("Cargo.toml", "[workspace.dependencies]\nused = '1'\nunused = '1'\n[patch.crates-io]\nused.path = 'here'\n"),
        ("Cargo.lock", "[[package]]\nname = 'other'\nversion = '2.0'\n[[package]]\nname = 'used'\nversion = '1.0'\n"),
        ("k/Cargo.toml", "[package]\nedition = '2024'\n[dependencies]\nused.workspace = true\n"),
        ("k/src/lib.rs", "one\ntwo\n"),
        ("data/table", "one\ntwo\n"),
        ("kit/std.rs", "one\ntwo\n"),
    ];

    fn inputs() -> Inputs {
        let files = ["src/lib.rs", "build.rs", "../data", "$KIT/std.rs"].map(|name| (Kind::File, name));
        let others = [(Kind::Workspace, "../Cargo.toml"), (Kind::Manifest, "Cargo.toml"), (Kind::Locked, "used")];
        Inputs(files.into_iter().chain(others).map(|(kind, name)| (kind, name.to_owned())).collect())
    }

    /// The fingerprint of the project, in a new folder, after `old` has become `new` in a `file` that may be new too.
    fn after((file, old, new): (&str, &str, &str)) -> u128 {
        let project = tempfile::tempdir().unwrap();
        let text = PROJECT.iter().find(|(name, _)| *name == file).map_or("", |(_, text)| text);
        assert!(text.contains(old), "{file} has no {old}");
        for (name, text) in PROJECT.into_iter().chain([(file, &*text.replace(old, new))]) {
            let path = project.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        inputs()
            .fingerprint(&Roots { kernels: project.path().join("k"), kit: project.path().join("kit") }, "a")
            .unwrap()
    }

    #[test]
    fn any_edit_that_can_reach_the_ptx_changes_the_fingerprint() {
        for edit in [
            ("k/src/lib.rs", "one", "1"),
            ("kit/std.rs", "one", "1"),
            ("k/build.rs", "", ""),
            ("data/new", "", ""),
            ("data/table", "\n", "\r\n"),
            ("k/Cargo.toml", "2024", "2021"),
            ("Cargo.toml", "\nused = '1'", "\nused = { version = '1', features = ['fast'] }"),
            ("Cargo.toml", "here", "there"),
            ("Cargo.lock", "1.0", "1.1"),
        ] {
            assert_ne!(after(edit), after(("unread", "", "")), "{edit:?}");
        }
    }

    #[test]
    fn other_packages_line_ends_and_litter_leave_the_fingerprint_alone() {
        for edit in [
            ("k/src/lib.rs", "\n", "\r\n"),
            ("k/src/unread.rs", "", ""),
            ("data/.table.swp", "", ""),
            ("k/Cargo.toml", "\n", " # A remark.\r\n"),
            ("Cargo.toml", "unused = '1'", "unused = '2'"),
            ("Cargo.lock", "'2.0'", "'2.1'\n[[package]]\nname = 'third'"),
        ] {
            assert_eq!(after(edit), after(("unread", "", "")), "{edit:?}");
        }
    }

    #[test]
    fn any_name_survives_as_a_comment_in_ascii() {
        let mut inputs = inputs();
        inputs.add(Kind::File, "a \"b\"\n\\ é 🦀.rs");
        assert!(inputs.comments().is_ascii());
        assert_eq!(Inputs::listed_in(&format!(".version 6.3\n{}", inputs.comments()).replace('\n', "\r\n")), inputs);
    }
}
