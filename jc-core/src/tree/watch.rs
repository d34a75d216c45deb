//! Learning which objects have been written to or moved, without looking at the rest. None of it is game state.

use super::{Flags, NodeId, Tree};
use crate::{Key, Step};

/// What has happened since it was last taken. A node in it may be gone by now.
#[derive(Default)]
pub struct Stirred {
    /// The watched nodes that may have been written to. They are no longer watched.
    pub written: Vec<NodeId>,
    /// The started nodes that have got another parent, or none. They are noted only while `wants_moves`.
    pub moved: Vec<NodeId>,
    /// The objects that have lost a child, and its key. They are noted for as long.
    pub left: Vec<(NodeId, Key)>,
    /// Whether anyone will take those two.
    pub wants_moves: bool,
}

impl Tree {
    /// Has the next write to a member of `node` noted. That write takes the general way, and later ones cost nothing more.
    #[inline]
    pub fn watch(&mut self, node: NodeId) {
        self[node].flags.set(Flags::WATCHED);
    }

    #[cold]
    pub(super) fn note_write(&mut self, node: NodeId) {
        self[node].flags.clear(Flags::WATCHED);
        self.stirred.written.push(node);
    }

    #[inline(always)]
    pub(super) fn note_new_parent(&mut self, node: NodeId) {
        if self.stirred.wants_moves && self[node].flags.has(Flags::STARTED) {
            self.stirred.moved.push(node);
        }
    }

    #[inline(always)]
    pub(super) fn note_leaving(&mut self, node: NodeId) {
        if self.stirred.wants_moves {
            self.note_new_parent(node);
            self.stirred.left.extend(self.parent(node).zip(self.key_of(node)));
        }
    }

    /// The objects and lists that `node` itself holds, in order. `seen` counts all its members.
    pub fn parts(&mut self, node: NodeId, seen: &mut usize) -> Vec<NodeId> {
        *seen += self.len(node) as usize;
        self.positions(node).filter_map(|pos| self.child(super::Loc { node, pos }).ok().flatten()).collect()
    }

    /// Whether the definition of the object `node` has this member, whatever the game has done to it.
    pub fn defines(&self, node: NodeId, key: Key) -> bool {
        self.defs.slot(&self.defs.store[self[node].def], Step::member(key)).is_some()
    }
}
