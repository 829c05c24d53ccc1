//! What the instructions compute that only read and write registers. Each becomes a function on a whole warp.
//!
//! The definitions are those of NVIDIA's "Parallel Thread Execution ISA". Where that leaves a result open, it is an
//! H100's.

mod bits;
mod compare;
mod convert;
mod float;
mod integer;
mod rounding;

pub use float::atomic_sum;
pub use integer::carry_out;

use crate::types::{Modifiers, Type};
use crate::{Row, WARP, lanes};

/// The most sources that an instruction has.
pub const SOURCES: usize = 4;

/// Computes the lanes in a mask. What it leaves in the others means nothing.
pub type Function = Box<dyn Fn(&mut Row, [&Row; SOURCES], u32)>;

/// A decoded opcode.
pub struct Operation {
    /// The type of each source.
    pub sources: Vec<Type>,
    pub function: Function,
}

/// The operation that `each` defines for one lane.
pub fn lanewise<const N: usize>(sources: [Type; N], each: impl Fn([u64; N]) -> u64 + 'static) -> Operation {
    let function = move |result: &mut Row, rows: [&Row; SOURCES], active: u32| {
        let operands = |lane: usize| std::array::from_fn(|source| rows[source][lane]);
        if active == u32::MAX {
            // This loop is vectorised.
            (0..WARP).for_each(|lane| result[lane] = each(operands(lane)));
        } else {
            lanes(active).for_each(|lane| result[lane] = each(operands(lane)));
        }
    };
    Operation { sources: sources.to_vec(), function: Box::new(function) }
}

/// A `mov`.
pub fn copy(ty: Type) -> Operation {
    lanewise([ty], |[a]| a)
}

/// The operation that an opcode names, if it is one of these. It takes the modifiers that it understands.
pub fn operation(name: &str, modifiers: &mut Modifiers) -> Option<Operation> {
    let ty = modifiers.take_type()?;
    match name {
        "cvt" => convert::operation(ty, modifiers),
        "setp" | "set" | "selp" | "slct" | "testp" => compare::operation(name, ty, modifiers),
        _ if ty.is_float() => float::operation(name, ty, modifiers),
        _ => bits::operation(name, ty, modifiers).or_else(|| integer::operation(name, ty, modifiers)),
    }
}
