//! Putting the files' steps and the game's in order.

use hashbrown::{HashMap, HashSet};

use super::{Member, Subject};
use crate::explain::{Explanation, ExplanationStep, StepKind, Teller, Via};
use crate::{Error, Flags, Key, NodeId, Step, Tag, Tree};

/// An explanation in the making.
pub(super) struct Story<'a> {
    teller: Teller<'a>,
    steps: Vec<ExplanationStep>,
    written: bool,
}

impl<'a> Story<'a> {
    pub fn new(tree: &'a mut Tree) -> Self {
        Self { teller: Teller::new(tree), steps: Vec::new(), written: false }
    }

    /// Fills in the steps of `subject`. The path has led there through the references in `passed`.
    pub fn tell(mut self, subject: Subject, passed: &[Member], mut whole: Explanation) -> Explanation {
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
    pub fn absent(mut self, holder: NodeId, name: &str, path: String) -> Option<Explanation> {
        let (via, tree, step) = (self.copied(holder), &mut *self.teller.tree, Step::member(Key::new(name)));
        let (def, place) =
            (tree[holder].def, tree.place_in_files(holder).filter(|_| !tree[holder].flags.has(Flags::LIST))?);
        let written = tree.defs.slot(&tree.defs.store[def], step).is_some();
        let mut steps = if tree.is_folder(holder) { tree.removal_steps(def, name) } else { Vec::new() };
        // A name that no file has now is not to take up a place.
        steps.extend(match tree.defs.name(step.key).is_some().then(|| tree.defs.place(place, step.into())) {
            Some(member) => self.teller.steps(member, &[], &via),
            None => self.teller.patched_away(place, name, &via),
        });
        steps.extend(written.then(|| ExplanationStep::unplaced(StepKind::Deletes, "the member", None)));
        (!steps.is_empty()).then_some(Explanation { path, value: None, written, steps, error: None })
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
            _ => ExplanationStep::unplaced(StepKind::Refers, "to a removed object", None),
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
            // One mark stands for all the fields of a value.
            self.write(if member.fields.is_empty() { deed } else { "the whole value, or one of its fields" }, value);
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
