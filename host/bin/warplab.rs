//! The `warplab` program.

#[global_allocator]
static ALLOCATOR: warplab_app::cli::Allocator = warplab_app::cli::Allocator;

fn main() -> std::process::ExitCode {
    warplab_app::cli::warplab()
}
