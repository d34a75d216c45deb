use super::Tree;
use super::rows::grow;
use crate::DefId;
use crate::defs::DefFlags;

/// A handle has this many bits for a node's index, and for its generation.
pub(crate) const MAX_NODES: usize = 1 << 27;
pub(crate) const MAX_GENERATION: u32 = (1 << 20) - 1;
pub(super) const NO_PARENT: u32 = u32::MAX;

/// A live object or list. An id is never given out twice, not even after a rollback.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl NodeId {
    /// `ROOT`.
    pub const ROOT: Self = Self { index: 0, generation: 1 };

    /// A small number that no other existing node has, for a layer's own tables.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.index as usize
    }

    /// The id as one word, which a `Result` can return in a register.
    #[inline(always)]
    pub const fn to_bits(self) -> u64 {
        self.index as u64 | (self.generation as u64) << 32
    }

    /// The id that [`NodeId::to_bits`] gave.
    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// What is true of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u32);

flag_set!(Flags);

impl Flags {
    /// It is a list.
    pub const LIST: Self = Self(1);
    /// It has a row of its own. Without this or `LARGE`, it reads its definition's.
    pub(crate) const OWN_ROW: Self = Self(1 << 1);
    /// Its members are in a table, or its items in a rope.
    pub(crate) const LARGE: Self = Self(1 << 2);
    /// The game may have written to it or to something in it. If a node has this, so do its ancestors.
    pub(crate) const DIRTY: Self = Self(1 << 3);
    /// The game has added or removed members or items.
    pub(crate) const RESHAPED: Self = Self(1 << 4);
    /// A list whose items no longer have the indices that they have in its definition.
    pub(crate) const SHIFTED: Self = Self(1 << 5);
    /// It is the very object that the files put somewhere, not a copy.
    pub(crate) const STATIC: Self = Self(1 << 6);
    /// It was made, and is not a part that another node's definition gave it.
    pub(crate) const MADE: Self = Self(1 << 7);
    /// It is in `State::moved`.
    pub(crate) const MOVED: Self = Self(1 << 8);
    /// It is not started with its parent.
    pub const PREFAB: Self = Self(1 << 9);
    /// It acts by itself.
    pub const STARTED: Self = Self(1 << 10);
    /// It is being started, and `init` has not been called yet.
    pub const AWAITS_INIT: Self = Self(1 << 11);
    /// It or an ancestor is being removed, or has been.
    pub const STOPPING: Self = Self(1 << 12);
    /// It is what is being removed, not just inside that.
    pub(crate) const DOOMED: Self = Self(1 << 13);
    /// It has been stopped, and takes no more subscriptions, waits or jobs.
    pub const CLOSED: Self = Self(1 << 14);
    /// It has been removed, for good.
    pub const REMOVED: Self = Self(1 << 15);
    /// The host made or took it, and has not stored or released it yet.
    pub(crate) const HOST_OWNED: Self = Self(1 << 16);
    pub(crate) const HAS_ID: Self = Self(1 << 17);
    /// A reference is bound to one of its plain members.
    pub(crate) const AIMED_AT: Self = Self(1 << 18);
    pub(crate) const HAS_ANNEX: Self = Self(1 << 19);
    /// A copy with `-tw` or `-ts` references that bind when it is placed.
    pub(crate) const UNBOUND: Self = Self(1 << 20);
    /// One of its events has subscribers or is registered.
    pub const HEARD: Self = Self(1 << 21);
    /// It has a scope.
    pub const SCOPED: Self = Self(1 << 22);

    /// It has been removed, and has a strong reference to itself or to a part, so its holds never come to zero.
    pub(crate) const SELF_HELD: Self = Self(1 << 23);

    /// It is a state of a group.
    pub const STATE: Self = Self(1 << 24);
    /// The game has disabled it.
    pub const DISABLED: Self = Self(1 << 25);
    /// It or an ancestor is disabled, so its subscriptions are silent.
    pub const MUTED: Self = Self(1 << 26);
    /// The next write to it is noted.
    pub(crate) const WATCHED: Self = Self(1 << 27);

    /// The top bits are not flags. They are at least the levels of objects that the game has stored under this one,
    /// unless they are `TALL`.
    const HEIGHT_SHIFT: u32 = 28;
    pub(super) const TALL: u32 = u32::MAX >> Self::HEIGHT_SHIFT;

    #[inline(always)]
    pub(super) const fn height(self) -> u32 {
        self.0 >> Self::HEIGHT_SHIFT
    }

    pub(super) fn set_height(&mut self, height: u32) {
        self.0 = self.0 & ((1 << Self::HEIGHT_SHIFT) - 1) | height.min(Self::TALL) << Self::HEIGHT_SHIFT;
    }
}

/// 32 bytes: with its slot in a list, all that an untouched instance costs.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Zero while the node is free.
    pub(crate) generation: u32,
    pub(crate) def: DefId,
    /// Of an object that is not large, its shape. Of a list, its length.
    pub(crate) shape: u32,
    /// Where its members are: in the definitions, the rows, the tables or the ropes, as its flags say.
    pub(crate) row: u32,
    pub(crate) parent: u32,
    /// Its position in its parent; in a rope, its leaf.
    pub(crate) at: u32,
    /// What keeps it readable once it is removed. From then on, each child that is held counts too.
    pub(crate) holds: u32,
    pub(crate) flags: Flags,
}

impl Tree {
    /// All the nodes that exist.
    pub(super) fn all_nodes(&self) -> impl Iterator<Item = NodeId> {
        let ids = (0..).zip(&self.state.nodes).map(|(index, node)| NodeId { index, generation: node.generation });
        ids.filter(|node| node.generation != 0)
    }

    /// A parentless node that is exactly `def`, and has no id yet.
    #[inline(always)]
    pub(super) fn new_node(&self, def: DefId, mut flags: Flags) -> Node {
        let source = &self.defs.store[def];
        if source.flags.has(DefFlags::LIST) {
            flags.set(Flags::LIST);
        }
        let (shape, row) = (source.shape, source.row);
        Node { generation: 0, def, shape, row, parent: NO_PARENT, at: 0, holds: 0, flags }
    }

    /// The same, in the pool.
    #[inline]
    pub(super) fn add_node(&mut self, def: DefId, flags: Flags) -> NodeId {
        self.add_child(def, flags, NO_PARENT)
    }

    /// The same, naming its parent. The caller puts it in a slot there.
    #[inline(always)]
    pub(super) fn add_child(&mut self, def: DefId, flags: Flags, parent: u32) -> NodeId {
        let (state, node) = (&self.state, Node { parent, ..self.new_node(def, flags) });
        let index = state.nodes.len();
        let has_room = index < state.nodes.capacity() && index < self.generations.capacity();
        if !(has_room && state.free_nodes.is_empty() && index == self.generations.len()) {
            return self.add_in_any_slot(def, flags, parent);
        }
        self.state.nodes.push(Node { generation: 1, ..node });
        self.generations.push(1);
        NodeId { index: index as u32, generation: 1 }
    }

    #[inline(never)]
    fn add_in_any_slot(&mut self, def: DefId, flags: Flags, parent: u32) -> NodeId {
        let mut node = Node { parent, ..self.new_node(def, flags) };
        loop {
            let index = self.state.free_nodes.pop().unwrap_or_else(|| {
                grow(&mut self.state.nodes, 1);
                self.state.nodes.push(node);
                if self.generations.len() < self.state.nodes.len() {
                    grow(&mut self.generations, 1);
                    self.generations.push(0);
                }
                self.state.nodes.len() as u32 - 1
            });
            // A slot that has used up its generations is left empty for good.
            let generation = &mut self.generations[index as usize];
            if *generation < MAX_GENERATION {
                *generation += 1;
                node.generation = *generation;
                self.state.nodes[index as usize] = node;
                return NodeId { index, generation: node.generation };
            }
        }
    }

    /// Whether `node` has not been freed. A removed node may still exist.
    #[inline(always)]
    pub fn exists(&self, node: NodeId) -> bool {
        self.state.nodes.get(node.index()).is_some_and(|found| found.generation == node.generation)
    }

    /// Whether `node` has not been removed.
    #[inline(always)]
    pub fn is_alive(&self, node: NodeId) -> bool {
        is_alive(&self.state.nodes, node)
    }

    /// The flags of a node that exists.
    #[inline(always)]
    pub fn flags(&self, node: NodeId) -> Flags {
        self[node].flags
    }

    /// The same, for a layer to change its own.
    #[inline(always)]
    pub fn flags_mut(&mut self, node: NodeId) -> &mut Flags {
        &mut self[node].flags
    }

    /// The object or list that owns `node`.
    #[inline]
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        let index = self[node].parent;
        self.state.nodes.get(index as usize).map(|parent| NodeId { index, generation: parent.generation })
    }

    /// `node` and its ancestors, innermost first.
    #[inline]
    pub fn outwards(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self.parent(*node))
    }

    /// Whether `node` is a timer.
    pub fn is_timer(&self, node: NodeId) -> bool {
        self.def_flags(node).has(DefFlags::TIMER)
    }

    /// Whether `node` is a background task.
    pub fn is_task(&self, node: NodeId) -> bool {
        self.def_flags(node).has(DefFlags::TASK)
    }

    /// Whether `node` is a mounted folder.
    pub fn is_folder(&self, node: NodeId) -> bool {
        self.def_flags(node).has(DefFlags::FOLDER)
    }

    #[inline]
    pub(super) fn def_flags(&self, node: NodeId) -> DefFlags {
        self.defs.store[self[node].def].flags
    }

    #[inline]
    pub(super) fn mark_dirty(&mut self, node: NodeId) {
        if self[node].flags.has(Flags::WATCHED) {
            self.note_write(node);
        }
        let mut index = node.index;
        while let Some(node) = self.state.nodes.get_mut(index as usize).filter(|node| !node.flags.has(Flags::DIRTY)) {
            node.flags.set(Flags::DIRTY);
            index = node.parent;
        }
    }
}

#[inline(always)]
pub(super) fn is_alive(nodes: &[Node], node: NodeId) -> bool {
    nodes.get(node.index()).is_some_and(|found| found.generation == node.generation && !found.flags.has(Flags::REMOVED))
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    #[inline(always)]
    fn index(&self, node: NodeId) -> &Node {
        debug_assert!(self.exists(node), "a freed node is used");
        &self.state.nodes[node.index()]
    }
}

impl std::ops::IndexMut<NodeId> for Tree {
    #[inline(always)]
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        debug_assert!(self.exists(node), "a freed node is used");
        &mut self.state.nodes[node.index()]
    }
}
