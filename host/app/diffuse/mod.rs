//! Image diffusion, as people meet it.

mod bench;
mod command;
mod compare;
mod panel;
mod parameters;
mod settings;

pub use panel::PANEL;
pub use parameters::Parameters;

use warplab_exercises::diffuse::Diffusivity;

use crate::cli::choice::choices;

choices!(Diffusivity {
    Linear => "linear", "The five-point Laplacian, which blurs everything alike";
    Huber => "huber", "g = 1/max(ε, s), which keeps edges";
    One => "one", "g = 1, which agrees with linear";
    Exp => "exp", "g = exp(−s²/ε)/ε, which sharpens edges";
    PeronaMalik => "perona-malik", "g = 1/(1 + s²/ε²), which sharpens edges";
});
