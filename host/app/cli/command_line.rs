//! The command line that makes a picture of the gallery or of the playground.

use std::fmt::{self, Display};
use std::path::Path;

/// Words for a POSIX shell.
pub struct CommandLine {
    pub exercise: &'static str,
    words: Vec<String>,
    /// The file that it reads.
    pub input: Option<String>,
    output: Option<String>,
}

impl CommandLine {
    pub fn new(exercise: &'static str) -> Self {
        Self { exercise, words: vec!["warplab".into(), exercise.into()], input: None, output: None }
    }

    pub fn word(mut self, word: impl Display) -> Self {
        self.words.push(quote(&word.to_string()));
        self
    }

    pub fn option(self, flag: &str, value: impl Display) -> Self {
        self.word(flag).word(value)
    }

    pub fn maybe(self, flag: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |command, value| command.option(flag, value))
    }

    /// The option, unless its value is the `usual` one.
    pub fn unless<T: Display + PartialEq>(self, flag: &str, value: T, usual: T) -> Self {
        self.maybe(flag, (value != usual).then_some(value))
    }

    pub fn flag(self, flag: &str, is_set: bool) -> Self {
        if is_set { self.word(flag) } else { self }
    }

    /// `--flag=path`, which holds even a path that starts with a dash.
    pub fn path(mut self, flag: &str, path: Option<&Path>) -> Self {
        self.words.extend(path.map(|path| format!("{flag}={}", quote(&path.to_string_lossy()))));
        self
    }

    /// Reads the file called `name` in the current folder, or else the example.
    pub fn reading(mut self, name: Option<&str>) -> Self {
        self.input = name.map(str::to_owned);
        self.word(name.map_or_else(|| "--example".into(), operand))
    }

    pub fn writing(self, name: String) -> Self {
        Self { output: Some(name), ..self }
    }

    /// A name for the result, which is never the input's.
    pub fn output(&self) -> String {
        let usual = self.output.clone().unwrap_or_else(|| format!("{}.png", self.exercise));
        let is_taken = self.input.as_ref().is_some_and(|input| input.eq_ignore_ascii_case(&usual));
        if is_taken { format!("{}-result.png", self.exercise) } else { usual }
    }

    pub fn with_output(&self) -> String {
        format!("{self} -o {}", quote(&operand(&self.output())))
    }
}

impl Display for CommandLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.words.join(" "))
    }
}

/// A file's name that cannot be taken for an option.
fn operand(name: &str) -> String {
    if name.starts_with('-') { format!("./{name}") } else { name.into() }
}

/// fish, unlike the others, reads a backslash inside single quotes.
fn quote(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.,/:+".contains(letter);
    if word.chars().all(is_plain) {
        return word.into();
    }
    let escape = |letter: char| if "'\\".contains(letter) { format!("'\\{letter}'") } else { letter.into() };
    format!("'{}'", word.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_stays_one_word_and_is_never_an_option_or_the_output() {
        let line = |name| CommandLine::new("heat").reading(Some(name)).with_output();
        assert_eq!(line("it's $HOME"), r"warplab heat 'it'\''s $HOME' -o heat.png");
        assert_eq!(line("--check"), "warplab heat ./--check -o heat.png");
        assert_eq!(line("Heat.PNG"), "warplab heat Heat.PNG -o heat-result.png");
    }
}
