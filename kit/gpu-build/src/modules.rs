//! Finds the parts of a crate that become PTX files of their own.

use std::fs;
use std::path::Path;

use crate::{Error, io_error};

/// Each `NAME` for which the crate's root says `gpu_module = "NAME"`, outside its comment lines.
pub fn names(folder: &Path) -> Result<Vec<String>, Error> {
    let root = folder.join("src/lib.rs");
    let text = fs::read_to_string(&root).map_err(io_error(&root))?;
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let gates = code.flat_map(|line| line.split("gpu_module = \"").skip(1));
    let mut names: Vec<_> = gates.filter_map(|rest| Some(rest.split_once('"')?.0.to_owned())).collect();
    names.sort();
    names.dedup();
    Ok(names)
}
