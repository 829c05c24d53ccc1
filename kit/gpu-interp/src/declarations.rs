//! Reads what a module declares. The bodies of its functions are left for [`crate::decode`].

use std::collections::HashMap;

use crate::Error;
use crate::tokens::{Number, Tokens, quote};
use crate::types::Type;

/// A state space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Constant,
    Shared,
    Local,
    Parameter,
}

impl Space {
    /// The space called `name`, without its dot.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "global" => Self::Global,
            "const" => Self::Constant,
            "shared" | "shared::cta" => Self::Shared,
            "local" => Self::Local,
            "param" | "param::entry" | "param::func" => Self::Parameter,
            _ => return None,
        })
    }

    /// The space that a declaration starts with, if `token` starts one.
    pub fn declared_by(token: &str) -> Option<Self> {
        Self::named(token.strip_prefix('.')?)
    }
}

/// One element of a variable's initial value.
pub enum Initial {
    Bits(u64),
    /// The address of a symbol, plus an offset.
    Address {
        symbol: String,
        generic: bool,
        offset: u64,
        /// The bits of it that are wanted, for an address that is spread over several bytes.
        mask: u64,
    },
}

/// A variable or a parameter.
pub struct Variable {
    pub name: String,
    pub line: u32,
    pub space: Space,
    pub element: Type,
    pub align: usize,
    pub bytes: usize,
    /// Whether it is `.extern`. In shared memory, such an array is the dynamic one.
    pub is_external: bool,
    pub initial: Vec<Initial>,
}

/// A kernel or a function.
pub struct Function {
    pub name: String,
    pub line: u32,
    pub is_kernel: bool,
    pub results: Vec<Variable>,
    pub parameters: Vec<Variable>,
    /// The most threads in a block, if `.maxntid` or `.reqntid` says.
    pub max_threads: Option<u32>,
    /// The offset in the text and the line of its opening brace, unless it is only declared.
    pub body: Option<(usize, u32)>,
}

#[derive(Clone, Copy)]
pub enum Symbol {
    Variable(usize),
    Function(usize),
}

#[derive(Default)]
pub struct Declarations {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub symbols: HashMap<String, Symbol>,
    pub files: HashMap<u32, String>,
}

impl Declarations {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (mut module, mut tokens) = (Self::default(), Tokens::new(text, 1));
        if tokens.peek() != ".version" {
            return Err(tokens.expected("`.version`, with which PTX starts"));
        }
        let (mut is_external, mut has_wide_addresses) = (false, false);
        while !tokens.peek().is_empty() {
            let line = tokens.line;
            if let Some(space) = Space::declared_by(tokens.peek()) {
                if !matches!(space, Space::Global | Space::Constant | Space::Shared) {
                    return Err(tokens.error("this variable belongs inside a function"));
                }
                for variable in variables(&mut tokens, std::mem::take(&mut is_external))? {
                    module.symbols.insert(variable.name.clone(), Symbol::Variable(module.variables.len()));
                    module.variables.push(variable);
                }
                continue;
            }
            match tokens.next() {
                ".version" | ".target" => tokens.skip_line(line),
                ".address_size" => has_wide_addresses = tokens.count()? == 64,
                ".file" => {
                    let number = tokens.count()?;
                    module.files.insert(number, tokens.next().trim_matches('"').replace("\\\\", "\\"));
                    tokens.skip_line(line);
                }
                ".section" => {
                    tokens.next();
                    tokens.skip_braces()?;
                }
                ".pragma" => tokens.skip_statement()?,
                ".visible" | ".weak" | ".common" => {}
                ".extern" => is_external = true,
                _ if !has_wide_addresses => return Err(Error::new(line, "the module must have `.address_size 64`")),
                kind @ (".entry" | ".func") => {
                    is_external = false;
                    module.add(function(&mut tokens, kind == ".entry", text.len())?);
                }
                other => return Err(Error::new(line, format!("the directive {} is not supported", quote(other)))),
            }
        }
        Ok(module)
    }

    /// A definition takes the place of its declaration.
    fn add(&mut self, function: Function) {
        if let Some(&Symbol::Function(known)) = self.symbols.get(&function.name) {
            if function.body.is_some() {
                self.functions[known] = function;
            }
        } else {
            self.symbols.insert(function.name.clone(), Symbol::Function(self.functions.len()));
            self.functions.push(function);
        }
    }
}

fn function(tokens: &mut Tokens, is_kernel: bool, text_len: usize) -> Result<Function, Error> {
    let parameter = |tokens: &mut Tokens| {
        if tokens.peek() != ".param" {
            return Err(tokens.expected("`.param`"));
        }
        Head::parse(tokens)?.variable(tokens, false)
    };
    let list = |tokens: &mut Tokens| if tokens.eat("(") { tokens.list(")", parameter) } else { Ok(Vec::new()) };
    let (line, results) = (tokens.line, list(tokens)?);
    let (name, parameters) = (tokens.name()?.to_owned(), list(tokens)?);
    let mut function = Function { name, line, is_kernel, results, parameters, max_threads: None, body: None };
    loop {
        match tokens.peek() {
            "{" => {
                function.body = Some((text_len - tokens.remaining(), tokens.line));
                return tokens.skip_braces().map(|()| function);
            }
            ".maxntid" | ".reqntid" => {
                tokens.next();
                let mut threads = tokens.count()?;
                while tokens.eat(",") {
                    threads = threads.saturating_mul(tokens.count()?);
                }
                function.max_threads = Some(threads);
            }
            ".minnctapersm" | ".maxnctapersm" | ".maxnreg" => _ = (tokens.next(), tokens.count()?),
            ".noreturn" => _ = tokens.next(),
            ".pragma" => tokens.skip_statement()?,
            _ => return if tokens.eat(";") { Ok(function) } else { Err(tokens.expected("`{` or `;`")) },
        }
    }
}

/// Takes a declaration of one or more variables, from its state space to its semicolon.
pub fn variables(tokens: &mut Tokens, is_external: bool) -> Result<Vec<Variable>, Error> {
    let head = Head::parse(tokens)?;
    tokens.list(";", |tokens| head.variable(tokens, is_external))
}

/// What stands before a variable's name.
struct Head {
    space: Space,
    element: Type,
    /// The elements in a vector.
    width: usize,
    align: Option<usize>,
}

impl Head {
    fn parse(tokens: &mut Tokens) -> Result<Self, Error> {
        let space = Space::declared_by(tokens.next()).ok_or_else(|| tokens.expected("a state space"))?;
        let (mut element, mut width, mut align, mut is_pointer) = (None, 1, None, false);
        while let Some(directive) = tokens.peek().strip_prefix('.') {
            let unknown = tokens.error(format!("{} is not supported in a declaration", quote(tokens.peek())));
            tokens.next();
            match directive {
                // What follows `.ptr` describes the memory that it points to.
                "ptr" => is_pointer = true,
                "align" if is_pointer => _ = tokens.count()?,
                _ if is_pointer && Space::named(directive).is_some() => {}
                "align" => align = Some(tokens.count()? as usize).filter(|bytes| bytes.is_power_of_two()),
                "v2" => width = 2,
                "v4" => width = 4,
                _ => element = Some(Type::named(directive).ok_or(unknown)?),
            }
        }
        Ok(Self { space, element: element.ok_or_else(|| tokens.expected("a type"))?, width, align })
    }

    fn variable(&self, tokens: &mut Tokens, is_external: bool) -> Result<Variable, Error> {
        let Self { space, element, width, align } = *self;
        let (line, name) = (tokens.line, tokens.name()?.to_owned());
        let mut count = width;
        while tokens.eat("[") {
            count = if tokens.peek() == "]" { 0 } else { count.saturating_mul(tokens.count()? as usize) };
            tokens.expect("]")?;
        }
        let mut initial = Vec::new();
        if matches!(space, Space::Global | Space::Constant) && tokens.eat("=") {
            let one = |tokens: &mut Tokens| initial_element(tokens, element);
            initial = if tokens.eat("{") { tokens.list("}", one)? } else { vec![one(tokens)?] };
            if count > 0 && initial.len() > count {
                return Err(Error::new(line, format!("{} has more initial values than elements", quote(&name))));
            }
        }
        let bytes = count.max(initial.len()).saturating_mul(element.bytes()).min(u32::MAX as usize);
        let align = align.unwrap_or(width * element.bytes());
        Ok(Variable { name, line, space, element, align, bytes, is_external, initial })
    }
}

/// A number, `symbol+4`, `generic(symbol)+4`, or one of the last two inside `0xFF00(…)`.
fn initial_element(tokens: &mut Tokens, element: Type) -> Result<Initial, Error> {
    let mut mask = None;
    if !tokens.at_name() {
        match tokens.number()? {
            Number::Integer(bits) if bits != 0 && tokens.eat("(") => mask = Some(bits),
            number => {
                let bits =
                    element.literal(number).ok_or_else(|| tokens.error("this value is not of the variable's type"));
                return bits.map(Initial::Bits);
            }
        }
    }
    let mut symbol = tokens.name()?;
    let generic = symbol == "generic" && tokens.eat("(");
    if generic {
        symbol = tokens.name()?;
        tokens.expect(")")?;
    }
    let offset = tokens.offset()?;
    if mask.is_some() {
        tokens.expect(")")?;
    }
    Ok(Initial::Address { symbol: symbol.to_owned(), generic, offset, mask: mask.unwrap_or(u64::MAX) })
}
