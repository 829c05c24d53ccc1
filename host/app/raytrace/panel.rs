//! The built-in scene, from a camera that orbits it.

use serde_json::json;
use warplab_exercises::Result;
use warplab_exercises::raytrace::{self, Tracer, Vec3, Wide};

use super::Parameters;
use crate::cli::exercise::Exercise;
use crate::picture::from_rgb;
use crate::view::assets::{Assets, assets};
use crate::view::frame::Frame;
use crate::view::panel::{Kind, Order, Panel};
use crate::view::work::Work;

const SCRIPTS: Assets = assets!["raytrace": "panel.js"];

pub const PANEL: Kind = Kind::new::<Raytrace>(
    Parameters::NAME,
    SCRIPTS,
    || json!({ "threshold": Parameters::default().threshold.to_string() }),
);

/// It keeps nothing: a tracer rounds its scene around the first camera, and the command line's is this frame's.
#[derive(Default)]
struct Raytrace;

impl Panel for Raytrace {
    fn frame(&mut self, order @ Order { query, .. }: &Order) -> Result<Frame> {
        let usual = Parameters::default();
        let mut parameters = Parameters {
            size: Some(order.size()?),
            scatter: query.number("scatter", 0.0..=1.0)?.into_iter().collect(),
            threshold: query.number("threshold", 0.0..=1.0)?.unwrap_or(usual.threshold),
            ..usual
        };
        let yaw = query.number("yaw", -360.0..=360.0)?.unwrap_or(0.0_f64).to_radians();
        let pitch = query.number("pitch", -89.0..=89.0)?.unwrap_or(10.0_f64).to_radians();
        let distance = query.number("distance", 0.1..=1000.0)?.unwrap_or(10.0);

        let mut scene = raytrace::example();
        let Vec3 { x, y, z } = scene.camera.look_at;
        let position = [(x, yaw.sin() * pitch.cos()), (y, pitch.sin()), (z, yaw.cos() * pitch.cos())]
            .map(|(centre, share)| ((f64::from(centre) + distance * share) * 1e3).round() / 1e3);
        parameters.view.camera = Some(Wide(position));
        scene.set_pose(parameters.view.applied_to(scene.pose())?);
        let (mut tracer, settings) = (Tracer::new(order.engine, order.variant, &scene)?, parameters.settings());
        let (rays, work) = Work::measure(order.engine, || tracer.render(&scene.camera, &settings, order.progress))?;

        let facts = json!({ "notable": rays.notable, "grids": rays.child_grids, "children": rays.child_rays });
        Ok(Frame::new(from_rgb(raytrace::srgb(&tracer.image()?)), parameters.command_line(), work, facts))
    }
}
