//! The host's subscriptions. They live outside snapshots, and last for as long as their source does or could again.

mod chorus;
mod direct;
mod standing;

use std::sync::Arc;

use hashbrown::HashSet;
use jc_core::{Error, ErrorKind, Handle, Intent, Invocation, Key, Outcome, Result, Val, Value, World};
use slotmap::{SlotMap, new_key_type};

use self::chorus::{AnyVoice, Chorus};
pub use self::chorus::{Turns, Voice, give_voice};
pub(crate) use self::chorus::{disband_around, tell_from};
pub(crate) use self::direct::{Direct, close_line, open_line};
pub use self::standing::{Standing, connect_behind, standing};
use crate::channel::{self, Listener};
use crate::events;

/// A host that collects events and never drains them is told so at this many.
const MOST_COLLECTED: usize = 1 << 20;

new_key_type! {
    /// One of the host's subscriptions.
    pub struct HostId;
}

impl HostId {
    /// The id as a number.
    pub fn to_bits(self) -> u64 {
        slotmap::Key::data(&self).as_ffi()
    }

    /// The id that [`HostId::to_bits`] gave.
    pub fn from_bits(bits: u64) -> Self {
        slotmap::KeyData::from_ffi(bits).into()
    }
}

/// A host's subscriber.
pub type Callback = Arc<dyn Fn(&mut World, &Invocation) -> Result<()> + Send + Sync>;

/// What the host does with an event.
#[derive(Clone)]
pub enum Hearing {
    /// It is called at once.
    Call(Callback),
    /// The event is kept for [`drain`].
    Collect,
}

/// An event that was collected.
///
/// ```
/// # use jc_runtime::{Event, Key, Value, World};
/// # let mut world = World::new();
/// world.collect(None, "scored")?;
/// let game = world.start_json(r#"{ "init": ["=fn", "( 10 ) .scored"] }"#)?;
/// let Event { source, key, args, .. } = world.drain_events().next().unwrap();
/// assert_eq!((source, key, args), (game, Key::new("scored"), vec![Value::Int(10)]));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The object that raised it, which may have been removed since.
    pub source: Handle,
    /// The key of the event's name.
    pub key: Key,
    /// Its arguments.
    pub args: Vec<Value>,
}

struct Connection {
    /// `None` for the event of every object.
    source: Option<Handle>,
    event: Key,
    name: Box<str>,
    hearing: Hearing,
    order: u64,
    voice: Option<Arc<dyn AnyVoice>>,
    /// The chorus that begins with it, once that has been gathered.
    chorus: Option<Box<dyn Chorus>>,
}

#[derive(Default)]
pub(crate) struct Hosts {
    connections: SlotMap<HostId, Connection>,
    made: u64,
    /// Those whose source is gone but for a snapshot, and how the snapshots stood when that was last checked.
    sourceless: HashSet<HostId>,
    checked: (u64, usize),
    /// Those that hear every object, and a bit for each of their events, which spares other calls the search.
    hear_all: Vec<HostId>,
    filter: u64,
    /// The onlooker is shown every call, so all the bits are set.
    shows_all: bool,
    collected: Vec<Event>,
    lines: direct::Lines,
}

impl Hosts {
    #[inline(always)]
    pub fn may_hear(&self, event: Key) -> bool {
        self.filter >> (event.to_bits() % 64) & 1 != 0
    }

    fn refilter(&mut self) {
        let bit = |id: &HostId| 1 << (self.connections[*id].event.to_bits() % 64);
        let all = if self.shows_all { u64::MAX } else { 0 };
        self.filter = self.hear_all.iter().map(bit).fold(all, |filter, bit: u64| filter | bit);
    }
}

/// Whether the onlooker is shown every call, or only those that are heard. Every call then takes the general way.
pub fn show_all_calls(world: &mut World, on: bool) {
    let hosts = &mut events(world).hosts;
    hosts.shows_all = on;
    hosts.refilter();
}

/// Whether the onlooker is shown a call that has no subscriber on `source` itself.
pub(crate) fn is_of_note(world: &World, source: jc_core::NodeId, event: Key) -> bool {
    let hosts = &world.layers.get::<crate::Events>().hosts;
    hosts.shows_all
        || world.tree.flags(source).has(jc_core::Flags::STATE)
        || hosts.hear_all.iter().any(|id| hosts.connections[*id].event == event)
}

/// Subscribes the host to the event `name` of `source`, or of every object.
pub fn connect(world: &mut World, source: Option<Handle>, name: &str, hearing: Hearing) -> Result<HostId> {
    let (hosts, event) = (&mut events(world).hosts, Key::new(name));
    hosts.made += 1;
    let (name, order) = (name.into(), hosts.made);
    let id = hosts.connections.insert(Connection { source, event, name, hearing, order, voice: None, chorus: None });
    if source.is_none() {
        hosts.hear_all.push(id);
        hosts.refilter();
    }
    attach(world, id).inspect_err(|_| _ = disconnect(world, id)).map(|()| id)
}

fn attach(world: &mut World, id: HostId) -> Result<()> {
    let Connection { source: Some(source), event, .. } = events(world).hosts.connections[id] else { return Ok(()) };
    let source = world.resolve(source, Intent::Look).and_then(|source| world.tree.node(source))?;
    let subscription = channel::add(world, source, event, Listener::Host(id))?;
    let subscription =
        subscription.ok_or_else(|| Error::new(ErrorKind::Stale, "the event's source has been removed"))?;
    events(world).state.attached.insert(id, subscription);
    Ok(())
}

/// Gives a subscription that the host has its place in a channel that a reload is filling.
pub(crate) fn put_back(world: &mut World, id: HostId, source: jc_core::NodeId, event: Key) -> Result<()> {
    let crate::Events { state, hosts, .. } = events(world);
    if hosts.connections.get(id).is_some_and(|connection| connection.event == event)
        && !state.attached.contains_key(&id)
        && let Some(subscription) = channel::add(world, source, event, Listener::Host(id))?
    {
        events(world).state.attached.insert(id, subscription);
    }
    Ok(())
}

/// Ends one of the host's subscriptions. Returns false if it had ended.
pub fn disconnect(world: &mut World, id: HostId) -> bool {
    if let Some(subscription) = events(world).state.attached.remove(&id) {
        channel::cancel(world, subscription);
    }
    let hosts = &mut events(world).hosts;
    hosts.sourceless.remove(&id);
    let Some(connection) = hosts.connections.remove(id) else { return false };
    if connection.source.is_none() {
        hosts.hear_all.retain(|other| *other != id);
        hosts.refilter();
    }
    true
}

pub(crate) fn lose_source(world: &mut World, id: HostId) {
    events(world).state.attached.remove(&id);
    let source = events(world).hosts.connections.get(id).and_then(|connection| connection.source);
    if source.is_some_and(|source| world.could_revive(source)) {
        events(world).hosts.sourceless.insert(id);
    } else {
        disconnect(world, id);
    }
}

/// Ends the host's subscriptions whose source no snapshot can bring back.
pub fn forget_dead_sources(world: &mut World) {
    if events(world).hosts.sourceless.is_empty() {
        return;
    }
    let mark = world.snapshots_mark();
    if std::mem::replace(&mut events(world).hosts.checked, mark) != mark {
        let sourceless: Vec<HostId> = events(world).hosts.sourceless.iter().copied().collect();
        sourceless.into_iter().for_each(|id| lose_source(world, id));
    }
}

/// After a rollback, makes the channels agree with the subscriptions that the host has now.
pub(crate) fn reattach(world: &mut World) {
    let crate::Events { state, hosts, .. } = events(world);
    hosts.disband_all();
    let ended: Vec<HostId> = state.attached.keys().copied().filter(|id| !hosts.connections.contains_key(*id)).collect();
    hosts.sourceless.retain(|id| !state.attached.contains_key(id));
    let is_missing =
        |(id, connection): &(HostId, &Connection)| connection.source.is_some() && !state.attached.contains_key(id);
    let mut missing: Vec<(u64, HostId)> =
        hosts.connections.iter().filter(is_missing).map(|(id, connection)| (connection.order, id)).collect();
    missing.sort_unstable();
    ended.into_iter().for_each(|id| _ = disconnect(world, id));
    for (_, id) in missing {
        match attach(world, id) {
            Ok(()) => drop(events(world).hosts.sourceless.remove(&id)),
            Err(_) => lose_source(world, id),
        }
    }
}

pub(crate) fn tell(world: &mut World, id: HostId, call: &Invocation) {
    match events(world).hosts.connections.get(id).map(|connection| (connection.hearing.clone(), connection.event)) {
        Some((Hearing::Call(callback), _)) => {
            // The game does not pay for being listened to, or a listener could change where a budget runs out.
            world.run.steps += 1;
            world.nested(None, |world| match callback(world, call) {
                Ok(()) => Outcome::Done(Val::NULL),
                Err(error) => world.fail(error),
            });
        }
        Some((Hearing::Collect, event)) => collect(world, event, call),
        None => {}
    }
}

fn collect(world: &mut World, event: Key, call: &Invocation) {
    let waiting = events(world).hosts.collected.len();
    if waiting < MOST_COLLECTED {
        let arguments = (call.args..call.args + call.count).map(|index| world.export(world.stack[index])).collect();
        let source = world.handle(call.this);
        events(world).hosts.collected.push(Event { source, key: event, args: arguments });
    }
    if waiting + 1 == MOST_COLLECTED {
        let message = format!(
            "the limit of {MOST_COLLECTED} collected events is reached; more are lost until the host drains them"
        );
        world.report(Error::new(ErrorKind::Limit, message));
    }
}

#[inline(always)]
pub(crate) fn tell_those_who_hear_all(world: &mut World, event: Key, call: &Invocation) {
    if events(world).hosts.may_hear(event) {
        search_and_tell(world, event, call);
    }
}

#[inline(never)]
fn search_and_tell(world: &mut World, event: Key, call: &Invocation) {
    let hosts = &events(world).hosts;
    let hearing = hosts.hear_all.iter().copied().filter(|id| hosts.connections[*id].event == event);
    hearing.collect::<smallvec::SmallVec<[_; 4]>>().into_iter().for_each(|id| tell(world, id, call));
}

/// The names of the events that the host subscribes to, in no order.
pub fn names_heard_by_host(world: &World) -> impl Iterator<Item = &str> {
    world.layers.get::<crate::Events>().hosts.connections.values().map(|connection| &*connection.name)
}

/// The events collected since the last drain, in the order raised.
pub fn drain(world: &mut World) -> std::vec::Drain<'_, Event> {
    events(world).hosts.collected.drain(..)
}

/// Runs `body`, and drops the events that are collected meanwhile.
pub fn without_collecting<T>(world: &mut World, body: impl FnOnce(&mut World) -> T) -> T {
    let kept = std::mem::take(&mut events(world).hosts.collected);
    let result = body(world);
    events(world).hosts.collected = kept;
    result
}
