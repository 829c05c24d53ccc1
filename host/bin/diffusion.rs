//! `warplab heat` under the name that the course gives it.

fn main() -> std::process::ExitCode {
    warplab::cli::diffusion()
}
