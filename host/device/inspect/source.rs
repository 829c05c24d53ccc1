//! The source files that PTX refers to: their lines, and what they say of each kernel.

use std::collections::HashMap;
use std::fs;
use std::path::{self, Path};

/// A larger file is no source, and is not read.
const MAX_BYTES: u64 = 4 << 20;
/// Files past this many are not read.
const MAX_FILES: usize = 256;

#[derive(Default)]
pub struct Sources {
    lines: HashMap<String, Vec<String>>,
    /// The first sentence of each `#[kernel]` function's doc comment.
    summaries: HashMap<String, String>,
}

impl Sources {
    pub fn new<'a>(files: impl Iterator<Item = (&'a str, impl AsRef<str>)>) -> Self {
        let mut sources = Self::default();
        for (name, text) in files {
            sources.summaries.extend(summaries(text.as_ref()));
            let printable = |line: &str| line.trim().replace(char::is_control, " ");
            sources.lines.insert(name.into(), text.as_ref().lines().map(printable).collect());
        }
        sources
    }

    pub fn read<'a>(names: impl Iterator<Item = &'a str>, ptx_file: &Path) -> Self {
        let ptx_file = path::absolute(ptx_file).unwrap_or_default();
        let read = |name: &'a str| {
            let mut paths = [Path::new("")].into_iter().chain(ptx_file.ancestors()).map(|folder| folder.join(name));
            let fits = |file: fs::Metadata| file.is_file() && (1..=MAX_BYTES).contains(&file.len());
            let bytes = fs::read(paths.find(|path| path.metadata().is_ok_and(fits))?).ok()?;
            Some((name, String::from_utf8_lossy(&bytes).into_owned()))
        };
        Self::new(names.take(MAX_FILES).filter_map(read))
    }

    /// A comment that names a line of `file`, and quotes it if the file is at hand.
    pub fn comment(&self, file: &str, line: u32) -> String {
        format!("// {}  {}", short_place(file, line), self.line(file, line).unwrap_or("")).trim_end().to_owned()
    }

    pub fn line(&self, file: &str, line: u32) -> Option<&str> {
        Some(self.lines.get(file)?.get((line as usize).checked_sub(1)?)?)
    }

    pub fn has(&self, file: &str) -> bool {
        self.lines.contains_key(file)
    }

    /// The summary of the function that `kernel` is, or is an instance of: `blur` for `blur_f32`.
    pub fn summary(&self, kernel: &str) -> Option<&str> {
        let functions = kernel.rmatch_indices('_').map(|(at, _)| &kernel[..at]);
        [kernel].into_iter().chain(functions.take(16)).find_map(|name| self.summaries.get(name)).map(String::as_str)
    }
}

/// `tuned.rs:12`.
pub fn short_place(file: &str, line: u32) -> String {
    format!("{}:{line}", file.rsplit(['/', '\\']).next().unwrap_or(file))
}

fn summaries(source: &str) -> Vec<(String, String)> {
    let (mut found, mut doc, mut is_kernel) = (Vec::new(), Vec::new(), false);
    for line in source.lines().map(str::trim) {
        if let Some(text) = line.strip_prefix("///") {
            doc.push(text.trim());
        } else if line.starts_with("#[") {
            is_kernel |= line.contains("kernel");
        } else if let Some((_, signature)) = line.split_once("fn ").filter(|_| is_kernel) {
            let name = signature.split(['<', '(']).next().unwrap_or(signature);
            let paragraph = doc.split(|line| line.is_empty()).next().unwrap_or_default().join(" ");
            let sentence = paragraph.split_inclusive(". ").next().unwrap_or("").trim_end();
            found.push((name.into(), sentence.replace("[`", "`").replace("`]", "`")));
            (doc, is_kernel) = (Vec::new(), false);
        } else if !is_kernel && !line.starts_with("//") {
            doc.clear();
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instance_gets_the_first_sentence_of_its_own_function() {
        let source = "/// No kernel.\nfn blur_f32() {}\n/// Blurs by 0.5\n/// of [`R`]. More.\n#[kernel(\n  instances(<f32>)\n)]\n\
                      pub fn blur<T>() {}\n/// Rows\n///\n/// More.\n#[kernel]\nfn blur_rows() {}";
        let sources = Sources::new([("a.rs", source)].into_iter());
        let found = ["blur_f32", "blur_rows", "blurred"].map(|kernel| sources.summary(kernel));
        assert_eq!(found, [Some("Blurs by 0.5 of `R`."), Some("Rows"), None]);
    }
}
