//! Writes a kernel's PTX entries and the functions through which the host and other kernels call it.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Error, GenericArgument, GenericParam, Ident, ItemFn, ReturnType};

use crate::argument::{Argument, Kind};
use crate::options::Options;

struct Kernel<'a> {
    options: &'a Options,
    function: &'a ItemFn,
    arguments: Vec<Argument<'a>>,
    names: Vec<&'a Ident>,
    /// The types that carry the arguments.
    types: Vec<TokenStream>,
    /// The names of the generic parameters.
    generics: Vec<&'a Ident>,
    instances: Vec<Instance<'a>>,
}

/// One PTX entry.
struct Instance<'a> {
    name: Ident,
    arguments: Vec<&'a GenericArgument>,
}

pub fn kernel(options: &Options, function: &ItemFn) -> syn::Result<TokenStream> {
    let kernel = Kernel::new(options, function)?;
    let (device, child, host) = (kernel.device(), kernel.child(), kernel.host());
    Ok(quote! {
        #[cfg(target_arch = "nvptx64")]
        #device
        #[cfg(target_arch = "nvptx64")]
        #child
        #[cfg(not(target_arch = "nvptx64"))]
        #host
    })
}

impl<'a> Kernel<'a> {
    fn new(options: &'a Options, function: &'a ItemFn) -> syn::Result<Self> {
        let signature = &function.sig;
        if !matches!(signature.output, ReturnType::Default) {
            return Err(Error::new_spanned(&signature.output, "a kernel returns nothing; write results to a view"));
        }
        if let (None, Some(blocks)) = (&options.max_threads, &options.min_blocks) {
            return Err(Error::new_spanned(blocks, "`min_blocks` needs `max_threads`"));
        }
        let generic = |parameter: &'a GenericParam| match parameter {
            GenericParam::Type(parameter) => Ok(&parameter.ident),
            GenericParam::Const(parameter) => Ok(&parameter.ident),
            GenericParam::Lifetime(_) => {
                Err(Error::new_spanned(parameter, "a kernel has no lifetimes; leave this out"))
            }
        };
        let arguments: Vec<_> = signature.inputs.iter().map(Argument::new).collect::<syn::Result<_>>()?;
        let pointer = arguments.iter().find(|argument| argument.kind == Kind::Pointer);
        if let (Some(pointer), None) = (pointer, signature.unsafety) {
            let help = "a kernel that takes a reference or a pointer is an `unsafe fn`; a safe one takes a `Slice<T>` or \
                        a `SliceMut<T>`";
            return Err(Error::new_spanned(pointer.name, help));
        }
        let (names, types) = arguments.iter().map(|argument| (argument.name, argument.carrier())).unzip();
        let generics: Vec<_> = signature.generics.params.iter().map(generic).collect::<syn::Result<_>>()?;

        let mut instances: Vec<_> =
            options.instances.iter().map(|list| Instance::new(&signature.ident, list.args.iter().collect())).collect();
        if instances.is_empty() {
            instances.push(Instance::new(&signature.ident, Vec::new()));
        }
        if instances.iter().any(|instance| instance.arguments.len() != generics.len()) {
            let help = "list every generic argument of each instance, as in `#[kernel(instances(<f32>, <f64>))]`";
            return Err(Error::new_spanned(&signature.ident, help));
        }
        Ok(Self { options, function, arguments, names, types, generics, instances })
    }

    /// The function as it was written, under a name that its own code cannot mean.
    fn body(&self) -> ItemFn {
        let mut body = self.function.clone();
        body.attrs.retain(|attribute| !attribute.path().is_ident("doc"));
        body.vis = syn::Visibility::Inherited;
        body.sig.ident = format_ident!("__body");
        body
    }

    fn device(&self) -> TokenStream {
        let Self { names, types, generics, .. } = self;
        let body = self.body();
        let rests: Vec<_> = names.iter().map(|name| format_ident!("{name}_rest")).collect();
        let bounds = self.options.max_threads.as_ref().map(|threads| {
            let blocks = self.options.min_blocks.as_ref().map_or(quote!(1), ToTokens::to_token_stream);
            quote!(::gpu_std::sys::launch_bounds::<{ #threads }, { #blocks }>();)
        });
        let raised: Vec<_> = self.arguments.iter().map(Argument::raised).collect();
        // Comments, from which `gpu-build` makes the signature.
        let describe = |(argument, carrier): (&Argument, _)| {
            let (text, written) = (format!("// gpu-build argument {} {{}} {{}}", argument.label()), &argument.written);
            quote! {
                ::core::arch::asm!(
                    #text,
                    const <#carrier as ::gpu_std::KernelArg>::ELEMENT_BYTES,
                    sym ::gpu_std::type_symbol::<#written>,
                    options(nomem, nostack),
                );
            }
        };
        let signature: TokenStream = self.arguments.iter().zip(types).map(describe).collect();
        let entries = self.instances.iter().map(|Instance { name, arguments }| {
            // The generic parameters become aliases and constants, so that the signature can be used as it is.
            let parameters = self.function.sig.generics.params.iter().zip(generics).zip(arguments);
            let aliases = parameters.map(|((parameter, name), value)| match parameter {
                GenericParam::Const(syn::ConstParam { ty, .. }) => quote!(const #name: #ty = #value;),
                _ => quote!(type #name = #value;),
            });
            quote! {
                const _: () = {
                    #(#aliases)*
                    #[unsafe(no_mangle)]
                    #[allow(improper_ctypes_definitions, improper_gpu_kernel_arg, clippy::too_many_arguments)]
                    unsafe extern "ptx-kernel" fn #name(#(
                        #names: <#types as ::gpu_std::KernelArg>::Head,
                        #rests: <#types as ::gpu_std::KernelArg>::Rest
                    ),*) {
                        #bounds
                        // SAFETY: the assembly is only comments, and the host made the parameters with `KernelArg::split`.
                        unsafe {
                            #signature
                            #(let #names = <#types as ::gpu_std::KernelArg>::join(#names, #rests);)*
                            __body::<#(#generics),*>(#(#raised),*)
                        }
                    }
                };
            }
        });
        quote! {
            #[allow(unknown_lints)]
            const _: () = {
                #[inline(always)]
                #body
                #(#entries)*
            };
        }
    }

    /// The function that another kernel calls on the device.
    fn child(&self) -> TokenStream {
        let Self { names, types, .. } = self;
        let ItemFn { attrs, vis, sig, .. } = self.function;
        let (name, unsafety) = (&sig.ident, &sig.unsafety);
        let docs = attrs.iter().filter(|attribute| is_for_callers(attribute));
        let (parameters, conditions) = (&sig.generics.params, &sig.generics.where_clause);
        let list_type = types.iter().rfold(quote!(()), |later, kind| quote!((#kind, #later)));
        let list = names.iter().rfold(quote!(()), |later, name| quote!((#name.argument(), #later)));
        let entry = self.select(|entry| {
            let instruction = format!("mov.u64 {{}}, {entry};");
            quote! {
                let __address: u64;
                ::core::arch::asm!(#instruction, out(reg64) __address, options(pure, nomem, nostack));
                __address
            }
        });
        quote! {
            #(#docs)*
            #[inline(always)]
            #[allow(dead_code, clippy::too_many_arguments, clippy::type_complexity)]
            #vis #unsafety fn #name<#parameters>(
                #(#names: impl ::gpu_std::sys::Pass<#types>),*
            ) -> ::gpu_std::sys::Call<#list_type> #conditions {
                // SAFETY: the instruction takes the address of an entry that was made from the same signature.
                unsafe { ::gpu_std::sys::Call::new(#entry, #list) }
            }
        }
    }

    fn host(&self) -> TokenStream {
        let Self { names, types, generics, .. } = self;
        let ItemFn { attrs, vis, sig, .. } = self.function;
        let (name, unsafety, body) = (&sig.ident, &sig.unsafety, self.body());
        let docs = attrs.iter().filter(|attribute| is_for_callers(attribute));
        let (parameters, conditions) = (&sig.generics.params, &sig.generics.where_clause);
        let max_threads = self.options.max_threads.as_ref().map_or(quote!(None), |threads| quote!(Some(#threads)));
        let entry = self.select(|entry| quote!(stringify!(#entry)));
        let labels = self.arguments.iter().map(Argument::label);
        let written = self.arguments.iter().map(|argument| &argument.written);
        let raised = self.arguments.iter().map(Argument::raised);
        let run = if self.arguments.iter().any(|argument| argument.kind == Kind::Pointer) {
            // A device's address is no pointer on the host.
            quote! {
                let _ = __body::<#(#generics),*>;
                panic!("the simulator cannot run a kernel that takes references or pointers")
            }
        } else {
            quote!(__body::<#(#generics),*>(#(#raised),*))
        };
        quote! {
            #(#docs)*
            // Clippy judges the kernel's own function, where its author can answer.
            #[allow(clippy::too_many_arguments)]
            #vis #unsafety fn #name<'buffers, #parameters>(
                #(#names: impl ::gpu_std::call::Pass<#types> + 'buffers),*
            ) -> ::gpu_std::call::Call<'buffers> #conditions {
                #body
                #[allow(unused_mut)]
                let mut __arguments = ::gpu_std::call::Arguments::default();
                #(
                    __arguments.declare::<#written, #types>(#labels);
                    #[allow(unused_variables)]
                    let #names: #types = __arguments.push(#names);
                )*
                // SAFETY: the entry was made from the same signature, and the arguments are borrowed for `'buffers`.
                unsafe {
                    ::gpu_std::call::Call::new(#entry, #max_threads, __arguments, move || { #run })
                }
            }
        }
    }

    /// An expression for the `value` of the entry that the generic parameters select.
    fn select(&self, value: impl Fn(&Ident) -> TokenStream) -> TokenStream {
        let choices = self.instances.iter().map(|Instance { name, arguments }| {
            let parameters = self.function.sig.generics.params.iter().zip(&self.generics).zip(arguments);
            let matches = parameters.map(|((parameter, name), value)| match parameter {
                GenericParam::Const(_) => quote!(#name == #value),
                _ => quote!(::core::any::TypeId::of::<#name>() == ::core::any::TypeId::of::<#value>()),
            });
            let value = value(name);
            quote!(if true #(&& #matches)* { #value } else)
        });
        let name = &self.function.sig.ident;
        quote! {
            #(#choices)* {
                panic!(concat!("add these generic arguments to the `instances` of kernel ", stringify!(#name)))
            }
        }
    }
}

/// Whether an attribute also belongs on the function through which the kernel is called.
fn is_for_callers(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("doc") || attribute.path().is_ident("allow")
}

impl<'a> Instance<'a> {
    fn new(kernel: &Ident, arguments: Vec<&'a GenericArgument>) -> Self {
        let suffix = |argument: &&GenericArgument| {
            let text = argument.to_token_stream().to_string().to_lowercase();
            format!("_{}", text.replace(|letter: char| !letter.is_ascii_alphanumeric(), ""))
        };
        Self { name: format_ident!("{kernel}{}", arguments.iter().map(suffix).collect::<String>()), arguments }
    }
}
