//! OBJ models, their MTL files, and the stage that a bare one gets.

use std::f64::consts::TAU;

use warplab::raytrace::{Material, Mesh, Scene, Settings, Tracer, Vec3};
use warplab::{Engine, Progress, Variant};
use warplab_app::raytrace::scene::{self, Loaded};

use super::scenes::{as_people_save, assert_survives, damaged, parse};
use crate::support::command::Folder;
use crate::support::data;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const CUBE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\nf 1 2 6 5\nf 4 8 7 3\n";
/// The cube's sides that face +x, -x, +z and -z.
const WALLS: [&str; 4] = ["f 2 3 7 6\n", "f 1 5 8 4\n", "f 5 6 7 8\n", "f 4 3 2 1\n"];

fn model(text: impl Into<Vec<u8>>) -> Scene {
    parse("m.obj", text).unwrap().scene
}

fn with_mtl(library: &str, mtl: &str, names: &[&str]) -> warplab::Result<Loaded> {
    let folder = Folder::with("my paints.mtl", mtl);
    folder.write("empty.mtl", "# no materials\n");
    let faces: String = names.iter().map(|name| format!("usemtl {name}\nf 1 2 3\n")).collect();
    folder.write("m.obj", format!("mtllib {library}\n{SQUARE}{faces}"));
    scene::read(&folder.path("m.obj"))
}

fn materials(scene: &Scene) -> Vec<Material> {
    scene.meshes[0].triangles.iter().map(|triangle| scene.materials[triangle.material as usize]).collect()
}

/// Each triangle's normal, as long as its area.
fn areas(mesh: &Mesh) -> impl Iterator<Item = Vec3> {
    let corners = mesh.triangles.iter().map(|triangle| triangle.corners.map(|corner| mesh.positions[corner as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a) * 0.5)
}

/// One face, whose corners lie on circles of the given radii in turn.
fn star(corners: usize, radii: [f64; 2]) -> String {
    let vertex = |at: usize| {
        let (sin, cos) = (TAU * at as f64 / corners as f64).sin_cos();
        format!("v {} {} 0\n", radii[at % 2] * cos, radii[at % 2] * sin)
    };
    (0..corners).map(vertex).chain(["f".into()]).chain((1..=corners).map(|at| format!(" {at}"))).collect()
}

#[test]
fn every_way_of_writing_a_square_gives_the_same_scene() {
    let plain = format!("{SQUARE}f 1 2 3 4\n");
    let spellings = [
        format!("{SQUARE}f -4 -3 -2 -1\nv 9 9 9"),
        format!("f 1 2 3 4\n{SQUARE}"),
        format!("{SQUARE}vt 0 0\no a b\ng c\ns 1\nl 1 2\nf 1/1 2/1/ \\\n  3// 4 # a note"),
        format!("{SQUARE}vn 0 0 0\nvn nan nan nan\nvn -1.#IND -1.#IND -1.#IND\nf 1//1 2//2 3//3 4//1"),
        format!("{SQUARE}f 1//1 2/7/2 3/0/0 4/-9/-9"),
        format!("{SQUARE}vn 1 x 0\nvn 1 0\nvt nan\nf 1/x/1 2//2 3//99999999999 4//-nan"),
        format!("v nan 0 0\nv 1 2\n{SQUARE}v 1e99 0 0\nf 3 4 5 6"),
        "V 0,0 0,0 0,0\nv +1. 0 0 1.0\nv 1e0\u{A0}1 0\nv .0 1 0 0.5\nF 1 2 3 4".into(),
        "v 5e8 7e8 0\nv 500000002 7e8 0\nv 500000002 700000002 0\nv 5e8 700000002 0\nf 1 2 3 4".into(),
    ];
    let expected = model(&*plain);
    assert_eq!(expected.meshes[0].triangles.len(), 2);
    for bytes in spellings.map(Vec::from).into_iter().chain(as_people_save(&plain)) {
        let Loaded { scene, warnings, .. } = parse("stdin", bytes.clone()).unwrap();
        let (mesh, plain) = (&scene.meshes[0], &expected.meshes[0]);
        let near = mesh.positions.iter().zip(&plain.positions).all(|(&a, &b)| (a - b).length() < 1e-6);
        assert!(near && mesh.triangles == plain.triangles && warnings.is_empty(), "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (line, says) in [
        ("f 0 1 2", "there is no vertex 0; indices count from 1"),
        ("f 1 2 5", "vertex 5 is out of range; the file has 4"),
        ("f 1 2 \\\n-5", "vertex -5 is out of range; only 4 come before"),
        ("f 1 2 99999999999", "out of range"),
        ("f 1 2", "at least 3 corners"),
        ("f 1 2 3.5", r#""3.5" is no corner"#),
        ("v 1 2\nf 1 2 5", "found 2 numbers"),
        ("v 1 2 nan\nf 1 2 -1", "not a finite number"),
        ("v 1 2 1.#INF\nf 5 1 2", "not a finite number"),
    ] {
        let error = parse("m.obj", format!("{SQUARE}{line}\nf 1 2 3")).unwrap_err().to_string();
        assert!(error.starts_with("m.obj:5: ") && error.contains(says), "{line}: {error}");
    }
}

#[test]
fn a_file_with_nothing_to_draw_says_why() {
    for (text, says) in [
        (SQUARE.to_owned(), "vertices but no faces"),
        (format!("{SQUARE}f 1 2 1"), "any area"),
        ("solid a\n".to_owned() + &"vertex 1 2 3\n".repeat(999), "export the model as OBJ"),
    ] {
        assert!(parse("m.obj", text).unwrap_err().to_string().contains(says), "{says}");
    }
    let warnings = parse("m.obj", format!("{SQUARE}ff 1 2 4\nf 1 2 3")).unwrap().warnings;
    assert!(warnings[0].starts_with(r#"m.obj:5: "ff" is not"#), "{warnings:?}");
}

#[test]
fn a_concave_polygon_is_covered_once_by_triangles_that_face_its_way() {
    for corners in [4, 8, 12, 100] {
        let scene = model(star(corners, [1.0, 0.3]));
        let expected = corners as f32 * 0.3 * (TAU as f32 / corners as f32).sin() / 2.0;
        assert!(areas(&scene.meshes[0]).all(|area| area.z > -1e-7));
        assert!((areas(&scene.meshes[0]).map(Vec3::length).sum::<f32>() - expected).abs() < 1e-5, "{corners}");
    }
}

#[test]
fn only_a_concave_polygon_has_a_limit_on_its_corners() {
    assert_eq!(model(star(5000, [1.0, 1.0])).meshes[0].triangles.len(), 4998);
    let error = parse("m.obj", star(5000, [1.0, 0.3])).unwrap_err().to_string();
    assert!(error.starts_with("m.obj:5001: a concave face may have"), "{error}");
}

#[test]
fn with_no_normals_a_box_is_flat_and_a_tube_is_round() {
    let is_flat = |text: String| model(text).meshes[0].triangles.iter().all(|triangle| triangle.normals.is_none());
    assert!(is_flat(format!("{CUBE}{}", WALLS.concat())));

    // Each side has vertices of its own, as the patches of the Utah teapot have.
    let vertex = |(step, y): (u32, u32)| {
        let (sin, cos) = (TAU * f64::from(step) / 12.0).sin_cos();
        format!("v {cos:.6} {y} {sin:.6}\n")
    };
    let side = |at| [(at, 0), (at, 1), (at + 1, 1), (at + 1, 0)].map(vertex).concat() + "f -4 -3 -2 -1\n";
    let tube: String = (0..12).map(side).collect();
    let mesh = &model(&*tube).meshes[0];
    for triangle in &mesh.triangles {
        for (corner, normal) in triangle.corners.into_iter().zip(triangle.normals.unwrap()) {
            let outwards = Vec3 { y: 0.0, ..mesh.positions[corner as usize] }.normalized();
            assert!((mesh.normals[normal as usize] - outwards).length() < 1e-4);
        }
    }
    assert_eq!(model(tube.replace("f -4 -3 -2 -1", "f -4//1 -3//2 -2//3 -1//4")).meshes[0], *mesh);
    assert!(is_flat(format!("s off\n{tube}")));
}

#[test]
fn an_mtl_gives_colour_highlights_emission_and_mirrors() {
    let mtl = "newmtl Material #1\nKd 1 0 0 # red\nKs 0.5\nNs 50\nillum 2\n\
               newmtl Material #2\n\tKD 0,5 0 1\nKe 3 2 1\nKs 1 1 1\nillum 1\n\
               newmtl steel # polished\nKs 0.75 0.75 0.75\nNs 200\nillum 3\n";
    let loaded = with_mtl("my paints.mtl", mtl, &["Material #1", "Material #2", "steel # again"]).unwrap();
    let [red, lamp, steel] = materials(&loaded.scene)[..] else { panic!() };
    let grey = Vec3::new(0.5, 0.5, 0.5);
    assert_eq!((red.color, red.specular, red.shininess, red.reflectivity), (Vec3::new(1.0, 0.0, 0.0), grey, 50.0, 0.0));
    assert_eq!(
        [lamp.color, lamp.emission, lamp.specular],
        [[0.5, 0.0, 1.0], [3.0, 2.0, 1.0], [0.0; 3]].map(Vec3::from)
    );
    assert_eq!((steel.reflectivity, steel.scatter, loaded.warnings), (0.75, 0.1, vec![]));

    let error = with_mtl("my paints.mtl", "newmtl a\nKd 1 red 0", &["a"]).unwrap_err().to_string();
    assert!(error.contains(r#"my paints.mtl:2: "red" is not a finite number"#), "{error}");
}

#[test]
fn a_flaw_in_a_material_that_no_face_uses_is_harmless() {
    let mtl = "newmtl bad\nKd 1 red 0\nmap_Kd a.png\nnewmtl a\nKd 0 1 0";
    let loaded = with_mtl("my paints.mtl", mtl, &["bad\nusemtl a"]).unwrap();
    assert_eq!((materials(&loaded.scene)[0].color, loaded.warnings), (Vec3::new(0.0, 1.0, 0.0), vec![]));
}

#[test]
fn an_mtl_is_found_by_the_name_that_windows_gave_it() {
    let names =
        [r".\my paints.mtl", r"C:\Users\me\My Paints.MTL", "\"my paints.mtl\"", "empty.mtl\nmtllib my paints.mtl # 2"];
    for library in names {
        let loaded = with_mtl(library, "newmtl a\nKd 0 1 0", &["a"]).unwrap();
        assert_eq!((materials(&loaded.scene)[0].color, loaded.warnings), (Vec3::new(0.0, 1.0, 0.0), vec![]));
    }
}

#[test]
fn what_cannot_be_painted_gets_one_warning_and_stays_visible() {
    for (library, name, says) in [
        ("gone.mtl", "a", r#"m.obj:1: cannot read "gone.mtl""#),
        ("empty.mtl gone.mtl", "a", r#"m.obj:1: cannot read "gone.mtl""#),
        (".", "a", "not a plain file"),
        ("my paints.mtl", "b", r#"m.obj:6: drawing clay for the material "b""#),
        ("my paints.mtl", "a", "textures are not drawn"),
    ] {
        let Loaded { scene, warnings, .. } = with_mtl(library, "newmtl a\nKd 0 0 0\nmap_Kd a.png", &[name]).unwrap();
        assert!(warnings.len() == 1 && warnings[0].contains(says), "{warnings:?}");
        assert!(materials(&scene)[0].color.length() > 0.5);
    }
}

#[test]
fn a_face_with_no_material_takes_its_vertices_colours() {
    for white in ["1", "255"] {
        let scene = model(SQUARE.replace('\n', &format!(" {white} 0 {white}\n")) + "v 0 0 0 999 0 0\nf 1 2 3 4");
        assert!(materials(&scene).iter().all(|material| (material.color - Vec3::new(1.0, 0.0, 1.0)).length() < 1e-6));
    }
}

#[test]
fn a_staged_model_of_any_size_is_wholly_in_view_and_above_a_glossy_floor() {
    for size in ["1e-20", "1", "1e20"] {
        let scene = model(CUBE.replace(" 1\nv", " S\nv").replace("v 1", "v S").replace('S', size) + &WALLS.concat());
        let (camera, floor) = (scene.camera, scene.planes[0]);
        for &point in &scene.meshes[0].positions {
            let cosine = (point - camera.position).normalized().dot((camera.look_at - camera.position).normalized());
            assert!(cosine > (camera.fov / 2.0).to_radians().cos() && point.y > floor.point.y, "{size}: {point:?}");
        }
        assert!(scene.materials[floor.material as usize].reflectivity > 0.1);
    }
}

#[test]
fn a_room_is_seen_from_its_open_side_and_lit_from_inside() {
    for (open, out) in WALLS.into_iter().zip([[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0]]) {
        let Scene { camera, lights, .. } = model(format!("{CUBE}{}", WALLS.concat().replace(open, "")));
        assert!((camera.position - camera.look_at).normalized().dot(out.into()) > 0.99, "{open}");
        assert!((lights[0].position - camera.look_at).length() < 0.5);
    }
}

#[test]
fn no_damage_to_a_model_or_its_mtl_causes_a_panic() {
    const MODEL: &str = "mtllib m.mtl\nv 0 0 0\nv 4 0 0 1 0 0\nv 4 4 1\nv 2 1 0\nv 0 4 0\nvn 0 0 1\nvt 0 0\n\
                         f 1 2 3 4 5\nusemtl a\ns off\nf -1/1/1 -2//-1 \\\n-4/1/1\n";
    const MTL: &str = "newmtl a\nKd 0 0 0\nKs 0.5 0.5 0.5\nKe 1 2 3\nNs 10\nillum 3\n";
    let words = &["", "0", " 1", "-", "9", "e-300", "e37", "nan", "/", "\\\n", "\n", "\nf ", "\nv ", " ", "é", "#"];
    let folder = Folder::new();
    let read = |model: &[u8], mtl: &[u8]| {
        folder.write("m.obj", model);
        folder.write("m.mtl", mtl);
        scene::read(&folder.path("m.obj"))
    };
    assert_survives("m.obj", damaged(MODEL, words), |bytes| read(&bytes, MTL.as_bytes()));
    assert_survives("m.mtl", damaged(MTL, words), |bytes| read(MODEL.as_bytes(), &bytes));
}

#[test]
#[ignore = "needs the real files"]
fn data_real_models_have_their_triangles_and_are_lit() {
    for (name, triangles, warnings) in
        [("teapot", 6320, 0), ("spot", 5856, 0), ("CornellBox-Original", 36, 0), ("missing_material_file", 36, 1)]
    {
        let loaded = scene::read(&data(&format!("models/{name}.obj"))).unwrap();
        assert_eq!((loaded.scene.meshes[0].triangles.len(), loaded.warnings.len()), (triangles, warnings), "{name}");
        let mut settings = Settings::default();
        settings.size = [32, 32];
        let mut tracer = Tracer::new(&Engine::Cpu, Variant::Tuned, &loaded.scene).unwrap();
        tracer.render(&loaded.scene.camera, &settings, Progress::NONE).unwrap();
        let image = tracer.image().unwrap();
        assert!(image.samples().chunks(3).filter(|pixel| pixel[0] > 0.2).count() > 100, "{name}");
    }
}
