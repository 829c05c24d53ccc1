//! Arnold's cat map, at any step of its period.

use std::borrow::Cow;

use serde_json::json;
use warplab_exercises::Result;
use warplab_exercises::cat_map::{self, MAX_STEPS, Simulation};

use super::Parameters;
use crate::cli::exercise::Exercise;
use crate::files::image::Image;
use crate::view::assets::{Assets, assets};
use crate::view::frame::Frame;
use crate::view::panel::{Kind, Order, Panel};
use crate::view::work::Work;

const SCRIPTS: Assets = assets!["cat_map": "panel.js"];

pub const PANEL: Kind = Kind::new::<CatMap>(
    Parameters::NAME,
    SCRIPTS,
    || json!({ "side": DEFAULT_SIDE.to_string(), "steps": Parameters::default().steps().to_string() }),
);

/// An example that fits a screen.
const DEFAULT_SIDE: u32 = 684;
const MAX_SIDE: u32 = 2048;

#[derive(Default)]
struct CatMap {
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
        let side = query.number("side", 1..=MAX_SIDE)?.unwrap_or(DEFAULT_SIDE);
        let image = order.upload.map(|upload| upload.image()).transpose()?;
        let parameters = Parameters {
            steps: query.number("steps", 0..=MAX_STEPS as i64)?,
            size: image.is_none().then_some(side),
            crop: image.is_some_and(|image| image.width() != image.height()),
            ..Parameters::default()
        };
        let (steps, key) = (parameters.steps(), (order.file_id(), side));
        let mut run = match self.run.take().filter(|run| run.key == key) {
            Some(run) => run,
            None => {
                let example = || cat_map::example(side).map(Cow::Owned);
                let square = image.map_or_else(example, |image| image.samples.centre_square())?;
                Run { key, torus: Simulation::new(order.engine, order.variant, &square, parameters.matrix)?, steps: 0 }
            }
        };
        // Going back to the start needs no upload, and makes the time that of all the steps.
        run.torus.advance(-run.steps, order.progress)?;
        let ((), work) = Work::measure(order.engine, || run.torus.advance(steps, order.progress))?;
        let result = self.run.insert(Run { steps, ..run }).torus.image()?;

        let (side, command) = (result.width(), parameters.command_line().reading(order.file_name()));
        let size = image.map(|image| [image.width(), image.height()]);
        let facts = json!({ "side": side, "size": size, "period": cat_map::period(parameters.matrix, side as u64)? });
        let frame = Frame::new(Image::new(result).picture(), command, work, facts);
        Ok(Frame { profile: order.file_profile(), ..frame })
    }
}
