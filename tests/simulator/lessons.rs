//! Each planted mistake is found at its lines, and each twin is right.

use warplab::device::{Device, FaultKind, LineProfile};
use warplab::{Engine, PTX};
use warplab_exercises::lessons::{LESSONS, Lesson, Version};

use super::fault;
use crate::support::command::Folder;

test_on!([sim, gpu]: every_twin_and_every_slow_kernel_gives_the_right_result, oversized_launches_are_refused);

fn every_twin_and_every_slow_kernel_gives_the_right_result(engine: &Engine) {
    for lesson in LESSONS {
        for version in [Version::Fixed].into_iter().chain(lesson.fault.is_none().then_some(Version::Planted)) {
            let output = lesson.run(engine.device().unwrap(), version).unwrap_or_else(|error| panic!("{error}"));
            assert!(output == lesson.expected(), "{} {version:?}", lesson.name);
        }
    }
}

fn oversized_launches_are_refused(engine: &Engine) {
    for (name, size) in [("big-block", "not 2048"), ("big-shared", "not 262144")] {
        let fault = fault(Lesson::named(name).unwrap().run(engine.device().unwrap(), Version::Planted));
        assert!(fault.kind == FaultKind::BadLaunch && fault.what.ends_with(size), "{fault}");
        let source =
            include_str!("../../host/exercises/lessons/mod.rs").lines().nth(fault.witnesses[0].line as usize - 1);
        assert!(source.unwrap().contains("device.launch("), "{fault}");
    }
}

/// The file and line of the comment `(mark)` in `kernel`.
fn marked(kernel: &str, mark: usize) -> (String, u32) {
    let (start, mark) = (format!("fn {kernel}("), format!(" ({mark})"));
    let (file, text) = PTX.iter().flat_map(|module| module.sources).find(|(_, text)| text.contains(&start)).unwrap();
    let body = (1..).zip(text.lines()).skip_while(|(_, line)| !line.contains(&start));
    let mut body = body.take_while(|(_, line)| *line != "}");
    let (line, _) = body.find(|(_, line)| line.split_once("//").is_some_and(|(_, note)| note.contains(&mark))).unwrap();
    ((*file).to_owned(), line)
}

#[test]
fn each_fault_is_reported_with_its_kernel_lines_and_threads_on_every_run() {
    let by = |thread: u32, block: u32, deed: &str| format!("thread ({thread}, 0, 0) of block ({block}, 0, 0) {deed}");
    let group = |deed: &str, first: u32| format!("{deed}, the first being thread ({first}, 0, 0) of block (0, 0, 0)");
    let reports = [
        ("overhang", vec![by(249, 0, "asks for it")]),
        ("unchecked", vec![by(248, 0, "asks for it")]),
        ("misaligned", vec![by(0, 0, "reads it")]),
        ("stale-shared", vec![by(0, 0, "atomically updates it")]),
        ("stale-global", vec![by(0, 0, "reads it")]),
        ("read-after-write", vec![by(0, 0, "reads it"), by(255, 0, "writes it")]),
        ("write-after-read", vec![by(127, 0, "writes it"), by(128, 0, "reads it")]),
        ("in-place", vec![by(127, 0, "writes it"), by(128, 0, "reads it")]),
        ("between-blocks", vec![by(0, 0, "writes it"), by(0, 1, "reads it")]),
        ("early-total", vec![by(0, 0, "reads it"), by(1, 0, "atomically updates it")]),
        ("divergent-barrier", vec![group("224 wait here", 0), group("32 wait here", 224)]),
        ("divergent-shuffle", vec![by(248, 0, "asks for its value")]),
    ];
    let in_kernels = LESSONS.iter().filter(|lesson| lesson.fault.is_some_and(|kind| kind != FaultKind::BadLaunch));
    assert!(in_kernels.map(|lesson| lesson.name).eq(reports.iter().map(|(name, _)| *name)));

    // One device for all, so each run but the first follows a fault.
    let used = Device::simulator();
    for (name, deeds) in reports {
        let (lesson, kernel) = (Lesson::named(name).unwrap(), format!("lesson_{}", name.replace('-', "_")));
        let found = fault(lesson.run(&used, Version::Planted));
        assert_eq!((Some(found.kind), found.kernel), (lesson.fault, Some(&*kernel)), "{found}");
        let witnesses: Vec<_> =
            found.witnesses.iter().map(|at| ((at.file.replace('\\', "/"), at.line), &at.deed)).collect();
        assert_eq!(witnesses, (1..).zip(&deeds).map(|(mark, deed)| (marked(&kernel, mark), deed)).collect::<Vec<_>>());
        assert_eq!(found, fault(lesson.run(&Device::simulator(), Version::Planted)));
        assert!(lesson.run(&used, Version::Fixed).unwrap() == lesson.expected(), "{name}");
    }
}

#[test]
fn each_slow_line_costs_what_a_hand_count_says_and_its_twin_less() {
    let profile = |name: &str, version| {
        let device = Device::simulator();
        device.start_profile();
        Lesson::named(name).unwrap().run(&device, version).unwrap();
        device.take_profile().unwrap().lines
    };
    // A 128 × 128 matrix is 512 warps. The sum has 16 blocks, whose 255 additions of two loads each take
    // 8 + 8 + 8 + 8 + 8 + 4 + 2 + 1 = 47 turns of a warp, where 4 + 2 + 1 + 5 = 12 would do.
    for (name, counts, saved) in [
        ("strided", [512, 512 * 32, 512 * 32], 2 * 512 * (32 - 4)),
        ("bank-conflicts", [512, 512 * 32, 512 * 32], 512 * (32 - 1)),
        ("idle-lanes", [16 * 2 * 47, 16 * 2 * 255, 16 * 2 * 47], 16 * 3 * (47 - 12)),
    ] {
        let (slow, fast) = (profile(name, Version::Planted), profile(name, Version::Fixed));
        let (_, number) = marked(slow[0].kernel, 1);
        let line = slow.iter().find(|line| line.line == number).unwrap();
        assert_eq!([line.requests, line.lanes, line.cost], counts, "{name}");
        let cost = |lines: &[LineProfile]| lines.iter().map(|line| line.cost).sum::<u64>();
        assert_eq!(cost(&slow) - cost(&fast), saved, "{name}");
    }
}

/// The exit code, stdout and stderr of `warplab lesson ARGUMENTS`.
fn lesson(arguments: &str) -> (i32, String, String) {
    let ran = Folder::new().run(&format!("warplab lesson {arguments}"));
    (ran.code.unwrap(), ran.text(), ran.stderr)
}

#[test]
fn the_command_lists_runs_and_refuses() {
    let (_, list, _) = lesson("");
    assert!(list.lines().map(|line| line.split(' ').next().unwrap()).eq(LESSONS.iter().map(|lesson| lesson.name)));
    assert_eq!(lesson("in-place --fixed -q"), (0, "in-place: right result\n".into(), String::new()));
    for (arguments, code, message) in [
        ("in-place", 1, "error: data race in kernel lesson_in_place"),
        ("in-plaec", 2, "in-place"),
        ("strided --device cpu", 2, "use --device sim"),
        ("strided --device gpu --profile", 2, "use --device sim"),
    ] {
        let (found, stdout, stderr) = lesson(arguments);
        assert!(found == code && stdout.is_empty() && stderr.contains(message), "{arguments}: {stderr}");
    }
}

#[test]
fn the_profile_shows_a_slow_lines_source_with_a_hint() {
    for (name, hint, source) in [
        ("strided", "scattered", "let value = from.load(Xy::new(column, row));"),
        ("bank-conflicts", "conflict", "let value = tile.load(Xy::new(y, x));"),
        ("idle-lanes", "idle", "sums.store(i, sums.load(i) + sums.load(i + step));"),
    ] {
        let (_, _, table) = lesson(&format!("{name} --profile"));
        assert!(table.lines().any(|row| row.contains(hint) && row.ends_with(source)), "{table}");
        let advice = format!("\n{hint}: ");
        assert!(table.contains(&advice) && !lesson(&format!("{name} --fixed --profile")).2.contains(&advice), "{name}");
    }
}
