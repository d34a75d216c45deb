//! A save as JSON, for people and their tools.

use jc_core::Result;
use jc_core::image::{Image, Object, Role, flag};
use serde_json::{Map, Value, json};

use super::{FORMAT, cannot, unpack};

const FLAGS: [(u16, &str); 6] = [
    (flag::STARTED, "started"),
    (flag::DISABLED, "disabled"),
    (flag::PREFAB, "prefab"),
    (flag::REMOVED, "removed"),
    (flag::RESHAPED, "reshaped"),
    (flag::HOST_OWNED, "host_owned"),
];

/// All that is in a save, as JSON. It needs none of the game's files.
///
/// Each object has its path and its `number`, by which the rest name it. The layout follows the format's version.
pub fn save_to_json(save: &[u8]) -> Result<String> {
    let (header, game, _) = unpack(save).map_err(|error| cannot("read", None, error))?;
    let (tree, version) = (&game.tree, FORMAT.prefix(save)?.version);
    let owners = tree.owners();
    let objects: Vec<Value> =
        (0..).zip(&tree.objects).map(|(number, own)| object(tree, &owners, number, own)).collect();
    let excerpts = tree.excerpts.iter().map(|excerpt| json!({ "file": excerpt.file.join("/"), "json": excerpt.json }));
    let shown = json!({
        "format": version,
        "header": { "title": header.title, "data_bytes": header.data.len(), "content": header.content, "time": header.time },
        "random": format!("{:016x}", tree.random),
        "last_id": tree.last_id,
        "objects": objects,
        "code": { "methods": tree.methods, "excerpts": excerpts.collect::<Vec<_>>(), "packs": tree.packs },
        "first_uses": tree.first_uses,
        "states": game.events.machines,
        "events": game.events.channels,
        "scheduler": game.scheduler,
    });
    Ok(format!("{shown:#}"))
}

fn object(tree: &Image, owners: &[Option<(u32, u32)>], number: u32, object: &Object) -> Value {
    use jc_core::image::Value as Saved;
    let mut shown = Map::new();
    let mut add = |name: &str, value: Value| {
        if !value.is_null() && value != json!([]) && value != json!({}) {
            shown.insert(name.to_owned(), value);
        }
    };
    let path = |object| tree.object_path(owners, object);
    let value = |value: &Saved| match value {
        Saved::Null => Value::Null,
        Saved::Bool(value) => json!(value),
        Saved::Int(value) => json!(value),
        Saved::Float(value) | Saved::Gauge(value) if value.is_finite() => json!(value),
        Saved::Float(value) => json!({ "Float": value.to_string() }),
        Saved::Text(text) | Saved::String(text) => json!(text),
        Saved::Weak(target) => json!({ "Weak": path(*target) }),
        Saved::Strong(target) => json!({ "Strong": path(*target) }),
        other => json!(other),
    };
    add("number", json!(number));
    add("path", json!(path(number)));
    add("from", json!((number > 0 && !matches!(object.role, Role::Part(_))).then(|| tree.place_path(object.place))));
    add("flags", FLAGS.iter().filter(|(flag, _)| object.flags & flag != 0).map(|(_, name)| *name).collect());
    add("id", json!(object.id));
    add("deleted", object.deleted.iter().map(|place| tree.place_path(*place)).collect());
    add("hidden", json!(object.hidden));
    match tree.places.get(object.place as usize).map(|place| &place.family) {
        Some(jc_core::image::Family::List) if object.flags & flag::RESHAPED != 0 => {
            add("items", object.members.iter().map(|member| value(&member.value)).collect());
        }
        _ => add(
            "members",
            object.members.iter().map(|member| (tree.member_name(member, 0), value(&member.value))).collect(),
        ),
    }
    shown.into()
}
