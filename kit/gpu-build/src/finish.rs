//! Turns the compiler's assembly into the PTX that is shipped and loaded.
//!
//! - What Rust cannot say, `gpu-std` leaves as comments: launch bounds and shared and constant arrays, which become
//!   directives, and the arguments' types, which become the signature that `gpu-ptx` reads.
//! - A kernel that another launches is declared before all kernels.
//! - A `.loc` names the innermost inlined function, usually deep in `core`. It is moved out to the kernel crate.
//! - Whatever depends on where the sources lie (paths, hashes in symbols, the order of functions) is removed, so that
//!   the text can be compared between machines.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use gpu_ptx::{Argument, Item, Kind, Module};

/// Gives the project's name for a file that the compiler mentions, if the file belongs to the kernel crate.
pub type Source<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn finish(assembly: &str, source: Source) -> String {
    let module = Module::parse(assembly);
    let mut finisher = Finisher { source, files: Vec::new(), arrays: Vec::new(), symbols: BTreeMap::new() };
    let items = finisher.order_and_name(&module);
    let texts: Vec<_> = items.iter().map(|item| (item.kind, finisher.item(item))).collect();

    let mut ptx = String::new();
    let preamble = texts.iter().take_while(|(kind, _)| *kind == Kind::Other).count();
    ptx.extend(texts[..preamble].iter().map(|(_, text)| text.as_str()));
    for (number, (bytes, _)) in finisher.arrays.iter().enumerate() {
        let _ = writeln!(ptx, ".shared .align 16 .b8 shared_array_{number}[{bytes}];");
    }
    let constants = assembly.lines().filter_map(|line| Some(line.split_once("// gpu-build constant ")?.1.trim_end()));
    for array in constants.collect::<BTreeSet<_>>() {
        let _ = writeln!(ptx, ".visible .const .align 16 .b8 {array};");
    }
    for child in launched(&items) {
        let (signature, _) = child.text.split_once(')').unwrap_or_default();
        let lines = signature.lines().map(|line| line.split("//").next().unwrap_or("").trim_end());
        let _ = writeln!(ptx, "{}\n);", lines.collect::<Vec<_>>().join("\n").trim_end());
    }
    ptx.extend(texts[preamble..].iter().map(|(_, text)| text.as_str()));
    for (number, file) in (1..).zip(&finisher.files) {
        let _ = writeln!(ptx, ".file {number} \"{file}\"");
    }
    ptx
}

/// The kernels whose address some code takes.
fn launched<'i, 'm>(items: &'i [Item<'m>]) -> impl Iterator<Item = &'i Item<'m>> {
    let moves = items.iter().flat_map(Item::instructions).filter(|instruction| instruction.opcode == "mov.u64");
    let moved: BTreeSet<_> = moves.flat_map(|instruction| gpu_ptx::words(instruction.operands)).collect();
    items.iter().filter(move |item| item.kind == Kind::Entry && item.is_definition() && moved.contains(item.name))
}

struct Finisher<'a> {
    source: Source<'a>,
    files: Vec<String>,
    /// The size and the identity of each static shared array.
    arrays: Vec<(String, String)>,
    /// New names for the compiler's mangled symbols.
    symbols: BTreeMap<String, String>,
}

impl Finisher<'_> {
    /// The items worth keeping: the preamble, then variables, declarations, functions and kernels, each in the order
    /// in which the kernels, taken by name, come to use them.
    fn order_and_name<'m>(&mut self, module: &Module<'m>) -> Vec<Item<'m>> {
        let mut used: Vec<&str> = module.entries().map(|entry| entry.name).collect();
        used.sort_unstable();
        let mut read = 0;
        while let Some(&name) = used.get(read) {
            read += 1;
            let lines = module.items.iter().filter(|item| item.name == name).flat_map(|item| item.text.lines());
            for word in lines.flat_map(|line| gpu_ptx::words(line.split("//").next().unwrap_or(""))) {
                if !word.starts_with(['%', '.']) && !used.contains(&word) && module.items.iter().any(|i| i.name == word)
                {
                    used.push(word);
                }
            }
        }
        for name in &used {
            if ["_ZN", "_R", "anon", "alloc_", "__unnamed", "switch", "_$_"].iter().any(|start| name.starts_with(start))
            {
                self.symbols.insert((*name).to_owned(), format!("{}_{}", last_segment(name), self.symbols.len()));
            }
        }

        let preamble = module.items.iter().take_while(|item| item.kind == Kind::Other);
        let mut items: Vec<_> =
            used.iter().flat_map(|&name| module.items.iter().filter(move |i| i.name == name)).collect();
        // Reversed, a function comes before its callers, and a variable before one that points to it.
        items.reverse();
        items.sort_by_key(|item| match item.kind {
            Kind::Entry if item.is_definition() => (3, item.name),
            _ if item.is_definition() => (2, ""),
            Kind::Variable => (1, ""),
            _ => (0, ""),
        });
        preamble.chain(items).copied().collect()
    }

    fn item(&mut self, item: &Item) -> String {
        let mut text = String::from(if item.is_definition() { "\n" } else { "" });
        let (mut last_place, mut next_place) = (None, None);
        for line in item.text.lines() {
            let (code, comment) = line.split_once("//").unwrap_or((line, ""));
            let mut code = code.trim_end().to_owned();
            if code.trim_start().starts_with(".loc\t") {
                next_place = self.place(comment).or(next_place);
                continue;
            }
            if let Some((threads, blocks)) = comment.strip_prefix(" gpu-build bounds ").and_then(|b| b.split_once(' '))
            {
                above_body(&mut text, &format!(".maxntid {threads}, 1, 1\n.minnctapersm {blocks}\n"));
            }
            if let Some(argument) = comment.strip_prefix(" gpu-build argument ").and_then(argument) {
                above_body(&mut text, &argument.comment());
            }
            if let Some((bytes, identity)) = comment.strip_prefix(" gpu-build shared ").and_then(|a| a.split_once(' '))
            {
                let number = position_or_push(&mut self.arrays, (bytes.to_owned(), identity.to_owned()));
                code = code.replace("SHARED_ARRAY", &format!("shared_array_{number}"));
            }
            if code.is_empty() || code.starts_with("$L__tmp") || code.starts_with("$L__func_") {
                continue;
            }
            if let Some((file, line)) = next_place.filter(|_| next_place != last_place && !code.ends_with(':')) {
                let _ = writeln!(text, "\t.loc\t{file} {line} 0");
                last_place = next_place;
            }
            text += &self.rename(&code);
            text.push('\n');
        }
        text
    }

    /// The innermost call in a chain such as `core/ptr.rs:9:1 @[ kernels/src/a.rs:7:5 ]` that is the kernel crate's.
    fn place(&mut self, chain: &str) -> Option<(usize, u32)> {
        let (file, line) = chain.split("@[").find_map(|call| {
            let (file, position) = call.trim().split_once(".rs:")?;
            let line = position.split([':', ' ']).next()?.parse().ok().filter(|&line| line != 0)?;
            Some(((self.source)(&format!("{}.rs", file.replace('\\', "/")))?, line))
        })?;
        Some((position_or_push(&mut self.files, file) + 1, line))
    }

    /// Gives mangled symbols their new names, and drops the function's number from labels and local names.
    fn rename(&self, code: &str) -> String {
        let mut code = self.symbols.iter().rev().fold(code.to_owned(), |code, (old, new)| code.replace(old, new));
        for prefix in ["$L__BB", "__local_depot"] {
            if let Some(start) = code.find(prefix).map(|at| at + prefix.len()) {
                let digits = code[start..].bytes().take_while(u8::is_ascii_digit).count();
                code.replace_range(start..start + digits, "");
            }
        }
        code
    }
}

fn above_body(entry: &mut String, lines: &str) {
    entry.insert_str(entry.find("\n{").map_or(0, |brace| brace + 1), lines);
}

/// Reads `NAME BYTES SYMBOL`, where the symbol is that of `gpu_std::type_symbol::<TYPE>`.
fn argument(comment: &str) -> Option<Argument> {
    let mut words = comment.split_whitespace();
    let (name, bytes, symbol) = (words.next()?, words.next()?.parse().ok()?, words.next()?);
    let function = format!("{:#}", rustc_demangle::demangle(symbol));
    Some(Argument::new(name, function.split_once("::<")?.1.strip_suffix('>')?, bytes))
}

/// `sin` for the symbol of `libm::math::sin::<f32>`; `data` for a symbol with no such name in it.
fn last_segment(symbol: &str) -> String {
    let path = rustc_demangle::try_demangle(symbol).map(|path| format!("{path:#}")).unwrap_or_default();
    let name = path.split("::<").next().and_then(|path| path.rsplit("::").next()).unwrap_or_default();
    let is_plain = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain { name } else { "data" }.into()
}

fn position_or_push<T: PartialEq>(list: &mut Vec<T>, wanted: T) -> usize {
    list.iter().position(|known| *known == wanted).unwrap_or_else(|| {
        list.push(wanted);
        list.len() - 1
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiled(hash: &str, home: &str, function: u32) -> String {
        let assembly = format!(
            ".version 6.3\n.global .b8 unused[1];\n.func _ZN1k6helper17h{hash}E()\n{{\n\tret;\n}}\n\
             .visible .entry k() // @k\n{{\n\t// gpu-build bounds 64 2\n$L__tmp7:\n\
             \t.loc\t4 9 1 // {home}/core/ptr.rs:9:1 @[ k/src/a.rs:7:5 @[ k/src/lib.rs:2:1 ] ]\n\
             \tmov.u64 %rd1, SHARED_ARRAY; // gpu-build shared 128 _ZN8identity17h{hash}E\n\
             $L__BB{function}_1:\n\tcall.uni _ZN1k6helper17h{hash}E;\n}}\n\t.file 4 \"{home}/core/ptr.rs\"\n"
        );
        finish(&assembly, &|file| file.starts_with("k/").then(|| file.to_owned()))
    }

    #[test]
    fn comments_become_directives_and_lines_are_the_kernel_crates() {
        let expected = ".version 6.3\n.shared .align 16 .b8 shared_array_0[128];\n\n.func helper_0()\n{\n\tret;\n}\n\n\
                        .visible .entry k()\n.maxntid 64, 1, 1\n.minnctapersm 2\n{\n\t.loc\t1 7 0\n\
                        \tmov.u64 %rd1, shared_array_0;\n$L__BB_1:\n\tcall.uni helper_0;\n}\n.file 1 \"k/src/a.rs\"\n";
        assert_eq!(compiled("0123456789abcdef", "/home/a", 1), expected);
    }

    #[test]
    fn the_result_does_not_depend_on_the_machine() {
        assert_eq!(compiled("0123456789abcdef", "/home/a", 1), compiled("fedcba9876543210", "/opt/b", 12));
    }
}
