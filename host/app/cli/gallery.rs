//! `warplab gallery`: every exercise on its built-in input, checked, as pictures.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use clap::Parser;
use warplab_exercises::{Engine, Error};

use super::console::{self, Console};
use super::failure::{Failure, Outcome, despite_closed_pipe};
use super::options::{DeviceOption, Target};
use super::{EXERCISES, Warplab};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for the pictures
    #[arg(short, long, value_name = "DIR", default_value = "gallery")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    console: Console,
}

pub fn run(Arguments { output, device, console }: Arguments) -> Outcome {
    // Holding the engine keeps a GPU's context alive from one exercise to the next.
    let (engine, line) = device.target.open(|| Engine::Cpu)?;
    console.note(line);
    fs::create_dir_all(&output).map_err(|source| Error::Io { action: "create", path: output.clone(), source })?;
    for exercise in EXERCISES {
        for (file, arguments) in exercise.gallery {
            let (command, path) = (format!("warplab {} --check {arguments}", exercise.name), output.join(file));
            let command = if command.ends_with('=') { command } else { command + " --output=" };
            console.note("");
            console.note(format_args!("$ {command}{}", path.display()));
            let mut words: Vec<_> = command.split(' ').map(OsString::from).collect();
            words.last_mut().into_iter().for_each(|option| option.push(PathBuf::from(".").join(&path)));
            words.extend(["-q", "--device", &Target::argument_for(&engine)].map(OsString::from));
            Warplab::try_parse_from(words).map_err(|error| Failure::Failed(error.to_string()))?.command.run()?;
            despite_closed_pipe(console::print(format_args!("wrote {}", path.display())))?;
        }
    }
    Ok(())
}
