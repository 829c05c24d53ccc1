//! Logic, shifts and bit fields.

use super::{Operation, lanewise};
use crate::types::{Kind, Modifiers, Type};

pub fn operation(name: &str, ty: Type, modifiers: &mut Modifiers) -> Option<Operation> {
    let unused = 64 - ty.bits;
    Some(match name {
        "and" => lanewise([ty; 2], |[a, b]| a & b),
        "or" => lanewise([ty; 2], |[a, b]| a | b),
        "xor" => lanewise([ty; 2], |[a, b]| a ^ b),
        "not" => lanewise([ty], |[a]| !a),
        "cnot" => lanewise([ty], move |[a]| (a & ty.mask() == 0).into()),
        "shl" => lanewise([ty, Type::U32], |[a, b]| a.unbounded_shl(b as u32)),
        "shr" if ty.kind == Kind::Signed => {
            lanewise([ty, Type::U32], move |[a, b]| (ty.extend(a) as i64).unbounded_shr(b as u32) as u64)
        }
        "shr" => lanewise([ty, Type::U32], move |[a, b]| (a & ty.mask()).unbounded_shr(b as u32)),
        "popc" => lanewise([ty], move |[a]| (a & ty.mask()).count_ones().into()),
        "clz" => lanewise([ty], move |[a]| ((a & ty.mask()).leading_zeros() - unused).into()),
        "brev" => lanewise([ty], move |[a]| a.reverse_bits() >> unused),
        "bfind" => {
            let as_shift = modifiers.take("shiftamt");
            lanewise([ty], move |[a]| {
                let value = ty.integer(a);
                let top = value.max(!value).checked_ilog2();
                top.map_or(u32::MAX, |top| if as_shift { ty.bits - 1 - top } else { top }).into()
            })
        }
        "bfe" => lanewise([ty, Type::U32, Type::U32], move |[a, start, len]| {
            let (start, len) = (field_bound(ty, start), field_bound(ty, len));
            if len == 0 { 0 } else { Type { bits: len as u32, ..ty }.extend((ty.integer(a) >> start) as u64) }
        }),
        "bfi" => lanewise([ty, ty, Type::U32, Type::U32], move |[field, into, start, len]| {
            let (start, len) = (field_bound(ty, start), field_bound(ty, len));
            let mask = (((1u128 << len) - 1) << start) as u64;
            into & !mask | (u128::from(field) << start) as u64 & mask
        }),
        "bmsk" | "szext" if ty.bits == 32 => {
            let clamps = modifiers.take_any(&["clamp", "wrap"])? == "clamp";
            let bound = move |operand: u64| if clamps { (operand as u32).min(32) } else { operand as u32 % 32 };
            match name {
                "bmsk" => lanewise([ty; 2], move |[start, len]| ((1u64 << bound(len)) - 1) << bound(start)),
                _ => lanewise([ty; 2], move |[a, len]| match bound(len) {
                    0 => 0,
                    bits => Type { bits, ..ty }.extend(a),
                }),
            }
        }
        "fns" if ty.bits == 32 => lanewise([ty; 3], |[mask, start, count]| {
            let (start, count) = (start as u32, count as i32);
            let mut set = (0..32u32).filter(|bit| mask >> bit & 1 == 1);
            let found = match count {
                0 => set.find(|&bit| bit == start),
                1.. => set.filter(|&bit| bit >= start).nth(count as usize - 1),
                _ => set.rev().filter(|&bit| bit <= start).nth(count.unsigned_abs() as usize - 1),
            };
            found.unwrap_or(u32::MAX).into()
        }),
        "shf" if ty.bits == 32 => {
            let left = modifiers.take_any(&["l", "r"])? == "l";
            let clamps = modifiers.take_any(&["clamp", "wrap"])? == "clamp";
            lanewise([ty; 3], move |[low, high, by]| {
                let (both, by) =
                    (high << 32 | low & ty.mask(), if clamps { (by & ty.mask()).min(32) } else { by % 32 });
                if left { both << by >> 32 } else { both >> by }
            })
        }
        "prmt" if ty.bits == 32 => lanewise([ty; 3], move |[low, high, selectors]| {
            let bytes = (high << 32 | low & ty.mask()).to_le_bytes();
            let pick = |selector: u64| {
                let byte = bytes[selector as usize % 8];
                if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
            };
            u32::from_le_bytes([0, 4, 8, 12].map(|at| pick(selectors >> at))).into()
        }),
        "lop3" if ty.kind == Kind::Bits => lanewise([ty; 4], |[a, b, c, table]| {
            let literal = |value: u64, row: u32, bit: u32| if row & bit == 0 { !value } else { value };
            let rows = (0..8).filter(|row| table >> row & 1 == 1);
            rows.fold(0, |sum, row| sum | literal(a, row, 4) & literal(b, row, 2) & literal(c, row, 1))
        }),
        _ => return None,
    })
}

/// A bit field's start or length: the operand's low byte, and no more than the width.
fn field_bound(ty: Type, operand: u64) -> u64 {
    (operand & 0xff).min(ty.bits.into())
}
