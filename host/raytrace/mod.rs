//! A ray tracer with scattered reflections.
//!
//! ```
//! use warplab::raytrace::{Camera, Material, Scene, Settings, Sphere, Tracer, Vec3};
//! use warplab::{Engine, Progress, Variant};
//!
//! let (position, up) = (Vec3::new(0.0, 0.0, 5.0), Vec3::new(0.0, 1.0, 0.0));
//! let mut scene = Scene::new(Camera { position, look_at: Vec3::ZERO, up, fov: 40.0 });
//! scene.background = Vec3::new(0.0, 0.5, 1.0);
//! scene.materials.push(Material { reflectivity: 0.5, scatter: 0.2, ..Material::default() });
//! scene.spheres.push(Sphere { center: Vec3::ZERO, radius: 1.0, material: 0 });
//! let mut settings = Settings::default();
//! settings.size = [3, 3];
//!
//! let mut tracer = Tracer::new(&Engine::Cpu, &scene)?;
//! let rays = tracer.render(Variant::Tuned, &scene.camera, &settings, Progress::NONE)?;
//! assert_eq!((rays.notable, rays.child_rays), (1, 256));
//! assert_eq!(tracer.image()?.pixel(1, 1), [0.0, 0.25, 0.5]);
//! # Ok::<(), warplab::Error>(())
//! ```

mod agreement;
mod bvh;
mod cpu;
mod dynamic;
mod example;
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

pub use agreement::{Agreement, check};
pub use gpu_kernels::math::Vec3;
pub use scene::{Camera, Light, Material, Mesh, Plane, Scene, Sphere, Triangle};
pub use settings::Settings;
pub use srgb::picture;
pub use tracer::{Rays, Tracer};
pub use validate::{MAX_DEPTH, MAX_LIGHTS, MAX_MAGNITUDE, MAX_PLANES, MAX_SAMPLES, MAX_SHAPES, MAX_SIDE};
