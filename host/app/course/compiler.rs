//! Compiles one task's file to PTX, within limits, against libraries that are kept in the user's cache.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use gpu_build::Libraries;
use warplab_exercises::Error;

use super::exam::Answer;
use super::screen::{Refusal, screen};
use super::task::{Solution, Task};
use crate::cli::console;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::new::{self, origin::Origin};
use crate::files::Source;
use crate::files::text::Reader;
use crate::run::Program;

const MAX_FILE_BYTES: u64 = 256 << 10;
/// The compiler's time on a processor, which a busy machine does not change, and the time by the clock.
const CPU_SECONDS: u64 = 10;
const WALL_TIME: Duration = Duration::from_secs(120);
/// Its memory, and each file that it writes.
const MEMORY_BYTES: u64 = 1 << 30;
#[cfg(unix)]
const OUTPUT_BYTES: u64 = 64 << 20;
/// How much of its messages is shown.
const MESSAGE_BYTES: u64 = 8 << 10;
const MESSAGE_LINES: usize = 50;

/// The start of a `lib.rs` of kernels.
pub const PREAMBLE: &str =
    "#![no_std]\n#![cfg_attr(target_arch = \"nvptx64\", feature(abi_ptx, asm_experimental_arch))]\n";

/// The PTX, or why the student's file gives none.
pub type Compiled = Result<String, String>;

pub struct Compiler {
    /// What `--from` names.
    from: Option<String>,
    libraries: OnceLock<Libraries>,
    building: Mutex<()>,
}

impl Compiler {
    pub fn new(from: Option<String>) -> Self {
        Self { from, libraries: OnceLock::new(), building: Mutex::new(()) }
    }

    /// The `Cargo.toml` and `Cargo.lock` of a crate of tasks.
    pub fn manifest(&self) -> Outcome<[(&'static str, String); 2]> {
        let origin = self.from.as_deref().map_or_else(Origin::of_this_program, Origin::parse)?;
        let manifest = format!(include_str!("template/Cargo.toml.in"), gpu_std = origin.keys("/kit/gpu-std"));
        Ok([("Cargo.toml", manifest), ("Cargo.lock", new::LOCK.into())])
    }

    pub fn libraries(&self) -> Outcome<&Libraries> {
        let _alone = self.building.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(libraries) = self.libraries.get() {
            return Ok(libraries);
        }
        let manifest = self.manifest()?;
        let name = format!("libraries-{}", digest(&manifest));
        let folder = cache()?.join(&name);
        let [manifest, lock] = manifest.each_ref().map(|(file, text)| (*file, text.as_str()));
        // Another process may have made it meanwhile.
        if !folder.exists()
            && let Err(source) = new::write(&folder, &name, &[manifest, lock, ("src/lib.rs", "#![no_std]\n")])
            && !folder.exists()
        {
            return Err(Error::Io { action: "create", path: folder, source }.into());
        }
        if !folder.join("target").exists() && gpu_build::rust_src().is_ok() {
            console::tell("compiling Rust's core library and gpu-std for the GPU; this happens once");
        }
        let libraries = Libraries::build(&folder).map_err(|error| match error {
            gpu_build::Error::Io { .. } => Failure::Failed(format!("{error}; {}", new::INSTALL_RUST)),
            gpu_build::Error::Compiler => Failure::Failed(
                "cargo could not build gpu-std; its messages are above. The first build fetches a few crates".into(),
            ),
            other => Failure::Tool(other.to_string()),
        })?;
        Ok(self.libraries.get_or_init(|| libraries))
    }

    /// Compiles `text` as the file of `task`. Only a failure of this machine is an error.
    pub fn compile(&self, task: &Task, text: &str) -> Outcome<Compiled> {
        let screened = screen(text, &task.sheet.forbidden);
        if let Err(Refusal::Word(reason)) = screened {
            return Ok(Err(format!("error: {}: {reason}", task.file())));
        }
        let (libraries, temporary) = (self.libraries()?, env::temp_dir());
        let compiled = tempfile::Builder::new().prefix("warplab-").tempdir_in(&temporary).and_then(|directory| {
            write_crate(directory.path(), task, text)?;
            let command = match screened {
                Ok(()) => libraries.compiler(directory.path()),
                Err(_) => libraries.parser(directory.path(), &format!("{}.rs", task.module())),
            };
            let status = run_confined(command, File::create(directory.path().join("messages"))?)?;
            outcome(directory.path(), status, screened.is_ok())
        });
        Ok(compiled.map_err(|source| Error::Io { action: "compile in", path: temporary, source })?)
    }

    /// The solution of `task`, compiled by `compile` unless it has been already.
    pub fn solution(task: &Task, compile: impl FnOnce(&str) -> Outcome<Compiled>) -> Outcome<Answer> {
        let (compiled, text) = match &task.solution {
            Solution::Rust(text) => (compile(text)?, text.as_str()),
            Solution::Ptx(ptx) => (Ok(ptx.clone()), ""),
        };
        answer(task, text, compiled)
            .map_err(|messages| Failure::Tool(format!("the solution of {} does not compile:\n{messages}", task.name)))
    }
}

pub fn answer(task: &Task, text: &str, compiled: Compiled) -> Result<Answer, String> {
    let program = Program::parse(&format!("the PTX of {}", task.file()), compiled?);
    let no_kernel =
        |_| format!("{} has no `#[kernel]`; `warplab course starter {}` shows what it needs", task.file(), task.name);
    Ok(Answer { program: program.map_err(no_kernel)?, text: text.into() })
}

/// The text of a student's file, in whichever encoding it was saved. Errors call it `name`.
pub fn read_work(path: &Path, name: &str) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("cannot read {name}: {error}"))? as u64 > MAX_FILE_BYTES {
        return Err(format!("{name} is longer than {} KiB, the most for a task", MAX_FILE_BYTES >> 10));
    }
    Source::from_bytes(name, bytes)
        .and_then(Reader::new)
        .and_then(Reader::into_string)
        .map_err(|error| error.to_string())
}

pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn cache() -> Outcome<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = || Some(variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))?.join("warplab"));
    let advice = "name a folder that you can write in WARPLAB_CACHE";
    let folder = variable("WARPLAB_CACHE")
        .or_else(usual)
        .ok_or_else(|| Failure::Failed(format!("there is no home; {advice}")))?;
    let made = fs::create_dir_all(&folder).and_then(|()| std::path::absolute(&folder));
    made.map_err(|error| Failure::Failed(format!("cannot create {}: {error}; {advice}", folder.display())))
}

/// The file is a module, so that it cannot turn on features of the language.
fn write_crate(directory: &Path, task: &Task, text: &str) -> io::Result<()> {
    let (sources, mut root) = (directory.join(Libraries::SOURCES), String::from(PREAMBLE));
    fs::create_dir_all(&sources)?;
    for (module, text) in
        task.base.iter().map(|(name, text)| (name.clone(), text.as_str())).chain([(task.module(), text)])
    {
        root += &format!("pub mod r#{module};\n");
        fs::write(sources.join(module + ".rs"), text)?;
    }
    fs::write(sources.join("lib.rs"), root)
}

fn run_confined(mut command: Command, messages: File) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    // SAFETY: between fork and exec the closure only calls `setrlimit`, which is a bare system call.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            use libc::{RLIMIT_CORE, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE};
            for (resource, most) in
                [(RLIMIT_CPU, CPU_SECONDS), (RLIMIT_DATA, MEMORY_BYTES), (RLIMIT_FSIZE, OUTPUT_BYTES), (RLIMIT_CORE, 0)]
            {
                // It fails only where the limit is lower already.
                libc::setrlimit(resource, &libc::rlimit { rlim_cur: most as _, rlim_max: most as _ });
            }
            Ok(())
        });
    }
    let (mut child, start) =
        (command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(messages).spawn()?, Instant::now());
    loop {
        match child.try_wait()? {
            Some(status) => return Ok(status),
            None if start.elapsed() > WALL_TIME => child.kill()?,
            None => thread::sleep(Duration::from_millis(3)),
        }
    }
}

/// What the compiler left in `directory`. If the file was not `screened`, it has only been parsed.
fn outcome(directory: &Path, status: ExitStatus, screened: bool) -> io::Result<Compiled> {
    let mut bytes = Vec::new();
    File::open(directory.join("messages"))?.take(MESSAGE_BYTES).read_to_end(&mut bytes)?;
    let messages = String::from_utf8_lossy(&bytes);
    Ok(match status.code() {
        _ if Libraries::has_read_outside(directory) => {
            Err("error: a task's file may not read files or variables".into())
        }
        Some(0) if screened => Libraries::ptx(directory).map_err(|error| match error {
            gpu_build::Error::Refused { .. } => format!("error: {error}"),
            _ => "error: the compiler's output cannot be read".into(),
        }),
        Some(0) => Err("error: the file is not plain Rust; if it starts with `#!` or `---`, remove that".into()),
        Some(1) => Err(tidy(&messages)),
        // What a crash prints is about this machine.
        _ => {
            Err(match messages.lines().find(|line| line.starts_with("rustc-LLVM ERROR") && !line.contains("memory")) {
                Some(line) => {
                    format!("{line}\nA GPU cannot do something that the file asks for, such as dividing a u128.")
                }
                None => format!(
                    "error: the compiler crashed, or needed more than {CPU_SECONDS} s or {} GiB. Look for a huge array, \
                 deep nesting, or a macro or a constant that never ends",
                    MEMORY_BYTES >> 30
                ),
            })
        }
    })
}

/// The first of rustc's messages, with the student's names for the files and no path of this machine.
fn tidy(messages: &str) -> String {
    let is_closing = |line: &&str| {
        ["error: aborting", "For more information", "Some errors have"].iter().any(|start| line.starts_with(start))
    };
    let lines = messages.lines().take_while(|line| !is_closing(line)).take(MESSAGE_LINES).map(|line| {
        let arrow =
            ["--> ", "::: "].into_iter().find_map(|arrow| Some((arrow, line.trim_start().strip_prefix(arrow)?)));
        let Some((arrow, path)) = arrow else { return line.replace(Libraries::SOURCES, "src/") };
        let path = path.replace('\\', "/");
        // A library's file is named from its crate's folder on.
        let from = path.rfind("/src/").map_or(0, |src| path[..src].rfind('/').map_or(0, |slash| slash + 1));
        let indent = &line[..line.len() - line.trim_start().len()];
        format!("{indent}{arrow}{}", path[from..].replace(Libraries::SOURCES, "src/"))
    });
    lines.collect::<Vec<_>>().join("\n").trim_end().into()
}
