//! Where a new project finds warplab's source.

use std::path::Path;
use std::{env, fmt, fs};

use crate::cli::failure::{Failure, Outcome, usage};

/// Where a package has the source, below the folder that holds `bin`.
const SHIPPED: &str = "share/warplab/source";

/// This crate, two folders below the checkout that built it. A package is built with an empty one, so that it holds no path of its builder.
const BUILT_IN: &str = match option_env!("WARPLAB_CHECKOUT") {
    Some(folder) => folder,
    None => env!("CARGO_MANIFEST_DIR"),
};

/// The kinds of URL that cargo fetches a repository from.
const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

#[derive(Debug, PartialEq)]
pub enum Origin {
    /// An absolute path.
    Folder(String),
    Git {
        url: String,
        commit: Option<String>,
    },
}

impl Origin {
    /// The source that came with this program, or that it was built from.
    pub fn of_this_program() -> Outcome<Self> {
        let program = env::current_exe().and_then(fs::canonicalize).ok();
        let prefix = program.as_deref().and_then(|program| program.ancestors().nth(2));
        let checkout = Path::new(BUILT_IN).ancestors().nth(2).unwrap_or(Path::new(""));
        (prefix.and_then(|prefix| Self::folder(&prefix.join(SHIPPED)).ok()))
            .or_else(|| Self::installed(&fs::read_to_string(prefix?.join(".crates.toml")).ok()?, checkout))
            .or_else(|| Self::folder(checkout).ok())
            .ok_or_else(|| {
                Failure::Failed(format!(
                    "warplab's source is neither in ../{SHIPPED}, seen from this program, nor where it was built; \
                     name a checkout, an unpacked package or a git URL with --from"
                ))
            })
    }

    /// What `--from` names.
    pub fn parse(text: &str) -> Outcome<Self> {
        let path = Path::new(text);
        let origin = if text.contains("://") {
            Self::git(text)
        } else if !path.exists() && text.contains('@') && text.contains(':') {
            Err(format!("cargo needs a full URL, such as ssh://{}", text.replacen(':', "/", 1)))
        } else {
            Self::folder(&path.join(SHIPPED)).or_else(|_| Self::folder(path))
        };
        origin.or_else(|cause| usage(format!("--from {text:?}: {cause}")))
    }

    /// The keys, in TOML, of a dependency on the crate that lies at `inside` in the source.
    pub fn keys(&self, inside: &str) -> String {
        let key = |name: &str, text: &str| format!("{name} = {}", toml::Value::from(text));
        match self {
            Self::Folder(folder) => key("path", &format!("{folder}{inside}")),
            Self::Git { url, commit: None } => key("git", url),
            Self::Git { url, commit: Some(commit) } => format!("{}, {}", key("git", url), key("rev", commit)),
        }
    }

    fn folder(path: &Path) -> Result<Self, String> {
        let advice = "name a checkout of warplab, an unpacked package or a git URL";
        let path = fs::canonicalize(path).map_err(|error| format!("{error}; {advice}"))?;
        let needed = ["Cargo.toml", "host/device", "kit/gpu-build", "kit/gpu-std", "kit/no-toolkit"];
        if let Some(missing) = needed.into_iter().find(|part| !path.join(part).exists()) {
            return Err(format!("it has no {missing}; {advice}"));
        }
        let path = path.into_os_string().into_string();
        path.map(Self::Folder).map_err(|path| format!("cargo needs a path in UTF-8, which {path:?} is not"))
    }

    fn git(text: &str) -> Result<Self, String> {
        let (url, commit) = text.split_once('#').map_or((text, None), |(url, commit)| (url, Some(commit)));
        let Some((scheme, place)) = url.split_once("://").filter(|(scheme, _)| SCHEMES.contains(scheme)) else {
            return Err(format!("a git URL starts with one of {}://", SCHEMES.join("://, ")));
        };
        if place.is_empty() || commit == Some("") {
            Err("the URL is cut short".into())
        } else if text.contains(|letter: char| letter.is_whitespace() || letter.is_control()) {
            Err("a URL has no spaces or control characters; write a space as %20".into())
        } else if scheme == "file" && place.starts_with('/') && !place.contains('%') && !Path::new(place).is_dir() {
            Err(format!("there is no folder {place}"))
        } else {
            Ok(Self::Git { url: url.into(), commit: commit.map(Into::into) })
        }
    }

    /// The repository that `cargo install --git` made `checkout` from, by cargo's `record` of what it has installed.
    ///
    /// That checkout lies in a cache which cargo clears, so a project must not name it. It is called after the start
    /// of its commit, which tells this program's entry from one that another copy left.
    fn installed(record: &str, checkout: &Path) -> Option<Self> {
        let (record, start) = (record.parse::<toml::Table>().ok()?, checkout.file_name()?.to_str()?);
        record.get("v1")?.as_table()?.keys().find_map(|package| {
            let (_, source) = package.strip_prefix("warplab ")?.strip_suffix(')')?.split_once(" (git+")?;
            let (url, commit) = source.rsplit_once('#')?;
            // A branch or tag follows the question mark.
            let url = url.split('?').next()?;
            commit.starts_with(start).then(|| Self::Git { url: url.into(), commit: Some(commit.into()) })
        })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Folder(place) | Self::Git { url: place, commit: None } => out.write_str(place),
            Self::Git { url, commit: Some(commit) } => write!(out, "{url}, at {commit}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_installed_from_git_names_its_repository_and_commit() {
        let record = r#"[v1]
            "other 1.0.0 (git+file:///other#0123abcd)" = ["other"]
            "warplab 0.1.0 (git+file:///repository?tag=v1#0123abcd)" = ["warplab"]"#;
        let origin = Origin::Git { url: "file:///repository".into(), commit: Some("0123abcd".into()) };
        assert_eq!(Origin::installed(record, Path::new("checkouts/warplab-1/0123abc")), Some(origin));
        assert_eq!(Origin::installed(record, Path::new("projects/warplab")), None);
    }
}
