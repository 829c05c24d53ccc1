//! TOML scenes.

use proptest::prelude::*;
use warplab::raytrace::{Camera, Light, Material, Plane, Scene, Sphere, Vec3};
use warplab_app::files::Source;
use warplab_app::raytrace::scene::{self, Loaded};

use crate::support::command::Folder;
use crate::support::seeded;

pub const SCENE: &str = "\
background = [0.1, 0.2, 0.3]
ambient = [0.05, 0.05, 0.05]
[camera]
position = [0, 1, 5]
look_at = [0, 1, 0]
fov = 40
[[light]]
position = [4, 6, 3]
color = [1, 1, 1]
[material.floor]
color = [0.3, 0.3, 0.3]
reflectivity = 0.6
scatter = 0.2
[[plane]]
point = [0, 0, 0]
normal = [0, 1, 0]
material = 'floor'
[[sphere]]
center = [0, 1, 0]
radius = 1
material = 'floor'
";
const TRIANGLE: &str = "v 1 0 0\nv 0 1 0\nv 0 0 1\nvn 1 1 1\nf 1//1 2//1 3//1\n";

pub fn parse(name: &str, bytes: impl Into<Vec<u8>>) -> warplab::Result<Loaded> {
    scene::read_from(Source::from_bytes(name, bytes)?, None)
}

/// `text` as editors save it, on each system.
pub fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let noted = format!("# café\n{text}");
    let windows = format!("\u{FEFF}{}", noted.replace('\n', "\r\n"));
    vec![
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
        noted.chars().map(|character| character as u8).collect(),
        noted.replace('\n', "\r").replace(' ', "\t").trim_end().into(),
    ]
}

/// `text` with a few stretches cut out or replaced by `words`.
pub fn damaged(text: &'static str, words: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let word = prop::sample::select(words).prop_map(|word| word.as_bytes().to_vec());
    let edit =
        (any::<prop::sample::Index>(), 0..4usize, prop_oneof![4 => word, 1 => any::<u8>().prop_map(|b| vec![b])]);
    prop::collection::vec(edit, 1..4).prop_map(move |edits| {
        let mut bytes = text.as_bytes().to_vec();
        for (at, length, word) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), word);
        }
        bytes
    })
}

/// Damaged input must end in an error that names `name`, or in a scene that the tracer takes. Both must happen.
pub fn assert_survives(
    name: &str,
    inputs: impl Strategy<Value = Vec<u8>>,
    read: impl Fn(Vec<u8>) -> warplab::Result<Loaded>,
) {
    let accepted = std::cell::Cell::new(0);
    let test = |bytes| {
        match read(bytes) {
            Ok(loaded) => {
                accepted.set(accepted.get() + 1);
                warplab::raytrace::Tracer::new(&warplab::Engine::Cpu, warplab::Variant::Tuned, &loaded.scene)?;
            }
            Err(error) => prop_assert!(error.to_string().contains(name), "{error}"),
        }
        Ok(())
    };
    seeded(1500).run(&inputs, test).unwrap();
    assert!((15..1485).contains(&accepted.get()), "{accepted:?}");
}

fn with_mesh(folder: &Folder, keys: &str) -> warplab::Result<Loaded> {
    folder.write("scene.toml", format!("{SCENE}[[mesh]]\n{keys}\n"));
    scene::read(&folder.path("scene.toml"))
}

#[test]
fn a_scene_holds_what_its_file_says_and_the_defaults() {
    let (up, floor) = (Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.3, 0.3, 0.3));
    let mut expected = Scene::new(Camera { position: Vec3::new(0.0, 1.0, 5.0), look_at: up, up, fov: 40.0 });
    (expected.background, expected.ambient) = (Vec3::new(0.1, 0.2, 0.3), Vec3::new(0.05, 0.05, 0.05));
    expected.lights.push(Light { position: Vec3::new(4.0, 6.0, 3.0), color: Vec3::new(1.0, 1.0, 1.0) });
    expected.materials.push(material! { color: floor, reflectivity: 0.6, scatter: 0.2 });
    expected.planes.push(Plane { point: Vec3::ZERO, normal: up, material: 0 });
    expected.spheres.push(Sphere { center: up, radius: 1.0, material: 0 });
    for bytes in as_people_save(SCENE) {
        for name in ["scene.TOML", "stdin"] {
            let loaded = parse(name, bytes.clone()).unwrap();
            let parts =
                |s: Scene| (s.camera, s.background, s.ambient, s.lights, s.materials, s.planes, s.spheres, s.meshes);
            assert_eq!((parts(loaded.scene), loaded.warnings), (parts(expected.clone()), vec![]));
        }
    }
}

#[test]
fn one_table_counts_as_a_list_and_materials_keep_the_files_order() {
    let text = SCENE.replace("[[", "[").replace("]]", "]") + "[material.dark]\nshininess = 0x10";
    let Scene { lights, planes, spheres, materials, .. } = parse("s.toml", text).unwrap().scene;
    assert_eq!([lights.len(), planes.len(), spheres.len()], [1; 3]);
    assert_eq!([materials[0].shininess, materials[1].shininess], [32.0, 16.0]);
}

#[test]
fn a_mistake_is_reported_with_its_line_and_its_fix() {
    for (right, wrong, line, says) in [
        ("reflectivity", "reflectivty", 12, r#"unknown key "reflectivty"; did you mean "reflectivity"?"#),
        ("center", "centre", 19, r#"did you mean "center"?"#),
        ("[[sphere]]", "[[spheres]]", 18, r#"did you mean "sphere"?"#),
        ("[[sphere]]", "[[cone]]", 18, r#"use one of "background", "#),
        ("fov = 40", "ambient = [1, 1, 1]", 6, "at the top of the file"),
        ("'floor'", "'flor'", 17, r#"there is no material "flor"; did you mean "floor"?"#),
        ("[material.floor]", "[material]", 10, "write [material.NAME]"),
        ("scatter = 0.2", "scatter = 1.5", 13, "1.5 is out of range; use a finite number in [0, 1]"),
        ("scatter = 0.2", "scatter = -0.1", 13, "[0, 1]"),
        ("scatter = 0.2", "scatter = nan", 13, "finite"),
        ("[4, 6, 3]", "[4,\ninf, 3]", 9, "finite"),
        ("[4, 6, 3]", "[4, 1e39, 3]", 8, "finite"),
        ("[4, 6, 3]", "[4, 6]", 8, "needs 3 numbers, but has 2"),
        ("[4, 6, 3]", "[4, 6, 3, 1]", 8, "needs 3 numbers, but has 4"),
        ("radius = 1", "radius = 'one'", 20, r#"expected a number, but found "'one'""#),
        ("'floor'", "7", 17, "a name in quotes"),
        ("[camera]", "[[camera]]", 3, "write [camera]"),
        ("[camera]\nposition = [0, 1, 5]\nlook_at = [0, 1, 0]\nfov = 40", "", 1, "a scene needs a [camera]"),
        ("[1, 1, 1]", "'white'", 9, "three numbers"),
        ("[1, 1, 1]", "[1, -1, 1]", 9, "out of range"),
        ("look_at = [0, 1, 0]", "look_at = [0, 1, 5]", 5, "itself"),
        ("fov = 40", "fov = 180", 6, "180"),
        ("fov = 40", "up = [0, 0, 1]", 6, "up"),
        ("normal = [0, 1, 0]", "normal = [0, 0, 0]", 16, "no length"),
        ("[[light]]", &"[[light]]\n".repeat(257), 263, "this light is one too many; a scene may have 256"),
        ("radius = 1", "radius = 0", 20, "more than 0"),
        ("radius = 1", "", 18, "needs `radius = …`"),
        ("radius = 1", "radius = ", 20, "not valid TOML"),
        ("'floor'", r#""C:\models\a.obj""#, 17, "write a path with /"),
    ] {
        let error = parse("s.toml", SCENE.replacen(right, wrong, 1)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("s.toml:{line}: ")) && error.contains(says), "{wrong}: {error}");
    }
}

#[test]
fn a_scene_with_no_light_and_a_shape_with_no_material_get_warnings() {
    let loaded = parse("s.toml", "camera = { position = [0, 0, 1], look_at = [0, 0, 0] }").unwrap();
    assert!(loaded.warnings[0].contains("the scene is dark"));
    let loaded = parse("s.toml", format!("{SCENE}[[sphere]]\ncenter = [0, 0, 0]\nradius = 1")).unwrap();
    assert_eq!(loaded.warnings, ["s.toml:22: a shape with no `material` is drawn as clay"]);
}

#[test]
fn a_mesh_is_scaled_then_rotated_about_x_y_and_z_then_translated() {
    let keys = "file = 'a.obj'\nscale = [2, 1, 1]\nrotate = [90, 90, 180]\ntranslate = [10, 20, 30]";
    let scene = with_mesh(&Folder::with("a.obj", TRIANGLE), keys).unwrap().scene;
    let mesh = &scene.meshes[0];
    let found = mesh.positions.iter().copied().chain([mesh.normals[0] * 1.5]);
    for (found, expected) in found.zip([[10.0, 20.0, 28.0], [9.0, 20.0, 30.0], [10.0, 21.0, 30.0], [-1.0, 1.0, -0.5]]) {
        assert!((found - Vec3::from(expected)).length() < 1e-5, "{found:?} is not {expected:?}");
    }
}

#[test]
fn an_odd_space_in_a_files_name_is_kept() {
    let folder = Folder::with("9\u{202F}AM.obj", TRIANGLE);
    assert_eq!(with_mesh(&folder, "file = '9\u{202F}AM.obj'").unwrap().files, [folder.path("9\u{202F}AM.obj")]);
}

#[test]
fn a_mesh_keeps_its_mtl_unless_the_scene_names_a_material() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("models")).unwrap();
    folder.write("models/a.obj", format!("mtllib a.mtl\nusemtl red\n{TRIANGLE}"));
    folder.write("models/a.mtl", "newmtl red\nKd 1 0 0\n");
    let loaded =
        with_mesh(&folder, "file = 'models\\A.obj'\n[[mesh]]\nfile = 'models/a.obj'\nmaterial = 'floor'").unwrap();
    let Scene { meshes, materials, .. } = &loaded.scene;
    let colors: Vec<_> = meshes.iter().map(|mesh| materials[mesh.triangles[0].material as usize].color).collect();
    assert_eq!(colors, [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.3, 0.3, 0.3)]);
    assert_eq!(loaded.files.len(), 2);
}

#[test]
fn a_mesh_that_cannot_be_placed_is_an_error_at_its_line() {
    let folder = Folder::with("a.obj", TRIANGLE.replace("v 1 ", "v 100 "));
    for (keys, says) in [
        ("file = 'gone.obj'", r#"scene.toml:23: cannot read "gone.obj": there is no such file"#),
        ("file = '.'", "not a plain file"),
        ("file = 'a.obj'\nscale = [1, 0, 1]", "scene.toml:24: a scale of 0"),
        ("file = 'a.obj'\nscale = 1e12", "scene.toml:22: the mesh reaches past"),
        ("file = 'scene.toml'", "nor an OBJ model"),
    ] {
        let error = with_mesh(&folder, keys).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}

#[test]
#[cfg(unix)]
fn a_mesh_may_not_be_a_pipe() {
    let folder = Folder::new();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe.obj")).status().unwrap().success());
    assert!(with_mesh(&folder, "file = 'pipe.obj'").unwrap_err().to_string().contains("not a plain file"));
}

#[test]
fn a_scene_with_no_folder_opens_no_file() {
    let folder = Folder::with("a.obj", TRIANGLE);
    let text = format!("{SCENE}[[mesh]]\nfile = '{}'", folder.path("a.obj").display());
    assert!(parse("s.toml", text).unwrap_err().to_string().contains("may not name other files"));
}

#[test]
fn copies_of_a_mesh_are_counted_before_any_is_made() {
    let folder = Folder::with("a.obj", format!("{TRIANGLE}{}", "f 1//1 2//1 3//1\n".repeat(50_000)));
    let error = with_mesh(&folder, &["file = 'a.obj'"; 1001].join("\n[[mesh]]\n")).unwrap_err().to_string();
    assert!(error.contains("limit of 40000000 shapes"), "{error}");
}

#[test]
fn endless_or_deeply_nested_text_is_refused() {
    let endless = scene::read_from(Source::new("s.toml", std::io::repeat(b'\n'), None).unwrap(), None);
    assert!(endless.unwrap_err().to_string().contains("16 MiB"));
    for nested in [format!("a = {}", "[".repeat(100_000)), format!("{}a = 1", "a.".repeat(100_000))] {
        assert!(parse("s.toml", nested).unwrap_err().to_string().starts_with("s.toml:1: "));
    }
}

#[test]
fn no_damage_to_a_scene_causes_a_panic() {
    let words = &["", "0", "-", "9", "e-45", "e38", "nan", "[", "]", "{}", "'", "\n", "=", ".", ",", "é", "#", "0x"];
    assert_survives("s.toml", damaged(SCENE, words), |bytes| parse("s.toml", bytes));
}
