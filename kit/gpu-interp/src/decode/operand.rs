//! The operands of an instruction: as they are written, and as registers and constants.

use super::scope::Binding;
use super::{Decoder, Result};
use crate::WARP;
use crate::alu::{self, Operation};
use crate::declarations::{Space, Symbol};
use crate::routine::{Op, Operand, Register, Special};
use crate::tokens::{Number, Tokens, quote};
use crate::types::Type;

pub enum Argument<'a> {
    /// A register, a label, or a symbol with its offset.
    Name(&'a str, u64),
    /// `!p`
    Not(&'a str),
    /// `d|p`
    Pair(&'a str, &'a str),
    Number(Number),
    /// `[base+offset]`, or an absolute `[offset]`.
    Memory(Option<&'a str>, u64),
    /// `{a, b}`
    Vector(Vec<Argument<'a>>),
    /// `(a, b)`
    List(Vec<&'a str>),
}

impl<'a> Argument<'a> {
    pub fn parse(tokens: &mut Tokens<'a>) -> Result<Self> {
        if tokens.eat("{") {
            tokens.list("}", Self::scalar).map(Self::Vector)
        } else if tokens.eat("(") {
            tokens.list(")", Tokens::name).map(Self::List)
        } else if tokens.eat("[") {
            let address = match Self::scalar(tokens)? {
                Self::Name(base, offset) => Self::Memory(Some(base), offset),
                Self::Number(Number::Integer(address)) => Self::Memory(None, address),
                _ => return Err(tokens.error("this is no address")),
            };
            tokens.expect("]").map(|()| address)
        } else {
            Self::scalar(tokens)
        }
    }

    fn scalar(tokens: &mut Tokens<'a>) -> Result<Self> {
        if tokens.eat("!") {
            return tokens.name().map(Self::Not);
        } else if !tokens.at_name() {
            return tokens.number().map(Self::Number);
        }
        let name = tokens.next();
        Ok(if tokens.eat("|") { Self::Pair(name, tokens.name()?) } else { Self::Name(name, tokens.offset()?) })
    }

    /// A vector's elements, or itself.
    pub fn elements(&self) -> &[Self] {
        if let Self::Vector(elements) = self { elements } else { std::slice::from_ref(self) }
    }
}

/// Where a symbol lies.
pub struct Location {
    pub space: Space,
    pub address: u64,
    /// Whether each call has its own.
    pub in_frame: bool,
}

impl<'a> Decoder<'a> {
    pub(super) fn register(&mut self, name: &'a str) -> Result<Register> {
        match self.scopes.register(name) {
            Some((register, _)) => Ok(register),
            None if name == "_" => Ok(self.scopes.temporary()),
            None => Err(self.error(format!("{} is not a declared register", quote(name)))),
        }
    }

    pub(super) fn destination(&mut self, argument: &Argument<'a>) -> Result<Register> {
        if let Argument::Name(name, 0) = *argument { self.register(name) } else { Err(self.wrong_operands()) }
    }

    /// A destination, and the predicate that may follow it after a `|`.
    pub(super) fn destinations(&mut self, argument: &Argument<'a>) -> Result<[Register; 2]> {
        Ok(match *argument {
            Argument::Pair(value, predicate) => [self.register(value)?, self.register(predicate)?],
            _ => [self.destination(argument)?, self.scopes.temporary()],
        })
    }

    pub(super) fn constant(&mut self, bits: u64) -> Operand {
        Operand::Constant(*self.constant_numbers.entry(bits).or_insert_with(|| {
            self.constants.push([bits; WARP]);
            self.constants.len() as u32 - 1
        }))
    }

    /// An operand of type `ty`. One that takes work, such as `%tid.x`, is first computed into a register.
    pub(super) fn source(&mut self, argument: &Argument<'a>, ty: Type) -> Result<Operand> {
        Ok(match *argument {
            Argument::Number(number) => {
                let bits = ty.literal(number).ok_or_else(|| self.wrong_operands())?;
                self.constant(bits)
            }
            Argument::Not(name) => {
                let predicate = Operand::Register(self.register(name)?);
                self.intermediate(alu::lanewise([Type::PREDICATE], |[p]| !p), &[predicate])
            }
            Argument::Name(name, 0) if let Some((register, _)) = self.scopes.register(name) => {
                Operand::Register(register)
            }
            Argument::Name("WARP_SZ", 0) => self.constant(WARP as u64),
            Argument::Name("%smid", 0) => self.constant(0),
            Argument::Name("%nsmid", 0) => self.constant(1),
            Argument::Name(name, 0) if let Some(which) = special(name) => self.produce(|to| Op::Special { to, which }),
            Argument::Name(name, offset) => {
                let Location { address, in_frame, .. } = self.locate(name)?;
                let address = address.wrapping_add(offset);
                if in_frame { self.produce(|to| Op::LocalAddress { to, address }) } else { self.constant(address) }
            }
            _ => return Err(self.wrong_operands()),
        })
    }

    pub(super) fn sources(&mut self, arguments: &[Argument<'a>], types: &[Type]) -> Result<Vec<Operand>> {
        if arguments.len() != types.len() {
            return Err(self.wrong_operands());
        }
        arguments.iter().zip(types).map(|(argument, &ty)| self.source(argument, ty)).collect::<Result<Vec<_>>>()
    }

    pub(super) fn locate(&mut self, name: &str) -> Result<Location> {
        let (space, address) = match self.scopes.variable(name) {
            // A function's parameters lie in local memory.
            Some(Binding::Local(area, at)) => {
                return Ok(Location { space: Space::Local, address: area.address(at.start), in_frame: true });
            }
            Some(Binding::Variable(space, address)) => (space, address),
            _ => {
                if let Some(&Symbol::Function(function)) = self.module.declared.symbols.get(name) {
                    self.needs.push(function);
                }
                self.module.address_of(name, self.line)?
            }
        };
        Ok(Location { space, address, in_frame: false })
    }

    /// Emits an instruction that writes a new register.
    fn produce(&mut self, op: impl FnOnce(Register) -> Op) -> Operand {
        let register = self.scopes.temporary();
        self.emit(op(register));
        Operand::Register(register)
    }

    /// Emits `operation`, into a new register.
    pub(super) fn intermediate(&mut self, operation: Operation, sources: &[Operand]) -> Operand {
        let register = self.scopes.temporary();
        self.apply(operation, register, sources);
        Operand::Register(register)
    }

    /// Emits `operation`, which has at least one source.
    pub(super) fn apply(&mut self, operation: Operation, to: Register, sources: &[Operand]) {
        let from = std::array::from_fn(|index| *sources.get(index).unwrap_or(&sources[0]));
        self.emit(Op::Compute { function: operation.function, to, from });
    }
}

fn special(name: &str) -> Option<Special> {
    if let Some((vector, axis)) = name.split_once('.') {
        let axis = ["x", "y", "z"].iter().position(|&known| known == axis)?;
        return Some(match vector {
            "%tid" => Special::Thread(axis),
            "%ntid" => Special::BlockSize(axis),
            "%ctaid" => Special::Block(axis),
            "%nctaid" => Special::GridSize(axis),
            _ => return None,
        });
    }
    Some(match name {
        "%laneid" => Special::Lane,
        "%warpid" => Special::Warp,
        "%lanemask_lt" => Special::LaneMask([true, false, false]),
        "%lanemask_le" => Special::LaneMask([true, true, false]),
        "%lanemask_eq" => Special::LaneMask([false, true, false]),
        "%lanemask_ge" => Special::LaneMask([false, true, true]),
        "%lanemask_gt" => Special::LaneMask([false, false, true]),
        "%dynamic_smem_size" => Special::DynamicSharedBytes,
        "%clock" | "%clock64" | "%globaltimer" => Special::Clock,
        _ => return None,
    })
}
