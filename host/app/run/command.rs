//! `warplab run`: launches one kernel of a PTX or CUDA C++ file.

use std::path::{Path, PathBuf};

use clap::value_parser;
use warplab_device::{Budget, Device, Limits, Shape, inspect};
use warplab_exercises::Engine;

use super::{Argument, Program, Word};
use crate::cli::console::{self, Console};
use crate::cli::failure::{Failure, Outcome, despite_closed_pipe, usage};
use crate::cli::guard::Guard;
use crate::cli::options::Target;
use crate::cli::ptx::read_text;
use crate::cli::report::Timing;
use crate::files::npy::Tensor;
use crate::files::{Output, Source};

#[derive(clap::Args)]
pub struct Arguments {
    /// A PTX module, or - for stdin; a .cu file goes through nvcc first
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The kernel's name, unless there is only one; then for each of its arguments a number (u32=7, f32=0.5) or a buffer
    /// (in=a.npy, out=b.npy:f32:480x640, inout=a.npy:b.npy)
    #[arg(value_name = "[KERNEL] ARG")]
    words: Vec<String>,
    /// Blocks in the grid
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sides)]
    grid: [u32; 3],
    /// Threads in a block
    #[arg(long, value_name = "X[,Y,Z]", value_parser = sides)]
    block: [u32; 3],
    /// Dynamic shared memory for each block
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: u32,
    /// Where to run: ptx (the interpreter, with every check), gpu, gpu:N, or auto (a GPU if there is one)
    #[arg(long, env = "WARPLAB_DEVICE", hide_env_values = true, default_value = "auto")]
    device: Target,
    /// On the interpreter, count each line's memory sectors, bank conflicts and idle lanes
    #[arg(long)]
    profile: bool,
    /// On the interpreter, shuffle the order of blocks, warps and atomics
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// On the interpreter, stop after N steps, each one instruction of a warp [default: 100 million a block, 2,000 million in all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_steps: Option<u64>,
    /// Time N more runs, after the first has warmed the device up
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    repeats: Option<u32>,
    #[command(flatten)]
    console: Console,
}

fn sides(text: &str) -> Result<[u32; 3], &'static str> {
    let given: Option<Vec<u32>> =
        text.split(',').map(|side| side.trim().parse().ok().filter(|&side| side > 0)).collect();
    let given = given.filter(|given| given.len() <= 3).ok_or("expected one to three numbers above 0, such as 16,16")?;
    Ok([0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1)))
}

pub fn run(arguments: Arguments) -> Outcome {
    let name = arguments.words.first().filter(|word| !word.contains('=')).map(String::as_str);
    let parse = |word: &String| word.parse().map_err(|cause| Failure::Usage(format!("{word}: {cause}")));
    let words: Vec<Word> = arguments.words[name.iter().len()..].iter().map(parse).collect::<Outcome<_>>()?;
    let (engine, line) = open(&arguments)?;
    let device = engine.device().expect("the cpu has been refused");
    let outputs = create_outputs(&arguments.file, &words)?;
    let program = read_program(&arguments.file)?;
    let values: Vec<_> = words.into_iter().map(read_argument).collect::<Result<_, _>>()?;
    arguments.console.note(line);

    let kernel = program.load(device, name)?;
    let shape = Shape { grid: arguments.grid, block: arguments.block, shared_bytes: arguments.shared };
    if let Some(seed) = arguments.seed {
        device.set_seed(seed);
    }
    if arguments.profile {
        device.start_profile();
    }
    device.capture_output();
    let (results, printed) = (kernel.run(shape, &values), device.take_output());
    if !printed.is_empty() {
        despite_closed_pipe(console::print_lines(String::from_utf8_lossy(&printed)))?;
    }
    for (mut output, tensor) in outputs.into_iter().zip(results?.outputs) {
        tensor.write(&mut output).map_err(|error| output.error(error))?;
        output.commit()?;
    }
    if let Some(counts) = device.take_profile() {
        console::tell_lines(program.catalog.profile_table(&counts));
    }
    if let Some(runs) = arguments.repeats {
        let again = || kernel.run(shape, &values).map(|results| results.time).inspect(|_| drop(device.take_output()));
        console::tell(Timing::measure(runs, again)?);
    }
    Ok(())
}

fn open(arguments: &Arguments) -> Outcome<(Engine, String)> {
    let needs_interpreter = arguments.profile || arguments.seed.is_some() || arguments.max_steps.is_some();
    let target = match arguments.device {
        Target::Sim | Target::Cpu => {
            return usage(format!("the {} device runs no PTX; use --device ptx", arguments.device));
        }
        Target::Gpu(_) if needs_interpreter => return usage("--profile, --seed and --max-steps need --device ptx"),
        Target::Auto if needs_interpreter => Target::Ptx,
        target => target,
    };
    let (engine, line) = target.open(Engine::ptx)?;
    let Some(steps) = arguments.max_steps else { return Ok((engine, line)) };
    let budget = with!(Budget::default(), steps, block_steps = steps);
    Ok((Engine::Device(Device::ptx_with(&[], Limits::default(), budget)), line))
}

/// Prepares the outputs before the work starts, so that a bad name costs no time.
fn create_outputs(module: &Path, words: &[Word]) -> Outcome<Vec<Output>> {
    let inputs = words.iter().filter_map(|word| match word {
        Word::In(file) | Word::InOut(file, _) => Some(file.as_path()),
        _ => None,
    });
    let (mut guard, mut outputs) = (Guard::new(inputs.chain([module]), None)?, Vec::new());
    for word in words {
        let (option, file) = match word {
            Word::Out(file, ..) => ("out=", file),
            Word::InOut(_, file) => ("inout=", file),
            _ => continue,
        };
        if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
            return usage(format!("{option} writes NumPy's format; give {} a name that ends in .npy", file.display()));
        }
        guard.admit(option, file)?;
        outputs.push(Output::create(file)?);
    }
    Ok(outputs)
}

fn read_program(file: &Path) -> Outcome<Program> {
    let (name, text) = read_text(file)?;
    let mut program = if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cu")) {
        Program::parse(&format!("the PTX of {name}"), inspect::compile_cuda(file)?)?
    } else {
        Program::parse(&name, text)?
    };
    program.catalog.read_sources(file);
    Ok(program)
}

fn read_argument(word: Word) -> warplab_exercises::Result<Argument> {
    let read = |file: PathBuf| Tensor::read(&mut Source::open(&file)?);
    Ok(match word {
        Word::Value(numbers) => Argument::Value(numbers),
        Word::In(file) => Argument::In(read(file)?),
        Word::InOut(file, _) => Argument::InOut(read(file)?),
        Word::Out(_, scalar, shape) => Argument::Out(Tensor::zeroed(scalar, shape)?),
    })
}
