//! Builds a user's project with cargo, edits it, and builds it again.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

/// The kernel stores each of `VALUES`, which the program prints before the PTX. It does without `gpu-std`, which would
/// double the time of the build.
const KERNELS: &str = r#"#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(abi_ptx, stdarch_nvptx))]
#[path = "../../outside.rs"]
mod outside;

pub const VALUES: [u32; 7] = [
    near::VALUE,
    outside::VALUE,
    include!("../../included é.txt"),
    4_000_000 + include_bytes!("../table.bin").len() as u32,
    5_000_000 + env!("PROJECT_WORD").len() as u32,
    if cfg!(feature = "big") { 6_000_002 } else { 6_000_001 },
    near::GENERATED,
];

#[cfg(target_arch = "nvptx64")]
mod device {
    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }

    #[unsafe(no_mangle)]
    unsafe extern "ptx-kernel" fn store(out: *mut u32, _x: f32) {
        for value in super::VALUES {
            unsafe { out.write_volatile(value) }
        }
        // More.
    }
}
"#;

const MAIN: &str = r#"fn main() {
    println!("{}", kernels::VALUES.map(|value| value.to_string()).join(" "));
    print!("{}", include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx")));
}"#;

const GENERATOR: &str = r#"fn main() {
    println!("cargo::rerun-if-changed=../seed");
    std::fs::copy("../seed", std::env::var("OUT_DIR").unwrap() + "/generated.rs").unwrap();
}"#;

const NEAR: &str = r#"#![no_std]
pub use far::VALUE;
pub const GENERATED: u32 = include!(concat!(env!("OUT_DIR"), "/generated.rs"));
pub static COUNT: core::sync::atomic::AtomicU32 = core::sync::atomic::AtomicU32::new(0);
"#;

const FAR: &str = "#![no_std]\npub const VALUE: u32 = 1_000_001 + if cfg!(feature = \"more\") { 100 } else { 0 };";

struct Project {
    folder: PathBuf,
    word: &'static str,
}

impl Project {
    /// It lies at the same place each time, so that what it depends on is compiled only once.
    fn new() -> Self {
        let project = Self { folder: Path::new(env!("CARGO_TARGET_TMPDIR")).join("a project"), word: "a" };
        let _ = fs::remove_dir_all(&project.folder);
        let gpu_build = Path::new(env!("CARGO_MANIFEST_DIR"));
        let package = |name: &str, rest: &str| format!("[package]\nname = '{name}'\nedition = '2024'\n{rest}");
        let host = format!(
            "[dependencies]\nkernels = {{ path = 'kernels', features = ['std'] }}\n\
             [build-dependencies]\ngpu-build.path = {gpu_build:?}\n\
             [workspace.dependencies]\nfar = {{ path = 'far' }}\n"
        );
        let kernels = "[features]\nbig = []\nstd = []\n[dependencies]\nnear.path = '../near'";
        for (name, text) in [
            ("Cargo.toml", &*package("host", &host)),
            ("Cargo.lock", &fs::read_to_string(gpu_build.join("../../Cargo.lock")).unwrap()),
            ("build.rs", "fn main() { gpu_build::Kernels::new(\"kernels\").build() }"),
            ("src/main.rs", MAIN),
            ("kernels/Cargo.toml", &package("kernels", kernels)),
            ("kernels/src/lib.rs", KERNELS),
            ("kernels/table.bin", "\n"),
            ("near/Cargo.toml", &package("near", "[dependencies]\nfar.workspace = true")),
            ("near/build.rs", GENERATOR),
            ("near/src/lib.rs", NEAR),
            ("far/Cargo.toml", &package("far", "[features]\nmore = []")),
            ("far/src/lib.rs", FAR),
            ("outside.rs", "pub const VALUE: u32 = 2_000_001;"),
            ("included é.txt", "3_000_001"),
            ("seed", "7_000_001"),
        ] {
            project.write(name, text);
        }
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.folder.join(name)).unwrap();
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, &text.replace(old, new));
    }

    fn run(&self) -> Output {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg("run").arg("--target-dir").arg(self.folder.with_file_name("project-target"));
        cargo.current_dir(&self.folder).env("PROJECT_WORD", self.word).output().unwrap()
    }

    /// The host has `value`, and the PTX all that the host has. Returns the PTX.
    #[track_caller]
    fn agrees_on(&self, value: &str) -> String {
        let output = self.run();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let printed = String::from_utf8(output.stdout).unwrap();
        let (values, ptx) = printed.split_once('\n').unwrap();
        assert!(values.contains(value), "{values}");
        assert!(values.split(' ').all(|value| ptx.contains(&format!(" {value};"))), "{values}\n{ptx}");
        ptx.to_owned()
    }

    #[track_caller]
    fn is_refused(&self, phrases: &[&str]) {
        let output = self.run();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && phrases.iter().all(|phrase| said.contains(phrase)), "{said}");
    }
}

/// One test, since its steps share a project.
#[test]
#[ignore = "needs rust-src"]
fn tools_the_ptx_follows_every_edit_or_is_refused() {
    let mut project = Project::new();
    let ptx = project.agrees_on("1000001");
    assert!(!String::from_utf8_lossy(&project.run().stderr).contains("Compiling"), "nothing has changed");

    // Shipped PTX is used for as long as it is current, and no longer.
    project.write("kernels/ptx/kernels.ptx", &ptx.replace(".version", "// Shipped.\n.version"));
    assert!(project.agrees_on("1000001").contains("Shipped"));

    for (file, old, new, value) in [
        ("far/src/lib.rs", "1_000_001", "1_000_002", "1000002"),
        ("outside.rs", "001", "002", "2000002"),
        ("included é.txt", "001", "002", "3000002"),
        ("kernels/table.bin", "\n", "\r\n", "4000002"),
        ("Cargo.toml", "['std']", "['std', 'big']", "6000002"),
        ("seed", "001", "002", "7000002"),
        ("Cargo.toml", "path = 'far' }", "path = 'far', features = ['more'] }", "1000102"),
    ] {
        project.edit(file, old, new);
        project.agrees_on(value);
    }
    project.word = "ab";
    project.agrees_on("5000002");

    let mistakes = "
        static mut ONLY_READ: u32 = 3;
        #[inline(never)]
        fn wait() { unsafe { core::arch::nvptx::_syncthreads() } }
        wait();
        unsafe { *out = (_x % 0.1).to_bits() + ONLY_READ }
        unsafe { *out.add(1) = near::COUNT.load(core::sync::atomic::Ordering::Relaxed) }";
    project.edit("kernels/src/lib.rs", "// More.", mistakes);
    project.is_refused(&["x.fmod(y)", "::ONLY_READ`", "`near::COUNT`", "::wait` has a barrier"]);
    project.edit(
        "kernels/src/lib.rs",
        mistakes,
        "static TABLE: [u32; 2] = [8, 9]; unsafe { *out = TABLE[_x as usize] }",
    );

    // Now only the host asks for the feature.
    project.edit("Cargo.toml", ", features = ['more']", "");
    project.edit("Cargo.toml", "[dependencies]\n", "[dependencies]\nfar = { path = 'far', features = ['more'] }\n");
    project.is_refused(&["the feature `more` of `far`", "host_only_feature"]);
    project.write("far/src/lib.rs", "#![no_std]\npub const VALUE: u32 = 1_000_003;");
    project.edit("build.rs", ".build()", ".host_only_feature(\"more\").build()");
    project.agrees_on("1000003");
}
