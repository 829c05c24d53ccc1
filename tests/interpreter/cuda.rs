//! Kernels in CUDA C++, through nvcc. They lie in `cuda/`, and take 1024 numbers and write 1024, in blocks of 256.

use std::sync::LazyLock;

use warplab::device::{Buffer, Device, FaultKind, Parameter, Result, Shape};
use warplab::inspect::compile_cuda;

use super::command::{open, save};
use super::fault;
use crate::support::command::Folder;

const N: usize = 1024;
const RIGHT: &str = include_str!("cuda/right.cu");
const PLANTED: &str = include_str!("cuda/planted.cu");

static INPUT: LazyLock<Vec<u32>> =
    LazyLock::new(|| (0..N as u32).map(|i| 1 + (i.wrapping_mul(2_654_435_761) >> 20)).collect());

fn compile(source: &str) -> String {
    compile_cuda(&Folder::with("k.cu", source).path("k.cu")).unwrap_or_else(|error| panic!("{error}"))
}

fn launch(device: &Device, ptx: &str, kernel: &str) -> Result<Vec<u32>> {
    let (input, output) = (Buffer::from_slice(device, bytemuck::cast_slice(&INPUT))?, Buffer::zeroed(device, 4 * N)?);
    let (kernel, shape) = (device.load("k.ptx", ptx, kernel)?, Shape::new([4], [256]).with_shared_bytes(32));
    // SAFETY: the interpreter checks every access, and a GPU is given only kernels that have passed there.
    unsafe { kernel.launch(shape, &[Parameter::Pointer(&input), Parameter::Pointer(&output)])? };
    Ok(bytemuck::pod_collect_to_vec(&output.to_vec()?))
}

/// Element `i` of what `kernel` writes.
fn expected(kernel: &str, i: usize) -> u32 {
    let at = |i: usize| INPUT[i % N];
    let (block, warp) = (&INPUT[i / 256 * 256..][..256], &INPUT[i / 32 * 32..][..32]);
    let count =
        |values: &[u32], wanted: &dyn Fn(u32) -> bool| values.iter().filter(|&&value| wanted(value)).count() as u32;
    match (kernel, i) {
        ("multiply", _) => (0..32).map(|k| (at(i / 32 * 32 + k) % 100) * (at(k * 32 + i % 32) % 100)).sum(),
        ("scan", _) => block[..=i % 256].iter().sum(),
        ("histogram", _) => count(&INPUT, &|value| value as usize % 256 == i),
        ("last_block", 0) => INPUT.iter().sum(),
        ("last_block", 1..=32) => INPUT[32 * (i - 1)..][..32].iter().sum(),
        ("mutex", 0) => INPUT.iter().step_by(8).sum(),
        ("last_block" | "mutex", _) => 0,
        ("convolve", _) => (at(i) + 5 * at(i + 2)).wrapping_sub(2 * at(i + 1)),
        ("votes", _) => {
            let (odd, alike) = (count(block, &|value| value % 2 == 1), count(warp, &|value| value % 4 == at(i) % 4));
            let neighbour = at(if i % 8 == 7 { i } else { i + 1 }) % 10;
            odd * 10000 + alike * 100 + neighbour * 10 + count(warp, &|value| value % 64 == 0).min(1)
        }
        ("calls", _) if i % 2 == 1 => at(i) % 10 * 2,
        ("calls", _) => [0, 1, 1, 2, 3, 5, 8, 13, 21, 34][at(i) as usize % 10],
        ("median", _) => *[0, 1, 2, 3, 4].map(|k| at(i + k)).select_nth_unstable(2).1,
        ("vectors", _) => [at(i ^ 3), at(i ^ 3), at(i ^ 3).reverse_bits(), at(i ^ 3).leading_zeros()][i % 4],
        _ => unreachable!("{kernel}"),
    }
}

fn assert_right(device: &Device, ptx: &str) {
    for kernel in
        ["multiply", "scan", "histogram", "last_block", "mutex", "convolve", "votes", "calls", "median", "vectors"]
    {
        let found = launch(device, ptx, kernel).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(found, (0..N).map(|i| expected(kernel, i)).collect::<Vec<_>>(), "{kernel}");
    }
    for (i, found) in launch(device, ptx, "maths").unwrap().into_iter().enumerate() {
        let x = f64::from(INPUT[i]) / 64.0;
        let y = x * 1e5;
        let single = x.sin() + (-x).exp() + x.ln_1p() + x.powf(0.25) + x.atan2(3.0) + (x / 64.0).cos() + x.sqrt();
        let wide = y.cos() + (-x / 8.0).exp() + y.ln_1p() + y.cbrt() + 1.0 / (1.0 + y).sqrt();
        let sum = single + wide + (i % 64) as f64 + 0.5;
        assert!(
            (f64::from(f32::from_bits(found)) / sum - 1.0).abs() < 2e-7,
            "{x}: {} for {sum}",
            f32::from_bits(found)
        );
    }
}

#[test]
#[ignore = "needs nvcc"]
fn tools_correct_kernels_give_right_results_under_any_seed() {
    let (ptx, device) = (compile(RIGHT), Device::ptx(&[]));
    assert_right(&device, &ptx);
    for seed in 1..4 {
        device.set_seed(seed);
        assert_right(&device, &ptx);
    }
    device.capture_output();
    launch(&device, &ptx, "greet").unwrap();
    assert_eq!(device.take_output(), b"hi -3|7   |00ff|1099511627776|x|  2.50|1.000000e-03|1e+06|%\n");
}

#[test]
#[ignore = "needs nvcc and a GPU"]
fn tools_correct_kernels_give_the_same_results_on_the_gpu() {
    assert_right(&Device::gpu(0, &[]).unwrap(), &compile(RIGHT));
}

#[test]
#[ignore = "needs nvcc"]
fn tools_each_planted_mistake_is_found_at_its_lines() {
    let ptx = compile(PLANTED);
    for (kernel, kind) in [
        ("global_overrun", FaultKind::OutOfBounds),
        ("global_underrun", FaultKind::OutOfBounds),
        ("shared_overrun", FaultKind::OutOfBounds),
        ("local_overrun", FaultKind::OutOfBounds),
        ("misaligned", FaultKind::Misaligned),
        ("stale_shared", FaultKind::Uninitialised),
        ("shared_race", FaultKind::Race),
        ("warp_race", FaultKind::Race),
        ("global_race", FaultKind::Race),
        ("two_barriers", FaultKind::DivergentBarrier),
        ("use_after_free", FaultKind::UseAfterFree),
        ("leak", FaultKind::Leak),
        ("assertion", FaultKind::Trap),
    ] {
        let found = fault(launch(&Device::ptx(&[]), &ptx, kernel));
        let mut lines: Vec<_> =
            found.witnesses.iter().filter(|at| at.file.ends_with("k.cu")).map(|at| at.line).collect();
        lines.sort_unstable();
        lines.dedup();
        let marked = (1..).zip(PLANTED.lines()).filter(|(_, line)| line.ends_with(&format!("// {kernel}")));
        assert_eq!((found.kind, lines), (kind, marked.map(|(number, _)| number).collect()), "{found}");
        assert!(!found.to_string().contains("::"), "the advice is for Rust: {found}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn tools_the_command_compiles_a_kernel_that_launches_kernels() {
    let folder = Folder::with("k.cu", include_str!("cuda/nested.cu"));
    save(&folder, "a.npy", &[2, 2], &[10u32, 20, 30, 40]);
    folder.run("warplab run k.cu parent --device ptx --grid 2 --block 2 in=a.npy out=b.npy:u32:4").succeeds();
    assert_eq!(open(&folder, "b.npy"), (vec![4], vec![10u32, 20, 31, 41]));
    folder.write("bad.cu", "__global__ void k() { oops; }");
    folder.run("warplab run bad.cu --device ptx --grid 1 --block 1").exits(1).says("oops");
    folder.write("$(touch).cu", "__global__ void k() {}");
    folder.run("warplab run $(touch).cu --device ptx --grid 1 --block 1").exits(1).says("rename the file");
}
