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

/// The description of a file that has lost the directories with these numbers: without their images, and with the others
/// numbered anew. That of a set of files stays as it is.
pub fn without_directories(bytes: &[u8], lost: &[usize]) -> Option<Vec<u8>> {
    let bytes = without_file_name(bytes).unwrap_or_else(|| bytes.into());
    let document = parse(str::from_utf8(&bytes).ok()?).filter(|it| elements(it, "UUID").next().is_none())?;
    let mut edits = Vec::new();
    for image in elements(&document, "Image") {
        let data = image.descendants().filter(|node| node.tag_name().name() == "TiffData");
        let numbers = data.filter_map(|node| node.attribute_node("IFD"));
        let numbers: Vec<(_, usize)> =
            numbers.filter_map(|it| Some((it.range_value(), it.value().parse().ok()?))).collect();
        if !numbers.is_empty() && numbers.iter().all(|(_, number)| lost.binary_search(number).is_ok()) {
            edits.push((image.range(), String::new()));
        } else {
            let renumbered = |number: usize| (number - lost.partition_point(|&other| other < number)).to_string();
            edits.extend(numbers.into_iter().map(|(place, number)| (place, renumbered(number))));
        }
    }
    let (mut kept, mut at) = (Vec::new(), 0);
    for (place, text) in edits {
        kept.extend(bytes.get(at..place.start)?.iter().chain(text.as_bytes()));
        at = place.end;
    }
    kept.extend(&bytes[at..]);
    Some(kept)
}
