//! Methods as values. What runs them is a [`MethodKind`] that a layer brings.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::form::{FormUse, Handler};
use super::generation::Registration;
use super::locate::Origin;
use super::{DefFlags, Defs, Findings, FormKind, Layer, Mention, PlaceStep, Site, Spot};
use crate::{Digest, Error, Invocation, Key, Outcome, Result, Start, Step, Tag, Val, Value, World, nearest};

/// A method in the definitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MethodId(pub(crate) u32);

impl MethodId {
    /// A small number that no other method has, for a layer's own tables.
    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.0
    }
}

/// How the methods of one language run.
#[derive(Clone, Copy)]
pub struct MethodKind {
    /// A number for the language, by which the layer that brings it tells it from its others.
    pub language: u8,
    /// Runs a method until it ends or waits.
    pub invoke: fn(&mut World, MethodId, &Invocation) -> Outcome,
    /// Compiles a method without running it.
    pub check: fn(&mut World, MethodId, &mut Findings),
    /// Adds what a method names: see [`World::mentions`].
    pub mentions: fn(&mut World, MethodId, &mut Vec<Mention>),
}

impl MethodKind {
    /// The kind of a method in native code, which has nothing to compile. Its language is zero.
    pub const fn native(invoke: fn(&mut World, MethodId, &Invocation) -> Outcome) -> Self {
        Self { language: 0, invoke, check: |_, _, _| {}, mentions: |_, _, _| {} }
    }
}

/// The event that a method subscribes to when its object starts.
#[derive(Clone)]
pub struct Listens {
    /// Where the path to the event's source begins.
    pub start: Start,
    /// The rest of that path.
    pub steps: Arc<[Step]>,
    /// The event.
    pub event: Key,
    /// Where the path is written.
    pub spot: Spot,
}

/// A method.
pub struct Method {
    /// What runs it.
    pub kind: MethodKind,
    /// For its kind to use: which compiled code or host function it is. Zero at first.
    pub data: u32,
    /// The method in the layer beneath.
    pub below: Option<MethodId>,
    /// What it subscribes to.
    pub listens: Option<Listens>,
    /// The name of the member at which it is written, or the name that the host gave it.
    pub name: Box<str>,
    /// The names of its parameters.
    pub parameters: Box<[Box<str>]>,
    /// The string that holds its form's name and words.
    pub head: Site,
    /// A number that depends on the files alone.
    pub id: u64,
    /// Where it is written, unless it is native.
    pub(crate) layer: Option<Layer>,
    body: Range<u32>,
}

impl Method {
    /// The items of its body.
    pub fn body(&self) -> Sites {
        Sites(self.body.clone())
    }
}

/// The items of a list in a file.
#[derive(Clone)]
pub struct Sites(Range<u32>);

impl Iterator for Sites {
    type Item = Site;

    fn next(&mut self) -> Option<Site> {
        self.0.next().map(Site)
    }
}

/// An item of a method's body, as it is written.
pub enum Raw<'a> {
    /// Null, a bool or a number.
    Scalar(Val),
    /// A string, which may be a form.
    Text(&'a str),
    /// A list.
    List(Sites),
    /// An object: see [`Defs::literal`].
    Object,
}

#[derive(Default)]
pub(super) struct Methods {
    all: Vec<Method>,
    by_site: HashMap<(Site, Option<MethodId>), MethodId>,
    native: HashMap<Box<str>, MethodId>,
}

impl Defs {
    /// A method.
    #[inline(always)]
    pub fn method(&self, method: MethodId) -> &Method {
        &self.methods.all[method.0 as usize]
    }

    /// The method with this id, if it has been worked out. Of native ones with one name, it is the last registered.
    pub(super) fn method_with_id(&self, id: u64) -> Option<MethodId> {
        self.methods.all.iter().rposition(|method| method.id == id).map(|index| MethodId(index as u32))
    }

    /// Sets a method's [`Method::data`].
    pub fn set_method_data(&mut self, method: MethodId, data: u32) {
        self.methods.all[method.0 as usize].data = data;
    }

    /// Registers the method that `"=native NAME"` stands for. With `event`, a path, it subscribes as an `=on` does.
    pub fn register_method(
        &mut self,
        name: &str,
        kind: MethodKind,
        data: u32,
        event: Option<&str>,
    ) -> Result<MethodId> {
        if self.asked_for.contains(&*format!("native {name}")) {
            return Err(Self::too_late(name));
        }
        let (id, name) = (Key::new(name).to_bits(), Box::<str>::from(name));
        let listens = event.map(|path| self.listens(path, Spot::default())).transpose()?;
        let (below, parameters, head) = (None, [].into(), Site(0));
        let method =
            Method { kind, data, below, listens, name: name.clone(), parameters, head, id, layer: None, body: 0..0 };
        let method = self.push_method(method);
        let (name, event) = (String::from(name), event.map(str::to_owned));
        self.methods.native.insert(name.as_str().into(), method);
        self.registrations.push(Registration::Method { name, kind, data, event });
        Ok(method)
    }

    /// Runs `register`. If that fails, each native method's name stands for what it did before.
    pub fn register_all_or_none(world: &mut World, register: impl FnOnce(&mut World) -> Result<()>) -> Result<()> {
        let (before, registered) = (world.tree.defs.methods.native.clone(), world.tree.defs.registrations.len());
        register(world).inspect_err(|_| {
            world.tree.defs.methods.native = before;
            world.tree.defs.registrations.truncate(registered);
        })
    }

    fn listens(&mut self, path: &str, spot: Spot) -> Result<Listens> {
        let (start, mut steps) = self.parse_path(path, spot)?;
        let event = steps.pop().ok_or_else(|| Error::content("`on` needs a path that ends in an event's name"))?;
        Ok(Listens { start, steps: steps.into(), event: event.key, spot })
    }

    fn push_method(&mut self, method: Method) -> MethodId {
        self.other_bytes += size_of::<Method>() + 64;
        self.methods.all.push(method);
        MethodId(self.methods.all.len() as u32 - 1)
    }

    pub(super) fn native_method(&mut self, form: &FormUse) -> Result<MethodId> {
        self.only_words(form)?;
        self.native_named(form.words().trim_end())
    }

    pub(crate) fn native_named(&mut self, name: &str) -> Result<MethodId> {
        self.ask_for(&format!("native {name}"));
        self.methods.native.get(name).copied().ok_or_else(|| {
            let error = Error::content(format!("the host has registered no method `{name}`"));
            nearest(error, name, self.methods.native.keys().map(|name| &**name))
        })
    }

    pub(super) fn add_method(
        &mut self,
        kind: MethodKind,
        form: &FormUse,
        layer: Layer,
        below: Option<MethodId>,
    ) -> Result<MethodId> {
        if let Some(known) = self.methods.by_site.get(&(layer.site, below)) {
            return Ok(*known);
        }
        if self.has_members(form) {
            return Err(self.misuse(form, &format!("is written as a list: [\"={} …\", …]", form.name())));
        }
        let mut words = form.words().split_whitespace();
        let listens = match form.handler {
            Handler::Registered(FormKind::Listener(_)) => {
                let path = words.next().ok_or_else(|| self.misuse(form, "needs the path of an event"))?;
                let spot = form.spot_of(path);
                Some(self.listens(path, spot).map_err(|error| self.at(form.head_site, error))?)
            }
            _ => None,
        };
        let name = match self.places[layer.home].step {
            PlaceStep::Member(key) => self.name(key).unwrap_or_default(),
            _ => "(item)",
        };
        let id = Digest::of(self.site_id(layer.site)).and(below.map_or(0, |below| self.method(below).id)).finish();
        let first = form.items().next().map_or(0, |site| site.0);
        let method = self.push_method(Method {
            kind,
            data: 0,
            below,
            listens,
            name: name.into(),
            parameters: words.map(Box::from).collect(),
            head: form.head_site,
            id,
            layer: Some(layer),
            body: first..first + form.items().len() as u32,
        });
        self.methods.by_site.insert((layer.site, below), method);
        Ok(method)
    }

    /// What is written at `site`.
    pub fn raw(&self, site: Site) -> Raw<'_> {
        let val = self.store[site];
        match val.tag() {
            Tag::TEXT | Tag::FORM => Raw::Text(self.store.text(val)),
            Tag::LAZY => match self.store[val.as_def()] {
                list if list.flags.has(DefFlags::LIST) => Raw::List(Sites(list.row..list.row + list.shape)),
                _ => Raw::Object,
            },
            _ => Raw::Scalar(val),
        }
    }

    /// The name and words of the form, if that is what the string at `site` is.
    pub fn form_at(&self, site: Site) -> Option<&str> {
        (self.store[site].tag() == Tag::FORM).then(|| &self.store.text(self.store[site])[1..])
    }

    /// Whether the form called `name` makes a method.
    pub fn is_method_form(&self, name: &str) -> bool {
        matches!(self.forms.get(name), Some(FormKind::Method(_) | FormKind::Listener(_)))
    }

    /// The name of the type of what [`Defs::literal`] gave.
    pub fn literal_type(&self, literal: Val) -> &str {
        self.type_name(literal)
    }

    /// Works out the value written at `site` in the body of `method`, for [`Tree::instantiate`](crate::Tree::instantiate).
    pub fn literal(&mut self, method: MethodId, site: Site) -> Result<Val> {
        let holder = self.method(method).layer.and_then(|layer| self.places[layer.home].parent);
        let home = self.place(holder.unwrap_or(super::PlaceId::ROOT), PlaceStep::Written(site));
        let val = match self.work_out_written(&[Layer { site, home, loose: Some(home) }], home) {
            // The rest of the method is still to be compiled, and an empty object fits wherever a literal can stand.
            Err(error) if error.wants_host() => {
                self.begin_region(self.site_id(site), Origin::Form(site));
                let empty = self.add_value(Value::Object(Vec::new()), 0)?;
                self.store.add_root(empty);
                empty
            }
            val => val?,
        };
        match val.tag() {
            Tag::LAZY => self.survey(val.as_def()).map(|_| val),
            Tag::LINK => {
                Err(self
                    .at(site, Error::content("a reference cannot stand alone in a method").with_help("write `@PATH`")))
            }
            _ => Ok(val),
        }
    }
}
