//! Names for files that hold in any checkout.

use std::path::{Component, Path, PathBuf};

/// Stands for the folder that holds `gpu-std`, which lies elsewhere on each machine.
const KIT: &str = "$KIT";

/// The absolute folders that names start from.
pub struct Roots {
    pub kernels: PathBuf,
    pub kit: PathBuf,
}

impl Roots {
    /// The name of an absolute `path`.
    pub fn name(&self, path: &Path) -> String {
        let name = match path.strip_prefix(&self.kit) {
            Ok(inside) => Path::new(KIT).join(inside),
            Err(_) => relative(&self.kernels, path),
        };
        name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The absolute path that has this `name`.
    pub fn path(&self, name: &str) -> PathBuf {
        let (mut root, mut name) = (self.kernels.as_path(), Path::new(name));
        while let Ok(rest) = name.strip_prefix("..") {
            (root, name) = (root.parent().unwrap_or(root), rest);
        }
        name.strip_prefix(KIT).map_or_else(|_| root.join(name), |inside| self.kit.join(inside))
    }
}

/// `path` as cargo takes it: absolute, with each `..` cancelled and no link followed.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if part != Component::ParentDir {
            normal.push(part);
        } else {
            normal.pop();
        }
    }
    normal
}

/// The way from one absolute path to another.
pub fn relative(from: &Path, to: &Path) -> PathBuf {
    let way = |(steps, above)| Some(Path::new(&"../".repeat(steps)).join(to.strip_prefix(above).ok()?));
    from.ancestors().enumerate().find_map(way).unwrap_or_else(|| to.into())
}
