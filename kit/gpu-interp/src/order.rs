//! Decides which lanes of a diverged warp run first, so that they meet again where a GPU's do.
//!
//! Instructions are ranked in a weak topological order (Bourdoncle, 1993): each comes after all that lead to it, and
//! a loop comes whole before whatever follows it. The lanes with the lowest rank run, and the others wait for them.

/// Loops inside more than this many others are not kept together, which bounds the work.
const DEEPEST: usize = 16;

/// An instruction's place in the order.
#[derive(Clone, Copy, Default)]
pub struct Rank {
    pub own: u32,
    /// The rank of lanes that jump back to it. For a loop's header that is after the loop's body, so that they wait for
    /// the lanes which are still in the previous iteration.
    pub repeated: u32,
}

/// The ranks of a function's instructions, given the `successors` of each. It starts at the first.
pub fn ranks(successors: &[Vec<usize>]) -> Vec<Rank> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (from, targets) in successors.iter().enumerate() {
        targets.iter().for_each(|&to| predecessors[to].push(from));
    }
    let nodes = successors.len();
    let mut order = Order {
        successors,
        predecessors,
        ranks: vec![Rank::default(); nodes],
        region: vec![0; nodes],
        regions: 0,
        next: 0,
    };
    order.rank_region(0, 0);
    order.ranks
}

struct Order<'a> {
    successors: &'a [Vec<usize>],
    predecessors: Vec<Vec<usize>>,
    ranks: Vec<Rank>,
    /// The set that each node is in for now. A search moves what it visits to a new one.
    region: Vec<usize>,
    regions: usize,
    next: u32,
}

impl Order<'_> {
    /// Ranks the region of `header`, leaving out the edges to that. Its loops are found by Kosaraju's algorithm.
    fn rank_region(&mut self, header: usize, depth: usize) {
        let nodes = self.search(header, true);
        let region = self.region[header];
        self.region[header] = usize::MAX;
        self.rank(header);
        for &node in nodes.iter().rev() {
            if self.region[node] != region {
                continue;
            }
            if depth < DEEPEST && self.search(node, false).len() > 1 {
                self.rank_region(node, depth + 1);
            } else {
                self.rank(node);
            }
        }
        self.next += 1;
        self.ranks[header].repeated = self.next;
    }

    fn rank(&mut self, node: usize) {
        self.next += 1;
        self.ranks[node] = Rank { own: self.next, repeated: self.next };
    }

    /// Moves the nodes that can be reached from `start` within its region to a new one, and lists them in postorder.
    fn search(&mut self, start: usize, forwards: bool) -> Vec<usize> {
        let edges = if forwards { self.successors } else { &self.predecessors };
        self.regions += 1;
        let old = std::mem::replace(&mut self.region[start], self.regions);
        let (mut finished, mut path) = (Vec::new(), vec![(start, edges[start].iter())]);
        while let Some((node, unvisited)) = path.last_mut() {
            if let Some(&next) = unvisited.find(|&&next| self.region[next] == old) {
                self.region[next] = self.regions;
                path.push((next, edges[next].iter()));
            } else {
                finished.push(*node);
                path.pop();
            }
        }
        finished
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_comes_before_its_exit_wherever_the_compiler_put_that() {
        // 0 → 2, the header of a loop with two ways back, which leaves to 1.
        let ranks = ranks(&[vec![2], vec![], vec![3, 1], vec![2, 4], vec![2]]);
        let order = [ranks[0].own, ranks[2].own, ranks[3].own, ranks[4].own, ranks[2].repeated, ranks[1].own];
        assert!(order.is_sorted_by(|a, b| a < b), "{order:?}");
    }
}
