//! The example of the first release's library page.

use warplab::diffuse::{self, Diffusivity, Model, Schedule};
use warplab::{Engine, Progress, Raster, Variant};

#[test]
fn its_example_compiles_and_holds() -> warplab::Result<()> {
    let engine = Engine::gpu(0).unwrap_or(Engine::Cpu);

    // A noisy edge: 6 × 1 pixels of one channel.
    let image = Raster::new(6, 1, 1, vec![0.0, 0.1, 0.0, 1.0, 0.9, 1.0])?;
    let model = Model::new(Diffusivity::Huber, 0.01)?;
    let schedule = Schedule::steps(100, model.default_tau())?;

    let result = diffuse::run(&engine, Variant::Tuned, &image, model, &schedule, Progress::NONE)?;
    let steps: Vec<f32> = result.samples().windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(steps[1].abs() < 0.01 && steps[2] > 0.7, "the noise goes, and the edge stays");

    let check = diffuse::check(&result, &image, model, &schedule, Progress::NONE)?;
    assert!(check.passed(), "{check}");
    Ok(())
}
