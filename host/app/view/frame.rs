//! A panel's answer, and its form on the wire.

use std::time::Instant;
use std::{io, panic, thread};

use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use serde_json::{Value, json};
use warplab_exercises::{Error, Result};

use super::work::Work;
use crate::cli::command_line::CommandLine;
use crate::picture::Picture;

const DRAFT_QUALITY: u8 = 82;

type Encoder = Box<dyn Fn(&Picture) -> Result<Vec<u8>> + Send + Sync>;

pub struct Frame {
    pub picture: Picture,
    /// A second picture, to compare with.
    pub other: Option<Picture>,
    /// The ICC profile of both, without which a photograph's colours would shift.
    pub profile: Option<Vec<u8>>,
    /// For a PNG that carries more than the picture.
    pub own_png: Option<Encoder>,
    pub command: CommandLine,
    /// All that went into the picture, in this frame or earlier ones.
    pub work: Work,
    /// Whatever else the panel's page shows.
    pub facts: Value,
    /// `gpu`, `sim` or `cpu`.
    pub device: &'static str,
    /// Whether the command has too much to do for the simulator, which made the picture from a part.
    pub needs_cpu: bool,
    /// The exercise's kernels, to read where none ran.
    pub offered: Vec<&'static str>,
    /// What the simulator counted, if that was asked for.
    pub counts: Value,
}

impl Frame {
    pub fn new(picture: Picture, command: CommandLine, work: Work, facts: Value) -> Self {
        Self {
            picture,
            other: None,
            profile: None,
            own_png: None,
            command,
            work,
            facts,
            device: "",
            needs_cpu: false,
            offered: Vec::new(),
            counts: Value::Null,
        }
    }

    /// The length of a JSON object as a little-endian `u32`, the object, and the pictures. A draft's picture is a JPEG.
    /// The request came at `start`.
    pub fn encode(self, is_draft: bool, start: Instant) -> Result<Vec<u8>> {
        let profile = self.profile.as_deref();
        let encode = |picture: &Picture| match (is_draft, &self.own_png) {
            (true, _) => jpeg(picture, profile),
            (false, Some(encode)) => encode(picture),
            (false, None) => png(picture, profile),
        };
        // Not on rayon's threads, which the next frame may keep busy for a minute.
        let (picture, other) = thread::scope(|scope| {
            let other = self.other.as_ref().map(|other| scope.spawn(|| encode(other)));
            (encode(&self.picture), other.map(|other| other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))))
        });
        let pictures = [Some(picture), other].into_iter().flatten().collect::<Result<Vec<_>>>()?;
        let header = json!({
            "lengths": pictures.iter().map(Vec::len).collect::<Vec<_>>(),
            "command": self.command.with_output(),
            "input": self.command.input,
            "output": self.command.output(),
            "device": self.device,
            "kernels": self.work.kernels,
            "offered": self.offered,
            "profile": self.counts,
            "kernelMs": self.work.time.as_secs_f64() * 1e3,
            "serverMs": start.elapsed().as_secs_f64() * 1e3,
            "facts": self.facts,
        })
        .to_string();
        let mut bytes = [&(header.len() as u32).to_le_bytes(), header.as_bytes()].concat();
        pictures.iter().for_each(|picture| bytes.extend(picture));
        Ok(bytes)
    }
}

fn png(picture: &Picture, profile: Option<&[u8]>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile.into()).map_err(failure)?;
    }
    picture.write_with_encoder(encoder).map_err(failure)?;
    Ok(bytes)
}

fn jpeg(picture: &Picture, profile: Option<&[u8]>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let [width, height] = [picture.width(), picture.height()].map(|side| u16::try_from(side).map_err(failure));
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, DRAFT_QUALITY);
    if let Some(profile) = profile {
        encoder.add_icc_profile(profile).map_err(failure)?;
    }
    encoder.encode(picture, width?, height?, jpeg_encoder::ColorType::Rgb).map_err(failure)?;
    Ok(bytes)
}

fn failure(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Io { action: "encode", path: "the picture".into(), source: io::Error::other(cause) }
}

/// The page treats the interpreter as it does the simulator.
pub(super) fn kind(engine: &warplab_exercises::Engine) -> &'static str {
    if engine.is_simulator() { "sim" } else { engine.kind() }
}
