//! The pictures of one run: a single one, the frames of an orbit, or one for each value of scatter.

use std::f64::consts::TAU;

use warplab_exercises::Result;
use warplab_exercises::raytrace::{Pose, Settings, Wide};

use crate::cli::values;

/// Changes to the scene's camera.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct View {
    /// Where the camera is [default: the scene's]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub camera: Option<Wide>,
    /// The point in the middle of the picture [default: the scene's]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub look_at: Option<Wide>,
    /// The direction that is up in the picture [default: the scene's]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub up: Option<Wide>,
    /// The vertical field of view [default: the scene's]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    pub fov: Option<f32>,
}

fn point(text: &str) -> Result<Wide, String> {
    Ok(Wide(values::numbers(text)?))
}

impl View {
    pub fn applied_to(self, camera: Pose) -> Result<Pose> {
        let (position, look_at) = (self.camera.unwrap_or(camera.position), self.look_at.unwrap_or(camera.look_at));
        let camera = Pose {
            position,
            look_at,
            up: self.up.map_or(camera.up, Wide::narrow),
            fov: self.fov.unwrap_or(camera.fov),
        };
        camera.validate().map(|()| camera)
    }
}

/// What one picture is rendered with.
pub struct Shot {
    pub camera: Pose,
    pub settings: Settings,
}

/// At least one shot.
pub fn list(camera: Pose, settings: Settings, scatter: &[f32], frames: Option<u32>) -> Vec<Shot> {
    let shot = |camera, scatter| Shot { camera, settings: with!(settings, scatter) };
    if scatter.len() > 1 {
        return scatter.iter().map(|&scatter| shot(camera, Some(scatter))).collect();
    }
    let frames = frames.unwrap_or(1);
    (0..frames)
        .map(|frame| shot(orbited(camera, TAU * f64::from(frame) / f64::from(frames)), scatter.first().copied()))
        .collect()
}

/// The camera, carried by `angle` around the upright axis through the point that it looks at.
fn orbited(camera: Pose, angle: f64) -> Pose {
    let (axis, arm) = (Wide::from(camera.up).unit(), camera.position - camera.look_at);
    let (sin, cos) = angle.sin_cos();
    let sideways = axis.cross(arm);
    Pose { position: camera.position + sideways * sin + axis.cross(sideways) * (1.0 - cos), ..camera }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_orbit_starts_at_the_camera_and_keeps_its_height_and_distance() {
        let [position, look_at, up] = [[1.0, 2.0, 5.0], [1.0, 0.0, 1.0], [0.0, 3.0, 0.0]].map(Wide);
        let shots = list(Pose { position, look_at, up: up.narrow(), fov: 40.0 }, Settings::default(), &[], Some(4));
        assert_eq!((shots.len(), shots[0].camera.position), (4, position));
        for (shot, expected) in shots[1..].iter().zip([[5.0, 2.0, 1.0], [1.0, 2.0, -3.0], [-3.0, 2.0, 1.0]]) {
            assert!((shot.camera.position - Wide(expected)).length() < 1e-5, "{:?}", shot.camera.position);
        }
    }
}
