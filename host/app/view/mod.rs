//! The playground: one page, and the pictures that it asks for.
//!
//! A frame depends on its request alone, and on the upload that the request names. What stays on the engine between
//! frames only saves work, so any of it can be dropped at any time.
//!
//! ```text
//! the thread of the connections                    the thread that owns the engine
//! http → routes ─────────────── job → queue ─────→ worker → panels
//!        routes ← encode ←───── frame ←──────────────┘
//! ```

mod access;
pub(crate) mod assets;
pub(crate) mod frame;
mod http;
pub(crate) mod images;
mod listing;
pub(crate) mod panel;
pub(crate) mod part;
pub(crate) mod query;
mod queue;
mod routes;
pub(crate) mod uploads;
pub(crate) mod work;
mod worker;

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;

pub use access::Token;
use warplab_exercises::Engine;

/// Answers those who have `token` on `listener`, until the program ends.
pub fn serve(listener: TcpListener, engine: &Engine, token: Token) -> io::Result<Infallible> {
    let site = Arc::new(routes::Site::new(engine, token));
    let shared = Arc::clone(&site);
    http::listen(listener, async move |request| Arc::clone(&shared).answer(request).await)?;
    worker::Worker::new(engine).run(&site.queue)
}
