//! Moves an argument to the device and back.

use gpu_ptx::Form;
use warplab_device::{Buffer, Device, Parameter, row_pitch};
use warplab_exercises::engine::memory;
use warplab_exercises::{Engine, Result};

use super::slot::Slot;
use super::{Argument, Number};
use crate::files::npy::Tensor;

/// An argument on the device.
pub struct Staged<'a> {
    buffer: Option<Buffer<u8>>,
    /// The value, or the size that follows a view's pointer.
    value: Option<Vec<u8>>,
    /// The bytes in a row, and from one row to the next.
    rows: (usize, usize),
    output: Option<&'a Tensor>,
}

impl<'a> Staged<'a> {
    /// `argument` must fit `slot`.
    pub fn new(device: &Device, slot: &Slot, argument: &'a Argument) -> Result<Self> {
        let tensor = match argument {
            Argument::Value(numbers) => {
                let value = Some(Number::pack(numbers));
                return Ok(Self { buffer: None, value, rows: (0, 0), output: None });
            }
            Argument::In(tensor) | Argument::Out(tensor) | Argument::InOut(tensor) => tensor,
        };
        let ((form, element), extent) = (slot.form(), slot.extent(tensor).expect("the argument fits"));
        // Rows are padded as a `GridBuffer`'s are, since kernels count on that for their vector accesses.
        let pitch = if form == Form::Grid { row_pitch(extent[0] as u32, element) as usize } else { extent[0] };
        let value = match form {
            Form::Slice | Form::RustSlice => Some((extent[0] as u64).to_le_bytes().into()),
            // A grid has a pitch where a volume has its depth.
            Form::Grid | Form::Volume => {
                Some(extent.iter().chain([&pitch]).take(3).flat_map(|&side| (side as u32).to_le_bytes()).collect())
            }
            _ => None,
        };
        let rows = (extent[0] * element, pitch * element);
        let bytes = extent[1..].iter().fold(rows.1, |bytes, &side| bytes.saturating_mul(side));
        Engine::Device(device.clone()).ensure_memory(bytes as u128, &format!("an array of {tensor}"))?;

        let buffer = match argument {
            // The interpreter reports what the kernel leaves unwritten. A GPU would show what was there before.
            Argument::Out(_) if device.info().hardware.is_none() => Buffer::uninitialized(device, bytes)?,
            Argument::Out(_) => Buffer::zeroed(device, bytes)?,
            _ if rows.0 == rows.1 => Buffer::from_slice(device, &tensor.bytes)?,
            _ => {
                let mut padded = memory::zeroed(bytes, "a copy of the array")?;
                padded
                    .chunks_mut(rows.1)
                    .zip(tensor.bytes.chunks(rows.0))
                    .for_each(|(to, from)| to[..rows.0].copy_from_slice(from));
                Buffer::from_slice(device, &padded)?
            }
        };
        let output = (!matches!(argument, Argument::In(_))).then_some(tensor);
        Ok(Self { buffer: Some(buffer), value, rows, output })
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        self.buffer.iter().map(Parameter::Pointer).chain(self.value.clone().map(Parameter::Value))
    }

    /// The array as the kernel left it, if it is an output.
    pub fn download(&self) -> Result<Option<Tensor>> {
        let (Some(buffer), Some(like)) = (&self.buffer, self.output) else { return Ok(None) };
        let mut tensor = Tensor::zeroed(like.scalar, like.shape.clone())?;
        buffer.download_rows(&mut tensor.bytes, self.rows.0, self.rows.1).map_err(|error| match error {
            // The line of this file that downloads it would tell the user nothing.
            warplab_device::Error::Fault(mut fault) => {
                fault.what += &format!(", the output of {like}; one that is only partly written must be an inout");
                fault.witnesses.clear();
                warplab_device::Error::Fault(fault)
            }
            other => other,
        })?;
        Ok(Some(tensor))
    }
}
