//! Working one member out from its layers, bottom up.

use super::form::{FormUse, Handler, Written};
use super::items::Items;
use super::object::Stack;
use super::{DefFlags, DefId, Defs, FormKind, Halt, Layer, Mode, PlaceId, Site};
use crate::value::with_article;
use crate::{Error, Result, Tag, Val, nearest};

/// Where a value ends up.
#[derive(Clone, Copy)]
pub(super) struct At {
    /// The object or list around it, if that has a definition.
    pub holder: Option<DefId>,
    pub place: PlaceId,
    /// The levels of nesting around it in its file.
    pub depth: u32,
    /// The longest chain of copies and includes met so far.
    pub chain: u32,
}

/// What the layers so far have come to.
pub(super) enum Beneath {
    Nothing,
    /// Anything but an active object or list.
    Value(Val),
    Object(Stack),
    List(Items),
}

impl Defs {
    pub(super) fn work_out_member(&mut self, def: DefId, slot: u32) -> Result<(Val, u32), Halt> {
        let Some(resolved) = self.resolved(def) else { return Ok((self.store.row(def)[slot as usize], 0)) };
        let (parent, depth) = (resolved.place, resolved.depth);
        let layers = match self.store[def].flags.has(DefFlags::LIST) {
            true => self.item_layers(def, slot).to_vec(),
            false => self.member_layers(def, slot),
        };
        // A file's nesting is its own, however deep its folder lies.
        let is_file =
            |layer: &Layer| self.store[layer.site].tag() == Tag::ENTRY && self.entry_name(self.store[layer.site]).1;
        let starts_file = layers.first().is_some_and(is_file);
        let place = self.member_place(parent, def, slot);
        let depth = if starts_file && layers[0].home == place { 0 } else { depth };
        let mut at = At { holder: Some(def), place, depth, chain: 0 };
        Ok((self.work_out(&layers, &mut at)?, at.chain))
    }

    /// Works out a value that is a member of nothing: the root, or a literal in a method.
    pub(super) fn work_out_loose(&mut self, layers: &[Layer], place: PlaceId) -> Result<Val> {
        self.drive(|defs| defs.work_out(layers, &mut At { holder: None, place, depth: 0, chain: 0 }))
    }

    pub(super) fn work_out(&mut self, layers: &[Layer], at: &mut At) -> Result<Val, Halt> {
        let site = layers.last().map_or(Site(0), |layer| layer.site);
        let beneath = self.lay_all(Beneath::Nothing, layers, at)?;
        let val = match beneath {
            Beneath::Nothing if at.place == PlaceId::DOCS => self.build_object(Stack::default(), site, at),
            Beneath::Nothing => Err(Error::content("only a member of an object can be unset")),
            Beneath::Value(val) if val.tag() == Tag::LAZY && !self.fits(val.as_def(), at.depth) => {
                Err(self.limits.nesting_error())
            }
            Beneath::Value(val) => Ok(val),
            Beneath::Object(stack) => self.build_object(stack, site, at),
            Beneath::List(items) => self.build_list(items, site, at),
        };
        val.map_err(|error| self.at(site, error).into())
    }

    /// Whether the plain `def` is within the nesting limit with `depth` levels around it.
    pub(super) fn fits(&self, def: DefId, depth: u32) -> bool {
        depth + u32::from(self.store[def].height) <= self.limits.nesting
    }

    pub(super) fn lay_all(&mut self, mut beneath: Beneath, layers: &[Layer], at: &mut At) -> Result<Beneath, Halt> {
        let lowest = (1..layers.len()).rev().find(|&index| self.is_whole_file(layers[index])).unwrap_or(0);
        let (layers, mut flat) = (&layers[lowest..], Vec::with_capacity(layers.len()));
        layers.iter().for_each(|layer| self.flatten(*layer, &mut flat));
        // What an upper layer replaces is never looked at, so a fault in it does no harm.
        let first = (1..flat.len()).rev().find(|&index| !builds_on(&flat[index].1, &flat[index - 1].1)).unwrap_or(0);
        for (index, (layer, written)) in flat.into_iter().enumerate().skip(first) {
            beneath = match written {
                Written::Plain(val) => Beneath::Value(val),
                Written::List(raw) => self.list_as_written(raw, layer),
                Written::Object(raw) => self.lay_object(beneath, raw, layer, DefFlags::NONE, at)?,
                Written::Broken(error) => return Err(error.into()),
                Written::Form(form) => match self.lay_form(beneath, &form, layer, index > 0, at) {
                    Err(Halt::Fault(error)) => return Err(self.at(form.head_site, error).into()),
                    laid => laid?,
                },
            };
        }
        Ok(beneath)
    }

    /// Whether `layer` is a file that has no use for the files beneath it, which then need not be read.
    fn is_whole_file(&mut self, layer: Layer) -> bool {
        self.store[layer.site].tag() == Tag::ENTRY
            && self.open(layer).is_ok_and(|site| match self.classify(site) {
                Written::Plain(_) | Written::List(_) => true,
                Written::Form(form) => matches!(form.handler, Handler::Replace),
                Written::Object(_) | Written::Broken(_) => false,
            })
    }

    fn lay_form(
        &mut self,
        beneath: Beneath,
        form: &FormUse,
        layer: Layer,
        has_lower: bool,
        at: &mut At,
    ) -> Result<Beneath, Halt> {
        let value = match &form.handler {
            Handler::Registered(FormKind::Template(template)) => return self.lay_template(template, form, layer, at),
            Handler::Marker(DefFlags::STATES) => {
                let usage = "is written as an object: {\"=\": \"states INITIAL\", …}";
                let raw = form.object.ok_or_else(|| self.misuse(form, usage))?;
                return self.lay_object(beneath, raw, layer, DefFlags::STATES, at);
            }
            Handler::Marker(marker) => {
                let raw = self.object_of(form)?;
                return self.lay_object(beneath, raw, layer, *marker, at);
            }
            Handler::Replace => {
                let raw = self.object_of(form)?;
                return self.lay_object(Beneath::Nothing, raw, layer, DefFlags::NONE, at);
            }
            Handler::Unset => {
                self.only_words(form)?;
                return match (has_lower, form.words()) {
                    // A folder knows its members without working them out, so it only sees the simplest removals.
                    (true, "") if self.file_place(layer.site) == Some(at.place) => {
                        let error = Error::content("a whole file cannot be unset in this way");
                        Err(error.with_help("write a file that holds only \"=unset\"").into())
                    }
                    (true, "") => Ok(Beneath::Nothing),
                    (false, "") => Err(self.nothing_beneath(form, "a member", &Beneath::Nothing, at).into()),
                    _ => Err(self.misuse(form, "takes no words").into()),
                };
            }
            Handler::Append | Handler::Remove | Handler::Items => {
                return self.change_list(beneath, form, layer, at).map(Beneath::List);
            }
            Handler::Path => return self.lay_path(form, layer, at),
            Handler::Add | Handler::Mul => self.change_number(&beneath, form, layer, at)?,
            Handler::Raw => self.as_written(form)?,
            Handler::Vector(tag) => self.make_vector(*tag, form, layer, at)?,
            Handler::Type(info) => self.make_native(info, form, layer, at)?,
            Handler::Registered(FormKind::Value(make)) => {
                let made = make(&self.form_input(form, layer, at)?)?;
                let val = self.adopt(made, form.head_site, at)?;
                return Ok(self.beneath_of(val));
            }
            Handler::Registered(FormKind::Unknown) => {
                self.form_input(form, layer, at)?;
                return Err(Error::for_want_of_host(form.head()).into());
            }
            Handler::Registered(FormKind::Method(kind) | FormKind::Listener(kind)) => {
                let below = if let Beneath::Value(val) = beneath { val.to_method() } else { None };
                Val::method(self.add_method(*kind, form, layer, below)?)
            }
            Handler::NativeMethod => Val::method(self.native_method(form)?),
            Handler::Then => return Err(self.misuse(form, "cannot stand here").into()),
        };
        Ok(Beneath::Value(value))
    }

    /// The raw object of a form that makes an object. In the other spellings it has no members.
    fn object_of(&mut self, form: &FormUse) -> Result<DefId> {
        form.object.filter(|_| form.words().is_empty()).ok_or_else(|| {
            self.misuse(form, &format!("is written as an object, with no words: {{\"=\": \"{}\", …}}", form.name()))
        })
    }

    fn lay_path(&mut self, form: &FormUse, layer: Layer, at: &mut At) -> Result<Beneath, Halt> {
        let link = self.link(form, layer)?;
        match self.links[link.0 as usize].mode {
            Mode::Copy => {
                let holder = self.places[at.place].parent.unwrap_or(at.place);
                let source = self.source(link, holder, at)?;
                Ok(self.beneath_of(source))
            }
            Mode::Optimized => Err(Error::content("`-o` is for includes only").with_help("use `-r` here").into()),
            Mode::Simple | Mode::Weak | Mode::Strong => Ok(Beneath::Value(Val::new(Tag::LINK, 0, link.0.into()))),
        }
    }

    /// A finished value, opened up again so that it can be worked out in another place.
    fn beneath_of(&self, val: Val) -> Beneath {
        match (val.tag() == Tag::LAZY).then(|| val.as_def()).filter(|def| self.resolved(*def).is_some()) {
            None if val.tag() == Tag::GAUGE => Beneath::Value(val.retagged(Tag::FLOAT)),
            None => Beneath::Value(val),
            Some(def) if self.store[def].flags.has(DefFlags::LIST) => Beneath::List(self.items_of(def)),
            Some(def) => Beneath::Object(self.stack_of(def)),
        }
    }

    fn change_number(&mut self, beneath: &Beneath, form: &FormUse, layer: Layer, at: &mut At) -> Result<Val, Halt> {
        let by = match self.arguments(form, layer, at)?[..] {
            [ref by] if !self.has_members(form) => by.to_inert().filter(|by| by.is_number()),
            _ => None,
        };
        let by = by.ok_or_else(|| self.misuse(form, "takes one number"))?;
        let number = match beneath {
            Beneath::Value(val) if val.is_number() => *val,
            _ => return Err(self.nothing_beneath(form, "a number", beneath, at).into()),
        };
        let adds = matches!(form.handler, Handler::Add);
        let changed = if (number.tag(), by.tag()) == (Tag::INT, Tag::INT) {
            let (a, b) = (number.as_int(), by.as_int());
            if adds { a.checked_add(b) } else { a.checked_mul(b) }.map(Val::int)
        } else {
            let changed = number.to_number().zip(by.to_number()).map(|(a, b)| if adds { a + b } else { a * b });
            changed.filter(|changed| changed.is_finite()).map(Val::float)
        };
        changed.ok_or_else(|| self.misuse(form, "overflows").into())
    }

    /// The error for a modifier that does not find what it changes.
    pub(super) fn nothing_beneath(&self, form: &FormUse, needs: &str, beneath: &Beneath, at: &At) -> Error {
        let found = match beneath {
            Beneath::Nothing => "nothing".to_owned(),
            Beneath::Value(val) => with_article(self.type_name(*val)),
            Beneath::Object(_) => "an object".to_owned(),
            Beneath::List(_) => "a list".to_owned(),
        };
        let path = self.place_name(at.place);
        let error = Error::content(format!("`{}` needs {needs} beneath it, but {path} inherits {found}", form.name()));
        match (beneath, at.holder.map(|holder| self.store[holder])) {
            (Beneath::Nothing, Some(holder)) if !holder.flags.has(DefFlags::LIST) => {
                let name = path.rsplit('/').next().unwrap_or_default();
                nearest(error, name, self.store.names(holder.shape)).excused_in_mixin()
            }
            _ => error,
        }
    }
}

/// Whether what `upper` comes to depends on the layer beneath it.
pub(super) fn builds_on(upper: &Written, lower: &Written) -> bool {
    use Handler::{Add, Append, Items, Marker, Mul, NativeMethod, Registered, Remove};
    let is_script = |handler: &Handler| matches!(handler, Registered(FormKind::Method(_) | FormKind::Listener(_)));
    match (upper, lower) {
        (Written::Object(_), _) => true,
        (Written::Form(upper), Written::Form(lower)) if is_script(&upper.handler) => {
            is_script(&lower.handler) || matches!(lower.handler, NativeMethod)
        }
        (Written::Form(upper), _) => matches!(upper.handler, Marker(_) | Add | Mul | Append | Remove | Items),
        _ => false,
    }
}
