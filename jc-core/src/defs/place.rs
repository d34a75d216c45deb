use hashbrown::HashMap;

use super::{DefFlags, DefId, Defs, Site};
use crate::key::known;
use crate::{Digest, Key, Route, Step};

/// A position in the tree as the files define it. It can be named before anything is known of what is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PlaceId(u32);

impl PlaceId {
    pub const ROOT: Self = Self(0);
    pub const DOCS: Self = Self(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PlaceStep {
    Member(Key),
    Index(u32),
    /// Whatever was written at this site: an item whose index is not known yet, or a literal in a method.
    Written(Site),
}

pub(crate) struct Place {
    pub parent: Option<PlaceId>,
    pub step: PlaceStep,
    pub depth: u32,
    /// A number that depends on the path alone.
    pub id: u64,
    pub in_docs: bool,
}

pub(crate) struct Places {
    places: Vec<Place>,
    children: HashMap<(PlaceId, PlaceStep), PlaceId>,
}

impl Places {
    pub fn new() -> Self {
        let root = Place { parent: None, step: PlaceStep::Index(0), depth: 0, id: 1, in_docs: false };
        let mut places = Self { places: vec![root], children: HashMap::new() };
        places.child(PlaceId::ROOT, PlaceStep::Member(known::DOCS), known::DOCS.to_bits());
        places.places[1].in_docs = true;
        places
    }

    fn child(&mut self, parent: PlaceId, step: PlaceStep, step_id: u64) -> PlaceId {
        *self.children.entry((parent, step)).or_insert_with(|| {
            let Place { depth, id, in_docs, .. } = self.places[parent.0 as usize];
            let id = Digest::of(id).and(step_id).finish();
            self.places.push(Place { parent: Some(parent), step, depth: depth + 1, id, in_docs });
            PlaceId(self.places.len() as u32 - 1)
        })
    }

    /// `place` and the places around it, innermost first.
    pub fn outwards(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(place), |place| self[*place].parent)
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

    /// The place of a member of `def`, which is at `parent`.
    pub(super) fn member_place(&mut self, parent: PlaceId, def: DefId, slot: u32) -> PlaceId {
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
        let mut names: Vec<_> = self.places.outwards(place).filter(|place| *place != PlaceId::ROOT).map(name).collect();
        if !self.places[place].in_docs {
            names.push("ROOT".to_owned());
        }
        names.reverse();
        names.join("/")
    }
}
