//! Finds a GPU, checks that it can run the kernels, and asks what it is.

use cust::device::{Device, DeviceAttribute as Attribute};
use cust::{CudaApiVersion, CudaFlags, sys};

use super::driver;
use super::status::Status;
use crate::{Error, Hardware, Info, Limits, Result};

/// The kernels are PTX 6.3 for `sm_75`.
const OLDEST_CUDA: (u32, u32) = (10, 0);
const OLDEST_CAPABILITY: (u32, u32) = (7, 5);

pub fn probe(ordinal: u32) -> Result<(Device, Info)> {
    driver::load().map_err(|cause| Error::NoDriver { cause })?;
    let version = CudaApiVersion::get().or_fail("tell its version")?;
    let cuda_version = (version.major() as u32, version.minor() as u32);
    if cuda_version < OLDEST_CUDA {
        let (major, minor) = cuda_version;
        let cause = format!("it supports CUDA {major}.{minor}, and the kernels need 10.0, from release 410");
        return Err(Error::OldDriver { cause });
    }
    cust::init(CudaFlags::empty()).or_fail("start")?;
    match Device::num_devices().or_fail("be counted")? {
        0 => return Err(Error::NoGpu),
        count if ordinal >= count => return Err(Error::NoSuchGpu { ordinal, count }),
        _ => {}
    }

    let device = Device::get_device(ordinal).or_fail("be opened")?;
    let name = device.name().or_fail("tell its name")?;
    let ask = |attribute| device.get_attribute(attribute).map(|value| value as u32).or_fail("describe itself");
    let capability = (ask(Attribute::ComputeCapabilityMajor)?, ask(Attribute::ComputeCapabilityMinor)?);
    if capability < OLDEST_CAPABILITY {
        return Err(Error::OldGpu { name, capability });
    }

    let multiprocessors = ask(Attribute::MultiprocessorCount)?;
    let f32_lanes = if capability <= (8, 0) { 64 } else { 128 };
    let f32_rate = f64::from(multiprocessors * f32_lanes) * 1e3 * f64::from(ask(Attribute::ClockRate)?);
    let bus_bytes = f64::from(ask(Attribute::GlobalMemoryBusWidth)?) / 8.0;
    let hardware = Hardware {
        ordinal,
        capability,
        cuda_version,
        memory: device.total_memory().or_fail("describe itself")? as u64,
        f32_rate,
        f64_rate: f32_rate / f64::from(ask(Attribute::SingleToDoublePrecisionPerfRatio)?.max(1)),
        // Memory moves data on both edges of its clock.
        bandwidth: 2e3 * f64::from(ask(Attribute::MemoryClockRate)?) * bus_bytes,
    };
    // cust has no name for the shared memory that a kernel may ask for.
    let (mut limits, mut bytes) = (Limits::default(), 0);
    let attribute = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
    // SAFETY: the driver writes only `bytes`.
    unsafe { sys::cuDeviceGetAttribute(&mut bytes, attribute, device.as_raw()) }.or_fail("describe itself")?;
    limits.shared_bytes = Limits::STATIC_SHARED_BYTES.max(bytes as u32);
    Ok((device, Info { name, multiprocessors, limits, hardware: Some(hardware), runs_ptx: true }))
}
