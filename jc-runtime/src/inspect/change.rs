//! Changing the game, by the same requests as a host.

use jc_core::{Handle, Intent, Key, Kind, Result, V2, V3, Value};

use super::history::forget_future;
use super::place::{Way, argument_text, target};
use super::{members, request};
use crate::World;
use crate::entry::Entry;
use crate::json::Json;
use crate::path::{follow, split_last};

/// The member `name` of a request, or else its `text`: the same as a person types it, for a tool that would spoil a number.
fn operand<T>(
    request: Entry<'_>,
    name: &str,
    wrap: fn(String) -> String,
    read: impl FnOnce(Option<Entry<'_>>) -> Result<T>,
) -> Result<T> {
    match (request.get(name)?, request.get("text")?) {
        (Some(_), Some(text)) => Err(text.error(format!("give `{name}` or `text`, not both"))),
        (_, Some(text)) => read(Some(Entry::top(&request::read("text", wrap(text.text()?).as_bytes())?).named("text"))),
        (entry, None) => read(entry),
    }
}

/// Of the forms, those are understood that `get` writes for values that can be stored.
fn value_of(world: &mut World, entry: Entry<'_>, has_forms: bool) -> Result<Value> {
    if let Some(scalar) = entry.scalar() {
        return match scalar {
            Value::String(text) if has_forms => text_form(world, text).map_err(|why| entry.error(why)),
            scalar => Ok(scalar),
        };
    }
    if entry.is_object() {
        let member = |member: Entry<'_>| Ok((member.name.to_owned(), value_of(world, member, has_forms)?));
        return entry.members()?.into_iter().map(member).collect::<Result<_>>().map(Value::Object);
    }
    match entry.items()?[..] {
        [head, raw] if has_forms && head.scalar() == Some("=raw".into()) => value_of(world, raw, false),
        ref items => items.iter().map(|item| value_of(world, *item, has_forms)).collect::<Result<_>>().map(Value::List),
    }
}

fn text_form(world: &mut World, text: String) -> Result<Value, String> {
    let Some(form) = text.strip_prefix('=').filter(|form| form.starts_with(char::is_alphabetic)) else {
        return Ok(Value::String(text));
    };
    let (name, rest) = form.split_once(' ').unwrap_or((form, ""));
    let lanes: Option<Vec<f32>> =
        rest.split_whitespace().map(|word| word.parse().ok().filter(|lane: &f32| lane.is_finite())).collect();
    match (name, lanes.as_deref()) {
        ("v2", Some(&[x, y])) => Ok(V2 { x, y }.into()),
        ("v3", Some(&[x, y, z])) => Ok(V3 { x, y, z }.into()),
        ("v2" | "v3", _) => Err(format!("`={name}` takes {} numbers", &name[1..])),
        ("p", _) => {
            let root = world.root();
            let handle = world.handle(root, rest.trim_start().strip_prefix("-r ").unwrap_or(rest).trim_start());
            handle.map(Value::Handle).map_err(|error| error.to_string())
        }
        _ => Err(format!("`={name}` cannot be used here: only `=v2`, `=v3`, `=p PATH` and `[\"=raw\", …]` can")),
    }
}

pub(super) fn set(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (from, way) = target(world, request)?;
    let read = |value: Option<Entry<'_>>| value_of(world, value.map_or_else(|| request.need("value"), Ok)?, true);
    let value = match (operand(request, "value", |text| text, read)?, world.kind(from, &way)) {
        // Many a tool cannot write 3.0.
        (Value::Int(int), Ok(Kind::Float)) if request.get("text")?.is_none() => Value::Float(int as f64),
        (value, _) => value,
    };
    world.set(from, &way, value)?;
    forget_future(world);
    members::member(world, request)
}

/// Whether anything subscribes to the event at `way`. With no method either, a call is a slip in typing.
fn is_heard(world: &mut World, from: Handle, way: &Way) -> Result<bool> {
    let (source, event) =
        follow(&mut world.0, from, way, |world, from, route| split_last(world, from, route, Intent::Look))?;
    Ok(jc_events::has_subscribers(&mut world.0, source, event.key)
        || jc_events::names_heard_by_host(&world.0).any(|name| Key::new(name) == event.key))
}

pub(super) fn call(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (from, way) = target(world, request)?;
    let arguments = operand(
        request,
        "arguments",
        |text| format!("[{text}]"),
        |list| {
            let items = list.map_or(Ok(Vec::new()), Entry::items)?;
            items.into_iter().map(|item| value_of(world, item, true)).collect::<Result<Vec<_>>>()
        },
    )?;
    if !is_heard(world, from, &way)? {
        world.kind(from, &way)?;
    }
    // A method that fails may have changed something first.
    forget_future(world);
    let result = world.call(from, &way, arguments)?;
    let val = match result {
        Value::Handle(handle) | Value::Strong(handle) => world.0.resolve(handle, Intent::Look)?,
        plain => world.0.import(plain)?,
    };
    let text = argument_text(world, val);
    world.0.tidy();
    Ok(Json::object([("text", Json::of(text))]))
}

pub(super) fn goto(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let ((from, way), state) = (target(world, request)?, request.need("state")?.text()?);
    let owner = world.handle(from, &way)?;
    world.force_goto(owner, &state)?;
    forget_future(world);
    Ok(Json::object([("states", Json::of(world.states(owner)?))]))
}
