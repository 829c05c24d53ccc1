//! What the names in a function's body stand for. Each pair of braces is a scope.

use std::collections::HashMap;
use std::ops::Range;

use crate::address::Area;
use crate::declarations::Space;
use crate::routine::Register;
use crate::types::Type;

const DEEPEST: usize = 64;

#[derive(Clone)]
pub enum Binding {
    Register(Type),
    /// So many, named by their numbers. `%r<3>` is bound to the name `%r<`.
    Registers(Type, u32),
    /// A variable with one address.
    Variable(Space, u64),
    /// A variable of each call.
    Local(Area, Range<usize>),
}

pub enum Label<'a> {
    Instruction(usize),
    /// A list of `.branchtargets`.
    Table(Vec<&'a str>),
}

#[derive(Default)]
struct Scope {
    parent: Option<usize>,
    depth: usize,
    names: HashMap<String, Binding>,
    /// The end of its parameters, whose room is used again once it closes.
    parameter_bytes: usize,
}

pub struct Scopes<'a> {
    /// The first has the function's parameters.
    all: Vec<Scope>,
    current: usize,
    labels: HashMap<(usize, &'a str), Label<'a>>,
    /// Registers are numbered when they are first used, as most that are declared never are.
    numbers: HashMap<(usize, &'a str), (Register, Type)>,
    registers: Register,
    variable_bytes: usize,
}

impl Default for Scopes<'_> {
    fn default() -> Self {
        let (labels, numbers) = Default::default();
        Self { all: vec![Scope::default()], current: 0, labels, numbers, registers: 0, variable_bytes: 0 }
    }
}

impl<'a> Scopes<'a> {
    /// Opens a scope, unless too many are open.
    pub fn open(&mut self) -> Option<()> {
        let Scope { depth, parameter_bytes, .. } = self.all[self.current];
        self.all.push(Scope { parent: Some(self.current), depth: depth + 1, names: HashMap::new(), parameter_bytes });
        self.current = self.all.len() - 1;
        (depth < DEEPEST).then_some(())
    }

    /// Closes a scope, and says whether it was the function's body.
    pub fn close(&mut self) -> bool {
        let closed = std::mem::take(&mut self.current);
        self.all[closed].names = HashMap::new();
        self.current = self.all[closed].parent.unwrap_or(0);
        self.current == 0
    }

    pub fn current(&self) -> usize {
        self.current
    }

    /// `scope` and those around it.
    fn outwards(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.all[scope].parent)
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        self.all[self.current].names.insert(name.to_owned(), binding);
    }

    pub fn variable(&self, name: &str) -> Option<Binding> {
        self.outwards(self.current).find_map(|scope| self.all[scope].names.get(name)).cloned()
    }

    pub fn register(&mut self, name: &'a str) -> Option<(Register, Type)> {
        let mut scope = self.current;
        loop {
            if let Some(&known) = self.numbers.get(&(scope, name)) {
                return Some(known);
            } else if let Some(ty) = self.all[scope].register_type(name) {
                let register = (self.temporary(), ty);
                self.numbers.insert((scope, name), register);
                return Some(register);
            }
            scope = self.all[scope].parent?;
        }
    }

    /// A register with no name.
    pub fn temporary(&mut self) -> Register {
        self.registers += 1;
        self.registers - 1
    }

    pub fn registers(&self) -> usize {
        self.registers as usize
    }

    /// Where the next variable of an area goes.
    pub fn end_of(&mut self, area: Area) -> &mut usize {
        match area {
            Area::Variables => &mut self.variable_bytes,
            Area::Parameters => &mut self.all[self.current].parameter_bytes,
        }
    }

    pub fn label(&mut self, name: &'a str, label: Label<'a>) {
        self.labels.insert((self.current, name), label);
    }

    /// The label that `name` means in `scope`, once the whole body has been read.
    pub fn find_label(&self, scope: usize, name: &'a str) -> Option<&Label<'a>> {
        self.outwards(scope).find_map(|scope| self.labels.get(&(scope, name)))
    }
}

impl Scope {
    fn register_type(&self, name: &str) -> Option<Type> {
        if let Some(&Binding::Register(ty)) = self.names.get(name) {
            return Some(ty);
        }
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let number: u32 = name[stem.len()..].parse().ok()?;
        match self.names.get(&format!("{stem}<"))? {
            &Binding::Registers(ty, count) if number < count => Some(ty),
            _ => None,
        }
    }
}
