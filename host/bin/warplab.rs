//! The `warplab` program.

fn main() {}
