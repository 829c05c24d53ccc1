//! A ray tracer with scattered reflections.

mod scene;

pub use gpu_kernels::math::Vec3;
pub use scene::{Camera, Light, Material, Mesh, Plane, Scene, Sphere, Triangle};
