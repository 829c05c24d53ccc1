//! The kernels that turn stored samples into planes of floats, and back.

use std::fmt::Debug;

use gpu_kernels::samples::{Sample, samples_pack, samples_unpack};
use warplab::Engine;
use warplab::device::{Buffer, Device, GridBuffer, Shape};

test_on!([sim, gpu]: samples_of_every_type_become_planes_and_come_back);

/// Two rows of three pixels, with two channels.
fn round_trip<T: Sample + From<u8> + PartialEq + Debug>(device: &Device, white: f32) {
    let (samples, shape) = (Vec::from_iter((0..12).map(T::from)), Shape::cover([3, 4], [32, 8]));
    let stored = Buffer::from_slice(device, &samples).unwrap();
    let mut grid = GridBuffer::uninitialized(device, 3, 4).unwrap();
    device.launch(shape, samples_unpack::<T>(&stored, &mut grid, 0, 4, 2, white)).unwrap();
    let planes = [0u8, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11].map(|sample| f32::from(sample) / white);
    assert_eq!(grid.to_vec().unwrap(), planes);

    let mut back = Buffer::uninitialized(device, samples.len()).unwrap();
    device.launch(shape, samples_pack::<T>(&grid, &mut back, 0, 4, 2, white)).unwrap();
    assert_eq!(back.to_vec().unwrap(), samples);
}

fn samples_of_every_type_become_planes_and_come_back(engine: &Engine) {
    let device = engine.device().unwrap();
    round_trip::<u8>(device, 255.0);
    round_trip::<u16>(device, 4095.0);
    round_trip::<f32>(device, 1.0);
}
