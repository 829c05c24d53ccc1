//! A kernel's Rust and its PTX, and which came from which.

use std::collections::BTreeMap;
use std::path::Path;

use gpu_ptx::{Item, Kind, Module, Place};
use serde_json::{Value, json};
use warplab_device::Profile;
use warplab_device::inspect::profile_notes;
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

/// The `file` and `line` of the kernel's function, its `ptx` in runs that each came from one line, and the `rust` of
/// those files. The entry comes first, and then the functions that it calls, but no kernel that it launches.
pub fn find(name: &str) -> Option<Value> {
    let shipped = PTX.iter().find(|module| module.kernels.contains(&name))?;
    // `blur_f32` is an instance of `blur`.
    let mut functions = [name].into_iter().chain(name.rmatch_indices('_').map(|(at, _)| &name[..at]));
    let (file, line) = functions.find_map(|function| {
        let signatures = ['<', '('].map(|next| format!("fn {function}{next}"));
        let declares = |line: &str| signatures.iter().any(|signature| line.contains(signature));
        shipped.sources.iter().find_map(|&(file, text)| Some((file, text.lines().position(declares)? + 1)))
    })?;

    let mut module = Module::parse(shipped.ptx);
    module.items.retain(|item| item.kind != Kind::Entry || item.name == name);
    let module = module.extract(name)?;
    let mut bodies: Vec<&Item> = module.definitions().collect();
    bodies.sort_by_key(|item| item.kind != Kind::Entry);

    let (files, mut runs) = (module.files(), Vec::new());
    for body in bodies {
        runs.push((None, String::new()));
        for text in body.text.lines() {
            let (last, run) = runs.last_mut()?;
            let Some(Place { file, line, .. }) = Place::parse(text) else {
                run.extend([text, "\n"]);
                continue;
            };
            let place = files.get(&file).map(|&file| (file, line));
            if line > 0 && place != *last {
                runs.push((place, String::new()));
            }
        }
    }
    let is_used = |source: &str| source == file || runs.iter().any(|run| run.0.is_some_and(|it| it.0 == source));
    let rust: BTreeMap<_, _> = shipped.sources.iter().copied().filter(|(source, _)| is_used(source)).collect();
    Some(json!({ "file": file, "line": line, "rust": rust, "ptx": runs }))
}

/// What the simulator counted on each line, under the names that [`find`] gives the files.
pub fn profile(profile: &Profile) -> Value {
    let sources = || PTX.iter().flat_map(|module| module.sources).map(|&(name, _)| name);
    let notes = profile_notes(profile).map(|(line, cost, advice)| {
        let file = sources().find(|name| Path::new(line.file).ends_with(name));
        json!({ "kernel": line.kernel, "file": file, "line": line.line, "cost": cost, "advice": advice })
    });
    notes.collect()
}
