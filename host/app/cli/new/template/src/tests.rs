//! The kernel against the reference.

use warplab::device::Device;

/// One element, exactly one block, and sizes that blocks overhang.
const SIZES: [(u32, u32); 5] = [(1, 1), (32, 32), (33, 7), (5, 100), (130, 67)];

fn assert_right(device: &Device) {
    for (width, height) in SIZES {
        if let Err(error) = crate::run(device, width, height) {
            panic!("at {width} x {height}: {error}");
        }
    }
}

#[test]
fn the_kernel_is_right_on_the_simulator() {
    assert_right(&Device::simulator());
}

#[test]
fn its_ptx_is_right_on_the_interpreter() {
    assert_right(&Device::ptx(crate::PTX));
}

#[test]
#[ignore = "needs a GPU"]
fn the_kernel_is_right_on_the_gpu() {
    assert_right(&Device::gpu(0, crate::PTX).unwrap_or_else(|error| panic!("{error}")));
}
