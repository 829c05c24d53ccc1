//! Heat, as people meet it.

mod bench;
mod brush;
pub(crate) mod command;
pub mod init;
pub(crate) mod panel;
