//! The kernels of warplab's exercises.
