//! Files that another file names. They are trusted less than those that the user names.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use warplab_exercises::{Error, Result};

use crate::files::Source;

/// Finds the file that a file in `folder` calls `name`, or says why there is none.
///
/// A name that was written on Windows may have backslashes, another letter case, or folders of its author's machine.
/// Only a plain file with something in it will do, since a device or a pipe may never end.
pub fn find(folder: Option<&Path>, name: &str) -> Result<PathBuf, String> {
    let folder = folder.ok_or("this input may not name other files")?;
    let portable = name.replace('\\', "/");
    let is_absolute = portable.starts_with('/') || portable.get(1..3) == Some(":/");
    let relative = portable.rsplit('/').next().filter(|_| is_absolute).unwrap_or(&portable);
    let (exact, near) = (folder.join(name), folder.join(relative));
    let path = [&exact, &near].into_iter().find(|path| path.exists()).cloned().or_else(|| in_any_case(&near));
    let path = path.ok_or_else(|| format!("there is no such file in {}", shown(folder).display()))?;
    match fs::metadata(&path).map_err(|error| error.to_string())? {
        metadata if !metadata.is_file() => Err("it is a folder, a device or a pipe, not a plain file".into()),
        metadata if metadata.len() == 0 => Err("it is empty".into()),
        _ => Ok(path),
    }
}

/// Opens what [`find`] found. Here `-` is a file like any other.
pub fn open(path: &Path) -> Result<Source> {
    let file = File::open(path).map_err(|source| Error::Io { action: "read", path: path.into(), source })?;
    Source::new(path, file, None)
}

/// The one name of a file, however it was reached.
pub fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn in_any_case(path: &Path) -> Option<PathBuf> {
    let (folder, wanted) = (path.parent()?, path.file_name()?);
    let names = fs::read_dir(shown(folder)).ok()?.flatten().map(|entry| entry.file_name());
    names.filter(|name| name.eq_ignore_ascii_case(wanted)).min().map(|name| folder.join(name))
}

/// The parent of a bare file name is the empty path.
fn shown(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new("./") } else { folder }
}
