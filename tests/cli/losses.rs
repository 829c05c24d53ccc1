//! A full disk, an unwritable output, and an output that is also an input, for every command that writes.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::command::Folder;

const MODEL: &str = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n";
const SCENE: &str = "ambient = [1, 1, 1]\ncamera = { position = [0, 0, 5], look_at = [0, 0, 0] }\nmesh.file = 'm.obj'";

/// Each exercise, and each way of writing a file. `@` is the file's name without its extension.
const WRITERS: [&str; 12] = [
    "heat -n1 -d0.1 -o @.csv",
    "heat -n1 -d0.1 --frames 2 -o @.gif",
    "heat -n1 -d0.1 --report @.json",
    "diffuse in.pgm -o @.tif",
    "diffuse in.pgm --compare-gaussian=@.npy",
    "gaussian in.pgm --sigma 1 -o @.jpg",
    "cat-map 1 in.pgm -o @.pgm",
    "cat-map --plot-periods 5 -o @.bmp",
    "mandelbrot --size 4x4 -o @.png",
    "mandelbrot --size 4x4 --zoom-to 1 --frames 2 -o @.gif",
    "julia --example --size 4x4 -o @.npy",
    "raytrace s.toml --size 4x4 -o @.webp",
];

fn inputs() -> Folder {
    let folder = Folder::with("init", "3 3\n1 1 1e6\n");
    let files = [("in.pgm", "P2 2 2 9 1 2 3 4"), ("m.obj", MODEL), ("m.mtl", "newmtl a"), ("s.toml", SCENE)];
    files.iter().for_each(|(name, content)| folder.write(name, content));
    folder
}

/// Each file's name and bytes, links followed.
fn contents(folder: &Folder) -> Vec<(Vec<u8>, String)> {
    folder.names().into_iter().map(|name| (fs::read(folder.path(&name)).unwrap_or_default(), name)).collect()
}

/// The command line that writes to `stem`, and the file's name.
fn writing(writer: &str, stem: &str) -> (String, String) {
    let extension = writer.rsplit('@').next().unwrap();
    (format!("warplab {} --device cpu", writer.replace('@', stem)), format!("{stem}{extension}"))
}

#[test]
fn a_write_past_the_file_size_limit_fails_and_leaves_the_old_file_alone() {
    for writer in WRITERS {
        let (folder, (line, name)) = (inputs(), writing(writer, "out"));
        folder.write(&name, "old");
        let before = contents(&folder);
        folder.run_within("-f 0", &line).exits(1).says(&format!("cannot write {name}: File too large"));
        assert_eq!(contents(&folder), before, "{line}");
    }
}

#[test]
fn the_tools_that_write_leave_no_partial_file_past_the_file_size_limit() {
    for line in ["man-pages .", "gallery -o .", "new mine", "gaussian --sigma 1 in.pgm --format png -o ."] {
        let folder = inputs();
        let before = contents(&folder);
        folder.run_within("-f 0", &format!("warplab {line}")).exits(1).says("File too large");
        assert_eq!(contents(&folder), before, "{line}");
    }
}

#[test]
fn a_full_disk_is_an_error_that_names_the_file() {
    for writer in WRITERS {
        let (folder, (line, name)) = (inputs(), writing(writer, "full"));
        symlink("/dev/full", folder.path(&name)).unwrap();
        folder.run(&line).exits(1).says(&format!("cannot write {name}: No space left"));
    }
}

#[test]
fn a_full_stdout_is_an_error() {
    for line in ["heat -n1 -d0.1", "cat-map 1 in.pgm", "cat-map --period 5", "julia --example --size 4x4 --show", "ptx"]
    {
        let folder = inputs();
        let mut command = folder.command(&format!("warplab {line}"));
        let output =
            command.env("WARPLAB_DEVICE", "cpu").stdout(fs::File::create("/dev/full").unwrap()).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && stderr.contains("No space left"), "{line}: {stderr}");
    }
}

#[test]
fn an_unwritable_output_is_refused_before_a_device_is_opened() {
    // Even root can make no file there.
    for writer in WRITERS.iter().filter(|writer| !writer.contains("--plot")) {
        let (line, name) = writing(writer, "/proc/out");
        let ran = inputs().run(&line).exits(1).says(&format!("cannot write {name}"));
        assert!(!ran.stderr.contains("device:"), "{line}: {}", ran.stderr);
    }
}

#[test]
fn no_output_replaces_an_input_that_it_cannot_stand_for_even_through_a_link() {
    let folder = inputs();
    folder.run("warplab mandelbrot --size 4x4 --device cpu -o place.png").succeeds();
    for (line, input, link) in [
        ("heat -n1 -d0.1 -o", "init", "link.csv"),
        ("heat -n1 -d0.1 --report", "init", "link"),
        ("gaussian in.pgm --sigma 1 --report", "in.pgm", "link"),
        ("diffuse in.pgm --report", "in.pgm", "link"),
        ("cat-map 1 in.pgm -o out.pgm --report", "in.pgm", "link"),
        ("mandelbrot --location place.png -o", "place.png", "link.png"),
        ("julia --c 0,1 --location place.png --report", "place.png", "link"),
        ("mandelbrot --location place.png --zoom-to 1 --frames 2 -o z.png --report", "place.png", "link"),
        ("raytrace s.toml -o", "s.toml", "link.png"),
        ("raytrace s.toml -o", "m.obj", "link.png"),
        ("raytrace m.obj --report", "m.mtl", "link"),
        // Neither output exists yet.
        ("heat -n1 -d0.1 -o new.npy --report", "new.npy", "link"),
    ] {
        symlink(input, folder.path(link)).unwrap();
        let before = contents(&folder);
        folder.run(&format!("warplab {line} {link} --device cpu")).exits(2).says("; give");
        assert_eq!(contents(&folder), before, "{line}");
        fs::remove_file(folder.path(link)).unwrap();
    }
}

#[test]
fn a_run_in_place_gives_what_it_would_elsewhere_and_spares_a_hard_link() {
    let folder = inputs();
    folder.run("warplab heat -n0 -d0 --device cpu -o in.npy").succeeds();
    for (line, input) in [("heat -n1 -d0.5", "in.npy"), ("gaussian --sigma 1", "in.pgm"), ("cat-map 1", "in.npy")] {
        let (old, link) = (folder.read(input), folder.path("link"));
        fs::hard_link(folder.path(input), &link).unwrap();
        for output in [&format!("other-{input}"), input] {
            folder.run(&format!("warplab {line} {input} --device cpu -o {output}")).succeeds();
        }
        assert_eq!(folder.read(input), folder.read(&format!("other-{input}")), "{line}");
        assert!(folder.read("link") == old && folder.read(input) != old, "{line}");
        fs::remove_file(link).unwrap();
    }
}
