//! Small valid inputs, which between them use every part of each format.

use std::fs;
use std::io::Cursor;

use tiff::encoder::{Compression, TiffEncoder, colortype};
use warplab_app::files::image::Image;
use warplab_app::files::{Format, Output};
use warplab_app::fractal::location::Location;
use warplab_app::picture::Picture;
use warplab_exercises::Raster;
use warplab_exercises::fractal::{Complex, Problem, Set};

pub const OBJ: &str = "mtllib a.mtl\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 0.5 0\nv 0 2 0\nv 1 1 1\nvn 0 0 1\nvt 0 0\n\
    usemtl red\nf 1//1 2//1 3//1 4//1 5//1\ns 1\nusemtl steel\nf -1 1/1 \\\n2/1/1\nf 2 3 6\n";
pub const MTL: &str = "newmtl red\nKd 0.8 0.1 0.1\nKe 0.1\nmap_Kd a.png\nillum 1\n\
    newmtl steel # shiny\nKd 0 0 0\nKs 0,9 0,9 0,9\nNs 200\nillum 3\nKa spectral a.rfl\n";

type Seeds = Vec<Vec<u8>>;

fn plain(texts: &[&str]) -> Seeds {
    texts.iter().map(|text| text.as_bytes().into()).collect()
}

/// The texts, and the first again as Windows saves it.
fn texts(texts: &[&str]) -> Seeds {
    let windows = format!("\u{FEFF}{}", texts[0].replace('\n', "\r\n"));
    [plain(texts), vec![windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into()]].concat()
}

/// One image of each depth, in each of the formats.
fn encoded(extensions: &[&str]) -> Seeds {
    let ramp = |channels| Raster::new(3, 2, channels, (0..6 * channels as u8).map(|at| 9 * at).collect()).unwrap();
    let images = [
        Image::new(ramp(3)),
        Image::new(ramp(1).map(|&level| 200 * u16::from(level))),
        Image::new(ramp(3).map(|&level| f32::from(level) / 255.0)),
    ];
    let (folder, mut seeds) = (tempfile::tempdir().unwrap(), Seeds::new());
    for extension in extensions {
        let path = folder.path().join("seed").with_extension(extension);
        for image in &images {
            image.write(Output::create(&path).unwrap(), Format::of(&path).unwrap()).unwrap();
            seeds.push(fs::read(&path).unwrap());
        }
    }
    seeds
}

pub fn init() -> Seeds {
    texts(&[
        "3 3\n1 1 1e6\n\n# é\n2\t0\t-4.5",
        "Title\nwidth;height;\n4;2;\nx;y;value\n0;1;1,5\n\"3\";0;1.234,5\n",
        "5,5\n1,2,\"1,234.5\"\n1.0,2.0,−3D2\n",
    ])
}

pub fn npy() -> Seeds {
    let header = b"{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 2, 1), }\n";
    let version_2 = [b"\x93NUMPY\x02\0", &(header.len() as u32).to_le_bytes()[..], header, b"abcdefgh"].concat();
    [encoded(&["npy"]), vec![version_2]].concat()
}

pub fn pnm() -> Seeds {
    let alpha = "P7\nWIDTH 1\nHEIGHT 2\nDEPTH 2\nMAXVAL 200\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nabcd";
    let written = plain(&["P2 # grey\r\n2 2\n15\n0 1\n7 15\n", "P1 3 1 010", "P3 1 1 999 1 2 999", alpha]);
    [encoded(&["pbm", "pgm", "ppm", "pam", "pfm"]), written].concat()
}

pub fn tiff() -> Seeds {
    let (mut inks, mut big) = (Cursor::new(Vec::new()), Cursor::new(Vec::new()));
    let mut encoder = TiffEncoder::new(&mut inks).unwrap().with_compression(Compression::Lzw);
    encoder.write_image::<colortype::CMYK8>(2, 1, b"abcdefgh").unwrap();
    TiffEncoder::new_big(&mut big).unwrap().write_image::<colortype::RGBA8>(1, 2, b"abcdefgh").unwrap();
    // Tags: the size, bits, compression, colour model, orientation, samples, planes, and one tile of 16×16 at byte 8.
    let tags: [[u16; 2]; 12] = [
        [256, 5],
        [257, 3],
        [258, 4],
        [259, 1],
        [262, 1],
        [274, 6],
        [277, 1],
        [284, 1],
        [322, 16],
        [323, 16],
        [324, 8],
        [325, 128],
    ];
    let entries = tags.map(|[tag, value]| [tag, 3, 1, 0, value, 0]);
    let words = [&[0x4949, 42, 136, 0], &[0x1234; 64][..], &[12], entries.as_flattened(), &[0, 0]].concat();
    let tiled = words.into_iter().flat_map(u16::to_le_bytes).collect();
    [encoded(&["tiff"]), vec![inks.into_inner(), big.into_inner(), tiled]].concat()
}

pub fn image() -> Seeds {
    encoded(&["png", "jpg", "bmp", "gif", "webp"])
}

pub fn kfr() -> Seeds {
    texts(&["Re: -0.7436\n4388\nIm: 0,13\nZoom: 4E30\nIterations: 9000\nFractalType: 0\nPower: 2\nSeedR: 0\n\
        ImagPointsUp: 1\nRotate: 5\nRatio: 360.000000\nColors: 1,2,3,\n"])
}

pub fn f3() -> Seeds {
    texts(&["program = \"fraktaler-3\"\nlocation.real = \"\"\"\n-0.75\\\n01\"\"\"\nlocation.imag = '0.1'\n\
        location.zoom = \"1e40\"\nbailout.iterations = 5_000\n[transform]\nreflect = true\nrotate = 1.5\n\
        exponential_map = false\n[[formula]]\npower = 2\nabs_x = false\nopcodes = \"store sqr add\"\n"])
}

/// A checksum stops most changes to a PNG, so its text is a seed too.
pub fn png_location() -> Seeds {
    let locations = [Set::Mandelbrot, Set::Julia(Complex::new(-0.8, 0.2))].map(|set| Location::new(Problem::new(set)));
    let text = "format = 1\nset = \"julia\"\nc = [-0.8, 0.2]\ncenter = [\"0\", \"1e-3\"]\nradius = \"1.5\"\n\
        iterations = 256\nsize = [64, 48]\nsamples = 2\npalette = \"gray\"\ndensity = 1.0\nshift = 0.5\nrelief = 0.7\n";
    [locations.map(|location| location.to_png(&Picture::new(2, 2)).unwrap()).into(), plain(&[text])].concat()
}

pub fn scene() -> Seeds {
    texts(&[
        "ambient = [1, 0x1, 1e-1]\ncamera = { position = [0, 1, 5], look_at = [0, 1, 0], up = [0, 1, 0], fov = 40 }\n\
         [material.a]\nreflectivity = 0.5\n[[mesh]]\nfile = \"a.obj\"\nscale = [1, -2, 1]\nrotate = [0, 30, 0]\n\
         [[mesh]]\nfile = 'A.OBJ'\nmaterial = \"a\"\nscale = 0.5\ntranslate = [1, 0, 0]\n",
        include_str!("../../examples/scenes/lanterns.toml"),
        include_str!("../../examples/scenes/pearls.toml"),
    ])
}

pub fn obj() -> Seeds {
    texts(&[
        OBJ,
        "o a\nv 0 0 0 1 0 0\nv 1,5 0 0 0 1 0\nv 0 1 0 0 0 255\nv 0 0 1 1.0\ns off\nf 1 2 3\nf 1 2 4\ncurv 1\n",
    ])
}

pub fn mtl() -> Seeds {
    texts(&[MTL])
}

pub fn decimal() -> Seeds {
    plain(&["-0.75", "+.5E+014", "−25e-1087", "123456789012345678901234567890.000100"])
}

pub fn options() -> Seeds {
    plain(&[
        "heat in -n20 -d1/30 --precision f64 --device gpu:1 --frames 3 --repeats 2",
        "diffuse a b --epsilon 1e-2 --tau 0.1 -n 5 --diffusivity exp --format .PNG --compare-gaussian=c",
        "gaussian a --sigma 2.5 --kernel textbook",
        "cat-map -3 --example --size 9 --matrix 2,-1,1,1",
        "cat-map --period 1368",
        "mandelbrot --center -0.5,1e-30 --radius 2e-9 --size 64x48 --iterations 1e6 --zoom-to 1 --frames 2",
        "julia --c -0.8,0.2 --palette gray --density 2 --samples 4 --pass-iterations 8",
        "raytrace --size 8×8 --scatter 0,0.5 --look-at 1,2,3 --fov 30 --depth 3",
        "ptx a --stats --arch sm_90",
        "view --port 0",
    ])
}

pub fn ptx() -> Seeds {
    plain(&[r#"/* { */ .version 6.3
.target sm_75
.file 1 "a.rs"
.extern .func (.param .b32 out) malloc(.param .b64 size);
.global .align 4 .b8 table[2] = {1, 2};
.func f() { trap; }
.visible .entry k(.param .u64 a, .param .align 8 .b8 b[16])
.maxntid 64, 2, 1
{
    .reg .pred %p<2>; // ;
    .shared .f32 tile[32];
    ld.param.u64 %rd0, [a];
again:
    .loc 1 2 0
    @%p0 bra panic;
    ld.global.v4.f32 {%f0, %f1, %f2, %f3}, [table];
    targets: .branchtargets again, panic;
    @!%p1 brx.idx %r0, targets;
    ret;
panic:
    { call.uni f, (); }
}
.section .debug_str { .b8 0 }
"#])
}

pub fn ptxas() -> Seeds {
    plain(&["Compiling entry function 'k'\n16 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads\n\
        Used 15 registers, used 1 barriers, 512 bytes smem\n"])
}

pub fn http() -> Seeds {
    plain(&[
        "GET /about HTTP/1.1\r\nHost: localhost:80\r\n\r\n",
        "HEAD /?token=0 HTTP/1.0\r\nHost: [::1]\r\nCookie: a=b; warplab-80=0\r\n\r\n",
        "POST /upload?name=a%2Fb.pgm HTTP/1.1\r\nHost: 127.0.0.1\r\nOrigin: http://127.0.0.1\r\n\r\nP5 1 1 255 a",
        "POST /upload?panel=heat HTTP/1.1\r\nHost: localhost\r\n\r\n3 3\n1 1 9",
        "POST /input?panel=heat&blank=1&strokes=7_1_0_0 HTTP/1.1\r\nHost: localhost\r\n\r\n",
    ])
}

pub fn query() -> Seeds {
    plain(&[
        "panel=fractal&re=-0.75&im=0.1&radius=1e-20&iterations=50&palette=gray&samples=2&lane=a",
        "panel=fractal&cre=-0.8&cim=0.2&pass=3&iterations=20&kernel=textbook&draft=1",
        "panel=heat&steps=1&constant=0.5&blank=1&strokes=7_1.5_0_0_9_2*-1_0_2_2",
        "panel=diffuse&steps=0&diffusivity=exp&epsilon=auto&rate=0.1&left=1",
        "panel=cat-map&steps=3&side=5",
        "panel=raytrace&scatter=0&threshold=0.1&yaw=10&pitch=-5&distance=3",
    ])
}
