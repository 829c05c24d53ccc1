//! Runs kernels on a GPU or on the simulator, through one interface. This layer knows no kernel.
//!
//! ```
//! use gpu_std::{SliceMut, kernel, thread};
//! use warplab::device::{Buffer, Device, Shape};
//!
//! #[kernel]
//! fn double(values: SliceMut<f32>) {
//!     let i = thread::index_1d();
//!     if i < values.len() {
//!         values.store(i, 2.0 * values.load(i));
//!     }
//! }
//!
//! let device = Device::simulator();
//! let mut values = Buffer::from_slice(&device, &[1.0f32, 2.0, 3.0])?;
//! device.launch(Shape::cover([3], [32]), double(&mut values))?;
//! assert_eq!(values.to_vec()?, [2.0, 4.0, 6.0]);
//! assert_eq!(device.take_launched(), ["double"]);
//! # Ok::<(), warplab::device::Error>(())
//! ```
//!
//! A launch is checked against the kernel's signature, so a kernel that writes needs `&mut`:
//!
//! ```compile_fail,E0277
//! # use warplab::device::{Buffer, Device, Shape};
//! # #[gpu_std::kernel]
//! # fn double(values: gpu_std::SliceMut<f32>) {}
//! # let device = Device::simulator();
//! # let values = Buffer::from_slice(&device, &[1.0f32]).unwrap();
//! device.launch(Shape::cover([3], [32]), double(&values));
//! ```

mod backend;
mod buffer;
#[doc(hidden)]
pub mod columns;
mod cuda;
mod error;
mod grid_buffer;
mod info;
pub mod inspect;
mod interpreter;
mod loaded;
mod module;
#[doc(hidden)]
pub mod pages;
mod pinned;
mod signature;
mod sim;
mod stream;
mod toolkit;
mod volume_buffer;

use std::cell::RefCell;
use std::panic::Location;
use std::rc::Rc;
use std::time::Duration;

pub use buffer::Buffer;
/// rust-cuda's host crate, whose calls reach the driver that warplab loads. See [`Buffer::from_cust`].
pub use cust;
#[doc(hidden)]
pub use error::ByteCount;
pub use error::{Error, Result};
pub use gpu_interp::Budget;
use gpu_sim::Launch;
pub use gpu_sim::{Fault, FaultKind, Limits, LineProfile, Operation, Profile, Reserve, Witness};
pub use gpu_std::Shape;
use gpu_std::call::Call;
pub use grid_buffer::GridBuffer;
#[doc(hidden)]
pub use grid_buffer::row_pitch;
pub use info::{Hardware, Info};
pub use loaded::{LoadedKernel, Parameter};
pub use module::Module;
pub use pinned::PinnedBuffer;
pub use stream::{DeviceMemory, Event, Stream};
pub use toolkit::device_runtime;
pub use volume_buffer::VolumeBuffer;

use backend::{Backend, Streams};

/// A GPU, or the simulator of Rust or of PTX. Clones are handles to the same device.
///
/// Work runs in the order it is given. A launch may return before its kernel ends; a download waits for it. For work
/// that overlaps, see [`Stream`].
#[derive(Clone)]
pub struct Device {
    shared: Rc<Shared>,
}

struct Shared {
    backend: Box<dyn Backend>,
    /// No name stands twice, so it is never longer than the list of kernels.
    launched: RefCell<Vec<&'static str>>,
}

impl Device {
    fn new(backend: impl Backend + 'static) -> Self {
        Self { shared: Rc::new(Shared { backend: Box::new(backend), launched: RefCell::default() }) }
    }

    /// Opens GPU number `ordinal`, which will find its kernels in `modules`.
    pub fn gpu(ordinal: u32, modules: &'static [Module]) -> Result<Self> {
        Ok(Self::new(cuda::Gpu::open(ordinal, modules)?))
    }

    /// The simulator, which runs the kernels' Rust on the calling thread and checks every access.
    pub fn simulator() -> Self {
        Self::simulator_with(Limits::default())
    }

    /// The simulator with other limits. Low ones let a small test reach the splitting of tall launches, a full
    /// heap or a refused launch.
    pub fn simulator_with(limits: Limits) -> Self {
        Self::new(sim::Sim::new(limits, None))
    }

    /// The simulator's checks on the compiled code: an interpreter of PTX, which will find its kernels in `modules`.
    pub fn ptx(modules: &'static [Module]) -> Self {
        Self::ptx_with(modules, Limits::default(), Budget::default())
    }

    /// The interpreter with other limits, and another budget for each launch.
    pub fn ptx_with(modules: &'static [Module], limits: Limits, budget: Budget) -> Self {
        Self::new(sim::Sim::new(limits, Some(interpreter::Interpreter::new(modules, budget))))
    }

    /// What the device is.
    pub fn info(&self) -> &Info {
        self.shared.backend.info()
    }

    /// Bytes of a GPU's memory that are free. The simulator's memory is the host's, so it gives `None`.
    pub fn free_memory(&self) -> Result<Option<u64>> {
        self.shared.backend.free_memory()
    }

    /// Makes room for kernels that allocate or launch, and returns how much there is now. It never shrinks.
    ///
    /// That may be less than `wanted`, so size the work by the answer. In particular a GPU's heap cannot grow once a
    /// kernel of this process has used it.
    ///
    /// ```
    /// use warplab::device::{Device, Reserve};
    ///
    /// let room = Device::simulator().reserve(Reserve { heap_bytes: 64 << 20, ..Reserve::default() })?;
    /// assert_eq!((room.heap_bytes, room.pending_launches), (64 << 20, 2048));
    /// # Ok::<(), warplab::device::Error>(())
    /// ```
    pub fn reserve(&self, wanted: Reserve) -> Result<Reserve> {
        self.shared.backend.reserve(wanted)
    }

    /// Has a GPU's driver compile a kernel now, and not at its first launch. That shows whether it takes the PTX.
    pub fn compile(&self, kernel: &'static str) -> Result<()> {
        self.shared.backend.compile(kernel)
    }

    /// Starts a kernel.
    ///
    /// A grid with more rows of blocks than the device takes becomes several launches, which the kernel cannot tell
    /// from one. Such a grid cannot launch kernels.
    #[track_caller]
    pub fn launch(&self, shape: Shape, call: Call<'_>) -> Result<()> {
        let Shape { grid: [columns, rows, layers], block, shared_bytes } = shape;
        let limits = self.info().limits.for_kernel(call.max_threads());
        let most_rows = limits.grid[1].max(1);
        let part = |first: u32| Launch {
            kernel: call.name(),
            grid: [columns, (rows - first).min(most_rows), layers],
            block,
            shared_bytes,
            part_of: (rows > most_rows).then_some([first, rows]),
        };

        let foreign = call.arguments().owners().iter().any(|&owner| owner != self.id());
        let refusal = foreign.then(|| "one of its buffers lies on another device".to_owned());
        if let Some(what) = refusal.or_else(|| limits.refusal(&part(0))) {
            let witness = Witness::host(Location::caller(), "launches it");
            return Err(Fault::new(FaultKind::BadLaunch, Some(call.name()), what, vec![witness]).into());
        }
        if !self.shared.launched.borrow().contains(&call.name()) {
            self.shared.launched.borrow_mut().push(call.name());
        }
        (0..rows).step_by(most_rows as usize).try_for_each(|first| self.shared.backend.launch(part(first), &call))
    }

    /// The kernels that the host has launched since the last call: each name once, in the order of their first launches.
    pub fn take_launched(&self) -> Vec<&'static str> {
        self.shared.launched.take()
    }

    /// Waits until all work given so far is done, and reports its failure if it failed.
    pub fn synchronize(&self) -> Result<()> {
        self.shared.backend.synchronize()
    }

    /// Runs `work`, waits for what it launched, and says how long the device took. A GPU times itself with events.
    pub fn time<R, E: From<Error>>(&self, work: impl FnOnce() -> Result<R, E>) -> Result<(R, Duration), E> {
        let stop = self.shared.backend.start_timer()?;
        let result = work()?;
        Ok((result, stop()?))
    }

    /// Fills a [`constant_array!`](gpu_std::constant_array) with `values`, and zeros after them, for the launches that
    /// follow.
    ///
    /// # Panics
    /// If there are more than it holds.
    pub fn set_constant<T: bytemuck::Pod, const N: usize, const ID: u64>(
        &self,
        array: gpu_std::Constant<T, N, ID>,
        values: &[T],
    ) {
        assert!(values.len() <= N, "{} elements do not fit a constant array of {N}", values.len());
        let mut bytes = bytemuck::cast_slice(values).to_vec();
        bytes.resize(size_of::<[T; N]>(), 0);
        self.shared.backend.set_constant(&array.symbol(), &bytes);
    }

    /// Makes the simulator shuffle the order of blocks, warps and atomics from now on, as a GPU may. The same seed and
    /// the same launches give the same order. A GPU does nothing.
    pub fn set_seed(&self, seed: u64) {
        self.shared.backend.set_seed(seed);
    }

    /// Makes the simulator count, from now on, what each line of a kernel costs. A GPU does nothing.
    pub fn start_profile(&self) {
        self.shared.backend.start_profile();
    }

    /// Ends the counting that [`start_profile`](Self::start_profile) began, and returns the counts.
    pub fn take_profile(&self) -> Option<Profile> {
        self.shared.backend.take_profile()
    }

    /// Makes the interpreter keep what kernels print from now on, and not write it to stdout. Other devices do nothing.
    pub fn capture_output(&self) {
        if let Some(interpreter) = self.shared.backend.interpreter() {
            interpreter.captured.borrow_mut().get_or_insert_default();
        }
    }

    /// What has been [kept](Self::capture_output) since the last call.
    pub fn take_output(&self) -> Vec<u8> {
        let take = |it: &interpreter::Interpreter| it.captured.borrow_mut().as_mut().map(std::mem::take);
        self.shared.backend.interpreter().and_then(take).unwrap_or_default()
    }

    fn streams(&self) -> &dyn Streams {
        self.shared.backend.streams()
    }

    fn id(&self) -> usize {
        Rc::as_ptr(&self.shared).addr()
    }
}
