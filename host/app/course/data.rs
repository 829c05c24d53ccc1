//! A task's numbers and arrays, which are drawn afresh for each check.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use bytemuck::Pod;
use serde::Deserialize;

use crate::files::npy::{Scalar, Tensor};
use crate::run::Number;

/// The most numbers in an array.
const MAX_LEN: f64 = (1 << 26) as f64;

pub type Numbers = BTreeMap<String, f64>;

/// A number, or arithmetic on a size's numbers: `"ceil(n / 256)"`.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a formula in quotes")]
pub enum Formula {
    Number(f64),
    Text(String),
}

impl Formula {
    pub fn value(&self, numbers: &Numbers) -> Result<f64, String> {
        let value = match self {
            Self::Number(number) => *number,
            Self::Text(text) => {
                let mut look_up = |name: &str, _: Vec<f64>| numbers.get(name).copied();
                fasteval::ez_eval(text, &mut look_up).map_err(|error| match error {
                    fasteval::Error::Undefined(name) => format!("{text:?} uses `{name}`, which a size does not give"),
                    _ => format!("{text:?} is no formula; write one such as \"ceil(n / 256)\""),
                })?
            }
        };
        if value.is_finite() { Ok(value) } else { Err(format!("a formula gives {value}")) }
    }

    /// Its value, which must be whole and at least `least`.
    pub fn count(&self, numbers: &Numbers, least: u32) -> Result<u32, String> {
        match self.value(numbers)? {
            value if value == f64::from((value as u32).max(least)) => Ok(value as u32),
            value => Err(format!("{value} stands where a whole number from {least} up is needed; `ceil(…)` rounds up")),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    #[default]
    F32,
    F64,
    U8,
    U32,
    I32,
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// What an output holds until it is written.
    pub fn unwritten(self) -> f64 {
        if self.is_float() { f64::NAN } else { self.decode(&[0xa5; 4])[0] }
    }

    fn scalar(self) -> Scalar {
        Scalar::named(&format!("{self:?}").to_lowercase()).expect("each type is a scalar")
    }

    /// The nearest value of this type.
    fn round(self, value: f64) -> f64 {
        match self {
            Self::F32 => (value as f32).into(),
            Self::F64 => value,
            Self::U8 => (value as u8).into(),
            Self::U32 => (value as u32).into(),
            Self::I32 => (value as i32).into(),
        }
    }

    /// The bytes of `values`, as a kernel sees them.
    fn encode(self, values: &[f64]) -> Vec<u8> {
        fn bytes<T: Pod>(values: &[f64], convert: impl Fn(&f64) -> T) -> Vec<u8> {
            bytemuck::cast_slice(&values.iter().map(convert).collect::<Vec<_>>()).to_vec()
        }
        match self {
            Self::F32 => bytes(values, |&value| value as f32),
            Self::F64 => bytes(values, |&value| value),
            Self::U8 => bytes(values, |&value| value as u8),
            Self::U32 => bytes(values, |&value| value as u32),
            Self::I32 => bytes(values, |&value| value as i32),
        }
    }

    fn decode(self, bytes: &[u8]) -> Vec<f64> {
        fn values<T: Pod + Into<f64>>(bytes: &[u8]) -> Vec<f64> {
            let mut typed = vec![T::zeroed(); bytes.len() / size_of::<T>()];
            bytemuck::cast_slice_mut(&mut typed).copy_from_slice(bytes);
            typed.into_iter().map(Into::into).collect()
        }
        match self {
            Self::F32 => values::<f32>(bytes),
            Self::F64 => values::<f64>(bytes),
            Self::U8 => values::<u8>(bytes),
            Self::U32 => values::<u32>(bytes),
            Self::I32 => values::<i32>(bytes),
        }
    }

    pub fn number(self, value: f64) -> Number {
        Number {
            scalar: self.scalar(),
            bits: self.encode(&[value]).iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        }
    }

    /// `value` with no more digits than the type has.
    pub fn show(self, value: f64) -> String {
        match self {
            Self::F32 => format!("{:?}", value as f32),
            Self::F64 => format!("{value:?}"),
            _ => value.to_string(),
        }
    }
}

/// A line of `[data]`: an array if it has a shape, and else a number.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    #[serde(default, rename = "type")]
    kind: Type,
    shape: Option<Vec<Formula>>,
    fields: Option<std::num::NonZeroU8>,
    random: Option<[f64; 2]>,
    value: Option<Formula>,
    #[serde(default)]
    unit: bool,
    check: Option<bool>,
    #[serde(default)]
    pub any_order: bool,
}

impl Item {
    pub fn is_checked(&self) -> bool {
        self.shape.is_some() && self.check.unwrap_or(self.random.is_none() && self.value.is_none())
    }

    fn fill(&self, len: usize, numbers: &Numbers, random: &mut fastrand::Rng) -> Result<Vec<f64>, String> {
        let kind = self.kind;
        match (self.random, &self.value) {
            (Some([low, high]), None) if low <= high && (high - low).is_finite() => {
                let mut draw = || match kind.is_float() {
                    true => low + (high - low) * random.f64(),
                    false => random.i64(low as i64..=high as i64) as f64,
                };
                Ok((0..len).map(|_| kind.round(draw())).collect())
            }
            (None, Some(value)) => Ok(vec![kind.round(value.value(numbers)?); len]),
            (None, None) if self.shape.is_some() => Ok(vec![kind.unwritten(); len]),
            _ => Err("give either `random = [LOW, HIGH]` or `value`".into()),
        }
    }

    fn array(&self, shape: &[Formula], numbers: &Numbers, random: &mut fastrand::Rng) -> Result<Array, String> {
        let shape: Vec<usize> =
            shape.iter().map(|side| Ok(side.count(numbers, 1)? as usize)).collect::<Result<_, String>>()?;
        let fields = self.fields.map_or(1, |fields| fields.get().into());
        let len = shape.iter().fold(fields as f64, |len, &side| len * side as f64);
        if !(1..=3).contains(&shape.len()) || len > MAX_LEN {
            return Err(format!("a shape has one to three sides, and at most {MAX_LEN} numbers"));
        }
        let mut values = self.fill(len as usize, numbers, random)?;
        for vector in values.chunks_mut(fields).take_while(|_| self.unit) {
            let length = vector.iter().map(|part| part * part).sum::<f64>().sqrt();
            vector.iter_mut().for_each(|part| *part = self.kind.round(*part / length));
        }
        Ok(Array { kind: self.kind, shape, fields, values })
    }
}

/// An array of any type, which `f64` holds exactly.
#[derive(Clone)]
pub struct Array {
    pub kind: Type,
    /// The slowest axis comes first.
    pub shape: Vec<usize>,
    /// The numbers in one element.
    pub fields: usize,
    pub values: Vec<f64>,
}

impl Array {
    /// The elements in a row.
    pub fn width(&self) -> usize {
        self.shape[self.shape.len() - 1]
    }

    pub fn tensor(&self) -> Tensor {
        let shape = self.shape.iter().copied().chain((self.fields > 1).then_some(self.fields)).collect();
        Tensor { scalar: self.kind.scalar(), shape, bytes: self.kind.encode(&self.values) }
    }

    /// Puts the elements in rising order, by their first field and then the next.
    pub fn sort(&mut self) {
        let mut elements: Vec<_> = self.values.chunks(self.fields).collect();
        elements.sort_by(|a, b| a.iter().zip(*b).map(|(a, b)| a.total_cmp(b)).fold(Ordering::Equal, Ordering::then));
        self.values = elements.concat();
    }

    pub fn assign(&mut self, tensor: &Tensor) {
        self.values = self.kind.decode(&tensor.bytes);
    }
}

/// All that the launches of one size read and write.
#[derive(Clone)]
pub struct Data {
    pub numbers: Numbers,
    /// The types of the numbers that `[data]` lists. A size's other numbers are `u32`.
    types: BTreeMap<String, Type>,
    pub arrays: BTreeMap<String, Array>,
}

impl Data {
    /// A number of `size` takes the place of an item of the same name.
    pub fn draw(items: &BTreeMap<String, Item>, size: &Numbers, random: &mut fastrand::Rng) -> Result<Self, String> {
        let mut data = Self { numbers: size.clone(), types: BTreeMap::new(), arrays: BTreeMap::new() };
        for (name, item) in items {
            let within = |cause| format!("`{name}`: {cause}");
            if let Some(shape) = &item.shape {
                data.arrays.insert(name.clone(), item.array(shape, size, random).map_err(within)?);
                continue;
            }
            let value = match size.get(name) {
                Some(&value) => item.kind.round(value),
                None => item.fill(1, size, random).map_err(within)?[0],
            };
            data.numbers.insert(name.clone(), value);
            data.types.insert(name.clone(), item.kind);
        }
        Ok(data)
    }

    pub fn type_of(&self, number: &str) -> Type {
        self.types.get(number).copied().unwrap_or(Type::U32)
    }

    /// `w = 5, h = 3, c = 0.25`, with the size first.
    pub fn describe(&self) -> String {
        let mut numbers: Vec<_> = self.numbers.iter().collect();
        numbers.sort_by_key(|(name, _)| (self.types.contains_key(*name), *name != "w"));
        let words = numbers.iter().map(|(name, value)| format!("{name} = {}", self.type_of(name).show(**value)));
        words.collect::<Vec<_>>().join(", ")
    }
}
