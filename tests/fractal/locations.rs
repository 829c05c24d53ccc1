//! Location files.

use proptest::prelude::*;
use warplab::Result;
use warplab::fractal::{Complex, Palette, Set};
use warplab_app::files::Source;
use warplab_app::fractal::location::Location;
use warplab_app::picture::Picture;

use super::problem;
use crate::support::{data, seeded};

const KFR: &str = "Re: -1.2500000000000000000000000000007\nIm: 0.03\nZoom: 4.00E+0400\nIterations: 12000\nRatio: 360.000000\n\
                   Colors: 0,0,0,41,\nMultiColors: \nPower: 2\nFractalType: 0\nreal: 1\nimag: 1\nSeedR: 0\n";
const F3: &str = r#"program = "fraktaler-3"
location.real = """
-1.250000000000000\
0000000000000007\
"""
location.imag = "-3e-2"
location.zoom = "4e400"
bailout.iterations = 12_000
[[formula]]
power = 2
abs_x = false
"#;
/// Every later release must read this.
const FORMAT_1: &str = r#"format = 1
set = "julia"
c = [-0.4, 1e-7]
center = ["0.25", "-1e-30"]
radius = "0.5"
iterations = 77
size = [3, 2]
samples = 4
palette = "ember"
density = 1.7
shift = 0.1
relief = 0.0
"#;

fn read(bytes: impl Into<Vec<u8>>) -> Result<Location> {
    Location::read_from(Source::from_bytes("in", bytes)?)
}

fn error(text: impl Into<Vec<u8>>) -> String {
    read(text).unwrap_err().to_string()
}

/// What [`KFR`] and [`F3`] hold.
fn place() -> Location {
    Location::new(problem(
        Set::Mandelbrot,
        ["-1.2500000000000000000000000000007", "-0.03", "5e-401"],
        [640, 480],
        12_000,
    ))
}

/// A PNG with `text` compressed behind its pixels.
fn png_with(keyword: &str, text: &str) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, 1, 1).write_header().unwrap();
    writer.write_image_data(&[0]).unwrap();
    writer.write_text_chunk(&png::text_metadata::ZTXtChunk::new(keyword, text)).unwrap();
    writer.finish().unwrap();
    file
}

#[test]
fn a_location_reads_alike_however_it_was_saved() {
    for text in [KFR, F3] {
        let utf16 = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [text.into(), text.replace('\n', "\r\n"), format!("# é\n{text}")];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, png_with("Comment", text)]) {
            assert_eq!(read(bytes).unwrap(), place());
        }
    }
    for text in
        [KFR.replace("0000007", "\n0000\u{A0}007"), KFR.replace('.', ","), format!("My find\n{}", KFR.to_lowercase())]
    {
        assert_eq!(read(text).unwrap(), place());
    }
}

#[test]
fn an_axis_that_points_down_conjugates_the_centre() {
    let imaginary = |text: String| read(text).unwrap().problem.center[1].to_f64();
    assert_eq!(imaginary(format!("ImagPointsUp: 1\n{KFR}")), 0.03);
    assert_eq!(imaginary(format!("transform.reflect = true\n{F3}")), 0.03);
    assert_eq!(imaginary(format!("transform = {{ reflect = true, vertical_flip = true }}\n{F3}")), -0.03);
}

#[test]
fn what_fraktaler_3_leaves_out_has_its_default() {
    let home = problem(Set::Mandelbrot, ["0", "0", "2"], [640, 480], 1024);
    assert_eq!(read("program = \"fraktaler-3\"").unwrap().problem, home);
}

#[test]
fn another_formula_is_an_error() {
    let kfr = [
        ("Power: 2", "Power: 3"),
        ("Type: 0", "Type: 1"),
        ("SeedR: 0", "SeedR: 0.1"),
        ("real: 1", "UseHybridFormula: 1"),
    ];
    let f3 =
        [("false", "true"), ("false", "false\n[[formula]]\npower = 3"), ("power = 2", "opcodes = \"sqr absx add\"")];
    let texts =
        kfr.map(|(from, to)| KFR.replace(from, to)).into_iter().chain(f3.map(|(from, to)| F3.replace(from, to)));
    for text in texts.chain([FORMAT_1.replace("julia", "ship")]) {
        assert!(error(text).contains("a formula that warplab lacks"));
    }
    assert_eq!(read(F3.replace("power = 2", "opcodes = \"sqr add\"")).unwrap(), place());
}

#[test]
fn another_layout_or_test_of_escape_is_an_error() {
    let kfr = ["ExponentialMap: 1", "Mirror: 1", "imag: 0", "real: -1", "BailoutNormPreset: 0"]
        .into_iter()
        .chain(["BailoutNormPreset: 3\nBailoutNormCustom: 0.5", "BailoutRadiusCustom: 1.5\nBailoutRadiusPreset: 3"]);
    let f3 = ["transform.exponential_map = true", "bailout.escape_radius = 1.0"].map(|line| format!("{line}\n{F3}"));
    for text in kfr.map(|lines| format!("{lines}\n{KFR}")).chain(f3) {
        let message = error(text);
        assert!(message.starts_with("in:1: ") && message.contains("that warplab lacks; delete"), "{message}");
    }
}

#[test]
fn keys_that_move_no_point_leave_the_place_as_it_is() {
    let kfr = "UseHybridFormula: 0\nExponentialMap: 0\nFactorAR: 2\nBailoutRadiusPreset: 0\nBailoutRadiusCustom: 1\n\
               BailoutNormPreset: 1\nRotateAngle: -0\nStretchAngle: 45\nStretchAmount: 3.2e-16";
    assert_eq!(read(format!("{kfr}\n{KFR}")).unwrap(), place());
    assert_eq!(read(format!("bailout.escape_radius = 625.0\ntransform.rotate = 360.0\n{F3}")).unwrap(), place());
}

/// `way`, turned anticlockwise.
fn turned([x, y]: [f64; 2], degrees: f64) -> [f64; 2] {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [cos * x - sin * y, sin * x + cos * y]
}

fn stretched(way: [f64; 2], factor: f64, degrees: f64) -> [f64; 2] {
    let [along, across] = turned(way, -degrees);
    turned([along * factor, across / factor], degrees)
}

/// `text` is at −0.5 + 0.25i with a zoom of 2. `theirs` takes (right, up) in radii to the way from there.
#[track_caller]
fn assert_shows(text: String, theirs: impl Fn([f64; 2]) -> [f64; 2]) {
    let problem = read(&*text).unwrap().problem;
    let ([across, upward], [re, im]) = (problem.transform.axes(), problem.center.each_ref().map(|part| part.to_f64()));
    // The conjugate of a point has its count, but all of a picture's points must be conjugated alike.
    let mirror = im / 0.25;
    assert_eq!(mirror.abs(), 1.0);
    for [right, up] in [[1.0, 0.0], [0.0, 1.0], [-0.3, 0.7]] {
        let (way, [x, y]) = ((across * right + upward * up) * problem.radius.to_f64(), theirs([right, up]));
        assert!((re + way.re + 0.5 - x).hypot(mirror * (im + way.im) - 0.25 - y) < 1e-12, "{text}");
    }
}

#[test]
fn kalles_fraktaler_turns_then_stretches_then_reflects() {
    let start = "Re: -0.5\nIm: 0.25\nZoom: 2";
    for (points_up, sign) in [(0, 1.0), (1, -1.0)] {
        let text = format!("{start}\nRotateAngle: 30\nStretchAngle: 50\nStretchAmount: 1.5\nImagPointsUp: {points_up}");
        assert_shows(text, |[right, up]| {
            let [x, y] = stretched(turned([right, -up], 30.0), 1.5f64.exp2(), 50.0);
            [x, sign * y]
        });
    }
    let older = format!("{start}\nRotate: 0.500000\nRatio: 480.000000");
    assert_shows(older, |[right, up]| turned([right * 0.75, -up], -0.5f64.to_degrees()));
}

#[test]
fn fraktaler_3_reflects_then_stretches_then_turns() {
    for (reflect, flip) in [(false, false), (true, false), (false, true), (true, true)] {
        let text = format!(
            "location = {{ real = '-0.5', imag = '0.25', zoom = '2' }}\n[transform]\nrotate = 30.0\n\
             stretch_angle = 50.0\nstretch_amount = -70.0\nreflect = {reflect}\nvertical_flip = {flip}"
        );
        let [reflect, flip] = [reflect, flip].map(|negates| if negates { -1.0 } else { 1.0 });
        assert_shows(text, |[right, up]| {
            turned(stretched([right, reflect * flip * up], (-0.7f64).exp2(), 50.0), reflect * 30.0)
        });
    }
}

#[test]
fn only_a_transformed_picture_takes_format_2() {
    let keys = "rotate = -12.5\nstretch = 0.25\nstretch_angle = 1e-5\niterations";
    let text = FORMAT_1.replace("format = 1", "format = 2").replace("iterations", keys);
    let mut location = read(&*text).unwrap();
    let transform = location.problem.transform;
    assert_eq!([transform.rotate, transform.stretch, transform.stretch_angle], [-12.5, 0.25, 1e-5]);
    let png = location.to_png(&Picture::new(3, 2)).unwrap();
    assert!(String::from_utf8_lossy(&png).contains(&text));
    assert_eq!(read(png).unwrap(), location);

    (location.problem.transform.rotate, location.problem.transform.stretch) = (360.0, 1.0);
    assert!(String::from_utf8_lossy(&location.to_png(&Picture::new(3, 2)).unwrap()).contains(FORMAT_1));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        (KFR.replace("0.03", "0.0x3"), "in:2: Im \"0.0x3\" is not a number"),
        (KFR.replace("4.00E+0400", "0"), "in:3: Zoom \"0\" must be above 0"),
        (KFR.replace("4.00E+0400", "1,000"), "in:3: Zoom \"1,000\" has a comma"),
        (KFR.replace("4.00E+0400", "1e-30"), "in: the centre, the radius and c must lie within"),
        (KFR.replace("12000", "12.000"), "in:4: Iterations \"12.000\" must be a whole number"),
        (KFR.replace("360.000000", "-1"), "in:5: Ratio \"-1\" must be above 0"),
        (format!("{KFR}StretchAmount: 40"), "in: the stretch must be from"),
        (KFR.replace("Zoom", "Zo"), "in: `Zoom` is missing"),
        (format!("{KFR}Re: 0"), "in:13: Re \"0\" differs from line 1"),
        (F3.replace("\"4e400\"", "\"4e400"), "in:7: this is not valid TOML"),
        (F3.replace("12_000", "-1"), "in:8: bailout.iterations \"-1\" must be"),
        (FORMAT_1.replace("format = 1", "format = 3"), "in:1: format \"3\" is from a later warplab"),
        ("Dear diary".into(), "in:1: this is no location"),
        ("name = 1".into(), "in: there is no location in it"),
        ("1".repeat(3 << 20), "in: at over 2 MiB"),
    ];
    for (text, start) in cases {
        assert!(error(&*text).starts_with(start), "{}", error(text));
    }
    assert!(error(png_with("Comment", "a cat")).starts_with("in: this PNG carries no location"));
    assert!(error(&png_with("warplab", FORMAT_1)[..90]).starts_with("in: this PNG is damaged"));
}

#[test]
fn format_1_is_written_and_read() {
    let mut location =
        Location::new(problem(Set::Julia(Complex::new(-0.4, 1e-7)), ["0.25", "-1e-30", "0.5"], [3, 2], 77));
    let colouring = &mut location.colouring;
    (colouring.palette, colouring.density, colouring.shift, colouring.relief) = (Palette::Ember, 1.7, 0.1, 0.0);
    location.samples = 4;
    let picture = Picture::from_fn(3, 2, |x, y| [x as u8, y as u8, 9].into());
    let png = location.to_png(&picture).unwrap();
    assert!(String::from_utf8_lossy(&png).contains(&format!("tEXtwarplab\0{FORMAT_1}")));
    assert_eq!(image::load_from_memory(&png).unwrap().into_rgb8(), picture);
    for file in [png, png_with("warplab", FORMAT_1), format!("{FORMAT_1}added_later = 1").into_bytes()] {
        assert_eq!(read(file).unwrap(), location);
    }
}

#[test]
fn a_damaged_file_is_refused_briefly_or_gives_a_location_that_can_be_saved() {
    let png = place().to_png(&Picture::new(1, 1)).unwrap();
    let files = [KFR.as_bytes(), F3.as_bytes(), FORMAT_1.as_bytes(), &png];
    let pieces =
        ["", "-", "e", "e99999", "e-99999", "9999999999", ",", ".", ":", "\n", "\"", "[", "=", "nan", "é", "\0"];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, 0..pieces.len()), 1..4);
    let outcome = seeded(1500).run(&(0..files.len(), edits), |(file, edits)| {
        let mut bytes = files[file].to_vec();
        for (at, removed, piece) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), pieces[piece].bytes());
        }
        match read(bytes) {
            Ok(location) => prop_assert_eq!(read(location.to_png(&Picture::new(1, 1))?)?.problem, location.problem),
            Err(error) => prop_assert!(error.to_string().len() < 400, "{error}"),
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
#[ignore = "needs real files"]
fn data_real_kfr_files_have_the_radius_of_their_name() {
    for (name, radius) in [("1e14", "2e-14"), ("5e227", "4e-228"), ("4e533", "5e-534")] {
        assert_eq!(Location::read(data(&format!("fractals/{name}.kfr"))).unwrap().problem.radius.to_string(), radius);
    }
    // This one has a `Ratio`, which narrows its pixels and keeps their height.
    let problem = Location::read(data("fractals/1e1086.kfr")).unwrap().problem;
    let height =
        problem.radius.to_string().replace("e-1086", "").parse::<f64>().unwrap() * problem.transform.axes()[1].im;
    assert!((height - 2.0).abs() < 1e-12 && problem.transform.stretch < 0.98);
}
