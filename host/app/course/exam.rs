//! The inputs and expected results of one task under one seed, and the three stages that an answer goes through.

use warplab_device::{self as device, Budget, Device, FaultKind, Limits, LineProfile};
use warplab_exercises::{Error, Result};

use super::budget::{Cost, Counter};
use super::compare::{Mismatch, Wanted, compare};
use super::data::{Array, Data, Numbers};
use super::task::Task;
use super::verdict::{Stage, Verdict};
use crate::run::Program;

/// The shuffled schedules that each size runs under, after the plain one.
const SCHEDULES: u64 = 3;
/// The instructions of warps that a block may take, unless its task says otherwise. A launch may take four times as many.
const BLOCK_STEPS: u64 = 1_000_000;
/// An array with fewer elements shows no pattern, so a larger size is drawn if that fails too.
const TELLING: usize = 12;
/// How much of what a kernel printed is shown: lines, and characters of each.
const PRINTED: [usize; 2] = [12, 160];

struct Case {
    input: Data,
    /// For each array that is checked.
    wanted: Vec<(String, Vec<Wanted>)>,
    budget: Budget,
}

pub struct Exam<'a> {
    task: &'a Task,
    seed: u64,
    cases: Vec<Case>,
    allowed: Vec<(Counter, [u64; 2])>,
}

/// Compiled work, with the text that it came from.
pub struct Answer {
    pub program: Program,
    pub text: String,
}

type Failed = (Stage, String);

impl<'a> Exam<'a> {
    /// `solution` is called only for a task that has no reference of its own.
    pub fn new<E: From<Error>>(
        task: &'a Task,
        seed: u64,
        solution: impl FnOnce() -> Result<Answer, E>,
    ) -> Result<Self, E> {
        let (sheet, mut random) = (&task.sheet, fastrand::Rng::with_seed(seed));
        let mut case = |size: &Numbers| {
            let input = Data::draw(&sheet.data, size, &mut random)?;
            sheet.launch.iter().try_for_each(|launch| launch.shape(&input).map(drop))?;
            let steps = sheet.steps.as_ref().map_or(Ok(BLOCK_STEPS), |steps| steps.count(size, 1).map(u64::from))?;
            let budget = with!(Budget::default(), block_steps = steps, steps = 4 * steps, thread_bytes = 256 << 20);
            Ok(Case { input, wanted: Vec::new(), budget })
        };
        let cases: Vec<_> =
            sheet.sizes.iter().map(&mut case).collect::<Result<_, String>>().map_err(|cause| task.error(cause))?;
        let last = &cases[cases.len() - 1].input.numbers;
        let allowed = sheet.budget.iter().map(|(&counter, allowance)| Ok((counter, allowance.range(last)?)));
        let allowed = allowed.collect::<Result<_, String>>().map_err(|cause| task.error(cause))?;
        let mut exam = Self { task, seed, cases, allowed };

        let solution = if task.reference.is_none() { Some(solution()?) } else { None };
        for index in 0..exam.cases.len() {
            let case = &exam.cases[index];
            let wanted = match (task.reference, &solution) {
                (Some(reference), _) => {
                    reference(&case.input).into_iter().map(|(name, all)| (name.into(), all)).collect()
                }
                (None, solution) => exam.results_of(solution.as_ref().expect("it was compiled above"), case)?,
            };
            exam.cases[index].wanted = wanted;
        }
        exam.allow_for_rounding();
        Ok(exam)
    }

    fn results_of(&self, solution: &Answer, case: &Case) -> Result<Vec<(String, Vec<Wanted>)>> {
        let failure =
            |(_, message): Failed| self.task.error(format!("the solution fails. {}", message.replace('\n', " ")));
        let data = self.run(&interpreter(case), solution, case).map_err(failure)?;
        let result = |name: &String| match &data.arrays[name].values {
            values if values.iter().all(|value| value.is_finite()) => {
                Ok((name.clone(), values.iter().map(|&value| value.into()).collect()))
            }
            _ => Err(self
                .task
                .error(format!("the solution leaves part of `{name}` unwritten or not finite; give it a `value`"))),
        };
        self.task.sheet.checked().map(result).collect()
    }

    /// The scale of an array is its largest value at any size, since a small one may have only values that cancel.
    fn allow_for_rounding(&mut self) {
        for array in 0..self.cases[0].wanted.len() {
            let values = self.cases.iter().flat_map(|case| &case.wanted[array].1);
            let slack = self.task.sheet.tolerance() * values.map(|wanted| wanted.value.abs()).fold(0.0, f64::max);
            for Case { input, wanted, .. } in &mut self.cases {
                let (name, all) = &mut wanted[array];
                if input.arrays[name.as_str()].kind.is_float() {
                    all.iter_mut().for_each(|wanted| wanted.range = [wanted.range[0] - slack, wanted.range[1] + slack]);
                }
            }
        }
    }

    /// Judges `answer` on the interpreter.
    pub fn judge(&self, answer: &Answer) -> Verdict {
        let judged =
            self.right(answer, interpreter).and_then(|()| self.safe(answer)).and_then(|()| self.efficient(answer));
        judged.unwrap_or_else(|(stage, message)| Verdict::fail(&self.task.name, stage, message))
    }

    /// Compares the results at each size, on the device that `open` gives for it.
    fn right(&self, answer: &Answer, open: impl Fn(&Case) -> Device) -> Result<(), Failed> {
        let mut wrong = self.cases.iter().filter_map(|case| {
            let device = open(case);
            let mismatch = self.run(&device, answer, case).map(|data| case.mismatch(&data)).transpose()?;
            Some(mismatch.map(|mismatch| (case.input.describe(), mismatch, printed(&device))))
        });
        let Some((size, Mismatch { first, mut picture, elements }, printed)) = wrong.next().transpose()? else {
            return Ok(());
        };
        if elements < TELLING
            && let Some((larger, mismatch, _)) =
                wrong.map_while(Result::ok).find(|(_, mismatch, _)| mismatch.elements >= TELLING)
        {
            picture = format!("With {larger}:\n{}", mismatch.picture);
        }
        Err((Stage::Right, format!("With {size}, the smallest size that fails:\n{first}\n\n{picture}{printed}")))
    }

    /// Why the results on a GPU are not right, if they are not.
    pub fn failure_on(&self, gpu: &Device, answer: &Answer) -> Option<Failed> {
        self.right(answer, |_| gpu.clone()).err()
    }

    fn safe(&self, answer: &Answer) -> Result<(), Failed> {
        for (case, schedule) in self.cases.iter().flat_map(|case| (1..=SCHEDULES).map(move |schedule| (case, schedule)))
        {
            let device = interpreter(case);
            device.set_seed(self.seed.wrapping_add(schedule));
            if let Some(Mismatch { first, picture, .. }) = case.mismatch(&self.run(&device, answer, case)?) {
                let cause = "The result depends on the order in which blocks, warps and atomics run. In another order";
                return Err((Stage::Safe, format!("{cause}, with {}:\n{first}\n\n{picture}", case.input.describe())));
            }
        }
        Ok(())
    }

    /// Counts the costs at the last size.
    fn efficient(&self, answer: &Answer) -> Result<Verdict, Failed> {
        let case = &self.cases[self.cases.len() - 1];
        let device = interpreter(case);
        device.start_profile();
        self.run(&device, answer, case)?;
        let profile = device.take_profile().expect("the interpreter counts");
        let budget = |counter| self.allowed.iter().find(|(known, _)| *known == counter).map(|&(_, range)| range);
        let costs =
            Counter::ALL.map(|counter| Cost { counter, used: counter.total(&profile), budget: budget(counter) });

        let code = |line: &LineProfile| self.code(answer, line.file, line.line);
        let excess = |cost: &Cost| Some(format!("With {}: {}\n", case.input.describe(), cost.excess(&profile, code)?));
        let message: String = costs.iter().filter_map(excess).collect();
        let (name, costs) = (&self.task.name, costs.into());
        Ok(match message.is_empty() {
            true => Verdict::pass(name, costs),
            false => Verdict { costs, ..Verdict::fail(name, Stage::Efficient, message) },
        })
    }

    /// Runs the launches, and gives the data as they leave it.
    fn run(&self, device: &Device, answer: &Answer, case: &Case) -> Result<Data, Failed> {
        let mut data = case.input.clone();
        for launch in &self.task.sheet.launch {
            launch.run(device, &answer.program, &mut data, 0).map_err(|error| match self.explain(error, answer) {
                (Stage::Safe, report) => {
                    (Stage::Safe, format!("With {}:\n{report}{}", case.input.describe(), printed(device)))
                }
                other => other,
            })?;
        }
        for (name, _) in self.task.sheet.data.iter().filter(|(_, item)| item.any_order) {
            data.arrays.entry(name.clone()).and_modify(Array::sort);
        }
        Ok(data)
    }

    fn explain(&self, error: Error, answer: &Answer) -> Failed {
        match error {
            Error::Device(device::Error::Fault(mut fault)) => {
                fault.witnesses.retain(|witness| !witness.deed.starts_with("the host"));
                for witness in &mut fault.witnesses {
                    witness.ptx_line = None;
                    witness.deed += format!("\n      {}", self.code(answer, &witness.file, witness.line)).trim_end();
                }
                if fault.kind == FaultKind::Trap {
                    fault.what = "an index is out of bounds, or the code divides by 0 or panics".into();
                }
                let is_first =
                    fault.witnesses.iter().any(|it| it.deed.starts_with("thread (0, 0, 0) of block (0, 0, 0)"));
                let advice = match fault.kind {
                    FaultKind::Trap if !is_first => "; mind that a grid's last blocks overhang the data",
                    FaultKind::Race => "; or give each element to one thread",
                    _ => "",
                };
                (Stage::Safe, format!("{fault}{advice}"))
            }
            Error::Parameter(message) => {
                let starter = format!("`warplab course starter {}`", self.task.name);
                (Stage::Compile, format!("{message}.\nKeep the kernel's name and signature, which {starter} shows."))
            }
            Error::Device(error @ device::Error::Ptx { .. }) => (Stage::Compile, error.to_string()),
            other => (Stage::Safe, other.to_string()),
        }
    }

    /// A line of the answer, cut short.
    fn code(&self, answer: &Answer, file: &str, line: u32) -> String {
        let text = answer.text.lines().nth((line as usize).wrapping_sub(1)).filter(|_| file == self.task.file());
        text.unwrap_or("").trim().chars().take(100).collect()
    }
}

impl Case {
    /// Of the arrays that are wrong, the first that the reference lists.
    fn mismatch(&self, data: &Data) -> Option<Mismatch> {
        self.wanted.iter().find_map(|(name, wanted)| compare(name, &data.arrays[name], wanted))
    }
}

fn interpreter(case: &Case) -> Device {
    let device = Device::ptx_with(&[], Limits::default(), case.budget);
    device.capture_output();
    device
}

/// The start of what the kernels printed, as a paragraph to add to a message.
fn printed(device: &Device) -> String {
    let bytes = device.take_output();
    let text = String::from_utf8_lossy(&bytes);
    let lines =
        text.lines().take(PRINTED[0]).map(|line| format!("\n  {}", line.chars().take(PRINTED[1]).collect::<String>()));
    let more = if text.lines().count() > PRINTED[0] { "\n  …" } else { "" };
    if text.is_empty() { String::new() } else { format!("\n\nIt printed:{}{more}", lines.collect::<String>()) }
}
