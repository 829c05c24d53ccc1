//! A kernel's Rust signature, which `gpu-build` writes above the entry's body:
//!
//! ```text
//! // Argument a: f32; 4 B
//! // Argument x: Slice<f32>; 4 B
//! ```

use std::fmt;

use crate::{Item, words};

const PREFIX: &str = "// Argument ";

/// How an argument lies in the entry's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The data itself. A `bool` is one byte.
    Value,
    /// `Slice` or `SliceMut`: an address, and a `u64` of elements.
    Slice,
    /// `Grid` or `GridMut`: an address, and a `[u32; 3]` of width, height and pitch.
    Grid,
    /// `Volume` or `VolumeMut`: an address, and the extent.
    Volume,
    /// `&[T]`: as a `Slice`.
    RustSlice,
    /// `&T`: an address.
    Reference,
    /// `*const T` or `*mut T`: an address.
    Pointer,
}

/// What stands before and after the element in each type, and whether the kernel may write through it.
const SPELLINGS: [(&str, &str, Form, bool); 11] = [
    ("Slice<", ">", Form::Slice, false),
    ("SliceMut<", ">", Form::Slice, true),
    ("Grid<", ">", Form::Grid, false),
    ("GridMut<", ">", Form::Grid, true),
    ("Volume<", ">", Form::Volume, false),
    ("VolumeMut<", ">", Form::Volume, true),
    ("&[", "]", Form::RustSlice, false),
    ("&", "", Form::Reference, false),
    ("*const ", "", Form::Pointer, false),
    ("*mut ", "", Form::Pointer, true),
    ("", "", Form::Value, false),
];

/// One argument of a kernel. It prints as in Rust: `x: Slice<f32>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Its name.
    pub name: String,
    /// What kind of argument it is.
    pub form: Form,
    /// Whether the kernel may write the memory that it points to.
    pub writable: bool,
    /// The type of its elements, or of the value, with no paths.
    pub element: String,
    /// The size of that type.
    pub bytes: usize,
}

impl Argument {
    /// The argument whose type the compiler calls `full_type`, in `type_name` or in a demangled symbol.
    pub fn new(name: &str, full_type: &str, bytes: usize) -> Self {
        // `ptxas` takes nothing but ASCII, even in a comment.
        let ascii = |text: &str| text.replace(|letter: char| !letter.is_ascii(), "_");
        let mut short = without_paths(&ascii(full_type));
        if let Some((view, inside)) = short.split_once("View<").filter(|_| full_type.starts_with("gpu_std::"))
            && let Some((element, access)) = inside.rsplit_once(", ")
        {
            let view = if view.is_empty() { "Slice" } else { view };
            short = format!("{view}{}<{element}>", if access == "ReadWrite>" { "Mut" } else { "" });
        }
        Self::spelled(&ascii(name), &short, bytes)
    }

    fn spelled(name: &str, rust_type: &str, bytes: usize) -> Self {
        let fitting = SPELLINGS.iter().find_map(|&(before, after, form, writable)| {
            let element = rust_type.strip_prefix(before)?.strip_suffix(after)?;
            // `&[f32; 4]` points to one array.
            let is_array = form == Form::RustSlice && element.rsplit([']', '>']).next()?.contains(';');
            (!is_array).then_some((form, writable, element))
        });
        let (form, writable, element) = fitting.unwrap_or((Form::Value, false, rust_type));
        Self { name: name.into(), form, writable, element: element.into(), bytes }
    }

    /// Whether `host`, which came from `type_name`, is this argument. That function leaves out generic arguments that
    /// have their default, and a symbol does not.
    pub fn accepts(&self, host: &Self) -> bool {
        let outline = |it: &Self| (it.form, it.writable, it.bytes, words(&it.element).next().map(str::to_owned));
        let mut own = words(&self.element);
        self.name == host.name
            && outline(self) == outline(host)
            && words(&host.element).all(|word| own.any(|other| other == word))
    }

    /// The line that [`Item::signature`] reads.
    pub fn comment(&self) -> String {
        format!("{PREFIX}{self}; {} B\n", self.bytes)
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let spelling = SPELLINGS.iter().find(|spelling| (spelling.2, spelling.3) == (self.form, self.writable));
        let (before, after) = spelling.map_or(("", ""), |spelling| (spelling.0, spelling.1));
        write!(out, "{}: {before}{}{after}", self.name, self.element)
    }
}

impl Item<'_> {
    /// A kernel's arguments, in the order of its parameters, unless it comes from a compiler that does not say.
    pub fn signature(&self) -> Option<Vec<Argument>> {
        let argument = |line: &str| {
            let (name, rest) = line.split_once(": ")?;
            let (rust_type, bytes) = rest.strip_suffix(" B")?.rsplit_once("; ")?;
            Some(Argument::spelled(name, rust_type, bytes.parse().ok()?))
        };
        let lines = self.text.lines().filter_map(|line| line.trim().strip_prefix(PREFIX));
        let arguments: Vec<_> = lines.map(argument).collect::<Option<_>>()?;
        (!arguments.is_empty() || self.parameter_sizes().is_empty()).then_some(arguments)
    }
}

/// `A<B>` for `one::A<two::three::B>`.
fn without_paths(full_type: &str) -> String {
    let in_name = |letter: char| letter.is_ascii_alphanumeric() || "_{}#".contains(letter);
    full_type.split("::").fold(String::new(), |short, piece| short.trim_end_matches(in_name).to_owned() + piece)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Module;

    #[test]
    fn each_form_is_spelled_as_users_write_it_and_is_read_back() {
        for (full_type, spelled, form) in [
            ("f32", "f32", Form::Value),
            ("k::MyView<u8, k::Größe>", "MyView<u8, Gr__e>", Form::Value),
            ("gpu_std::slice::View<[k::P; 2], gpu_std::access::ReadOnly>", "Slice<[P; 2]>", Form::Slice),
            ("gpu_std::grid::GridView<k::P<u8, 3>, gpu_std::access::ReadWrite>", "GridMut<P<u8, 3>>", Form::Grid),
            ("&[[f32; 4]]", "&[[f32; 4]]", Form::RustSlice),
            ("&[f32; 4]", "&[f32; 4]", Form::Reference),
            ("*mut k::P", "*mut P", Form::Pointer),
        ] {
            let argument = Argument::new("x", full_type, 16);
            assert_eq!((argument.to_string(), argument.form), (format!("x: {spelled}"), form));
            let ptx = format!(".entry k(.param .u64 a)\n{}{{ ret; }}", argument.comment());
            assert_eq!(Module::parse(&ptx).items[0].signature(), Some(vec![argument]));
        }
    }

    #[test]
    fn another_compilers_kernel_has_no_signature() {
        assert_eq!(Module::parse(".entry k(.param .u64 a) { ret; }").items[0].signature(), None);
    }

    #[test]
    fn a_default_generic_argument_may_be_left_out_but_no_type_changed() {
        let accepts = |ptx, host| Argument::new("x", ptx, 8).accepts(&Argument::new("x", host, 8));
        assert!(accepts("k::Pair<f32>", "k::Pair") && accepts("[u32; 2]", "[u32; 2]"));
        assert!(!accepts("k::Pair<f32>", "k::Pair<u32>") && !accepts("k::Wrap<f64>", "f64") && !accepts("u64", "f64"));
    }
}
