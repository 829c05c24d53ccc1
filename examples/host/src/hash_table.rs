//! Counts `len` keys, of which at most a quarter are distinct.

use std::collections::BTreeMap;
use std::time::Duration;

use gpu_examples::hash_table::{EMPTY, count_keys};
use warplab::device::{Buffer, Device, Shape};

use crate::{Result, compare, median_time};

pub fn run(device: &Device, len: u32) -> Result<Duration> {
    let (mut generator, room) = (fastrand::Rng::with_seed(1), len as usize / 2);
    let distinct: Vec<_> = (0..len / 4).map(|_| generator.u32(1..)).collect();
    let keys: Vec<_> = (0..len).map(|_| distinct[generator.usize(..distinct.len())]).collect();
    let (input, shape) = (Buffer::from_slice(device, &keys)?, Shape::cover([keys.len()], [256]));
    let (mut slots, mut counts) = (Buffer::uninitialized(device, room)?, Buffer::uninitialized(device, room)?);
    let time = median_time(device, || {
        slots.zero()?;
        counts.zero()?;
        device.time(|| device.launch(shape, count_keys(&input, &mut slots, &mut counts)))
    })?;

    // Which slot a key gets depends on the order of the threads.
    let mut found: Vec<(u32, u32)> = slots.to_vec()?.into_iter().zip(counts.to_vec()?).collect();
    found.retain(|&(key, _)| key != EMPTY);
    found.sort_unstable();
    let mut expected = BTreeMap::new();
    keys.iter().for_each(|&key| *expected.entry(key).or_insert(0) += 1);
    compare(&found, expected)?;
    Ok(time)
}
