//! A subtree as a stream of JSON values: for people to read, or with its forms, so that it loads again as it was.

use hashbrown::HashSet;

use super::read::Walk;
use super::{Flags, Intent, Loc, NodeId, Tree};
use crate::defs::{Anchor, DefFlags, INCLUDE, LinkId, Mode, is_form};
use crate::{DefId, Error, ErrorKind, MethodId, Result, Route, Step, Tag, Val, Value};

/// Receives a JSON value piece by piece.
pub trait Visitor {
    /// Null, a bool or a finite number.
    fn scalar(&mut self, val: Val);
    /// A string.
    fn string(&mut self, text: &str);
    /// The start of a list or an object.
    fn begin(&mut self, is_list: bool);
    /// The name of the next member.
    fn key(&mut self, name: &str);
    /// The end of a list or an object.
    fn end(&mut self, is_list: bool);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    ForPeople,
    WithForms,
    /// Inside a `raw` form, where no form can stand.
    Raw,
}

struct Dump<'a> {
    tree: &'a mut Tree,
    out: &'a mut dyn Visitor,
    style: Style,
    top: Option<NodeId>,
    /// Removed objects have no path, so each is written out where it is first met.
    inlined: HashSet<NodeId>,
    depth: u32,
    /// Whether the next value is the first item of a list, where a form's string would make the whole list that form.
    leads_list: bool,
}

impl Tree {
    /// Gives `val` and all that is in it to `out`.
    pub fn dump(&mut self, val: Val, with_forms: bool, out: &mut dyn Visitor) -> Result<()> {
        let style = if with_forms { Style::WithForms } else { Style::ForPeople };
        Dump { tree: self, out, style, top: val.to_node(), inlined: HashSet::new(), depth: 0, leads_list: false }
            .value(val)
    }
}

impl Dump<'_> {
    fn value(&mut self, val: Val) -> Result<()> {
        match (val.tag(), val.to_method()) {
            (Tag::OBJECT | Tag::STRONG | Tag::CHILD, _) => self.node(val.as_node()),
            (Tag::TEXT | Tag::STRING, _) => {
                let text = self.tree.text(val).unwrap_or_default();
                match self.style == Style::WithForms && is_form(text) {
                    true => self.in_raw(|dump| dump.value(val)),
                    false => {
                        self.out.string(text);
                        Ok(())
                    }
                }
            }
            (Tag::FLOAT | Tag::V2 | Tag::V3, _) if !is_finite(val) => {
                Err(Error::new(ErrorKind::Invalid, "JSON cannot hold a number that is infinite or not a number"))
            }
            (Tag::NULL | Tag::BOOL | Tag::INT | Tag::FLOAT, _) => {
                self.out.scalar(val);
                Ok(())
            }
            (_, Some(method)) if self.style == Style::WithForms => self.method(method),
            (Tag::NATIVE | Tag::DEF_NATIVE, _) if self.style == Style::WithForms => self.native(val),
            _ => self.shown(val),
        }
    }

    fn shown(&mut self, val: Val) -> Result<()> {
        let mut form = String::new();
        self.tree.show(val, &mut form);
        self.form(&form)
    }

    fn form(&mut self, form: &str) -> Result<()> {
        match self.style {
            Style::Raw => {
                let message =
                    format!("`{form}` cannot be written in an object that has a key beginning with `{INCLUDE}`");
                return Err(Error::new(ErrorKind::Invalid, message));
            }
            Style::WithForms if self.leads_list => self.list_form(form, |_| Ok(()))?,
            _ => self.out.string(form),
        }
        Ok(())
    }

    fn list_form(&mut self, head: &str, items: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.out.begin(true);
        self.out.string(head);
        self.leads_list = false;
        items(self)?;
        self.out.end(true);
        Ok(())
    }

    fn in_raw(&mut self, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.style = Style::Raw;
        self.list_form("=raw", inside)?;
        self.style = Style::WithForms;
        Ok(())
    }

    /// The string spelling cannot hold text or vectors, so a type with no words of its own is written by its fields.
    fn native(&mut self, val: Val) -> Result<()> {
        let Some(native) = self.tree.native_ref(val).filter(|native| native.words().is_none()) else {
            return self.shown(val);
        };
        let (info, fields) = (native.info.clone(), 0..native.info.fields().len());
        let values: Vec<Value> = fields.map(|index| native.field(index)).collect();
        if values.iter().all(|value| value.to_inert().is_some_and(|val| !val.is_vector() && is_finite(val))) {
            return self.shown(val);
        }
        self.out.begin(false);
        self.out.key("=");
        self.out.string(info.name());
        for (field, value) in info.fields().iter().zip(values) {
            self.out.key(&field.name);
            self.leads_list = false;
            let val = if let Value::String(text) = &value {
                self.tree.string(text)?
            } else {
                value.to_inert().unwrap_or_default()
            };
            self.value(val)?;
        }
        self.out.end(false);
        Ok(())
    }

    fn method(&mut self, top: MethodId) -> Result<()> {
        let layers: Vec<_> = std::iter::successors(Some(top), |method| self.tree.defs.method(*method).below).collect();
        let one = |dump: &mut Self, method: MethodId| match dump.tree.defs.method(method) {
            crate::Method { layer: Some(layer), .. } => dump.written_form(dump.tree.defs.store[layer.site]),
            native => dump.form(&format!("=native {}", native.name)),
        };
        match layers[..] {
            [only] => one(self, only),
            _ => self.list_form("=then", |dump| layers.iter().rev().try_for_each(|method| one(dump, *method))),
        }
    }

    fn written_form(&mut self, raw: Val) -> Result<()> {
        match raw.tag() {
            Tag::FORM => self.form(&String::from(self.tree.defs.store.text(raw))),
            _ => {
                self.as_written(raw);
                Ok(())
            }
        }
    }

    /// A value in a file, exactly as it stands there.
    fn as_written(&mut self, raw: Val) {
        let store = &self.tree.defs.store;
        match raw.tag() {
            Tag::TEXT | Tag::FORM => self.out.string(store.text(raw)),
            Tag::LAZY => drop(self.def_members(raw.as_def(), |dump, val| {
                let _: () = dump.as_written(val);
                Ok(())
            })),
            _ => self.out.scalar(raw),
        }
    }

    fn def_members(&mut self, def: DefId, mut member: impl FnMut(&mut Self, Val) -> Result<()>) -> Result<()> {
        let (is_list, shape) = (self.tree.defs.store[def].flags.has(DefFlags::LIST), self.tree.defs.store[def].shape);
        self.out.begin(is_list);
        for slot in 0..self.tree.defs.store.len(def) as usize {
            let store = &self.tree.defs.store;
            if !is_list {
                self.out.key(store.name(store.shapes.keys(shape)[slot]).unwrap_or_default());
            }
            member(self, store.row(def)[slot])?;
        }
        self.out.end(is_list);
        Ok(())
    }

    /// A plain definition, which needs no nodes to be read.
    fn plain(&mut self, val: Val) -> Result<()> {
        if val.tag() == Tag::LAZY { self.def_members(val.as_def(), Self::plain) } else { self.value(val) }
    }

    fn node(&mut self, node: NodeId) -> Result<()> {
        let (def, flags) = (self.tree[node].def, self.tree.def_flags(node));
        if !flags.has(DefFlags::FOLDER) {
            self.tree.defs.survey(def)?;
        }
        if self.style != Style::WithForms || self.tree[node].flags.has(Flags::LIST) {
            return self.members(node, None);
        }
        if flags.has(DefFlags::MIXIN) {
            let layers = self.tree.defs.resolved(def).map(|mixin| mixin.layers.to_vec()).unwrap_or_default();
            let store = &self.tree.defs.store;
            let own = layers
                .iter()
                .filter(|layer| layer.loose == Some(layer.home))
                .map(|layer| store[layer.site])
                .next_back();
            return self.written_form(own.unwrap_or_default());
        }
        if self.tree.names(node).any(|name| self.tree.text(name).is_some_and(|name| name.starts_with(INCLUDE))) {
            return self.in_raw(|dump| dump.members(node, None));
        }
        let markers = [
            ("prefab", self.tree[node].flags.has(Flags::PREFAB)),
            ("sorted", flags.has(DefFlags::SORTED)),
            ("timer", flags.has(DefFlags::TIMER)),
        ];
        let mut markers: Vec<&str> = markers.into_iter().filter(|(_, has)| *has).map(|(name, _)| name).collect();
        let own = markers.pop_if(|_| !self.tree.has_own(node, crate::key::known::FORM));
        if markers.is_empty() {
            return self.members(node, own);
        }
        self.list_form("=then", |dump| {
            for marker in markers {
                dump.out.begin(false);
                dump.out.key("=");
                dump.out.string(marker);
                dump.out.end(false);
            }
            dump.members(node, own)
        })
    }

    fn members(&mut self, node: NodeId, marker: Option<&str>) -> Result<()> {
        let is_list = self.tree[node].flags.has(Flags::LIST);
        self.depth += 1;
        if self.depth > 4 * self.tree.defs.limits.nesting {
            return Err(self.tree.defs.limits.nesting_error());
        }
        self.out.begin(is_list);
        if let Some(marker) = marker {
            self.out.key("=");
            self.out.string(marker);
        }
        let bases = self.tree.defs.resolved(self.tree[node].def).filter(|_| self.style == Style::WithForms);
        for (index, base) in bases.map(|def| def.bases.to_vec()).unwrap_or_default().into_iter().enumerate() {
            self.out.key(&format!("{INCLUDE}{index}"));
            self.leads_list = false;
            self.link(base, node)?;
        }
        for pos in self.tree.positions(node) {
            let loc = Loc { node, pos };
            if self.style == Style::WithForms && self.tree.raw(loc).tag() == Tag::GAUGE {
                continue;
            }
            let name = self.tree.text(self.tree.name_at(loc));
            let heads_form = name == Some("=") && self.style == Style::WithForms && self.tree.raw(loc).is_string();
            name.into_iter().for_each(|name| self.out.key(name));
            self.leads_list = is_list && pos == 0;
            if heads_form { self.in_raw(|dump| dump.slot(loc))? } else { self.slot(loc)? }
        }
        self.out.end(is_list);
        self.depth -= 1;
        Ok(())
    }

    fn slot(&mut self, loc: Loc) -> Result<()> {
        let raw = self.tree.settled(loc);
        if self.style != Style::WithForms && raw.tag() == Tag::LAZY && self.tree.defs.resolved(raw.as_def()).is_none() {
            return self.plain(raw);
        }
        let written = if raw.is_bound() { self.tree.unbound(raw) } else { raw };
        let link = (written.tag() == Tag::LINK && self.style == Style::WithForms).then(|| LinkId(written.id()));
        let unchanged = link.filter(|link| self.path_still_holds(*link, loc));
        if let Some(link) = unchanged.or_else(|| self.late_copy(loc)) {
            return self.link(link, loc.node);
        }
        let found = self.tree.deref(loc, loc.node, &mut Walk::new(Intent::Look, ""))?;
        let (top, names) = match (found.val.to_node(), found.loc) {
            (Some(target), _) if !matches!(raw.tag(), Tag::CHILD | Tag::LAZY) => self.tree.names_to(target),
            (None, Some(member)) if link.is_some() && member != loc => {
                let (top, mut names) = self.tree.names_to(member.node);
                names.push(self.tree.name_in_path(member));
                names.extend(found.fields.iter().map(|field| self.tree.defs.step_name(*field)));
                (top, names)
            }
            _ => return self.value(found.val),
        };
        let (is_strong, late) = link.map_or((raw.tag() == Tag::STRONG, true), |link| {
            let link = &self.tree.defs.links[link.0 as usize];
            (link.mode == Mode::Strong, link.late)
        });
        let (mode, late) = (if is_strong { 's' } else { 'w' }, if late { "t" } else { "" });
        match self.relative(loc.node, top, &names) {
            Some(path) if self.style == Style::WithForms => self.form(&format!("=p -{late}{mode} {path}")),
            _ if top == NodeId::ROOT && self.style == Style::WithForms => {
                self.form(&format!("=p -{mode} {}", absolute(&names)))
            }
            _ if top == NodeId::ROOT => self.form(&format!("=p -r {}", absolute(&names))),
            Some(path) => self.form(&format!("=p -r {path}")),
            None if found.val.to_node().is_none_or(|target| self.inlined.insert(target)) => self.value(found.val),
            None => self.value(Val::NULL),
        }
    }

    /// Whether the reference at `loc` can be written as its file has it. A weak or strong one stays with its target,
    /// so once the game has moved or removed that, its path would lead elsewhere.
    fn path_still_holds(&mut self, id: LinkId, loc: Loc) -> bool {
        let (tree, walk) = (&mut *self.tree, || Walk::new(Intent::Look, ""));
        if tree.defs.links[id.0 as usize].mode == Mode::Simple {
            return true;
        }
        let Ok(now) = tree.deref(loc, loc.node, &mut walk()) else { return true };
        match tree.walk_link(id, loc.node, &mut walk()) {
            Ok(then) if now.val.to_node().is_some() => then.val.to_node() == now.val.to_node(),
            Ok(then) => then.loc == now.loc,
            // It may yet find something: it has not been placed, or it leaves `DOCS`.
            Err(_) => {
                let is_unplaced = tree.defs.links[id.0 as usize].binds() && !tree[loc.node].flags.has(Flags::STATIC);
                (now.val.tag(), now.loc) == (Tag::NULL, None)
                    && tree.raw(loc).tag() == Tag::LINK
                    && (is_unplaced || matches!(tree.defs.target(id, tree.def_of(loc.node), false), Ok(None)))
            }
        }
    }

    /// The names from `node` along `steps`. A file gets its full name, since only a folder knows the short one.
    fn full_names(&mut self, node: NodeId, steps: &[Step]) -> Result<Vec<String>> {
        let (mut names, mut node) = (Vec::new(), Some(node));
        for step in steps {
            let folder = node.filter(|node| self.tree.def_flags(*node).has(DefFlags::FOLDER));
            let loc = folder.and_then(|folder| self.tree.named_slot(folder, *step).ok()?);
            let written = || Route::escape(&self.tree.defs.step_name(*step)).into_owned();
            names.push(loc.map_or_else(written, |loc| self.tree.name_in_path(loc)));
            node = loc.map(|loc| self.tree.child(loc)).transpose()?.flatten();
        }
        Ok(names)
    }

    /// The `-tc` that made a member, if it would make the same again: nothing was written, and its path stays inside.
    fn late_copy(&mut self, loc: Loc) -> Option<LinkId> {
        let top = self.top.filter(|top| self.style == Style::WithForms && !self.tree[*top].flags.has(Flags::DIRTY))?;
        let flags = self.tree.def_flags(loc.node);
        let link = (flags.has(DefFlags::PLACED) && !flags.has(DefFlags::LIST))
            .then(|| self.tree.defs.late_copy(self.tree.def_of(loc.node), loc.pos))??;
        let Anchor::Holder(levels) = self.tree.defs.links[link.0 as usize].anchor else { return None };
        (levels as usize <= self.tree.outwards(loc.node).position(|outer| outer == top)?).then_some(link)
    }

    fn link(&mut self, id: LinkId, holder: NodeId) -> Result<()> {
        let link = &self.tree.defs.links[id.0 as usize];
        let name = |step: &Step| Route::escape(&self.tree.defs.step_name(*step)).into_owned();
        let steps: Vec<String> = link.steps.iter().map(name).collect();
        let wanted = link
            .wanted
            .as_deref()
            .map_or(String::new(), |name| format!("{} ", if name == "object" { "JCO" } else { name }));
        let letter = match link.mode {
            Mode::Simple => 'r',
            Mode::Weak => 'w',
            Mode::Strong => 's',
            Mode::Copy => 'c',
            Mode::Optimized => 'o',
        };
        let flags = format!("-{}{letter}", if link.late { "t" } else { "" });
        let from =
            |start: Vec<&str>| start.into_iter().chain(steps.iter().map(String::as_str)).collect::<Vec<_>>().join("/");
        let path = match link.anchor {
            Anchor::Holder(levels) => from(vec!["&"; levels as usize + 1]),
            Anchor::Game => from(vec!["GAME"]),
            Anchor::Clock(_) => from(vec!["CLOCK"]),
            Anchor::Place(place) => {
                let (steps, start) = (link.steps.clone(), self.tree.original(place)?);
                let (top, mut names) = self.tree.names_to(start);
                names.extend(self.full_names(start, &steps)?);
                self.relative(holder, top, &names).unwrap_or_else(|| match top == NodeId::ROOT {
                    true => absolute(&names),
                    false => from(vec![&self.tree.defs.place_name(place)]),
                })
            }
        };
        self.form(&format!("=p {wanted}{flags} {path}"))
    }

    /// The path from `holder` to what is at `names` under `top`, if that is in the subtree being written.
    fn relative(&self, holder: NodeId, top: NodeId, names: &[String]) -> Option<String> {
        let ((own_top, prefix), (holder_top, holder)) = (self.tree.names_to(self.top?), self.tree.names_to(holder));
        let shared = holder.iter().zip(names).take_while(|(a, b)| a == b).count();
        // A member named `&` cannot come first, where it would read as a step up.
        let shared = (prefix.len()..=shared).rfind(|first| names.get(*first).is_none_or(|name| name != "&"))?;
        let ups = std::iter::repeat_n("&", holder.len() - shared + 1);
        (own_top == top && holder_top == top && names.starts_with(&prefix))
            .then(|| ups.chain(names[shared..].iter().map(String::as_str)).collect::<Vec<_>>().join("/"))
    }
}

fn absolute(names: &[String]) -> String {
    names.iter().fold("ROOT".to_owned(), |path, name| format!("{path}/{name}"))
}

fn is_finite(val: Val) -> bool {
    match val.tag() {
        Tag::FLOAT => val.as_float().is_finite(),
        Tag::V2 | Tag::V3 => val.lanes().iter().all(|lane| lane.is_finite()),
        _ => true,
    }
}
