//! Builds a bounding volume hierarchy by the binned surface area heuristic (SAH), on all threads.
//!
//! A ray that passes through a box meets a smaller one inside it with a chance in proportion to its surface area. So
//! each box is split where `area × shapes`, summed over the two halves, is least. Only the planes between a few bins
//! along each axis are tried.

use gpu_kernels::raytrace::bvh::MAX_DEPTH;
use rayon::prelude::*;

use super::Vec3;

const BINS: usize = 16;
/// The most shapes in a leaf. A link has room for 14.
const LEAF_SHAPES: usize = 8;
/// Fewer shapes than this are not worth another thread.
const MIN_SHAPES_PER_THREAD: usize = 1 << 13;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    const EMPTY: Self =
        Self { low: Vec3::new(f32::MAX, f32::MAX, f32::MAX), high: Vec3::new(f32::MIN, f32::MIN, f32::MIN) };

    #[inline(always)]
    pub fn point(point: Vec3) -> Self {
        Self { low: point, high: point }
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        // No coordinate is NaN, so these can be single instructions, which `f32::min` is not.
        let (min, max) = (|a: f32, b: f32| if a < b { a } else { b }, |a: f32, b: f32| if a > b { a } else { b });
        let (Self { low, high }, Self { low: from, high: to }) = (self, other);
        Self {
            low: Vec3::new(min(low.x, from.x), min(low.y, from.y), min(low.z, from.z)),
            high: Vec3::new(max(high.x, to.x), max(high.y, to.y), max(high.z, to.z)),
        }
    }

    #[inline(always)]
    pub fn center(self) -> Vec3 {
        (self.low + self.high) * 0.5
    }

    /// Half the surface area.
    #[inline(always)]
    pub fn area(self) -> f32 {
        let Vec3 { x, y, z } = self.high - self.low;
        x * y + y * z + z * x
    }
}

/// A shape's box, and the numbers by which the caller knows the shape.
#[derive(Clone, Copy)]
pub struct Item {
    pub bounds: Bounds,
    pub id: [u32; 2],
}

/// A tree over some items. Its leaves hold them in their order, from left to right.
pub struct Branch {
    pub bounds: Bounds,
    pub items: usize,
    /// The most nodes on the way to a leaf.
    pub depth: u8,
    /// The expected work for a ray that enters it, in tests of a shape.
    pub cost: f32,
    pub children: Option<Box<[Branch; 2]>>,
}

/// Sorts `items` into a tree. Visiting a node costs as much as testing `node_cost` shapes.
pub fn build(items: &mut [Item], node_cost: f32) -> Branch {
    grow(items, node_cost, MAX_DEPTH as u32)
}

fn grow(items: &mut [Item], node_cost: f32, levels: u32) -> Branch {
    let (mut bounds, mut centers, count) = (Bounds::EMPTY, Bounds::EMPTY, items.len());
    for item in &*items {
        (bounds, centers) = (bounds.join(item.bounds), centers.join(Bounds::point(item.bounds.center())));
    }
    // A lopsided split must leave enough levels for halving to finish the tree.
    let may_choose = count > 1 && levels > count.next_power_of_two().ilog2();
    let best = may_choose.then(|| best_split(items, Binning::new(centers, count))).flatten();
    let pays = best.is_some_and(|split| split.cost < (count as f32 - node_cost) * bounds.area());
    let middle = match best {
        _ if count <= LEAF_SHAPES && !pays => {
            return Branch { bounds, items: count, depth: 0, cost: count as f32, children: None };
        }
        Some(split) => partition(items, |item| split.binning.bins(item)[split.axis] < split.bin),
        None => halve(items, centers),
    };

    let (left, right) = items.split_at_mut(middle);
    let half = |items: &mut [Item]| grow(items, node_cost, levels - 1);
    let (left, right) = if count > MIN_SHAPES_PER_THREAD {
        rayon::join(|| half(left), || half(right))
    } else {
        (half(left), half(right))
    };
    let share = |child: &Branch| child.cost * (child.bounds.area() / bounds.area()).min(1.0);
    let cost = node_cost + share(&left) + share(&right);
    Branch {
        bounds,
        items: count,
        depth: 1 + left.depth.max(right.depth),
        cost,
        children: Some(Box::new([left, right])),
    }
}

/// Which bin along each axis an item's centre falls in.
#[derive(Clone, Copy)]
struct Binning {
    low: Vec3,
    scale: Vec3,
    bins: usize,
}

impl Binning {
    fn new(centers: Bounds, items: usize) -> Self {
        let (bins, sides) = (BINS.min(2 * items), centers.high - centers.low);
        let scale = |side: f32| if side > 0.0 { bins as f32 / side } else { 0.0 };
        Self { low: centers.low, scale: Vec3::new(scale(sides.x), scale(sides.y), scale(sides.z)), bins }
    }

    #[inline(always)]
    fn bins(&self, item: &Item) -> [usize; 3] {
        let Vec3 { x, y, z } = (item.bounds.center() - self.low) * self.scale;
        let bin = |place: f32| (place as u32 as usize).min(self.bins - 1);
        [bin(x), bin(y), bin(z)]
    }
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Bounds,
    items: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, items: 0 };

    #[inline(always)]
    fn add(&mut self, other: Self) {
        *self = Self { bounds: self.bounds.join(other.bounds), items: self.items + other.items };
    }

    #[inline(always)]
    fn cost(self) -> f32 {
        self.bounds.area() * self.items as f32
    }
}

/// The items below `bin` along `axis` go left.
#[derive(Clone, Copy)]
struct Split {
    binning: Binning,
    axis: usize,
    bin: usize,
    cost: f32,
}

/// The cheapest split with items on both sides. There is none if all their centres coincide.
fn best_split(items: &[Item], binning: Binning) -> Option<Split> {
    let fill = |items: &[Item]| {
        let mut axes = [[Bin::EMPTY; BINS]; 3];
        for item in items {
            let ([x, y, z], one) = (binning.bins(item), Bin { bounds: item.bounds, items: 1 });
            axes[0][x].add(one);
            axes[1][y].add(one);
            axes[2][z].add(one);
        }
        axes
    };
    let merge = |mut all: [[Bin; BINS]; 3], part: [[Bin; BINS]; 3]| {
        all.as_flattened_mut().iter_mut().zip(part.as_flattened()).for_each(|(bin, &more)| bin.add(more));
        all
    };
    let axes = match items.len() > MIN_SHAPES_PER_THREAD {
        true => items.par_chunks(MIN_SHAPES_PER_THREAD).map(fill).reduce_with(merge)?,
        false => fill(items),
    };

    let mut best: Option<Split> = None;
    for (axis, bins) in axes.iter().enumerate() {
        let (mut left, mut right, mut right_costs) = (Bin::EMPTY, Bin::EMPTY, [0.0; BINS]);
        for bin in (1..binning.bins).rev() {
            right.add(bins[bin]);
            right_costs[bin] = right.cost();
        }
        for bin in 1..binning.bins {
            left.add(bins[bin - 1]);
            let cost = left.cost() + right_costs[bin];
            if (1..items.len()).contains(&(left.items as usize)) && best.is_none_or(|best| cost < best.cost) {
                best = Some(Split { binning, axis, bin, cost });
            }
        }
    }
    best
}

/// Moves the items that go left to the front, and says how many they are.
fn partition(items: &mut [Item], goes_left: impl Fn(&Item) -> bool) -> usize {
    let mut middle = 0;
    for next in 0..items.len() {
        if goes_left(&items[next]) {
            items.swap(middle, next);
            middle += 1;
        }
    }
    middle
}

/// The same for the lower half of the items, along the longest side of `centers`.
fn halve(items: &mut [Item], centers: Bounds) -> usize {
    let sides = centers.high - centers.low;
    let axis = <[f32; 3]>::from(sides).iter().position(|&side| side == sides.largest()).unwrap_or(0);
    let place = |item: &Item| <[f32; 3]>::from(item.bounds.center())[axis];
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
    middle
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth(branch: &Branch) -> u32 {
        assert!(branch.children.is_some() || (1..=LEAF_SHAPES).contains(&branch.items));
        branch.children.iter().flat_map(|pair| pair.iter()).map(|child| 1 + depth(child)).max().unwrap_or(0)
    }

    fn cubes(corners: impl Iterator<Item = (f32, f32)>) -> Vec<Item> {
        let cube = |(x, side)| Bounds { low: Vec3::new(x, 0.0, 0.0), high: Vec3::new(x + side, side, side) };
        corners.map(|corner| Item { bounds: cube(corner), id: [0; 2] }).collect()
    }

    #[test]
    fn shapes_that_coincide_are_halved() {
        assert_eq!(depth(&build(&mut cubes((0..1024).map(|_| (1.0, 1.0))), 1.0)), 7);
    }

    #[test]
    fn a_tree_that_wants_to_be_a_chain_keeps_to_its_levels() {
        let mut items = cubes((-50..38).map(|power| (2f32.powi(power), 2f32.powi(power))));
        assert!(depth(&build(&mut items, 1.0)) > 12);
        assert!(depth(&grow(&mut items, 1.0, 8)) <= 8);
    }
}
