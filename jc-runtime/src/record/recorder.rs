//! Writing a recording.

use std::collections::HashMap;
use std::ops::Range;

use jc_core::{Error, ErrorKind, Handle, NodeId, Result, Snapshot, Tap, Val, Value};
use jc_events::{HostId, Standing};
use jc_sched::Message;

use super::format::{Connection, Entry, Referent, State, Verb, Way};
use super::tickets::Tickets;
use super::values::{flatten, referent};
use super::{Tape, tape};
use crate::{IntoValue, World};

#[derive(Default)]
pub struct Recorder {
    bytes: Vec<u8>,
    /// Why something could not be written. The game goes on, and the host is told when it asks for the recording.
    spoilt: Option<Error>,
    hash_every: u64,
    frames: u64,
    /// The callbacks that did nothing since the last `Enter`, and the slices refused since the last `Slices`.
    quiet: u64,
    refused: u64,
    /// The last `Slices`: where it is in `bytes`, its refusals and its count.
    slices: (Range<usize>, u64, u8),
    /// How many snapshots the world had taken at the last `State`.
    snapshots: u64,
    /// The last number given to a retain or a connection.
    last_number: u64,
    pub retained: HashMap<Handle, u64>,
    pub connections: HashMap<HostId, u64>,
    pub tickets: Tickets,
    /// The native value that the host may be changing in place, and where it is.
    pub borrowed: Option<(Handle, Way, Val)>,
}

impl Recorder {
    pub fn new(hash_every: u32) -> Self {
        Self { hash_every: hash_every.into(), ..Self::default() }
    }

    fn append(&mut self, entry: Result<Entry>) {
        if self.spoilt.is_none() {
            match entry.and_then(|entry| encode(&entry, std::mem::take(&mut self.bytes))) {
                Ok(bytes) => self.bytes = bytes,
                Err(error) => (self.bytes, self.spoilt) = (Vec::new(), Some(error)),
            }
        }
    }

    /// `None` for one from before the last `State`.
    pub fn number_of(&self, snapshot: &Snapshot) -> Option<u64> {
        jc_core::World::serial_of(snapshot).checked_sub(self.snapshots + 1)
    }

    pub fn check(&self) -> Result<()> {
        self.spoilt.as_ref().map_or(Ok(()), |error| {
            let spoilt = Error::new(error.kind(), format!("the game cannot be recorded: {}", error.message()));
            Err(error.help().into_iter().fold(spoilt, Error::with_help))
        })
    }

    /// The entries so far, and an end.
    pub fn ended(&self, hash: u64) -> Result<Vec<u8>> {
        self.check().and_then(|()| encode(&Entry::End(hash), self.bytes.clone()))
    }

    pub fn note_slice(&mut self, is_granted: bool) {
        if !is_granted {
            return self.refused += 1;
        }
        let (at, refused, count) = self.slices.clone();
        let (refused, count) = if at.end == self.bytes.len() && self.refused == 0 && count < u8::MAX {
            self.bytes.truncate(at.start);
            (refused, count + 1)
        } else {
            (std::mem::take(&mut self.refused), 1)
        };
        let start = self.bytes.len();
        self.append(Ok(Entry::Slices { refused, count }));
        self.slices = (start..self.bytes.len(), refused, count);
    }
}

fn encode(entry: &Entry, bytes: Vec<u8>) -> Result<Vec<u8>> {
    postcard::to_extend(entry, bytes).map_err(|error| Error::new(ErrorKind::Invalid, error.to_string()))
}

pub fn recorder(world: &mut jc_core::World) -> Option<&mut Recorder> {
    if let Some(Tape::Recording(recorder)) = tape(world) { Some(recorder) } else { None }
}

/// Adds the entry that `make` gives, if a recording is on.
pub fn write(world: &mut jc_core::World, make: impl FnOnce(&mut jc_core::World) -> Result<Entry>) {
    if recorder(world).is_some_and(|recorder| recorder.spoilt.is_none()) {
        settle(world);
        let entry = make(world);
        recorder(world).into_iter().zip([entry]).for_each(|(recorder, entry)| recorder.append(entry));
    }
}

/// Writes what the host has made of the native value that it last borrowed.
pub fn settle(world: &mut jc_core::World) {
    if let Some((from, way, val)) = recorder(world).and_then(|recorder| recorder.borrowed.take()) {
        let operands = [from.into(), world.export(val)];
        write_request(world, Verb::Set(way), &operands);
    }
}

pub fn write_request(world: &mut jc_core::World, verb: Verb, operands: &[Value]) {
    write(world, |world| Ok(Entry::Do(verb, flatten(world, operands)?)));
}

pub fn write_post(world: &mut jc_core::World, Message { from, path, arguments }: &Message) {
    write(world, |world| {
        let mut data = flatten(world, &[from.into_value()])?;
        data.extend(flatten(world, arguments)?);
        Ok(Entry::Post(path.to_string(), data))
    });
}

pub fn end_frame(world: &mut jc_core::World) {
    let Some(recorder) = recorder(world) else { return };
    recorder.frames += 1;
    if recorder.frames.is_multiple_of(recorder.hash_every) {
        write(world, |world| world.hash().map(Entry::Hash));
    }
    world.prune_roster();
}

/// Runs one of the host's callbacks, and records all that it does and what it returns.
pub fn callback(
    world: &mut jc_core::World,
    body: impl FnOnce(&mut jc_core::World) -> Result<Vec<Value>>,
) -> Result<Vec<Value>> {
    let Some(own) = recorder(world) else { return body(world) };
    let (before, quiet) = (own.bytes.len(), std::mem::take(&mut own.quiet));
    own.append(Ok(Entry::Enter(quiet)));
    let (entered, tap) = (own.bytes.len(), std::mem::replace(&mut world.tap, Tap::Host));
    let result = body(world);
    world.tap = tap;
    settle(world);
    match (&result, recorder(world)) {
        (Ok(values), Some(own)) if values.is_empty() && own.bytes.len() == entered => {
            own.bytes.truncate(before);
            own.quiet = quiet + 1;
        }
        (Ok(values), _) => write(world, |world| flatten(world, values).map(Entry::Return)),
        (Err(error), _) => write(world, |_| Ok(Entry::Fail(error.into()))),
    }
    result
}

fn next_number(world: &mut jc_core::World, keep: impl FnOnce(&mut Recorder, u64)) -> u64 {
    recorder(world).map_or(0, |recorder| {
        recorder.last_number += 1;
        keep(recorder, recorder.last_number);
        recorder.last_number
    })
}

pub fn retain(world: &mut jc_core::World, handle: Handle) -> Result<(u64, Referent)> {
    let referent = referent(world, handle, true)?;
    Ok((next_number(world, |recorder, number| _ = recorder.retained.insert(handle, number)), referent))
}

pub fn connection(world: &mut jc_core::World, id: HostId, source: Option<Handle>, event: &str) -> Result<Connection> {
    let source = source.map(|source| referent(world, source, false)).transpose()?;
    let number = next_number(world, |recorder, number| _ = recorder.connections.insert(id, number));
    Ok(Connection { number, source, event: event.to_owned() })
}

/// Writes the whole game, and begins to number things afresh.
pub fn write_state(world: &mut World) {
    write(&mut world.0, |world| {
        world.tree.end_roster();
        // A save leaves out what only a cycle keeps, so the host must not be able to retain one later.
        world.collect_cycles()?;
        let (save, objects) = World::wrap(world).save_embedded()?;
        let numbers: HashMap<NodeId, u64> = objects.iter().copied().zip(0..).collect();
        let lent = world.tree.lent().iter().filter_map(|node| numbers.get(node).copied()).collect();
        world.tree.begin_roster(&objects);
        let (tickets, (snapshots, _)) = (Tickets::new(world), world.snapshots_mark());
        if let Some(recorder) = recorder(world) {
            (recorder.tickets, recorder.snapshots) = (tickets, snapshots);
            recorder.retained.clear();
            recorder.connections.clear();
        }
        // One that names nothing now can only do so again after a jump, which writes the game again.
        let retained = world.retained().into_iter().filter_map(|handle| retain(world, handle).ok());
        let retained = retained.filter(|(_, referent)| !matches!(referent, Referent::Nothing)).collect();
        let connections = jc_events::standing(world).into_iter().map(|Standing { id, source, event, behind }| {
            connection(world, id, source, &event).map(|connection| (connection, behind as u64))
        });
        Ok(Entry::State(Box::new(State { connections: connections.collect::<Result<_>>()?, save, lent, retained })))
    });
    write(&mut world.0, |world| world.hash().map(Entry::Hash));
}
