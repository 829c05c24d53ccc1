//! Every task's starter fails and its solution passes, and `answers.toml` has other right answers and typical wrong ones.

use toml::{Table, Value};

use super::{course, file, json, tasks, text, write};
use crate::support::command::Folder;

fn answers() -> Table {
    include_str!("answers.toml").parse().unwrap()
}

fn source(task: &str, answer: &Value) -> String {
    let list = |key| answer.get(key).and_then(Value::as_array).into_iter().flatten();
    let bodies = list("bodies").map(|body| ("// Your code here.", body));
    let edits = list("edits").map(|edit| (edit[0].as_str().unwrap(), &edit[1]));
    let start = file(if answer.get("bodies").is_some() { "starter" } else { "solution" }, task);
    bodies.chain(edits).fold(start, |source, (from, to)| {
        assert!(source.contains(from), "{task} has no {from:?}");
        source.replacen(from, to.as_str().unwrap(), 1)
    })
}

#[test]
fn every_task_has_a_hint_another_right_answer_and_a_wrong_one() {
    let (answers, tasks) = (answers(), tasks());
    assert!(tasks.len() >= 24 && answers.len() == tasks.len());
    for (task, _) in tasks {
        let kinds: Vec<_> =
            answers[&task].as_array().unwrap().iter().map(|answer| answer.get("stage").is_some()).collect();
        assert!(kinds.contains(&true) && kinds.contains(&false), "{task}");
        assert!(!course(&Folder::new(), "", &format!("hint {task}")).succeeds().text().contains("no hint"), "{task}");
    }
}

#[test]
#[ignore = "needs rust-src"]
fn tools_every_starter_earns_nothing_and_every_solution_passes() {
    let ran = course(&Folder::new(), "", "verify --seed 1");
    assert_eq!((ran.code, ran.text().lines().count()), (Some(0), 1 + tasks().len()), "{}{}", ran.text(), ran.stderr);
}

#[test]
#[ignore = "needs rust-src"]
fn tools_other_right_answers_pass_and_wrong_ones_fail_at_their_stage() {
    let (folder, answers, tasks) = (Folder::new(), answers(), tasks());
    let each = |task: &str| answers[task].as_array().unwrap().iter().enumerate();
    for (task, file) in &tasks {
        each(task)
            .for_each(|(student, answer)| write(&folder, &format!("class/{student}/{file}"), source(task, answer)));
    }
    course(&folder, "", "mark class --seed 1").succeeds();

    let (marks, mut surprises) = (json(&folder.read("marks.json")), Vec::new());
    for (index, (task, _)) in tasks.iter().enumerate() {
        for (student, answer) in each(task) {
            let verdict = &marks["students"][student]["tasks"][index];
            let [stage, says] = ["stage", "says"].map(|key| answer.get(key).and_then(Value::as_str).unwrap_or(""));
            let (found, message) = (text(verdict, "stage"), text(verdict, "message"));
            if found != stage || verdict["passed"] != stage.is_empty() || !message.contains(says) {
                surprises
                    .push(format!("{task} {student}: expected {stage:?} and {says:?}, found {found:?}:\n{message}"));
            }
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n\n"));
}
