//! The steps by which the files make a value.

use hashbrown::{HashMap, HashSet};

use super::brief::object_of;
use super::layers::{Strand, Strands};
use super::outcome::SoFar;
use super::patches::History;
use super::{ExplanationStep, StepKind, Via};
use crate::defs::form::{Handler, Written};
use crate::defs::walk::Target;
use crate::defs::{DefFlags, DefId, Layer, LinkId, Mode, PlaceId, PlaceStep, Site};
use crate::{Intent, Key, Route, Step, Tag, Tree, Val};

/// Tells of the files' part in one explanation.
pub(crate) struct Teller<'a> {
    pub tree: &'a mut Tree,
    /// By the top of each patched file. They are large, and so are not among the notes.
    histories: HashMap<Site, Option<History>>,
}

/// The steps at one place. If a copy is among them: how many come before it, its source, and the way there.
struct Told {
    steps: Vec<ExplanationStep>,
    copy: Option<(usize, Target, Vec<Via>)>,
}

impl<'a> Teller<'a> {
    pub fn new(tree: &'a mut Tree) -> Self {
        Self { tree, histories: HashMap::new() }
    }

    /// The steps of what `fields` lead to from the member at `place`. Each has come by way of `via`.
    pub fn steps(&mut self, mut place: PlaceId, fields: &[Step], via: &[Via]) -> Vec<ExplanationStep> {
        let (mut fields, mut via) = (fields.to_vec(), via.to_vec());
        let (mut steps, mut above) = (Vec::new(), Vec::new());
        // A copy that has a source is in no cycle, and its chain is within the limit.
        loop {
            let mut told = self.steps_at(place, &fields, &via);
            above.extend(told.copy.as_ref().map(|(before, ..)| told.steps.split_off(*before)));
            steps.append(&mut told.steps);
            let Some((_, source, way)) = told.copy else { break };
            (place, fields, via) = (source.place, [source.fields, fields].concat(), way);
        }
        steps.extend(above.into_iter().rev().flatten());
        steps
    }

    fn steps_at(&mut self, place: PlaceId, fields: &[Step], via: &[Via]) -> Told {
        let strands = self.tree.strands(place);
        let outcomes = self.tree.outcomes(place, &strands);
        let (mut told, defs) = (Told { steps: Vec::new(), copy: None }, &self.tree.defs);
        if let (Some(holder), PlaceStep::Member(key)) = (defs.places[place].parent, defs.places[place].step) {
            let name = defs.name(key).unwrap_or_default().to_owned();
            told.steps = self.patched_away(holder, &name, via);
        }
        let object = self.tree.defined_at(place).filter(|_| matches!(outcomes.last(), Some(SoFar::Object)));
        let object = object.filter(|val| val.tag() == Tag::LAZY).map(Val::as_def);
        // The layers that make up an object are told from its stack, which has those of its bases too.
        let stacked = outcomes.iter().skip(strands.first).rev().take_while(|so_far| matches!(so_far, SoFar::Object));
        let single = outcomes.len() - object.map_or(0, |_| stacked.count());
        for (index, (strand, written)) in strands.all.iter().enumerate().take(single) {
            let way = self.way(place, strand.carrier, via);
            let beneath = index.checked_sub(1).map_or(&SoFar::Nothing, |lower| &outcomes[lower]);
            if let Some(source) = self.copied(place, &strands, index, &outcomes[index]) {
                told.copy = Some((told.steps.len(), source, [&way[..], &[self.via(strand.layer.site)]].concat()));
            }
            let value = self.value(&outcomes[index], fields);
            match (written, &outcomes[index], fields) {
                (Written::Object(_), SoFar::Value(_), [_, ..]) => {
                    self.tell_field(&mut told.steps, *strand, fields, value, &way);
                }
                _ => self.tell(&mut told.steps, strand.layer.site, kind(self.tree, written, beneath), value, &way),
            }
        }
        if let Some(def) = object {
            self.tell_stack(&mut told.steps, place, def, via);
        }
        told
    }

    /// The source of a layer, if that is a copy that counts.
    fn copied(&mut self, place: PlaceId, strands: &Strands, index: usize, so_far: &SoFar) -> Option<Target> {
        let (_, Written::Form(form)) = &strands.all[index] else { return None };
        let counts = index >= strands.first && matches!(so_far, SoFar::Value(_) | SoFar::List(_));
        let link = self.tree.link_of(form).filter(|link| counts && is_copy(self.tree, *link))?;
        self.tree.source_of(link, self.tree.defs.places[place].parent?)
    }

    fn value(&mut self, so_far: &SoFar, fields: &[Step]) -> Option<String> {
        match so_far {
            SoFar::Value(val) if val.tag() == Tag::LINK => None,
            SoFar::Value(val) => {
                let val = self.tree.read(*val, Route::here(fields), Intent::Look).ok()?;
                Some(self.tree.brief(val))
            }
            SoFar::Method if fields.is_empty() => Some("=fn".to_owned()),
            SoFar::List(text) if fields.is_empty() => Some(text.clone()),
            _ => None,
        }
    }

    /// Tells of an object that is laid over a vector or a native value, if it has anything to say of the field.
    fn tell_field(
        &mut self,
        steps: &mut Vec<ExplanationStep>,
        strand: Strand,
        fields: &[Step],
        value: Option<String>,
        via: &[Via],
    ) {
        let (mut found, mut parts) = (Vec::new(), vec![(strand.layer, fields)]);
        while let Some((layer, fields)) = parts.pop() {
            let mut flat = Vec::new();
            self.tree.defs.flatten(layer, &mut flat);
            match (&flat[..], fields) {
                ([(_, Written::Object(_))], [field, rest @ ..]) if flat[0].0.site == layer.site => {
                    let site = self.tree.defs.site_in(layer.site, field.key);
                    parts.extend(site.map(|site| (Layer { site, ..layer }, rest)));
                }
                ([(part, written)], _) if part.site == layer.site => {
                    found.push((layer.site, kind(self.tree, written, &SoFar::Value(Val::NULL))));
                }
                _ => parts.extend(flat.iter().rev().map(|(part, _)| (*part, fields))),
            }
        }
        for (index, (site, what)) in found.iter().enumerate() {
            self.tell(steps, *site, *what, value.clone().filter(|_| index + 1 == found.len()), via);
        }
    }

    /// Tells of the includes by reference of the object `def`, and then of its layers.
    fn tell_stack(&mut self, steps: &mut Vec<ExplanationStep>, place: PlaceId, def: DefId, via: &[Via]) {
        let mut what = if steps.is_empty() { StepKind::Sets } else { StepKind::Replaces };
        for base in self.tree.defs.resolved(def).map(|resolved| resolved.bases.to_vec()).unwrap_or_default() {
            let site = self.tree.defs.links[base.0 as usize].site;
            let way = self.way_into(place, site, via);
            self.tell(steps, site, StepKind::Includes, None, &way);
        }
        let (stack, mut names) = (self.tree.stack(def), HashSet::new());
        for (index, layer) in stack.iter().enumerate() {
            for (key, site) in self.tree.defs.raw_members(self.tree.defs.store[layer.site].as_def()) {
                match self.tree.defs.is_unset(Layer { site, ..*layer }, 1 + u32::from(names.contains(&key))) {
                    true => names.remove(&key),
                    false => names.insert(key),
                };
            }
            // A mixin ends up with no members, and a folder may leave some out.
            let len = if index + 1 == stack.len() { self.tree.defs.store.len(def) as usize } else { names.len() };
            let way = self.way_into(place, layer.site, via);
            self.tell(steps, layer.site, std::mem::replace(&mut what, StepKind::Merges), Some(object_of(len)), &way);
        }
    }

    /// The steps of the layers of the object at `holder` that a patch has taken the member `name` out of.
    pub fn patched_away(&mut self, holder: PlaceId, name: &str, via: &[Via]) -> Vec<ExplanationStep> {
        let def = self.tree.holder_at(holder).filter(|def| !self.tree.defs.store[*def].flags.has(DefFlags::LIST));
        let mut steps = Vec::new();
        for layer in def.map(|def| self.tree.stack(def)).unwrap_or_default() {
            if self.tree.defs.site_in(layer.site, Key::new(name)).is_none() {
                for step in self.patch_steps(layer.site, Some(name)) {
                    steps.push(ExplanationStep { via: self.way_into(holder, layer.site, via), ..step });
                }
            }
        }
        steps
    }

    fn patch_steps(&mut self, site: Site, member: Option<&str>) -> Vec<ExplanationStep> {
        let file = self.tree.defs.written_in(site).filter(|(source, at)| source.is_patched() && *at == site);
        let Some(root) = file.map(|(source, _)| source.root) else { return Vec::new() };
        let history = self.histories.entry(root).or_insert_with(|| self.tree.history(root));
        history.as_ref().map(|history| self.tree.patch_steps(history, (root, site), member)).unwrap_or_default()
    }

    /// Adds the step for what is written at `site`, or those of the patches that have made it so.
    fn tell(
        &mut self,
        steps: &mut Vec<ExplanationStep>,
        site: Site,
        what: StepKind,
        value: Option<String>,
        via: &[Via],
    ) {
        let mut told = self.patch_steps(site, None);
        match told.last_mut() {
            Some(last) => last.value = value,
            None => told.push(self.step(site, what, value)),
        }
        if told[0].what == StepKind::Sets && !steps.is_empty() && told.len() > 1 {
            told[0].what = if what == StepKind::Merges { what } else { StepKind::Replaces };
        }
        steps.extend(told.into_iter().map(|step| ExplanationStep { via: via.to_vec(), ..step }));
    }

    /// The step for what is written at `site`, however that got to the member.
    pub fn step(&mut self, site: Site, what: StepKind, value: Option<String>) -> ExplanationStep {
        let (defs, val) = (&self.tree.defs, self.tree.defs.store[site]);
        let file = self.tree.file_with(defs.written_in(site).map_or(site, |(source, _)| source.root));
        let entry = (val.tag() == Tag::ENTRY).then(|| &defs.mounts.items[val.id() as usize]);
        let file = entry.map(|entry| (entry.mount, &*entry.path)).or(file);
        let location = defs.locate(site.into());
        let text = match file.filter(|_| location.is_none()) {
            Some((mount, path)) => {
                let kind = if entry.is_some_and(|entry| entry.is_file) { "file" } else { "folder" };
                format!("the {kind} {}", defs.mounts.mounts[mount].label(path)).trim_end().to_owned()
            }
            None => self.tree.brief_written(site),
        };
        let mod_name = file.map(|(mount, _)| mount).and_then(|mount| self.tree.mod_name(mount));
        ExplanationStep { what, text, location, mod_name, value, via: Vec::new() }
    }

    pub fn via(&self, site: Site) -> Via {
        Via { text: self.tree.brief_written(site), location: self.tree.defs.locate(site.into()) }
    }

    /// `via`, and then how `site` has got to the object or list at `place`.
    pub fn way_into(&mut self, place: PlaceId, site: Site, via: &[Via]) -> Vec<Via> {
        let chain = self.tree.chain_to(place, site);
        let whole = via.iter().cloned().chain(chain.into_iter().map(|by| self.via(by)));
        whole.take(self.tree.defs.limits.chain as usize).collect()
    }

    /// The same for a layer of the member at `place`.
    fn way(&mut self, place: PlaceId, carrier: Option<Site>, via: &[Via]) -> Vec<Via> {
        match self.tree.defs.places[place].parent.zip(carrier) {
            Some((holder, site)) => self.way_into(holder, site, via),
            None => via.to_vec(),
        }
    }
}

fn is_copy(tree: &Tree, link: LinkId) -> bool {
    tree.defs.links[link.0 as usize].mode == Mode::Copy
}

fn kind(tree: &Tree, written: &Written, beneath: &SoFar) -> StepKind {
    let has_members = match beneath {
        SoFar::Value(val) => val.is_vector() || val.is_native(),
        _ => matches!(beneath, SoFar::Object),
    };
    let otherwise = if matches!(beneath, SoFar::Nothing) { StepKind::Sets } else { StepKind::Replaces };
    let form = match written {
        Written::Form(form) => form,
        Written::Object(_) if has_members => return StepKind::Merges,
        _ => return otherwise,
    };
    match (&form.handler, tree.link_of(form)) {
        (_, Some(link)) if is_copy(tree, link) => StepKind::Copies,
        (_, Some(_)) => StepKind::Refers,
        (Handler::Add, _) => StepKind::Adds,
        (Handler::Mul, _) => StepKind::Multiplies,
        (Handler::Append, _) => StepKind::Appends,
        (Handler::Remove, _) => StepKind::Removes,
        (Handler::Unset, _) => StepKind::Unsets,
        (Handler::Items, _) => StepKind::Merges,
        (Handler::Marker(_), _) if matches!(beneath, SoFar::Object) => StepKind::Merges,
        _ => otherwise,
    }
}
