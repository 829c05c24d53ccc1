//! The page's files, which are built into the program. A file's URL is its path under `host/app`, so an `import` means
//! the same to the browser as to an editor or a type checker.

use super::http::Response;
use super::panel::PANELS;

/// URLs, each with its file's text.
pub type Assets = &'static [(&'static str, &'static str)];

/// `assets!["heat": "panel.js"]` embeds `host/app/heat/panel.js`.
macro_rules! assets {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        &[$((
            concat!("/", $folder, "/", $name),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder, "/", $name)),
        )),+]
    };
}
pub(crate) use assets;

const PAGE: Assets = assets![
    "view/page": "index.html", "icon.svg", "layout.css", "controls.css", "code.css", "api.js", "code.js",
    "controls.js", "dom.js", "frames.js", "gestures.js", "images.js", "inputs.js", "main.js", "slider.js", "stage.js",
    "status.js", "view.js",
];

pub fn find(path: &str) -> Option<Response> {
    let path = if path == "/" { "/view/page/index.html" } else { path };
    let (name, text) = PANELS.iter().flat_map(|kind| kind.scripts).chain(PAGE).find(|(name, _)| *name == path)?;
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(Response::ok(media_type, text.as_bytes()))
}
