//! What is under way: states, waiting methods and jobs, and timers.

use jc_core::{Intent, NodeId, Result, Step};
use jc_sched::{Join, Until, Waiter};

use super::journal::event_name;
use super::members::label;
use super::place::{id_of, short_path, source_members, target_node};
use super::request::window;
use crate::World;
use crate::entry::Entry;
use crate::json::Json;

pub(super) fn states(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let node = target_node(world, request)?;
    // A group or a state stands for its owner.
    let owner = world.0.tree.owner_of(node).unwrap_or(node);
    let handle = world.0.handle(owner);
    Ok(Json::object([("object", id_of(world, owner)), ("groups", Json::of(world.state_groups(handle)?))]))
}

pub(super) fn waits(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let under = target_node(world, request)?;
    let (length, waiters) = jc_sched::waiters(&world.0, under, window(request)?);
    let waits = Json::list(waiters.into_iter().map(|waiter| wait(world, waiter)));
    Ok(Json::object([("length", Json::of(length)), ("waits", waits)]))
}

fn whose(world: &mut World, node: NodeId) -> [(&'static str, Json); 3] {
    [
        ("object", id_of(world, node)),
        ("path", Json::of(short_path(world, node))),
        ("label", Json::of(label(world, node))),
    ]
}

fn wait(world: &mut World, Waiter { owner, next, until, job, is_paused }: Waiter) -> Json {
    if let (Until::Event(_, event), Ok(code)) = (&until, next)
        && world.0.tree.defs.name(*event).is_none()
    {
        // This records the names that the method has as text.
        world.0.mentions(code.method);
    }
    let defs = &world.0.tree.defs;
    let method = Json::of(next.map_or_else(|name| event_name(&world.0, name), |code| &defs.method(code.method).name));
    let source = source_members(next.ok().and_then(|code| defs.locate(code.spot)).as_ref());
    let (what, details) = match until {
        Until::Time { timer, left, period } => {
            let timer = Json::of(short_path(world, timer));
            ("time", vec![("left", Json::of(left)), ("period", Json::of(period)), ("timer", timer)])
        }
        Until::Event(source, event) => {
            let event = Json::of(event_name(&world.0, event));
            ("event", vec![("event", event), ("source", Json::of(short_path(world, source)))])
        }
        Until::Others(Join::Call) => ("call", Vec::new()),
        Until::Others(Join::All) => ("all", Vec::new()),
        Until::Others(Join::Race) => ("race", Vec::new()),
        Until::Host(word) => ("host", vec![("word", Json::of(word))]),
        Until::Turn => ("turn", Vec::new()),
    };
    let own = [("method", method), ("job", Json::of(job)), ("paused", Json::of(is_paused)), ("until", Json::of(what))];
    Json::object(whose(world, owner).into_iter().chain(own).chain(details).chain(source))
}

pub(super) fn timers(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (window, all) = (window(request)?, Vec::from_iter(jc_sched::timers(&world.0)));
    let timer = |node: &NodeId| {
        let settings = ["now", "scale", "step", "paused"].map(|name| {
            let val = world.0.tree.member(*node, Step::named(name), Intent::Look).ok().flatten().unwrap_or_default();
            (name, if name == "paused" { Json::of(val.is_true()) } else { Json::of(val.to_number()) })
        });
        Json::object(whose(world, *node).into_iter().chain(settings))
    };
    let timers = Json::list(all.iter().skip(window.start).take(window.len()).map(timer));
    Ok(Json::object([("length", Json::of(all.len())), ("timers", timers)]))
}
