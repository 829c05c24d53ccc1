//! Reads the structure of a PTX module.
