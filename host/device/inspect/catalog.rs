//! The kernels of some modules, by name.

use std::borrow::Cow;
use std::path::Path;

use super::source::Sources;
use super::{Error, Kernel, Result};
use crate::{Module, Profile};

/// The most names that an error suggests.
const SUGGESTIONS: usize = 12;

/// One module of PTX.
pub(super) struct Unit {
    pub name: String,
    pub ptx: Cow<'static, str>,
    pub kernels: Vec<String>,
    pub sources: Sources,
}

impl Unit {
    /// `module`, which is all or part of this one, with source lines in place of its `.loc` lines.
    pub(super) fn with_source(&self, module: &gpu_ptx::Module) -> String {
        let files = module.files();
        self.interleave(&module.text(), |line| {
            let place = gpu_ptx::Place::parse(line)?;
            Some((files.get(&place.file).copied().unwrap_or("?"), place.line))
        })
    }

    /// Replaces each line of `listing` in which `place` finds a file and a line with that line of source.
    pub(super) fn interleave<'t>(&self, listing: &'t str, place: impl Fn(&'t str) -> Option<(&'t str, u32)>) -> String {
        let (mut text, mut last) = (String::new(), None);
        for line in listing.lines() {
            match place(line) {
                None => text.extend([line, "\n"]),
                Some((file, number)) if number > 0 && last.replace((file, number)) != Some((file, number)) => {
                    text.extend([&self.sources.comment(file, number), "\n"]);
                }
                Some(_) => {}
            }
        }
        text
    }
}

/// The kernels of some modules.
pub struct Catalog {
    units: Vec<Unit>,
}

impl Catalog {
    /// The kernels that are built into a program.
    pub fn new(modules: &[Module]) -> Self {
        let unit = |module: &Module| Unit {
            name: module.name.into(),
            ptx: module.ptx.into(),
            kernels: module.kernels.iter().map(|&kernel| kernel.into()).collect(),
            sources: Sources::new(module.sources.iter().copied()),
        };
        Self { units: modules.iter().map(unit).collect() }
    }

    /// The kernels in `text`, which any compiler may have written. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let refusal = |cause| Error::NotPtx { place: name.into(), cause };
        if !text.contains(".version") {
            return Err(refusal("this is not PTX, which starts with a `.version` line; `nvcc -ptx` writes it"));
        }
        let ptx = gpu_ptx::tidy(text)
            .map_err(|flaw| Error::NotPtx { place: format!("{name}:{}", flaw.line), cause: flaw.cause })?;
        let kernels: Vec<_> = gpu_ptx::Module::parse(&ptx).entries().map(|entry| entry.name.to_owned()).collect();
        if kernels.is_empty() {
            return Err(refusal("this module has no kernel (no `.entry` with a body)"));
        }
        Ok(Self { units: vec![Unit { name: name.into(), ptx: ptx.into(), kernels, sources: Sources::default() }] })
    }

    /// Reads the source files that the PTX names, where they exist. A relative name is tried from the current folder,
    /// then from each folder above `ptx_file`.
    pub fn read_sources(&mut self, ptx_file: &Path) {
        for unit in &mut self.units {
            unit.sources = Sources::read(gpu_ptx::Module::parse(&unit.ptx).files().into_values(), ptx_file);
        }
    }

    /// Like [`profile_table`](super::profile_table), with the code of the sources that have been read.
    pub fn profile_table(&self, profile: &Profile) -> String {
        super::profile::table(profile, &|line| {
            self.units.iter().find_map(|unit| unit.sources.line(line.file, line.line))
        })
    }

    /// Every kernel, module by module.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel<'_>> {
        self.units.iter().flat_map(|unit| unit.kernels.iter().map(move |name| Kernel { unit, name }))
    }

    /// The PTX of all kernels, with each source line as a comment above its instructions. A project has one module, so
    /// that is a module too; several are given one after the other.
    pub fn ptx_with_source(&self) -> String {
        self.units.iter().map(|unit| unit.with_source(&gpu_ptx::Module::parse(&unit.ptx))).collect()
    }

    /// The kernel called `name`, or the only one whose name starts so.
    pub fn find(&self, name: &str) -> Result<Kernel<'_>> {
        let starting: Vec<_> = self.kernels().filter(|kernel| kernel.name.starts_with(name)).collect();
        let similar = match (starting.iter().find(|kernel| kernel.name == name), &starting[..]) {
            (Some(&kernel), _) | (None, &[kernel]) => return Ok(kernel),
            (None, []) => self.near_misses(name),
            (None, _) => starting,
        };
        let similar = similar.iter().take(SUGGESTIONS).map(|kernel| kernel.name.to_owned()).collect();
        Err(Error::NoKernel { name: name.into(), similar })
    }

    /// The kernels that hold `name`, as a mangled name does, or else those that the fewest edits lead to.
    fn near_misses(&self, name: &str) -> Vec<Kernel<'_>> {
        // Comparing takes the product of the lengths.
        let name: String = name.to_lowercase().chars().take(64).collect();
        let length = name.chars().count();
        let edits = |kernel: &Kernel| {
            let known = kernel.name.to_lowercase();
            let to_start = |length| strsim::osa_distance(&name, known.get(..length).unwrap_or(&known));
            if known.contains(&name) { 0 } else { to_start(length).min(to_start(length + 1)) }
        };
        let scored: Vec<_> = self.kernels().map(|kernel| (edits(&kernel), kernel)).collect();
        let fewest = scored.iter().map(|&(edits, _)| edits).min().unwrap_or(0).min(length / 3);
        scored.into_iter().filter_map(|(edits, kernel)| (edits == fewest).then_some(kernel)).collect()
    }
}
