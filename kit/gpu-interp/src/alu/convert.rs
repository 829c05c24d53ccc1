//! `cvt`

use super::float::Format;
use super::rounding::{self, NEAREST, narrow};
use super::{Operation, lanewise};
use crate::types::{Kind, Modifiers, Type};

pub fn operation(to: Type, modifiers: &mut Modifiers) -> Option<Operation> {
    let from = modifiers.take_type()?;
    if [to, from].iter().any(|ty| !matches!(ty.kind, Kind::Signed | Kind::Unsigned | Kind::Float)) {
        return None;
    }
    let (flushes, saturates) = (modifiers.take("ftz"), modifiers.take("sat"));
    let [result, source] = [to, from].map(|ty| Format { ty, flushes: flushes && ty == Type::F32, saturates });
    Some(match (to.is_float(), from.is_float()) {
        (false, false) if saturates => lanewise([from], move |[a]| to.saturate(from.integer(a))),
        (false, false) => lanewise([from], move |[a]| to.extend(from.extend(a))),
        (true, false) => {
            let round = rounding::take(modifiers, "")?;
            if to == Type::F32 && round == NEAREST && from.bits < 64 && !saturates {
                return Some(lanewise([from], move |[a]| (from.extend(a) as i64 as f32).to_bits().into()));
            }
            lanewise([from], move |[a]| result.result(rounding::from_integer(to, from.integer(a), round)))
        }
        (false, true) => {
            let round = rounding::take(modifiers, "i")?;
            let for_nan = if from.bits == 64 || to.bits == 64 { to.extend(1 << (to.bits - 1)) } else { 0 };
            lanewise([from], move |[a]| match rounding::to_whole(source.value(a), round) {
                whole if whole.is_nan() => for_nan,
                whole => to.saturate(whole as i128),
            })
        }
        (true, true) if let Some(round) = rounding::take(modifiers, "i") => {
            lanewise([from], move |[a]| result.result(narrow(to, rounding::to_whole(source.value(a), round), NEAREST)))
        }
        (true, true) => {
            let round = if to.bits < from.bits { rounding::take(modifiers, "")? } else { NEAREST };
            lanewise([from], move |[a]| match source.value(a) {
                value if value.is_nan() && from.bits == 64 && to.bits < 64 && !saturates => narrow_nan(to, a),
                value => result.result(narrow(to, value, round)),
            })
        }
    })
}

/// A NaN of f64 keeps its sign and the start of its payload, and becomes quiet.
fn narrow_nan(to: Type, bits: u64) -> u64 {
    let (quiet, fraction_bits) = if to == Type::F32 { (0x7fc0_0000, 23) } else { (0x7e00, 10) };
    bits >> 63 << (to.bits - 1) | quiet | (bits & ((1 << 52) - 1)) >> (52 - fraction_bits)
}
