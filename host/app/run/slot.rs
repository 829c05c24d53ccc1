//! What a kernel takes for each argument: from the signature that `#[kernel]` leaves in the PTX, or else from the types
//! of the entry's parameters.

use std::fmt;

use gpu_ptx::Form;

use super::{Argument, Number};
use crate::files::npy::{Scalar, Tensor};

pub enum Slot {
    Typed(gpu_ptx::Argument),
    /// A parameter of which only the PTX's type is known, such as `u64`.
    Bare {
        number: usize,
        ty: String,
        bytes: usize,
    },
}

/// The slots of the kernel `name` in `ptx`, whose parameters have these `sizes`.
pub fn of_entry(ptx: &str, name: &str, sizes: &[usize]) -> Vec<Slot> {
    let module = gpu_ptx::Module::parse(ptx);
    let entry = module.entry(name);
    if let Some(signature) = entry.and_then(gpu_ptx::Item::signature) {
        return signature.into_iter().map(Slot::Typed).collect();
    }
    let list = entry.and_then(|entry| entry.text.split(['(', ')']).nth(1)).unwrap_or("");
    let mut types = list.split(',').map(|parameter| {
        let is_type = |word: &&str| word.get(1..).is_some_and(|bits| bits.parse::<u8>().is_ok());
        gpu_ptx::words(parameter)
            .filter_map(|word| word.strip_prefix('.'))
            .find(is_type)
            .filter(|_| !parameter.contains('['))
    });
    let bare = |(number, &bytes)| Slot::Bare { number, ty: types.next().flatten().unwrap_or("").into(), bytes };
    (1..).zip(sizes).map(bare).collect()
}

impl Slot {
    /// How a buffer is passed here, and the size of its elements where that is known.
    pub fn form(&self) -> (Form, usize) {
        match self {
            Self::Typed(argument) => (argument.form, argument.bytes.max(1)),
            Self::Bare { .. } => (Form::Pointer, 1),
        }
    }

    /// Why `argument` cannot stand here, if it cannot.
    pub fn misfit(&self, argument: &Argument) -> Option<String> {
        let (tensor, is_read_back) = match argument {
            Argument::Value(numbers) => return self.value_misfit(numbers),
            Argument::In(tensor) => (tensor, false),
            Argument::Out(tensor) | Argument::InOut(tensor) => (tensor, true),
        };
        let typed = match self {
            Self::Typed(typed) if typed.form != Form::Value => typed,
            Self::Bare { ty, .. } if ty == "u64" || ty == "b64" => return None,
            _ => return Some("is a number, not a buffer".into()),
        };
        let scalar = Scalar::named(&typed.element);
        if is_read_back && !typed.writable {
            Some("is read-only, so it takes in=".into())
        } else if scalar.is_some_and(|scalar| scalar != tensor.scalar) {
            Some(format!("cannot take an array of {}", tensor.scalar.name))
        } else if self.extent(tensor).is_none() || scalar.is_some() && (2..tensor.shape.len()).contains(&self.axes()) {
            Some(format!("cannot take an array of {tensor}"))
        } else {
            None
        }
    }

    fn value_misfit(&self, numbers: &[Number]) -> Option<String> {
        let given = Number::pack(numbers).len();
        let (bytes, is_of_type) = match (self, numbers) {
            (Self::Typed(typed), _) if typed.form != Form::Value => return Some("is a buffer, not a number".into()),
            (Self::Typed(typed), _) => (
                typed.bytes,
                Scalar::named(&typed.element).is_none_or(|it| numbers.iter().all(|number| number.scalar == it)),
            ),
            (Self::Bare { ty, bytes, .. }, [first, ..]) if ty.starts_with(['f', 'u', 's']) => {
                (*bytes, ty.starts_with('f') == first.scalar.name.starts_with('f') && numbers.len() == 1)
            }
            (Self::Bare { bytes, .. }, _) => (*bytes, true),
        };
        let types: Vec<_> = numbers.iter().map(|number| number.scalar.name).collect();
        (given != bytes || !is_of_type).then(|| format!("cannot take {}", types.join(",")))
    }

    fn axes(&self) -> usize {
        match self.form().0 {
            Form::Grid => 2,
            Form::Volume => 3,
            _ => 1,
        }
    }

    /// The elements along each axis of this view of `tensor`, the fastest first, unless they do not come out whole.
    /// The tensor's last axes may make up one element, as a pixel's channels do.
    pub fn extent(&self, tensor: &Tensor) -> Option<Vec<usize>> {
        let ((form, element), slower) = (self.form(), self.axes() - 1);
        let (outer, inner) =
            tensor.shape.split_at_checked(slower).filter(|(_, inner)| slower == 0 || !inner.is_empty())?;
        let row = inner.iter().fold(tensor.scalar.bytes, |bytes, &side| bytes.saturating_mul(side));
        let extent: Vec<_> = [row / element].into_iter().chain(outer.iter().rev().copied()).collect();
        let fits = slower == 0 || extent.iter().all(|&side| side <= i32::MAX as usize);
        (row.is_multiple_of(element) && fits && (form != Form::Reference || row == element)).then_some(extent)
    }

    /// A word of the command line that would fit.
    pub fn example(&self) -> String {
        match self {
            Self::Typed(typed) => {
                let (name, scalar) = (&typed.name, Scalar::named(&typed.element).map(|scalar| scalar.name));
                match (typed.form, scalar) {
                    (Form::Value, Some(scalar)) => format!("{scalar}=1"),
                    (Form::Value, None) => fields(typed.bytes),
                    _ if !typed.writable => format!("in={name}.npy"),
                    _ => {
                        let shape = ["1024", "480x640", "16x480x640"][self.axes() - 1];
                        format!("out={name}.npy:{}:{shape}", scalar.unwrap_or("TYPE"))
                    }
                }
            }
            Self::Bare { number, ty, .. } if ty == "u64" || ty == "b64" => format!("in={number}.npy"),
            Self::Bare { ty, bytes, .. } if ty.is_empty() => fields(*bytes),
            Self::Bare { ty, .. } => format!("{}=1", ty.replace('s', "i").replace('b', "u")),
        }
    }
}

/// A value of so many bytes, whose fields are not known.
fn fields(bytes: usize) -> String {
    let (ty, count) = if bytes.is_multiple_of(4) { ("u32", bytes / 4) } else { ("u8", bytes) };
    format!("{ty}={}{}", vec!["1"; count.min(8)].join(","), if count > 8 { ",…" } else { "" })
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Typed(argument) => argument.fmt(out),
            Self::Bare { ty, .. } if ty == "u64" || ty == "b64" => out.write_str("a buffer or a u64"),
            Self::Bare { ty, bytes, .. } if ty.is_empty() => write!(out, "a struct of {bytes} bytes"),
            Self::Bare { ty, .. } => out.write_str(ty),
        }
    }
}
