//! The items of a long list: a B-tree that counts, so that an index, an insertion or a removal is logarithmic.
//!
//! Leaves know their parents, and an object in the list knows its leaf, so finding where an object stands is too.

use crate::Val;
use crate::flat::Slab;

pub(super) const LEAF: usize = 64;
const FAN: usize = 32;

/// A leaf's or a branch's parent, and its position there.
#[derive(Clone, Copy, Default)]
struct Up {
    parent: u32,
    position: u32,
}

#[derive(Clone, Copy)]
struct Leaf {
    up: Up,
    len: usize,
    vals: [Val; LEAF],
}

impl Default for Leaf {
    fn default() -> Self {
        Self { up: Up::default(), len: 0, vals: [Val::NULL; LEAF] }
    }
}

#[derive(Clone, Copy, Default)]
struct Branch {
    up: Up,
    len: usize,
    children: [u32; FAN],
    /// How many items each child has under it.
    counts: [u32; FAN],
}

reusing_clone! {
    #[derive(Default)]
    pub(super) struct Rope {
        leaves: Slab<Leaf>,
        branches: Slab<Branch>,
        root: u32,
        /// Levels of branches. Leaves are at level zero.
        height: u32,
        last_leaf: u32,
        len: u32,
        /// Items pushed to the last leaf that the branches above it do not count yet. No search reads those counts.
        uncounted: u32,
    }
}

impl Rope {
    pub fn new() -> Self {
        let mut rope = Self::default();
        rope.leaves.insert(Leaf::default());
        rope
    }

    pub fn bytes(&self) -> usize {
        self.leaves.bytes() + self.branches.bytes()
    }

    /// The leaf and the offset of item `index`, or of the end.
    #[inline]
    fn find(&self, mut index: u32) -> (u32, usize) {
        let last = self.leaves[self.last_leaf].len as u32;
        if index >= self.len - last {
            return (self.last_leaf, (index - (self.len - last)) as usize);
        }
        let mut at = self.root;
        for _ in 0..self.height {
            let branch = &self.branches[at];
            let mut position = 0;
            while index >= branch.counts[position] {
                index -= branch.counts[position];
                position += 1;
            }
            at = branch.children[position];
        }
        (at, index as usize)
    }

    #[inline]
    pub fn get(&self, index: u32) -> Val {
        let (leaf, offset) = self.find(index);
        self.leaves[leaf].vals[offset]
    }

    /// The items from `index` to the end of its leaf.
    pub fn run_from(&self, index: u32) -> &[Val] {
        let (leaf, offset) = self.find(index);
        &self.leaves[leaf].vals[offset..self.leaves[leaf].len]
    }

    /// The item at `index`, and its leaf.
    #[inline]
    pub fn get_mut(&mut self, index: u32) -> (&mut Val, u32) {
        let (leaf, offset) = self.find(index);
        (&mut self.leaves[leaf].vals[offset], leaf)
    }

    /// The index of the item in `leaf` for which `is_it` holds.
    pub fn index_in(&self, leaf: u32, is_it: impl Fn(&Val) -> bool) -> u32 {
        let leaf = &self.leaves[leaf];
        let mut index = leaf.vals[..leaf.len].iter().position(is_it).expect("a child is in the leaf it names") as u32;
        let mut up = leaf.up;
        for _ in 0..self.height {
            let branch = &self.branches[up.parent];
            index += branch.counts[..up.position as usize].iter().sum::<u32>();
            up = branch.up;
        }
        index
    }

    /// Adds an item at the end and returns its leaf, if that has room.
    #[inline]
    pub fn push(&mut self, val: Val) -> Option<u32> {
        let leaf = &mut self.leaves[self.last_leaf];
        *leaf.vals.get_mut(leaf.len)? = val;
        leaf.len += 1;
        self.len += 1;
        self.uncounted += 1;
        Some(self.last_leaf)
    }

    fn count_pushed(&mut self) {
        let pushed = std::mem::take(&mut self.uncounted);
        self.count(0, self.last_leaf, pushed as i32);
    }

    /// Inserts an item. `placed` is told the leaf of that item, and of each that moves to another.
    pub fn insert(&mut self, index: u32, val: Val, mut placed: impl FnMut(Val, u32)) {
        self.count_pushed();
        let (mut id, mut offset) = self.find(index);
        if self.leaves[id].len == LEAF {
            // A list that only grows at its end keeps its leaves full.
            let kept = if offset == LEAF { LEAF } else { LEAF / 2 };
            let next = self.split_leaf(id, kept, &mut placed);
            if offset >= kept {
                (id, offset) = (next, offset - kept);
            }
        }
        let leaf = &mut self.leaves[id];
        if offset < leaf.len {
            leaf.vals.copy_within(offset..leaf.len, offset + 1);
        }
        leaf.vals[offset] = val;
        leaf.len += 1;
        self.len += 1;
        self.count(0, id, 1);
        placed(val, id);
    }

    /// Removes an item. `placed` is told the leaf of each item that moves to another.
    pub fn remove(&mut self, index: u32, mut placed: impl FnMut(Val, u32)) {
        self.count_pushed();
        let (id, offset) = self.find(index);
        let leaf = &mut self.leaves[id];
        leaf.vals.copy_within(offset + 1..leaf.len, offset);
        leaf.len -= 1;
        let (up, len) = (leaf.up, leaf.len);
        self.len -= 1;
        self.count(0, id, -1);
        if self.height == 0 {
            return;
        }
        let parent = &self.branches[up.parent];
        let before =
            (up.position as usize).checked_sub(1).filter(|before| parent.counts[*before] as usize + len <= LEAF / 2);
        if let Some(into) = before.map(|before| parent.children[before]) {
            let (emptied, into_leaf) = (self.leaves[id], &mut self.leaves[into]);
            into_leaf.vals[into_leaf.len..][..len].copy_from_slice(&emptied.vals[..len]);
            into_leaf.len += len;
            emptied.vals[..len].iter().for_each(|val| placed(*val, into));
            self.count(0, into, len as i32);
            self.count(0, id, -(len as i32));
        } else if len > 0 {
            return;
        }
        self.leaves.remove(id);
        self.unlink(1, up);
        let last = |at| self.branches[at].children[self.branches[at].len - 1];
        self.last_leaf = (0..self.height).fold(self.root, |at, _| last(at));
    }

    fn up(&mut self, level: u32, id: u32) -> &mut Up {
        if level == 0 { &mut self.leaves[id].up } else { &mut self.branches[id].up }
    }

    #[inline]
    fn count(&mut self, level: u32, id: u32, change: i32) {
        let mut up = *self.up(level, id);
        for _ in level..self.height {
            let branch = &mut self.branches[up.parent];
            let count = &mut branch.counts[up.position as usize];
            *count = count.wrapping_add_signed(change);
            up = branch.up;
        }
    }

    #[cold]
    fn split_leaf(&mut self, id: u32, kept: usize, placed: &mut impl FnMut(Val, u32)) -> u32 {
        let mut next = Leaf { len: LEAF - kept, ..Leaf::default() };
        next.vals[..next.len].copy_from_slice(&self.leaves[id].vals[kept..]);
        self.leaves[id].len = kept;
        let next_id = self.leaves.insert(next);
        next.vals[..next.len].iter().for_each(|val| placed(*val, next_id));
        if self.last_leaf == id {
            self.last_leaf = next_id;
        }
        self.link_after(0, id, next_id, next.len as u32);
        next_id
    }

    /// Puts `next`, which has taken `count` items from `id`, after it in its parent.
    fn link_after(&mut self, level: u32, id: u32, next: u32, count: u32) {
        if level == self.height {
            let mut root = Branch { len: 1, ..Branch::default() };
            (root.children[0], root.counts[0]) = (id, self.len);
            self.root = self.branches.insert(root);
            self.height += 1;
            self.adopt(level + 1, self.root);
        }
        let parent = self.up(level, id).parent;
        if self.branches[parent].len == FAN {
            let mut upper = Branch { len: FAN / 2, ..Branch::default() };
            let full = &mut self.branches[parent];
            full.len = FAN / 2;
            upper.children[..FAN / 2].copy_from_slice(&full.children[FAN / 2..]);
            upper.counts[..FAN / 2].copy_from_slice(&full.counts[FAN / 2..]);
            let upper_id = self.branches.insert(upper);
            self.adopt(level + 1, upper_id);
            self.link_after(level + 1, parent, upper_id, upper.counts.iter().sum());
        }
        let Up { parent, position } = *self.up(level, id);
        let (branch, at) = (&mut self.branches[parent], position as usize + 1);
        branch.children.copy_within(at..branch.len, at + 1);
        branch.counts.copy_within(at..branch.len, at + 1);
        (branch.children[at], branch.counts[at]) = (next, count);
        branch.counts[at - 1] -= count;
        branch.len += 1;
        self.adopt(level + 1, parent);
    }

    /// Takes an empty child out of the branch at `level` that `up` names.
    fn unlink(&mut self, level: u32, up: Up) {
        let (branch, at) = (&mut self.branches[up.parent], up.position as usize);
        branch.children.copy_within(at + 1..branch.len, at);
        branch.counts.copy_within(at + 1..branch.len, at);
        branch.len -= 1;
        if branch.len == 0 {
            let up = self.branches.remove(up.parent).up;
            return self.unlink(level + 1, up);
        }
        self.adopt(level, up.parent);
        while self.height > 0 && self.branches[self.root].len == 1 {
            self.root = self.branches.remove(self.root).children[0];
            self.height -= 1;
        }
    }

    /// Tells the children of the branch `id` where they are.
    fn adopt(&mut self, level: u32, id: u32) {
        for position in 0..self.branches[id].len {
            let child = self.branches[id].children[position];
            *self.up(level - 1, child) = Up { parent: id, position: position as u32 };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::digest::scramble;

    #[test]
    fn a_rope_matches_a_vector_as_it_grows_and_empties() {
        let (mut rope, mut plain, mut leaves) = (Rope::new(), Vec::new(), HashMap::new());
        for turn in 0..300_000_u64 {
            let grows = if turn % 150_000 < 60_000 { 8 } else { 2 };
            let (dice, place) = (scramble(turn) % 10, scramble(!turn) as usize);
            let index = |len: usize| [0, len - 1, place % len][turn as usize / 1000 % 3];
            let mut placed = |val: Val, leaf| _ = leaves.insert(val.as_int(), leaf);
            if dice < grows || plain.is_empty() {
                let index = index(plain.len() + 1);
                plain.insert(index, turn as i64);
                let val = Val::int(turn as i64);
                match (index + 1 == plain.len()).then(|| rope.push(val)).flatten() {
                    Some(leaf) => placed(val, leaf),
                    None => rope.insert(index as u32, val, placed),
                }
            } else {
                let index = index(plain.len());
                plain.remove(index);
                rope.remove(index as u32, placed);
            }
            if !plain.is_empty() {
                let (index, item) = (place % plain.len(), plain[place % plain.len()]);
                assert_eq!(rope.get(index as u32).as_int(), item);
                assert_eq!(rope.index_in(leaves[&item], |val| val.as_int() == item), index as u32);
            }
        }
        assert_eq!(rope.len as usize, plain.len());
    }
}
