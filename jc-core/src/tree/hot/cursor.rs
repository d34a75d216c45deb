//! The steps of an `each` loop through a list.

use super::Hot;
use crate::tree::{NodeId, PackId};
use crate::{Step, Val};

impl Hot<'_> {
    /// An item of a list.
    #[inline]
    pub fn item(&self, list: NodeId, index: i64) -> Option<Val> {
        self.list_len(list)?;
        self.value(self.fixed.member(self.slots, list, Step::item(index.try_into().ok()?))?)
    }

    /// What [`Tree::next_in_each`](crate::Tree::next_in_each) gives, if what is left of the list is one run.
    pub fn next_in_each(&self, cursor: PackId) -> Option<Option<Val>> {
        let [list, counter, end] = self.slots.get(self.packs[cursor.0].slots())? else { return None };
        let (list, next) = (list.get().to_node()?, counter.get().as_int());
        if next >= end.get().as_int().min(self.list_len(list)?.into()) {
            return Some(None);
        }
        let item = self.item(list, next)?;
        counter.set(Val::int(next + 1));
        Some(Some(item))
    }
}
