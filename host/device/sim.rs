//! The simulator as a device, which runs kernels' Rust or interprets their PTX.

use std::cell::RefCell;
use std::panic::Location;
use std::time::{Duration, Instant};

use gpu_sim::front::Action;
use gpu_sim::{Event, Launch, Limits, Profile, Reserve, Simulator};
use gpu_std::call::Call;

use crate::backend::{Backend, Direction, Loaded, Mark, Rows, Streams, Timer};
use crate::interpreter::Interpreter;
use crate::{Error, Fault, FaultKind, Info, Result};

pub struct Sim {
    info: Info,
    simulator: RefCell<Simulator>,
    /// Whether each stream's number is in use.
    streams: RefCell<Vec<bool>>,
    interpreter: Option<Interpreter>,
}

impl Sim {
    pub fn new(limits: Limits, interpreter: Option<Interpreter>) -> Self {
        let (runs_ptx, name) = (interpreter.is_some(), if interpreter.is_some() { "interpreter" } else { "simulator" });
        // Plans that fill the device make few blocks for one multiprocessor, and so little overlap to simulate.
        let info = Info { name: name.into(), multiprocessors: 1, limits, hardware: None, runs_ptx };
        let sim =
            Self { info, interpreter, simulator: RefCell::new(Simulator::new(limits)), streams: RefCell::default() };
        sim.raise(Reserve::default());
        sim
    }

    /// Raises the reserve to `wanted`, and holds it to the limits.
    fn raise(&self, wanted: Reserve) -> Reserve {
        let (mut simulator, most) = (self.simulator.borrow_mut(), self.info.limits.reserve);
        let reserve = simulator.reserve();
        reserve.heap_bytes = reserve.heap_bytes.max(wanted.heap_bytes).min(most.heap_bytes);
        reserve.pending_launches = reserve.pending_launches.max(wanted.pending_launches).min(most.pending_launches);
        *reserve
    }
}

impl Backend for Sim {
    fn info(&self) -> &Info {
        &self.info
    }

    fn free_memory(&self) -> Result<Option<u64>> {
        Ok(None)
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        self.simulator.borrow_mut().allocate(bytes).ok_or(Error::OutOfMemory { needed: bytes as u128, free: None })
    }

    fn free(&self, address: u64) {
        let mut simulator = self.simulator.borrow_mut();
        simulator.synchronize();
        simulator.free(address);
    }

    fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        self.simulator.borrow_mut().write(address, bytes).fill(0);
        Ok(())
    }

    fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<()> {
        let mut simulator = self.simulator.borrow_mut();
        let copy = simulator.read(from, bytes, Location::caller())?.to_vec();
        simulator.write(to, bytes).copy_from_slice(&copy);
        Ok(())
    }

    fn upload(&self, from: &[u8], to: Rows) -> Result<()> {
        let mut simulator = self.simulator.borrow_mut();
        for (row, address) in from.chunks(to.bytes).zip(to.addresses()) {
            simulator.write(address, row.len()).copy_from_slice(row);
        }
        Ok(())
    }

    fn download(&self, from: Rows, to: &mut [u8], caller: &'static Location<'static>) -> Result<()> {
        let mut simulator = self.simulator.borrow_mut();
        for (row, address) in to.chunks_mut(from.bytes).zip(from.addresses()) {
            row.copy_from_slice(simulator.read(address, row.len(), caller)?);
        }
        Ok(())
    }

    fn reserve(&self, wanted: Reserve) -> Result<Reserve> {
        Ok(self.raise(wanted))
    }

    fn compile(&self, kernel: &'static str) -> Result<()> {
        self.interpreter.iter().try_for_each(|it| it.kernel(&mut self.simulator.borrow_mut(), kernel).map(drop))
    }

    fn load(&self, name: &str, ptx: &str, kernel: &'static str) -> Result<Box<dyn Loaded + '_>> {
        let cause = "the simulator runs only Rust; open the interpreter with `Device::ptx`, or `--device ptx`".into();
        self.interpreter.as_ref().ok_or(Error::Ptx { place: name.into(), cause })?.load(
            &self.simulator,
            name,
            ptx,
            kernel,
        )
    }

    fn interpreter(&self) -> Option<&Interpreter> {
        self.interpreter.as_ref()
    }

    fn launch(&self, launch: Launch, call: &Call) -> Result<()> {
        if let Some(interpreter) = &self.interpreter {
            return interpreter.call(&mut self.simulator.borrow_mut(), launch, call);
        }
        if !call.runs_on_simulator() {
            let what = "the simulator cannot follow its references or raw pointers; run its PTX with `Device::ptx` or \
                        `--device ptx`, or have it take `Slice` and `SliceMut`";
            return Err(Fault::new(FaultKind::BadLaunch, Some(launch.kernel), what.into(), Vec::new()).into());
        }
        Ok(self.simulator.borrow_mut().launch(launch, call.body())?)
    }

    fn synchronize(&self) -> Result<()> {
        let mut simulator = self.simulator.borrow_mut();
        simulator.synchronize();
        Ok(simulator.check_leaks()?)
    }

    fn streams(&self) -> &dyn Streams {
        self
    }

    fn start_timer(&self) -> Result<Timer<'_>> {
        let start = Instant::now();
        Ok(Box::new(move || Ok(start.elapsed())))
    }

    fn set_constant(&self, symbol: &str, bytes: &[u8]) {
        let mut simulator = self.simulator.borrow_mut();
        let address = simulator.machine().constant(symbol, bytes.len());
        simulator.machine().write(address, bytes.len()).copy_from_slice(bytes);
    }

    fn set_seed(&self, seed: u64) {
        self.simulator.borrow_mut().set_seed(Some(seed));
    }

    fn start_profile(&self) {
        self.simulator.borrow_mut().start_profile();
    }

    fn take_profile(&self) -> Option<Profile> {
        self.simulator.borrow_mut().take_profile()
    }
}

/// Work runs at once, in the order of the calls. The simulator keeps track of what orders it, to find races.
impl Streams for Sim {
    fn create(&self) -> Result<usize> {
        let mut streams = self.streams.borrow_mut();
        let id = streams.iter().position(|used| !used).unwrap_or(streams.len());
        if id == streams.len() {
            streams.push(false);
        }
        streams[id] = true;
        Ok(id)
    }

    fn destroy(&self, stream: usize) {
        self.streams.borrow_mut()[stream] = false;
    }

    fn select(&self, stream: Option<usize>) {
        self.simulator.borrow_mut().set_stream(stream);
    }

    fn record(&self, stream: usize) -> Result<Mark> {
        Ok(Box::new((self.simulator.borrow_mut().record(stream), Instant::now())))
    }

    fn wait(&self, stream: Option<usize>, mark: &Mark) -> Result<()> {
        self.simulator.borrow_mut().wait(stream, &event_and_time(mark).0);
        Ok(())
    }

    fn elapsed(&self, earlier: &Mark, later: &Mark) -> Result<Duration> {
        Ok(event_and_time(later).1.saturating_duration_since(event_and_time(earlier).1))
    }

    unsafe fn start_copy(
        &self,
        stream: usize,
        direction: Direction,
        host: *mut [u8],
        rows: Rows,
        caller: &'static Location<'static>,
    ) -> Result<()> {
        let action = if direction == Direction::Upload { Action::Write } else { Action::Read };
        let check = |address| self.simulator.borrow_mut().check_copy(address, rows.bytes, action, caller);
        self.select(Some(stream));
        let checked = rows.addresses().take(host.len() / rows.bytes).try_for_each(check).map_err(Error::from);
        let copied = checked.and_then(|()| match direction {
            // SAFETY: `host` is live, and nothing writes it now.
            Direction::Upload => self.upload(unsafe { &*host }, rows),
            // SAFETY: `host` is live, and nothing else uses it now.
            Direction::Download => self.download(rows, unsafe { &mut *host }, caller),
        });
        self.select(None);
        copied
    }
}

fn event_and_time(mark: &Mark) -> &(Event, Instant) {
    mark.downcast_ref().expect("a device gets only its own events")
}
