//! The usual spawn: a copy of something unwritten, at the end of a list that has had one before.

use super::table::MEMBER_BYTES;
use super::{Flags, Node, NodeId, Tree};
use crate::defs::DefFlags;
use crate::{Tag, Val};

impl Tree {
    /// Does what [`Tree::copy`], [`World::add`](crate::World::add) and [`Tree::start_if_idle`] would, if none of them
    /// has anything to refuse, to bind or to note. Returns the copy, and whether it has been started.
    #[inline(always)]
    pub fn spawn_plainly(&mut self, source: NodeId, list: NodeId) -> Option<(NodeId, bool)> {
        const BYTES: usize = size_of::<Node>() + MEMBER_BYTES;
        let (original, holder) = (self.state.nodes.get(source.index())?, self.state.nodes.get(list.index())?);
        let (id, len) = (original.def, holder.shape);
        let def = &self.defs.store[id];
        let is_plain = !original.flags.has(Flags::DIRTY)
            && def.flags.only(DefFlags::SURVEYED.or(DefFlags::BINDS)) == DefFlags::SURVEYED
            && def.size <= self.defs.limits.expansion
            && def.has_place();
        let ready = Flags::LIST.or(Flags::DIRTY).or(Flags::RESHAPED);
        let is_ready = holder.flags.only(ready.or(Flags::WATCHED).or(Flags::MUTED).or(Flags::STOPPING)) == ready
            && holder.flags.has(Flags::OWN_ROW.or(Flags::LARGE))
            && holder.flags.height() > 0;
        if !is_plain || !is_ready || self.allowance < BYTES || !self.has_room_under(holder) {
            return None;
        }
        self.allowance -= BYTES;
        let is_idle = !def.flags.has(DefFlags::LIVELY);
        let copy = self.add_child(id, if is_idle { Flags::MADE.or(Flags::STARTED) } else { Flags::MADE }, list.index);
        self.enrol(copy);
        self.insert_slot(list, len, Val::object(copy).retagged(Tag::CHILD).written());
        Some((copy, is_idle))
    }

    /// Whether one more level is within the limit on nesting.
    #[inline(always)]
    fn has_room_under(&self, holder: &Node) -> bool {
        let outwards = std::iter::successors(Some(holder), |node| self.state.nodes.get(node.parent as usize));
        // `ROOT` and `DOCS` are no levels of the game's own.
        outwards.count() <= self.defs.limits.nesting as usize + 1
    }
}
