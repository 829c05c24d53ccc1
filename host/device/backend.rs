//! The untyped operations that a GPU and the simulator both provide.

use std::any::Any;
use std::panic::Location;
use std::time::Duration;

use gpu_sim::{Launch, Profile, Reserve};
use gpu_std::call::Call;

use crate::interpreter::Interpreter;
use crate::pages::Pages;
use crate::{Info, Result};

/// Rows of device memory that correspond to one run of bytes on the host.
#[derive(Clone, Copy)]
pub struct Rows {
    pub address: u64,
    /// Bytes copied from each row; not 0.
    pub bytes: usize,
    /// Bytes from one row's start to the next.
    pub pitch: usize,
}

impl Rows {
    /// The address of each row.
    pub fn addresses(self) -> impl Iterator<Item = u64> {
        (self.address..).step_by(self.pitch)
    }
}

/// Waits for the device, and gives the time since the timer was started.
pub type Timer<'a> = Box<dyn FnOnce() -> Result<Duration> + 'a>;

/// A kernel that was loaded from text.
pub trait Loaded {
    fn parameter_sizes(&self) -> Vec<usize>;
    /// `launch` is within the device's limits, and `parameters` have those sizes.
    fn launch(&self, launch: Launch, parameters: &[Vec<u8>]) -> Result<()>;
}

/// Addresses given to a backend lie, with their lengths, within its own live allocations; the buffers see to that.
pub trait Backend {
    fn info(&self) -> &Info;
    fn free_memory(&self) -> Result<Option<u64>>;
    /// `bytes` is not 0. The memory is uninitialised, and aligned for any access.
    fn allocate(&self, bytes: usize) -> Result<u64>;
    fn free(&self, address: u64);
    fn zero(&self, address: u64, bytes: usize) -> Result<()>;
    fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<()>;
    fn upload(&self, from: &[u8], to: Rows) -> Result<()>;
    fn download(&self, from: Rows, to: &mut [u8], caller: &'static Location<'static>) -> Result<()>;
    fn reserve(&self, wanted: Reserve) -> Result<Reserve>;
    fn compile(&self, _kernel: &'static str) -> Result<()> {
        Ok(())
    }
    /// `launch` is within the device's limits.
    fn launch(&self, launch: Launch, call: &Call) -> Result<()>;
    /// Loads `kernel` from the module `ptx`, which is called `name`.
    fn load(&self, name: &str, ptx: &str, kernel: &'static str) -> Result<Box<dyn Loaded + '_>>;
    fn interpreter(&self) -> Option<&Interpreter> {
        None
    }
    fn synchronize(&self) -> Result<()>;
    fn streams(&self) -> &dyn Streams;
    fn start_timer(&self) -> Result<Timer<'_>>;
    /// `bytes` fill the array `symbol` in constant memory, for the launches that follow.
    fn set_constant(&self, symbol: &str, bytes: &[u8]);
    fn set_seed(&self, _seed: u64) {}
    fn start_profile(&self) {}
    fn take_profile(&self) -> Option<Profile> {
        None
    }
}

/// Which way a copy goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Upload,
    Download,
}

/// A backend's own form of an event.
pub type Mark = Box<dyn Any>;

/// A backend's streams, each known by a small number. The backend's other work overlaps none of theirs.
pub trait Streams {
    fn create(&self) -> Result<usize>;
    /// The stream is idle.
    fn destroy(&self, stream: usize);
    /// Chooses the stream for the launches that follow.
    fn select(&self, stream: Option<usize>);
    fn record(&self, stream: usize) -> Result<Mark>;
    /// Makes a stream wait, or with `None` the host.
    fn wait(&self, stream: Option<usize>, mark: &Mark) -> Result<()>;
    /// Both have happened.
    fn elapsed(&self, earlier: &Mark, later: &Mark) -> Result<Duration>;
    fn pin(&self, _pages: &Pages) -> Result<()> {
        Ok(())
    }
    fn unpin(&self, _pages: &Pages) {}
    /// # Safety
    /// `host` must stay live until the stream has done the copy, and nothing may use it in a way that races.
    unsafe fn start_copy(
        &self,
        stream: usize,
        direction: Direction,
        host: *mut [u8],
        rows: Rows,
        caller: &'static Location<'static>,
    ) -> Result<()>;
}
