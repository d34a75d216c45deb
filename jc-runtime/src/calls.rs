//! Calls, and hearing them as events.

use std::sync::Arc;

use jc_core::{Error, ErrorKind, Handle, Intent, Invocation, Key, NodeId, Outcome, Result, Step, Val, Value};
use jc_events::{Event, Hearing, HostId};

use crate::listener::with_source;
use crate::path::{follow, node_of, split_last};
use crate::record::{self, Verb};
use crate::{Arguments, FromValue, Inputs, ToPath, World};

/// One of the host's subscriptions. It lasts until [`World::disconnect`], or until its source is removed and no
/// snapshot could bring that back.
///
/// ```
/// # use jc_runtime::{Connection, ErrorKind, World};
/// # let mut world = World::new();
/// let connection = world.collect(None, "died")?;
/// let kept: u64 = connection.to_bits();
/// world.disconnect(Connection::from_bits(kept))?;
/// assert_eq!(world.disconnect(connection).unwrap_err().kind(), ErrorKind::Stale);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Connection(u64);

impl Connection {
    /// The connection as a number, for a host to keep in its own data.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The connection that [`Connection::to_bits`] gave. Any other number is one that is refused.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Puts the arguments of a call of `this` on the stack, for the rest of the entry.
#[inline(always)]
pub(crate) fn push_arguments(
    world: &mut jc_core::World,
    this: NodeId,
    arguments: impl Arguments,
) -> Result<Invocation> {
    let args = world.top;
    arguments.push_all(world)?;
    Ok(Invocation::new(this, args, world.top - args))
}

/// The method at `path`, and the call of it.
#[inline(always)]
pub(crate) fn prepare(
    world: &mut jc_core::World,
    from: Handle,
    path: impl ToPath,
    arguments: impl Arguments,
) -> Result<(Step, Invocation)> {
    let own = path.with_steps(
        #[inline(always)]
        |steps| if let [name] = steps { Some((world.live_node(from)?, *name)) } else { None },
    );
    let (this, name) = match own {
        Some(own) => own,
        None => callee(world, from, path)?,
    };
    Ok((name, push_arguments(world, this, arguments)?))
}

#[inline(never)]
fn callee(world: &mut jc_core::World, from: Handle, path: impl ToPath) -> Result<(NodeId, Step)> {
    follow(world, from, path, |world, from, route| split_last(world, from, route, Intent::Use))
}

/// Runs one of the host's callbacks on the inputs of `call`.
#[inline]
pub(crate) fn call_back<I: Inputs, T>(
    world: &mut jc_core::World,
    call: &Invocation,
    callback: impl FnOnce(&mut World, Handle, I) -> Result<T>,
) -> Result<T> {
    let this = world.handle(call.this);
    let inputs = I::from_stack(world, call.args..call.args + call.count)?;
    callback(World::wrap(world), this, inputs)
}

impl World {
    /// Calls the method at `path`, if there is one, until it ends or waits, and then its subscribers.
    ///
    /// The result is the method's, or null if there is none or it waits. An object or list with no parent that comes
    /// back lasts until the next frame, unless it is stored. If the method fails, its error is logged and returned.
    ///
    /// ```
    /// # use jc_runtime::{Value, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "orc": { "hp": 10, "hurt": ["=fn amount", "@hp $amount - !hp  @hp"] } }"#)?;
    /// assert_eq!(world.call(game, "orc/hurt", (3,))?, Value::Int(7));
    /// assert_eq!(world.call(game, "orc/tickle", ())?, Value::Null);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[inline]
    pub fn call(&mut self, from: Handle, path: impl ToPath, arguments: impl Arguments) -> Result<Value> {
        self.call_as(from, path, arguments)
    }

    /// [`World::call`], for a binding that has a type of its own for the result, and no use for a [`Value`] between.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call_as<T: FromValue>(&mut self, from: Handle, path: impl ToPath, arguments: impl Arguments) -> Result<T> {
        if self.is_taped() {
            return self.taped_at(Verb::Call, from, path, arguments).and_then(T::from_value);
        }
        self.0.entry(
            #[inline(always)]
            |world| {
                let (name, call) = prepare(world, from, path, arguments)?;
                let method = jc_events::method_of(world, call.this, name)?;
                let result = match jc_events::call_and(world, method, name.key, &call, |_, _| {}) {
                    outcome if matches!(outcome, Outcome::Failed) || world.run.aborted => return Err(failure(world)),
                    Outcome::Done(result) => result,
                    _ => Val::NULL,
                };
                world.tree.lend(result);
                match T::from_plain(result) {
                    Some(plain) => Ok(plain),
                    None => T::from_tree(world, result),
                }
            },
        )
    }

    /// Makes many calls, in order: for each, where its path starts, the path and the arguments.
    /// One that fails does not keep the rest from being made, and the first error is returned.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "score": 0, "add": ["=fn n", "@score $n + !score"] }"#)?;
    /// world.call_many([10, 20, 30].map(|points| (game, "add", (points,))))?;
    /// assert_eq!(world.get::<i64>(game, "score")?, 60);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn call_many<P: ToPath, A: Arguments>(
        &mut self,
        calls: impl IntoIterator<Item = (Handle, P, A)>,
    ) -> Result<()> {
        let results = calls.into_iter().map(|(from, path, arguments)| self.call(from, path, arguments).map(drop));
        results.reduce(Result::and).unwrap_or(Ok(()))
    }

    /// Has the call made at the end of the frame, or of the next one if none is running.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "is_open": false, "open": ["=fn", "true !is_open"] }"#)?;
    /// world.post(game, "open", ())?;
    /// assert!(!world.get::<bool>(game, "is_open")?);
    /// world.frame(0.1)?;
    /// assert!(world.get::<bool>(game, "is_open")?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn post(&mut self, from: Handle, path: impl ToPath, arguments: impl Arguments) -> Result<()> {
        if self.is_taped() {
            return self.taped_at(Verb::Post, from, path, arguments);
        }
        self.0.entry(|world| {
            prepare(world, from, path, arguments).and_then(|(name, call)| jc_sched::post(world, name.key, &call))
        })
    }

    /// Has `method` of `listener` called after each `event` of `source`. This is game state, as in a script.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "door": {}, "barks": 0, "bark": ["=fn", "@barks 1 + !barks"] }"#)?;
    /// let door = world.handle(game, "door")?;
    /// world.subscribe(door, "open", game, "bark")?;
    /// world.call(door, "open", ())?;
    /// assert_eq!(world.get::<i64>(game, "barks")?, 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn subscribe(&mut self, source: Handle, event: &str, listener: Handle, method: &str) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::Subscribe { event: event.into(), method: method.into() }, &[source, listener], ());
        }
        let (source, listener) =
            (node_of(&mut self.0, source, Intent::Use)?, node_of(&mut self.0, listener, Intent::Use)?);
        jc_events::subscribe(&mut self.0, source, Key::new(event), listener, Key::new(method))
    }

    /// Undoes [`World::subscribe`], or an `=on`.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "door": {}, "barks": 0, "bark": ["=on door/open", "@barks 1 + !barks"] }"#)?;
    /// let door = world.handle(game, "door")?;
    /// world.unsubscribe(door, "open", game, "bark")?;
    /// world.call(door, "open", ())?;
    /// assert_eq!(world.get::<i64>(game, "barks")?, 0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn unsubscribe(&mut self, source: Handle, event: &str, listener: Handle, method: &str) -> Result<()> {
        if self.is_taped() {
            return self.taped(
                Verb::Unsubscribe { event: event.into(), method: method.into() },
                &[source, listener],
                (),
            );
        }
        let (source, listener) =
            (node_of(&mut self.0, source, Intent::Use)?, node_of(&mut self.0, listener, Intent::Use)?);
        jc_events::unsubscribe(&mut self.0, source, Key::new(event), listener, Key::new(method));
        Ok(())
    }

    /// Has `callback` called with the source and the arguments of each `event` of `source`, in its turn among the
    /// subscribers. With no source it hears that event of every object, after their subscribers.
    ///
    /// This is not game state: it is in no snapshot or hash.
    ///
    /// ```
    /// # use std::sync::mpsc;
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "shoot": ["=fn", "( 'bang.wav' ) .sound"] }"#)?;
    /// let (speaker, played) = mpsc::channel();
    /// world.connect(game, "sound", move |_, _, (file,): (String,)| Ok(_ = speaker.send(file)))?;
    /// world.call(game, "shoot", ())?;
    /// assert_eq!(played.try_recv()?, "bang.wav");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn connect<I: Inputs>(
        &mut self,
        source: impl Into<Option<Handle>>,
        event: &str,
        callback: impl Fn(&mut World, Handle, I) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Connection> {
        let hearing = Hearing::Call(Arc::new(move |world, call| {
            with_source(world, call, |world| record::hear(world, |world| call_back(world, call, &callback)))
        }));
        self.hear(source.into(), event, hearing).map(|id| self.connection(id))
    }

    /// Has each `event` of `source`, or of every object, kept for [`World::drain_events`].
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.collect(None, "born")?;
    /// world.start_json(r#"{ "orc": { "init": ["=fn", ".born"] }, "elf": { "init": ["=fn", ".born"] } }"#)?;
    /// assert_eq!(world.drain_events().len(), 2);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn collect(&mut self, source: impl Into<Option<Handle>>, event: &str) -> Result<Connection> {
        self.hear(source.into(), event, Hearing::Collect).map(|id| self.connection(id))
    }

    pub(crate) fn hear(&mut self, source: Option<Handle>, event: &str, hearing: Hearing) -> Result<HostId> {
        let is_called = matches!(hearing, Hearing::Call(_));
        let id = jc_events::connect(&mut self.0, source, event, hearing)?;
        if self.is_taped() && is_called {
            self.note_connection(id, source, event);
        }
        Ok(id)
    }

    pub(crate) fn connection(&self, id: HostId) -> Connection {
        Connection(id.to_bits() ^ self.0.tag() << 48)
    }

    /// Ends a connection. Fails with [`ErrorKind::Stale`] if it has ended.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # let game = world.start_json("{}")?;
    /// let connection = world.collect(game, "jump")?;
    /// world.disconnect(connection)?;
    /// world.call(game, "jump", ())?;
    /// assert_eq!(world.drain_events().len(), 0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn disconnect(&mut self, connection: Connection) -> Result<()> {
        let id = HostId::from_bits(connection.0 ^ self.0.tag() << 48);
        if self.is_taped() {
            self.note_disconnection(id);
        }
        let was_there = jc_events::disconnect(&mut self.0, id);
        was_there
            .then_some(())
            .ok_or_else(|| Error::new(ErrorKind::Stale, "the connection has ended, or is not of this world"))
    }

    /// The events collected since the last drain, in the order raised.
    ///
    /// ```
    /// # use jc_runtime::{Value, World};
    /// # let mut world = World::new();
    /// # let game = world.start_json("{}")?;
    /// world.collect(game, "scored")?;
    /// world.call_many([(game, "scored", (10,)), (game, "scored", (25,))])?;
    /// let points: Vec<Value> = world.drain_events().flat_map(|event| event.args).collect();
    /// assert_eq!(points, [Value::Int(10), Value::Int(25)]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> {
        jc_events::drain(&mut self.0)
    }

    /// Has `event` of `source` counted and time-stamped from now on.
    ///
    /// ```
    /// # use jc_runtime::{Value, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "jumps": ["=fn", "self 'jump' count"] }"#)?;
    /// world.register_event(game, "jump")?;
    /// world.call(game, "jump", ())?;
    /// assert_eq!(world.call(game, "jumps", ())?, Value::Int(1));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_event(&mut self, source: Handle, event: &str) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::RegisterEvent(event.into()), &[source], ());
        }
        node_of(&mut self.0, source, Intent::Use)
            .and_then(|source| jc_events::register(&mut self.0, source, Key::new(event)))
    }

    /// How often a registered event has been raised.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "init": ["=fn", "self 'jump' register  .jump .jump"] }"#)?;
    /// assert_eq!(world.event_count(game, "jump")?, 2);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn event_count(&mut self, source: Handle, event: &str) -> Result<i64> {
        self.record(source, event).map(|(count, _)| count)
    }

    /// When, on its source's clock, a registered event was last raised.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "init": ["=fn", "self 'jump' register  0.5 wait  .jump"] }"#)?;
    /// assert_eq!(world.event_time(game, "jump")?, None);
    /// world.frame(0.5)?;
    /// assert_eq!(world.event_time(game, "jump")?, Some(0.5));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn event_time(&mut self, source: Handle, event: &str) -> Result<Option<f64>> {
        self.record(source, event).map(|(_, time)| time)
    }

    fn record(&mut self, source: Handle, event: &str) -> Result<(i64, Option<f64>)> {
        node_of(&mut self.0, source, Intent::Look)
            .and_then(|source| jc_events::record(&self.0, source, Key::new(event), event))
    }
}

#[cold]
pub(crate) fn failure(world: &mut jc_core::World) -> Error {
    world.run.failure.clone().unwrap_or_else(|| Error::new(ErrorKind::Script, "the method failed"))
}
