//! OME-XML, the description of an OME-TIFF.

use roxmltree::{Document, Node};

use super::{Resolution, Unit};

pub fn is_ome(text: &str) -> bool {
    text.contains("openmicroscopy.org/Schemas/OME")
}

fn parse(text: &str) -> Option<Document<'_>> {
    Document::parse(text.trim_end_matches('\0')).ok()
}

fn elements<'a, 'text>(document: &'a Document<'text>, name: &'static str) -> impl Iterator<Item = Node<'a, 'text>> {
    document.descendants().filter(move |node| node.tag_name().name() == name)
}

/// For each series of pages with this many bands, its axes from the slowest to the fastest.
pub fn series(text: &str, bands: usize) -> Vec<Vec<(char, usize)>> {
    let axes = |pixels: Node| {
        let axis = |letter: char| {
            let length: usize = pixels.attribute(&*format!("Size{letter}"))?.parse().ok()?;
            // The bands of a page count as channels too.
            Some((letter, if letter == 'C' { length.div_ceil(bands.max(1)) } else { length }))
        };
        pixels.attribute("DimensionOrder")?.strip_prefix("XY")?.chars().rev().map(axis).collect()
    };
    parse(text).map_or(Vec::new(), |document| elements(&document, "Pixels").filter_map(axes).collect())
}

/// The size of a pixel, if all series have the same.
pub fn resolution(text: &str) -> Option<Resolution> {
    let of = |pixels: Node| {
        let [across, down] = ["X", "Y"].map(|axis| {
            let microns = match pixels.attribute(&*format!("PhysicalSize{axis}Unit")) {
                None | Some("µm" | "um") => 1.0,
                Some("nm") => 1e-3,
                Some("mm") => 1e3,
                _ => return None,
            };
            let size: f64 = pixels.attribute(&*format!("PhysicalSize{axis}"))?.parse().ok()?;
            u32::try_from((1e6 / (size * microns)).round() as u64).ok()
        });
        Resolution::new([across?, down?], 100, Unit::Centimetre)
    };
    let document = parse(text)?;
    let mut all = elements(&document, "Pixels").map(of);
    all.next()?.filter(|&first| all.all(|other| other == Some(first)))
}

/// The description without the `UUID` elements that name the file of each page, if they all name the same one.
///
/// Readers follow that name, so from a copy of the description they would show the input's pages for the result's.
/// Without the elements, a page lies in the file that describes it.
pub fn without_file_name(bytes: &[u8]) -> Option<Vec<u8>> {
    let document = parse(str::from_utf8(bytes).ok()?)?;
    let names: Vec<_> = elements(&document, "UUID").collect();
    let (first, mut kept, mut at) = (names.first()?, Vec::new(), 0);
    for name in &names {
        if (name.text(), name.attribute("FileName")) != (first.text(), first.attribute("FileName")) {
            return None;
        }
        kept.extend(bytes.get(at..name.range().start)?);
        at = name.range().end;
    }
    kept.extend(&bytes[at..]);
    Some(kept)
}
