//! What a check found.

use std::fmt;

use serde::Serialize;

use super::budget::Cost;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// The file is there, compiles, and has the task's kernels.
    Compile,
    Right,
    Safe,
    Efficient,
}

#[derive(Clone, Serialize)]
pub struct Verdict {
    pub name: String,
    pub passed: bool,
    /// The stage that failed. A fault stops a run before its results can be compared, so that is `Safe`.
    pub stage: Option<Stage>,
    /// What failed, in lines for the student.
    pub message: String,
    /// Empty unless the work is right and safe.
    pub costs: Vec<Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu: Option<Times>,
}

/// Kernel times on a GPU, which decide nothing.
#[derive(Clone, Serialize)]
pub struct Times {
    pub device: String,
    pub size: String,
    /// Milliseconds, under `yours` and whichever of `solution`, `textbook` and `tuned` there are.
    pub kernel_ms: Vec<(&'static str, f64)>,
}

impl Verdict {
    pub fn pass(name: &str, costs: Vec<Cost>) -> Self {
        Self { name: name.into(), passed: true, stage: None, message: String::new(), costs, gpu: None }
    }

    pub fn fail(name: &str, stage: Stage, message: String) -> Self {
        Self { passed: false, stage: Some(stage), message, ..Self::pass(name, Vec::new()) }
    }

    /// One line.
    pub fn summary(&self) -> String {
        let spent = |cost: &Cost| Some(format!("{} of {} {}", cost.used, cost.budget?[1], cost.counter.name()));
        let spent: Vec<_> = self.costs.iter().filter_map(spent).collect();
        let state = match self.stage {
            Some(Stage::Compile) => "cannot be run".into(),
            Some(Stage::Right) => "not right".into(),
            Some(Stage::Safe) => "not safe".into(),
            Some(Stage::Efficient) => "right and safe, but not efficient".into(),
            None if spent.is_empty() => "right and safe".into(),
            None => format!("right, safe and efficient ({})", spent.join(", ")),
        };
        format!("{} {}: {state}", if self.passed { '✓' } else { '✗' }, self.name)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.summary())?;
        self.message.lines().try_for_each(|line| write!(out, "\n{}", format!("  {line}").trim_end()))?;
        match &self.gpu {
            Some(Times { device, size, kernel_ms }) if !kernel_ms.is_empty() => {
                let times: Vec<_> = kernel_ms.iter().map(|(whose, time)| format!("{whose} {time:.3} ms")).collect();
                write!(out, "\n  Right on {device} too. With {size}: {}", times.join(", "))
            }
            Some(Times { device, .. }) => write!(out, "\n  Right on {device} too."),
            None => Ok(()),
        }
    }
}
