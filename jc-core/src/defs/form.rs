//! Telling what a value in a file is: plain, or which form in which spelling.

use std::ops::Range;
use std::sync::Arc;

use super::generation::Registration;
use super::template::Template;
use super::{DefFlags, DefId, Defs, Form, Layer, MethodKind, Site, Spot};
use crate::key::known;
use crate::{Error, ErrorKind, Result, Tag, TypeInfo, Val, Value, nearest};

type Make = Arc<dyn Fn(&Form) -> Result<Value> + Send + Sync>;

/// What a registered form makes.
#[derive(Clone)]
pub enum FormKind {
    /// A value, worked out by the host.
    Value(Make),
    /// A method. Its words are its parameters.
    Method(MethodKind),
    /// A method that subscribes when its object starts. Its first word is the event's path.
    Listener(MethodKind),
    /// An object that native code defines.
    Template(Arc<Template>),
    /// A value that only the absent host could work out. It counts as a fault, which so reaches all that depends on it,
    /// but as one that a check leaves out and a dump shows in place.
    Unknown,
}

impl FormKind {
    pub(super) fn template(&self) -> Option<&Template> {
        if let Self::Template(template) = self { Some(template) } else { None }
    }
}

#[derive(Clone)]
pub(super) enum Handler {
    Registered(FormKind),
    Type(Arc<TypeInfo>),
    Vector(Tag),
    /// A form that makes an object with this flag.
    Marker(DefFlags),
    Path,
    Raw,
    Replace,
    Unset,
    Add,
    Mul,
    Append,
    Remove,
    Items,
    Then,
    NativeMethod,
}

const BUILT_IN: [(&str, Handler); 19] = [
    ("p", Handler::Path),
    ("raw", Handler::Raw),
    ("v2", Handler::Vector(Tag::V2)),
    ("v3", Handler::Vector(Tag::V3)),
    ("sorted", Handler::Marker(DefFlags::SORTED)),
    ("prefab", Handler::Marker(DefFlags::PREFAB)),
    ("mixin", Handler::Marker(DefFlags::MIXIN)),
    ("timer", Handler::Marker(DefFlags::TIMER)),
    ("task", Handler::Marker(DefFlags::TASK)),
    ("states", Handler::Marker(DefFlags::STATES)),
    ("replace", Handler::Replace),
    ("unset", Handler::Unset),
    ("add", Handler::Add),
    ("mul", Handler::Mul),
    ("append", Handler::Append),
    ("remove", Handler::Remove),
    ("items", Handler::Items),
    ("then", Handler::Then),
    ("native", Handler::NativeMethod),
];

/// A form where it is used.
pub(super) struct FormUse {
    pub handler: Handler,
    /// The string that holds its name and words, and that string's site.
    head: String,
    pub head_site: Site,
    /// Where in `head` the name and the words are.
    name: Range<usize>,
    words: usize,
    /// The sites of its items, in the list spelling.
    items: Range<u32>,
    /// Its raw object, in the object spelling.
    pub object: Option<DefId>,
}

impl FormUse {
    pub fn name(&self) -> &str {
        &self.head[self.name.clone()]
    }

    pub fn words(&self) -> &str {
        &self.head[self.words..]
    }

    /// Its name and words.
    pub fn head(&self) -> &str {
        &self.head[self.name.start..]
    }

    pub fn items(&self) -> impl ExactSizeIterator<Item = Site> + use<> {
        self.items.clone().map(Site)
    }

    /// The spot of `part`, which is a slice of `words()`.
    pub fn spot_of(&self, part: &str) -> Spot {
        Spot::within(self.head_site, part.as_ptr() as usize - self.head.as_ptr() as usize, part.len())
    }
}

pub(super) enum Written {
    /// Null, a bool, a number or a string.
    Plain(Val),
    Object(DefId),
    List(DefId),
    Form(Box<FormUse>),
    /// A file that could not be read, or a form that is not known.
    Broken(Error),
}

impl Defs {
    /// Registers a form. It hides a built-in one of the same name.
    pub fn register_form(&mut self, name: &str, kind: FormKind) -> Result<()> {
        self.accept_name(name)?;
        self.registrations.push(Registration::Form(name.to_owned(), kind.clone()));
        self.forms.insert(name.into(), kind);
        Ok(())
    }

    /// Registers a type, and with it a form that sets its fields.
    pub fn register_type(&mut self, info: TypeInfo) -> Result<Arc<TypeInfo>> {
        self.accept_name(info.name())?;
        let same = |known: &&Arc<TypeInfo>| {
            // The types of shared resources differ only in their names and hooks.
            known.name() == info.name() || info.rust().is_some() && !info.is_shared() && known.rust() == info.rust()
        };
        if let Some(known) = self.types.iter().find(same) {
            return Err(Error::new(ErrorKind::Invalid, format!("the type `{}` is registered already", known.name())));
        }
        let info = Arc::new(info);
        self.add_type(info.clone());
        Ok(info)
    }

    pub(super) fn add_type(&mut self, info: Arc<TypeInfo>) {
        self.registrations.push(Registration::Type(info.clone()));
        self.types.push(info);
    }

    /// The registered types.
    pub fn types(&self) -> &[Arc<TypeInfo>] {
        &self.types
    }

    /// Fails if `name` cannot be registered as a form or a type.
    pub fn accept_name(&self, name: &str) -> Result<()> {
        if !name.starts_with(char::is_alphabetic) || name.contains(char::is_whitespace) {
            let error = Error::new(ErrorKind::Invalid, format!("`{name}` cannot name a form or a type"));
            return Err(error.with_help("a name begins with a letter and has no spaces"));
        }
        if self.asked_for.contains(name) { Err(Self::too_late(name)) } else { Ok(()) }
    }

    /// The error for registering a name that files have already been read without.
    pub fn too_late(name: &str) -> Error {
        Error::new(ErrorKind::Invalid, format!("`{name}` is registered too late: a file has already used that name"))
            .with_help("register everything before the first read")
    }

    pub(super) fn ask_for(&mut self, name: &str) {
        if !self.asked_for.contains(name) {
            self.asked_for.insert(name.into());
        }
    }

    pub(super) fn type_named(&mut self, name: &str) -> Option<Arc<TypeInfo>> {
        self.ask_for(name);
        self.types.iter().find(|info| info.name() == name).cloned()
    }

    fn handler(&mut self, name: &str) -> Result<Handler> {
        let registered = self.forms.get(name).cloned().map(Handler::Registered);
        let built_in = || BUILT_IN.into_iter().find(|(known, _)| *known == name).map(|(_, handler)| handler);
        let found = match (registered, self.type_named(name)) {
            // The script forms are registered like a host's, but a host's type hides them too.
            (Some(form @ Handler::Registered(FormKind::Value(_))), _) => Some(form),
            (_, Some(info)) => Some(Handler::Type(info)),
            (form, None) => form.or_else(built_in),
        };
        found.ok_or_else(|| {
            let hosts = self.forms.keys().map(|name| &**name).chain(self.types.iter().map(|info| info.name()));
            let error = Error::content(format!("`{name}` is not a known form"))
                .with_help("to keep this as it is written, wrap it: [\"=raw\", …]");
            nearest(error, name, hosts.chain(BUILT_IN.map(|(name, _)| name)))
        })
    }

    pub(super) fn classify(&mut self, site: Site) -> Written {
        let val = self.store[site];
        if val.tag() == Tag::FORM {
            return self.form_use(site, 1, 0..0, None);
        }
        if val.tag() != Tag::LAZY {
            return Written::Plain(val);
        }
        let (id, raw) = (val.as_def(), self.store[val.as_def()]);
        if raw.flags.has(DefFlags::LIST) {
            return match self.store.row(id).first() {
                Some(first) if first.tag() == Tag::FORM => {
                    self.form_use(Site(raw.row), 1, raw.row + 1..raw.row + raw.shape, None)
                }
                _ => Written::List(id),
            };
        }
        match self.form_slot(id) {
            Some(slot) => self.form_use(Site(raw.row + slot), 0, 0..0, Some(id)),
            None => Written::Object(id),
        }
    }

    /// The slot of a raw object's `=` member, if that names a form.
    pub(super) fn form_slot(&self, raw: DefId) -> Option<u32> {
        let raw = &self.store[raw];
        let slot = self.store.shapes.find(raw.shape, known::FORM).filter(|_| raw.flags.has(DefFlags::ACTIVE))?;
        let head = self.store[Site(raw.row + slot)];
        (head.tag() == Tag::TEXT && self.store.text(head).starts_with(char::is_alphabetic)).then_some(slot)
    }

    fn form_use(&mut self, head_site: Site, name_start: usize, items: Range<u32>, object: Option<DefId>) -> Written {
        let head = self.store.text(self.store[head_site]).to_owned();
        let name = name_start..head.find(char::is_whitespace).unwrap_or(head.len());
        let words = head.len() - head[name.end..].trim_start().len();
        match self.handler(&head[name.clone()]) {
            Ok(handler) => Written::Form(Box::new(FormUse { handler, head, head_site, name, words, items, object })),
            Err(error) => Written::Broken(self.at(head_site, error)),
        }
    }

    /// Lays out what `layer` stands for as single layers: the mounts, a file's value, or the parts of a `then`.
    pub(super) fn flatten(&mut self, layer: Layer, into: &mut Vec<(Layer, Written)>) {
        let sites = match self.store[layer.site].tag() {
            Tag::MOUNTS => self.mount_tops(),
            Tag::ENTRY => self.open(layer).map(|site| vec![site]),
            _ => match self.classify(layer.site) {
                Written::Form(form) if matches!(form.handler, Handler::Then) => {
                    self.only_items(&form).and_then(|()| match form.items().len() {
                        0 => Err(self.misuse(&form, "needs at least one item")),
                        _ => Ok(form.items().collect()),
                    })
                }
                written => return into.push((layer, written)),
            },
        };
        match sites {
            Ok(sites) => sites.into_iter().for_each(|site| self.flatten(Layer { site, ..layer }, into)),
            Err(error) => into.push((layer, Written::Broken(error))),
        }
    }

    pub(super) fn misuse(&self, form: &FormUse, complaint: &str) -> Error {
        let error = self.at(form.head_site, Error::content(format!("`{}` {complaint}", form.name())));
        match form.items().next() {
            Some(second) if self.store[second].tag() == Tag::FORM && !form.words().is_empty() => error.with_help(
                "a list that begins with a form is that form; for a list of them, put the first in brackets of its own",
            ),
            _ => error,
        }
    }

    pub(super) fn has_members(&self, form: &FormUse) -> bool {
        form.object.is_some_and(|raw| self.has_includes(raw) || !self.raw_members(raw).is_empty())
    }

    pub(super) fn only_items(&self, form: &FormUse) -> Result<()> {
        match form.words().is_empty() && !self.has_members(form) {
            true => Ok(()),
            false => Err(self.misuse(form, &format!("is written as a list: [\"={}\", …]", form.name()))),
        }
    }

    pub(super) fn only_words(&self, form: &FormUse) -> Result<()> {
        match form.items().len() == 0 && !self.has_members(form) {
            true => Ok(()),
            false => Err(self.misuse(form, "takes no items or members")),
        }
    }
}
