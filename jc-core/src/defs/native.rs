//! The forms that make a value out of what is written in them: vectors, native types, the host's forms, and `raw`.

use std::sync::Arc;

use super::fold::{At, Beneath};
use super::form::FormUse;
use super::locate::Origin;
use super::{DefFlags, DefId, Defs, Halt, Layer, PlaceStep, Site, Spot};
use crate::value::with_article;
use crate::{Digest, Error, ErrorKind, Key, Kind, NativeValue, Result, Step, Tag, TypeInfo, Val, Value};

/// What a form was given, in whichever of the three spellings. Forms and copies inside it are already worked out.
///
/// ```
/// # use jc_runtime::{Form, World};
/// # let mut world = World::new();
/// world.register_form("echo", |form: &Form| Ok(format!("{} {:?} {:?}", form.words, form.args, form.members)))?;
/// let game = world.start_json(r#"{ "said": { "=": "echo 2 d6", "bonus": 1 } }"#)?;
/// assert_eq!(world.get_str(game, "said")?, r#"2 d6 [Int(2), String("d6")] [("bonus", Int(1))]"#);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Form {
    /// The text after the name, as it is written.
    pub words: String,
    /// The words and then the items. A word is a number, a bool or null if it reads as one, and else a string.
    pub args: Vec<Value>,
    /// The members, in the order written.
    pub members: Vec<(String, Value)>,
}

impl Form {
    /// What was given for a parameter: the member `name`, or else the argument at `index`.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.register_form("range", |form| Ok(form.get(1, "to").cloned()))?;
    /// let game = world.start_json(r#"{ "a": "=range 1 6", "b": { "=": "range", "to": 8 }, "c": "=range" }"#)?;
    /// assert_eq!(world.values::<Option<i64>>(game, "")?, [Some(6), Some(8), None]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn get(&self, index: usize, name: &str) -> Option<&Value> {
        self.members.iter().find(|(key, _)| key == name).map(|(_, value)| value).or(self.args.get(index))
    }
}

fn word_value(word: &str) -> Value {
    match word {
        "true" | "false" => Value::Bool(word == "true"),
        "null" => Value::Null,
        _ => match (word.parse(), word.parse::<f64>()) {
            (Ok(int), _) => Value::Int(int),
            (_, Ok(float)) if float.is_finite() => Value::Float(float),
            _ => Value::String(word.to_owned()),
        },
    }
}

impl Defs {
    pub(super) fn arguments(&mut self, form: &FormUse, layer: Layer, at: &mut At) -> Result<Vec<Value>, Halt> {
        let mut arguments: Vec<Value> = form.words().split_whitespace().map(word_value).collect();
        for site in form.items() {
            let item = self.item(site, layer);
            arguments.push(self.given(item, at)?);
        }
        Ok(arguments)
    }

    pub(super) fn form_input(&mut self, form: &FormUse, layer: Layer, at: &mut At) -> Result<Form, Halt> {
        let mut members = Vec::new();
        for (key, member) in form.object.map(|raw| self.fields_written(raw, layer)).transpose()?.unwrap_or_default() {
            let value = self.given(member, at)?;
            members.push((self.name(key).unwrap_or_default().to_owned(), value));
        }
        Ok(Form { words: form.words().to_owned(), args: self.arguments(form, layer, at)?, members })
    }

    fn fields_written(&mut self, raw: DefId, layer: Layer) -> Result<Vec<(Key, Layer)>> {
        let members = self.raw_members(raw);
        self.check_allow(raw);
        if self.has_includes(raw) {
            return Err(self.at(layer.site, Error::content("a native value cannot have includes")));
        }
        let field = |(key, site)| (key, Layer { site, home: self.place(layer.home, PlaceStep::Member(key)), ..layer });
        Ok(members.into_iter().map(field).collect())
    }

    fn given(&mut self, layer: Layer, at: &mut At) -> Result<Value, Halt> {
        let (val, chain) = self.preview(&[layer], at)?;
        at.chain = chain;
        if val.tag() == Tag::LAZY {
            self.survey(val.as_def())?;
            // An owned value is several times the size of a definition, and shares nothing.
            if self.store[val.as_def()].size as usize > self.limits.memory_bytes / 256 {
                return Err(self.at(layer.site, self.limits.memory_error()).into());
            }
        }
        self.value_of(val).map_err(|error| self.at(layer.site, error).into())
    }

    pub(super) fn value_of(&mut self, val: Val) -> Result<Value> {
        if let Some(value) = Value::from_inert(val) {
            return Ok(value);
        }
        match val.tag() {
            Tag::TEXT => Ok(Value::String(self.store.text(val).to_owned())),
            Tag::DEF_NATIVE => Ok(Value::Native(self.natives.get(val).to_owned())),
            Tag::LAZY => {
                let def = val.as_def();
                let mut values = Vec::with_capacity(self.store.len(def) as usize);
                for slot in 0..self.store.len(def) {
                    let member = self.member(def, slot)?;
                    values.push(self.one_level_in(|defs| defs.value_of(member))?);
                }
                Ok(match self.store[def].flags.has(DefFlags::LIST) {
                    true => Value::List(values),
                    false => {
                        Value::Object(self.store.names(self.store[def].shape).map(str::to_owned).zip(values).collect())
                    }
                })
            }
            _ => Err(Error::content(format!("a form cannot be given {}", with_article(self.type_name(val))))
                .with_help("it takes plain values, and copies (`-c`) of them")),
        }
    }

    /// Takes what a host's form made into the definitions.
    pub(super) fn adopt(&mut self, value: Value, form: Site, at: &At) -> Result<Val> {
        if !matches!(value, Value::List(_) | Value::Object(_)) {
            return self.add_value(value, 0);
        }
        self.begin_region(Digest::of(self.site_id(form)).and(self.places[at.place].id).finish(), Origin::Form(form));
        let val = self.add_value(value, at.depth)?;
        self.store.add_root(val);
        self.charge(0).map(|()| val)
    }

    pub(super) fn add_value(&mut self, value: Value, depth: u32) -> Result<Val> {
        match value {
            Value::Null => Ok(Val::OPEN_NULL),
            Value::String(text) => Ok(self.store.add_text(&text)),
            Value::Native(native) => Ok(self.add_native(native)),
            Value::Pending(pending) => self.add_value(self.finish(*pending)?, depth),
            Value::List(_) | Value::Object(_) if depth >= self.limits.nesting => Err(self.limits.nesting_error()),
            Value::List(items) => {
                let row = items.into_iter().map(|item| self.add_value(item, depth + 1)).collect::<Result<Vec<_>>>()?;
                let list = self.store.add_raw(row.len() as u32, &row, DefFlags::LIST);
                Ok(self.survey_made(list))
            }
            Value::Object(members) => {
                let member = |(name, value)| Ok((name, self.add_value(value, depth + 1)?));
                let members = members.into_iter().map(member).collect::<Result<Vec<(String, Val)>>>()?;
                self.store.add_object(&members, DefFlags::NONE).map(|object| self.survey_made(object))
            }
            plain => plain.to_inert().ok_or_else(|| Error::new(ErrorKind::Invalid, "a form cannot make a handle")),
        }
    }

    fn add_native(&mut self, native: NativeValue) -> Val {
        self.other_bytes += 64;
        let (pool, index) = self.natives.insert(native);
        Val::new(Tag::DEF_NATIVE, pool, index.into())
    }

    pub(super) fn make_vector(&mut self, tag: Tag, form: &FormUse, layer: Layer, at: &mut At) -> Result<Val, Halt> {
        let names = &["x", "y", "z"][..if tag == Tag::V2 { 2 } else { 3 }];
        let input = self.form_input(form, layer, at)?;
        let lane =
            |(index, name): (usize, &&str)| input.get(index, name)?.to_inert()?.to_number().map(|number| number as f32);
        let lanes: Option<Vec<f32>> = names.iter().enumerate().map(lane).collect();
        match lanes.filter(|_| input.args.len() + input.members.len() == names.len()) {
            Some(lanes) if lanes.iter().all(|lane| lane.is_finite()) => {
                Ok(Val::vector(tag, [lanes[0], lanes[1], lanes.get(2).copied().unwrap_or(0.0)]))
            }
            _ => Err(self
                .misuse(form, &format!("takes {} numbers that fit 32-bit floats: {}", names.len(), names.join(" ")))
                .into()),
        }
    }

    pub(super) fn make_native(
        &mut self,
        info: &Arc<TypeInfo>,
        form: &FormUse,
        layer: Layer,
        at: &mut At,
    ) -> Result<Val, Halt> {
        let input = self.form_input(form, layer, at)?;
        let mut native = info.default_value().ok_or_else(|| self.misuse(form, "is a type that has no form"))?;
        let (fields, given) = (info.fields(), input.args.len());
        if given != 0 && (given > fields.len() || given + input.members.len() < fields.len()) {
            let names: Vec<&str> = fields.iter().map(|field| &*field.name).collect();
            return Err(self.misuse(form, &format!("takes {} values: {}", names.len(), names.join(" "))).into());
        }
        let words: Vec<&str> = form.words().split_whitespace().collect();
        for (index, value) in input.args.into_iter().enumerate() {
            // A word is text to a field of text, even if it reads as a number.
            let text = words.get(index).filter(|_| fields[index].kind == Kind::String);
            native.set_field(index, text.map_or(value, |word| Value::String((*word).to_owned())))?;
        }
        for (name, value) in input.members {
            match info.field_index(Key::new(&name)).ok_or_else(|| info.no_field(&name))? {
                index if index < given => return Err(self.misuse(form, &format!("is given `{name}` twice")).into()),
                index => native.set_field(index, value)?,
            }
        }
        Ok(self.add_native(native))
    }

    /// The vector or native value `val` with the members of the raw object laid over its fields.
    pub(super) fn lay_fields(&mut self, mut val: Val, raw: DefId, layer: Layer, at: &mut At) -> Result<Val, Halt> {
        for (key, field) in self.fields_written(raw, layer)? {
            let step = Step::member(key);
            let old = self.field(val, step).map_err(|error| self.at(Spot::key(field.site), error))?;
            let mut inner = At { place: self.place(at.place, PlaceStep::Member(key)), ..*at };
            let changed = match self.lay_all(Beneath::Value(old), &[field], &mut inner)? {
                Beneath::Value(new) => self.with_field(val, step, new),
                _ => Err(Error::new(ErrorKind::WrongKind, "a field holds a plain value")),
            };
            at.chain = inner.chain;
            val = changed.map_err(|error| self.at(field.site, error))?;
        }
        Ok(val)
    }

    pub(super) fn field(&mut self, val: Val, step: Step) -> Result<Val> {
        if val.tag() == Tag::DEF_NATIVE {
            let native = self.natives.get(val);
            let index = native.info.field_index(step.key).ok_or_else(|| native.info.no_field(&self.step_name(step)))?;
            return self.add_value(native.field(index), 0);
        }
        let lane = step.lane().and_then(|lane| val.lane(lane));
        lane.map(|lane| Val::float(lane.into())).ok_or_else(|| no_field(&self.step_name(step), self.type_name(val)))
    }

    fn with_field(&mut self, val: Val, step: Step, new: Val) -> Result<Val> {
        if val.tag() != Tag::DEF_NATIVE {
            let changed =
                step.lane().zip(new.to_number()).and_then(|(lane, number)| val.with_lane(lane, number as f32));
            return changed.ok_or_else(|| not_a_lane(self.type_name(new)));
        }
        let mut native = self.natives.get(val).to_owned();
        let index = native.borrow().info.field_index(step.key).unwrap_or_default();
        native.set_field(index, self.value_of(new)?)?;
        Ok(self.add_native(native))
    }

    /// The item of a `raw` form.
    pub(super) fn as_written(&mut self, form: &FormUse) -> Result<Val> {
        self.only_items(form)?;
        let [item] = form.items().collect::<Vec<_>>()[..] else { return Err(self.misuse(form, "takes one item")) };
        if let Some(known) = self.by_site.get(&form.head_site) {
            return Ok(*known);
        }
        self.begin_region(self.site_id(item), Origin::Form(item));
        let val = self.without_forms(self.store[item]);
        self.store.add_root(val);
        self.by_site.insert(form.head_site, val);
        Ok(val)
    }

    fn without_forms(&mut self, val: Val) -> Val {
        match val.tag() {
            Tag::FORM => val.retagged(Tag::TEXT),
            Tag::LAZY => {
                let raw = self.store[val.as_def()];
                let row: Vec<Val> =
                    self.store.row(val.as_def()).to_vec().into_iter().map(|val| self.without_forms(val)).collect();
                self.store.add_raw(raw.shape, &row, raw.flags.only(DefFlags::LIST))
            }
            _ => val,
        }
    }
}

/// The error for a step into a value that is no object, list or registered type.
pub(crate) fn no_field(name: &str, type_name: &str) -> Error {
    let error = Error::new(ErrorKind::NotFound, format!("`{name}` is not a member of {}", with_article(type_name)));
    match type_name {
        "v2" => error.with_help("it has `x` and `y`"),
        "v3" => error.with_help("it has `x`, `y` and `z`"),
        _ => error,
    }
}

pub(crate) fn not_a_lane(type_name: &str) -> Error {
    Error::new(ErrorKind::WrongKind, format!("a vector's component is a number, not {}", with_article(type_name)))
}
