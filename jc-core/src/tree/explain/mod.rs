//! The running game's part in an explanation: which member a path names, where its references lead, and what was
//! written.

mod story;

use std::collections::VecDeque;

use hashbrown::HashSet;

use self::story::Story;
use super::read::{Found, Walk};
use super::{Flags, Intent, Loc, NodeId, Tree};
use crate::defs::{LinkId, Mode, PlaceId};
use crate::explain::{Explanation, Provenance, Reference};
use crate::{Result, Route, Site, Step, Tag, Val};

/// A member, before any reference in it is followed.
#[derive(Clone)]
struct Member {
    /// The object that was asked for it. The slot may be a base's.
    asked: NodeId,
    loc: Loc,
    /// The fields that lead on from its value.
    fields: Vec<Step>,
}

/// What a path names. Only an object that nothing holds is no member.
#[derive(Clone)]
enum Subject {
    Member(Member),
    Loose(NodeId),
}

fn looking<'a>() -> Walk<'a> {
    Walk::new(Intent::Look, "")
}

impl Tree {
    /// What an item's slot holds, with a bound reference as its file wrote it.
    pub(crate) fn held_at(&mut self, list: NodeId, index: u32) -> Val {
        self.held(Loc { node: list, pos: index })
    }

    fn held(&mut self, loc: Loc) -> Val {
        let val = self.settled(loc);
        if val.is_bound() { self.unbound(val) } else { val }
    }

    fn subject_of(&self, node: NodeId) -> Subject {
        let member = |loc: Loc| Subject::Member(Member { asked: loc.node, loc, fields: Vec::new() });
        self.loc_of(node).map_or(Subject::Loose(node), member)
    }

    /// What `steps` name from `found`. The last member is not read.
    fn subject(&mut self, mut found: Found, steps: &[Step], walk: &mut Walk<'_>) -> Result<Subject> {
        let mut subject = self.subject_of(self.node(found.val)?);
        for step in steps {
            if let (Subject::Member(member), true) = (&subject, found.val.is_pending()) {
                found = self.deref(member.loc, member.asked, walk)?;
            }
            match (found.val.to_node(), &mut subject) {
                (None, Subject::Member(member)) => {
                    found.val = self.field(found.val, *step, walk)?;
                    member.fields.push(*step);
                }
                _ => {
                    let asked = self.node(found.val)?;
                    subject =
                        Subject::Member(Member { asked, loc: self.slot(asked, *step, walk)?, fields: Vec::new() });
                    found.val = Val::PENDING;
                }
            }
        }
        Ok(subject)
    }

    fn subject_at(&mut self, from: Val, route: Route<'_>) -> Result<Subject> {
        let walk = &mut Walk::new(Intent::Look, route.text);
        let start = self.reach(from, Route { steps: &[], ..route }, walk)?;
        self.subject(start, route.steps, walk)
    }

    /// Where in the files the definition of `node` is, unless it began empty. This gives no definition a place.
    pub(crate) fn place_in_files(&mut self, node: NodeId) -> Option<PlaceId> {
        if let Some(place) = self.defs.place_of(self[node].def) {
            return Some(place);
        }
        let loc = self.loc_of(node).filter(|_| !self[node].flags.has(Flags::MADE.or(Flags::MOVED)))?;
        self.place_of_member(loc.node, self.step_at(loc))
    }

    fn place_of_member(&mut self, holder: NodeId, step: Step) -> Option<PlaceId> {
        let around = self.place_in_files(holder).filter(|_| !self[holder].flags.has(Flags::SHIFTED))?;
        Some(self.defs.place(around, step.into()))
    }

    /// Whether a script has made `node`, or what that is a part of, from an object that is written in its method.
    fn is_in_literal(&mut self, node: NodeId) -> bool {
        let made = Some(self.origin(node).made).filter(|made| *made != NodeId::ROOT && self.exists(*made));
        made.and_then(|made| self.defs.place_of(self[made].def))
            .is_some_and(|place| self.defs.written_at(place).is_some())
    }

    /// What the game has written, if that is why the slot holds what it does.
    fn deed(&mut self, loc: Loc) -> Option<&'static str> {
        let val = self.settled(loc);
        match val.tag() {
            _ if val.is_bound() => None,
            Tag::CHILD if val.is_written() => Some("an object or a list here"),
            _ if val.is_written() => Some("a new value"),
            Tag::GAUGE if val.as_float() != 0.0 => Some("the time that has passed"),
            _ if self.is_in_literal(loc.node) => Some("the object that it is in"),
            Tag::CHILD | Tag::LAZY => None,
            // Nothing says any longer which of the files' items a plain one was.
            _ => self[loc.node].flags.has(Flags::SHIFTED).then_some("the list in a new order"),
        }
    }

    /// Where the member at `route` has its value from. A reference in it is not followed.
    pub fn provenance(&mut self, from: Val, route: Route<'_>) -> Result<Provenance> {
        let Member { asked, loc, .. } = match self.subject_at(from, route)? {
            Subject::Member(member) => member,
            Subject::Loose(node) => {
                return Ok(if node == NodeId::ROOT { Provenance::Own } else { Provenance::Written });
            }
        };
        if self.deed(loc).is_some() {
            return Ok(Provenance::Written);
        }
        if asked != loc.node || !self[asked].flags.has(Flags::STATIC) {
            return Ok(Provenance::Inherited);
        }
        let place = match self.raw(loc) {
            child if child.tag() == Tag::CHILD => self.place_in_files(child.as_node()),
            _ => self.place_of_member(asked, self.step_at(loc)),
        };
        Ok(if place.is_some_and(|place| self.is_written_at(place)) { Provenance::Own } else { Provenance::Inherited })
    }

    /// The member at `route`, if it is a reference.
    pub fn reference(&mut self, from: Val, route: Route<'_>) -> Result<Option<Reference>> {
        let Subject::Member(member) = self.subject_at(from, route)? else { return Ok(None) };
        if !member.fields.is_empty() || !self.is_reference(member.loc) {
            return Ok(None);
        }
        let target = match self.aim(&member).ok().flatten() {
            None => None,
            Some(Subject::Loose(node)) => self.path(node),
            Some(Subject::Member(Member { asked, loc, fields })) => self.path(asked).map(|holder| {
                let fields = fields.iter().map(|field| format!("/{}", Route::escape(&self.defs.step_name(*field))));
                format!("{holder}/{}{}", self.name_in_path(loc), fields.collect::<String>())
            }),
        };
        Ok(Some(Reference { target }))
    }

    fn is_reference(&mut self, loc: Loc) -> bool {
        matches!(self.held(loc).tag(), Tag::LINK | Tag::OBJECT | Tag::STRONG)
    }

    /// What the reference in `member` leads to next, which may be another reference. `None` if it reads null for want
    /// of one.
    fn aim(&mut self, member: &Member) -> Result<Option<Subject>> {
        let (val, walk) = (self.settled(member.loc), &mut looking());
        let link = (val.tag() == Tag::LINK).then(|| &self.defs.links[val.id() as usize]);
        if let Some((steps, site)) =
            link.filter(|link| link.mode == Mode::Simple).map(|link| (link.steps.clone(), link.site))
        {
            let start = self.link_start(LinkId(val.id()), member.asked, walk);
            let subject = start.and_then(|start| self.subject(start, &[&steps[..], &member.fields].concat(), walk));
            return subject.map(Some).map_err(|error| self.defs.at(site, error));
        }
        let found = self.deref(member.loc, member.asked, walk)?;
        let fields = [&found.fields[..], &member.fields].concat();
        Ok(match found.val.to_node() {
            Some(node) => Some(self.subject_of(node)),
            None => found
                .loc
                .filter(|loc| *loc != member.loc)
                .map(|loc| Subject::Member(Member { asked: loc.node, loc, fields })),
        })
    }

    /// The names that `node` has only from the bases that it includes by reference, those that are asked first coming first.
    pub fn referred_names(&mut self, node: NodeId) -> Vec<String> {
        let (mut names, mut seen) = (Vec::new(), HashSet::new());
        for (base, ..) in self.bases_by_reference(node) {
            let all: Vec<String> = self.names(base).filter_map(|name| self.text(name)).map(str::to_owned).collect();
            for name in all {
                let step = Step::member(crate::Key::new(&name));
                let is_new = !self.has_own(node, step.key) && seen.insert(step.key);
                if is_new && self.has(node.into(), step, Intent::Look) == Ok(true) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// Each object that `top` includes by reference, at any remove, with its includer and where the include is written.
    pub(super) fn bases_by_reference(&mut self, top: NodeId) -> Vec<(NodeId, NodeId, Site)> {
        let (mut bases, mut seen, mut unvisited) = (Vec::new(), HashSet::<_>::from_iter([top]), VecDeque::from([top]));
        while let Some(node) = unvisited.pop_front() {
            let links = self.defs.resolved(self[node].def).map(|def| def.bases.to_vec()).unwrap_or_default();
            for link in links.into_iter().rev() {
                if let Some(base) =
                    self.base(node, link, &mut looking()).ok().flatten().filter(|base| seen.insert(*base))
                {
                    bases.push((base, node, self.defs.links[link.0 as usize].site));
                    unvisited.push_back(base);
                }
            }
        }
        bases
    }

    /// How the value at `route` came to be what it is.
    pub fn explain(&mut self, from: Val, route: Route<'_>) -> Result<Explanation> {
        let walk = &mut Walk::new(Intent::Look, route.text);
        let mut found = self.reach(from, Route { steps: &[], ..route }, walk)?;
        let start = self.node(found.val)?;
        let (mut subject, mut path) = (self.subject_of(start), self.describe(start).into_owned());
        let (mut passed, mut error) = (Vec::new(), None);
        for step in route.steps {
            let Some(asked) = found.val.to_node() else {
                found.val = self.field(found.val, *step, walk)?;
                path = format!("{path}/{}", Route::escape(&self.step_name(*step, walk)));
                if let Subject::Member(member) = &mut subject {
                    member.fields.push(*step);
                }
                continue;
            };
            if let Subject::Member(member) = &subject
                && self.is_reference(member.loc)
            {
                passed.push(member.clone());
            }
            let Some(loc) = self.lookup(asked, *step, walk)? else {
                let (name, missing) = (self.step_name(*step, walk), self.missing_in_bases_too(asked, *step, walk));
                let path = format!("{path}/{}", Route::escape(&name));
                return Story::new(self).absent(asked, &name, path).ok_or(missing);
            };
            path = match format!("{path}/{}", self.name_in_path(loc)) {
                docs if docs == "ROOT/DOCS" => "DOCS".to_owned(),
                longer => longer,
            };
            subject = Subject::Member(Member { asked, loc, fields: Vec::new() });
            match self.deref(loc, asked, walk) {
                Ok(next) => found = next,
                Err(fault) => {
                    error = Some(fault);
                    break;
                }
            }
        }
        let value = error.is_none().then(|| self.brief(found.val));
        Ok(Story::new(self).tell(
            subject,
            &passed,
            Explanation { path, value, written: false, steps: Vec::new(), error },
        ))
    }
}
