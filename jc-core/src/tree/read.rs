//! Following a path through the live tree.

use std::borrow::Cow;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::{Flags, Loc, NodeId, Tree};
use crate::defs::{DefFlags, LinkId, MOST_NAMES, Mode, above_root, cycle_error, no_field, no_member};
use crate::key::known;
use crate::{Error, ErrorKind, Key, Result, Route, Site, Start, Step, Tag, Val, Value};

/// Who is reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// The host, or a dump: nothing that the game could notice may happen.
    Look,
    /// The game, or a host that is changing it.
    Use,
}

/// Where a path has led.
#[derive(Clone)]
pub(crate) struct Found {
    pub val: Val,
    /// The slot that has the value, if one does, and the fields that lead on from what is in that slot.
    pub loc: Option<Loc>,
    pub fields: SmallVec<[Step; 1]>,
}

impl From<Val> for Found {
    #[inline]
    fn from(val: Val) -> Self {
        Self { val, loc: None, fields: SmallVec::new() }
    }
}

/// What a walk has to remember.
pub(crate) struct Walk<'a> {
    pub intent: Intent,
    /// The path as it was written, for messages.
    text: &'a str,
    /// The references that are being followed, each with its holder.
    pub(super) links: SmallVec<[(LinkId, NodeId); 2]>,
    pub(super) hops: u32,
}

impl<'a> Walk<'a> {
    #[inline]
    pub fn new(intent: Intent, text: &'a str) -> Self {
        Self { intent, text, links: SmallVec::new(), hops: 0 }
    }
}

impl Tree {
    /// The value at `route` from `from`. A native value is the slot's own: see [`Tree::detached`].
    #[inline]
    pub fn read(&mut self, from: Val, route: Route<'_>, intent: Intent) -> Result<Val> {
        if let (Start::Up(0), Some(node)) = (route.start, from.to_node())
            && let Some(val) = self.peek(node, route.steps)
        {
            return Ok(val);
        }
        self.reach(from, route, &mut Walk::new(intent, route.text)).map(|found| found.val)
    }

    pub(crate) fn reach(&mut self, from: Val, route: Route<'_>, walk: &mut Walk<'_>) -> Result<Found> {
        let start = match route.start {
            Start::Up(0) => from,
            start => Val::object(self.start_node(self.node(from)?, start, walk)?),
        };
        self.walk(start.into(), route.steps, walk)
    }

    /// The innermost object or list on `route`, and the steps that lead from it to the value. If the value is an object
    /// or list, that is it, with no steps.
    pub fn owner_on<'a>(&mut self, from: Val, route: Route<'a>) -> Result<(NodeId, &'a [Step])> {
        let walk = &mut Walk::new(Intent::Look, route.text);
        let mut found = self.reach(from, Route { steps: &[], ..route }, walk)?;
        let mut owner = (self.node(found.val)?, route.steps);
        for (index, step) in route.steps.iter().enumerate() {
            found = self.advance(found, *step, walk)?;
            owner = found.val.to_node().map_or(owner, |node| (node, &route.steps[index + 1..]));
        }
        Ok(owner)
    }

    /// The object at which a path begins. `FILE` is the file of `site`, or else of the holder's definition.
    pub fn start(&mut self, holder: NodeId, start: Start, site: Option<Site>, intent: Intent) -> Result<NodeId> {
        match (start, site.and_then(|site| self.defs.file_place(site))) {
            (Start::File, Some(place)) => self.original(place),
            _ => self.start_node(holder, start, &mut Walk::new(intent, "")),
        }
    }

    pub(super) fn start_node(&mut self, holder: NodeId, start: Start, walk: &mut Walk<'_>) -> Result<NodeId> {
        let nowhere = |message| Error::new(ErrorKind::NotFound, message);
        match start {
            Start::Up(levels) => self.outwards(holder).nth(levels as usize).ok_or_else(above_root),
            Start::Root => Ok(NodeId::ROOT),
            Start::Docs => self.root_member(known::DOCS, walk)?.ok_or_else(|| nowhere("`DOCS` is not a folder")),
            Start::Game => {
                self.root_member(known::GAME, walk)?.ok_or_else(|| nowhere("there is no `GAME`: none is started"))
            }
            Start::Clock => self.find_clock(holder, walk),
            Start::File => match self.defs.file_place(self.defs.store[self[holder].def].site) {
                Some(place) => self.original(place),
                None => Err(nowhere("`FILE` means nothing here: this object is not from a file")),
            },
        }
    }

    fn root_member(&mut self, key: Key, walk: &mut Walk<'_>) -> Result<Option<NodeId>> {
        Ok(self.advance(Val::object(NodeId::ROOT).into(), Step::member(key), walk)?.val.to_node())
    }

    /// The timer that is the clock of `node`.
    pub fn clock(&mut self, node: NodeId, intent: Intent) -> Result<NodeId> {
        self.find_clock(node, &mut Walk::new(intent, ""))
    }

    fn find_clock(&mut self, node: NodeId, walk: &mut Walk<'_>) -> Result<NodeId> {
        let mut next = Some(node);
        while let Some(node) = next {
            // A base that is gone says nothing of the clock, and must not stop all time for its includer.
            if let Some(loc) = self.lookup(node, Step::member(known::CLOCK), walk).ok().flatten() {
                let clock = self.deref(loc, node, walk)?.val;
                match clock.to_node() {
                    Some(timer) if self.is_timer(timer) => return Ok(timer),
                    None if clock.tag() == Tag::NULL => {}
                    _ => {
                        return Err(
                            self.wrong_kind(&format!("a timer as the `_CLOCK` of {}", self.describe(node)), clock)
                        );
                    }
                }
            }
            next = self.parent(node);
        }
        self.root_member(known::TIME, walk)?.ok_or_else(above_root)
    }

    pub(super) fn walk(&mut self, mut found: Found, steps: &[Step], walk: &mut Walk<'_>) -> Result<Found> {
        for step in steps {
            found = self.advance(found, *step, walk)?;
        }
        Ok(found)
    }

    fn advance(&mut self, mut from: Found, step: Step, walk: &mut Walk<'_>) -> Result<Found> {
        if let Some(node) = from.val.to_node() {
            let loc = self.slot(node, step, walk)?;
            return self.deref(loc, node, walk);
        }
        from.val = self.field(from.val, step, walk)?;
        from.fields.push(step);
        Ok(from)
    }

    pub(super) fn field(&mut self, val: Val, step: Step, walk: &Walk<'_>) -> Result<Val> {
        let Some(native) = self.native_ref(val) else {
            let lane = step.lane().and_then(|lane| val.lane(lane)).map(|lane| Val::float(lane.into()));
            return lane.ok_or_else(|| no_field(&self.step_name(step, walk), self.type_name(val)));
        };
        let index =
            native.info.field_index(step.key).ok_or_else(|| native.info.no_field(&self.step_name(step, walk)))?;
        match native.field(index) {
            Value::String(text) => self.string(&text),
            plain => Ok(plain.to_inert().unwrap_or_default()),
        }
    }

    /// The member of `node` or of its bases that `step` names, or `None`.
    #[inline]
    pub fn member(&mut self, node: NodeId, step: Step, intent: Intent) -> Result<Option<Val>> {
        if let Some(val) = self.peek(node, &[step]) {
            return Ok(Some(val));
        }
        let walk = &mut Walk::new(intent, "");
        self.lookup(node, step, walk)?.map(|loc| Ok(self.deref(loc, node, walk)?.val)).transpose()
    }

    /// The same, for a member that the library needs for its work.
    pub fn need(&mut self, node: NodeId, name: &str) -> Result<Val> {
        self.member(node, Step::named(name), Intent::Use)?.ok_or_else(|| self.missing(node, name))
    }

    /// The member of `node` itself, if that is a native value and no reference to one.
    pub fn own_native(&self, node: NodeId, key: Key) -> Option<Val> {
        self.own_slot(node, Step::member(key)).map(|loc| self.raw(loc)).filter(|val| val.is_native())
    }

    /// Whether `node` itself has the member.
    pub fn has_own(&self, node: NodeId, key: Key) -> bool {
        self.own_slot(node, Step::member(key)).is_some()
    }

    /// Whether `val` has a member, an item or a field that `step` names. The member itself is not read.
    pub fn has(&mut self, val: Val, step: Step, intent: Intent) -> Result<bool> {
        match (val.to_node(), self.native_ref(val)) {
            (Some(node), _) => Ok(self.lookup(node, step, &mut Walk::new(intent, ""))?.is_some()),
            (_, Some(native)) => Ok(native.info.field_index(step.key).is_some()),
            _ if val.is_vector() => Ok(step.lane().and_then(|lane| val.lane(lane)).is_some()),
            _ => Err(self.wrong_kind("an object or a list", val)),
        }
    }

    /// The names of an object's members, or the indices of a list's items.
    pub fn names(&self, node: NodeId) -> impl Iterator<Item = Val> {
        self.positions(node).map(move |pos| self.name_at(Loc { node, pos }))
    }

    /// The values of an object's members, or a list's items.
    pub fn values(&mut self, node: NodeId, intent: Intent) -> Result<Vec<Val>> {
        self.positions(node).map(|pos| self.value_at(Loc { node, pos }, intent)).collect()
    }

    /// The index of the first item of `list` that is equal to `wanted`.
    pub fn find(&mut self, list: NodeId, wanted: Val, intent: Intent) -> Result<Option<u32>> {
        for pos in 0..self.len(list) {
            let loc = Loc { node: list, pos };
            // An item that has no node yet is not one that anybody holds.
            if self.settled(loc).tag() != Tag::LAZY {
                let item = self.value_at(loc, intent)?;
                if self.equal(item, wanted) {
                    return Ok(Some(pos));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn value_at(&mut self, loc: Loc, intent: Intent) -> Result<Val> {
        self.deref(loc, loc.node, &mut Walk::new(intent, "")).map(|found| found.val)
    }

    pub(super) fn slot(&mut self, node: NodeId, step: Step, walk: &mut Walk<'_>) -> Result<Loc> {
        self.lookup(node, step, walk)?.ok_or_else(|| self.missing_in_bases_too(node, step, walk))
    }

    /// The error for a member that `node` lacks, with the names of its bases among those that may be meant.
    #[cold]
    pub(super) fn missing_in_bases_too(&mut self, node: NodeId, step: Step, walk: &Walk<'_>) -> Error {
        let (name, mut bases) = (self.step_name(step, walk), HashSet::new());
        let looking = &mut Walk::new(Intent::Look, "");
        let _ = self.lookup_further(node, step, &mut Vec::new(), &mut bases, looking);
        if bases.is_empty() {
            return self.missing(node, &name);
        }
        let names = [node].into_iter().chain(bases).flat_map(|node| self.names(node));
        no_member(&name, &self.describe(node), None, names.filter_map(|name| self.text(name)))
    }

    /// The slot of `node` itself that `step` names, or that it is another name for.
    pub(super) fn named_slot(&self, node: NodeId, step: Step) -> Result<Option<Loc>> {
        match self.own_slot(node, step) {
            None => {
                Ok(self.defs.alias(self[node].def, step.key)?.and_then(|key| self.own_slot(node, Step::member(key))))
            }
            own => Ok(own),
        }
    }

    #[inline]
    pub(super) fn lookup(&mut self, node: NodeId, step: Step, walk: &mut Walk<'_>) -> Result<Option<Loc>> {
        match self.own_slot(node, step) {
            None if self.def_flags(node).has(DefFlags::FOLDER.or(DefFlags::HAS_BASES)) => {
                self.lookup_further(node, step, &mut Vec::new(), &mut HashSet::new(), walk)
            }
            own => Ok(own),
        }
    }

    /// `way` is the includers that led to `node`, and `seen` all the bases asked so far.
    fn lookup_further(
        &mut self,
        node: NodeId,
        step: Step,
        way: &mut Vec<NodeId>,
        seen: &mut HashSet<NodeId>,
        walk: &mut Walk<'_>,
    ) -> Result<Option<Loc>> {
        if let Some(loc) = self.named_slot(node, step)? {
            return Ok(Some(loc));
        }
        let (def, hops) = (self[node].def, walk.hops);
        let bases = self
            .defs
            .resolved(def)
            .filter(|_| self.def_flags(node).has(DefFlags::HAS_BASES))
            .map_or(0, |def| def.bases.len());
        // Each wait looks for a clock through the folders around it, and should not allocate for that.
        if bases == 0 {
            return Ok(None);
        }
        way.push(node);
        for index in (0..bases).rev() {
            let Some(link) = self.defs.resolved(def).map(|def| def.bases[index]) else { break };
            walk.hops = hops;
            let Some(base) = self.base(node, link, walk)? else { continue };
            if let Some(first) = way.iter().position(|includer| *includer == base) {
                let names =
                    way[first..].iter().take(MOST_NAMES).chain([&base]).map(|node| self.describe(*node).into_owned());
                let error = cycle_error("includes", names.collect(), way.len() - first);
                return Err(self.defs.at(self.defs.links[link.0 as usize].site, error));
            }
            let is_asked = self.defs.links[link.0 as usize].mode != Mode::Optimized || self.files_give(base, step)?;
            if is_asked
                && seen.insert(base)
                && let Some(loc) = self.lookup_further(base, step, way, seen, walk)?
            {
                return Ok(Some(loc));
            }
        }
        way.pop();
        walk.hops = hops;
        Ok(None)
    }

    fn files_give(&mut self, node: NodeId, step: Step) -> Result<bool> {
        let def = self[node].def;
        match self.defs.resolved(def) {
            Some(resolved) => self.defs.gives(def, resolved.place, step),
            None => Ok(self.defs.slot(&self.defs.store[def], step).is_some()),
        }
    }

    /// The value of a slot. `asked` is the object that the member was asked of, which differs if it is a base's.
    pub(super) fn deref(&mut self, loc: Loc, asked: NodeId, walk: &mut Walk<'_>) -> Result<Found> {
        let val = self.settled(loc);
        let val = match val.tag() {
            Tag::CHILD => Val::object(val.as_node()),
            Tag::LAZY => Val::object(self.make_child(loc, val.as_def())?),
            Tag::GAUGE => val.retagged(Tag::FLOAT),
            Tag::FAULT => return Err(self.defs.fault_of(val)),
            Tag::LINK => return self.follow(LinkId(val.id()), loc.node, asked, walk),
            // One whose target is gone is saved as this.
            Tag::NULL if val.is_bound() => return Ok(Val::NULL.into()),
            Tag::OBJECT if self.is_dead_reference(val) => Val::NULL,
            Tag::OBJECT | Tag::STRONG | Tag::WEAK_MEMBER | Tag::STRONG_MEMBER => return self.bound_target(val, walk),
            _ => val,
        };
        Ok(Found { val, loc: Some(loc), fields: SmallVec::new() })
    }

    pub(super) fn step_name<'a>(&self, step: Step, walk: &Walk<'a>) -> Cow<'a, str> {
        let route = Route { text: walk.text, ..Route::here(&[]) };
        route.name_of(step.key).unwrap_or_else(|| self.defs.step_name(step).into())
    }

    /// The error for a member that `node` lacks.
    #[cold]
    pub fn missing(&self, node: NodeId, name: &str) -> Error {
        if self[node].flags.has(Flags::LIST) {
            return no_member(name, &self.describe(node), Some(self.len(node)), []);
        }
        let names = self.names(node).filter_map(|name| self.text(name)).chain(self.defs.short_names(self[node].def));
        no_member(name, &self.describe(node), None, names)
    }
}
