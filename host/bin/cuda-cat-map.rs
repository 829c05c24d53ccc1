//! `warplab cat-map` under the name that the course gives it.

#[global_allocator]
static ALLOCATOR: warplab_app::cli::Allocator = warplab_app::cli::Allocator;

fn main() -> std::process::ExitCode {
    warplab_app::cli::cuda_cat_map()
}
