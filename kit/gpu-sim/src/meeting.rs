//! Answers the lanes of a warp that meet at a shuffle, a vote or a warp barrier, and reports threads that do not meet.

use std::mem::discriminant;

use crate::fault::{Fault, FaultKind, Witness};
use crate::front::{Answer, Lane, Pause, WARP, WarpOp, lanes_in};
use crate::machine::{Machine, stop};
use crate::site::Place;

/// Once the lanes that `ran` have paused: those that yield, and those whose warp operation has been answered.
pub fn meet(machine: &mut Machine, warp: usize, lanes: &mut [Lane], ran: u32) -> (u32, u32) {
    let (mut alive, mut yielded, mut waiting) = (0, 0, 0);
    for (number, lane) in lanes.iter().enumerate() {
        alive |= u32::from(!matches!(lane.pause, Pause::Exit)) << number;
        yielded |= u32::from(matches!(lane.pause, Pause::Yield(_))) << number;
        waiting |= u32::from(matches!(lane.pause, Pause::Warp { .. })) << number;
    }
    if ran & !alive != 0 {
        machine.progress.advance();
    }
    let (mut left, mut answered) = (waiting, 0);
    while let Some(leader) = lanes_in(left).next() {
        let Pause::Warp { place, mask, op } = lanes[leader].pause else { unreachable!("the lane waits for its warp") };
        let members = those(left, |lane| {
            matches!(lanes[lane].pause, Pause::Warp { place: at, mask: theirs, op: same }
                if discriminant(&same) == discriminant(&op) && theirs == mask && (at == place || op == WarpOp::Sync))
        });
        left &= !members;
        if op != WarpOp::ActiveMask {
            if let Some(lane) = lanes_in(members & !mask).next() {
                machine.select(warp * WARP + lane);
                let what = format!("lane {lane} is not in its own mask, {mask:#010x}");
                machine.fail(FaultKind::DivergentWarp, what, place, "makes the call");
            }
            if members != mask & alive {
                continue;
            }
        }
        answer(machine, warp, lanes, members);
        if op == WarpOp::Sync {
            machine.clock.open_warp_barrier(warp, members, members == alive);
        }
        answered |= members;
    }
    if waiting != 0 && yielded | answered == 0 {
        let mut gathering = Gathering::default();
        gathering.add(machine.block_idx(), (warp * WARP..).zip(lanes.iter().map(|lane| lane.pause)));
        let what = "the lanes of a warp wait at different calls, or with different masks".into();
        stop(gathering.fault(machine, FaultKind::DivergentWarp, what));
    }
    (yielded, answered)
}

/// The lanes `among` these that pass `test`.
#[inline]
fn those(among: u32, test: impl Fn(usize) -> bool) -> u32 {
    lanes_in(among).fold(0, |mask, lane| mask | u32::from(test(lane)) << lane)
}

/// Answers `members`, which all wait at one kind of operation.
fn answer(machine: &mut Machine, warp: usize, lanes: &mut [Lane], members: u32) {
    let op_of = |lane: &Lane| if let Pause::Warp { op, .. } = lane.pause { Some(op) } else { None };
    let mut ballot = None;
    for lane in lanes_in(members) {
        let Pause::Warp { place, mask, op } = lanes[lane].pause else { continue };
        let alike = |op| those(members, |other| op_of(&lanes[other]) == Some(op));
        let value = match op {
            WarpOp::Sync | WarpOp::ActiveMask => members,
            WarpOp::Ballot(_) => *ballot.get_or_insert_with(|| alike(WarpOp::Ballot(true))),
            WarpOp::Match(_) => alike(op),
            WarpOp::Shuffle { source, .. } => match lanes.get(source as usize).and_then(op_of) {
                Some(WarpOp::Shuffle { value, .. }) if members >> source & 1 == 1 => value,
                _ => {
                    machine.select(warp * WARP + lane);
                    machine.fail(FaultKind::DivergentWarp, absence(source, lanes, mask), place, "asks for its value")
                }
            },
        };
        lanes[lane].answer = Answer { value, members };
    }
}

/// Why a shuffle cannot read lane `source`.
fn absence(source: u32, lanes: &[Lane], mask: u32) -> String {
    if source as usize >= lanes.len() {
        format!("the block's last warp has {} lanes, so there is no lane {source}", lanes.len())
    } else if mask >> source & 1 == 0 {
        format!("a shuffle reads lane {source}, which is not in its mask, {mask:#010x}")
    } else {
        format!("a shuffle reads lane {source}, which has returned")
    }
}

/// Threads that wait, by where they do.
#[derive(Default)]
pub struct Gathering(Vec<Group>);

struct Group {
    place: Place,
    /// Its first thread, and that thread's block.
    first: (usize, [u32; 3]),
    count: usize,
}

impl Gathering {
    pub fn add(&mut self, block: [u32; 3], threads: impl Iterator<Item = (usize, Pause)>) {
        for (thread, pause) in threads {
            let (Pause::Yield(place) | Pause::Barrier { place, .. } | Pause::Warp { place, .. }) = pause else {
                continue;
            };
            match self.0.iter_mut().find(|group| group.place == place) {
                Some(group) => group.count += 1,
                None => self.0.push(Group { place, first: (thread, block), count: 1 }),
            }
        }
    }

    pub fn fault(self, machine: &Machine, kind: FaultKind, what: String) -> Fault {
        let witness = |Group { place, first: (thread, block), count }| {
            let (first, verb) =
                (machine.launch().name_thread(thread, block), if count == 1 { "waits" } else { "wait" });
            Witness::new(machine.sites.source(place), format!("{count} {verb} here, the first being {first}"))
        };
        Fault::new(kind, Some(machine.launch().kernel), what, self.0.into_iter().map(witness).collect())
    }
}
