//! Stacks beyond 4 GiB, in sparse files.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use warplab_app::files::image::{Contents, Reading, Stack};
use warplab_app::files::npy::Samples;
use warplab_app::files::{Format, Source};

use super::pages::Page;

const SIDE: u16 = 4096;
const PAGES: usize = 260;

/// Skips the strips that are all zeros.
struct Sparse(File);

impl Write for Sparse {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.len() > 1 << 16 && bytes == vec![0; bytes.len()] {
            true => self.0.seek_relative(bytes.len() as i64).map(|()| bytes.len()),
            false => self.0.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Seek for Sparse {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

fn open(path: &Path) -> Box<Stack> {
    match Contents::open(Source::open(path).unwrap(), &Reading::default()).unwrap() {
        Contents::Stack(stack) => stack,
        Contents::Image(_) => panic!("{} has one page", path.display()),
    }
}

#[test]
fn beyond_4_gib_a_stack_is_a_bigtiff_and_one_of_imagejs_has_a_single_directory() {
    let shaped = format!(r#"{{"shape": [{PAGES}, {SIDE}, {SIDE}], "truncated": true}}"#);
    for (description, version, directories) in [(shaped, 43, PAGES), (format!("ImageJ=1\nimages={PAGES}\n"), 42, 1)] {
        let folder = tempfile::tempdir().unwrap();
        let [input, output] = ["in.tif", "out.tif"].map(|name| folder.path().join(name));
        let file = File::create(&input).unwrap();
        file.write_all_at(&Page::new(SIDE, SIDE, &[0]).text(270, &description).file(), 0).unwrap();
        // The samples start at byte 8, and the very last is 77.
        file.write_all_at(&[77], 7 + (PAGES * usize::from(SIDE).pow(2)) as u64).unwrap();

        let (stack, mut out) = (open(&input), Sparse(File::create(&output).unwrap()));
        let [first, middle, last] = [0, 1, PAGES - 1].map(|index| stack.read(index).unwrap());
        let mut encoder = stack.encoder(Format::Tiff).unwrap();
        for page in [&first].into_iter().chain([&middle; PAGES - 2]).chain([&last]) {
            encoder.push(&mut out, page.ready(Format::Tiff).unwrap()).unwrap();
        }
        encoder.finish(&mut out).unwrap();

        let (again, mut header) = (open(&output), [0; 3]);
        File::open(&output).unwrap().read_exact_at(&mut header, 0).unwrap();
        assert_eq!((header[2], again.count()), (version, PAGES));
        assert!(matches!(again.read(PAGES - 1).unwrap().samples, Samples::U8(it) if it.samples().ends_with(&[0, 77])));
        let mut other = tiff::decoder::Decoder::new(io::BufReader::new(File::open(&output).unwrap())).unwrap();
        other.seek_to_image(directories - 1).unwrap();
        assert!(!other.more_images());
    }
}
