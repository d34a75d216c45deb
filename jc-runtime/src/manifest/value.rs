//! Values in a manifest: fields' defaults and templates' members.
//!
//! What JSON lacks is an object whose `=` says what it is. So is an object that has such a key itself.

use jc_core::{Result, V2, V3, Value};

use super::stand_in;
use crate::entry::Entry;
use crate::json::Json;

fn tagged<'a>(tag: &str, members: impl IntoIterator<Item = (&'a str, Json)>) -> Json {
    Json::object([("=", Json::of(tag))].into_iter().chain(members))
}

/// With no more digits than it has.
pub(super) fn write_f32(float: f32) -> Json {
    if float.is_finite() { Json::of(float) } else { write(&float.into()) }
}

pub(super) fn write(value: &Value) -> Json {
    match value {
        Value::Bool(value) => Json::of(value),
        Value::Int(int) => Json::of(int),
        Value::Float(float) if float.is_finite() => Json::of(float),
        Value::Float(float) => tagged("float", [("text", Json::of(float.to_string()))]),
        Value::String(text) => Json::of(text),
        Value::V2(V2 { x, y }) => tagged("v2", [("x", write_f32(*x)), ("y", write_f32(*y))]),
        Value::V3(V3 { x, y, z }) => tagged("v3", [("x", write_f32(*x)), ("y", write_f32(*y)), ("z", write_f32(*z))]),
        Value::Native(native) => {
            let fields = Json::object(jc_core::fields_of(native).map(|(field, value)| (&*field.name, write(&value))));
            tagged("native", [("type", Json::of(native.type_name())), ("fields", fields)])
        }
        Value::List(items) => Json::list(items.iter().map(write)),
        Value::Object(members) => {
            let object = Json::object(members.iter().map(|(name, member)| (name, write(member))));
            if members.iter().any(|(name, _)| name == "=") { tagged("object", [("members", object)]) } else { object }
        }
        _ => Json::null(),
    }
}

pub(super) fn read(entry: Entry<'_>, types: &stand_in::Types) -> Result<Value> {
    if let Some(scalar) = entry.scalar() {
        return Ok(scalar);
    }
    if !entry.is_object() {
        return entry.items()?.into_iter().map(|item| read(item, types)).collect::<Result<_>>().map(Value::List);
    }
    let members = |entries: Vec<Entry<'_>>| {
        entries.into_iter().map(|member| Ok((member.name.to_owned(), read(member, types)?))).collect::<Result<Vec<_>>>()
    };
    let lane = |name: &str| match read(entry.need(name)?, types)? {
        Value::Float(float) => Ok(float as f32),
        _ => entry.need(name)?.to("a number"),
    };
    let Some(tag) = entry.get("=")? else { return members(entry.members()?).map(Value::Object) };
    match &*tag.text()? {
        "float" => {
            let text = entry.need("text")?;
            text.text()?.parse().map(Value::Float).map_err(|_| text.error("`text` has to be `inf`, `-inf` or `NaN`"))
        }
        "v2" => Ok(V2 { x: lane("x")?, y: lane("y")? }.into()),
        "v3" => Ok(V3 { x: lane("x")?, y: lane("y")?, z: lane("z")? }.into()),
        "object" => members(entry.section("members")?).map(Value::Object),
        "native" => {
            let name = entry.need("type")?;
            let stand_in = types.get(&name.text()?).ok_or_else(|| name.error("the manifest has no such type"))?;
            stand_in.with_fields(members(entry.section("fields")?)?).map(Value::Native).map_err(|e| name.blame(e))
        }
        other => Err(tag.error(format!("`{other}` is not a kind of value"))),
    }
}
