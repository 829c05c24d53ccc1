//! The picture by its definition, in f64. It shares no code with the kernels. Its origin is the camera's pinhole.

mod shapes;

use shapes::{Ray, Shapes};

use super::wide::Wide;
use super::{Pose, Scene, Settings};
use crate::Result;

pub struct Reference<'a> {
    scene: &'a Scene,
    camera: Pose,
    settings: &'a Settings,
    shapes: Shapes,
}

impl<'a> Reference<'a> {
    pub fn new(scene: &'a Scene, settings: &'a Settings) -> Result<Self> {
        let camera = scene.pose();
        Ok(Self { scene, camera, settings, shapes: Shapes::new(scene, camera.position)? })
    }

    /// The mean of the samples of the pixel whose top left corner is at (`x`, `y`).
    pub fn pixel(&self, x: f64, y: f64) -> Wide {
        let (origin, [width, height]) = (Wide::default(), self.settings.size.map(f64::from));
        let forward = self.camera.forward();
        let right = forward.cross(self.camera.up.into()).unit();
        let up = right.cross(forward);
        let focal_length = height / 2.0 / (f64::from(self.camera.fov).to_radians() / 2.0).tan();

        let samples = f64::from(self.settings.samples);
        let colors = (0..self.settings.samples).map(|sample| {
            // Samples are evenly spaced across the pixel, and a golden ratio apart down it.
            let from_middle = f64::from(sample) + 0.5 - samples / 2.0;
            let golden = from_middle * (5f64.sqrt() - 1.0) / 2.0;
            let (x, y) = (x + 0.5 + from_middle / samples, y + 0.5 + golden - golden.round());
            let direction = (forward * focal_length + right * (x - width / 2.0) + up * (height / 2.0 - y)).unit();
            self.color(Ray { origin, direction }, 0)
        });
        mean(colors)
    }

    /// What a ray sees that has come by so many `reflections`.
    fn color(&self, ray: Ray, reflections: u32) -> Wide {
        let Some(hit) = self.shapes.nearest(ray) else { return self.scene.background.into() };
        let (material, origin, normal) = (self.scene.materials[hit.material as usize], hit.point, hit.normal);
        let mirror = (ray.direction - normal * (2.0 * normal.dot(ray.direction))).unit();

        let mut color = Wide::from(material.emission) + Wide::from(material.color) * Wide::from(self.scene.ambient);
        for (index, light) in self.scene.lights.iter().enumerate() {
            let path = self.scene.light(index) - self.camera.position - origin;
            let (direction, cosine) = (path.unit(), normal.dot(path.unit()));
            let shadow_ray = Ray { origin: origin + normal * (hit.bulge * (1.0 - 2.0 * cosine).max(0.0)), direction };
            if cosine > 0.0 && !self.shapes.blocks(shadow_ray, path.length()) {
                let diffuse = Wide::from(material.color) * cosine;
                let highlight = mirror.dot(direction).max(0.0).powf(material.shininess.into());
                color = color + Wide::from(light.color) * (diffuse + Wide::from(material.specular) * highlight);
            }
        }
        if reflections == self.settings.depth || material.reflectivity <= self.settings.threshold {
            return color;
        }

        let scatter = self.settings.scatter.unwrap_or(material.scatter);
        let see = |direction| self.color(Ray { origin, direction }, reflections + 1);
        let reflected = match reflections == 0 && scatter > 0.0 {
            true => mean(children(mirror, scatter.into()).filter(|child| child.dot(normal) >= 0.0).map(see)),
            false => see(mirror),
        };
        color + reflected * f64::from(material.reflectivity)
    }
}

/// The 16×16 directions about `r`.
fn children(r: Wide, s: f64) -> impl Iterator<Item = Wide> {
    let v = Wide(if r.0[1].abs() > 0.9 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
    let x_axis = r.cross((v - r * v.dot(r)).unit());
    let y_axis = x_axis.cross(r);
    (0..256).map(move |child| {
        let [x, y] = [child % 16, child / 16].map(|step| s * f64::from(step) / 15.0 - s / 2.0);
        (x_axis * x + y_axis * y + r * (1.0 - x * x - y * y).sqrt()).unit()
    })
}

fn mean(colors: impl Iterator<Item = Wide>) -> Wide {
    let (sum, count) = colors.fold((Wide::default(), 0.0), |(sum, count), color| (sum + color, count + 1.0));
    sum * f64::max(count, 1.0).recip()
}
