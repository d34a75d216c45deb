//! Disabled objects. Each node in one is marked, so that a call need not look at its listener's ancestors.

use super::{Flags, NodeId, Tree};

impl Tree {
    /// Disables `node`, or enables it again. What is in it keeps its own setting.
    /// Returns how many slots that went through, which depends on what has been looked at.
    pub fn set_enabled(&mut self, node: NodeId, enabled: bool) -> usize {
        if enabled {
            self[node].flags.clear(Flags::DISABLED)
        } else {
            self[node].flags.set(Flags::DISABLED)
        }
        self.update_muted(node)
    }

    /// Makes the marks in `node` agree with its setting and its parent.
    pub(super) fn update_muted(&mut self, node: NodeId) -> usize {
        let flags = self[node].flags;
        let muted =
            flags.has(Flags::DISABLED) || self.parent(node).is_some_and(|parent| self[parent].flags.has(Flags::MUTED));
        if muted == flags.has(Flags::MUTED) {
            return 0;
        }
        if muted {
            self[node].flags.set(Flags::MUTED)
        } else {
            self[node].flags.clear(Flags::MUTED)
        }
        let mut slots = if self.has_slots(node) { self.len(node) as usize } else { 0 };
        self.each_child(node, |tree, child| slots += tree.update_muted(child));
        slots
    }
}
