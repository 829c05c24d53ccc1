//! PTX that is built into the program.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// The modules that have been parsed, by the place and the length of their text. A large one takes milliseconds.
static PARSED: Mutex<BTreeMap<(usize, usize), gpu_ptx::Module<'static>>> = Mutex::new(BTreeMap::new());

/// One PTX file, as `gpu-build` embeds it.
#[derive(Clone, Copy, Debug)]
pub struct Module {
    /// Its name, without `.ptx`.
    pub name: &'static str,
    /// Its text.
    pub ptx: &'static str,
    /// The names of its entries.
    pub kernels: &'static [&'static str],
    /// The name and text of each Rust file that its `.file` lines mention.
    pub sources: &'static [(&'static str, &'static str)],
}

impl Module {
    /// The PTX of one kernel and what it calls, if this module has the kernel. It is what the driver is given.
    pub fn kernel_ptx(&self, kernel: &str) -> Option<String> {
        if !self.kernels.contains(&kernel) {
            return None;
        }
        let mut parsed = PARSED.lock().unwrap_or_else(PoisonError::into_inner);
        let module = parsed.entry((self.ptx.as_ptr().addr(), self.ptx.len()));
        Some(module.or_insert_with(|| gpu_ptx::Module::parse(self.ptx)).extract(kernel)?.text())
    }
}
