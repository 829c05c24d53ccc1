//! What makes the simulator run kernels' PTX, in place of their Rust.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Write};
use std::rc::Rc;

use gpu_interp::{Budget, Entry};
use gpu_sim::{Launch, Simulator};
use gpu_std::call::Call;

use crate::backend::Loaded;
use crate::signature::Signature;
use crate::{Error, Module, Result};

pub struct Interpreter {
    modules: &'static [Module],
    budget: Budget,
    /// Those of `modules` that have been needed, by their position.
    loaded: RefCell<HashMap<usize, Rc<gpu_interp::Module>>>,
    kernels: RefCell<HashMap<&'static str, Rc<(Entry, Signature)>>>,
    /// What kernels have printed, while that is being kept from stdout.
    pub captured: RefCell<Option<Vec<u8>>>,
}

impl Interpreter {
    pub fn new(modules: &'static [Module], budget: Budget) -> Self {
        Self { modules, budget, loaded: RefCell::default(), kernels: RefCell::default(), captured: RefCell::default() }
    }

    /// A built-in kernel, which is decoded when it is first asked for.
    pub fn kernel(&self, simulator: &mut Simulator, kernel: &'static str) -> Result<Rc<(Entry, Signature)>> {
        if let Some(known) = self.kernels.borrow().get(kernel) {
            return Ok(Rc::clone(known));
        }
        let missing = || Error::NoPtx { kernel, problem: "has no PTX" };
        let index = self.modules.iter().position(|module| module.kernels.contains(&kernel)).ok_or_else(missing)?;
        let (Module { name, ptx, .. }, mut loaded) = (self.modules[index], self.loaded.borrow_mut());
        let name = format!("{name}.ptx");
        let refusal = |error| refusal(&name, error);
        let module = match loaded.get(&index) {
            Some(module) => module,
            None => loaded
                .entry(index)
                .or_insert(gpu_interp::Module::load(simulator, &name, ptx, self.budget).map_err(refusal)?),
        };
        let entry = module.entry(simulator, kernel).map_err(refusal)?.ok_or_else(missing)?;
        let signature = Signature::of(gpu_ptx::Module::parse(ptx).entry(kernel).ok_or_else(missing)?);
        Ok(Rc::clone(self.kernels.borrow_mut().entry(kernel).or_insert(Rc::new((entry, signature)))))
    }

    pub fn call(&self, simulator: &mut Simulator, launch: Launch, call: &Call) -> Result<()> {
        let (entry, signature) = &*self.kernel(simulator, launch.kernel)?;
        signature.check(call)?;
        self.run(simulator, entry, launch, call.arguments().parameters())
    }

    fn run(&self, simulator: &mut Simulator, entry: &Entry, launch: Launch, parameters: &[Vec<u8>]) -> Result<()> {
        let mut output = Vec::new();
        let outcome = entry.launch(simulator, launch, parameters, self.budget, &mut output);
        match &mut *self.captured.borrow_mut() {
            Some(captured) => captured.append(&mut output),
            // As on a GPU, a closed stdout is no failure.
            None => drop(io::stdout().write_all(&output)),
        }
        Ok(outcome?)
    }

    /// The kernel of that name in the module `ptx`, if it has one.
    pub fn load<'a>(
        &'a self,
        simulator: &'a RefCell<Simulator>,
        name: &str,
        ptx: &str,
        kernel: &'static str,
    ) -> Result<Box<dyn Loaded + 'a>> {
        let refusal = |error| refusal(name, error);
        let module = gpu_interp::Module::load(&mut simulator.borrow_mut(), name, ptx, self.budget).map_err(refusal)?;
        let module = Unloading { module, simulator };
        let entry = module.module.entry(&mut simulator.borrow_mut(), kernel).map_err(refusal)?;
        let entry = entry.ok_or_else(|| Error::no_kernel(name, kernel))?;
        Ok(Box::new(Interpreted { interpreter: self, module, entry }))
    }
}

fn refusal(module: &str, gpu_interp::Error { line, cause }: gpu_interp::Error) -> Error {
    Error::Ptx { place: format!("{module}:{line}"), cause }
}

/// A module whose variables are freed with it.
struct Unloading<'a> {
    module: Rc<gpu_interp::Module>,
    simulator: &'a RefCell<Simulator>,
}

impl Drop for Unloading<'_> {
    fn drop(&mut self) {
        self.module.unload(&mut self.simulator.borrow_mut());
    }
}

struct Interpreted<'a> {
    interpreter: &'a Interpreter,
    module: Unloading<'a>,
    entry: Entry,
}

impl Loaded for Interpreted<'_> {
    fn parameter_sizes(&self) -> Vec<usize> {
        self.entry.parameter_sizes().collect()
    }

    fn launch(&self, launch: Launch, parameters: &[Vec<u8>]) -> Result<()> {
        self.interpreter.run(&mut self.module.simulator.borrow_mut(), &self.entry, launch, parameters)
    }
}
