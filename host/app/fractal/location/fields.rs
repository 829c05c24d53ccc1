//! A location's text as a flat list of keys and values, whichever syntax it has.

use std::fmt::Display;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use warplab_exercises::fractal::Decimal;
use warplab_exercises::{Error, Result};

use crate::files::Source;
use crate::files::text::{Reader, quote};

pub const ADVICE: &str = "give a .kfr with `Re:`, `Im:` and `Zoom:`, an .f3.toml, or a PNG that warplab rendered";
/// No key that we look for is longer.
const MAX_KEY: usize = 40;

pub struct Fields {
    file: String,
    entries: Vec<Entry>,
}

struct Entry {
    key: String,
    text: String,
    line: u64,
}

/// A key, its value and its place.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    file: &'a str,
    entry: &'a Entry,
}

impl Fields {
    /// Reads the lines of the form `Key: value`.
    pub fn from_lines(source: Source) -> Result<Self> {
        let (file, mut entries) = (source.name().display().to_string(), Vec::<Entry>::new());
        let mut reader = Reader::new(source)?;
        while let Some(line) = reader.next_line()? {
            let is_digits = line.text.starts_with(|it: char| it.is_ascii_digit() || "eE+-.".contains(it))
                && line.text.contains(|it: char| it.is_ascii_digit())
                && line.text.chars().all(|it| it.is_ascii_digit() || it.is_whitespace() || "eE+-.".contains(it));
            if let Some((key, text)) = line.text.split_once(':') {
                let text = text.trim().trim_matches(['"', '\'']).into();
                entries.push(Entry { key: key.trim().into(), text, line: line.number });
            } else if let Some(last) = entries.last_mut().filter(|_| is_digits) {
                // Mail and forums wrap long numbers.
                last.text.push_str(line.text);
            }
        }
        Ok(Self { file, entries })
    }

    /// Reads TOML. A key is the path to a value, such as `location.real` or `size.0`. The tables of a list share theirs.
    pub fn from_toml(source: Source) -> Result<Self> {
        let mut fields = Self { file: source.name().display().to_string(), entries: Vec::new() };
        let text = Reader::new(source)?.into_string()?;
        let ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line = |offset: usize| 1 + ends.partition_point(|&end| end < offset.min(text.len() - 1)) as u64;
        let table = DeTable::parse(&text).map_err(|error| Error::Input {
            place: format!("{}:{}", fields.file, line(error.span().map_or(0, |span| span.start))),
            cause: match text.contains("location") || text.contains("radius") {
                true => format!("this is not valid TOML: {}", error.message()),
                false => format!("this is no location; {ADVICE}"),
            },
        })?;
        table.get_ref().iter().for_each(|(key, value)| fields.add(key.get_ref(), value, &line));
        Ok(fields)
    }

    fn add(&mut self, key: &str, value: &Spanned<DeValue>, line: &dyn Fn(usize) -> u64) {
        let text = match value.get_ref() {
            _ if key.len() > MAX_KEY => return,
            DeValue::Table(table) => {
                return table
                    .iter()
                    .for_each(|(name, value)| self.add(&format!("{key}.{}", name.get_ref()), value, line));
            }
            DeValue::Array(list) => {
                return list.iter().enumerate().for_each(|(index, value)| match value.get_ref().is_table() {
                    true => self.add(key, value, line),
                    false => self.add(&format!("{key}.{index}"), value, line),
                });
            }
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(date) => date.to_string(),
        };
        self.entries.push(Entry { key: key.into(), text, line: line(value.span().start) });
    }

    /// Each value of `key`, in any letter case.
    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = Field<'a>> {
        let entries = self.entries.iter().filter(move |entry| entry.key.eq_ignore_ascii_case(key));
        entries.map(|entry| Field { file: &self.file, entry })
    }

    pub fn has(&self, key: &str) -> bool {
        self.all(key).next().is_some()
    }

    /// The one value of `key`.
    pub fn get<'a>(&'a self, key: &'a str) -> Result<Option<Field<'a>>> {
        let mut all = self.all(key);
        let Some(first) = all.next() else { return Ok(None) };
        match all.find(|other| other.text() != first.text()) {
            Some(other) => {
                Err(other.error(format!("differs from line {}; keep one location in a file", first.entry.line)))
            }
            None => Ok(Some(first)),
        }
    }

    pub fn need<'a>(&'a self, key: &'a str) -> Result<Field<'a>> {
        let missing =
            || Error::Input { place: self.file.clone(), cause: format!("`{key}` is missing; is this the whole file?") };
        self.get(key)?.ok_or_else(missing)
    }

    /// What `read` makes of the value of `key`, or else `default`.
    pub fn or<'a, T>(&'a self, key: &'a str, default: T, read: impl FnOnce(Field<'a>) -> Result<T>) -> Result<T> {
        self.get(key)?.map_or(Ok(default), read)
    }
}

impl<'a> Field<'a> {
    pub fn text(self) -> &'a str {
        &self.entry.text
    }

    /// An error or a warning that starts with the place, the key and the value.
    pub fn error(self, cause: impl Display) -> Error {
        let Entry { key, text, line } = self.entry;
        Error::Input { place: format!("{}:{line}", self.file), cause: format!("{key} {} {cause}", quote(text)) }
    }

    /// The number at its full length. It may have spaces in it, and a decimal comma where that cannot mean thousands.
    pub fn decimal(self) -> Result<Decimal> {
        let mut text: String = self.text().split_whitespace().collect();
        if let Some((whole, rest)) = text.split_once(',') {
            if rest.bytes().take_while(u8::is_ascii_digit).count() == 3
                && whole.contains(|it| ('1'..='9').contains(&it))
            {
                return Err(self.error("has a comma that may mean thousands or decimals; drop it, or write a point"));
            }
            text = format!("{whole}.{rest}");
        }
        let most = Decimal::MAX_DIGITS;
        text.parse().map_err(|_| self.error(format!("is not a number like -0.75 or 2.5e30, of under {most} digits")))
    }

    pub fn number(self) -> Result<f64> {
        Ok(self.decimal()?.to_f64())
    }

    /// A whole number from 1 to `most`.
    pub fn count(self, most: u32) -> Result<u32> {
        // Nobody means 12 by 12.000.
        let is_grouped = self.text().split_once('.').is_some_and(|(_, rest)| rest == "000");
        match self.number()? {
            number if number.fract() == 0.0 && (1.0..=most.into()).contains(&number) && !is_grouped => {
                Ok(number as u32)
            }
            _ => Err(self.error(format!("must be a whole number from 1 to {most}, in plain digits"))),
        }
    }

    pub fn flag(self) -> Result<bool> {
        match self.text().to_ascii_lowercase().as_str() {
            "1" | "true" => Ok(true),
            "0" | "false" => Ok(false),
            _ => Err(self.error("must be true or false, or 1 or 0")),
        }
    }
}
