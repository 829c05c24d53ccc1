//! A real GPU, through cust. No other module uses cust.

mod copy;
mod driver;
mod functions;
mod interop;
mod kernel;
mod loaded;
mod on_chip;
mod probe;
mod runtime;
mod staging;
mod status;
mod streams;

use std::cell::{RefCell, RefMut};
use std::collections::hash_map::{Entry, HashMap};
use std::panic::Location;
use std::ptr;
use std::rc::Rc;

use cust::context::{Context, CurrentContext};
use cust::stream::Stream;
use cust::sys;
use gpu_sim::Launch;
use gpu_std::call::Call;
use kernel::Kernel;
use staging::Staging;
use status::Status;
use streams::{Event, Queues};

use crate::backend::{Backend, Direction, Loaded, Rows, Streams, Timer};
use crate::{Error, Info, Module, Reserve, Result};

/// The fields are dropped in order, and the context must be last.
pub struct Gpu {
    info: Info,
    modules: &'static [Module],
    constants: RefCell<on_chip::Constants>,
    kernels: RefCell<HashMap<&'static str, Kernel>>,
    queues: Queues,
    staging: Staging,
    context: Context,
}

impl Gpu {
    pub fn open(ordinal: u32, modules: &'static [Module]) -> Result<Self> {
        let (device, info) = probe::probe(ordinal)?;
        let context = Context::new(device).or_fail("create a context")?;
        Ok(Self {
            info,
            modules,
            constants: RefCell::default(),
            kernels: RefCell::default(),
            queues: Queues::new()?,
            staging: Staging::default(),
            context,
        })
    }

    /// Makes this the thread's GPU, since the thread may have several.
    fn enter(&self) -> Result<()> {
        CurrentContext::set_current(&self.context).or_fail("be selected")
    }

    /// A kernel, which is compiled when it is first asked for.
    fn kernel(&self, name: &'static str) -> Result<RefMut<'_, Kernel>> {
        self.enter()?;
        let mut kernels = self.kernels.borrow_mut();
        if let Entry::Vacant(place) = kernels.entry(name) {
            place.insert(Kernel::load(name, self.modules)?);
        }
        Ok(RefMut::map(kernels, |kernels| kernels.get_mut(name).expect("it is there by now")))
    }

    /// A stream that is about to get work; `None` is the device's own.
    fn stream(&self, id: Option<usize>) -> Result<Rc<Stream>> {
        self.enter()?;
        self.queues.get(id)
    }

    /// Leaves a small copy to the driver, and waits for it.
    ///
    /// # Safety
    /// `host` must be borrowed for the call, and for a download exclusively.
    unsafe fn copy_directly(&self, direction: Direction, host: *mut [u8], rows: Rows) -> Result<()> {
        // SAFETY: the rows lie in a live allocation, and the copy ends before the borrow does.
        let started = unsafe { copy::start(&*self.stream(None)?, direction, host, rows, 0) };
        self.synchronize().and(started)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let _ = self.enter();
    }
}

impl Backend for Gpu {
    fn info(&self) -> &Info {
        &self.info
    }

    fn free_memory(&self) -> Result<Option<u64>> {
        self.enter()?;
        Ok(Some(cust::memory::mem_get_info().or_fail("tell its free memory")?.0 as u64))
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        self.enter()?;
        let mut address = 0;
        // SAFETY: the driver writes only `address`.
        match unsafe { sys::cuMemAlloc_v2(&mut address, bytes) }.or_fail("allocate memory") {
            Err(Error::Driver { code: status::OUT_OF_MEMORY, .. }) => {
                Err(Error::OutOfMemory { needed: bytes as u128, free: self.free_memory()? })
            }
            outcome => outcome.map(|()| address),
        }
    }

    fn free(&self, address: u64) {
        // If an earlier kernel failed, so does this, and the next call that can report it will.
        if self.synchronize().is_ok() {
            // SAFETY: the address is from `allocate`, and no kernel is running.
            unsafe { sys::cuMemFree_v2(address) };
        }
    }

    fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        let stream = self.stream(None)?;
        // SAFETY: the bytes lie in a live allocation.
        unsafe { sys::cuMemsetD8Async(address, 0, bytes, stream.as_inner()) }.or_fail("clear memory")
    }

    fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<()> {
        let stream = self.stream(None)?;
        // SAFETY: the bytes lie in two live allocations.
        unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes, stream.as_inner()) }.or_fail("copy memory")
    }

    fn upload(&self, from: &[u8], to: Rows) -> Result<()> {
        if staging::threads_for(from.len()) == 1 {
            // SAFETY: an upload only reads `from`.
            return unsafe { self.copy_directly(Direction::Upload, ptr::from_ref(from).cast_mut(), to) };
        }
        self.synchronize()?;
        self.staging.upload(&self.context, from, to)
    }

    fn download(&self, from: Rows, to: &mut [u8], _: &'static Location<'static>) -> Result<()> {
        if staging::threads_for(to.len()) == 1 {
            // SAFETY: `to` is borrowed exclusively.
            return unsafe { self.copy_directly(Direction::Download, to, from) };
        }
        self.synchronize()?;
        self.staging.download(&self.context, from, to)
    }

    fn reserve(&self, wanted: Reserve) -> Result<Reserve> {
        self.enter()?;
        runtime::reserve(wanted)
    }

    fn compile(&self, kernel: &'static str) -> Result<()> {
        self.kernel(kernel).map(drop)
    }

    fn launch(&self, launch: Launch, call: &Call) -> Result<()> {
        self.kernel(launch.kernel)?.launch(self, launch, call)
    }

    fn set_constant(&self, symbol: &str, bytes: &[u8]) {
        self.constants.borrow_mut().insert(symbol.to_owned(), bytes.into());
    }

    fn load(&self, name: &str, ptx: &str, kernel: &'static str) -> Result<Box<dyn Loaded + '_>> {
        Ok(Box::new(loaded::Compiled::new(self, name, ptx, kernel)?))
    }

    fn synchronize(&self) -> Result<()> {
        self.stream(None)?.synchronize().or_fail("finish a kernel")
    }

    fn streams(&self) -> &dyn Streams {
        self
    }

    fn start_timer(&self) -> Result<Timer<'_>> {
        let start = Event::record(&*self.stream(None)?)?;
        Ok(Box::new(move || {
            let end = Event::record(&*self.stream(None)?)?;
            end.synchronize()?;
            end.since(&start)
        }))
    }
}
