//! The built-in scene.

use super::{Camera, Light, Material, Plane, Scene, Sphere, Vec3};

impl Scene {
    /// Three steel balls, from a mirror to frosted, among lacquered beads and lamps on a glossy floor.
    ///
    /// ```
    /// let scene = warplab::raytrace::Scene::example();
    /// assert!(scene.materials.iter().any(|material| material.scatter > 0.0));
    /// ```
    pub fn example() -> Self {
        let [position, look_at, up] = [[0.0, 2.3, 9.5], [0.0, 0.55, 0.0], [0.0, 1.0, 0.0]].map(Vec3::from);
        let mut scene = Self::new(Camera { position, look_at, up, fov: 27.0 });
        scene.background = Vec3::new(0.05, 0.075, 0.13);
        scene.ambient = Vec3::new(0.1, 0.12, 0.17);
        let light = |position: [f32; 3], color: [f32; 3]| Light { position: position.into(), color: color.into() };
        scene.lights = vec![light([-5.0, 8.0, 6.0], [1.0, 0.9, 0.76]), light([7.0, 5.0, -3.0], [0.25, 0.35, 0.55])];

        let glossy = |color: [f32; 3], reflectivity, scatter| Material {
            color: color.into(),
            specular: Vec3::new(0.8, 0.8, 0.8),
            shininess: 200.0,
            reflectivity,
            scatter,
            ..Material::default()
        };
        let steel = |scatter, shininess| Material { shininess, ..glossy([0.03, 0.03, 0.035], 0.85, scatter) };
        let lacquer = |color| glossy(color, 0.1, 0.0);
        let lamp = |emission: [f32; 3]| Material { emission: emission.into(), ..Material::default() };

        scene.materials.push(Material { specular: Vec3::ZERO, ..glossy([0.16, 0.16, 0.17], 0.45, 0.12) });
        scene.planes.push(Plane { point: Vec3::ZERO, normal: up, material: 0 });
        // Each ball rests on the floor at x and z.
        for ([x, z], radius, material) in [
            ([-2.35, 0.0], 1.0, steel(0.0, 1000.0)),
            ([0.0, -0.5], 1.0, steel(0.2, 150.0)),
            ([2.35, 0.0], 1.0, steel(0.6, 25.0)),
            ([-1.15, 1.7], 0.42, lacquer([0.8, 0.03, 0.03])),
            ([1.2, 1.6], 0.42, lacquer([0.02, 0.4, 0.45])),
            ([-2.7, 2.1], 0.28, lacquer([0.9, 0.55, 0.04])),
            ([0.05, 2.0], 0.26, lamp([3.0, 1.4, 0.4])),
            ([2.75, 1.9], 0.28, lacquer([0.85, 0.82, 0.75])),
        ] {
            let center = Vec3::new(x, radius, z);
            scene.spheres.push(Sphere { center, radius, material: scene.materials.len() as u32 });
            scene.materials.push(material);
        }
        scene
    }
}
