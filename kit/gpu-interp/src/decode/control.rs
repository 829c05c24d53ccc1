//! Decodes branches and calls, and resolves labels.

use super::operand::Argument;
use super::scope::{Binding, Label};
use super::{Decoder, Result};
use crate::address::Area;
use crate::declarations::{Initial, Symbol};
use crate::routine::{Callee, Instruction, Layout, Library, Op, Operand};
use crate::tokens::quote;
use crate::types::{Modifiers, Type};
use crate::{Error, MAX_INSTRUCTIONS};

/// A branch whose label may not have been seen yet.
pub struct Jump<'a> {
    instruction: usize,
    scope: usize,
    label: &'a str,
    line: u32,
}

impl<'a> Decoder<'a> {
    pub(super) fn control(&mut self, name: &str, modifiers: &mut Modifiers, arguments: &[Argument<'a>]) -> Result {
        modifiers.take("uni");
        let op = match (name, arguments) {
            ("bra", &[Argument::Name(label, 0)]) => self.branch(label, None),
            ("brx", [index, Argument::Name(table, 0)]) if modifiers.take("idx") => {
                let index = self.source(index, Type::U32)?;
                self.branch(table, Some(index))
            }
            ("call", [Argument::List(results), rest @ ..]) => self.call(results, rest)?,
            ("call", _) => self.call(&[], arguments)?,
            ("ret", []) => Op::Return,
            ("exit", []) => Op::Exit,
            ("trap", []) => {
                self.unplaced_traps
                    .extend((self.lines.is_left_over() && self.guard.is_none()).then_some(self.code.len()));
                Op::Trap
            }
            _ => return Err(self.wrong_operands()),
        };
        self.emit(op);
        Ok(())
    }

    fn branch(&mut self, label: &'a str, index: Option<Operand>) -> Op {
        self.jumps.push(Jump { instruction: self.code.len(), scope: self.scopes.current(), label, line: self.line });
        Op::Branch { targets: Vec::new(), index }
    }

    fn call(&mut self, results: &[&str], arguments: &[Argument<'a>]) -> Result<Op> {
        let (name, parameters) = match arguments {
            [Argument::Name(name, 0), Argument::List(parameters), ..] => (*name, parameters.as_slice()),
            [Argument::Name(name, 0), ..] => (*name, &[][..]),
            _ => return Err(self.wrong_operands()),
        };
        let place = |name: &&str| match self.scopes.variable(name) {
            Some(Binding::Local(Area::Parameters, at)) => Ok(at),
            _ => Err(self.error(format!("{} must be a `.param` variable", quote(name)))),
        };
        let places = |names: &[&str]| names.iter().map(place).collect::<Result<_>>();
        let layout = Layout { results: places(results)?, parameters: places(parameters)? };

        let declared = &self.module.declared;
        let (callee, fits) = match (self.scopes.register(name), declared.symbols.get(name), Library::named(name)) {
            (Some((register, _)), ..) => (Callee::Indirect(Operand::Register(register)), true),
            (_, Some(&Symbol::Function(index)), _) if declared.functions[index].body.is_some() => {
                let function = &declared.functions[index];
                self.needs.push(index);
                let expected = Layout::new(&function.results, &function.parameters);
                (Callee::Direct(index), !function.is_kernel && layout.sizes() == expected.sizes())
            }
            (.., Some((library, sizes))) => (Callee::Library(library), layout.sizes() == sizes),
            _ => return Err(self.error(format!("the interpreter lacks the function {}", quote(name)))),
        };
        if !fits {
            return Err(self.error(format!("the call does not match the declaration of {}", quote(name))));
        }
        Ok(Op::Call { callee, layout: Box::new(layout) })
    }

    /// Completes the code, once all of it has been read.
    pub(super) fn link(&mut self) -> Result {
        let mut edges = 0;
        for &Jump { instruction, scope, label, line } in &self.jumps {
            let missing = |name| Error::new(line, format!("there is no label {} for this branch", quote(name)));
            let target = |name| match self.scopes.find_label(scope, name) {
                Some(&Label::Instruction(target)) => Ok(target),
                _ => Err(missing(name)),
            };
            let op = &mut self.code[instruction].op;
            let Op::Branch { targets, index } = op else { unreachable!("a jump is a branch") };
            *targets = match (&index, self.scopes.find_label(scope, label)) {
                (None, _) => vec![target(label)?],
                (Some(_), Some(Label::Table(names))) => names.iter().copied().map(target).collect::<Result<_>>()?,
                _ => return Err(missing(label)),
            };
            edges += targets.len();
            if edges > MAX_INSTRUCTIONS {
                return Err(Error::new(line, "the function's branches have too many targets"));
            }
            // The check that jumps to such a trap knows the line better.
            if index.is_none() && self.unplaced_traps.binary_search(&targets[0]).is_ok() {
                *op = Op::Trap;
            }
        }
        let uses_pointer = |instruction: &Instruction| {
            matches!(
                instruction.op,
                Op::Call { callee: Callee::Indirect(_) | Callee::Library(Library::ParameterBuffer), .. }
            )
        };
        if self.code.iter().any(uses_pointer) {
            let declared = &self.module.declared;
            for initial in declared.variables.iter().flat_map(|variable| &variable.initial) {
                if let Initial::Address { symbol, .. } = initial
                    && let Some(&Symbol::Function(function)) = declared.symbols.get(symbol)
                {
                    self.needs.push(function);
                }
            }
        }
        self.needs.sort_unstable();
        self.needs.dedup();
        Ok(())
    }
}

/// The instructions that can follow each one.
pub fn successors(code: &[Instruction]) -> Vec<Vec<usize>> {
    let of = |(index, instruction): (usize, &Instruction)| {
        let (targets, goes_on) = match &instruction.op {
            Op::Branch { targets, .. } => (targets.as_slice(), false),
            Op::Return | Op::Exit | Op::Trap => (&[][..], false),
            _ => (&[][..], true),
        };
        targets.iter().copied().chain((goes_on || instruction.guard.is_some()).then_some(index + 1)).collect()
    };
    code.iter().enumerate().map(of).collect()
}
