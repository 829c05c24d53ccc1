//! A safe kernel that has `unsafe` inside checks what it needs of its launch.

use gpu_kernels::gaussian::rows::gaussian_tuned_rows;
use gpu_std::Xy;
use warplab::device::{Buffer, Device, FaultKind, GridBuffer, Shape};

#[test]
fn the_row_blur_refuses_a_tile_whose_size_overflows() {
    let device = Device::simulator();
    let [from, mut to] = [(); 2].map(|()| GridBuffer::<f32>::zeroed(&device, 64, 1).unwrap());
    let weights = Buffer::<f32>::zeroed(&device, 1024).unwrap();
    for (channels, tile_chunks) in [(1, 1 << 28), ((1 << 30) + 1, 1)] {
        let call = gaussian_tuned_rows(&from, &mut to, &weights, [0.0; _], 500, channels, tile_chunks, Xy::new(0, 0));
        let fault = super::fault(device.launch(Shape::new([1], [32]).with_shared_bytes(4096), call));
        assert!(fault.kind == FaultKind::Panic && fault.to_string().contains("too large"), "{fault}");
    }
}
