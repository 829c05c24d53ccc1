//! Refuses a task's file that could make the compiler read anything else.
//!
//! Each way to do that needs one of a few words. A `macro_rules!` can move a word about but cannot make one, and `use … as`
//! has to spell out what it renames. So it is enough to look for the words among the file's tokens.

use std::str::FromStr;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// What reads a file or a variable, links a library, or writes assembly.
const READERS: [&str; 10] = [
    "include",
    "include_str",
    "include_bytes",
    "env",
    "option_env",
    "extern",
    "asm",
    "global_asm",
    "naked_asm",
    "debugger_visualizer",
];

#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// It cannot be split into tokens, or rustc might split it differently. It may be parsed, but not compiled.
    Malformed,
    /// A word that it may not use, with the reason.
    Word(String),
}

/// Screens `text`, which the task also does not allow the `forbidden` words.
pub fn screen(text: &str, forbidden: &[String]) -> Result<(), Refusal> {
    // rustc skips a shebang line and front matter, in which a comment or a string could seem to open.
    let start = text.trim_start_matches('\u{feff}');
    if start.starts_with("#!") && !start.starts_with("#![") {
        return Err(Refusal::Malformed);
    }
    let tokens = TokenStream::from_str(text).or(Err(Refusal::Malformed))?;
    if matches!(tokens.clone().into_iter().next(), Some(TokenTree::Punct(first)) if first.as_char() == '-') {
        return Err(Refusal::Malformed);
    }

    let (mut unread, mut has_macros, mut has_modules) = (vec![tokens], false, false);
    while let Some(tokens) = unread.pop() {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let TokenTree::Ident(word) = token else { continue };
            let word = word.to_string();
            let word = word.trim_start_matches("r#");
            let is_inline = matches!(tokens.get(index + 2), Some(TokenTree::Group(body)) if body.delimiter() == Delimiter::Brace)
                && matches!(tokens[index + 1], TokenTree::Ident(_));
            (has_macros, has_modules) =
                (has_macros || ["macro_rules", "macro"].contains(&word), has_modules || word == "mod");
            // A macro could turn an inline module into one that is read from a file.
            let reason = if READERS.contains(&word) {
                format!(
                    "a task's file may not read files or variables, or use assembly. Leave `{word}` out, or rename it if it is a name of your own"
                )
            } else if word == "mod" && !is_inline || has_macros && has_modules {
                "a task is one file, so it may have only inline modules, and none beside a macro of its own. Leave `mod` out".into()
            } else if forbidden.iter().any(|other| other == word) {
                format!("this task is to be done without `{word}`")
            } else {
                continue;
            };
            return Err(Refusal::Word(reason));
        }
        unread.extend(
            tokens
                .into_iter()
                .filter_map(|token| if let TokenTree::Group(group) = token { Some(group.stream()) } else { None }),
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_reads_is_found_behind_macros_and_other_names() {
        for text in [
            r#"const A: &str = include_str!("a");"#,
            r#"const A: &str = core::r#include_str /* */ !("a");"#,
            r#"use core::include_bytes as bytes; const A: &[u8] = bytes!("a");"#,
            r#"macro_rules! call { ($m:ident) => { $m!("a") } } const A: &str = call!(option_env);"#,
            r#"#[doc = include_str!("a")] fn f() {}"#,
            r#"#[path = "a"] mod a;"#,
            r#"mod a { #[path = "a"] mod b; }"#,
            r#"macro_rules! m { ($k:tt $n:tt $b:tt) => { #[path = "a"] $k $n; } } m!(mod a {});"#,
            r#"const A: &core::ffi::CStr = cr"\"; include!("a"); // ""#,
        ] {
            assert!(matches!(screen(text, &[]), Err(Refusal::Word(_))), "{text}");
        }
    }

    #[test]
    fn a_start_that_rustc_skips_cannot_hide_a_word() {
        for text in
            ["#!/*\ninclude!(\"a\"); // */", "\n---\n/*\n---\ninclude!(\"a\"); // */", "fn f() { include!(\"a\")"]
        {
            assert_eq!(screen(text, &[]), Err(Refusal::Malformed), "{text}");
        }
    }

    #[test]
    fn comments_strings_and_inline_modules_are_free_to_use() {
        let text =
            "#![allow(unused)]\n/// include_str!\nfn f(path: u32) { \"env!\"; } // mod a;\n#[cfg(test)] mod tests {}";
        assert_eq!(screen(text, &[]), Ok(()));
        assert!(screen(text, &["path".into()]).is_err());
    }
}
