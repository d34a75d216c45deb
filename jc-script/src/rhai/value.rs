//! Between Rhai's values and the tree's.
//!
//! Strings and native values are copied out, and objects are not freed before the entry ends. So Rhai never holds
//! anything that a sweep could free.

use std::sync::{Arc, Mutex, PoisonError};

use jc_core::{Error, ErrorKind, NativeValue, NodeId, Result, Step, Tag, Val, Value, World};
use rhai::{Array, Dynamic, FnPtr, ImmutableString, Map};

use super::weight::{COPIED_PER_STEP, NATIVE, steps_for_text, within_limit};

/// A value of the world's for which Rhai has no type: an object, a list, a vector, a method or a native value.
#[derive(Clone)]
pub(super) struct Held {
    content: Content,
    /// What an assignment has just done through this value. See `members`.
    pub change: Option<Change>,
}

#[derive(Clone)]
enum Content {
    Direct(Val),
    /// It never changes. The lock is there because a native type need not be `Sync`.
    Native(Arc<Mutex<NativeValue>>, usize),
}

#[derive(Clone)]
pub(super) enum Change {
    /// The tree has it already.
    Made,
    /// The field at these steps was set in a copy, and the member that the copy came from has yet to follow.
    Field(Vec<Step>),
}

impl Held {
    pub fn bytes(&self) -> usize {
        if let Content::Native(_, bytes) = self.content { bytes } else { 0 }
    }
}

pub(super) fn node_of(value: &Dynamic) -> Option<NodeId> {
    if let Content::Direct(val) = value.read_lock::<Held>()?.content { val.to_node() } else { None }
}

pub(super) fn to_rhai(world: &mut World, val: Val) -> Result<Dynamic> {
    if let Some(text) = world.tree.text(val) {
        let (steps, text) = (steps_for_text(text.len())?, ImmutableString::from(text));
        return world.spend(steps).map(|()| text.into());
    }
    let content = match val.tag() {
        Tag::NULL => return Ok(Dynamic::UNIT),
        Tag::BOOL => return Ok(val.is_true().into()),
        Tag::INT => return Ok(val.as_int().into()),
        Tag::FLOAT => return Ok(val.as_float().into()),
        Tag::NATIVE | Tag::DEF_NATIVE => {
            let bytes = world.tree.native_at(val).map_or(0, |(info, _)| info.layout().size()).max(NATIVE);
            let Value::Native(native) = world.export(val) else { unreachable!("its tag says that it is native") };
            Content::Native(Arc::new(Mutex::new(native)), bytes)
        }
        _ => Content::Direct(val),
    };
    Ok(Dynamic::from(Held { content, change: None }))
}

/// An array or a map becomes a new list or object with no parent. It has been weighed, which bounds the recursion.
pub(super) fn from_rhai(world: &mut World, value: &Dynamic) -> Result<Val> {
    if let Some(held) = value.read_lock::<Held>() {
        return match &held.content {
            Content::Direct(val) => Ok(*val),
            Content::Native(native, _) => {
                world.tree.native(native.lock().unwrap_or_else(PoisonError::into_inner).clone())
            }
        };
    }
    let scalar = value.as_int().map(Val::int).or_else(|_| value.as_float().map(Val::float));
    match scalar.or_else(|_| value.as_bool().map(Val::bool)).or_else(|_| value.as_unit().map(|()| Val::NULL)) {
        Ok(val) => Ok(val),
        Err(_) => make(world, value),
    }
}

fn make(world: &mut World, value: &Dynamic) -> Result<Val> {
    if let Some(text) = value.read_lock::<ImmutableString>() {
        world.tree.string(&text)
    } else if let Ok(letter) = value.as_char() {
        world.tree.string(letter.encode_utf8(&mut [0; 4]))
    } else if let Some(items) = value.read_lock::<Array>() {
        let list = world.tree.new_list()?;
        world.tree.orphan(list);
        for item in items.iter() {
            let item = from_rhai(world, item)?;
            world.add(list, item)?;
        }
        world.spend(items.len()).map(|()| list.into())
    } else if let Some(members) = value.read_lock::<Map>() {
        let object = world.tree.new_object(false)?;
        world.tree.orphan(object);
        for (name, member) in members.iter() {
            let (name, member) = (world.tree.string(name)?, from_rhai(world, member)?);
            let name = world.tree.name(object.into(), name)?;
            world.put(object, name, member)?;
        }
        world.spend(members.len()).map(|()| object.into())
    } else {
        Err(Error::new(ErrorKind::WrongKind, format!("a {} cannot leave its Rhai method", own_type(value))))
    }
}

/// The name of a type that is Rhai's own.
fn own_type(value: &Dynamic) -> &'static str {
    match value.type_name() {
        _ if value.is::<FnPtr>() => "closure",
        name @ ("array" | "map" | "char") => name,
        name if name.contains("ange") => "range",
        _ => "sequence",
    }
}

pub(super) fn type_name(world: &mut World, value: &Dynamic) -> String {
    let val = (!value.is_array() && !value.is_map() && !value.is_char()).then(|| from_rhai(world, value).ok());
    val.flatten().map_or(own_type(value), |val| world.tree.type_name(val)).to_owned()
}

/// A value that was thrown, as a message.
pub(super) fn plain_text(value: &Dynamic) -> String {
    match value.is_string() || value.is_char() || value.is_int() || value.is_float() || value.is_bool() {
        true => value.to_string(),
        false => "the method threw a value that is no text".to_owned(),
    }
}

/// `value` as `concat` shows it. An array or a map is shown with what it holds.
pub(super) fn text(world: &mut World, value: &Dynamic) -> Result<Dynamic> {
    let mut text = String::new();
    show(world, value, &mut text)?;
    world.spend(text.len() / COPIED_PER_STEP).map(|()| text.into())
}

fn show(world: &mut World, value: &Dynamic, out: &mut String) -> Result<()> {
    if let Some(items) = value.read_lock::<Array>() {
        out.push('[');
        for (index, item) in items.iter().enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            show(world, item, out)?;
        }
        out.push(']');
    } else if let Some(members) = value.read_lock::<Map>() {
        out.push_str("#{");
        for (index, (name, member)) in members.iter().enumerate() {
            out.extend([if index > 0 { ", " } else { "" }, name, ": "]);
            show(world, member, out)?;
        }
        out.push('}');
    } else {
        match from_rhai(world, value) {
            Ok(val) => world.tree.show(val, out),
            Err(error) if error.kind() == ErrorKind::WrongKind => out.extend(["(a ", own_type(value), ")"]),
            Err(error) => return Err(error),
        }
    }
    within_limit(out.len()).and_then(|_| world.spend(8))
}
