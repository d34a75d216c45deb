//! The running game's part in an explanation: which member a path names, where its references lead, and what was written.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::read::{Found, Walk};
use super::{Flags, Intent, Loc, NodeId, Tree};
use crate::defs::{LinkId, Mode, PlaceId};
use crate::explain::{Explanation, ExplanationStep, Provenance, StepKind, Teller, Via};
use crate::{Error, Result, Route, Site, Step, Tag, Val};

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

    /// What the game has written, if that is why the slot holds what it does.
    fn deed(&mut self, loc: Loc) -> Option<&'static str> {
        let val = self.settled(loc);
        match val.tag() {
            _ if val.is_bound() => None,
            Tag::CHILD if val.is_written() => Some("an object or a list here"),
            _ if val.is_written() => Some("a new value"),
            Tag::GAUGE if val.as_float() != 0.0 => Some("the time that has passed"),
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

    /// The path of the target, if the member at `route` is a reference whose target is in the tree.
    pub fn reference(&mut self, from: Val, route: Route<'_>) -> Result<Option<String>> {
        let Subject::Member(member) = self.subject_at(from, route)? else { return Ok(None) };
        if !member.fields.is_empty() || !self.is_reference(member.loc) {
            return Ok(None);
        }
        Ok(match self.aim(&member)? {
            None => None,
            Some(Subject::Loose(node)) => self.path(node),
            Some(Subject::Member(Member { asked, loc, fields })) => self.path(asked).map(|holder| {
                let fields = fields.iter().map(|field| format!("/{}", Route::escape(&self.defs.step_name(*field))));
                format!("{holder}/{}{}", self.name_in_path(loc), fields.collect::<String>())
            }),
        })
    }

    fn is_reference(&mut self, loc: Loc) -> bool {
        matches!(self.held(loc).tag(), Tag::LINK | Tag::OBJECT | Tag::STRONG)
    }

    /// What the reference in `member` leads to next, which may be another reference. `None` if it reads null for want of one.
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
            None => found.loc.map(|loc| Subject::Member(Member { asked: loc.node, loc, fields })),
        })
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
                return Story::new(self)
                    .absent(asked, *step, format!("{path}/{}", Route::escape(&name)))
                    .ok_or(missing);
            };
            path = format!("{path}/{}", self.name_in_path(loc));
            subject = Subject::Member(Member { asked, loc, fields: Vec::new() });
            match self.deref(loc, asked, walk) {
                Ok(next) => found = next,
                Err(fault) => {
                    error = Some(fault);
                    break;
                }
            }
        }
        let path = path.strip_prefix("ROOT/").filter(|rest| rest.starts_with("DOCS")).unwrap_or(&path).to_owned();
        let value = error.is_none().then(|| self.brief(found.val));
        Ok(Story::new(self).tell(
            subject,
            &passed,
            Explanation { path, value, written: false, steps: Vec::new(), error },
        ))
    }
}

/// An explanation in the making.
struct Story<'a> {
    teller: Teller<'a>,
    steps: Vec<ExplanationStep>,
    written: bool,
}

impl<'a> Story<'a> {
    fn new(tree: &'a mut Tree) -> Self {
        Self { teller: Teller::new(tree), steps: Vec::new(), written: false }
    }

    /// Fills in the steps of `subject`. The path has led there through the references in `passed`.
    fn tell(mut self, subject: Subject, passed: &[Member], mut whole: Explanation) -> Explanation {
        let (mut next, mut references, mut seen) = (Some(subject), Vec::new(), HashSet::new());
        while let Some(subject) = next.take().filter(|_| seen.len() <= self.teller.tree.defs.limits.chain as usize) {
            match subject {
                Subject::Loose(node) => self.object(node, &[], &whole.value),
                Subject::Member(member) if !self.teller.tree.is_reference(member.loc) => {
                    self.member(&member, &whole.value)
                }
                Subject::Member(member) if seen.insert((member.asked, member.loc.node, member.loc.pos)) => {
                    let (mut beneath, reference) = self.reference(&member);
                    self.written |= self.teller.tree.deed(member.loc).is_some();
                    self.steps.append(&mut beneath);
                    references.push(reference);
                    next = self.teller.tree.aim(&member).ok().flatten();
                }
                Subject::Member(_) => {}
            }
        }
        references.splice(0..0, passed.iter().map(|member| self.reference(member).1));
        let with_value = |step| ExplanationStep { value: whole.value.clone(), ..step };
        self.steps.extend(references.into_iter().rev().map(with_value));
        self.steps.extend(whole.error.as_ref().map(failure));
        (whole.steps, whole.written) = (self.steps, self.written);
        whole
    }

    /// The steps of a member that `holder` lacks, if there has been one.
    fn absent(mut self, holder: NodeId, step: Step, path: String) -> Option<Explanation> {
        let tree = &mut *self.teller.tree;
        // A name that no file has is not to take up a place.
        let is_named = !tree[holder].flags.has(Flags::LIST) && tree.defs.name(step.key).is_some();
        let step = Some(Step::member(step.key)).filter(|_| is_named)?;
        let written = tree.defs.slot(&tree.defs.store[tree[holder].def], step).is_some();
        let place = tree.place_of_member(holder, step)?;
        let via = self.copied(holder);
        let mut steps = Some(self.teller.steps(place, &[], &via)).filter(|steps| !steps.is_empty())?;
        steps.extend(written.then(|| ExplanationStep::unplaced(StepKind::Deletes, "the member", None)));
        Some(Explanation { path, value: None, written, steps, error: None })
    }

    /// What the files would give the slot of `member`.
    fn defined(&mut self, member: &Member) -> Vec<ExplanationStep> {
        let (Member { asked, loc, fields }, tree) = (member, &mut *self.teller.tree);
        let step = tree.step_at(*loc);
        let is_defined = tree.defs.slot(&tree.defs.store[tree[loc.node].def], step).is_some();
        let Some(place) = is_defined.then(|| tree.place_of_member(loc.node, step)).flatten() else { return Vec::new() };
        let via = [self.includes(*asked, loc.node), self.copied(loc.node)].concat();
        self.teller.steps(place, fields, &via)
    }

    /// The steps that the reference in `member` hides, and its own.
    fn reference(&mut self, member: &Member) -> (Vec<ExplanationStep>, ExplanationStep) {
        let (mut steps, held) = (self.defined(member), self.teller.tree.held(member.loc));
        let own = match held.tag() {
            Tag::LINK => steps.pop().unwrap_or_else(|| {
                self.teller.step(self.teller.tree.defs.links[held.id() as usize].site, StepKind::Refers, None)
            }),
            _ if self.teller.tree.exists(held.as_node()) => {
                let text = format!("to {}", self.teller.tree.describe(held.as_node()));
                ExplanationStep::unplaced(StepKind::Refers, text, None)
            }
            _ => ExplanationStep::unplaced(StepKind::Refers, "to what is now gone", None),
        };
        (steps, own)
    }

    fn member(&mut self, member: &Member, value: &Option<String>) {
        let deed = self.teller.tree.deed(member.loc);
        let child = self.teller.tree.child(member.loc).ok().flatten();
        if deed.is_some() || child.is_none() {
            let mut defined = self.defined(member);
            self.steps.append(&mut defined);
        }
        if let Some(child) = child {
            let via = self.includes(member.asked, member.loc.node);
            self.object(child, &via, if deed.is_some() { &None } else { value });
        }
        if let Some(deed) = deed {
            self.write(deed, value);
        }
    }

    /// The layers of an object or a list, and whether the game has made `value` of that.
    fn object(&mut self, node: NodeId, via: &[Via], value: &Option<String>) {
        if let Some(place) = self.teller.tree.place_in_files(node) {
            let via = [via, &self.copied(node)].concat();
            let mut steps = self.teller.steps(place, &[], &via);
            self.steps.append(&mut steps);
        }
        let flags = self.teller.tree[node].flags;
        let differs = flags.has(Flags::DIRTY) && self.steps.last().is_none_or(|last| last.value != *value);
        if value.is_some() && (differs || flags.has(Flags::RESHAPED) || self.steps.is_empty()) {
            self.write("what is in it", value);
        }
    }

    fn write(&mut self, deed: &str, value: &Option<String>) {
        self.steps.push(ExplanationStep::unplaced(StepKind::Writes, deed, value.clone()));
        self.written = true;
    }

    /// What the game copied, if `node` is such a copy or a part of one.
    fn copied(&mut self, node: NodeId) -> Vec<Via> {
        let tree = &mut *self.teller.tree;
        let made = Some(tree.origin(node).made).filter(|made| *made != NodeId::ROOT && tree.exists(*made));
        let Some(def) = made.map(|made| tree[made].def) else { return Vec::new() };
        let (defs, site) = (&tree.defs, tree.defs.store[def].site);
        let text = match (defs.template_at(site), defs.place_of(def)) {
            (Some(template), _) => format!("the game's copy of the template `{template}`"),
            (None, Some(place)) if defs.written_at(place).is_some() => {
                "the game's copy of what is written here".to_owned()
            }
            (None, Some(place)) => format!("the game's copy of {}", defs.place_name(place)),
            (None, None) => return Vec::new(),
        };
        vec![Via { text, location: defs.locate(site.into()) }]
    }

    /// The includes by reference that lead from `asked` to `base`.
    fn includes(&mut self, asked: NodeId, base: NodeId) -> Vec<Via> {
        let bases = self.teller.tree.bases_by_reference(asked).into_iter();
        let includers: HashMap<_, _> = bases.map(|(base, includer, site)| (base, (includer, site))).collect();
        let links: Vec<_> = std::iter::successors(includers.get(&base), |(node, _)| includers.get(node)).collect();
        links.into_iter().rev().fold(Vec::new(), |mut via, &(node, site)| {
            via.append(&mut self.copied(node));
            if let Some(place) = self.teller.tree.place_in_files(node) {
                via = self.teller.way_into(place, site, &via);
            }
            via.push(self.teller.via(site));
            via
        })
    }
}

fn failure(error: &Error) -> ExplanationStep {
    let help = error.help().map(|help| format!(" ({help})")).unwrap_or_default();
    let step = ExplanationStep::unplaced(StepKind::Fails, format!("{}{help}", error.message()), None);
    ExplanationStep { location: error.location().cloned(), ..step }
}
