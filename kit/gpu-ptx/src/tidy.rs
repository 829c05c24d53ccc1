//! Brings PTX from any source into the layout that compilers write, which is what the parser reads.

use crate::ONE_LINE;

/// Why a text is no whole PTX module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// The line, from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: &'static str,
}

/// `text` with no block comments, byte-order mark or carriage returns, and each top-level item on lines of its own.
pub fn tidy(text: &str) -> Result<String, Flaw> {
    let text = text.trim_start_matches('\u{FEFF}');
    let flaw = |rest: &str, cause| Flaw { line: 1 + text[..text.len() - rest.len()].matches('\n').count(), cause };
    let (mut tidied, mut rest) = (String::with_capacity(text.len()), text);
    // `item` is the text from the start of the unfinished top-level item on.
    let (mut depth, mut item, mut line_has_code) = (0usize, None::<&str>, false);
    while let Some(letter) = rest.chars().next() {
        let length = match letter {
            '/' if rest.starts_with("//") => rest.find(['\r', '\n']).unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => {
                let end = rest[2..]
                    .find("*/")
                    .ok_or_else(|| flaw(rest, "this comment never ends; is the file cut short?"))?;
                tidied.push(' ');
                rest = &rest[end + 4..];
                continue;
            }
            '"' => {
                let end = rest[1..].find(['"', '\n']).filter(|&end| rest[1 + end..].starts_with('"'));
                end.ok_or_else(|| flaw(rest, "a `\"` is missing on this line"))? + 2
            }
            _ => letter.len_utf8(),
        };
        if !letter.is_whitespace() && !rest.starts_with("//") {
            let directive = |text| starts_with_any(text, &ONE_LINE);
            let follows_directive =
                item.is_some_and(directive) && starts_with_any(rest, &[".visible", ".entry", ".func"]);
            if depth == 0 && letter != ';' && (item.is_none() || directive(rest) || follows_directive) {
                tidied.extend(line_has_code.then_some('\n'));
                item = Some(rest);
            }
            match letter {
                '{' => depth += 1,
                '}' => depth = depth.checked_sub(1).ok_or_else(|| flaw(rest, "this `}` closes nothing"))?,
                _ => {}
            }
            item = item.filter(|_| depth > 0 || !matches!(letter, ';' | '}'));
            line_has_code = true;
        } else if letter == '\n' {
            item = item.filter(|item| !starts_with_any(item, &ONE_LINE));
            line_has_code = false;
        }
        tidied.push_str(if letter == '\r' { "" } else { &rest[..length] });
        rest = &rest[length..];
    }
    match item.filter(|item| depth > 0 || !starts_with_any(item, &ONE_LINE)) {
        Some(item) => Err(flaw(item, "what starts here never ends; is the file cut short?")),
        None => Ok(tidied),
    }
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_line_ends_and_crowded_lines_are_tidied() {
        let text = "\u{FEFF}.version 7.0 .target sm_75\r\n/* } \n */.entry a() { ret; } .entry b() { ret; } // /* {\r\n\
                    .global .b8 t[1] = {1};\n.file 1 \"/*{\"";
        let expected = ".version 7.0 \n.target sm_75\n .entry a() { ret; } \n.entry b() { ret; } // /* {\n\
                        .global .b8 t[1] = {1};\n.file 1 \"/*{\"";
        assert_eq!(tidy(text).as_deref(), Ok(expected));
    }

    #[test]
    fn what_is_left_open_is_reported_where_it_starts() {
        for text in
            [".version 7.0\n.entry a() {\nret;\n", ".version 7.0\n.entry a(\n", "\n/* a\n", "\n}", "\n.file 1 \"a\n"]
        {
            assert_eq!(tidy(text).map_err(|flaw| flaw.line), Err(2), "{text}");
        }
    }
}
