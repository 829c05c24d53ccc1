//! The pictures of one run: a single one, the frames of an orbit, or one for each value of scatter.

use std::f32::consts::TAU;

use crate::Result;
use crate::cli::values;
use crate::raytrace::{Camera, Settings, Vec3};

/// Changes to the scene's camera.
#[derive(Clone, Copy, clap::Args)]
pub struct View {
    /// Where the camera is [default: the scene's]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    camera: Option<Vec3>,
    /// The point in the middle of the picture [default: the scene's]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    look_at: Option<Vec3>,
    /// The direction that is up in the picture [default: the scene's]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    up: Option<Vec3>,
    /// The vertical field of view [default: the scene's]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    fov: Option<f32>,
}

fn point(text: &str) -> Result<Vec3, String> {
    Ok(values::numbers(text)?.map(|part| part as f32).into())
}

impl View {
    pub fn applied_to(self, camera: Camera) -> Result<Camera> {
        let (position, look_at) = (self.camera.unwrap_or(camera.position), self.look_at.unwrap_or(camera.look_at));
        let camera =
            Camera { position, look_at, up: self.up.unwrap_or(camera.up), fov: self.fov.unwrap_or(camera.fov) };
        camera.validate().map(|()| camera)
    }
}

/// What one picture is rendered with.
pub struct Shot {
    pub camera: Camera,
    pub settings: Settings,
}

/// At least one shot.
pub fn list(camera: Camera, settings: Settings, scatter: &[f32], frames: Option<u32>) -> Vec<Shot> {
    let shot = |camera, scatter| Shot { camera, settings: Settings { scatter, ..settings } };
    if scatter.len() > 1 {
        return scatter.iter().map(|&scatter| shot(camera, Some(scatter))).collect();
    }
    let frames = frames.unwrap_or(1);
    (0..frames)
        .map(|frame| shot(orbited(camera, TAU * frame as f32 / frames as f32), scatter.first().copied()))
        .collect()
}

/// The camera, carried by `angle` around the upright axis through the point that it looks at.
fn orbited(camera: Camera, angle: f32) -> Camera {
    let (axis, arm) = (camera.up.normalized(), camera.position - camera.look_at);
    let (sin, cos) = angle.sin_cos();
    let sideways = axis.cross(arm);
    Camera { position: camera.position + sideways * sin + axis.cross(sideways) * (1.0 - cos), ..camera }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_orbit_starts_at_the_camera_and_keeps_its_height_and_distance() {
        let [position, look_at, up] = [[1.0, 2.0, 5.0], [1.0, 0.0, 1.0], [0.0, 3.0, 0.0]].map(Vec3::from);
        let shots = list(Camera { position, look_at, up, fov: 40.0 }, Settings::default(), &[], Some(4));
        assert_eq!((shots.len(), shots[0].camera.position), (4, position));
        for (shot, expected) in shots[1..].iter().zip([[5.0, 2.0, 1.0], [1.0, 2.0, -3.0], [-3.0, 2.0, 1.0]]) {
            assert!((shot.camera.position - Vec3::from(expected)).length() < 1e-5, "{:?}", shot.camera.position);
        }
    }
}
