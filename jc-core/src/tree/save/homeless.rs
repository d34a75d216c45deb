//! The files' own objects that are no longer where they were. A `_WAS` anywhere can take one in, with all that it holds.

use hashbrown::HashSet;

use super::Loader;
use super::resolve::Found;
use crate::image::{At, Family, Role};
use crate::tree::{Flags, NodeId, Origin};
use crate::{Result, Val};

impl Loader<'_> {
    /// This comes after all other objects are in place, so that it is known which of the files' objects are still free.
    pub(super) fn house_the_homeless(&mut self) -> Result<()> {
        let mut taken: HashSet<NodeId> = self.nodes.iter().copied().filter(|_| !self.homeless.is_empty()).collect();
        self.homeless.reverse();
        while let Some((part, why)) = self.homeless.pop() {
            let Some(home) = self.home_of(part)?.filter(|home| taken.insert(*home)) else {
                self.drop_members(part, why);
                self.homeless.extend(self.parts[part as usize].iter().rev().map(|part| (*part, why)));
                continue;
            };
            self.adopt(part, home, 0)?;
            let housed: Vec<NodeId> = self.fill_all()?.into_iter().map(|number| self.nodes[number as usize]).collect();
            taken.extend(&housed);
            self.find_fresh(housed)?;
        }
        Ok(())
    }

    fn home_of(&mut self, part: u32) -> Result<Option<NodeId>> {
        let heir = self.source(self.image.objects[part as usize].place)?.ok().filter(|found| !found.is_part);
        let (home, tree) = (heir.and_then(|heir| self.world.tree.original(heir.place).ok()), &self.world.tree);
        let own = Flags::STATIC.or(Flags::MOVED).or(Flags::MADE).or(Flags::REMOVED);
        Ok(home.filter(|home| tree[*home].flags.only(own) == Flags::STATIC))
    }

    /// The object whose `_WAS` names one of the files' own that the game has moved or removed.
    pub(super) fn heir_of_moved(&mut self, number: u32) -> Result<Option<Found>> {
        let object = &self.image.objects[number as usize];
        let is_moved = matches!(object.role, Role::Moved { from: Some(0), .. });
        match self.place(object.place)?.at {
            At::Member { .. } if is_moved => Ok(self.source(object.place)?.ok().filter(|found| !found.is_part)),
            _ => Ok(None),
        }
    }

    /// Does to the slot of that heir what the game did to the old one, so that the object is not there twice, or again.
    /// Returns which of the files' objects it then is.
    pub(super) fn vacate_heir(&mut self, number: u32) -> Result<Option<Origin>> {
        let Some(heir) = self.heir_of_moved(number)? else { return Ok(None) };
        let tree = &mut self.world.tree;
        let holder = tree.defs.places[heir.place].parent.and_then(|around| tree.original(around).ok());
        let holder =
            holder.filter(|holder| tree[*holder].flags.only(Flags::STATIC.or(Flags::SHIFTED)) == Flags::STATIC);
        let loc = holder.and_then(|holder| tree.own_slot(holder, tree.defs.step_to(heir.place)));
        let is_free =
            |loc: &_| self.is_untouched(*loc) && matches!(self.family_at(*loc), Family::Object | Family::List);
        let Some(loc) = loc.filter(is_free) else { return Ok(None) };
        let known = self.displaced.len();
        self.displace(loc)?;
        let (tree, place) = (&mut self.world.tree, self.image.objects[number as usize].place);
        if !tree[loc.node].flags.has(Flags::LIST)
            && self.image.objects.iter().any(|around| around.deleted.contains(&place))
        {
            tree.remove_slot(loc);
            tree[loc.node].flags.set(Flags::RESHAPED);
        } else {
            tree.set_raw(loc, Val::NULL.written());
        }
        Ok(self.displaced.get(known).map(|(origin, _)| *origin))
    }
}
