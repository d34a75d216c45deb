//! Naming definitions in a save: by their paths in the files, with what a later version needs to find them again.

use hashbrown::{HashMap, HashSet};

use super::Saver;
use crate::defs::{DefFlags, Layer, PlaceId, PlaceStep, Was};
use crate::image::{At, Family, List, MemberName, Place, Slot};
use crate::tree::{Flags, Loc, NodeId};
use crate::{DefId, Defs, Error, ErrorKind, Key, Result, Tag, Val};

/// Of a list up to this long, a save knows every item, so that none is taken for another that has moved to its index.
const SHORT: u32 = 256;

#[derive(Default)]
pub(super) struct Places {
    /// The object or list that the files have at each saved place.
    defs: Vec<Option<DefId>>,
    by_slot: HashMap<(u32, u32), u32>,
    by_def: HashMap<DefId, u32>,
    /// For the place of an item, the one that keeps its excerpts.
    kept: HashMap<(u32, bool), u32>,
    was: HashMap<DefId, Result<Was>>,
}

/// The family of what a definition holds. `holder` and `key` are where.
pub(super) fn family(defs: &Defs, val: Val, holder: Option<(DefId, Key)>) -> Family {
    let is_state = |(holder, key): (DefId, Key)| {
        defs.store[holder].flags.has(DefFlags::STATES) && defs.is_state(key, val.as_def())
    };
    match val.tag() {
        Tag::NULL => Family::Null,
        Tag::BOOL => Family::Bool,
        Tag::INT | Tag::FLOAT => Family::Number,
        Tag::V2 => Family::V2,
        Tag::V3 => Family::V3,
        Tag::TEXT => Family::Text,
        Tag::METHOD => Family::Method,
        Tag::DEF_NATIVE => Family::Native(defs.type_name(val).to_owned()),
        Tag::LAZY if defs.store[val.as_def()].flags.has(DefFlags::LIST) => Family::List,
        Tag::LAZY if defs.is_group(val) || holder.is_some_and(is_state) => Family::Fixed,
        Tag::LAZY => Family::Object,
        Tag::LINK => Family::Reference,
        Tag::GAUGE => Family::Gauge,
        _ => Family::Faulty,
    }
}

impl Saver<'_> {
    fn add_place(&mut self, at: At, val: Val, holder: Option<(DefId, Key)>) -> u32 {
        self.image.places.push(Place { at, family: family(&self.world.tree.defs, val, holder) });
        self.places.defs.push((val.tag() == Tag::LAZY).then(|| val.as_def()));
        self.image.places.len() as u32 - 1
    }

    fn def_at(&self, place: u32) -> DefId {
        self.places.defs[place as usize].expect("only an object or a list has members")
    }

    /// The name of a method or an event of `node`.
    pub fn member_name(&mut self, node: NodeId, key: Key) -> MemberName {
        MemberName {
            name: self.name(key),
            not: self.renamed_in(node, key),
            is_defined: self.world.tree.defines(node, key),
        }
    }

    /// The `not` of that name.
    pub fn renamed_in(&mut self, node: NodeId, key: Key) -> Option<u64> {
        self.renamed(self.world.tree[node].def, key)
    }

    /// What the `_WAS` of `def` already says of the name `key`: the `not` of [`At::Member`].
    fn renamed(&mut self, def: DefId, key: Key) -> Option<u64> {
        let defs = &mut self.world.tree.defs;
        defs.slot(&defs.store[def], crate::Step::member(crate::key::known::WAS))?;
        match self.places.was.entry(def).or_insert_with(|| defs.was(def)) {
            Ok(was) => was.renames.get(&key).map(|new| new.to_bits()),
            Err(_) => defs.was_digest(def),
        }
    }

    /// The place of a member or an item of what is at the place `of`.
    pub(super) fn slot_place(&mut self, of: u32, slot: u32) -> u32 {
        if let Some(known) = self.places.by_slot.get(&(of, slot)) {
            return *known;
        }
        let (def, defs) = (self.def_at(of), &mut self.world.tree.defs);
        let val = defs.member_or_fault(def, slot);
        let place = if defs.store[def].flags.has(DefFlags::LIST) {
            self.add_place(At::Item { of, index: slot }, val, None)
        } else {
            let key = defs.store.shapes.keys(defs.store[def].shape)[slot as usize];
            let name = defs.name(key).unwrap_or_default().to_owned();
            let at = At::Member { of, name, not: self.renamed(def, key) };
            self.add_place(at, val, Some((def, key)))
        };
        *self.places.by_slot.entry((of, slot)).or_insert(place)
    }

    /// The slot for a member that the game has added to an object, whose definition is at `of`.
    pub(super) fn added_slot(&mut self, of: u32, loc: Loc) -> Slot {
        let tree = &self.world.tree;
        let (key, name) = (tree.step_at(loc).key, tree.name_at(loc));
        let defined = tree.defs.slot(&tree.defs.store[tree[loc.node].def], tree.step_at(loc));
        match (defined, self.renamed(self.def_at(of), key)) {
            (Some(slot), _) => Slot::Place(self.slot_place(of, slot)),
            (None, None) => Slot::Added(self.text(name)),
            (None, not) => {
                let name = self.world.tree.text(name).unwrap_or_default().to_owned();
                self.image.places.push(Place { at: At::Member { of, name, not }, family: Family::Absent });
                self.places.defs.push(None);
                Slot::Place(self.image.places.len() as u32 - 1)
            }
        }
    }

    /// The place of `def`, which says where it is.
    pub(super) fn place_of(&mut self, def: DefId) -> Result<u32> {
        if let Some(known) = self.places.by_def.get(&def) {
            return Ok(*known);
        }
        let defs = &self.world.tree.defs;
        let place = match (defs.place_of(def), defs.empty.iter().position(|empty| *empty == def)) {
            (Some(place), _) => self.place_at(place)?,
            (None, Some(0)) => self.add_place(At::NewList, Val::lazy(def), None),
            (None, Some(1)) => self.add_place(At::NewObject, Val::lazy(def), None),
            (None, _) => self.add_place(At::NewSorted, Val::lazy(def), None),
        };
        Ok(*self.places.by_def.entry(def).or_insert(place))
    }

    fn place_at(&mut self, place: PlaceId) -> Result<u32> {
        let defs = &self.world.tree.defs;
        let (val, layers) = match (defs.places[place].parent, defs.written_at(place)) {
            (_, Some((layers, val))) => (val, layers),
            (None, _) => (Val::lazy(defs.root), Vec::new()),
            (Some(parent), None) => {
                let (of, defs) = (self.place_at(parent)?, &self.world.tree.defs);
                let slot =
                    self.places.defs[of as usize].and_then(|def| defs.slot(&defs.store[def], defs.step_to(place)));
                return slot.map(|slot| self.slot_place(of, slot)).ok_or_else(|| self.world.tree.defs.no_place(place));
            }
        };
        if let Some(known) = self.places.by_def.get(&val.as_def()) {
            return Ok(*known);
        }
        let template =
            if let PlaceStep::Written(site) = defs.places[place].step { defs.template_at(site) } else { None };
        let at = match template {
            _ if place == PlaceId::ROOT => At::Root,
            Some(name) => At::Template(name.to_owned()),
            None => At::Written(layers.into_iter().map(|layer| self.excerpt(layer)).collect::<Result<_>>()?),
        };
        let saved = self.add_place(at, val, None);
        Ok(*self.places.by_def.entry(val.as_def()).or_insert(saved))
    }

    /// The place of an object that was made or moved. With `exact`, an item that only has its index is not taken for it.
    pub(super) fn own_place(&mut self, node: NodeId, exact: bool) -> Result<u32> {
        let def = self.world.tree.placed_def(node);
        let item = self.place_of(def)?;
        let At::Item { of, index } = self.image.places[item as usize].at else { return Ok(item) };
        // What only the files hold on to is not missed if they lose it.
        let own = &self.world.tree[node];
        let is_needed = !own.flags.has_all(Flags::REMOVED.or(Flags::STATIC))
            || own.holds > 1
            || self.world.tree.parent(node).is_some();
        if let Some(known) = self.places.kept.get(&(item, exact)) {
            return Ok(*known);
        }
        let layers = self.world.tree.defs.layers_of_item(self.def_at(of), index).into_iter().filter(|_| is_needed);
        let layers = layers.map(|layer| self.excerpt(layer)).collect::<Result<_>>().unwrap_or_default();
        let kept = self.add_place(At::Kept { item, layers, exact }, Val::lazy(def), None);
        self.places.kept.extend(is_needed.then_some(((item, exact), kept)));
        Ok(kept)
    }

    pub(super) fn excerpt(&mut self, layer: Layer) -> Result<u32> {
        if let Some(known) = self.excerpts.get(&layer.site) {
            return Ok(*known);
        }
        let excerpt = self.world.tree.defs.excerpt(layer, self.codec);
        self.image
            .excerpts
            .push(excerpt.ok_or_else(|| Error::new(ErrorKind::Invalid, "what a form made is not JSON"))?);
        Ok(*self.excerpts.entry(layer.site).or_insert(self.image.excerpts.len() as u32 - 1))
    }

    /// Adds what the items are known by, for each list in the files of which the save names an item, or has its own.
    pub(super) fn mark_lists(&mut self) {
        let mut named = HashMap::<u32, HashSet<u32>>::new();
        for place in &self.image.places {
            if let At::Item { of, index } = place.at {
                named.entry(of).or_default().insert(index);
            }
        }
        for object in self.image.objects.iter().filter(|object| object.flags & crate::image::flag::RESHAPED != 0) {
            named.entry(object.place).or_default();
        }
        for place in 0..self.image.places.len() as u32 {
            let Some(indices) = named.get(&place).filter(|_| self.image.places[place as usize].family == Family::List)
            else {
                continue;
            };
            let (def, defs) = (self.def_at(place), &mut self.world.tree.defs);
            let is_short = defs.store.len(def) <= SHORT && !indices.is_empty();
            let (digest, items) = defs.marks(def, |index| is_short || indices.contains(&index));
            self.image.lists.push(List { place, digest, items });
        }
    }
}
