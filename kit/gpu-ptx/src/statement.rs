//! The statements in the body of a kernel or function.

use crate::{code_of, words};

/// A line of source, as a `.loc` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// A key of [`Module::files`](crate::Module::files).
    pub file: u32,
    /// The line, from 1.
    pub line: u32,
}

impl Place {
    /// The place that `line` names, if it is a `.loc`.
    pub fn parse(line: &str) -> Option<Self> {
        let mut numbers = words(line.trim_start().strip_prefix(".loc")?).map(str::parse);
        Some(Self { file: numbers.next()?.ok()?, line: numbers.next()?.ok()? })
    }
}

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    /// The name with its modifiers: `ld.global.v4.b32`.
    pub opcode: &'a str,
    /// The operands. Those of a call go on over several lines.
    pub operands: &'a str,
    /// Whether a predicate decides if it runs.
    pub guarded: bool,
    /// The source line that it came from.
    pub place: Option<Place>,
}

impl<'a> Instruction<'a> {
    /// The name without its modifiers: `ld`.
    pub fn name(&self) -> &'a str {
        self.opcode.split('.').next().unwrap_or("")
    }

    /// Whether it is a load, a store or an atomic operation.
    pub fn accesses_memory(&self) -> bool {
        ["ld", "ldu", "st", "atom", "red"].contains(&self.name())
    }

    /// The state space that it names, such as `global`. An access without one is generic.
    pub fn space(&self) -> Option<&'a str> {
        self.opcode.split(['.', ':']).find(|part| ["global", "shared", "local", "const", "param"].contains(part))
    }

    /// The bytes that one thread's access moves.
    pub fn bytes(&self) -> Option<u32> {
        let number = |kinds: &[char]| {
            self.opcode.split('.').find_map(|part| part.strip_prefix(kinds)?.parse::<u8>().ok()).map(u32::from)
        };
        Some(number(&['b', 'f', 's', 'u'])? / 8 * number(&['v']).unwrap_or(1))
    }
}

/// What a body is made of. Declarations are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement<'a> {
    /// The target of a branch.
    Label(&'a str),
    /// The labels of a `.branchtargets` list, among which a `brx.idx` chooses.
    Targets(&'a str),
    /// An instruction, with or without a predicate.
    Instruction(Instruction<'a>),
}

/// The labels and instructions of an item's text.
pub fn statements(text: &str) -> Vec<Statement<'_>> {
    let (mut statements, mut place) = (Vec::new(), None);
    let mut rest = split_code(text, '{').1;
    loop {
        rest = rest.trim_start_matches(|letter: char| letter.is_whitespace() || "{};".contains(letter));
        let (word, after) = rest.split_at(rest.find(|letter| !is_in_symbol(letter)).unwrap_or(rest.len()));
        if rest.is_empty() {
            return statements;
        } else if rest.starts_with("//") || rest.strip_prefix(".loc").is_some_and(|r| r.starts_with([' ', '\t'])) {
            let line;
            (line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
            // Line 0 stands for code that belongs to no line.
            place = Place::parse(line).filter(|place| place.line > 0).or(place);
        } else if let Some(after) = after.trim_start().strip_prefix(':') {
            statements.push(Statement::Label(word));
            rest = after;
        } else {
            let code;
            (code, rest) = split_code(rest, ';');
            let guarded = code.starts_with('@');
            let (opcode, operands) = first_word(if guarded { first_word(code).1 } else { code });
            if opcode == ".branchtargets" {
                statements.push(Statement::Targets(operands));
            } else if opcode.starts_with(|letter: char| letter.is_ascii_lowercase()) {
                statements.push(Statement::Instruction(Instruction { opcode, operands, guarded, place }));
            }
        }
    }
}

/// The words of `operands`, without those in comments.
pub(crate) fn symbols(operands: &str) -> impl Iterator<Item = &str> {
    operands.lines().flat_map(|line| words(code_of(line)))
}

fn is_in_symbol(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$%".contains(letter)
}

fn first_word(code: &str) -> (&str, &str) {
    let (word, rest) =
        code.split_at(code.find(|letter: char| letter.is_whitespace() || letter == '(').unwrap_or(code.len()));
    (word, rest.trim())
}

/// What stands before and after the first `mark` that is in no comment.
fn split_code(text: &str, mark: char) -> (&str, &str) {
    let mut in_comment = false;
    for (at, letter) in text.char_indices() {
        in_comment = letter != '\n' && (in_comment || text[at..].starts_with("//"));
        if letter == mark && !in_comment {
            return (&text[..at], &text[at + mark.len_utf8()..]);
        }
    }
    (text, "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Module;

    #[test]
    fn predicates_labels_directives_and_long_calls_are_told_apart() {
        let body = ".entry k() // {\n{\n.reg .b32 %r<2>;\n$L1: // top\n.loc 1 2 3\n@!%p1 bra $L1;\n\
                    { mov.b32 %r1, 0; add.s32 %r1, %r1, 1; }\n.local .b8 depot[4];\n\
                    call.uni (out), // ;\nhelper,\n(\nparam0\n);\nld.global.L2::128B.v2.b32 {%r0, %r1}, [%rd1];\nret;\n}";
        let name = |statement| match statement {
            Statement::Label(text) | Statement::Targets(text) => text,
            Statement::Instruction(instruction) => instruction.opcode,
        };
        let names: Vec<_> = statements(body).into_iter().map(name).collect();
        assert_eq!(names, ["$L1", "bra", "mov.b32", "add.s32", "call.uni", "ld.global.L2::128B.v2.b32", "ret"]);
    }

    #[test]
    fn an_access_tells_its_space_and_its_width() {
        let text =
            ".entry k() { ld.global.nc.v4.f32 a, b; st.shared::cta.v2.b64 a, b; ld.u8 a, b; atom.add.f64 a, b; }";
        let found: Vec<_> = Module::parse(text).items[0].instructions().map(|i| (i.space(), i.bytes())).collect();
        assert_eq!(found, [(Some("global"), Some(16)), (Some("shared"), Some(16)), (None, Some(1)), (None, Some(8))]);
    }
}
