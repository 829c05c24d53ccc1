//! Phong shading, with shadow rays. With normal n, mirror direction r and l towards each visible light, a hit gives
//!
//! ```text
//! emission + color·ambient + Σ light·(color·max(0, n·l) + specular·max(0, r·l)^shininess) + reflectivity·reflected
//! ```

use gpu_std::{Xy, approx};

use super::intrinsics::log2;
use super::records::{LIGHT_QUADS, Storage};
use super::shapes::Surface;
use super::{Notable, World};
use crate::math::{Ray, Vec3};

impl<S: Storage> World<S> {
    /// What the sample of `pixel` adds to that pixel by itself, and its reflection if that is notable.
    #[inline(always)]
    pub fn first_hit(&self, pixel: Xy) -> (Vec3, Option<Notable>) {
        let (frame, ray) = (&self.frame, self.frame.ray(pixel));
        let Some(surface) = self.closest_hit(ray) else { return (frame.layout.background * frame.weight, None) };
        let mirror = mirror(ray, surface);
        let color = self.add_own_color(Vec3::ZERO, frame.weight, surface, mirror);

        let (reflectivity, scatter) =
            (self.records.read(surface.material, 0).1, self.records.read(surface.material, 1).1);
        let notable = Notable {
            origin: surface.point,
            weight: frame.weight * reflectivity,
            mirror,
            scatter: if frame.scatter < 0.0 { scatter } else { frame.scatter },
            normal: surface.normal,
            tag: 0,
        };
        (color, if frame.depth > 0 && reflectivity > frame.threshold { Some(notable) } else { None })
    }

    /// What a child ray sees. It is a first reflection, and later ones are single mirror rays.
    #[inline(always)]
    pub fn follow(&self, child: Ray) -> Vec3 {
        self.add_followed(Vec3::ZERO, child)
    }

    /// `sum + follow(ray)`, which needs no registers for a colour of its own.
    #[inline(always)]
    pub(super) fn add_followed(&self, mut sum: Vec3, mut ray: Ray) -> Vec3 {
        let (mut weight, mut reflections) = (1.0, 1);
        loop {
            let Some(surface) = self.closest_hit(ray) else { return self.frame.layout.background.mul_add(weight, sum) };
            ray = Ray { origin: surface.point, direction: mirror(ray, surface) };
            sum = self.add_own_color(sum, weight, surface, ray.direction);
            let reflectivity = self.records.read(surface.material, 0).1;
            if reflections >= self.frame.depth || reflectivity <= self.frame.threshold {
                return sum;
            }
            (weight, reflections) = (weight * reflectivity, reflections + 1);
        }
    }

    /// Adds `weight` times all of the formula but its last term to `sum`.
    #[inline(always)]
    fn add_own_color(&self, sum: Vec3, weight: f32, surface: Surface, mirror: Vec3) -> Vec3 {
        let (records, layout) = (self.records, &self.frame.layout);
        let mut sum = records.read(surface.material, 0).0.mul_add(weight, sum);
        let mut light = layout.first_light;
        while light < layout.end {
            let path = records.read(light, 0).0 - surface.point;
            // A light behind the surface needs no shadow ray, and nor does one that would add nothing.
            if path.dot(surface.normal) > 0.0 {
                let inverse_distance = approx::rsqrt(path.dot(path));
                let direction = path * inverse_distance;
                let (color, (specular, shininess)) =
                    (records.read(surface.material, 1).0, records.read(surface.material, 2));
                let cosine = surface.normal.dot(direction);
                let diffuse = color * cosine;
                let lit =
                    specular.mul_add(highlight(mirror.dot(direction), shininess), diffuse) * records.read(light, 1).0;
                // In grazing light a smooth mesh's facets would shade each other in steps: the shadow terminator
                // problem. So the ray starts further out on the bulge, the lower the light is under 30°.
                let origin = match surface.bulge > 0.0 {
                    true => surface.normal.mul_add(surface.bulge * (1.0 - 2.0 * cosine).max(0.0), surface.point),
                    false => surface.point,
                };
                let shadow_ray = Ray { origin, direction };
                if lit.abs().largest() > 0.0 && !self.is_occluded(shadow_ray, path.dot(path) * inverse_distance) {
                    sum = lit.mul_add(weight, sum);
                }
            }
            light += LIGHT_QUADS;
        }
        sum
    }
}

#[inline(always)]
fn mirror(ray: Ray, Surface { normal, .. }: Surface) -> Vec3 {
    normal.mul_add(-2.0 * normal.dot(ray.direction), ray.direction).normalized()
}

/// `max(0, cosine)^shininess`, where 0⁰ is 1.
#[inline(always)]
fn highlight(cosine: f32, shininess: f32) -> f32 {
    // The logarithm is −∞ at 0 and NaN below. Either becomes a finite number, which 0 can multiply.
    approx::exp2(shininess * log2(cosine.min(1.0)).max(f32::MIN))
}
