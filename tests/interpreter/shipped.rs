//! The PTX that the program ships does what its Rust does.

use warplab::PTX;
use warplab::device::{Device, Fault, FaultKind};
use warplab_exercises::lessons::{LESSONS, Version};

use super::fault;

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
