//! What the compiler must make of the kernels. A new kernel is covered as it is; a row in `TUNED` asks for more.

use gpu_kernels::heat::resident::BAND;
use gpu_kernels::{diffuse, heat};
use gpu_ptx::{Instruction, Item, Kind, Module};
use warplab::PTX;
use warplab::inspect::{Catalog, Kernel};

/// What the source of a tuned kernel implies. The functions take an instance's name.
struct Tuned {
    prefix: &'static str,
    /// The width of every access to global memory.
    global_bytes: Option<u32>,
    shuffles: fn(&str) -> usize,
    barriers: usize,
}

const TUNED: &[Tuned] = &[
    Tuned { prefix: "diffuse_tuned_temporal", global_bytes: Some(16), shuffles: diffuse_shuffles, barriers: 0 },
    Tuned { prefix: "diffuse_tuned_fused", global_bytes: Some(4), shuffles: |_| 0, barriers: 0 },
    Tuned { prefix: "gaussian_tuned_columns", global_bytes: Some(16), shuffles: |_| 0, barriers: 0 },
    // The tile is filled, read, and filled with the sums. Mirrored samples are loaded one by one.
    Tuned { prefix: "gaussian_tuned_rows", global_bytes: None, shuffles: |_| 0, barriers: 3 },
    // The tile is filled, mirrored at the image's sides, and blurred.
    Tuned { prefix: "gaussian_tuned_fused", global_bytes: None, shuffles: |_| 0, barriers: 3 },
    Tuned { prefix: "gaussian_tuned_short_runs", global_bytes: None, shuffles: |_| 0, barriers: 4 },
    Tuned { prefix: "gaussian_tuned_wide", global_bytes: None, shuffles: |_| 0, barriers: 1 },
    Tuned { prefix: "heat_tuned", global_bytes: Some(16), shuffles: heat_shuffles, barriers: 0 },
    // A band's rows and the one below it go through one stage.
    Tuned {
        prefix: "heat_resident",
        global_bytes: Some(16),
        shuffles: |name| (BAND as usize + 1) * 2 * words(name),
        barriers: 1,
    },
    Tuned { prefix: "heat_tiled", global_bytes: None, shuffles: |_| 0, barriers: 2 },
    Tuned { prefix: "heat_product", global_bytes: Some(16), shuffles: |_| 0, barriers: 1 },
    // One barrier follows the starts of the runs, and one the tile.
    Tuned { prefix: "cat_map_tuned", global_bytes: None, shuffles: |_| 0, barriers: 2 },
    // The warp-aggregated append has one shuffle.
    Tuned { prefix: "fractal_tuned", global_bytes: None, shuffles: |_| 1, barriers: 0 },
    Tuned { prefix: "fractal_resume", global_bytes: None, shuffles: |_| 1, barriers: 0 },
    // A direction crosses the tile, and one lane hands out the warp's places in the queue.
    Tuned { prefix: "raytrace_tuned_first", global_bytes: None, shuffles: |_| 3 + 1, barriers: 0 },
    // A warp meets after each child, and the block before its sums are added. A warp adds four in five rounds.
    Tuned { prefix: "raytrace_tuned_children", global_bytes: None, shuffles: |_| 4 * 5, barriers: 2 },
];

/// The pipeline is there four times, with boundary variants for the sides and for the top and bottom. Each row of an
/// iteration goes through each stage, at two shuffles a time.
fn heat_shuffles(name: &str) -> usize {
    use heat::tuning::{Tuning, UNROLL};
    let tuning = if words(name) == 2 { Tuning::of::<f64>() } else { Tuning::of::<f32>() };
    4 * UNROLL * tuning.depth * 2 * words(name)
}

/// Two rows go through each stage, at two shuffles a channel and one for a diffusivity that varies.
fn diffuse_shuffles(name: &str) -> usize {
    use diffuse::tuning::Tuning;
    let (channels, varies) = (name.rsplit('_').next().unwrap().parse().unwrap(), !name.contains("_one_"));
    let tuning = if varies { Tuning::of::<diffuse::Huber>(channels) } else { Tuning::of::<diffuse::One>(channels) };
    2 * tuning.depth * (2 * channels + usize::from(varies))
}

/// A shuffle moves 32 bits, so an f64 takes two.
fn words(name: &str) -> usize {
    if name.contains("_f64") { 2 } else { 1 }
}

/// Runs `test` on each kernel whose name passes `filter`, with its PTX. There must be one.
#[track_caller]
fn for_each(filter: impl Fn(&str) -> bool, test: impl Fn(Kernel, &Module)) {
    let catalog = Catalog::new(PTX);
    let kernels: Vec<_> = catalog.kernels().filter(|kernel| filter(kernel.name())).collect();
    assert!(!kernels.is_empty(), "no kernel has such a name");
    kernels.into_iter().for_each(|kernel| test(kernel, &Module::parse(&kernel.ptx())));
}

fn is_tuned(name: &str) -> bool {
    name.contains("_tuned") || TUNED.iter().any(|tuned| name.starts_with(tuned.prefix))
}

fn instructions<'a>(module: &Module<'a>) -> Vec<Instruction<'a>> {
    module.definitions().flat_map(Item::instructions).collect()
}

fn is_barrier(instruction: &Instruction) -> bool {
    ["bar", "barrier"].contains(&instruction.name())
}

fn is_shuffle(instruction: &Instruction) -> bool {
    instruction.name() == "shfl"
}

fn count(module: &Module, is: fn(&Instruction) -> bool) -> usize {
    instructions(module).into_iter().filter(is).count()
}

/// Only the addresses of heap memory and of a child's parameters are generic, as they are in CUDA C++.
#[test]
fn every_memory_access_names_its_space() {
    for_each(
        |_| true,
        |kernel, module| {
            if module.imports().any(|name| name != "vprintf") {
                return;
            }
            let generic = instructions(module).into_iter().find(|i| i.accesses_memory() && i.space().is_none());
            assert_eq!(generic, None, "{}", kernel.name());
        },
    );
}

/// `ptxas` may fuse a product and a sum that name no rounding, and the result would then differ from the host's.
#[test]
fn every_float_sum_and_product_names_its_rounding() {
    for module in PTX {
        let floats = instructions(&Module::parse(module.ptx)).into_iter().filter(|i| i.opcode.contains(".f"));
        let mut arithmetic = floats.filter(|i| ["add", "sub", "mul", "div", "sqrt"].contains(&i.name()));
        assert_eq!(
            arithmetic.find(|i| !i.opcode.contains(".rn.f") && !i.opcode.contains(".approx.")),
            None,
            "{}",
            module.name
        );
    }
}

/// The compiler would not know that a call to it must stay where all threads reach it.
#[test]
fn no_function_holds_a_barrier_or_a_shuffle() {
    for module in PTX {
        for function in Module::parse(module.ptx).definitions().filter(|item| item.kind == Kind::Function) {
            assert_eq!(function.instructions().find(|i| is_barrier(i) || is_shuffle(i)), None, "{}", function.name);
        }
    }
}

#[test]
fn every_kernel_has_a_summary_and_source_lines() {
    for_each(
        |_| true,
        |kernel, _| {
            assert!(kernel.summary().is_some_and(|summary| !summary.is_empty()), "{}", kernel.name());
            assert_eq!(kernel.missing_source(), None, "{}", kernel.name());
        },
    );
}

#[test]
fn tuned_kernels_use_no_local_memory_but_for_the_ray_tracers_stack() {
    for_each(is_tuned, |kernel, module| {
        let text = module.text();
        let arrays: Vec<_> = text.lines().filter(|line| gpu_ptx::words(line).any(|word| word == ".local")).collect();
        let stack = format!("[{}];", size_of::<[u32; gpu_kernels::raytrace::bvh::STACK_LINKS]>());
        let is_stack = kernel.name().starts_with("raytrace") && matches!(arrays[..], [one] if one.ends_with(&stack));
        assert!(arrays.is_empty() || is_stack, "{}: {arrays:?}", kernel.name());
    });
}

#[test]
fn tuned_kernels_cannot_panic_inside_a_loop() {
    for_each(is_tuned, |kernel, _| {
        let stats = kernel.stats();
        assert_eq!(stats.panic_paths_in_loops(), 0, "{} at {:?}", kernel.name(), stats.panic_lines);
    });
}

#[test]
fn a_trap_planted_in_a_real_loop_is_found() {
    let catalog = Catalog::new(PTX);
    let kernel = catalog.find("heat_resident_f32").unwrap();
    let planted = kernel.ptx().replace("bar.sync", "@%p1 trap;\nbar.sync");
    let stats = Catalog::parse("planted", &planted).unwrap().find(kernel.name()).unwrap().stats();
    assert_eq!(stats.panic_paths_in_loops(), 1);
}

#[test]
fn tuned_kernels_load_and_store_whole_vectors() {
    for tuned in TUNED.iter().filter(|tuned| tuned.global_bytes.is_some()) {
        for_each(
            |name| name.starts_with(tuned.prefix),
            |kernel, module| {
                let mut global = instructions(module);
                global.retain(|i| i.accesses_memory() && i.space() == Some("global"));
                assert!(["ld", "st"].iter().all(|&name| global.iter().any(|i| i.name() == name)), "{}", kernel.name());
                assert_eq!(global.iter().find(|i| i.bytes() != tuned.global_bytes), None, "{}", kernel.name());
            },
        );
    }
}

#[test]
fn tuned_kernels_have_the_shuffles_and_barriers_of_their_source() {
    for tuned in TUNED {
        for_each(
            |name| name.starts_with(tuned.prefix),
            |kernel, module| {
                let found = (count(module, is_shuffle), count(module, is_barrier));
                assert_eq!(found, ((tuned.shuffles)(kernel.name()), tuned.barriers), "{}", kernel.name());
            },
        );
    }
}

/// In `if c { load }; sync; if c { store }` a compiler is tempted to join the two branches, with a copy of the middle in
/// each. Threads that differ in `c` would then wait at different instructions.
#[test]
fn a_barrier_or_shuffle_between_two_like_branches_is_not_duplicated() {
    for_each(|name| name.starts_with("lesson_guarded_barrier"), |_, module| assert_eq!(count(module, is_barrier), 2));
    for_each(|name| name.starts_with("lesson_guarded_shuffle"), |_, module| assert_eq!(count(module, is_shuffle), 1));
}

/// A call after the barrier whose argument the branch decides tempts the compiler to copy both into each arm. A GPU
/// then hangs.
#[test]
fn a_barrier_after_one_threads_branch_is_not_duplicated() {
    for_each(|name| name == "lesson_early_total", |_, module| assert_eq!(count(module, is_barrier), 1));
    let with_two = |name: &str| name == "lesson_early_total_fixed" || name.starts_with("probe_atomic");
    for_each(with_two, |kernel, module| assert_eq!(count(module, is_barrier), 2, "{}", kernel.name()));
}

#[test]
fn the_textbook_ray_tracer_has_the_barriers_of_its_source() {
    for (name, barriers) in [("parent", 3 + 2), ("child", 1), ("gather", 1)] {
        let name = format!("raytrace_textbook_{name}");
        for_each(
            |kernel| kernel == name,
            |_, module| {
                assert_eq!(module.entry(&name).unwrap().instructions().filter(is_barrier).count(), barriers, "{name}")
            },
        );
    }
}

#[test]
fn a_parent_brings_its_children_and_no_other_kernel_needs_the_device_runtime() {
    for_each(
        |_| true,
        |kernel, module| assert_eq!(module.needs_device_runtime(), module.entries().count() > 1, "{}", kernel.name()),
    );
    for_each(
        |name| name == "probe_parent",
        |kernel, module| {
            assert!(module.entries().map(|entry| entry.name).eq(["probe_child", "probe_parent", "probe_tail"]));
            // The scan has three barriers.
            assert_eq!(count(module, is_barrier), 3 + 2);
            assert_eq!(kernel.stats().instructions(), module.entry(kernel.name()).unwrap().instructions().count());
        },
    );
}

#[test]
#[ignore = "needs ptxas"]
fn tools_every_kernel_assembles_on_its_own() {
    for_each(
        |_| true,
        |kernel, _| {
            let assembly = kernel.assemble(kernel.target().unwrap()).unwrap_or_else(|error| panic!("{error}"));
            assert!(assembly.resources.registers > 0, "{}", kernel.name());
        },
    );
}

#[test]
#[ignore = "needs ptxas"]
fn tools_no_tuned_kernel_spills_unless_that_is_quicker() {
    for_each(is_tuned, |kernel, _| {
        // These give up some registers to fit more warps on a multiprocessor, which was measured to be quicker.
        let bytes = [("heat_tuned_f32", 16), ("raytrace_tuned_children", 160)];
        let allowed = bytes.iter().find(|(name, _)| kernel.name().starts_with(name)).map_or(0, |(_, bytes)| *bytes);
        for architecture in ["sm_75", "sm_90"] {
            let used = kernel.assemble(architecture.parse().unwrap()).unwrap().resources;
            let within = used.spill_stores <= allowed && used.spill_loads <= 2 * allowed;
            assert!(within, "{} on {architecture}: {used:?}", kernel.name());
        }
    });
}

#[test]
#[ignore = "needs ptxas"]
fn tools_a_kernel_short_of_registers_is_seen_to_spill() {
    let catalog = Catalog::new(PTX);
    let starved = catalog.find("heat_resident_f64").unwrap().ptx().replace(".minnctapersm 1", ".minnctapersm 4");
    let catalog = Catalog::parse("starved", &starved).unwrap();
    let used = catalog.find("heat").unwrap().assemble("sm_90".parse().unwrap()).unwrap().resources;
    assert!(used.spill_stores > 0 && used.spill_loads > 0, "{used:?}");
}
