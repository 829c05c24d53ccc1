//! Turns a scene into the records that the kernels read. Their format is in `gpu_kernels::raytrace::records`.

use gpu_kernels::raytrace::bvh::{self as nodes, LEAF, NODE_QUADS, NONE, Tree};
use gpu_kernels::raytrace::records::{LIGHT_QUADS, Layout, MATERIAL_QUADS, TRIANGLE_QUADS, quad};
use gpu_std::Quad;
use rayon::prelude::*;

use super::bvh::{self, Bounds, Branch, Item};
use super::wide::Wide;
use super::{MAX_PLANES, MAX_SHAPES, Scene, Vec3};
use crate::{Result, memory};

/// Visiting a node takes about as many instructions as testing this many spheres.
const NODE_IN_SPHERES: f32 = 2.5;
/// The same in triangles, which also make the lanes that are at a node wait.
const NODE_IN_TRIANGLES: f32 = 0.5;
/// A box grows by this share of its own coordinates and the camera's, so that no rounding error in the test of the
/// box hides a shape that the ray hits.
const PADDING: f32 = 8.0 * f32::EPSILON;

// A link can name any shape and any node.
const _: () = assert!(MAX_PLANES + MAX_SHAPES * (TRIANGLE_QUADS + NODE_QUADS) as usize <= LEAF as usize);

/// A scene's records. The tuned kernels rely on it that every index leads to a record, and that no tree is too deep.
pub struct Packed {
    pub quads: Vec<Quad<f32>>,
    pub layout: Layout,
    /// Roughly how many shapes a ray is tested against.
    pub tests: f32,
}

pub fn pack(scene: &Scene) -> Result<Packed> {
    scene.validate()?;
    let what = format!("a scene of {} shapes", scene.shapes());
    let quads_for_a_shape = (2 * TRIANGLE_QUADS + NODE_QUADS) as usize;
    let bytes_for_a_shape = size_of::<Item>() + 2 * size_of::<Branch>() + quads_for_a_shape * size_of::<Quad<f32>>();
    memory::ensure(scene.shapes() as u128 * bytes_for_a_shape as u128, &what)?;

    let (mut spheres, mut triangles) = (sphere_items(scene), triangle_items(scene));
    let sphere_tree = bvh::build(&mut spheres, NODE_IN_SPHERES);
    let triangle_tree = bvh::build(&mut triangles, NODE_IN_TRIANGLES);

    let first_sphere = scene.planes.len() as u32;
    let first_triangle = first_sphere + spheres.len() as u32;
    let first_node = first_triangle + triangles.len() as u32 * TRIANGLE_QUADS;
    let looks = first_node + (sphere_tree.nodes + triangle_tree.nodes) as u32 * NODE_QUADS;
    let first_material = looks + first_node;
    let first_light = first_material + scene.materials.len() as u32 * MATERIAL_QUADS;
    let end = first_light + scene.lights.len() as u32 * LIGHT_QUADS;
    let mut quads = memory::zeroed(end as usize, &what)?;
    let material = |index: u32| f32::from_bits(first_material + index * MATERIAL_QUADS);

    let (shapes, rest) = quads.split_at_mut(looks as usize);
    let planes = scene.planes.iter().map(|plane| {
        let normal = Wide::from(plane.normal).unit().narrow();
        (quad(normal, Wide::from(normal).dot(plane.point.into()) as f32), plane.material)
    });
    let spheres = spheres.iter().map(|item| scene.spheres[item.id[0] as usize]);
    let spheres = spheres.map(|sphere| (quad(sphere.center, sphere.radius), sphere.material));
    for (place, (shape, index)) in planes.chain(spheres).enumerate() {
        (shapes[place], rest[place]) = (shape, quad(Vec3::ZERO, material(index)));
    }
    let range = first_triangle as usize..first_node as usize;
    let records = shapes[range.clone()].as_chunks_mut().0.par_iter_mut().zip(rest[range].as_chunks_mut().0);
    records.zip(&triangles).for_each(|((shape, look), item)| [*shape, *look] = triangle(scene, item.id, material));

    let materials = scene.materials.iter().flat_map(|material| {
        let glow = material.emission + material.color * scene.ambient;
        [(glow, material.reflectivity), (material.color, material.scatter), (material.specular, material.shininess)]
    });
    let lights = scene.lights.iter().flat_map(|light| [(light.position, 0.0), (light.color, 0.0)]);
    for (place, (vector, number)) in rest[first_node as usize..].iter_mut().zip(materials.chain(lights)) {
        *place = quad(vector, number);
    }

    let mut writer = Nodes { quads: shapes, next: first_node, reach: scene.camera.position.abs().largest() };
    let layout = Layout {
        first_sphere,
        first_triangle,
        looks,
        first_light,
        end,
        spheres: writer.write(&sphere_tree, first_sphere, 1),
        triangles: writer.write(&triangle_tree, first_triangle, TRIANGLE_QUADS),
        background: scene.background,
    };
    Ok(Packed { quads, layout, tests: first_sphere as f32 + sphere_tree.cost + triangle_tree.cost })
}

fn sphere_items(scene: &Scene) -> Vec<Item> {
    let items = scene.spheres.iter().zip(0..).map(|(sphere, index)| {
        let reach = Vec3::from([sphere.radius; 3]);
        Item { bounds: Bounds { low: sphere.center - reach, high: sphere.center + reach }, id: [index, 0] }
    });
    items.collect()
}

/// Triangles with no area are left out.
fn triangle_items(scene: &Scene) -> Vec<Item> {
    let mut items = Vec::with_capacity(scene.shapes() - scene.spheres.len());
    for (mesh, number) in scene.meshes.iter().zip(0..) {
        items.extend(mesh.triangles.iter().zip(0..).filter_map(|(triangle, index)| {
            let corners = triangle.corners.map(|corner| mesh.positions[corner as usize]);
            let [a, b, c] = corners.map(Bounds::point);
            (area_vector(corners) != Wide::default()).then(|| Item { bounds: a.join(b).join(c), id: [number, index] })
        }));
    }
    items
}

fn area_vector(corners: [Vec3; 3]) -> Wide {
    let [a, b, c] = corners.map(Wide::from);
    (b - a).cross(c - a)
}

/// A triangle's record and its look.
fn triangle(scene: &Scene, [mesh, index]: [u32; 2], material: impl Fn(u32) -> f32) -> [[Quad<f32>; 3]; 2] {
    let mesh = &scene.meshes[mesh as usize];
    let triangle = mesh.triangles[index as usize];
    let corners = triangle.corners.map(|corner| mesh.positions[corner as usize]);
    let flat = area_vector(corners).unit().narrow();
    let unit = |normal: u32| Wide::from(mesh.normals[normal as usize]).unit().narrow();
    let normals = triangle.normals.map_or([flat; 3], |normals| normals.map(unit));
    [
        [quad(corners[0], flat.x), quad(corners[1], flat.y), quad(corners[2], flat.z)],
        normals.map(|normal| quad(normal, material(triangle.material))),
    ]
}

/// Writes nodes depth first, so that a node's left child follows it in memory.
struct Nodes<'a> {
    quads: &'a mut [Quad<f32>],
    next: u32,
    /// The camera's largest coordinate.
    reach: f32,
}

impl Nodes<'_> {
    /// Writes `branch`, whose shapes have `size` quads each and start at `first`.
    fn write(&mut self, branch: &Branch, first: u32, size: u32) -> Tree {
        let link = match branch.children.as_deref() {
            None if branch.items == 0 => return Tree { center: Vec3::ZERO, half: Vec3::ZERO, link: NONE },
            None => branch.items as u32 * LEAF + first,
            Some([left, right]) => {
                let link = self.next;
                self.next += NODE_QUADS;
                let middle = first + left.items as u32 * size;
                let node = nodes::node(self.write(left, first, size), self.write(right, middle, size));
                self.quads[link as usize..][..node.len()].copy_from_slice(&node);
                link
            }
        };
        let Bounds { low, high } = branch.bounds;
        let padding = PADDING * (self.reach + low.abs().largest().max(high.abs().largest()));
        Tree { center: branch.bounds.center(), half: (high - low) * 0.5 + Vec3::from([padding; 3]), link }
    }
}
