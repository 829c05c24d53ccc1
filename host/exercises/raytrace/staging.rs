//! A camera, lights and a glossy floor for a model that comes with none.

use super::{Camera, Light, Material, Mesh, Plane, Scene, Triangle, Vec3};

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const FOV: f32 = 30.0;
/// The picture's height over the model's size.
const MARGIN: f32 = 1.08;
/// How far the floor lies below the model, so that the two do not flicker through each other.
const CLEARANCE: f32 = 2e-3;
/// A wall lies within this share of the model's extent from one side of its box, and covers `COVER` of that side.
const THICKNESS: f32 = 0.04;
const COVER: f32 = 0.8;
/// A room's lamps shine from this share of the way to its middle, which keeps them clear of their own faces.
const LAMP_DROP: f32 = 0.25;

const FLOOR: Material = Material {
    color: Vec3::new(0.035, 0.042, 0.06),
    emission: Vec3::ZERO,
    specular: Vec3::ZERO,
    shininess: 32.0,
    reflectivity: 0.35,
    scatter: 0.15,
};

impl Material {
    /// For a shape that names no material.
    #[doc(hidden)]
    pub const CLAY: Self = Self {
        color: Vec3::new(0.72, 0.62, 0.52),
        specular: Vec3::new(0.25, 0.25, 0.25),
        shininess: 40.0,
        reflectivity: 0.0,
        scatter: 0.0,
        ..FLOOR
    };
}

impl Scene {
    /// Shows `mesh`, which stands on y = 0 above the origin and just fits in a sphere of radius 1.
    ///
    /// An object is seen across its longer side, a little from the right and above. A room is seen from its open side.
    #[doc(hidden)]
    pub fn staged(mesh: Mesh, mut materials: Vec<Material>) -> Self {
        let reach = |axis: usize| mesh.positions.iter().map(|&point| parts(point)[axis]).fold(0.0, f32::max);
        let half = Vec3::new(reach(0), reach(1) / 2.0, reach(2));
        let centre = UP * half.y;
        let tan = (FOV / 2.0).to_radians().tan();
        let camera = |position| Camera { position, look_at: centre, up: UP, fov: FOV };
        let light = |position, color: [f32; 3]| Light { position, color: color.into() };

        let mut scene;
        if let Some(out) = open_side(&mesh, half) {
            let [depth, width] = [out, out.cross(UP)].map(|direction| direction.dot(half).abs());
            scene = Self::new(camera(centre + out * (depth + MARGIN * width.max(half.y) / tan)));
            let lamp = lamp(&mesh, &materials).unwrap_or(centre * 2.0);
            scene.lights = vec![
                light(lamp + (centre - lamp) * LAMP_DROP, [0.75, 0.68, 0.56]),
                light(scene.camera.position, [0.16, 0.16, 0.17]),
            ];
        } else {
            // The flatter it lies, the more it is seen from above.
            let rise = if half.y < 0.1 { 1.2 } else { 0.36 };
            let [x, z] = if half.z > 1.25 * half.x { [1.0, -0.5] } else { [0.5, 1.0] };
            let (towards, right) = (Vec3::new(x, 0.0, z), Vec3::new(z, 0.0, -x));
            let distance = MARGIN / (FOV / 2.0).to_radians().sin();
            scene = Self::new(camera(centre + (towards + UP * rise).normalized() * distance));
            scene.lights = vec![
                light(towards * 3.0 - right * 4.0 + UP * 6.0, [0.95, 0.87, 0.76]),
                light(towards + right * 6.0 + UP * 3.0, [0.22, 0.29, 0.42]),
            ];
        }
        scene.background = Vec3::new(0.035, 0.042, 0.06);
        scene.ambient = Vec3::new(0.1, 0.1, 0.11);
        scene.planes.push(Plane { point: UP * -CLEARANCE, normal: UP, material: materials.len() as u32 });
        materials.push(FLOOR);
        (scene.materials, scene.meshes) = (materials, vec![mesh]);
        scene
    }
}

fn parts(vector: Vec3) -> [f32; 3] {
    vector.into()
}

fn corners(mesh: &Mesh, triangle: &Triangle) -> [Vec3; 3] {
    triangle.corners.map(|corner| mesh.positions[corner as usize])
}

/// At right angles to a triangle, and as long as its area.
fn area([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) * 0.5
}

/// The way out of a room: a mesh with walls along three of the four upright sides of its box.
fn open_side(mesh: &Mesh, half: Vec3) -> Option<Vec3> {
    let half = parts(half);
    let has_wall = |axis: usize, sign: f32| {
        let is_near = |point: &Vec3| sign * parts(*point)[axis] >= half[axis] * (1.0 - 2.0 * THICKNESS);
        let near =
            mesh.triangles.iter().map(|triangle| corners(mesh, triangle)).filter(|ends| ends.iter().all(is_near));
        near.map(|ends| parts(area(ends))[axis].abs()).sum::<f32>() > COVER * 4.0 * half[1] * half[2 - axis]
    };
    let mut open = [(0, 1.0), (0, -1.0), (2, 1.0), (2, -1.0)].into_iter().filter(|&(axis, sign)| !has_wall(axis, sign));
    let (axis, sign) = open.next().filter(|_| open.next().is_none())?;
    Some(if axis == 0 { Vec3::new(sign, 0.0, 0.0) } else { Vec3::new(0.0, 0.0, sign) })
}

/// The middle of the faces that glow, each weighted by the light that it gives.
fn lamp(mesh: &Mesh, materials: &[Material]) -> Option<Vec3> {
    let (mut sum, mut total) = (Vec3::ZERO, 0.0);
    for triangle in &mesh.triangles {
        let emission = materials[triangle.material as usize].emission;
        if emission != Vec3::ZERO {
            let ends @ [a, b, c] = corners(mesh, triangle);
            let power = emission.length() * area(ends).length();
            (sum, total) = (sum + (a + b + c) * (power / 3.0), total + power);
        }
    }
    total.is_normal().then(|| sum * total.recip())
}
