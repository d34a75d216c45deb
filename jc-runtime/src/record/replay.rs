//! Playing a recording back.
//!
//! The recording stands in for the host: where a callback would run, its recorded requests are made and its recorded
//! result is given. An error here is a reason why the game no longer fits the recording, which `step` puts in words.

use std::collections::HashMap;
use std::sync::Arc;

use jc_core::{Error, ErrorKind, Handle, NodeId, Path, Result, Snapshot, Value};
use jc_events::{Callback, Hearing, HostId};
use jc_sched::{Message, Ticket};

use super::format::{Connection, Datum, Entry, Referent, State, Verb};
use super::reader::Reader;
use super::tickets::Tickets;
use super::values::{handle, rebuild};
use super::{Tape, tape};
use crate::listener::with_source;
use crate::{FromValue, World};

/// The snapshots that a replay holds at once may take this many times the limit on the world's memory.
const SNAPSHOT_ROOM: usize = 4;

pub struct Replay {
    reader: Reader,
    /// The first reason that turned up inside a request. That request runs on, with no more of the recording.
    fault: Option<Error>,
    /// How many frames have been begun, and how many had been when the hashes last agreed.
    frames: u64,
    agreed: u64,
    is_in_frame: bool,
    /// The callbacks since the last `Enter`, the slices refused since the last `Slices`, and those left of it.
    quiet: u64,
    refused: u64,
    granted: u8,
    tickets: Tickets,
    held: Held,
}

/// What a replay has made in the world on the recorded host's behalf.
#[derive(Default)]
struct Held {
    connections: HashMap<u64, HostId>,
    retained: HashMap<u64, Handle>,
    retains: HashMap<Handle, u32>,
    /// Each with how many restores it has left, and its size.
    snapshots: HashMap<u64, (Snapshot, u64, usize)>,
    snapshot_bytes: usize,
}

impl Replay {
    pub fn new(reader: Reader) -> Self {
        Self {
            reader,
            fault: None,
            frames: 0,
            agreed: 0,
            is_in_frame: false,
            quiet: 0,
            refused: 0,
            granted: 0,
            tickets: Tickets::default(),
            held: Held::default(),
        }
    }

    pub fn grants_slice(&mut self) -> bool {
        let is_due = |entry: &Entry| matches!(entry, Entry::Slices { refused, .. } if *refused == self.refused);
        if self.granted == 0
            && let Some(Entry::Slices { count, .. }) = self.reader.take_if(is_due)
        {
            (self.granted, self.refused) = (count, 0);
        }
        let is_granted = self.granted > 0 && self.fault.is_none();
        (self.granted, self.refused) = (self.granted - u8::from(is_granted), self.refused + u64::from(!is_granted));
        is_granted
    }

    fn diverged(&self, reason: &Error) -> Error {
        let frame = |frames| if frames == 0 { "before frame 1".to_owned() } else { format!("after frame {frames}") };
        let moment = if self.is_in_frame { format!("in frame {}", self.frames) } else { frame(self.frames) };
        let needs = "a replay needs the files, registered names and limits that the recording had";
        Error::new(ErrorKind::Diverged, format!("the replay leaves the recording {moment}: {}", reason.message()))
            .with_help(match self.agreed {
                0 => needs.to_owned(),
                agreed => format!("the hashes last agreed {}; {needs}", frame(agreed)),
            })
    }
}

pub fn replay(world: &mut jc_core::World) -> Option<&mut Replay> {
    if let Some(Tape::Replay(replay)) = tape(world) { Some(replay) } else { None }
}

fn current(world: &mut jc_core::World) -> Result<&mut Replay> {
    replay(world).ok_or_else(|| Error::new(ErrorKind::Invalid, "no replay is on"))
}

fn reason(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::Diverged, why)
}

/// Keeps the reason for `step`, since what is running cannot carry it there.
fn or_fault<T>(world: &mut jc_core::World, result: Result<T>) -> Option<T> {
    result.map_err(|error| replay(world).map(|replay| _ = replay.fault.get_or_insert(error))).ok()
}

pub fn ticket(world: &mut World, number: Option<u64>) -> Ticket {
    replay(&mut world.0).zip(number).map(|(replay, number)| replay.tickets.ticket(number)).unwrap_or_default()
}

/// How many of the retains of `handle` are the replay's.
pub fn retains(world: &mut World, handle: Handle) -> u32 {
    replay(&mut world.0).and_then(|replay| replay.held.retains.get(&handle).copied()).unwrap_or(0)
}

/// Puts the recording's first state in place.
pub fn begin(world: &mut World) -> Result<()> {
    match current(&mut world.0)?.reader.take() {
        Some(Entry::State(state)) => enter_state(world, *state)?,
        _ => return Err(reason("the recording does not begin with the game's state")),
    }
    check_hashes(world).map_err(|error| current(&mut world.0).map_or(error.clone(), |replay| replay.diverged(&error)))
}

/// Plays the entries up to the end of the next frame. Returns false if the recording ends before there is one.
pub fn step(world: &mut World) -> Result<bool> {
    current(&mut world.0)?;
    let result = play_to_frame(world);
    world.0.prune_roster();
    result.map_err(|error| current(&mut world.0).map_or(error.clone(), |replay| replay.diverged(&error)))
}

fn play_to_frame(world: &mut World) -> Result<bool> {
    loop {
        let replay = current(&mut world.0)?;
        let is_frame = matches!(replay.reader.peek(), Some(Entry::Do(Verb::Frame { .. }, _)));
        (replay.frames, replay.is_in_frame) = (replay.frames + u64::from(is_frame), is_frame);
        match replay.reader.peek() {
            Some(&Entry::End(hash)) => return check_hash(world, hash).map(|()| false),
            _ => play_next(world)?,
        }
        if current(&mut world.0)?.granted > 0 {
            return Err(reason("tasks had more work in the recording"));
        }
        if is_frame {
            current(&mut world.0)?.is_in_frame = false;
            return check_hashes(world).map(|()| true);
        }
    }
}

fn check_hashes(world: &mut World) -> Result<()> {
    while let Some(Entry::Hash(hash)) = current(&mut world.0)?.reader.take_if(|entry| matches!(entry, Entry::Hash(_))) {
        check_hash(world, hash)?;
    }
    Ok(())
}

fn check_hash(world: &mut World, recorded: u64) -> Result<()> {
    let (hash, replay) = (world.0.hash()?, current(&mut world.0)?);
    if hash != recorded {
        return Err(reason(format!("the hash is {hash:016x}, and was {recorded:016x}")));
    }
    replay.agreed = replay.frames;
    Ok(())
}

/// Plays one entry that the host began, with all that happened inside it.
fn play_next(world: &mut World) -> Result<()> {
    let reader = &mut current(&mut world.0)?.reader;
    match (reader.restores(), reader.take()) {
        (_, Some(Entry::Do(verb, data))) => request(world, verb, data),
        (restores, Some(entry)) => keep_books(world, entry, restores),
        (_, None) => Err(reason("the recording ends inside a callback")),
    }
}

fn request(world: &mut World, verb: Verb, data: Vec<Datum>) -> Result<()> {
    let operands = rebuild(&mut world.0, data)?;
    let result = world.perform(verb, operands);
    let replay = current(&mut world.0)?;
    replay.fault.clone().map_or(Ok(()), Err)?;
    match (result, replay.reader.take_if(|entry| matches!(entry, Entry::Failed))) {
        (Ok(_), Some(_)) => Err(reason("a request of the host's succeeds, and had failed")),
        (Err(error), None) => Err(reason(format!("a request of the host's fails: {}", error.message()))),
        _ => match replay.reader.peek() {
            Some(Entry::Enter(_)) => Err(reason("the game does not call the host where it did")),
            Some(Entry::Slices { .. }) => Err(reason("tasks had more work in the recording")),
            _ => Ok(()),
        },
    }
}

/// It is apart from `play_next` so that what it needs is not on the stack once for each nested callback.
#[inline(never)]
fn keep_books(world: &mut World, entry: Entry, restores: u64) -> Result<()> {
    match entry {
        Entry::State(state) => enter_state(world, *state),
        Entry::Hash(hash) => check_hash(world, hash),
        Entry::Connect(connection) => connect(&mut world.0, connection, None),
        Entry::Disconnect(number) => {
            let id = current(&mut world.0)?.held.connections.remove(&number);
            id.into_iter().for_each(|id| _ = jc_events::disconnect(&mut world.0, id));
            Ok(())
        }
        Entry::Retain(number, referent) => retain(&mut world.0, number, referent),
        Entry::Release(number) => release(&mut world.0, number),
        Entry::Snapshot(_) if restores == 0 => Ok(()),
        Entry::Snapshot(number) => take_snapshot(world, number, restores),
        Entry::Restore(number) => restore(world, number),
        _ => Err(reason("the recording has something here that the game does not ask for")),
    }
}

fn enter_state(world: &mut World, State { save, lent, retained, connections }: State) -> Result<()> {
    world.0.between_entries("a load")?;
    give_back(&mut world.0);
    world.0.tree.end_roster();
    world.load_embedded(&save, |world, objects| {
        world.tree.begin_roster(objects);
        current(world)?.tickets = Tickets::new(world);
        for number in lent {
            let node = usize::try_from(number).ok().and_then(|number| objects.get(number));
            let node = node.copied().filter(|node| *node != NodeId::default() && world.tree.exists(*node));
            world.tree.lend_again(node.ok_or_else(|| reason("the host had an object that this world does not have"))?);
        }
        retained.into_iter().try_for_each(|(number, referent)| retain(world, number, referent))?;
        connections.into_iter().try_for_each(|(connection, behind)| connect(world, connection, Some(behind)))
    })
}

/// Ends the replay's connections, retains and snapshots.
pub fn give_back(world: &mut jc_core::World) {
    let Some(held) = replay(world).map(|replay| std::mem::take(&mut replay.held)) else { return };
    held.connections.into_values().for_each(|id| _ = jc_events::disconnect(world, id));
    world.entry(|world| held.retained.into_values().for_each(|handle| _ = world.release(handle)));
}

fn connect(world: &mut jc_core::World, connection: Connection, behind: Option<u64>) -> Result<()> {
    let source = connection.source.map(|source| handle(world, source)).transpose()?;
    let stand_in: Callback = Arc::new(|world, call| with_source(world, call, |world| callback(world).map(drop)));
    let event = &connection.event;
    let id = match behind.map(|behind| usize::try_from(behind).unwrap_or(usize::MAX)) {
        Some(behind) => jc_events::connect_behind(world, source, event, behind, stand_in),
        None => jc_events::connect(world, source, event, Hearing::Call(stand_in)),
    }?;
    let replaced = current(world)?.held.connections.insert(connection.number, id);
    replaced.into_iter().for_each(|id| _ = jc_events::disconnect(world, id));
    Ok(())
}

fn retain(world: &mut jc_core::World, number: u64, referent: Referent) -> Result<()> {
    let handle = handle(world, referent)?;
    release(world, number)?;
    world.retain(handle)?;
    let held = &mut current(world)?.held;
    held.retained.insert(number, handle);
    *held.retains.entry(handle).or_default() += 1;
    Ok(())
}

fn release(world: &mut jc_core::World, number: u64) -> Result<()> {
    let held = &mut current(world)?.held;
    let Some(handle) = held.retained.remove(&number) else { return Ok(()) };
    let left = held.retains.remove(&handle).filter(|count| *count > 1);
    held.retains.extend(left.map(|count| (handle, count - 1)));
    world.entry(|world| world.release(handle))
}

fn take_snapshot(world: &mut World, number: u64, restores: u64) -> Result<()> {
    let (size, room) = (world.memory(), world.0.tree.defs.limits.memory_bytes.saturating_mul(SNAPSHOT_ROOM));
    if current(&mut world.0)?.held.snapshot_bytes.saturating_add(size) > room {
        return Err(reason(format!("its snapshots would take more than {SNAPSHOT_ROOM} times the limit on memory")));
    }
    let snapshot = world.snapshot()?;
    let held = &mut current(&mut world.0)?.held;
    held.snapshot_bytes += size;
    held.snapshots.insert(number, (snapshot, restores, size));
    Ok(())
}

fn restore(world: &mut World, number: u64) -> Result<()> {
    let kept = current(&mut world.0)?.held.snapshots.remove(&number);
    let (snapshot, restores, size) = kept.ok_or_else(|| reason("a snapshot is restored that was not taken"))?;
    world.restore(&snapshot)?;
    let held = &mut current(&mut world.0)?.held;
    match restores {
        1 => held.snapshot_bytes -= size,
        _ => _ = held.snapshots.insert(number, (snapshot, restores - 1, size)),
    }
    Ok(())
}

/// What the host did and returned in the callback that is due.
pub fn callback(world: &mut jc_core::World) -> Result<Vec<Value>> {
    let played = play_callback(World::wrap(world));
    // The method ends without a word, since the error that matters is the replay's.
    or_fault(world, played).unwrap_or_else(|| Err(jc_core::World::as_reported(reason("the replay has stopped"))))
}

fn play_callback(world: &mut World) -> Result<Result<Vec<Value>>> {
    let replay = current(&mut world.0)?;
    replay.fault.clone().map_or(Ok(()), Err)?;
    let quiet = std::mem::take(&mut replay.quiet);
    if replay.reader.take_if(|entry| matches!(entry, Entry::Enter(after) if *after == quiet)).is_none() {
        replay.quiet = quiet + 1;
        return Ok(Ok(Vec::new()));
    }
    loop {
        match current(&mut world.0)?.reader.take_if(|entry| matches!(entry, Entry::Return(_) | Entry::Fail(_))) {
            Some(Entry::Return(data)) => return rebuild(&mut world.0, data).map(Ok),
            Some(Entry::Fail(failure)) => return Ok(Err(failure.into())),
            _ => play_next(world)?,
        }
    }
}

pub fn next_post(world: &mut jc_core::World) -> Option<Message> {
    let replay = replay(world).filter(|replay| replay.fault.is_none())?;
    let Some(Entry::Post(path, data)) = replay.reader.take_if(|entry| matches!(entry, Entry::Post(..))) else {
        return None;
    };
    let message = rebuild(world, data).and_then(|values| {
        let mut values = values.into_iter();
        let from = FromValue::from_value(values.next().unwrap_or_default())?;
        Ok(Message { from, path: Path::new(&path)?, arguments: values.collect() })
    });
    or_fault(world, message)
}
