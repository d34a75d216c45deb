//! A subtree as a stream of JSON values: for people to read, or with its forms, so that it loads again as it was.

mod forms;
mod references;

use hashbrown::HashSet;

use super::{Flags, Loc, NodeId, Tree};
use crate::defs::{DefFlags, INCLUDE, is_form};
use crate::{Error, ErrorKind, Result, Tag, Val};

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

    /// A plain definition, which needs no nodes to be read.
    fn plain(&mut self, val: Val) -> Result<()> {
        if val.tag() != Tag::LAZY {
            return self.value(val);
        }
        let def = val.as_def();
        let (is_list, shape) = (self.tree.defs.store[def].flags.has(DefFlags::LIST), self.tree.defs.store[def].shape);
        self.out.begin(is_list);
        for slot in 0..self.tree.defs.store.len(def) as usize {
            let store = &self.tree.defs.store;
            if !is_list {
                self.out.key(store.name(store.shapes.keys(shape)[slot]).unwrap_or_default());
            }
            self.plain(store.row(def)[slot])?;
        }
        self.out.end(is_list);
        Ok(())
    }

    fn node(&mut self, node: NodeId) -> Result<()> {
        if !self.tree.def_flags(node).has(DefFlags::FOLDER) {
            self.tree.defs.survey(self.tree.def_of(node))?;
        }
        if self.style != Style::WithForms || self.tree[node].flags.has(Flags::LIST) {
            return self.members(node, None);
        }
        self.marked_object(node)
    }

    fn members(&mut self, node: NodeId, marker: Option<&str>) -> Result<()> {
        let is_list = self.tree[node].flags.has(Flags::LIST);
        self.depth += 1;
        if self.depth > self.tree.defs.limits.nesting.saturating_mul(4) {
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
}

fn is_finite(val: Val) -> bool {
    match val.tag() {
        Tag::FLOAT => val.as_float().is_finite(),
        Tag::V2 | Tag::V3 => val.lanes().iter().all(|lane| lane.is_finite()),
        _ => true,
    }
}
