//! Finds code that compiles, but would do on a GPU what it does not do on the simulator.

use std::collections::{BTreeMap, BTreeSet};

use gpu_ptx::{Kind, Module};

use crate::Error;
use crate::compile::Compiled;

pub fn check(compiled: &Compiled) -> Result<(), Error> {
    let changeable = compiled.unoptimised.iter().filter_map(|ir| changeable_static(ir));
    let reasons: BTreeSet<_> =
        changeable.chain(float_remainder(&compiled.optimised)).chain(called_barrier(&compiled.assembly)).collect();
    if reasons.is_empty() { Ok(()) } else { Err(Error::Refused { reasons: reasons.into_iter().collect() }) }
}

/// LLVM turns `frem` into `x − trunc(x/y)·y`, whose quotient is rounded. Rust's `%` is exact.
fn float_remainder(ir: &str) -> Option<String> {
    let symbols = symbols(ir);
    let (kernel, _) = reached(&symbols, |text| text.starts_with("define ") && text.contains(" = frem "))?;
    Some(format!(
        "kernel {kernel} uses `%` on floats, which a GPU computes inexactly: 1.0 % 0.1 would be negative. Write \
         `x.fmod(y)`, from `gpu_std::Real`, which is exact"
    ))
}

/// Each kernel is loaded as a module of its own, with its own copy of a static. This looks at unoptimised code, since
/// the optimiser makes a constant of a static that only the host changes.
fn changeable_static(ir: &str) -> Option<String> {
    let is_changeable = |text: &str| {
        let mut words = text.split(' ');
        text.starts_with('@') && words.find(|word| ["global", "constant", "external"].contains(word)) == Some("global")
    };
    let (kernel, name) = reached(&symbols(ir), is_changeable)?;
    Some(format!(
        "kernel {kernel} uses the static `{:#}`, which can change. The simulator has one such variable, but a GPU one \
         for each kernel. Pass the value as an argument, keep it in a buffer (`SliceMut`), or make it a `const`",
        rustc_demangle::demangle(name)
    ))
}

/// The compiler may copy a call into two branches, where the threads never meet.
fn called_barrier(assembly: &str) -> Option<String> {
    let module = Module::parse(assembly);
    let function = module.definitions().filter(|item| item.kind == Kind::Function).find(|function| {
        function.instructions().any(|instruction| ["bar", "barrier", "shfl", "vote"].contains(&instruction.name()))
    })?;
    Some(format!(
        "`{:#}` has a barrier, a shuffle or a vote and is not inlined, so a GPU may hang. Mark it \
         `#[inline(always)]`, and its callers up to the kernel",
        rustc_demangle::demangle(function.name)
    ))
}

/// The text of each function and variable in a module of LLVM IR, by name.
fn symbols(ir: &str) -> BTreeMap<&str, &str> {
    let (mut symbols, mut rest) = (BTreeMap::new(), ir);
    while !rest.is_empty() {
        let is_function = rest.starts_with("define ");
        let (text, after) = rest.split_once(if is_function { "\n}" } else { "\n" }).unwrap_or((rest, ""));
        if is_function || text.starts_with('@') {
            symbols.extend(mentions(text).next().map(|name| (name, text)));
        }
        rest = after;
    }
    symbols
}

/// The names that follow an `@`, which may be in quotes.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    text.split('@').skip(1).filter_map(|rest| match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_$.-".contains(letter)).next(),
    })
}

/// The first kernel that leads to a symbol whose text is `wanted`, and that symbol.
fn reached<'a>(symbols: &BTreeMap<&'a str, &'a str>, wanted: impl Fn(&str) -> bool) -> Option<(&'a str, &'a str)> {
    let is_kernel = |text: &str| text.lines().next().is_some_and(|head| head.contains(" ptx_kernel "));
    let mut seen = BTreeSet::new();
    for (&kernel, _) in symbols.iter().filter(|(_, text)| is_kernel(text)) {
        let mut unread = vec![kernel];
        while let Some(name) = unread.pop() {
            match symbols.get(name).filter(|_| seen.insert(name)) {
                Some(text) if wanted(text) => return Some((kernel, name)),
                Some(text) => unread.extend(mentions(text)),
                None => {}
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    const IR: &str = "@TOTAL = internal global [4 x i8] zeroinitializer\n\
                      @TABLE = internal constant [9 x i8] c\" global \"\n\
                      @\"a$b\" = internal constant ptr @TOTAL\n\
                      define internal float @wrap(float %x) {\n  %r = frem float %x, 1.0\n}\n\
                      define ptx_kernel void @k() {\n  use @SYMBOL\n}\n";

    #[test]
    fn only_what_a_kernel_reaches_is_refused() {
        let refused = |symbol| {
            let ir = IR.replace("SYMBOL", symbol);
            (changeable_static(&ir).is_some(), float_remainder(&ir).is_some())
        };
        let expected = [(false, false), (true, false), (true, false), (false, true)];
        assert_eq!(["TABLE", "TOTAL", "\"a$b\"", "wrap"].map(refused), expected);
    }
}
