//! The built-in scene, from a camera that orbits it.

use serde_json::json;
use warplab_exercises::raytrace::{self, Camera, Settings, Tracer, Vec3};
use warplab_exercises::{Result, Variant};

use crate::picture::from_rgb;
use crate::view::assets::{Assets, assets};
use crate::view::command::Command;
use crate::view::frame::Frame;
use crate::view::panel::{Order, Panel};

pub const SCRIPTS: Assets = assets!["raytrace": "panel.js"];

#[derive(Default)]
pub struct Raytrace {
    /// The scene on the engine, and its own camera.
    kept: Option<(Tracer, Camera)>,
}

impl Panel for Raytrace {
    fn frame(&mut self, order @ Order { query, .. }: &Order) -> Result<Frame> {
        let usual = Settings::default();
        let settings = with!(
            usual,
            size = order.size()?,
            scatter = query.number("scatter", 0.0..=1.0)?,
            threshold = query.number("threshold", 0.0..=1.0)?.unwrap_or(usual.threshold)
        );
        let yaw = query.number("yaw", -360.0..=360.0)?.unwrap_or(0.0_f64).to_radians();
        let pitch = query.number("pitch", -89.0..=89.0)?.unwrap_or(10.0_f64).to_radians();
        let distance = query.number("distance", 0.1..=1000.0)?.unwrap_or(10.0);

        let (tracer, camera) = match &mut self.kept {
            Some(kept) => kept,
            none => {
                let scene = raytrace::example();
                none.insert((Tracer::new(order.engine, order.variant, &scene)?, scene.camera))
            }
        };
        let Vec3 { x, y, z } = camera.look_at;
        let [x, y, z] = [(x, yaw.sin() * pitch.cos()), (y, pitch.sin()), (z, yaw.cos() * pitch.cos())]
            .map(|(centre, share)| (((f64::from(centre) + distance * share) * 1e3).round() / 1e3) as f32);
        let camera = Camera { position: Vec3::new(x, y, z), ..*camera };
        let (rays, time) = order.engine.time(|| tracer.render(&camera, &settings, order.progress))?;

        let command = Command::new("raytrace")
            .option("--camera", format_args!("{x},{y},{z}"))
            .option("--size", format_args!("{}x{}", settings.size[0], settings.size[1]))
            .maybe("--scatter", settings.scatter)
            .option("--threshold", settings.threshold);
        let facts = json!({ "notable": rays.notable, "grids": rays.child_grids, "children": rays.child_rays });
        let kernels = match order.variant {
            Variant::Tuned => &["tuned_first", "tuned_children_1"][..],
            _ => &["textbook_parent", "textbook_child", "textbook_gather"],
        };
        let kernels = kernels.iter().map(|name| format!("raytrace_{name}")).collect();
        Ok(Frame::new(from_rgb(raytrace::srgb(&tracer.image()?)), command, time, kernels, facts))
    }
}
