//! Sends `len` numbers through a kernel in chunks. Two streams take turns, so one copies while the other computes.

use std::time::Duration;

use gpu_examples::streams::logistic;
use warplab::device::{Buffer, Device, PinnedBuffer, Shape, Stream};

use crate::{Result, compare, median_time};

const CHUNKS: usize = 8;
const STEPS: u32 = 16;

pub fn run(device: &Device, len: u32) -> Result<Duration> {
    let mut generator = fastrand::Rng::with_seed(1);
    let values: Vec<f32> = (0..len).map(|_| generator.f32()).collect();
    // Only a copy to or from pinned memory can overlap other work.
    let (input, mut output) = (PinnedBuffer::from_slice(device, &values)?, PinnedBuffer::zeroed(device, values.len())?);
    // Each stream needs a buffer of its own. If they shared one, the simulator would report the race.
    let chunk = values.len().div_ceil(CHUNKS);
    let mut buffers = [Buffer::zeroed(device, chunk)?, Buffer::zeroed(device, chunk)?];
    let streams = [Stream::new(device)?, Stream::new(device)?];
    let mut pipeline = || {
        for (number, start) in (0..values.len()).step_by(chunk).enumerate() {
            let (stream, buffer) = (&streams[number % 2], &mut buffers[number % 2]);
            let part = start..values.len().min(start + chunk);
            stream.upload(&input, part.clone(), buffer)?;
            stream.launch(Shape::cover([part.len()], [256]), logistic(&mut *buffer, STEPS))?;
            stream.download(buffer, &mut output, part)?;
        }
        Ok(())
    };
    let time = median_time(device, || device.time(&mut pipeline))?;
    compare(output.read()?, values.iter().map(|&x| (0..STEPS).fold(x, |x, _| 3.9 * x * (1.0 - x))))?;
    Ok(time)
}
