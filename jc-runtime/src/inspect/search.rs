//! Finding things: by their names and values, and in the tree as a tool shows it.

use jc_core::{Error, ErrorKind, Intent, NodeId, Result, Tree, Val};

use super::place::{self, id_of, target};
use crate::World;
use crate::entry::Entry;
use crate::json::Json;
use crate::path::follow;

/// What one request looks at, and finds, at most. The game waits meanwhile, so that is kept to a few milliseconds.
const MEMBERS: usize = 50_000;
const FOUND: usize = 50;

/// `text` is looked for in names and values, or only in the values of members with just that `name`.
struct Wanted {
    name: Option<String>,
    text: String,
    number: Option<f64>,
}

impl Wanted {
    fn new(name: Option<&str>, text: &str) -> Self {
        let text = text.trim().to_lowercase();
        Self { name: name.map(|name| name.trim().to_lowercase()), number: text.parse().ok(), text }
    }

    fn is_in(&self, text: &str) -> bool {
        let wanted = self.text.as_bytes();
        match text.is_ascii() {
            true => {
                wanted.is_empty() || text.as_bytes().windows(wanted.len()).any(|it| it.eq_ignore_ascii_case(wanted))
            }
            false => text.to_lowercase().contains(&self.text),
        }
    }

    fn matches(&self, tree: &Tree, name: Option<&str>, val: Option<Val>) -> bool {
        let value = |val: Val| match (tree.text(val), val.to_number(), jc_core::Value::from_inert(val)) {
            (Some(text), ..) => self.is_in(text),
            (_, Some(number), _) => Some(number) == self.number,
            (.., Some(jc_core::Value::Bool(flag))) => self.text == if flag { "true" } else { "false" },
            (.., inert) => inert == Some(jc_core::Value::Null) && self.text == "null",
        };
        let is_named = |wanted: &str, name: &str| match name.is_ascii() {
            true => name.eq_ignore_ascii_case(wanted),
            false => name.to_lowercase() == wanted,
        };
        match &self.name {
            Some(wanted) => {
                name.is_some_and(|name| is_named(wanted, name)) && (self.text.is_empty() || val.is_some_and(value))
            }
            None => name.is_some_and(|name| self.is_in(name)) || val.is_some_and(value),
        }
    }
}

pub(super) fn search(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let text = request.need("text")?.text()?;
    let named = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    let (anywhere, named) = (Wanted::new(None, &text), named.map(|(name, text)| Wanted::new(Some(name), text)));
    let rest = request.list("rest")?.into_iter().map(|level| level.to("as the last reply gave it"));
    let rest = rest.collect::<Result<Vec<u32>>>()?;
    let searched = world.0.tree.search(&rest, (MEMBERS, FOUND), |tree, name, val| {
        named.iter().chain([&anywhere]).any(|wanted| wanted.matches(tree, name, val))
    });
    let root = world.root();
    let hit = |names: Vec<String>| {
        let path = place::shorten(world, &format!("ROOT/{}", place::joined(&names)));
        let text = world.look(root, &place::Way::Names(names), |world, val| Ok(world.tree.brief(val)));
        Json::object([("path", Json::of(path)), ("text", Json::of(text.ok()))])
    };
    let found = Json::list(searched.found.into_iter().map(hit));
    world.0.tidy();
    Ok(Json::object([("found", found), ("rest", Json::of(searched.rest))]))
}

/// The way down from `ROOT` to where a member really is, through `GAME` if it is in that.
pub(super) fn locate(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (from, way) = target(world, request)?;
    let (owner, steps) = follow(&mut world.0, from, &way, |world, from, route| {
        let (owner, steps) = match (world.tree.owner_on(from, route), route.steps.split_last()) {
            // A faulty member has a place too.
            (Err(error), Some((last, steps))) => {
                let holder = world.tree.read(from, jc_core::Route { steps, ..route }, Intent::Look)?;
                let has = world.tree.has(holder, *last, Intent::Look)?;
                (holder.to_node().filter(|_| has).ok_or(error)?, std::slice::from_ref(last))
            }
            (owner, _) => owner?,
        };
        Ok((owner, steps.first().copied()))
    })?;
    let game = place::game(world);
    let tree = &mut world.0.tree;
    let mut nodes: Vec<NodeId> = tree.outwards(owner).collect();
    if nodes.pop() != Some(NodeId::ROOT) {
        return Err(Error::new(ErrorKind::NotFound, format!("{} has no place in the tree", tree.describe(owner))));
    }
    let in_game = nodes.iter().position(|node| Some(*node) == game);
    nodes.truncate(in_game.map_or(nodes.len(), |index| index + 1));
    let mut rank = |node: &NodeId| match tree.parent(*node).filter(|_| Some(*node) != game) {
        Some(_) => tree.rank_of(*node),
        None => tree.rank_in(NodeId::ROOT, jc_core::Step::named("GAME")),
    };
    let mut trail: Vec<_> = nodes.iter().rev().map(|node| (rank(node), Some(*node))).collect();
    trail.extend(steps.map(|step| (tree.rank_in(owner, step), None)));
    let stop = |(rank, node): (Option<(String, usize)>, Option<NodeId>)| {
        let ((name, index), object) = (rank?, node.map_or_else(Json::null, |node| id_of(world, node)));
        Some(Json::object([("name", Json::of(name)), ("index", Json::of(index)), ("object", object)]))
    };
    Ok(Json::object([("trail", Json::list(trail.into_iter().map_while(stop)))]))
}
