//! Looking at the members of objects and the items of lists.

use jc_core::{Handle, Intent, Key, Kind, NodeId, Result, Step, Val};

use super::place::{self, Way, id_of, short_path, target};
use super::request::{error_members, window};
use crate::entry::Entry;
use crate::json::Json;
use crate::{JsonOptions, Reference, World};

/// The members of which the first that is a string names an object to people.
const LABELS: [Key; 4] = [Key::new("name"), Key::new("_ID"), Key::new("id"), Key::new("title")];

type Members = Vec<(&'static str, Json)>;

pub(super) fn get(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (from, way) = target(world, request)?;
    world.to_json(from, &way, JsonOptions::default()).map(Json::Raw)
}

pub(super) fn explain(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (from, way) = target(world, request)?;
    world.explain(from, &way).map(Json::of)
}

pub(super) fn member(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (from, way) = target(world, request)?;
    describe(world, from, &way).map(Json::object)
}

pub(super) fn list(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let ((from, way), window) = (target(world, request)?, window(request)?);
    let holder = world.handle(from, &way)?;
    let (len, names) = world.look(holder, "", |world, val| {
        let tree = &world.tree;
        if !matches!(tree.kind(val), Kind::Object | Kind::List | Kind::V2 | Kind::V3 | Kind::Native) {
            return Err(tree.wrong_kind("an object, a list, a vector or a native value", val));
        }
        let (len, positions) = tree.part_positions(val);
        let name = |pos| tree.part_name(val, pos).map_or_else(|| pos.to_string(), str::to_owned);
        Ok((len, positions.skip(window.start).take(window.len()).map(name).collect::<Vec<_>>()))
    })?;
    let row = |name: String| {
        let named = ("name", Json::of(&name));
        let described = describe(world, holder, &Way::Names(vec![name]));
        let rest = described.unwrap_or_else(|error| vec![("error", Json::object(error_members(&error)))]);
        Json::object([named].into_iter().chain(rest))
    };
    Ok(Json::object([("length", Json::of(len)), ("members", Json::list(names.into_iter().map(row)))]))
}

fn describe(world: &mut World, from: Handle, way: &Way) -> Result<Members> {
    let val = world.peek(from, way)?;
    let tree = &mut world.0.tree;
    let kind = tree.kind(val);
    let text = val.to_method().map(|method| format!("({})", tree.defs.method(method).parameters.join(", ")));
    let mut members =
        vec![("kind", Json::of(kind.name())), ("text", Json::of(text.unwrap_or_else(|| tree.brief(val))))];
    if matches!(kind, Kind::Object | Kind::List | Kind::V2 | Kind::V3 | Kind::Native) {
        members.push(("length", Json::of(tree.part_count(val))));
    }
    val.to_node().into_iter().for_each(|node| describe_object(world, node, &mut members));
    // An object that is asked about by itself is nobody's member.
    members.extend(world.provenance(from, way).ok().map(|provenance| ("origin", Json::of(provenance))));
    if let Ok(Some(Reference { target: Some(path), .. })) = world.reference(from, way) {
        members.push(("reference", Json::of(place::shorten(world, &path))));
    }
    Ok(members)
}

fn describe_object(world: &mut World, node: NodeId, members: &mut Members) {
    members.extend([("object", id_of(world, node)), ("path", Json::of(short_path(world, node)))]);
    members.extend(label(world, node).map(|label| ("label", Json::of(label))));
    let states = jc_events::active_states(&world.0, node);
    members.extend((!states.is_empty()).then(|| ("states", Json::of(states))));
}

pub(super) fn label(world: &mut World, node: NodeId) -> Option<String> {
    let tree = &mut world.0.tree;
    // In a folder those would be files, and asking would read them.
    let keys = LABELS.into_iter().filter(|key| !tree.is_folder(node) && tree.has_own(node, *key)).collect::<Vec<_>>();
    let mut values = keys.into_iter().filter_map(|key| tree.member(node, Step::member(key), Intent::Look).ok()?);
    let text: Val = values.find(|val| val.is_string())?;
    tree.text(text).map(|text| text.chars().take(40).collect())
}
