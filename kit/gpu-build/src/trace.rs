//! Learns from cargo's messages and rustc's dep-info files what a compilation has read.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::compile::Compiled;
use crate::inputs::{Inputs, Kind};
use crate::paths::{Roots, normal};
use crate::{Error, io_error, manifest, toolchain};

/// Besides these, cargo sets the variables that start with `CARGO` or `RUSTC`. They follow from other inputs.
const SET_BY_CARGO: [&str; 7] = ["OUT_DIR", "TARGET", "HOST", "PROFILE", "OPT_LEVEL", "DEBUG", "NUM_JOBS"];

pub fn inputs(compiled: &Compiled, roots: &Roots, scratch: &Path) -> Result<Inputs, Error> {
    let mut trace = Trace { inputs: Inputs::default(), roots, scratch: normal(scratch) };
    trace.inputs.add(Kind::Workspace, roots.name(&compiled.workspace));
    let library = normal(&toolchain::library()?);
    let messages: Vec<Value> = compiled.messages.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let with_reason = |reason: &'static str| messages.iter().filter(move |message| message["reason"] == reason);

    for artifact in with_reason("compiler-artifact") {
        let manifest = Path::new(text(&artifact["manifest_path"]));
        if normal(manifest).starts_with(&library) {
            continue;
        }
        let is_local = text(&artifact["package_id"]).starts_with("path+");
        let is_script = artifact["target"]["kind"][0] == "custom-build";
        let package = manifest.parent().unwrap_or(manifest);
        if is_local {
            trace.inputs.add(Kind::Manifest, roots.name(manifest));
            // Cargo picks up a build script without a word in the manifest.
            trace.file(&package.join("build.rs"));
            if manifest::has_features(manifest)? && artifact["target"]["kind"][0] != "proc-macro" {
                let on = artifact["features"].as_array().into_iter().flatten().map(|name| format!(" {}", text(name)));
                trace.inputs.add(Kind::Features, manifest::name(manifest)? + &on.collect::<String>());
            }
        } else {
            trace.inputs.add(Kind::Locked, manifest::name(manifest)?);
        }

        let dep_info = if package == roots.kernels && !is_script {
            compiled.dep_info.clone()
        } else {
            read(&dep_info_of(Path::new(text(&artifact["filenames"][0])), is_script))?
        };
        trace.dep_info(&dep_info, is_local.then_some(compiled.directory.as_path()));
        if is_script {
            for run in with_reason("build-script-executed").filter(|run| run["package_id"] == artifact["package_id"]) {
                let output = read(&Path::new(text(&run["out_dir"])).with_file_name("output"))?;
                trace.build_script(&output, is_local.then_some(package));
            }
        }
    }
    Ok(trace.inputs)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn read(path: &Path) -> Result<String, Error> {
    fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).map_err(io_error(path))
}

/// `name-HASH.d` lies beside `libname-HASH.rlib`. A build script has a folder to itself.
fn dep_info_of(artifact: &Path, is_script: bool) -> PathBuf {
    let own = artifact.with_extension("d");
    let name = own.file_name().unwrap_or_default().to_string_lossy();
    let found = if is_script {
        let beside = artifact.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        beside.map(|entry| entry.path()).find(|path| path.extension() == own.extension())
    } else {
        name.strip_prefix("lib").map(|name| own.with_file_name(name)).filter(|path| path.exists())
    };
    found.unwrap_or(own)
}

struct Trace<'a> {
    inputs: Inputs,
    roots: &'a Roots,
    scratch: PathBuf,
}

impl Trace<'_> {
    /// A makefile with an empty rule for each file, relative to `directory`. A locked package's files cannot change, so
    /// it has none.
    fn dep_info(&mut self, rules: &str, directory: Option<&Path>) {
        for line in rules.lines() {
            if let Some(variable) = line.strip_prefix("# env-dep:") {
                self.variable(variable.split('=').next().unwrap_or(variable));
            } else if let (Some(file), Some(directory)) = (line.strip_suffix(':'), directory) {
                self.file(&directory.join(file.replace("\\ ", " ")));
            }
        }
    }

    /// What a build script says that it reads. As for cargo, one that says nothing reads its whole `package`.
    fn build_script(&mut self, output: &str, package: Option<&Path>) {
        let said = |key: &'static str| {
            output
                .lines()
                .filter_map(move |line| line.strip_prefix("cargo:")?.trim_start_matches(':').strip_prefix(key))
        };
        said("rerun-if-env-changed=").for_each(|name| self.variable(name));
        if let Some(package) = package {
            said("rerun-if-changed=").for_each(|file| self.file(&package.join(file)));
            if said("rerun-if-").next().is_none() {
                self.file(package);
            }
        }
    }

    fn variable(&mut self, name: &str) {
        if !(name.starts_with("CARGO") || name.starts_with("RUSTC") || SET_BY_CARGO.contains(&name)) {
            self.inputs.add(Kind::Variable, name);
        }
    }

    /// What a build script writes follows from what it reads.
    fn file(&mut self, path: &Path) {
        if !normal(path).starts_with(&self.scratch) {
            self.inputs.add(Kind::File, self.roots.name(path));
        }
    }
}
