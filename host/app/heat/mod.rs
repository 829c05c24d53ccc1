//! Heat, as people meet it.

mod bench;
mod brush;
mod command;
pub mod init;
mod panel;
mod parameters;
mod start;

pub(crate) use panel::PANEL;
pub(crate) use parameters::Parameters;
