//! The paths and the states that methods and references name.
//!
//! A method is tried in each object that it ends up in, and one in which its path may lead somewhere is enough. So a
//! base can use what only its includers have.

use std::rc::Rc;

use hashbrown::HashSet;

use super::census::Held;
use super::judge::Judge;
use super::{Lint, Mention, Named, Way, slip};
use crate::defs::walk::Target;
use crate::defs::{Anchor, DefFlags, DefId, PlaceId, PlaceStep, Spot};
use crate::key::known;
use crate::{Error, Key, Start, Step, Tag, Val};

/// A path that climbs is followed into so many of the objects that could be around it.
const MOST_PARENTS: usize = 64;

const TICK: Key = Key::new("tick");

type Steps = [(Option<Step>, Spot)];

/// What the game will have at some point of a path.
#[derive(Clone)]
struct Here {
    target: Target,
    /// False if it may be something other than the files put there.
    is_sure: bool,
}

/// Where a path fails.
struct Miss {
    /// How many of its names lead somewhere.
    index: usize,
    at: Target,
    /// The name that was probably meant, where only that makes it a miss.
    meant: Option<String>,
}

impl Judge<'_> {
    pub fn ways(&mut self, held: &Held, mentions: &[Mention]) {
        let mut seen = HashSet::new();
        let all: Vec<Rc<[DefId]>> = held.holders.iter().map(|holder| self.selves_of(*holder)).collect();
        let mut selves: Vec<DefId> =
            all.iter().flat_map(|some| &**some).copied().filter(|def| seen.insert(*def)).collect();
        // A method that is read as a value can be stored in any object.
        if self.uses.handled.contains(&Key::new(&self.defs.method(held.method).name)) {
            selves.clear();
        }
        for Mention { named, spot } in mentions {
            match named {
                Named::Read(way) | Named::Written(way) => self.way(way, way.steps.len(), false, &selves),
                // A name that nothing has is reported as one that nothing hears.
                Named::Called { way, needs_method: true }
                    if way.last().is_some_and(|name| self.uses.hears_any || self.is_heard(name.key)) =>
                {
                    self.way(way, way.steps.len(), false, &selves);
                }
                Named::Called { way, .. } | Named::Put(way) | Named::Heard(way) => {
                    let wants_timer = matches!(named, Named::Heard(_)) && self.only_timers_raise(way);
                    self.way(way, way.steps.len().saturating_sub(1), wants_timer, &selves);
                }
                Named::Entered(name) | Named::Asked(name) | Named::Group(name) => {
                    let warning = self.state(name, matches!(named, Named::Group(_)), &selves);
                    self.suspects.extend(warning.map(|warning| (*spot, warning.into_lint(Lint::UnknownState))));
                }
                Named::Family(_) | Named::Text(_) => {}
            }
        }
    }

    /// A reference that leads nowhere is no slip if it goes through a member in which a script stores another object.
    pub fn references(&mut self) {
        for (site, dead) in &self.census.dead_links {
            let Some((link, warning)) = dead else { continue };
            let mut passed = self.defs.links[link.0 as usize].steps.iter().rev().skip(1);
            if !passed.any(|step| self.uses.written.contains(&step.key)) {
                self.suspects.push(((*site).into(), warning.clone()));
            }
        }
    }

    fn only_timers_raise(&self, event: &Way) -> bool {
        let raisers = [&self.uses.called, &self.outside.raises, &self.census.entry_points];
        event.last().is_some_and(|event| event.key == TICK)
            && !self.uses.calls_any
            && !raisers.iter().any(|raised| raised.contains(&TICK))
    }

    /// The objects and lists that hold `def`, or a copy that it stood for.
    fn parents(&self, def: DefId) -> impl Iterator<Item = DefId> {
        self.defs.parent_of(def).into_iter().chain(self.census.also_in.get(&def).into_iter().flatten().copied())
    }

    fn has(&self, def: DefId, flags: DefFlags) -> bool {
        self.defs.store[def].flags.has(flags)
    }

    /// What `self` is in a method of `holder`: that itself, or its owner if it is a state.
    fn selves_of(&mut self, holder: DefId) -> Rc<[DefId]> {
        if let Some(known) = self.selves.get(&holder) {
            return known.clone();
        }
        let (mut selves, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![holder]);
        while let Some(def) = pending.pop() {
            let (groups, others): (Vec<_>, Vec<_>) = self.parents(def).partition(|up| self.has(*up, DefFlags::STATES));
            if (groups.is_empty() || !others.is_empty()) && !self.has(def, DefFlags::FOLDER) {
                selves.push(def);
            }
            // A group that is a prefab has no owner yet.
            for group in groups.into_iter().filter(|group| !self.has(*group, DefFlags::PREFAB)) {
                pending.extend(self.parents(group).filter(|owner| seen.insert(*owner)));
            }
        }
        self.selves.entry(holder).or_insert(selves.into()).clone()
    }

    fn state(&mut self, path: &str, is_group: bool, selves: &[DefId]) -> Option<Error> {
        let (group, name) = (path.split('/').next()?, path.rsplit('/').next()?);
        if self.census.is_partial && self.is_member_somewhere(Key::new(name)) {
            return None;
        }
        let (mut lacking, mut is_in_group) = (None, false);
        for def in selves {
            let draw = || {
                let groups = self.defs.groups_in(*def);
                self.defs.chart(groups).ok()
            };
            let chart = self.charts.entry(*def).or_insert_with(draw).clone()?;
            let has_group = chart.group(Key::new(group)).is_some();
            let found = if is_group { chart.group_named(self.defs, path) } else { chart.state_named(self.defs, path) };
            // A whole group can be put into an object.
            let error = found.err().filter(|_| has_group || !self.uses.added.contains(&Key::new(group)))?;
            if !self.census.loose.contains(def) && (lacking.is_none() || has_group && !is_in_group) {
                (lacking, is_in_group) = (Some(error), has_group);
            }
        }
        lacking
    }

    /// Follows the first `len` names of `way`, and warns if they lead nowhere.
    fn way(&mut self, way: &Way, len: usize, wants_timer: bool, selves: &[DefId]) {
        let Some(Miss { index, at, meant }) = self.miss(way, &way.steps[..len], wants_timer, selves) else { return };
        let (Some(step), spot) = way.steps[index] else { return };
        let warning = match at.val.tag() {
            _ if index == len => {
                let message =
                    format!("nothing raises `tick` on {}, which is not a timer", self.defs.place_name(at.place));
                Lint::UnraisedEvent.warning(message).with_help("did you mean `CLOCK/tick`?")
            }
            Tag::LAZY => self.defs.missing(at.val.as_def(), at.place, step).into_lint(Lint::DeadPath),
            _ => match self.defs.field(at.val, step) {
                Ok(_) => return,
                Err(error) => error.into_lint(Lint::DeadPath),
            },
        };
        let hint = |warning: Error, meant| warning.with_help(format!("did you mean `{meant}`?"));
        self.suspects.push((spot, meant.into_iter().fold(warning, hint)));
    }

    /// The furthest that the path gets, if it fails wherever it can begin.
    fn miss(&mut self, way: &Way, steps: &Steps, wants_timer: bool, selves: &[DefId]) -> Option<Miss> {
        let place = match way.start.filter(|_| wants_timer || !steps.is_empty())? {
            Start::Up(levels) => {
                let mut furthest: Option<Miss> = None;
                for def in selves {
                    for (start, is_loose) in self.climb(*def, levels)? {
                        let miss = self.follow(start, steps, wants_timer);
                        match miss {
                            // What includes a mixin has its own say.
                            Err(_) if is_loose => {}
                            Err(Some(miss)) if furthest.as_ref().is_some_and(|other| other.index >= miss.index) => {}
                            _ => furthest = Some(miss.err()??),
                        }
                    }
                }
                return furthest;
            }
            Start::Root | Start::Game | Start::Clock => PlaceId::ROOT,
            Start::Docs => PlaceId::DOCS,
            Start::File => self.defs.file_place(way.steps.first()?.1.site)?,
        };
        let mut start = Here { target: self.defs.target_at(place)?, is_sure: true };
        match way.start? {
            Start::Game => start.target = self.defs.probe(&start.target, Step::member(known::GAME)).ok()??,
            // Another timer has what the main one has, and may have more.
            Start::Clock => {
                start =
                    Here { target: self.defs.probe(&start.target, Step::member(known::TIME)).ok()??, is_sure: false }
            }
            _ => {}
        }
        self.follow(start, steps, wants_timer).err()?
    }

    fn key_of(&self, place: PlaceId) -> Option<Key> {
        if let PlaceStep::Member(key) = self.defs.places[place].step { Some(key) } else { None }
    }

    fn is_among(&self, def: DefId, keys: &HashSet<Key>) -> bool {
        self.defs.place_of(def).and_then(|place| self.key_of(place)).is_some_and(|key| keys.contains(&key))
    }

    /// What may be so many levels above `def`, and whether each is loose. `None` if it could be anything.
    fn climb(&mut self, def: DefId, levels: u32) -> Option<Vec<(Here, bool)>> {
        let (mut reached, mut is_sure) = (vec![def], true);
        for _ in 0..levels {
            if reached.iter().any(|def| self.has(*def, DefFlags::PREFAB)) {
                return None;
            }
            let mut above: Vec<DefId> = reached.iter().flat_map(|def| self.parents(*def)).take(MOST_PARENTS).collect();
            let is_handled = |def: &DefId| self.is_among(*def, &self.uses.handled);
            is_sure &= above.len() < MOST_PARENTS && !reached.iter().chain(&above).any(is_handled);
            above.dedup();
            reached = above;
            if reached.is_empty() {
                break;
            }
        }
        let here = |def: DefId| {
            let is_sure = is_sure && !self.is_among(def, &self.uses.changed) && (levels == 0 || self.stays_whole(def));
            let target = Target::new(Val::lazy(def), self.defs.place_of(def)?);
            Some((Here { target, is_sure }, self.census.loose.contains(&def)))
        };
        reached.into_iter().map(here).collect()
    }

    /// Whether what is in `def` runs there, as in the game's own file or a prefab. Any other object may be one that the
    /// host spawns.
    fn stays_whole(&self, def: DefId) -> bool {
        std::iter::successors(Some(def), |def| self.defs.parent_of(*def)).any(|def| {
            let is_at_top =
                self.defs.place_of(def).is_some_and(|place| self.defs.places[place].parent == Some(PlaceId::DOCS));
            self.has(def, DefFlags::PREFAB)
                || is_at_top && matches!(self.defs.member_name(def), Some("main__json" | "main__jsonc"))
        })
    }

    /// Fails if the files do not have the path, with the miss if nothing explains that.
    fn follow(&mut self, mut here: Here, steps: &Steps, wants_timer: bool) -> Result<(), Option<Miss>> {
        here.is_sure &= !self.census.is_partial && !self.uses.changes_any;
        for (index, (step, _)) in steps.iter().enumerate() {
            let Some(step) = *step else { return Ok(()) };
            let Ok(found) = self.defs.probe(&here.target, step) else { return Ok(()) };
            let Some(target) = found else { return Err(self.explain(here, index, step)) };
            here = Here { is_sure: here.is_sure && self.is_lasting(&here.target, step, &target), target };
        }
        let object = self.defs.as_object(here.target.val).filter(|_| wants_timer && here.is_sure);
        match object {
            Some(def) if !self.has(def, DefFlags::TIMER) => {
                Err(Some(Miss { index: steps.len(), at: here.target, meant: None }))
            }
            _ => Ok(()),
        }
    }

    /// Whether `step` will lead from `from` to something like `to` throughout the game.
    fn is_lasting(&mut self, from: &Target, step: Step, to: &Target) -> bool {
        let uses = &self.uses;
        if from.val.tag() != Tag::LAZY || from.place == PlaceId::ROOT {
            return true;
        }
        // A write keeps the kind, and only `put` does not.
        let is_changed =
            uses.changed.contains(&step.key) && (to.val.tag() == Tag::LAZY || uses.added.contains(&step.key));
        let def = from.val.as_def();
        if is_changed || self.has(def, DefFlags::LIST) {
            return false;
        }
        let Some(slot) = self.defs.slot(&self.defs.store[def], step) else { return self.has(def, DefFlags::FOLDER) };
        let Some(link) = self.defs.member(def, slot).ok().filter(|val| val.tag() == Tag::LINK) else { return true };
        let link = &self.defs.links[link.id() as usize];
        let is_fixed = |step: Step| step.index == Step::NO_INDEX && !self.uses.changed.contains(&step.key);
        !matches!(link.anchor, Anchor::Holder(1..))
            && link.steps.iter().copied().all(is_fixed)
            && self
                .defs
                .places
                .outwards(to.place)
                .take_while(|place| *place != PlaceId::ROOT)
                .all(|place| is_fixed(self.defs.step_to(place)))
    }

    /// The miss, unless the game may yet have `step` there.
    fn explain(&mut self, Here { target: at, is_sure }: Here, index: usize, step: Step) -> Option<Miss> {
        if self.uses.added.contains(&step.key) {
            return None;
        }
        let Some(def) = self.defs.as_object(at.val) else {
            let may_grow = at.val.tag() == Tag::LAZY && step.index != Step::NO_INDEX;
            return (is_sure && !may_grow).then_some(Miss { index, at, meant: None });
        };
        // The root and an empty object are there to be filled, and a base that is referred to can change.
        let is_open = at.place == PlaceId::ROOT || self.defs.store.len(def) == 0 || self.has(def, DefFlags::HAS_BASES);
        if is_sure && !is_open {
            return Some(Miss { index, at, meant: None });
        }
        // Whatever else is there was made from the files too, so a name that none of them has is still a slip.
        if self.is_member_somewhere(step.key) {
            return None;
        }
        let meant = slip::meant(self.defs.name(step.key)?, self.defs.store.names(self.defs.store[def].shape))?;
        Some(Miss { index, at, meant: Some(meant.to_owned()) })
    }
}
