//! What is in a definition at all levels: how much, and whether starting or placing a copy has anything to do.
//!
//! This is what lets a spawn cost the same whatever the size of its prefab.

use super::{DefFlags, DefId, Defs, Resolved, Site};
use crate::key::known;
use crate::{Error, Result, Tag, Val};

#[derive(Clone, Copy)]
pub(super) struct Survey {
    size: u32,
    height: u16,
    flags: DefFlags,
}

impl Defs {
    /// The flags of `def`, with those of a survey. Fails if its expansion passes the limit.
    #[inline]
    pub(crate) fn survey(&mut self, def: DefId) -> Result<DefFlags> {
        if !self.store[def].flags.has(DefFlags::SURVEYED) {
            self.survey_now(def);
        }
        if self.store[def].size > self.limits.expansion { Err(self.too_large(def)) } else { Ok(self.store[def].flags) }
    }

    #[cold]
    fn too_large(&self, def: DefId) -> Error {
        let is_full = self.bytes() > self.limits.memory_bytes;
        let error = if is_full { self.limits.memory_error() } else { self.limits.expansion_error() };
        // The site of a whole file is its entry in a folder, which has no line.
        let top = self.resolved(def).and_then(|resolved| resolved.layers.last());
        top.into_iter().fold(self.at(self.store[def].site, error), |error, top| self.at(top.site, error))
    }

    fn is_resource(&self, val: Val) -> bool {
        val.tag() == Tag::DEF_NATIVE && self.natives.get(val).info.attacher().is_some()
    }

    /// Surveys an object or list that the host made. It has no forms in it, but may have native values.
    pub(super) fn survey_made(&mut self, made: Val) -> Val {
        let is_lively = |val: &Val| {
            self.is_resource(*val) || val.tag() == Tag::LAZY && self.store[val.as_def()].flags.has(DefFlags::LIVELY)
        };
        if self.store.row(made.as_def()).iter().any(is_lively) {
            self.store[made.as_def()].flags.set(DefFlags::LIVELY);
        }
        made
    }

    /// What `def` is made from, apart from its place.
    pub(super) fn recipe(&self, def: DefId, resolved: &Resolved) -> Box<[Site]> {
        let marks = self.store[def].flags.only(DefFlags::LIST.or(DefFlags::MIXIN)) != DefFlags::NONE;
        let ends = resolved.ends.iter().map(|end| Site(*end));
        resolved.layers.iter().map(|layer| layer.site).chain(ends).chain([Site(marks.into())]).collect()
    }

    fn survey_now(&mut self, def: DefId) {
        let Some(resolved) = self.resolved(def) else { return };
        // The same layers come to the same in any place that has room, unless a `t` looks outside them. That makes
        // copies of copies, which double at each level, cost only as much as is written.
        let layers = self.recipe(def, resolved);
        let room = self.limits.nesting + 1 - resolved.depth;
        let known = self.surveys.get(&layers).copied().filter(|known| u32::from(known.height) <= room);
        let survey = known.unwrap_or_else(|| self.one_level_in(|defs| defs.count(def)));
        if known.is_none() && !survey.flags.has(DefFlags::PLACED.or(DefFlags::FAULTY)) {
            self.other_bytes += size_of_val(&*layers) + 48;
            self.surveys.insert(layers, survey);
        }
        let def = &mut self.store[def];
        (def.size, def.height) = (survey.size, survey.height);
        def.flags.set(survey.flags.or(DefFlags::SURVEYED));
    }

    fn count(&mut self, def: DefId) -> Survey {
        let mut survey = Survey { size: self.store.len(def), height: 1, flags: DefFlags::NONE };
        for slot in 0..self.store.len(def) {
            let Ok(member) = self.member(def, slot) else {
                // A fault may be one of this place alone. Starting looks at it, to say what it could not start.
                survey.flags.set(DefFlags::FAULTY.or(DefFlags::LIVELY));
                // With no memory left, all that remains would be faults too.
                if self.bytes() > self.limits.memory_bytes {
                    survey.size = u32::MAX;
                    break;
                }
                continue;
            };
            match member.tag() {
                Tag::LAZY => {
                    let within_limit = self.survey(member.as_def()).is_ok();
                    let child = self.store[member.as_def()];
                    survey.size = survey.size.saturating_add(child.size);
                    survey.height = survey.height.max(child.height.saturating_add(1));
                    let quiet = child.flags.has(DefFlags::PREFAB);
                    let lively = if quiet { DefFlags::NONE } else { DefFlags::LIVELY };
                    survey.flags.set(child.flags.only(lively.or(DefFlags::BINDS).or(DefFlags::FAULTY)));
                    if !within_limit || survey.size > self.limits.expansion {
                        break;
                    }
                }
                Tag::LINK if self.links[member.id() as usize].binds() => survey.flags.set(DefFlags::BINDS),
                Tag::DEF_NATIVE if self.is_resource(member) => survey.flags.set(DefFlags::LIVELY),
                Tag::METHOD if member.to_method().is_some_and(|method| self.method(method).listens.is_some()) => {
                    survey.flags.set(DefFlags::LIVELY);
                }
                _ => {}
            }
        }
        let own = self.store[def];
        let has = |key| !own.flags.has(DefFlags::LIST) && self.store.shapes.find(own.shape, key).is_some();
        if own.flags.has(DefFlags::TIMER.or(DefFlags::STATES).or(DefFlags::TASK))
            || has(known::INIT)
            || has(known::DEINIT)
        {
            survey.flags.set(DefFlags::LIVELY);
        }
        if self.resolved(def).is_some_and(|own| own.bases.iter().any(|base| self.links[base.0 as usize].binds())) {
            survey.flags.set(DefFlags::BINDS);
        }
        survey.flags.set(own.flags.only(DefFlags::PLACED));
        survey
    }
}
