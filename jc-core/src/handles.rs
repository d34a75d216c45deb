//! The host's names for things in a world. They live outside snapshots.
//!
//! A handle to an object that was made is its node's id, and costs nothing. Any other is an entry in a table, which
//! remembers the object by its origin, since a rollback may take its node away and leave the object.

mod referent;

use std::fmt;

pub use self::referent::Referent;
use crate::tree::{MAX_GENERATION, MAX_NODES, Origin};
use crate::{Error, ErrorKind, Flags, FlatMap, MethodId, NodeId, Result, Step, Tree, World};

const INDEX_BITS: u32 = MAX_NODES.ilog2();
const IN_TABLE: u64 = 1 << 47;
const TAG_SHIFT: u32 = 48;

/// A checked name for an object, a list, a method or one plain member in a world.
///
/// It does not keep its object. Using it once that is gone, or in another world, is an error. Two handles to the same
/// object are equal. The default handle names nothing.
///
/// ```
/// # use jc_runtime::{ErrorKind, Handle, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "hp": 10 }"#)?;
/// let user_data: u64 = game.to_bits();
/// assert_eq!(world.get::<i64>(Handle::from_bits(user_data), "hp")?, 10);
/// assert_eq!(World::new().get::<i64>(game, "hp").unwrap_err().kind(), ErrorKind::Stale);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(u64);

impl Handle {
    /// The handle as a number, for a host to keep in its own data. It means nothing to a later run.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that [`Handle::to_bits`] gave. Any other number is a handle that is refused.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline(always)]
    fn id(self) -> NodeId {
        NodeId { index: self.0 as u32 % MAX_NODES as u32, generation: (self.0 >> INDEX_BITS) as u32 & MAX_GENERATION }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({:#x})", self.0)
    }
}

/// What a handle names now.
#[derive(Clone, Debug)]
pub enum Target {
    /// An object or list.
    Node(NodeId),
    /// What these steps lead to from an object or list.
    Member(NodeId, Box<[Step]>),
    /// A method.
    Method(MethodId),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    /// An object, or with steps, a plain value in it.
    Part(Origin, Box<[Step]>),
    Method(MethodId),
}

#[derive(Default)]
struct Entry {
    generation: u32,
    subject: Option<Subject>,
    /// The node that the origin had when last asked.
    node: NodeId,
    /// The list of one item that holds a value which the host made, until the host stores it.
    boxed: Option<NodeId>,
}

#[derive(Default)]
pub(crate) struct Handles {
    entries: Vec<Entry>,
    free: Vec<u32>,
    known: FlatMap<Subject, u32>,
    /// The table is pruned when it would grow past this.
    prune_at: usize,
    retained: FlatMap<Handle, u32>,
}

#[cold]
fn stale(message: &str) -> Error {
    Error::new(ErrorKind::Stale, message)
}

impl World {
    #[inline(always)]
    fn encode(&self, id: NodeId, in_table: u64) -> Handle {
        Handle(self.tag() << TAG_SHIFT | in_table | u64::from(id.generation) << INDEX_BITS | u64::from(id.index))
    }

    /// The handle of an object or list.
    #[inline(always)]
    pub fn handle(&mut self, node: NodeId) -> Handle {
        if self.tree[node].flags.has(Flags::MADE) { self.encode(node, 0) } else { self.member_handle(node, &[]) }
    }

    /// The handle of what `steps` lead to from `node`.
    pub fn member_handle(&mut self, node: NodeId, steps: &[Step]) -> Handle {
        let subject = Subject::Part(self.tree.origin(node), steps.into());
        self.entry_for(subject, node)
    }

    /// The handle of a method.
    pub fn method_handle(&mut self, method: MethodId) -> Handle {
        self.entry_for(Subject::Method(method), NodeId::ROOT)
    }

    /// A handle to the only item of `boxed`, which [`World::rehome`] can later point at a member.
    pub(crate) fn boxed_handle(&mut self, boxed: NodeId) -> Handle {
        let handle = self.member_handle(boxed, &[Step::item(0)]);
        self.handles.entries[handle.id().index()].boxed = Some(boxed);
        handle
    }

    fn entry_for(&mut self, subject: Subject, node: NodeId) -> Handle {
        // A rollback can put a value that the host stored back in its box, and its entry then names that.
        let is_current = |index: &u32| {
            let boxed = self.handles.entries[*index as usize].boxed;
            boxed.is_none_or(|boxed| boxed == node || !self.tree.is_alive(boxed))
        };
        let index = self.handles.known.get(&subject).copied().filter(is_current).unwrap_or_else(|| {
            if self.handles.free.is_empty() && self.handles.entries.len() >= self.handles.prune_at {
                self.prune_handles();
            }
            let handles = &mut self.handles;
            let index = handles.free.pop().unwrap_or_else(|| {
                handles.entries.push(Entry::default());
                handles.entries.len() as u32 - 1
            });
            let generation = handles.entries[index as usize].generation + 1;
            handles.entries[index as usize] = Entry { generation, subject: Some(subject.clone()), node, boxed: None };
            handles.known.insert(subject, index);
            index
        });
        self.encode(NodeId { index, generation: self.handles.entries[index as usize].generation }, IN_TABLE)
    }

    /// The object or list that `handle` names, if it is one that is alive and at hand. The quick case of `target`.
    #[inline(always)]
    pub fn live_node(&self, handle: Handle) -> Option<NodeId> {
        let mut node = handle.id();
        if handle.0 >> TAG_SHIFT != self.tag() {
            return None;
        }
        if handle.0 & IN_TABLE != 0 {
            let entry = self.handles.entries.get(node.index()).filter(|entry| entry.generation == node.generation)?;
            matches!(&entry.subject, Some(Subject::Part(_, steps)) if steps.is_empty()).then_some(())?;
            node = entry.node;
        }
        self.tree.is_alive(node).then_some(node)
    }

    /// What `handle` names. A removed object is still there for a host that retains it, or a callback that was given it.
    pub fn target(&mut self, handle: Handle) -> Result<Target> {
        let target = self.any_target(handle)?;
        let (Target::Node(node) | Target::Member(node, _)) = target else { return Ok(target) };
        let is_kept = |outer: NodeId| {
            self.tree.is_held_by_host(outer) || self.stack[..self.top].iter().any(|val| val.to_node() == Some(outer))
        };
        match self.tree.is_alive(node) || self.tree.outwards(node).any(is_kept) {
            true => Ok(target),
            false => Err(stale("the handle's object has been removed")),
        }
    }

    /// The same, even if the object has been removed, as long as it is in memory.
    fn any_target(&mut self, handle: Handle) -> Result<Target> {
        if handle.0 >> TAG_SHIFT != self.tag() {
            return Err(if handle.0 == 0 {
                Error::new(ErrorKind::Invalid, "the handle is null")
            } else {
                stale("the handle is not of this world")
            });
        }
        let (id, gone) = (handle.id(), || stale("the handle's object is gone"));
        if handle.0 & IN_TABLE == 0 {
            return (id.generation != 0 && self.tree.exists(id)).then_some(Target::Node(id)).ok_or_else(gone);
        }
        let entry = self.handles.entries.get_mut(id.index()).filter(|entry| entry.generation == id.generation);
        match entry {
            Some(Entry { boxed: Some(boxed), .. }) if self.tree.is_alive(*boxed) => {
                Ok(Target::Member(*boxed, [Step::item(0)].into()))
            }
            Some(Entry { subject: Some(Subject::Method(method)), .. }) => Ok(Target::Method(*method)),
            Some(Entry { subject: Some(Subject::Part(origin, steps)), node, .. }) => {
                if !self.tree.exists(*node) {
                    *node = self.tree.locate(*origin)?.ok_or_else(gone)?;
                }
                Ok(if steps.is_empty() { Target::Node(*node) } else { Target::Member(*node, steps.clone()) })
            }
            _ => Err(gone()),
        }
    }

    /// The box of a value that the host made and has not stored.
    pub fn box_of(&self, handle: Handle) -> Option<NodeId> {
        let is_entry = handle.0 >> TAG_SHIFT == self.tag() && handle.0 & IN_TABLE != 0;
        let entry = self
            .handles
            .entries
            .get(handle.id().index())
            .filter(|entry| is_entry && entry.generation == handle.id().generation);
        entry?.boxed.filter(|boxed| self.tree.is_alive(*boxed))
    }

    /// Whether `node` is only the box of a value that the host made.
    pub fn is_box(&mut self, node: NodeId) -> bool {
        let index = self.handles.known.get(&Subject::Part(self.tree.origin(node), [Step::item(0)].into()));
        index.is_some_and(|index| self.handles.entries[*index as usize].boxed == Some(node))
    }

    /// If `handle` is to a value that the host made, makes it name the member where that has now been stored.
    pub fn rehome(&mut self, handle: Handle, node: NodeId, steps: &[Step]) {
        let Some(boxed) = self.box_of(handle).filter(|boxed| *boxed != node) else { return };
        self.tree.disown(boxed);
        self.repoint(handle, node, steps);
        if self.handles.retained.contains_key(&handle) {
            self.tree.unhold_for_host(handle);
            self.tree.hold_for_host(handle, node);
        }
        // Waiting for the entry to end would leave the handle on the box until then.
        drop(self.destroy(boxed));
    }

    fn repoint(&mut self, handle: Handle, node: NodeId, steps: &[Step]) {
        let (subject, index) = (Subject::Part(self.tree.origin(node), steps.into()), handle.id().index);
        self.handles.forget_subject(index);
        let entry = &mut self.handles.entries[index as usize];
        (entry.node, entry.subject) = (node, Some(subject.clone()));
        self.handles.known.get_or_insert_with(subject, || index);
    }

    /// Keeps the handle's object readable, even if it is removed, until a matching [`World::release`].
    pub fn retain(&mut self, handle: Handle) -> Result<()> {
        let target = self.any_target(handle)?;
        let count = self.handles.retained.get_or_insert_with(handle, || 0);
        *count += 1;
        if let (1, Target::Node(node) | Target::Member(node, _)) = (*count, target) {
            self.tree.hold_for_host(handle, node);
        }
        Ok(())
    }

    /// Undoes a retain. With none left to undo, gives up a value that the host made or took and has not stored.
    pub fn release(&mut self, handle: Handle) -> Result<()> {
        if let Some(count) = self.handles.retained.get_mut(&handle) {
            *count -= 1;
            if *count == 0 {
                self.handles.retained.remove(&handle);
                self.tree.unhold_for_host(handle);
            }
            return Ok(());
        }
        self.give_up(handle)
    }

    /// Gives up a value that the host made or took and has not stored.
    pub fn give_up(&mut self, handle: Handle) -> Result<()> {
        let node = match (self.box_of(handle), self.target(handle)?) {
            (Some(boxed), _) => {
                // It may have been stored, in a past that a rollback has undone.
                self.repoint(handle, boxed, &[Step::item(0)]);
                Some(boxed)
            }
            (None, Target::Node(node)) => Some(node),
            _ => None,
        };
        match node.filter(|node| self.tree[*node].flags.has(Flags::HOST_OWNED)) {
            Some(node) => {
                self.tree.disown(node);
                Ok(())
            }
            None => {
                Err(Error::new(ErrorKind::Invalid, "the handle is not retained, and its value is not the host's own"))
            }
        }
    }

    /// What each entry of the table names, if that is in memory.
    pub(crate) fn entries_in_use(&mut self) -> Vec<(u32, Target)> {
        let len = self.handles.entries.len() as u32;
        let target = |index| {
            let generation = self.handles.entries[index as usize].generation;
            Some((index, self.any_target(self.encode(NodeId { index, generation }, IN_TABLE)).ok()?))
        };
        (0..len).filter_map(target).collect()
    }

    /// After a reload, makes these entries name these things, and ends all others.
    pub(crate) fn rename_handles(&mut self, targets: Vec<(u32, Target)>) {
        let handles = &mut self.handles;
        handles.known = FlatMap::default();
        handles.entries.iter_mut().for_each(|entry| entry.subject = None);
        for (index, target) in targets {
            let (node, subject) = match target {
                Target::Node(node) => (node, Subject::Part(self.tree.origin(node), [].into())),
                Target::Member(node, steps) => (node, Subject::Part(self.tree.origin(node), steps)),
                Target::Method(method) => (NodeId::ROOT, Subject::Method(method)),
            };
            let entry = &mut handles.entries[index as usize];
            (entry.node, entry.subject) = (node, Some(subject.clone()));
            handles.known.get_or_insert_with(subject, || index);
        }
        let unused = (0..).zip(&mut handles.entries).filter(|(_, entry)| entry.subject.is_none());
        let reusable = unused.filter_map(|(index, entry)| {
            entry.boxed = None;
            (entry.generation < MAX_GENERATION).then_some(index)
        });
        handles.free = reusable.collect();
    }

    /// Runs `work`, during which the tree says nothing of which entries are still needed.
    pub(crate) fn without_pruning<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let prune_at = std::mem::replace(&mut self.handles.prune_at, usize::MAX);
        let result = work(self);
        self.handles.prune_at = prune_at;
        result
    }

    pub(crate) fn restore_handles(&mut self) {
        self.tree.drop_host_holds();
        let retained: Vec<Handle> = self.handles.retained.keys().copied().collect();
        for handle in retained {
            if let Ok(Target::Node(node) | Target::Member(node, _)) = self.any_target(handle) {
                self.tree.hold_for_host(handle, node);
            }
        }
    }

    /// Whether the object that `handle` names may be alive in some snapshot.
    pub fn could_revive(&mut self, handle: Handle) -> bool {
        let mut could = false;
        self.in_each_snapshot(|tree, handles| {
            let entry = handles.entries.get(handle.id().index());
            could |= match entry.filter(|entry| entry.generation == handle.id().generation) {
                _ if handle.0 & IN_TABLE == 0 => tree.is_alive(handle.id()),
                Some(Entry { subject: Some(Subject::Part(origin, _)), .. }) => tree.may_be_alive(*origin),
                _ => false,
            };
        });
        could
    }

    /// Frees the entries whose subject is neither in the world nor in any snapshot.
    fn prune_handles(&mut self) {
        let is_gone = |index: &u32, tree: &Tree, handles: &Handles| {
            let entry = &handles.entries[*index as usize];
            entry.subject.is_some() && !entry.may_be_in(tree)
        };
        let all = 0..self.handles.entries.len() as u32;
        let mut gone: Vec<u32> = all.filter(|index| is_gone(index, &self.tree, &self.handles)).collect();
        self.in_each_snapshot(|tree, handles| gone.retain(|index| is_gone(index, tree, handles)));
        let handles = &mut self.handles;
        for index in gone {
            handles.forget_subject(index);
            handles.free.extend((handles.entries[index as usize].generation < MAX_GENERATION).then_some(index));
        }
        handles.prune_at = 2 * (handles.entries.len() - handles.free.len()) + 256;
    }
}

impl Handles {
    fn forget_subject(&mut self, index: u32) {
        let subject = self.entries[index as usize].subject.take();
        if let Some(subject) = subject.filter(|subject| self.known.get(subject) == Some(&index)) {
            self.known.remove(&subject);
        }
    }
}

impl Entry {
    fn may_be_in(&self, tree: &Tree) -> bool {
        let Some(Subject::Part(origin, steps)) = &self.subject else { return true };
        let is_deleted = || tree.exists(self.node) && steps.first().is_some_and(|step| tree.has_lost(self.node, *step));
        tree.may_have(*origin) && !is_deleted() || self.boxed.is_some_and(|boxed| tree.exists(boxed))
    }
}
