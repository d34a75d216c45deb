//! How requests and replies name what is in the tree, and in the files.

use jc_core::{Handle, Intent, Location, NodeId, Result, Route, Start, Step, Val};

use crate::World;
use crate::entry::Entry;
use crate::json::Json;
use crate::path::Sealed;

/// A request's `path`. A list of names can have any name in it, such as `&` or `ROOT`.
pub(super) enum Way {
    Text(String),
    Names(Vec<String>),
}

impl Sealed for &Way {
    fn with_route<T>(self, then: impl FnOnce(Route<'_>) -> Result<T>) -> Result<T> {
        match self {
            Way::Text(text) => Route::parsed(text, then),
            Way::Names(names) => {
                let steps: Vec<Step> = names.iter().map(|name| Step::named(name)).collect();
                then(Route { text: &joined(names), ..Route::here(&steps) })
            }
        }
    }
}

pub(super) fn joined(names: &[String]) -> String {
    names.iter().map(|name| Route::escape(name)).collect::<Vec<_>>().join("/")
}

/// The `object` and the `path` of a request. Without the first, the second begins at `ROOT`.
pub(super) fn target(world: &mut World, request: Entry<'_>) -> Result<(Handle, Way)> {
    let object = match request.get("object")? {
        None => world.root(),
        Some(id) => u64::from_str_radix(&id.text()?, 16)
            .map(Handle::from_bits)
            .map_err(|_| id.error("`object` has to be an id that a reply has given"))?,
    };
    let way = match request.get("path")? {
        None => Way::Names(Vec::new()),
        Some(path) if path.scalar().is_some() => Way::Text(path.text()?),
        Some(names) => Way::Names(names.items()?.into_iter().map(Entry::text).collect::<Result<_>>()?),
    };
    Ok((object, way))
}

/// The object or list that a request names.
pub(super) fn target_node(world: &mut World, request: Entry<'_>) -> Result<NodeId> {
    let (from, way) = target(world, request)?;
    world.look(from, &way, |world, val| world.tree.node(val))
}

/// What a request can give as its `object`. It is a handle, so it stays with its object while lists shift. It is a string,
/// since JavaScript has no 64-bit numbers.
pub(super) fn id_of(world: &mut World, node: NodeId) -> Json {
    Json::of(format!("{:x}", world.0.handle(node).to_bits()))
}

pub(super) fn game(world: &mut World) -> Option<NodeId> {
    world.0.tree.start(NodeId::ROOT, Start::Game, None, Intent::Look).ok()
}

/// A path from `ROOT`, begun at `GAME` or `DOCS` if it goes through one of them.
pub(super) fn shorten(world: &mut World, path: &str) -> String {
    let game = game(world).and_then(|game| world.0.tree.path(game));
    let under = |top: &str| path.strip_prefix(top).filter(|rest| rest.is_empty() || rest.starts_with('/'));
    let from_game = game.and_then(|game| under(&game)).map(|rest| format!("GAME{rest}"));
    from_game.or_else(|| under("ROOT/DOCS").map(|rest| format!("DOCS{rest}"))).unwrap_or_else(|| path.to_owned())
}

pub(super) fn short_path(world: &mut World, node: NodeId) -> String {
    match world.0.tree.path(node) {
        Some(path) => shorten(world, &path),
        None => format!("({})", world.0.tree.describe(node)),
    }
}

/// An argument or a result, in short. An object in the tree is its path.
pub(super) fn argument_text(world: &mut World, val: Val) -> String {
    match val.to_node().and_then(|node| world.0.tree.path(node)) {
        Some(path) => shorten(world, &path),
        None => world.0.tree.brief(val),
    }
}

pub(super) fn location_members(place: Option<(&str, u32, u32)>) -> [(&'static str, Json); 3] {
    [
        ("file", Json::of(place.map(|(file, ..)| file))),
        ("line", Json::of(place.map(|(_, line, _)| line))),
        ("column", Json::of(place.map(|(.., column)| column))),
    ]
}

/// A place, and its line as three texts: before what is meant, that, and after it.
pub(super) fn source_members(location: Option<&Location>) -> impl Iterator<Item = (&'static str, Json)> + use<> {
    let split = |Location { excerpt, span, .. }: &Location| {
        Json::of([excerpt[..span.start].trim_start(), &excerpt[span.clone()], &excerpt[span.end..]])
    };
    let place = location_members(location.map(|at| (&*at.file, at.line, at.column)));
    place.into_iter().chain([("code", location.map_or_else(Json::null, split))])
}
