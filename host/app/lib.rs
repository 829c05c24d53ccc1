//! All of warplab that meets a person: commands, files, pictures and the playground. None of it is a public interface.
//!
//! An exercise's command, benchmark, panel and file formats lie in its folder. `cli`, `files`, `picture` and `view`
//! hold what several exercises share.

/// `with!(base, a = 1, b)` is `Base { a: 1, b, ..base }`, which the library's non-exhaustive structs do not allow here.
macro_rules! with {
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
    ($base:expr, $($field:ident $(= $value:expr)?),+ $(,)?) => {{
        let mut changed = $base;
        $(changed.$field = with!(@value $field $($value)?);)+
        changed
    }};
}

mod cat_map;
pub mod cli;
mod course;
mod diffuse;
pub mod files;
pub mod fractal;
mod gaussian;
pub mod heat;
pub mod picture;
pub mod raytrace;
pub mod run;
pub mod view;
