//! Looking at the members of objects and the items of lists.

use jc_core::{Error, ErrorKind, Handle, Intent, Key, Kind, NodeId, Result, Step, Tree, Val};

use super::place::{self, Way, id_of, short_path, target};
use super::request::{error_members, window};
use crate::entry::Entry;
use crate::json::Json;
use crate::{JsonOptions, Reference, World};

/// The members of which the first that is a string names an object to people.
const LABELS: [Key; 4] = [Key::new("name"), Key::new("_ID"), Key::new("id"), Key::new("title")];

/// Writing a lazy copy out makes definitions for all its parts, and those count against the game's memory for good.
const MOST_VALUES: usize = 100_000;

type Members = Vec<(&'static str, Json)>;

pub(super) fn get(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (from, way) = target(world, request)?;
    if world.look(from, &way, |world, val| {
        Ok(val.to_node().is_some_and(|node| world.tree.has_more_than(node, MOST_VALUES)))
    })? {
        let error = Error::new(ErrorKind::Limit, format!("it passes the limit of {MOST_VALUES} values in one reply"));
        return Err(error.with_help("`list` gives a part at a time"));
    }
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
    let (node, len, names) = world.look(holder, "", |world, val| {
        let tree = &mut world.tree;
        if !has_parts(tree.kind(val)) {
            return Err(tree.wrong_kind("an object, a list, a vector or a native value", val));
        }
        let (referred, (len, positions)) = (referred_names(tree, val), tree.part_positions(val));
        let name = |pos| tree.part_name(val, pos).map_or_else(|| pos.to_string(), str::to_owned);
        let rest = referred.iter().skip(window.start.saturating_sub(len)).cloned();
        let names: Vec<_> = positions.skip(window.start).map(name).chain(rest).take(window.len()).collect();
        Ok((val.to_node(), len + referred.len(), names))
    })?;
    let row = |name: String| {
        let named = ("name", Json::of(&name));
        let described = match node.is_some_and(|node| world.0.tree.is_unread(node, &name)) {
            true => Ok(vec![("kind", Json::of("unread"))]),
            false => describe(world, holder, &Way::Names(vec![name])),
        };
        let rest = described.unwrap_or_else(|error| vec![("error", Json::object(error_members(&error)))]);
        Json::object([named].into_iter().chain(rest))
    };
    Ok(Json::object([("length", Json::of(len)), ("members", Json::list(names.into_iter().map(row)))]))
}

fn has_parts(kind: Kind) -> bool {
    matches!(kind, Kind::Object | Kind::List | Kind::V2 | Kind::V3 | Kind::Native)
}

fn referred_names(tree: &mut Tree, val: Val) -> Vec<String> {
    val.to_node().map(|node| tree.referred_names(node)).unwrap_or_default()
}

fn describe(world: &mut World, from: Handle, way: &Way) -> Result<Members> {
    let val = world.peek(from, way)?;
    let tree = &mut world.0.tree;
    let kind = tree.kind(val);
    let text = val.to_method().map(|method| format!("({})", tree.defs.method(method).parameters.join(", ")));
    let mut members =
        vec![("kind", Json::of(kind.name())), ("text", Json::of(text.unwrap_or_else(|| tree.brief(val))))];
    if has_parts(kind) {
        members.push(("length", Json::of(tree.part_count(val) + referred_names(tree, val).len())));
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
