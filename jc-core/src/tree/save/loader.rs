//! Building the tree of an image: first its objects, then what points at them.

use hashbrown::HashSet;

use super::members::Pending;
use super::moved::Moved;
use super::report::Report;
use super::resolve::Resolver;
use super::{Change, ChangeKind, FLAGS, Memory, Named, Numbering};
use crate::defs::{DefFlags, LinkId, Mode};
use crate::image::names::Owners;
use crate::image::{At, FirstUse, Image, Member, Role, Value, flag};
use crate::tree::{Flags, Loc, Node, NodeId, PackId};
use crate::{Codec, Error, ErrorKind, MethodId, Result, Step, Tag, Target, Val, World};

/// The error for an image that no save has.
#[cold]
pub(super) fn corrupt(what: &str) -> Error {
    Error::new(ErrorKind::Content, format!("it is corrupt: {what} in it makes no sense"))
}

/// Fills a world in which nothing has happened yet.
pub struct Loader<'a> {
    /// The world that is being filled.
    pub world: &'a mut World,
    pub(super) image: &'a Image,
    pub(super) codec: Codec,
    pub(super) memory: &'a Memory,
    pub(super) resolver: Resolver<'a>,
    pub(super) owners: Owners,
    pub(super) parts: Vec<Vec<u32>>,
    pub(super) nodes: Numbering,
    pub(super) methods: Vec<Result<MethodId>>,
    pub(super) packs: Vec<PackId>,
    /// For each text, the string that the game has and the one that the definitions have, or null until it is needed.
    pub(super) strings: Vec<[Val; 2]>,
    pub(super) report: Report,
    pub(super) moved: Moved,
    pub(super) pending: Vec<Pending>,
    /// The objects that have a node and no members yet, each with its depth.
    pub(super) unfilled: Vec<(u32, u32)>,
    /// The files' own objects that are not where they were, each with the reason to give if it is dropped.
    pub(super) homeless: Vec<(u32, &'static str)>,
    /// The ids that made objects had in this world, and get again.
    former: Numbering,
    may_drop: bool,
    keeps_hosts: bool,
    fresh: Vec<NodeId>,
}

/// What is left to do once a load can no longer fail.
#[derive(Default)]
pub struct Loaded {
    /// The node of each object.
    pub nodes: Numbering,
    /// The report.
    pub changes: Vec<Change>,
    /// The objects that the files have added to started ones, in the order written.
    pub fresh: Vec<NodeId>,
    /// After a reload, what each entry of the table of handles names.
    pub(crate) handles: Vec<(u32, Target)>,
}

impl<'a> Loader<'a> {
    /// Builds the tree. `former` has the nodes that the objects had in this world, if they ever were in it.
    /// With `may_drop`, an object whose prefab is gone is dropped, and is not an error. With `keeps_hosts`, what was the
    /// host's own stays so even if it has no handle to it.
    pub fn new(
        world: &'a mut World,
        image: &'a Image,
        (codec, memory): (Codec, &'a Memory),
        former: &[NodeId],
        (may_drop, keeps_hosts): (bool, bool),
    ) -> Result<Self> {
        let resolver = Resolver::new(image, 3 * world.tree.defs.limits.nesting)?;
        let mut parts = vec![Vec::new(); image.objects.len()];
        for (number, object) in (0..).zip(&image.objects) {
            if let Role::Part(parent) = object.role {
                parts[..number as usize].get_mut(parent as usize).ok_or_else(|| corrupt("a part"))?.push(number);
            }
        }
        let (owners, nodes) = (image.owners(), vec![NodeId::default(); image.objects.len()]);
        let (methods, packs, report, moved, pending, unfilled, homeless, fresh) = Default::default();
        let (strings, former) = (vec![[Val::NULL; 2]; image.texts.len()], former.to_vec());
        #[rustfmt::skip]
        let mut loader = Self {
            world, image, codec, memory, resolver, owners, parts, nodes, methods, packs, strings, report, moved, pending,
            unfilled, homeless, former, may_drop, keeps_hosts, fresh,
        };
        loader.build().map(|()| loader)
    }

    /// The error for a layer's part of an image that no save has.
    pub fn corrupt(what: &str) -> Error {
        corrupt(what)
    }

    /// The node of an object, unless that has been dropped.
    pub fn object(&self, number: u32) -> Result<Option<NodeId>> {
        let node = *self.nodes.get(number as usize).ok_or_else(|| corrupt("an object"))?;
        Ok((node != NodeId::default()).then_some(node))
    }

    /// The same, unless it has been removed: that has no subscriptions, waits or states.
    pub fn live_object(&self, number: u32) -> Result<Option<NodeId>> {
        Ok(self.object(number)?.filter(|node| self.world.tree.is_alive(*node)))
    }

    /// What a reference to an object leads to. One to a prefab follows that to the prefab that has taken its place.
    pub(super) fn reference(&mut self, number: u32) -> Result<Option<NodeId>> {
        if let node @ Some(_) = self.object(number)? {
            return Ok(node);
        }
        let object = &self.image.objects[number as usize];
        let is_prefab = matches!(object.role, Role::Part(_)) && object.flags & flag::PREFAB != 0;
        let heir = if is_prefab { self.source(object.place)?.ok().filter(|found| !found.is_part) } else { None };
        Ok(heir.and_then(|heir| self.world.tree.original(heir.place).ok()))
    }

    /// The objects that are started and alive, each with its number.
    pub fn started(&self) -> Vec<(u32, NodeId)> {
        let is_started = |(_, node): &(u32, NodeId)| {
            *node != NodeId::default()
                && self.world.tree[*node].flags.only(Flags::STARTED.or(Flags::REMOVED)) == Flags::STARTED
        };
        (0..).zip(self.nodes.iter().copied()).filter(is_started).collect()
    }

    fn build(&mut self) -> Result<()> {
        let image = self.image;
        let root =
            image.objects.first().filter(|root| matches!(self.place(root.place).map(|place| &place.at), Ok(At::Root)));
        root.filter(|root| root.flags & flag::REMOVED == 0).ok_or_else(|| corrupt("the root"))?;
        let state = &mut self.world.tree.state;
        (state.random, state.last_id, state.last_fresh_key) = (image.random, image.last_id, image.last_fresh_key);
        if !(0..1 << 62).contains(&image.last_id) || image.last_fresh_key > 1 << 62 {
            return Err(corrupt("a counter"));
        }
        self.reserve_ids();
        self.make_methods()?;
        self.adopt(0, NodeId::ROOT, 0)?;
        let mut tops = vec![NodeId::ROOT];
        for (number, object) in (0..).zip(&image.objects) {
            if number > 0 && self.owners[number as usize].is_none() && !matches!(object.role, Role::Part(_)) {
                tops.extend(self.make(number, None, 0)?);
            }
            self.fill_all()?;
        }
        self.find_fresh(self.nodes.iter().copied().filter(|node| *node != NodeId::default()).collect())?;
        self.house_the_homeless()?;
        self.restore_origins()?;
        self.make_packs()?;
        self.settle_pending()?;
        image.first_uses.iter().try_for_each(|first_use| self.restore_first_use(first_use))?;
        for top in tops {
            self.world.tree.measure_height(top);
            self.bind_new_references(top);
            match self.world.tree[top].flags.has(Flags::REMOVED) {
                true => self.world.tree.state.garbage.push(top.into()),
                false => self.world.tree.orphan(top),
            }
        }
        Ok(())
    }

    /// Fills the objects that are in line, and so all that is in them. Returns their numbers.
    pub(super) fn fill_all(&mut self) -> Result<Vec<u32>> {
        let mut filled = Vec::new();
        while let Some((number, depth)) = self.unfilled.pop() {
            self.fill(number, depth)?;
            filled.push(number);
        }
        Ok(filled)
    }

    /// Keeps the nodes that made objects had free for them, so that the host's handles to those go on working.
    fn reserve_ids(&mut self) {
        let (tree, mut reserved) = (&mut self.world.tree, HashSet::new());
        self.former.resize(self.image.objects.len(), NodeId::default());
        for (former, object) in self.former.iter_mut().zip(&self.image.objects) {
            let is_known =
                tree.generations.get(former.index()).is_some_and(|last| (1..=*last).contains(&former.generation));
            if !(matches!(object.role, Role::Made) && former.index != 0 && is_known && reserved.insert(former.index)) {
                *former = NodeId::default();
            }
        }
        let len = reserved.iter().max().map_or(1, |last| last + 1);
        tree.state.nodes.resize(len as usize, Node { generation: 0, ..tree.state.nodes[0] });
        tree.state.free_nodes.extend((1..len).rev().filter(|index| !reserved.contains(index)));
    }

    /// Gives a node to an object that was made or moved, unless its definition is gone.
    pub(super) fn make(&mut self, number: u32, parent: Option<NodeId>, depth: u32) -> Result<Option<NodeId>> {
        let object = self.image.objects.get(number as usize).filter(|object| !matches!(object.role, Role::Part(_)));
        let (object, is_made) =
            object.map(|object| (object, matches!(object.role, Role::Made))).ok_or_else(|| corrupt("a child"))?;
        let def = match self
            .source(object.place)?
            .and_then(|found| self.world.tree.defs.survey(found.def).map(|_| found.def))
        {
            Ok(def) => def,
            Err(error) if is_made && !self.may_drop && !self.is_removed(number) => {
                let path = self.object_path(number);
                return Err(error.with_prefix(&format!("the prefab of {path} is gone: ")));
            }
            Err(error) => {
                self.note(ChangeKind::Dropped, Some(number), None, error.message().to_owned());
                return Ok(None);
            }
        };
        let tree = &mut self.world.tree;
        tree.reserve(size_of::<Node>())?;
        let mut flags = parent.map_or(Flags::NONE, |parent| tree[parent].flags.only(REMOVED));
        flags.set(if is_made { Flags::MADE } else { Flags::MOVED });
        let is_static = matches!(object.role, Role::Moved { from: Some(0), .. });
        let former = std::mem::take(&mut self.former[number as usize]);
        let node = if former == NodeId::default() {
            tree.add_node(def, flags)
        } else {
            tree.state.nodes[former.index()] = Node { generation: former.generation, ..tree.new_node(def, flags) };
            former
        };
        parent.into_iter().for_each(|parent| tree[node].parent = parent.index);
        if parent.is_none() && object.flags & flag::REMOVED != 0 {
            tree[node].flags.set(REMOVED.or(Flags::DOOMED));
        }
        // Only a host that has had it, or can find it, can give it up.
        if parent.is_none()
            && object.flags & flag::HOST_OWNED != 0
            && (former == node || !is_made || object.id.is_some() || self.keeps_hosts)
        {
            tree[node].flags.set(Flags::HOST_OWNED);
        }
        let heir = self.heir_of_moved(number)?;
        self.moved.vacant.extend(heir.map(|heir| heir.def));
        if is_static && (heir.is_some() || self.origin_path(number)?.is_some()) {
            self.world.tree[node].flags.set(Flags::STATIC);
        }
        self.adopt(number, node, depth).map(|()| Some(node))
    }

    /// Makes `node` the object `number`, and puts it in line to be filled.
    pub(super) fn adopt(&mut self, number: u32, node: NodeId, depth: u32) -> Result<()> {
        let (tree, object) = (&mut self.world.tree, &self.image.objects[number as usize]);
        let is_new = std::mem::replace(&mut self.nodes[number as usize], node) == NodeId::default();
        if !is_new || depth > 3 * tree.defs.limits.nesting {
            return Err(corrupt("the nesting"));
        }
        let (around, is_part) =
            (tree.parent(node).map_or(Flags::NONE, |parent| tree[parent].flags), matches!(object.role, Role::Part(_)));
        let kept = [Flags::STARTED, Flags::DISABLED, Flags::UNBOUND, Flags::AIMED_AT]
            .into_iter()
            .chain((!is_part).then_some(Flags::PREFAB));
        tree[node].flags.clear(Flags::STARTED.or(Flags::MUTED));
        for own in kept.filter(|own| FLAGS.iter().any(|(known, saved)| known == own && object.flags & saved != 0)) {
            tree[node].flags.set(own);
        }
        if tree[node].flags.has(Flags::DISABLED) || around.has(Flags::MUTED) {
            tree[node].flags.set(Flags::MUTED);
        }
        if object.flags & flag::DIRTY != 0 {
            tree.own(node)?;
            tree.mark_dirty(node);
        }
        if let Some(id) = object.id {
            if !(1..=self.image.last_id).contains(&id) || tree.state.by_id.insert(id, node).is_some() {
                return Err(corrupt("an id"));
            }
            tree.state.ids.insert(node.index, id);
            tree[node].flags.set(Flags::HAS_ID);
        }
        let is_no_longer_prefab =
            is_part && object.flags & flag::PREFAB != 0 && !tree[node].flags.has(Flags::PREFAB.or(Flags::STARTED));
        self.fresh.extend((is_no_longer_prefab && around.has(Flags::STARTED)).then_some(node));
        self.unfilled.push((number, depth));
        Ok(())
    }

    /// Each part that had something to start is in the image, so one that has no node is new.
    pub(super) fn find_fresh(&mut self, holders: Vec<NodeId>) -> Result<()> {
        for node in holders {
            let tree = &mut self.world.tree;
            if tree[node].flags.only(Flags::STARTED.or(Flags::REMOVED)) != Flags::STARTED
                || !tree.defs.survey(tree[node].def)?.has(DefFlags::LIVELY)
            {
                continue;
            }
            for loc in tree.positions(node).map(|pos| Loc { node, pos }) {
                let val = tree.settled(loc);
                let wanted = DefFlags::LIVELY.or(DefFlags::PREFAB);
                if val.tag() == Tag::LAZY
                    && tree.defs.survey(val.as_def())?.only(wanted) == DefFlags::LIVELY
                    && !(tree[node].flags.has(Flags::STATIC) && self.moved.vacant.contains(&val.as_def()))
                {
                    let part = tree.make_child(loc, val.as_def())?;
                    tree[part].flags.clear(Flags::STARTED);
                    self.fresh.push(part);
                }
            }
        }
        Ok(())
    }

    /// Binds the `-tw` and `-ts` references that the files have added to copies which are placed already.
    fn bind_new_references(&mut self, top: NodeId) {
        let tree = &mut self.world.tree;
        let mut unvisited = Vec::from_iter((!tree[top].flags.has(Flags::UNBOUND.or(Flags::REMOVED))).then_some(top));
        while let Some(node) = unvisited.pop() {
            if tree[node].flags.has(Flags::STATIC) || !tree.def_flags(node).has(DefFlags::BINDS) {
                tree.each_child(node, |_, child| unvisited.push(child));
            } else if node == top {
                tree[node].flags.set(Flags::UNBOUND);
            } else {
                tree.bind_all(node);
            }
        }
    }

    fn restore_first_use(&mut self, FirstUse { holder, binding }: &FirstUse) -> Result<()> {
        let Ok(holder) = self.source(*holder)? else { return Ok(()) };
        let defs = &mut self.world.tree.defs;
        let members = (0..defs.store.len(holder.def)).filter_map(|slot| defs.member(holder.def, slot).ok());
        let mut links: Vec<LinkId> = members.filter(|val| val.tag() == Tag::LINK).map(|val| LinkId(val.id())).collect();
        links.extend(defs.resolved(holder.def).iter().flat_map(|resolved| &resolved.bases));
        links.retain(|link| {
            matches!(self.world.tree.defs.links[link.0 as usize].mode, Mode::Weak | Mode::Strong | Mode::Optimized)
        });
        // Two that are written alike are told apart only while their file is unchanged.
        let own = self.link(binding.link)?.ok().filter(|own| links.contains(own));
        let is_free = |link: &LinkId| {
            !self.world.tree.state.first_uses.contains_key(&self.world.tree.first_use(*link, holder.def))
        };
        let link = own.or_else(|| links.into_iter().filter(is_free).find(|link| self.is_same_link(*link, binding)));
        if let Some(link) = link
            && let Some(bound) = self.bound(link, binding)?
        {
            let tree = &mut self.world.tree;
            tree.state.first_uses.insert(tree.first_use(link, holder.def), (bound, holder.def));
        }
        Ok(())
    }

    /// Fails if the object that was started as the game is gone, as it is in a save of some other game.
    pub fn check_game(&self) -> Result<()> {
        let is_game = |member: &&Member| self.image.member_name(member, 0) == "GAME";
        match self.image.objects[0].members.iter().find(is_game).map(|member| &member.value) {
            Some(&Value::Weak(game)) if self.object(game)?.is_none() => {
                let path = self.object_path(game);
                Err(Error::new(ErrorKind::NotFound, format!("its game was {path}, which is not in the files")))
            }
            _ => Ok(()),
        }
    }

    /// Ends the load.
    pub fn finish(mut self) -> Result<Loaded> {
        let unused = self.former.iter().filter(|former| **former != NodeId::default());
        self.world.tree.state.free_nodes.extend(unused.map(|former| former.index));
        let mut handles = Vec::new();
        for (entry, named) in &self.memory.handles {
            let target = match *named {
                Named::Method(method) => self.method(method)?.ok().map(Target::Method),
                Named::Part(object, _, ref steps) if steps.is_empty() => self.reference(object)?.map(Target::Node),
                Named::Part(object, first, ref steps) => match self.object(object)? {
                    Some(node) => {
                        let first =
                            first.map_or(Ok(Some(steps[0])), |first| self.step(first, self.world.tree[node].def))?;
                        first.map(|first: Step| {
                            Target::Member(node, [first].iter().chain(&steps[1..]).copied().collect())
                        })
                    }
                    None => None,
                },
            };
            handles.extend(target.map(|target| (*entry, target)));
        }
        for lent in &self.memory.lent {
            self.object(*lent)?.into_iter().for_each(|node| self.world.tree.lend(Val::object(node)));
        }
        Ok(Loaded { nodes: self.nodes, changes: self.report.changes, fresh: self.fresh, handles })
    }
}

/// The flags of all that has been removed.
pub(super) const REMOVED: Flags = Flags::REMOVED.or(Flags::STOPPING).or(Flags::CLOSED);
