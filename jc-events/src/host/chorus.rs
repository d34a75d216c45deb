//! Calling in one go those of the host's subscribers that stand side by side and are of one type.
//!
//! They share the work of a call: finding them, the limits, and converting the arguments. A chorus is only a cache. It
//! is kept with its first member, and dropped when its part of the list changes. Any change to a list cuts it short.

use std::any::Any;
use std::sync::Arc;

use jc_core::{Invocation, Outcome, Result, Tap, Val, World};

use super::{HostId, Hosts};
use crate::channel::{ChannelId, Listener};
use crate::{Events, events};

/// This bounds how far back a change to a list has to look for a chorus that it spoils.
const MOST_VOICES: usize = 32;

/// A type of subscriber that can be called several at a time.
pub trait Voice: Any + Send + Sync + Sized {
    /// Calls each one that `turns` gives, until one fails.
    fn sing(world: &mut World, call: &Invocation, turns: &mut Turns<'_, Self>) -> Result<()>;
}

/// The subscribers whose turn is next.
pub struct Turns<'a, V> {
    voices: std::slice::Iter<'a, Arc<V>>,
    rewirings: u64,
    has_begun: bool,
}

impl<'a, V> Turns<'a, V> {
    /// A turn for each of `voices`.
    #[inline(always)]
    pub fn new(world: &World, voices: &'a [Arc<V>]) -> Self {
        Self { voices: voices.iter(), rewirings: world.run.rewirings, has_begun: false }
    }

    /// The next, unless the last has changed who hears or has run into a limit.
    #[inline(always)]
    pub fn next(&mut self, world: &World) -> Option<&'a V> {
        let goes_on = world.run.rewirings == self.rewirings && world.run.steps >= 0 && !world.run.aborted;
        if !std::mem::replace(&mut self.has_begun, true) || goes_on { self.next_at_once() } else { None }
    }

    /// The next, after one that has not used the world at all.
    #[inline(always)]
    pub fn next_at_once(&mut self) -> Option<&'a V> {
        self.voices.next().map(|voice| &**voice)
    }
}

/// A [`Voice`] with its type erased.
pub(super) trait AnyVoice: Any + Send + Sync {
    /// The chorus of the first of `voices` that are of this one's type.
    fn gather(&self, voices: &mut dyn Iterator<Item = Arc<dyn AnyVoice>>) -> Box<dyn Chorus>;
}

impl<V: Voice> AnyVoice for V {
    fn gather(&self, voices: &mut dyn Iterator<Item = Arc<dyn AnyVoice>>) -> Box<dyn Chorus> {
        let alike = voices.map_while(|voice| (voice as Arc<dyn Any + Send + Sync>).downcast::<V>().ok());
        Box::new(alike.collect::<Vec<_>>())
    }
}

pub(super) trait Chorus: Send {
    /// Calls up to `most`, and returns how many it did.
    fn sing(&self, world: &mut World, call: &Invocation, most: usize) -> usize;
}

impl<V: Voice> Chorus for Vec<Arc<V>> {
    fn sing(&self, world: &mut World, call: &Invocation, most: usize) -> usize {
        let voices = &self[..self.len().min(most)];
        let mut turns = Turns::new(world, voices);
        // The game does not pay for being listened to.
        world.run.steps += 1;
        world.nested(None, |world| match V::sing(world, call, &mut turns) {
            Ok(()) => Outcome::Done(Val::NULL),
            Err(error) => world.fail(error),
        });
        voices.len() - turns.voices.len()
    }
}

/// Lets the subscription `id` be called in a chorus, by `voice`, which has to do what its callback does.
pub fn give_voice(world: &mut World, id: HostId, voice: Arc<impl Voice>) {
    events(world).hosts.connections[id].voice = Some(voice);
}

/// Tells `id`, which is at `position` in `channel`, and perhaps those after it, up to `most`. Returns how many.
#[inline(always)]
pub(crate) fn tell_from(
    world: &mut World,
    id: HostId,
    (channel, position): (ChannelId, usize),
    most: usize,
    call: &Invocation,
) -> usize {
    // A recording has each callback by itself.
    let (is_usual, rewirings) = (world.tap == Tap::Off, world.run.rewirings);
    let own = events(world).hosts.connections.get_mut(id).filter(|own| is_usual && own.voice.is_some());
    // While it is out, an event that one of its members raises gathers another.
    let chorus = own.map(|own| own.chorus.take()).and_then(|kept| kept.or_else(|| gather(world, channel, position)));
    let Some(chorus) = chorus else {
        super::tell(world, id, call);
        return 1;
    };
    let told = chorus.sing(world, call, most);
    if world.run.rewirings == rewirings
        && let Some(own) = events(world).hosts.connections.get_mut(id)
    {
        own.chorus = Some(chorus);
    }
    told.max(1)
}

#[cold]
fn gather(world: &mut World, channel: ChannelId, position: usize) -> Option<Box<dyn Chorus>> {
    let Events { state, hosts, .. } = events(world);
    let listeners = state.channels[channel].listeners[position..].iter().take(MOST_VOICES);
    hosts.chorus_of(listeners.map_while(|(listener, _)| listener.to_host()))
}

/// Drops each chorus that has the listener at `position` in `channel`, or that ends just before it.
pub(crate) fn disband_around(world: &mut World, channel: ChannelId, position: usize) {
    world.run.rewirings += 1;
    let Events { state, hosts, .. } = events(world);
    let before = state.channels[channel].listeners[..=position].iter().rev().take(MOST_VOICES);
    for id in before.map_while(|(listener, _)| Listener::to_host(*listener)) {
        hosts.connections.get_mut(id).into_iter().for_each(|own| own.chorus = None);
    }
}

impl Hosts {
    /// The chorus of as many of the first of `ids` as can be in one.
    pub(super) fn chorus_of(&self, ids: impl Iterator<Item = HostId>) -> Option<Box<dyn Chorus>> {
        let mut voices = ids.map_while(|id| self.connections.get(id)?.voice.clone());
        let first = voices.next()?;
        Some(first.gather(&mut std::iter::once(first.clone()).chain(voices)))
    }

    pub(super) fn disband_all(&mut self) {
        self.lines.clear();
        self.connections.values_mut().for_each(|own| own.chorus = None);
    }
}
