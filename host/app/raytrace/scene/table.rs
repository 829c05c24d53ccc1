//! A TOML table's values as numbers, vectors and names, with errors that give the line.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use warplab_exercises::raytrace::MAX_MAGNITUDE;
use warplab_exercises::{Error, Result};

use crate::files::text::quote;

/// The tracer's limit, with room for the digits that f32 rounds away.
const MAX_NUMBER: f64 = MAX_MAGNITUDE as f64 * (1.0 + 1e-8);
pub const ANY: RangeInclusive<f64> = -MAX_NUMBER..=MAX_NUMBER;
pub const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=MAX_NUMBER;

/// A scene's text, and the file that it came from.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub file: &'a Path,
    pub text: &'a str,
}

impl Document<'_> {
    /// The line that holds byte `offset`, from 1.
    pub fn line(self, offset: usize) -> usize {
        let before = &self.text.as_bytes()[..offset.min(self.text.len().saturating_sub(1))];
        1 + memchr::memchr_iter(b'\n', before).count()
    }

    pub fn error(self, offset: usize, cause: impl Display) -> Error {
        let line = self.line(offset);
        Error::Input { place: format!("{}:{line}", self.file.display()), cause: cause.to_string() }
    }
}

/// A table whose keys are all known.
pub struct Table<'a> {
    document: Document<'a>,
    /// What errors call it: `a sphere`.
    what: &'static str,
    offset: usize,
    entries: &'a DeTable<'a>,
}

/// A key and its value.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    document: Document<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Table<'a> {
    pub fn root(document: Document<'a>, entries: &'a DeTable<'a>, keys: &[&str]) -> Result<Self> {
        Self { document, what: "a scene", offset: 0, entries }.with_keys(keys)
    }

    fn with_keys(self, keys: &[&str]) -> Result<Self> {
        let unknown = self.entries.keys().filter(|key| !keys.contains(&&**key.get_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(self) };
        let advice = match &**key.get_ref() {
            "background" | "ambient" => "put it at the top of the file, above every [table]".into(),
            key => suggest(key, keys),
        };
        let cause = format!("{} has no key {}; {advice}", self.what, quote(key.get_ref()));
        Err(self.document.error(key.span().start, cause))
    }

    pub fn error(&self, cause: impl Display) -> Error {
        self.document.error(self.offset, cause)
    }

    pub fn get(&self, key: &'a str) -> Option<Value<'a>> {
        self.entries.get(key).map(|value| Value { document: self.document, key, value })
    }

    pub fn need(&self, key: &'a str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.error(format!("{} needs `{key} = …`", self.what)))
    }

    /// What `read` makes of the value at `key`, or else `default`.
    pub fn or<T>(&self, key: &'a str, default: T, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<T> {
        self.get(key).map_or(Ok(default), read)
    }

    /// The tables `[[key]]`, of which there may be `most`. One `[key]` counts as a list of one.
    pub fn list(&self, key: &'a str, what: &'static str, most: usize, keys: &[&str]) -> Result<Vec<Self>> {
        let Some(list) = self.get(key) else { return Ok(Vec::new()) };
        let values = list.value.get_ref().as_array().map_or(std::slice::from_ref(list.value), |array| &array[..]);
        if let Some(value) = values.get(most) {
            return Err(Value { value, ..list }.error(format!("this {key} is one too many; a scene may have {most}")));
        }
        values.iter().map(|value| Value { value, ..list }.table(what, keys)).collect()
    }
}

impl<'a> Value<'a> {
    pub fn error(self, cause: impl Display) -> Error {
        self.document.error(self.value.span().start, cause)
    }

    fn expected(self, what: &str) -> Error {
        let found = self.value.get_ref().type_str();
        self.error(format!("{} must be {what}, not this {found}", quote(self.key)))
    }

    pub fn table(self, what: &'static str, keys: &[&str]) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.expected(&format!("a table, for {what}")))?;
        Table { document: self.document, what, offset: self.value.span().start, entries }.with_keys(keys)
    }

    /// The tables `[key.NAME]`, in the order of the file.
    pub fn members(self) -> Result<Vec<Self>> {
        let is_table = |value: &Spanned<DeValue>| value.get_ref().is_table();
        let entries = self.value.get_ref().as_table().filter(|entries| entries.values().all(is_table));
        let entries =
            entries.ok_or_else(|| self.error(format!("each {0} needs a name: write [{0}.NAME]", self.key)))?;
        let mut members: Vec<_> =
            entries.iter().map(|(key, value)| Self { key: key.get_ref(), value, ..self }).collect();
        members.sort_by_key(|member| member.value.span().start);
        Ok(members)
    }

    pub fn text(self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("a name in quotes"))
    }

    pub fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub fn number(self, range: RangeInclusive<f64>) -> Result<f64> {
        let (text, number) = match self.value.get_ref() {
            DeValue::Float(float) => (float.as_str(), float.as_str().parse().ok()),
            DeValue::Integer(whole) => {
                (whole.as_str(), i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|whole| whole as f64))
            }
            _ => return Err(self.expected("a number")),
        };
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            let [low, high] = [range.start(), range.end()]
                .map(|end| if end.abs() < 1e3 { end.to_string() } else { format!("{end:.0e}") });
            self.error(format!("{} = {text:.40} is out of range; use a finite number in [{low}, {high}]", self.key))
        })
    }

    pub fn triple(self, range: RangeInclusive<f64>) -> Result<[f64; 3]> {
        let list = self.value.get_ref().as_array().ok_or_else(|| self.expected("three numbers such as [1, 0.5, 0]"))?;
        let [x, y, z] = &list[..] else {
            return Err(self.error(format!("{} needs 3 numbers, but has {}", self.key, list.len())));
        };
        let number = |value| Self { value, ..self }.number(range.clone());
        Ok([number(x)?, number(y)?, number(z)?])
    }
}

/// Advice for a `name` that is not among the `known`: the one that was meant, or a list.
pub fn suggest(name: &str, known: &[&str]) -> String {
    const LISTED: usize = 10;
    // Comparing takes the product of the lengths.
    let start = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
    let name = start(name);
    let nearest = known.iter().map(|known| (strsim::osa_distance(&name, &start(known)), known)).min();
    match nearest {
        Some((edits, meant)) if edits <= name.chars().count().div_ceil(3) => format!("did you mean {}?", quote(meant)),
        _ => {
            let list: Vec<_> = known.iter().take(LISTED).map(|known| quote(known)).collect();
            format!("use one of {}{}", list.join(", "), if known.len() > LISTED { ", …" } else { "" })
        }
    }
}
