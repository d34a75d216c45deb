//! Objects that are defined in native code. Each is a form, and the lowest layer of whatever uses that.

use std::sync::Arc;

use super::fold::{At, Beneath};
use super::form::FormUse;
use super::generation::Registration;
use super::locate::Origin;
use super::{DefFlags, DefId, Defs, FormKind, Halt, Layer, PlaceId, PlaceStep, Site};
use crate::{Digest, Error, ErrorKind, Key, Result, Step, Tag, Val, Value, nearest};

/// An object as native code describes it.
#[derive(Clone, Default)]
pub struct Blueprint {
    /// What its `=` member would say, such as `states idle`.
    pub form: Option<String>,
    /// Its members, in order.
    pub members: Vec<(String, Piece)>,
}

/// A member of a [`Blueprint`].
#[derive(Clone)]
pub enum Piece {
    /// Any value but a handle.
    Value(Value),
    /// The native method of this name.
    Method(String),
    /// An object.
    Object(Blueprint),
}

/// Refuses a value that a file gives for the member of this name.
pub type Accept = fn(&str, &Value) -> Result<()>;

/// A blueprint that has been taken into the definitions.
pub struct Template {
    site: Site,
    parameters: Vec<String>,
    accept: Accept,
}

impl Defs {
    /// Registers a form that makes an object. Its words and items set the members that `parameters` name, each of which
    /// has to be given unless the blueprint has it.
    pub fn register_template(
        &mut self,
        name: &str,
        blueprint: Blueprint,
        parameters: Vec<String>,
        accept: Accept,
    ) -> Result<()> {
        self.accept_name(name)?;
        if let Some((_, twice)) = parameters.iter().enumerate().find(|(at, name)| parameters[..*at].contains(name)) {
            return Err(Error::new(ErrorKind::Invalid, format!("`{name}` has the parameter `{twice}` twice")));
        }
        self.begin_region(Digest::of(Key::new(name).to_bits()).finish(), Origin::BuiltIn);
        let object = self.add_blueprint(blueprint.clone(), 0)?;
        let site = self.store.add_root(object);
        let template = Template { site, parameters: parameters.clone(), accept };
        self.forms.insert(name.into(), FormKind::Template(Arc::new(template)));
        self.registrations.push(Registration::Template { name: name.to_owned(), blueprint, parameters, accept });
        Ok(())
    }

    fn add_blueprint(&mut self, blueprint: Blueprint, depth: u32) -> Result<Val> {
        if depth >= self.limits.nesting {
            return Err(self.limits.nesting_error());
        }
        let mut members = Vec::from_iter(blueprint.form.map(|form| ("=".to_owned(), self.store.add_text(&form))));
        for (name, piece) in blueprint.members {
            let val = match piece {
                Piece::Value(value) => self.add_value(value, depth + 1)?,
                Piece::Object(inner) => self.add_blueprint(inner, depth + 1)?,
                Piece::Method(name) => self.store.add_text(&format!("=native {name}")).retagged(Tag::FORM),
            };
            members.push((name, val));
        }
        self.store.add_object(&members, DefFlags::ACTIVE)
    }

    /// What the template `name` makes when it is given nothing, for [`Tree::instantiate`](crate::Tree::instantiate).
    pub fn template(&mut self, name: &str) -> Result<Val> {
        let Some(&Template { site, .. }) = self.forms.get(name).and_then(FormKind::template) else {
            let templates = self.forms.iter().filter(|(_, form)| form.template().is_some()).map(|(name, _)| &**name);
            return Err(nearest(
                Error::new(ErrorKind::NotFound, format!("there is no template `{name}`")),
                name,
                templates,
            ));
        };
        self.ask_for(name);
        let place = self.place(PlaceId::ROOT, PlaceStep::Written(site));
        self.work_out_written(&[Layer { site, home: place, loose: None }], place)
    }

    /// The name of the template that is written at `site`, if one is.
    pub(crate) fn template_at(&self, site: Site) -> Option<&str> {
        let is_it = |form: &FormKind| form.template().is_some_and(|template| template.site == site);
        self.forms.iter().find(|(_, form)| is_it(form)).map(|(name, _)| &**name)
    }

    pub(super) fn lay_template(
        &mut self,
        template: &Template,
        form: &FormUse,
        layer: Layer,
        at: &mut At,
    ) -> Result<Beneath, Halt> {
        let (names, arguments) = (&template.parameters, self.arguments(form, layer, at)?);
        if arguments.len() > names.len() {
            let takes = if names.is_empty() { "nothing".to_owned() } else { format!("only {}", names.join(" ")) };
            return Err(self.misuse(form, &format!("takes {takes}")).into());
        }
        for (index, name) in names.iter().enumerate() {
            let slot = |raw: DefId| {
                self.slot(&self.store[raw], Step::named(name)).map(|slot| Site(self.store[raw].row + slot))
            };
            match (arguments.get(index), form.object.and_then(slot)) {
                (Some(_), Some(_)) => return Err(self.misuse(form, &format!("is given `{name}` twice")).into()),
                (Some(value), None) => (template.accept)(name, value)?,
                (None, Some(site)) if self.store[site].tag() <= Tag::TEXT => {
                    let value = self.value_of(self.store[site])?;
                    (template.accept)(name, &value).map_err(|error| self.at(site, error))?;
                }
                (None, None) if slot(self.store[template.site].as_def()).is_none() => {
                    let error = self.misuse(form, &format!("needs `{name}`"));
                    return Err(error.with_help(format!("it takes {}", names.join(" "))).into());
                }
                (None, _) => {}
            }
        }

        let mut beneath = self.lay_all(Beneath::Nothing, &[Layer::homeless(template.site)], at)?;
        if !arguments.is_empty() {
            let given = as_object(names.iter().map(String::as_str).zip(arguments));
            let raw = self.adopt(given, form.head_site, at)?.as_def();
            beneath = self.lay_object(beneath, raw, Layer::homeless(self.store[raw].site), DefFlags::NONE, at)?;
        }
        form.object
            .into_iter()
            .try_fold(beneath, |beneath, raw| self.lay_object(beneath, raw, layer, DefFlags::NONE, at))
    }
}

/// The object that has these values. `a/b` is the member or field `b` of `a`.
fn as_object<'a>(given: impl Iterator<Item = (&'a str, Value)>) -> Value {
    let mut members = Vec::<(String, Value)>::new();
    for (name, value) in given {
        let Some((outer, inner)) = name.split_once('/') else {
            members.push((name.to_owned(), value));
            continue;
        };
        match members.iter_mut().find(|(name, _)| name == outer) {
            Some((_, Value::Object(others))) => others.push((inner.to_owned(), value)),
            _ => members.push((outer.to_owned(), Value::Object(vec![(inner.to_owned(), value)]))),
        }
    }
    Value::Object(members)
}
