//! How much memory the host can give.
