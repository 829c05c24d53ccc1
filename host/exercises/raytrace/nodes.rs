//! Lays a binary tree out as the nodes that the kernels read. Their format is in `gpu_kernels::raytrace::bvh`.
//!
//! A wide node is made by *collapsing*: its largest child gives way to that child's own two, until the node is full. A very
//! lopsided tree keeps some narrower nodes, so that a traversal's stack suffices.

use gpu_kernels::raytrace::bvh::{self, Format, LEAF, MAX_DEPTH, TRIANGLE_NODES, Tree};
use gpu_kernels::raytrace::records::quad;
use gpu_std::Quad;
use rayon::prelude::*;

use super::Vec3;
use super::bvh::{Bounds, Branch};
use super::pack::area_vector;
use super::wide::Wide;

/// The most children of any node.
const MAX_WIDTH: usize = TRIANGLE_NODES.width;
/// A box grows by this share of its own coordinates, so that no rounding error in the test of the box
/// hides a shape that the ray hits.
const PADDING: f32 = 8.0 * f32::EPSILON;
/// An oriented slab's test rounds more often, so it grows by this many times as much.
const SLAB_PADDING: f32 = 4.0;
/// It also grows by this share of its box's longest side, for rays that start much further out.
const SLAB_SHARE: f32 = 1.0 / 512.0;
/// It is at least this thick, since its record divides by that.
const MIN_SLAB: f32 = 1e-12;
/// More triangles than this are seldom flat, and get no slab.
const MAX_SLAB_TRIANGLES: usize = 4096;
/// About this many of a node's triangles choose its slab's direction.
const SLAB_SAMPLES: usize = 16;

/// A part of the binary tree, and the quad at which its shapes start.
#[derive(Clone, Copy)]
struct Subtree<'a> {
    branch: &'a Branch,
    first: u32,
    /// The links that a traversal may keep within it: at least the branch's depth.
    room: usize,
}

/// The nodes of one tree, depth first.
pub struct Nodes<'a> {
    /// The box around everything, and the link to it.
    pub root: Tree,
    /// Each node, with the links to its children.
    list: Vec<(Subtree<'a>, [u32; MAX_WIDTH])>,
    format: Format,
    shape_quads: u32,
    start: u32,
}

impl<'a> Nodes<'a> {
    /// Plans nodes of `format` after the quad `free`. The shapes start at `first`, and have `shape_quads` quads each.
    pub fn new(branch: &'a Branch, format: Format, (first, shape_quads): (u32, u32), free: u32) -> Self {
        // Links count whole nodes from the first quad of the scene.
        let start = free.next_multiple_of(format.quads() as u32);
        let mut nodes = Self { root: Tree::EMPTY, list: Vec::new(), format, shape_quads, start };
        if branch.items > 0 {
            nodes.root = tree(branch.bounds, nodes.add(Subtree { branch, first, room: MAX_DEPTH }));
        }
        nodes
    }

    /// The quad after the last node.
    pub fn end(&self) -> u32 {
        self.start + (self.list.len() * self.format.quads()) as u32
    }

    /// Adds the nodes of `subtree`, and gives the link to it.
    fn add(&mut self, subtree: Subtree<'a>) -> u32 {
        if subtree.branch.children.is_none() {
            return subtree.branch.items as u32 * LEAF + subtree.first;
        }
        let (index, link) = (self.list.len(), self.end() / self.format.quads() as u32);
        self.list.push((subtree, [0; MAX_WIDTH]));
        for (place, child) in self.collapse(subtree).into_iter().flatten().enumerate() {
            self.list[index].1[place] = self.add(child);
        }
        link
    }

    /// The children of the node for `subtree`, and then `None`s.
    fn collapse(&self, subtree: Subtree<'a>) -> [Option<Subtree<'a>>; MAX_WIDTH] {
        let mut children = [None; MAX_WIDTH];
        children[0] = Some(subtree);
        // Each child after the second takes one more link than the binary tree would.
        for free in 1..self.format.width.min(2 + subtree.room - usize::from(subtree.branch.depth)) {
            let candidates = children.iter().flatten().enumerate();
            let largest = candidates
                .filter_map(|(place, child)| Some((place, *child, child.branch.children.as_deref()?)))
                .max_by(|a, b| a.1.branch.bounds.area().total_cmp(&b.1.branch.bounds.area()));
            let Some((place, child, [left, right])) = largest else { break };
            let first = child.first + left.items as u32 * self.shape_quads;
            children[place] = Some(Subtree { branch: left, ..child });
            children[free] = Some(Subtree { branch: right, first, ..child });
            children.iter_mut().flatten().for_each(|child| child.room -= 1);
        }
        children
    }

    /// Writes the boxes of each node's children into the scene's `quads`.
    pub fn write_boxes(&self, quads: &mut [Quad<f32>]) {
        let nodes = quads[self.start as usize..].par_chunks_mut(self.format.quads());
        nodes.zip(&self.list).for_each(|(node, &(subtree, links))| {
            let children = self.collapse(subtree);
            let child = |at: usize| children[at].map_or(Tree::EMPTY, |child| tree(child.branch.bounds, links[at]));
            for (at, pair) in node[..self.format.box_quads()].as_chunks_mut().0.iter_mut().enumerate() {
                *pair = bvh::pair(child(2 * at), child(2 * at + 1));
            }
        });
    }

    /// Writes each node's oriented slab. The shapes must be triangles, and in `quads` already.
    pub fn write_slabs(&self, quads: &mut [Quad<f32>]) {
        let (shapes, nodes) = quads.split_at_mut(self.start as usize);
        nodes.par_chunks_mut(self.format.quads()).zip(&self.list).for_each(
            |(node, &(Subtree { branch, first, .. }, _))| {
                if branch.items <= MAX_SLAB_TRIANGLES {
                    node[self.format.box_quads()] =
                        slab(&shapes[first as usize..].as_chunks().0[..branch.items], branch.bounds);
                }
            },
        );
    }
}

fn padding(Bounds { low, high }: Bounds) -> f32 {
    PADDING * low.abs().largest().max(high.abs().largest())
}

fn tree(bounds: Bounds, link: u32) -> Tree {
    Tree { center: bounds.center(), half: (bounds.high - bounds.low) * 0.5 + Vec3::from([padding(bounds); 3]), link }
}

/// The slab that holds `triangles`, across their mean normal.
fn slab(triangles: &[[Quad<f32>; 3]], bounds: Bounds) -> Quad<f32> {
    let corner = |Quad([x, y, z, _]): Quad<f32>| Wide::from(Vec3::new(x, y, z));
    // An odd step, since triangles often come in pairs. Their corners may go round either way.
    let areas = triangles.iter().step_by((triangles.len() / SLAB_SAMPLES) | 1).map(|one| area_vector(one.map(corner)));
    let normal = areas.fold(Wide::default(), |sum, area| sum + area * sum.dot(area).signum()).unit();
    let heights = triangles.as_flattened().iter().map(|&one| normal.dot(corner(one)));
    let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), height| (low.min(height), high.max(height)));
    let growth = SLAB_PADDING * padding(bounds) + SLAB_SHARE * (bounds.high - bounds.low).largest() + MIN_SLAB;
    let scale = ((high - low) / 2.0 + f64::from(growth)).recip();
    quad((normal * scale).narrow(), (-(low + high) / 2.0 * scale) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A chain of `depth` nodes, each with a larger branch of four leaves beside the next.
    fn chain(depth: u8) -> Branch {
        let cube = |side: f32| Bounds { low: Vec3::ZERO, high: Vec3::from([side; 3]) };
        let leaf = || Branch { bounds: cube(2.0), items: 1, depth: 0, cost: 1.0, children: None };
        let join = |side, [left, right]: [Branch; 2]| Branch {
            bounds: cube(side),
            items: left.items + right.items,
            depth: 1 + left.depth.max(right.depth),
            cost: 1.0,
            children: Some(Box::new([left, right])),
        };
        let pair = || join(2.0, [leaf(), leaf()]);
        (1..=depth - 2).fold(join(1.0, [pair(), pair()]), |next, _| join(1.0, [join(2.0, [pair(), pair()]), next]))
    }

    /// The most links that a traversal keeps below `link`.
    fn kept(nodes: &Nodes, link: u32) -> usize {
        let Some(&(subtree, links)) = nodes.list.get(link as usize) else { return 0 };
        let count = nodes.collapse(subtree).iter().flatten().count();
        count - 1 + links[..count].iter().map(|&link| kept(nodes, link)).max().unwrap()
    }

    #[test]
    fn nodes_are_as_wide_as_the_stack_allows() {
        for (depth, links) in [(10, 27), (40, MAX_DEPTH), (MAX_DEPTH as u8, MAX_DEPTH)] {
            let branch = chain(depth);
            let nodes = Nodes::new(&branch, TRIANGLE_NODES, (0, 3), 0);
            assert_eq!(kept(&nodes, nodes.root.link), links, "{depth}");
        }
    }
}
