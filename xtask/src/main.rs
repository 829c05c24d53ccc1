//! Maintenance commands: `cargo xtask`.

mod fuzz;
mod kernels;
mod package;
mod shell;
mod tutorial;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "\
usage: cargo xtask ptx [MODULE]   compile the kernels and refresh gpu-kernels/ptx, and the examples' `kernels`
       cargo xtask try-ptx DIR M… compile these modules into DIR instead, to try another compiler
       cargo xtask check-ptx      fail if gpu-kernels/ptx is not what the compiler gives
       cargo xtask clippy-ptx     run clippy on the kernels as the GPU sees them
       cargo xtask fuzz [PARSER]  fuzz the parsers, each for a minute or for --seconds N
       cargo xtask package        make a tarball and a .deb in target/package; --programs DIR takes built ones
       cargo xtask tutorial DIR   follow docs/tutorial.md in the folder DIR, with the warplab on the PATH";

fn main() -> ExitCode {
    match run(&env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Result {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().ok_or("xtask lies in the checkout")?;
    let examples = gpu_build::Kernels::new(root.join("examples/kernels")).kit_in(root.join("kit"));
    let (crates, scratch, mut modules) = ([kernels::kernels(root), examples], root.join("target/nvptx"), Vec::new());
    for kernels in &crates {
        modules.extend(kernels.modules()?.into_iter().map(|module| (kernels, module)));
    }
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["ptx", ref only @ ..] => {
            modules.retain(|(_, module)| only.is_empty() || only.contains(&module.name()));
            if modules.len() < only.len() {
                return Err(format!("not all of {only:?} are modules of gpu-kernels").into());
            }
            for (kernels, module) in modules {
                fs::write(kernels.shipped(&module), kernels.compile(&module, &scratch)?)?;
            }
        }
        ["try-ptx", folder, ref only @ ..] => {
            let folder = std::path::absolute(folder)?;
            for (kernels, module) in modules.iter().filter(|(_, module)| only.contains(&module.name())) {
                let ptx = kernels.compile(module, &folder.join("nvptx"))?;
                shell::write(&folder.join(module.name()).with_extension("ptx"), ptx)?;
            }
        }
        ["check-ptx"] => {
            for (kernels, module) in modules {
                let shipped = fs::read_to_string(kernels.shipped(&module)).unwrap_or_default();
                if !shipped.lines().eq(kernels.compile(&module, &scratch)?.lines()) {
                    return Err(format!("{}.ptx is out of date; run `cargo xtask ptx`", module.name()).into());
                }
                println!("{}.ptx is what its sources compile to", module.name());
            }
        }
        ["clippy-ptx"] => crates.iter().try_for_each(|kernels| kernels.lint(&scratch))?,
        ["fuzz", ref arguments @ ..] => fuzz::fuzz(root, arguments)?,
        ["package"] => package::package(root, None)?,
        ["package", "--programs", folder] => package::package(root, Some(folder.as_ref()))?,
        ["tutorial", folder] => tutorial::follow(root, folder.as_ref())?,
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
