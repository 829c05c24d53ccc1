//! A GPU's streams and events.

use std::cell::{Cell, RefCell};
use std::panic::Location;
use std::ptr;
use std::rc::Rc;
use std::time::Duration;

use cust::stream::{Stream, StreamFlags};
use cust::sys::{self, CUevent};

use super::status::Status;
use super::{Gpu, copy};
use crate::Result;
use crate::backend::{Direction, Mark, Rows, Streams};
use crate::pages::Pages;

/// The device's own stream, and those that its user made.
///
/// All are blocking streams, so that the driver's synchronous copies wait for them.
pub struct Queues {
    own: Rc<Stream>,
    others: RefCell<Vec<Option<Rc<Stream>>>>,
    /// Where launches go.
    pub selected: Cell<Option<usize>>,
    /// Whether the latest work went to the device's own stream.
    last_was_own: Cell<bool>,
}

impl Queues {
    pub fn new() -> Result<Self> {
        Ok(Self {
            own: new_stream()?,
            others: RefCell::default(),
            selected: Cell::new(None),
            last_was_own: true.into(),
        })
    }

    /// A stream that is about to get work. `None` is the device's own, whose work overlaps no other stream's.
    pub fn get(&self, id: Option<usize>) -> Result<Rc<Stream>> {
        let others = self.others.borrow();
        if self.last_was_own.replace(id.is_none()) != id.is_none() {
            for other in others.iter().flatten() {
                let (earlier, later) = if id.is_none() { (other, &self.own) } else { (&self.own, other) };
                Event::record(earlier)?.hold_back(later)?;
            }
        }
        Ok(Rc::clone(id.map_or(&self.own, |id| others[id].as_ref().expect("a stream lasts as long as its handle"))))
    }
}

fn new_stream() -> Result<Rc<Stream>> {
    Stream::new(StreamFlags::DEFAULT, None).or_fail("create a stream").map(Rc::new)
}

/// cust's event can be waited for by one stream only.
pub struct Event(CUevent);

impl Event {
    pub fn record(stream: &Stream) -> Result<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: the driver writes only `handle`.
        unsafe { sys::cuEventCreate(&mut handle, 0) }.or_fail("create an event")?;
        let event = Self(handle);
        // SAFETY: the event and the stream are live.
        unsafe { sys::cuEventRecord(event.0, stream.as_inner()) }.or_fail("record an event")?;
        Ok(event)
    }

    fn hold_back(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the event and the stream are live.
        unsafe { sys::cuStreamWaitEvent(stream.as_inner(), self.0, 0) }.or_fail("order two streams")
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { sys::cuEventSynchronize(self.0) }.or_fail("finish a kernel")
    }

    /// Both events must have happened.
    pub fn since(&self, earlier: &Self) -> Result<Duration> {
        let mut milliseconds = 0.0;
        // SAFETY: the events are live, and the driver writes only `milliseconds`.
        unsafe { sys::cuEventElapsedTime(&mut milliseconds, earlier.0, self.0) }.or_fail("tell the time")?;
        Ok(Duration::from_secs_f32(milliseconds.max(0.0) / 1e3))
    }

    fn of(mark: &Mark) -> &Self {
        mark.downcast_ref().expect("a device gets only its own events")
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is live. If it has yet to happen, the driver keeps it until then.
        unsafe { sys::cuEventDestroy_v2(self.0) };
    }
}

impl Streams for Gpu {
    fn create(&self) -> Result<usize> {
        self.enter()?;
        let stream = new_stream()?;
        Event::record(&self.queues.own)?.hold_back(&stream)?;
        let mut others = self.queues.others.borrow_mut();
        let id = others.iter().position(Option::is_none).unwrap_or(others.len());
        if id == others.len() {
            others.push(None);
        }
        others[id] = Some(stream);
        Ok(id)
    }

    fn destroy(&self, stream: usize) {
        let _ = self.enter();
        self.queues.others.borrow_mut()[stream] = None;
    }

    fn select(&self, stream: Option<usize>) {
        self.queues.selected.set(stream);
    }

    fn record(&self, stream: usize) -> Result<Mark> {
        Ok(Box::new(Event::record(&*self.stream(Some(stream))?)?))
    }

    fn wait(&self, stream: Option<usize>, mark: &Mark) -> Result<()> {
        match stream {
            Some(_) => Event::of(mark).hold_back(&*self.stream(stream)?),
            None => self.enter().and_then(|()| Event::of(mark).synchronize()),
        }
    }

    fn elapsed(&self, earlier: &Mark, later: &Mark) -> Result<Duration> {
        Event::of(later).since(Event::of(earlier))
    }

    fn pin(&self, pages: &Pages) -> Result<()> {
        self.enter()?;
        copy::pin(pages)
    }

    fn unpin(&self, pages: &Pages) {
        let _ = self.enter();
        copy::unpin(pages);
    }

    unsafe fn start_copy(
        &self,
        stream: usize,
        direction: Direction,
        host: *mut [u8],
        rows: Rows,
        _: &'static Location<'static>,
    ) -> Result<()> {
        // SAFETY: the caller answers for `host`, and freeing the rows waits for every stream.
        unsafe { copy::start(&*self.stream(Some(stream))?, direction, host, rows, 0) }
    }
}
