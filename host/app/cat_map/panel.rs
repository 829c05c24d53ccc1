//! Arnold's cat map, at any step of its period.

use std::borrow::Cow;

use serde_json::json;
use warplab_exercises::cat_map::{self, MAX_STEPS, Simulation};
use warplab_exercises::{Raster, Result};

use super::{Parameters, pixels};
use crate::cli::exercise::Exercise;
use crate::files::Format;
use crate::files::image::Image;
use crate::view::assets::{Assets, assets};
use crate::view::frame::Frame;
use crate::view::images::Page;
use crate::view::panel::{Kind, Order, Panel};
use crate::view::part::{self, Part};
use crate::view::work::Work;

const SCRIPTS: Assets = assets!["cat_map": "panel.js"];

pub const PANEL: Kind = Kind {
    result,
    ..Kind::new::<CatMap>(
        Parameters::NAME,
        SCRIPTS,
        || json!({ "side": DEFAULT_SIDE.to_string(), "steps": Parameters::default().steps().to_string() }),
    )
};

/// An example that fits a screen.
const DEFAULT_SIDE: u32 = 684;
const MAX_SIDE: u32 = 2048;
/// The most of an upload that the simulator takes, which is as much as the page gives it of the example.
const SMALL: [usize; 2] = [250, 250];

#[derive(Default)]
struct CatMap {
    run: Option<Run>,
}

struct Run {
    /// The upload's id, its page, the example's side, and the part of the square that is shuffled.
    key: (Option<String>, Option<usize>, u32, Option<Part>),
    torus: Simulation,
    steps: i64,
}

impl Panel for CatMap {
    fn frame(&mut self, order @ Order { query, .. }: &Order) -> Result<Frame> {
        let side = query.number("side", 1..=MAX_SIDE)?.unwrap_or(DEFAULT_SIDE);
        let page = order.upload.map(|_| order.page()).transpose()?;
        let parameters = Parameters {
            size: page.is_none().then_some(side),
            crop: page.as_ref().is_some_and(|page| page.image.width() != page.image.height()),
            ..parameters(order)?
        };
        let part = page.as_ref().map(|page| part(order, page)).transpose()?;
        // Any pixel may come from anywhere, so all are shuffled. Only the simulator takes the part as a torus of its own.
        let (shuffled, shown) = if order.engine.is_simulator() { (part, None) } else { (None, part) };
        let cut = |part: Option<Part>, square: Raster<u8>| match part.filter(|part| !part.is_whole()) {
            Some(part) => part.cut(&square).map(Cow::into_owned),
            None => Ok(square),
        };

        let key = (order.file_id(), page.as_ref().map(|page| page.number.get()), side, shuffled);
        let mut run = match self.run.take().filter(|run| run.key == key) {
            Some(run) => run,
            None => {
                let example = || cat_map::example(side).map(Cow::Owned);
                let square = page.as_ref().map_or_else(example, |it| it.image.samples.centre_square())?.into_owned();
                let torus = Simulation::new(order.engine, order.variant, &cut(shuffled, square)?, parameters.matrix)?;
                Run { key, torus, steps: 0 }
            }
        };
        // Going back to the start needs no upload, and makes the time that of all the steps.
        let steps = parameters.steps();
        run.torus.advance(-run.steps, order.progress)?;
        let ((), work) = Work::measure(order.engine, || run.torus.advance(steps, order.progress))?;
        let result = self.run.insert(Run { steps, ..run }).torus.image()?;

        let (side, command) = (result.width(), parameters.command_line());
        let mut facts = json!({ "side": side, "period": cat_map::period(parameters.matrix, side as u64)? });
        let Some((page, part)) = page.zip(part) else {
            return Ok(Frame::new(Image::new(result).picture(), command.reading(None), work, facts));
        };
        facts["image"] = page.facts(part);
        let picture = page.screen.draw(&restored(&page, cut(shown, result)?)?);
        let frame = Frame::new(picture, page.read_by(command, format(&page)), work, facts);
        Ok(Frame { profile: page.profile(), needs_cpu: order.needs_cpu(part), ..frame })
    }
}

fn result(order: &Order) -> Result<Vec<u8>> {
    let (page, parameters) = (order.page()?, parameters(order)?);
    let shuffled = order.on_whole(part(order, &page)?, |engine| {
        let square = page.image.samples.centre_square()?;
        let mut torus = Simulation::new(engine, order.variant, &square, parameters.matrix)?;
        torus.advance(parameters.steps(), order.progress)?;
        torus.image()
    })?;
    Ok(restored(&page, shuffled)?.ready(format(&page))?.into_bytes()?.0)
}

fn parameters(order: &Order) -> Result<Parameters> {
    Ok(Parameters { steps: order.query.number("steps", 0..=MAX_STEPS as i64)?, ..Parameters::default() })
}

/// The part of the centre square that is shown.
fn part(order: &Order, page: &Page) -> Result<Part> {
    let (fits, shown) = if order.engine.is_simulator() { (SMALL, SMALL) } else { (part::FITS, part::SHOWN) };
    Part::asked(order.query, [page.image.width().min(page.image.height()); 2], fits, shown)
}

fn restored(page: &Page, shuffled: Raster<u8>) -> Result<Image> {
    Ok(page.image.with_samples(pixels::samples(shuffled, &page.image.samples)?))
}

/// The input's, unless the map could not be undone from that.
fn format(page: &Page) -> Format {
    Some(page.image.format()).filter(|&own| own != Format::Jpeg).unwrap_or(Format::Png)
}
