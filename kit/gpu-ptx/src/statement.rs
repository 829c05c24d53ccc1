//! The statements in the body of a kernel or function.

use crate::code_of;

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    /// The name with its modifiers: `ld.global.v4.b32`.
    pub opcode: &'a str,
    /// The operands, as far as the end of the line.
    pub operands: &'a str,
}

/// What a body is made of. Declarations are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement<'a> {
    /// The target of a branch.
    Label(&'a str),
    /// An instruction, with or without a predicate.
    Instruction(Instruction<'a>),
}

/// The labels and instructions of an item's text.
pub fn statements(text: &str) -> Vec<Statement<'_>> {
    let body = text.split_once('{').map_or("", |(_, body)| body);
    let (mut statements, mut unfinished) = (Vec::new(), false);
    for piece in body.lines().flat_map(|line| code_of(line).split_inclusive(';')) {
        let mut code = piece.trim_start_matches(['{', '}', ' ', '\t']);
        // The arguments of a call go on over several lines.
        if unfinished {
            unfinished = !piece.ends_with(';');
            continue;
        }
        if let Some((label, rest)) = code.split_once(':').filter(|(label, _)| !label.contains([' ', '\t', '.'])) {
            statements.push(Statement::Label(label));
            code = rest.trim_start();
        }
        if code.starts_with('@') {
            code = code.split_once(char::is_whitespace).map_or("", |(_, rest)| rest.trim_start());
        }
        if code.starts_with(|letter: char| letter.is_ascii_lowercase()) {
            unfinished = !code.ends_with(';');
            let code = code.trim_end_matches(';');
            let (opcode, operands) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
            statements.push(Statement::Instruction(Instruction { opcode, operands: operands.trim() }));
        }
    }
    statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn predicates_labels_directives_and_long_calls_are_told_apart() {
        let body = ".entry k() {\n.reg .b32 %r<2>;\n$L1: // top\n.loc 1 2 3\n@!%p1 bra $L1;\n{ mov.b32 %r1, 0; add.s32 %r1, %r1, 1; }\n\
                    call.uni (out),\nhelper,\n(\nparam0\n);\nld.global.L2::128B.v2.b32 {%r0, %r1}, [%rd1];\nret;\n}";
        let name = |statement| match statement {
            Statement::Label(label) => label,
            Statement::Instruction(instruction) => instruction.opcode,
        };
        let names: Vec<_> = statements(body).into_iter().map(name).collect();
        assert_eq!(names, ["$L1", "bra", "mov.b32", "add.s32", "call.uni", "ld.global.L2::128B.v2.b32", "ret"]);
    }
}
