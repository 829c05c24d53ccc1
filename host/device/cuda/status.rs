//! Turns the driver's failures into errors that say what to do.

use cust::error::CudaResult;
use cust::sys::CUresult;

use super::driver;
use crate::{Error, Result};

pub const OUT_OF_MEMORY: i32 = 2;
const STUB_LIBRARY: i32 = 34;
const INSUFFICIENT_DRIVER: i32 = 35;
const UNSUPPORTED_PTX_VERSION: i32 = 222;

/// The answer of a call into cust or `cust::sys`.
pub trait Status<T> {
    /// The value, or the error for having failed to do `action`.
    fn or_fail(self, action: &str) -> Result<T>;
}

impl<T> Status<T> for CudaResult<T> {
    fn or_fail(self, action: &str) -> Result<T> {
        self.map_err(|_| failure(action))
    }
}

impl Status<()> for CUresult {
    fn or_fail(self, action: &str) -> Result<()> {
        if self == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(failure(action)) }
    }
}

fn failure(action: &str) -> Error {
    let code = driver::last_failure();
    let advice = match code {
        driver::NO_DEVICE => return Error::NoGpu,
        STUB_LIBRARY => return Error::NoDriver { cause: "the library is only the CUDA toolkit's stub".into() },
        INSUFFICIENT_DRIVER | driver::NEEDS_NEWER_DRIVER => {
            return Error::OldDriver { cause: format!("it cannot {action}") };
        }
        UNSUPPORTED_PTX_VERSION => "; that code is newer than the driver, so update the driver",
        OUT_OF_MEMORY | 46 => "; `nvidia-smi` shows what else is using the GPU",
        700 | 714..=719 => "; the same run on the simulator names the line at fault",
        701 => "; use smaller blocks, or give the kernel `max_threads`",
        702 => "; the desktop's watchdog ended a long launch",
        803 | 804 => "; the driver's library and kernel module differ, so reboot or reinstall the driver",
        _ => "",
    };
    Error::Driver { action: action.into(), code, message: driver::describe(code) + advice }
}
