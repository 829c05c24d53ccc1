//! Arithmetic on whole numbers.

use super::{Operation, lanewise};
use crate::types::{Kind, Modifiers, Type};

pub fn operation(name: &str, ty: Type, modifiers: &mut Modifiers) -> Option<Operation> {
    if !matches!(ty.kind, Kind::Signed | Kind::Unsigned) {
        return None;
    }
    let value = move |register| ty.integer(register);
    Some(match name {
        "add" if modifiers.take("sat") => lanewise([ty; 2], move |[a, b]| ty.saturate(value(a) + value(b))),
        "sub" if modifiers.take("sat") => lanewise([ty; 2], move |[a, b]| ty.saturate(value(a) - value(b))),
        "add" => lanewise([ty; 2], |[a, b]| a.wrapping_add(b)),
        "sub" => lanewise([ty; 2], |[a, b]| a.wrapping_sub(b)),
        "neg" => lanewise([ty], |[a]| a.wrapping_neg()),
        "abs" => lanewise([ty], move |[a]| value(a).unsigned_abs() as u64),
        "min" => lanewise([ty; 2], move |[a, b]| if ty.key(a) < ty.key(b) { a } else { b }),
        "max" => lanewise([ty; 2], move |[a, b]| if ty.key(a) > ty.key(b) { a } else { b }),
        "div" => lanewise([ty; 2], move |[a, b]| value(a).checked_div(value(b)).unwrap_or(-1) as u64),
        "rem" => lanewise([ty; 2], move |[a, b]| value(a).checked_rem(value(b)).unwrap_or(-1) as u64),
        "sad" => lanewise([ty; 3], move |[a, b, c]| c.wrapping_add(value(a).abs_diff(value(b)) as u64)),
        "mul" | "mad" => {
            let wide = move |a, b| ty.extend(a).wrapping_mul(ty.extend(b));
            match (name, modifiers.take_any(&["lo", "hi", "wide"])?) {
                ("mul", "lo") => lanewise([ty; 2], |[a, b]| a.wrapping_mul(b)),
                ("mul", "hi") => lanewise([ty; 2], move |[a, b]| high(ty, a, b)),
                ("mul", _) => lanewise([ty; 2], move |[a, b]| wide(a, b)),
                (_, "lo") => lanewise([ty; 3], |[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
                (_, "hi") => lanewise([ty; 3], move |[a, b, c]| high(ty, a, b).wrapping_add(c)),
                _ => lanewise([ty; 3], move |[a, b, c]| wide(a, b).wrapping_add(c)),
            }
        }
        "mul24" | "mad24" => {
            let (narrow, shift) =
                (Type { bits: 24, ..ty }, if modifiers.take_any(&["lo", "hi"])? == "hi" { 16 } else { 0 });
            let product = move |a, b| narrow.extend(a).wrapping_mul(narrow.extend(b)) >> shift;
            match name {
                "mul24" => lanewise([ty; 2], move |[a, b]| product(a, b)),
                _ => lanewise([ty; 3], move |[a, b, c]| product(a, b).wrapping_add(c)),
            }
        }
        "dp2a" => {
            let (left, right) = (Type { bits: 16, ..ty }, Type { bits: 8, ..modifiers.take_type()? });
            let skipped = if modifiers.take_any(&["lo", "hi"])? == "hi" { 16 } else { 0 };
            lanewise([ty; 3], move |[a, b, c]| {
                let product = |at: u32| left.extend(a >> (2 * at)).wrapping_mul(right.extend(b >> (skipped + at)));
                c.wrapping_add(product(0)).wrapping_add(product(8))
            })
        }
        "dp4a" => {
            let [left, right] = [ty, modifiers.take_type()?].map(|ty| Type { bits: 8, ..ty });
            lanewise([ty; 3], move |[a, b, c]| {
                let products = [0, 8, 16, 24].map(|at| left.extend(a >> at).wrapping_mul(right.extend(b >> at)));
                products.into_iter().fold(c, u64::wrapping_add)
            })
        }
        _ => return None,
    })
}

/// The upper half of a product.
fn high(ty: Type, a: u64, b: u64) -> u64 {
    (ty.integer(a).wrapping_mul(ty.integer(b)) >> ty.bits) as u64
}

/// The carry out of `a + b + carry`, or the borrow of `a - b - borrow`.
pub fn carry_out(ty: Type, subtracts: bool) -> Operation {
    lanewise([ty; 3], move |operands| {
        let [a, b, carry] = operands.map(|operand| u128::from(operand & ty.mask()));
        u64::from(if subtracts { a < b + carry } else { a + b + carry > ty.mask().into() })
    })
}
