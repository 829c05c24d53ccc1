//! A kernel that the driver compiles from a module which is not built in.

use std::cell::RefCell;

use gpu_sim::Launch;

use super::Gpu;
use super::kernel::Kernel;
use crate::backend::{Backend, Loaded};
use crate::inspect::{self, Catalog};
use crate::{Error, Result};

pub struct Compiled<'a> {
    gpu: &'a Gpu,
    kernel: RefCell<Kernel>,
    sizes: Vec<usize>,
}

impl<'a> Compiled<'a> {
    pub fn new(gpu: &'a Gpu, name: &str, ptx: &str, kernel: &'static str) -> Result<Self> {
        let catalog = Catalog::parse(name, ptx).map_err(|error| match error {
            inspect::Error::NotPtx { place, cause } => Error::Ptx { place, cause: cause.into() },
            other => Error::Ptx { place: name.into(), cause: other.to_string() },
        })?;
        let ptx = catalog.kernels().find(|known| known.name() == kernel).map(|known| known.ptx()).unwrap_or_default();
        let sizes =
            gpu_ptx::Module::parse(&ptx).entry(kernel).ok_or_else(|| Error::no_kernel(name, kernel))?.parameter_sizes();
        if ptx.contains('\0') {
            return Err(Error::Ptx { place: name.into(), cause: "it holds a zero byte, which PTX never does".into() });
        }
        gpu.enter()?;
        Ok(Self { gpu, kernel: Kernel::compile(kernel, &ptx)?.into(), sizes })
    }
}

impl Loaded for Compiled<'_> {
    fn parameter_sizes(&self) -> Vec<usize> {
        self.sizes.clone()
    }

    fn launch(&self, launch: Launch, parameters: &[Vec<u8>]) -> Result<()> {
        // SAFETY: only `LoadedKernel::launch` comes here. It has checked the sizes, and its caller vouches for the rest.
        unsafe { self.kernel.borrow_mut().start(self.gpu, launch, parameters) }
    }
}

impl Drop for Compiled<'_> {
    /// The module must not be unloaded while its kernel runs. A failure is reported by the next call that can.
    fn drop(&mut self) {
        let _ = self.gpu.synchronize();
    }
}
