//! A node's slots, whichever layout they are in. Nothing here knows what a slot's value means.

use std::ops::Range;

use super::rope::{LEAF, Rope};
use super::table::{MEMBER_BYTES, Member, Table};
use super::{Flags, Loc, Node, NodeId, Tree};
use crate::defs::DefFlags;
use crate::{Key, Result, Step, Tag, Val};

/// The positions of a node's members in order. It borrows nothing, and allocates only for a table.
pub(crate) enum Positions {
    Dense(Range<u32>),
    Table(std::vec::IntoIter<u32>),
}

impl Iterator for Positions {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        match self {
            Self::Dense(range) => range.next(),
            Self::Table(positions) => positions.next(),
        }
    }

    fn nth(&mut self, skipped: usize) -> Option<u32> {
        match self {
            Self::Dense(range) => range.nth(skipped),
            Self::Table(positions) => positions.nth(skipped),
        }
    }
}

/// Tells a child where it is now.
#[inline]
fn place(nodes: &mut [Node], val: Val, at: u32) {
    if val.tag() == Tag::CHILD {
        nodes[val.as_node().index()].at = at;
    }
}

impl Tree {
    /// How many members or items `node` has.
    #[inline]
    pub fn len(&self, node: NodeId) -> u32 {
        match self[node] {
            Node { flags, shape, .. } if flags.has(Flags::LIST) => shape,
            Node { flags, row, .. } if flags.has(Flags::LARGE) => self.state.tables[row].len(),
            Node { shape, .. } => self.defs.store.shapes.len(shape),
        }
    }

    fn table(&self, node: NodeId) -> Option<&Table> {
        let node = &self[node];
        (node.flags.has(Flags::LARGE) && !node.flags.has(Flags::LIST)).then(|| &self.state.tables[node.row])
    }

    #[inline]
    pub(crate) fn positions(&self, node: NodeId) -> Positions {
        match self.table(node) {
            Some(table) => Positions::Table(table.positions().into_iter()),
            None => Positions::Dense(0..self.len(node)),
        }
    }

    /// The slot of `node` itself that `step` names.
    #[inline]
    pub(crate) fn own_slot(&self, node: NodeId, step: Step) -> Option<Loc> {
        let pos = match self[node] {
            Node { flags, shape, .. } if flags.has(Flags::LIST) => (step.index < shape).then_some(step.index),
            Node { flags, row, .. } if flags.has(Flags::LARGE) => self.state.tables[row].find(step.key),
            Node { shape, .. } => self.defs.store.shapes.find(shape, step.key),
        };
        pos.map(|pos| Loc { node, pos })
    }

    /// The step that names `loc` in its node.
    pub(crate) fn step_at(&self, Loc { node, pos }: Loc) -> Step {
        match self.table(node) {
            Some(table) => Step::member(table.members[pos as usize].key),
            None if self[node].flags.has(Flags::LIST) => Step::item(pos),
            None => Step::member(self.defs.store.shapes.keys(self[node].shape)[pos as usize]),
        }
    }

    /// The name of a member, or the index of an item.
    pub(crate) fn name_at(&self, loc: Loc) -> Val {
        match self.table(loc.node) {
            Some(table) => table.members[loc.pos as usize].name,
            None if self[loc.node].flags.has(Flags::LIST) => Val::int(loc.pos.into()),
            None => self.defs.store.name_val(self.step_at(loc).key).unwrap_or_default(),
        }
    }

    /// The slot that owns `child`.
    #[inline]
    pub(crate) fn loc_of(&self, child: NodeId) -> Option<Loc> {
        let (node, at) = (self.parent(child)?, self[child].at);
        if !self[node].flags.has_all(Flags::LIST.or(Flags::LARGE)) {
            return Some(Loc { node, pos: at });
        }
        let pos =
            self.state.ropes[self[node].row].index_in(at, |val| val.as_node() == child && val.tag() == Tag::CHILD);
        Some(Loc { node, pos })
    }

    /// What a slot holds, unresolved.
    #[inline]
    pub(crate) fn raw(&self, Loc { node, pos }: Loc) -> Val {
        match self[node] {
            Node { flags, row, .. } if flags.has(Flags::OWN_ROW) => self.state.rows.slots[(row + pos) as usize],
            Node { flags, row, .. } if !flags.has(Flags::LARGE) => self.defs.store.vals[(row + pos) as usize],
            Node { flags, row, .. } if flags.has(Flags::LIST) => self.state.ropes[row].get(pos),
            Node { row, .. } => self.state.tables[row].members[pos as usize].val,
        }
    }

    /// Whether `node` has slots of its own.
    #[inline]
    pub(super) fn has_slots(&self, node: NodeId) -> bool {
        self[node].flags.has(Flags::OWN_ROW.or(Flags::LARGE))
    }

    /// Gives `node` slots of its own, if it has none yet.
    #[inline(always)]
    pub(super) fn own(&mut self, node: NodeId) -> Result<()> {
        if self.has_slots(node) { Ok(()) } else { self.copy_row(node) }
    }

    fn copy_row(&mut self, node: NodeId) -> Result<()> {
        let len = self.len(node);
        self.reserve(size_of::<Val>().saturating_mul(len as usize))?;
        let defined = &self.defs.store.vals[self[node].row as usize..][..len as usize];
        self[node].row = self.state.rows.allocate_with(defined);
        self[node].flags.set(Flags::OWN_ROW);
        Ok(())
    }

    /// Overwrites a slot of a node that has its own.
    #[inline]
    pub(super) fn set_raw(&mut self, Loc { node, pos }: Loc, val: Val) {
        debug_assert!(self.has_slots(node));
        let (slot, at) = match self[node] {
            Node { flags, row, .. } if flags.has(Flags::OWN_ROW) => {
                (&mut self.state.rows.slots[(row + pos) as usize], pos)
            }
            Node { flags, row, .. } if flags.has(Flags::LIST) => self.state.ropes[row].get_mut(pos),
            Node { row, .. } => (&mut self.state.tables[row].members[pos as usize].val, pos),
        };
        *slot = val;
        place(&mut self.state.nodes, val, at);
    }

    /// Inserts a slot in a list that has its own.
    #[inline(always)]
    pub(super) fn insert_slot(&mut self, list: NodeId, index: u32, val: Val) {
        let node = &mut self.state.nodes[list.index()];
        if node.flags.has(Flags::LARGE)
            && index == node.shape
            && let Some(leaf) = self.state.ropes[node.row].push(val)
        {
            node.shape += 1;
            return place(&mut self.state.nodes, val, leaf);
        }
        self.make_room(list, index, val);
    }

    #[inline(never)]
    fn make_room(&mut self, list: NodeId, index: u32, val: Val) {
        self.grow_into_rope(list);
        let Node { flags, row, shape: len, .. } = self[list];
        self[list].shape += 1;
        let state = &mut self.state;
        if flags.has(Flags::LARGE) {
            let rope = &mut state.ropes[row];
            let before = rope.bytes();
            rope.insert(index, val, |val, leaf| place(&mut state.nodes, val, leaf));
            state.other_bytes += rope.bytes() - before;
            return;
        }
        let row = state.rows.resize(row, len, len + 1);
        state.nodes[list.index()].row = row;
        let items = state.rows.get_mut(row, len + 1);
        items.copy_within(index as usize..len as usize, index as usize + 1);
        items[index as usize] = val;
        (index..=len).for_each(|at| place(&mut state.nodes, items[at as usize], at));
    }

    /// A short list is a row, and shifting it costs at most a leaf's worth.
    #[inline]
    fn grow_into_rope(&mut self, list: NodeId) {
        let Node { flags, row, shape: len, .. } = self[list];
        if flags.has(Flags::LARGE) || (len as usize) < LEAF {
            return;
        }
        let (state, mut rope) = (&mut self.state, Rope::new());
        for (index, val) in (0..).zip(state.rows.get(row, len)) {
            rope.insert(index, *val, |val, leaf| place(&mut state.nodes, val, leaf));
        }
        state.rows.free(row, len);
        state.other_bytes += rope.bytes();
        let rope = state.ropes.insert(rope);
        self.become_large(list, rope);
    }

    fn become_large(&mut self, node: NodeId, row: u32) {
        self[node].row = row;
        self[node].flags.clear(Flags::OWN_ROW);
        self[node].flags.set(Flags::LARGE);
    }

    /// Adds a slot to an object that has its own, and lacks `key`. `name` is a string.
    pub(super) fn add_slot(&mut self, node: NodeId, key: Key, name: Val, val: Val) {
        let Node { flags, row, shape, .. } = self[node];
        // A name that no file or script has may be one of endlessly many, and a shape would keep it for good.
        let shared =
            !flags.has(Flags::LARGE) && !self.def_flags(node).has(DefFlags::SORTED) && self.defs.name(key).is_some();
        if let Some(grown) = shared.then(|| self.defs.store.shapes.with(shape, key)).flatten() {
            let len = self.len(node);
            self[node].row = self.state.rows.resize(row, len, len + 1);
            self[node].shape = grown;
            return self.set_raw(Loc { node, pos: len }, val);
        }
        let table = self.turn_into_table(node);
        self.retain(name);
        let text = super::text::text(&self.defs, &self.state.strings, name);
        let pos = self.state.tables[table].add(Member { key, name, val }, text);
        self.state.other_bytes += MEMBER_BYTES;
        place(&mut self.state.nodes, val, pos);
    }

    fn turn_into_table(&mut self, node: NodeId) -> u32 {
        let Node { flags, row, shape, .. } = self[node];
        if flags.has(Flags::LARGE) {
            return row;
        }
        let (store, len) = (&self.defs.store, self.len(node));
        let mut table = Table::new(self.def_flags(node).has(DefFlags::SORTED));
        for (key, val) in store.shapes.keys(shape).iter().zip(self.state.rows.get(row, len)) {
            let name = store.name_val(*key).unwrap_or_default();
            table.add(Member { key: *key, name, val: *val }, store.text(name));
        }
        self.state.rows.free(row, len);
        self.state.other_bytes += len as usize * MEMBER_BYTES;
        let table = self.state.tables.insert(table);
        self.become_large(node, table);
        table
    }

    /// Takes a slot out of a node that has its own.
    pub(super) fn remove_slot(&mut self, loc @ Loc { node, pos }: Loc) {
        if !self[node].flags.has(Flags::LIST) {
            let (table, name) = (self.turn_into_table(node), self.name_at(loc));
            let state = &mut self.state;
            let text = super::text::text(&self.defs, &state.strings, name);
            state.tables[table].remove(pos, text, |val, at| place(&mut state.nodes, val, at));
            state.other_bytes -= MEMBER_BYTES;
            return self.release(name);
        }
        self.grow_into_rope(node);
        let Node { flags, row, shape: len, .. } = self[node];
        self[node].shape -= 1;
        let state = &mut self.state;
        if flags.has(Flags::LARGE) {
            return state.ropes[row].remove(pos, |val, leaf| place(&mut state.nodes, val, leaf));
        }
        let items = state.rows.get_mut(row, len);
        items.copy_within(pos as usize + 1.., pos as usize);
        (pos..len - 1).for_each(|at| place(&mut state.nodes, items[at as usize], at));
        state.nodes[node.index()].row = state.rows.resize(row, len, len - 1);
    }

    /// Takes all the items of a list that is as its definition has it away, and adds `flags`.
    pub(super) fn empty_list(&mut self, list: NodeId, flags: Flags) -> Result<()> {
        self.own(list)?;
        self.free_slots(list);
        (self[list].row, self[list].shape) = (self.state.rows.allocate(0), 0);
        self[list].flags.set(flags.or(Flags::RESHAPED));
        self.mark_dirty(list);
        Ok(())
    }

    /// Gives `copy` the bits of the slots of `source`. The caller then makes each value the copy's own.
    pub(super) fn clone_slots(&mut self, source: NodeId, copy: NodeId) {
        let (Node { flags, row, shape, .. }, len) = (self[source], self.len(source));
        let state = &mut self.state;
        let cloned = if flags.has(Flags::OWN_ROW) {
            let cloned = state.rows.allocate(len);
            state.rows.slots.copy_within(row as usize..(row + len) as usize, cloned as usize);
            cloned
        } else if flags.has(Flags::LIST) {
            state.other_bytes += state.ropes[row].bytes();
            state.ropes.insert(state.ropes[row].clone())
        } else {
            state.other_bytes += len as usize * MEMBER_BYTES;
            let table = state.tables[row].clone();
            table.members.iter().for_each(|member| self.retain(member.name));
            self.state.tables.insert(table)
        };
        (self[copy].row, self[copy].shape) = (cloned, shape);
        self[copy].flags.set(flags.only(Flags::OWN_ROW.or(Flags::LARGE)));
    }

    /// Frees the slots of `node`, whose values have been let go.
    pub(super) fn free_slots(&mut self, node: NodeId) {
        let (Node { flags, row, .. }, len) = (self[node], self.len(node));
        if flags.has(Flags::OWN_ROW) {
            self.state.rows.free(row, len);
        } else if flags.has(Flags::LIST) {
            self.state.other_bytes -= self.state.ropes.remove(row).bytes();
        } else {
            self.state.other_bytes -= len as usize * MEMBER_BYTES;
            self.state.tables.remove(row).members.iter().for_each(|member| self.release(member.name));
        }
    }

    /// Calls `each` with the children of `node` that have nodes. It must not add or remove members of `node`.
    #[inline]
    pub(super) fn each_child(&mut self, node: NodeId, mut each: impl FnMut(&mut Self, NodeId)) {
        self.each_own_slot(node, |tree, val| {
            if val.tag() == Tag::CHILD {
                each(tree, val.as_node());
            }
        });
    }

    /// The same with what each slot holds, if `node` has slots of its own.
    #[inline(always)]
    pub(super) fn each_own_slot(&mut self, node: NodeId, mut each: impl FnMut(&mut Self, Val)) {
        let Node { flags, row, .. } = self[node];
        if flags.has(Flags::OWN_ROW) {
            for slot in row..row + self.len(node) {
                each(self, self.state.rows.slots[slot as usize]);
            }
        } else if flags.has(Flags::LARGE) {
            self.each_large_slot(node, &mut each);
        }
    }

    #[inline(never)]
    fn each_large_slot(&mut self, node: NodeId, each: &mut impl FnMut(&mut Self, Val)) {
        let Node { flags, row, shape: len, .. } = self[node];
        if !flags.has(Flags::LIST) {
            return self.positions(node).for_each(|pos| each(self, self.raw(Loc { node, pos })));
        }
        let (mut index, mut items) = (0, [Val::NULL; LEAF]);
        while index < len {
            let run = self.state.ropes[row].run_from(index);
            let items = &mut items[..run.len()];
            items.copy_from_slice(run);
            items.iter().for_each(|val| each(self, *val));
            index += items.len() as u32;
        }
    }
}
