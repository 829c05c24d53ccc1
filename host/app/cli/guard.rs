//! The one rule on outputs that are also inputs.
//!
//! An output may replace an input only if `-o` names it, and the result is finite and holds all that the input did.
//! No two outputs may be one file. Every command shows its files to a [`Guard`] before it writes any.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::failure::{Failure, Outcome, usage};
use super::options::KernelChoice;
use super::session::Session;
use crate::files::follow_links;

/// The files of one run, each with the name that the user knows it by.
pub struct Guard {
    inputs: HashMap<Identity, PathBuf>,
    outputs: HashMap<Identity, String>,
}

impl Guard {
    /// Guards `inputs`, among which `-` is stdin, and admits the two outputs of any run: stdout and `--report`.
    pub fn new<'a>(inputs: impl IntoIterator<Item = &'a Path>, report: Option<&Path>) -> Outcome<Self> {
        let identify = |path: &Path| match path == Path::new("-") {
            true => Some((Identity::of_stream(io::stdin())?, "on stdin".into())),
            false => Some((Identity::of(path)?, path.into())),
        };
        let mut guard = Self { inputs: inputs.into_iter().filter_map(identify).collect(), outputs: HashMap::new() };
        if let Some(input) = Identity::of_stream(io::stdout()).and_then(|stdout| guard.inputs.get(&stdout)) {
            return usage(format!("stdout is redirected to the input {}; give it another file", input.display()));
        }
        report.map_or(Ok(()), |report| guard.admit("--report", report))?;
        Ok(guard)
    }

    /// Admits an output that may replace no input. `option` is what names it, or would in place of a default.
    pub fn admit(&mut self, option: &str, path: &Path) -> Outcome {
        match self.claim(option, path)? {
            Some(input) => usage(format!(
                "writing {} would replace the input {}; give {option} another name",
                path.display(),
                input.display()
            )),
            None => Ok(()),
        }
    }

    /// Admits the file that `-o` names. If that is an input, the result has yet to pass [`InPlace`].
    pub fn admit_named(&mut self, path: Option<&Path>) -> Outcome<Option<InPlace>> {
        let Some(path) = path else { return Ok(None) };
        Ok(self.claim("-o", path)?.map(|_| InPlace(path.into())))
    }

    /// Refuses a file that another output has, and gives the input that it is, if any.
    fn claim(&mut self, option: &str, path: &Path) -> Outcome<Option<&PathBuf>> {
        let identity = if path == Path::new("-") { Identity::of_stream(io::stdout()) } else { Identity::of(path) };
        let Some(identity) = identity else { return Ok(None) };
        let input = self.inputs.get(&identity);
        let name = format!("{} ({option})", path.display());
        match self.outputs.insert(identity, name.clone()) {
            Some(first) => usage(format!("the outputs {first} and {name} are the same file; give each its own")),
            None => Ok(input),
        }
    }
}

/// An input that `-o` names.
pub struct InPlace(PathBuf);

impl InPlace {
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Refuses, before the work, a run whose result would lack something that the input has.
    pub fn refuse_loss(&self, loss: Option<impl Display>) -> warplab_exercises::Result<()> {
        loss.map_or(Ok(()), |loss| Err(warplab_exercises::Error::Parameter(self.refusal(loss))))
    }

    /// Refuses, before it is written, a result that is not finite or that fails `--check`. So `check` runs here, ahead
    /// of its turn, and the session skips it later.
    pub fn admit_result<K: KernelChoice>(
        &self,
        session: &mut Session<K>,
        is_finite: bool,
        check: impl FnOnce(&mut Session<K>) -> Outcome,
    ) -> Outcome {
        if !is_finite {
            return Err(Failure::Failed(self.refusal("some of its values are not finite")));
        }
        check(session)?;
        session.options.check = false;
        if session.has_failed_check() { Err(Failure::Check(self.refusal("it is wrong"))) } else { Ok(()) }
    }

    fn refusal(&self, cause: impl Display) -> String {
        format!("the result may not replace its input {}: {cause}; give -o another file", self.0.display())
    }
}

/// What all names of one file have in common. Pipes and devices have none, since writing replaces nothing in them.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// The device and the inode.
    #[cfg(unix)]
    Inode(u64, u64),
    /// The path with every link followed, of a file that need not exist yet.
    Path(PathBuf),
}

impl Identity {
    fn of(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(file) if !file.is_file() => None,
            Ok(file) => Self::of_file(&file).or_else(|| fs::canonicalize(path).ok().map(Self::Path)),
            Err(_) => {
                let path = std::path::absolute(follow_links(path)).ok()?;
                Some(Self::Path(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?)))
            }
        }
    }
}

#[cfg(unix)]
impl Identity {
    fn of_file(file: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        file.is_file().then(|| Self::Inode(file.dev(), file.ino()))
    }

    /// The file that a stream is redirected from or to.
    fn of_stream(stream: impl std::os::fd::AsFd) -> Option<Self> {
        Self::of_file(&fs::File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()?)
    }
}

/// Elsewhere the standard library tells no file's number, so files go by their paths.
#[cfg(not(unix))]
impl Identity {
    fn of_file(_: &Metadata) -> Option<Self> {
        None
    }

    fn of_stream<S>(_: S) -> Option<Self> {
        None
    }
}
