//! The `warplab` program.

#[global_allocator]
static ALLOCATOR: warplab::cli::Allocator = warplab::cli::Allocator;

fn main() -> std::process::ExitCode {
    warplab::cli::warplab()
}
