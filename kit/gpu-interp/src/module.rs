//! A module that has been loaded into a simulator.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use gpu_sim::front::{self, MAX_TURNS, Machine};
use gpu_sim::{Fault, FaultKind, Launch, Limits, Simulator};

use crate::declarations::{Declarations, Function, Initial, Space, Symbol, Variable};
use crate::execute::{Account, Grid, Pool};
use crate::routine::Routine;
use crate::tokens::quote;
use crate::{Budget, Error, MAX_TEXT_BYTES, WARP, address, decode};

/// A PTX module, and its variables in the memory of one simulator, which all its methods must be given.
pub struct Module {
    /// Stands in reports for the source file of code that names none.
    pub(crate) name: &'static str,
    pub(crate) text: String,
    pub(crate) declared: Declarations,
    /// The address of each variable in its state space. A shared one gets it when it is first used.
    addresses: Vec<OnceCell<u64>>,
    /// The allocations that are its alone.
    allocations: Vec<u64>,
    /// The bytes of each region of shared memory.
    pub(crate) shared_regions: RefCell<Vec<usize>>,
    /// Each function, once a kernel has needed it.
    routines: Vec<OnceCell<Routine>>,
    pub(crate) instructions: Cell<usize>,
    pub(crate) pool: Pool,
}

/// A kernel that has been decoded, with all that it may call or launch.
#[derive(Clone)]
pub struct Entry {
    pub(crate) module: Rc<Module>,
    pub(crate) function: usize,
}

impl Module {
    /// Reads the declarations of `text`, and gives its variables their memory and their initial values.
    pub fn load(simulator: &mut Simulator, name: &str, text: &str, budget: Budget) -> Result<Rc<Self>, Error> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::new(1, format!("a module has at most {} MiB; split it", MAX_TEXT_BYTES >> 20)));
        }
        let declared = Declarations::parse(text)?;
        let mut module = Self {
            name: front::intern(name),
            text: text.to_owned(),
            addresses: declared.variables.iter().map(|_| OnceCell::new()).collect(),
            allocations: Vec::new(),
            shared_regions: vec![0; address::DYNAMIC_SHARED + 1].into(),
            routines: declared.functions.iter().map(|_| OnceCell::new()).collect(),
            instructions: Cell::new(0),
            pool: Pool::default(),
            declared,
        };
        let machine = simulator.machine();
        match module.allocate(machine, budget.variable_bytes).and_then(|()| module.initialise(machine)) {
            Ok(()) => Ok(Rc::new(module)),
            Err(error) => {
                module.unload(simulator);
                Err(error)
            }
        }
    }

    /// Frees its variables.
    pub fn unload(&self, simulator: &mut Simulator) {
        self.allocations.iter().for_each(|&address| simulator.free(address));
    }

    fn allocate(&mut self, machine: &mut Machine, limit: usize) -> Result<(), Error> {
        let mut total = 0;
        for (variable, address) in self.declared.variables.iter().zip(&self.addresses) {
            if variable.space == Space::Shared || variable.is_external {
                continue;
            }
            total += variable.bytes.max(256);
            let too_large =
                || Error::new(variable.line, format!("a module's variables have at most {limit} bytes; pass a buffer"));
            let allocation = match variable.space {
                _ if total > limit => return Err(too_large()),
                // The host may fill it, by its name.
                Space::Constant if variable.initial.is_empty() => machine.constant(&variable.name, variable.bytes),
                space => {
                    let space = if space == Space::Global { front::Space::Global } else { front::Space::Constant };
                    let allocation = machine.allocate(variable.bytes, space).ok_or_else(too_large)?;
                    self.allocations.push(allocation);
                    machine.write(allocation, variable.bytes).fill(0);
                    allocation
                }
            };
            address.get_or_init(|| allocation);
        }
        Ok(())
    }

    fn initialise(&self, machine: &mut Machine) -> Result<(), Error> {
        for (variable, address) in self.declared.variables.iter().zip(&self.addresses) {
            let Some(&address) = address.get().filter(|_| !variable.initial.is_empty()) else { continue };
            let elements = machine.write(address, variable.bytes).chunks_exact_mut(variable.element.bytes());
            for (element, initial) in elements.zip(&variable.initial) {
                let bits = match initial {
                    Initial::Bits(bits) => *bits,
                    Initial::Address { symbol, generic, offset, mask } => {
                        let (space, address) = self.address_of(symbol, variable.line)?;
                        let window = if *generic { address::window(space) } else { 0 };
                        ((address + window).wrapping_add(*offset) & mask) >> mask.trailing_zeros()
                    }
                };
                element.copy_from_slice(&bits.to_le_bytes()[..element.len()]);
            }
        }
        Ok(())
    }

    /// The state space and the address of a variable or a function that `line` names.
    pub(crate) fn address_of(&self, name: &str, line: u32) -> Result<(Space, u64), Error> {
        let index = match self.declared.symbols.get(name) {
            None => return Err(Error::new(line, format!("{} is not declared, or not supported", quote(name)))),
            Some(&Symbol::Function(function)) => return Ok((Space::Global, address::of_function(function))),
            Some(&Symbol::Variable(index)) => index,
        };
        let (variable, known) = (&self.declared.variables[index], &self.addresses[index]);
        let address = match known.get() {
            Some(&address) => address,
            None if variable.space == Space::Shared => self.add_shared(variable)?,
            None => return Err(Error::new(line, format!("{} is defined in another module", quote(name)))),
        };
        Ok((variable.space, *known.get_or_init(|| address)))
    }

    /// Gives a shared variable its address.
    pub(crate) fn add_shared(&self, variable: &Variable) -> Result<u64, Error> {
        let mut regions = self.shared_regions.borrow_mut();
        if variable.is_external {
            return Ok(address::join(address::DYNAMIC_SHARED, 0));
        } else if regions.len() == address::SHARED_REGIONS {
            return Err(Error::new(variable.line, "the module has too many shared variables; split it"));
        }
        regions.push(variable.bytes);
        Ok(address::join(regions.len() - 1, 0))
    }

    /// The names of its kernels.
    pub fn kernels(&self) -> impl Iterator<Item = &str> {
        self.declared.functions.iter().filter(|function| is_entry(function)).map(|function| function.name.as_str())
    }

    /// Decodes the kernel `name`, if there is one. Any instruction that cannot be run is an error now.
    pub fn entry(self: &Rc<Self>, simulator: &mut Simulator, name: &str) -> Result<Option<Entry>, Error> {
        let function = match self.declared.symbols.get(name) {
            Some(&Symbol::Function(function)) if is_entry(&self.declared.functions[function]) => function,
            _ => return Ok(None),
        };
        let (mut seen, mut unread) = (HashSet::from([function]), vec![function]);
        while let Some(next) = unread.pop() {
            if self.routine(next).is_none() && self.declared.functions[next].body.is_some() {
                let routine = decode::routine(self, next, simulator.machine())?;
                self.routines[next].get_or_init(|| routine);
            }
            unread.extend(self.routine(next).iter().flat_map(|routine| &routine.needs).filter(|&&it| seen.insert(it)));
        }
        Ok(Some(Entry { module: Rc::clone(self), function }))
    }

    #[inline]
    pub(crate) fn routine(&self, function: usize) -> Option<&Routine> {
        self.routines.get(function)?.get()
    }
}

fn is_entry(function: &Function) -> bool {
    function.is_kernel && function.body.is_some()
}

impl Entry {
    pub(crate) fn declaration(&self) -> &Function {
        &self.module.declared.functions[self.function]
    }

    pub(crate) fn routine(&self) -> &Routine {
        self.module.routine(self.function).expect("an entry has been decoded")
    }

    /// The size in bytes of each parameter.
    pub fn parameter_sizes(&self) -> impl Iterator<Item = usize> {
        self.declaration().parameters.iter().map(|parameter| parameter.bytes)
    }

    /// Runs it with the bytes of each parameter, and appends what it prints to `output`, even if it faults.
    ///
    /// # Panics
    /// If the parameters are not of its [sizes](Self::parameter_sizes).
    pub fn launch(
        &self,
        simulator: &mut Simulator,
        launch: Launch,
        parameters: &[Vec<u8>],
        budget: Budget,
        output: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        assert!(self.parameter_sizes().eq(parameters.iter().map(Vec::len)), "the parameters do not match");
        let limits = Limits::default().for_kernel(self.declaration().max_threads);
        if let Some(what) = limits.refusal(&Launch { shared_bytes: 0, ..launch }) {
            return Err(Fault::new(FaultKind::BadLaunch, Some(launch.kernel), what, Vec::new()));
        }
        let warps = u128::from(launch.blocks()) * launch.threads().div_ceil(WARP) as u128;
        if warps > budget.steps.into() || launch.blocks() > MAX_TURNS as u64 {
            let what = format!(
                "the interpreter takes at most {MAX_TURNS} blocks and {} warps in a launch; use a smaller grid",
                budget.steps
            );
            return Err(Fault::new(FaultKind::Limit, Some(launch.kernel), what, Vec::new()));
        }
        let layout = &self.routine().layout;
        let mut packed = vec![0; layout.bytes()];
        layout.parameters.iter().zip(parameters).for_each(|(at, bytes)| packed[at.clone()].copy_from_slice(bytes));
        let account = Rc::new(Account::new(budget));
        let outcome = simulator.run(launch, &Grid::new(self.clone(), packed, Rc::clone(&account)));
        output.append(&mut account.output.take());
        outcome
    }
}
