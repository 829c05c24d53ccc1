//! Decodes the instructions that only compute. One with two results becomes several with one.

use super::operand::Argument;
use super::{Decoder, Result};
use crate::alu::{self, Operation, lanewise};
use crate::routine::Operand;
use crate::types::{Modifiers, Type};

impl<'a> Decoder<'a> {
    pub(super) fn compute(&mut self, name: &str, modifiers: &mut Modifiers, arguments: &[Argument<'a>]) -> Result {
        let Some((to, from)) = arguments.split_first() else { return Err(self.unsupported()) };
        let sets_carry = modifiers.take("cc");
        match (name, to) {
            _ if sets_carry || matches!(name, "addc" | "subc" | "madc") => {
                self.with_carry(name, sets_carry, modifiers, to, from)
            }
            ("mov", _) => self.mov(modifiers, to, from),
            ("setp", Argument::Pair(..)) => self.compare_both_ways(modifiers, to, from),
            _ => {
                let operation = self.operation(name, modifiers)?;
                if !modifiers.is_empty() {
                    return Err(self.unsupported());
                }
                let (sources, to) = (self.sources(from, &operation.sources)?, self.destination(to)?);
                self.apply(operation, to, &sources);
                Ok(())
            }
        }
    }

    fn operation(&self, name: &str, modifiers: &mut Modifiers) -> Result<Operation> {
        alu::operation(name, modifiers).ok_or_else(|| self.unsupported())
    }

    /// Copies a value, packs a vector into one, or unpacks one.
    fn mov(&mut self, modifiers: &mut Modifiers, to: &Argument<'a>, from: &[Argument<'a>]) -> Result {
        let ty = modifiers.take_type().ok_or_else(|| self.unsupported())?;
        let [from] = from else { return Err(self.wrong_operands()) };
        let (to, from) = (to.elements(), from.elements());
        let count = to.len() * from.len();
        if ![1, 2, 4].contains(&count) || to.len().min(from.len()) > 1 || count > ty.bytes() {
            return Err(self.wrong_operands());
        }
        let part = Type { bits: ty.bits / count as u32, ..ty };
        let sources = self.sources(from, &vec![if to.len() == 1 { part } else { ty }; from.len()])?;
        let pack = move |parts: &[u64]| parts.iter().rfold(0, |high, low| high << part.bits | low & part.mask());
        for (index, to) in (0..).zip(to) {
            let operation = match from.len() {
                1 if index == 0 => alu::copy(ty),
                1 => lanewise([ty], move |[whole]| whole >> (index * part.bits)),
                2 => lanewise([part; 2], move |parts| pack(&parts)),
                _ => lanewise([part; 4], move |parts| pack(&parts)),
            };
            let to = self.destination(to)?;
            self.apply(operation, to, &sources);
        }
        Ok(())
    }

    /// `setp p|q, …`, where `q` comes from the opposite comparison.
    fn compare_both_ways(&mut self, modifiers: &mut Modifiers, to: &Argument<'a>, from: &[Argument<'a>]) -> Result {
        let logic = modifiers.take_any(&["and", "or", "xor"]);
        let comparison = self.operation("setp", modifiers)?;
        let types: Vec<_> = comparison.sources.iter().copied().chain(logic.map(|_| Type::PREDICATE)).collect();
        let sources = self.sources(from, &types)?;
        // A result may overwrite the guard or the third operand.
        let other = sources.get(2).copied().unwrap_or_else(|| self.constant(1));
        let other = self.intermediate(alu::copy(Type::PREDICATE), &[other]);
        if let Some((guard, wanted)) = self.guard.take() {
            let copy = self.scopes.temporary();
            self.apply(alu::copy(Type::PREDICATE), copy, &[Operand::Register(guard)]);
            self.guard = Some((copy, wanted));
        }
        let holds = self.intermediate(comparison, &sources);
        let fails = self.intermediate(lanewise([Type::PREDICATE], |[p]| !p), &[holds]);
        for (to, outcome) in self.destinations(to)?.into_iter().zip([holds, fails]) {
            let combine = self.operation(logic.unwrap_or("and"), &mut Modifiers::split(".pred").1)?;
            self.apply(combine, to, &[outcome, other]);
        }
        Ok(())
    }

    /// The instructions for numbers wider than a register.
    fn with_carry(
        &mut self,
        name: &str,
        sets_carry: bool,
        modifiers: &mut Modifiers,
        to: &Argument<'a>,
        from: &[Argument<'a>],
    ) -> Result {
        let ty = modifiers.clone().take_type().filter(|ty| !ty.is_float()).ok_or_else(|| self.unsupported())?;
        let (plain, takes_carry) = name.strip_suffix('c').map_or((name, false), |plain| (plain, true));
        let mut terms = match plain {
            "add" | "sub" => {
                modifiers.take_type();
                self.sources(from, &[ty; 2])?
            }
            "mad" => {
                let (product, sources) = (self.operation("mul", modifiers)?, self.sources(from, &[ty; 3])?);
                vec![self.intermediate(product, &sources), sources[2]]
            }
            _ => return Err(self.unsupported()),
        };
        let carry = *self.carry.get_or_insert_with(|| self.scopes.temporary());
        terms.push(if takes_carry { Operand::Register(carry) } else { self.constant(0) });
        let carry_out = sets_carry.then(|| self.intermediate(alu::carry_out(ty, plain == "sub"), &terms));
        let sum = match plain {
            "sub" => lanewise([ty; 3], |[a, b, borrow]| a.wrapping_sub(b).wrapping_sub(borrow & 1)),
            _ => lanewise([ty; 3], |[a, b, carry]| a.wrapping_add(b).wrapping_add(carry & 1)),
        };
        let to = self.destination(to)?;
        self.apply(sum, to, &terms);
        if let Some(carry_out) = carry_out {
            self.apply(alu::copy(ty), carry, &[carry_out]);
        }
        Ok(())
    }
}
