//! The references that files write: where each leads now, and when a weak or strong one settles on its target.

use super::read::{Found, Walk};
use super::{Flags, Intent, Loc, NodeId, Tree};
use crate::defs::{Anchor, DefFlags, LinkId, Mode, PlaceId};
use crate::{DefId, Digest, ErrorKind, Key, Result, Start, Step, Tag, Val};

impl Tree {
    /// Follows the reference `id`, which is in a slot of `holder`.
    pub(super) fn follow(&mut self, id: LinkId, holder: NodeId, asked: NodeId, walk: &mut Walk<'_>) -> Result<Found> {
        let link = &self.defs.links[id.0 as usize];
        // A base's `-tr` member works on the object that was asked.
        let (holder, site) = (if link.mode == Mode::Simple { asked } else { holder }, link.site);
        if let Some(first) = walk.links.iter().position(|entry| *entry == (id, holder)) {
            let cycle: Vec<LinkId> = walk.links[first..].iter().map(|(link, _)| *link).collect();
            return Err(self.defs.at(site, self.defs.link_cycle(&cycle)));
        }
        self.hop(walk).map_err(|error| self.defs.at(site, error))?;
        walk.links.push((id, holder));
        let found = self.target(id, holder, walk);
        walk.links.pop();
        let link = &self.defs.links[id.0 as usize];
        let checked = found.and_then(|found| match found.val.tag() {
            Tag::NULL if link.mode != Mode::Simple => Ok(found),
            _ => link.accept(self.type_name(found.val)).map(|()| found),
        });
        checked.map_err(|error| self.defs.at(site, error))
    }

    fn hop(&self, walk: &mut Walk<'_>) -> Result<()> {
        walk.hops += 1;
        if walk.hops > self.defs.limits.chain { Err(self.defs.limits.chain_error()) } else { Ok(()) }
    }

    fn target(&mut self, id: LinkId, holder: NodeId, walk: &mut Walk<'_>) -> Result<Found> {
        let link = &self.defs.links[id.0 as usize];
        if link.mode == Mode::Simple {
            return self.walk_link(id, holder, walk);
        }
        if link.binds() && !self[holder].flags.has(Flags::STATIC) {
            // The copy has not been placed, or this could not be bound.
            return self.walk_link_or_null(id, holder, walk);
        }
        let is_weak = link.mode == Mode::Weak;
        let def = self[holder].def;
        if let Some(target) = self.defs.target(id, def, false)? {
            if target.val.tag() == Tag::LAZY {
                let link = &mut self.defs.links[id.0 as usize];
                if !link.late && matches!(link.anchor, Anchor::Place(_)) {
                    link.fixed_target = Some(target.place);
                }
                let node = self.original(target.place)?;
                return Ok(if is_weak && !self.is_alive(node) { Val::NULL } else { Val::object(node) }.into());
            }
            let owner = self.original(self.defs.places[target.place].parent.unwrap_or(PlaceId::ROOT))?;
            let steps = [&[self.defs.step_to(target.place)][..], &target.fields].concat();
            return self.member_target(owner, &steps, is_weak, walk);
        }
        let first_use = self.first_use(id, def);
        if let Some((bound, _)) = self.state.first_uses.get(&first_use) {
            return self.bound_target(*bound, walk);
        }
        let found = self.walk_link_or_null(id, holder, walk)?;
        if walk.intent == Intent::Use && found.val.tag() != Tag::NULL {
            let bound = self.binding(id, &found);
            self.state.first_uses.insert(first_use, (bound, def));
        }
        Ok(found)
    }

    /// What the first use of a reference in the definition `holder` is kept under.
    pub(super) fn first_use(&self, id: LinkId, holder: DefId) -> u64 {
        let link = &self.defs.links[id.0 as usize];
        Digest::of(self.defs.site_id(link.site)).and(if link.late { self.defs.def_id(holder) } else { 0 }).finish()
    }

    pub(super) fn walk_link(&mut self, id: LinkId, holder: NodeId, walk: &mut Walk<'_>) -> Result<Found> {
        let steps = self.defs.links[id.0 as usize].steps.clone();
        let start = self.link_start(id, holder, walk)?;
        self.walk(start, &steps, walk)
    }

    /// Where the path of a reference begins.
    #[inline(always)]
    pub(super) fn link_start(&mut self, id: LinkId, holder: NodeId, walk: &mut Walk<'_>) -> Result<Found> {
        let start = match self.defs.links[id.0 as usize].anchor {
            Anchor::Holder(levels) => self.start_node(holder, Start::Up(levels), walk)?,
            Anchor::Game => self.start_node(holder, Start::Game, walk)?,
            Anchor::Clock(place) => {
                let of = place.map_or(Ok(holder), |place| self.original(place))?;
                self.start_node(of, Start::Clock, walk)?
            }
            Anchor::Place(place) => match self.original(place)? {
                node if self.is_alive(node) || !self.is_alive(holder) => node,
                _ => return self.now_at(place, walk),
            },
        };
        Ok(Val::object(start).into())
    }

    /// Whatever is at the path of `place` now.
    fn now_at(&mut self, place: PlaceId, walk: &mut Walk<'_>) -> Result<Found> {
        let steps: Vec<Step> = self.defs.places.inwards(place).map(|place| self.defs.step_to(place)).collect();
        self.walk(Val::object(NodeId::ROOT).into(), &steps, walk)
    }

    fn walk_link_or_null(&mut self, id: LinkId, holder: NodeId, walk: &mut Walk<'_>) -> Result<Found> {
        match self.walk_link(id, holder, walk) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Val::NULL.into()),
            found => found,
        }
    }

    /// Whether a slot holds a weak reference that the game stored, to something that is gone. A save has that as null, so
    /// nothing may tell the two apart.
    pub(super) fn is_dead_reference(&self, raw: Val) -> bool {
        raw.tag() == Tag::OBJECT && !raw.is_bound() && !self.is_alive(raw.as_node())
    }

    /// The target of a reference that the game stored, or that has been bound.
    pub(super) fn bound_target(&mut self, bound: Val, walk: &mut Walk<'_>) -> Result<Found> {
        let node = bound.as_node();
        match bound.tag() {
            Tag::OBJECT if self.is_alive(node) => Ok(Val::object(node).into()),
            Tag::STRONG => Ok(Val::object(node).into()),
            Tag::WEAK_MEMBER | Tag::STRONG_MEMBER => {
                self.hop(walk)?;
                let steps = self.tails.all[bound.aux() as usize].1.clone();
                self.member_target(node, &steps, bound.tag() == Tag::WEAK_MEMBER, walk)
            }
            _ => Ok(Val::NULL.into()),
        }
    }

    /// The plain value that `steps` lead to from `owner`. Once it is deleted, only a strong reference reads it.
    fn member_target(&mut self, owner: NodeId, steps: &[Step], is_weak: bool, walk: &mut Walk<'_>) -> Result<Found> {
        if is_weak && !self.is_alive(owner) {
            return Ok(Val::NULL.into());
        }
        let deleted = self.annex(owner).and_then(|annex| self.own_slot(annex, steps[0]));
        match deleted.or_else(|| self.own_slot(owner, steps[0])).filter(|_| !(is_weak && deleted.is_some())) {
            Some(loc) => self.deref(loc, owner, walk).and_then(|found| self.walk(found, &steps[1..], walk)),
            None => Ok(Val::NULL.into()),
        }
    }

    /// What a slot holds to stay with `found`, counted. It remembers the link, which a copy goes back to.
    fn binding(&mut self, id: LinkId, found: &Found) -> Val {
        match (found.val.to_node(), found.loc) {
            (None, Some(loc)) => {
                let owner = self.owner_of_annex(loc.node).unwrap_or(loc.node);
                self.bind_to(id, Some(owner), &[&[self.step_at(loc)][..], &found.fields].concat())
            }
            (node, _) => self.bind_to(id, node, &[]),
        }
    }

    /// The same for what `steps` lead to from `node`.
    pub(super) fn bind_to(&mut self, id: LinkId, node: Option<NodeId>, steps: &[Step]) -> Val {
        let is_weak = self.defs.links[id.0 as usize].mode == Mode::Weak;
        let bound = match node {
            Some(node) if steps.is_empty() => {
                Val::new(if is_weak { Tag::OBJECT } else { Tag::STRONG }, id.0, node.to_bits())
            }
            Some(node) => {
                let tail = (id, Box::from(steps));
                let tail = *self.tails.ids.entry(tail).or_insert_with_key(|tail| {
                    self.tails.all.push(tail.clone());
                    self.tails.all.len() as u32 - 1
                });
                self[node].flags.set(Flags::AIMED_AT);
                Val::new(if is_weak { Tag::WEAK_MEMBER } else { Tag::STRONG_MEMBER }, tail, node.to_bits())
            }
            None => Val::new(Tag::NULL, id.0, 0),
        };
        self.retain(bound);
        bound.bound()
    }

    /// The link that a bound slot was bound for.
    pub(super) fn unbound(&self, bound: Val) -> Val {
        let is_member = matches!(bound.tag(), Tag::WEAK_MEMBER | Tag::STRONG_MEMBER);
        let link = if is_member { self.tails.all[bound.aux() as usize].0.0 } else { bound.aux() };
        Val::new(Tag::LINK, 0, link.into())
    }

    /// Binds the `-tw` and `-ts` references in a copy that has just been placed.
    /// One that is faulty stays as it is: each read follows its path, and a load or a reload tries again to bind it.
    pub(super) fn bind_all(&mut self, node: NodeId) {
        self[node].flags.clear(Flags::UNBOUND);
        if self[node].flags.has(Flags::STATIC) {
            return;
        }
        let bases = self.defs.resolved(self[node].def).map(|def| def.bases.to_vec()).unwrap_or_default();
        for link in bases {
            let key = self.base_key(link);
            if self.annex(node).is_none_or(|annex| !self.has_own(annex, key))
                && let Some(bound) = self.bind(link, node)
            {
                self.add_to_annex(node, key, bound);
            }
        }
        for pos in self.positions(node) {
            let loc = Loc { node, pos };
            let val = self.settled(loc);
            if val.tag() == Tag::LINK {
                if self.defs.links[val.id() as usize].binds()
                    && self.own(node).is_ok()
                    && let Some(bound) = self.bind(LinkId(val.id()), node)
                {
                    self.mark_dirty(node);
                    self.set_raw(loc, bound);
                }
            } else if (val.tag() != Tag::LAZY
                || self.defs.survey(val.as_def()).is_ok_and(|flags| flags.has(DefFlags::BINDS)))
                && let Ok(Some(child)) = self.child(loc)
            {
                self.bind_all(child);
            }
        }
    }

    fn bind(&mut self, link: LinkId, holder: NodeId) -> Option<Val> {
        let binds = self.defs.links[link.0 as usize].binds();
        let found = binds.then(|| self.follow(link, holder, holder, &mut Walk::new(Intent::Use, "")))?.ok()?;
        Some(self.binding(link, &found))
    }

    /// The object that `node` includes by the reference `link`, unless that reads null.
    pub(super) fn base(&mut self, node: NodeId, link: LinkId, walk: &mut Walk<'_>) -> Result<Option<NodeId>> {
        let bound = self.annex(node).and_then(|annex| self.own_slot(annex, Step::member(self.base_key(link))));
        let base = match bound {
            Some(loc) => self.hop(walk).and_then(|()| self.bound_target(self.raw(loc), walk))?.val,
            None => self.follow(link, node, node, walk)?.val,
        };
        match base.to_node() {
            Some(base) if !self[base].flags.has(Flags::LIST) => Ok(Some(base)),
            None if base.tag() == Tag::NULL => Ok(None),
            _ => Err(self.defs.bad_base(link, self.type_name(base))),
        }
    }

    pub(super) fn base_key(&self, link: LinkId) -> Key {
        Key::from_bits(self.defs.site_id(self.defs.links[link.0 as usize].site))
    }

    #[inline]
    pub(super) fn annex(&self, node: NodeId) -> Option<NodeId> {
        self[node].flags.has(Flags::HAS_ANNEX).then(|| self.state.annexes[&node.index])
    }

    /// A strong reference to a deleted member leads into an annex, which nothing else may name.
    fn owner_of_annex(&self, node: NodeId) -> Option<NodeId> {
        let may_be = self[node].def == self.defs.empty[1] && self.parent(node).is_none();
        may_be.then(|| self.all_nodes().find(|owner| self.annex(*owner) == Some(node))).flatten()
    }

    /// Moves `val`, which is counted, into the annex of `node`, which lacks `key`.
    pub(super) fn add_to_annex(&mut self, node: NodeId, key: Key, val: Val) {
        let annex = self.annex(node).unwrap_or_else(|| {
            let annex = self.add_node(self.defs.empty[1], Flags::MADE.or(Flags::OWN_ROW).or(Flags::DIRTY));
            self[annex].row = 0;
            self[node].flags.set(Flags::HAS_ANNEX);
            self.state.annexes.insert(node.index, annex);
            annex
        });
        let name = self.defs.store.name_val(key).unwrap_or(Val::new(Tag::TEXT, 0, 0));
        self.add_slot(annex, key, name, val);
    }
}
