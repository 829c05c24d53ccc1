//! `warplab cat-map` under the name that the course gives it.

fn main() -> std::process::ExitCode {
    warplab::cli::cuda_cat_map()
}
