//! Recent events, errors and printed lines. Each has a serial number, so that a tool can ask for what is new.

use std::collections::VecDeque;

use jc_core::{Error, Flags, Invocation, Key, Result, Severity};

use super::LEASE;
use super::place::{self, short_path};
use super::request::error_members;
use crate::World;
use crate::entry::Entry;
use crate::json::Json;

const KEPT: usize = 1000;
/// Writing an event down costs far more than raising it, so beyond so many in a frame they are only counted.
const EVENTS_A_FRAME: u32 = 200;
const SHOWN_ARGUMENTS: usize = 8;
const LONGEST_LINE: usize = 2000;
/// How far back a message is looked for that this one repeats.
const REPEATS: usize = 16;

type Members = Vec<(&'static str, Json)>;

struct Note {
    serial: u64,
    frame: u64,
    members: Members,
}

#[derive(Default)]
struct Ring {
    notes: VecDeque<Note>,
    last: u64,
}

impl Ring {
    fn add(&mut self, frame: u64, members: Members) {
        self.last += 1;
        self.notes.drain(..self.notes.len().saturating_sub(KEPT - 1));
        self.notes.push_back(Note { serial: self.last, frame, members });
    }

    fn after(&self, serial: u64) -> Json {
        let write = |note: &Note| {
            let stamp = [("serial", Json::of(note.serial)), ("frame", Json::of(note.frame))];
            Json::object(stamp.into_iter().chain(note.members.iter().cloned()))
        };
        Json::list(self.notes.iter().filter(|note| note.serial > serial).map(write))
    }
}

#[derive(Default)]
pub(super) struct Journal {
    events: Ring,
    log: Ring,
    /// The latest different errors, each with the serial of its first note, that of its last, and how often it has come.
    repeats: VecDeque<(Error, u64, u64, u64)>,
    events_in_frame: u32,
    missed: u64,
    /// What a tool has asked for, and for how many more frames that holds.
    every_call: bool,
    only: String,
    lease: u32,
}

pub(super) fn before_frame(world: &mut World) {
    let journal = &mut world.inspector().journal;
    (journal.events_in_frame, journal.lease) = (0, journal.lease.saturating_sub(1));
    if journal.lease == 0 {
        journal.only.clear();
        if std::mem::take(&mut journal.every_call) {
            jc_events::show_all_calls(&mut world.0, false);
        }
    }
}

/// An event's name, if a file or the host has spelled it out.
pub(super) fn event_name(world: &jc_core::World, event: Key) -> &str {
    let own = ["enter", "exit", "init", "deinit", "tick", "ended", "reloaded"].into_iter();
    let is_it = |name: &&str| Key::new(name) == event;
    let known = world.tree.defs.name(event);
    known.or_else(|| own.chain(jc_events::names_heard_by_host(world)).find(is_it)).unwrap_or("?")
}

pub(super) fn note_event(world: &mut World, event: Key, call: &Invocation) {
    let host = world.0.layers.get::<crate::world::HostData>();
    let Some(Journal { only, events_in_frame, .. }) = host.inspector.as_ref().map(|it| &it.journal) else { return };
    if !only.is_empty() && !event_name(&world.0, event).contains(only) {
        return;
    }
    if *events_in_frame >= EVENTS_A_FRAME {
        world.inspector().journal.missed += 1;
        return;
    }
    let (tree, mut source, mut state) = (&world.0.tree, call.this, None);
    if let Some(owner) = tree.owner_of(source).filter(|_| tree.flags(source).has(Flags::STATE)) {
        let name = |node| tree.key_of(node).and_then(|key| tree.defs.name(key)).unwrap_or("?");
        state = tree.parent(source).map(|group| format!("{}/{}", name(group), name(source)));
        source = owner;
    }
    let shown = call.args..call.args + call.count.min(SHOWN_ARGUMENTS);
    let arguments = Json::list(shown.map(|index| Json::of(place::argument_text(world, world.0.stack[index]))));
    let members = vec![
        ("event", Json::of(event_name(&world.0, event))),
        ("source", Json::of(short_path(world, source))),
        ("object", place::id_of(world, source)),
        ("state", Json::of(state)),
        ("arguments", arguments),
    ];
    let (frame, journal) = (world.frame_number(), &mut world.inspector().journal);
    journal.events_in_frame += 1;
    journal.events.add(frame, members);
}

/// An error that comes again takes the place of its earlier note, so one in every frame does not push out all else.
pub(super) fn note_message(world: &mut World, error: &Error) {
    let (frame, Journal { log, repeats, .. }) = (world.frame_number(), &mut world.inspector().journal);
    let earlier = repeats.iter().position(|(other, ..)| other == error).and_then(|index| repeats.remove(index));
    let (_, first, last, count) = earlier.unwrap_or((error.clone(), log.last + 1, 0, 0));
    log.notes.iter().rposition(|note| note.serial == last).map(|index| log.notes.remove(index));
    let level = if error.severity() == Severity::Warning { "warning" } else { "error" };
    let own = [("level", Json::of(level)), ("first", Json::of(first)), ("count", Json::of(count + 1))];
    log.add(frame, own.into_iter().chain(error_members(error)).collect());
    repeats.drain(..repeats.len().saturating_sub(REPEATS - 1));
    repeats.push_back((error.clone(), first, log.last, count + 1));
}

pub(super) fn note_line(world: &mut World, line: &str) {
    let (frame, log) = (world.frame_number(), &mut world.inspector().journal.log);
    let message = Json::of(&line[..line.floor_char_boundary(LONGEST_LINE)]);
    let (first, count) = (Json::of(log.last + 1), Json::of(1));
    log.add(frame, vec![("level", Json::of("print")), ("first", first), ("count", count), ("message", message)]);
}

pub(super) fn events(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (after, every_call) = (request.count("after", 0)?, request.flag("every_call")?);
    let only = request.get("only")?.map(Entry::text).transpose()?.unwrap_or_default();
    jc_events::show_all_calls(&mut world.0, every_call);
    let journal = &mut world.inspector().journal;
    (journal.every_call, journal.only, journal.lease) = (every_call, only, LEASE);
    // While the game is paused no frame does this, and calls that a tool makes should still be seen.
    journal.events_in_frame = 0;
    Ok(Json::object([("events", journal.events.after(after)), ("missed", Json::of(journal.missed))]))
}

pub(super) fn log(world: &mut World, request: Entry<'_>) -> Result<Json> {
    Ok(Json::object([("messages", world.inspector().journal.log.after(request.count("after", 0)?))]))
}
