//! Kernels that are loaded from PTX text while the program runs, and launched with untyped parameters.

use std::panic::Location;

use gpu_sim::{Launch, front};

use crate::backend::{Loaded, Rows};
use crate::{Buffer, Device, Fault, FaultKind, Result, Shape};

/// One parameter of a PTX entry.
#[derive(Clone)]
pub enum Parameter<'a> {
    /// A number or a struct, as its bytes.
    Value(Vec<u8>),
    /// The address of a buffer.
    Pointer(&'a Buffer<u8>),
}

/// A kernel from any compiler, with a copy of its module's variables.
pub struct LoadedKernel<'a> {
    device: &'a Device,
    name: &'static str,
    loaded: Box<dyn Loaded + 'a>,
}

impl Device {
    /// Loads `kernel` from the module `ptx`, which errors and reports call `name`. The simulator of Rust cannot.
    ///
    /// ```
    /// use warplab::device::{Buffer, Device, Parameter, Shape};
    ///
    /// let ptx = ".version 6.3\n.target sm_75\n.address_size 64\n.entry seven(.param .u64 to) {
    ///     .reg .u64 to_address;  ld.param.u64 to_address, [to];  st.u8 [to_address], 7;
    /// }";
    /// let device = Device::ptx(&[]);
    /// let (kernel, byte) = (device.load("seven.ptx", ptx, "seven")?, Buffer::uninitialized(&device, 1)?);
    /// // SAFETY: the interpreter checks every access.
    /// unsafe { kernel.launch(Shape::new([1], [1]), &[Parameter::Pointer(&byte)])? };
    /// assert_eq!(byte.to_vec()?, [7]);
    /// # Ok::<(), warplab::device::Error>(())
    /// ```
    pub fn load(&self, name: &str, ptx: &str, kernel: &str) -> Result<LoadedKernel<'_>> {
        let kernel = front::intern(kernel);
        Ok(LoadedKernel { device: self, name: kernel, loaded: self.shared.backend.load(name, ptx, kernel)? })
    }
}

impl LoadedKernel<'_> {
    /// The size in bytes of each parameter.
    pub fn parameter_sizes(&self) -> Vec<usize> {
        self.loaded.parameter_sizes()
    }

    /// Starts the kernel.
    ///
    /// # Safety
    /// On a GPU it must keep within its buffers, since nothing checks that. [`Device::ptx`] runs anything safely.
    pub unsafe fn launch(&self, Shape { grid, block, shared_bytes }: Shape, parameters: &[Parameter]) -> Result<()> {
        let launch = Launch { kernel: self.name, grid, block, shared_bytes, part_of: None };
        let bytes = |parameter: &Parameter| match parameter {
            Parameter::Value(bytes) => bytes.clone(),
            Parameter::Pointer(buffer) => buffer.address.to_le_bytes().into(),
        };
        let is_foreign =
            |it: &Parameter| matches!(it, Parameter::Pointer(buffer) if buffer.device.id() != self.device.id());
        let (packed, sizes): (Vec<_>, _) = (parameters.iter().map(bytes).collect(), self.parameter_sizes());
        let refusal = if parameters.iter().any(is_foreign) {
            Some("one of its buffers lies on another device".to_owned())
        } else if !packed.iter().map(Vec::len).eq(sizes.iter().copied()) {
            Some(format!(
                "its parameters have {sizes:?} bytes, not {:?}",
                packed.iter().map(Vec::len).collect::<Vec<_>>()
            ))
        } else {
            self.device.info().limits.refusal(&launch)
        };
        match refusal {
            Some(what) => Err(Fault::new(FaultKind::BadLaunch, Some(self.name), what, Vec::new()).into()),
            None => self.loaded.launch(launch, &packed),
        }
    }
}

impl Buffer<u8> {
    /// Fills `to` with the first `bytes` of each row, where rows start `pitch` bytes apart.
    ///
    /// # Panics
    /// If the buffer has too few rows.
    #[doc(hidden)]
    #[track_caller]
    pub fn download_rows(&self, to: &mut [u8], bytes: usize, pitch: usize) -> Result<()> {
        if to.is_empty() {
            return Ok(());
        }
        let is_whole = bytes <= pitch && to.len().is_multiple_of(bytes);
        assert!(is_whole && (to.len() / bytes).checked_mul(pitch).is_some_and(|end| end <= self.len()), "no such rows");
        self.device.shared.backend.download(Rows { address: self.address, bytes, pitch }, to, Location::caller())
    }
}
