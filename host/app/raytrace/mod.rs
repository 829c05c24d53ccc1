//! The ray tracer, as people meet it.

mod bench;
pub(crate) mod command;
mod named;
mod obj;
pub(crate) mod panel;
pub mod scene;
mod shots;
