//! The layers of whatever the files have at a place, including those of a member that is faulty or has been unset.

use crate::defs::fold::builds_on;
use crate::defs::form::{FormUse, Handler, Written};
use crate::defs::walk::Target;
use crate::defs::{DefFlags, DefId, Layer, LinkId, PlaceId, PlaceStep, Site};
use crate::{Tag, Tree, Val};

/// A layer of a member, and what the [arrivals](super::arrival) of the member's holder know it by: in an object, the
/// layer of that in which it is written, and in a list, itself.
#[derive(Clone, Copy)]
pub(super) struct Strand {
    pub layer: Layer,
    pub carrier: Option<Site>,
}

/// All the layers of a member, with files opened and each `then` laid out.
pub(super) struct Strands {
    pub all: Vec<(Strand, Written)>,
    /// The lowest one that counts. Those beneath it are replaced.
    pub first: usize,
}

impl Tree {
    /// What the files have at `place`, unless that is nothing or faulty.
    pub(crate) fn defined_at(&mut self, place: PlaceId) -> Option<Val> {
        let Some(parent) = self.defs.places[place].parent else { return Some(Val::lazy(self.defs.root)) };
        if let Some((_, val)) = self.defs.written_at(place) {
            return Some(val);
        }
        let holder = self.holder_at(parent)?;
        let slot = self.defs.slot(&self.defs.store[holder], self.defs.step_to(place))?;
        self.defs.member(holder, slot).ok()
    }

    /// The object or list at `place`. A mixin has its members here.
    pub(super) fn holder_at(&mut self, place: PlaceId) -> Option<DefId> {
        let def = self.defined_at(place).filter(|val| val.tag() == Tag::LAZY)?.as_def();
        if self.defs.store[def].flags.has(DefFlags::MIXIN) && !self.notes.unmixed.contains_key(&def) {
            let unmixed = self.defs.unmixed(def).map_or(def, Val::as_def);
            self.notes.unmixed.insert(def, unmixed);
        }
        Some(self.notes.unmixed.get(&def).copied().unwrap_or(def))
    }

    /// The stack of the object `def`.
    pub(super) fn stack(&self, def: DefId) -> Vec<Layer> {
        match self.defs.resolved(def) {
            Some(resolved) => resolved.layers.to_vec(),
            None => vec![Layer::homeless(self.defs.store[def].site)],
        }
    }

    /// The layers of the member or item at `place`, as they are written.
    pub(super) fn layers_at(&mut self, place: PlaceId) -> Vec<Strand> {
        let Some(parent) = self.defs.places[place].parent else {
            return self.stack(self.defs.root).into_iter().map(|layer| Strand { layer, carrier: None }).collect();
        };
        if let Some((layers, _)) = self.defs.written_at(place) {
            return layers.into_iter().map(|layer| Strand { layer, carrier: None }).collect();
        }
        let (Some(holder), step) = (self.holder_at(parent), self.defs.step_to(place)) else { return Vec::new() };
        if self.defs.store[holder].flags.has(DefFlags::LIST) {
            let layers = self.defs.slot(&self.defs.store[holder], step).map(|at| self.defs.layers_of_item(holder, at));
            return layers.into_iter().flatten().map(|layer| Strand { layer, carrier: Some(layer.site) }).collect();
        }
        let stack = self.defs.namers(holder, step.key).unwrap_or_else(|| self.stack(holder));
        let named = |outer: Layer| {
            let site = self.defs.site_in(outer.site, step.key)?;
            let home = self.defs.place(outer.home, PlaceStep::Member(step.key));
            Some(Strand { layer: Layer { site, home, ..outer }, carrier: Some(outer.site) })
        };
        stack.into_iter().filter_map(named).collect()
    }

    pub(super) fn strands(&mut self, place: PlaceId) -> Strands {
        let mut all = Vec::new();
        for Strand { layer, carrier } in self.layers_at(place) {
            let mut flat = Vec::new();
            self.defs.flatten(layer, &mut flat);
            all.extend(flat.into_iter().map(|(layer, written)| (Strand { layer, carrier }, written)));
        }
        let first = (1..all.len()).rev().find(|&index| !builds_on(&all[index].1, &all[index - 1].1)).unwrap_or(0);
        Strands { all, first }
    }

    /// The link that `form` is, if it is one and has been worked out.
    pub(super) fn link_of(&self, form: &FormUse) -> Option<LinkId> {
        let known = self.defs.by_site.get(&form.head_site).filter(|_| matches!(form.handler, Handler::Path))?;
        Some(LinkId(known.id()))
    }

    /// Where the copy or include `link` takes its value from, if `holder` is the place of what it is written in.
    pub(super) fn source_of(&mut self, link: LinkId, holder: PlaceId) -> Option<Target> {
        let holder = self.holder_at(holder).unwrap_or(self.defs.root);
        self.defs.target(link, holder, false).ok().flatten()
    }
}
