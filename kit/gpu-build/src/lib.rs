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
mod finish;
mod sources;
mod toolchain;

use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

pub use toolchain::library as rust_src;

/// Why there is no PTX.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source of Rust's standard library is not installed.
    #[error(
        "compiling new or changed kernels needs the source of Rust's core library. Install it with\n\n    \
         rustup component add rust-src\n\n\
         or set RUST_SRC_PATH to the `library` folder of rust-src {version}."
    )]
    NoRustSrc {
        /// The compiler's version.
        version: String,
    },
    /// The compiler refused the kernels, and has said why on stderr.
    #[error("the kernels do not compile for nvptx64; the compiler's messages are above")]
    Compiler,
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
    /// It is compiled again when it changes, and when the `gpu-std` that came with this crate does.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let kit = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
        Self { folder: folder.into(), kit, dependencies: Vec::new() }
    }

    /// For the workspace that holds this crate: cargo builds nothing again when that moves, so the path above goes stale.
    #[doc(hidden)]
    pub fn kit_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { kit: folder.into(), ..self }
    }

    /// Names the folder of another local crate that the PTX depends on, so that editing it recompiles the kernels.
    pub fn depends_on(mut self, folder: impl Into<PathBuf>) -> Self {
        self.dependencies.push(folder.into());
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
        for folder in self.all_dependencies().iter().chain([&self.folder]) {
            println!("cargo::rerun-if-changed={}", folder.display());
        }
        // The compiler's own files stay beside the profile's, so that debug and release builds share them.
        let scratch = out.ancestors().nth(4).filter(|target| target.join("CACHEDIR.TAG").exists()).unwrap_or(out);
        let mut modules = Vec::new();
        for module in self.modules()? {
            let (built, first_line) = (out.join(format!("{}.ptx", module.name())), self.first_line(&module)?);
            let current = |path| fs::read_to_string(path).ok().filter(|ptx| ptx.lines().next() == Some(&first_line));
            let ptx = match current(self.shipped(&module)).or_else(|| current(built.clone())) {
                Some(ptx) => ptx.replace("\r\n", "\n"),
                None => self.compile(&module, &scratch.join("nvptx"))?,
            };
            fs::write(&built, &ptx).map_err(io_error(&built))?;
            modules.push(embed::module(module.name(), &built, &ptx, self.root()));
        }
        fs::write(out.join("ptx.rs"), format!("&[\n{}]\n", modules.concat())).map_err(io_error(out))
    }

    /// The modules that `src/lib.rs` selects with `gpu_module = "NAME"`, or the whole crate if it selects none.
    pub fn modules(&self) -> Result<Vec<Module>, Error> {
        let names = sources::module_names(&self.folder)?;
        Ok(if names.is_empty() { vec![None] } else { names.into_iter().map(Some).collect() }
            .into_iter()
            .map(|cfg| Module { cfg })
            .collect())
    }

    /// Where `module`'s PTX is shipped.
    pub fn shipped(&self, module: &Module) -> PathBuf {
        self.folder.join("ptx").join(format!("{}.ptx", module.name()))
    }

    /// Compiles `module`, with `scratch` as cargo's target folder. The text is the same on any machine that has the
    /// same compiler.
    pub fn compile(&self, module: &Module, scratch: &Path) -> Result<String, Error> {
        let first_line = self.first_line(module)?;
        let assembly = compile::assembly(&self.folder, module.cfg.as_deref(), scratch)?;
        let label = self.folder.file_name().unwrap_or_default().to_string_lossy();
        let source = |file: &str| {
            let inside = file.split_once(&format!("{label}/src/")).map(|(_, inside)| inside)?;
            self.folder.join("src").join(inside).is_file().then(|| format!("{label}/src/{inside}"))
        };
        Ok(format!("{first_line}\n{}", finish::finish(&assembly, &source)))
    }

    /// Runs clippy on the crate as the device sees it, with warnings denied.
    pub fn lint(&self, scratch: &Path) -> Result<(), Error> {
        compile::run(compile::cargo("clippy", &self.folder, scratch)?.args(["--", "-D", "warnings"]))
    }

    /// The folder that the PTX's `.file` lines are relative to.
    fn root(&self) -> &Path {
        self.folder.parent().unwrap_or(Path::new(""))
    }

    fn all_dependencies(&self) -> Vec<PathBuf> {
        let kit = ["gpu-std", "gpu-macros"].map(|name| self.kit.join(name));
        kit.into_iter().chain(self.dependencies.iter().cloned()).collect()
    }

    fn first_line(&self, module: &Module) -> Result<String, Error> {
        let fingerprint = sources::fingerprint(&self.folder, module.cfg.as_deref(), &self.all_dependencies())?;
        Ok(format!("// Generated by gpu-build; do not edit. Fingerprint of the sources: {fingerprint:032x}"))
    }
}
