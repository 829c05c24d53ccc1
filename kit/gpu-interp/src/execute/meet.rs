//! Barriers, shuffles and votes. The simulator's scheduler brings the threads together, and answers each.

use gpu_sim::front::{Answer, Pause, WarpOp};

use super::step::{Step, Turn};
use super::warp::Position;
use crate::lanes;
use crate::routine::{Meeting, Op, Operand, Register, Shuffle, Tally};

impl Turn<'_> {
    /// Pauses the active lanes, and returns them.
    pub fn meet(&mut self, step: &Step, meeting: Meeting, [_, predicate]: [Register; 2]) -> u32 {
        self.charge(step);
        let place = step.place;
        for lane in lanes(step.active) {
            let read = |operand: Operand| self.row(step, operand)[lane];
            let in_warp = |mask, op| Pause::Warp { place, mask: read(mask) as u32, op };
            let pause = match meeting {
                Meeting::Barrier { vote, .. } => Pause::Barrier { place, vote: read(vote) & 1 == 1 },
                Meeting::WarpBarrier { mask } => in_warp(mask, WarpOp::Sync),
                Meeting::Vote { mask, vote, .. } => in_warp(mask, WarpOp::Ballot(read(vote) & 1 == 1)),
                Meeting::Match { mask, value, ty, .. } => in_warp(mask, WarpOp::Match(read(value) & ty.mask())),
                Meeting::Shuffle { mask, mode, value, lane: operand, segments } => {
                    let source = source_lane(mode, lane as i32, read(operand) as i32, read(segments) as i32);
                    let op = WarpOp::Shuffle { value: read(value) as u32, source: source.unwrap_or(lane as u32) };
                    let pause = in_warp(mask, op);
                    self.row_mut(step, predicate)[lane] = source.is_some().into();
                    pause
                }
            };
            self.pause(lane, step.next(), pause);
        }
        self.warp.meeting |= step.active;
        step.active
    }

    /// Gives the `answered` lanes the results of the instruction before `at`.
    pub fn finish_meeting(&mut self, at: Position, answered: u32) {
        if answered == 0 {
            return;
        }
        self.warp.meeting &= !answered;
        let Op::Meet { meeting, to } = self.routine(at.function).code[at.instruction - 1].op else {
            unreachable!("the lanes paused at a meeting")
        };
        let [result, predicate] = to.map(|register| at.base + register as usize);
        for lane in lanes(answered) {
            let Answer { value, members } = self.lanes[lane].answer;
            let value = match meeting {
                // A block answers with counts and a warp with masks, which compare alike.
                Meeting::Barrier { tally, .. } | Meeting::Vote { tally, .. } => match tally {
                    Tally::Whole => value,
                    Tally::All => (value == members).into(),
                    Tally::Any => (value != 0).into(),
                    Tally::Uniform => (value == 0 || value == members).into(),
                },
                Meeting::Match { all: true, .. } => {
                    self.warp.registers[predicate][lane] = (value == members).into();
                    if value == members { members } else { 0 }
                }
                _ => value,
            };
            self.warp.registers[result][lane] = value.into();
        }
    }
}

/// The lane that `lane` reads, unless that is outside its segment of the warp.
///
/// Bits 8 to 12 of `segments` mask the part of a lane's number that names its segment. Bits 0 to 4 give the last lane
/// of a segment, or for [`Shuffle::Up`] the first.
fn source_lane(mode: Shuffle, lane: i32, operand: i32, segments: i32) -> Option<u32> {
    let (operand, mask) = (operand & 31, segments >> 8 & 31);
    let bound = lane & mask | segments & 31 & !mask;
    let source = match mode {
        Shuffle::Up => return (lane - operand >= bound).then_some((lane - operand) as u32),
        Shuffle::Down => lane + operand,
        Shuffle::Butterfly => lane ^ operand,
        Shuffle::Index => lane & mask | operand & !mask,
    };
    (source <= bound).then_some(source as u32)
}
