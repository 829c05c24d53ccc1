//! `warplab lesson`: runs a kernel with a planted mistake, or its corrected twin, and says what happened.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use warplab_device::Device;
use warplab_exercises::Engine;
use warplab_exercises::lessons::{LESSONS, Lesson, Version};

use super::console::{self, Console};
use super::failure::{Failure, Outcome, usage};
use super::options::{SeedOption, Target};

#[derive(Args)]
pub struct Arguments {
    /// The lessons to run, up to the first that fails; with none, they are listed
    #[arg(value_name = "NAME", value_parser = lesson_name(), hide_possible_values = true)]
    lessons: Vec<&'static Lesson>,
    /// Run the corrected twin
    #[arg(long, requires = "lessons")]
    fixed: bool,
    /// Where to run: sim, ptx, gpu or gpu:N
    #[arg(long, default_value = "sim")]
    device: Target,
    #[command(flatten)]
    seed: SeedOption,
    /// On the simulator, count each line's memory sectors, bank conflicts and idle lanes
    #[arg(long, requires = "lessons")]
    profile: bool,
    #[command(flatten)]
    console: Console,
}

fn lesson_name() -> impl TypedValueParser<Value = &'static Lesson> {
    PossibleValuesParser::new(LESSONS.iter().map(|lesson| lesson.name))
        .try_map(|name| Lesson::named(&name).ok_or("there is no such lesson"))
}

pub fn run(arguments: Arguments) -> Outcome {
    if arguments.lessons.is_empty() {
        return list(arguments.console);
    }
    let target = match arguments.device {
        Target::Ptx => Target::Ptx,
        Target::Auto | Target::Sim if arguments.profile => Target::Sim,
        _ if arguments.profile => return usage("--profile counts on the simulator; use --device sim"),
        target => target,
    };
    let (engine, line) = arguments.seed.open(target, Engine::simulator)?;
    let Some(device) = engine.device() else {
        return usage("a lesson is a kernel, which the cpu device cannot run; use --device sim");
    };
    arguments.console.note(line);
    arguments.lessons.iter().try_for_each(|lesson| teach(lesson, device, &arguments))
}

fn list(console: Console) -> Outcome {
    let row = |lesson: &Lesson| {
        [lesson.name, if lesson.fault.is_some() { "fault" } else { "slow" }, lesson.summary].map(String::from).to_vec()
    };
    console::print_lines(console::table(&LESSONS.iter().map(row).collect::<Vec<_>>(), 3))?;
    console.note("run one with `warplab lesson NAME`; add --fixed for its corrected twin, --profile for a slow one");
    Ok(())
}

fn teach(lesson: &Lesson, device: &Device, arguments: &Arguments) -> Outcome {
    let Lesson { name, summary, fault, .. } = lesson;
    let version = if arguments.fixed { Version::Fixed } else { Version::Planted };
    if version == Version::Planted {
        arguments.console.note(format_args!("the mistake: {summary}"));
    }
    if arguments.profile {
        device.start_profile();
    }
    let (found, expected) = (lesson.run(device, version)?, lesson.expected());
    if let Some(counts) = device.take_profile() {
        console::tell_lines(warplab_device::inspect::profile_table(&counts, warplab_exercises::PTX));
    }

    let wrong: Vec<_> = (0..expected.len()).filter(|&index| found[index] != expected[index]).collect();
    if let Some(&first) = wrong.first() {
        let (wrong, len, found, expected) = (wrong.len(), expected.len(), found[first], expected[first]);
        return Err(Failure::Check(format!(
            "{name}: wrong result in {wrong} of {len} elements; element {first} is {found}, not {expected}"
        )));
    }
    let remark = match (version, fault) {
        (Version::Planted, Some(_)) => " this time, but the mistake is still there; --device sim finds it",
        (Version::Planted, None) if !arguments.profile => ", but slowly; --profile on the simulator shows why",
        _ => "",
    };
    Ok(console::print(format_args!("{name}: right result{remark}"))?)
}
