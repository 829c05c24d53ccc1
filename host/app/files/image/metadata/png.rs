//! The chunks of a PNG that hold metadata.

use super::{Metadata, Part, Resolution, Unit, exif};
use crate::files::Format;

/// How an `iTXt` chunk with XMP starts: its keyword, no compression and no language.
const XMP: &[u8] = b"XML:com.adobe.xmp\0\0\0\0\0";

/// After the signature, each chunk has a length, a type, its data and a checksum.
pub fn read(bytes: &[u8]) -> Metadata {
    let (mut metadata, mut rest) = (Metadata::default(), bytes.get(8..).unwrap_or_default());
    while let Some((&[a, b, c, d, ref id @ ..], after)) = rest.split_first_chunk::<8>() {
        let Some((data, after)) = after.split_at_checked(u32::from_be_bytes([a, b, c, d]) as usize) else { break };
        rest = after.get(4..).unwrap_or_default();
        let name = match (id, data) {
            (b"IEND", _) => break,
            // These belong to the samples. `iDOT` is Apple's index of them.
            (b"IHDR" | b"PLTE" | b"IDAT" | b"tRNS" | b"iCCP" | b"iDOT" | b"acTL" | b"fcTL" | b"fdAT", _) => continue,
            (b"eXIf", _) => {
                metadata.exif = Some(exif::unlabelled(data));
                continue;
            }
            (b"iTXt", _) if data.starts_with(XMP) => {
                metadata.xmp = Some(data[XMP.len()..].into());
                continue;
            }
            (b"pHYs", &[a, b, c, d, e, f, g, h, unit]) => {
                let (units, unit) = if unit == 1 { (100, Unit::Centimetre) } else { (1, Unit::None) };
                metadata.resolution =
                    Resolution::new([[a, b, c, d], [e, f, g, h]].map(u32::from_be_bytes), units, unit);
                continue;
            }
            (b"tEXt" | b"zTXt" | b"iTXt", _) => "text".into(),
            (b"gAMA" | b"cHRM" | b"sRGB" | b"cICP" | b"mDCV" | b"cLLI", _) => "gamma and colour chunks".into(),
            _ => format!("{} chunk", id.escape_ascii()),
        };
        // A small last letter says that a chunk holds whatever the samples are.
        let is_known = matches!(id, b"tIME" | b"sCAL" | b"pCAL" | b"bKGD" | b"sBIT") || !name.ends_with("chunk");
        if is_known || id[0].is_ascii_lowercase() && id[3].is_ascii_lowercase() {
            metadata.parts.push(Part { format: Format::Png, id: id.into(), data: data.into(), name });
        } else {
            metadata.left_out.push(name);
        }
    }
    if !rest.is_empty() {
        metadata.left_out.push("data after the image".into());
    }
    metadata
}

/// Leaves out the chunks that are given in the old file's depth and channels.
pub fn for_other_samples(metadata: &mut Metadata) {
    let unfit = metadata.parts.extract_if(.., |part| matches!(&part.id[..], b"bKGD" | b"sBIT"));
    metadata.left_out.extend(unfit.map(|part| part.name));
}

/// The type and the data of each chunk for `metadata`. They all may stand before the samples.
pub fn encode(metadata: &Metadata) -> Vec<([u8; 4], Vec<u8>)> {
    let parts = metadata.parts.iter().filter_map(|part| Some((*part.id.first_chunk()?, part.data.clone())));
    let size = metadata.resolution.and_then(|resolution| {
        let (pixels, unit) = resolution.in_a_metre().map(|it| (it, 1)).or(resolution.aspect().map(|it| (it, 0)))?;
        Some((*b"pHYs", [pixels.map(u32::to_be_bytes).as_flattened(), &[unit]].concat()))
    });
    let exif = metadata.exif.clone().map(|block| (*b"eXIf", block));
    parts.chain(size).chain(exif).chain(metadata.xmp.as_ref().map(|xmp| (*b"iTXt", [XMP, xmp].concat()))).collect()
}
