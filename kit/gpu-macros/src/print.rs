//! Turns a Rust format string into one for `printf`, and into pieces for the simulator.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Ident, LitStr, Token};

/// CUDA's `printf` takes no more.
const MAX_VALUES: usize = 32;
const DEFAULT_DECIMALS: usize = 6;
const FORMS: &str = "a kernel's format has `{}` or `{name}`, with at most a width and decimals, as in `{:8.3}`";

/// One pair of braces, and the text after it.
#[derive(Debug, PartialEq)]
struct Field {
    name: String,
    width: usize,
    decimals: usize,
    after: String,
}

/// The text before the first field, and the fields.
fn parse(format: &str) -> Option<(String, Vec<Field>)> {
    let (mut start, mut fields, mut rest) = (String::new(), Vec::<Field>::new(), format);
    while let Some(letter) = rest.chars().next() {
        let doubled = rest.starts_with("{{") || rest.starts_with("}}");
        rest = &rest[letter.len_utf8() + usize::from(doubled)..];
        match letter {
            '{' if !doubled => {
                let inside;
                (inside, rest) = rest.split_once('}')?;
                let (name, layout) = inside.split_once(':').unwrap_or((inside, ""));
                let (width, decimals) = layout.split_once('.').unwrap_or((layout, ""));
                // In Rust a leading 0 or + is a flag.
                if width.starts_with(['0', '+']) {
                    return None;
                }
                let number = |text: &str, default| if text.is_empty() { Some(default) } else { text.parse().ok() };
                let (width, decimals) = (number(width, 0)?, number(decimals, DEFAULT_DECIMALS)?);
                fields.push(Field { name: name.into(), width, decimals, after: String::new() });
            }
            '}' if !doubled => return None,
            '\0' => return None,
            _ => fields.last_mut().map_or(&mut start, |field| &mut field.after).push(letter),
        }
    }
    Some((start, fields))
}

pub fn println(input: ParseStream) -> syn::Result<TokenStream> {
    let format: LitStr = if input.is_empty() { syn::parse_quote!("") } else { input.parse()? };
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    let mut given = Punctuated::<Expr, Token![,]>::parse_terminated(input)?.into_iter();
    let error = |message| Error::new(format.span(), message);
    let (start, fields) = parse(&(format.value() + "\n")).ok_or_else(|| error(FORMS))?;
    if fields.len() > MAX_VALUES {
        return Err(error("a kernel prints at most 32 values at once"));
    }
    let value = |field: &Field| match &*field.name {
        "" => given.next().map(|value| quote!(#value)).ok_or_else(|| error("there are more `{}` than values")),
        name => {
            let mut name = syn::parse_str::<Ident>(name).map_err(|_| error(FORMS))?;
            name.set_span(format.span());
            Ok(quote!(#name))
        }
    };
    let values = fields.iter().map(value).collect::<syn::Result<Vec<_>>>()?;
    if let Some(spare) = given.next() {
        return Err(Error::new_spanned(spare, "this value has no `{}`"));
    }

    let names: Vec<_> = (0..fields.len()).map(|index| format_ident!("__value{index}")).collect();
    let types: Vec<_> = (0..fields.len()).map(|index| format_ident!("Value{index}")).collect();
    let (device, host) = (device(&start, &fields, &names, &types), host(&start, &fields, &names));
    Ok(quote!({
        #[inline(always)]
        #[allow(clippy::too_many_arguments)]
        fn __print<#(#types: ::gpu_std::print::Print),*>(#(#names: #types),*) {
            #[cfg(target_arch = "nvptx64")]
            #device
            #[cfg(not(target_arch = "nvptx64"))]
            #host
        }
        __print(#(#values),*)
    }))
}

/// The conversions depend on the types, so the compiler puts the format together.
fn device(start: &str, fields: &[Field], names: &[Ident], types: &[Ident]) -> TokenStream {
    let start = start.replace('%', "%%");
    let mut bytes = start.len() + 1;
    let mut pieces = vec![quote!(#start)];
    for (Field { width, decimals, after, .. }, kind) in fields.iter().zip(types) {
        let opening = if *width == 0 { "%".into() } else { format!("%{width}") };
        let (decimals, after) = (format!(".{decimals}"), after.replace('%', "%%"));
        bytes += opening.len() + decimals.len() + "llu".len() + after.len();
        pieces.push(quote!(#opening, if #kind::HAS_DECIMALS { #decimals } else { "" }, #kind::CONVERSION, #after));
    }
    quote!({
        let format = const { &::gpu_std::print::join::<#bytes>(&[#(#pieces),*]) };
        // SAFETY: the format has room for a zero at its end, and each value's own conversion.
        unsafe { ::gpu_std::sys::printf(format, &[#(#names.word()),*]) }
    })
}

fn host(start: &str, fields: &[Field], names: &[Ident]) -> TokenStream {
    let pieces = fields.iter().zip(names).map(
        |(Field { width, decimals, after, .. }, name)| quote!(&::gpu_std::print::show(#name, #width, #decimals), #after),
    );
    quote!({ ::gpu_std::print::write(&[#start #(, #pieces)*]) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_and_doubled_braces_are_told_apart() {
        let field = |name: &str, width, decimals, after: &str| Field {
            name: name.into(),
            width,
            decimals,
            after: after.into(),
        };
        assert_eq!(parse("é{{{}}} {x:8.3}"), Some(("é{".into(), vec![field("", 0, 6, "} "), field("x", 8, 3, "")])));
    }

    #[test]
    fn what_a_gpu_would_print_differently_is_refused() {
        for format in ["{", "}", "{:?}", "{:x}", "{:03}", "{:+3}", "{:<3}", "{:.*}", "\0"] {
            assert_eq!(parse(format), None, "{format}");
        }
    }
}
