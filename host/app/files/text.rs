//! The one reader of text inputs. It hides encodings and line endings, and keeps line numbers.
//!
//! Lines are read as they arrive, so a wrong input fails at its first wrong line, however long it is.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use warplab_exercises::engine::memory;
use warplab_exercises::{Error, Result};

use super::Source;

/// The longest line, in bytes. It leaves room for a coordinate of millions of digits.
const MAX_LINE: usize = 16 << 20;

/// Files that get mistaken for text, by their first bytes.
const NOT_TEXT: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "a ZIP archive, such as .xlsx, .ods or .npz; export it as CSV or unpack it"),
    (b"\xD0\xCF\x11\xE0", "an Office document; export it as CSV"),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"\x1F\x8B", "compressed with gzip; unpack it"),
    (b"\x89PNG", "a PNG picture, not text"),
    (b"\xFF\xD8\xFF", "a JPEG picture, not text"),
    (b"\xFF\xFE\0\0", "UTF-32 text; save it as UTF-8"),
    (b"\0\0\xFE\xFF", "UTF-32 text; save it as UTF-8"),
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

/// Reads UTF-8, UTF-16 or Latin-1, with lines that end in LF, CRLF, CR or the end of the input.
pub struct Reader {
    input: BufReader<Source>,
    /// How two bytes make a UTF-16 unit, if that is the encoding.
    utf16: Option<fn([u8; 2]) -> u16>,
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
        let utf16 = detect_utf16(source.head());
        let input = BufReader::with_capacity(64 << 10, source);
        Ok(Self { input, utf16, after_return: false, number: 0, bytes: Vec::new(), text: String::new() })
    }

    /// The next line that says something: trimmed, without its `#` comment, every kind of space a plain one.
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        self.next_line_sparing(|_| false)
    }

    /// Like `next_line`, but a line that `verbatim` picks is only trimmed: it may hold a name with a `#` in it.
    pub(crate) fn next_line_sparing(&mut self, verbatim: impl Fn(&str) -> bool) -> Result<Option<Line<'_>>> {
        while self.advance()? {
            if !verbatim(self.text.trim_start()) {
                self.text.truncate(comment_start(&self.text));
                if !self.text.is_ascii() {
                    self.text = self.text.chars().filter_map(plain).collect();
                }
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

    /// Like `into_string`, less the code fences and odd spaces that come along with TOML pasted from a web page.
    /// Between quotes a space stays as it is, since it may be part of a file's name.
    pub(crate) fn into_toml(self) -> Result<String> {
        let plain = |part: &str| part.replace(char::is_whitespace, " ");
        let mut toml = String::new();
        for line in self.into_string()?.lines().map(|line| if line.starts_with("```") { "" } else { line }) {
            let (start, end) = (line.find(['"', '\'']).unwrap_or(0), line.rfind(['"', '\'']).unwrap_or(0));
            toml.extend([&plain(&line[..start]), &line[start..end], &plain(&line[end..]), "\n"]);
        }
        Ok(toml)
    }

    /// An error about the text as a whole.
    pub fn error(&self, cause: impl Display) -> Error {
        self.input.get_ref().error(cause)
    }

    fn line(&self) -> Line<'_> {
        Line { number: self.number, text: &self.text, file: self.input.get_ref().name() }
    }

    /// Decodes the next line into `self.text`. False at the end.
    fn advance(&mut self) -> Result<bool> {
        let ending = loop {
            self.bytes.clear();
            let ending = match self.utf16 {
                Some(unit) => self.fetch_utf16(unit),
                None => self.fetch_bytes(),
            };
            let ending = ending.map_err(|error| {
                self.input.get_ref().cut_off_or_io_error(error, "the text is cut off inside a character")
            })?;
            let after_return = std::mem::replace(&mut self.after_return, ending == Some(b'\r'));
            if !(after_return && ending == Some(b'\n') && self.bytes.is_empty()) {
                break ending;
            }
        };
        if ending.is_none() && self.bytes.is_empty() {
            return Ok(false);
        }
        self.number += 1;
        // DOS tools end a file with Ctrl-Z.
        let bytes = self.bytes.strip_suffix(b"\x1A").unwrap_or(&self.bytes);
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        if let Some(byte) = bytes.iter().find(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)) {
            return Err(self.line().error(format!("this is binary data, not text (it holds the byte {byte:#04x})")));
        }
        if self.bytes.len() > MAX_LINE {
            return Err(self.line().error(format!("the line is longer than {} MiB; is this text?", MAX_LINE >> 20)));
        }
        self.text.clear();
        for chunk in bytes.utf8_chunks() {
            self.text.push_str(chunk.valid());
            self.text.extend(chunk.invalid().iter().map(|&latin_1| char::from(latin_1)));
        }
        Ok(true)
    }

    /// Moves bytes to `self.bytes` up to a CR or LF, and returns that.
    fn fetch_bytes(&mut self) -> io::Result<Option<u8>> {
        while self.bytes.len() <= MAX_LINE {
            let buffer = match self.input.fill_buf() {
                Ok([]) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other?,
            };
            let length = memchr::memchr2(b'\n', b'\r', buffer).unwrap_or(buffer.len());
            let ending = buffer.get(length).copied();
            self.bytes.extend_from_slice(&buffer[..length]);
            self.input.consume(length + usize::from(ending.is_some()));
            if ending.is_some() {
                return Ok(ending);
            }
        }
        Ok(None)
    }

    /// Like `fetch_bytes`, turning UTF-16 into UTF-8 on the way.
    fn fetch_utf16(&mut self, unit: fn([u8; 2]) -> u16) -> io::Result<Option<u8>> {
        let mut units = Vec::new();
        let mut ending = None;
        while ending.is_none() && units.len() <= MAX_LINE {
            let mut pair = [0; 2];
            match self.input.read_exact(&mut pair[..1]) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
                other => other?,
            }
            self.input.read_exact(&mut pair[1..])?;
            match unit(pair) {
                end @ (0x0A | 0x0D) => ending = Some(end as u8),
                other => units.push(other),
            }
        }
        self.bytes = String::from_utf16_lossy(&units).into_bytes();
        Ok(ending)
    }
}

/// Without a byte-order mark, UTF-16 shows in the zero halves of its ASCII characters.
fn detect_utf16(head: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    let zeros = |half| head.iter().skip(half).step_by(2).filter(|&&byte| byte == 0).count();
    let mostly_in = |half: usize| zeros(half) > (4 * zeros(1 - half)).max(head.len() / 16).max(1);
    match head {
        [0xFF, 0xFE, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] => Some(u16::from_be_bytes),
        _ if mostly_in(1) => Some(u16::from_le_bytes),
        _ if mostly_in(0) => Some(u16::from_be_bytes),
        _ => None,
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

/// Drops the invisible characters that come along with pasted text, and makes spaces and full-width forms plain.
fn plain(character: char) -> Option<char> {
    match character {
        '\u{FEFF}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' => None,
        '！'..='～' => char::from_u32(u32::from(character) - u32::from('！') + u32::from('!')),
        _ if character.is_whitespace() => Some(' '),
        _ => Some(character),
    }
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
            for mark in ["", "\u{FEFF}"] {
                let text = format!("{mark}a\u{A0}b\n\n# 熱 🔥\n\t é # note").replace('\n', ending);
                let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
                for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), text.clone().into_bytes()] {
                    assert_eq!(lines_of(bytes), ["1:a b", "4:é"]);
                }
            }
        }
    }

    #[test]
    fn bytes_that_are_not_utf8_are_latin_1() {
        assert_eq!(lines_of(b"20\xB0\xA0C # caf\xE9\n\x1A"), ["1:20° C"]);
    }

    #[test]
    fn a_crlf_split_between_two_reads_is_one_ending() {
        assert_eq!(lines_of(format!("{}\r\nb", " ".repeat(511))), ["2:b"]);
    }

    #[test]
    fn an_endless_line_is_an_error() {
        let error = |byte| lines(Source::new("in", io::repeat(byte), None)).unwrap_err().to_string();
        assert_eq!(error(0), "in:1: this is binary data, not text (it holds the byte 0x00)");
        assert!(error(b'1').starts_with("in:1: the line is longer than 16 MiB"));
    }

    #[test]
    fn half_a_utf16_character_is_a_fault_of_the_input() {
        let error = lines(Source::from_bytes("in", b"\xFF\xFEa\0b")).unwrap_err();
        assert!(matches!(error, Error::Input { .. }), "{error:?}");
        assert_eq!(error.to_string(), "in: the text is cut off inside a character");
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
