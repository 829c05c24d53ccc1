//! Each panel's pictures are the command line's.

use std::collections::BTreeSet;
use std::io::Cursor;

use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageFormat, ImageReader, Rgb};
use warplab::{Engine, Raster};
use warplab_app::files::Source;
use warplab_app::fractal::location::Location;
use warplab_app::picture::Picture;

use super::server::{Frame, Server};

/// A place whose orbits are long and chaotic, so that their counts show any rounding. More digits may follow.
const VALLEY: &str = "im=0.131825904205311970&re=-0.74364388703715";

/// Runs the frame's command, with the file that it offers.
#[track_caller]
fn reproduced(server: &Server, query: &str) -> Frame {
    let frame = server.frame(query);
    if let Some(name) = frame.header["input"].as_str() {
        server.folder.write(name, server.post(&format!("/input?{query}"), b"").bytes());
    }
    let command = frame.header["command"].as_str().unwrap();
    server.folder.run(command).succeeds();
    let made = image::load_from_memory(&server.folder.read(frame.header["output"].as_str().unwrap())).unwrap();
    assert!(made.into_rgb8() == frame.picture, "{command} does not make the picture of {query}");
    frame
}

/// A tiny picture would hide a rounding that changes one ray in thousands.
#[test]
fn an_orbiting_camera_rounds_as_the_command_does() {
    reproduced(&Server::start("cpu"), "panel=raytrace&width=160&height=90&distance=11.5&yaw=30&pitch=17");
}

pub fn encoded(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn pattern(width: u32, height: u32) -> Picture {
    Picture::from_fn(width, height, |x, y| Rgb([(x * 37 + y * y) as u8, (y * 53) as u8, (x * y) as u8]))
}

/// The second of a pair starts from what the first has left on the engine.
fn each_panels_command_makes_its_picture_with_kernels_that_can_be_read(engine: &Engine) {
    let server = Server::start(engine.kind());
    let file = server.upload("panel=diffuse&name=in.png", &encoded(pattern(21, 14)));
    let diffuse = format!("panel=diffuse&file={file}&diffusivity=perona-malik&epsilon=0.3&steps=");
    let pairs = [
        ("panel=fractal&width=40&height=24&palette=ember&re=-0.75&im=0.1&radius=", ["0.05", "1e-6"]),
        ("panel=fractal&width=12&height=8&re=0&im=1&radius=", ["1e-20", "3e-21"]),
        ("panel=fractal&width=20&height=12&cre=-0.8&cim=0.156&samples=", ["4", "1"]),
        ("panel=fractal&width=20&height=12&stretch=1.5&stretch_angle=-20&rotate=", ["10", "-30.5"]),
        (&diffuse, ["3", "10&compare=gaussian"]),
        ("panel=heat&strokes=150_3_9_9_40_30&steps=", ["1", "3"]),
        ("panel=cat-map&side=25&steps=", ["7", "2"]),
        ("panel=raytrace&width=8&height=5&threshold=0.2&yaw=", ["0", "-50&scatter=0.3"]),
    ];
    let kernels = if engine.device().is_some() { &["tuned", "textbook"][..] } else { &[""] };
    for (kernel, (start, ends)) in kernels.iter().flat_map(|kernel| pairs.map(|pair| (kernel, pair))) {
        let [first, second] = ends.map(|end| format!("kernel={kernel}&{start}{end}"));
        let (before, frame) = (server.frame(&first), reproduced(&server, &second));
        assert!(before.picture != frame.picture, "{second}");
        assert_eq!(frame.header["device"], engine.kind().replace("ptx", "sim"));
        assert!(["kernelMs", "serverMs"].iter().all(|time| frame.header[time].as_f64() > Some(0.0)), "{second}");

        let kernels = if engine.device().is_some() { "kernels" } else { "offered" };
        let name = frame.header[kernels][0].as_str().unwrap_or_else(|| panic!("{second} names no kernel"));
        let listing = server.post(&format!("/kernel?name={name}"), b"").json();
        let rust = listing["rust"][listing["file"].as_str().unwrap()].as_str().unwrap();
        let line = rust.lines().nth(listing["line"].as_u64().unwrap() as usize - 1);
        let function = line.unwrap().split_once("fn ").unwrap().1.split(['<', '(']).next().unwrap();
        assert!(
            name.starts_with(function) && listing["ptx"][0][1].as_str().unwrap().contains(&format!(".entry {name}("))
        );
    }
}

test_on!([sim, cpu, gpu]: each_panels_command_makes_its_picture_with_kernels_that_can_be_read);

/// The simulator's profile is an independent account of what the frame's command launches.
#[test]
fn a_panel_names_the_kernels_that_ran() {
    let server = Server::start("sim");
    let grey = server.upload("panel=cat-map&name=in.png", &encoded(DynamicImage::from(pattern(9, 9)).to_luma8()));
    let every = || warplab::PTX.iter().flat_map(|module| module.kernels).copied();
    for query in [
        "panel=cat-map&side=25&steps=2",
        "panel=cat-map&side=25&steps=2&kernel=textbook",
        &format!("panel=cat-map&file={grey}"),
        "panel=fractal&width=12&height=8&iterations=20",
        "panel=raytrace&width=4&height=3&scatter=0.3&kernel=textbook",
    ] {
        let header = reproduced(&server, query).header;
        let ran = server.folder.run(&format!("{} --profile", header["command"].as_str().unwrap())).succeeds();
        let words: BTreeSet<_> = ran.stderr.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
        let profiled: BTreeSet<_> = every().filter(|kernel| words.contains(kernel)).collect();
        let named: BTreeSet<_> = header["kernels"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        assert_eq!(named, profiled, "{query}");
    }
}

#[test]
fn a_picture_that_was_kept_still_names_its_kernels() {
    let server = Server::start("sim");
    let [first, again] = [(); 2].map(|()| server.frame("panel=heat&steps=2").header["kernels"].clone());
    assert_eq!((first.as_array().unwrap().len(), &first), (2, &again));
}

#[test]
fn the_page_starts_with_the_defaults_of_the_commands() {
    let server = Server::start("cpu");
    let defaults = server.get("/about").json()["defaults"].clone();
    for (exercise, flags) in [("heat", ""), ("diffuse", "--epsilon 0.01")] {
        let given = defaults[exercise].as_object().unwrap().iter();
        let query: String = given.map(|(key, value)| format!("&{key}={}", value.as_str().unwrap())).collect();
        server.folder.run(&format!("warplab {exercise} --example {flags} --device cpu -o usual.png")).succeeds();
        let usual = image::load_from_memory(&server.folder.read("usual.png")).unwrap().into_rgb8();
        assert!(!query.is_empty() && server.frame(&format!("panel={exercise}{query}")).picture == usual, "{query}");
    }
}

#[test]
fn with_only_a_cpu_a_named_kernel_runs_on_the_simulator() {
    let frame = reproduced(&Server::start("cpu"), "panel=cat-map&side=10&kernel=textbook");
    assert_eq!(frame.header["device"], "sim");
    assert!(frame.header["command"].as_str().unwrap().contains("--device sim --kernel textbook"));
}

#[test]
fn a_deep_zoom_keeps_its_digits_and_its_png_carries_them() {
    let im = format!("1.{}3", "0".repeat(399));
    let frame =
        reproduced(&Server::start("cpu"), &format!("panel=fractal&width=16&height=9&re=0&im={im}&radius=1e-400"));
    assert_eq!(frame.header["facts"]["precision"], "deep");
    let location = Location::read_from(Source::from_bytes("frame.png", frame.file).unwrap()).unwrap();
    assert_eq!(location.problem.center[1].to_string(), im);
}

#[test]
fn a_deep_zoom_is_reproduced_wherever_the_view_was_before() {
    let server = Server::start("cpu");
    let query = |last| format!("panel=fractal&width=96&height=64&{VALLEY}{last}&radius=1e-14&iterations=2e4");
    for draft in ["", "&draft=1"] {
        server.frame(&format!("{}{draft}", query("00")));
    }
    server.frame(&format!("{}&draft=1", query("59")));
    let frame = reproduced(&server, &query("59"));
    assert_eq!(frame.header["facts"]["precision"], "deep");
    assert!(reproduced(&server, &format!("{}&palette=ember", query("59"))).picture != frame.picture);
}

#[test]
fn a_julia_set_zooms_past_f64_with_every_digit_of_c() {
    let c = format!("1.{}1", "0".repeat(49));
    let frame =
        reproduced(&Server::start("cpu"), &format!("panel=fractal&width=12&height=8&cre=0&cim={c}&radius=1e-25"));
    assert_eq!(frame.header["facts"]["precision"], "deep");
    assert!(frame.header["command"].as_str().unwrap().contains(&format!("--c 0,{c} ")));
    assert!(frame.picture.pixels().any(|pixel| pixel != frame.picture.get_pixel(0, 0)));
}

#[test]
fn a_fractal_with_no_limit_gets_one_that_settles_or_a_reason() {
    let server = Server::start("cpu");
    let facts = |view| server.frame(&format!("panel=fractal&width=8&height=6&{view}")).header["facts"].clone();
    // Points here escape after about π/0.0003 iterations, and the first guess is 9,565.
    let neck = facts("re=-0.75&im=0.0003&radius=1e-10");
    assert!(neck["iterations"].as_u64().unwrap() > 10_472 && neck["doubt"].is_null(), "{neck}");
    assert!(facts("re=0&im=0&radius=0.1")["doubt"].as_str().unwrap().contains("inside the set"));
    let answer = server.post("/upload?panel=fractal", b"Re: 0\nIm: 1\nZoom: 1E50").json();
    assert_eq!(answer["parameters"]["iterations"], "");
}

#[test]
fn a_downloaded_fractal_opens_again_as_the_same_picture() {
    let server = Server::start("cpu");
    let size = "panel=fractal&width=24&height=16";
    for place in ["re=0&im=1&radius=1e-30&density=2.5&shift=0.1&relief=0", "cre=-0.8&cim=0.156&samples=4&palette=ember"]
    {
        let frame = reproduced(&server, &format!("{size}&{place}"));
        let answer = server.post("/upload?panel=fractal", &frame.file).json();
        let parameters = answer["parameters"].as_object().unwrap().iter();
        let query = parameters.fold(size.to_owned(), |all, (key, it)| format!("{all}&{key}={}", it.as_str().unwrap()));
        assert_eq!(server.frame(&query).header["command"], frame.header["command"]);
    }
    let answer = server.post("/upload?panel=fractal", b"Re: 0\nIm: 1\nZoom: 1E50\nIterations: 99000000").json();
    assert_eq!([&answer["parameters"]["radius"], &answer["parameters"]["iterations"]], ["2e-50", "10000000"]);
    assert!(answer["notes"][0].as_str().unwrap().contains("not 99000000"));
}

#[test]
fn each_pass_brings_some_pixels_at_any_depth_until_it_is_the_finished_picture() {
    let server = Server::start("cpu");
    for place in ["re=-0.7453&im=0.1127&radius=0.0065", "re=0&im=1&radius=1e-100"] {
        let query = format!("panel=fractal&width=48&height=32&{place}");
        let count = server.frame(&format!("{query}&pass=1")).header["facts"]["stops"].as_array().unwrap().len();
        let passes: Vec<_> = (1..=count).map(|pass| server.frame(&format!("{query}&pass={pass}")).picture).collect();
        let black = passes.iter().map(|pass| pass.pixels().filter(|pixel| pixel.0 == [0; 3]).count());
        let black: Vec<_> = [48 * 32].into_iter().chain(black).collect();
        assert!(count > 6 && black.windows(2).all(|two| two[0] > two[1] && two[0] - two[1] < 48 * 32 / 3), "{black:?}");
        assert!(passes[count - 1] == server.frame(&query).picture);
    }
}

#[test]
fn a_profile_counts_all_the_steps_of_a_picture_on_lines_that_the_listing_has() {
    let server = Server::start("sim");
    let query = "panel=cat-map&side=16&steps=2&kernel=textbook";
    assert!(server.frame(query).header["profile"].is_null());
    let [first, again] = [(); 2].map(|()| server.frame(&format!("{query}&profile=1")).header["profile"].clone());
    assert_eq!(first, again);
    let text = |key: &str| first[0][key].as_str().unwrap();
    let listing = server.post(&format!("/kernel?name={}", text("kernel")), b"").json();
    let line =
        listing["rust"][text("file")].as_str().unwrap().lines().nth(first[0]["line"].as_u64().unwrap() as usize - 1);
    assert!(line.unwrap().contains(".load(") && text("cost").contains(" global loads of "), "{first}");
}

#[test]
fn one_long_stroke_with_the_widest_brush_fits_a_large_grid() {
    let server = Server::start("cpu");
    let file = server.upload("panel=heat&name=init", b"2000 2000");
    let path: String = (0..200).map(|step| format!("_{}_1000", 10 * step + 9)).collect();
    let header = server.frame(&format!("panel=heat&steps=0&file={file}&strokes=2000_250_0_1000{path}")).header;
    assert_eq!(header["facts"]["history"][0][1], 501.0);
}

#[test]
fn a_draft_is_a_jpeg_of_the_same_picture() {
    let server = Server::start("cpu");
    let [draft, exact] = ["1", ""].map(|draft| server.frame(&format!("panel=diffuse&draft={draft}")));
    assert_eq!(image::guess_format(&draft.file).unwrap(), ImageFormat::Jpeg);
    let error: usize = draft.picture.iter().zip(exact.picture.iter()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    assert!(error < 4 * exact.picture.len());
}

#[test]
fn heats_history_ends_in_the_averages_that_its_command_prints() {
    let server = Server::start("cpu");
    server.frame("panel=heat&steps=5");
    let header = server.frame("panel=heat&steps=700").header;
    let history: Vec<(u64, f64, f64)> = serde_json::from_value(header["facts"]["history"].clone()).unwrap();
    assert!(history.len() > 16 && history.is_sorted_by_key(|reading| reading.0));
    let (_, average, difference) = history[history.len() - 1];
    let ran = server.folder.run(header["command"].as_str().unwrap());
    ran.prints(&format!("average: {average:.6}\naverage absolute difference: {difference:.6}\n"));
}

#[test]
fn heat_takes_values_and_paint_beyond_f32() {
    let server = Server::start("cpu");
    let file = server.upload("panel=heat&name=init", b"2 1\n0 0 1e100");
    let header = server.frame(&format!("panel=heat&steps=0&file={file}&strokes=1e100_0_1_0")).header;
    assert_eq!(header["facts"]["history"][0][1], 1e100);
}

#[test]
fn an_uploaded_grid_can_be_painted_on() {
    let (server, mut npy) = (Server::start("cpu"), Vec::new());
    warplab_app::files::npy::write(&mut npy, &Raster::new(3, 2, 1, vec![0.1, 0.0, 9.0, 4.0, 0.0, 0.0]).unwrap())
        .unwrap();
    for bytes in [b"3 2\r\n0 0 0.1\r\n2 0 9", &npy[..]] {
        let query = format!("panel=heat&steps=1&file={}", server.upload("panel=heat&name=init", bytes));
        let [plain, painted] =
            ["", "20_0_1_1"].map(|strokes| reproduced(&server, &format!("{query}&strokes={strokes}")));
        assert!(plain.picture != painted.picture);
    }
}

#[test]
fn the_simulator_takes_the_cells_around_a_large_grids_hottest() {
    let server = Server::start("sim");
    let file = server.upload("panel=heat&name=init", b"2000 2000\n5 5 1\n1990 700 24576");
    for (strokes, name, average) in [("", "part.txt", 1.0), ("49152_0_1900_690", "painted.txt", 3.0)] {
        let header = reproduced(&server, &format!("panel=heat&steps=0&small=1&file={file}&strokes={strokes}")).header;
        assert_eq!(header["facts"]["cells"], serde_json::json!([192, 128]));
        assert!(header["input"] == name && header["facts"]["history"][0][1] == average, "{header}");
    }
}

#[test]
fn a_photograph_keeps_its_colour_profile_in_drafts_pictures_and_parts() {
    let (server, profile) = (Server::start("cpu"), [&[7; 16][..], b"RGB ", &[9; 200]].concat());
    for width in [12, 4096] {
        let mut bytes = Vec::new();
        let mut encoder = PngEncoder::new(&mut bytes);
        encoder.set_icc_profile(profile.clone()).unwrap();
        pattern(width, 8).write_with_encoder(encoder).unwrap();
        let file = server.upload("panel=diffuse&name=in.png", &bytes);
        for query in ["panel=diffuse", "panel=diffuse&draft=1", "panel=cat-map"] {
            let reader = ImageReader::new(Cursor::new(server.frame(&format!("{query}&steps=1&file={file}")).file));
            let mut decoder = reader.with_guessed_format().unwrap().into_decoder().unwrap();
            assert_eq!(decoder.icc_profile().unwrap().as_ref(), Some(&profile), "{query}");
        }
    }
}

#[test]
fn a_diffusion_that_diverges_says_so_and_is_still_reproduced() {
    let (server, query) = (Server::start("cpu"), "panel=diffuse&diffusivity=linear&rate=0.4&steps=");
    assert_eq!(server.frame(&format!("{query}7")).header["facts"]["diverged"], false);
    assert_eq!(reproduced(&server, &format!("{query}120")).header["facts"]["diverged"], true);
}
