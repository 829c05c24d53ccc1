//! An engine converts 8-bit and 16-bit samples itself. `--check` needs the host's floats, so it gives the other way.

use warplab::Raster;
use warplab_app::files::Format;

use super::pam;
use crate::support::command::Folder;
use crate::support::images::save;

const FILTERS: [&str; 2] = ["diffuse --steps 3", "gaussian --sigma 1"];

fn assert_both_ways_agree(folder: &Folder, device: &str, input: &str, output: &str) {
    for filter in FILTERS {
        let [plain, checked] = ["", "--check"].map(|check| {
            folder.run(&format!("warplab {filter} {input} -o {output} --device {device} {check}")).succeeds();
            folder.read(output)
        });
        assert!(plain == checked, "{filter} {input} -o {output} on {device}");
    }
}

fn noise([width, height, channels]: [usize; 3]) -> Folder {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let samples = (0..width * height * channels).map(|_| random.u16(..)).collect();
    let deep = Raster::new(width, height, channels, samples).unwrap();
    save(&folder, "8.pam", deep.map(|&sample| sample as u8));
    save(&folder, "16.pam", deep);
    folder
}

#[test]
fn a_filter_gives_the_same_file_whoever_converts() {
    for (device, channels) in [("cpu", 1), ("cpu", 3), ("sim", 3)] {
        let folder = noise([13, 9, channels]);
        folder.write("100.pgm", b"P5 3 1 100 \x00\x64\x07");
        for (input, output) in [("8.pam", "a.jpg"), ("16.pam", "a.png"), ("16.pam", "a.bmp"), ("100.pgm", "a.pgm")] {
            assert_both_ways_agree(&folder, device, input, output);
        }
    }
}

/// Only a large image is converted by kernels.
#[test]
#[ignore = "needs a GPU"]
fn a_filter_gives_the_same_file_whoever_converts_on_the_gpu() {
    let folder = noise([1001, 701, 3]);
    ["8.pam", "16.pam"].iter().for_each(|input| assert_both_ways_agree(&folder, "gpu", input, "a.ppm"));
}

#[test]
fn integers_stay_only_where_the_file_takes_them_as_they_are() {
    let keeps = |channels, maxval, gray, format| {
        pam(1, channels, maxval, &vec![1; channels]).into_working(gray).unwrap().keeps_integers(format)
    };
    assert!(keeps(3, 255, false, Format::Jpeg) && keeps(1, 65_535, true, Format::Png));
    assert!(keeps(1, 1000, false, Format::Pgm) && !keeps(1, 1000, false, Format::Png));
    assert!(!keeps(3, 255, true, Format::Png) && !keeps(4, 255, false, Format::Png));
    assert!(!keeps(3, 255, false, Format::Pgm) && !keeps(1, 255, false, Format::Npy));
}

#[test]
fn an_unstable_run_on_integers_still_shows_that_it_diverged() {
    let line = "warplab diffuse 8.pam -o a.png --device cpu --diffusivity linear --tau 9 --steps 99";
    noise([13, 9, 1]).run(line).says("diverged");
}
