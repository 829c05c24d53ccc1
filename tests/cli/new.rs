//! `new`. The `tutorial` and `package` stages of CI build and run what it writes.

use std::fs;
use std::path::Path;

use toml::{Table, Value};

use crate::support::command::{Folder, Ran};

const URL: &str = "https://example.invalid/warplab";

/// Makes something that passes for warplab's source.
fn source_at(path: &Path) -> String {
    for part in ["host/device", "kit/gpu-build", "kit/gpu-std", "kit/no-toolkit"] {
        fs::create_dir_all(path.join(part)).unwrap();
    }
    for file in ["Cargo.toml", "host/device/lib.rs"] {
        fs::write(path.join(file), "").unwrap();
    }
    path.canonicalize().unwrap().into_os_string().into_string().unwrap()
}

fn new(folder: &Folder, name: &str, from: &str) -> Ran {
    Ran::from(folder.command("warplab new").args(["--from", from, "--", name]), b"")
}

/// Where the project `demo` takes warplab, gpu-build, gpu-std and the patch from.
fn dependencies(folder: &Folder) -> [Value; 4] {
    let manifest: Table = String::from_utf8(folder.read("demo/Cargo.toml")).unwrap().parse().unwrap();
    assert_eq!(manifest["package"]["name"].as_str(), Some("demo"));
    assert_eq!(manifest["dependencies"]["warplab"]["default-features"].as_bool(), Some(false));
    [
        manifest["dependencies"]["warplab"].clone(),
        manifest["build-dependencies"]["gpu-build"].clone(),
        manifest["workspace"]["dependencies"]["gpu-std"].clone(),
        manifest["patch"]["crates-io"]["find_cuda_helper"].clone(),
    ]
}

#[track_caller]
fn assert_depends_on(folder: &Folder, source: &str) {
    let paths = dependencies(folder).map(|dependency| dependency["path"].as_str().unwrap().to_owned());
    assert_eq!(paths, ["", "/kit/gpu-build", "/kit/gpu-std", "/kit/no-toolkit"].map(|part| format!("{source}{part}")));
}

#[test]
fn a_project_depends_on_the_checkout_that_built_the_program() {
    let folder = Folder::new();
    folder.run("warplab new demo").succeeds();
    assert_depends_on(&folder, Path::new(env!("CARGO_MANIFEST_DIR")).canonicalize().unwrap().to_str().unwrap());
    assert_eq!(folder.names(), ["demo"]);
}

#[test]
#[cfg(unix)]
fn any_path_stays_text_in_the_manifest() {
    for name in ["a \"b\" \\ {name} é", "'''\n[x] #\"\"\""] {
        let folder = Folder::new();
        let source = source_at(&folder.path(name));
        new(&folder, "./demo/", name).succeeds();
        assert_depends_on(&folder, &source);
    }
}

#[test]
fn an_unpacked_package_serves_as_the_source() {
    let folder = Folder::new();
    let source = source_at(&folder.path("package/share/warplab/source"));
    new(&folder, "demo", "package").succeeds();
    assert_depends_on(&folder, &source);
}

#[test]
fn a_url_makes_git_dependencies_at_its_commit() {
    let folder = Folder::new();
    new(&folder, "demo", &format!("{URL}#0123abc")).succeeds();
    for dependency in dependencies(&folder) {
        assert_eq!([&dependency["git"], &dependency["rev"]].map(Value::as_str), [Some(URL), Some("0123abc")]);
    }
}

#[test]
fn a_bad_name_or_source_is_refused_with_its_cause_and_leaves_nothing() {
    let folder = Folder::new();
    for name in ["two words", "1st", "-x", "a\"b", "é", ".", "..", &"x".repeat(65)] {
        new(&folder, name, URL).exits(2).says("cannot name a project");
    }
    for name in ["kernels", "gpu_std", "test", "build"] {
        new(&folder, name, URL).exits(2).says("choose another");
    }
    new(&folder, "nowhere/demo", URL).exits(1).says("there is no folder nowhere");
    for (from, cause) in [
        ("nowhere", "name a checkout"),
        (".", "it has no Cargo.toml"),
        ("ftp://example.invalid/warplab", "https://"),
        ("https://", "cut short"),
        ("https://example.invalid/a b", "%20"),
        ("git@example.invalid:warplab", "ssh://git@example.invalid/warplab"),
        ("file:///no/such/folder", "there is no folder"),
    ] {
        new(&folder, "demo", from).exits(2).says("--from").says(cause);
    }
    assert!(folder.names().is_empty());
}

#[test]
fn what_exists_is_left_alone() {
    let folder = Folder::with("file", "mine");
    fs::create_dir(folder.path("empty")).unwrap();
    for name in ["file", "file/", "empty"] {
        new(&folder, name, URL).exits(1).says("exists already");
    }
    assert_eq!(folder.read("file"), b"mine");
    assert_eq!(fs::read_dir(folder.path("empty")).unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn a_missing_compiler_or_rust_src_gets_a_warning_with_the_fix() {
    // `true` stands in for a compiler that has no sysroot.
    for (compiler, cause) in [("true", "RUST_SRC_PATH"), ("no-such-compiler", "needs Rust")] {
        let folder = Folder::new();
        let mut command = folder.command(&format!("warplab new demo --from {URL}"));
        let ran =
            Ran::from(command.env("RUSTC", compiler).env("WARPLAB_HOST_RUST", "1").env_remove("RUST_SRC_PATH"), b"")
                .succeeds();
        ran.says("warning: ").says(cause).says("rustup ").says(" rust-src");
    }
}
