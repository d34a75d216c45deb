//! The short way for an event that only one chorus hears, and that nobody counts: the usual event of a host's.
//!
//! It goes from the source and the name straight to the chorus. Any change to that event's channel ends the short way.

use hashbrown::HashTable;
use jc_core::{Invocation, Key, NodeId, Tap, World};

use super::HostId;
use super::chorus::Chorus;
use crate::channel::{Channel, ChannelId};
use crate::{Events, events};

struct Audience {
    members: Vec<HostId>,
    chorus: Box<dyn Chorus>,
}

struct Line {
    source: NodeId,
    event: Key,
    /// They are out while they hear the event.
    audience: Option<Box<Audience>>,
}

/// A line moves or goes only together with a change of `Run::rewirings`.
#[derive(Default)]
pub(super) struct Lines(HashTable<Line>);

impl Lines {
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[inline(always)]
fn hash(source: NodeId, event: Key) -> u64 {
    event.to_bits() ^ source.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Those who hear one event.
pub(crate) struct Direct {
    bucket: usize,
    rewirings: u64,
    audience: Box<Audience>,
}

impl Direct {
    /// The audience of `event` of `source`, if there is a short way to it.
    #[inline(always)]
    pub fn take(world: &mut World, source: NodeId, event: Key) -> Option<Self> {
        if world.tap != Tap::Off {
            return None;
        }
        let (rewirings, lines) = (world.run.rewirings, &mut events(world).hosts.lines.0);
        let is_it = |line: &Line| line.source == source && line.event == event;
        let bucket = lines.find_bucket_index(hash(source, event), is_it)?;
        Some(Self { bucket, rewirings, audience: lines.get_bucket_mut(bucket)?.audience.take()? })
    }

    #[inline(always)]
    pub fn tell(self, world: &mut World, call: &Invocation) {
        let told = self.audience.chorus.sing(world, call, usize::MAX);
        if told < self.audience.members.len() || world.run.rewirings != self.rewirings {
            return self.tell_the_rest(world, told.max(1), call);
        }
        if let Some(line) = events(world).hosts.lines.0.get_bucket_mut(self.bucket) {
            line.audience = Some(self.audience);
        }
    }

    /// The line is left empty, and the next event fills it again.
    #[cold]
    fn tell_the_rest(self, world: &mut World, told: usize, call: &Invocation) {
        let Audience { members, chorus } = *self.audience;
        drop(chorus);
        members[told..].iter().for_each(|id| super::tell(world, *id, call));
    }
}

/// Opens the short way for the event of `id`, if it can have one.
#[inline(always)]
pub(crate) fn open_line(world: &mut World, id: ChannelId) {
    let channel = events(world).state.channels.get(id).filter(|channel| channel.record.is_none());
    if channel.is_some_and(|channel| !channel.listeners.iter().any(|(listener, _)| listener.is_the_games())) {
        open_for_hosts(world, id);
    }
}

#[inline(never)]
fn open_for_hosts(world: &mut World, id: ChannelId) {
    let (is_taped, Events { state, hosts, .. }) = (world.tap != Tap::Off, events(world));
    let Channel { source, event, ref listeners, .. } = state.channels[id];
    let members = || listeners.iter().filter_map(|(listener, _)| listener.to_host());
    if is_taped || !members().all(|id| hosts.connections.get(id).is_some_and(|own| own.voice.is_some())) {
        return;
    }
    let Some(chorus) = hosts.chorus_of(members()) else { return };
    let line = Line { source, event, audience: Some(Box::new(Audience { members: members().collect(), chorus })) };
    close_line(world, id);
    world.run.rewirings += 1;
    events(world).hosts.lines.0.insert_unique(hash(source, event), line, |line| hash(line.source, line.event));
}

/// Ends the short way of a channel that is about to change, or just has.
#[inline]
pub(crate) fn close_line(world: &mut World, channel: ChannelId) {
    let Events { state, hosts, .. } = events(world);
    if hosts.lines.0.is_empty() {
        return;
    }
    let (source, event) = (state.channels[channel].source, state.channels[channel].event);
    if let Ok(line) = hosts.lines.0.find_entry(hash(source, event), |line| line.source == source && line.event == event)
    {
        line.remove();
        world.run.rewirings += 1;
    }
}
