//! The descriptions in which ImageJ, OME-TIFF and tifffile give the axes of a stack.

use serde_json::Value;

use super::{Metadata, ome};
use crate::files::image::codes::{DESCRIPTION, is_imagej};
use crate::files::image::tags::Tags;

/// The keys of ImageJ's lines about the stack.
const IMAGEJ_AXES: [&str; 6] = ["images", "channels", "slices", "frames", "hyperstack", "mode"];

enum Kind {
    ImageJ,
    Ome,
    /// tifffile's JSON.
    Shaped(serde_json::Map<String, Value>),
}

fn kind(text: &str) -> Option<Kind> {
    match serde_json::from_str(text.trim_end_matches('\0')) {
        Ok(Value::Object(fields)) if fields.contains_key("shape") => Some(Kind::Shaped(fields)),
        _ if text.starts_with("ImageJ=") => Some(Kind::ImageJ),
        _ => ome::is_ome(text).then_some(Kind::Ome),
    }
}

/// What a file says of its pages.
#[derive(Default)]
pub struct Description {
    pub is_known: bool,
    /// Whether it is ImageJ's or OME's.
    pub is_measured: bool,
    /// How many pages there are, where they may share a directory.
    pub pages: Option<usize>,
    /// For each series of pages, its axes from the slowest to the fastest, with a letter such as `C` and a length.
    pub series: Vec<Vec<(char, usize)>>,
}

impl Description {
    /// From the descriptions of a first page with this width, height and bands.
    pub fn of(mut texts: impl Iterator<Item = String>, [width, height, bands]: [u64; 3]) -> Self {
        let Some((kind, text)) = texts.find_map(|text| Some((kind(&text)?, text))) else { return Self::default() };
        let is_measured = !matches!(kind, Kind::Shaped(_));
        let (pages, series) = match kind {
            Kind::ImageJ => {
                let number = |key| text.lines().find_map(|line| line.strip_prefix(key)?.trim().parse().ok());
                let axes = [('T', "frames="), ('Z', "slices="), ('C', "channels=")];
                (number("images="), vec![axes.map(|(letter, key)| (letter, number(key).unwrap_or(1))).into()])
            }
            Kind::Ome => (None, ome::series(&text, bands as usize)),
            Kind::Shaped(fields) => {
                let lengths = fields["shape"].as_array().into_iter().flatten().filter_map(Value::as_u64);
                let letters = fields.get("axes").and_then(Value::as_str).unwrap_or("").chars().chain(['Q'; 32]);
                let mut axes: Vec<_> = letters.zip(lengths.map(|length| length as usize)).collect();
                // The last axes are those of a page.
                let mut samples = 1_u64;
                while samples < width.saturating_mul(height).saturating_mul(bands)
                    && let Some((_, length)) = axes.pop()
                {
                    samples = samples.saturating_mul(length as u64);
                }
                (fields.contains_key("truncated").then(|| pages_in(&axes)), vec![axes])
            }
        };
        Self { is_known: true, is_measured, pages, series }
    }

    /// The axes that count the pages, if one series has all `count` of them.
    pub fn stack(&self, count: usize) -> Option<Vec<(char, usize)>> {
        let [axes] = &self.series[..] else { return None };
        (pages_in(axes) == count).then(|| axes.iter().copied().filter(|&(_, length)| length > 1).collect())
    }

    /// The series and the channel of a page.
    pub fn channel(&self, mut page: usize) -> (usize, usize) {
        for (series, axes) in self.series.iter().enumerate() {
            if page < pages_in(axes) {
                let at = axes.iter().position(|&(letter, _)| letter == 'C');
                return (series, at.map_or(0, |at| page / pages_in(&axes[at + 1..]) % axes[at].1));
            }
            page -= pages_in(axes);
        }
        (0, 0)
    }
}

fn pages_in(axes: &[(char, usize)]) -> usize {
    axes.iter().fold(1, |pages, &(_, length)| pages.saturating_mul(length))
}

/// tifffile's description of a stack with these axes, whose pages have this height, width and bands.
pub fn shaped(stack: &[(char, usize)], [height, width, bands]: [usize; 3], is_planar: bool) -> Vec<u8> {
    let mut page = [('Y', height), ('X', width), ('S', bands)];
    page.rotate_right(is_planar.into());
    let page = page.into_iter().filter(|&axis| axis != ('S', 1));
    let (axes, shape): (String, Vec<usize>) = stack.iter().copied().chain(page).unzip();
    format!("{}\0", serde_json::json!({ "shape": shape, "axes": axes })).into()
}

/// A description without what holds only for the file that it came from.
pub fn for_another_file(text: &[u8]) -> Vec<u8> {
    match kind(&String::from_utf8_lossy(text)) {
        Some(Kind::Ome) => ome::without_file_name(text),
        // Every page will have a directory.
        Some(Kind::Shaped(mut fields)) => {
            fields.remove("truncated").map(|_| format!("{}\0", Value::Object(fields)).into())
        }
        _ => None,
    }
    .unwrap_or_else(|| text.into())
}

/// Mends the descriptions among `tags` for a file that has lost the directories with these numbers, in rising order.
pub fn leave_out_directories(tags: &mut Tags, lost: &[usize]) {
    tags.edit(DESCRIPTION, |text| {
        let is_affected = !lost.is_empty() && ome::is_ome(&String::from_utf8_lossy(text));
        Some(is_affected.then(|| ome::without_directories(text, lost)).flatten().unwrap_or_else(|| text.into()))
    });
}

fn imagej_lines(text: &[u8], keep: impl Fn(&str) -> bool) -> Vec<u8> {
    let lines = text.split(|byte| matches!(byte, b'\n' | 0)).filter(|line| !line.is_empty());
    let key = |line: &[u8]| String::from_utf8_lossy(line).split('=').next().unwrap_or("").to_owned();
    let kept = lines.filter(|line| line.starts_with(b"ImageJ=") || keep(&key(line)));
    kept.flat_map(|line| line.iter().chain(b"\n")).chain(&[0]).copied().collect()
}

/// A description with nothing but its axes, if it can be had.
pub fn axes_alone(text: &[u8]) -> Option<Vec<u8>> {
    match kind(&String::from_utf8_lossy(text))? {
        Kind::ImageJ => Some(imagej_lines(text, |key| IMAGEJ_AXES.contains(&key))),
        Kind::Shaped(mut fields) => {
            fields.retain(|key, _| key == "shape" || key == "axes");
            Some(format!("{}\0", Value::Object(fields)).into())
        }
        Kind::Ome => None,
    }
}

/// Takes out the descriptions that give the shape of a page, once that has changed.
pub fn reshape(metadata: &mut Metadata) {
    replace(metadata, |text| Some(text.into()));
}

/// Takes out what speaks of the other pages.
pub fn reduce_to_one_page(metadata: &mut Metadata) {
    metadata.leave_out(is_imagej);
    replace(metadata, |text| Some(imagej_lines(text, |key| !IMAGEJ_AXES.contains(&key))));
}

/// Takes out these descriptions, for a format in which nobody would look for them.
pub fn remove(metadata: &mut Metadata) {
    replace(metadata, |_| None);
}

fn replace(metadata: &mut Metadata, imagej: impl Fn(&[u8]) -> Option<Vec<u8>>) {
    let Metadata { tags, resolution, left_out, .. } = metadata;
    tags.edit(DESCRIPTION, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let lost = match kind(&text) {
            None => return Some(bytes.into()),
            Some(Kind::ImageJ) => match imagej(bytes) {
                None => Some("ImageJ description"),
                kept => return kept,
            },
            Some(Kind::Ome) => {
                *resolution = ome::resolution(&text).or(*resolution);
                Some("OME description")
            }
            Some(Kind::Shaped(fields)) => {
                fields.keys().any(|key| !matches!(&**key, "shape" | "axes")).then_some("description")
            }
        };
        left_out.extend(lost.map(String::from));
        None
    });
}
