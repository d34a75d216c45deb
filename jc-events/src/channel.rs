//! Who hears each event of each object, in the order of subscription.

use jc_core::{Digest, Error, ErrorKind, Flags, Hasher, Key, NodeId, Result, World};
use slotmap::{Key as _, KeyData, new_key_type};
use smallvec::SmallVec;

use crate::scope::ScopeId;
use crate::{HostId, Kind, State, TieId, events, host, scope};

/// About what a subscription, with its share of a scope, and a channel cost.
const SUBSCRIPTION_BYTES: usize = 152;
const CHANNEL_BYTES: usize = 160;

new_key_type! {
    pub(crate) struct ChannelId;
    /// One subscription.
    pub struct SubscriptionId;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listener {
    Method(NodeId, Key),
    /// A method of the active state that has this scope.
    State(ScopeId, Key),
    /// A method that waits with `await`, by the scheduler's number for it.
    Waiter(u64),
    Host(HostId),
    /// It has ended. The gap stays until no call is going through the list.
    Gone,
}

impl Listener {
    pub fn is_the_games(self) -> bool {
        !matches!(self, Self::Host(_) | Self::Gone)
    }

    pub fn to_host(self) -> Option<HostId> {
        if let Self::Host(id) = self { Some(id) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Subscription {
    channel: ChannelId,
    position: u32,
    tie: TieId,
    /// An `=on` made it, so it follows the files when they change.
    pub is_declared: bool,
}

jc_core::reusing_clone! {
    pub(crate) struct Channel {
        pub source: NodeId,
        pub event: Key,
        pub listeners: SmallVec<[(Listener, SubscriptionId); 1]>,
        pub gaps: usize,
        /// How many calls are going through `listeners`.
        pub calls: u32,
        /// If the event is registered: how often it has been raised, and when it last was.
        pub record: Option<(i64, Option<f64>)>,
    }
}

impl Channel {
    /// `None` if the game has nothing here. The host's subscriptions are not game state.
    pub fn hash(&self, state: &State, hasher: &mut Hasher<'_>) -> Option<u64> {
        let mut digest = Digest::default();
        if let Some((count, last)) = self.record {
            digest = digest.and(count as u64).and(last.map_or(u64::MAX, f64::to_bits));
        }
        for (listener, _) in &self.listeners {
            match listener {
                Listener::Method(node, method) => digest = digest.and(hasher.node(*node)).and(method.to_bits()),
                Listener::State(scope, method) => {
                    digest = digest.and(2).and(hasher.node(state.scopes[*scope].state)).and(method.to_bits());
                }
                Listener::Waiter(_) => digest.add(1),
                Listener::Host(_) | Listener::Gone => {}
            }
        }
        (digest != Digest::default()).then(|| {
            let word = digest.and(hasher.node(self.source)).and(self.event.to_bits()).finish();
            hasher.part(word, |tree| {
                let event = tree.defs.name(self.event).map_or("an event".to_owned(), |name| format!("`{name}`"));
                format!("the subscribers or the count of {event} of {}", tree.describe(self.source))
            })
        })
    }
}

#[inline(always)]
pub(crate) fn find(world: &mut World, source: NodeId, event: Key) -> Option<ChannelId> {
    world.tree.flags(source).has(Flags::HEARD).then(|| events(world).state.by_event.get(&(source, event)).copied())?
}

/// The channel of an event, for the caller to change, or `None` if its source has been stopped.
fn open(world: &mut World, source: NodeId, event: Key) -> Result<Option<ChannelId>> {
    if world.tree.flags(source).has(Flags::CLOSED) {
        return Ok(None);
    }
    world.tree.reserve(CHANNEL_BYTES + SUBSCRIPTION_BYTES)?;
    if let Some(channel) = find(world, source, event) {
        host::close_line(world, channel);
        return Ok(Some(channel));
    }
    world.tree.charge(CHANNEL_BYTES)?;
    world.tree.flags_mut(source).set(Flags::HEARD);
    let state = &mut events(world).state;
    let channel =
        state.channels.insert(Channel { source, event, listeners: SmallVec::new(), gaps: 0, calls: 0, record: None });
    state.by_event.insert((source, event), channel);
    state.by_source.get_or_insert_with(source, SmallVec::new).push(channel);
    Ok(Some(channel))
}

pub(crate) fn add(world: &mut World, source: NodeId, event: Key, listener: Listener) -> Result<Option<SubscriptionId>> {
    let Some(channel) = open(world, source, event)? else { return Ok(None) };
    world.tree.charge(SUBSCRIPTION_BYTES)?;
    let State { channels, subscriptions, .. } = &mut events(world).state;
    let listeners = &mut channels[channel].listeners;
    let id = subscriptions.insert(Subscription {
        channel,
        position: listeners.len() as u32,
        tie: TieId::null(),
        is_declared: false,
    });
    listeners.push((listener, id));
    if let (Listener::Host(_), position) = (listener, listeners.len() - 1) {
        host::disband_around(world, channel, position);
    }
    Ok(Some(id))
}

/// Moves the last subscription of a channel up, so that it is behind no more than `behind` of the game's.
pub(crate) fn move_up(world: &mut World, id: SubscriptionId, behind: usize) {
    let State { channels, subscriptions, .. } = &mut events(world).state;
    let listeners = &mut channels[subscriptions[id].channel].listeners;
    let Some(goal) = (0..listeners.len()).filter(|index| listeners[*index].0.is_the_games()).nth(behind) else {
        return;
    };
    listeners[goal..].rotate_right(1);
    for (position, (_, id)) in (0..).zip(listeners.iter()).skip(goal) {
        subscriptions.get_mut(*id).into_iter().for_each(|subscription| subscription.position = position);
    }
}

/// Has `method` of `listener` called after each `event` of `source`. Doing so twice counts once.
pub fn subscribe(world: &mut World, source: NodeId, event: Key, listener: NodeId, method: Key) -> Result<()> {
    add_method(world, (source, event), listener, method, false)
}

/// The same for an `=on`.
pub(crate) fn declare(world: &mut World, source: NodeId, event: Key, listener: NodeId, method: Key) -> Result<()> {
    add_method(world, (source, event), listener, method, true)
}

fn add_method(
    world: &mut World,
    (source, event): (NodeId, Key),
    listener: NodeId,
    method: Key,
    is_declared: bool,
) -> Result<()> {
    if world.tree.flags(listener).has(Flags::CLOSED) || existing(world, source, event, listener, method).is_some() {
        return Ok(());
    }
    if let Some(id) = add(world, source, event, Listener::Method(listener, method))? {
        let tie = scope::tie(world, listener, Kind::Subscription, id.data().as_ffi());
        let subscription = &mut events(world).state.subscriptions[id];
        (subscription.tie, subscription.is_declared) = (tie.unwrap_or_default(), is_declared);
    }
    Ok(())
}

pub(crate) fn add_for_state(world: &mut World, source: NodeId, event: Key, scope: ScopeId, name: Key) -> Result<()> {
    if let Some(id) = add(world, source, event, Listener::State(scope, name))? {
        let tie = scope::link(world, scope, Kind::Subscription, id.data().as_ffi());
        events(world).state.subscriptions[id].tie = tie.unwrap_or_default();
    }
    Ok(())
}

/// Whether anything in the game, as against the host, hears `event` of `source`.
pub fn has_subscribers(world: &mut World, source: NodeId, event: Key) -> bool {
    find(world, source, event).is_some_and(|channel| {
        let mut listeners = events(world).state.channels[channel].listeners.iter();
        listeners.any(|(listener, _)| listener.is_the_games())
    })
}

/// Whether the game hears or counts `event` of `source`.
pub(crate) fn is_the_games(world: &mut World, source: NodeId, event: Key) -> bool {
    find(world, source, event).is_some_and(|channel| events(world).state.channels[channel].record.is_some())
        || has_subscribers(world, source, event)
}

/// Undoes [`subscribe`], if that was done.
pub fn unsubscribe(world: &mut World, source: NodeId, event: Key, listener: NodeId, method: Key) {
    if let Some(id) = existing(world, source, event, listener, method) {
        cancel(world, id);
    }
}

/// A subscription is in its channel's list and in its listener's. Either may be long, so both are searched in step.
fn existing(world: &mut World, source: NodeId, event: Key, listener: NodeId, method: Key) -> Option<SubscriptionId> {
    let (scope, channel) = (scope::scope_of(world, listener)?, find(world, source, event)?);
    let State { channels, subscriptions, scopes, ties, .. } = &events(world).state;
    let (wanted, listeners) = (Listener::Method(listener, method), &channels[channel].listeners);
    let own = std::iter::successors(ties.get(scopes[scope].first), |tie| ties.get(tie.next));
    listeners.iter().zip(own).find_map(|((listener, id), tie)| {
        let tied = SubscriptionId::from(KeyData::from_ffi(tie.id));
        let is_it = |own: &Subscription| own.channel == channel && listeners[own.position as usize].0 == wanted;
        let is_tied = tie.kind == Kind::Subscription && subscriptions.get(tied).is_some_and(is_it);
        (*listener == wanted).then_some(*id).or(is_tied.then_some(tied))
    })
}

/// Has the scheduler's `waiter` woken by the next `event` of `source`. Returns `None` if that has been stopped.
pub fn wait_for(world: &mut World, source: NodeId, event: Key, waiter: u64) -> Result<Option<SubscriptionId>> {
    add(world, source, event, Listener::Waiter(waiter))
}

/// Ends a subscription, unless it has ended.
pub fn cancel(world: &mut World, id: SubscriptionId) {
    let state = &mut events(world).state;
    let Some(Subscription { channel, position, tie, .. }) = state.subscriptions.remove(id) else { return };
    if let Listener::Host(_) = state.channels[channel].listeners[position as usize].0 {
        host::disband_around(world, channel, position as usize);
    }
    host::close_line(world, channel);
    let state = &mut events(world).state;
    state.channels[channel].listeners[position as usize].0 = Listener::Gone;
    state.channels[channel].gaps += 1;
    scope::untie(world, tie);
    world.tree.refund(SUBSCRIPTION_BYTES);
    close_gaps(world, channel);
}

/// Closes up a channel's list if it is mostly gaps, and drops a channel that has nothing left.
#[inline]
pub(crate) fn close_gaps(world: &mut World, id: ChannelId) {
    let State { channels, subscriptions, .. } = &mut events(world).state;
    let Some(channel) =
        channels.get_mut(id).filter(|channel| channel.calls == 0 && 2 * channel.gaps > channel.listeners.len())
    else {
        return;
    };
    channel.listeners.retain(|(listener, _)| *listener != Listener::Gone);
    channel.gaps = 0;
    (0..).zip(&channel.listeners).for_each(|(position, (_, id))| subscriptions[*id].position = position);
    if channel.listeners.is_empty() && channel.record.is_none() {
        remove(world, id);
    }
}

fn remove(world: &mut World, id: ChannelId) {
    let state = &mut events(world).state;
    let Some(Channel { source, event, .. }) = state.channels.remove(id) else { return };
    state.by_event.remove(&(source, event));
    let others = state.by_source.get_or_insert_with(source, SmallVec::new);
    others.iter().rposition(|other| *other == id).map(|position| others.remove(position));
    if others.is_empty() {
        state.by_source.remove(&source);
        world.tree.flags_mut(source).clear(Flags::HEARD);
    }
    world.tree.refund(CHANNEL_BYTES);
}

fn channels_of(world: &mut World, source: NodeId) -> SmallVec<[ChannelId; 2]> {
    events(world).state.by_source.get(&source).cloned().unwrap_or_default()
}

/// `source` is being stopped, so the methods that await its events end.
pub(crate) fn end_waiters(world: &mut World, source: NodeId) {
    let mut waiters = SmallVec::<[u64; 4]>::new();
    for channel in channels_of(world, source) {
        let listeners = events(world).state.channels[channel].listeners.iter();
        waiters.extend(
            listeners.filter_map(|(listener, _)| if let Listener::Waiter(id) = listener { Some(*id) } else { None }),
        );
    }
    // Their deferred blocks run in this order, so it may not depend on when the host subscribed to what.
    let layer = events(world);
    let (order, end) = (layer.hooks.order, layer.hooks.end);
    layer.state.stopped.push(source);
    waiters.sort_by_key(|waiter| order(world, *waiter));
    waiters.into_iter().for_each(|waiter| end(world, Kind::Routine, waiter));
}

/// Drops the channels of the sources that were removed in the entry that has ended.
pub(crate) fn close_stopped(world: &mut World) {
    while let Some(source) = events(world).state.stopped.pop() {
        if world.tree.is_alive(source) {
            continue;
        }
        for id in channels_of(world, source) {
            let channel = &mut events(world).state.channels[id];
            channel.calls += 1;
            for position in 0..channel.listeners.len() {
                let (listener, subscription) = events(world).state.channels[id].listeners[position];
                cancel(world, subscription);
                if let Listener::Host(host) = listener {
                    host::lose_source(world, host);
                }
            }
            remove(world, id);
        }
    }
}

/// Has `event` of `source` counted and time-stamped from now on.
pub fn register(world: &mut World, source: NodeId, event: Key) -> Result<()> {
    if let Some(channel) = open(world, source, event)? {
        events(world).state.channels[channel].record.get_or_insert((0, None));
    }
    Ok(())
}

pub(crate) fn set_record(
    world: &mut World,
    source: NodeId,
    event: Key,
    (count, last): (i64, Option<f64>),
) -> Result<()> {
    if let Some(channel) = open(world, source, event)? {
        events(world).state.channels[channel].record = Some((count.clamp(0, 1 << 62), last));
    }
    Ok(())
}

/// How often a registered event has been raised, and when it last was. A removed object has forgotten.
/// `name` is for the message.
pub fn record(world: &World, source: NodeId, event: Key, name: &str) -> Result<(i64, Option<f64>)> {
    let state = &world.layers.get::<crate::Events>().state;
    let record = state.by_event.get(&(source, event)).and_then(|channel| state.channels[*channel].record);
    record.or(world.tree.flags(source).has(Flags::CLOSED).then_some((0, None))).ok_or_else(|| {
        Error::new(
            ErrorKind::NotFound,
            format!("the event `{name}` of {} is not registered", world.tree.describe(source)),
        )
        .with_help("`register` it first, and it is counted from then on")
    })
}
