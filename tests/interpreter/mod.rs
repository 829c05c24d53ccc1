//! The interpreter of PTX, and `warplab run`.
//!
//! Every test of `test_on!` that runs on the simulator also has a twin that runs the PTX. Here is what only the
//! interpreter does.

mod command;
mod cuda;
mod forms;
mod instructions;
mod language;
mod limits;
mod operands;
mod shipped;

use warplab::device::{Buffer, Device, Error, Fault, Parameter, Result, Shape};

/// A module whose kernel `k` has `body`, which starts on line 6. `functions` stand on the line before the kernel.
///
/// The register `thread` has the thread's number, `all` the address of a buffer, and `own` that of the thread's word.
fn module(functions: &str, body: &str) -> String {
    format!(
        ".version 6.3\n.target sm_75\n.address_size 64\n{functions}\n\
         .visible .entry k(.param .u64 buffer) {{ .reg .pred p<4>; .reg .b32 r<8>, thread; .reg .b64 rd<8>, all, own; \
         mov.u32 thread, %tid.x; ld.param.u64 all, [buffer]; mad.wide.u32 own, thread, 4, all;\n{body}\n}}\n"
    )
}

/// Runs the kernel of [`module`] in one block, on a buffer of zeros, and returns the buffer.
fn run(device: &Device, threads: u32, ptx: &str) -> Result<Vec<u32>> {
    let buffer = Buffer::<u8>::zeroed(device, 4 * threads as usize)?;
    // SAFETY: the interpreter checks every access, and a GPU is given only kernels that have passed there.
    unsafe { device.load("k.ptx", ptx, "k")?.launch(Shape::new([1], [threads]), &[Parameter::Pointer(&buffer)])? };
    Ok(bytemuck::pod_collect_to_vec(&buffer.to_vec()?))
}

#[track_caller]
fn fault<T>(outcome: Result<T>) -> Fault {
    match outcome {
        Err(Error::Fault(fault)) => *fault,
        Err(other) => panic!("expected a fault, not: {other}"),
        Ok(_) => panic!("expected a fault, but there was none"),
    }
}
