//! A kernel's Rust and its PTX.

use std::sync::OnceLock;

use serde_json::{Value, json};
use warplab_device::inspect::Catalog;
use warplab_exercises::PTX;

/// `kernel`, then those that it launches from the device.
pub fn with_children(kernel: &'static str) -> Vec<&'static str> {
    let Some((module, ptx)) = PTX.iter().find_map(|module| Some((module, module.kernel_ptx(kernel)?))) else {
        return Vec::new();
    };
    let is_child = |&name: &&str| name != kernel && ptx.contains(&format!(".entry {name}("));
    [kernel].into_iter().chain(module.kernels.iter().copied().filter(is_child)).collect()
}

/// Every kernel of a panel's exercise, the tuned ones first.
pub fn of_panel(name: &str) -> Vec<&'static str> {
    let module = PTX.iter().find(|module| module.name == name.replace('-', "_"));
    let mut kernels = module.map_or_else(Vec::new, |module| module.kernels.to_vec());
    kernels.sort_by_key(|kernel| !kernel.contains("tuned"));
    kernels
}

pub struct Listings(OnceLock<Catalog>);

impl Listings {
    pub fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn find(&self, name: &str) -> Option<Value> {
        let kernel = self.0.get_or_init(|| Catalog::new(PTX)).find(name).ok()?;
        let sources = PTX.iter().find(|module| module.name == kernel.module())?.sources;
        // `blur_f32` is an instance of `blur`.
        let name = kernel.name();
        let mut functions = [name].into_iter().chain(name.rmatch_indices('_').map(|(at, _)| &name[..at]));
        let (file, rust, line) = functions.find_map(|function| {
            let signatures = ['<', '('].map(|next| format!("fn {function}{next}"));
            let declares = |line: &str| signatures.iter().any(|signature| line.contains(signature));
            sources.iter().find_map(|(file, text)| Some((file, text, text.lines().position(declares)? + 1)))
        })?;
        Some(json!({ "file": file, "rust": rust, "line": line, "ptx": kernel.ptx_with_source() }))
    }
}
