//! `warplab heat` and `diffusion`.

use crate::support::command::{Folder, Ran};

const SMALL: &str = "3 3\n1 1 1e6\n";

fn diffusion(init: &str, arguments: &str) -> Ran {
    Folder::with("init", init).run(&format!("diffusion --device cpu {arguments}"))
}

#[test]
fn stdout_is_two_lines_however_the_flags_are_written() {
    let expected = "average: 111080.246914\naverage absolute difference: 183031.550069\n";
    let folder = Folder::with("init", SMALL);
    for line in [
        "diffusion -n2 -d1/30",
        "diffusion --precision=F64 -d 1/30 -n 2 init",
        "diffusion -n9 -d-1/-30 -qn2 --precision f64 --check --repeats 2",
        "warplab heat init --steps 2 --constant 0.03333333333333333 --precision f64",
    ] {
        folder.run(&format!("{line} --device cpu")).succeeds().prints(expected);
    }
    let mut piped = folder.command("diffusion - -n2 -d1/30 --precision f64 --device cpu");
    Ran::from(&mut piped, b"\xEF\xBB\xBF3;3\r\n\r\n1;1;5 # replaced\r\n1;1;1000000").succeeds().prints(expected);
}

#[test]
fn small_averages_show_seven_digits() {
    diffusion("2 1\n0 0 1e-6\n", "-n0 -d0.1")
        .prints("average: 0.0000005000000\naverage absolute difference: 0.0000005000000\n");
}

/// The average is that of the exact solution, from the grid's sine modes. In f32 it rises above the start's 111111.1.
#[test]
fn tiny_steps_gain_no_heat() {
    for (options, start) in [("", "111109.726"), ("--kernel tuned", "111109.726"), ("--precision f32", "111109.7")] {
        let ran = diffusion(SMALL, &format!("-n500000 -d2e-8 --check {options}")).succeeds();
        assert!(ran.text().starts_with(&format!("average: {start}")), "{}", ran.text());
    }
    let stepping = "-n500000 -d2e-8 --check --precision f32 --kernel tuned";
    diffusion(SMALL, stepping).exits(3).says("precision is the likely cause");
}

#[test]
fn the_command_picks_the_quicker_kernel_and_says_which() {
    diffusion(SMALL, "-n20 -d0.02").succeeds().says("kernel: tuned");
    diffusion(SMALL, "-n1000000000000 -d1e-12 --check").succeeds().says("kernel: spectral").says("check passed");
    diffusion(SMALL, "-n100000 -d1.01").succeeds().says("kernel: tuned");
    diffusion(SMALL, "-n20 -d1.01 --kernel spectral").exits(2).says("stable constant");
    diffusion(SMALL, "-n20 -d0.02 --kernel tiled").exits(2).says("no tiled kernel");
    let expected = diffusion(SMALL, "-n20 -d0.02").text();
    diffusion(SMALL, "-n20 -d0.02 --kernel spectral").succeeds().prints(&expected);
    diffusion(SMALL, "-n20 -d0.02 --kernel spectral --frames 3 -o a.gif --check").succeeds().prints(&expected);
}

#[test]
fn a_saved_grid_continues_the_run() {
    let folder = Folder::with("init", "5 3\n1 1 1e6\n4 0 -3e5\n");
    let run = |arguments: &str| folder.run(&format!("diffusion -d0.3 --device cpu {arguments}")).succeeds();
    run("-n3 -o parts.npy");
    run("parts.npy -n4 -o parts.npy").prints(&run("-n7 -o whole.npy").text());
    assert_eq!(folder.read("parts.npy"), folder.read("whole.npy"));
    let header = String::from_utf8_lossy(&folder.read("whole.npy")).into_owned();
    assert!(header.contains("'<f8'") && header.contains("(3, 5, )"), "{header}");
}

#[test]
fn the_example_is_the_same_on_the_cpu_and_with_either_kernel() {
    let folder = Folder::new();
    let [cpu, tuned, textbook] = ["cpu", "sim", "sim --kernel textbook"].map(|device| {
        let ran = folder.run(&format!("warplab heat --example -n5 --check -o out.npy --device {device}"));
        (ran.succeeds().says("check passed: largest error").stdout, folder.read("out.npy"))
    });
    assert!(cpu == tuned && cpu == textbook);
}

#[test]
fn an_unstable_constant_runs_with_a_warning() {
    for constant in ["-d-0.5", "-d -1/2", "-d 1.5", "-d 1e20"] {
        diffusion(SMALL, &format!("-n1 {constant}")).succeeds().says("is unstable");
    }
    diffusion(SMALL, "-n0 -d1e20").says("-d 1e20 is unstable");
    for constant in ["0", "1"] {
        assert_eq!(diffusion(SMALL, &format!("-q -n1 -d{constant}")).succeeds().stderr, "");
    }
}

#[test]
fn a_diverged_run_warns_is_marked_in_the_picture_and_fails_the_check() {
    let folder = Folder::with("init", SMALL);
    let greens = |arguments: &str| {
        let ran = folder.run(&format!("diffusion -q --device cpu -d5 -o out.png {arguments}")).succeeds();
        let picture = image::load_from_memory(&folder.read("out.png")).unwrap().into_rgb8();
        let green = picture.pixels().filter(|pixel| pixel[1] > 200 && pixel[0] < 100 && pixel[2] < 150).count();
        (ran.stderr.contains("diverged"), green > 0)
    };
    assert_eq!([greens("-n2"), greens("-n500")], [(false, false), (true, true)]);
    diffusion(SMALL, "-n500 -d5 --check").exits(3).says("check failed");
}

#[test]
fn wrong_usage_exits_with_2() {
    for (arguments, cause) in [
        ("-n2", "--constant"),
        ("-d0.1", "--steps"),
        ("-n-1 -d0.1", "whole number of steps"),
        ("-n2.5 -d0.1", "whole number of steps"),
        ("-n2 -d1/0", "finite number"),
        ("-n2 -dnan", "finite number"),
        ("-n2 -d1e300 --precision f32", "not a finite f32"),
        ("-n2 -d0.1 --precision f16", "f32, f64"),
        ("-n2 -d0.1 --repeats 0", "--repeats"),
        ("init --example", "--example"),
    ] {
        diffusion(SMALL, arguments).exits(2).prints("").says(cause);
    }
}

#[test]
fn a_bad_file_is_answered_with_its_line_and_the_cause() {
    for (init, place, cause) in [
        ("", "init: ", "empty"),
        ("# nothing\n", "init: ", "no data"),
        ("0 3\n", "init:1: ", "width = 0"),
        ("3 3\n\n3 1 5\n", "init:3: ", "x = 3 is outside a grid of width 3"),
        ("3 3\n1 -1 5\n", "init:2: ", "y = -1 is outside"),
        ("3 3\n1 1 hot\n", "init:2: ", "hot"),
        ("3 3\n1 1\n", "init:2: ", "x y value"),
        ("3 3\n1 1 NaN\n", "init:2: ", "NaN"),
        ("3 3\n1 1 1e308\n", "init:2: ", "scale the values down"),
    ] {
        diffusion(init, "-n1 -d0.1").exits(1).prints("").says(&format!("error: {place}")).says(cause);
    }
    for init in ["3 3\n1 1 1e38\n", "3 3\n1 1 1e39\n"] {
        diffusion(init, "-n1 -d0.1 --precision f32").exits(1).says("error: init:2: ").says("--precision f64");
        diffusion(init, "-n1 -d0.1").succeeds();
    }
}

#[test]
fn a_missing_file_is_named() {
    Folder::new().run("diffusion -n1 -d0.1").exits(1).says("no file named init").says("--example");
    Folder::new().run("diffusion start.txt -n1 -d0.1").exits(1).says("cannot read start.txt");
}

#[test]
fn a_grid_too_large_for_memory_is_refused_with_both_figures() {
    let huge = "10000000 10000000\n";
    diffusion(huge, "-n1 -d0.1")
        .exits(1)
        .says("needs 1.4 PiB of memory, but ")
        .says("iB is free")
        .says("--precision f32");
    let single = diffusion(huge, "-n1 -d0.1 --precision f32").exits(1).says("needs 727.6 TiB of memory, but ");
    assert!(!single.stderr.contains("--precision"), "{}", single.stderr);
    diffusion(huge, "-n1 -d0.1 --device sim").exits(1).says("on the simulator needs").says("iB is free");
}
