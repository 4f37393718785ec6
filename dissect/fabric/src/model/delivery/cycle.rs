//! Finds a cycle in a graph.

use std::hash::Hash;

use foldhash::HashMap;

/// A cycle of a directed graph, by a depth-first search that keeps its own stack.
pub fn find_cycle<N: Copy + Eq + Hash, I: Iterator<Item = N>>(
    starts: impl Iterator<Item = N>,
    successors: impl Fn(N) -> I,
) -> Option<Vec<N>> {
    // Each node's place on the stack, or `None` once it is known to lead to no cycle.
    let mut places = HashMap::default();
    for start in starts {
        if places.contains_key(&start) {
            continue;
        }
        places.insert(start, Some(0));
        let mut stack = vec![(start, successors(start))];
        while let Some((node, rest)) = stack.last_mut() {
            let Some(next) = rest.next() else {
                places.insert(*node, None);
                stack.pop();
                continue;
            };
            match places.get(&next) {
                Some(&Some(place)) => return Some(stack.drain(place..).map(|it| it.0).collect()),
                Some(None) => {}
                None => {
                    places.insert(next, Some(stack.len()));
                    stack.push((next, successors(next)));
                }
            }
        }
    }
    None
}
