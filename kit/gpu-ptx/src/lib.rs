//! Reads the structure of a PTX module: its entries, functions and variables, and which needs which.
//!
//! It is no assembler. It finds where each top-level item starts and ends, which is enough to list kernels, to cut
//! one out with all that it needs, to walk its instructions and to find its loops.

mod flow;
mod signature;
mod statement;
mod tidy;

use std::collections::{BTreeMap, BTreeSet};

pub use flow::Loop;
pub use signature::{Argument, Form};
pub use statement::{Instruction, Place, Statement, statements};
pub use tidy::{Flaw, tidy};

/// The directives that end with their line, not with a semicolon.
const ONE_LINE: [&str; 4] = [".version", ".target", ".address_size", ".file"];

/// What a top-level item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A kernel.
    Entry,
    /// A function that kernels call, or its declaration.
    Function,
    /// A variable in global, constant or shared memory.
    Variable,
    /// A `.file` line, which numbers a source file for `.loc` lines.
    File,
    /// Anything else: the version, the target, debugging sections.
    Other,
}

/// One top-level item, as it stands in the text.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    /// What it is.
    pub kind: Kind,
    /// Its symbol; empty for [`Kind::File`] and [`Kind::Other`].
    pub name: &'a str,
    /// Its lines.
    pub text: &'a str,
}

/// A module's top-level items, in order.
#[derive(Clone, Debug)]
pub struct Module<'a> {
    /// The items.
    pub items: Vec<Item<'a>>,
}

impl<'a> Module<'a> {
    /// Splits `text` into items. Text that is not PTX gives no entries.
    pub fn parse(text: &'a str) -> Self {
        let (mut items, mut start, mut end, mut depth) = (Vec::new(), None, 0, 0usize);
        for line in text.split_inclusive('\n') {
            let (code, line_start) = (code_of(line), end);
            end += line.len();
            if code.is_empty() {
                continue;
            }
            let first = *start.get_or_insert(line_start);
            let stands_alone = ONE_LINE.iter().any(|d| code.starts_with(d));
            if !stands_alone {
                let count = |brace| code.bytes().filter(|&byte| byte == brace).count();
                depth = (depth + count(b'{')).saturating_sub(count(b'}'));
            }
            if depth == 0 && (stands_alone || code.ends_with([';', '}'])) {
                items.push(Item::new(&text[first..end]));
                start = None;
            }
        }
        Self { items }
    }

    /// The kernels, without those that are only declared.
    pub fn entries(&self) -> impl Iterator<Item = &Item<'a>> {
        self.items.iter().filter(|item| item.kind == Kind::Entry && item.is_definition())
    }

    /// The kernel called `name`.
    pub fn entry(&self, name: &str) -> Option<&Item<'a>> {
        self.entries().find(|entry| entry.name == name)
    }

    /// A module of the kernel `name` and what it needs, so that a driver compiles nothing else.
    pub fn extract(&self, name: &str) -> Option<Self> {
        let mut symbols = BTreeMap::<&str, Vec<&str>>::new();
        self.items.iter().for_each(|item| symbols.entry(item.name).or_default().push(item.text));
        let mut needed = BTreeSet::from([self.entry(name)?.name, ""]);
        let mut unread = vec![name];
        while let Some(next) = unread.pop() {
            let code = symbols[next].iter().flat_map(|text| text.lines());
            for word in code.flat_map(|line| words(code_of(line))) {
                if !word.starts_with(['%', '.']) && symbols.contains_key(word) && needed.insert(word) {
                    unread.push(word);
                }
            }
        }
        Some(Self { items: self.items.iter().filter(|item| needed.contains(item.name)).copied().collect() })
    }

    /// The kernels and functions that have a body.
    pub fn definitions(&self) -> impl Iterator<Item = &Item<'a>> {
        self.items.iter().filter(|item| item.is_definition())
    }

    /// The functions that it calls and leaves to the driver or a library to define.
    pub fn imports(&self) -> impl Iterator<Item = &'a str> {
        let imported = |item: &&Item| item.kind == Kind::Function && item.text.trim_start().starts_with(".extern");
        self.items.iter().filter(imported).map(|item| item.name)
    }

    /// Whether it must be linked with NVIDIA's device runtime library, as a kernel that launches kernels must.
    pub fn needs_device_runtime(&self) -> bool {
        self.imports().any(|name| name.starts_with("__cudaCDP"))
    }

    /// The architecture that the `.target` line names.
    pub fn target(&self) -> Option<&'a str> {
        let line = self.items.iter().find_map(|item| code_of(item.text).strip_prefix(".target"))?;
        words(line).find(|word| word.starts_with("sm_"))
    }

    /// The source files that `.loc` lines refer to, by number.
    pub fn files(&self) -> BTreeMap<u32, &'a str> {
        let file =
            |item: &Item<'a>| Some((item.text.split_whitespace().nth(1)?.parse().ok()?, item.text.split('"').nth(1)?));
        self.items.iter().filter(|item| item.kind == Kind::File).filter_map(file).collect()
    }

    /// The module as text.
    pub fn text(&self) -> String {
        let spaced =
            |item: &Item| format!("{}{}\n", if item.is_definition() { "\n" } else { "" }, item.text.trim_end());
        self.items.iter().map(spaced).collect()
    }
}

impl<'a> Item<'a> {
    fn new(text: &'a str) -> Self {
        let mut head = text.lines().flat_map(|line| code_of(line).split_inclusive(['(', ')'])).flat_map(|piece| {
            words(piece).chain(piece.ends_with('(').then_some("(")).chain(piece.ends_with(')').then_some(")"))
        });
        let kind = match head.find(|word| ![".visible", ".extern", ".weak", ".common"].contains(word)) {
            Some(".entry") => Kind::Entry,
            Some(".func") => Kind::Function,
            Some(".global" | ".const" | ".shared") => Kind::Variable,
            Some(".file") => Kind::File,
            _ => Kind::Other,
        };
        // The name is the first word that is no directive, no number, and not in a function's list of results.
        let mut in_results = false;
        let name = head.find(|&word| {
            in_results = word == "(" || in_results && word != ")";
            !in_results && word.starts_with(|letter: char| letter.is_ascii_alphabetic() || "_$".contains(letter))
        });
        Self { kind, name: name.filter(|_| !matches!(kind, Kind::File | Kind::Other)).unwrap_or(""), text }
    }

    /// Whether it is a kernel or a function with a body.
    pub fn is_definition(&self) -> bool {
        matches!(self.kind, Kind::Entry | Kind::Function)
            && self.text.lines().map(code_of).rfind(|code| !code.is_empty()).is_some_and(|code| code.ends_with('}'))
    }

    /// The instructions of its body.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        statements(self.text).into_iter().filter_map(|statement| match statement {
            Statement::Instruction(instruction) => Some(instruction),
            _ => None,
        })
    }

    /// The most threads in a block of a kernel, if `.maxntid` or `.reqntid` says.
    pub fn max_threads(&self) -> Option<u32> {
        let mut code = self.text.lines().flat_map(|line| words(code_of(line)));
        code.find(|word| [".maxntid", ".reqntid"].contains(word))?;
        code.map_while(|word| word.parse().ok()).reduce(u32::saturating_mul)
    }

    /// The size in bytes of each of a kernel's parameters.
    pub fn parameter_sizes(&self) -> Vec<usize> {
        let list = self.text.split_once('(').and_then(|(_, rest)| rest.split_once(')')).map_or("", |(list, _)| list);
        let size = |parameter: &str| {
            let bits = words(parameter).find_map(|word| word.strip_prefix('.')?.get(1..)?.parse::<usize>().ok())?;
            let count = parameter.split(['[', ']']).nth(1).map_or(Some(1), |count| count.parse().ok())?;
            (bits / 8).checked_mul(count)
        };
        list.split(',').filter_map(size).collect()
    }
}

/// A line without its comment and the space around it.
fn code_of(line: &str) -> &str {
    line.split_once("//").map_or(line, |(code, _)| code).trim()
}

/// The directives, symbols, registers and numbers in `code`.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_$%.".contains(letter))
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"// A comment with a { in it
.version 6.3
.target sm_75
.address_size 64
.extern .func (.param .b64 result) malloc
(
    .param .b64 bytes
)
;
.global .align 4 .b8 table[4] = {1, 2, 3, 4};
.shared .align 16 .b8 tile[64];
.func (.param .b32 result) helper(.param .b32 x)
{
    ld.global.u32 %r1, [table];
    ret;
}
.visible .entry first(
    .param .u64 .ptr .align 1 first_param_0,
    .param .align 4 .b8 first_param_1[12],
    .param .f32 first_param_2
)
.maxntid 32
{
    { call.uni (out), helper, (in); } // not tile
    ret;
}
.visible .entry second() { mov.u64 %rd1, tile; ret; }
    .file 1 "src/{odd}.rs"
"#;

    fn names<'a>(module: &Module<'a>) -> Vec<&'a str> {
        module.items.iter().map(|item| item.name).filter(|name| !name.is_empty()).collect()
    }

    #[test]
    fn every_item_is_found_with_its_name() {
        let module = Module::parse(SAMPLE);
        assert_eq!(names(&module), ["malloc", "table", "tile", "helper", "first", "second"]);
        assert_eq!(module.files(), BTreeMap::from([(1, "src/{odd}.rs")]));
        assert!(module.imports().eq(["malloc"]) && !module.needs_device_runtime());
    }

    #[test]
    fn an_extracted_kernel_keeps_what_it_needs_and_no_more() {
        let module = Module::parse(SAMPLE);
        let first = module.extract("first").unwrap().text();
        assert!(first.starts_with(".version 6.3\n.target sm_75\n"));
        assert_eq!(names(&Module::parse(&first)), ["table", "helper", "first"]);
        assert_eq!(names(&module.extract("second").unwrap()), ["tile", "second"]);
        assert!(module.extract("helper").is_none());
    }

    #[test]
    fn the_target_and_the_launch_bounds_are_read() {
        let module = Module::parse(SAMPLE);
        assert_eq!(module.target(), Some("sm_75"));
        assert_eq!(module.entries().map(Item::max_threads).collect::<Vec<_>>(), [Some(32), None]);
        assert_eq!(Module::parse(".entry k() .reqntid 16, 4, 2 { ret; }").items[0].max_threads(), Some(128));
    }

    #[test]
    fn parameter_sizes_cover_scalars_and_arrays() {
        let module = Module::parse(SAMPLE);
        assert_eq!(module.entry("first").unwrap().parameter_sizes(), [8, 12, 4]);
        assert_eq!(module.entry("second").unwrap().parameter_sizes(), []);
    }
}
