//! Calls, and hearing them as events.

use std::sync::Arc;

use jc_core::{Error, ErrorKind, Handle, Intent, Invocation, Key, NodeId, Outcome, Result, Step, Value};
use jc_events::{Collected, Hearing, HostId};

use crate::path::{follow, node_of, split_last};
use crate::record::{self, Verb};
use crate::{Arguments, Inputs, ToPath, World};

/// One of the host's subscriptions. It lasts until [`World::disconnect`], or until its source is removed and no
/// snapshot could bring that back.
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
#[inline]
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
#[inline]
pub(crate) fn prepare(
    world: &mut jc_core::World,
    from: Handle,
    path: impl ToPath,
    arguments: impl Arguments,
) -> Result<(Step, Invocation)> {
    let (this, name) = follow(world, from, path, |world, from, route| split_last(world, from, route, Intent::Use))?;
    Ok((name, push_arguments(world, this, arguments)?))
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
    #[inline]
    pub fn call(&mut self, from: Handle, path: impl ToPath, arguments: impl Arguments) -> Result<Value> {
        if self.is_taped() {
            return self.taped_at(Verb::Call, from, path, arguments);
        }
        self.0.entry(|world| {
            let (name, call) = prepare(world, from, path, arguments)?;
            let method = jc_events::method_of(world, call.this, name)?;
            match jc_events::call_and(world, method, name.key, &call, |_, _| {}) {
                outcome if matches!(outcome, Outcome::Failed) || world.run.aborted => Err(failure(world)),
                Outcome::Done(result) => {
                    world.tree.lend(result);
                    Ok(world.export(result))
                }
                _ => Ok(Value::Null),
            }
        })
    }

    /// Makes many calls, in order: for each, where its path starts, the path and the arguments.
    /// One that fails does not keep the rest from being made, and the first error is returned.
    pub fn call_many<P: ToPath, A: Arguments>(
        &mut self,
        calls: impl IntoIterator<Item = (Handle, P, A)>,
    ) -> Result<()> {
        let results = calls.into_iter().map(|(from, path, arguments)| self.call(from, path, arguments).map(drop));
        results.reduce(Result::and).unwrap_or(Ok(()))
    }

    /// Has the call made at the end of the frame, or of the next one if none is running.
    pub fn post(&mut self, from: Handle, path: impl ToPath, arguments: impl Arguments) -> Result<()> {
        if self.is_taped() {
            return self.taped_at(Verb::Post, from, path, arguments);
        }
        self.0.entry(|world| {
            prepare(world, from, path, arguments).and_then(|(name, call)| jc_sched::post(world, name.key, &call))
        })
    }

    /// Has `method` of `listener` called after each `event` of `source`. This is game state, as in a script.
    pub fn subscribe(&mut self, source: Handle, event: &str, listener: Handle, method: &str) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::Subscribe { event: event.into(), method: method.into() }, &[source, listener], ());
        }
        let (source, listener) =
            (node_of(&mut self.0, source, Intent::Use)?, node_of(&mut self.0, listener, Intent::Use)?);
        jc_events::subscribe(&mut self.0, source, Key::new(event), listener, Key::new(method))
    }

    /// Undoes [`World::subscribe`], or an `=on`.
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
    pub fn connect<I: Inputs>(
        &mut self,
        source: impl Into<Option<Handle>>,
        event: &str,
        callback: impl Fn(&mut World, Handle, I) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Connection> {
        let hearing = Hearing::Call(Arc::new(move |world, call| {
            // On the stack, the source stays readable to the host even if it has been removed.
            let top = world.top;
            world.push(call.this.into());
            let result = record::hear(world, |world| call_back(world, call, &callback));
            world.top = top;
            result
        }));
        self.hear(source.into(), event, hearing)
    }

    /// Has each `event` of `source`, or of every object, kept for [`World::drain_events`].
    pub fn collect(&mut self, source: impl Into<Option<Handle>>, event: &str) -> Result<Connection> {
        self.hear(source.into(), event, Hearing::Collect)
    }

    fn hear(&mut self, source: Option<Handle>, event: &str, hearing: Hearing) -> Result<Connection> {
        let is_called = matches!(hearing, Hearing::Call(_));
        let id = jc_events::connect(&mut self.0, source, event, hearing)?;
        if self.is_taped() && is_called {
            self.note_connection(id, source, event);
        }
        Ok(Connection(id.to_bits() ^ self.0.tag() << 48))
    }

    /// Ends a connection. Fails with [`ErrorKind::Stale`] if it has ended.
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
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Collected> {
        jc_events::drain(&mut self.0)
    }

    /// Has `event` of `source` counted and time-stamped from now on.
    pub fn register_event(&mut self, source: Handle, event: &str) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::RegisterEvent(event.into()), &[source], ());
        }
        node_of(&mut self.0, source, Intent::Use)
            .and_then(|source| jc_events::register(&mut self.0, source, Key::new(event)))
    }

    /// How often a registered event has been raised.
    pub fn event_count(&mut self, source: Handle, event: &str) -> Result<i64> {
        self.record(source, event).map(|(count, _)| count)
    }

    /// When, on its source's clock, a registered event was last raised.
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
