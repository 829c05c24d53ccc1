//! Buffers and launches, apart from any exercise.

use gpu_kernels::heat::textbook::heat_textbook;
use warplab::Engine;
use warplab::device::{Buffer, Device, Error, FaultKind, GridBuffer, Shape};

test_on!([sim, gpu]:
    buffers_give_back_what_they_were_given,
    grids_of_any_width_give_back_what_they_were_given,
    an_impossible_buffer_is_an_error,
    a_buffer_of_another_device_is_refused,
);
test_on!([gpu]: large_copies_put_every_byte_in_its_place);

fn buffers_give_back_what_they_were_given(engine: &Engine) {
    let device = engine.device().unwrap();
    let source = Buffer::from_slice(device, &[1u16, 2, 3]).unwrap();
    let mut copy = Buffer::<u16>::zeroed(device, 3).unwrap();
    assert_eq!(copy.to_vec().unwrap(), [0, 0, 0]);
    copy.copy_from(&source).unwrap();
    copy.upload(&[9]).unwrap();
    assert_eq!(copy.to_vec().unwrap(), [9, 2, 3]);
    assert_eq!(Buffer::<u64>::zeroed(device, 0).unwrap().to_vec().unwrap(), [0u64; 0]);
}

fn grids_of_any_width_give_back_what_they_were_given(engine: &Engine) {
    for width in [1, 15, 16, 17, 1023, 1025] {
        let cells: Vec<u8> = (0..3 * width).map(|index| (index % 251) as u8).collect();
        let grid = GridBuffer::from_slice(engine.device().unwrap(), width, 3, &cells).unwrap();
        assert_eq!(grid.to_vec().unwrap(), cells);
        let mut middle = vec![0; width as usize];
        grid.download(1, &mut middle).unwrap();
        assert_eq!(middle, cells[width as usize..][..width as usize]);
    }
}

/// These are staged in chunks, which end in the middle of rows.
fn large_copies_put_every_byte_in_its_place(engine: &Engine) {
    let mut cells = vec![0u8; 40 << 20];
    fastrand::Rng::with_seed(1).fill(&mut cells);
    for width in [4096, 10_001, 3_000_001] {
        let cells = &cells[1..][..(cells.len() - 1) / width * width];
        let height = (cells.len() / width) as u32;
        let grid = GridBuffer::from_slice(engine.device().unwrap(), width as u32, height, cells).unwrap();
        assert!(grid.to_vec().unwrap() == cells, "{width}");
        // A small download goes another way, so a fault that the two large copies share shows here.
        let mut row = vec![0; width];
        for y in (0..height).step_by(1 + height as usize / 50) {
            grid.download(y, &mut row).unwrap();
            assert!(row == cells[y as usize * width..][..width], "row {y} of width {width}");
        }
    }
}

fn an_impossible_buffer_is_an_error(engine: &Engine) {
    for len in [1 << 45, usize::MAX] {
        let outcome = Buffer::<f64>::uninitialized(engine.device().unwrap(), len);
        assert!(matches!(outcome, Err(Error::OutOfMemory { needed, .. }) if needed == 8 * len as u128));
    }
}

fn a_buffer_of_another_device_is_refused(engine: &Engine) {
    let device = engine.device().unwrap();
    let foreign = GridBuffer::<f32>::zeroed(&Device::simulator(), 4, 4).unwrap();
    let mut own = GridBuffer::zeroed(device, 4, 4).unwrap();
    let outcome = device.launch(Shape::new([1], [4, 4]), heat_textbook(&foreign, &mut own, 0.25));
    assert!(matches!(outcome, Err(Error::Fault(fault)) if fault.kind == FaultKind::BadLaunch));
}
