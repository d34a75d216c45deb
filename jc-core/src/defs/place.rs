use hashbrown::HashMap;

use super::{Def, DefFlags, DefId, Defs, Site};
use crate::key::known;
use crate::{Digest, Key, Route, Step};

/// A position in the tree as the files define it. It can be named before anything is known of what is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PlaceId(u32);

impl PlaceId {
    pub const ROOT: Self = Self(0);
    pub const DOCS: Self = Self(1);
}

/// Marks a [`Def::resolved`] that is a place.
const PLACE: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PlaceStep {
    Member(Key),
    Index(u32),
    /// Whatever was written at this site: an item whose index is not known yet, or a literal in a method.
    Written(Site),
}

impl From<Step> for PlaceStep {
    fn from(step: Step) -> Self {
        if step.index == Step::NO_INDEX { Self::Member(step.key) } else { Self::Index(step.index) }
    }
}

pub(crate) struct Place {
    pub parent: Option<PlaceId>,
    pub step: PlaceStep,
    pub depth: u32,
    /// A number that depends on the path alone.
    pub id: u64,
    pub in_docs: bool,
    /// What [`Defs::placed`] gave for it.
    placed: Option<DefId>,
}

pub(crate) struct Places {
    places: Vec<Place>,
    children: HashMap<(PlaceId, PlaceStep), PlaceId>,
}

impl Places {
    pub fn new() -> Self {
        let root = Place { parent: None, step: PlaceStep::Index(0), depth: 0, id: 1, in_docs: false, placed: None };
        let mut places = Self { places: vec![root], children: HashMap::new() };
        places.child(PlaceId::ROOT, PlaceStep::Member(known::DOCS), known::DOCS.to_bits());
        places.places[1].in_docs = true;
        places
    }

    fn child(&mut self, parent: PlaceId, step: PlaceStep, step_id: u64) -> PlaceId {
        *self.children.entry((parent, step)).or_insert_with(|| {
            let Place { depth, id, in_docs, .. } = self.places[parent.0 as usize];
            let id = Digest::of(id).and(step_id).finish();
            self.places.push(Place { parent: Some(parent), step, depth: depth + 1, id, in_docs, placed: None });
            PlaceId(self.places.len() as u32 - 1)
        })
    }

    /// `place` and the places around it, innermost first.
    pub fn outwards(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(place), |place| self[*place].parent)
    }

    /// The places on the way from `ROOT`, which is left out, to `place`.
    pub fn inwards(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> {
        Vec::from_iter(self.outwards(place).filter(|place| *place != PlaceId::ROOT)).into_iter().rev()
    }

    pub fn up(&self, place: PlaceId, levels: u32) -> Option<PlaceId> {
        self.outwards(place).nth(levels as usize)
    }

    pub fn bytes(&self) -> usize {
        self.places.len() * (size_of::<Place>() + 2 * size_of::<((PlaceId, PlaceStep), PlaceId)>())
    }
}

impl std::ops::Index<PlaceId> for Places {
    type Output = Place;

    fn index(&self, place: PlaceId) -> &Place {
        &self.places[place.0 as usize]
    }
}

impl Defs {
    pub(crate) fn place(&mut self, parent: PlaceId, step: PlaceStep) -> PlaceId {
        let step_id = match step {
            PlaceStep::Member(key) => key.to_bits(),
            PlaceStep::Index(index) => index.into(),
            PlaceStep::Written(site) => self.site_id(site),
        };
        self.places.child(parent, step, step_id)
    }

    /// Where `def` is, unless it is a plain object or list that has not been [placed](Defs::placed).
    #[inline]
    pub(crate) fn place_of(&self, def: DefId) -> Option<PlaceId> {
        match self.store[def].resolved {
            super::NONE => None,
            index if index & PLACE == 0 => Some(self.resolved[index as usize].place),
            place => Some(PlaceId(place & !PLACE)),
        }
    }

    /// The name of the member that `def` is in the files, if it is one.
    pub(crate) fn member_name(&self, def: DefId) -> Option<&str> {
        if let PlaceStep::Member(key) = self.places[self.place_of(def)?].step { self.name(key) } else { None }
    }

    /// `def`, as what is at `place`. All that inherit or copy a plain object share its definition, but a copy that the
    /// game makes has to know which of them it came from, to follow that one into a later version of the files.
    pub(crate) fn placed(&mut self, def: DefId, place: PlaceId) -> DefId {
        if self.place_of(def).is_some() {
            return def;
        }
        let defs = &mut self.store.defs;
        *self.places.places[place.0 as usize].placed.get_or_insert_with(|| {
            defs.push(Def { resolved: PLACE | place.0, ..defs[def.0 as usize] });
            DefId(defs.len() as u32 - 1)
        })
    }

    /// The place of a member of `def`, which is at `parent`.
    pub(crate) fn member_place(&mut self, parent: PlaceId, def: DefId, slot: u32) -> PlaceId {
        let def = &self.store[def];
        let step = match def.flags.has(DefFlags::LIST) {
            true => PlaceStep::Index(slot),
            false => PlaceStep::Member(self.store.shapes.keys(def.shape)[slot as usize]),
        };
        self.place(parent, step)
    }

    /// The index of the item written at `site`, once the list in which it is written has been worked out.
    pub(crate) fn item_index(&self, site: Site) -> Option<u32> {
        self.item_indices.get(&site).copied()
    }

    /// The last step of the path to `place`.
    pub(crate) fn step_to(&self, place: PlaceId) -> Step {
        match self.places[place].step {
            PlaceStep::Member(key) => Step::member(key),
            PlaceStep::Index(index) => Step::item(index),
            PlaceStep::Written(site) => Step::item(self.item_index(site).unwrap_or(Step::NO_INDEX)),
        }
    }

    /// The path of `place`, as messages show it.
    pub(crate) fn place_name(&self, place: PlaceId) -> String {
        let name = |place| match self.places[place].step {
            PlaceStep::Member(key) => Route::escape(self.name(key).unwrap_or_default()).into_owned(),
            PlaceStep::Index(index) => index.to_string(),
            PlaceStep::Written(site) => self.item_index(site).map_or("…".to_owned(), |index| index.to_string()),
        };
        let root = (!self.places[place].in_docs).then(|| "ROOT".to_owned());
        Vec::from_iter(root.into_iter().chain(self.places.inwards(place).map(name))).join("/")
    }
}
