//! The ray tracer's part of `warplab bench`. Throughput is in pixels, since the tuned kernels skip some rays.

use std::f32::consts::TAU;

use gpu_kernels::raytrace::CHILDREN;
use warplab_exercises::raytrace::{self, Mesh, Scene, Settings, Tracer, Triangle, Vec3};
use warplab_exercises::{Progress, Variant};

use super::parameters::Kernel;
use super::scene;
use crate::cli::bench::{Bench, Work};
use crate::cli::failure::Outcome;
use crate::files::Source;

/// The knot's tube has this many rings, of this many sides.
const RINGS: u32 = 1024;
const SIDES: u32 = 128;
const THICKNESS: f32 = 0.36;

pub fn run(bench: &mut Bench) -> Outcome {
    let mut scene = scene::read_from(Source::from_bytes("bench.toml", include_str!("bench.toml"))?, None)?.scene;
    measure(bench, "spheres", format!("{} spheres", scene.spheres.len()), &scene)?;
    scene.meshes.push(knot(scene.spheres[0].material));
    scene.spheres.clear();
    measure(bench, "mesh", format!("{} triangles", scene.meshes[0].triangles.len()), &scene)
}

fn measure(bench: &mut Bench, case: &str, shapes: String, scene: &Scene) -> Outcome {
    // The check has a small picture, to keep the reference quick.
    let [size, small] = match bench.engine.kind() {
        "gpu" => [[1920, 1080], [67, 37]],
        "cpu" => [[160, 90], [21, 11]],
        _ => [[4, 2], [4, 2]],
    };
    let [settings, small] = [size, small].map(|size| with!(Settings::default(), size));
    for kernel in bench.kernels::<Kernel>() {
        let mut tracer = Tracer::new(&bench.engine, kernel.variant(), scene)?;
        let render = |tracer: &mut Tracer, settings| tracer.render(&scene.camera, settings, Progress::NONE);
        render(&mut tracer, &small)?;
        let check = raytrace::check(&tracer.image()?, scene, &small, Progress::NONE)?;
        // The textbook kernel traces the children of every notable ray.
        let traced = match render(&mut tracer, &settings)? {
            _ if bench.engine.device().is_none() => String::new(),
            rays => {
                let fans = if kernel.variant() == Variant::Tuned { rays.queued } else { rays.notable };
                format!(", {:.0} million child rays", (fans * u64::from(CHILDREN)) as f64 / 1e6)
            }
        };
        let work = Work {
            case: case.into(),
            description: format!("{shapes}, {}×{}{traced}", size[0], size[1]),
            amount: settings.work() as f64 / 1e9,
            unit: "Gpixel/s",
            limit: None,
        };
        bench.measure(kernel, check, work, |engine| Ok(engine.time(|| render(&mut tracer, &settings))?.1))?;
    }
    Ok(())
}

/// A tube around a (2, 5) torus knot.
fn knot(material: u32) -> Mesh {
    let spine = |ring: u32| {
        let angle = (ring % RINGS) as f32 * TAU / RINGS as f32;
        let (radius, height) = (2.0 + 0.7 * (5.0 * angle).cos(), 1.0 + 0.6 * (5.0 * angle).sin());
        Vec3::new(radius * (2.0 * angle).cos(), height, radius * (2.0 * angle).sin())
    };
    let vertex = |ring: u32, side: u32| ring % RINGS * SIDES + side % SIDES;
    let mut mesh = Mesh::default();
    for ring in 0..RINGS {
        let along = (spine(ring + 1) - spine(ring + RINGS - 1)).normalized();
        let across = along.cross(Vec3::new(0.0, 1.0, 0.0)).normalized();
        for side in 0..SIDES {
            let (sin, cos) = (side as f32 * TAU / SIDES as f32).sin_cos();
            let normal = across * cos + across.cross(along) * sin;
            mesh.positions.push(spine(ring) + normal * THICKNESS);
            mesh.normals.push(normal);
            let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(on, round)| vertex(ring + on, side + round));
            let triangle = |corners| Triangle { corners, normals: Some(corners), material };
            mesh.triangles.extend([[a, b, c], [c, b, d]].map(triangle));
        }
    }
    mesh
}
