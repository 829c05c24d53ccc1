//! The macros that gpu-std re-exports.
