//! `warplab raytrace`.

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use serde_json::Value;

use super::scenes::SCENE;
use crate::support::command::{Folder, Ran};

const TRACE: &str = "warplab raytrace --device cpu --size 16x9";
/// A mirror that fills the picture, under an even sky.
const MIRROR: &str = "background = [1, 0.5, 0.25]
camera = { position = [0, 0, 1], look_at = [0, 0, 0], fov = 10 }
material.mirror = { reflectivity = 0.5, scatter = 0.3 }
plane = [{ point = [0, 0, 0], normal = [0, 0, 1], material = 'mirror' }]";

fn picture(folder: &Folder, name: &str) -> image::RgbImage {
    image::load_from_memory(&folder.read(name)).unwrap().into_rgb8()
}

#[test]
fn with_no_scene_the_example_goes_to_raytrace_png() {
    let folder = Folder::new();
    folder
        .run(&format!("{TRACE} --check"))
        .succeeds()
        .says("device: cpu")
        .says("wrote raytrace.png")
        .says("check passed");
    folder.run(&format!("{TRACE} --example -o example.png")).succeeds();
    assert_eq!(picture(&folder, "raytrace.png").dimensions(), (16, 9));
    assert_eq!(folder.read("raytrace.png"), folder.read("example.png"));
}

#[test]
fn show_draws_in_the_terminal_and_writes_no_file() {
    let folder = Folder::new();
    assert!(folder.run(&format!("{TRACE} --show")).succeeds().text().lines().count() > 4);
    assert!(folder.names().is_empty());
}

#[test]
fn npy_is_linear_and_png_is_srgb() {
    let folder = Folder::with("mirror.toml", MIRROR);
    folder.run(&format!("{TRACE} mirror.toml -o a.npy")).succeeds();
    let npy = folder.read("a.npy");
    let (header, samples) = npy.split_at(npy.len() - 16 * 9 * 3 * 4);
    assert!(String::from_utf8_lossy(header).contains("(9, 16, 3"));
    let mut pairs = samples.as_chunks().0.iter().zip([0.5, 0.25, 0.125].into_iter().cycle());
    assert!(pairs.all(|(&bytes, expected)| (f32::from_le_bytes(bytes) - expected).abs() < 1e-5));
    Ran::from(&mut folder.command(&format!("{TRACE} - -o a.png")), MIRROR.as_bytes()).succeeds();
    assert!(picture(&folder, "a.png").pixels().all(|pixel| pixel.0 == [188, 137, 99]));
}

#[test]
fn a_run_reports_its_rays_and_a_threshold_or_depth_can_leave_none() {
    let folder = Folder::with("mirror.toml", MIRROR);
    let text = folder.run(&format!("{TRACE} mirror.toml --samples 2")).succeeds().text();
    assert!(text.starts_with("notable rays: 288\nchild grids: ") && text.ends_with("\nchild rays: 73728\n"), "{text}");
    for none in ["--threshold 0.5", "--depth 0"] {
        let ran = folder.run(&format!("{TRACE} mirror.toml {none}")).succeeds();
        ran.prints("notable rays: 0\nchild grids: 0\nchild rays: 0\n");
    }
}

#[test]
fn options_override_the_scenes_camera_and_scatter() {
    let edited = SCENE.replace("[0, 1, 5]", "[-3, 2, 4]").replace("at = [0, 1, 0]", "at = [-1, 1, 0]");
    let folder = Folder::with("edited.toml", edited.replace("fov = 40", "fov = 55").replace("ter = 0.2", "ter = 0.9"));
    folder.write("scene.toml", SCENE);
    let changes = "--camera -3,2,4 --look-at -1,1,0 --fov 55 --scatter 0.1 --scatter 0.9";
    for arguments in ["edited.toml -o a.npy", &format!("scene.toml {changes} -o b.npy"), "scene.toml -o c.npy"] {
        folder.run(&format!("{TRACE} {arguments}")).succeeds();
    }
    assert!(folder.read("a.npy") == folder.read("b.npy") && folder.read("a.npy") != folder.read("c.npy"));
}

#[test]
fn a_camera_that_looks_straight_down_takes_another_up() {
    let (folder, above) = (Folder::new(), format!("{TRACE} --camera 0,10,0 --look-at 0,0,0 --fov 40"));
    folder.run(&above).exits(2).says("up = [0.0, 1.0, 0.0] gives no direction");
    folder.run(&format!("{above} --up 0,0,-1 --depth 0 -o a.png")).succeeds();
    folder.run(&format!("{above} --up 0,0,1 --depth 0 -o b.png")).succeeds();
    assert!(picture(&folder, "a.png") != picture(&folder, "b.png"));
    assert!(image::imageops::rotate180(&picture(&folder, "a.png")) == picture(&folder, "b.png"));
}

#[test]
fn frames_make_an_orbit_and_several_scatters_a_row() {
    let folder = Folder::new();
    folder.run(&format!("{TRACE} --frames 3 -o orbit.gif --check")).succeeds().says("check passed");
    let frames = GifDecoder::new(std::io::Cursor::new(folder.read("orbit.gif"))).unwrap().into_frames();
    let frames: Vec<_> = frames.map(|frame| frame.unwrap().into_buffer()).collect();
    assert!(frames.len() == 3 && frames[0] != frames[1] && frames[1] != frames[2] && frames[2] != frames[0]);

    folder.run(&format!("{TRACE} --size 100x4 --scatter 0,0.5,1 --check")).succeeds().says("check passed");
    assert!((300..400).contains(&picture(&folder, "raytrace.png").width()));
}

#[test]
fn dynamic_names_the_textbook_kernel_and_the_simulator_profiles_and_reports() {
    let folder = Folder::new();
    let line = "warplab raytrace --size 4x3 --kernel dynamic --profile --check --repeats 2 --report r.json";
    folder.run(line).succeeds().says("device: sim").says("check passed").says("raytrace").says("median of 2");
    let report: Value = serde_json::from_slice(&folder.read("r.json")).unwrap();
    assert_eq!([&report["exercise"], &report["device"], &report["kernel"]], ["raytrace", "sim", "textbook"]);
}

#[test]
#[ignore = "needs a GPU"]
fn both_kernels_render_the_example_and_a_model_on_the_gpu() {
    let folder = Folder::with("knot.obj", include_str!("../../examples/scenes/knot.obj"));
    for (input, kernel) in
        ["--example", "knot.obj"].into_iter().flat_map(|input| [(input, "tuned"), (input, "dynamic")])
    {
        let line = format!("warplab raytrace {input} --device gpu --kernel {kernel} --size 320x180 --check");
        let text = folder.run(&line).succeeds().says("check passed").text();
        assert_eq!(text.contains("child grids: 0\n"), kernel == "tuned", "{text}");
    }
}

#[test]
fn wrong_usage_names_its_cause_and_writes_nothing() {
    let folder = Folder::new();
    for (arguments, says) in [
        ("--scatter 1.5", "[0, 1]"),
        ("--scatter -0.1", "[0, 1]"),
        ("--threshold nan", "threshold"),
        ("--depth 65", "0 to 64"),
        ("--size 0x9", "WIDTHxHEIGHT"),
        ("--samples 0", "samples"),
        ("--camera 1,2", "expected 3 numbers"),
        ("--camera 1,2,3 --look-at 1,2,3", "itself"),
        ("--fov 180", "180"),
        ("--kernel dynamic", "--device sim"),
        ("--frames 3", "FILE.gif"),
        ("-o a.csv", ".npy"),
        ("--scatter 0,1 -o a.npy", "one value"),
        ("--example a.toml", "--example"),
    ] {
        folder.run(&format!("{TRACE} {arguments}")).exits(2).says(says);
    }
    folder.run(&format!("{TRACE} --size 1000000x1000000")).exits(1).says("of memory");
    assert!(folder.names().is_empty());
}

#[test]
fn a_bad_scene_fails_with_its_place_and_a_missing_mtl_only_warns() {
    let folder = Folder::with("s.toml", SCENE.replace("radius", "raduis"));
    folder.run(&format!("{TRACE} s.toml")).exits(1).says("error: s.toml:20: ");
    folder.write("m.obj", "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    folder.run(&format!("{TRACE} m.obj -q --check")).succeeds().says("warning: m.obj:1: ").says("gone.mtl");
}

#[test]
fn no_output_replaces_the_scene_or_a_file_that_it_names() {
    let scene = format!("{SCENE}[[mesh]]\nfile = 'model.png'\nmaterial = 'floor'");
    let files =
        [("s.toml", &*scene), ("model.png", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"), ("m.mtl", "newmtl a")];
    let folder = Folder::new();
    files.iter().for_each(|(name, text)| folder.write(name, text));
    for output in ["--report ./s.toml", "-o model.png", "--report m.mtl"] {
        folder.run(&format!("{TRACE} s.toml {output}")).exits(2).says("would replace the input");
    }
    assert!(files.iter().all(|(name, text)| folder.read(name) == text.as_bytes()) && folder.names().len() == 3);
}

#[test]
fn the_example_scenes_render_and_pass_the_check_with_no_warning() {
    let folder = Folder::new();
    macro_rules! copy {
        ($($name:literal),*) => { $(folder.write($name, include_str!(concat!("../../examples/scenes/", $name)));)* };
    }
    copy!("knot.toml", "knot.obj", "lanterns.toml", "pearls.toml");
    for scene in ["knot", "lanterns", "pearls"] {
        let ran = folder.run(&format!("{TRACE} {scene}.toml --check")).succeeds().says("check passed");
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    }
}
