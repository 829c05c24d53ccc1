//! Turns a scene into the records that the kernels read. Their format is in `gpu_kernels::raytrace::records`.

use gpu_kernels::raytrace::bvh::{LEAF, SPHERE_NODES, TRIANGLE_NODES};
use gpu_kernels::raytrace::records::{LIGHT_QUADS, Layout, MATERIAL_QUADS, TRIANGLE_QUADS, quad};
use gpu_std::Quad;
use rayon::prelude::*;

use super::bvh::{self, Bounds, Branch, Item};
use super::coordinates::Coordinates;
use super::nodes::Nodes;
use super::wide::Wide;
use super::{MAX_PLANES, MAX_SHAPES, Scene};
use crate::Result;
use crate::engine::memory;

/// The surface area heuristic's cost of visiting a node, in intersection tests of a sphere.
const SPHERE_NODE_COST: f32 = 2.5;
/// The same in tests of a triangle. Those are longer, and stall the lanes of the warp that are still at a node.
const TRIANGLE_NODE_COST: f32 = 0.5;
/// A sphere is huge if its radius is this many times its distance from the origin.
const HUGE: f64 = 32.0;
/// Every ray is tested against each huge sphere, so only this many of the largest count as such.
const MAX_HUGE: usize = 64;
/// A triangle's plane keeps at least this far from the origin, since its record divides by that distance.
const MIN_PLANE_DISTANCE: f64 = 1e-12;
/// A triangle is flat if its corners' normals are within this angle of its own.
const FLAT: f64 = 1e-5;
/// About what a shape takes in the tracer's copy of the scene.
const COPY_BYTES: usize = 64;

/// Quads in the widest node. There are fewer nodes than shapes.
const NODE_QUADS: usize = TRIANGLE_NODES.quads();

// Every shape's and node's index fits in a link, below the bits that count a leaf's shapes.
const SHAPE_QUADS: usize = MAX_PLANES + MAX_SHAPES * TRIANGLE_QUADS as usize;
const _: () = assert!(SHAPE_QUADS <= LEAF as usize);
const _: () = assert!((SHAPE_QUADS + MAX_SHAPES * NODE_QUADS) / SPHERE_NODES.quads() <= LEAF as usize);

/// A scene's records. The tuned kernels rely on it that every index leads to a record, and that no tree is too deep.
pub struct Packed {
    pub quads: Vec<Quad<f32>>,
    pub layout: Layout,
    /// Roughly how many shapes a ray is tested against.
    pub tests: f32,
}

/// `scene` must be valid.
pub fn pack(scene: &Scene, coordinates: Coordinates) -> Result<Packed> {
    let what = format!("a scene of {} shapes", scene.shapes());
    let quads_for_a_shape = 2 * TRIANGLE_QUADS as usize + NODE_QUADS;
    let bytes_for_a_shape = size_of::<Item>() + 2 * size_of::<Branch>() + quads_for_a_shape * size_of::<Quad<f32>>();
    memory::ensure(scene.shapes() as u128 * (bytes_for_a_shape + COPY_BYTES) as u128, &what)?;

    let sphere = |index: usize| {
        let (center, radius) = scene.sphere(index);
        (coordinates.point(center), radius * coordinates.scale)
    };
    let huge = huge_spheres(scene.spheres.len(), sphere);
    let others = (0..scene.spheres.len()).filter(|index| !huge.contains(index));
    let mut spheres: Vec<_> = others.map(|index| sphere_item(index, sphere(index))).collect();
    let mut triangles = triangle_items(scene, coordinates);
    let sphere_tree = bvh::build(&mut spheres, SPHERE_NODE_COST);
    let triangle_tree = bvh::build(&mut triangles, TRIANGLE_NODE_COST);

    let first_huge = scene.planes.len() as u32;
    let first_sphere = first_huge + huge.len() as u32;
    let first_triangle = first_sphere + spheres.len() as u32;
    let shapes_end = first_triangle + triangles.len() as u32 * TRIANGLE_QUADS;
    let sphere_nodes = Nodes::new(&sphere_tree, SPHERE_NODES, (first_sphere, 1), shapes_end);
    let triangle_nodes =
        Nodes::new(&triangle_tree, TRIANGLE_NODES, (first_triangle, TRIANGLE_QUADS), sphere_nodes.end());
    let attributes = triangle_nodes.end();
    let first_material = attributes + shapes_end;
    let first_light = first_material + scene.materials.len() as u32 * MATERIAL_QUADS;
    let end = first_light + scene.lights.len() as u32 * LIGHT_QUADS;
    let mut quads = memory::zeroed(end as usize, &what)?;
    let material = |index: u32| f32::from_bits(first_material + index * MATERIAL_QUADS);

    let (shapes, rest) = quads.split_at_mut(attributes as usize);
    let planes = scene.planes.iter().enumerate().map(|(index, plane)| {
        let (point, normal) = scene.plane(index);
        (quad(normal.narrow(), normal.dot(coordinates.point(point)) as f32), 0.0, plane.material)
    });
    let huge = huge.iter().map(|&index| {
        let (center, radius) = sphere(index);
        let level = (radius - center.length()) * (radius + center.length()) / (2.0 * radius);
        (quad((center * -radius.recip()).narrow(), level as f32), radius.recip() as f32, scene.spheres[index].material)
    });
    let spheres = spheres.iter().map(|item| item.id[0] as usize).map(|index| {
        let (center, radius) = sphere(index);
        (quad(center.narrow(), radius as f32), 0.0, scene.spheres[index].material)
    });
    for (place, (shape, curvature, index)) in planes.chain(huge).chain(spheres).enumerate() {
        (shapes[place], rest[place]) = (shape, Quad([curvature, 0.0, 0.0, material(index)]));
    }
    let range = first_triangle as usize..shapes_end as usize;
    let records = shapes[range.clone()].as_chunks_mut().0.par_iter_mut().zip(rest[range].as_chunks_mut().0);
    records.zip(&triangles).for_each(|((shape, attributes), item)| {
        [*shape, *attributes] = triangle(scene, coordinates, item.id, material)
    });

    let materials = scene.materials.iter().flat_map(|material| {
        let glow = material.emission + material.color * scene.ambient;
        [(glow, material.reflectivity), (material.color, material.scatter), (material.specular, material.shininess)]
    });
    let lights = scene.lights.iter().enumerate();
    let lights =
        lights.flat_map(|(at, light)| [(coordinates.point(scene.light(at)).narrow(), 0.0), (light.color, 0.0)]);
    for (place, (vector, number)) in rest[shapes_end as usize..].iter_mut().zip(materials.chain(lights)) {
        *place = quad(vector, number);
    }

    sphere_nodes.write_boxes(shapes);
    triangle_nodes.write_boxes(shapes);
    triangle_nodes.write_slabs(shapes);
    let layout = Layout {
        first_huge,
        first_sphere,
        first_triangle,
        attributes,
        first_light,
        end,
        spheres: sphere_nodes.root,
        triangles: triangle_nodes.root,
        background: scene.background,
    };
    Ok(Packed { quads, layout, tests: first_sphere as f32 + sphere_tree.cost + triangle_tree.cost })
}

/// The indices of the huge ones among `count` spheres.
fn huge_spheres(count: usize, sphere: impl Fn(usize) -> (Wide, f64)) -> Vec<usize> {
    let is_huge = |(center, radius): (Wide, f64)| radius > HUGE * (center.length() - radius).abs();
    let mut huge: Vec<_> = (0..count).filter(|&index| is_huge(sphere(index))).collect();
    huge.sort_by(|&a, &b| sphere(b).1.total_cmp(&sphere(a).1));
    huge.truncate(MAX_HUGE);
    huge
}

fn sphere_item(index: usize, (center, radius): (Wide, f64)) -> Item {
    let [low, high] = [-radius, radius].map(|reach| (center + Wide([reach; 3])).narrow());
    Item { bounds: Bounds { low, high }, id: [index as u32, 0] }
}

/// Triangles with no area are left out.
fn triangle_items(scene: &Scene, coordinates: Coordinates) -> Vec<Item> {
    let mut items = Vec::with_capacity(scene.shapes() - scene.spheres.len());
    for (mesh, number) in scene.meshes.iter().zip(0..) {
        items.extend((0..mesh.triangles.len()).filter_map(|index| {
            let corners = mesh.corners(index).map(|corner| coordinates.point(corner));
            let [a, b, c] = corners.map(|corner| Bounds::point(corner.narrow()));
            let item = Item { bounds: a.join(b).join(c), id: [number, index as u32] };
            (area_vector(corners).length() > 0.0).then_some(item)
        }));
    }
    items
}

pub fn area_vector([a, b, c]: [Wide; 3]) -> Wide {
    (b - a).cross(c - a)
}

/// A triangle's record and its attributes.
fn triangle(
    scene: &Scene,
    coordinates: Coordinates,
    [mesh, index]: [u32; 2],
    material: impl Fn(u32) -> f32,
) -> [[Quad<f32>; 3]; 2] {
    let mesh = &scene.meshes[mesh as usize];
    let triangle = mesh.triangles[index as usize];
    let corners = mesh.corners(index as usize).map(|corner| coordinates.point(corner));
    let flat = area_vector(corners).unit();
    let level = flat.dot(corners[0]);
    // A plane through the eye moves aside by a rounding error of the triangle's distance, so that rays in it miss.
    let [low, high] = [f64::min, f64::max].map(|pick| corners[0].zip(corners[1], pick).zip(corners[2], pick));
    let distance = low.zip(high, |low, high| low.max(-high).max(0.0)).length();
    let least = MIN_PLANE_DISTANCE.max(f64::from(f32::EPSILON) * distance);
    let plane = (flat * level.abs().max(least).copysign(level).recip()).narrow();
    let normals = triangle.normals.map(|all| all.map(|one| Wide::from(mesh.normals[one as usize]).unit()));
    let normals = normals.filter(|all| all.iter().any(|one| one.cross(flat).length() > FLAT)).unwrap_or_default();
    let [a, b, c] = corners.map(Wide::narrow);
    [
        [quad(a, plane.x), quad(b, plane.y), quad(c, plane.z)],
        normals.map(|normal| quad(normal.narrow(), material(triangle.material))),
    ]
}
