//! Classic GPU exercises with every kernel written in Rust.
//!
//! Each exercise is a module with the same two functions, on data in memory:
//!
//! - `run(engine, variant, …the problem…, progress)` gives the result as a `Raster`. The `Engine` is a GPU, the
//!   simulator or the CPU, and the `Variant` is the tuned kernel or the textbook one.
//! - `check(result, …the problem…, progress)` compares a result with an independent reference, and gives a `Check`.
//!
//! With `default-features = false` only [`device`] and [`inspect`] are left, which is all that kernels of your own need.
//! What these pages do not show is no part of the interface; `docs/library.md` says what will stay.

#[doc(inline)]
pub use warplab_device as device;
#[doc(inline)]
pub use warplab_device::inspect;
#[cfg(feature = "exercises")]
#[doc(inline)]
pub use warplab_exercises::*;

#[cfg(all(doctest, feature = "exercises"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
