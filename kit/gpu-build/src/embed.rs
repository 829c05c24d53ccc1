//! Writes the Rust that puts a module's PTX, and the source that it came from, into the host program.

use std::path::Path;

/// An expression of type `Module`, which must be in scope where it is included.
pub fn module(name: &str, file: &Path, ptx: &str, root: &Path) -> String {
    let parsed = gpu_ptx::Module::parse(ptx);
    let kernels: Vec<_> = parsed.entries().map(|entry| entry.name).collect();
    let source = |name: &str| {
        let path = std::path::absolute(root.join(name)).ok()?;
        Some(format!("({name:?}, include_str!({path:?})), "))
    };
    let sources: String = parsed.files().into_values().filter_map(source).collect();
    format!("Module {{ name: {name:?}, ptx: include_str!({file:?}), kernels: &{kernels:?}, sources: &[{sources}] }},\n")
}
