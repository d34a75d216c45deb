//! How each layer of an object, or each item of a list, got there.
//!
//! A layer is either written at the place itself, or comes with the source of a copy or an include that is. Either way
//! it is part of one of the place's own layers, which in turn got to the place's holder somehow. So a whole chain is
//! found a link at a time, and nothing is kept for a member.

use std::sync::Arc;

use hashbrown::HashMap;

use super::layers::Strand;
use crate::defs::form::{Handler, Written};
use crate::defs::{DefFlags, DefId, FormKind, LinkId, Mode, PlaceId, Site};
use crate::{Tag, Tree};

#[derive(Clone, Copy)]
struct Arrival {
    /// See [`Strand::carrier`].
    carrier: Option<Site>,
    /// The include, copy or template that brought it.
    by: Option<Site>,
    /// Where that took it from.
    from: Option<PlaceId>,
}

/// A copy or an include among the layers of an object.
#[derive(Clone, Copy)]
pub(super) struct Descent {
    pub link: LinkId,
    pub is_include: bool,
    pub carrier: Option<Site>,
}

#[derive(Default)]
pub(super) struct Arrivals {
    /// By the site of a layer, of an item's layer, or of an include by reference. The first to bring one counts.
    by_site: HashMap<Site, Arrival>,
    /// Of all else: what a form has made, or anything in a plain value.
    rest: Option<Arrival>,
    /// The template that has made what no file has.
    template: Option<Site>,
    pub descents: Vec<Descent>,
}

impl Arrivals {
    fn add(&mut self, sites: impl IntoIterator<Item = Site>, arrival: Arrival) {
        sites.into_iter().for_each(|site| _ = self.by_site.entry(site).or_insert(arrival));
    }
}

impl Tree {
    pub(super) fn arrivals(&mut self, place: PlaceId) -> Arc<Arrivals> {
        if let Some(known) = self.notes.arrivals.get(&place) {
            return known.clone();
        }
        let (strands, mut arrivals) = (self.strands(place), Arrivals::default());
        let is_plain = self.holder_at(place).is_some_and(|def| self.defs.resolved(def).is_none());
        let first = if is_plain { strands.all.len().saturating_sub(1) } else { strands.first };
        for (strand, written) in &strands.all[first..] {
            self.add_arrivals(&mut arrivals, place, *strand, written, is_plain);
        }
        self.notes.arrivals.entry(place).or_insert(arrivals.into()).clone()
    }

    fn add_arrivals(&mut self, into: &mut Arrivals, place: PlaceId, strand: Strand, written: &Written, is_plain: bool) {
        let (site, own) = (strand.layer.site, Arrival { carrier: strand.carrier, by: None, from: None });
        if let Written::Form(form) = written {
            match (&form.handler, self.link_of(form), self.defs.places[place].parent) {
                (_, Some(link), Some(holder)) if self.defs.links[link.0 as usize].mode == Mode::Copy => {
                    into.descents.push(Descent { link, is_include: false, carrier: own.carrier });
                    let arrival = self.add_source(into, link, holder, Arrival { by: Some(site), ..own }, is_plain);
                    into.rest = arrival.filter(|_| is_plain);
                    return;
                }
                (Handler::Registered(FormKind::Template(_)), ..) => {
                    (into.rest, into.template) = (Some(own), Some(site))
                }
                (Handler::Registered(_) | Handler::Raw, ..) => into.rest = Some(own),
                _ => {}
            }
        }
        let raw = self.defs.store[site];
        if is_plain {
            into.rest = Some(own);
        } else if raw.tag() == Tag::LAZY {
            let is_items = matches!(written, Written::Form(form) if matches!(form.handler, Handler::Items));
            match is_items || self.defs.store[raw.as_def()].flags.has(DefFlags::LIST) {
                true => into.add(self.row_sites(raw.as_def()), own),
                false => self.add_includes(into, place, raw.as_def(), own),
            }
            into.add([site], own);
        }
    }

    fn row_sites(&self, raw: DefId) -> impl Iterator<Item = Site> + use<> {
        (self.defs.store[raw].row..).take(self.defs.store.len(raw) as usize).map(Site)
    }

    fn add_includes(&mut self, into: &mut Arrivals, place: PlaceId, raw: DefId, own: Arrival) {
        for (_, site) in self.defs.includes(raw) {
            let Written::Form(form) = self.defs.classify(site) else { continue };
            let Some(link) = self.link_of(&form) else { continue };
            into.descents.push(Descent { link, is_include: true, carrier: own.carrier });
            match self.defs.links[link.0 as usize].mode {
                Mode::Copy => _ = self.add_source(into, link, place, Arrival { by: Some(site), ..own }, false),
                _ => into.add([form.head_site], own),
            }
        }
    }

    /// Adds all that comes with the source of `link`, and returns how it does.
    fn add_source(
        &mut self,
        into: &mut Arrivals,
        link: LinkId,
        holder: PlaceId,
        by: Arrival,
        is_plain: bool,
    ) -> Option<Arrival> {
        let source = self.source_of(link, holder).filter(|source| source.val.tag() == Tag::LAZY)?;
        let (def, arrival) = (source.val.as_def(), Arrival { from: Some(source.place), ..by });
        match self.defs.resolved(def) {
            Some(resolved) => {
                into.add(resolved.layers.iter().map(|layer| layer.site), arrival);
                into.add(resolved.bases.iter().map(|base| self.defs.links[base.0 as usize].site), arrival);
            }
            None if is_plain => {}
            None if self.defs.store[def].flags.has(DefFlags::LIST) => into.add(self.row_sites(def), arrival),
            None => into.add([self.defs.store[def].site], arrival),
        }
        Some(arrival)
    }

    /// `None` for what nothing brings, such as the members that every timer has.
    fn arrival(&mut self, place: PlaceId, site: Site) -> Option<Arrival> {
        let arrivals = self.arrivals(place);
        match (arrivals.by_site.get(&site), arrivals.template) {
            (Some(known), _) => Some(*known),
            (None, Some(form)) if self.defs.written_in(site).is_none() => {
                arrivals.rest.map(|rest| Arrival { by: Some(form), ..rest })
            }
            (None, _) => arrivals.rest,
        }
    }

    /// The includes, copies and templates that have brought `site` to the object or list at `place`, the nearest first.
    pub(super) fn chain_to(&mut self, place: PlaceId, site: Site) -> Vec<Site> {
        enum Task {
            Ask(PlaceId, Site),
            Tell(Site),
        }
        let (mut chain, mut tasks) = (Vec::new(), vec![Task::Ask(place, site)]);
        // Each link of a chain can have a chain of its own, so only the limit keeps the whole from doubling with each.
        while let Some(task) = tasks.pop().filter(|_| chain.len() < self.defs.limits.chain as usize) {
            match task {
                Task::Tell(by) => chain.push(by),
                Task::Ask(place, site) => {
                    let Some(Arrival { carrier, by, from }) = self.arrival(place, site) else { continue };
                    tasks.extend(from.map(|from| Task::Ask(from, site)));
                    tasks.extend(by.map(Task::Tell));
                    tasks.extend(self.defs.places[place].parent.zip(carrier).map(|(outer, at)| Task::Ask(outer, at)));
                }
            }
        }
        chain
    }

    /// Whether a layer of the member at `place`, which has this `carrier`, is written at that very place.
    pub(super) fn is_own(&mut self, mut place: PlaceId, mut carrier: Option<Site>) -> bool {
        while let Some((holder, site)) = self.defs.places[place].parent.zip(carrier) {
            match self.arrival(holder, site) {
                Some(Arrival { carrier: outer, by: None, .. }) => (place, carrier) = (holder, outer),
                _ => return false,
            }
        }
        true
    }

    /// Whether the uppermost layer of the member at `place` is written at that very place.
    pub(crate) fn is_written_at(&mut self, place: PlaceId) -> bool {
        self.layers_at(place).pop().is_some_and(|top| self.is_own(place, top.carrier))
    }
}
