//! The objects that the game has taken out of their definitions: which part each was, so that references find it.

use hashbrown::HashSet;

use super::Loader;
use super::loader::{REMOVED, corrupt};
use super::resolve::Found;
use crate::defs::DefFlags;
use crate::image::{At, Family, Member, Role, Slot, Value, flag};
use crate::tree::{Flags, Node, NodeId, Origin};
use crate::{DefId, Defs, Result, Val};

#[derive(Default)]
pub(super) struct Moved {
    /// The files' own objects whose slots the game has used for something else.
    pub displaced: Vec<(Origin, DefId)>,
    /// The files' objects that take the place of one that the game has moved or removed.
    pub vacant: HashSet<DefId>,
    /// The places at which the game has written anything but null, once that has been asked.
    refilled: Option<HashSet<u32>>,
    /// The same for those whose members it has deleted.
    deleted: Option<HashSet<u32>>,
}

impl Loader<'_> {
    /// The path to a moved object from the one that it was part of, if the files still have it there.
    pub(super) fn origin_path(&mut self, number: u32) -> Result<Option<(u32, crate::defs::PlaceId)>> {
        let object = &self.image.objects[number as usize];
        let Role::Moved { from: Some(from), steps: steps @ 1.. } = object.role else { return Ok(None) };
        let top = self.image.objects.get(from as usize).ok_or_else(|| corrupt("an origin"))?.place;
        Ok(self.way_down(top, object.place, steps)?.map(|path| (from, path)))
    }

    /// Says again which part each moved object was. One that is no longer any counts as made.
    pub(super) fn restore_origins(&mut self) -> Result<()> {
        for (number, node) in (0..).zip(self.nodes.clone()) {
            if node == NodeId::default() || !self.world.tree[node].flags.has(Flags::MOVED) {
                continue;
            }
            let origin = self.origin_path(number)?.map(|(from, path)| Origin { made: self.nodes[from as usize], path });
            let origin = if origin.is_some() { origin } else { self.vacate_heir(number)? };
            let tree = &mut self.world.tree;
            match origin.filter(|origin| origin.made != NodeId::default() && !tree.state.moved.contains_key(origin)) {
                Some(origin) => tree.record_move(node, origin),
                None => {
                    tree[node].flags.clear(Flags::MOVED.or(Flags::STATIC));
                    tree[node].flags.set(Flags::MADE);
                }
            }
        }
        // A weak reference in the files to one of these has to read null.
        for (origin, def) in std::mem::take(&mut self.moved.displaced) {
            let tree = &mut self.world.tree;
            if !tree.state.moved.contains_key(&origin) {
                tree.reserve(size_of::<Node>())?;
                let def = tree.defs.placed(def, origin.path);
                let node = tree.add_node(def, REMOVED.or(Flags::DOOMED).or(Flags::STATIC).or(Flags::MOVED));
                tree.record_move(node, origin);
            }
        }
        Ok(())
    }

    /// The object whose `_WAS` names one of the files' own that the game has moved or removed.
    pub(super) fn heir_of_moved(&mut self, number: u32) -> Result<Option<Found>> {
        let object = &self.image.objects[number as usize];
        let is_moved = matches!(object.role, Role::Moved { from: Some(0), .. });
        if !is_moved || !matches!(self.place(object.place)?.at, At::Member { .. }) {
            return Ok(None);
        }
        // A prefab that has taken the place of a single object stands for others too.
        let is_prefab = |found: &Found, defs: &Defs| defs.store[found.def].flags.has(DefFlags::PREFAB);
        let heir = self.source(object.place)?.ok().filter(|found| !found.is_part);
        let heir = heir.filter(|heir| !is_prefab(heir, &self.world.tree.defs) || object.flags & flag::PREFAB != 0);
        // What the game stored in its slot is dropped, and then the files win.
        Ok(heir.filter(|_| object.flags & flag::REMOVED == 0 || !self.is_refilled(object.place)))
    }

    /// Whether the game has written anything but null at `place`.
    fn is_refilled(&mut self, place: u32) -> bool {
        let refilled = |member: &Member| match (&member.slot, &member.value) {
            (Slot::Place(place), value) if !matches!(value, Value::Null) => Some(*place),
            _ => None,
        };
        let members = self.image.objects.iter().flat_map(|object| &object.members);
        self.moved.refilled.get_or_insert_with(|| members.filter_map(refilled).collect()).contains(&place)
    }

    /// Whether the game has deleted the member at `place`.
    fn is_deleted(&mut self, place: u32) -> bool {
        let deleted = self.image.objects.iter().flat_map(|object| &object.deleted);
        self.moved.deleted.get_or_insert_with(|| deleted.copied().collect()).contains(&place)
    }

    /// Does to the slot of that heir what the game did to the old one, so that the object is not there twice, or again.
    /// Returns which of the files' objects it then is.
    fn vacate_heir(&mut self, number: u32) -> Result<Option<Origin>> {
        let Some(heir) = self.heir_of_moved(number)? else { return Ok(None) };
        let tree = &mut self.world.tree;
        let holder = tree.defs.places[heir.place].parent.and_then(|around| tree.original(around).ok());
        let holder =
            holder.filter(|holder| tree[*holder].flags.only(Flags::STATIC.or(Flags::SHIFTED)) == Flags::STATIC);
        let loc = holder.and_then(|holder| tree.own_slot(holder, tree.defs.step_to(heir.place)));
        let is_free =
            |loc: &_| self.is_untouched(*loc) && matches!(self.family_at(*loc), Family::Object | Family::List);
        let Some(loc) = loc.filter(is_free) else { return Ok(None) };
        let known = self.moved.displaced.len();
        self.displace(loc)?;
        let is_deleted = self.is_deleted(self.image.objects[number as usize].place);
        let tree = &mut self.world.tree;
        if is_deleted && !tree[loc.node].flags.has(Flags::LIST) {
            tree.remove_slot(loc);
            tree[loc.node].flags.set(Flags::RESHAPED);
        } else {
            tree.set_raw(loc, Val::NULL.written());
        }
        Ok(self.moved.displaced.get(known).map(|(origin, _)| *origin))
    }
}
