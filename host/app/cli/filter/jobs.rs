//! Which files a filter reads, and where each result goes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf, is_separator};

use warplab_exercises::Error;

use crate::cli::failure::{Failure, Outcome, usage};
use crate::cli::guard::{Guard, InPlace};
use crate::cli::options::Options;
use crate::cli::stack::ReadOptions;
use crate::files::Format;

/// The inputs of a filter.
#[derive(Default, clap::Args)]
pub struct Files {
    /// Images or .npy arrays, or folders of them; with several, -o names a folder
    #[arg(value_name = "IN", required_unless_present = "example", conflicts_with = "example")]
    inputs: Vec<PathBuf>,
    /// Turn colour to grey first, with Rec. 709 weights
    #[arg(long, alias = "grey")]
    pub gray: bool,
    /// The format of the files in the output folder, such as png or npy [default: each input's]
    #[arg(long, value_name = "EXTENSION", value_parser = extension, conflicts_with = "example")]
    format: Option<String>,
    #[command(flatten)]
    pub read: ReadOptions,
}

fn extension(text: &str) -> Result<String, Error> {
    let extension = text.rsplit('.').next().unwrap_or(text).to_ascii_lowercase();
    Format::of(format!("FILE.{extension}")).map(|_| extension)
}

/// One image's way through a filter.
pub struct Job {
    /// None for the built-in example.
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    /// Whether `-o` names the input, which it never does in a batch.
    pub in_place: Option<InPlace>,
}

pub enum Jobs {
    One(Job),
    /// The folder for the outputs exists, and no output takes the place of an input or of another output.
    Batch(Vec<Job>),
}

impl Files {
    /// Whether the results go to a folder.
    pub fn is_batch(&self, options: &Options) -> bool {
        let is_folder = |path: &PathBuf| path.is_dir() || path.to_string_lossy().ends_with(is_separator);
        let has_folder = self.inputs.iter().chain(&options.output).any(is_folder);
        self.inputs.len() > 1 || self.format.is_some() || (has_folder && !options.example)
    }

    /// Without `-o`, a lone result goes to `default`.png and a batch to the folder `default`, if there is one.
    /// `extra` is a further output, and the option that names it.
    pub fn jobs(&self, options: &Options, default: Option<&str>, extra: Option<(&str, &Path)>) -> Outcome<Jobs> {
        let guard = |inputs: &[PathBuf]| -> Outcome<_> {
            let mut guard = Guard::new(inputs.iter().map(PathBuf::as_path), options.report.as_deref())?;
            extra.map_or(Ok(()), |(option, path)| guard.admit(option, path)).map(|()| guard)
        };
        if !self.is_batch(options) {
            let mut guard = guard(&self.inputs)?;
            let default = default.filter(|_| options.output.is_none()).map(|name| PathBuf::from(format!("{name}.png")));
            default.iter().try_for_each(|default| guard.admit("-o", default))?;
            let in_place = guard.admit_named(options.output.as_deref())?;
            let (input, output) = (self.inputs.first().cloned(), options.output.clone().or(default));
            return Ok(Jobs::One(Job { input, output, in_place }));
        }

        let mut inputs = Vec::new();
        for input in &self.inputs {
            inputs.extend(if input.is_dir() { images_in(input, options)? } else { vec![input.clone()] });
        }
        let format = match (self.format.as_deref(), options.frames) {
            (format, None) => format,
            (None | Some("gif"), Some(_)) => Some("gif"),
            (Some(_), Some(_)) => return usage("--frames makes an animation; use --format gif"),
        };
        let job = |input, output| Job { input: Some(input), output, in_place: None };
        let Some(folder) = options.output.as_deref().or(default.map(Path::new)) else {
            guard(&inputs)?;
            return Ok(Jobs::Batch(inputs.into_iter().map(|input| job(input, None)).collect()));
        };
        let names_a_file = Format::of(folder).is_ok() && !folder.to_string_lossy().ends_with(is_separator);
        if !folder.is_dir() && (folder.exists() || names_a_file || folder == Path::new("-")) {
            let file = folder.display();
            return usage(format!("-o {file} names a file, but a batch goes to a folder; --format sets its format"));
        }
        let outputs: Vec<_> = inputs.iter().map(|input| folder.join(output_name(input, format))).collect();
        refuse_shared_names(&inputs, &outputs)?;
        fs::create_dir_all(folder).map_err(|source| Error::Io { action: "create", path: folder.into(), source })?;
        let mut guard = guard(&inputs)?;
        outputs.iter().try_for_each(|output| guard.admit("-o", output))?;
        if let Some(output) = outputs.iter().find(|output| is_special(output)) {
            return usage(format!("{} is a pipe or a device; remove it, or give -o another folder", output.display()));
        }
        Ok(Jobs::Batch(inputs.into_iter().zip(outputs).map(|(input, output)| job(input, Some(output))).collect()))
    }
}

/// Whether `path` leads to a pipe, a socket or a device, which may keep a batch waiting for ever.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The plain files of `folder` that are named like images, in order. Hidden ones are left out.
fn images_in(folder: &Path, options: &Options) -> Outcome<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|source| Error::Io { action: "read", path: folder.into(), source })?;
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    paths.sort();
    let is_image = |path: &PathBuf| {
        !path.is_dir() && !is_special(path) && Format::of(path).is_ok_and(|format| format != Format::Csv)
    };
    let (images, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_image);
    if images.is_empty() {
        let folder = folder.display();
        return Err(Failure::Failed(format!("{folder} holds no file named like an image; name the files themselves")));
    }
    if let Some((first, rest)) = others.split_first() {
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        options.console.note(format_args!("note: left out, as not an image file: {}{more}", first.display()));
    }
    Ok(images)
}

/// The input's name, with the extension `format`, or its own if that names a format, or else `png`.
fn output_name(input: &Path, format: Option<&str>) -> PathBuf {
    let mut name = PathBuf::from(input.file_name().unwrap_or_default());
    match (Format::of(input).is_ok(), format) {
        (true, None) => false,
        (true, Some(format)) => name.set_extension(format),
        (false, format) => name.add_extension(format.unwrap_or("png")),
    };
    name
}

fn refuse_shared_names(inputs: &[PathBuf], outputs: &[PathBuf]) -> Outcome {
    let mut taken = HashMap::new();
    for (input, output) in inputs.iter().zip(outputs) {
        // The folder may be on a file system that ignores case, as memory cards do.
        if let Some(first) = taken.insert(output.as_os_str().to_ascii_lowercase(), input) {
            let [first, second, output] = [first, input, output].map(|path| path.display());
            return usage(format!("{first} and {second} would both go to {output}; rename one, or run them apart"));
        }
    }
    Ok(())
}
