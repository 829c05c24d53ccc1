//! Files that are written whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;
use std::{mem, thread};

use tempfile::TempPath;
use warplab_exercises::{Error, Result};

/// Temporary files that are neither committed nor dropped yet.
type Registry = Mutex<Vec<PathBuf>>;

static UNFINISHED: Registry = Mutex::new(Vec::new());

/// Removes the temporary file of every live [`Output`], for a program that is about to exit. From then on a thread
/// that makes, commits or drops an output waits for that exit, so that it leaves no new file and reports no failure.
pub fn discard_unfinished() {
    mem::forget(discard(&UNFINISHED));
}

fn discard(registry: &Registry) -> Option<MutexGuard<'_, Vec<PathBuf>>> {
    /// The wait has an end, since the caller may have run out of memory while holding the lock itself.
    const WAIT: [Duration; 200] = [Duration::from_millis(10); 200];
    let mut unfinished = WAIT.into_iter().find_map(|pause| match registry.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => {
            thread::sleep(pause);
            None
        }
    })?;
    for path in unfinished.drain(..) {
        // The program is on its way out, and can do nothing about a failure.
        let _ = fs::remove_file(path);
    }
    Some(unfinished)
}

fn lock(registry: &Registry) -> MutexGuard<'_, Vec<PathBuf>> {
    registry.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A buffered file that takes its target's place on [`commit`](Self::commit). Dropping it changes nothing.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    destination: Destination,
}

#[derive(Debug)]
enum Destination {
    /// A regular file, which a rename replaces.
    File { target: PathBuf, temporary: TempPath, _entry: Entry },
    /// A device or a pipe, which gets a copy.
    Stream,
    /// Reopening stdout by name would lose its position in a file that it is redirected to.
    Stdout,
}

/// A temporary file's place in a registry, given up on drop.
#[derive(Debug)]
struct Entry(&'static Registry, PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        lock(self.0).retain(|path| *path != self.1);
    }
}

impl Output {
    /// Prepares to write `path`, or stdout for `-`. Call it before the work, so that a bad path fails early.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Self::create_in(path.as_ref(), &UNFINISHED)
    }

    fn create_in(path: &Path, registry: &'static Registry) -> Result<Self> {
        let (file, destination) = open(path, registry).map_err(|source| write_error(path, source))?;
        Ok(Self { path: path.into(), file: BufWriter::with_capacity(256 << 10, file), destination })
    }

    /// The target, as the user named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Has the file system find room now for `bytes` that are sure to come, which makes writing them quicker.
    pub fn reserve(&self, bytes: u64) {
        #[cfg(target_os = "linux")]
        if let Ok(bytes) = bytes.try_into() {
            use std::os::fd::AsRawFd;
            // SAFETY: the descriptor is open, and this mode changes neither the file's length nor its content. If it
            // fails for lack of room, so will the write.
            unsafe { libc::fallocate(self.file.get_ref().as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, 0, bytes) };
        }
        let _ = bytes;
    }

    /// Turns a failure to write into an error that names the target.
    pub fn error(&self, source: io::Error) -> Error {
        write_error(&self.path, source)
    }

    /// Puts what was written in the target's place.
    pub fn commit(self) -> Result<()> {
        let Self { path, file, destination } = self;
        let file = file.into_inner().map_err(io::IntoInnerError::into_error);
        let outcome = file.and_then(|file| match destination {
            Destination::File { target, temporary, _entry } => {
                close(file)?;
                temporary.persist(target).map_err(|failure| failure.error)
            }
            Destination::Stream => copy(file, OpenOptions::new().append(true).open(&path)?),
            Destination::Stdout => copy(file, io::stdout().lock()),
        });
        outcome.map_err(|source| write_error(&path, source))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Output {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

pub(super) fn write_error(path: &Path, source: io::Error) -> Error {
    Error::Io { action: "write", path: path.into(), source }
}

/// A network file system may report a full disk or quota only now, which dropping the file would hide.
#[cfg(unix)]
fn close(file: File) -> io::Result<()> {
    use std::os::fd::IntoRawFd;
    // SAFETY: the descriptor has no other owner, and is not used again.
    if unsafe { libc::close(file.into_raw_fd()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(not(unix))]
fn close(file: File) -> io::Result<()> {
    file.sync_data()
}

fn copy(mut from: File, mut to: impl Write) -> io::Result<()> {
    from.rewind()?;
    io::copy(&mut from, &mut to)?;
    to.flush()
}

fn open(path: &Path, registry: &'static Registry) -> io::Result<(File, Destination)> {
    let target = follow_links(path);
    if path == Path::new("-") || ["/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| target == Path::new(name)) {
        return Ok((tempfile::tempfile()?, Destination::Stdout));
    }
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        other => Some(other?),
    };
    let names_folder = path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator);
    if names_folder || existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder; name a file in it"));
    }
    if let Some(existing) = &existing {
        if !existing.is_file() || is_descriptor(&target) {
            return Ok((tempfile::tempfile()?, Destination::Stream));
        }
        // A rename would replace even a file that is protected against writing.
        OpenOptions::new().write(true).open(&target)?;
    }

    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.exists() {
        let cause = format!("the folder {} does not exist; create it first", folder.display());
        return Err(io::Error::new(ErrorKind::NotFound, cause));
    }
    // The lock is held from before the file exists, so that `discard` cannot miss it.
    let mut unfinished = lock(registry);
    let made =
        tempfile::Builder::new().prefix(".warplab-").suffix(".tmp").make_in(folder, |path| File::create_new(path));
    let (file, temporary) = made?.into_parts();
    unfinished.push(temporary.to_path_buf());
    drop(unfinished);
    if let Some(existing) = existing {
        // Some file systems have no permissions to keep.
        let _ = file.set_permissions(existing.permissions());
    }
    Ok((file, Destination::File { target, _entry: Entry(registry, temporary.to_path_buf()), temporary }))
}

/// Where a chain of symbolic links ends, even if nothing is there yet.
pub(crate) fn follow_links(path: &Path) -> PathBuf {
    /// Linux gives up at this many too, and reports the loop when the path is opened.
    const MAX_LINKS: usize = 40;
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(next) if !is_descriptor(&path) => path = path.parent().unwrap_or(Path::new("")).join(next),
            _ => break,
        }
    }
    path
}

fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd")
}

#[cfg(test)]
mod tests;
