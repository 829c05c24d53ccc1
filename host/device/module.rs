//! PTX that is built into the program.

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
        self.kernels.contains(&kernel).then(|| Some(gpu_ptx::Module::parse(self.ptx).extract(kernel)?.text()))?
    }
}
