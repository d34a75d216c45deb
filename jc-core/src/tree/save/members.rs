//! Laying what the game wrote in one object over its definition.

use super::loader::corrupt;
use super::places::family;
use super::{ChangeKind, Loader};
use crate::defs::LinkId;
use crate::image::{At, Family, Hidden, Member, Slot, Value, flag};
use crate::tree::table::MEMBER_BYTES;
use crate::tree::{Flags, Loc, NodeId};
use crate::{Key, Result, Step, Tag, Val};

/// A member that may point at an object, and so waits until all objects have their nodes.
pub(super) struct Pending {
    object: u32,
    position: usize,
    step: Step,
}

const GONE: &str = "the files no longer have it";
const OTHER_KIND: &str = "the files now have another kind of value there";

/// Whether the game could have written `value` to a member of this family.
fn fits(family: &Family, value: &Value, memory: &super::Memory) -> bool {
    match (family, value) {
        (Family::Absent | Family::Null | Family::Faulty, _) => true,
        (
            Family::Object | Family::List | Family::Reference,
            Value::Null | Value::Child(_) | Value::Weak(_) | Value::Strong(_),
        ) => true,
        (Family::Bool, Value::Bool(_)) | (Family::Number, Value::Int(_) | Value::Float(_)) => true,
        (Family::Text, Value::Text(_) | Value::String(_)) | (Family::Method, Value::Method(_)) => true,
        (Family::V2, Value::V2(_)) | (Family::V3, Value::V3(_)) => true,
        (Family::Native(name), Value::Native(native)) => *name == native.type_name,
        (Family::Native(name), Value::InMemory(number)) => {
            memory.natives.get(*number as usize).is_some_and(|native| native.type_name() == name)
        }
        _ => false,
    }
}

impl<'a> Loader<'a> {
    pub(super) fn fill(&mut self, number: u32, depth: u32) -> Result<()> {
        let (object, node) = (&self.image.objects[number as usize], self.nodes[number as usize]);
        let is_list = self.world.tree[node].flags.has(Flags::LIST);
        if is_list && object.flags & flag::RESHAPED != 0 {
            return self.fill_list(number, node, depth);
        }
        let unfilled = self.unfilled.len();
        for part in self.parts[number as usize].clone() {
            self.fill_part(part, node, depth)?;
        }
        for place in object.deleted.iter().filter(|_| !is_list) {
            let Some(loc) = self.loc(*place, node)?.filter(|loc| self.is_untouched(*loc)) else { continue };
            let now = self.family_at(loc);
            if !matches!(now, Family::Fixed | Family::Gauge) || now == self.place(*place)?.family {
                self.displace(loc)?;
                self.world.tree.remove_slot(loc);
                self.world.tree[node].flags.set(Flags::RESHAPED);
            }
        }
        (0..object.members.len()).try_for_each(|position| self.fill_member(number, position, depth))?;
        // They are filled in the order written, which is that of the report.
        self.unfilled[unfilled..].reverse();
        Ok(())
    }

    /// The slot of `node` that has taken the part of `place`.
    fn loc(&mut self, place: u32, node: NodeId) -> Result<Option<Loc>> {
        Ok(self.step(place, self.world.tree[node].def)?.and_then(|step| self.world.tree.own_slot(node, step)))
    }

    /// Whether a slot is as its definition has it, and the game may change that.
    pub(super) fn is_untouched(&mut self, loc: Loc) -> bool {
        let val = self.world.tree.settled(loc);
        !val.is_written() && val.tag() != Tag::CHILD && (loc.node != NodeId::ROOT || self.world.tree.guard(loc).is_ok())
    }

    pub(super) fn family_at(&mut self, loc: Loc) -> Family {
        let (val, tree) = (self.world.tree.settled(loc), &self.world.tree);
        family(&tree.defs, val, Some((tree[loc.node].def, tree.step_at(loc).key)))
    }

    /// Readies an untouched slot to be overwritten or taken away.
    pub(super) fn displace(&mut self, loc: Loc) -> Result<()> {
        let tree = &mut self.world.tree;
        let (old, def) = (tree.settled(loc), tree.placed_def(loc.node));
        if let Some(around) =
            tree.defs.place_of(def).filter(|_| old.tag() == Tag::LAZY && tree[loc.node].flags.has(Flags::STATIC))
        {
            let path = tree.defs.place(around, tree.step_at(loc).into());
            self.moved.displaced.push((crate::tree::Origin { made: NodeId::ROOT, path }, old.as_def()));
        }
        tree.own(loc.node)?;
        tree.mark_dirty(loc.node);
        Ok(())
    }

    fn fill_part(&mut self, part: u32, node: NodeId, depth: u32) -> Result<()> {
        let place = self.image.objects[part as usize].place;
        match self.loc(place, node)?.map(|loc| (loc, self.world.tree.settled(loc))) {
            Some((_, fault)) if fault.tag() == Tag::FAULT && self.world.tree.defs.fault_of(fault).wants_host() => {
                let message = format!("it is not checked: {}", self.world.tree.defs.fault_of(fault).message());
                self.note(ChangeKind::Guessed, Some(part), None, message);
            }
            // A file that cannot be read must not cost the player all that was written in it.
            Some((_, fault)) if fault.tag() == Tag::FAULT => return Err(self.world.tree.defs.fault_of(fault)),
            Some((loc, lazy)) if self.is_like(place, lazy) => {
                let child = self.world.tree.make_child(loc, lazy.as_def())?;
                self.adopt(part, child, depth + 1)?;
            }
            found => {
                let why = if found.is_some() { OTHER_KIND } else { GONE };
                match self.world.tree[node].flags.has(Flags::STATIC) {
                    true => self.homeless.push((part, why)),
                    false => self.drop_part(part, why),
                }
            }
        }
        Ok(())
    }

    fn fill_member(&mut self, number: u32, position: usize, depth: u32) -> Result<()> {
        let (member, node) = (&self.image.objects[number as usize].members[position], self.nodes[number as usize]);
        let def = self.world.tree[node].def;
        let (step, name, was) = match member.slot {
            Slot::Place(place) => {
                let saved = self.place(place)?;
                let name = if let At::Member { name, .. } = &saved.at { name.as_str() } else { "" };
                (self.step(place, def)?, name, &saved.family)
            }
            Slot::Added(text) if !self.world.tree[node].flags.has(Flags::LIST) => {
                let name = self.text(text)?;
                let key = self.renamed(def, Key::new(name), None)?;
                if let Some(new) = self.world.tree.defs.name(key).filter(|_| key != Key::new(name)) {
                    self.note(
                        ChangeKind::Renamed,
                        Some(number),
                        Some(name.to_owned()),
                        format!("it is now called `{new}`"),
                    );
                }
                (Some(Step::member(key)), name, &Family::Absent)
            }
            _ => return Err(corrupt("a member")),
        };
        let tree = &self.world.tree;
        let is_defined = step.is_some_and(|step| tree.defs.slot(&tree.defs.store[def], step).is_some());
        let Some(step) = step.filter(|_| is_defined || *was == Family::Absent && !tree[node].flags.has(Flags::LIST))
        else {
            // Null is what an object leaves behind when it is taken, and its heir gets that too.
            let has_heir = match (&member.slot, &member.value, was) {
                (Slot::Place(place), Value::Null, Family::Object | Family::List) => {
                    self.world.tree[node].flags.has(Flags::STATIC) && self.source(*place)?.is_ok()
                }
                _ => false,
            };
            if !has_heir {
                self.drop_member(number, position, GONE);
            }
            return Ok(());
        };
        let Some(loc) = tree.own_slot(node, step) else {
            return self.add_member(number, position, (step, name), depth);
        };
        if let Value::Bound(_) | Value::Gauge(_) = member.value {
            self.pending.push(Pending { object: number, position, step });
            return Ok(());
        }
        if !self.is_untouched(loc) {
            self.drop_member(number, position, "another member has taken its name");
            return Ok(());
        }
        let now = self.family_at(loc);
        if now == Family::Gauge || now != *was && !fits(&now, &member.value, self.memory) {
            self.drop_member(number, position, OTHER_KIND);
            return Ok(());
        }
        let open = if now == *was { member.open } else { now == Family::Null };
        if let Some(val) = self.slot_value(number, position, step, depth)? {
            self.displace(loc)?;
            self.world.tree.set_raw(loc, val.written_over(Val::null(open)));
        }
        Ok(())
    }

    fn add_member(&mut self, number: u32, position: usize, (step, name): (Step, &str), depth: u32) -> Result<()> {
        let (member, node) = (&self.image.objects[number as usize].members[position], self.nodes[number as usize]);
        let is_dropped = matches!(member.value, Value::Child(child) if self.is_gone(child));
        if matches!(member.value, Value::Bound(_) | Value::Gauge(_)) {
            return Ok(());
        }
        let val = self.slot_value(number, position, step, depth)?;
        let Some(val) = val.filter(|_| !is_dropped) else { return Ok(()) };
        let name = match (self.world.tree.defs.name_as_value(step.key), &member.slot) {
            (Some(known), _) => known,
            (None, Slot::Added(text)) => self.string(*text, false)?,
            (None, _) => self.world.tree.string(name)?,
        };
        let tree = &mut self.world.tree;
        tree.reserve(MEMBER_BYTES)?;
        tree.own(node)?;
        tree.add_slot(node, step.key, name, val.written_over(Val::null(member.open)));
        tree.mark_dirty(node);
        tree[node].flags.set(Flags::RESHAPED);
        Ok(())
    }

    fn is_gone(&mut self, child: u32) -> bool {
        let place = self.image.objects.get(child as usize).map(|child| child.place);
        place.is_some_and(|place| matches!(self.source(place), Ok(Err(_))))
    }

    /// What a slot holds for a member, counted, unless it has been dropped. One that has to wait is null until then.
    fn slot_value(&mut self, number: u32, position: usize, step: Step, depth: u32) -> Result<Option<Val>> {
        match &self.image.objects[number as usize].members[position].value {
            Value::Child(child) => {
                let child = self.make(*child, Some(self.nodes[number as usize]), depth + 1)?;
                Ok(Some(child.map_or(Val::NULL, |child| Val::object(child).retagged(Tag::CHILD))))
            }
            Value::Weak(_) | Value::Strong(_) | Value::Native(_) | Value::Bound(_) => {
                self.pending.push(Pending { object: number, position, step });
                Ok(Some(Val::NULL))
            }
            Value::Gauge(_) => Err(corrupt("an item")),
            Value::Faulty => {
                let message = "it was faulty in the files, and is now null".to_owned();
                self.note(ChangeKind::Dropped, Some(number), Some(position.to_string()), message);
                Ok(Some(Val::NULL))
            }
            plain => match self.value(plain, Some(number))? {
                Ok(val) => {
                    self.world.tree.retain(val);
                    Ok(Some(val))
                }
                Err(error) => {
                    self.drop_member(number, position, error.message());
                    Ok(None)
                }
            },
        }
    }

    /// Gives a list that is the game's exactly the items that it had.
    fn fill_list(&mut self, number: u32, node: NodeId, depth: u32) -> Result<()> {
        let (object, def, unfilled) =
            (&self.image.objects[number as usize], self.world.tree[node].def, self.unfilled.len());
        let defined = self.world.tree.defs.store.len(def);
        // While the files' list is the same and no item has moved, each that is untouched is still a part.
        let is_intact = object.flags & flag::SHIFTED == 0 && self.matches(object.place, def)?.is_none();
        for pos in 0..defined {
            if !is_intact || object.members.get(pos as usize).is_none_or(|member| member.written) {
                self.displace(Loc { node, pos })?;
            }
        }
        self.world.tree.empty_list(node, if is_intact { Flags::NONE } else { Flags::SHIFTED })?;
        for (position, member @ Member { value, written, .. }) in object.members.iter().enumerate() {
            let loc = Loc { node, pos: self.world.tree.len(node) };
            self.world.tree.reserve(MEMBER_BYTES)?;
            if is_intact && !written && loc.pos < defined && loc.pos as usize == position {
                let val = self.world.tree.defs.member_or_fault(def, loc.pos);
                self.world.tree.insert_slot(node, loc.pos, val);
                if let (Value::Child(item), Some(child)) = (value, self.world.tree.child(loc)?) {
                    self.image.objects.get(*item as usize).ok_or_else(|| corrupt("an item"))?;
                    self.adopt(*item, child, depth + 1)?;
                }
                continue;
            }
            let is_dropped = matches!(value, Value::Child(child) if self.is_gone(*child));
            let Some(val) = self.slot_value(number, position, Step::item(loc.pos), depth)?.filter(|_| !is_dropped)
            else {
                continue;
            };
            let marks = Val::null(member.open);
            let is_written = *written || is_intact;
            self.world.tree.insert_slot(
                node,
                loc.pos,
                if is_written { val.written_over(marks) } else { val.marked_like(marks) },
            );
        }
        self.unfilled[unfilled..].reverse();
        Ok(())
    }

    /// Sets the members that had to wait, and what each object keeps beside its members.
    pub(super) fn settle_pending(&mut self) -> Result<()> {
        for Pending { object, position, step } in std::mem::take(&mut self.pending) {
            let (member, node) = (&self.image.objects[object as usize].members[position], self.nodes[object as usize]);
            let Some(loc) = self.world.tree.own_slot(node, step) else { continue };
            let old = self.world.tree.settled(loc);
            let new = match &member.value {
                Value::Gauge(_) if old.tag() != Tag::GAUGE => None,
                Value::Bound(binding) => {
                    // In a list that is the game's, the reference is an item that the save carries.
                    let link = match member.slot {
                        Slot::Next => self.link(binding.link)?.ok().filter(|_| old.tag() == Tag::NULL),
                        _ => (old.tag() == Tag::LINK)
                            .then(|| LinkId(old.id()))
                            .filter(|link| self.is_same_link(*link, binding)),
                    };
                    let link = link.filter(|link| self.world.tree.defs.links[link.0 as usize].binds());
                    link.map(|link| self.bound(link, binding)).transpose()?.flatten()
                }
                value => self
                    .value(value, Some(object))?
                    .ok()
                    .inspect(|val| self.world.tree.retain(*val))
                    .map(|val| val.marked_like(old)),
            };
            if let Some(new) = new {
                self.world.tree.own(node)?;
                self.world.tree.set_raw(loc, new);
            }
        }
        for (number, object) in (0..).zip(&self.image.objects) {
            if let Some(node) = self.object(number)? {
                object.hidden.iter().try_for_each(|hidden| self.restore_hidden(node, hidden))?;
            }
        }
        Ok(())
    }

    fn restore_hidden(&mut self, node: NodeId, hidden: &'a Hidden) -> Result<()> {
        let def = self.world.tree[node].def;
        let is_free = |tree: &crate::Tree, key| tree.annex(node).is_none_or(|annex| !tree.has_own(annex, key));
        let entry = match hidden {
            Hidden::Buried { value: Value::Link(_) | Value::Gauge(_) | Value::Weak(_) | Value::Strong(_), .. } => {
                return Err(corrupt("a deleted member"));
            }
            Hidden::Buried { place, value, open } => {
                let (step, tree) = (self.step(*place, def)?, &self.world.tree);
                match step.filter(|step| tree.defines(node, step.key) && is_free(tree, step.key)) {
                    Some(step) => self
                        .value(value, None)?
                        .ok()
                        .inspect(|val| self.world.tree.retain(*val))
                        .map(|val| (step.key, val.written_over(Val::null(*open)))),
                    None => None,
                }
            }
            Hidden::Base(binding) => {
                let (tree, bases) =
                    (&self.world.tree, self.world.tree.defs.resolved(def).map_or(&[][..], |def| &def.bases));
                let is_it = |link: &LinkId| is_free(tree, tree.base_key(*link)) && self.is_same_link(*link, binding);
                match bases.iter().copied().find(is_it) {
                    Some(link) => self.bound(link, binding)?.map(|bound| (self.world.tree.base_key(link), bound)),
                    None => None,
                }
            }
        };
        entry.into_iter().for_each(|(key, val)| self.world.tree.add_to_annex(node, key, val));
        Ok(())
    }
}
