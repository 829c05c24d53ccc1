//! What a task's launches may cost. Costs are counted on the interpreter, so they are the same on every machine.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use warplab_device::{LineProfile, Operation, Profile};

use super::data::{Formula, Numbers};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Counter {
    Sectors,
    BankConflicts,
    IdleLanes,
    Atomics,
    Launches,
}

/// The most, or the least and the most.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected the most, or [LEAST, MOST], each a number or a formula in quotes")]
pub enum Allowance {
    Most(Formula),
    Between([Formula; 2]),
}

impl Allowance {
    pub fn range(&self, numbers: &Numbers) -> Result<[u64; 2], String> {
        Ok(match self {
            Self::Most(most) => [0, most.value(numbers)? as u64],
            Self::Between([least, most]) => [least.value(numbers)?.ceil() as u64, most.value(numbers)? as u64],
        })
    }
}

impl Counter {
    pub const ALL: [Self; 5] = [Self::Sectors, Self::BankConflicts, Self::IdleLanes, Self::Atomics, Self::Launches];

    fn on(self, line: &LineProfile) -> u64 {
        use Operation::{GlobalAtomic, SharedAtomic, SharedLoad, SharedStore};
        match (self, line.operation) {
            (Self::Sectors, operation) if operation.is_global() => line.cost,
            (Self::BankConflicts, SharedLoad | SharedStore | SharedAtomic) => line.cost.saturating_sub(line.ideal_cost),
            (Self::IdleLanes, _) => 32 * line.requests - line.lanes,
            (Self::Atomics, GlobalAtomic) => line.lanes,
            _ => 0,
        }
    }

    pub fn total(self, profile: &Profile) -> u64 {
        if self == Self::Launches { profile.launches } else { profile.lines.iter().map(|line| self.on(line)).sum() }
    }

    pub fn name(self) -> &'static str {
        ["sectors", "bank conflicts", "idle lanes", "atomics", "launches"][self as usize]
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Sectors => {
                "a sector is 32 bytes of global or local memory that a warp moves. Let neighbouring lanes take neighbouring \
                 elements, and keep in shared memory what a block reads more than once"
            }
            Self::BankConflicts => "lanes of a warp want different words of one bank of shared memory, and take turns",
            Self::IdleLanes => "give the work to consecutive threads, so that whole warps work or rest",
            Self::Atomics => "combine values within the warp or the block first, and let one thread add the result",
            Self::Launches => "every grid counts, whether the host or a kernel launches it",
        }
    }
}

/// What the launches used of one counter.
#[derive(Clone, Serialize)]
pub struct Cost {
    pub counter: Counter,
    pub used: u64,
    /// The least and the most, if the task has a budget for it.
    pub budget: Option<[u64; 2]>,
}

impl Cost {
    /// If it is outside its budget, a report with the three lines that count most. `code` gives a line's text.
    pub fn excess(&self, profile: &Profile, code: impl Fn(&LineProfile) -> String) -> Option<String> {
        let Self { counter, used, budget } = *self;
        let [least, most] = budget.filter(|&[least, most]| !(least..=most).contains(&used))?;
        let allowed = if least > 0 { format!("{least} to {most}") } else { most.to_string() };
        let mut report = format!("{used} {}, and the budget is {allowed}.", counter.name());
        let mut lines: Vec<&LineProfile> = profile.lines.iter().filter(|line| counter.on(line) > 0).collect();
        lines.sort_by_key(|line| Reverse(counter.on(line)));
        for line in lines.into_iter().take(3) {
            let accesses = match line.operation {
                Operation::GlobalStore | Operation::SharedStore => "stores",
                Operation::GlobalAtomic | Operation::SharedAtomic => "atomics",
                Operation::LocalLoad | Operation::LocalStore => "local arrays",
                _ => "loads",
            };
            report += &format!(
                "\n  {}:{}: {} in its {accesses}\n      {}",
                line.file,
                line.line,
                counter.on(line),
                code(line)
            );
        }
        Some(format!("{report}\nhelp: {}", counter.advice()))
    }
}
