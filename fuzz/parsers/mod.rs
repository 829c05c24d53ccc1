//! Every parser as a function of bytes, for the fuzzer and for the seeded test.
//!
//! A parser may refuse its input. What it accepts is put to use, and must keep the laws that are asserted here.

mod files;
mod interpreter;
mod playground;
mod seeds;
mod words;

/// A way in for bytes that warplab did not write.
pub struct Parser {
    /// What `cargo xtask fuzz` calls it.
    pub name: &'static str,
    /// Reads an input, and says whether it was accepted.
    pub accepts: fn(&[u8]) -> bool,
    /// Inputs that it accepts.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Whether it runs other crates' decoders, and turns their panics into errors.
    #[cfg_attr(test, allow(dead_code))]
    pub catches_panics: bool,
}

impl Parser {
    const fn new(name: &'static str, accepts: fn(&[u8]) -> bool, seeds: fn() -> Vec<Vec<u8>>) -> Self {
        Self { name, accepts, seeds, catches_panics: false }
    }

    const fn of_images(name: &'static str, seeds: fn() -> Vec<Vec<u8>>) -> Self {
        Self { name, accepts: files::image, seeds, catches_panics: true }
    }
}

/// All of them. The images share a reader, and differ in where the search starts.
pub const PARSERS: &[Parser] = &[
    Parser::new("text", files::text, seeds::init),
    Parser::new("init", files::init, seeds::init),
    Parser::new("npy", files::npy, seeds::npy),
    Parser::of_images("pnm", seeds::pnm),
    Parser::of_images("tiff", seeds::tiff),
    Parser::of_images("image", seeds::image),
    Parser::new("kfr", files::location, seeds::kfr),
    Parser::new("f3", files::location, seeds::f3),
    Parser::new("png-location", files::location, seeds::png_location),
    Parser::new("scene", files::scene, seeds::scene),
    Parser::new("obj", files::obj, seeds::obj),
    Parser::new("mtl", files::mtl, seeds::mtl),
    Parser::new("decimal", words::decimal, seeds::decimal),
    Parser::new("options", words::options, seeds::options),
    Parser::new("ptx", words::ptx, seeds::ptx),
    Parser::new("interpreter", interpreter::run, interpreter::seeds),
    Parser::new("ptxas", words::ptxas, seeds::ptxas),
    Parser::new("http", playground::http, seeds::http),
    Parser::new("query", playground::query, seeds::query),
];
