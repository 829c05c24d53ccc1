//! The control-flow graph of a body, its loops, and the panic paths that leave them.
//!
//! Each statement is a node. A loop is a strongly connected component, so nested loops count as one. Every pass is
//! linear and none recurses, whatever the input.

use std::collections::HashMap;

use crate::statement::symbols;
use crate::{Instruction, Module, Place, Statement, statements};

/// An outermost loop, with all that is nested in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loop {
    /// How many instructions it holds.
    pub instructions: usize,
    /// The source line of each instruction in it that can start a panic: a `trap`, a call that may reach one, or a
    /// branch out of the loop after which a `trap` is certain. A check that follows the loop is none of these.
    pub panic_paths: Vec<Option<Place>>,
}

/// For each node, the nodes that can come next.
type Graph = Vec<Vec<usize>>;
/// The functions that may trap, and whether they can also return.
type Trapping<'a> = HashMap<&'a str, bool>;

impl Module<'_> {
    /// The loops of all kernels and functions. For those of one kernel, [`extract`](Self::extract) it first.
    pub fn loops(&self) -> Vec<Loop> {
        let trapping = self.trapping();
        self.definitions().flat_map(|item| loops(&statements(item.text), &trapping)).collect()
    }

    fn trapping(&self) -> Trapping<'_> {
        // CUDA C++ calls this when an `assert` fails.
        let mut found = vec![("__assertfail", false)];
        let mut callers = HashMap::<&str, Vec<_>>::new();
        for item in self.definitions() {
            let function = (item.name, item.instructions().any(|instruction| instruction.name() == "ret"));
            for instruction in item.instructions() {
                match instruction.name() {
                    "trap" => found.push(function),
                    "call" => symbols(instruction.operands).for_each(|s| callers.entry(s).or_default().push(function)),
                    _ => {}
                }
            }
        }
        let mut trapping = Trapping::new();
        while let Some((name, returns)) = found.pop() {
            trapping.insert(name, returns);
            found.extend(callers.remove(name).unwrap_or_default());
        }
        trapping
    }
}

/// `None` if `instruction` cannot trap, or else whether it can also go on.
fn survives(instruction: &Instruction, trapping: &Trapping) -> Option<bool> {
    match instruction.name() {
        "trap" => Some(false),
        "call" => symbols(instruction.operands).find_map(|symbol| trapping.get(symbol).copied()),
        _ => None,
    }
}

/// The graph of `body`. One more node, the last, stands for returning.
fn graph(body: &[Statement], trapping: &Trapping) -> Graph {
    let mut labels = HashMap::<&str, Vec<usize>>::new();
    for (node, statement) in body.iter().enumerate() {
        if let Statement::Label(label) = statement {
            labels.entry(label).or_default().push(node);
        }
    }
    // Inline assembly repeats its labels, each in a scope of its own; a branch means the nearest.
    let nearest = |node: usize, label: &str| {
        let all = labels.get(label)?;
        let after = all.partition_point(|&at| at < node);
        all[after.saturating_sub(1)..].iter().take(2).copied().min_by_key(|at| at.abs_diff(node))
    };
    let next = |(node, statement): (usize, &Statement)| {
        let targets = |operands| symbols(operands).filter_map(|label| nearest(node, label)).collect();
        let (mut next, goes_on): (Vec<_>, _) = match *statement {
            Statement::Label(_) => (Vec::new(), true),
            Statement::Targets(labels) => (targets(labels), false),
            Statement::Instruction(instruction) => match instruction.name() {
                "bra" | "brx" => (targets(instruction.operands), instruction.guarded),
                "ret" | "exit" => (vec![body.len()], instruction.guarded),
                _ => (Vec::new(), instruction.guarded || survives(&instruction, trapping) != Some(false)),
            },
        };
        next.extend(goes_on.then(|| following(body, node)));
        next
    };
    body.iter().enumerate().map(next).chain([Vec::new()]).collect()
}

/// The node after `node`. A list of targets and its label are data, which execution steps over.
fn following(body: &[Statement], node: usize) -> usize {
    let lists =
        body[node + 1..].chunks(2).take_while(|pair| matches!(pair, [Statement::Label(_), Statement::Targets(_)]));
    node + 1 + 2 * lists.count()
}

fn loops(body: &[Statement], trapping: &Trapping) -> Vec<Loop> {
    let next = graph(body, trapping);
    let mut previous = vec![Vec::new(); next.len()];
    for (node, targets) in next.iter().enumerate() {
        targets.iter().for_each(|&target| previous[target].push(node));
    }
    let instruction = |node: usize| match body.get(node) {
        Some(Statement::Instruction(instruction)) => Some(instruction),
        _ => None,
    };
    let traps = |node: usize| instruction(node).is_some_and(|instruction| survives(instruction, trapping).is_some());
    let (mut can_return, mut can_trap) = (vec![false; next.len()], vec![false; next.len()]);
    walk(&previous, body.len(), &mut can_return);
    (0..body.len()).filter(|&node| traps(node)).for_each(|node| drop(walk(&previous, node, &mut can_trap)));

    // Kosaraju's algorithm: what reaches each node, taken in reverse postorder, and is not yet taken.
    let mut taken = vec![true; next.len()];
    let order = walk(&next, 0, &mut vec![false; next.len()]);
    order.iter().for_each(|&node| taken[node] = false);
    let components = order.iter().rev().map(|&node| walk(&previous, node, &mut taken));
    let describe = |mut nodes: Vec<usize>| {
        nodes.sort_unstable();
        let doomed = |to: &usize| can_trap[*to] && !can_return[*to] && nodes.binary_search(to).is_err();
        let panics = nodes.iter().filter(|&&node| traps(node) || next[node].iter().any(doomed));
        Loop {
            instructions: nodes.iter().filter_map(|&node| instruction(node)).count(),
            panic_paths: panics.map(|&node| instruction(node).and_then(|instruction| instruction.place)).collect(),
        }
    };
    components.filter(|nodes| nodes.len() > 1).map(describe).collect()
}

/// Marks the nodes that `start` reaches through nodes not yet `seen`, and returns them in postorder.
fn walk(graph: &Graph, start: usize, seen: &mut [bool]) -> Vec<usize> {
    let (mut order, mut path) = (Vec::new(), Vec::new());
    let mut enter = |node: usize| (!std::mem::replace(&mut seen[node], true)).then(|| (node, graph[node].iter()));
    path.extend(enter(start));
    while let Some((node, edges)) = path.last_mut() {
        match edges.next() {
            Some(&next) => path.extend(enter(next)),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The instructions and the panic paths of each loop.
    fn found(body: &str) -> Vec<(usize, usize)> {
        let text = format!(
            ".func panic() {{ trap; }}\n.func checked() {{ @%p call panic; ret; }}\n.func safe() {{ ret; }}\n\
             .entry k() {{ {body} }}"
        );
        Module::parse(&text).loops().iter().map(|found| (found.instructions, found.panic_paths.len())).collect()
    }

    #[test]
    fn a_backward_branch_is_a_loop_only_if_it_closes_a_cycle() {
        assert_eq!(found("bra B; A: ret; B: bra A;"), []);
        assert_eq!(found("A: add a; B: @%p bra B; @%p bra A; C: @%p bra C; ret;"), [(3, 0), (1, 0)]);
        assert_eq!(found("{ W: @%p bra W; } add a; { W: @%p bra W; } ret;"), [(1, 0), (1, 0)]);
    }

    #[test]
    fn every_way_from_a_loop_to_a_trap_is_found() {
        assert_eq!(found("A: @%p bra T; @%p bra A; ret; T: mov a; trap; exit;"), [(2, 1)]);
        assert_eq!(found("A: @%p bra B; trap; B: @%p bra A; ret;"), [(2, 1)]);
        assert_eq!(found("A: @%p trap; @%p bra A; ret;"), [(2, 1)]);
        assert_eq!(found("A: call.uni\nchecked,\n(); @%p bra A; ret;"), [(2, 1)]);
        assert_eq!(found("A: @%p bra T; @%p bra A; ret; T: call panic; ret;"), [(2, 1)]);
        assert_eq!(found("A: L: .branchtargets B, T; brx.idx %r, L; B: @%p bra A; ret; T: trap;"), [(2, 1)]);
    }

    #[test]
    fn checks_before_and_after_a_loop_are_not_in_it() {
        assert_eq!(found("@%p bra T; A: call safe; @%p bra A; @%p bra T; ret; T: trap;"), [(2, 0)]);
    }
}
