//! A real GPU, through cust. No other module uses cust.

mod driver;
mod kernel;
mod probe;
mod runtime;
mod status;

use std::cell::{RefCell, RefMut};
use std::collections::hash_map::{Entry, HashMap};
use std::panic::Location;
use std::ptr;
use std::time::Duration;

use cust::context::{Context, CurrentContext};
use cust::event::{Event, EventFlags};
use cust::stream::{Stream, StreamFlags};
use cust::sys::{self, CUDA_MEMCPY2D, CUmemorytype};
use gpu_sim::Launch;
use gpu_std::call::Call;
use kernel::Kernel;
use status::Status;

use crate::backend::{Backend, Rows, Timer};
use crate::{Error, Info, Module, Reserve, Result};

/// The driver's two-dimensional copy takes no longer rows.
const MAX_PITCH: usize = i32::MAX as usize;

/// The fields are dropped in order, and the context must be last.
pub struct Gpu {
    info: Info,
    modules: &'static [Module],
    kernels: RefCell<HashMap<&'static str, Kernel>>,
    /// A blocking stream, so that the driver's synchronous copies wait for it.
    stream: Stream,
    context: Context,
}

impl Gpu {
    pub fn open(ordinal: u32, modules: &'static [Module]) -> Result<Self> {
        let (device, info) = probe::probe(ordinal)?;
        let context = Context::new(device).or_fail("create a context")?;
        let stream = Stream::new(StreamFlags::DEFAULT, None).or_fail("create a stream")?;
        Ok(Self { info, modules, kernels: RefCell::default(), stream, context })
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

    fn event(&self) -> Result<Event> {
        self.enter()?;
        let event = Event::new(EventFlags::DEFAULT).or_fail("create an event")?;
        event.record(&self.stream).or_fail("record an event")?;
        Ok(event)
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
        self.enter()?;
        // SAFETY: the bytes lie in a live allocation.
        unsafe { sys::cuMemsetD8Async(address, 0, bytes, self.stream.as_inner()) }.or_fail("clear memory")
    }

    fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<()> {
        self.enter()?;
        // SAFETY: the bytes lie in two live allocations.
        unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes, self.stream.as_inner()) }.or_fail("copy memory")
    }

    fn upload(&self, from: &[u8], to: Rows) -> Result<()> {
        self.enter()?;
        let Some(run) = contiguous_run(to, from.len()) else {
            let copy = CUDA_MEMCPY2D {
                srcHost: from.as_ptr().cast(),
                dstMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
                dstDevice: to.address,
                dstPitch: to.pitch,
                ..packed_rows(to, from.len())
            };
            // SAFETY: the copy reads exactly `from`, and writes rows of a live allocation.
            return unsafe { sys::cuMemcpy2D_v2(&copy) }.or_fail("take an upload");
        };
        from.chunks(run).zip(to.addresses()).try_for_each(|(bytes, address)| {
            // SAFETY: as above.
            unsafe { sys::cuMemcpyHtoD_v2(address, bytes.as_ptr().cast(), bytes.len()) }.or_fail("take an upload")
        })
    }

    fn download(&self, from: Rows, to: &mut [u8], _: &'static Location<'static>) -> Result<()> {
        self.synchronize()?;
        let Some(run) = contiguous_run(from, to.len()) else {
            let copy = CUDA_MEMCPY2D {
                srcMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
                srcDevice: from.address,
                srcPitch: from.pitch,
                dstHost: to.as_mut_ptr().cast(),
                ..packed_rows(from, to.len())
            };
            // SAFETY: the copy reads rows of a live allocation, and writes exactly `to`.
            return unsafe { sys::cuMemcpy2D_v2(&copy) }.or_fail("give a download");
        };
        to.chunks_mut(run).zip(from.addresses()).try_for_each(|(bytes, address)| {
            // SAFETY: as above.
            unsafe { sys::cuMemcpyDtoH_v2(bytes.as_mut_ptr().cast(), address, bytes.len()) }.or_fail("give a download")
        })
    }

    fn reserve(&self, wanted: Reserve) -> Result<Reserve> {
        self.enter()?;
        runtime::reserve(wanted)
    }

    fn compile(&self, kernel: &'static str) -> Result<()> {
        self.kernel(kernel).map(drop)
    }

    fn launch(&self, launch: Launch, call: &Call) -> Result<()> {
        self.kernel(launch.kernel)?.launch(launch, call, &self.stream)
    }

    fn synchronize(&self) -> Result<()> {
        self.enter()?;
        self.stream.synchronize().or_fail("finish a kernel")
    }

    fn start_timer(&self) -> Result<Timer<'_>> {
        let start = self.event()?;
        Ok(Box::new(move || {
            let end = self.event()?;
            end.synchronize().or_fail("finish a kernel")?;
            Ok(Duration::from_secs_f32(end.elapsed_time_f32(&start).or_fail("tell the time")?.max(0.0) / 1e3))
        }))
    }
}

/// How many bytes each plain copy should move, or `None` where one two-dimensional copy serves.
fn contiguous_run(rows: Rows, len: usize) -> Option<usize> {
    if rows.bytes == rows.pitch { Some(len) } else { (rows.pitch > MAX_PITCH).then_some(rows.bytes) }
}

/// A copy of `len` bytes in rows like `rows`, with both ends on the host, unpadded, and as yet nowhere.
fn packed_rows(rows: Rows, len: usize) -> CUDA_MEMCPY2D {
    CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
        srcHost: ptr::null(),
        srcDevice: 0,
        srcArray: ptr::null_mut(),
        srcPitch: rows.bytes,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
        dstHost: ptr::null_mut(),
        dstDevice: 0,
        dstArray: ptr::null_mut(),
        dstPitch: rows.bytes,
        WidthInBytes: rows.bytes,
        Height: len / rows.bytes,
    }
}
