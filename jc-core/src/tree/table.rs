//! The members of an object that is large, sorted or has had members deleted.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::{Key, Tag, Val};

/// About what one member costs.
pub(super) const MEMBER_BYTES: usize = 96;

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub key: Key,
    /// The table owns its names, so that keys which come and go leave nothing behind. Null once deleted.
    pub name: Val,
    pub val: Val,
}

reusing_clone! {
    #[derive(Default)]
    pub(super) struct Table {
        /// In the order added. A deleted member stays as a gap until there are enough to close up.
        pub members: Vec<Member>,
        positions: HashMap<Key, u32>,
        sorted: Option<BTreeMap<Box<str>, Key>>,
    }
}

impl Table {
    pub fn new(sorted: bool) -> Self {
        Self { sorted: sorted.then(BTreeMap::new), ..Self::default() }
    }

    pub fn len(&self) -> u32 {
        self.positions.len() as u32
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<u32> {
        self.positions.get(&key).copied()
    }

    /// The positions of the members, in the object's order.
    pub fn positions(&self) -> Vec<u32> {
        match &self.sorted {
            Some(sorted) => sorted.values().map(|key| self.positions[key]).collect(),
            None => (0..)
                .zip(&self.members)
                .filter(|(_, member)| member.name.tag() != Tag::NULL)
                .map(|(pos, _)| pos)
                .collect(),
        }
    }

    pub fn add(&mut self, member: Member, name: &str) -> u32 {
        let pos = self.members.len() as u32;
        self.members.push(member);
        self.positions.insert(member.key, pos);
        if let Some(sorted) = &mut self.sorted {
            sorted.insert(name.into(), member.key);
        }
        pos
    }

    /// Deletes a member. If the gaps are then closed up, `moved` is told each value's new position.
    pub fn remove(&mut self, pos: u32, name: &str, mut moved: impl FnMut(Val, u32)) {
        let member = &mut self.members[pos as usize];
        (member.name, member.val) = (Val::NULL, Val::NULL);
        self.positions.remove(&member.key);
        if let Some(sorted) = &mut self.sorted {
            sorted.remove(name);
        }
        if self.members.len() > 2 * self.positions.len() + 8 {
            self.members.retain(|member| member.name.tag() != Tag::NULL);
            for (pos, member) in (0..).zip(&self.members) {
                self.positions.insert(member.key, pos);
                moved(member.val, pos);
            }
        }
    }
}
