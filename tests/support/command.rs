//! Runs the built programs as a user would, in a folder of their own.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, thread};

/// A temporary working folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with one file in it.
    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, content);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// What the folder holds, hidden files included, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs `line`, such as `warplab heat --example`, to its end. It is split at spaces.
    pub fn run(&self, line: &str) -> Ran {
        Ran::from(&mut self.command(line), b"")
    }

    /// Like `run`, on two threads of the CPU, after the shell's `ulimit` has been given `limit`, such as `-v 90000`.
    #[cfg(target_os = "linux")]
    pub fn run_within(&self, limit: &str, line: &str) -> Ran {
        let (inner, mut shell) = (self.command(line), Command::new("sh"));
        shell.args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh"]).current_dir(self.0.path());
        shell
            .arg(inner.get_program())
            .args(inner.get_args())
            .env("WARPLAB_DEVICE", "cpu")
            .env("RAYON_NUM_THREADS", "2");
        Ran::from(&mut shell, b"")
    }

    /// `line`, ready to be given more arguments, variables or pipes.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(program(words.next().unwrap()));
        command.args(words).current_dir(self.0.path()).env_remove("WARPLAB_DEVICE");
        command
    }
}

/// A built program. Cargo puts it above the test executable; on another machine it may lie beside it.
fn program(name: &str) -> PathBuf {
    let (tests, file) = (env::current_exe().unwrap(), format!("{name}{}", env::consts::EXE_SUFFIX));
    let found = tests.ancestors().skip(1).take(2).map(|folder| folder.join(&file)).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("copy {file} beside {}", tests.display()))
}

/// A run that has ended.
pub struct Ran {
    line: String,
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ran {
    /// Runs `command` with `input` on its stdin.
    pub fn from(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            // A program may end without reading all of its input.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Self { line: format!("{command:?}"), code: output.status.code(), stdout: output.stdout, stderr }
    }

    /// Stdout as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.line, self.stderr);
        self
    }

    /// Stdout is exactly `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert_eq!(self.text(), text, "{}\n{}", self.line, self.stderr);
        self
    }

    /// Stderr contains `part`.
    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "{} does not say {part:?}:\n{}", self.line, self.stderr);
        self
    }
}
