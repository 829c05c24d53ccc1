//! The `warplab` program.

fn main() -> std::process::ExitCode {
    warplab::cli::warplab()
}
