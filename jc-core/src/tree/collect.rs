//! Freeing removed objects that only keep each other readable, through strong references.

use hashbrown::HashMap;

use super::{Flags, Loc, NodeId, Tree};
use crate::Tag;

/// One removed object with all that is in it.
#[derive(Default)]
struct Removed {
    /// The holds on it and on its parts, less those that come from removed objects.
    outside_holds: i64,
    /// The removed objects that it holds.
    holds: Vec<NodeId>,
}

impl Tree {
    /// Frees the removed objects that nothing in use leads to, and returns how many nodes that freed.
    pub(crate) fn collect_cycles(&mut self) -> usize {
        let is_top = |node: &NodeId| self[*node].flags.has(Flags::REMOVED) && self.parent(*node).is_none();
        let tops: Vec<NodeId> = self.all_nodes().filter(is_top).collect();

        let mut removed: HashMap<NodeId, Removed> = tops.iter().map(|top| (*top, Removed::default())).collect();
        for top in &tops {
            let holds = self.tally(*top, &mut |held| {
                if let Some(other) = removed.get_mut(&held) {
                    other.outside_holds -= 1;
                    removed.entry(*top).or_default().holds.push(held);
                }
            });
            removed.entry(*top).or_default().outside_holds += holds;
        }
        let mut in_use: Vec<NodeId> = tops.iter().copied().filter(|top| removed[top].outside_holds > 0).collect();
        while let Some(top) = in_use.pop() {
            in_use.extend(removed.remove(&top).into_iter().flat_map(|top| top.holds));
        }

        let before = self.state.free_nodes.len();
        tops.into_iter().filter(|top| removed.contains_key(top)).for_each(|top| self.free_node(top));
        self.free_garbage();
        self.state.free_nodes.len() - before
    }

    /// Whether all that holds the removed `top` is in it. Each copy of a prefab with a `-ts` is such a cycle, so these
    /// cannot wait for the host to collect them.
    pub(super) fn only_holds_itself(&mut self, top: NodeId) -> bool {
        if self[top].flags.has(Flags::STATIC) {
            return false;
        }
        let mut own = 0;
        let holds = self.tally(top, &mut |held| own += i64::from(held == top));
        if 0 < own && own < holds {
            self[top].flags.set(Flags::SELF_HELD);
        }
        own == holds
    }

    /// Counts the holds on `node` and its parts, and tells `holds` the outermost object of each that they hold.
    fn tally(&self, node: NodeId, holds: &mut impl FnMut(NodeId)) -> i64 {
        let mut count = i64::from(self[node].holds);
        for pos in self.has_slots(node).then(|| self.positions(node)).into_iter().flatten() {
            let val = self.raw(Loc { node, pos });
            if val.tag() == Tag::CHILD {
                count += self.tally(val.as_node(), holds) - i64::from(self[val.as_node()].holds > 0);
            } else if matches!(val.tag(), Tag::STRONG | Tag::STRONG_MEMBER) {
                self.outwards(val.as_node()).last().into_iter().for_each(&mut *holds);
            }
        }
        count + self.annex(node).map_or(0, |annex| self.tally(annex, holds))
    }
}
