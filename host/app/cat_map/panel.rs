//! Arnold's cat map, at any step of its period.

use serde_json::json;
use warplab_exercises::Result;
use warplab_exercises::cat_map::{self, MAX_STEPS, Matrix, Simulation};

use crate::cli::choice::Choice;
use crate::files::image::Image;
use crate::view::assets::{Assets, assets};
use crate::view::command::Command;
use crate::view::frame::Frame;
use crate::view::panel::{Order, Panel};

pub const SCRIPTS: Assets = assets!["cat_map": "panel.js"];

const MAX_SIDE: u32 = 2048;

#[derive(Default)]
pub struct CatMap {
    run: Option<Run>,
}

struct Run {
    /// The upload's id, and the example's side.
    key: (Option<String>, u32),
    torus: Simulation,
    steps: i64,
}

impl Panel for CatMap {
    fn frame(&mut self, order @ Order { query, .. }: &Order) -> Result<Frame> {
        let steps = query.number("steps", 0..=MAX_STEPS as i64)?.unwrap_or(1);
        let key = (order.file_id(), query.number("side", 1..=MAX_SIDE)?.unwrap_or(684));
        let image = order.upload.map(|upload| upload.image()).transpose()?;
        let mut run = match self.run.take().filter(|run| run.key == key) {
            Some(run) => run,
            None => {
                let square = image.map_or_else(|| cat_map::example(key.1), |image| image.samples.centre_square())?;
                Run { key, torus: Simulation::new(order.engine, order.variant, &square, Matrix::CAT)?, steps: 0 }
            }
        };
        // Going back to the start needs no upload, and makes the time that of all the steps.
        run.torus.advance(-run.steps, order.progress)?;
        let ((), time) = order.engine.time(|| run.torus.advance(steps, order.progress))?;
        let result = self.run.insert(Run { steps, ..run }).torus.image()?;

        let (side, command) = (result.width(), Command::new("cat-map").word(steps).reading(order.file_name()));
        let command = match image {
            None => command.option("--size", side),
            Some(image) if image.width() != image.height() => command.word("--crop"),
            Some(_) => command,
        };
        let facts = json!({ "side": side, "period": cat_map::period(Matrix::CAT, side as u64)? });
        let kernels = vec![format!("cat_map_{}_u8", order.variant.name())];
        let frame = Frame::new(Image::new(result).picture(), command, time, kernels, facts);
        Ok(Frame { profile: order.file_profile(), ..frame })
    }
}
