//! Images that other programs wrote.

use super::*;
use crate::support::data;

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_every_image_opens_and_comes_back_with_the_same_samples() {
    let files = ["images", "images/pngsuite"].into_iter().flat_map(|folder| fs::read_dir(data(folder)).unwrap());
    let mut count = 0;
    for path in files.map(|entry| entry.unwrap().path()).filter(|path| Format::of(path).is_ok()) {
        let image = Image::read(&path).unwrap();
        let own = if image.is_lossy() { Format::Png } else { image.format() };
        for (back, notes) in [written(&image, own), unfiltered(&image, own)] {
            assert!(back.samples == image.samples && back.maxval() == image.maxval(), "{}", path.display());
            let lost = if path.ends_with("pil_sample_cmyk.jpg") { "some metadata cannot go along: IPTC" } else { "" };
            assert_eq!(notes, lost, "{}", path.display());
        }
        count += 1;
    }
    assert!(count > 180, "only {count} images were found");
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_a_turned_photo_is_upright_and_cmyk_is_rgb() {
    let photo = Image::read(data("images/Landscape_6.jpg")).unwrap();
    assert!(photo.width() > photo.height());
    let print = Image::read(data("images/pil_sample_cmyk.jpg")).unwrap();
    assert_eq!((print.channels(), print.notes().len()), (3, 1));
}
