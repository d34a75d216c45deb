//! Following a path through the tree as the files define it.

use hashbrown::HashSet;

use super::fold::At;
use super::{Anchor, DefFlags, DefId, Defs, Halt, LinkId, MOST_NAMES, PlaceId, above_root, cycle_error};
use crate::key::known;
use crate::value::with_article;
use crate::{Error, ErrorKind, Key, Result, Step, Tag, Val, nearest};

/// Where a path leads in the files.
#[derive(Clone)]
pub(crate) struct Target {
    pub val: Val,
    pub place: PlaceId,
    /// The fields that lead on from the native value at `place`.
    pub fields: Vec<Step>,
    chain: u32,
}

impl Target {
    pub(super) const fn new(val: Val, place: PlaceId) -> Self {
        Self { val, place, fields: Vec::new(), chain: 0 }
    }
}

/// The files cannot say what a name leads to.
pub(super) struct Unknown;

/// What a walk has to remember.
#[derive(Default)]
struct Trail {
    /// A definition whose ancestors may not be reachable from the root yet.
    near: Option<DefId>,
    /// The references that are being followed, each with its holder.
    links: Vec<(LinkId, PlaceId)>,
    hops: u32,
    /// The depth of the outermost place from which a path with `t` has started.
    outermost: Option<u32>,
    /// Whether the walk goes on outside `DOCS`, with `GAME` taken to be `main.json`, as in `check`. It then
    /// stops at a null, where the game may put anything.
    guess_game: bool,
}

impl Defs {
    /// The source of a copy or include whose holder ends up at `holder`.
    pub(super) fn source(&mut self, link: LinkId, holder: PlaceId, at: &mut At) -> Result<Val, Halt> {
        let late = matches!(self.links[link.0 as usize].anchor, Anchor::Holder(_));
        let mut trail = Trail { near: at.holder, ..Trail::default() };
        let followed = self.follow(link, holder, &mut trail);
        if late {
            self.mark_placed(at.holder, trail.outermost.unwrap_or(0));
        }
        let target = match followed {
            Ok(target) if self.places[target.place].in_docs => target,
            Ok(_) | Err(Halt::Outside) => {
                return Err(Error::content("the source of a copy must be under `DOCS`").into());
            }
            Err(Halt::Fault(error)) if late && error.kind() == ErrorKind::NotFound => {
                return Err(error.excused_in_mixin().into());
            }
            Err(halt) => return Err(halt),
        };
        if target.val.tag() == Tag::LAZY && self.places.outwards(at.place).any(|place| place == target.place) {
            let is_mixin = self.store[target.val.as_def()].flags.has(DefFlags::MIXIN);
            if !is_mixin {
                return Err(self.contains_itself(target.place, at.place).into());
            }
        }
        at.chain = at.chain.max(target.chain + 1);
        if at.chain > self.limits.chain { Err(self.limits.chain_error().into()) } else { Ok(target.val) }
    }

    /// A member of `holder` was made by a path that started at this depth, so what is deeper depends on its place.
    fn mark_placed(&mut self, mut holder: Option<DefId>, depth: u32) {
        while let Some(def) = holder
            && let Some(resolved) = self.resolved(def).filter(|resolved| self.places[resolved.place].depth > depth)
        {
            holder = resolved.parent;
            self.store[def].flags.set(DefFlags::PLACED);
        }
    }

    /// Where the reference `link`, held by `holder`, leads in the files, or `None` if it leaves them.
    pub(crate) fn target(&mut self, link: LinkId, holder: DefId, guess_game: bool) -> Result<Option<Target>> {
        let place = self.resolved(holder).map_or(PlaceId::ROOT, |resolved| resolved.place);
        self.drive(|defs| {
            match defs.follow(link, place, &mut Trail { near: Some(holder), guess_game, ..Trail::default() }) {
                Ok(target) => Ok(defs.places[target.place].in_docs.then_some(target)),
                Err(Halt::Outside) => Ok(None),
                Err(halt) => Err(halt),
            }
        })
    }

    /// Whether the files give `def`, which is at `place`, a member for `step`: its own, or a base's.
    pub(crate) fn gives(&mut self, def: DefId, place: PlaceId, step: Step) -> Result<bool> {
        self.drive(|defs| match defs.find(def, place, step, &mut Trail { near: Some(def), ..Trail::default() }) {
            Err(Halt::Outside) => Ok(false),
            found => Ok(found?.is_some()),
        })
    }

    /// What the files put at `place`.
    pub(super) fn target_at(&mut self, place: PlaceId) -> Option<Target> {
        self.drive(|defs| defs.at_place(place, None)).ok()
    }

    /// Where one more name leads from `from`, as `check` guesses it, or `None` if there is no such member or field.
    pub(super) fn probe(&mut self, from: &Target, step: Step) -> Result<Option<Target>, Unknown> {
        let def = (from.val.tag() == Tag::LAZY).then(|| from.val.as_def());
        let found = self.drive(|defs| {
            let trail = &mut Trail { near: def, guess_game: true, ..Trail::default() };
            let lacks =
                def.map_or(Ok(false), |def| defs.find(def, from.place, step, trail).map(|found| found.is_none()));
            match lacks.and_then(|lacks| (!lacks).then(|| defs.advance(from.clone(), step, trail)).transpose()) {
                Err(Halt::Fault(_)) if def.is_none() => Ok(Ok(None)),
                Err(Halt::Outside) => Ok(Err(Unknown)),
                found => found.map(Ok),
            }
        });
        found.unwrap_or(Err(Unknown))
    }

    /// `place`, with each item on the way named by its index.
    pub(crate) fn by_indices(&mut self, place: PlaceId) -> Result<PlaceId> {
        self.drive(|defs| defs.at_place(place, None)).map(|target| target.place)
    }

    fn follow(&mut self, link: LinkId, holder: PlaceId, trail: &mut Trail) -> Result<Target, Halt> {
        if let Some(first) = trail.links.iter().position(|entry| *entry == (link, holder)) {
            let cycle: Vec<_> = trail.links[first..].iter().map(|(link, _)| *link).collect();
            return Err(self.link_cycle(&cycle).into());
        }
        trail.hops += 1;
        if trail.hops > self.limits.chain {
            return Err(self.limits.chain_error().into());
        }
        trail.links.push((link, holder));
        let target = self.through_link(|defs| defs.walk_link(link, holder, trail));
        trail.links.pop();
        match target {
            Err(Halt::Fault(error)) => Err(self.at(self.links[link.0 as usize].site, error).into()),
            target => target,
        }
    }

    fn walk_link(&mut self, link: LinkId, holder: PlaceId, trail: &mut Trail) -> Result<Target, Halt> {
        let (anchor, steps) = (self.links[link.0 as usize].anchor, self.links[link.0 as usize].steps.clone());
        let mut target = match anchor {
            Anchor::Holder(levels) => {
                let start = self.places.up(holder, levels).ok_or_else(above_root)?;
                trail.outermost = Some(self.places[start].depth.min(trail.outermost.unwrap_or(u32::MAX)));
                self.at_place(start, trail.near)?
            }
            Anchor::Place(place) => self.at_place(place, trail.near)?,
            Anchor::Game if trail.guess_game => self.usual_game(trail)?,
            Anchor::Game | Anchor::Clock(_) => return Err(Halt::Outside),
        };
        for step in steps.iter() {
            target = self.advance(target, *step, trail)?;
        }
        self.links[link.0 as usize].accept(self.type_name(target.val))?;
        Ok(target)
    }

    /// `main.json`. Without one, the files cannot say what the host will start.
    fn usual_game(&mut self, trail: &mut Trail) -> Result<Target, Halt> {
        let docs = self.at_place(PlaceId::DOCS, None)?;
        for main in ["main__json", "main__jsonc"].map(Step::named) {
            if self.own_slot(docs.val.as_def(), main)?.is_some() {
                return self.advance(docs, main, trail);
            }
        }
        Err(Halt::Outside)
    }

    fn advance(&mut self, mut from: Target, step: Step, trail: &mut Trail) -> Result<Target, Halt> {
        if from.place == PlaceId::ROOT && step.key != known::DOCS {
            if !trail.guess_game {
                return Err(Halt::Outside);
            } else if step.key == known::GAME {
                return self.usual_game(trail);
            }
        }
        if trail.guess_game && self.type_name(from.val) == "null" {
            return Err(Halt::Outside);
        }
        if from.val.tag() != Tag::LAZY {
            from.val = self.field(from.val, step)?;
            from.fields.push(step);
            return Ok(from);
        }
        let def = from.val.as_def();
        let Some((owner, place, slot)) = self.find(def, from.place, step, trail)? else {
            return Err(self.missing(def, from.place, step).into());
        };
        let target = self.enter(owner, place, slot)?;
        if target.val.tag() != Tag::LINK {
            return Ok(target);
        }
        // A base's `-tr` member works on the object that was asked.
        let link = LinkId(target.val.id());
        self.follow(link, if self.links[link.0 as usize].binds() { place } else { from.place }, trail)
    }

    fn enter(&mut self, def: DefId, place: PlaceId, slot: u32) -> Result<Target, Halt> {
        let val = self.force(def, slot)?;
        Ok(Target {
            val,
            place: self.member_place(place, def, slot),
            fields: Vec::new(),
            chain: self.chain_of(def, slot),
        })
    }

    /// The owner, its place and the slot of the member that `step` names in `def` or in its bases.
    fn find(
        &mut self,
        def: DefId,
        place: PlaceId,
        step: Step,
        trail: &mut Trail,
    ) -> Result<Option<(DefId, PlaceId, u32)>, Halt> {
        let mut seen = HashSet::new();
        // Each entry is an object to ask, and how many of `way` lead to it.
        let (mut asking, mut way) = (vec![(None, place, 0)], Vec::new());
        while let Some((base, includer, depth)) = asking.pop() {
            let (def, place) = match base {
                Some(link) => {
                    let base = self.follow(link, includer, trail)?;
                    trail.hops -= 1;
                    if base.val.tag() != Tag::LAZY || self.store[base.val.as_def()].flags.has(DefFlags::LIST) {
                        return Err(self.bad_base(link, self.type_name(base.val)).into());
                    }
                    (base.val.as_def(), base.place)
                }
                None => (def, place),
            };
            way.truncate(depth);
            let at_base =
                |error| base.iter().fold(error, |error, link| self.at(self.links[link.0 as usize].site, error));
            if let Some(first) = way.iter().position(|earlier| *earlier == place) {
                let names = way[first..].iter().take(MOST_NAMES).chain([&place]).map(|place| self.place_name(*place));
                return Err(at_base(cycle_error("includes", names.collect(), way.len() - first)).into());
            }
            if depth > self.limits.chain as usize {
                return Err(at_base(self.limits.chain_error()).into());
            }
            if base.is_some() && !seen.insert(place) {
                continue;
            }
            if let Some(slot) = self.own_slot(def, step)? {
                return Ok(Some((def, place, slot)));
            }
            if let Some(resolved) = self.resolved(def).filter(|_| self.store[def].flags.has(DefFlags::HAS_BASES)) {
                way.push(place);
                asking.extend(resolved.bases.iter().map(|link| (Some(*link), place, depth + 1)));
            }
        }
        Ok(None)
    }

    fn own_slot(&self, def: DefId, step: Step) -> Result<Option<u32>> {
        if let Some(slot) = self.slot(&self.store[def], step) {
            return Ok(Some(slot));
        }
        Ok(self.alias(def, step.key)?.and_then(|key| self.slot(&self.store[def], Step::member(key))))
    }

    fn at_place(&mut self, place: PlaceId, near: Option<DefId>) -> Result<Target, Halt> {
        let mut around = std::iter::successors(near.or(Some(self.root)), |def| self.resolved(*def)?.parent);
        if let Some(def) = around.find(|def| self.resolved(*def).is_some_and(|resolved| resolved.place == place)) {
            return Ok(Target::new(Val::lazy(def), place));
        }
        let Some(parent) = self.places[place].parent else { return self.at_place(place, None) };
        let parent = self.at_place(parent, near)?;
        let step = self.step_to(place);
        let slot = (parent.val.tag() == Tag::LAZY).then(|| self.slot(&self.store[parent.val.as_def()], step));
        match slot.flatten() {
            Some(slot) => self.enter(parent.val.as_def(), parent.place, slot),
            None => Err(self.no_place(place).into()),
        }
    }

    pub(crate) fn no_place(&self, place: PlaceId) -> Error {
        let message = format!("the path starts at {}, which is not in the tree", self.place_name(place));
        Error::new(ErrorKind::NotFound, message).with_help("with `t` in its flags, it starts where the member ends up")
    }

    pub(crate) fn bad_base(&self, link: LinkId, found: &str) -> Error {
        let message = format!("only an object can be included, and this is {}", with_article(found));
        self.at(self.links[link.0 as usize].site, Error::new(ErrorKind::WrongKind, message))
    }

    pub(crate) fn link_cycle(&self, cycle: &[LinkId]) -> Error {
        let written = |link: &LinkId| {
            let link = &self.links[link.0 as usize];
            let form = self.store.text(self.store[link.site]);
            format!(
                "`{}` in {}",
                form.split_once(" -").map_or(form, |(_, rest)| rest.split_once(' ').map_or(rest, |(_, path)| path)),
                self.place_name(link.home)
            )
        };
        cycle_error(
            "references",
            cycle.iter().take(MOST_NAMES).chain(cycle.first()).map(written).collect(),
            cycle.len(),
        )
    }

    pub(super) fn missing(&self, def: DefId, place: PlaceId, step: Step) -> Error {
        let (name, holder) = (self.step_name(step), self.place_name(place));
        match self.store[def].flags.has(DefFlags::LIST) {
            true => no_member(&name, &holder, Some(self.store.len(def)), []),
            false => {
                no_member(&name, &holder, None, self.store.names(self.store[def].shape).chain(self.short_names(def)))
            }
        }
    }

    pub(crate) fn step_name(&self, step: Step) -> String {
        match self.name(step.key) {
            Some(name) => name.to_owned(),
            None if step.index != Step::NO_INDEX => step.index.to_string(),
            None => format!("the key {:#x}", Key::to_bits(step.key)),
        }
    }
}

/// The error for a name that `holder` lacks. It is a list if it has a `len`, and else an object with these `names`.
pub(crate) fn no_member<'a>(
    name: &str,
    holder: &str,
    len: Option<u32>,
    names: impl IntoIterator<Item = &'a str>,
) -> Error {
    match len {
        Some(len) => Error::new(ErrorKind::NotFound, format!("`{name}` is not an index of {holder}, a list of {len}")),
        None => nearest(Error::new(ErrorKind::NotFound, format!("`{name}` is not a member of {holder}")), name, names),
    }
}
