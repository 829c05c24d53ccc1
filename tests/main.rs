//! Every integration test, in one binary.
//!
//! Tests that need a GPU end in `gpu` and are ignored; so are those that need real files, which start with `data_`.

#[macro_use]
mod support;

mod cat_map;
mod checks;
mod cli;
mod course;
mod cust;
mod device;
mod diffuse;
mod first_release;
mod fractal;
mod gaussian;
mod heat;
mod holes;
mod images;
mod interpreter;
mod ptx;
mod raytrace;
mod samples;
mod simulator;
mod streams;
mod view;
