//! State groups in the live tree. Their layout is the definitions', so the game may not take one apart.

use std::sync::Arc;

use smallvec::SmallVec;

use super::read::Walk;
use super::{Flags, Intent, Loc, NodeId, Tree};
use crate::defs::{DefFlags, Groups};
use crate::{Chart, DefId, Error, ErrorKind, Key, MethodId, Result, Step, Tag, Val};

/// Whether a group was put in a running object, and has not been started itself.
fn is_only_stored(group: Flags, owner: Flags) -> bool {
    owner.only(Flags::STARTED.or(Flags::STATE)) == Flags::STARTED && !group.has(Flags::STARTED.or(Flags::STOPPING))
}

impl Tree {
    /// Whether `node` is a state group.
    #[inline]
    pub fn is_group(&self, node: NodeId) -> bool {
        self.def_flags(node).has(DefFlags::STATES)
    }

    /// [`Flags::STATE`], if the part `def` at `loc` is a state.
    #[inline]
    pub(super) fn state_flag(&self, loc: Loc, def: DefId) -> Flags {
        let is_state = self.is_group(loc.node) && self.defs.is_state(self.step_at(loc).key, def);
        if is_state { Flags::STATE } else { Flags::NONE }
    }

    /// The object that a state or a group belongs to.
    pub fn owner_of(&self, node: NodeId) -> Option<NodeId> {
        self.outwards(node).find(|outer| !self[*outer].flags.has(Flags::STATE) && !self.is_group(*outer))
    }

    /// The chart of the groups that `owner` has now.
    pub fn chart(&mut self, owner: NodeId) -> Result<Arc<Chart>> {
        self.groups(owner).and_then(|groups| self.defs.chart(groups))
    }

    /// Those groups.
    pub fn groups(&mut self, owner: NodeId) -> Result<Groups> {
        let mut groups = Groups::new();
        for pos in self.positions(owner) {
            let loc = Loc { node: owner, pos };
            let def = match self.settled(loc) {
                lazy if self.defs.is_group(lazy) => lazy.as_def(),
                child if child.tag() == Tag::CHILD && self.is_group(child.as_node()) => {
                    let group = &self[child.as_node()];
                    if group.flags.has(Flags::PREFAB) || is_only_stored(group.flags, self[owner].flags) {
                        continue;
                    }
                    group.def
                }
                _ => continue,
            };
            if self[owner].flags.has(Flags::LIST) {
                return Err(self.defs.group_in_list(def));
            }
            let key = self.step_at(loc).key;
            if let Some(name) = self.text(self.name_at(loc)).filter(|_| self.defs.name(key).is_none()) {
                self.defs.step(&String::from(name))?;
            }
            groups.push((key, def));
        }
        Ok(groups)
    }

    /// The name of `node` in the object that owns it.
    pub fn key_of(&self, node: NodeId) -> Option<Key> {
        self.loc_of(node).map(|loc| self.step_at(loc).key)
    }

    /// The node of a state, whose group is a member of `holder`.
    pub fn state_node(&mut self, holder: NodeId, group: Key, state: Key) -> Result<NodeId> {
        [group, state].into_iter().try_fold(holder, |node, key| {
            let child = self.own_slot(node, Step::member(key)).map(|loc| self.child(loc)).transpose()?.flatten();
            child.ok_or_else(|| self.missing(node, self.defs.name(key).unwrap_or_default()))
        })
    }

    /// The members of `node` itself that are methods, and with `referred` those that are references to methods.
    pub fn methods(&mut self, node: NodeId, referred: bool) -> SmallVec<[(Key, MethodId); 8]> {
        let mut methods = SmallVec::new();
        for loc in self.positions(node).map(|pos| Loc { node, pos }) {
            let val = match self.settled(loc) {
                link if link.tag() == Tag::LINK && referred => self.value_at(loc, Intent::Look).unwrap_or_default(),
                val => val,
            };
            methods.extend(val.to_method().map(|method| (self.step_at(loc).key, method)));
        }
        methods
    }

    /// The methods that a call on `node` can run: its own, those that it refers to, and those of its bases by
    /// reference.
    pub fn callable_methods(&mut self, node: NodeId) -> Vec<(Key, MethodId)> {
        let mut methods = self.methods(node, true).into_vec();
        for (base, ..) in self.bases_by_reference(node) {
            let mut theirs = self.methods(base, true);
            theirs.retain(|(key, _)| {
                let found = self.lookup(node, Step::member(*key), &mut Walk::new(Intent::Look, ""));
                found.is_ok_and(|found| found.is_some_and(|loc| loc.node == base))
            });
            methods.extend(theirs);
        }
        methods
    }

    /// Fails if the slot holds a state, or a group that its owner relies on.
    pub(super) fn guard_states(&self, loc: Loc, old: Val) -> Result<()> {
        let holder = self[loc.node].flags;
        let (def, flags) = match old.tag() {
            Tag::CHILD => (self[old.as_node()].def, self[old.as_node()].flags),
            Tag::LAZY if self.defs.store[old.as_def()].flags.has(DefFlags::PREFAB) => {
                (old.as_def(), self.state_flag(loc, old.as_def()).or(Flags::PREFAB))
            }
            Tag::LAZY => (old.as_def(), self.state_flag(loc, old.as_def())),
            _ => return Ok(()),
        };
        let is_needed = self.defs.store[def].flags.has(DefFlags::STATES)
            && !holder.has(Flags::LIST)
            && !flags.has(Flags::PREFAB)
            && holder.has(Flags::STATE.or(Flags::STARTED))
            && !(old.tag() == Tag::CHILD && is_only_stored(flags, holder));
        if !flags.has(Flags::STATE) && !is_needed {
            return Ok(());
        }
        let what = if is_needed { "a state group" } else { "a state" };
        let message = format!("{} is {what}, and stays as long as its owner does", self.describe_slot(loc));
        Err(Error::new(ErrorKind::Invalid, message))
    }

    /// Fails if `val` would look like a state of `holder`, or like a running group of it, and be none.
    pub(super) fn guard_new_member(&self, holder: NodeId, val: Val) -> Result<()> {
        let Some(node) = val.to_node().filter(|node| !self[*node].flags.has(Flags::LIST)) else { return Ok(()) };
        if self.is_group(holder) || self[holder].flags.has(Flags::STATE) && self.is_group(node) {
            let message = format!("{} has the states that it was defined with, and no others", self.describe(holder));
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let is_running = |node: NodeId| self[node].flags.only(Flags::STARTED.or(Flags::LIST)) == Flags::STARTED;
        if self.is_group(node) && is_running(node) && is_running(holder) && self.moves(val).is_some() {
            let error = Error::new(ErrorKind::Invalid, "this state group has been started without an owner");
            return Err(error.with_help("store it first, and then start it"));
        }
        Ok(())
    }
}
