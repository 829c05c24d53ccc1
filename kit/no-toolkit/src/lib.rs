//! Replaces the crate that cust's build script uses to find and link the CUDA toolkit.
//!
//! warplab defines the driver's functions itself and loads the driver at run time, so there is nothing to link.

/// Does nothing, where the original adds `-lcuda` to the link line.
pub fn include_cuda() {}
