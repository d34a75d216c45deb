//! Which objects a save holds, and what it says of each.

use hashbrown::HashMap;

use super::places::Places;
use super::texts::Texts;
use super::{FLAGS, Memory, Named, Numbering};
use crate::defs::DefFlags;
use crate::image::{FirstUse, Hidden, Image, Member, Object, Role, Slot, flag};
use crate::tree::{Flags, Loc, NodeId};
use crate::{Codec, MethodId, Result, Site, Tag, Target, Val, World};

/// Builds an image. An object is in it if it differs from its definition, or something that is in it names the object.
pub struct Saver<'w> {
    /// The world that is being saved.
    pub world: &'w mut World,
    pub(super) codec: Codec,
    pub(super) image: Image,
    pub(super) places: Places,
    pub(super) texts: Texts,
    pub(super) excerpts: HashMap<Site, u32>,
    pub(super) methods: HashMap<MethodId, u32>,
    pub(super) packs: HashMap<u32, u32>,
    pub(super) memory: Option<Memory>,
    nodes: Numbering,
    /// The number of each node plus one, by the node's index.
    numbers: Vec<u32>,
    /// How many objects have been written in full.
    written: usize,
}

/// A timer's `now` and `alpha` are not marked as written, and stay readable once it has stopped.
fn is_moved_gauge(val: Val) -> bool {
    val.tag() == Tag::GAUGE && val.as_int() != 0
}

impl<'w> Saver<'w> {
    /// Begins with the tree, and the objects that the game has taken out of the files.
    pub fn new(world: &'w mut World, codec: Codec) -> Result<Self> {
        let state = &world.tree.state;
        let image = Image {
            random: state.random,
            last_id: state.last_id,
            last_fresh_key: state.last_fresh_key,
            ..Image::default()
        };
        let moved = state.moved.iter().filter(|(origin, _)| origin.made == NodeId::ROOT);
        let mut moved: Vec<_> = moved.map(|(origin, node)| (world.tree.defs.places[origin.path].id, *node)).collect();
        moved.sort_unstable();
        let first_uses: Vec<_> = state.first_uses.values().copied().collect();
        let (places, texts, excerpts, methods, packs, nodes, numbers) = Default::default();
        let mut saver = Self {
            world,
            codec,
            image,
            places,
            texts,
            excerpts,
            methods,
            packs,
            memory: None,
            nodes,
            numbers,
            written: 0,
        };
        saver.object(NodeId::ROOT)?;
        moved.into_iter().try_for_each(|(_, node)| saver.object(node).map(drop))?;
        for (bound, holder) in first_uses {
            let first_use = FirstUse { holder: saver.place_of(holder)?, binding: saver.binding(bound)? };
            saver.image.first_uses.push(first_use);
        }
        Ok(saver)
    }

    /// Also saves the objects that only the host has.
    pub fn add_hosts_objects(&mut self) -> Result<()> {
        let (tree, state) = (&self.world.tree, &self.world.tree.state);
        let is_hosts = |node: &NodeId| tree[*node].flags.has(Flags::HOST_OWNED) || state.host_held.contains_key(node);
        let nodes: Vec<NodeId> = tree.all_nodes().filter(is_hosts).chain(state.lent.iter().copied()).collect();
        nodes.into_iter().try_for_each(|node| self.object(node).map(drop))
    }

    /// Makes the image one for a reload: native values stay in memory, and what each handle names is noted.
    pub fn keep_in_memory(&mut self) -> Result<()> {
        self.add_hosts_objects()?;
        let lent =
            self.world.tree.state.lent.clone().into_iter().map(|node| self.object(node)).collect::<Result<_>>()?;
        let mut memory = Memory { lent, ..Memory::default() };
        for (entry, target) in self.world.entries_in_use() {
            let named = match target {
                Target::Method(method) => Named::Method(self.method(method)?),
                Target::Node(node) => Named::Part(self.object(node)?, None, [].into()),
                Target::Member(node, steps) => {
                    let (object, is_own) = (self.object(node)?, self.is_games_list(node));
                    let place = self.image.objects[object as usize].place;
                    let slot =
                        self.world.tree.defs.slot(&self.world.tree.defs.store[self.world.tree[node].def], steps[0]);
                    Named::Part(object, slot.filter(|_| !is_own).map(|slot| self.slot_place(place, slot)), steps)
                }
            };
            memory.handles.push((entry, named));
        }
        self.memory = Some(memory);
        Ok(())
    }

    fn is_games_list(&self, node: NodeId) -> bool {
        self.world.tree[node].flags.has_all(Flags::LIST.or(Flags::RESHAPED))
    }

    /// The number of `node`, which exists, in the image.
    pub fn object(&mut self, node: NodeId) -> Result<u32> {
        if let Some(number) = self.numbers.get(node.index()).and_then(|number| number.checked_sub(1)) {
            return Ok(number);
        }
        let loc = self.world.tree.loc_of(node);
        let parent = loc.map(|loc| self.object(loc.node)).transpose()?;
        let (tree, flags) = (&self.world.tree, self.world.tree[node].flags);
        let is_item = loc.is_some_and(|loc| self.is_games_list(loc.node) && !tree.raw(loc).is_written());
        let (role, place) = match loc.zip(parent) {
            _ if flags.has(Flags::MADE) => (Role::Made, self.own_place(node, is_item)?),
            Some((loc, parent)) if !flags.has(Flags::MOVED) && !is_item => {
                let slot = tree.defs.slot(&tree.defs.store[tree[loc.node].def], tree.step_at(loc));
                let slot = slot.expect("a part is in its parent's definition");
                (Role::Part(parent), self.slot_place(self.image.objects[parent as usize].place, slot))
            }
            _ => {
                let steps = self.world.tree.origin(node).path;
                (
                    Role::Moved { from: None, steps: self.world.tree.defs.places[steps].depth },
                    self.own_place(node, true)?,
                )
            }
        };
        self.numbers.resize(self.numbers.len().max(node.index() + 1), 0);
        self.nodes.push(node);
        self.numbers[node.index()] = self.nodes.len() as u32;
        self.image.objects.push(Object { place, role, ..Object::default() });
        Ok(self.nodes.len() as u32 - 1)
    }

    /// Writes each object that has a number, and so all that those name. Returns them, in order.
    pub fn write_objects(&mut self) -> Result<&[NodeId]> {
        while let Some(&node) = self.nodes.get(self.written) {
            self.write_object(self.written, node)?;
            self.written += 1;
        }
        Ok(&self.nodes)
    }

    /// The image, its objects' nodes, and what a reload needs besides.
    pub fn finish(mut self) -> Result<(Image, Numbering, Memory)> {
        self.write_objects()?;
        // An object is not kept just because something came from it.
        for (index, node) in self.nodes.iter().enumerate() {
            if let Role::Moved { from, .. } = &mut self.image.objects[index].role {
                let made = self.world.tree.origin(*node).made;
                let number = self.numbers.get(made.index()).filter(|_| self.world.tree.exists(made));
                *from = number.and_then(|number| number.checked_sub(1));
            }
        }
        self.mark_lists();
        self.image.texts = self.texts.into_table();
        Ok((self.image, self.nodes, self.memory.unwrap_or_default()))
    }

    fn write_object(&mut self, index: usize, node: NodeId) -> Result<()> {
        let (tree, place) = (&self.world.tree, self.image.objects[index].place);
        let mut flags = FLAGS.iter().filter(|(own, _)| tree[node].flags.has(*own)).map(|(_, saved)| saved).sum();
        if tree.parent(node).is_some() {
            flags &= !flag::REMOVED;
        }
        let id = tree.state.ids.get(&node.index).copied().filter(|_| tree[node].flags.has(Flags::HAS_ID));
        let (members, deleted) = match self.is_games_list(node) {
            true => (self.items(node)?, Vec::new()),
            false => self.members(node, place)?,
        };
        let hidden = self.hidden(node, place)?;
        let object = &mut self.image.objects[index];
        *object = Object { flags, id, deleted, members, hidden, place, role: object.role };
        Ok(())
    }

    fn member(&mut self, slot: Slot, val: Val) -> Result<Member> {
        Ok(Member { slot, value: self.value(val)?, written: val.is_written(), open: val.is_open() })
    }

    fn items(&mut self, node: NodeId) -> Result<Vec<Member>> {
        let len = self.world.tree.len(node);
        let item = |pos| {
            self.world.tree.child(Loc { node, pos })?;
            self.member(Slot::Next, self.world.tree.raw(Loc { node, pos }))
        };
        (0..len).map(item).collect()
    }

    /// The members that the game wrote, and the places of those that it deleted.
    fn members(&mut self, node: NodeId, place: u32) -> Result<(Vec<Member>, Vec<u32>)> {
        let (def, mut members, mut deleted) = (self.world.tree[node].def, Vec::new(), Vec::new());
        if !self.world.tree.has_slots(node) {
            return Ok((members, deleted));
        }
        // A member that was deleted and added again is at the end, where it counts as both.
        let (mut next, len) = (0, self.world.tree.defs.store.len(def));
        let is_sorted = self.world.tree.def_flags(node).has(DefFlags::SORTED);
        for loc in self.world.tree.positions(node).map(|pos| Loc { node, pos }) {
            let (tree, val) = (&self.world.tree, self.world.tree.raw(loc));
            let defined = tree.defs.slot(&tree.defs.store[def], tree.step_at(loc)).filter(|slot| *slot >= next);
            let passed = defined.map_or(if is_sorted { next } else { len }, |slot| slot);
            deleted.extend((next..passed).map(|slot| self.slot_place(place, slot)));
            next = passed + u32::from(defined.is_some());
            match defined {
                None => {
                    let slot = self.added_slot(place, loc);
                    members.push(self.member(slot, val)?);
                }
                Some(slot) if val.is_written() || is_moved_gauge(val) => {
                    let slot = Slot::Place(self.slot_place(place, slot));
                    members.push(self.member(slot, val)?);
                }
                Some(_) if val.tag() == Tag::CHILD => self.look_into(val.as_node())?,
                Some(_) => {}
            }
        }
        deleted.extend((next..len).map(|slot| self.slot_place(place, slot)));
        Ok((members, deleted))
    }

    /// Gives a number to the outermost parts at or in `part` that differ from their definitions.
    fn look_into(&mut self, part: NodeId) -> Result<()> {
        let (tree, flags) = (&self.world.tree, self.world.tree[part].flags);
        let around = tree.parent(part).is_some_and(|parent| tree[parent].flags.has(Flags::STARTED));
        let marks = [Flags::DIRTY, Flags::DISABLED, Flags::HAS_ID, Flags::HAS_ANNEX, Flags::AIMED_AT];
        let has_run = |pos| is_moved_gauge(tree.raw(Loc { node: part, pos }));
        // A load takes a part that has something to start, and is not in the save, for a new one.
        let differs = marks.into_iter().any(|mark| flags.has(mark))
            || flags.has(Flags::STARTED) != (around && !flags.has(Flags::PREFAB))
            || flags.has(Flags::STARTED) && tree.def_flags(part).has(DefFlags::LIVELY.or(DefFlags::TIMER))
            || tree.is_timer(part) && tree.has_slots(part) && tree.positions(part).any(has_run);
        if differs {
            return self.object(part).map(drop);
        }
        let mut children = Vec::new();
        self.world.tree.each_child(part, |_, child| children.push(child));
        children.into_iter().try_for_each(|child| self.look_into(child))
    }

    fn hidden(&mut self, node: NodeId, place: u32) -> Result<Vec<Hidden>> {
        let Some(annex) = self.world.tree.annex(node) else { return Ok(Vec::new()) };
        let mut hidden = Vec::new();
        for loc in self.world.tree.positions(annex).map(|pos| Loc { node: annex, pos }) {
            let (tree, val) = (&self.world.tree, self.world.tree.raw(loc));
            match tree.defs.slot(&tree.defs.store[tree[node].def], tree.step_at(loc)) {
                _ if val.is_bound() => hidden.push(Hidden::Base(self.binding(val)?)),
                Some(slot) => {
                    let (place, value) = (self.slot_place(place, slot), self.value(val)?);
                    hidden.push(Hidden::Buried { place, value, open: val.is_open() });
                }
                None => {}
            }
        }
        Ok(hidden)
    }
}
