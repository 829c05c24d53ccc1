//! How much memory the host can give.

use std::alloc::{self, Layout};
use std::sync::OnceLock;

use bytemuck::Zeroable;
use warplab_device::ByteCount;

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
    Ok(unsafe { Vec::from_raw_parts(start, count, count) })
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

/// The bytes that `ulimit -v` still leaves, if it is set.
pub fn address_space() -> Option<u64> {
    #[cfg(target_os = "linux")]
    return linux::address_space(&|path| std::fs::read_to_string(path).ok());
    #[cfg(not(target_os = "linux"))]
    None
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

#[cfg(not(target_os = "linux"))]
fn available() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}

#[cfg(target_os = "linux")]
fn available() -> Option<u64> {
    linux::available(&|path| std::fs::read_to_string(path).ok())
}

#[cfg(any(target_os = "linux", test))]
mod linux {
    /// Gives the text of a file under `/proc` or `/sys`.
    type Files<'a> = &'a dyn Fn(&str) -> Option<String>;

    /// The least of the machine's free memory and of what the address-space limit and the control groups leave.
    pub fn available(read: Files) -> Option<u64> {
        let machine = read("/proc/meminfo").and_then(|text| figure(&text, "MemAvailable:")).map(|kib| kib << 10);
        [machine, address_space(read), control_groups(read)].into_iter().flatten().min()
    }

    pub fn address_space(read: Files) -> Option<u64> {
        let limit = figure(&read("/proc/self/limits")?, "Max address space")?;
        Some(limit.saturating_sub(figure(&read("/proc/self/status")?, "VmSize:")? << 10))
    }

    /// A group is bound by its ancestors' limits too. Its file cache counts as used, but gives way on demand.
    fn control_groups(read: Files) -> Option<u64> {
        let groups = read("/proc/self/cgroup")?;
        let version_1 = groups.lines().find_map(|line| line.split_once(":memory:"));
        let (root, group, [limit, usage], prefix) = match version_1 {
            Some((_, group)) => ("/sys/fs/cgroup/memory", group, ["limit_in_bytes", "usage_in_bytes"], "total_"),
            None => {
                ("/sys/fs/cgroup", groups.lines().find_map(|line| line.strip_prefix("0::"))?, ["max", "current"], "")
            }
        };
        let room = |group: &str| {
            let file = |name: &str| read(&format!("{root}{group}/memory.{name}"));
            let (limit, usage) = (figure(&file(limit)?, "")?, figure(&file(usage)?, "")?);
            let stat = file("stat").unwrap_or_default();
            let cached = |list| figure(&stat, &format!("{prefix}{list}_file ")).unwrap_or(0);
            Some(limit.saturating_sub(usage.saturating_sub(cached("active") + cached("inactive"))))
        };
        let ancestors = std::iter::successors(Some(group.trim_end_matches('/')), |path| Some(path.rsplit_once('/')?.0));
        ancestors.filter_map(room).min()
    }

    /// The number after `key` at the start of a line. Words such as `max` and `unlimited` give none.
    fn figure(text: &str, key: &str) -> Option<u64> {
        text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn available_with(files: &[(&str, &str)]) -> Option<u64> {
        let machine = [("/proc/meminfo", "MemTotal: 900 kB\nMemAvailable:   100 kB\n")];
        linux::available(&|path| files.iter().chain(&machine).find(|file| file.0 == path).map(|file| file.1.into()))
    }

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
        let status = ("/proc/self/status", "VmSize:\t 2 kB\n");
        assert_eq!(available_with(&[("/proc/self/limits", "Max address space  5000  9000 bytes"), status]), Some(2952));
        assert_eq!(available_with(&[("/proc/self/limits", "Max address space  unlimited"), status]), Some(102_400));
    }

    #[test]
    fn a_parent_groups_limit_binds_and_its_file_cache_is_free() {
        let files = [
            ("/proc/self/cgroup", "0::/job/step\n"),
            ("/sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("/sys/fs/cgroup/job/memory.max", "1000\n"),
            ("/sys/fs/cgroup/job/memory.current", "900\n"),
            ("/sys/fs/cgroup/job/memory.stat", "anon 400\ninactive_file 300\nactive_file 200\n"),
        ];
        assert_eq!(available_with(&files), Some(600));
    }

    #[test]
    fn a_version_1_group_is_found_at_a_containers_root() {
        let files = [
            ("/proc/self/cgroup", "4:memory:/docker/1f\n0::/\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n"),
            ("/sys/fs/cgroup/memory/memory.usage_in_bytes", "250\n"),
        ];
        assert_eq!(available_with(&files), Some(750));
    }
}
