//! Templates: native state groups, actions and tasks
//!
//! A template is an object as a file would write it, but with native methods. Registered, it is a form, which files use
//! and override like any other data: `"move": "=walker"`. Keep what changes in members, so that it is in snapshots.
//!
//! ```c
//!     static const jc_entry WALKER[] = {
//!         {.path = "ground/jump", .method = jump},
//!         {.path = "air/enter", .method = take_off},
//!         {.path = "air/fall", .method = fall, .on = "CLOCK/tick"},
//!     };
//!     jc_template walker = {.size = sizeof walker, .form = "states ground", .entries = WALKER, .entry_count = 3};
//!     jc_register_template(world, "walker", &walker, NULL, NULL);
//! ```

use std::ffi::{c_char, c_void};
use std::sync::{Arc, OnceLock};

use jc_runtime::{Error, ErrorKind, Handle, Result, Template, Ticket, Value, World};

use crate::callback::{Callback, User, jc_callback, jc_destructor};
use crate::gate::{enter, jc_world};
use crate::pointer::{array, output, sized, text};
use crate::status::{invalid, jc_status};
use crate::value::{JC_NULL, jc_handle, jc_value};

/// One member of a template. Set `path`, and at most one of `method`, `form` and `value`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_entry {
    /// Names joined by `/`, such as `air/enter`. The objects on the way need no entries of their own.
    pub path: *const c_char,
    /// A method, as an `=fn` would be: its result is its one `jc_reply_value`, or null. In a state, its `object` is the
    /// owner. A file can also name it alone, as in `"=native walker/air/enter"`.
    pub method: jc_callback,
    /// With `method`: the path of an event that it subscribes to, as an `=on` would.
    pub on: *const c_char,
    /// With `method`: what it is given in place of the template's `user`. It has no destructor of its own.
    pub user: *mut c_void,
    /// Makes the object at `path` a state group or a task, as the template's own `form` does.
    pub form: *const c_char,
    /// Any value but a handle, such as for `_NEEDS` or `priority`. A state with no members is an empty `JC_OBJECT`.
    pub value: jc_value,
}

/// An object that native code defines.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_template {
    /// `sizeof(jc_template)`.
    pub size: usize,
    /// `states INITIAL` for a state group, `component FAMILY` for a component, or `task` for a task, whose method `slice`
    /// does a little of the work and replies true once all is done. Null is a plain object, which `begin`, `update` or `end` makes an action.
    pub form: *const c_char,
    /// Its members, which are in the order in which they are first named.
    pub entries: *const jc_entry,
    pub entry_count: usize,
    /// The members that the form's words and items set, in order. A file has to give those that have no entry.
    pub parameters: *const *const c_char,
    pub parameter_count: usize,
}

/// The template's `user`, once it is registered. A registration that fails half-way can leave methods in the world, and
/// those must neither keep the destructor from running nor reach what it has freed.
type Registered = Arc<OnceLock<User>>;

/// An object of the template, while its entries may still come in any order.
#[derive(Default)]
struct Draft<'a> {
    form: Option<Template>,
    members: Vec<(&'a str, Part<'a>)>,
}

enum Part<'a> {
    Value(Value),
    Method(Callback, Option<&'a str>),
    Object(Draft<'a>),
}

unsafe fn optional<'a>(data: *const c_char, what: &str) -> Result<Option<&'a str>> {
    (!data.is_null()).then(|| text(data, what)).transpose()
}

fn empty(form: &str) -> Result<Template> {
    match form.split_whitespace().collect::<Vec<_>>()[..] {
        ["states", initial] => Ok(Template::states(initial)),
        ["component", family] => Ok(Template::component(family)),
        ["task"] => Ok(Template::task()),
        _ => Err(invalid(format!("`form` is `{form}`, and not `states INITIAL`, `component FAMILY` or `task`"))),
    }
}

impl jc_entry {
    unsafe fn part<'a>(self, gate: &jc_world, user: &User) -> Result<Part<'a>> {
        if self.method.is_none() && !(self.on.is_null() && self.user.is_null()) {
            return Err(invalid("`on` and `user` need a `method`"));
        }
        match (self.method, optional(self.form, "form")?, self.value.kind) {
            (None, None, _) => gate.importer.value(self.value).map(Part::Value),
            (None, Some(form), JC_NULL) => Ok(Part::Object(Draft { form: Some(empty(form)?), members: Vec::new() })),
            (Some(_), None, JC_NULL) => {
                let user = User::new(if self.user.is_null() { user.get() } else { self.user }, None);
                Ok(Part::Method(Callback::new(gate, self.method, user)?, optional(self.on, "on")?))
            }
            _ => Err(invalid("it can have only one of `method`, `form` and `value`")),
        }
    }
}

impl<'a> Draft<'a> {
    fn add(&mut self, path: &'a str, part: Part<'a>) -> Result<()> {
        let (name, rest) = path.split_once('/').map_or((path, None), |(name, rest)| (name, Some(rest)));
        if name.is_empty() {
            return Err(invalid("a name in its path is empty"));
        }
        match (self.members.iter_mut().find(|(known, _)| *known == name), rest, part) {
            (None, None, part) => self.members.push((name, part)),
            (None, Some(rest), part) => {
                let mut inner = Self::default();
                inner.add(rest, part)?;
                self.members.push((name, Part::Object(inner)));
            }
            (Some((_, Part::Object(inner))), Some(rest), part) => inner.add(rest, part)?,
            (Some((_, Part::Object(inner))), None, Part::Object(given)) if inner.form.is_none() => {
                inner.form = given.form;
            }
            _ => return Err(invalid(format!("an earlier entry has given `{name}` already"))),
        }
        Ok(())
    }

    unsafe fn finish(self, registered: &Registered) -> Template {
        self.members.into_iter().fold(self.form.unwrap_or_else(Template::object), |template, (name, part)| match part {
            Part::Value(value) => template.value(name, value),
            Part::Object(inner) => template.child(name, inner.finish(registered)),
            Part::Method(callback, on) => {
                let registered = registered.clone();
                let body = move |world: &mut World, object: Handle, args: Vec<Value>| {
                    registered.get().ok_or_else(|| invalid("this method's template could not be registered"))?;
                    callback.call(world, object, args, Ticket::default())?.only_value()
                };
                match on {
                    Some(on) => template.listener(name, on, move |world, this, args| body(world, this, args).map(drop)),
                    None => template.method(name, body),
                }
            }
        })
    }
}

impl jc_template {
    unsafe fn convert(self, gate: &jc_world, user: &User, registered: &Registered) -> Result<Template> {
        let mut draft = Draft { form: optional(self.form, "form")?.map(empty).transpose()?, members: Vec::new() };
        for entry in array(self.entries, self.entry_count, "entries")? {
            let path = text(entry.path, "path")?;
            // A draft is filled, finished and dropped by recursion.
            if path.matches('/').count() >= gate.importer.nesting as usize {
                let message = format!("an entry's path passes the limit of {} levels", gate.importer.nesting);
                return Err(Error::new(ErrorKind::Limit, message));
            }
            let in_entry = |error: Error| Error::new(error.kind(), format!("the entry `{path}`: {}", error.message()));
            entry.part(gate, user).and_then(|part| draft.add(path, part)).map_err(in_entry)?;
        }
        array(self.parameters, self.parameter_count, "parameters")?
            .try_fold(draft.finish(registered), |template, name| Ok(template.parameter(text(name, "parameter")?)))
    }
}

/// Registers `definition` as the form `name`: `"=NAME WORDS"`, `["=NAME", ITEMS]`, or `{"=": "NAME", ...}` with members
/// that are laid over it. `user` is for all its methods; without any, its destructor runs at once. `JC_ERROR_INVALID`
/// if an entry is malformed, if two give one member, or if a file that uses the name has been read already. A fault
/// that a file could have too, such as an initial state that is not there, is reported where the template is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_register_template(
    world: *mut jc_world,
    name: *const c_char,
    definition: *const jc_template,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| {
        let (name, registered) = (text(name, "name")?, Registered::default());
        world.register_template(name, sized(definition, "definition")?.convert(gate, &user, &registered)?)?;
        registered.get_or_init(|| user);
        Ok(())
    })
}

/// Makes what the template `name` defines, which is the host's and is not started. Built-in ones include `delay`,
/// `tween` and `preload`. Give it its parameters with `jc_put`. `JC_ERROR_NOT_FOUND` if there is no such template.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_create_from(world: *mut jc_world, name: *const c_char, out: *mut jc_handle) -> jc_status {
    enter(world, |world, _| output(out, || world.create_from(text(name, "name")?).map(jc_handle::from)))
}
