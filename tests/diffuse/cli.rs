//! `warplab diffuse` on one image.

use image::ImageFormat::Png;
use serde_json::Value;

use crate::support::command::{Folder, Ran};
use crate::support::images::{frames, noise, row, values};

fn diffuse(folder: &Folder, arguments: &str) -> Ran {
    folder.run(&format!("warplab diffuse --device cpu {arguments}"))
}

fn noisy() -> Folder {
    Folder::with("in.png", noise(0, Png))
}

/// The number after `label` on stdout.
fn figure(ran: &Ran, label: &str) -> f64 {
    let text = ran.text();
    let line = text.lines().find_map(|line| line.strip_prefix(label)).unwrap_or_else(|| panic!("{label}\n{text}"));
    line.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn one_step_follows_each_diffusivitys_formula() {
    // Across a step of 1, τ·g(1) flows from the bright side to the dark one.
    let folder = Folder::with("in.npy", row(&[0.0, 1.0]));
    let exp = 0.1 * (-2.0f32).exp() / 0.5;
    for (name, flow) in [("linear", 0.2), ("one", 0.2), ("huber", 0.1), ("exp", exp), ("perona-malik", 0.04)] {
        diffuse(&folder, &format!("in.npy --diffusivity {name} --epsilon 0.5 --steps 1 -o out.npy")).succeeds();
        let result = values(&folder, "out.npy").into_samples();
        assert!((result[0] - flow).abs() < 1e-6 && (result[1] - 1.0 + flow).abs() < 1e-6, "{name}: {result:?}");
    }
}

#[test]
fn with_epsilon_the_defaults_are_100_huber_steps_into_diffuse_png() {
    let folder = noisy();
    diffuse(&folder, "in.png --epsilon 0.01").succeeds().prints("").says("wrote diffuse.png");
    diffuse(&folder, "in.png --diffusivity huber --steps 100 --epsilon 0.01 --tau 0.002 -o same.png").succeeds();
    assert_eq!(folder.read("diffuse.png"), folder.read("same.png"));
    assert_ne!(values(&folder, "diffuse.png"), values(&folder, "in.png"));
    diffuse(&folder, "diffuse.png").exits(2).says("would replace the input");
}

#[test]
fn showing_or_comparing_writes_no_default_file() {
    let folder = noisy();
    assert!(!diffuse(&folder, "in.png --show").succeeds().stdout.is_empty());
    diffuse(&folder, "in.png --compare-gaussian").succeeds();
    assert_eq!(folder.names(), ["in.png"]);
}

fn assert_checked_on(device: &str) {
    let folder = noisy();
    for flags in ["--kernel tuned", "--kernel textbook", "--compare-gaussian", "--gray --diffusivity exp"] {
        let ran =
            diffuse(&folder, &format!("in.png --steps 7 --check --report - -o out.png --device {device} {flags}"));
        let text = ran.succeeds().says("check passed").text();
        let report: Value = serde_json::from_str(&text[text.find('{').unwrap()..]).unwrap();
        assert_eq!((report["exercise"].as_str(), report["device"].as_str()), (Some("diffuse"), Some(device)));
    }
}

#[test]
fn either_kernel_is_checked_and_timed_on_the_simulator() {
    assert_checked_on("sim");
}

#[test]
#[ignore = "needs a GPU"]
fn either_kernel_is_checked_and_timed_on_the_gpu() {
    assert_checked_on("gpu");
}

#[test]
fn an_unstable_tau_runs_with_a_warning_that_gives_the_bound() {
    let folder = noisy();
    diffuse(&folder, "in.png -q --tau 0.01").succeeds().says("unstable; it must stay below 0.0025 for --epsilon 0.01");
    assert_eq!(diffuse(&folder, "in.png -q --tau 0.0025").succeeds().stderr, "");
}

#[test]
fn a_diverged_run_warns_is_marked_and_fails_the_check() {
    let folder = noisy();
    let ran = diffuse(&folder, "in.png -q --diffusivity linear --tau 2 --check --compare-gaussian -o out.png");
    assert!(figure(&ran.exits(3).says("unstable").says("warning: the run diverged"), "largest difference:").is_nan());
    let result = values(&folder, "out.png");
    assert!(matches!(result.pixel(6, 4), &[red, 1.0, blue] if red.max(blue) < 0.5), "{:?}", result.pixel(6, 4));
}

#[test]
fn bad_parameters_are_wrong_usage_and_write_nothing() {
    let folder = noisy();
    for (flags, cause) in [
        ("--epsilon 0", "epsilon"),
        ("--epsilon -1e-3", "epsilon"),
        ("--epsilon nan", "epsilon"),
        ("--tau -0.1", "tau"),
        ("--steps -1", "whole number"),
        ("--time -1", "time"),
        ("--strength -1", "a factor"),
        ("--strength 2 --steps 5", "cannot be used with"),
        ("--strength 2 --diffusivity linear", "keeps edges"),
        ("--time 1 --steps 5", "cannot be used with"),
        ("--time 1e9 --compare-gaussian", "less time"),
        ("--frames 3", ".gif"),
        ("--report in.png", "--report"),
        ("--compare-gaussian=in.png", "--compare-gaussian"),
        ("--compare-gaussian=a.png -o a.png", "--compare-gaussian"),
        ("-o out.xyz", "unknown extension"),
    ] {
        diffuse(&folder, &format!("in.png {flags}")).exits(2).says(cause);
    }
    assert_eq!(folder.names(), ["in.png"]);
}

#[test]
fn the_comparison_gives_sigma_and_says_how_it_came_about() {
    let folder = noisy();
    for (flags, line) in [
        ("--steps 40", "sigma: 4.000000 = √(2τN)"),
        ("--time 8", "sigma: 4.000000 = √(2T)"),
        ("--steps 40 --diffusivity huber", "sigma: 4.000000 = √(2τN·g(0)), the blur of flat regions"),
        ("--steps 0", "sigma: 0.000000 = √(2τN)"),
    ] {
        let text = diffuse(&folder, &format!("--compare-gaussian in.png {flags}")).succeeds().text();
        assert_eq!(text.lines().next(), Some(line));
    }
}

#[test]
fn the_comparisons_file_and_figures_agree_with_the_two_commands() {
    let folder = Folder::with("in.npy", row(&[0.0, 0.0, 1.0, 0.5]));
    let ran = diffuse(&folder, "in.npy --steps 2 --tau 0.25 --compare-gaussian=all.npy -o ours.npy").succeeds();
    folder.run("warplab gaussian in.npy --sigma 1 --device cpu -o theirs.npy").succeeds();
    let [ours, theirs, all] = ["ours.npy", "theirs.npy", "all.npy"].map(|name| values(&folder, name).into_samples());
    let differences: Vec<_> = ours.iter().zip(&theirs).map(|(ours, theirs)| ours - theirs).collect();
    assert_eq!(all, [ours, theirs, differences.clone()].concat());
    let largest = differences.iter().fold(0.0, |largest, by| by.abs().max(largest));
    let rms = (differences.iter().map(|by| by * by).sum::<f32>() / 4.0).sqrt();
    // Seven digits are printed.
    assert!((figure(&ran, "largest difference:") / f64::from(largest) - 1.0).abs() < 1e-6);
    assert!((figure(&ran, "RMS difference:") / f64::from(rms) - 1.0).abs() < 1e-6);
}

#[test]
fn gray_leaves_one_channel_of_a_file_or_the_example() {
    let folder = Folder::with("green.ppm", "P3 1 1 255 0 255 0\n");
    diffuse(&folder, "green.ppm --gray -o out.npy").succeeds();
    assert!(matches!(values(&folder, "out.npy").samples(), [grey] if (grey - 0.7152).abs() < 1e-6));
    diffuse(&folder, "--example --gray --steps 1 -o out.png").succeeds();
    assert_eq!(values(&folder, "out.png").channels(), 1);
}

#[test]
fn an_animation_runs_from_the_input_to_the_result() {
    let folder = noisy();
    for length in ["--steps 50", "--time 1"] {
        diffuse(&folder, &format!("in.png {length} --frames 4 --check -o all.gif")).succeeds();
        diffuse(&folder, &format!("in.png {length} -o end.png")).succeeds();
        let frames = frames(&folder.read("all.gif"));
        let [start, end] = ["in.png", "end.png"].map(|name| image::open(folder.path(name)).unwrap().into_rgba8());
        assert_eq!((frames.len(), &frames[0], &frames[3]), (4, &start, &end));
    }
}

#[test]
fn a_pgm_of_two_pictures_is_never_replaced_by_its_first() {
    let stack = b"P5 1 1 255 aP5 1 1 255 b";
    let folder = Folder::with("stack.pgm", stack);
    diffuse(&folder, "stack.pgm --page 1 -o ./stack.pgm").exits(2).says("may not replace its input");
    assert_eq!(folder.read("stack.pgm"), stack);
    diffuse(&folder, "stack.pgm --page 1 -o first.pgm").succeeds();
    diffuse(&folder, "first.pgm -o first.pgm").succeeds();
}
