//! A kernel's Rust and its PTX.

use std::sync::OnceLock;

use serde_json::{Value, json};
use warplab_device::inspect::Catalog;
use warplab_exercises::PTX;

/// The kernels whose names have these starts.
pub fn names(starts: &[String]) -> Vec<String> {
    let all = || PTX.iter().flat_map(|module| module.kernels);
    starts.iter().flat_map(|start| all().filter(move |name| name.starts_with(start))).map(|&name| name.into()).collect()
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
