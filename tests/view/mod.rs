//! `warplab view`, over HTTP. The tests of the page itself are in `tests/browser`.

mod access;
mod frames;
mod images;
mod load;
mod protocol;
mod refusals;
mod server;
