//! One argument of a kernel, and the type that carries it to the device.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Error, FnArg, Ident, Pat, Type, parse_quote};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Plain data or a view, which carries itself.
    Direct,
    /// It is no plain data, since most bytes are not a `bool`.
    Bool,
    /// A reference or a raw pointer, as a kernel for `cuda_std` takes.
    Pointer,
}

pub struct Argument<'a> {
    pub name: &'a Ident,
    /// Its type as written, but with a lifetime for a reference.
    pub written: Type,
    pub kind: Kind,
}

impl<'a> Argument<'a> {
    pub fn new(input: &'a FnArg) -> syn::Result<Self> {
        let (name, mut written) = match input {
            FnArg::Typed(typed) if let Pat::Ident(name) = &*typed.pat => (&name.ident, &*typed.ty),
            _ => return Err(Error::new_spanned(input, "a kernel's argument is written `name: Type`")),
        };
        // A type that came through a `macro_rules!` is in an invisible group.
        while let Type::Group(group) = written {
            written = &group.elem;
        }
        let mut written = written.clone();
        let kind = match &mut written {
            Type::Reference(reference) if reference.mutability.is_some() => {
                let help =
                    "all threads get the same arguments, so none can have a `&mut`; take a `SliceMut<T>` or a `*mut T`";
                return Err(Error::new_spanned(input, help));
            }
            Type::Reference(reference) => {
                reference.lifetime = Some(parse_quote!('static));
                Kind::Pointer
            }
            Type::Ptr(_) => Kind::Pointer,
            Type::Path(path) if path.path.is_ident("bool") => Kind::Bool,
            _ => Kind::Direct,
        };
        Ok(Self { name, written, kind })
    }

    /// Its name in the signature.
    pub fn label(&self) -> String {
        self.name.unraw().to_string()
    }

    /// The `KernelArg` that it travels as.
    pub fn carrier(&self) -> TokenStream {
        let written = &self.written;
        if self.kind == Kind::Direct {
            written.to_token_stream()
        } else {
            quote!(::gpu_std::lowered::Lowered<#written>)
        }
    }

    /// The argument itself, from a variable of its name that holds the carrier. It needs an `unsafe` block.
    pub fn raised(&self) -> TokenStream {
        let name = self.name;
        if self.kind == Kind::Direct { quote!(#name) } else { quote!(#name.raise()) }
    }
}
