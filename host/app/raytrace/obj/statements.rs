//! The syntax that OBJ and MTL share: a keyword and its words, on a line that a backslash may continue.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use warplab_exercises::{Error, Result};

use crate::files::Source;
use crate::files::text::{Reader, quote};

/// The longest statement with its continuations, in bytes.
const MAX_STATEMENT: usize = 16 << 20;
/// Products of four numbers this large are still finite.
const MAX_NUMBER: f64 = 1e38;
/// Names such as `Material #25` follow these.
const NAMING: [&str; 3] = ["usemtl", "newmtl", "mtllib"];

pub struct Statements {
    reader: Reader,
    file: PathBuf,
    text: String,
}

pub struct Statement<'a> {
    /// In lower case.
    pub keyword: &'a str,
    pub rest: &'a str,
    pub line: u64,
    file: &'a Path,
}

impl Statements {
    pub fn new(source: Source) -> Result<Self> {
        Ok(Self { file: source.name().into(), reader: Reader::new(source)?, text: String::new() })
    }

    pub fn read(&mut self) -> Result<Option<Statement<'_>>> {
        let names =
            |text: &str| text.get(..6).is_some_and(|start| NAMING.iter().any(|n| n.eq_ignore_ascii_case(start)));
        let mut first = None;
        self.text.clear();
        while let Some(line) = self.reader.next_line_sparing(names)? {
            first.get_or_insert(line.number);
            let Some(start) = line.text.strip_suffix('\\') else {
                self.text.push_str(line.text);
                break;
            };
            self.text.extend([start, " "]);
            if self.text.len() > MAX_STATEMENT {
                return Err(line.error(format!("the continued line is longer than {} MiB", MAX_STATEMENT >> 20)));
            }
        }
        let end = self.text.find(char::is_whitespace).unwrap_or(self.text.len());
        let (keyword, rest) = self.text.split_at_mut(end);
        keyword.make_ascii_lowercase();
        let (keyword, rest) = (&*keyword, rest.trim());
        Ok(first.map(|line| Statement { keyword, rest, line, file: &self.file }))
    }
}

impl Statement<'_> {
    pub fn error(&self, cause: impl Display) -> Error {
        error_at(self.file, self.line, cause)
    }

    /// Reads its words into the start of `numbers`, and counts them. Those that find no room are counted too.
    pub fn numbers(&self, numbers: &mut [f64]) -> Result<usize> {
        let mut count = 0;
        for word in self.rest.split_whitespace() {
            // Some exporters write the decimal comma of their locale.
            let number = word.parse().or_else(|_| word.replace(',', ".").replace('−', "-").parse());
            let Some(number) = number.ok().filter(|number: &f64| number.abs() <= MAX_NUMBER) else {
                return Err(self.error(format!("{} is not a finite number of at most {MAX_NUMBER:e}", quote(word))));
            };
            if let Some(place) = numbers.get_mut(count) {
                *place = number;
            }
            count += 1;
        }
        Ok(count)
    }
}

pub fn error_at(file: &Path, line: u64, cause: impl Display) -> Error {
    Error::Input { place: format!("{}:{line}", file.display()), cause: cause.to_string() }
}

/// A name without the comment that may follow it.
pub fn uncommented(name: &str) -> &str {
    name.split('#').next().unwrap_or(name).trim_end()
}
