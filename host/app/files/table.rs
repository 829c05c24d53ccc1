//! Fields and numbers, as people and spreadsheets write them.

use warplab_exercises::{Error, Result};

use super::text::{Line, quote};

/// The first few fields of a line, and how many it has. Empty cells do not count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fields<'a> {
    first: [&'a str; 4],
    count: usize,
}

impl<'a> Fields<'a> {
    /// Splits at the line's own separator: semicolons or bars, or else spaces, or else commas.
    ///
    /// Where another separator is in use, a comma before a digit stays in its number.
    pub fn split(text: &'a str) -> Self {
        let (mut semicolons, mut spaces, mut commas) = (false, false, false);
        let (mut quoted, mut previous) = (false, ',');
        let follows_space = |at: usize| text[..at].ends_with(char::is_whitespace);
        for (at, c) in text.char_indices() {
            quoted ^= c == '"';
            let opens_quote = quoted && c == '"';
            if (!quoted || opens_quote) && !c.is_whitespace() {
                semicolons |= matches!(c, ';' | '|');
                let after_gap = previous != ',' && c != ',' && follows_space(at);
                // In `1,2,about 3` the space is part of a cell.
                spaces |= after_gap && !(commas && (previous.is_ascii_alphabetic() || c.is_ascii_alphabetic()));
                commas |= c == ',';
                previous = c;
            }
        }
        quoted = false;
        Self::split_where(text, |at, c| {
            quoted ^= c == '"';
            let in_number = || at > 0 && !follows_space(at) && text[at + 1..].starts_with(|c: char| c.is_ascii_digit());
            !quoted
                && match c {
                    ';' | '|' => true,
                    ',' => !((semicolons || spaces) && in_number()),
                    _ => !semicolons && spaces && c.is_whitespace(),
                }
        })
    }

    /// Splits at every separator, for a line that mixes them or is one quoted cell.
    pub fn split_anywhere(text: &'a str) -> Self {
        Self::split_where(text, |_, c| matches!(c, ',' | ';' | '|') || c.is_whitespace())
    }

    fn split_where(text: &'a str, mut separates: impl FnMut(usize, char) -> bool) -> Self {
        let mut fields = Self::default();
        let mut start = 0;
        for (at, c) in text.char_indices() {
            if separates(at, c) {
                fields.push(&text[start..at]);
                start = at + c.len_utf8();
            }
        }
        fields.push(&text[start..]);
        fields
    }

    fn push(&mut self, field: &'a str) {
        let field = field.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\''));
        if !field.is_empty() {
            if let Some(slot) = self.first.get_mut(self.count) {
                *slot = field;
            }
            self.count += 1;
        }
    }

    /// How many fields the line has.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Up to four fields.
    pub fn first(&self) -> &[&'a str] {
        &self.first[..self.count.min(self.first.len())]
    }
}

/// Reads the numbers of one file, and learns from them whether its decimal mark is a point or a comma.
///
/// `1,234` is taken for a decimal, but that stands only if other numbers prove the comma; `1.234` stands unless
/// they do. [`Notation::finish`] gives the verdict.
#[derive(Default)]
pub struct Notation {
    point_proven: bool,
    comma_proven: bool,
    unless_comma: Option<Error>,
    if_comma: Option<Error>,
}

impl Notation {
    /// The finite number in `field`. Errors call it `name`.
    pub fn number(&mut self, line: &Line, name: &str, field: &str) -> Result<f64> {
        let wrong = |cause: &str| line.error(format!("{name} = {} {cause}", quote(field)));
        let value = match field.parse::<f64>() {
            Ok(value) if could_be_thousands(field, '.') => {
                let doubt = "is ambiguous in a file with decimal commas; write numbers without thousands separators";
                self.if_comma.get_or_insert_with(|| wrong(doubt));
                value
            }
            Ok(value) => {
                self.point_proven = self.point_proven || field.contains('.');
                value
            }
            Err(_) => {
                let field = field.replace(['−', '–', '‑'], "-").replace(['d', 'D'], "e");
                if field.parse::<f64>().is_ok_and(f64::is_finite) {
                    return self.number(line, name, &field);
                }
                let read = |mark| with_decimal_mark(&field, mark);
                match (read('.'), read(',')) {
                    (Some(point), Some(comma)) if point != comma => {
                        let doubt = "is ambiguous: the comma may mark decimals or thousands; \
                                     write a decimal point, and no thousands separators";
                        self.unless_comma.get_or_insert_with(|| wrong(doubt));
                        comma
                    }
                    (Some(value), comma) => {
                        self.point_proven |= comma.is_none();
                        value
                    }
                    (None, Some(value)) => {
                        self.comma_proven = true;
                        value
                    }
                    (None, None) => return Err(wrong("is not a number; write one such as 12, -0.5 or 1e6")),
                }
            }
        };
        match value.is_finite() {
            true => Ok(value),
            false if is_word(field) => Err(wrong("is not a finite number")),
            false => Err(wrong("is too large; numbers end at about 1.8e308")),
        }
    }

    /// Notes a line that was split at all its separators, which is wrong if its comma is a decimal one.
    pub fn split_at_comma(&mut self, line: &Line) {
        let doubt = "mixes separators in a file with decimal commas; is a field missing?";
        self.if_comma.get_or_insert_with(|| line.error(format!("{} {doubt}", quote(line.text))));
    }

    /// Fails if the file as a whole leaves a number's meaning open.
    pub fn finish(self) -> Result<()> {
        let unproven = self.unless_comma.filter(|_| !self.comma_proven || self.point_proven);
        unproven.or(self.if_comma.filter(|_| self.comma_proven)).map_or(Ok(()), Err)
    }
}

/// Whether `field` does not even start like a number.
pub fn is_word(field: &str) -> bool {
    !field.trim_start_matches(['+', '-', '−', '–', '‑', '.', ',']).starts_with(|c: char| c.is_ascii_digit())
}

/// Whether `field` is like `12.345`, with `mark` in the place of a first thousands separator.
fn could_be_thousands(field: &str, mark: char) -> bool {
    field.len() <= 8 && field.contains(mark) && is_grouped(field.trim_start_matches(['+', '-']), mark)
}

fn is_grouped(digits: &str, separator: char) -> bool {
    digits.split(separator).enumerate().all(|(index, group)| {
        let fits =
            if index == 0 { (1..=3).contains(&group.len()) && !group.starts_with('0') } else { group.len() == 3 };
        fits && group.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// The value of `field` if `mark` is the decimal mark and any other punctuation groups thousands.
fn with_decimal_mark(field: &str, mark: char) -> Option<f64> {
    let digits = field.strip_prefix(['+', '-']).unwrap_or(field);
    let sign = &field[..field.len() - digits.len()];
    let (whole, rest) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    let whole = match whole.chars().find(|&c| c.is_whitespace() || matches!(c, '.' | ',' | '\'' | '’' | '_')) {
        Some(separator) if is_grouped(whole, separator) && !rest.starts_with(['e', 'E']) => {
            whole.replace(separator, "")
        }
        Some(_) => return None,
        None => whole.into(),
    };
    format!("{sign}{whole}{}", rest.replacen(mark, ".", 1)).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_separates_only_where_nothing_else_does() {
        for (text, fields) in [
            ("1,2,3", ["1", "2", "3"]),
            ("1 , 2,3,,", ["1", "2", "3"]),
            ("1,2,about 3", ["1", "2", "about 3"]),
            ("1 2\t3,5", ["1", "2", "3,5"]),
            ("1; 2; 1 000,5;", ["1", "2", "1 000,5"]),
            (r#""1","2","3,5""#, ["1", "2", "3,5"]),
            (r#""1" "2" "3,5""#, ["1", "2", "3,5"]),
        ] {
            assert_eq!(Fields::split(text).first(), fields, "{text}");
        }
    }

    #[test]
    fn thousands_come_in_threes() {
        assert_eq!(with_decimal_mark("-1,234,567.5", '.'), Some(-1_234_567.5));
        assert_eq!(with_decimal_mark("1.234,5", ','), Some(1234.5));
        for field in ["1,23", "0,123", "1234,567", "1,234e5", "1.2.3"] {
            assert_eq!(with_decimal_mark(field, '.'), None, "{field}");
        }
    }
}
