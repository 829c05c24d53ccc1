//! `warplab ptx`: the kernels' PTX, figures and machine code.

use std::io::Read;
use std::path::{Path, PathBuf};

use warplab_device::inspect::{self, Architecture, Catalog, Kernel, Stats};
use warplab_exercises::{Engine, PTX};

use super::console;
use super::failure::{Failure, Outcome, usage};
use crate::files::{Source, text};

/// The most kernels that `--stats` sets side by side when none is named.
const MOST_UNNAMED: usize = 8;
/// The largest module that `--file` reads.
const MAX_BYTES: u64 = 64 << 20;
/// A longer name does not widen the list's first column. Mangled ones run to thousands of letters.
const NAME_COLUMN: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// A kernel, or the start of its name; several are compared. Without any, the kernels are listed
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Put each line of source above the instructions that came from it
    #[arg(long, conflicts_with = "stats")]
    source: bool,
    /// Print the instruction mix and loops and, with ptxas, registers, spills, shared memory and occupancy
    #[arg(long)]
    stats: bool,
    /// Print the machine code; needs ptxas and nvdisasm
    #[arg(long, conflicts_with_all = ["stats", "block", "shared"])]
    sass: bool,
    /// Inspect this module, not the built-in ones; - is stdin
    #[arg(long, value_name = "X.ptx")]
    file: Option<PathBuf>,
    /// The architecture to assemble for [default: the first GPU's, or else sm_90]
    #[arg(long, value_name = "sm_NN")]
    arch: Option<Architecture>,
    /// Threads a block, for the occupancy [default: the kernel's most, or else 256]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    block: Option<u32>,
    /// Shared memory that the launch adds to each block, for the occupancy
    #[arg(long, value_name = "BYTES")]
    shared: Option<u32>,
}

impl From<inspect::Error> for Failure {
    fn from(error: inspect::Error) -> Self {
        match error {
            inspect::Error::NoKernel { .. } => Self::Usage(error.to_string()),
            inspect::Error::Tool { .. } => Self::Tool(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { source, sass, stats, arch, block, shared, .. } = arguments;
    let figures = stats || arguments.names.len() > 1;
    if figures && (source || sass) {
        return usage("--source and --sass show one kernel; name only one");
    } else if !figures && (block.is_some() || shared.is_some() || arch.is_some() && !sass) {
        return usage("--arch, --block and --shared change the figures; add --stats");
    }
    let catalog = arguments.file.as_deref().map_or_else(|| Ok(Catalog::new(PTX)), read)?;
    let mut kernels = arguments.names.iter().map(|name| catalog.find(name)).collect::<Result<Vec<_>, _>>()?;
    if kernels.is_empty() && (figures || source || sass) {
        let most = if figures { MOST_UNNAMED } else { 1 };
        kernels.extend(catalog.kernels().take(most + 1));
        if kernels.len() > most {
            return usage("name a kernel; with no name and no other flag, the kernels are listed");
        }
    }
    let text = match kernels[..] {
        [] => list(&catalog),
        [kernel] if !figures => listing(kernel, &arguments)?,
        _ => compare(&kernels, &arguments)?,
    };
    Ok(console::print_lines(text.trim_matches('\n'))?)
}

fn read(file: &Path) -> Outcome<Catalog> {
    let (name, text) = read_text(file)?;
    let mut catalog = Catalog::parse(&name, &text)?;
    catalog.read_sources(file);
    Ok(catalog)
}

/// The name for messages, and the text, of a module.
pub fn read_text(file: &Path) -> Outcome<(String, String)> {
    let source = Source::open(file)?;
    let name = console::escape(source.name().display());
    let too_large =
        || Failure::Failed(format!("{name}: more than {} MiB; compile fewer kernels into it", MAX_BYTES >> 20));
    if source.length() > Some(MAX_BYTES) {
        return Err(too_large());
    } else if source.head().starts_with(b"\x7FELF") {
        return Err(source.error("this is compiled code, not PTX; `cuobjdump -ptx` prints any PTX in it").into());
    }
    // A pipe does not tell its length.
    let mut bytes = Vec::new();
    let outcome = source.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    if outcome.map_err(|source| warplab_exercises::Error::Io { action: "read", path: file.into(), source })? as u64
        > MAX_BYTES
    {
        return Err(too_large());
    }
    let text = text::Reader::new(Source::from_bytes(&name, bytes)?)?.into_string()?;
    Ok((name, text))
}

fn list(catalog: &Catalog) -> String {
    let names = catalog.kernels().map(|kernel| kernel.name().len()).max().unwrap_or(0).min(NAME_COLUMN);
    let modules = catalog.kernels().map(|kernel| kernel.module().len()).max().unwrap_or(0);
    let line = |kernel: Kernel| {
        let line =
            format!("{:names$}  {:modules$}  {}", kernel.name(), kernel.module(), kernel.summary().unwrap_or(""));
        line.trim_end().to_owned() + "\n"
    };
    catalog.kernels().map(line).collect()
}

fn listing(kernel: Kernel, arguments: &Arguments) -> Outcome<String> {
    if arguments.source {
        kernel.missing_source().into_iter().for_each(console::warn);
    }
    let assemble = || kernel.assemble(architecture(&[kernel], arguments));
    Ok(match (arguments.sass, arguments.source) {
        (false, false) => kernel.ptx(),
        (false, true) => kernel.ptx_with_source(),
        (true, false) => assemble()?.sass()?,
        (true, true) => assemble()?.sass_with_source()?,
    })
}

fn compare(kernels: &[Kernel], arguments: &Arguments) -> Outcome<String> {
    let mut columns: Vec<_> = kernels.iter().map(Kernel::stats).collect();
    for Stats { name, max_threads, .. } in &columns {
        if let Some(most) = max_threads.filter(|&most| arguments.block > Some(most)) {
            return usage(format!("{name} takes at most {most} threads a block; lower --block"));
        }
    }
    if let Err(missing) = inspect::Tool::Ptxas.find() {
        console::warn(format_args!("registers, spills, shared memory and occupancy are left out: {missing}"));
    } else {
        let architecture = architecture(kernels, arguments);
        for (kernel, stats) in kernels.iter().zip(&mut columns) {
            stats.add(&kernel.assemble(architecture)?, arguments.block, arguments.shared.unwrap_or(0));
        }
    }
    Ok(console::table(&Stats::table(&columns), 1))
}

/// `--arch`, or the first GPU's, or `sm_90`; by default never one too old for the PTX.
fn architecture(kernels: &[Kernel], arguments: &Arguments) -> Architecture {
    arguments.arch.unwrap_or_else(|| {
        let local = Engine::gpu(0).ok().and_then(|gpu| Architecture::of(gpu.device()?.info().hardware?.capability));
        kernels.iter().filter_map(Kernel::target).fold(local.unwrap_or(Architecture::SM_90), Ord::max)
    })
}
