//! A program's own use of cust, beside warplab.

use warplab::device::cust::error::CudaError;
use warplab::device::cust::launch;
use warplab::device::cust::prelude::{DeviceBuffer, Event, EventFlags, Module, Stream, StreamFlags};
use warplab::device::{Buffer, Device, Error, Shape, cust};

#[test]
fn quick_init_links_and_either_works_or_says_why_not() {
    match cust::quick_init() {
        Ok(_context) => assert!(cust::device::Device::num_devices().unwrap() > 0),
        Err(error) if matches!(Device::gpu(0, &[]), Err(Error::NoDriver { .. })) => {
            assert!(!error.to_string().is_empty() && [CudaError::NoDevice, CudaError::UnknownError].contains(&error));
        }
        Err(error) => assert!(Device::gpu(0, &[]).is_err(), "{error}"),
    }
}

#[test]
fn a_simulated_buffer_cannot_go_to_cust() {
    let buffer = Buffer::from_slice(&Device::simulator(), &[1.0f32]).unwrap();
    assert!(matches!(buffer.into_cust(), Err(Error::NotShared { .. })));
}

#[test]
#[ignore = "needs a GPU"]
fn cust_and_warplab_launch_on_one_buffer_in_turn_gpu() {
    let (_context, device) = (cust::quick_init().unwrap(), Device::gpu(0, warplab::PTX).unwrap());
    let ptx = warplab::inspect::Catalog::new(warplab::PTX).find("probe_pointers").unwrap().ptx();
    let (module, stream) = (Module::from_ptx(ptx, &[]).unwrap(), Stream::new(StreamFlags::NON_BLOCKING, None).unwrap());
    let [a, b, scale, c] =
        [&[1.0f32, 2.0][..], &[3.0, 4.0], &[10.0], &[0.0, 0.0]].map(|values| DeviceBuffer::from_slice(values).unwrap());
    // SAFETY: the three arrays are of one length, and there is a scale.
    unsafe {
        launch!(module.probe_pointers<<<1, 32, 0, stream>>>(
            a.as_device_ptr(), a.len(), b.as_device_ptr(), scale.as_device_ptr(), c.as_device_ptr()
        ))
    }
    .unwrap();
    Event::new(EventFlags::DEFAULT).unwrap().query().unwrap();

    let [mut a, b, scale, c] = [a, b, scale, c].map(|buffer| Buffer::from_cust(&device, buffer).unwrap());
    assert_eq!(c.to_vec().unwrap(), [31.0, 42.0]);
    // SAFETY: as above.
    let call = unsafe { gpu_kernels::probes::arguments::probe_pointers(&c, &b, &scale, &mut a) };
    device.launch(Shape::new([1], [32]), call).unwrap();
    assert_eq!(a.into_cust().unwrap().as_host_vec().unwrap(), [61.0, 82.0]);

    let empty = Buffer::<f32>::from_cust(&device, DeviceBuffer::from_slice(&[]).unwrap()).unwrap();
    assert!(empty.into_cust().unwrap().is_empty());
    // SAFETY: the buffer is never read.
    assert_eq!(unsafe { DeviceBuffer::<u8>::uninitialized(1 << 45) }.err(), Some(CudaError::OutOfMemory));
}
