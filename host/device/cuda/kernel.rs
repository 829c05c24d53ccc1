//! One kernel, compiled by the driver.

use std::env;
use std::ffi::c_void;

use cust::memory::CopyDestination;
use cust::module::ModuleJitOption;
use cust::stream::Stream;
use gpu_sim::Launch;
use gpu_std::call::Call;

use super::status::Status;
use crate::device::{Error, Module, Result};

pub struct Kernel {
    module: cust::module::Module,
    /// Whether it ever asks where in the grid its block is.
    reads_part: bool,
    /// What the module's `launch_part` holds.
    part: [u32; 2],
}

impl Kernel {
    /// Hands the driver the PTX of this kernel alone: compiling a whole module can take a second.
    pub fn load(call: &Call, modules: &[Module]) -> Result<Self> {
        let kernel = call.name();
        let ptx = modules.iter().find_map(|module| module.kernel_ptx(kernel));
        let ptx = ptx.ok_or(Error::NoPtx { kernel, problem: "has no PTX" })?;
        let sizes: Vec<_> = call.arguments().parameters().iter().map(Vec::len).collect();
        if gpu_ptx::Module::parse(&ptx).entry(kernel).is_none_or(|entry| entry.parameter_sizes() != sizes) {
            return Err(Error::NoPtx { kernel, problem: "has other parameters in its PTX" });
        }
        // Line numbers are for NVIDIA's sanitizer and profiler.
        let options = Vec::from_iter(env::var_os("WARPLAB_LINE_INFO").map(|_| ModuleJitOption::GenerateLineInfo(true)));
        let module = cust::module::Module::from_ptx(&ptx, &options).or_fail(&format!("compile kernel {kernel}"))?;
        Ok(Self { module, reads_part: ptx.contains("launch_part"), part: [0; 2] })
    }

    pub fn launch(&mut self, launch: Launch, call: &Call, stream: &Stream) -> Result<()> {
        let action = format!("launch kernel {}", launch.kernel);
        let part = launch.part_of.unwrap_or_default();
        if self.reads_part && self.part != part {
            // The copy waits for the launches before it, which read the old value.
            let mut symbol = self.module.get_global::<[u32; 2]>(c"launch_part").or_fail(&action)?;
            symbol.copy_from(&part).or_fail(&action)?;
            self.part = part;
        }
        let function = self.module.get_function(launch.kernel).or_fail(&action)?;
        let parameters: Vec<_> =
            call.arguments().parameters().iter().map(|bytes| bytes.as_ptr() as *mut c_void).collect();
        let ([gx, gy, gz], [bx, by, bz]) = (launch.grid, launch.block);
        // SAFETY: `#[kernel]` made the entry and the call from one signature, `load` compared their sizes, and the
        // views in the call are of live buffers on this device.
        unsafe { stream.launch(&function, (gx, gy, gz), (bx, by, bz), launch.shared_bytes, &parameters) }
            .or_fail(&action)
    }
}
