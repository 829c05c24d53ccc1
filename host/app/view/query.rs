//! The parameters of a request.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use warplab_exercises::{Error, Result};

use crate::cli::choice::Choice;
use crate::files::text::quote;

/// An empty value counts as none.
pub struct Query(HashMap<String, String>);

impl Query {
    pub fn parse(text: &str) -> Self {
        Self(form_urlencoded::parse(text.as_bytes()).into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn number<T: FromStr + PartialOrd + Display>(&self, name: &str, range: RangeInclusive<T>) -> Result<Option<T>> {
        let parse = |text: &str| {
            let refusal = || self.refuse(name, format_args!("a number from {} to {}", range.start(), range.end()));
            // A whole number may be written like 1e4.
            let spelt_out = || text.trim().parse::<f64>().ok()?.to_string().parse().ok();
            text.trim().parse().ok().or_else(spelt_out).filter(|number| range.contains(number)).ok_or_else(refusal)
        };
        self.text(name).map(parse).transpose()
    }

    pub fn choice<T: Choice>(&self, name: &str) -> Result<Option<T>> {
        let names = || T::all().into_iter().map(|(value, _)| value.name()).collect::<Vec<_>>().join(", ");
        let parse = |text| T::named(text).ok_or_else(|| self.refuse(name, format_args!("one of {}", names())));
        self.text(name).map(parse).transpose()
    }

    pub fn refuse(&self, name: &str, expected: impl Display) -> Error {
        Error::Parameter(format!("{name} must be {expected}, not {}", quote(self.text(name).unwrap_or(""))))
    }
}
