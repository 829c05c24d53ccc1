//! The simulator's profile as a table for each kernel, with advice on the lines that waste most.

use std::collections::BTreeMap;
use std::path::Path;

use crate::{LineProfile, Module, Operation, Profile, columns};

/// A line gets advice when it costs this many times the ideal. A row that merely starts inside a sector stays below.
const COSTLY: f64 = 1.5;
/// A line gets advice when more than this share of its lanes is idle.
const IDLE: f64 = 0.5;
/// Idle lanes get no advice on a line that makes less than this share of its kernel's requests.
const RARE: f64 = 0.05;
/// Source text is cut to this many characters.
const SOURCE_WIDTH: usize = 60;

/// What a line wastes, and how to stop that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Waste {
    Sectors,
    Banks,
    Atomics,
    Addresses,
    Lanes,
}

impl Waste {
    fn of(line: &LineProfile, kernel_requests: u64) -> Option<Self> {
        let costly = line.cost > 0 && line.cost as f64 >= COSTLY * line.ideal_cost as f64;
        match line.operation {
            operation if costly && operation.is_global() => Some(Self::Sectors),
            Operation::SharedAtomic if costly => Some(Self::Atomics),
            Operation::ConstantLoad if costly => Some(Self::Addresses),
            _ if costly => Some(Self::Banks),
            _ => (idle_share(line) > IDLE).then_some(Self::Lanes),
        }
        .filter(|_| costly || line.requests as f64 >= RARE * kernel_requests as f64)
    }

    fn label_and_advice(self) -> (&'static str, &'static str) {
        match self {
            Self::Sectors => (
                "scattered",
                "let neighbouring lanes (thread x) take neighbouring elements; move a wide element as a Quad",
            ),
            Self::Banks => {
                ("conflict", "lanes want different words of one bank; pad the tile's rows, or index it along a row")
            }
            Self::Atomics => ("contended", "atomics on one bank are serialised; reduce within the warp first"),
            Self::Addresses => ("serialised", "constant memory serves one address at a time; use a Slice instead"),
            Self::Lanes => ("idle", "give the work to consecutive threads, so that whole warps work or rest"),
        }
    }
}

/// The simulator's counts as a table for each kernel, with advice on the lines that waste most. Each line is shown with
/// its code, if one of `modules` was compiled from it.
///
/// ```
/// use warplab::device::{Buffer, Device, Shape};
///
/// #[gpu_std::kernel]
/// fn every_eighth(values: gpu_std::SliceMut<f32>) {
///     values.store(8 * gpu_std::thread::index_1d(), 1.0);
/// }
///
/// let device = Device::simulator();
/// device.start_profile();
/// device.launch(Shape::new([1], [32]), every_eighth(&mut Buffer::<f32>::zeroed(&device, 256)?))?;
/// let table = warplab::inspect::profile_table(&device.take_profile().unwrap(), &[]);
/// assert!(table.contains("scattered"));
/// # Ok::<(), warplab::device::Error>(())
/// ```
pub fn profile_table(profile: &Profile, modules: &[Module]) -> String {
    table(profile, &|line| {
        let mut files = modules.iter().flat_map(|module| module.sources);
        let (_, text) = files.find(|(name, _)| Path::new(line.file).ends_with(name))?;
        text.lines().nth(line.line as usize - 1)
    })
}

/// Finds a line's code.
type Code<'a> = dyn Fn(&LineProfile) -> Option<&'a str> + 'a;

pub(super) fn table(profile: &Profile, code: &Code) -> String {
    if profile.lines.is_empty() {
        return "profile: no kernel touched memory".into();
    }
    let kernels: Vec<_> =
        profile.lines.chunk_by(|a, b| a.kernel == b.kernel).map(|lines| kernel_table(lines, code)).collect();
    let key = "Costs are per request, which is one access by one warp: 32-byte sectors of global memory, or wavefronts\n\
               of shared memory, in each of which a bank serves one word.";
    format!("{}\n\n{key}", kernels.join("\n\n"))
}

/// Each line of a profile, with its cost in words, and advice if it wastes much.
#[doc(hidden)]
pub fn profile_notes(profile: &Profile) -> impl Iterator<Item = (&LineProfile, String, Option<String>)> {
    profile.lines.chunk_by(|a, b| a.kernel == b.kernel).flat_map(|lines| {
        let requests = lines.iter().map(|line| line.requests).sum();
        lines.iter().map(move |line| {
            let [cost, ideal] = [line.cost, line.ideal_cost].map(|total| total as f64 / line.requests as f64);
            let unit = if line.operation.is_global() { "sectors" } else { "wavefronts" };
            let count = match line.operation {
                Operation::Mark => format!("{} visits by a warp", line.requests),
                access => format!("{} {}s of {cost:.1} {unit} (ideal {ideal:.1})", line.requests, name(access)),
            };
            let advice = Waste::of(line, requests).map(Waste::label_and_advice);
            let note = format!("{count}, {:.0}% of lanes idle", 100.0 * idle_share(line));
            (line, note, advice.map(|(label, advice)| format!("{label}: {advice}")))
        })
    })
}

fn kernel_table(lines: &[LineProfile], code: &Code) -> String {
    let requests = lines.iter().map(|line| line.requests).sum();
    let header =
        ["line", "access", "requests", "sectors", "wavefronts", "ideal", "idle lanes"].map(String::from).to_vec();
    let figures = columns::table(&[header].into_iter().chain(lines.iter().map(figures)).collect::<Vec<_>>(), 2);
    let mut wastes: Vec<_> = lines.iter().map(|line| Waste::of(line, requests)).collect();

    // Text columns that align left follow the figures, so the figures make the first column of a second table.
    let remarks = lines.iter().zip(&wastes).map(|(line, waste)| {
        [waste.map_or("", |waste| waste.label_and_advice().0).to_owned(), code(line).map(shorten).unwrap_or_default()]
    });
    let remarks = [["hint", "source"].map(String::from)].into_iter().chain(remarks);
    let rows: Vec<_> = figures.lines().zip(remarks).map(|(row, [hint, text])| vec![row.into(), hint, text]).collect();

    let mut text = vec![format!("profile of {}", lines[0].kernel), columns::table(&rows, 3)];
    text.extend(totals(lines));
    wastes.sort_unstable();
    wastes.dedup();
    let advice = wastes.into_iter().flatten().map(Waste::label_and_advice);
    text.extend(advice.map(|(label, advice)| format!("{label}: {advice}")));
    text.join("\n")
}

fn figures(line: &LineProfile) -> Vec<String> {
    let each = |total: u64| format!("{:.1}", total as f64 / line.requests as f64);
    let [sectors, wavefronts, ideal] = match line.operation {
        Operation::Mark => Default::default(),
        operation if operation.is_global() => [each(line.cost), String::new(), each(line.ideal_cost)],
        _ => [String::new(), each(line.cost), each(line.ideal_cost)],
    };
    let file = Path::new(line.file).file_name().unwrap_or_default().display();
    let (place, idle) = (format!("{file}:{}", line.line), format!("{:.0}%", 100.0 * idle_share(line)));
    vec![place, name(line.operation).into(), line.requests.to_string(), sectors, wavefronts, ideal, idle]
}

/// A line for each kind of access, with the sums that a GPU's own counters give.
fn totals(lines: &[LineProfile]) -> impl Iterator<Item = String> {
    let mut sums = BTreeMap::<_, (u64, u64)>::new();
    for line in lines.iter().filter(|line| line.operation != Operation::Mark) {
        let (requests, cost) = sums.entry(line.operation).or_default();
        *requests += line.requests;
        *cost += line.cost;
    }
    sums.into_iter().map(|(operation, (requests, cost))| {
        let unit = if operation.is_global() { "sectors" } else { "wavefronts" };
        format!("total {}: {requests} requests, {cost} {unit}", name(operation))
    })
}

fn idle_share(line: &LineProfile) -> f64 {
    1.0 - line.lanes as f64 / (f64::from(gpu_std::warp::WARP_SIZE) * line.requests as f64)
}

fn name(operation: Operation) -> &'static str {
    match operation {
        Operation::GlobalLoad => "global load",
        Operation::GlobalStore => "global store",
        Operation::GlobalAtomic => "global atomic",
        Operation::SharedLoad => "shared load",
        Operation::SharedStore => "shared store",
        Operation::SharedAtomic => "shared atomic",
        Operation::ConstantLoad => "constant load",
        Operation::LocalLoad => "local load",
        Operation::LocalStore => "local store",
        _ => "none",
    }
}

/// A line of code, without its comment and cut to fit its column.
fn shorten(line: &str) -> String {
    let code = line.split(" // ").next().unwrap_or(line).trim();
    match code.char_indices().nth(SOURCE_WIDTH) {
        Some((end, _)) => format!("{}…", &code[..end]),
        None => code.to_owned(),
    }
}
