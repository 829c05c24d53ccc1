//! Probes of the scan, the heap, launches from a kernel, and printing.

use gpu_std::heap::{self, Allocation};
use gpu_std::nested::{self, Refusal};
use gpu_std::{Grid, Quad, Shape, Slice, SliceMut, Xy, block, kernel, println, shared, thread};

/// Threads in a block of [`probe_child`].
pub const CHILD_BLOCK: u32 = 32;
/// What [`probe_parent`] reports for a full heap. A refused launch has its own code.
pub const HEAP_FULL: u32 = u32::MAX;

/// The dynamic shared memory that a block of [`probe_scan`] or [`probe_parent`] needs.
pub const fn shared_bytes(threads: usize) -> usize {
    2 * threads * size_of::<u32>() + size_of::<Allocation<u32>>()
}

/// Writes each thread's exclusive sum and its block's total.
#[kernel]
pub fn probe_scan(values: Slice<u32>, sums: SliceMut<[u32; 2]>) {
    let (i, mut memory) = (thread::block_idx_x() as usize * block::size() + block::rank(), shared::dynamic());
    let scratch = [memory.take(block::size()), memory.take(block::size())];
    sums.store(i, block::exclusive_sum(values.load(i), scratch).into());
}

/// Packs each block's odd values on the heap, lets a child grid triple them, and leaves adding them up to a tail launch.
#[kernel]
pub fn probe_parent(values: Slice<u32>, lists: SliceMut<Allocation<u32>>, sums: SliceMut<u32>, status: SliceMut<u32>) {
    let (value, mut memory) = (values.load(thread::index_1d()), shared::dynamic());
    let (scratch, shared_list) = ([memory.take(block::size()), memory.take(block::size())], memory.take(1));
    if thread::index_1d() == 0 {
        let shape = Shape::new([thread::grid_dim_x()], [1]);
        // SAFETY: by then each block has stored its list, and its child has ended.
        report(nested::tail_launch(shape, unsafe { probe_tail(lists, sums) }), status);
    }
    let (slot, count) = block::exclusive_sum(value % 2, scratch);
    if block::rank() == 0 {
        let list = heap::malloc::<u32>(count as usize);
        if list.is_none() {
            status.atomic_max(0, HEAP_FULL);
        }
        shared_list.store(0, list.unwrap_or(Allocation::EMPTY));
        lists.store(thread::block_idx_x() as usize, shared_list.load(0));
    }
    // The others need the first thread's allocation.
    thread::sync_threads();
    // SAFETY: it is empty or fresh, and only the tail launch frees it.
    let list = unsafe { shared_list.load(0).view() };
    if value % 2 == 1 && !list.is_empty() {
        list.store(slot as usize, value);
    }
    // The child must see the whole list.
    thread::sync_threads();
    if block::rank() == 0 && !list.is_empty() {
        report(nested::launch(Shape::cover([list.len()], [CHILD_BLOCK]), probe_child(list, 3)), status);
    }
}

/// Multiplies each value by `factor`.
#[kernel(max_threads = CHILD_BLOCK)]
pub fn probe_child(values: SliceMut<u32>, factor: u32) {
    let i = thread::index_1d();
    if i < values.len() {
        values.store(i, factor * values.load(i));
    }
}

/// Adds up and frees one list in each block of one thread.
///
/// # Safety
/// The lists must be empty or live, and nothing else may use them.
#[kernel]
pub unsafe fn probe_tail(lists: Slice<Allocation<u32>>, sums: SliceMut<u32>) {
    let (i, list) = (thread::index_1d(), lists.load(thread::index_1d()));
    // SAFETY: the caller's promise, and no other thread takes this list.
    unsafe {
        sums.store(i, (0..list.len()).map(|index| list.view().load(index)).sum());
        list.free();
    }
}

/// Hands a child arguments of every alignment, and dynamic shared memory.
#[kernel]
pub fn probe_arguments(grid: Grid<u32>, output: SliceMut<f64>, status: SliceMut<u32>) {
    let child = probe_echo::<f64>(1, Quad([2.0, 3.0, 4.0, 5.0]), [6, 7, 8], grid, 10, 11.0, output);
    report(nested::launch(Shape::new([1], [1]).with_shared_bytes(size_of::<f64>()), child), status);
}

/// Writes its arguments, the last by way of dynamic shared memory.
#[kernel(instances(<f32>, <f64>))]
pub fn probe_echo<T: gpu_std::Real>(
    a: u8,
    b: Quad<f32>,
    c: [u8; 3],
    d: Grid<u32>,
    e: u16,
    f: T,
    output: SliceMut<f64>,
) {
    let tile = shared::dynamic().take::<T>(1);
    tile.store(0, f);
    let ([b0, b1, b2, b3], [c0, c1, c2]) = (b.0.map(f64::from), c.map(f64::from));
    let all = [a.into(), b0, b1, b2, b3, c0, c1, c2, d.load(Xy::new(1, 1)).into(), e.into(), tile.load(0).into()];
    output.cast().store(0, all);
}

/// Appends `3 × depth` to `log`, whose first element counts its entries, and has a child and a tail launch append the
/// next two numbers. Between those two it launches itself, `depth` times over.
#[kernel]
pub fn probe_order(depth: u32, log: SliceMut<u32>, status: SliceMut<u32>) {
    let one = Shape::new([1], [1]);
    append(log, 3 * depth);
    report(nested::tail_launch(one, probe_append(log, 3 * depth + 2)), status);
    report(nested::launch(one, probe_append(log, 3 * depth + 1)), status);
    if depth > 0 {
        report(nested::launch(one, probe_order(depth - 1, log, status)), status);
    }
}

/// Appends `value` to `log`.
#[kernel]
pub fn probe_append(log: SliceMut<u32>, value: u32) {
    append(log, value);
}

/// Allocates `len` elements, and leaves them for a later launch. It leaves none if the heap has no room.
#[kernel]
pub fn probe_malloc(len: u64, lists: SliceMut<Allocation<u32>>) {
    let list = heap::malloc(len as usize).unwrap_or(Allocation::EMPTY);
    // SAFETY: it is empty or fresh.
    (0..list.len()).for_each(|index| unsafe { list.view() }.store(index, index as u32));
    lists.store(0, list);
}

/// Prints a value of each kind.
#[kernel]
pub fn probe_print(x: f32) {
    let i = thread::index_1d();
    println!("thread {i}: {} {:8.2} {} {:4} {} 100% {{}}", x, f64::from(x), -7i8, u64::MAX, i == 0);
    println!("done");
}

#[inline(always)]
fn append(log: SliceMut<u32>, value: u32) {
    log.store(0, log.load(0) + 1);
    log.store(log.load(0) as usize, value);
}

#[inline(always)]
fn report(outcome: Result<(), Refusal>, status: SliceMut<u32>) {
    if let Err(refusal) = outcome {
        status.atomic_max(0, refusal.code());
    }
}
