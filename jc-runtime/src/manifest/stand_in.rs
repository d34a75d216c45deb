//! A native type of which only the manifest is known. Its values have the host's fields, and nothing behind them.
//!
//! Invariant: every type that is made here has the layout of [`StandIn`], and hooks and fields for that.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::collections::HashMap;
use std::sync::Arc;

use jc_core::image::Plain;
use jc_core::{Archived, Error, ErrorKind, Field, FieldAccess, Hooks, NativeValue, Result, TypeInfo, Value};

use super::field::FieldKind;
use super::value;
use crate::World;

pub(super) type Types = HashMap<String, StandInType>;

/// What a manifest says of a type.
pub(super) struct Outline {
    pub fields: Vec<OutlineField>,
    pub has_default: bool,
    pub has_own_form: bool,
    pub is_archived: bool,
}

pub(super) struct OutlineField {
    name: String,
    kind: FieldKind,
    default: Plain,
}

impl OutlineField {
    pub fn new(name: &str, kind: FieldKind, default: Value) -> Self {
        Self { name: name.to_owned(), kind, default: Plain::of(default).unwrap_or(Plain::Null) }
    }
}

#[derive(Clone, Default)]
struct StandIn {
    /// The fields that have been set, by their indices and in that order. The rest have their defaults.
    set: Vec<(usize, Value)>,
    /// What the type's own form was given, if that made it. The fields that the host would have set are not known.
    written: Option<String>,
    /// What the host's hook saved, which means nothing here.
    archive: Vec<Archived>,
}

impl StandIn {
    fn set(&mut self, index: usize, value: Value) {
        match self.set.binary_search_by_key(&index, |(index, _)| *index) {
            Ok(at) => self.set[at].1 = value,
            Err(at) => self.set.insert(at, (index, value)),
        }
    }
}

#[derive(Clone)]
pub(super) struct StandInType {
    info: Arc<TypeInfo>,
    outline: Arc<Outline>,
}

impl Outline {
    pub fn register(self, world: &mut World, name: &str) -> Result<StandInType> {
        let outline = Arc::new(self);
        let field = |(index, OutlineField { name, kind, .. }): (usize, &OutlineField)| {
            let access = Box::new(Access { outline: outline.clone(), index });
            Field { name: name.clone(), kind: kind.kind, is_f32: kind.is_f32(), access }
        };
        let (fields, hooks) = (outline.fields.iter().enumerate().map(field).collect(), StandInHooks(outline.clone()));
        // SAFETY: the layout, the hooks and the fields are all for `StandIn`, which is `Send`.
        let info = unsafe { TypeInfo::new(name.to_owned(), Layout::new::<StandIn>(), None, Box::new(hooks), fields) }?;
        let registered = StandInType { info: world.0.tree.defs.register_type(info)?, outline };
        if registered.outline.has_own_form {
            let own = registered.clone();
            world.register_form(name, move |form| {
                let items = form.args.iter().skip(form.words.split_whitespace().count());
                let members = form.members.iter().map(|(name, member)| format!("{name}: {}", shown(member)));
                let words = [form.words.trim_end().to_owned()].into_iter().chain(items.map(shown)).chain(members);
                let written = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
                Ok(own.wrap(&StandIn { written: Some(written), ..StandIn::default() }))
            })?;
        }
        Ok(registered)
    }
}

fn shown(value: &Value) -> String {
    value::write(value).to_text(0)
}

impl StandInType {
    fn wrap(&self, value: &StandIn) -> NativeValue {
        // SAFETY: by the invariant, that is the type that `info` describes.
        unsafe { self.info.copy(std::ptr::from_ref(value).cast()) }
    }

    pub fn with_fields(&self, fields: Vec<(String, Value)>) -> Result<NativeValue> {
        let mut value = StandIn::default();
        for (name, to) in fields {
            let index = self.outline.fields.iter().position(|field| field.name == name).ok_or_else(|| {
                Error::new(ErrorKind::Content, format!("`{name}` is not a field of `{}`", self.info.name()))
            })?;
            value.set(index, (self.outline.fields[index].kind.convert)(to)?);
        }
        Ok(self.wrap(&value))
    }
}

struct StandInHooks(Arc<Outline>);

// SAFETY: each function treats its pointers as `StandIn`, and initialises its destination when it says so.
unsafe impl Hooks for StandInHooks {
    unsafe fn init(&self, to: *mut u8) -> bool {
        // SAFETY: `to` is room for a `StandIn`.
        self.0.has_default.then(|| unsafe { to.cast::<StandIn>().write(StandIn::default()) }).is_some()
    }

    unsafe fn copy(&self, to: *mut u8, from: *const u8) {
        // SAFETY: `from` is a `StandIn`, and `to` is room for one.
        unsafe { to.cast::<StandIn>().write((*from.cast::<StandIn>()).clone()) }
    }

    unsafe fn end(&self, value: *mut u8) {
        // SAFETY: `value` is a `StandIn` that is not used again.
        unsafe { value.cast::<StandIn>().drop_in_place() }
    }

    /// Two values that the type's own form made are equal only if they were written alike.
    unsafe fn hash(&self, value: *const u8) -> u64 {
        // SAFETY: `value` is a `StandIn`.
        unsafe { &*value.cast::<StandIn>() }.written.as_deref().map_or(0, |text| jc_core::Key::new(text).to_bits())
    }

    unsafe fn words(&self, value: *const u8) -> Option<String> {
        // SAFETY: `value` is a `StandIn`.
        let StandIn { written, set, .. } = unsafe { &*value.cast() };
        let changes = set.iter().map(|(index, value)| format!(" ({}: {})", self.0.fields[*index].name, shown(value)));
        written.clone().map(|written| changes.fold(written, |words, change| words + change.as_str()))
    }

    fn has_archive(&self) -> bool {
        self.0.is_archived
    }

    unsafe fn save(&self, value: *const u8) -> Option<Result<Vec<Archived>>> {
        // SAFETY: `value` is a `StandIn`.
        self.0.is_archived.then(|| Ok(unsafe { &*value.cast::<StandIn>() }.archive.clone()))
    }

    unsafe fn load(&self, to: *mut u8, archive: Vec<Archived>) -> Option<Result<()>> {
        // SAFETY: `to` is room for a `StandIn`.
        self.0
            .is_archived
            .then(|| unsafe { to.cast::<StandIn>().write(StandIn { archive, ..StandIn::default() }) })
            .map(Ok)
    }
}

struct Access {
    outline: Arc<Outline>,
    index: usize,
}

impl Access {
    fn field(&self) -> &OutlineField {
        &self.outline.fields[self.index]
    }
}

impl FieldAccess for Access {
    unsafe fn get(&self, value: *const u8) -> Value {
        // SAFETY: `value` is a `StandIn`.
        let StandIn { set, .. } = unsafe { &*value.cast() };
        let at = set.binary_search_by_key(&self.index, |(index, _)| *index);
        at.map_or_else(|_| self.field().default.value(), |at| set[at].1.clone())
    }

    unsafe fn set(&self, value: *mut u8, to: Value) -> Result<()> {
        // SAFETY: `value` is a `StandIn` that nothing else borrows.
        (self.field().kind.convert)(to).map(|to| unsafe { &mut *value.cast::<StandIn>() }.set(self.index, to))
    }

    fn takes(&self, value: Value) -> bool {
        (self.field().kind.convert)(value).is_ok()
    }
}
