//! Checks a launch against the PTX. Kernels are found by name, and two Rust functions may share one.

use std::cell::RefCell;

use gpu_ptx::{Argument, Item};
use gpu_std::call::{Call, Declared};

use crate::{Error, Result};

/// What an entry takes.
pub struct Signature {
    /// The bytes of each parameter.
    sizes: Vec<usize>,
    arguments: Option<Vec<Argument>>,
    /// The last arguments that fitted, so that their types' names are not read at each launch.
    fitted: RefCell<Option<Vec<Declared>>>,
}

impl Signature {
    pub fn of(entry: &Item) -> Self {
        Self { sizes: entry.parameter_sizes(), arguments: entry.signature(), fitted: RefCell::default() }
    }

    pub fn check(&self, call: &Call) -> Result<()> {
        let (kernel, declared) = (call.name(), call.arguments().declared());
        if let Some(expected) = self.arguments.as_ref().filter(|_| self.fitted.borrow().as_deref() != Some(declared)) {
            let given: Vec<_> = declared.iter().map(|it| Argument::new(it.name, it.full_type, it.bytes)).collect();
            if expected.len() != given.len() || !expected.iter().zip(&given).all(|(ptx, host)| ptx.accepts(host)) {
                return Err(Error::Signature {
                    kernel,
                    called: list(&given, expected),
                    compiled: list(expected, &given),
                });
            }
            self.fitted.replace(Some(declared.to_vec()));
        }
        if call.arguments().parameters().iter().map(Vec::len).eq(self.sizes.iter().copied()) {
            Ok(())
        } else {
            Err(Error::NoPtx { kernel, problem: "has other parameters in its PTX" })
        }
    }
}

/// `arguments` as Rust, with a size where only that tells one from its like among the `others`.
fn list(arguments: &[Argument], others: &[Argument]) -> String {
    let show = |argument: &Argument| {
        let resized = others.iter().any(|other| other.element == argument.element && other.bytes != argument.bytes);
        if resized { format!("{argument} of {} bytes", argument.bytes) } else { argument.to_string() }
    };
    arguments.iter().map(show).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use gpu_std::{SliceMut, kernel};

    use super::*;
    use crate::{Buffer, Device};

    #[kernel]
    fn fill(values: SliceMut<f32>, value: f32) {
        values.store(0, value);
    }

    #[test]
    fn arguments_of_the_same_sizes_but_another_name_type_or_access_are_refused() {
        let ptx = ".entry fill(.param .u64 a, .param .u64 b, .param .f32 c)\n\
                   // Argument values: SliceMut<f32>; 4 B\n// Argument value: f32; 4 B\n{ ret; }";
        let mut values = Buffer::<f32>::zeroed(&Device::simulator(), 1).unwrap();
        let mut check = |ptx: &str| Signature::of(&gpu_ptx::Module::parse(ptx).items[0]).check(&fill(&mut values, 1.0));
        check(ptx).unwrap();
        for (old, new, shown) in [
            ("<f32>", "<u32>", "values: SliceMut<u32>, value: f32"),
            ("Mut", "", "values: Slice<f32>, value: f32"),
            ("value: f32", "value: i32", "value: i32"),
            ("value:", "count:", "count: f32"),
            (">; 4", ">; 8", "SliceMut<f32> of 8 bytes"),
        ] {
            let message = check(&ptx.replace(old, new)).unwrap_err().to_string();
            assert!(message.contains(shown) && message.contains("called with (values: SliceMut<f32>"), "{message}");
        }
    }
}
