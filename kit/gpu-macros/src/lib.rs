//! The `#[kernel]` attribute and `println!`, which `gpu-std` re-exports.

mod argument;
mod expand;
mod options;
mod print;

use proc_macro::TokenStream;

/// Makes a function a kernel.
///
/// For `nvptx64` it becomes a PTX entry of the same name. On the host it becomes a function that takes buffers where
/// the kernel takes views, and returns a `Call` for `Device::launch`. Another kernel calls it with views, for
/// `nested::launch`.
///
/// An argument is plain data (`bytemuck::Pod`), a `bool` or a view. An `unsafe` kernel may also take `&[T]`, `&T`,
/// `*const T` and `*mut T`, as with `cuda_std`; the simulator cannot run that one's Rust.
///
/// - `instances(<f32>, <f64>)` lists the generic arguments to compile a generic kernel with. Each is an entry, named
///   `name_f32`, `name_f64`.
/// - `max_threads = N` promises that no block is larger, so that the compiler leaves registers enough for it.
/// - `min_blocks = N`, with `max_threads`, asks for so few registers that N blocks fit on a multiprocessor.
#[proc_macro_attribute]
pub fn kernel(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let mut options = options::Options::default();
    let parser = syn::meta::parser(|option| options.parse(&option));
    syn::parse_macro_input!(attribute with parser);
    let function = syn::parse_macro_input!(item as syn::ItemFn);
    expand::kernel(&options, &function).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Prints a line from a kernel to stdout: `println!("thread {i} has {:.2}", value)`.
///
/// It takes up to 32 integers, floats and `bool`s, as `{}` or `{name}`, each with an optional width and decimals, as in
/// `{:8.3}`. A float has six decimals unless it says otherwise. A GPU's lines appear when the host next waits for it,
/// in any order among threads, and only the last megabyte or so is kept.
#[proc_macro]
pub fn println(input: TokenStream) -> TokenStream {
    syn::parse_macro_input!(input with print::println).into()
}
