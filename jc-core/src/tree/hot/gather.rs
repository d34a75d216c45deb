//! Reading one member of many objects.

use crate::tree::{Flags, Node, NodeId, Tree};
use crate::{Key, Val};

impl Tree {
    /// Gives `take` the index of each of `nodes` and its member `key`, as the slot holds it. It stops at one that is not a
    /// living object with that member in a row, or that `take` declines. Returns how many were taken.
    #[inline(always)]
    pub fn gather(&self, nodes: &[NodeId], key: Key, mut take: impl FnMut(usize, Val) -> bool) -> usize {
        let (all, own, defined) = (&self.state.nodes[..], &self.state.rows.slots[..], &self.defs.store.vals[..]);
        let (unusual, mut taken) = (Flags::LIST.or(Flags::LARGE).or(Flags::REMOVED), 0);
        let usual = |id: &NodeId| all.get(id.index()).filter(|node| node.generation == id.generation);
        // The inner loop is for a run of objects that are laid out alike.
        while let Some(first) = nodes.get(taken).and_then(usual).filter(|node| !node.flags.has(unusual)) {
            let Some(slot) = self.defs.store.shapes.find(first.shape, key) else { break };
            let (shape, layout) = (first.shape, first.flags.only(Flags::OWN_ROW));
            let vals = if layout == Flags::OWN_ROW { own } else { defined }.get(slot as usize..).unwrap_or_default();
            let is_alike = |node: &&Node| node.shape == shape && node.flags.only(unusual.or(Flags::OWN_ROW)) == layout;
            while let Some(node) = nodes.get(taken).and_then(usual).filter(is_alike) {
                if !vals.get(node.row as usize).is_some_and(|val| take(taken, *val)) {
                    return taken;
                }
                taken += 1;
            }
        }
        taken
    }
}
