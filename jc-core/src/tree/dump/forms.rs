//! Writing values as the forms that would make them again.

use super::{Dump, Style, is_finite};
use crate::defs::{DefFlags, INCLUDE, PlaceStep, is_directive};
use crate::{DefId, Error, ErrorKind, Flags, MethodId, NodeId, Result, Tag, Val, Value};

impl Dump<'_> {
    pub(super) fn form(&mut self, form: &str) -> Result<()> {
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

    pub(super) fn in_raw(&mut self, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.style = Style::Raw;
        self.list_form("=raw", inside)?;
        self.style = Style::WithForms;
        Ok(())
    }

    /// The string spelling cannot hold text or vectors, so a type with no words of its own is written by its fields.
    pub(super) fn native(&mut self, val: Val) -> Result<()> {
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

    pub(super) fn method(&mut self, top: MethodId) -> Result<()> {
        let mut layers: Vec<_> =
            std::iter::successors(Some(top), |method| self.tree.defs.method(*method).below).collect();
        layers.reverse();
        self.stacked(&layers, |dump, method| match dump.tree.defs.method(method) {
            crate::Method { layer: Some(layer), .. } => dump.written_form(dump.tree.defs.store[layer.site]),
            native => dump.form(&format!("=native {}", native.name)),
        })
    }

    fn written_form(&mut self, raw: Val) -> Result<()> {
        match raw.tag() {
            Tag::FORM => self.form(&String::from(self.tree.defs.store.text(raw))),
            _ => {
                self.tree.defs.store.send(raw, self.out);
                Ok(())
            }
        }
    }

    /// A mixin has no members, so its layers are written as their files have them. Those bring in what they include.
    fn mixin(&mut self, def: DefId) -> Result<()> {
        let defs = &mut self.tree.defs;
        let Some(mixin) = defs.resolved(def) else { return self.value(Val::NULL) };
        let (stack, parent, step) = (mixin.layers.to_vec(), mixin.parent, defs.places[mixin.place].step);
        let mut own: Vec<_> = stack.last().copied().into_iter().collect();
        if let (Some(parent), PlaceStep::Member(key)) = (parent, step)
            && let Some(slot) = defs.store.shapes.find(defs.store[parent].shape, key)
        {
            own.extend(defs.member_layers(parent, slot));
        }
        let layers =
            stack.iter().filter(|layer| own.iter().any(|own| own.home == layer.home || own.site == layer.site));
        let layers: Vec<Val> = layers.map(|layer| defs.store[layer.site]).collect();
        self.stacked(&layers, Self::written_form)
    }

    /// Layers, from the bottom up.
    fn stacked<T: Copy>(&mut self, layers: &[T], one: impl Fn(&mut Self, T) -> Result<()>) -> Result<()> {
        match layers {
            [only] => one(self, *only),
            _ => self.list_form("=then", |dump| layers.iter().try_for_each(|layer| one(dump, *layer))),
        }
    }

    /// An object, with the forms that say what kind it is.
    pub(super) fn marked_object(&mut self, node: NodeId) -> Result<()> {
        let (def, flags) = (self.tree.def_of(node), self.tree.def_flags(node));
        if flags.has(DefFlags::MIXIN) {
            return self.mixin(def);
        }
        if self.tree.names(node).any(|name| self.tree.text(name).is_some_and(is_directive)) {
            return self.in_raw(|dump| dump.members(node, None));
        }
        let states = format!("states {}", self.tree.defs.initial_state(def).unwrap_or_default().0);
        let markers = [
            ("prefab", self.tree[node].flags.has(Flags::PREFAB)),
            ("sorted", flags.has(DefFlags::SORTED)),
            ("timer", flags.has(DefFlags::TIMER)),
            ("task", flags.has(DefFlags::TASK)),
            (states.trim_end(), flags.has(DefFlags::STATES)),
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
}
