//! Reads cargo's manifests and lock files, as far as they decide what a crate compiles to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use toml::de::{DeTable, DeValue};

use crate::{Error, io_error};

/// Each value of a TOML file under its whole key, such as `["package", "name"]`. Comments and layout are gone.
pub type Settings = BTreeMap<Vec<String>, String>;

pub fn read(path: &Path) -> Result<Settings, Error> {
    let text = fs::read_to_string(path).map_err(io_error(path))?;
    let table = DeTable::parse(&text).map_err(|error| io_error(path)(io::Error::other(error.to_string())))?;
    let mut settings = Settings::new();
    flatten(&DeValue::Table(table.into_inner()), &[], &mut settings);
    Ok(settings)
}

fn flatten(value: &DeValue, key: &[String], settings: &mut Settings) {
    let mut below = |part: String, value: &DeValue| flatten(value, &[key, &[part]].concat(), settings);
    // A table or an array has an entry of its own, so that an empty one counts.
    let text = match value {
        DeValue::Table(table) => {
            table.iter().for_each(|(name, value)| below(name.get_ref().to_string(), value.get_ref()));
            String::new()
        }
        DeValue::Array(array) => {
            array.iter().enumerate().for_each(|(index, value)| below(index.to_string(), value.get_ref()));
            String::new()
        }
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(flag) => flag.to_string(),
        DeValue::Datetime(time) => time.to_string(),
    };
    settings.insert(key.to_vec(), text);
}

fn get<'a>(settings: &'a Settings, key: &[&str]) -> Option<&'a str> {
    settings.get(&key.iter().map(|&part| part.to_owned()).collect::<Vec<_>>()).map(String::as_str)
}

fn under(settings: &Settings, start: &[&str]) -> Settings {
    let inside = settings.iter().filter(|(key, _)| key.iter().take(start.len()).eq(start));
    inside.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// The name of the package whose manifest is at `path`.
pub fn name(path: &Path) -> Result<String, Error> {
    Ok(get(&read(path)?, &["package", "name"]).unwrap_or_default().to_owned())
}

/// Whether the package has features, be it only those that optional dependencies imply.
pub fn has_features(path: &Path) -> Result<bool, Error> {
    Ok(read(path)?.keys().any(|key| matches!(&key[..], [first, .., last] if first == "features" || last == "optional")))
}

/// The manifest of the workspace that a package inherits from, if there is one.
pub fn parent(path: &Path) -> Option<PathBuf> {
    if let Some(folder) = get(&read(path).ok()?, &["package", "workspace"]) {
        return Some(path.with_file_name(folder).join("Cargo.toml"));
    }
    let mut above = path.ancestors().skip(1).map(|folder| folder.join("Cargo.toml"));
    above.find(|path| read(path).is_ok_and(|settings| get(&settings, &["workspace"]).is_some()))
}

/// A package's settings with those that it inherits, but for its lints and what only its tests use.
pub fn package(path: &Path) -> Result<Settings, Error> {
    let mut settings = read(path)?;
    settings.retain(|key, _| !key.first().is_some_and(|first| ["lints", "dev-dependencies"].contains(&&**first)));
    let workspace = parent(path).map(|parent| read(&parent)).transpose()?.unwrap_or_default();
    let mut inherited = Settings::new();
    for key in settings.keys() {
        if let [.., section, name, last] = &key[..]
            && last == "workspace"
        {
            let section = if section == "package" { "package" } else { "dependencies" };
            inherited.extend(under(&workspace, &["workspace", section, name.as_str()]));
        }
    }
    settings.extend(inherited);
    Ok(settings)
}

/// The settings of a workspace that reach every build in it. `compile.rs` overrides the rest of the profile.
pub fn workspace(path: &Path) -> Result<Settings, Error> {
    let settings = read(path)?;
    let keys: [&[&str]; 4] = [&["patch"], &["replace"], &["profile", "release", "package"], &["workspace", "resolver"]];
    Ok(keys.into_iter().flat_map(|key| under(&settings, key)).collect())
}

/// The version, source and checksum of each package called `name` in a lock file.
pub fn locked(lock: &Settings, name: &str) -> Vec<String> {
    let numbers = lock.iter().filter_map(|(key, value)| match &key[..] {
        [_, number, field] if field == "name" && value == name => Some(number.as_str()),
        _ => None,
    });
    let fields = |number| ["version", "source", "checksum"].map(|field| get(lock, &["package", number, field]));
    let mut packages: Vec<_> = numbers.map(|number| fields(number).map(Option::unwrap_or_default).join(" ")).collect();
    packages.sort();
    packages
}
