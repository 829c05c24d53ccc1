//! Files with several pictures.

use tiff::tags::Tag;

use super::pages::{self, Page, contains, decoder};
use super::*;
use crate::support::command::{Folder, Ran};

const HYPERSTACK: &str = "ImageJ=1.54f\nimages=6\nchannels=2\nslices=3\nhyperstack=true\nunit=micron\n";

/// Six pages of 24×24 pixels, of which every other has more noise.
fn planes() -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..6).map(|page| (0..576).map(|_| 100 + random.u8(..[8, 60][page % 2])).collect()).collect()
}

fn stack(description: &str) -> Vec<u8> {
    let mut pages: Vec<_> = planes().iter().map(|plane| Page::new(24, 24, plane)).collect();
    pages[0] = pages[0].clone().text(270, description);
    pages::file(pages)
}

fn run(folder: &Folder, line: &str) -> Ran {
    folder.run(&format!("warplab {line} --device cpu"))
}

#[test]
fn each_page_of_a_stack_gets_what_it_would_get_alone() {
    let folder = Folder::with("a.tif", stack(HYPERSTACK));
    for command in ["gaussian --sigma 1", "diffuse --steps 3", "cat-map 1"] {
        let ran = run(&folder, &format!("{command} a.tif -o all.tif --check --repeats 1")).succeeds();
        assert!(ran.stderr.matches("check passed").count() == 6 && !ran.stderr.contains("warning"), "{}", ran.stderr);
        let all = folder.read("all.tif");
        assert_eq!(decoder(&all).get_tag_ascii_string(Tag::ImageDescription).unwrap(), HYPERSTACK);
        run(&folder, &format!("{command} a.tif --page 4 -o one.tif")).succeeds();
        let (all, one) = (pages::samples(&all), folder.read("one.tif"));
        assert!(all.len() == 6 && all[3] != planes()[3] && pages::samples(&one) == all[3..4], "{command}");
        assert!(contains(&one, "unit=micron") && !contains(&one, "slices"));
    }
}

#[test]
fn a_stack_has_one_strength_for_each_channel() {
    let folder = Folder::with("a.tif", stack(HYPERSTACK));
    let ran = run(&folder, "diffuse a.tif -o all.tif").succeeds();
    let notes: Vec<_> = ran.stderr.lines().filter_map(|line| line.split_once("channel ")).collect();
    assert!(notes.len() == 2 && notes[0].1[1..] != notes[1].1[1..], "{}", ran.stderr);
    for (page, (_, note)) in notes.iter().enumerate() {
        let options = note.split_once("so: ").unwrap().1;
        run(&folder, &format!("diffuse a.tif {options} -o again.tif")).succeeds();
        let [all, again] = ["all.tif", "again.tif"].map(|name| pages::samples(&folder.read(name)));
        assert!((0..6).all(|other| (all[other] == again[other]) == (other % 2 == page)), "{options}");
    }
}

#[test]
fn blank_pages_do_not_decide_a_stacks_strength() {
    for (count, place) in [(2, 0), (3, 1), (17, 0), (17, 6), (17, 16)] {
        let plane = |page| if page == place { planes()[1].clone() } else { vec![0; 576] };
        let folder = Folder::with("a.tif", pages::file((0..count).map(|page| Page::new(24, 24, &plane(page)))));
        run(&folder, "diffuse a.tif -o all.tif").succeeds();
        run(&folder, &format!("diffuse a.tif --page {} -o one.tif", place + 1)).succeeds();
        let [all, one] = ["all.tif", "one.tif"].map(|name| pages::samples(&folder.read(name)));
        assert!(all[place] == one[0] && one[0] != planes()[1], "page {place} of {count}");
    }
}

#[test]
fn an_ome_description_loses_its_thumbnail_and_still_points_to_the_right_pages() {
    let ome = |images: &[(&str, u8)]| {
        let image = |(name, at): &_| format!(r#"<Image Name="{name}"><Pixels><TiffData IFD="{at}"/></Pixels></Image>"#);
        let images: String = images.iter().map(image).collect();
        format!(r#"<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">{images}</OME>"#)
    };
    let first = Page::new(2, 1, &[1, 2]).text(270, &ome(&[("a", 0), ("thumbnail", 1), ("b", 2)]));
    let file = pages::file([first, Page::new(1, 1, &[9]).shorts(254, &[1]), Page::new(2, 1, &[3, 4])]);
    let folder = Folder::with("a.tif", file);
    run(&folder, "gaussian --sigma 0 a.tif -o b.tif").succeeds();
    let written = folder.read("b.tif");
    assert_eq!(decoder(&written).get_tag_ascii_string(Tag::ImageDescription).unwrap(), ome(&[("a", 0), ("b", 1)]));
    assert_eq!(pages::samples(&written), [[1, 2], [3, 4]]);
}

#[test]
fn an_ome_description_no_longer_points_to_the_input_but_that_of_a_set_stays() {
    let ome = |names: [&str; 2]| {
        let name = |name: &str| format!(r#"<UUID FileName="{name}">urn:uuid:{name}</UUID>"#);
        let [first, second] = names.map(|it| if it.is_empty() { String::new() } else { name(it) });
        let data = format!(r#"<TiffData IFD="0">{first}</TiffData><TiffData IFD="3">{second}</TiffData>"#);
        format!(r#"<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Pixels>{data}</Pixels></OME>"#)
    };
    for (before, after) in [(["a.tif"; 2], [""; 2]), (["a.tif", "c.tif"], ["a.tif", "c.tif"])] {
        let folder = Folder::with("a.tif", stack(&ome(before)));
        run(&folder, "gaussian --sigma 1 a.tif -o b.tif").succeeds();
        assert_eq!(decoder(&folder.read("b.tif")).get_tag_ascii_string(Tag::ImageDescription).unwrap(), ome(after));
    }
}

#[test]
fn the_channels_follow_the_order_that_the_description_gives() {
    let ome = |order| {
        let pixels = format!(r#"<Pixels DimensionOrder="{order}" SizeC="2" SizeZ="3" SizeT="1"/>"#);
        format!(r#"<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">{pixels}</OME>"#)
    };
    let (mixed, apart) = ([[0, 2, 4], [1, 3, 5]], [[0, 1, 2], [3, 4, 5]]);
    let shaped = r#"{"shape": [2, 3, 24, 24], "axes": "CZYX"}"#;
    for (text, expected) in [(HYPERSTACK, mixed), (&ome("XYCZT"), mixed), (&ome("XYZTC"), apart), (shaped, apart)] {
        let contents = Contents::open(Source::from_bytes("in", stack(text)).unwrap(), &Reading::default());
        assert!(matches!(contents, Ok(Contents::Stack(stack)) if stack.channels() == expected), "{text}");
    }
}

#[test]
fn a_stack_with_one_directory_gives_all_its_pages_and_a_short_one_is_refused() {
    let file =
        |images: u32| Page::new(24, 24, &planes().concat()).text(270, &format!("ImageJ=1\nimages={images}")).file();
    let folder = Folder::with("a.tif", file(6));
    run(&folder, "gaussian --sigma 0 a.tif -o b.tif").succeeds();
    assert_eq!(pages::samples(&folder.read("b.tif")), planes());
    assert!(contains(&folder.read("b.tif"), planes().concat()), "ImageJ reads the pages in a row");
    assert!(error(&file(7)).contains("cut off"));
}

#[test]
fn a_description_that_no_longer_fits_gives_way_to_one_with_the_same_axes() {
    let pixels = r#"<Pixels DimensionOrder="XYCZT" SizeC="2" SizeZ="3" SizeT="1" SizeX="32" SizeY="18"/>"#;
    let ome = format!(r#"<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">{pixels}</OME>"#);
    let oblong = pages::file(planes().iter().map(|plane| Page::new(32, 18, plane).text(270, &ome)));
    let in_a_row = r#"{"shape": [3, 2, 18, 18], "axes": "ZCYX", "truncated": true}"#;
    for file in [oblong, Page::new(18, 18, &[7; 6 * 18 * 18]).text(270, in_a_row).file()] {
        let folder = Folder::with("a.tif", file);
        run(&folder, "cat-map 1 --crop a.tif -o b.tif").succeeds();
        let text = decoder(&folder.read("b.tif")).get_tag_ascii_string(Tag::ImageDescription).unwrap();
        let found: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!(found, serde_json::json!({ "shape": [3, 2, 18, 18], "axes": "ZCYX" }));
    }
}

#[test]
fn a_stack_goes_through_a_batch_a_pipe_and_its_own_place() {
    let folder = Folder::with("a.tif", stack(HYPERSTACK));
    run(&folder, "gaussian --sigma 0 a.tif -o out/ --format npy").succeeds().says("wrote out/a.npy");
    let values: Vec<_> = planes().concat().iter().flat_map(|&level| (f32::from(level) / 255.0).to_le_bytes()).collect();
    assert!(contains(&folder.read("out/a.npy"), "(3, 2, 24, 24") && folder.read("out/a.npy").ends_with(&values));
    let piped = Ran::from(&mut folder.command("warplab cat-map 1 --device cpu"), &folder.read("a.tif")).succeeds();
    folder.write("b.tif", piped.stdout);
    run(&folder, "cat-map -1 b.tif -o b.tif").succeeds();
    assert_eq!(pages::samples(&folder.read("b.tif")), planes());
    run(&folder, "cat-map 1 b.tif -o b.tif --page 1").exits(2).says("other pages");
}

#[test]
fn a_preview_is_never_taken_for_the_image() {
    let file = pages::file([Page::new(1, 1, &[9]).shorts(254, &[1]), Page::new(2, 1, &[3, 4])]);
    let folder = Folder::with("a.tif", file);
    run(&folder, "gaussian --sigma 0 a.tif -o b.png").succeeds();
    assert_eq!(numbers(&read(&folder.read("b.png")).unwrap()), [3.0, 4.0]);
}

/// Two flat JPEGs, of which the Multi-Picture Format lists the second with this class.
fn two_jpegs(class: u16) -> Vec<u8> {
    let [first, second] = [10, 200].map(|grey| encoded(&pam(1, 1, 255, &[grey]), Format::Jpeg));
    let offset = first.len() as u16 + 66 - 10;
    let index = [0x4949, 42, 8, 0, 1, 0xb002, 7, 32, 0, 26, 0, 0, 0];
    let entries = [[0, 3, 0, 0, 0, 0, 0, 0], [1, class, second.len() as u16, 0, offset, 0, 0, 0]].concat();
    let words: Vec<u8> = index.into_iter().chain(entries).flat_map(u16::to_le_bytes).collect();
    [b"\xff\xd8\xff\xe2\0\x40MPF\0", &words[..], &first[2..], &second].concat()
}

#[test]
fn more_pictures_than_the_output_holds_need_a_page() {
    let mut gif = Vec::new();
    let frames = [10, 200].map(|grey| image::Frame::new(image::RgbaImage::from_pixel(1, 1, [grey, 0, 0, 255].into())));
    image::codecs::gif::GifEncoder::new(&mut gif).encode_frames(frames).unwrap();
    let mut apng = Vec::new();
    let mut encoder = png::Encoder::new(&mut apng, 1, 1);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    [10, 200].into_iter().for_each(|grey| writer.write_image_data(&[grey]).unwrap());
    writer.finish().unwrap();
    let tiff = pages::file([10, 200].map(|grey| Page::new(1, 1, &[grey])));
    for file in [tiff, gif, apng, two_jpegs(2), b"P5 1 1 255 \x0aP5 1 1 255 \xc8".into()] {
        let folder = Folder::with("in", file);
        run(&folder, "gaussian --sigma 0 in -o a.png").exits(1).says("--page N");
        run(&folder, "cat-map 1 in -o a.png --page 3").exits(1).says("no page 3");
        assert_eq!(folder.names(), ["in"]);
        run(&folder, "cat-map 1 in -o a.png --page 2").succeeds();
        assert_eq!(numbers(&read(&folder.read("a.png")).unwrap())[0], 200.0);
    }
    assert!(read(&two_jpegs(1)).unwrap().notes().is_empty(), "class 1 is a preview");
}

fn array(shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), values].concat()
}

#[test]
fn axes_say_how_to_read_an_array_and_it_comes_back_with_them() {
    let (first, last) = ([[10; 25], [200; 25]].concat(), [10, 200].repeat(25));
    let folder = Folder::with("a.npy", array("2, 5, 5", &first));
    run(&folder, "gaussian --sigma 1 a.npy -o b.npy").exits(1).says("--axes");
    // Each page or channel is flat, so only a blur along the wrong axes would change it.
    for (axes, shape, values) in [("zyx", "2, 5, 5", &first), ("cyx", "2, 5, 5", &first), ("yxz", "5, 5, 2", &last)] {
        folder.write("a.npy", array(shape, values));
        run(&folder, &format!("gaussian --sigma 1 a.npy -o b.npy --axes {axes}")).succeeds();
        assert!(contains(&folder.read("b.npy"), shape) && folder.read("b.npy").ends_with(values), "{axes}");
    }
    run(&folder, "gaussian --sigma 1 a.npy -o b.tif --axes yxt").succeeds();
    assert!([r#""axes":"TYX""#, r#""shape":[2,5,5]"#].iter().all(|part| contains(&folder.read("b.tif"), part)));
    run(&folder, "gaussian --sigma 1 a.npy -o b.npy --axes yx").exits(1).says("(5, 5, 2)");
}
