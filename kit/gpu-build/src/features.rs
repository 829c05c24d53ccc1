//! Gives the device's build the features of the host's, from which the simulator's kernels come.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::PathBuf;
use std::process::Command;

use crate::inputs::{Inputs, Kind};
use crate::{Error, compile, toolchain};

type ByPackage = BTreeMap<String, BTreeSet<String>>;

/// The build that the running build script is part of.
pub struct Host<'a> {
    pub manifest: PathBuf,
    /// The features that the device does without.
    host_only: &'a [String],
    features: OnceCell<ByPackage>,
}

impl<'a> Host<'a> {
    pub fn new(manifest: PathBuf, host_only: &'a [String]) -> Self {
        Self { manifest, host_only, features: OnceCell::new() }
    }

    /// The features of `package` that the device must have too, if the host uses it. Cargo is asked once, and only if
    /// some package has features.
    pub fn features(&self, package: &str) -> Result<Option<&BTreeSet<String>>, Error> {
        if self.features.get().is_none() {
            let mut tree = Command::new(toolchain::program("CARGO", "cargo"));
            tree.args(["tree", "--quiet", "--color=never", "--edges=normal,no-proc-macro", "--prefix=none"])
                .args(["--format={f} {p}", "--no-default-features", "--features"])
                .arg(env::var_os("CARGO_CFG_FEATURE").unwrap_or_default())
                .arg("--manifest-path")
                .arg(&self.manifest);
            let tree = compile::output(&mut tree)?;
            let package = |line: &str| {
                let (features, rest) = line.split_once(' ')?;
                let shared = features.split_terminator(',').filter(|name| self.is_shared(name));
                Some((rest.split(' ').next()?.to_owned(), shared.map(str::to_owned).collect()))
            };
            self.features.get_or_init(|| tree.lines().filter_map(package).collect());
        }
        Ok(self.features.get().and_then(|features| features.get(package)))
    }

    /// `default` only names other features, some of which may be the host's alone.
    fn is_shared(&self, feature: &str) -> bool {
        feature != "default" && !self.host_only.iter().any(|name| name == feature)
    }

    /// Fails if a local package had a feature on one side only.
    pub fn compare(&self, inputs: &Inputs) -> Result<(), Error> {
        for (package, device) in inputs.names(Kind::Features).map(|line| line.split_once(' ').unwrap_or((line, ""))) {
            let device = device.split_whitespace().filter(|name| self.is_shared(name)).map(str::to_owned).collect();
            if let Some(feature) = self.features(package)?.and_then(|host| host.symmetric_difference(&device).next()) {
                return Err(Error::Feature { package: package.to_owned(), feature: feature.clone() });
            }
        }
        Ok(())
    }
}
