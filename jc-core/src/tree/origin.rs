//! Which object a node is, whether or not it has a node yet, and wherever the game has moved it.
//!
//! A part that a definition gives is known by the node that was made, and the path to it in that node's definition.
//! So a weak reference in a file that is read late finds the same object as one read early, and a host's handle finds
//! its object after a rollback to before the node existed.

use super::{Flags, Loc, NodeId, Tree};
use crate::defs::{DefFlags, PlaceId};
use crate::{DefId, Result, Step, Tag, Val};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub made: NodeId,
    /// The path from there, spelled as a place that begins at the root.
    pub path: PlaceId,
}

impl Tree {
    /// What a slot holds, worked out if it was pending.
    #[inline]
    pub(super) fn settled(&mut self, loc: Loc) -> Val {
        let val = self.raw(loc);
        if val.tag() == Tag::PENDING { self.settle(loc) } else { val }
    }

    fn settle(&mut self, loc: Loc) -> Val {
        // A list is settled whole before it shifts, so a pending slot is named as it is in the definition.
        let def = self[loc.node].def;
        let slot = self.defs.slot(&self.defs.store[def], self.step_at(loc)).expect("a pending slot is a definition's");
        let val = self.defs.member_or_fault(def, slot);
        if self.has_slots(loc.node) {
            self.set_raw(loc, val);
        }
        val
    }

    /// The object or list that a slot owns, given a node if it had none.
    #[inline]
    pub(super) fn child(&mut self, loc: Loc) -> Result<Option<NodeId>> {
        let val = self.settled(loc);
        match val.tag() {
            Tag::CHILD => Ok(Some(val.as_node())),
            Tag::LAZY => self.make_child(loc, val.as_def()).map(Some),
            _ => Ok(None),
        }
    }

    pub(super) fn make_child(&mut self, loc: Loc, def: DefId) -> Result<NodeId> {
        self.reserve(size_of::<super::Node>())?;
        self.own(loc.node)?;
        let inherited = Flags::STATIC.or(Flags::STARTED).or(Flags::STOPPING).or(Flags::CLOSED).or(Flags::REMOVED);
        let mut flags = self[loc.node].flags.only(inherited.or(Flags::MUTED)).or(self.state_flag(loc, def));
        if self.defs.store[def].flags.has(DefFlags::PREFAB) {
            flags.clear(Flags::STARTED);
            flags.set(Flags::PREFAB);
        }
        self.late_parts += u64::from(flags.has(Flags::STOPPING));
        let child = self.add_child(def, flags, loc.node.index);
        self.set_raw(loc, Val::object(child).retagged(Tag::CHILD));
        Ok(child)
    }

    pub(crate) fn origin(&mut self, node: NodeId) -> Origin {
        if self[node].flags.has(Flags::MOVED) {
            return self.state.origins[&node.index];
        }
        match self.loc_of(node).filter(|_| !self[node].flags.has(Flags::MADE)) {
            None => Origin { made: node, path: PlaceId::ROOT },
            Some(loc) => {
                let step = self.step_at(loc).into();
                let parent = self.origin(loc.node);
                Origin { made: parent.made, path: self.defs.place(parent.path, step) }
            }
        }
    }

    /// The definition of `node`, such that it says where in the files it is. All that was made or moved has such a one.
    #[inline]
    pub(super) fn placed_def(&mut self, node: NodeId) -> DefId {
        if self.defs.place_of(self[node].def).is_none() {
            self.find_place(node);
        }
        self[node].def
    }

    /// It stays as it is for a list or an object that began empty, and is in no file.
    #[inline(never)]
    fn find_place(&mut self, node: NodeId) {
        let Some(loc) = self.loc_of(node).filter(|_| !self[node].flags.has(Flags::MADE.or(Flags::MOVED))) else {
            return;
        };
        let holder = self.placed_def(loc.node);
        if let Some(around) = self.defs.place_of(holder) {
            let place = self.defs.place(around, self.step_at(loc).into());
            self[node].def = self.defs.placed(self[node].def, place);
        }
    }

    /// Records which object `node` is, before it leaves the slot that says so.
    #[inline]
    pub(super) fn note_move(&mut self, node: NodeId) {
        if self[node].flags.has(Flags::MADE.or(Flags::MOVED)) {
            return;
        }
        self.placed_def(node);
        let origin = self.origin(node);
        self.record_move(node, origin);
    }

    pub(super) fn record_move(&mut self, node: NodeId, origin: Origin) {
        self.state.moved.insert(origin, node);
        self.state.origins.insert(node.index, origin);
        self[node].flags.set(Flags::MOVED);
        // A file that has not been read yet may hold a strong reference to it. The files bound how many there are.
        if self[node].flags.has(Flags::STATIC) {
            self.hold(node);
        }
    }

    /// The node of `origin`, removed or not, if the world has that object.
    pub(crate) fn locate(&mut self, origin: Origin) -> Result<Option<NodeId>> {
        let place = &self.defs.places[origin.path];
        let Some(path) = place.parent else { return Ok(self.exists(origin.made).then_some(origin.made)) };
        if let Some(moved) = self.state.moved.get(&origin) {
            return Ok(Some(*moved));
        }
        let step = self.defs.step_to(origin.path);
        let parent = self.locate(Origin { path, ..origin })?.filter(|parent| !self[*parent].flags.has(Flags::SHIFTED));
        match parent.and_then(|parent| self.own_slot(parent, step)).filter(|loc| !self.raw(*loc).is_written()) {
            Some(loc) => self.child(loc),
            None => Ok(None),
        }
    }

    /// False only if [`Tree::locate`] would find nothing. It makes no nodes.
    pub(crate) fn may_have(&self, origin: Origin) -> bool {
        let is_moved = |path| self.state.moved.contains_key(&Origin { path, ..origin });
        self.exists(origin.made) || self.defs.places.outwards(origin.path).any(is_moved)
    }

    /// False only if the world lacks the object, or has removed it. It makes no nodes.
    pub(crate) fn may_be_alive(&self, origin: Origin) -> bool {
        let moved = |path| self.state.moved.get(&Origin { path, ..origin }).copied();
        self.is_alive(self.defs.places.outwards(origin.path).find_map(moved).unwrap_or(origin.made))
    }

    /// Whether `node` lacks a member whose name no file has, and which so may be one of endlessly many.
    pub(crate) fn has_lost(&self, node: NodeId, step: Step) -> bool {
        !self.def_flags(node).has(DefFlags::LIST.or(DefFlags::FOLDER).or(DefFlags::HAS_BASES))
            && self.own_slot(node, step).is_none()
            && self.defs.name(step.key).is_none()
    }

    /// The node of the object or list that the files put at `place`, removed or not.
    pub(super) fn original(&mut self, place: PlaceId) -> Result<NodeId> {
        if let Some(node) = self.place_nodes.get(&place).filter(|node| self.exists(**node)) {
            return Ok(*node);
        }
        let path = self.defs.by_indices(place)?;
        let node = self.locate(Origin { made: NodeId::ROOT, path })?.ok_or_else(|| self.defs.no_place(place))?;
        self.place_nodes.insert(place, node);
        Ok(node)
    }
}
