//! The functions that a module imports: printing, assertions, the heap, and launches from kernels.

use std::rc::Rc;

use gpu_sim::front::{self, Child, Refusal};
use gpu_sim::{FaultKind, Launch};

use super::Grid;
use super::memory::{number, put};
use super::step::{Step, Turn};
use crate::declarations::Space;
use crate::routine::{Layout, Library};
use crate::{Entry, address, printf};

/// What a call counts as, so that the budget bounds the memory that the simulator keeps for it.
const STEPS_PER_CALL: u64 = 100;
/// The most launches that a block can have prepared and not yet made.
const MAX_PREPARED: usize = 2048;

// CUDA's numbers.
const TAIL_STREAM: u64 = 3;
const FIRE_AND_FORGET_STREAM: u64 = 4;
const TOO_DEEP: u32 = 65;
const TOO_MANY_PENDING: u32 = 69;

struct Prepared {
    entry: Entry,
    launch: Launch,
    parameters: Vec<u8>,
}

/// The launches whose parameters the threads of a block are writing. Each has a region of the parameter space.
#[derive(Default)]
pub struct Launches(Vec<Option<Prepared>>);

impl Launches {
    const FIRST_REGION: usize = address::KERNEL_PARAMETERS + 1;

    fn slot(&mut self, region: usize) -> Option<&mut Option<Prepared>> {
        self.0.get_mut(region.checked_sub(Self::FIRST_REGION)?)
    }

    pub fn parameters(&mut self, region: usize) -> Option<&mut [u8]> {
        Some(&mut self.slot(region)?.as_mut()?.parameters)
    }

    /// Gives the generic address of its parameters, if there is room.
    fn add(&mut self, prepared: Prepared) -> Option<u64> {
        let index = self.0.iter().position(Option::is_none).or((self.0.len() < MAX_PREPARED).then_some(self.0.len()))?;
        self.0.resize_with(self.0.len().max(index + 1), || None);
        self.0[index] = Some(prepared);
        Some(address::window(Space::Parameter) + address::join(Self::FIRST_REGION + index, 0))
    }
}

impl Turn<'_> {
    pub fn call_library(&mut self, step: &Step, lane: usize, function: Library, layout: &Layout) {
        self.steps += STEPS_PER_CALL;
        let (thread, depth) = (&self.warp.threads[lane], step.at.depth);
        let arguments: Vec<_> =
            layout.parameters.iter().map(|at| number(&thread.local[thread.parameter(depth, at)])).collect();
        let word = |index: usize| arguments[index] as u64;
        let result = match function {
            Library::Printf => self.print(step, lane, word(0), word(1)),
            Library::AssertFail => {
                let condition =
                    printf::string(word(0), 200, &mut |at, len| self.read(step, lane, None, at, len) as u64);
                let what = format!("the assertion `{}` is false", String::from_utf8_lossy(&condition));
                self.fail(step, lane, FaultKind::Trap, what, "finds that")
            }
            Library::Malloc if word(0) > isize::MAX as u64 => 0,
            Library::Malloc => self.select(lane).malloc(word(0) as usize, step.place),
            Library::Free => {
                if word(0) != 0 {
                    self.select(lane).free(word(0), step.place);
                }
                0
            }
            Library::ParameterBuffer => {
                let [grid, block] = [1, 2].map(|index| [0, 32, 64].map(|shift| (arguments[index] >> shift) as u32));
                let launch = Launch { grid, block, shared_bytes: word(3) as u32, ..Launch::default() };
                self.prepare_launch(step, lane, address::function_at(word(0)), launch)
            }
            Library::Launch => self.launch(step, lane, word(0), word(1)).into(),
            Library::LastError => std::mem::take(&mut self.warp.threads[lane].last_error).into(),
            Library::PeekAtLastError => self.warp.threads[lane].last_error.into(),
        };
        let thread = &mut self.warp.threads[lane];
        if let Some(at) = layout.results.first().map(|at| thread.parameter(depth, at)) {
            put(&mut thread.local[at], result.into());
        }
    }

    /// Returns the number of arguments, as a GPU's `printf` does.
    fn print(&mut self, step: &Step, lane: usize, format: u64, arguments: u64) -> u64 {
        let account = &self.grid.account;
        let room = account.budget.output_bytes.saturating_sub(account.output.borrow().len());
        let (mut text, count) = printf::format(format, arguments, room, &mut |at, len| {
            self.steps += 1;
            self.read(step, lane, None, at, len) as u64
        });
        let overflows = text.len() > room;
        text.truncate(room);
        account.output.borrow_mut().append(&mut text);
        if overflows {
            let what = format!("a launch prints at most {} bytes", account.budget.output_bytes);
            self.fail(step, lane, FaultKind::Limit, what, "prints more");
        }
        count
    }

    /// Returns the address at which the thread is to write the child's parameters.
    fn prepare_launch(&mut self, step: &Step, lane: usize, function: usize, launch: Launch) -> u64 {
        if self.module.routine(function).is_none() || !self.module.declared.functions[function].is_kernel {
            self.fail(step, lane, FaultKind::BadLaunch, "the address is not that of a kernel".into(), "launches it");
        }
        let entry = Entry { module: Rc::clone(&self.grid.entry.module), function };
        let launch = Launch { kernel: front::intern(&entry.declaration().name), ..launch };
        let parameters = vec![0; entry.routine().layout.bytes()];
        self.common.launches.add(Prepared { entry, launch, parameters }).unwrap_or_else(|| {
            self.warp.threads[lane].last_error = TOO_MANY_PENDING;
            0
        })
    }

    /// Returns CUDA's number for the outcome.
    fn launch(&mut self, step: &Step, lane: usize, buffer: u64, stream: u64) -> u32 {
        let (space, buffer) = address::resolve(buffer);
        let slot = self.common.launches.slot(address::split(buffer).0).filter(|_| space == Space::Parameter);
        let Some(Prepared { entry, launch, parameters }) = slot.and_then(Option::take) else {
            self.fail(step, lane, FaultKind::BadLaunch, "no launch has been prepared there".into(), "makes it")
        };
        let deed = format!("launches {}", launch.kernel);
        if stream != 0 && stream != TAIL_STREAM {
            let name = if stream == FIRE_AND_FORGET_STREAM { "the fire-and-forget stream" } else { "this stream" };
            let what = format!("the interpreter lacks {name}; it has the block's and that for tail launches");
            self.fail(step, lane, FaultKind::BadLaunch, what, &deed);
        }
        // PTX does not say which parameters are pointers, but hardly any number looks like one of these.
        let words = entry.routine().layout.parameters.iter().filter(|at| at.len() == 8);
        for (space, address) in words.map(|at| address::resolve(number(&parameters[at.clone()]) as u64)) {
            let what = match (space, address::split(address)) {
                (Space::Shared, (1..address::SHARED_REGIONS, 0..0x4_0000)) => "the block's shared memory",
                (Space::Local, (1..address::SHARED_REGIONS, 0..0x4_0000)) => "a thread's local memory",
                _ => continue,
            };
            self.fail(step, lane, FaultKind::PrivateMemory, format!("an argument points to {what}"), &deed);
        }
        let (max_threads, tail) = (entry.declaration().max_threads, stream == TAIL_STREAM);
        let kernel = Rc::new(Grid::new(entry, parameters, Rc::clone(&self.grid.account)));
        let code =
            match self.select(lane).queue(Child { launch, max_threads, tail, views: Vec::new(), kernel }, step.place) {
                Ok(()) => return 0,
                Err(Refusal::TooDeep) => TOO_DEEP,
                Err(Refusal::TooManyPending) => TOO_MANY_PENDING,
            };
        self.warp.threads[lane].last_error = code;
        code
    }
}
