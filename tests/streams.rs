//! Streams, events and pinned buffers.

use gpu_kernels::heat::textbook::heat_textbook;
use warplab::Engine;
use warplab::device::{Buffer, Device, Error, FaultKind, GridBuffer, PinnedBuffer, Result, Shape, Stream};

test_on!([sim, gpu]:
    parts_on_two_streams_give_what_the_device_gives_alone,
    an_event_orders_two_streams,
    the_devices_own_work_overlaps_no_stream,
    a_pinned_buffer_orders_its_own_copies,
    an_impossible_pinned_buffer_is_an_error,
);

/// A GPU gets work that lasts, so that a missing wait would show.
fn side(device: &Device) -> u32 {
    if device.info().hardware.is_some() { 1501 } else { 5 }
}

fn numbers(len: usize) -> Vec<f32> {
    (0..len).map(|index| (index % 1009) as f32).collect()
}

fn cover(side: u32) -> Shape {
    Shape::cover([side as usize; 2], [32, 8])
}

fn grid(device: &Device) -> GridBuffer<f32> {
    GridBuffer::zeroed(device, side(device), side(device)).unwrap()
}

/// One step of heat, with no stream.
fn stepped(device: &Device, cells: &[f32]) -> Vec<f32> {
    let (mut from, mut to) = (grid(device), grid(device));
    from.upload(0, cells).unwrap();
    device.launch(cover(side(device)), heat_textbook(&from, &mut to, 0.25)).unwrap();
    to.to_vec().unwrap()
}

fn parts_on_two_streams_give_what_the_device_gives_alone(engine: &Engine) {
    let device = engine.device().unwrap();
    let area = side(device).pow(2) as usize;
    let cells = numbers(5 * area);
    let mut host = PinnedBuffer::from_slice(device, &cells).unwrap();
    let mut lanes = [(); 2].map(|()| (Stream::new(device).unwrap(), grid(device), grid(device)));
    for index in 0..5 {
        let ((stream, from, to), part) = (&mut lanes[index % 2], index * area..(index + 1) * area);
        stream.upload(&host, part.clone(), from).unwrap();
        stream.launch(cover(side(device)), heat_textbook(&*from, &mut *to, 0.25)).unwrap();
        stream.download(to, &mut host, part).unwrap();
    }
    let found = host.read().unwrap().to_vec();
    assert!(found == cells.chunks(area).flat_map(|part| stepped(device, part)).collect::<Vec<_>>());
}

/// Uploads on one stream, and steps and downloads on another, with `order` in between.
fn hand_over(device: &Device, order: impl Fn(&Stream, &Stream) -> Result<()>) -> Result<()> {
    let cells = numbers(side(device).pow(2) as usize);
    let (input, mut output) = (PinnedBuffer::from_slice(device, &cells)?, PinnedBuffer::zeroed(device, cells.len())?);
    let (mut from, mut to, first, second) = (grid(device), grid(device), Stream::new(device)?, Stream::new(device)?);
    first.upload(&input, .., &mut from)?;
    order(&first, &second)?;
    second.launch(cover(side(device)), heat_textbook(&from, &mut to, 0.25))?;
    second.download(&to, &mut output, ..)?;
    let found = output.read()?.to_vec();
    assert!(found == stepped(device, &cells));
    Ok(())
}

fn an_event_orders_two_streams(engine: &Engine) {
    let device = engine.device().unwrap();
    hand_over(device, |first, second| second.wait(&first.record()?)).unwrap();
    hand_over(device, |first, _| first.record()?.synchronize()).unwrap();
    hand_over(device, |first, _| first.synchronize()).unwrap();
    hand_over(device, |_, _| device.synchronize()).unwrap();
}

#[test]
fn the_simulator_reports_streams_that_race() {
    let is_race = |outcome| matches!(outcome, Err(Error::Fault(fault)) if fault.kind == FaultKind::StreamRace);
    assert!(is_race(hand_over(&Device::simulator(), |_, _| Ok(()))));
    assert!(is_race(hand_over(&Device::simulator(), |first, second| first.wait(&second.record()?))));
    assert!(is_race(hand_over(&Device::simulator(), |_, second| second.synchronize())));
}

fn the_devices_own_work_overlaps_no_stream(engine: &Engine) {
    let device = engine.device().unwrap();
    let cells = numbers(side(device).pow(2) as usize);
    let input = PinnedBuffer::from_slice(device, &cells).unwrap();
    let mut output = PinnedBuffer::zeroed(device, cells.len()).unwrap();
    let (mut from, mut to) = (grid(device), grid(device));
    let [first, second] = [(); 2].map(|()| Stream::new(device).unwrap());
    first.upload(&input, .., &mut from).unwrap();
    device.launch(cover(side(device)), heat_textbook(&from, &mut to, 0.25)).unwrap();
    second.download(&to, &mut output, ..).unwrap();
    to.zero().unwrap();
    assert!(output.read().unwrap() == stepped(device, &cells));
}

fn a_pinned_buffer_orders_its_own_copies(engine: &Engine) {
    let device = engine.device().unwrap();
    let cells = numbers(side(device).pow(2) as usize);
    let (source, mut copy) =
        (Buffer::from_slice(device, &cells).unwrap(), Buffer::zeroed(device, cells.len()).unwrap());
    let mut host = PinnedBuffer::zeroed(device, cells.len()).unwrap();
    let [first, second] = [(); 2].map(|()| Stream::new(device).unwrap());
    first.download(&source, &mut host, ..).unwrap();
    second.upload(&host, .., &mut copy).unwrap();
    host.write().unwrap().fill(-1.0);
    assert!(copy.to_vec().unwrap() == cells);
}

fn an_impossible_pinned_buffer_is_an_error(engine: &Engine) {
    for len in [1 << 50, usize::MAX] {
        let outcome = PinnedBuffer::<f64>::zeroed(engine.device().unwrap(), len);
        assert!(matches!(outcome, Err(Error::NoPinnedMemory { needed, .. }) if needed == 8 * len as u128));
    }
}
