//! Shell completions and man pages, made from the definitions of the arguments.

use std::fs;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use warplab_exercises::{Error, Result};

use super::failure::Outcome;
use super::{CudaCatMap, Diffusion, Warplab, console};
use crate::files::Output;

/// A program's name and arguments.
type Program = (&'static str, fn() -> Command);

const PROGRAMS: [Program; 3] =
    [("warplab", Warplab::command), ("diffusion", Diffusion::command), ("cuda-cat-map", CudaCatMap::command)];

#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
    /// The program to complete
    #[arg(default_value = "warplab", value_parser = PossibleValuesParser::new(PROGRAMS.map(|(name, _)| name)))]
    program: String,
}

#[derive(clap::Args)]
pub struct ManPages {
    /// The folder, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn completions(Completions { shell, program }: Completions) -> Outcome {
    // The generator panics if it cannot write, as at a closed pipe.
    let mut script = Vec::new();
    for (name, command) in PROGRAMS.into_iter().filter(|(name, _)| *name == program) {
        clap_complete::generate(shell, &mut command(), name, &mut script);
    }
    Ok(console::print_lines(String::from_utf8_lossy(&script).trim_end())?)
}

pub fn man_pages(ManPages { folder }: ManPages) -> Outcome {
    fs::create_dir_all(&folder).map_err(|source| Error::Io { action: "create", path: folder.clone(), source })?;
    for (_, command) in PROGRAMS {
        let mut command = command().disable_help_subcommand(true);
        command.build();
        write_pages(&command, &folder)?;
    }
    Ok(())
}

/// The page of `command`, and those of its subcommands.
fn write_pages(command: &Command, folder: &Path) -> Result<()> {
    let page = Man::new(command.clone()).source(concat!("warplab ", env!("CARGO_PKG_VERSION")));
    let mut output = Output::create(folder.join(page.get_filename()))?;
    page.render(&mut output).map_err(|source| output.error(source))?;
    output.commit()?;
    command.get_subcommands().filter(|inner| !inner.is_hide_set()).try_for_each(|inner| write_pages(inner, folder))
}
