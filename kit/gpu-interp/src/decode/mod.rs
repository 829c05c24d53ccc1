//! Turns the body of a function into a [`Routine`].

mod compute;
mod control;
mod lines;
mod memory;
mod operand;
mod scope;
mod sync;

use std::collections::HashMap;

use gpu_sim::front::{Machine, Place, Source};

use self::control::Jump;
use self::lines::Lines;
use self::operand::Argument;
use self::scope::{Binding, Label, Scopes};
use crate::address::{self, Area};
use crate::declarations::{self, Space, Variable};
use crate::routine::{self, Instruction, Layout, Op, Register, Routine};
use crate::tokens::{Tokens, quote};
use crate::types::{Modifiers, Type};
use crate::{Error, MAX_INSTRUCTIONS, MAX_LOCAL_BYTES, Module, Row, order};

/// CUDA's limit on the bytes of a kernel's parameters.
const MAX_PARAMETER_BYTES: usize = 32_764;

type Result<T = ()> = std::result::Result<T, Error>;

struct Decoder<'a> {
    module: &'a Module,
    machine: &'a mut Machine,
    scopes: Scopes<'a>,
    lines: Lines<'a>,
    code: Vec<Instruction>,
    constants: Vec<Row>,
    constant_numbers: HashMap<u64, u32>,
    /// The register that stands for the carry flag.
    carry: Option<Register>,
    /// The largest size that each area of local memory has had.
    areas: [usize; 2],
    jumps: Vec<Jump<'a>>,
    /// The traps that name no source line of their own.
    unplaced_traps: Vec<usize>,
    needs: Vec<usize>,
    /// The instruction that is being decoded: its line, opcode and guard.
    line: u32,
    opcode: &'a str,
    guard: Option<(Register, bool)>,
}

/// Decodes function number `function`, which has a body.
pub fn routine(module: &Module, function: usize, machine: &mut Machine) -> Result<Routine> {
    let declaration = &module.declared.functions[function];
    let (start, line) = declaration.body.expect("only a definition is decoded");
    let mut decoder = Decoder {
        module,
        machine,
        scopes: Scopes::default(),
        lines: Lines::new(module),
        code: Vec::new(),
        constants: Vec::new(),
        constant_numbers: HashMap::new(),
        carry: None,
        areas: [0; 2],
        jumps: Vec::new(),
        unplaced_traps: Vec::new(),
        needs: Vec::new(),
        line: declaration.line,
        opcode: "",
        guard: None,
    };
    let layout = Layout::new(&declaration.results, &declaration.parameters);
    if !declaration.is_kernel {
        declaration
            .results
            .iter()
            .chain(&declaration.parameters)
            .try_for_each(|parameter| decoder.declare(parameter))?;
    } else if layout.bytes() > MAX_PARAMETER_BYTES {
        return Err(decoder.error(format!("a kernel has at most {MAX_PARAMETER_BYTES} bytes of parameters")));
    } else {
        for (parameter, at) in declaration.parameters.iter().zip(&layout.parameters) {
            let address = address::join(address::KERNEL_PARAMETERS, at.start);
            decoder.scopes.bind(&parameter.name, Binding::Variable(Space::Parameter, address));
        }
    }
    decoder.body(&mut Tokens::new(&module.text[start..], line))?;
    decoder.guard = None;
    decoder.emit(Op::Return);
    decoder.link()?;

    let Decoder { code, constants, scopes, areas, needs, .. } = decoder;
    module.instructions.update(|count| count + code.len());
    let ranks = order::ranks(&control::successors(&code));
    Ok(Routine { code, ranks, constants, registers: scopes.registers(), areas, layout, needs })
}

impl<'a> Decoder<'a> {
    fn body(&mut self, tokens: &mut Tokens<'a>) -> Result {
        loop {
            self.line = tokens.line;
            if tokens.eat("{") {
                self.scopes.open().ok_or_else(|| self.error("braces are nested too deep"))?;
            } else if tokens.eat("}") {
                if self.scopes.close() {
                    return Ok(());
                }
            } else if tokens.eat(".loc") {
                self.lines.read(tokens, self.line)?;
            } else if tokens.eat(".reg") {
                self.declare_registers(tokens)?;
            } else if tokens.eat(".pragma") {
                tokens.skip_statement()?;
            } else if let Some(Space::Local | Space::Shared | Space::Parameter) = Space::declared_by(tokens.peek()) {
                declarations::variables(tokens, false)?.iter().try_for_each(|variable| self.declare(variable))?;
            } else if tokens.peek().starts_with('.') {
                return Err(self.error(format!("the directive {} is not supported here", quote(tokens.peek()))));
            } else {
                self.statement(tokens)?;
            }
            if self.module.instructions.get() + self.code.len() > MAX_INSTRUCTIONS {
                return Err(self.error(format!("the interpreter takes {MAX_INSTRUCTIONS} instructions of a module")));
            }
        }
    }

    fn declare_registers(&mut self, tokens: &mut Tokens<'a>) -> Result {
        let ty =
            tokens.peek().strip_prefix('.').and_then(Type::named).ok_or_else(|| tokens.expected("a scalar type"))?;
        tokens.next();
        let declare = |tokens: &mut Tokens<'a>| {
            let name = tokens.name()?;
            if !tokens.eat("<") {
                self.scopes.bind(name, Binding::Register(ty));
                return Ok(());
            }
            self.scopes.bind(&format!("{name}<"), Binding::Registers(ty, tokens.count()?));
            tokens.expect(">")
        };
        tokens.list(";", declare).map(drop)
    }

    fn declare(&mut self, variable: &Variable) -> Result {
        let binding = if variable.space == Space::Shared {
            Binding::Variable(Space::Shared, self.module.add_shared(variable)?)
        } else {
            let area = if variable.space == Space::Local { Area::Variables } else { Area::Parameters };
            let at = routine::append(self.scopes.end_of(area), variable);
            if at.end > MAX_LOCAL_BYTES {
                return Err(self.error(format!("a thread has at most {} KiB of local memory", MAX_LOCAL_BYTES >> 10)));
            }
            self.areas[area as usize] = at.end.max(self.areas[area as usize]);
            Binding::Local(area, at)
        };
        self.scopes.bind(&variable.name, binding);
        Ok(())
    }

    /// A label or an instruction.
    fn statement(&mut self, tokens: &mut Tokens<'a>) -> Result {
        self.guard = None;
        if tokens.eat("@") {
            let wanted = !tokens.eat("!");
            self.guard = Some((self.register(tokens.name()?)?, wanted));
        }
        self.opcode = tokens.name()?;
        if tokens.eat(":") {
            let label = if tokens.eat(".branchtargets") {
                Label::Table(tokens.list(";", Tokens::name)?)
            } else if tokens.eat(".callprototype") || tokens.eat(".calltargets") {
                // An indirect call is checked against the function that it reaches.
                return tokens.skip_statement();
            } else {
                self.lines.start_block();
                Label::Instruction(self.code.len())
            };
            self.scopes.label(self.opcode, label);
            return Ok(());
        }
        let arguments = tokens
            .list(";", Argument::parse)
            .map_err(|error| self.error(format!("in {}: {}", quote(self.opcode), error.cause)))?;
        let (name, mut modifiers) = Modifiers::split(self.opcode);
        let family = match name {
            "ld" | "ldu" | "st" | "atom" | "red" | "cvta" | "isspacep" | "fence" | "membar" => Self::memory,
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" => Self::control,
            "bar" | "barrier" | "shfl" | "vote" | "match" | "activemask" => Self::sync,
            // These only change the timing.
            "nanosleep" | "prefetch" | "prefetchu" => return Ok(()),
            _ => Self::compute,
        };
        family(self, name, &mut modifiers, &arguments)?;
        if modifiers.is_empty() { Ok(()) } else { Err(self.unsupported()) }
    }

    fn emit(&mut self, op: Op) {
        // No report names an instruction that only computes, so it need not use up a place.
        let place = match (&op, self.code.last()) {
            (Op::Compute { .. }, Some(last)) => last.place,
            _ => self.place(),
        };
        self.code.push(Instruction { guard: self.guard, place, op });
    }

    fn place(&mut self) -> Place {
        self.machine.place(match self.lines.current() {
            Some((file, line)) => Source { file, line, ptx_line: Some(self.line) },
            None => Source { file: self.module.name, line: self.line, ptx_line: None },
        })
    }

    fn error(&self, cause: impl Into<String>) -> Error {
        Error::new(self.line, cause)
    }

    fn unsupported(&self) -> Error {
        self.error(format!("the interpreter lacks the instruction {}", quote(self.opcode)))
    }

    fn wrong_operands(&self) -> Error {
        self.error(format!("the interpreter lacks the instruction {} with these operands", quote(self.opcode)))
    }
}
