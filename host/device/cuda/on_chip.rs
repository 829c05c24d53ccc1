//! What a kernel needs set before a launch: its constant arrays, and leave to use shared memory past 48 KiB.

use std::collections::HashMap;
use std::ffi::CString;
use std::ptr;
use std::rc::Rc;

use cust::function::Function;
use cust::sys::{self, CUfunction_attribute};
use gpu_ptx::Kind;
use gpu_sim::Launch;

use super::status::Status;
use crate::{Fault, FaultKind, Limits, Result};

/// What the host has last put in each constant array, by its symbol.
pub type Constants = HashMap<String, Rc<[u8]>>;

/// One kernel's shared and constant memory.
pub struct OnChip {
    static_bytes: usize,
    /// The dynamic shared memory that the driver now allows it.
    dynamic_bytes: u32,
    /// Each kernel is a module, with its own copy of the constant arrays that it reads. This is what they hold.
    constants: Vec<(String, Option<Rc<[u8]>>)>,
}

impl OnChip {
    pub fn of(module: &gpu_ptx::Module, kernel: &str) -> Self {
        let variables = || module.items.iter().filter(|item| item.kind == Kind::Variable);
        let own = module.entry(kernel).map_or("", |entry| entry.text);
        let is_own = |name| gpu_ptx::words(own).any(|word| word == name);
        let arrays = variables().filter(|item| item.text.starts_with(".shared") && is_own(item.name));
        let sizes = arrays.filter_map(|item| item.text.split(['[', ']']).nth(1)?.parse::<usize>().ok());
        let static_bytes = sizes.map(|bytes| bytes.next_multiple_of(16)).sum();
        let constants = variables().filter(|item| item.text.contains(".const ")).map(|item| (item.name.into(), None));
        Self { static_bytes, dynamic_bytes: 0, constants: constants.collect() }
    }

    pub fn prepare(&mut self, function: &Function, launch: &Launch, limits: &Limits, wanted: &Constants) -> Result<()> {
        if let Some(what) = limits.shared_refusal(self.static_bytes, launch.shared_bytes) {
            return Err(Fault::new(FaultKind::BadLaunch, Some(launch.kernel), what, Vec::new()).into());
        }
        let total = self.static_bytes + launch.shared_bytes as usize;
        if total > Limits::STATIC_SHARED_BYTES as usize && launch.shared_bytes > self.dynamic_bytes {
            let attribute = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the function is loaded, and the driver checks the value.
            unsafe { sys::cuFuncSetAttribute(function.to_raw(), attribute, launch.shared_bytes as i32) }
                .or_fail("give a kernel more shared memory")?;
            self.dynamic_bytes = launch.shared_bytes;
        }
        for (symbol, held) in &mut self.constants {
            let is_new = |bytes: &&Rc<[u8]>| held.as_ref().is_none_or(|held| !Rc::ptr_eq(held, bytes));
            if let Some(bytes) = wanted.get(symbol).filter(is_new) {
                fill(function, symbol, bytes)?;
                *held = Some(Rc::clone(bytes));
            }
        }
        Ok(())
    }
}

/// The copy waits for the launches before it, which read the old values.
fn fill(function: &Function, symbol: &str, bytes: &[u8]) -> Result<()> {
    const ACTION: &str = "fill constant memory";
    let name = CString::new(symbol).expect("a word of PTX has no zero byte");
    let (mut module, mut address, mut len) = (ptr::null_mut(), 0, 0);
    // SAFETY: the driver writes only these three, and the copy is no longer than either of its ends.
    unsafe {
        sys::cuFuncGetModule(&mut module, function.to_raw()).or_fail(ACTION)?;
        sys::cuModuleGetGlobal_v2(&mut address, &mut len, module, name.as_ptr()).or_fail(ACTION)?;
        sys::cuMemcpyHtoD_v2(address, bytes.as_ptr().cast(), len.min(bytes.len())).or_fail(ACTION)
    }
}
