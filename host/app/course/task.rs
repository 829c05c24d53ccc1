//! What a task is: its files, and the contents of its `task.toml`.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Deserialize;
use warplab_exercises::{Error, Result};

use super::budget::{Allowance, Counter};
use super::data::{Formula, Item, Numbers};
use super::launch::Launch;
use super::reference::Reference;
use super::show::Show;
use super::timing::Timed;

pub struct Task {
    pub name: String,
    /// Where its `task.toml` lies, for errors.
    pub place: String,
    /// The text of that file, and what it says.
    pub definition: String,
    pub sheet: Sheet,
    pub starter: String,
    pub solution: Solution,
    /// The name and the text of each module that is given to it.
    pub base: Vec<(String, String)>,
    /// With none, the solution's results are the reference.
    pub reference: Option<Reference>,
}

pub enum Solution {
    Rust(String),
    /// It has been compiled, so that students cannot just copy it.
    Ptx(String),
}

/// A `task.toml`. `docs/teaching.md` describes each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    pub title: String,
    pub hint: Option<String>,
    pub sizes: Vec<Numbers>,
    pub data: BTreeMap<String, Item>,
    pub launch: Vec<Launch>,
    #[serde(default)]
    pub budget: BTreeMap<Counter, Allowance>,
    tolerance: Option<f64>,
    points: Option<f64>,
    partial: Option<f64>,
    pub steps: Option<Formula>,
    #[serde(default)]
    pub forbidden: Vec<String>,
    #[serde(default)]
    pub base: Vec<String>,
    pub gpu: Option<Timed>,
    #[serde(default)]
    pub show: Show,
}

impl Sheet {
    pub fn parse(text: &str, place: &str) -> Result<Self> {
        let sheet: Self = parse_toml(text, place)?;
        let is_within = |value: f64, most: f64| (0.0..=most).contains(&value);
        let is_passed = |name: &String| sheet.launch.iter().any(|launch| launch.arguments.contains(name));
        let problem = if sheet.sizes.is_empty() {
            "`sizes` is empty; give at least one, such as [{ n = 1 }, { n = 1000 }]".into()
        } else if sheet.checked().next().is_none() {
            "nothing is checked; add an array with no `random` or `value`, or give one `check = true`".into()
        } else if let Some(name) = sheet.checked().find(|name| !is_passed(name)) {
            format!("`{name}` is checked, but is no argument of any [[launch]]")
        } else if !is_within(sheet.tolerance(), 1.0) || !is_within(sheet.partial(), 1.0) {
            "`tolerance` and `partial` must lie between 0 and 1".into()
        } else if !is_within(sheet.points(), 1e6) {
            "`points` must lie between 0 and a million".into()
        } else {
            return Ok(sheet);
        };
        Err(Error::Input { place: place.into(), cause: problem })
    }

    /// The arrays that are compared with the reference.
    pub fn checked(&self) -> impl Iterator<Item = &String> {
        self.data.iter().filter(|(_, item)| item.is_checked()).map(|(name, _)| name)
    }

    /// How far a float may be off, as a share of the largest that its array should hold.
    pub fn tolerance(&self) -> f64 {
        self.tolerance.unwrap_or(1e-5)
    }

    pub fn points(&self) -> f64 {
        self.points.unwrap_or(1.0)
    }

    /// The share of the points for work that is right and safe, but over its budget.
    pub fn partial(&self) -> f64 {
        self.partial.unwrap_or(0.5)
    }
}

pub fn parse_toml<T: for<'a> Deserialize<'a>>(text: &str, place: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line =
            |span: std::ops::Range<usize>| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        Error::Input { place: format!("{place}:{}", error.span().map_or(1, line)), cause: error.message().into() }
    })
}

impl Task {
    pub fn module(&self) -> String {
        self.name.replace('-', "_")
    }

    /// Where the student's work lies in a course's folder.
    pub fn file(&self) -> String {
        format!("src/{}.rs", self.module())
    }

    /// A mistake in the task's own definition.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::Input { place: self.place.clone(), cause: cause.to_string() }
    }
}
