//! `cargo xtask tutorial`: follows `docs/tutorial.md` as a reader would, and fails where the page is wrong.
//!
//! In a `console` block each `$` command is run, and must print the lines below it, in that order but among others.
//! `…` stands for any text. The command must fail if one of the lines starts with `error`, and else succeed.
//!
//! Other blocks count only under a comment that names a file: `<!-- write FILE -->` replaces the file with the block,
//! `<!-- edit FILE -->` applies it as a diff, and `<!-- quote FILE -->` looks for it there.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, shell};

const PAGE: &str = "docs/tutorial.md";

/// Follows the page in `folder`, with the `warplab` and `cargo` of the `PATH`.
pub fn follow(root: &Path, folder: &Path) -> Result {
    let page = shell::read_text(&root.join(PAGE))?;
    let mut reader = Reader { folder: folder.into(), commands: 0 };
    let (mut lines, mut before) = ((1..).zip(page.lines()), "");
    while let Some((number, line)) = lines.next() {
        if let Some(language) = line.strip_prefix("```") {
            let block: Vec<_> = lines.by_ref().map(|(_, line)| line).take_while(|&line| line != "```").collect();
            reader.block(before, language, &block).map_err(|error| format!("{PAGE}:{number}: {error}"))?;
        }
        if !line.is_empty() {
            before = line;
        }
    }
    if reader.commands == 0 { Err(format!("{PAGE} has no command").into()) } else { Ok(()) }
}

struct Reader {
    /// The working folder.
    folder: PathBuf,
    commands: usize,
}

impl Reader {
    /// Does what a block says. `before` is the line above it.
    fn block(&mut self, before: &str, language: &str, lines: &[&str]) -> Result {
        let comment = before.strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->")?.split_once(' '));
        match (comment, language) {
            (Some((action, file)), _) => change(action, &self.folder.join(file), lines),
            (None, "console") => {
                lines.chunk_by(|_, next| !next.starts_with("$ ")).try_for_each(|run| self.command(run))
            }
            (None, "rust" | "diff") => Err("no comment above this code names its file".into()),
            (None, _) => Ok(()),
        }
    }

    /// Runs the first of `lines`, and looks for the others in what it prints.
    fn command(&mut self, lines: &[&str]) -> Result {
        let (command, shown) = (lines[0].strip_prefix("$ ").ok_or("the block starts with no command")?, &lines[1..]);
        eprintln!("$ {command}");
        self.commands += 1;
        if let Some(folder) = command.strip_prefix("cd ") {
            self.folder.push(folder);
            return Ok(());
        }
        let script = format!("set -o pipefail; exec 2>&1; {command}");
        let output = Command::new("bash").args(["-c", &script]).current_dir(&self.folder).output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        eprint!("{text}");
        if output.status.success() == shown.iter().any(|line| line.starts_with("error")) {
            return Err(format!("`{command}` ended with {}", output.status).into());
        }
        let mut printed = text.lines();
        match shown.iter().find(|&&line| line != "…" && !printed.any(|other| matches(line, other))) {
            Some(line) => Err(format!("`{command}` did not print {line:?} there").into()),
            None => Ok(()),
        }
    }
}

/// Whether a line of the page is `printed`, but for spacing and for what a `…` leaves out.
fn matches(shown: &str, printed: &str) -> bool {
    let [shown, printed] = [shown, printed].map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    shown.split_once('…').map_or(shown == printed, |(start, end)| printed.starts_with(start) && printed.ends_with(end))
}

fn change(action: &str, file: &Path, lines: &[&str]) -> Result {
    let whole: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    // One side of a diff: the lines that do not start with the other side's sign.
    let side = |other: char| -> String {
        let kept = lines.iter().filter(|line| !line.starts_with(other));
        kept.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]).collect()
    };
    let (old, new) = match action {
        "write" => return shell::write(file, whole),
        "quote" => (whole.clone(), whole),
        "edit" => (side('+'), side('-')),
        _ => return Err(format!("{action} is none of write, edit and quote").into()),
    };
    let text = shell::read_text(file)?;
    match text.matches(&old).count() {
        1 if old == new => Ok(()),
        1 => shell::write(file, text.replace(&old, &new)),
        count => Err(format!("{} has this code {count} times, not once", file.display()).into()),
    }
}
