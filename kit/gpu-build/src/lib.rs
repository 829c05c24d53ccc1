//! Compiles a crate of Rust kernels to PTX, from a build script.
//!
//! ```no_run
//! // build.rs
//! gpu_build::Kernels::new("kernels").build();
//! ```
//!
//! The host crate then has the result as `include!(concat!(env!("OUT_DIR"), "/ptx.rs"))`, a slice of
//! `device::Module`.
//!
//! A project may ship its PTX in the kernel crate's `ptx/` folder. Each file there starts with a fingerprint of its
//! sources, and is used for as long as that matches, so that users who edit no kernel need nothing but cargo.

mod compile;
mod embed;
mod features;
mod finish;
mod inputs;
mod libraries;
mod manifest;
mod modules;
mod paths;
mod refuse;
mod toolchain;
mod trace;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io, process};

use features::Host;
use inputs::{Inputs, Kind};
#[doc(hidden)]
pub use libraries::Libraries;
use paths::{Roots, normal, relative};
use toolchain::Toolchain;
pub use toolchain::library as rust_src;

/// Why there is no PTX.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source of Rust's standard library is not installed.
    #[error(
        "compiling new or changed kernels needs the source of Rust's core library. Install it with\n\n    {}\n\n\
         or set RUST_SRC_PATH to the `library` folder of rust-src {version}.",
        toolchain::install_command(version)
    )]
    NoRustSrc {
        /// The compiler's version.
        version: String,
    },
    /// The compiler refused the kernels, and has said why on stderr.
    #[error("the kernels do not compile for nvptx64; the compiler's messages are above")]
    Compiler,
    /// The same, from a compiler that the device's build is not tested with.
    #[error(
        "the kernels do not compile for nvptx64 with Rust {version}; the compiler's messages are above. Unless they show a \
         mistake in your code, install the tested Rust, which the device's build will then use:\n\n    {}",
        toolchain::install_command(version)
    )]
    #[non_exhaustive]
    UntestedCompiler {
        /// The compiler's version.
        version: String,
    },
    /// The kernels compile, but a GPU would not do what the simulator does.
    #[error("{}", reasons.join("\nerror: "))]
    Refused {
        /// What differs, and what to write instead.
        reasons: Vec<String>,
    },
    /// A crate that the kernels use has a feature on the host or on the device, but not on both.
    #[error(
        "the feature `{feature}` of `{package}` is on for only one of the simulator and the GPU. Turn it on where the \
         kernel crate depends on `{package}`. If it changes no kernel, add `.host_only_feature(\"{feature}\")` in build.rs."
    )]
    Feature {
        /// The crate.
        package: String,
        /// Its feature.
        feature: String,
    },
    /// A file or program could not be used.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The file or program.
        path: PathBuf,
        /// The operating system's answer.
        source: io::Error,
    },
}

fn io_error(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { path: path.as_ref().into(), source }
}

/// A crate of kernels.
#[derive(Clone, Debug)]
pub struct Kernels {
    folder: PathBuf,
    /// The folder that holds `gpu-std` and `gpu-macros`.
    kit: PathBuf,
    dependencies: Vec<PathBuf>,
    host_only: Vec<String>,
}

/// A part of the crate that becomes one PTX file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    /// The value of `gpu_module` that selects it, or `None` for a crate that is compiled whole.
    cfg: Option<String>,
}

impl Module {
    /// The file's name, without `.ptx`.
    pub fn name(&self) -> &str {
        self.cfg.as_deref().unwrap_or("kernels")
    }
}

impl Kernels {
    /// The crate in `folder`, which is relative to the package that has the build script.
    ///
    /// It is compiled again whenever anything that the compiler read for it changes, and it has the features that
    /// this package gives it.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let kit = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
        Self { folder: folder.into(), kit, dependencies: Vec::new(), host_only: vec!["std".into(), "alloc".into()] }
    }

    /// For the workspace that holds this crate: cargo builds nothing again when that moves, so the path above goes stale.
    #[doc(hidden)]
    pub fn kit_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { kit: folder.into(), ..self }
    }

    /// Names the folder of another local crate that the PTX depends on, so that editing it recompiles the kernels.
    ///
    /// Only a crate that the compiler does not know of needs this, such as one whose source a procedural macro reads.
    pub fn depends_on(mut self, folder: impl Into<PathBuf>) -> Self {
        self.dependencies.push(folder.into());
        self
    }

    /// Names a feature, of the kernel crate or of a local crate that it uses, that changes no kernel and that the
    /// device's build does without. `std` and `alloc` are taken to be such.
    pub fn host_only_feature(mut self, name: impl Into<String>) -> Self {
        self.host_only.push(name.into());
        self
    }

    /// Does a build script's whole job: writes up-to-date PTX and `ptx.rs` to `OUT_DIR`, and nowhere else. If it
    /// cannot, it says why and fails the build.
    pub fn build(&self) {
        let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR for build scripts"));
        if let Err(error) = self.build_into(&out) {
            eprintln!("error: {error}");
            process::exit(1);
        }
    }

    fn build_into(&self, out: &Path) -> Result<(), Error> {
        let host = Host::new(normal("Cargo.toml".as_ref()), &self.host_only);
        // The compiler's own files stay beside the profile's, so that debug and release builds share them.
        let scratch = out.ancestors().nth(4).filter(|target| target.join("CACHEDIR.TAG").exists()).unwrap_or(out);
        let (mut modules, mut inputs) = (Vec::new(), Inputs::default());
        for module in self.modules()? {
            let built = out.join(format!("{}.ptx", module.name()));
            let current = |path| fs::read_to_string(path).ok().filter(|ptx| self.is_current(ptx, &module, &host));
            let ptx = match current(self.shipped(&module)).or_else(|| current(built.clone())) {
                Some(ptx) => ptx.replace("\r\n", "\n"),
                None => self.compile_for(&host, &module, &scratch.join("nvptx"))?,
            };
            inputs.0.extend(Inputs::listed_in(&ptx).0);
            fs::write(&built, &ptx).map_err(io_error(&built))?;
            modules.push(embed::module(module.name(), &built, &ptx, self.root()));
        }
        self.watch(&inputs, &host, out);
        fs::write(out.join("ptx.rs"), format!("&[\n{}]\n", modules.concat())).map_err(io_error(out))
    }

    /// Tells cargo when to run the build script again.
    fn watch(&self, inputs: &Inputs, host: &Host, out: &Path) {
        let roots = self.roots();
        // A package's folder shows a new file, such as a build script. One with `target` in it changes with each build.
        let packages = inputs.names(Kind::Manifest).filter_map(|name| Some(roots.path(name).parent()?.to_owned()));
        let mut watched: BTreeSet<_> = packages.filter(|folder| !out.starts_with(folder)).collect();
        watched.extend(inputs.paths(&roots));
        if inputs.names(Kind::Features).next().is_some() {
            watched.extend(manifest::parent(&host.manifest).into_iter().chain([host.manifest.clone()]));
        }
        // Cargo takes a missing file for a changed one. Relative paths still hold when the checkout moves.
        let package = host.manifest.with_file_name("");
        for path in watched.iter().filter(|path| path.exists()) {
            println!("cargo::rerun-if-changed={}", Path::new(".").join(relative(&package, path)).display());
        }
        inputs.names(Kind::Variable).for_each(|name| println!("cargo::rerun-if-env-changed={name}"));
    }

    /// Whether nothing that `ptx` was made from has changed since.
    fn is_current(&self, ptx: &str, module: &Module, host: &Host) -> bool {
        let inputs = self.with_dependencies(Inputs::listed_in(ptx));
        let fingerprint = inputs.fingerprint(&self.roots(), module.name());
        fingerprint.is_ok_and(|now| ptx.lines().next() == Some(&first_line(now))) && host.compare(&inputs).is_ok()
    }

    /// The modules that `src/lib.rs` selects with `gpu_module = "NAME"`, or the whole crate if it selects none.
    pub fn modules(&self) -> Result<Vec<Module>, Error> {
        let names = modules::names(&self.folder)?;
        Ok(if names.is_empty() { vec![None] } else { names.into_iter().map(Some).collect() }
            .into_iter()
            .map(|cfg| Module { cfg })
            .collect())
    }

    /// Where `module`'s PTX is shipped.
    pub fn shipped(&self, module: &Module) -> PathBuf {
        self.folder.join("ptx").join(format!("{}.ptx", module.name()))
    }

    /// Compiles `module` with the crate's default features, and `scratch` as cargo's target folder. The text is the
    /// same on any machine that has the same compiler.
    pub fn compile(&self, module: &Module, scratch: &Path) -> Result<String, Error> {
        self.compile_with(None, module, scratch)
    }

    fn compile_for(&self, host: &Host, module: &Module, scratch: &Path) -> Result<String, Error> {
        let own = self.folder.join("Cargo.toml");
        let features = if manifest::has_features(&own)? { host.features(&manifest::name(&own)?)? } else { None };
        let ptx = self.compile_with(features, module, scratch)?;
        host.compare(&Inputs::listed_in(&ptx))?;
        Ok(ptx)
    }

    fn compile_with(
        &self,
        features: Option<&BTreeSet<String>>,
        module: &Module,
        scratch: &Path,
    ) -> Result<String, Error> {
        let (toolchain, roots, start) = (Toolchain::find()?, self.roots(), SystemTime::now());
        let compiled = compile::compile(&toolchain, &roots.kernels, module.cfg.as_deref(), features, scratch)
            .map_err(|error| toolchain.explain(error))?;
        refuse::check(&compiled)?;
        let inputs = self.with_dependencies(trace::inputs(&compiled, &roots, scratch)?);
        let fingerprint = inputs.fingerprint(&roots, module.name())?;
        // The compiler may have read a file before an edit that the fingerprint covers. Then it must match nothing.
        let meanwhile = start..SystemTime::now();
        let edited = inputs.paths(&roots).iter().filter(|path| !path.ends_with("Cargo.lock")).any(|path| {
            fs::metadata(path)
                .is_ok_and(|file| file.is_file() && file.modified().is_ok_and(|at| meanwhile.contains(&at)))
        });
        let first_line = first_line(if edited { 0 } else { fingerprint });

        let label = self.folder.file_name().unwrap_or_default().to_string_lossy();
        let source = |file: &str| {
            let inside = file.split_once(&format!("{label}/src/")).map(|(_, inside)| inside)?;
            self.folder.join("src").join(inside).is_file().then(|| format!("{label}/src/{inside}"))
        };
        Ok(format!("{first_line}\n{}{}", finish::finish(&compiled.assembly, &source), inputs.comments()))
    }

    /// Runs clippy on the crate as the device sees it, with warnings denied.
    pub fn lint(&self, scratch: &Path) -> Result<(), Error> {
        compile::run(
            compile::cargo(&Toolchain::find()?, "clippy", &self.folder, scratch)?.args(["--", "-D", "warnings"]),
        )
    }

    /// The folder that the PTX's `.file` lines are relative to.
    fn root(&self) -> &Path {
        self.folder.parent().unwrap_or(Path::new(""))
    }

    fn roots(&self) -> Roots {
        Roots { kernels: normal(&self.folder), kit: normal(&self.kit) }
    }

    /// Adds what [`Self::depends_on`] names.
    fn with_dependencies(&self, mut inputs: Inputs) -> Inputs {
        for folder in self.dependencies.iter().map(|folder| normal(folder)) {
            inputs.add(Kind::Manifest, self.roots().name(&folder.join("Cargo.toml")));
            inputs.add(Kind::File, self.roots().name(&folder.join("src")));
        }
        inputs
    }
}

fn first_line(fingerprint: u128) -> String {
    format!("// Generated by gpu-build; do not edit. Fingerprint of the sources: {fingerprint:032x}")
}
