//! The tasks of a course, in order: the built-in ones, and a lecturer's.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use warplab_exercises::{Error, Result};

use super::reference::{Reference, basics, fractals, rays, stencils};
use super::task::{Sheet, Solution, Task, parse_toml};
use crate::files::Source;
use crate::files::text::{Reader, quote};

/// The file in a folder of tasks that chooses and orders them.
pub const LIST: &str = "course.toml";

struct BuiltIn {
    name: &'static str,
    /// `task.toml`, `starter.rs` and `solution.rs`.
    files: [&'static str; 3],
    reference: Reference,
}

macro_rules! built_in {
    ($($name:literal => $reference:path,)*) => {
        &[$(BuiltIn {
            name: $name,
            files: [
                include_str!(concat!("tasks/", $name, "/task.toml")),
                include_str!(concat!("tasks/", $name, "/starter.rs")),
                include_str!(concat!("tasks/", $name, "/solution.rs")),
            ],
            reference: $reference,
        }),*]
    };
}

const BUILT_IN: &[BuiltIn] = built_in![
    "saxpy" => basics::saxpy,
    "grid-stride" => basics::squares,
    "flip" => basics::flip,
    "reverse" => basics::reverse,
    "block-sum" => basics::sums::<256>,
    "warp-sum" => basics::sums::<32>,
    "scan" => basics::scan,
    "histogram" => basics::histogram,
    "transpose" => basics::transpose,
    "bank-conflicts" => basics::rotate,
    "mistake-tile" => basics::flip,
    "mistake-total" => basics::total,
    "mistake-shuffle" => basics::pair_sums,
    "mistake-strided" => basics::squares,
    "mistake-lanes" => basics::sums::<256>,
    "heat-step" => stencils::heat,
    "heat-averages" => stencils::averages,
    "heat-tile" => stencils::heat,
    "laplacian" => stencils::laplacian,
    "gradient" => stencils::gradient,
    "diffusivity" => stencils::diffusivity,
    "divergence" => stencils::divergence,
    "fused-step" => stencils::huber,
    "gaussian" => stencils::gaussian,
    "cat-step" => basics::cat_map,
    "cat-steps" => basics::cat_map,
    "complex" => fractals::complex,
    "escape" => fractals::escape,
    "progressive" => fractals::progressive,
    "scatter" => rays::scatter,
    "notable" => rays::notable,
    "child-launch" => rays::reflections,
];

const BASE: [(&str, &str); 2] = [("rays", include_str!("tasks/rays.rs")), ("fans", include_str!("tasks/fans.rs"))];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct List {
    tasks: Vec<String>,
}

pub struct Course {
    /// The lecturer's tasks, which take the place of built-in ones of the same name.
    folder: Option<PathBuf>,
    pub tasks: Vec<Task>,
}

impl Course {
    /// What the list in `folder` names, or else all built-in tasks; and then the rest of that folder's tasks.
    pub fn load(folder: Option<&Path>) -> Result<Self> {
        let mut names: Vec<String> = BUILT_IN.iter().map(|task| task.name.into()).collect();
        if let Some(folder) = folder {
            let list = folder.join(LIST);
            let entries =
                fs::read_dir(folder).map_err(|source| Error::Io { action: "read", path: folder.into(), source })?;
            let own = entries.flatten().filter(|entry| entry.path().join("task.toml").exists());
            let mut own: Vec<_> = own.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
            own.sort();
            if list.exists() {
                names = parse_toml::<List>(&read(&list)?, &list.display().to_string())?.tasks;
            } else if own.is_empty() {
                return Err(misfit(folder, format!("it has no {LIST}, and no folder with a task.toml")));
            }
            names.extend(own);
        }
        let mut course = Self { folder: folder.map(Into::into), tasks: Vec::new() };
        for name in &names {
            if course.tasks.iter().all(|task| task.name != *name) {
                course.tasks.push(course.task(name)?);
            }
        }
        let mut base = course.tasks.iter().flat_map(|task| &task.base);
        if let Some((name, _)) = base.find(|(name, _)| course.tasks.iter().any(|task| task.module() == *name)) {
            return Err(course.error(format!("a task and a base are both called {name}; rename one")));
        } else if course.tasks.is_empty() {
            return Err(course.error(format!("{LIST} names no task")));
        }
        Ok(course)
    }

    /// Reads a task, whether or not the course sets it.
    pub fn task(&self, name: &str) -> Result<Task> {
        self.admit(name, '-')?;
        let own =
            self.folder.as_ref().map(|folder| folder.join(name)).filter(|folder| folder.join("task.toml").exists());
        let (place, definition, starter, solution, reference) =
            match (own, BUILT_IN.iter().find(|task| task.name == name)) {
                (Some(folder), _) => {
                    let [sheet, starter, rust, ptx] =
                        ["task.toml", "starter.rs", "solution.rs", "solution.ptx"].map(|file| folder.join(file));
                    let is_compiled = ptx.exists() && !rust.exists();
                    let solution = if is_compiled { Solution::Ptx(read(&ptx)?) } else { Solution::Rust(read(&rust)?) };
                    (sheet.display().to_string(), read(&sheet)?, read(&starter)?, solution, None)
                }
                (None, Some(&BuiltIn { files: [sheet, starter, solution], reference, .. })) => {
                    (name.into(), sheet.into(), starter.into(), Solution::Rust(solution.into()), Some(reference))
                }
                (None, None) => {
                    return Err(self.error(format!("{name} is no built-in task, and there is no {name}/task.toml")));
                }
            };
        let sheet = Sheet::parse(&definition, &place)?;
        let base = sheet.base.iter().map(|name| Ok((name.clone(), self.base(name)?))).collect::<Result<_>>()?;
        Ok(Task { name: name.into(), place, definition, sheet, starter, solution, base, reference })
    }

    fn base(&self, name: &str) -> Result<String> {
        self.admit(name, '_')?;
        let own = self.folder.as_deref().unwrap_or(Path::new("")).join(format!("{name}.rs"));
        match BASE.iter().find(|(known, _)| *known == name) {
            Some((_, text)) if self.folder.is_none() || !own.exists() => Ok((*text).into()),
            _ => read(&own),
        }
    }

    /// A name becomes a file, a module and a spreadsheet's heading, with no escaping.
    fn admit(&self, name: &str, joiner: char) -> Result<()> {
        let is_plain =
            name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == joiner);
        let is_taken = ["lib", "main", "mod", "core", "self", "super", "crate", "student", "total"].contains(&name);
        if is_plain && !is_taken && name.starts_with(|first: char| first.is_ascii_lowercase()) {
            return Ok(());
        }
        let rule = format!("use another name, of small letters, digits and {joiner}, with a letter first");
        Err(self.error(format!("{} cannot name a task or a base; {rule}", quote(name))))
    }

    fn error(&self, cause: String) -> Error {
        misfit(self.folder.as_deref().unwrap_or(Path::new("the course")), cause)
    }

    /// The task that a user means by its name, its file or its number.
    pub fn find(&self, word: &str) -> Result<&Task> {
        let name = Path::new(word).file_stem().unwrap_or_default().to_string_lossy().to_lowercase().replace('_', "-");
        let numbered = word.parse::<usize>().ok().and_then(|number| self.tasks.get(number.checked_sub(1)?));
        numbered.or_else(|| self.tasks.iter().find(|task| task.name == name)).ok_or_else(|| {
            let nearest =
                self.tasks.iter().map(|task| (strsim::damerau_levenshtein(&task.name, &name), &task.name)).min();
            let guess =
                nearest.filter(|(distance, _)| *distance <= 3).map(|(_, name)| format!("did you mean {name}? "));
            let advice = guess.unwrap_or_default() + "`warplab course list` shows them all";
            Error::Parameter(format!("there is no task {}; {advice}", quote(word)))
        })
    }
}

fn misfit(folder: &Path, cause: String) -> Error {
    Error::Input { place: folder.display().to_string(), cause }
}

fn read(path: &Path) -> Result<String> {
    Reader::new(Source::open(path)?)?.into_string()
}
