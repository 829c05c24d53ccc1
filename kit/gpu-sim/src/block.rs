//! Gives the warps of a block their turns, and opens its barrier.
//!
//! A warp runs until each lane has ended, waits at the barrier or yields. As in PTX, nothing waits for a thread that
//! has ended.

use crate::fault::{Fault, FaultKind};
use crate::front::{Answer, Kernel, Lane, Pause, Threads, WARP, lanes_in};
use crate::machine::{Machine, Suspended, stop};
use crate::meeting::{self, Gathering};
use crate::schedule::attempt;

pub struct Block {
    pub idx: [u32; 3],
    threads: Box<dyn Threads>,
    lanes: Vec<Lane>,
    /// For each warp, the lanes that can go on.
    ready: [u32; WARP],
    /// The machine's part of the block, between its turns.
    suspended: Option<Suspended>,
}

impl Block {
    pub fn start(machine: &mut Machine, number: u64, kernel: &dyn Kernel) -> Self {
        machine.start_block(number);
        let (idx, threads) = (machine.block_idx(), kernel.start_block(machine));
        let (lanes, mut ready) = (vec![Lane::default(); machine.launch().threads()], [0; WARP]);
        ready.iter_mut().zip(lanes.chunks(WARP)).for_each(|(ready, warp)| *ready = u32::MAX >> (WARP - warp.len()));
        Self { idx, threads, lanes, ready, suspended: Some(machine.suspend_block()) }
    }

    pub fn pauses(&self) -> impl Iterator<Item = Pause> {
        self.lanes.iter().map(|lane| lane.pause)
    }

    /// Runs the block until it ends or yields, and says whether it is still alive.
    pub fn take_turn(&mut self, machine: &mut Machine) -> bool {
        machine.resume_block(self.suspended.take().expect("a live block is suspended between turns"));
        let alive = attempt(|| self.run(machine));
        let alive = alive.unwrap_or_else(|fault| stop(self.late_writer(machine, &fault).unwrap_or(fault)));
        if alive {
            self.suspended = Some(machine.suspend_block());
        } else {
            machine.end_block();
        }
        alive
    }

    fn run(&mut self, machine: &mut Machine) -> bool {
        let mut warps: [u8; WARP] = std::array::from_fn(|warp| warp as u8);
        let warps = &mut warps[..self.lanes.len().div_ceil(WARP)];
        loop {
            machine.shuffle(warps);
            warps.iter().for_each(|&warp| self.run_warp(machine, warp.into()));
            if self.ready != [0; WARP] {
                return true;
            }
            if !self.open_barrier(machine) {
                return false;
            }
            if machine.chance(2) {
                return true;
            }
        }
    }

    fn run_warp(&mut self, machine: &mut Machine, warp: usize) {
        let (lanes, ready) = (lanes_of(&mut self.lanes, warp), &mut self.ready[warp]);
        while *ready != 0 {
            let (ran, first) = (*ready, machine.first_lanes(*ready));
            for part in [first, ran & !first].into_iter().filter(|&part| part != 0) {
                self.threads.run(machine, warp, part, lanes);
                *ready &= !part;
            }
            machine.close_requests();
            let (yielded, answered) = meeting::meet(machine, warp, lanes, ran);
            *ready = yielded | answered;
            if yielded != 0 || machine.chance(4) {
                return;
            }
        }
    }

    /// Lets the threads that are left go on from their barrier, and says whether there are any.
    fn open_barrier(&mut self, machine: &mut Machine) -> bool {
        let (mut barrier, mut answer) = (None, Answer::default());
        for (thread, lane) in self.lanes.iter().enumerate() {
            let Pause::Barrier { place, vote } = lane.pause else { continue };
            if *barrier.get_or_insert(place) != place {
                let mut gathering = Gathering::default();
                gathering.add(self.idx, self.lanes.iter().map(|lane| lane.pause).enumerate());
                let what = "the threads of a block wait at different barriers".into();
                stop(gathering.fault(machine, FaultKind::DivergentBarrier, what));
            }
            answer = Answer { value: answer.value + u32::from(vote), members: answer.members + 1 };
            self.ready[thread / WARP] |= 1 << (thread % WARP);
        }
        if barrier.is_some() {
            self.lanes.iter_mut().for_each(|lane| lane.answer = answer);
            machine.clock.open_barrier();
        }
        barrier.is_some()
    }

    /// The race behind an uninitialised read, if a thread whose turn had not come writes the place before it pauses.
    ///
    /// A missing barrier is then reported with both accesses, whichever of them happens to run first.
    fn late_writer(&mut self, machine: &mut Machine, fault: &Fault) -> Option<Fault> {
        if fault.kind != FaultKind::Uninitialised {
            return None;
        }
        let (reader, mut ready) = (machine.thread, self.ready);
        ready[reader / WARP] &= !1 << (reader % WARP);
        let mut others = (0..WARP).flat_map(|warp| lanes_in(ready[warp]).map(move |lane| (warp, lane)));
        others.find_map(|(warp, lane)| {
            let later =
                attempt(|| self.threads.run(machine, warp, 1 << lane, lanes_of(&mut self.lanes, warp))).err()?;
            (later.kind == FaultKind::Race && later.witnesses.first() == fault.witnesses.first()).then_some(later)
        })
    }
}

fn lanes_of(lanes: &mut [Lane], warp: usize) -> &mut [Lane] {
    let end = lanes.len().min((warp + 1) * WARP);
    &mut lanes[warp * WARP..end]
}
