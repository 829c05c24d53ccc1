//! One kernel, and the views of it.

use gpu_ptx::{Item, Kind, Module};

use super::catalog::Unit;
use super::{Architecture, Assembly, Result, Stats};

/// A kernel in a [`Catalog`](super::Catalog).
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    pub(super) unit: &'a Unit,
    pub(super) name: &'a str,
}

impl<'a> Kernel<'a> {
    /// The name of its entry.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The name of its module.
    pub fn module(&self) -> &'a str {
        &self.unit.name
    }

    /// The first sentence of its doc comment.
    pub fn summary(&self) -> Option<&'a str> {
        self.unit.sources.summary(self.name)
    }

    /// The architecture that its PTX was written for. It runs on later ones too.
    pub fn target(&self) -> Option<Architecture> {
        Module::parse(&self.unit.ptx).target()?.parse().ok()
    }

    /// Its PTX with all that it needs: a module that assembles on its own.
    pub fn ptx(&self) -> String {
        self.extract().text()
    }

    /// The same module, with each source line as a comment above the instructions that came from it.
    pub fn ptx_with_source(&self) -> String {
        self.unit.with_source(&self.extract())
    }

    /// Why source lines cannot be shown, if none can.
    pub fn missing_source(&self) -> Option<String> {
        let files = self.extract().files();
        match files.values().next() {
            None => Some("the PTX names no source lines; compile it with line information (nvcc -lineinfo)".into()),
            Some(_) if files.values().any(|file| self.unit.sources.has(file)) => None,
            Some(file) => Some(format!("{file} cannot be read, so only its line numbers are shown")),
        }
    }

    /// What its PTX alone tells. The kernels that it launches are not counted.
    pub fn stats(&self) -> Stats {
        let mut module = self.extract();
        module.items.retain(|item| item.kind != Kind::Entry || item.name == self.name);
        Stats::new(self.name, &module.extract(self.name).unwrap_or(module))
    }

    /// Runs `ptxas` on it.
    pub fn assemble(&self, architecture: Architecture) -> Result<Assembly<'a>> {
        Assembly::new(*self, architecture)
    }

    fn extract(&self) -> Module<'a> {
        let mut items = Module::parse(&self.unit.ptx).extract(self.name).map_or_else(Vec::new, |module| module.items);
        // A debugger's tables mention every function of the module, so they cannot go with one kernel.
        let starts = |item: &Item, directive| item.kind == Kind::Other && item.text.trim_start().starts_with(directive);
        items.retain(|item| {
            !starts(item, ".section") || item.text.contains(".debug_str") && !item.text.contains(".debug_info")
        });
        for item in items.iter_mut().filter(|item| starts(item, ".target")) {
            item.text = item.text.split_once(", debug").map_or(item.text, |(target, _)| target);
        }
        Module { items }
    }
}
