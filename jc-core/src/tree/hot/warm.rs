//! Bringing into the processor's caches what methods are about to read.
//!
//! A method waits for each node and row on a path to come from memory before it can ask for the next. Done for many
//! objects at once, with no branch that depends on what is read, those waits overlap. It only guesses, and changes nothing.

use std::hint::{black_box, select_unpredictable};

use super::{Hinted, Hot};
use crate::tree::{Flags, NodeId};
use crate::{Tag, Val};

impl Hot<'_> {
    /// Whether the member `step` of `node` is, or may in others like it be, an object that lies elsewhere in memory.
    pub fn may_lead_far(&self, node: NodeId, step: &Hinted) -> bool {
        // Parts that were made along with their owner are next to it.
        let is_far = |raw: Val| raw.is_node_in_slot() && raw.as_node().index.abs_diff(node.index) > 16;
        self.under(node.into(), step).is_some_and(|raw| is_far(raw) || matches!(raw.tag(), Tag::NULL | Tag::LAZY))
    }

    /// Looks along `steps` from each of `objects`.
    #[inline]
    pub fn warm<const N: usize>(&self, mut objects: [Val; N], steps: &[Hinted]) {
        let (nodes, slots, mut seen) = (self.fixed.nodes, self.slots, 0);
        let (Some(last_node), Some(last_slot)) = (nodes.len().checked_sub(1), slots.len().checked_sub(1)) else {
            return;
        };
        for step in steps {
            for val in &mut objects {
                let node = &nodes[select_unpredictable(val.is_node_in_slot(), val.as_node().index(), 0).min(last_node)];
                let row = select_unpredictable(node.flags.has(Flags::OWN_ROW), node.row as usize, 0);
                // The members that come first are often wanted too.
                seen ^= slots[row.min(last_slot)].get().as_int();
                *val = slots[(row + step.known_slot(node.shape).unwrap_or(0) as usize).min(last_slot)].get();
            }
        }
        black_box((seen, &objects));
    }
}
