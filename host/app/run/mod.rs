//! Launches a kernel of any PTX module, with numbers and arrays for its arguments. `warplab run` is one user of this.
//!
//! ```text
//! Program::parse(name, ptx)? .load(&device, kernel)? .run(shape, &arguments)? → an array for each output
//! ```
//!
//! The [`Device`] has the rest: the seed, the budget, the profile and what the kernel printed.

pub(crate) mod command;
mod slot;
mod staging;
mod words;

use std::time::Duration;

use warplab_device::inspect::Catalog;
use warplab_device::{Device, LoadedKernel, Parameter, Shape};
use warplab_exercises::{Error, Result};

use self::slot::Slot;
use self::staging::Staged;
pub use self::words::{Number, Word};
use crate::files::npy::Tensor;

/// One argument of a launch.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// A number, or the fields of a struct.
    Value(Vec<Number>),
    /// An array that is not read back.
    In(Tensor),
    /// An array of this type and shape, all of which the kernel must write.
    Out(Tensor),
    /// An array that is read back.
    InOut(Tensor),
}

/// A PTX module from any compiler.
pub struct Program {
    name: String,
    ptx: String,
    /// Its kernels.
    pub catalog: Catalog,
}

impl Program {
    /// Errors and reports call it `name`.
    pub fn parse(name: &str, ptx: String) -> Result<Self> {
        let not_ptx = |error: warplab_device::inspect::Error| match error {
            warplab_device::inspect::Error::NotPtx { place, cause, .. } => Error::Input { place, cause: cause.into() },
            other => Error::Input { place: name.into(), cause: other.to_string() },
        };
        Ok(Self { name: name.into(), catalog: Catalog::parse(name, &ptx).map_err(not_ptx)?, ptx })
    }

    /// The entry that `name` means: itself, or the C++ function of that name. With no name, the only one.
    pub fn entry(&self, name: Option<&str>) -> Result<&str> {
        let all: Vec<_> = self.catalog.kernels().map(|kernel| kernel.name()).collect();
        let is_meant = |entry: &&str| name.is_none_or(|name| unqualified(entry) == Some(name));
        let candidates: Vec<_> = all.iter().copied().filter(is_meant).collect();
        let (problem, listed) = match (all.iter().find(|&&entry| Some(entry) == name), &candidates[..], name) {
            (Some(entry), ..) | (None, [entry], _) => return Ok(entry),
            (None, [], Some(name)) => (format!("has no kernel called {name:?}"), &all),
            _ => ("has several kernels".into(), &candidates),
        };
        let more = if listed.len() > 20 { ", or another that `warplab ptx --file` lists" } else { "" };
        let listed = listed[..listed.len().min(20)].join(", ");
        Err(Error::Parameter(format!("{} {problem}; name one of {listed}{more}", self.name)))
    }

    /// Loads the kernel that [`entry`](Self::entry) finds, with fresh copies of the module's variables.
    pub fn load<'a>(&self, device: &'a Device, name: Option<&str>) -> Result<Kernel<'a>> {
        let name = self.entry(name)?;
        let loaded = device.load(&self.name, &self.ptx, name)?;
        let extract = self.catalog.find(name).map(|kernel| kernel.ptx()).unwrap_or_default();
        let slots = slot::of_entry(&extract, name, &loaded.parameter_sizes());
        Ok(Kernel { device, name: name.into(), loaded, slots })
    }
}

/// The name in a C++ symbol, without its namespaces: `scan` for `_Z4scanPf` and for `_ZN2my4scanEPf`.
fn unqualified(symbol: &str) -> Option<&str> {
    let rest = symbol.strip_prefix("_Z")?;
    let (is_nested, mut rest) = (rest.starts_with('N'), rest.trim_start_matches(['N', 'L']));
    loop {
        let (length, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
        let (name, after) = after.split_at_checked(length.parse().ok()?)?;
        rest = after.trim_start_matches('L');
        if !is_nested || !rest.starts_with(|letter: char| letter.is_ascii_digit()) {
            return Some(name);
        }
    }
}

/// A kernel on a device.
pub struct Kernel<'a> {
    device: &'a Device,
    name: String,
    loaded: LoadedKernel<'a>,
    slots: Vec<Slot>,
}

/// What a launch gave.
pub struct Results {
    /// One for each [`Argument::Out`] and [`Argument::InOut`], in order.
    pub outputs: Vec<Tensor>,
    /// How long the device took over the kernel.
    pub time: Duration,
}

impl Kernel<'_> {
    /// Whether its argument at `index` may be an output.
    pub fn may_write(&self, index: usize) -> bool {
        !matches!(self.slots.get(index), Some(Slot::Typed(argument)) if !argument.writable)
    }

    /// Uploads the arrays, runs the kernel to its end, and downloads the outputs.
    ///
    /// On a GPU nothing checks the kernel's accesses, so only [`Device::ptx`] should be given a stranger's.
    pub fn run(&self, shape: Shape, arguments: &[Argument]) -> Result<Results> {
        self.check(arguments)?;
        let stage = |(slot, argument)| Staged::new(self.device, slot, argument);
        let staged: Vec<_> = self.slots.iter().zip(arguments).map(stage).collect::<Result<_>>()?;
        let parameters: Vec<Parameter> = staged.iter().flat_map(Staged::parameters).collect();
        // SAFETY: whoever asks for a GPU vouches for the kernel, as for any program that they run. Each view is of its
        // whole buffer.
        let ((), time) = self.device.time(|| unsafe { self.loaded.launch(shape, &parameters) })?;
        let outputs = staged.iter().filter_map(|staged| staged.download().transpose()).collect::<Result<_>>()?;
        drop(staged);
        // Heap memory whose address was only in those buffers has now leaked.
        self.device.synchronize()?;
        Ok(Results { outputs, time })
    }

    /// Refuses a wrong list of arguments, and shows the right one.
    fn check(&self, arguments: &[Argument]) -> Result<()> {
        let (wanted, given) = (self.slots.len(), arguments.len());
        let misfit = (1..).zip(self.slots.iter().zip(arguments)).find_map(|(number, (slot, argument))| {
            slot.misfit(argument).map(|cause| format!("argument {number} ({slot}) {cause}"))
        });
        let miscount = (wanted != given).then(|| format!("{given} of {wanted} arguments are given"));
        let Some(problem) = miscount.or(misfit) else { return Ok(()) };
        let [slots, examples] =
            [Slot::to_string, Slot::example].map(|show| self.slots.iter().map(show).collect::<Vec<_>>());
        let advice = if wanted == 0 {
            "none".into()
        } else {
            format!("({}), such as: {}", slots.join(", "), examples.join(" "))
        };
        Err(Error::Parameter(format!("{problem}; {} takes {advice}", self.name)))
    }
}
