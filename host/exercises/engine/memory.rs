//! How much memory the host can give.

use std::alloc::{self, Layout};
use std::sync::OnceLock;

use bytemuck::Zeroable;
use rayon::prelude::*;
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};
use warplab_device::{ByteCount, pages};

use crate::{Error, Result};

/// Requests below this are not worth asking the system about.
const SMALL: u128 = 16 << 20;

static LIMIT: OnceLock<u64> = OnceLock::new();

/// From now on, takes `bytes` to be free without asking the system. Only the first call counts.
#[doc(hidden)]
pub fn limit_to(bytes: u64) {
    LIMIT.get_or_init(|| bytes);
}

/// Refuses work that needs more `bytes` than are free. `what` is the subject of the message: "a 9×9 grid".
pub fn ensure(bytes: u128, what: &str) -> Result<()> {
    if bytes < SMALL {
        return Ok(());
    }
    ensure_within(bytes, LIMIT.get().copied().or_else(available), what)
}

/// `count` zeros, whose pages the system supplies only when they are first touched.
pub fn zeroed<T: Zeroable>(count: usize, what: &str) -> Result<Vec<T>> {
    let bytes = count as u128 * size_of::<T>() as u128;
    if bytes == 0 {
        return Ok(std::iter::repeat_with(T::zeroed).take(count).collect());
    }
    ensure(bytes, what)?;
    let layout = Layout::array::<T>(count).map_err(|_| refused(bytes, what))?;
    // SAFETY: the layout's size is not zero.
    let start = unsafe { alloc::alloc_zeroed(layout) }.cast::<T>();
    if start.is_null() {
        return Err(refused(bytes, what));
    }
    // SAFETY: the global allocator gave `start` for exactly `count` values of `T`, and zeros are a valid `T`.
    let zeros = unsafe { Vec::from_raw_parts(start, count, count) };
    pages::prefer_huge(&zeros);
    Ok(zeros)
}

/// `copy_from_slice` on all threads, which then share the page faults of a fresh destination.
pub fn copy<T: Copy + Send + Sync>(from: &[T], to: &mut [T]) {
    assert_eq!(from.len(), to.len());
    let task = pages::HUGE_PAGE / size_of::<T>();
    to.par_chunks_mut(task).zip(from.par_chunks(task)).for_each(|(to, from)| to.copy_from_slice(from));
}

/// Appends to a list whose length the input decides, and fails where `Vec::push` would exhaust the memory.
pub fn push<T>(list: &mut Vec<T>, item: T, what: &str) -> Result<()> {
    reserve(list, 1, what)?;
    list.push(item);
    Ok(())
}

/// Makes room for `more` items, and fails where `Vec::reserve` would exhaust the memory.
pub fn reserve<T>(list: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
    if list.capacity() - list.len() < more {
        let more = more.max(list.len()).max(16);
        let bytes = (list.len() + more) as u128 * size_of::<T>() as u128;
        ensure(bytes, what)?;
        list.try_reserve_exact(more).map_err(|_| refused(bytes, what))?;
    }
    Ok(())
}

/// The bytes that `ulimit -v` still leaves, if it is set. sysinfo does not know this limit, so Linux is asked directly.
pub fn address_space() -> Option<u64> {
    let read = |name| std::fs::read_to_string(format!("/proc/self/{name}")).ok();
    address_space_in(&read("limits")?, &read("status")?)
}

fn address_space_in(limits: &str, status: &str) -> Option<u64> {
    let figure = |text: &str, key| -> Option<u64> {
        text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
    };
    Some(figure(limits, "Max address space")?.saturating_sub(figure(status, "VmSize:")? << 10))
}

fn ensure_within(bytes: u128, free: Option<u64>, what: &str) -> Result<()> {
    match free.map(u128::from) {
        Some(free) if bytes > free => Err(Error::Memory(format!(
            "{what} needs {} of memory, but {} is free; use a smaller size or free some memory",
            ByteCount(bytes),
            ByteCount(free)
        ))),
        _ => Ok(()),
    }
}

fn refused(bytes: u128, what: &str) -> Error {
    Error::Memory(format!("{what} needs {} of memory, which the system refused; use a smaller size", ByteCount(bytes)))
}

fn available() -> Option<u64> {
    [physical(), address_space()].into_iter().flatten().min()
}

/// The machine's free memory, or what the control group leaves if that is less.
fn physical() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    // Not the group's `free_memory`, which counts its file cache as used, though that gives way on demand.
    let group = system.process(pid).and_then(Process::cgroup_limits).map(|it| it.total_memory.saturating_sub(it.rss));
    machine.into_iter().chain(group).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_gives_both_figures() {
        let error = ensure_within(80_000_000_000, Some(3 << 29), "a grid").unwrap_err().to_string();
        assert!(error.starts_with("a grid needs 74.5 GiB of memory, but 1.5 GiB is free"), "{error}");
    }

    #[test]
    fn an_absurd_allocation_is_an_error() {
        assert!(matches!(zeroed::<f64>(usize::MAX, "a grid"), Err(Error::Memory(_))));
    }

    #[test]
    fn zeroed_memory_is_zero() {
        assert_eq!(zeroed::<f64>(3, "a grid").unwrap(), [0.0; 3]);
        assert!(zeroed::<f64>(0, "a grid").unwrap().is_empty());
    }

    #[test]
    fn the_address_space_limit_counts_what_is_already_mapped() {
        assert_eq!(address_space_in("Max address space  5000  9000 bytes", "VmSize:\t 2 kB\n"), Some(2952));
        assert_eq!(address_space_in("Max address space  unlimited", "VmSize:\t 2 kB\n"), None);
    }

    #[test]
    fn no_machine_has_an_exabyte_free() {
        assert!(ensure(1 << 60, "a grid").is_err());
    }
}
