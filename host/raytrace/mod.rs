//! A ray tracer with scattered reflections.

mod example;
mod scene;
mod staging;

pub use gpu_kernels::math::Vec3;
pub use scene::{Camera, Light, Material, Mesh, Plane, Scene, Sphere, Triangle};
