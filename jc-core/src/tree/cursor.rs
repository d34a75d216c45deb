//! Where an `each` loop has got to. It visits what was there at the start and still is, however the list changes.
//!
//! A cursor is a pack: the object or list, then the range of what is left to visit. For a list, that is a range of its
//! indices, so a loop costs nothing to begin. For an object, and for a list whose rest is no longer one run, it is a
//! range of the names or indices that follow in the pack, where null stands for one that is gone.

use super::{Flags, Intent, Loc, NodeId, PackId, Tree};
use crate::{Result, Step, Tag, Val};

const NEXT: usize = 1;
const END: usize = 2;
const LISTED: usize = 3;

/// How a list has changed.
#[derive(Clone, Copy)]
pub(super) enum Change<'a> {
    Inserted(i64),
    Removed(i64),
    /// For each old index, the new one.
    Reordered(&'a [u32]),
}

impl Tree {
    /// A cursor at the start of `node`, for a method of `owner`.
    pub fn begin_each(&mut self, owner: NodeId, node: NodeId) -> Result<PackId> {
        let cursor = self.new_pack(owner, &[Val::object(node), Val::int(0), Val::int(self.len(node).into())])?;
        if self[node].flags.has(Flags::LIST) {
            self.begin_following(cursor);
        } else {
            for pos in self.positions(node) {
                self.push_in_pack(cursor, self.name_at(Loc { node, pos }))?;
            }
        }
        Ok(cursor)
    }

    /// A cursor for a loop that has got as far as the item `next` of a list without one.
    pub fn take_up_each(&mut self, owner: NodeId, list: NodeId, next: i64) -> Result<PackId> {
        self.begin_each(owner, list).inspect(|cursor| self.set_in_pack(*cursor, NEXT, Val::int(next)))
    }

    /// The object or list of a cursor, and the range that is left. One that was loaded may have lost its object, or
    /// have a range that is too long for it now.
    fn rest(&self, cursor: PackId) -> Option<(NodeId, i64, i64)> {
        let (&[node, next, end], listed) = self.pack(cursor).split_first_chunk()?;
        let node = node.to_node()?;
        let len = if listed.is_empty() { self.len(node).into() } else { listed.len() as i64 };
        Some((node, next.as_int().clamp(0, len), end.as_int().clamp(0, len)))
    }

    /// Has a cursor told of the changes to its list.
    pub(super) fn begin_following(&mut self, cursor: PackId) {
        if let Some((list, ..)) = self.rest(cursor).filter(|(list, ..)| self[*list].flags.has(Flags::LIST)) {
            self.state.packs[cursor.0].follows = Some(list.index);
            self.state.cursors.entry(list.index).or_default().push(cursor);
        }
    }

    /// The next value, or `None` at the end.
    pub fn next_in_each(&mut self, cursor: PackId) -> Result<Option<Val>> {
        loop {
            let Some((node, next, _)) = self.rest(cursor).filter(|(_, next, end)| next < end) else { return Ok(None) };
            let pack = self.pack(cursor);
            let step = match if pack.len() > LISTED { pack[LISTED + next as usize] } else { pack[NEXT] } {
                index if index.tag() == Tag::INT => Some(Step::item(index.as_int() as u32)),
                name => self.text(name).map(Step::named),
            };
            self.set_in_pack(cursor, NEXT, Val::int(next + 1));
            if let Some(loc) = step.and_then(|step| self.own_slot(node, step)) {
                return self.value_at(loc, Intent::Use).map(|val| Some(self.detached(val)));
            }
        }
    }

    pub(super) fn stop_following(&mut self, list: u32, cursor: PackId) {
        if let Some(cursors) = self.state.cursors.get_mut(&list) {
            cursors.iter().rposition(|other| *other == cursor).map(|position| cursors.swap_remove(position));
            if cursors.is_empty() {
                self.state.cursors.remove(&list);
            }
        }
    }

    /// Tells the cursors of `list` of a change that is about to be made.
    #[inline]
    pub(super) fn tell_cursors(&mut self, list: NodeId, change: Change<'_>) -> Result<()> {
        if self.state.cursors.is_empty() {
            return Ok(());
        }
        let cursors = self.state.cursors.get(&list.index).cloned().unwrap_or_default();
        // Listing takes memory and may fail, so it is done for all before any of them moves.
        cursors.iter().try_for_each(|cursor| self.list_rest(*cursor, change))?;
        cursors.into_iter().for_each(|cursor| self.follow_change(cursor, change));
        Ok(())
    }

    /// Lists the indices that are left, if after `change` they will not be one run.
    fn list_rest(&mut self, cursor: PackId, change: Change<'_>) -> Result<()> {
        let Some((_, next, end)) = self.rest(cursor).filter(|_| self.pack(cursor).len() == LISTED) else {
            return Ok(());
        };
        let rest = next..end;
        let breaks = match change {
            Change::Inserted(index) => rest.start < index && index < rest.end,
            Change::Removed(_) => false,
            Change::Reordered(_) => !rest.is_empty(),
        };
        if breaks {
            self.reserve(rest.clone().count().saturating_mul(4 * size_of::<Val>()))?;
            self.set_in_pack(cursor, NEXT, Val::int(0));
            self.set_in_pack(cursor, END, Val::int(rest.end - rest.start));
            rest.into_iter().try_for_each(|index| self.push_in_pack(cursor, Val::int(index)))?;
        }
        Ok(())
    }

    fn follow_change(&mut self, cursor: PackId, change: Change<'_>) {
        let Some((_, next, end)) = self.rest(cursor) else { return };
        let is_run = self.pack(cursor).len() == LISTED;
        self.toil = self.toil.saturating_add(if is_run { 1 } else { (end - next).max(0) as usize });
        if is_run {
            let (next, end) = match change {
                Change::Inserted(index) if index <= next => (next + 1, end + 1),
                Change::Removed(index) => (next - i64::from(index < next), end - i64::from(index < end)),
                _ => (next, end),
            };
            self.set_in_pack(cursor, NEXT, Val::int(next));
            return self.set_in_pack(cursor, END, Val::int(end));
        }
        for position in LISTED + next as usize..LISTED + end as usize {
            let listed = self.pack(cursor)[position];
            let old = listed.as_int();
            let new = match change {
                _ if listed.tag() != Tag::INT => listed,
                Change::Inserted(index) => Val::int(old.saturating_add((index <= old).into())),
                Change::Removed(index) if index == old => Val::NULL,
                Change::Removed(index) => Val::int(old - i64::from(index < old)),
                Change::Reordered(new) => usize::try_from(old)
                    .ok()
                    .and_then(|old| new.get(old))
                    .map_or(Val::NULL, |new| Val::int((*new).into())),
            };
            self.set_in_pack(cursor, position, new);
        }
    }
}
