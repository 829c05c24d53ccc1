//! A ray tracer with scattered reflections.
//!
//! [`run`] gives a picture in linear RGB, [`check`] compares one with the reference, and [`srgb`](srgb()) makes it
//! fit for a screen. A [`Tracer`] keeps the scene on its engine between pictures, and counts the rays.
//!
//! ```
//! use warplab::raytrace::{self, Camera, Material, Scene, Settings, Sphere, Vec3};
//! use warplab::{Engine, Progress, Variant};
//!
//! let (position, up) = (Vec3::new(0.0, 0.0, 5.0), Vec3::new(0.0, 1.0, 0.0));
//! let mut scene = Scene::new(Camera { position, look_at: Vec3::ZERO, up, fov: 40.0 });
//! scene.background = Vec3::new(0.0, 0.5, 1.0);
//! let mut frosted = Material::default();
//! (frosted.reflectivity, frosted.scatter) = (0.5, 0.2);
//! scene.materials.push(frosted);
//! scene.spheres.push(Sphere { center: Vec3::ZERO, radius: 1.0, material: 0 });
//! let mut settings = Settings::default();
//! settings.size = [3, 3];
//!
//! let image = raytrace::run(&Engine::Cpu, Variant::Tuned, &scene, &settings, Progress::NONE)?;
//! assert_eq!(image.pixel(1, 1), [0.0, 0.25, 0.5]);
//! assert!(raytrace::check(&image, &scene, &settings, Progress::NONE)?.passed());
//! assert_eq!(raytrace::srgb(&image).pixel(1, 1), [0, 137, 188]);
//! # Ok::<(), warplab::Error>(())
//! ```

mod agreement;
mod bvh;
mod coordinates;
mod cpu;
mod dynamic;
mod exact;
mod example;
mod nodes;
mod pack;
mod plan;
mod reference;
mod scene;
mod settings;
mod srgb;
mod staging;
mod tracer;
mod validate;
mod wide;

pub use agreement::check;
#[doc(hidden)]
pub use exact::Pose;
pub use example::example;
pub use gpu_kernels::math::Vec3;
pub use scene::{Camera, Light, Material, Mesh, Plane, Scene, Sphere, Triangle};
pub use settings::Settings;
pub use srgb::srgb;
pub use tracer::{Rays, Tracer};
pub use validate::{MAX_DEPTH, MAX_LIGHTS, MAX_MAGNITUDE, MAX_PLANES, MAX_SAMPLES, MAX_SHAPES, MAX_SIDE};
#[doc(hidden)]
pub use wide::Wide;

use crate::{Engine, Progress, Raster, Result, Variant};

/// The picture from the scene's camera, in linear RGB. It makes [`Settings::work`] units of `progress`.
pub fn run(
    engine: &Engine,
    variant: Variant,
    scene: &Scene,
    settings: &Settings,
    progress: Progress,
) -> Result<Raster<f32>> {
    let mut tracer = Tracer::new(engine, variant, scene)?;
    tracer.render(&scene.camera, settings, progress)?;
    tracer.image()
}
