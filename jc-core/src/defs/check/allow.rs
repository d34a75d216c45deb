//! `_ALLOW`, which silences warnings in the text of the object that has it.
//!
//! It goes by where a warning points, and not by what is inherited, so it works for the parser's warnings too, and a
//! base cannot silence its includers. Nothing is looked for until there is a warning.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::Lint;
use crate::defs::{DefFlags, DefId, Defs, Site, Spot};
use crate::key::known;
use crate::{Error, Location, Raw, Step, nearest};

/// A line and a column.
type Point = (u32, u32);

#[derive(Default)]
pub(in crate::defs) struct Allowed {
    /// How many of the definitions have been looked through.
    seen: usize,
    /// For each file and kind, where each stretch begins and ends. None is inside another.
    stretches: HashMap<(String, Lint), BTreeMap<Point, Point>>,
}

/// What one `_ALLOW` says.
#[derive(Default)]
struct Allow {
    /// Each kind, and the object or member in which it is allowed.
    kinds: Vec<(Lint, Site)>,
    faults: Vec<(Spot, Error)>,
}

fn covers(stretches: &BTreeMap<Point, Point>, point: Point) -> bool {
    stretches.range(..=point).next_back().is_some_and(|(_, end)| point < *end)
}

impl Allowed {
    /// Two stretches of one file are apart, or else one is inside the other.
    fn add(&mut self, lint: Lint, [from, to]: [Location; 2]) {
        let (start, end) = ((from.line, from.column), (to.line, to.column));
        let stretches = self.stretches.entry((from.file, lint)).or_default();
        if start < end && stretches.range(..=start).next_back().is_none_or(|(_, outer)| *outer < end) {
            let inside: Vec<Point> = stretches.range(start..end).map(|(inner, _)| *inner).collect();
            inside.iter().for_each(|inner| _ = stretches.remove(inner));
            stretches.insert(start, end);
        }
    }
}

impl Defs {
    /// Takes out the warnings that an `_ALLOW` silences.
    pub(crate) fn drop_allowed(&mut self, messages: &mut Vec<Error>) {
        if self.name(known::ALLOW).is_none() || messages.iter().all(|message| message.lint().is_none()) {
            return;
        }
        for index in std::mem::replace(&mut self.allowed.seen, self.store.defs.len())..self.store.defs.len() {
            for (lint, site) in self.allow_in(DefId(index as u32)).kinds {
                self.extents(site).into_iter().for_each(|extent| self.allowed.add(lint, extent));
            }
        }
        messages.retain(|message| {
            let Some((lint, place)) = message.lint().zip(message.location()) else { return true };
            let stretches = self.allowed.stretches.get(&(place.file.clone(), lint));
            !stretches.is_some_and(|stretches| covers(stretches, (place.line, place.column)))
        });
    }

    /// Warns of what is wrong in the `_ALLOW` of a raw object.
    pub(in crate::defs) fn check_allow(&mut self, raw: DefId) {
        self.allow_in(raw).faults.into_iter().for_each(|(spot, warning)| self.warn_once(spot, warning));
    }

    fn allow_in(&self, raw: DefId) -> Allow {
        let (def, mut allow) = (&self.store[raw], Allow::default());
        if !def.has_place()
            && def.flags.only(DefFlags::ACTIVE.or(DefFlags::FOLDER)) == DefFlags::ACTIVE
            && let Some(slot) = self.slot(def, Step::member(known::ALLOW))
        {
            self.read_allow(Site(def.row + slot), Some(raw), def.site, &mut allow);
        }
        allow
    }

    /// Reads the names at `site`, which are for `scope`. Where that is a whole `object`, its members can be named.
    fn read_allow(&self, site: Site, object: Option<DefId>, scope: Site, allow: &mut Allow) {
        match (self.raw(site), object) {
            (Raw::Text(name), _) => match Lint::named(name) {
                Ok(lint) => allow.kinds.push((lint, scope)),
                Err(warning) => allow.faults.push((site.into(), warning)),
            },
            (Raw::List(items), _) => items.for_each(|item| self.read_allow(item, object, scope, allow)),
            (Raw::Object, Some(object)) => {
                let object = &self.store[object];
                for (key, names) in self.raw_members(self.store[site].as_def()) {
                    match self.slot(object, Step::member(key)) {
                        Some(slot) => self.read_allow(names, None, Site(object.row + slot), allow),
                        None => {
                            let name = self.name(key).unwrap_or_default();
                            let warning = Lint::BadAllow.warning(format!("`{name}` is not written in this object"));
                            let warning = warning.with_help("write {\"MEMBER\": \"WARNING\"}");
                            allow
                                .faults
                                .push((Spot::key(names), nearest(warning, name, self.store.names(object.shape))));
                        }
                    }
                }
            }
            _ => {
                let warning = Lint::BadAllow.warning("`_ALLOW` takes the names of warnings");
                allow
                    .faults
                    .push((site.into(), warning.with_help("write a name, a list, or {\"MEMBER\": \"WARNING\"}")));
            }
        }
    }
}
