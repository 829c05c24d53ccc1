//! One kernel, compiled by the driver.

use std::env;
use std::ffi::c_void;

use cust::memory::CopyDestination;
use cust::module::ModuleJitOption;
use gpu_sim::Launch;
use gpu_std::call::Call;

use super::on_chip::OnChip;
use super::status::Status;
use super::{Gpu, runtime};
use crate::signature::Signature;
use crate::{Error, Fault, FaultKind, Limits, Module, Result};

pub struct Kernel {
    module: cust::module::Module,
    signature: Signature,
    /// Whether it ever asks where in the grid its block is.
    reads_part: bool,
    /// Whether it launches kernels.
    launches: bool,
    /// Whether it does that or uses the heap.
    uses_reserve: bool,
    /// What the module's `launch_part` holds.
    part: [u32; 2],
    on_chip: OnChip,
}

impl Kernel {
    /// Hands the driver the PTX of this kernel and its children alone: compiling a whole module can take a second.
    pub fn load(kernel: &'static str, modules: &[Module]) -> Result<Self> {
        let ptx = modules.iter().find_map(|module| module.kernel_ptx(kernel));
        Self::compile(kernel, &ptx.ok_or(Error::NoPtx { kernel, problem: "has no PTX" })?)
    }

    pub fn compile(kernel: &'static str, ptx: &str) -> Result<Self> {
        let parsed = gpu_ptx::Module::parse(ptx);
        let signature = Signature::of(parsed.entry(kernel).ok_or(Error::NoPtx { kernel, problem: "has no PTX" })?);
        let launches = parsed.needs_device_runtime();
        let uses_reserve = launches || parsed.imports().any(|name| ["malloc", "free"].contains(&name));
        let _turn = uses_reserve.then(runtime::take_turn);
        // Line numbers are for NVIDIA's sanitizer and profiler.
        let line_info = env::var_os("WARPLAB_LINE_INFO").is_some();
        let module = if launches {
            cust::module::Module::from_cubin(runtime::link(kernel, ptx, line_info)?, &[])
        } else {
            cust::module::Module::from_ptx(ptx, line_info.then_some(ModuleJitOption::GenerateLineInfo(true)).as_slice())
        };
        let module = module.or_fail(&format!("compile kernel {kernel}"))?;
        Ok(Self {
            module,
            signature,
            reads_part: ptx.contains("launch_part"),
            launches,
            uses_reserve,
            part: [0; 2],
            on_chip: OnChip::of(&parsed, kernel),
        })
    }

    pub fn launch(&mut self, gpu: &Gpu, launch: Launch, call: &Call) -> Result<()> {
        self.signature.check(call)?;
        // SAFETY: the entry and the call have one signature, and the views in the call are of live buffers on this device.
        unsafe { self.start(gpu, launch, call.arguments().parameters()) }
    }

    /// # Safety
    /// `parameters` must be the entry's, and the kernel keep within the buffers that they point to.
    pub unsafe fn start(&mut self, gpu: &Gpu, launch: Launch, parameters: &[Vec<u8>]) -> Result<()> {
        let stream = gpu.stream(gpu.queues.selected.get())?;
        let action = format!("launch kernel {}", launch.kernel);
        if self.launches && launch.part_of.is_some() {
            return Err(
                Fault::new(FaultKind::BadLaunch, Some(launch.kernel), Limits::SPLIT_PARENT.into(), Vec::new()).into()
            );
        }
        let turn = self.uses_reserve.then(runtime::take_turn);
        let part = launch.part_of.unwrap_or_default();
        if self.reads_part && self.part != part {
            // The copy waits for the launches before it, which read the old value.
            let mut symbol = self.module.get_global::<[u32; 2]>(c"launch_part").or_fail(&action)?;
            symbol.copy_from(&part).or_fail(&action)?;
            self.part = part;
        }
        let function = self.module.get_function(launch.kernel).or_fail(&action)?;
        self.on_chip.prepare(&function, &launch, &gpu.info.limits, &gpu.constants.borrow())?;
        let parameters: Vec<_> = parameters.iter().map(|bytes| bytes.as_ptr() as *mut c_void).collect();
        let ([gx, gy, gz], [bx, by, bz]) = (launch.grid, launch.block);
        // SAFETY: the caller's promise.
        unsafe { stream.launch(&function, (gx, gy, gz), (bx, by, bz), launch.shared_bytes, &parameters) }
            .or_fail(&action)?;
        // The turn lasts until the kernel and its children have ended.
        if turn.is_some() { stream.synchronize().or_fail("finish a kernel") } else { Ok(()) }
    }
}
