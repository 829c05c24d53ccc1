//! Enters and leaves functions.

use std::ops::Range;

use gpu_sim::FaultKind;

use super::step::{Step, Turn};
use super::warp::{Frame, Position, Thread};
use crate::routine::{Callee, Layout, Op};
use crate::{MAX_CALL_DEPTH, MAX_LOCAL_BYTES, address, lanes};

/// Clearing this much of a lane's local memory counts as a step.
const BYTES_PER_STEP: usize = 1024;

impl Thread {
    /// Where some parameters of the call at `depth` lie in local memory.
    pub fn parameter(&self, depth: usize, at: &Range<usize>) -> Range<usize> {
        let start = self.frames[depth].bounds[1];
        start + at.start..start + at.end
    }

    /// Copies parameters from the call at one depth to that at another.
    fn pass(&mut self, (from_depth, from): (usize, &[Range<usize>]), (to_depth, to): (usize, &[Range<usize>])) {
        for (from, to) in from.iter().zip(to) {
            let (from, to) = (self.parameter(from_depth, from), self.parameter(to_depth, to));
            self.local.copy_within(from, to.start);
        }
    }
}

impl<'a> Turn<'a> {
    /// Puts `new` lanes at the start of the kernel.
    pub fn start(&mut self, new: u32) {
        let at = Position { function: self.grid.entry.function, instruction: 0, depth: 0, base: 0 };
        let routine = self.routine(at.function);
        let step = Step { routine, at, place: routine.code[0].place, active: new };
        for lane in lanes(new) {
            let thread = &mut self.warp.threads[lane];
            thread.frames.clear();
            thread.local.clear();
            thread.last_error = 0;
            self.push_frame(&step, lane, at);
        }
        self.warp.started |= new;
    }

    fn push_frame(&mut self, step: &Step, lane: usize, at: Position) {
        let routine = self.routine(at.function);
        let start = self.warp.threads[lane].local.len().next_multiple_of(16);
        let bounds = [start, start + routine.areas[0], start + routine.areas[0] + routine.areas[1]];
        let (registers, limit) = (at.base + routine.registers, self.grid.account.budget.thread_bytes);
        let fits = registers <= self.warp.registers.len() && bounds[2] <= self.warp.local_bytes;
        let what = if at.depth > MAX_CALL_DEPTH {
            format!("calls are nested more than {MAX_CALL_DEPTH} deep")
        } else if bounds[2] > MAX_LOCAL_BYTES {
            format!("a thread has at most {} KiB of local memory", MAX_LOCAL_BYTES >> 10)
        } else if !fits && !self.module.pool.grow(self.warp, registers, bounds[2], limit) {
            format!("the threads' registers and local memory take more than {limit} bytes")
        } else {
            let thread = &mut self.warp.threads[lane];
            thread.local.resize(bounds[2], 0);
            thread.frames.push(Frame { at, bounds });
            self.steps += ((bounds[2] - start) / BYTES_PER_STEP) as u64;
            return;
        };
        self.fail(step, lane, FaultKind::Limit, what, "needs more")
    }

    /// Returns the lanes that leave the group.
    pub fn call(&mut self, step: &Step<'a>, callee: Callee, layout: &Layout) -> u32 {
        self.charge(step);
        for lane in lanes(step.active) {
            let function = match callee {
                Callee::Library(function) => {
                    self.call_library(step, lane, function, layout);
                    continue;
                }
                Callee::Direct(function) => function,
                Callee::Indirect(pointer) => {
                    let function = address::function_at(self.row(step, pointer)[lane]);
                    let fits =
                        self.module.routine(function).is_some_and(|callee| callee.layout.sizes() == layout.sizes());
                    if !fits || self.module.declared.functions[function].is_kernel {
                        let what = "the address is not that of a function with these parameters";
                        self.fail(step, lane, FaultKind::OutOfBounds, what.into(), "calls it");
                    }
                    function
                }
            };
            let Position { depth, base, .. } = step.at;
            let at = Position { function, instruction: 0, depth: depth + 1, base: base + step.routine.registers };
            self.push_frame(step, lane, at);
            let parameters = &self.routine(function).layout.parameters;
            let thread = &mut self.warp.threads[lane];
            thread.frames[depth].at = step.next();
            thread.pass((depth, &layout.parameters), (depth + 1, parameters));
            self.queue(at, 1 << lane);
        }
        if matches!(callee, Callee::Library(_)) { 0 } else { step.active }
    }

    /// Takes the active lanes back to their callers.
    pub fn leave(&mut self, step: &Step) -> u32 {
        let depth = step.at.depth;
        for lane in lanes(step.active) {
            let Frame { at, bounds: [.., end] } = self.warp.threads[lane].frames[depth - 1];
            let Op::Call { layout, .. } = &self.routine(at.function).code[at.instruction - 1].op else {
                unreachable!("a caller goes on after its call")
            };
            let thread = &mut self.warp.threads[lane];
            thread.pass((depth, &step.routine.layout.results), (depth - 1, &layout.results));
            thread.frames.pop();
            thread.local.truncate(end);
            self.queue(at, 1 << lane);
        }
        step.active
    }
}
