//! The PTX that the program ships does what its Rust does.

use image::{Rgb, RgbImage};
use warplab::PTX;
use warplab::device::{Device, Fault, FaultKind};
use warplab_exercises::lessons::{LESSONS, Version};

use super::fault;
use crate::support::command::Folder;
use crate::support::record_launched;

#[test]
fn the_interpreter_has_every_instruction_of_every_kernel() {
    let device = Device::ptx(PTX);
    for kernel in PTX.iter().flat_map(|module| module.kernels) {
        device.compile(kernel).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn every_lesson_is_found_at_the_simulators_lines() {
    let lines = |fault: &Fault| {
        let mut lines: Vec<_> = fault.witnesses.iter().map(|at| (at.file.replace('\\', "/"), at.line)).collect();
        lines.sort();
        lines
    };
    let interpreter = Device::ptx(PTX);
    for lesson in LESSONS.iter().filter(|lesson| lesson.fault.is_some()) {
        let [rust, ptx] =
            [&Device::simulator(), &interpreter].map(|device| fault(lesson.run(device, Version::Planted)));
        // A checked access compiles to a test and a trap.
        let kind = if lesson.name == "overhang" { FaultKind::Trap } else { rust.kind };
        assert_eq!((ptx.kind, lines(&ptx)), (kind, lines(&rust)), "{rust}\n{ptx}");
    }
    record_launched(&interpreter);
}

#[test]
fn the_slow_lessons_cost_what_they_do_on_the_simulator() {
    for lesson in LESSONS.iter().filter(|lesson| lesson.fault.is_none()) {
        for version in [Version::Planted, Version::Fixed] {
            let [rust, ptx] = [Device::simulator(), Device::ptx(PTX)].map(|device| {
                device.start_profile();
                lesson.run(&device, version).unwrap();
                let lines = device.take_profile().unwrap().lines.into_iter();
                let accesses = lines.filter(|line| line.operation != warplab::device::Operation::ConstantLoad);
                accesses
                    .map(|line| (line.line, line.operation, line.requests, line.lanes, line.cost))
                    .collect::<Vec<_>>()
            });
            assert_eq!(ptx, rust, "{} {version:?}", lesson.name);
        }
    }
}

/// Whole commands whose kernels have no approximate instruction.
fn assert_writes_the_bits_of_the_interpreter(device: &str) {
    let (folder, mut random) = (Folder::with("init", "150 70\n4 3 100\n80 30 -7\n"), fastrand::Rng::with_seed(1));
    RgbImage::from_fn(45, 45, |_, _| Rgb([0; 3].map(|_| random.u8(..)))).save(folder.path("in.png")).unwrap();
    for command in [
        "heat init -n 30 -d 0.1",
        "diffuse in.png --steps 5 --diffusivity linear",
        "gaussian in.png --sigma 2",
        "cat-map 3 in.png",
        "mandelbrot --size 40x30",
        "mandelbrot --size 16x12 --center 0,1 --radius 1e-30",
        "julia --size 40x30 --c -0.8,0.156",
    ] {
        for kernel in ["tuned", "textbook"] {
            let [theirs, ours] = [device, "ptx"].map(|device| {
                folder.run(&format!("warplab {command} --kernel {kernel} --device {device} -o out.npy")).succeeds();
                folder.read("out.npy")
            });
            assert!(theirs == ours, "{command} --kernel {kernel}");
        }
    }
}

#[test]
fn exercises_write_the_same_bits_on_the_simulator() {
    assert_writes_the_bits_of_the_interpreter("sim");
}

#[test]
#[ignore = "needs a GPU"]
fn exercises_write_the_same_bits_on_the_gpu() {
    assert_writes_the_bits_of_the_interpreter("gpu");
}
