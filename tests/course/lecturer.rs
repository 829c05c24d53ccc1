//! Marking, and tasks of a lecturer's own.

use super::{command, course, file, json, text, write};
use crate::support::command::{Folder, Ran};

const SHEET: &str = include_str!("tasks/positives/task.toml");
const STARTER: &str = include_str!("tasks/positives/starter.rs");
const SOLUTION: &str = include_str!("tasks/positives/solution.rs");

/// A folder with the manual's example in `sheet`.
fn with_own_task() -> Folder {
    let folder = Folder::new();
    write(&folder, "sheet/course.toml", include_str!("tasks/course.toml"));
    for (name, content) in [("task.toml", SHEET), ("starter.rs", STARTER), ("solution.rs", SOLUTION)] {
        write(&folder, &format!("sheet/positives/{name}"), content);
    }
    folder
}

#[test]
fn the_manuals_task_is_the_one_that_is_tested() {
    assert!(include_str!("../../docs/teaching.md").contains(SHEET));
}

#[test]
fn a_mistake_in_a_tasks_definition_is_named_with_its_place() {
    let folder = with_own_task();
    for (from, to, says) in [
        ("points", "pionts", "task.toml:4: unknown field `pionts`"),
        ("budget.atomics", "budget.atoms", "`sectors`"),
        (", check = true", "", "nothing is checked"),
        ("points = 4", "partial = 2", "between 0 and 1"),
    ] {
        folder.write("sheet/positives/task.toml", SHEET.replace(from, to));
        course(&folder, "", "list --tasks sheet").exits(1).says(says);
    }
    folder.write("sheet/course.toml", "tasks = [\"../sheet\"]");
    course(&folder, "", "list --tasks sheet").exits(1).says("cannot name a task");
    course(&folder, "", "mark sheet/positives").exits(2).says("give each student a folder");
}

#[test]
#[ignore = "needs rust-src"]
fn tools_a_lecturers_task_is_handed_out_checked_and_marked() {
    let folder = with_own_task();
    course(&folder, "", "verify --tasks sheet").succeeds();
    course(&folder, "", "new mine --tasks sheet --hide-solutions").succeeds();
    course(&folder, "mine", "solution positives").exits(1).says("not been handed out");
    course(&folder, "mine", "check positives").exits(3);
    folder.write("mine/src/positives.rs", SOLUTION);
    course(&folder, "mine", "check positives").succeeds();

    let slow = "let v = values.load_or(thread::index_1d(), 0.0); if v > 0.0 { packed.store(count.atomic_add(0, 1) as usize, v); }";
    write(&folder, "class/=1+1/positives.rs", STARTER.replace("// Your code here.", slow));
    write(&folder, "class/Ada, L/upload/mine/src/positives.rs", SOLUTION);
    write(&folder, "class/Ada, L/upload/mine/src/saxpy.rs", file("solution", "saxpy"));
    write(&folder, "class/Ada, L/positives.rs", STARTER);
    write(&folder, "class/Bo/src/positives.rs", STARTER);
    let mark = |name: &str| {
        course(&folder, "", &format!("mark class --tasks sheet --seed 5 -o {name}.csv")).succeeds();
        [".csv", ".json", "-reports/Bo.txt"].map(|end| String::from_utf8(folder.read(&format!("{name}{end}"))).unwrap())
    };
    let [csv, _, report] = &mark("first");
    assert_eq!(csv, "student,total,saxpy,positives\n\"'=1+1\",2,0,2\n\"Ada, L\",5,1,4\n\"Bo\",0,0,0\n");
    assert!(report.contains("src/saxpy.rs was not handed in") && report.contains("positives: not right"), "{report}");
    assert_eq!(mark("first"), mark("second"));
    write(&folder, "other/Cy/grid-stride.rs", file("solution", "grid-stride"));
    course(&folder, "", "mark other -o first.csv").exits(2).says("is of no student in this class");
    course(&folder, "", "mark other -o other.csv").succeeds();
    assert_eq!(json(&folder.read("other.json"))["students"][0]["total"], 1.0);

    folder.write("sheet/positives/starter.rs", STARTER.replace("// Your code here.", slow));
    assert!(course(&folder, "", "verify positives --tasks sheet").exits(3).text().contains("set `partial = 0`"));
    folder.write("sheet/positives/task.toml", SHEET.replace("n / 16", "m / 16"));
    course(&folder, "", "verify positives --tasks sheet").exits(1).says("uses `m`");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs rust-src"]
fn tools_a_submission_costs_only_its_own_marks_and_brings_nothing_of_the_markers_into_a_report() {
    const PRIVATE: &str = "only_for_the_marker";
    let (folder, solution) = (Folder::with("notes.txt", PRIVATE), file("solution", "saxpy"));
    write(&folder, "sheet/course.toml", "tasks = [\"saxpy\"]");
    let notes = folder.path("notes.txt");
    let beside = |code: &str| solution.clone() + &code.replace("NOTES", &format!("{notes:?}"));
    let inside = |code: &str| solution.replace("let i =", &format!("{code} let i ="));
    let cases = [
        ("text", beside("compile_error!(include_str!(NOTES));"), "may not read files"),
        ("renamed", beside("use core::include as read; read!(NOTES);"), "may not read files"),
        (
            "macro",
            beside("macro_rules! m { ($m:ident) => { compile_error!($m!(\"KEPT\")); } } m!(env);"),
            "may not read",
        ),
        ("module", beside("#[path = NOTES] mod notes;"), "one file"),
        ("unclosed", beside("#[path = NOTES] mod notes; fn f() {"), "unclosed delimiter"),
        ("shebang", "#!/*\n".to_owned() + &beside("#[path = NOTES] mod notes; // */"), "not plain Rust"),
        ("library", inside("y.store(1.0);"), "--> gpu-std/src/"),
        ("escape", beside("compile_error!(\"\\x1b[2J\");"), "error"),
        ("endless-constant", beside("#[allow(long_running_const_eval)] const _: () = loop {};"), "more than 10 s"),
        ("huge-constant", beside("pub static BIG: [u8; 1 << 33] = [1; 1 << 33];"), "error"),
        ("long", beside(&"// filler\n".repeat(30_000)), "longer than"),
        ("spins", inside("loop { y.atomic_add(0, 1.0); }"), "running forever"),
        ("floods", inside("loop { gpu_std::println!(\"{a:60} and again\"); }"), "It printed:"),
        ("works", solution.clone(), ""),
    ];
    for (student, source, _) in &cases {
        write(&folder, &format!("class/{student}/src/saxpy.rs"), source);
    }
    write(&folder, "class/works/build.rs", "compile_error!(\"it was built\");");
    write(&folder, "class/works/Cargo.toml", "not even TOML");
    write(&folder, "class/zlink/other", "");
    std::os::unix::fs::symlink(&notes, folder.path("class/zlink/saxpy.rs")).unwrap();
    Ran::from(command(&folder, "", "mark class --tasks sheet").env("KEPT", PRIVATE), b"").succeeds();

    let marks = json(&folder.read("marks.json"));
    for (student, says) in cases.iter().map(|case| (case.0, case.2)).chain([("zlink", "is a link")]) {
        let marks = marks["students"].as_array().unwrap().iter().find(|marks| marks["name"] == student).unwrap();
        let report = String::from_utf8(folder.read(&format!("marks-reports/{student}.txt"))).unwrap();
        assert!(text(&marks["tasks"][0], "message").contains(says) && report.len() < 5000, "{student}: {report}");
        assert_eq!(marks["total"], if student == "works" { 1.0 } else { 0.0 }, "{student}");
        for hidden in [PRIVATE, env!("CARGO_MANIFEST_DIR"), "\x1b"] {
            assert!(!report.contains(hidden), "{student}: {report}");
        }
    }
}
