//! Bringing the table into line with a tree that a rollback, a load or a reload has put in place.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::{Attachment, Member, Resources, Why};
use crate::defs::DefFlags;
use crate::native::NativeRef;
use crate::tree::{Flags, Loc, NodeId, Tree};
use crate::{Digest, Tag, Target, World};

/// The members that have a resource at one moment. A snapshot keeps one, so that a rollback need not search the tree.
#[derive(Default)]
pub(crate) struct Census {
    /// Sorted. Each has its place in the order of attaching.
    members: Vec<(Member, u64)>,
    stamp: u64,
}

impl Resources {
    pub(crate) fn count(&self, census: &mut Census) {
        census.members.clear();
        census.members.extend(self.table.iter().map(|(member, attachment)| (*member, attachment.serial)));
        census.stamp = self.stamp;
    }
}

/// The same for equal values.
fn fingerprint(native: NativeRef<'_>) -> u64 {
    let mut digest = Digest::default();
    native.hash(&mut digest, |handle| Some(handle.to_bits()));
    digest.add_text(&native.words().unwrap_or_default());
    digest.finish()
}

impl World {
    /// After a rollback to the moment of `census`.
    #[inline]
    pub(crate) fn roll_resources_back(&mut self, census: &Census) {
        if self.tree.resources.stamp != census.stamp {
            self.reconcile(&census.members, Why::Rollback);
            self.tree.resources.stamp = census.stamp;
        }
    }

    /// After the game has been replaced. The `fresh` objects are about to be started, and count as started already, so
    /// that what new files add is told the same reason wherever it is.
    pub(crate) fn rebuild_resources(&mut self, fresh: &[NodeId], why: Why) {
        let tree = &mut self.tree;
        if tree.defs.types().iter().all(|info| info.attacher().is_none()) {
            return;
        }
        let is_top = |node: &NodeId| tree.is_alive(*node) && tree.parent(*node).is_none();
        let (tops, fresh): (Vec<NodeId>, _) =
            (tree.all_nodes().filter(is_top).collect(), fresh.iter().copied().collect());
        let mut found = Vec::new();
        tops.into_iter().for_each(|top| self.find_members(top, (&fresh, false), &mut found));
        let mut members: Vec<(Member, u64)> = found.into_iter().zip(0..).collect();
        members.sort_unstable();
        self.reconcile(&members, why);
        self.tree.resources.stamp = self.tree.resources.next();
    }

    fn find_members(&mut self, node: NodeId, (fresh, in_fresh): (&HashSet<NodeId>, bool), found: &mut Vec<Member>) {
        let flags = self.tree[node].flags;
        let is_fresh = in_fresh && !flags.has(Flags::PREFAB) || fresh.contains(&node);
        let is_started = is_fresh || flags.has(Flags::STARTED);
        let is_lively = is_started && self.tree.defs.survey(self.tree[node].def).is_ok_and(is_lively);
        if !is_lively && !self.tree.has_slots(node) {
            return;
        }
        for loc in self.tree.positions(node).map(|pos| Loc { node, pos }) {
            let val = if is_lively { self.tree.settled(loc) } else { self.tree.raw(loc) };
            let is_entered = match val.tag() {
                Tag::LAZY => is_lively && self.tree.defs.survey(val.as_def()).is_ok_and(starts_with_parent),
                tag => tag == Tag::CHILD,
            };
            if is_entered {
                let child = self.tree.child(loc).unwrap_or_else(|error| (self.report(error), None).1);
                child.into_iter().for_each(|child| self.find_members(child, (fresh, is_fresh), found));
            } else if is_started && self.tree.holds_resource(loc) {
                found.push(self.tree.member_at(loc));
            }
        }
    }

    /// Makes the sorted `members` those of the table.
    fn reconcile(&mut self, members: &[(Member, u64)], why: Why) {
        let keeps = |attachment: &Attachment| why == Why::Rollback || why == Why::Reload && attachment.resource.is_ok();
        let fits = |tree: &Tree, member: Member, attachment: &Attachment| {
            keeps(attachment)
                && members.binary_search_by_key(&member, |(member, _)| *member).is_ok()
                && tree.value_of(member).is_some_and(|now| is_unchanged(now, attachment.value.borrow()))
        };
        let mut table = std::mem::take(&mut self.tree.resources.table);
        let misfits: Vec<_> = table.extract_if(.., |member, old| !fits(&self.tree, *member, old)).collect();

        // Its owner may only have another node now, or an item another index.
        let (mut items, mut gone) = (BTreeMap::<_, Vec<Attachment>>::new(), Vec::new());
        for (member, old) in misfits {
            let Some(Ok(Target::Node(owner))) = keeps(&old).then(|| self.target(old.owner)) else {
                gone.push(old);
                continue;
            };
            let member = Member { owner, ..member };
            if !table.contains_key(&member) && fits(&self.tree, member, &old) {
                table.insert(member, old);
            } else if self.tree[owner].flags.has(Flags::LIST) {
                items.entry((owner, fingerprint(old.value.borrow()))).or_default().push(old);
            } else {
                gone.push(old);
            }
        }
        let mut missing = Vec::new();
        for &(member, serial) in members {
            if table.contains_key(&member) {
                continue;
            }
            let value = self.tree.value_of(member).filter(|_| !items.is_empty());
            let alike = value.and_then(|value| items.get_mut(&(member.owner, fingerprint(value))));
            match alike.and_then(|alike| alike.pop_if(|old| fits(&self.tree, member, old))) {
                Some(old) => _ = table.insert(member, old),
                None => missing.push((serial, member)),
            }
        }

        let resources = &mut self.tree.resources;
        resources.table = table;
        resources.leaving.extend(gone.into_iter().chain(items.into_values().flatten()).map(|old| (old, why)));
        resources.detach_leaving();
        missing.sort_unstable();
        missing.into_iter().for_each(|(_, member)| self.attach(member, why));
        self.tree.resources.detach_lingering();
    }
}

impl Tree {
    fn value_of(&self, member: Member) -> Option<NativeRef<'_>> {
        self.native_ref(self.raw(self.slot_of(member)?))
    }
}

/// The words of a form are all that some types show of themselves.
fn is_unchanged(now: NativeRef<'_>, then: NativeRef<'_>) -> bool {
    now.same_as(then) && now.words() == then.words()
}

fn is_lively(flags: DefFlags) -> bool {
    flags.has(DefFlags::LIVELY)
}

fn starts_with_parent(flags: DefFlags) -> bool {
    is_lively(flags) && !flags.has(DefFlags::PREFAB)
}
