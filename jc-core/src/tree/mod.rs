//! The live tree: a node for each object or list that has been touched, holding only what differs from its definition.
//!
//! Nothing here may let the game tell whether a node exists yet. Looking makes nodes; it never marks, binds or counts.

mod bind;
mod collect;
mod copy;
mod cursor;
mod dump;
mod edit;
mod explain;
mod gather;
mod glance;
mod groups;
mod hash;
mod hold;
mod hot;
mod layout;
mod life;
mod mute;
mod node;
mod origin;
mod outline;
mod pack;
mod read;
mod recall;
mod remove;
mod resources;
mod rope;
mod roster;
mod rows;
mod save;
mod search;
mod show;
mod spawn;
mod table;
mod text;
mod watch;
mod write;

use std::collections::BTreeMap;

use hashbrown::HashMap;
use smallvec::SmallVec;

pub use dump::Visitor;
pub use edit::Name;
pub use glance::PlainParts;
pub use hash::Hasher;
pub(crate) use hash::hash_inert;
pub use hot::{Hinted, Hot, Seat, poke_lane, poke_slot};
pub use life::Part;
pub use node::{Flags, NodeId};
pub(crate) use node::{MAX_GENERATION, MAX_NODES, Node};
pub(crate) use origin::Origin;
pub use outline::Outline;
pub use pack::PackId;
pub use read::Intent;
pub(crate) use recall::RecentSlots;
pub(crate) use resources::Census;
pub use resources::{Attacher, ResourceId, Why};
pub use roster::Address;
pub use save::{Change, ChangeKind, Loaded, Loader, Memory, Numbering, Saver};
pub use search::Searched;
pub use watch::Stirred;

use crate::defs::{LinkId, PlaceId};
use crate::explain::Notes;
use crate::flat::Slab;
use crate::native::Pools;
use crate::{DefId, Defs, FlatMap, Handle, Limits, Result, Step, Val};

/// A slot: a member of an object or an item of a list. It holds until the node's members next change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Loc {
    pub node: NodeId,
    /// The index in a list, the slot in a shape, or the entry in a table.
    pub pos: u32,
}

reusing_clone! {
    /// All of the tree that a snapshot holds. It is plain data, with no address in it.
    #[derive(Default)]
    pub(crate) struct State {
        nodes: Vec<Node>,
        free_nodes: Vec<u32>,
        rows: rows::Rows,
        tables: Slab<table::Table>,
        ropes: Slab<rope::Rope>,
        strings: Slab<Option<text::Counted>>,
        natives: Pools,
        packs: Slab<pack::Pack>,
        /// For each node, how many methods, jobs and posted calls of other objects have it.
        pins: Vec<u32>,
        /// Nodes that are no longer where their definition put them, both ways round.
        moved: FlatMap<Origin, NodeId>,
        origins: FlatMap<u32, Origin>,
        /// For a node, a hidden object: its deleted plain members, which `-s` still reads, and its bound bases.
        annexes: FlatMap<u32, NodeId>,
        /// What `-w` and `-s` references that leave `DOCS` found when the game first used them, and what holds each.
        first_uses: BTreeMap<u64, (Val, DefId)>,
        /// The `each` loops that are under way in a list.
        cursors: HashMap<u32, SmallVec<[PackId; 2]>>,
        ids: FlatMap<u32, i64>,
        by_id: FlatMap<i64, NodeId>,
        last_id: i64,
        last_fresh_key: u64,
        random: u64,
        /// Nodes that may have no parent and no keeper when the entry ends.
        orphans: Vec<NodeId>,
        /// What may have lost its last holder.
        garbage: Vec<Val>,
        /// Parentless results of the host's calls, kept until the next frame.
        lent: Vec<NodeId>,
        /// The node that each of the host's retained handles holds, and for each such node how many do.
        host_holds: FlatMap<Handle, NodeId>,
        host_held: FlatMap<NodeId, u32>,
        /// Memory that the lengths of the pools do not show.
        other_bytes: usize,
    }
}

/// The steps from an owner to a plain value, for each reference that is bound to one.
#[derive(Default)]
struct Tails {
    all: Vec<(LinkId, Box<[Step]>)>,
    ids: HashMap<(LinkId, Box<[Step]>), u32>,
}

/// The definitions, and the live objects over them.
pub struct Tree {
    /// What has happened to the nodes that are watched.
    pub stirred: Stirred,
    /// The definitions.
    pub defs: Defs,
    pub(crate) state: State,
    pub(crate) resources: resources::Resources,
    /// For each node slot, the last generation given out. A rollback leaves these be, so what it undoes stays stale.
    generations: Vec<u32>,
    /// The node that each place's object had when last asked.
    place_nodes: HashMap<PlaceId, NodeId>,
    tails: Tails,
    pub(crate) notes: Notes,
    /// The numbers of the objects, while a recording or a replay is on.
    roster: Option<Box<roster::Roster>>,
    /// How much may be allocated before the memory is added up again.
    allowance: usize,
    index_bytes: usize,
    /// The bytes of strings and native values made since they were last swept.
    unswept: usize,
    /// How many parts of objects that were being removed have been given a node.
    late_parts: u64,
    /// The objects whose `exit` or `deinit` is running. What is around one of these is half stopped.
    pub being_stopped: Vec<NodeId>,
    /// How many cursors and listed indices changes to lists have updated, for a script to be charged with.
    pub toil: usize,
}

impl Tree {
    pub(crate) fn new(limits: Limits, seed: u64) -> Self {
        let mut tree = Self {
            defs: Defs::new(limits),
            state: State { random: seed, ..State::default() },
            resources: resources::Resources::default(),
            generations: Vec::new(),
            place_nodes: HashMap::new(),
            tails: Tails::default(),
            notes: Notes::default(),
            roster: None,
            stirred: Stirred::default(),
            allowance: 0,
            index_bytes: 0,
            unswept: 0,
            late_parts: 0,
            being_stopped: Vec::new(),
            toil: 0,
        };
        tree.add_node(tree.defs.root, Flags::STATIC.or(Flags::MADE));
        tree
    }

    /// The definition that `node` differs from.
    #[inline]
    pub(crate) fn def_of(&self, node: NodeId) -> DefId {
        self[node].def
    }

    /// About how many bytes the definitions and the game's state take.
    pub fn bytes(&self) -> usize {
        let state = &self.state;
        let nodes = (state.nodes.len() - state.free_nodes.len()) * (size_of::<Node>() + size_of::<u32>());
        let maps = (state.moved.len() + state.ids.len()) * 64 + size_of_val(&state.garbage[..]);
        let slabs = state.tables.bytes() + state.ropes.bytes() + state.strings.bytes() + state.packs.bytes();
        let pools = nodes + maps + slabs + state.rows.bytes() + state.natives.bytes() + state.other_bytes;
        self.defs.bytes() + pools + self.resources.bytes() + self.index_bytes
    }

    /// The part of [`Tree::bytes`] that the definitions take.
    pub fn definition_bytes(&self) -> usize {
        self.defs.bytes()
    }

    /// Fails if `bytes` more would pass the memory limit. It comes before a change, so that none is left half made.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        match self.allowance.checked_sub(bytes) {
            Some(left) => self.allowance = left,
            None => self.renew_allowance(bytes)?,
        }
        Ok(())
    }

    #[cold]
    fn renew_allowance(&mut self, bytes: usize) -> Result<()> {
        let left = self.defs.limits.memory_bytes.checked_sub(self.bytes().saturating_add(bytes));
        let left = left.filter(|_| self.state.nodes.len() + (1 << 20) < MAX_NODES);
        self.allowance = left.ok_or_else(|| self.defs.limits.memory_error())?.min(1 << 20);
        Ok(())
    }

    /// Counts `bytes` of a layer's game state against the memory limit.
    #[inline]
    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        self.reserve(bytes)?;
        self.state.other_bytes += bytes;
        Ok(())
    }

    /// The same for what has been allocated already, and so cannot be refused. The next thing that is made can.
    pub fn charge_anyway(&mut self, bytes: usize) {
        self.allowance = self.allowance.saturating_sub(bytes);
        self.state.other_bytes += bytes;
    }

    /// Says how much a layer keeps that it works out from the tree, and that is not game state.
    pub fn set_index_bytes(&mut self, bytes: usize) {
        self.allowance = self.allowance.saturating_sub(bytes.saturating_sub(self.index_bytes));
        self.index_bytes = bytes;
    }

    /// Undoes a [`Tree::charge`].
    #[inline]
    pub fn refund(&mut self, bytes: usize) {
        self.state.other_bytes -= bytes;
    }

    /// Has the game's random numbers begin again.
    pub fn set_seed(&mut self, seed: u64) {
        self.state.random = seed;
    }

    /// The next of the game's random numbers, from 0 up to but not including 1. The generator is SplitMix64.
    pub fn random(&mut self) -> f64 {
        next_random(&mut self.state.random)
    }

    /// The lasting id of `node`, which it gets when it is first asked for one.
    pub fn id(&mut self, node: NodeId) -> i64 {
        let state = &mut self.state;
        state.nodes[node.index()].flags.set(Flags::HAS_ID);
        *state.ids.get_or_insert_with(node.index, || {
            state.last_id += 1;
            state.by_id.insert(state.last_id, node);
            state.last_id
        })
    }

    /// The object with this lasting id, unless it has been removed.
    pub fn by_id(&self, id: i64) -> Option<NodeId> {
        self.state.by_id.get(&id).copied().filter(|node| self.is_alive(*node))
    }
}

#[inline]
fn next_random(state: &mut u64) -> f64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    (crate::digest::scramble(*state) >> 11) as f64 / (1_u64 << 53) as f64
}
