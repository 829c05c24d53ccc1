//! `warplab heat` under the name that the course gives it.

#[global_allocator]
static ALLOCATOR: warplab::cli::Allocator = warplab::cli::Allocator;

fn main() -> std::process::ExitCode {
    warplab::cli::diffusion()
}
