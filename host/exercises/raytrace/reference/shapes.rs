//! The reference's own intersections, by the schoolbook formulas, and a median-split hierarchy for speed.

use crate::Result;
use crate::engine::memory;
use crate::raytrace::Scene;
use crate::raytrace::coordinates::Coordinates;
use crate::raytrace::wide::Wide;

/// How far triangles and boxes overlap, relative to the numbers at hand.
const MARGIN: f64 = 1e-10;
/// How far from a surface a ray starts, relative to its coordinates, and to those of the shape.
const CLEARANCE: [f64; 2] = [1e-12, 4.0 * f64::EPSILON];
const LEAF_SHAPES: usize = 4;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Wide,
    pub direction: Wide,
}

pub struct Hit {
    /// Just clear of the surface.
    pub point: Wide,
    /// The unit normal to shade with, on the ray's side.
    pub normal: Wide,
    /// How far the curved surface that a smooth triangle stands for lies above it.
    pub bulge: f64,
    pub material: u32,
}

enum Form {
    Plane { point: Wide, normal: Wide },
    Sphere { center: Wide, radius: f64 },
    Triangle { corners: [Wide; 3], normals: Option<[Wide; 3]> },
}

struct Shape {
    form: Form,
    material: u32,
}

impl Form {
    /// How far along its line the ray meets this, if it does, and a triangle's weights for its second and third
    /// corners.
    fn meet(&self, Ray { origin, direction }: Ray) -> Option<(f64, [f64; 2])> {
        match *self {
            Self::Plane { point, normal } => Some(((point - origin).dot(normal) / direction.dot(normal), [0.0; 2])),
            Self::Sphere { center, radius } => {
                let along = (center - origin).dot(direction);
                let across = (center - origin).cross(direction);
                let root = (radius * radius - across.dot(across)).sqrt();
                Some((if along > root { along - root } else { along + root }, [0.0; 2]))
            }
            // Cramer's rule for origin + t·direction = a + u·(b − a) + v·(c − a).
            Self::Triangle { corners: [a, b, c], .. } => {
                let (area, swept) = ((b - a).cross(c - a), (a - origin).cross(direction));
                let scale = area.dot(direction).recip();
                let (u, v) = (swept.dot(c - a) * scale, -swept.dot(b - a) * scale);
                (u >= -MARGIN && v >= -MARGIN && u + v <= 1.0 + MARGIN).then(|| (area.dot(a - origin) * scale, [u, v]))
            }
        }
    }

    /// The lowest and the highest corner of a box around it.
    fn bounds(&self) -> [Wide; 2] {
        match *self {
            Self::Plane { .. } => [Wide([f64::MIN; 3]), Wide([f64::MAX; 3])],
            Self::Sphere { center, radius } => [center - Wide([radius; 3]), center + Wide([radius; 3])],
            Self::Triangle { corners: [a, b, c], .. } => join(join([a, a], [b, b]), [c, c]),
        }
    }
}

fn join(one: [Wide; 2], other: [Wide; 2]) -> [Wide; 2] {
    [one[0].zip(other[0], f64::min), one[1].zip(other[1], f64::max)]
}

/// A box around a run of shapes, and unless they are few, the same for each half of the run.
struct Group {
    bounds: [Wide; 2],
    halves: Option<Box<[Group; 2]>>,
}

impl Group {
    fn new(shapes: &mut [Shape]) -> Self {
        let [low, high] = shapes.iter().map(|shape| shape.form.bounds()).reduce(join).unwrap_or_default();
        let halves = (shapes.len() > LEAF_SHAPES).then(|| {
            let sides = (high - low).0;
            let axis = (0..3).max_by(|&a, &b| sides[a].total_cmp(&sides[b])).unwrap_or(0);
            let place = |shape: &Shape| shape.form.bounds().iter().map(|corner| corner.0[axis]).sum::<f64>();
            let middle = shapes.len() / 2;
            shapes.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
            let (left, right) = shapes.split_at_mut(middle);
            Box::new(rayon::join(|| Self::new(left), || Self::new(right)).into())
        });
        let margin = Wide([MARGIN * (low.length() + high.length()); 3]);
        Self { bounds: [low - margin, high + margin], halves }
    }

    fn search<'a>(&self, shapes: &'a [Shape], search: &mut Search<'a>) {
        let (mut enter, mut leave) = (0f64, search.distance);
        for axis in 0..3 {
            let reach = |corner: Wide| (corner.0[axis] - search.ray.origin.0[axis]) / search.ray.direction.0[axis];
            let (a, b) = (reach(self.bounds[0]), reach(self.bounds[1]));
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        match &self.halves {
            _ if enter > leave => {}
            Some(halves) => {
                let (left, right) = shapes.split_at(shapes.len() / 2);
                halves[0].search(left, search);
                halves[1].search(right, search);
            }
            None => search.try_each(shapes),
        }
    }
}

struct Search<'a> {
    ray: Ray,
    distance: f64,
    found: Option<(&'a Shape, [f64; 2])>,
}

impl<'a> Search<'a> {
    fn try_each(&mut self, shapes: &'a [Shape]) {
        for shape in shapes {
            if let Some((distance, weights)) = shape.form.meet(self.ray)
                && distance > 0.0
                && distance < self.distance
            {
                (self.distance, self.found) = (distance, Some((shape, weights)));
            }
        }
    }
}

pub struct Shapes {
    planes: Vec<Shape>,
    bounded: Vec<Shape>,
    tree: Group,
    /// The kernels see no further.
    horizon: f64,
}

impl Shapes {
    /// The shapes of `scene`, with `origin` moved to zero.
    pub fn new(scene: &Scene, origin: Wide) -> Result<Self> {
        let bytes = scene.shapes() * (size_of::<Shape>() + size_of::<Group>());
        memory::ensure(bytes as u128, &format!("the reference for {} shapes", scene.shapes()))?;
        let planes = scene.planes.iter().enumerate().map(|(index, plane)| {
            let (point, normal) = scene.plane(index);
            Shape { form: Form::Plane { point: normal * normal.dot(point - origin), normal }, material: plane.material }
        });
        let mut bounded = Vec::with_capacity(scene.shapes());
        bounded.extend(scene.spheres.iter().enumerate().map(|(index, sphere)| {
            let (center, radius) = scene.sphere(index);
            Shape { form: Form::Sphere { center: center - origin, radius }, material: sphere.material }
        }));
        for mesh in &scene.meshes {
            bounded.extend(mesh.triangles.iter().enumerate().map(|(index, triangle)| {
                let corners = mesh.corners(index).map(|corner| corner - origin);
                let normals = triangle.normals.map(|all| all.map(|one| Wide::from(mesh.normals[one as usize]).unit()));
                Shape { form: Form::Triangle { corners, normals }, material: triangle.material }
            }));
        }
        let horizon = 1e15 / Coordinates::around(origin, scene).scale;
        Ok(Self { planes: planes.collect(), tree: Group::new(&mut bounded), bounded, horizon })
    }

    fn search(&self, ray: Ray, distance: f64) -> Search<'_> {
        let mut search = Search { ray, distance, found: None };
        search.try_each(&self.planes);
        self.tree.search(&self.bounded, &mut search);
        search
    }

    pub fn blocks(&self, ray: Ray, distance: f64) -> bool {
        self.search(ray, distance).found.is_some()
    }

    /// The first surface along `ray`, within the kernels' horizon.
    pub fn nearest(&self, ray: Ray) -> Option<Hit> {
        let Search { distance, found, .. } = self.search(ray, self.horizon);
        let (shape, [u, v]) = found?;
        let point = ray.origin + ray.direction * distance;
        let (outward, blend) = match shape.form {
            Form::Plane { normal, .. } => (normal, None),
            Form::Sphere { center, .. } => (point - center, None),
            Form::Triangle { corners: [a, b, c], normals } => {
                ((b - a).cross(c - a), normals.map(|[a, b, c]| (a * (1.0 - u - v) + b * u + c * v).unit()))
            }
        };
        let facing = outward.unit() * -outward.dot(ray.direction).signum();
        let side = blend.map_or(0.0, |blend| blend.dot(facing).signum());
        let (mut bulge, mut clearance) = (0.0, CLEARANCE[0] * (point.length() + distance));
        match shape.form {
            Form::Plane { .. } => {}
            Form::Sphere { radius, .. } => clearance += CLEARANCE[1] * radius,
            Form::Triangle { corners, normals } => {
                clearance += CLEARANCE[1] * corners[0].length();
                for ((corner, normal), weight) in
                    corners.into_iter().zip(normals.unwrap_or_default()).zip([1.0 - u - v, u, v])
                {
                    bulge += weight * (side * normal.dot(corner - point)).max(0.0);
                }
            }
        }
        let blend = blend.map(|blend| blend * side);
        Some(Hit {
            point: point + (facing - ray.direction) * clearance,
            bulge,
            normal: blend.filter(|blend| blend.dot(ray.direction) < 0.0).unwrap_or(facing),
            material: shape.material,
        })
    }
}
