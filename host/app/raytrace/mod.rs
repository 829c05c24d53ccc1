//! The ray tracer, as people meet it.

mod bench;
mod command;
mod named;
mod obj;
mod panel;
mod parameters;
pub mod scene;
mod shots;

pub(crate) use panel::PANEL;
pub(crate) use parameters::Parameters;
