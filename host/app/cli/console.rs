//! Results on stdout; notes and warnings on stderr.
//!
//! Any message may quote a file's name or content. So each is [escaped](escape) here, and stays one line unless it goes
//! through a function for several.

use std::fmt::Display;
use std::io::{self, Write};

pub use warplab_device::columns::table;
use warplab_exercises::{Error, Result};

use crate::picture::{Picture, terminal};

/// `text` with whatever would steer a terminal, or end or reorder a line, written out as `\n` or `\u{1b}`.
pub fn escape(text: impl Display) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut escaped = String::new();
    for c in text.to_string().chars() {
        if steers(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped
}

/// Escapes all but the line ends and the tabs.
pub fn escape_lines(text: impl Display) -> String {
    let line = |line: &str| line.split('\t').map(escape).collect::<Vec<_>>().join("\t");
    text.to_string().lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Prints a result of one line. Unlike `println!`, it does not panic at a closed pipe.
pub fn print(result: impl Display) -> Result<()> {
    show(&escape(result))
}

/// Prints a table or a listing. A name in it must be [escaped](escape) already.
pub fn print_lines(result: impl Display) -> Result<()> {
    show(&escape_lines(result))
}

/// Prints text as it is. This is for pictures, whose colours are control sequences.
pub fn show(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = writeln!(stdout, "{text}").and_then(|()| stdout.flush());
    written.map_err(|source| Error::Io { action: "write", path: "stdout".into(), source })
}

/// Draws a picture, in pixels or in characters.
pub fn draw(picture: &Picture) -> Result<()> {
    terminal::show(picture).map(drop).map_err(|source| Error::Io { action: "write", path: "stdout".into(), source })
}

/// Says something on stderr that was asked for, or that must not be missed.
pub fn tell(message: impl Display) {
    tell_lines(escape(message));
}

/// Like [`tell`], for a table or a report. A name in it must be [escaped](escape) already.
pub fn tell_lines(message: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{}", escape_lines(message));
}

pub fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// The part of stderr that `-q` silences.
#[derive(Clone, Copy, clap::Args)]
pub struct Console {
    /// No progress bar and no notes; warnings stay
    #[arg(short, long)]
    pub quiet: bool,
}

impl Console {
    pub fn note(self, message: impl Display) {
        if !self.quiet {
            tell(message);
        }
    }
}
