//! A `[[launch]]` of a task, run on its data.

use std::time::Duration;

use serde::Deserialize;
use warplab_device::{Device, Shape};
use warplab_exercises::{Error, Result};

use super::data::{Data, Formula};
use crate::run::{Argument, Program};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    kernel: String,
    /// The threads that the grid must cover, in place of `grid`.
    threads: Option<Vec<Formula>>,
    grid: Option<Vec<Formula>>,
    block: Vec<Formula>,
    shared: Option<Formula>,
    pub arguments: Vec<String>,
}

impl Launch {
    /// Its shape on `data`, or what is wrong with its definition.
    pub fn shape(&self, data: &Data) -> Result<Shape, String> {
        let sides = |formulas: &[Formula]| {
            let given: Vec<u32> = formulas.iter().map(|side| side.count(&data.numbers, 1)).collect::<Result<_, _>>()?;
            let sides = [0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1));
            if given.len() > 3 { Err("a launch has at most three dimensions".to_owned()) } else { Ok(sides) }
        };
        let block = sides(&self.block)?;
        let grid = match (&self.threads, &self.grid) {
            (Some(threads), None) => {
                sides(threads).map(|threads| [0, 1, 2].map(|axis| threads[axis].div_ceil(block[axis])))?
            }
            (None, Some(grid)) => sides(grid)?,
            _ => return Err(format!("give the launch of {} either `threads` or `grid`", self.kernel)),
        };
        for (index, name) in self.arguments.iter().enumerate() {
            if data.arrays.contains_key(name) && self.arguments[..index].contains(name) {
                return Err(format!("{} is given `{name}` twice; pass an array once", self.kernel));
            } else if !data.arrays.contains_key(name) && !data.numbers.contains_key(name) {
                return Err(format!("{} takes `{name}`, which neither [data] nor a size has", self.kernel));
            }
        }
        let shared_bytes = self.shared.as_ref().map_or(Ok(0), |bytes| bytes.count(&data.numbers, 0))?;
        Ok(Shape { grid, block, shared_bytes })
    }

    /// Runs it, keeps what it wrote in `data`, and gives its least time in so many more `repeats`.
    ///
    /// An [`Error::Parameter`] says that the kernel is missing, or does not take these arguments.
    pub fn run(&self, device: &Device, program: &Program, data: &mut Data, repeats: u32) -> Result<Duration> {
        let shape = self.shape(data).map_err(Error::Parameter)?;
        if program.catalog.kernels().all(|kernel| kernel.name() != self.kernel) {
            return Err(Error::Parameter(format!("there is no `#[kernel]` called `{}`", self.kernel)));
        }
        let kernel = program.load(device, Some(&self.kernel))?;
        let argument = |(index, name): (usize, &String)| match data.arrays.get(name) {
            Some(array) if kernel.may_write(index) => Argument::InOut(array.tensor()),
            Some(array) => Argument::In(array.tensor()),
            None => Argument::Value(vec![data.type_of(name).number(data.numbers[name])]),
        };
        let arguments: Vec<_> = self.arguments.iter().enumerate().map(argument).collect();
        let results = kernel.run(shape, &arguments).map_err(|error| match error {
            // The rest is advice on `warplab run`'s command line.
            Error::Parameter(message) => Error::Parameter(format!(
                "`{}` is launched with ({}): {}",
                self.kernel,
                self.arguments.join(", "),
                message.rsplit_once(&format!("; {} takes ", self.kernel)).map_or(&*message, |(problem, _)| problem)
            )),
            other => other,
        })?;
        let written =
            self.arguments.iter().zip(&arguments).filter(|(_, argument)| matches!(argument, Argument::InOut(_)));
        for ((name, _), tensor) in written.zip(&results.outputs) {
            data.arrays.get_mut(name).expect("it was passed").assign(tensor);
        }
        (0..repeats).try_fold(results.time, |least, _| Ok(least.min(kernel.run(shape, &arguments)?.time)))
    }
}
