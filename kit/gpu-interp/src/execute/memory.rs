//! Loads, stores and atomics. The simulator checks those of global, constant and shared memory. Local memory and
//! parameters belong to one thread, so they need only their bounds checked.

use gpu_sim::FaultKind;
use gpu_sim::front::{Action, Atomic, Pause};

use super::step::{Step, Turn};
use crate::address::{self, Area};
use crate::declarations::Space;
use crate::routine::{Access, Operand, Register, Update};
use crate::types::Type;
use crate::{Row, WARP, alu, lanes};

/// The bytes of the widest access.
const WIDEST: usize = 16;

/// Where an access lands.
enum Target<'t> {
    /// At this address of the simulator's.
    Checked(u64),
    Private(&'t mut [u8]),
    ReadOnly(&'t [u8]),
}

impl Turn<'_> {
    fn addresses(&self, step: &Step, access: &Access) -> Row {
        let offset = if access.in_frame { address::at_depth(access.offset, step.at.depth) } else { access.offset };
        // The sum wraps round at the width of the base's register.
        let mask = if access.base_mask == 0 { u64::MAX } else { access.base_mask };
        self.row(step, access.base).map(|base| base.wrapping_add(offset) & mask)
    }

    /// Finds `len` bytes at an address of `space`, or at a generic one.
    #[inline(always)]
    fn target(
        &mut self,
        step: &Step,
        lane: usize,
        space: Option<Space>,
        address: u64,
        len: usize,
        action: Action,
    ) -> Target<'_> {
        self.select(lane);
        match space.map_or_else(|| address::resolve(address), |space| (space, address)) {
            (Space::Global | Space::Constant, address) => Target::Checked(address),
            (Space::Shared, address) => {
                let (region, offset) = address::split(address);
                Target::Checked(match self.common.shared.get(region) {
                    Some(&start) if start != 0 && offset >= 0 => start + offset as u64,
                    _ => self.first_shared_access(step, lane, address, len, action),
                })
            }
            (space, address) => self.private(step, lane, space, address, len, action),
        }
    }

    #[cold]
    fn first_shared_access(&mut self, step: &Step, lane: usize, address: u64, len: usize, action: Action) -> u64 {
        let (region, offset) = address::split(address);
        let size = match region {
            0 => None,
            address::DYNAMIC_SHARED => Some(self.machine.launch().shared_bytes as usize),
            _ => self.module.shared_regions.borrow().get(region).copied(),
        };
        let Some(size) = size.filter(|_| offset >= 0) else {
            self.refuse(step, lane, "shared", size, offset, len, action)
        };
        let start = match region {
            address::DYNAMIC_SHARED => self.machine.dynamic_shared(),
            _ => self.machine.shared(region as u64, size, step.place),
        };
        self.common.shared.resize(self.common.shared.len().max(region + 1), 0);
        self.common.shared[region] = start;
        start + offset as u64
    }

    /// Finds bytes of local memory or of parameters.
    fn private(
        &mut self,
        step: &Step,
        lane: usize,
        space: Space,
        address: u64,
        len: usize,
        action: Action,
    ) -> Target<'_> {
        let (region, offset) = address::split(address);
        let frames = &self.warp.threads[lane].frames;
        let area = Area::of(region).filter(|&(depth, _)| space == Space::Local && depth < frames.len());
        let bounds = match (area, space) {
            (Some((depth, area)), _) => {
                Some((frames[depth].bounds[area as usize], frames[depth].bounds[area as usize + 1]))
            }
            (None, Space::Local) => None,
            _ if region == address::KERNEL_PARAMETERS => Some((0, self.grid.parameters.len())),
            _ => self.common.launches.parameters(region).map(|buffer| (0, buffer.len())),
        };
        let size = bounds.map(|(start, end)| end - start);
        let Some((start, _)) =
            bounds.filter(|_| offset >= 0 && Some(offset as usize + len) <= size && offset % len as i64 == 0)
        else {
            self.refuse(
                step,
                lane,
                if space == Space::Local { "local" } else { "parameter" },
                size,
                offset,
                len,
                action,
            )
        };
        let bytes = start + offset as usize..start + offset as usize + len;
        if let Some((_, area)) = area {
            if area == Area::Variables {
                self.machine.count_local(bytes.start as u64, len, action, step.place);
            }
            Target::Private(&mut self.warp.threads[lane].local[bytes])
        } else if let Some(buffer) = self.common.launches.parameters(region) {
            Target::Private(&mut buffer[bytes])
        } else {
            Target::ReadOnly(&self.grid.parameters[bytes])
        }
    }

    /// Stops the launch at an access to a region of `size` bytes, or to none.
    #[cold]
    #[allow(clippy::too_many_arguments)]
    fn refuse(
        &mut self,
        step: &Step,
        lane: usize,
        space: &str,
        size: Option<usize>,
        offset: i64,
        len: usize,
        action: Action,
    ) -> ! {
        let spot = |size| format!("{len} bytes at offset {offset} of {size} bytes of {space} memory");
        let (kind, what) = match size {
            None => (FaultKind::OutOfBounds, format!("the address is in no {space} variable that exists")),
            Some(size) if offset < 0 || offset as usize + len > size => (FaultKind::OutOfBounds, spot(size)),
            Some(size) => (FaultKind::Misaligned, format!("{}, not at a multiple of {len}", spot(size))),
        };
        self.fail(step, lane, kind, what, if action == Action::Read { "reads it" } else { "writes it" })
    }

    /// Reads `len` bytes, a power of two, as a little-endian number.
    #[inline(always)]
    pub fn read(&mut self, step: &Step, lane: usize, space: Option<Space>, address: u64, len: usize) -> u128 {
        match self.target(step, lane, space, address, len, Action::Read) {
            Target::Checked(address) => number(self.machine.load(address, len, len, step.place)),
            Target::Private(bytes) => number(bytes),
            Target::ReadOnly(bytes) => number(bytes),
        }
    }

    /// Returns the lanes that pause.
    pub fn load(&mut self, step: &Step, access: &Access, to: &[Register]) -> u32 {
        let (addresses, ty) = (self.addresses(step, access), access.ty);
        if let Some(atomic) = access.atomic {
            return self.atomically(step, |turn, lane| {
                for (offset, &to) in (0..).step_by(ty.bytes()).zip(to) {
                    let address = addresses[lane].wrapping_add(offset);
                    turn.row_mut(step, to)[lane] = turn.update(step, lane, access, atomic, address, 0, |old, _| old);
                }
            });
        }
        let (len, first) = (to.len() * ty.bytes(), step.first_lane());
        let element = |whole: u128, index: usize| ty.extend((whole >> (index as u32 * ty.bits)) as u64);
        // Nothing can race with these, so one read serves all lanes that have one address.
        let is_constant = match access.space {
            Some(Space::Parameter) => true,
            Some(Space::Constant) => !self.machine.is_profiling(),
            _ => false,
        };
        if is_constant && (access.base_mask == 0 || lanes(step.active).all(|lane| addresses[lane] == addresses[first]))
        {
            let whole = self.read(step, first, access.space, addresses[first], len);
            to.iter().enumerate().for_each(|(index, &to)| self.write(step, to, &[element(whole, index); WARP]));
            return 0;
        }
        // With its length known, the loop for a word is much quicker.
        if let (&[to], 4) = (to, len) {
            for lane in lanes(step.active) {
                self.row_mut(step, to)[lane] =
                    ty.extend(self.read(step, lane, access.space, addresses[lane], 4) as u64);
            }
            return 0;
        }
        for lane in lanes(step.active) {
            let whole = self.read(step, lane, access.space, addresses[lane], len);
            to.iter().enumerate().for_each(|(index, &to)| self.row_mut(step, to)[lane] = element(whole, index));
        }
        0
    }

    /// Returns the lanes that pause.
    pub fn store(&mut self, step: &Step, access: &Access, from: &[Operand]) -> u32 {
        let (addresses, ty) = (self.addresses(step, access), access.ty);
        if let Some(atomic) = access.atomic {
            return self.atomically(step, |turn, lane| {
                for (offset, &from) in (0..).step_by(ty.bytes()).zip(from) {
                    let (address, value) = (addresses[lane].wrapping_add(offset), turn.row(step, from)[lane]);
                    turn.update(step, lane, access, atomic, address, value & ty.mask(), |_, _| value);
                }
            });
        }
        let len = from.len() * ty.bytes();
        if let (&[from], 4) = (from, len) {
            let words = *self.row(step, from);
            for lane in lanes(step.active) {
                self.overwrite(step, lane, access.space, addresses[lane], 4, words[lane].into());
            }
            return 0;
        }
        for lane in lanes(step.active) {
            let mut whole = 0;
            for &from in from.iter().rev() {
                whole = whole << ty.bits | u128::from(self.row(step, from)[lane] & ty.mask());
            }
            self.overwrite(step, lane, access.space, addresses[lane], len, whole);
        }
        0
    }

    #[inline(always)]
    fn overwrite(&mut self, step: &Step, lane: usize, space: Option<Space>, address: u64, len: usize, value: u128) {
        match self.target(step, lane, space, address, len, Action::Write) {
            Target::Checked(address) => put(self.machine.store(address, len, len, step.place), value),
            Target::Private(bytes) => put(bytes, value),
            Target::ReadOnly(_) => self.refuse_write(step, lane),
        }
    }

    /// Returns the lanes that pause.
    pub fn atomic(&mut self, step: &Step, access: &Access, update: Update, to: Register, from: [Operand; 2]) -> u32 {
        let (addresses, ty) = (self.addresses(step, access), access.ty);
        let atomic = access.atomic.expect("an atomic instruction has an order");
        self.atomically(step, |turn, lane| {
            let [b, c] = from.map(|from| turn.row(step, from)[lane] & ty.mask());
            let new = |old, in_global_memory| updated(update, ty, in_global_memory, [old, b, c]);
            turn.row_mut(step, to)[lane] = turn.update(step, lane, access, atomic, addresses[lane], b, new);
        })
    }

    /// Replaces one element by what `new` makes of it and of whether it is in global memory, and returns the old one.
    #[allow(clippy::too_many_arguments)]
    fn update(
        &mut self,
        step: &Step,
        lane: usize,
        access: &Access,
        atomic: Atomic,
        address: u64,
        operand: u64,
        new: impl Fn(u64, bool) -> u64,
    ) -> u64 {
        let (ty, reads) = (access.ty, atomic.action == Action::AtomicRead);
        let is_global = access.space.unwrap_or(address::resolve(address).0) == Space::Global;
        let action = if reads { Action::Read } else { Action::Write };
        ty.extend(match self.target(step, lane, access.space, address, ty.bytes(), action) {
            Target::Checked(address) => self
                .machine
                .atomic(address, ty.bytes(), atomic, operand, step.place, |old| new(old, is_global) & ty.mask()),
            Target::Private(bytes) => {
                let old = number(bytes) as u64;
                put(bytes, new(old, false).into());
                old
            }
            Target::ReadOnly(bytes) if reads => number(bytes) as u64,
            Target::ReadOnly(_) => self.refuse_write(step, lane),
        })
    }

    /// Lets each active lane make an atomic `access`. Pauses those that may be waiting for another, and returns them.
    fn atomically(&mut self, step: &Step, mut access: impl FnMut(&mut Self, usize)) -> u32 {
        self.charge(step);
        let mut paused = 0;
        for lane in lanes(step.active) {
            access(self, lane);
            if self.machine.should_yield() {
                self.pause(lane, step.next(), Pause::Yield(step.place));
                paused |= 1 << lane;
            }
        }
        paused
    }

    fn refuse_write(&mut self, step: &Step, lane: usize) -> ! {
        self.fail(step, lane, FaultKind::OutOfBounds, "a kernel's parameters are read-only".into(), "writes one")
    }
}

fn updated(update: Update, ty: Type, in_global_memory: bool, [old, b, c]: [u64; 3]) -> u64 {
    match update {
        Update::Add if ty.is_float() => alu::atomic_sum(ty, in_global_memory, old, b),
        Update::Add => old.wrapping_add(b),
        Update::Min => ty.integer(old).min(ty.integer(b)) as u64,
        Update::Max => ty.integer(old).max(ty.integer(b)) as u64,
        Update::And => old & b,
        Update::Or => old | b,
        Update::Xor => old ^ b,
        Update::Exchange => b,
        Update::CompareAndSwap if old == b => c,
        Update::CompareAndSwap => old,
        Update::Increment if old >= b => 0,
        Update::Increment => old + 1,
        Update::Decrement if old == 0 || old > b => b,
        Update::Decrement => old - 1,
    }
}

/// Up to [`WIDEST`] bytes as a little-endian number. The usual sizes take no call to `memcpy`.
#[inline(always)]
pub fn number(bytes: &[u8]) -> u128 {
    if let Ok(word) = bytes.try_into() {
        return u32::from_le_bytes(word).into();
    } else if let Ok(pair) = bytes.try_into() {
        return u64::from_le_bytes(pair).into();
    } else if let Ok(all) = bytes.try_into() {
        return u128::from_le_bytes(all);
    }
    let mut all = [0; WIDEST];
    all[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(all)
}

#[inline(always)]
pub fn put(bytes: &mut [u8], number: u128) {
    match bytes.len() {
        4 => bytes.copy_from_slice(&(number as u32).to_le_bytes()),
        8 => bytes.copy_from_slice(&(number as u64).to_le_bytes()),
        WIDEST => bytes.copy_from_slice(&number.to_le_bytes()),
        len => bytes.copy_from_slice(&number.to_le_bytes()[..len]),
    }
}
