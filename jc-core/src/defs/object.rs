//! An object as a stack of layers.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::builder::{INCLUDE, RESERVED_KEYS, is_directive, is_special};
use super::fold::{At, Beneath};
use super::form::{Handler, Written};
use super::{Def, DefFlags, DefId, Defs, Halt, Layer, LinkId, Mode, PlaceId, PlaceStep, Resolved, Site, Spot};
use crate::value::with_article;
use crate::{Error, Key, Lint, Result, Tag, Val, nearest};

/// The markers that an includer takes over.
const INHERITED: DefFlags = DefFlags::SORTED.or(DefFlags::TIMER).or(DefFlags::STATES).or(DefFlags::TASK);

/// A stack with more layers than this is not searched for each member.
const TALL: usize = 64;

/// For each member, the positions in the stack of the layers that name it.
pub(super) type Namers = HashMap<Key, SmallVec<[u32; 2]>>;

#[derive(Default)]
pub(super) struct Stack {
    layers: Vec<Layer>,
    sites: HashSet<Site>,
    bases: Vec<LinkId>,
    links: HashSet<LinkId>,
    flags: DefFlags,
}

impl Stack {
    fn push(&mut self, layer: Layer) {
        if self.sites.insert(layer.site) {
            self.layers.push(layer);
        }
    }

    fn add_base(&mut self, base: LinkId) {
        if self.links.insert(base) {
            self.bases.push(base);
        }
    }

    fn extend(&mut self, other: Self) {
        other.layers.into_iter().for_each(|layer| self.push(layer));
        other.bases.into_iter().for_each(|base| self.add_base(base));
        self.flags.set(other.flags);
    }
}

/// A member while an object's layers are gathered.
struct Gathered {
    key: Key,
    top: Layer,
    layers: u32,
}

impl Defs {
    /// The stack that a copy of the object `def` begins with.
    pub(super) fn stack_of(&self, def: DefId) -> Stack {
        let mut stack = Stack { flags: self.store[def].flags.only(INHERITED), ..Stack::default() };
        match self.resolved(def) {
            Some(resolved) => {
                resolved.layers.iter().for_each(|layer| stack.push(*layer));
                resolved.bases.iter().for_each(|base| stack.add_base(*base));
            }
            // Nothing in a plain object asks where it is written.
            None => stack.push(Layer::homeless(self.store[def].site)),
        }
        stack
    }

    pub(super) fn as_object(&self, val: Val) -> Option<DefId> {
        (val.tag() == Tag::LAZY && !self.store[val.as_def()].flags.has(DefFlags::LIST)).then(|| val.as_def())
    }

    pub(super) fn lay_object(
        &mut self,
        beneath: Beneath,
        raw: DefId,
        mut layer: Layer,
        marker: DefFlags,
        at: &mut At,
    ) -> Result<Beneath, Halt> {
        let mut stack = match beneath {
            Beneath::Value(val) if marker == DefFlags::NONE && (val.is_vector() || val.tag() == Tag::DEF_NATIVE) => {
                return self.lay_fields(val, raw, layer, at).map(Beneath::Value);
            }
            Beneath::Value(val) if self.as_object(val).is_some() => self.stack_of(val.as_def()),
            Beneath::Object(stack) => stack,
            _ if !self.store[raw].flags.has(DefFlags::ACTIVE) => return Ok(Beneath::Value(Val::lazy(raw))),
            _ => Stack::default(),
        };
        stack.flags.set(marker);
        if stack.flags.has(DefFlags::MIXIN) {
            layer.loose = Some(layer.home);
        }
        for (key, site) in self.includes(raw) {
            let include = Layer { site, home: self.place(layer.home, PlaceStep::Member(key)), loose: layer.loose };
            let is_tall = stack.layers.len() > TALL;
            let mut add = |defs: &mut Self| defs.include(&mut stack, include, at);
            match if is_tall { self.without_deferring(add) } else { add(self) } {
                Err(Halt::Fault(error)) => return Err(self.at(site, error).into()),
                included => included?,
            }
        }
        stack.push(layer);
        Ok(Beneath::Object(stack))
    }

    /// The includes of a raw object. Warns of its reserved keys.
    pub(super) fn includes(&mut self, raw: DefId) -> Vec<(Key, Site)> {
        let Def { shape, row, flags, .. } = self.store[raw];
        let mut includes = Vec::new();
        if !self.store.shapes.is_special(shape) || !flags.has(DefFlags::ACTIVE) || flags.has(DefFlags::FOLDER) {
            return includes;
        }
        for slot in 0..self.store.shapes.len(shape) {
            let (key, site) = (self.store.shapes.keys(shape)[slot as usize], Site(row + slot));
            let name = self.name(key).unwrap_or_default();
            if name.starts_with(INCLUDE) {
                includes.push((key, site));
            } else if key == crate::key::known::ALLOW {
                self.check_allow(raw);
            } else if name.starts_with(INCLUDE.trim_end_matches('_')) {
                let warning = Lint::ReservedName.warning(format!("`{name}` is a plain member, and includes nothing"));
                self.warn_once(Spot::key(site), warning.with_help(format!("an include's key begins with `{INCLUDE}`")));
            } else if is_special(name) {
                let warning =
                    Lint::ReservedName.warning(format!("`{name}` is reserved, like every key of `_` and capitals"));
                self.warn_once(Spot::key(site), nearest(warning, name, RESERVED_KEYS));
            }
        }
        includes
    }

    pub(super) fn has_includes(&self, raw: DefId) -> bool {
        let Def { shape, flags, .. } = self.store[raw];
        flags.has(DefFlags::ACTIVE) && self.store.names(shape).any(|name| name.starts_with(INCLUDE))
    }

    fn include(&mut self, stack: &mut Stack, include: Layer, at: &mut At) -> Result<(), Halt> {
        let link = match self.classify(include.site) {
            Written::Form(form) if matches!(form.handler, Handler::Path) => self.link(&form, include)?,
            Written::Broken(error) => return Err(error.into()),
            _ => return Err(Error::content("an include is a path, such as \"=p -l FILE/base\"").into()),
        };
        if self.links[link.0 as usize].mode != Mode::Copy {
            stack.add_base(link);
            return Ok(());
        }
        let source = self.source(link, at.place, at)?;
        let Some(base) = self.as_object(source) else {
            let found = with_article(self.type_name(source));
            return Err(Error::content(format!("only an object can be included, and this is {found}")).into());
        };
        stack.extend(self.stack_of(base));
        Ok(())
    }

    /// The keys and sites of a raw object's members: all but its includes, its `_ALLOW` and the name of its form.
    pub(super) fn raw_members(&self, raw: DefId) -> Vec<(Key, Site)> {
        let Def { shape, row, .. } = self.store[raw];
        let members = (0..).zip(self.store.shapes.keys(shape)).filter(|(slot, key)| self.is_member(raw, *slot, **key));
        members.map(|(slot, key)| (*key, Site(row + slot))).collect()
    }

    fn is_member(&self, raw: DefId, slot: u32, key: Key) -> bool {
        let Def { shape, flags, .. } = self.store[raw];
        let may_be_special = self.store.shapes.is_special(shape) || key == crate::key::known::FORM;
        if !may_be_special || !flags.has(DefFlags::ACTIVE) || flags.has(DefFlags::FOLDER) {
            return true;
        }
        self.form_slot(raw) != Some(slot) && !self.name(key).is_some_and(is_directive)
    }

    /// Where the raw object at `object` writes the member `key`, if it does.
    #[inline]
    pub(super) fn site_in(&self, object: Site, key: Key) -> Option<Site> {
        let raw = self.store[object].as_def();
        let slot = self.store.shapes.find(self.store[raw].shape, key).filter(|slot| self.is_member(raw, *slot, key))?;
        Some(Site(self.store[raw].row + slot))
    }

    /// The layers of one member of a resolved object.
    pub(crate) fn member_layers(&mut self, def: DefId, slot: u32) -> Vec<Layer> {
        let key = self.store.shapes.keys(self.store[def].shape)[slot as usize];
        let namers = self.namers(def, key);
        let stack = namers.as_deref().unwrap_or_else(|| self.layers_of(def));
        let named = |layer: &Layer| Some(Layer { site: self.site_in(layer.site, key)?, ..*layer });
        let mut layers: Vec<Layer> = stack.iter().filter_map(named).collect();
        for layer in &mut layers {
            layer.home = self.place(layer.home, PlaceStep::Member(key));
        }
        layers
    }

    fn layers_of(&self, def: DefId) -> &[Layer] {
        self.resolved(def).map_or(&[], |resolved| &resolved.layers)
    }

    /// The layers of `def` that name `key`, unless its stack is short enough to search.
    #[inline]
    pub(super) fn namers(&mut self, def: DefId, key: Key) -> Option<Vec<Layer>> {
        if self.layers_of(def).len() <= TALL {
            return None;
        }
        if !self.namers.contains_key(&def) {
            self.find_namers(def);
        }
        let positions = self.namers[&def].get(&key).into_iter().flatten();
        Some(positions.map(|position| self.layers_of(def)[*position as usize]).collect())
    }

    #[cold]
    fn find_namers(&mut self, def: DefId) {
        let mut namers = Namers::new();
        for (position, layer) in (0..).zip(self.layers_of(def)) {
            for (key, _) in self.raw_members(self.store[layer.site].as_def()) {
                namers.entry(key).or_default().push(position);
            }
        }
        self.other_bytes += namers.values().map(|positions| 32 + size_of_val(&positions[..])).sum::<usize>();
        self.namers.insert(def, namers);
    }

    /// Where the uppermost layer of a member or an item is written, unless `def` has no layers.
    pub(crate) fn member_site(&mut self, def: DefId, slot: u32) -> Option<Site> {
        match self.store[def].flags.has(DefFlags::LIST) {
            true => self.item_layers(def, slot).last().map(|top| top.site),
            false => self.member_layers(def, slot).pop().map(|top| top.site),
        }
    }

    pub(super) fn build_object(&mut self, mut stack: Stack, site: Site, at: &At) -> Result<Val> {
        for (marker, site) in [(DefFlags::TIMER, self.timer_defaults), (DefFlags::TASK, self.task_defaults)] {
            if stack.flags.has(marker) && !stack.sites.contains(&site) {
                stack.layers.insert(0, Layer::homeless(site));
            }
        }
        let mut members = if stack.flags.has(DefFlags::MIXIN) { Vec::new() } else { self.gather(&stack.layers) };
        members.retain(|member| !self.is_unset(member.top, member.layers));
        if stack.flags.has(DefFlags::TIMER) {
            self.check_gauges(&members)?;
        }
        let is_folder = |layer: &Layer| self.store[self.store[layer.site].as_def()].flags.has(DefFlags::FOLDER);
        let aliases = stack.layers.iter().any(is_folder).then(|| Box::new(self.aliases(&stack.layers)));
        let is_only_folders = stack.layers.iter().all(is_folder);
        if let Some(aliases) = &aliases {
            members.retain(|member| !self.takes_short_name(member.key, member.top.site, aliases));
        }
        let mut flags = stack.flags;
        if aliases.is_some() {
            flags.set(DefFlags::FOLDER);
        }
        if !stack.bases.is_empty() && !flags.has(DefFlags::MIXIN) {
            flags.set(DefFlags::HAS_BASES);
        }
        if flags.has(DefFlags::SORTED) {
            members.sort_by(|a, b| self.name(a.key).cmp(&self.name(b.key)));
        } else if is_only_folders {
            members.sort_by_key(|member| self.entry_name(self.store[member.top.site]).0);
        }
        let keys: Vec<Key> = members.iter().map(|member| member.key).collect();
        let shape = self.store.shapes.intern(&keys).ok_or_else(|| Error::content("an object has a name twice"))?;
        let row: Vec<Val> = members.iter().map(|member| self.settled(member.top.site, member.layers, at)).collect();
        let (layers, bases) = (stack.layers.into(), stack.bases.into());
        let resolved = Resolved {
            place: at.place,
            parent: at.holder,
            depth: at.depth + 1,
            layers,
            ends: [].into(),
            bases,
            aliases,
        };
        self.add_resolved(resolved, shape, &row, site, flags)
    }

    fn gather(&self, layers: &[Layer]) -> Vec<Gathered> {
        let mut members: Vec<Gathered> = Vec::new();
        let mut positions = HashMap::new();
        for layer in layers {
            for (key, site) in self.raw_members(self.store[layer.site].as_def()) {
                let top = Layer { site, ..*layer };
                let position = *positions.entry(key).or_insert(members.len());
                match members.get_mut(position) {
                    Some(member) => *member = Gathered { key, top, layers: member.layers + 1 },
                    None => members.push(Gathered { key, top, layers: 1 }),
                }
            }
        }
        members
    }

    /// Whether `top`, the last of so many `layers`, takes away what is beneath it.
    pub(super) fn is_unset(&mut self, top: Layer, layers: u32) -> bool {
        if !self.is_active(top.site) {
            return false;
        }
        let mut flat = Vec::new();
        self.flatten(top, &mut flat);
        let unsets = |form: &super::form::FormUse| {
            matches!(form.handler, Handler::Unset) && form.words().is_empty() && self.only_words(form).is_ok()
        };
        (layers > 1 || flat.len() > 1) && matches!(flat.last(), Some((_, Written::Form(form))) if unsets(form))
    }

    fn check_gauges(&self, members: &[Gathered]) -> Result<()> {
        for name in ["now", "alpha"] {
            let member = members.iter().find(|member| member.key == Key::new(name));
            if member.is_none_or(|member| member.layers > 1) {
                let error = Error::content(format!("a timer's `{name}` is read-only"));
                return Err(member.into_iter().fold(error, |error, member| self.at(member.top.site, error)));
            }
        }
        Ok(())
    }

    /// The value at `top`, if it is what the member comes to with no more work. Otherwise, pending.
    pub(super) fn settled(&self, top: Site, layers: u32, at: &At) -> Val {
        let val = self.store[top];
        if val.tag() != Tag::LAZY {
            return if val.tag() < Tag::PENDING { val } else { Val::PENDING };
        }
        let flags = self.store[val.as_def()].flags;
        let alone = layers == 1 || flags.has(DefFlags::LIST);
        if alone && !flags.has(DefFlags::ACTIVE) && self.fits(val.as_def(), at.depth + 1) { val } else { Val::PENDING }
    }

    pub(super) fn add_resolved(
        &mut self,
        resolved: Resolved,
        shape: u32,
        row: &[Val],
        site: Site,
        flags: DefFlags,
    ) -> Result<Val> {
        let mut around = std::iter::successors(resolved.parent, |def| self.resolved(*def)?.parent);
        // A list of one object has the same layers as that object, and only `ends` tells them apart.
        let same = |outer: &Resolved| {
            outer.ends == resolved.ends
                && outer.layers.iter().map(|layer| layer.site).eq(resolved.layers.iter().map(|layer| layer.site))
        };
        if !flags.has(DefFlags::MIXIN)
            && let Some(outer) = around.find_map(|def| self.resolved(def).filter(|outer| same(outer)))
        {
            return Err(self.contains_itself(outer.place, resolved.place));
        }
        if resolved.depth > self.limits.nesting {
            return Err(self.limits.nesting_error());
        }
        self.charge(size_of_val(&*resolved.layers) + 64)?;
        let (first, index) = (self.store.vals.len() as u32, self.resolved.len() as u32);
        self.store.vals.extend_from_slice(row);
        self.store.defs.push(Def { shape, row: first, site, resolved: index, size: 0, height: 0, flags });
        self.resolved.push(resolved);
        Ok(Val::lazy(DefId(self.store.defs.len() as u32 - 1)))
    }

    pub(super) fn contains_itself(&self, outer: PlaceId, inner: PlaceId) -> Error {
        let (outer, inner) = (self.place_name(outer), self.place_name(inner));
        Error::content(format!("{outer} would contain itself, at {inner}"))
            .with_help("a reference (`-tr`) can point at what a copy cannot hold")
    }

    /// The mixin `def` as it would be in an empty object, so that its members can be checked.
    pub(super) fn unmixed(&mut self, def: DefId) -> Result<Val> {
        let Some(&Resolved { place, depth, .. }) = self.resolved(def) else { return Ok(Val::lazy(def)) };
        let at = At { holder: None, place, depth: depth - 1, chain: 0 };
        self.build_object(self.stack_of(def), self.store[def].site, &at)
    }
}
