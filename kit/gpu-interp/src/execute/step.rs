//! One turn of a warp: runs its groups until every lane has paused.

use gpu_sim::FaultKind;
use gpu_sim::front::{Lane, Machine, Pause, Place, take_clock_visits};

use super::warp::{Group, Position, Warp};
use super::{Common, Grid};
use crate::routine::{Instruction, Op, Operand, Register, Routine, Special};
use crate::{Module, Row, WARP, address, lanes};

/// After this many steps, a group that is still looping lets others run.
const SLICE: u64 = 1 << 17;

pub struct Turn<'a> {
    pub machine: &'a mut Machine,
    pub module: &'a Module,
    pub grid: &'a Grid,
    pub common: &'a mut Common,
    pub warp: &'a mut Warp,
    /// The number in its block of the warp's first thread.
    pub first_thread: usize,
    pub lanes: &'a mut [Lane],
    /// The steps that have yet to be charged.
    pub steps: u64,
    /// Those that have been, since a group last let others run.
    pub slice: u64,
}

/// The instruction that is being run.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub routine: &'a Routine,
    pub at: Position,
    pub place: Place,
    /// The lanes of the group whose guard lets them run it.
    pub active: u32,
}

impl Step<'_> {
    pub fn next(&self) -> Position {
        Position { instruction: self.at.instruction + 1, ..self.at }
    }

    pub fn first_lane(&self) -> usize {
        self.active.trailing_zeros() as usize
    }

    /// The rank of lanes that go from here to `target`.
    fn rank_at(&self, target: usize) -> u32 {
        let (from, to) = (self.routine.ranks[self.at.instruction], self.routine.ranks[target]);
        if to.own <= from.own { to.repeated } else { to.own }
    }
}

impl<'a> Turn<'a> {
    pub fn run(mut self, ready: u32) {
        self.warp.groups.clear();
        self.start(ready & !self.warp.started);
        let mut unqueued = ready;
        while let Some(first) = lanes(unqueued).next() {
            let at = self.position(first);
            let together =
                lanes(unqueued).filter(|&lane| self.position(lane) == at).fold(0, |mask, lane| mask | 1 << lane);
            unqueued &= !together;
            self.finish_meeting(at, together & self.warp.meeting);
            self.queue(at, together);
        }
        while let Some(group) = self.warp.groups.pop() {
            self.run_group(group);
        }
    }

    /// Runs a group until it splits, jumps or pauses, or another should go first.
    fn run_group(&mut self, Group { mut at, lanes: mut group, .. }: Group) {
        let routine = self.routine(at.function);
        let mut result = [0; WARP];
        loop {
            let Instruction { guard, place, ref op } = routine.code[at.instruction];
            let active = match guard {
                None => group,
                Some((predicate, wanted)) => {
                    let row = &self.warp.registers[at.base + predicate as usize];
                    let set = (0..WARP).fold(0, |mask, lane| mask | (row[lane] as u32 & 1) << lane);
                    group & if wanted { set } else { !set }
                }
            };
            let step = Step { routine, at, place, active };
            self.steps += 1;
            match op {
                _ if active == 0 => {}
                Op::Compute { function, to, from } => {
                    let row = |source: usize| self.row(&step, from[source]);
                    function(&mut result, [row(0), row(1), row(2), row(3)], active);
                    self.write(&step, *to, &result);
                }
                _ => group &= !self.execute(&step, op),
            }
            if group == 0 {
                return;
            }
            at = step.next();
            if let Some(other) = self.warp.groups.last() {
                let rank = step.rank_at(at.instruction);
                if other.at.depth > at.depth || other.at.depth == at.depth && other.rank <= rank {
                    return self.warp.queue(Group { at, lanes: group, rank });
                }
            }
        }
    }

    /// Runs an instruction that does more than compute, and returns the lanes that leave the group.
    fn execute(&mut self, step: &Step<'a>, op: &Op) -> u32 {
        match *op {
            Op::Compute { .. } => unreachable!("the group runs it"),
            Op::Special { to, which } => self.write(step, to, &self.special(step, which)),
            Op::LocalAddress { to, address } => {
                self.write(step, to, &[address::at_depth(address, step.at.depth); WARP])
            }
            Op::Fence(scope) => {
                for lane in lanes(step.active) {
                    self.select(lane).fence(scope);
                }
            }
            Op::Load { ref access, ref to } => return self.load(step, access, to),
            Op::Store { ref access, ref from } => return self.store(step, access, from),
            Op::Atomic { ref access, update, to, from } => return self.atomic(step, access, update, to, from),
            Op::Branch { ref targets, index } => return self.branch(step, targets, index),
            Op::Call { callee, ref layout } => return self.call(step, callee, layout),
            Op::Return if step.at.depth > 0 => return self.leave(step),
            Op::Return | Op::Exit => {
                self.charge(step);
                lanes(step.active).for_each(|lane| self.lanes[lane].pause = Pause::Exit);
                self.warp.exited |= step.active;
                return step.active;
            }
            Op::Trap => {
                let what = "the thread ran a `trap`, as Rust does at a panic or an index out of bounds";
                self.fail(step, step.first_lane(), FaultKind::Trap, what.into(), "traps")
            }
            Op::Meet { meeting, to } => return self.meet(step, meeting, to),
        }
        0
    }

    fn branch(&mut self, step: &Step, targets: &[usize], index: Option<Operand>) -> u32 {
        let Some(index) = index else { return self.jump(step, targets[0], step.active) };
        for lane in lanes(step.active) {
            let index = self.row(step, index)[lane] as u32;
            let Some(&target) = targets.get(index as usize) else {
                let what = format!("there is no target {index} among a branch's {}", targets.len());
                self.fail(step, lane, FaultKind::OutOfBounds, what, "jumps to it")
            };
            self.jump(step, target, 1 << lane);
        }
        step.active
    }

    fn jump(&mut self, step: &Step, instruction: usize, jumping: u32) -> u32 {
        let at = Position { instruction, ..step.at };
        // Every loop has a jump back in the text.
        if instruction <= step.at.instruction && self.slice_is_over(step) {
            lanes(jumping).for_each(|lane| self.pause(lane, at, Pause::Yield(step.place)));
        } else {
            self.warp.queue(Group { at, lanes: jumping, rank: step.rank_at(instruction) });
        }
        jumping
    }

    fn slice_is_over(&mut self, step: &Step) -> bool {
        self.charge(step);
        let is_over = self.slice >= SLICE;
        self.slice %= SLICE;
        is_over
    }

    /// Books the steps so far, and stops the launch if they are too many.
    pub fn charge(&mut self, step: &Step) {
        self.slice += self.steps;
        let (steps, account) = (std::mem::take(&mut self.steps) + take_clock_visits(), &self.grid.account);
        self.common.steps += steps;
        account.steps.update(|total| total + steps);
        let (whole, limit) = if self.common.steps > account.budget.block_steps {
            ("block", account.budget.block_steps)
        } else if account.steps.get() > account.budget.steps {
            ("launch", account.budget.steps)
        } else {
            return;
        };
        let what = format!("the {whole} has not ended after {limit} steps");
        self.fail(step, step.first_lane(), FaultKind::RunsForever, what, "is still running here")
    }

    fn special(&self, step: &Step, which: Special) -> Row {
        let launch = self.machine.launch();
        let all = |value: u32| [value.into(); WARP];
        let each = |value: &dyn Fn(usize) -> u32| {
            let mut row = [0; WARP];
            lanes(step.active).for_each(|lane| row[lane] = value(lane).into());
            row
        };
        match which {
            Special::Thread(axis) => each(&|lane| self.machine.thread_idx(self.first_thread + lane)[axis]),
            Special::BlockSize(axis) => all(launch.block[axis]),
            Special::Block(axis) => all(self.machine.block_idx()[axis]),
            Special::GridSize(axis) => all(launch.grid_dim()[axis]),
            Special::Lane => each(&|lane| lane as u32),
            Special::Warp => all((self.first_thread / WARP) as u32),
            Special::LaneMask(wanted) => each(&|lane| {
                let parts = [(1 << lane) - 1, 1 << lane, u32::MAX << lane << 1];
                parts.into_iter().zip(wanted).map(|(part, wanted)| part * u32::from(wanted)).sum()
            }),
            Special::ActiveMask => all(step.active),
            Special::DynamicSharedBytes => all(launch.shared_bytes),
            Special::Clock => [self.grid.account.steps.get() + self.steps; WARP],
        }
    }

    pub fn routine(&self, function: usize) -> &'a Routine {
        self.module.routine(function).expect("only a decoded function is entered")
    }

    /// Lets `lanes` run from `at` when their turn comes.
    pub fn queue(&mut self, at: Position, lanes: u32) {
        self.warp.queue(Group { at, lanes, rank: self.routine(at.function).ranks[at.instruction].own });
    }

    fn position(&self, lane: usize) -> Position {
        self.warp.threads[lane].frames.last().expect("a thread that has started is in its kernel").at
    }

    /// Ends a lane's turn. It will go on at `at`.
    pub fn pause(&mut self, lane: usize, at: Position, pause: Pause) {
        self.warp.threads[lane].frames[at.depth].at = at;
        self.lanes[lane].pause = pause;
    }

    #[inline]
    pub fn row<'r>(&'r self, step: &Step<'r>, operand: Operand) -> &'r Row {
        match operand {
            Operand::Register(register) => &self.warp.registers[step.at.base + register as usize],
            Operand::Constant(constant) => &step.routine.constants[constant as usize],
        }
    }

    #[inline]
    pub fn row_mut(&mut self, step: &Step, register: Register) -> &mut Row {
        &mut self.warp.registers[step.at.base + register as usize]
    }

    /// Sets a register in the active lanes.
    #[inline]
    pub fn write(&mut self, step: &Step, register: Register, values: &Row) {
        let row = self.row_mut(step, register);
        if step.active == u32::MAX {
            *row = *values;
        } else {
            lanes(step.active).for_each(|lane| row[lane] = values[lane]);
        }
    }

    /// The machine, with `lane` as its running thread.
    #[inline]
    pub fn select(&mut self, lane: usize) -> &mut Machine {
        self.machine.select(self.first_thread + lane);
        self.machine
    }

    #[cold]
    pub fn fail(&mut self, step: &Step, lane: usize, kind: FaultKind, what: String, deed: &str) -> ! {
        self.select(lane).fail(kind, what, step.place, deed)
    }
}
