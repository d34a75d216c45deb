//! From the text of a request to its reply.

use jc_core::{Error, ErrorKind, Limits, Result, nearest};

use super::place::{location_members, source_members};
use super::{activity, change, journal, members, pace, search, stopwatch};
use crate::World;
use crate::entry::Entry;
use crate::json::Json;

/// The most bytes that a request, or a list of them, may have.
pub(super) const LONGEST: usize = 1 << 20;
const MOST_IN_A_LIST: usize = 1000;

type Answer = fn(&mut World, Entry<'_>) -> Result<Json>;

/// Each `op`, the other members that its request may have, and what answers it.
const OPERATIONS: [(&str, &[&str], Answer); 22] = [
    ("status", &[], pace::status),
    ("pause", &[], pace::pause),
    ("resume", &[], pace::resume),
    ("step", &["frames"], pace::step),
    ("step_back", &[], pace::step_back),
    ("rewind", &["frame"], pace::rewind),
    ("hash", &[], |world, _| Ok(Json::of(format!("{:016x}", world.hash()?)))),
    ("list", &["object", "path", "from", "count"], members::list),
    ("member", &["object", "path"], members::member),
    ("get", &["object", "path"], members::get),
    ("explain", &["object", "path"], members::explain),
    ("locate", &["object", "path"], search::locate),
    ("search", &["text", "rest"], search::search),
    ("set", &["object", "path", "value", "text"], change::set),
    ("call", &["object", "path", "arguments", "text"], change::call),
    ("goto", &["object", "path", "state"], change::goto),
    ("states", &["object", "path"], activity::states),
    ("waits", &["object", "path", "from", "count"], activity::waits),
    ("timers", &["from", "count"], activity::timers),
    ("events", &["after", "every_call", "only"], journal::events),
    ("log", &["after"], journal::log),
    ("profile", &["after", "methods"], stopwatch::profile),
];

pub(super) fn read(label: &str, text: &[u8]) -> Result<jc_core::Document> {
    let mut limits = Limits::default();
    limits.file_bytes = LONGEST;
    let document = jc_json::read_document(label, text, limits)?;
    // A repeated key or a number that does not fit would otherwise be a guess.
    document.warnings().first().cloned().map_or(Ok(document), Err)
}

pub(super) fn answer(world: &mut World, request: &[u8]) -> Json {
    let document = match world.0.between_entries("inspecting").and_then(|()| read("request", request)) {
        Ok(document) => document,
        Err(error) => return reply(Err(error)),
    };
    world.inspector();
    let top = Entry::top(&document).named("request");
    match top.items() {
        Ok(all) if all.len() > MOST_IN_A_LIST => {
            reply(Err(Error::new(ErrorKind::Limit, format!("a list passes the limit of {MOST_IN_A_LIST} requests"))))
        }
        Ok(all) => Json::list(all.into_iter().map(|request| reply(perform(world, request)))),
        Err(_) => reply(perform(world, top)),
    }
}

fn perform(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let op = request.need("op")?;
    let name = op.text()?;
    let Some((name, known, answer)) = OPERATIONS.into_iter().find(|(known, ..)| *known == name) else {
        return Err(nearest(op.error(format!("there is no `op` called `{name}`")), &name, OPERATIONS.map(|op| op.0)));
    };
    if let Some(odd) =
        request.members()?.into_iter().find(|member| member.name != "op" && !known.contains(&member.name))
    {
        let error = odd.blame(Error::new(ErrorKind::Content, format!("`{name}` takes no `{}`", odd.name)));
        return Err(nearest(error, odd.name, known.iter().copied()));
    }
    answer(world, request.named(name))
}

fn reply(result: Result<Json>) -> Json {
    Json::object([result.map_or_else(|error| ("error", Json::object(error_members(&error))), |json| ("ok", json))])
}

pub(super) fn error_members(error: &Error) -> Vec<(&'static str, Json)> {
    let callers = error.callers().iter().map(|caller| {
        let place = location_members(caller.location.as_ref().map(|at| (&*at.file, at.line, at.column)));
        Json::object([("method", Json::of(&caller.method))].into_iter().chain(place))
    });
    let own = [("message", Json::of(error.message())), ("help", Json::of(error.help()))];
    own.into_iter().chain(source_members(error.location())).chain([("callers", Json::list(callers))]).collect()
}

/// The part of a long answer that a request asks for.
pub(super) fn window(request: Entry<'_>) -> Result<std::ops::Range<usize>> {
    const MOST: u32 = 1000;
    let (from, count): (u32, u32) = (request.count("from", 0)?, request.count("count", 100)?);
    if count > MOST {
        return Err(request.need("count")?.error(format!("`count` passes the limit of {MOST}")));
    }
    Ok(from as usize..from.saturating_add(count) as usize)
}
