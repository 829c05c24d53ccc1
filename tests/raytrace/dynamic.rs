//! The textbook kernel's launches and allocations.

use warplab::device::{self, Reserve};
use warplab::raytrace::{self, Material, Scene, Tracer, Vec3};
use warplab::{Engine, Error, Progress, Variant};

use super::{agreement, assert_close, render, sheet, sized, stage, with};
use crate::support::command::{Folder, Ran};
use crate::support::limited;

test_on!([sim, gpu]: a_block_launches_one_child_for_one_or_all_of_its_rays_and_none_for_none, textbook_gives_tuneds_picture);
test_on!([gpu]: large_pictures_in_a_row_are_the_same_and_leave_the_heap_as_it_was);

const SKY: Vec3 = Vec3::new(0.25, 0.5, 1.0);
/// What the kernel allocates for a notable ray.
const RAY_BYTES: usize = size_of::<gpu_kernels::raytrace::textbook::Job>();

/// At 48×16 a pixel is one unit wide. Mirrors cover none of the first tile, pixel (24, 7) of the second, and the third.
fn three_tiles() -> Scene {
    let mirror = |[left, bottom, width, height]: [f32; 4]| {
        sheet([1, 1], 0, |row, column| {
            (Vec3::new(left + column as f32 * width, bottom + row as f32 * height, 0.0), Vec3::new(0.0, 0.0, 1.0))
        })
    };
    with(stage([0.0, 0.0, 8.0], 90.0), |scene| {
        scene.background = SKY;
        scene.materials.push(material! { reflectivity: 0.5, scatter: 0.3 });
        scene.meshes = vec![mirror([0.0, 0.0, 1.1, 1.0]), mirror([8.0, -9.0, 17.0, 18.0])];
    })
}

fn a_block_launches_one_child_for_one_or_all_of_its_rays_and_none_for_none(engine: &Engine) {
    let (image, rays) = render(engine, Variant::Textbook, &three_tiles(), &sized(48, 16));
    assert_eq!((rays.notable, rays.child_grids, rays.child_rays), (1 + 256, 2, 257 * 256));
    let color = |x, y| if x >= 32 || (x, y) == (24, 7) { SKY * 0.5 } else { SKY };
    let expected: Vec<_> = (0..48 * 16).map(|pixel| color(pixel % 48, pixel / 48)).collect();
    assert_close(image.samples(), bytemuck::cast_slice(&expected), 1e-5);
    // The tracer is gone, and with it the lists' addresses, so the simulator would now report a leak.
    engine.device().unwrap().synchronize().unwrap();
}

fn textbook_gives_tuneds_picture(engine: &Engine) {
    let (scene, settings) = (raytrace::example(), if engine.is_simulator() { sized(21, 17) } else { sized(333, 187) });
    let [(textbook, rays), (tuned, tuned_rays)] =
        [Variant::Textbook, Variant::Tuned].map(|variant| render(engine, variant, &scene, &settings));
    assert!(rays.child_grids > 0 && (rays.notable, rays.child_rays) == (tuned_rays.notable, tuned_rays.child_rays));
    assert!((1..=rays.notable).contains(&tuned_rays.queued));
    // The sums are in another order. For a mirror, tuned follows one ray where textbook's 256 may be a rounding away.
    let pixels = textbook.samples().chunks(3).zip(tuned.samples().chunks(3));
    let close = pixels.filter(|(a, b)| a.iter().zip(*b).all(|(a, b)| (a - b).abs() <= 1e-3 * b.max(1.0))).count();
    let all = tuned.samples().len() / 3;
    assert!(all - close <= all / 1000, "{close} of {all} pixels are close");
}

/// Renders `three_tiles` twice on a simulator with so much room. Nothing may leak, and a failure leave no picture.
fn with_room(heap_bytes: usize, pending_launches: usize) -> warplab::Result<Vec<f32>> {
    let device = limited(|limits| limits.reserve = Reserve { heap_bytes, pending_launches });
    let scene = three_tiles();
    let mut tracer = Tracer::new(&Engine::Device(device.clone()), Variant::Textbook, &scene).unwrap();
    let [first, second] = [(); 2].map(|()| tracer.render(&scene.camera, &sized(48, 16), Progress::NONE));
    assert_eq!(format!("{first:?}"), format!("{second:?}"));
    let image = tracer.image();
    assert_eq!(image.is_ok(), second.is_ok());
    drop(tracer);
    device.synchronize().unwrap();
    second.map(|_| image.unwrap().into_samples())
}

#[test]
fn room_for_one_block_is_enough_for_the_same_picture() {
    let expected = render(&Engine::simulator(), Variant::Textbook, &three_tiles(), &sized(48, 16)).0;
    assert_eq!(with_room(256 * RAY_BYTES, 2).unwrap(), expected.into_samples());
}

#[test]
fn a_full_heap_is_an_error_and_leaks_nothing() {
    let error = with_room(255 * RAY_BYTES, 2048).unwrap_err();
    assert!(matches!(error, Error::Memory(_)) && error.to_string().contains("heap of 15.9 KiB is full"), "{error}");
}

/// With room for one launch the tail launch takes it and the child is refused. With none, both are.
#[test]
fn a_refused_launch_is_an_error_and_leaks_nothing() {
    for pending_launches in [0, 1] {
        let error = with_room(1 << 20, pending_launches).unwrap_err();
        assert!(matches!(error, Error::Device(device::Error::Refused(_))), "{error}");
        assert!(error.to_string().contains("too many are pending"), "{error}");
    }
}

fn large_pictures_in_a_row_are_the_same_and_leave_the_heap_as_it_was(engine: &Engine) {
    const RUNS: usize = 6;
    let (scene, settings) = (raytrace::example(), sized(3840, 2160));
    let mut tracer = Tracer::new(engine, Variant::Textbook, &scene).unwrap();
    let mut take = || {
        let rays = tracer.render(&scene.camera, &settings, Progress::NONE).unwrap();
        (tracer.image().unwrap(), rays)
    };
    let first = take();
    let agreement = agreement(&scene, &settings, &first.0);
    assert!(agreement.passed(), "{agreement}");
    assert!((1..RUNS).all(|_| take() == first));
    // The heap cannot grow, and the lists came to many times its size.
    let heap = engine.device().unwrap().reserve(Reserve::default()).unwrap().heap_bytes;
    assert!(RUNS * first.1.notable as usize * RAY_BYTES > 10 * heap, "{:?} in {heap} bytes", first.1);
}

#[test]
#[ignore = "needs a GPU"]
fn with_no_device_runtime_tuned_works_and_textbook_names_the_package_on_the_gpu() {
    let folder = Folder::new();
    let run = |kernel| {
        let mut command =
            folder.command(&format!("warplab raytrace --size 64x36 --device gpu --kernel {kernel} -o {kernel}.png"));
        Ran::from(command.env("WARPLAB_CUDADEVRT", folder.path("none")), b"")
    };
    run("tuned").succeeds();
    run("textbook").exits(1).says("cuda-cudart-static_linux-64").says("WARPLAB_CUDADEVRT");
    assert_eq!(folder.names(), ["tuned.png"]);
}
