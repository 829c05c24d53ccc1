//! Parses a scene's TOML, and words the errors with their line and their fix.

use std::fmt::Display;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};
use warplab_exercises::raytrace::{MAX_LIGHTS, MAX_PLANES, MAX_SHAPES};
use warplab_exercises::{Error, Result};

use super::schema::Description;
use crate::files::text::quote;

/// The lists of tables, and how long each may be.
const LISTS: [(&str, usize); 4] =
    [("light", MAX_LIGHTS), ("plane", MAX_PLANES), ("sphere", MAX_SHAPES), ("mesh", MAX_SHAPES)];

/// A scene's text, and the file that it came from.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub file: &'a Path,
    pub text: &'a str,
}

impl Document<'_> {
    pub fn parse(self) -> Result<Description> {
        let mut root = DeTable::parse(self.text).map_err(|error| self.syntax_error(&error))?;
        for (key, most) in LISTS {
            let Some(list) = root.get_mut().get_mut(key) else { continue };
            // One `[sphere]` counts as a list of one.
            if !list.get_ref().is_array() {
                *list.get_mut() = DeValue::Array([list.clone()].into_iter().collect());
            }
            if let Some(extra) = list.get_ref().as_array().and_then(|tables| tables.get(most)) {
                return Err(self.error(extra, format!("this {key} is one too many; a scene may have {most}")));
            }
        }
        if let Some(camera) = root.get_ref().get("camera").filter(|camera| !camera.get_ref().is_table()) {
            return Err(self.error(camera, "the camera is one table: write [camera]"));
        }
        let are_named = |materials: &DeTable| materials.values().all(|material| material.get_ref().is_table());
        if let Some(materials) = root.get_ref().get("material")
            && !materials.get_ref().as_table().is_some_and(are_named)
        {
            return Err(self.error(materials, "each material needs a name: write [material.NAME]"));
        }
        Description::deserialize(Deserializer::from(root)).map_err(|error| self.schema_error(&error))
    }

    /// An error on the line where `value` starts.
    pub fn error<T>(self, value: &Spanned<T>, cause: impl Display) -> Error {
        self.error_at(value.span().start, cause)
    }

    fn error_at(self, offset: usize, cause: impl Display) -> Error {
        let before = &self.text.as_bytes()[..offset.min(self.text.len().saturating_sub(1))];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Error::Input { place: format!("{}:{line}", self.file.display()), cause: cause.to_string() }
    }

    fn syntax_error(self, error: &toml::de::Error) -> Error {
        let message = error.message();
        let advice = if message.contains("escape") || message.contains("unicode") {
            "; write a path with / for \\"
        } else if message.contains("duplicate") {
            "; give each key once, and a list's tables two brackets: [[sphere]]"
        } else {
            ""
        };
        self.error_at(error.span().unwrap_or_default().start, format!("this is not valid TOML: {message}{advice}"))
    }

    /// serde's own messages speak of fields and Rust types, and suggest nothing.
    fn schema_error(self, error: &toml::de::Error) -> Error {
        let (message, span) = (error.message(), error.span().unwrap_or_default());
        let (found, expected) = message.rsplit_once(", expected ").unwrap_or((message, ""));
        let cause = if let Some(key) = found.strip_prefix("unknown field `").and_then(|key| key.strip_suffix('`')) {
            let advice = match key {
                "background" | "ambient" => "put it at the top of the file, above every [table]".into(),
                _ => suggest(key, &expected.split('`').skip(1).step_by(2).collect::<Vec<_>>()),
            };
            format!("unknown key {}; {advice}", quote(key))
        } else if let Some(key) = found.strip_prefix("missing field ") {
            match key.trim_matches('`') {
                "camera" => "a scene needs a [camera], with `position` and `look_at`".into(),
                key => format!("this table needs `{key} = …`"),
            }
        } else if found.starts_with("invalid type") {
            let expected = match expected {
                "f64" => "a number",
                "a sequence" => "three numbers such as [1, 0.5, 0]",
                "a string" => "a name in quotes",
                other => other,
            };
            format!("expected {expected}, but found {}", quote(self.text.get(span.clone()).unwrap_or_default()))
        } else {
            message.into()
        };
        self.error_at(span.start, cause)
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
