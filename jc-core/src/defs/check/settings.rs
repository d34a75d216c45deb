//! The settings of timers and built-in components. A script can mend one before it counts, so these are warnings.

use hashbrown::HashSet;

use super::census::Census;
use super::{Lint, timer_amount};
use crate::defs::{DefFlags, DefId, Defs, PlaceId};
use crate::key::known;
use crate::{Error, Intent, Key, NodeId, Step, Tag, World};

impl Defs {
    /// Adds what is wrong with the clock of the object `def`, and with its settings if it is a timer.
    pub(super) fn check_time(&mut self, def: DefId, warnings: &mut Vec<Error>) {
        let is_timer = self.store[def].flags.has(DefFlags::TIMER);
        let settings = timer_amount::NAMES.into_iter().chain(["parent"]).filter(|_| is_timer);
        for name in settings.chain(["_CLOCK"]) {
            let key = Key::new(name);
            let Some(slot) = self.slot(&self.store[def], Step::member(key)) else { continue };
            let Some(val) = self.member(def, slot).ok().filter(|val| val.tag() != Tag::LINK) else { continue };
            let fault = match self.as_object(val) {
                _ if key != known::CLOCK && name != "parent" => timer_amount::timer_amount(name, val).err(),
                Some(object) if self.store[object].flags.has(DefFlags::TIMER) => None,
                _ if self.type_name(val) == "null" => None,
                _ => Some(Error::content(format!("`{name}` has to be a timer")).with_help("write \"=p -r PATH\"")),
            };
            if let Some((fault, site)) = fault.and_then(|fault| Some((fault, self.written(def, key)?))) {
                warnings.push(self.at(site, fault.into_lint(Lint::BadSetting)));
            }
        }
    }
}

impl World {
    /// What the library's families find wrong with their components.
    pub(super) fn check_components(&mut self, census: &Census) -> Vec<Error> {
        let defs = &self.tree.defs;
        let layers = |def| defs.resolved(def).and_then(|resolved| resolved.layers.split_last());
        // A base may leave settings to its includers, in which its own are checked too.
        let lower = census.components.iter().filter_map(|component| layers(component.def));
        let bases: HashSet<_> = lower.flat_map(|(_, lower)| lower).map(|layer| layer.site).collect();
        let whole = census.components.iter().filter(|component| !census.loose.contains(&component.def));
        let checks = whole.filter_map(|component| {
            layers(component.def).filter(|(top, _)| !bases.contains(&top.site))?;
            let family = census.built_in_families.iter().find(|family| family.name == component.family)?;
            family.faults.zip(defs.place_of(component.def))
        });
        let (mut warnings, mut seen) = (Vec::new(), HashSet::new());
        for (faults, place) in checks.collect::<Vec<_>>() {
            let faults = self.node_at(place).map(|node| faults(&mut self.tree, node)).unwrap_or_default();
            // Each includer's message has its own path, and ends with the same reason.
            let is_new = |fault: &Error| {
                let reason = fault.message().split_once(": ").map(|(_, reason)| reason.to_owned());
                seen.insert((fault.location().map(ToString::to_string), reason))
            };
            warnings.extend(faults.into_iter().filter(is_new).map(|fault| fault.into_lint(Lint::BadSetting)));
        }
        warnings
    }

    fn node_at(&mut self, place: PlaceId) -> Option<NodeId> {
        let Some(parent) = self.tree.defs.places[place].parent else { return Some(NodeId::ROOT) };
        let (parent, step) = (self.node_at(parent)?, self.tree.defs.step_to(place));
        self.tree.member(parent, step, Intent::Look).ok()??.to_node()
    }
}
