//! A kernel's arguments as they are written on the command line.

use std::path::PathBuf;
use std::str::FromStr;

use half::f16;

use crate::files::npy::Scalar;

/// A number of a given type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// Its type.
    pub scalar: Scalar,
    /// Its bytes are the lowest of these.
    pub bits: u64,
}

impl Number {
    /// Reads `text` as a number of type `scalar`.
    pub fn parse(scalar: Scalar, text: &str) -> Result<Self, String> {
        // A float that is too large for its type is refused, and not taken for infinity.
        let float =
            |bits: u64, is_infinite: bool| (!is_infinite || text.to_lowercase().contains("inf")).then_some(bits);
        let bits = match scalar.name {
            "f16" => text.parse().ok().map(f16::from_f64).and_then(|x| float(x.to_bits().into(), x.is_infinite())),
            "f32" => text.parse().ok().and_then(|x: f32| float(x.to_bits().into(), x.is_infinite())),
            "f64" => text.parse().ok().and_then(|x: f64| float(x.to_bits(), x.is_infinite())),
            "bool" => ["false", "true", "0", "1"].iter().position(|&word| word == text).map(|index| index as u64 % 2),
            name => {
                let value = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16));
                let (count, is_signed) = (1i128 << (8 * scalar.bytes), name.starts_with('i'));
                let least = if is_signed { -count / 2 } else { 0 };
                value.ok().filter(|value| (least..least + count).contains(value)).map(|value| value as u64)
            }
        };
        bits.map(|bits| Self { scalar, bits }).ok_or_else(|| format!("{text:?} is no {}", scalar.name))
    }

    /// The bytes of a C struct with these fields.
    pub(super) fn pack(fields: &[Self]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for Self { scalar, bits } in fields {
            bytes.resize(bytes.len().next_multiple_of(scalar.bytes), 0);
            bytes.extend(&bits.to_le_bytes()[..scalar.bytes]);
        }
        bytes.resize(bytes.len().next_multiple_of(fields.iter().map(|field| field.scalar.bytes).max().unwrap_or(1)), 0);
        bytes
    }
}

/// One ARG of `warplab run`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    /// `f32=0.5`, or a struct's fields: `f32=0.5,1,u32=7`.
    Value(Vec<Number>),
    /// `in=a.npy`
    In(PathBuf),
    /// `out=b.npy:f32:480x640`
    Out(PathBuf, Scalar, Vec<usize>),
    /// `inout=a.npy:b.npy`
    InOut(PathBuf, PathBuf),
}

impl FromStr for Word {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let scalar = |name: &str| {
            Scalar::named(name).ok_or_else(|| format!("{name:?} is no type; use one of {}", Scalar::NAMES.join(", ")))
        };
        match word.split_once('=') {
            Some(("in", file)) if !file.is_empty() => Ok(Self::In(file.into())),
            Some(("inout", files)) => {
                // A name may have a colon of its own, as one with a drive has.
                let colon = files.find(".npy:").map(|at| at + 4).or(files.rfind(':'));
                let colon = colon.filter(|colon| (1..files.len() - 1).contains(colon));
                let colon = colon.ok_or("expected inout=FROM.npy:TO.npy")?;
                Ok(Self::InOut(files[..colon].into(), files[colon + 1..].into()))
            }
            Some(("out", parts)) => {
                let expected = "expected out=FILE.npy:TYPE:SHAPE, with a shape such as 1024 or 480x640";
                let [shape, ty, file] = parts.rsplitn(3, ':').collect::<Vec<_>>()[..] else {
                    return Err(expected.into());
                };
                let shape: Vec<_> =
                    shape.split(['x', 'X', '×']).map(str::parse).collect::<Result<_, _>>().or(Err(expected))?;
                // NumPy takes no more axes.
                if file.is_empty() || shape.len() > 32 {
                    Err(expected.into())
                } else {
                    Ok(Self::Out(file.into(), scalar(ty)?, shape))
                }
            }
            Some((first, _)) if Scalar::named(first).is_some() => {
                let mut ty = scalar(first)?;
                let field = |field: &str| {
                    let (name, text) = field.split_once('=').unwrap_or((ty.name, field));
                    ty = scalar(name)?;
                    Number::parse(ty, text)
                };
                word.split(',').map(field).collect::<Result<_, _>>().map(Self::Value)
            }
            _ => {
                Err("expected a number (u32=7, f32=0.5) or a buffer (in=a.npy, out=b.npy:f32:1024, inout=a.npy:b.npy)"
                    .into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_laid_out_as_in_c() {
        let Ok(Word::Value(fields)) = "i8=-1,2,f32=1,bool=true".parse() else { panic!("it is a value") };
        assert_eq!(Number::pack(&fields), [255, 2, 0, 0, 0, 0, 0x80, 0x3f, 1, 0, 0, 0]);
    }

    #[test]
    fn a_name_may_have_a_colon() {
        assert_eq!(r"inout=C:\a.npy:D:\b.npy".parse(), Ok(Word::InOut(r"C:\a.npy".into(), r"D:\b.npy".into())));
        assert_eq!(
            "out=a:b.npy:u8:2x3".parse(),
            Ok(Word::Out("a:b.npy".into(), Scalar::named("u8").unwrap(), vec![2, 3]))
        );
    }

    #[test]
    fn a_number_outside_its_type_and_a_missing_part_are_refused() {
        for word in [
            "u8=256",
            "u32=-1",
            "i8=128",
            "u32=1.5",
            "f32=1e39",
            "f32=",
            "7",
            "in=",
            "inout=",
            "inout=a.npy",
            "out=b.npy:f32",
        ] {
            assert!(word.parse::<Word>().is_err(), "{word}");
        }
    }
}
