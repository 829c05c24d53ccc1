//! A fixed amount of one kind of work for the simulator, to run under `time`.

use std::hint::black_box;
use std::process::ExitCode;
use std::rc::Rc;

use gpu_sim::{Launch, Simulator, calls};

const BLOCK: u32 = 256;
/// Accesses or barriers for each thread.
const REPEATS: u64 = 64;

fn main() -> ExitCode {
    let mut simulator = Simulator::default();
    let work = std::env::args().nth(1).unwrap_or_default();
    let (blocks, each, body): (u32, u64, Rc<dyn Fn()>) = match work.as_str() {
        "threads" => (1 << 16, 1, Rc::new(|| _ = black_box(calls::thread_idx()))),
        "barriers" => (1 << 10, REPEATS, Rc::new(|| (0..REPEATS).for_each(|_| _ = calls::barrier(false)))),
        "accesses" | "profiled" => (1 << 10, REPEATS, increments(&mut simulator, 1 << 10)),
        _ => {
            eprintln!("usage: speed threads|barriers|accesses|profiled");
            return ExitCode::from(2);
        }
    };
    if work == "profiled" {
        simulator.start_profile();
    }
    let launch = Launch { kernel: "speed", grid: [blocks, 1, 1], block: [BLOCK, 1, 1], ..Launch::default() };
    simulator.launch(launch, body).expect("the kernel has no fault");
    println!("{} {work}", u64::from(blocks * BLOCK) * each);
    ExitCode::SUCCESS
}

/// A kernel that adds 1 to each word of a new buffer, with coalesced loads and stores.
fn increments(simulator: &mut Simulator, blocks: u32) -> Rc<dyn Fn()> {
    let tile = u64::from(BLOCK) * REPEATS / 2;
    let bytes = 4 * tile as usize * blocks as usize;
    let buffer = simulator.allocate(bytes).expect("the host has room for the buffer");
    simulator.write(buffer, bytes).fill(0);
    Rc::new(move || {
        let start = u64::from(calls::block_idx()[0]) * tile;
        for index in (start + u64::from(calls::thread_idx()[0])..start + tile).step_by(BLOCK as usize) {
            let mut word = [0; 4];
            calls::load(buffer + 4 * index, &mut word, 4);
            calls::store(buffer + 4 * index, &(u32::from_le_bytes(word) + 1).to_le_bytes(), 4);
        }
    })
}
