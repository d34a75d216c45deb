//! The files' own objects that are no longer where they were. A `_WAS` anywhere can take one in, with all that it holds.

use hashbrown::HashSet;

use super::Loader;
use crate::Result;
use crate::tree::{Flags, NodeId};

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
}
