//! Runs and checks GPU kernels on the host.
