//! The page's files, which are built into the program.

use super::http::Response;

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$((concat!("/", $name), include_str!(concat!("page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "layout.css",
    "controls.css",
    "api.js",
    "code.js",
    "controls.js",
    "decimal.js",
    "dom.js",
    "frames.js",
    "gestures.js",
    "inputs.js",
    "main.js",
    "plot.js",
    "stage.js",
    "status.js",
    "view.js",
    "panels/cat-map.js",
    "panels/diffuse.js",
    "panels/fractal.js",
    "panels/heat.js",
    "panels/julia.js",
    "panels/raytrace.js",
    "panels/transform.js",
];

pub fn find(path: &str) -> Option<Response> {
    let path = if path == "/" { "/index.html" } else { path };
    let (name, text) = FILES.iter().find(|(name, _)| *name == path)?;
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(Response::ok(media_type, text.as_bytes()))
}
