//! Uses cust beside warplab, and passes one buffer from the first to the second and back. It needs a GPU.

use std::error::Error;

use warplab_device::cust::memory::DeviceBuffer;
use warplab_device::{Buffer, Device, cust};

fn main() -> Result<(), Box<dyn Error>> {
    let _context = cust::quick_init()?;
    let theirs = DeviceBuffer::from_slice(&[1.0f32, 2.0, 3.0])?;

    let mut ours = Buffer::from_cust(&Device::gpu(0, &[])?, theirs)?;
    ours.upload(&[10.0])?;

    println!("{:?}", ours.into_cust()?.as_host_vec()?);
    Ok(())
}
