//! The marks as CSV.

use super::Marks;
use crate::cli::console;
use crate::course::task::Task;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub fn csv(tasks: &[Task], all: &[Marks]) -> String {
    let mut text = tasks.iter().fold(String::from("student,total"), |header, task| header + "," + &task.name) + "\n";
    for Marks { name, total, tasks } in all {
        text += &tasks.iter().fold(format!("{},{total}", cell(name)), |row, task| format!("{row},{}", task.marks));
        text.push('\n');
    }
    // Excel takes a file for UTF-8 only by this mark.
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}

/// `name` in quotes, after an apostrophe if a spreadsheet would make a formula, a date or another number of it.
fn cell(name: &str) -> String {
    let (name, lower) = (console::escape(name), name.to_lowercase());
    let is_id = name.len() <= 11 && !name.starts_with('0') && name.bytes().all(|byte| byte.is_ascii_digit());
    let word = lower.trim_end_matches(|letter: char| !letter.is_alphabetic());
    let is_date = word.len() < lower.len()
        && word.chars().all(char::is_alphabetic)
        && MONTHS.iter().any(|month| word.starts_with(month));
    let is_text = name.starts_with(char::is_alphabetic) && !is_date && !["true", "false"].contains(&&*lower);
    format!("\"{}{}\"", if is_id || is_text { "" } else { "'" }, name.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text() {
        for name in ["Ada", "Zoë Müller", "s1234567", "20261234", "May", "Mary Lee 2"] {
            assert_eq!(cell(name), format!("\"{name}\""));
        }
        for name in ["=1+1", "+1", "-1", "@A1", " =1", "007", "1e5", "3-4", "MAR1", "june-3", "TRUE", "123456789012"] {
            assert_eq!(cell(name), format!("\"'{name}\""));
        }
        assert_eq!(cell("a\",=1\n"), r#""a"",=1\n""#);
    }
}
