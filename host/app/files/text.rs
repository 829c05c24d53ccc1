//! The one reader of text inputs. It hides encodings and line endings, and keeps line numbers.
//!
//! Lines are read as they arrive, so a wrong input fails at its first wrong line, however long it is.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use warplab_exercises::engine::memory;
use warplab_exercises::{Error, Result};

use super::Source;

/// The longest line, in bytes. It leaves room for a coordinate of millions of digits.
const MAX_LINE: usize = 16 << 20;

/// Files that get mistaken for text, by their first bytes.
const NOT_TEXT: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "a ZIP archive, such as .xlsx, .ods or .npz; export it as CSV or unpack it"),
    (b"\xD0\xCF\x11\xE0", "an Office document; export it as CSV"),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"\x1F\x8B", "compressed with gzip; unpack it"),
    (b"\x89PNG", "a PNG picture, not text"),
    (b"\xFF\xD8\xFF", "a JPEG picture, not text"),
];

/// One line of a text, without its ending.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// The line's number, from 1.
    pub number: u64,
    /// What it says.
    pub text: &'a str,
    file: &'a Path,
}

impl Line<'_> {
    /// An error at this line.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::Input { place: format!("{}:{}", self.file.display(), self.number), cause: cause.to_string() }
    }
}

/// Reads UTF-8, or UTF-16 by its byte-order mark, with lines that end in LF, CRLF, CR or the end of the input.
pub struct Reader {
    input: BufReader<DecodeReaderBytes<Source, Vec<u8>>>,
    file: PathBuf,
    after_return: bool,
    number: u64,
    bytes: Vec<u8>,
    text: String,
}

impl Reader {
    /// Starts on `source`, unless it is a well-known kind of file that is not text.
    pub fn new(source: Source) -> Result<Self> {
        if let Some((_, kind)) = NOT_TEXT.iter().find(|(magic, _)| source.head().starts_with(magic)) {
            return Err(source.error(format!("this file is {kind}")));
        }
        let file = source.name().into();
        let input = BufReader::with_capacity(64 << 10, DecodeReaderBytes::new(source));
        Ok(Self { input, file, after_return: false, number: 0, bytes: Vec::new(), text: String::new() })
    }

    /// The next line that says something: trimmed, and without its `#` comment.
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        self.next_line_sparing(|_| false)
    }

    /// Like `next_line`, but a line that `verbatim` picks is only trimmed: it may hold a name with a `#` in it.
    pub(crate) fn next_line_sparing(&mut self, verbatim: impl Fn(&str) -> bool) -> Result<Option<Line<'_>>> {
        while self.advance()? {
            if !verbatim(self.text.trim_start()) {
                self.text.truncate(comment_start(&self.text));
            }
            if !self.text.trim().is_empty() {
                return Ok(Some(Line { text: self.text.trim(), ..self.line() }));
            }
        }
        Ok(None)
    }

    /// All remaining lines as they stand, each ended by LF, for a format that has its own parser.
    pub fn into_string(mut self) -> Result<String> {
        let mut all = String::new();
        while self.advance()? {
            if all.len() + self.text.len() >= all.capacity() {
                memory::ensure(2 * (all.len() + self.text.len()) as u128, "the text")?;
            }
            all.extend([&self.text, "\n"]);
        }
        Ok(all)
    }

    /// An error about the text as a whole.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::Input { place: self.file.display().to_string(), cause: cause.to_string() }
    }

    fn line(&self) -> Line<'_> {
        Line { number: self.number, text: &self.text, file: &self.file }
    }

    /// Puts the next line into `self.text`. False at the end.
    fn advance(&mut self) -> Result<bool> {
        if !self.fetch().map_err(|source| Error::Io { action: "read", path: self.file.clone(), source })? {
            return Ok(false);
        }
        self.number += 1;
        // Files that were joined keep their byte-order marks, and DOS tools end a file with Ctrl-Z.
        let bytes = self.bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&self.bytes);
        let bytes = bytes.strip_suffix(b"\x1A").unwrap_or(bytes);
        if let Some(byte) = bytes.iter().find(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)) {
            let cause = format!("this is binary data (it holds the byte {byte:#04x}); if it is text, save it as UTF-8");
            return Err(self.line().error(cause));
        }
        if self.bytes.len() > MAX_LINE {
            return Err(self.line().error(format!("the line is longer than {} MiB; is this text?", MAX_LINE >> 20)));
        }
        // A stray byte is spelled out as `\xe9`. U+FFFD in its place would make different names of materials equal.
        self.text.clear();
        for chunk in bytes.utf8_chunks() {
            self.text.push_str(chunk.valid());
            self.text.extend(chunk.invalid().escape_ascii().map(char::from));
        }
        Ok(true)
    }

    /// Puts the next line into `self.bytes`, or enough of it to show that it is too long. False at the end.
    fn fetch(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        if self.after_return && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        while self.bytes.len() <= MAX_LINE && !self.input.fill_buf()?.is_empty() {
            let buffer = self.input.buffer();
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.bytes.extend_from_slice(&buffer[..end.unwrap_or(buffer.len())]);
            self.input.consume(end.map_or(buffer.len(), |end| end + 1));
            if end.is_some() {
                return Ok(true);
            }
        }
        Ok(!self.bytes.is_empty())
    }
}

/// A failed calculation's result must not pass for a comment: `#N/A` from a spreadsheet, `1.#INF` from C on Windows.
fn comment_start(text: &str) -> usize {
    const CELLS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];
    let is_result = |at: usize| {
        let starts_with = |words: &[&str]| words.iter().any(|word| text[at..].starts_with(word));
        starts_with(&CELLS) || (text[..at].ends_with("1.") && starts_with(&["#IN", "#QNAN", "#SNAN"]))
    };
    memchr::memchr_iter(b'#', text.as_bytes()).find(|&at| !is_result(at)).unwrap_or(text.len())
}

/// A user's text made fit for a message: in quotes, cut short, with control characters escaped.
pub fn quote(text: &str) -> String {
    let mut characters = text.chars();
    let start: String = characters.by_ref().take(40).collect();
    let rest = if characters.next().is_some() { "…" } else { "" };
    format!("{:?}", start + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(source: Result<Source>) -> Result<Vec<String>> {
        let mut reader = Reader::new(source?)?;
        let mut lines = Vec::new();
        while let Some(line) = reader.next_line()? {
            lines.push(format!("{}:{}", line.number, line.text));
        }
        Ok(lines)
    }

    fn lines_of(bytes: impl Into<Vec<u8>>) -> Vec<String> {
        lines(Source::from_bytes("in", bytes)).unwrap()
    }

    #[test]
    fn every_encoding_and_line_ending_gives_the_same_numbered_lines() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = "a b\n\n# 熱 🔥\n\t é # note".replace('\n', ending);
            let marked = format!("\u{FEFF}{text}");
            let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
            for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into(), text.into()] {
                assert_eq!(lines_of(bytes), ["1:a b", "4:é"]);
            }
        }
    }

    #[test]
    fn stray_bytes_stop_nothing_and_stay_distinct() {
        assert_eq!(lines_of(b"20\xB0C # caf\xE9\n20\xB1C\n\x1A"), [r"1:20\xb0C", r"2:20\xb1C"]);
    }

    #[test]
    fn a_crlf_split_between_two_reads_is_one_ending() {
        assert_eq!(lines_of(format!("{}\r\nb", " ".repeat(511))), ["2:b"]);
    }

    #[test]
    fn an_endless_line_is_an_error() {
        let error = |byte| lines(Source::new("in", io::repeat(byte), None)).unwrap_err().to_string();
        assert!(error(0).starts_with("in:1: this is binary data (it holds the byte 0x00)"));
        assert!(error(b'1').starts_with("in:1: the line is longer than 16 MiB"));
    }

    #[test]
    fn utf16_without_its_mark_is_refused_with_the_fix() {
        assert!(lines(Source::from_bytes("in", b"a\0b\0")).unwrap_err().to_string().ends_with("save it as UTF-8"));
    }

    #[test]
    fn a_workbook_is_named_as_such() {
        assert!(lines(Source::from_bytes("in", b"PK\x03\x04")).unwrap_err().to_string().contains(".xlsx"));
    }

    #[test]
    fn the_whole_text_keeps_comments_and_blank_lines() {
        let reader = Reader::new(Source::from_bytes("in", "\u{FEFF}a = '#1'\r\n\r\nb").unwrap()).unwrap();
        assert_eq!(reader.into_string().unwrap(), "a = '#1'\n\nb\n");
    }

    #[test]
    fn quoted_text_is_short_and_cannot_steer_a_terminal() {
        assert_eq!(quote("\x1B[2J"), r#""\u{1b}[2J""#);
        assert_eq!(quote(&"é".repeat(99)), format!("\"{}…\"", "é".repeat(40)));
    }
}
