//! The readers of files.

use std::fs;
use std::path::Path;

use warplab_app::files::image::{Image, promised_samples_in};
use warplab_app::files::text::Reader;
use warplab_app::files::{self, Source};
use warplab_app::fractal::location::Location;
use warplab_app::picture::Picture;
use warplab_exercises::heat::{self, Initial};
use warplab_exercises::raytrace::{Settings, Tracer};
use warplab_exercises::{Engine, Error, Progress, Result, Variant};

use super::seeds::{MTL, OBJ};

/// Larger images are only decoded, to keep the search quick.
const FEW_SAMPLES: usize = 1 << 14;

fn source(bytes: &[u8]) -> Result<Source> {
    Source::from_bytes("in", bytes)
}

/// Memory can always be read, so a refusal must blame the content.
fn accepted<T>(read: Result<T>) -> Option<T> {
    read.inspect_err(|error| assert!(!matches!(error, Error::Io { .. }), "{error}")).ok()
}

pub fn text(bytes: &[u8]) -> bool {
    let read = || -> Result<()> {
        let (mut reader, mut before) = (Reader::new(source(bytes)?)?, 0);
        while let Some(line) = reader.next_line()? {
            assert!(line.number > before && !line.text.is_empty() && !line.text.contains(['\n', '\r', '\0']));
            before = line.number;
        }
        let whole = Reader::new(source(bytes)?).and_then(Reader::into_string).expect("its lines were read");
        assert!(whole.lines().count() as u64 >= before);
        Ok(())
    };
    accepted(read()).is_some()
}

pub fn init(bytes: &[u8]) -> bool {
    let read = source(bytes).and_then(|source| warplab_app::heat::init::read_from(source, &heat::admit::<f64>));
    if let Ok(Initial::Sparse { width, height, spots }) = &read {
        assert!(spots.iter().all(|spot| spot.x < *width && spot.y < *height && spot.value.is_finite()));
    }
    accepted(read).is_some()
}

pub fn npy(bytes: &[u8]) -> bool {
    let rewritten = |bytes: &[u8]| -> Result<_> {
        let mut written = Vec::new();
        files::npy::read(&mut source(bytes)?)?.write(&mut written).expect("memory can be written");
        Ok(written)
    };
    accepted(rewritten(bytes)).is_some_and(|once| {
        assert_eq!(rewritten(&once).expect("what was written can be read"), once);
        true
    })
}

pub fn image(bytes: &[u8]) -> bool {
    promised_samples_in(bytes);
    let Some(image) = accepted(source(bytes).and_then(Image::read_from)) else { return false };
    let samples = image.width() * image.height() * image.channels();
    assert!(samples > 0);
    if samples <= FEW_SAMPLES {
        assert_eq!(image.picture().width() as usize, image.width());
        for working in [false, true].map(|gray| image.to_working(gray)).into_iter().flatten() {
            assert_eq!(working.picture(&working.pixels).height() as usize, image.height());
        }
    }
    true
}

pub fn location(bytes: &[u8]) -> bool {
    let Some(mut location) = accepted(source(bytes).and_then(Location::read_from)) else { return false };
    let png = location.to_png(&Picture::new(1, 1)).expect("what was read is valid");
    let again = source(&png).and_then(Location::read_from).expect("our own PNG can be read");
    (location.warnings, location.has_limit) = (Vec::new(), true);
    assert_eq!(again, location);
    true
}

pub fn scene(bytes: &[u8]) -> bool {
    // Without a separator, or an escape that spells one, a name cannot lead out of the folder.
    if bytes.iter().any(|byte| b"/\\".contains(byte)) {
        return traced("in.toml", bytes, None);
    }
    beside_model(MTL.as_bytes(), |folder| traced("in.toml", bytes, Some(folder)))
}

pub fn obj(bytes: &[u8]) -> bool {
    traced("in.obj", bytes, None)
}

pub fn mtl(bytes: &[u8]) -> bool {
    beside_model(bytes, |folder| traced("in.obj", OBJ.as_bytes(), Some(folder)))
}

/// Runs `read` on a folder that holds the sample model, with `mtl` for its materials.
fn beside_model(mtl: &[u8], read: impl FnOnce(&Path) -> bool) -> bool {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    for (name, content) in [("a.obj", OBJ.as_bytes()), ("a.mtl", mtl)] {
        fs::write(folder.path().join(name), content).expect("the temporary folder can be written");
    }
    read(folder.path())
}

/// A scene that its reader accepts is one that the tracer accepts, so that every error has a place in a file.
fn traced(name: &str, bytes: &[u8], folder: Option<&Path>) -> bool {
    let read =
        Source::from_bytes(name, bytes).and_then(|source| warplab_app::raytrace::scene::read_from(source, folder));
    // With a folder, a scene may name a file that is missing.
    let read = if folder.is_some() { read.ok() } else { accepted(read) };
    let Some(warplab_app::raytrace::scene::Loaded { scene, .. }) = read else { return false };
    let mut settings = Settings::default();
    (settings.size, settings.scatter) = ([1, 1], Some(0.0));
    let mut tracer = Tracer::new(&Engine::Cpu, Variant::Tuned, &scene).expect("what was read is valid");
    tracer.render(&scene.camera, &settings, Progress::NONE).expect("what was read can be drawn");
    true
}
