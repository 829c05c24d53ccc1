//! `gallery` and `bench`.

use serde_json::Value;

use crate::support::command::Folder;

fn assert_gallery(device: &str) {
    let folder = Folder::new();
    let ran = folder.run(&format!("warplab gallery --device {device} -o new/pictures")).succeeds();
    let notes = ran.stderr.clone();
    let text = ran.says(&format!("device: {device}")).says("check passed").text();
    let pictures: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("wrote ")).collect();
    assert!(pictures.iter().any(|name| name.ends_with("heat.png")), "{text}");
    let commands: Vec<_> = notes.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
    assert_eq!(commands.len(), pictures.len());
    for (name, command) in pictures.into_iter().zip(commands) {
        let written = folder.read(name);
        std::fs::remove_file(folder.path(name)).unwrap();
        folder.run(&command.replace("--check", &format!("--device {device}"))).succeeds();
        assert!(folder.read(name) == written, "{command} makes another picture");
        let picture = image::load_from_memory(&folder.read(name)).unwrap().into_rgb8();
        assert!(picture.pixels().any(|pixel| pixel != picture.get_pixel(0, 0)), "{name} is blank");
    }
}

#[test]
fn the_gallery_checks_and_writes_its_pictures_on_the_cpu() {
    assert_gallery("cpu");
}

#[test]
#[ignore = "needs a GPU"]
fn the_gallery_checks_and_writes_its_pictures_on_the_gpu() {
    assert_gallery("gpu");
}

#[test]
fn bench_measures_every_variant_and_gives_no_limit_for_the_simulator() {
    let ran = Folder::new().run("warplab bench heat --device sim --repeats 1 --json").succeeds();
    let bench: Value = serde_json::from_slice(&ran.stdout).unwrap();
    assert_eq!(bench["device"], "sim");
    let rows = bench["results"].as_array().unwrap();
    let variants = rows.iter().map(|row| ["case", "kernel"].map(|key| row[key].as_str().unwrap()).join(" "));
    assert_eq!(
        variants.collect::<Vec<_>>(),
        ["f32 tuned", "f32 tiled", "f32 textbook", "f64 tuned", "f64 tiled", "f64 textbook"]
    );
    assert!(rows.iter().all(|row| row["throughput"].as_f64().unwrap() > 0.0 && row["limit"].is_null()));
}

#[test]
fn an_unknown_exercise_is_answered_with_the_known_ones() {
    Folder::new().run("warplab bench cold").exits(2).says("heat");
}

#[test]
fn the_gallery_goes_on_when_nobody_reads_its_list() {
    let (folder, (_, writer)) = (Folder::new(), std::io::pipe().unwrap());
    // A folder in the second picture's place ends the run early.
    std::fs::create_dir(folder.path("diffuse-input.png")).unwrap();
    let ran = folder.command("warplab gallery --device cpu -o .").stdout(writer).output().unwrap();
    assert!(String::from_utf8_lossy(&ran.stderr).contains("it is a folder") && folder.path("heat.png").is_file());
}
