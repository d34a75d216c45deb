//! Reading one member of many objects.

use super::{Flags, Node, NodeId, Tree};
use crate::{Key, Val};

const UNUSUAL: Flags = Flags::LIST.or(Flags::LARGE).or(Flags::REMOVED);

impl Tree {
    /// Gives `take` the index of each of `nodes`, from `first` on, and its member `key` as the slot holds it. It stops
    /// at one that is not a living object with that member in a row, or that `take` declines, and returns its index.
    #[inline(always)]
    pub fn gather(&self, nodes: &[NodeId], first: usize, key: Key, mut take: impl FnMut(usize, Val) -> bool) -> usize {
        let (all, mut next) = (&self.state.nodes[..], first);
        while let Some(model) = nodes.get(next).and_then(|id| all.get(id.index())) {
            let slot = if model.flags.has(UNUSUAL) { None } else { self.defs.store.shapes.find(model.shape, key) };
            let vals = if model.flags.has(Flags::OWN_ROW) { &self.state.rows.slots } else { &self.defs.store.vals };
            let Some(column) = slot.and_then(|slot| vals.get(slot as usize..)) else { break };
            match gather_alike(all, column, model, nodes, next, &mut take) {
                end if end == next => break,
                end => next = end,
            }
        }
        next
    }
}

/// The same for a run of objects that are laid out as `model` is. As a function of its own, it has all the registers.
#[inline(never)]
fn gather_alike(
    all: &[Node],
    column: &[Val],
    model: &Node,
    nodes: &[NodeId],
    mut next: usize,
    take: &mut impl FnMut(usize, Val) -> bool,
) -> usize {
    let (shape, layout) = (model.shape, model.flags.only(Flags::OWN_ROW));
    while let Some(id) = nodes.get(next)
        && let Some(node) = all.get(id.index())
        && node.generation == id.generation
        && node.shape == shape
        && node.flags.only(UNUSUAL.or(Flags::OWN_ROW)) == layout
        && let Some(val) = column.get(node.row as usize)
        && take(next, *val)
    {
        next += 1;
    }
    next
}
