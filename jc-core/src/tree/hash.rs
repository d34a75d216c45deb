//! The hash of the game's state: what differs from the definitions, with each object named by where it is.
//!
//! It may not depend on which nodes exist, on their ids, or on which files have been read.

use hashbrown::{HashMap, HashSet};

use super::{Flags, Loc, NodeId, Outline, Tree};
use crate::{Digest, Handle, Layers, MethodId, Tag, Target, Val, World};

/// Builds the world's hash. Layers add their state to it.
pub struct Hasher<'a> {
    tree: &'a Tree,
    layers: &'a Layers,
    digest: Digest,
    /// What each object outside the tree is called: a hash of its content, in which all such objects look alike.
    loose: HashMap<NodeId, u64>,
    /// Those whose content is still to be added in full.
    unvisited: Vec<NodeId>,
    pub(super) naming_loose: bool,
    pub(super) outline: Option<Outline>,
    /// The living object of each handle that is in a native value.
    archived: HashMap<Handle, NodeId>,
}

impl World {
    /// A hasher that has the tree in it.
    pub(crate) fn hasher(&mut self, outline: Option<Outline>) -> Hasher<'_> {
        // Finding a handle's object may give it a node, which cannot be done while the tree is being walked.
        let pools = [&self.tree.state.natives, &self.tree.defs.natives];
        let handles: Vec<Handle> = pools.into_iter().flat_map(|pools| pools.archived_handles()).collect();
        let living = |handle| match self.target(handle) {
            Ok(Target::Node(node)) if self.tree.is_alive(node) => Some((handle, node)),
            _ => None,
        };
        let archived = handles.into_iter().filter_map(living).collect();
        Hasher::new(&self.tree, &self.layers, archived, outline)
    }
}

pub(crate) fn hash_inert(val: Val) -> u64 {
    // Platforms disagree on the bits of a NaN.
    let float = |float: f64| if float.is_nan() { u64::MAX } else { float.to_bits() };
    let (kind, content) = match val.tag() {
        Tag::BOOL => (1, val.as_int() as u64),
        Tag::INT => (2, val.as_int() as u64),
        Tag::FLOAT => (3, float(val.as_float())),
        Tag::V2 | Tag::V3 => {
            let lanes = val.lanes().into_iter().fold(Digest::default(), |digest, lane| digest.and(float(lane.into())));
            (if val.tag() == Tag::V2 { 4 } else { 5 }, lanes.finish())
        }
        _ => (0, 0),
    };
    Digest::of(kind).and(content).finish()
}

impl<'a> Hasher<'a> {
    fn new(tree: &'a Tree, layers: &'a Layers, archived: HashMap<Handle, NodeId>, outline: Option<Outline>) -> Self {
        let state = &tree.state;
        let digest = Digest::of(state.random).and(state.last_id as u64).and(state.last_fresh_key);
        let mut hasher = Self {
            tree,
            layers,
            digest,
            loose: HashMap::new(),
            unvisited: Vec::new(),
            naming_loose: false,
            archived,
            outline,
        };
        let root = hasher.differences(NodeId::ROOT, false);
        hasher.add(root.unwrap_or(0));
        let mut moved = 0_u64;
        for (origin, node) in state.moved.iter().filter(|(origin, _)| origin.made == NodeId::ROOT) {
            moved = moved.wrapping_add(Digest::of(tree.defs.places[origin.path].id).and(hasher.node(*node)).finish());
        }
        hasher.about(|_| "where an object of the files has gone".to_owned());
        hasher.add(moved);
        hasher.about(|_| "what a reference that leaves `DOCS` is bound to".to_owned());
        for (link, (bound, _)) in &state.first_uses {
            let target = hasher.slot(*bound);
            hasher.add(Digest::of(*link).and(target).finish());
        }
        hasher
    }

    /// The tree that is being hashed.
    pub fn tree(&self) -> &'a Tree {
        self.tree
    }

    /// The layers that are being hashed.
    pub fn layers(&self) -> &'a Layers {
        self.layers
    }

    /// Adds `word` to the hash.
    pub fn add(&mut self, word: u64) {
        self.digest.add(word);
        self.outline.iter_mut().for_each(|outline| outline.add(word));
    }

    /// A number for an object that exists, which depends on where it is and not on its id.
    pub fn node(&mut self, node: NodeId) -> u64 {
        let tree = self.tree;
        let (mut digest, mut top) = (Digest::of(6), node);
        while let Some(loc) = tree.loc_of(top) {
            let step = tree.step_at(loc);
            digest.add(step.key.to_bits() ^ u64::from(step.index));
            top = loc.node;
        }
        if top == NodeId::ROOT || self.naming_loose {
            return digest.and((top == NodeId::ROOT).into()).finish();
        }
        let name = self.loose.get(&top).copied().unwrap_or_else(|| {
            self.naming_loose = true;
            let name = self.whole(top, false);
            self.naming_loose = false;
            self.loose.insert(top, name);
            self.unvisited.push(top);
            name
        });
        digest.and(name).finish()
    }

    /// A number for a method.
    pub fn method(&self, method: MethodId) -> u64 {
        self.tree.defs.method(method).id
    }

    /// A number for a value that a register or a pack has.
    pub fn val(&mut self, val: Val) -> u64 {
        let (tree, mut digest) = (self.tree, Digest::of(7));
        if let Some(text) = tree.text(val) {
            digest.add_text(text);
        } else if let Some(native) = tree.native_ref(val) {
            native.hash(&mut digest, |handle| self.archived.get(&handle).copied().map(|node| self.node(node)));
        } else if let Some(method) = val.to_method() {
            digest.add(self.method(method));
        } else if let Some(node) = val.to_node() {
            digest = digest.and(self.node(node)).and((val.tag() == Tag::STRONG).into());
        } else if let Some(pack) = val.to_pack() {
            digest = tree.pack(pack).iter().fold(Digest::of(8), |digest, val| digest.and(self.val(*val)));
        } else {
            return hash_inert(val);
        }
        digest.finish()
    }

    pub(crate) fn finish(&mut self) -> u64 {
        let (mut loose, mut visited) = (0_u64, HashSet::new());
        while let Some(top) = self.unvisited.pop() {
            if visited.insert(top) {
                loose = loose.wrapping_add(self.whole(top, false));
            }
        }
        self.digest.and(loose).finish()
    }

    /// A number for what a slot holds, if that is not a child.
    fn slot(&mut self, val: Val) -> u64 {
        let tree = self.tree;
        let content = match val.tag() {
            Tag::OBJECT | Tag::WEAK_MEMBER if !tree.is_alive(val.as_node()) => hash_inert(Val::NULL),
            Tag::WEAK_MEMBER | Tag::STRONG_MEMBER => {
                let steps = tree.tails.all[val.aux() as usize].1.iter();
                steps
                    .fold(Digest::of(self.node(val.as_node())), |digest, step| {
                        digest.and(step.key.to_bits()).and(step.index.into())
                    })
                    .finish()
            }
            Tag::LINK => tree.defs.site_id(tree.defs.links[val.id() as usize].site),
            _ => self.val(val),
        };
        Digest::of(content).and(val.marks()).finish()
    }

    /// A number for a node that no definition accounts for.
    fn whole(&mut self, node: NodeId, parent_started: bool) -> u64 {
        let flags = self.tree[node].flags;
        let digest = Digest::of(self.tree.defs.def_id(self.tree[node].def));
        let marks = u64::from(flags.has(Flags::PREFAB)) | u64::from(flags.has(Flags::REMOVED)) << 1;
        self.note_node(node, digest.and(marks));
        digest.and(marks).and(self.differences(node, parent_started).unwrap_or(0)).finish()
    }

    /// A number for how `node` differs from its definition, or `None` if a part with no node would be the same.
    fn differences(&mut self, node: NodeId, parent_started: bool) -> Option<u64> {
        let (tree, flags) = (self.tree, self.tree[node].flags);
        // A part that gets its node while its parent is stopping, and is then deleted, is removed with the mark still on.
        let (mut digest, started) =
            (Digest::default(), flags.only(Flags::STARTED.or(Flags::REMOVED)) == Flags::STARTED);
        if started != (parent_started && !flags.has(Flags::PREFAB)) {
            digest.add(1);
        }
        if flags.has(Flags::DISABLED) {
            digest.add(6);
        }
        if flags.has(Flags::HAS_ID) {
            digest = digest.and(2).and(tree.state.ids[&node.index] as u64);
        }
        if let Some(annex) = tree.annex(node) {
            digest = digest.and(3).and(self.differences(annex, false).unwrap_or(0));
        }
        if flags.has(Flags::RESHAPED) {
            let keys = || tree.positions(node).map(|pos| tree.step_at(Loc { node, pos }).key);
            if flags.has(Flags::LIST) {
                digest = digest.and(4).and(tree.len(node).into());
            } else if !keys().eq(tree.defs.store.shapes.keys(tree.defs.store[tree[node].def].shape).iter().copied()) {
                digest = keys().fold(digest.and(5), |digest, key| digest.and(key.to_bits()));
            }
        }
        self.note_node(node, digest);
        for pos in tree.has_slots(node).then(|| tree.positions(node)).into_iter().flatten() {
            let (loc, val) = (Loc { node, pos }, tree.raw(Loc { node, pos }));
            let content = match (val.tag(), val.is_written() || flags.has(Flags::SHIFTED)) {
                (Tag::CHILD, true) => Some(self.whole(val.as_node(), started) ^ val.marks()),
                (Tag::CHILD, false) => self.differences(val.as_node(), started),
                (_, differs) => differs.then(|| self.slot(val)).map(|word| self.note_slot(loc, word)),
            };
            if let Some(content) = content {
                let step = tree.step_at(loc);
                digest = digest.and(step.key.to_bits() ^ u64::from(step.index)).and(content);
            }
        }
        (digest != Digest::default()).then(|| digest.finish())
    }
}
