//! Subscribers for a binding to another language, where one event's arguments are converted once for all who hear it.

use std::sync::Arc;

use jc_core::{Handle, Invocation, Result};
use jc_events::{Hearing, Turns, Voice};

use crate::{Connection, FromValue, World, record};

/// A subscriber whose neighbours of the same type are called with it.
pub trait Listener: Send + Sync + Sized + 'static {
    /// Calls each listener that `event` gives, and returns at the first error. The rest are then called afresh.
    fn hear(world: &mut World, event: Heard<'_, '_, Self>) -> Result<()>;
}

/// An event, and those who have yet to hear it.
pub struct Heard<'a, 'b, L> {
    source: Handle,
    call: &'a Invocation,
    turns: &'a mut Turns<'b, Voiced<L>>,
}

impl<'b, L> Heard<'_, 'b, L> {
    /// The object that raised it.
    #[inline(always)]
    pub fn source(&self) -> Handle {
        self.source
    }

    /// How many arguments it has.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.call.count
    }

    /// One of them, or null past the last.
    #[inline(always)]
    pub fn argument<T: FromValue>(&self, world: &mut World, index: usize) -> Result<T> {
        let val = if index < self.call.count { world.0.stack[self.call.args + index] } else { Default::default() };
        T::from_plain(val).map_or_else(|| T::from_tree(&mut world.0, val), Ok)
    }

    /// Whose turn it is.
    #[inline(always)]
    pub fn next(&mut self, world: &World) -> Option<&'b L> {
        self.turns.next(&world.0).map(|voiced| &voiced.0)
    }

    /// The same, after one that has not used the world at all.
    #[inline(always)]
    pub fn next_at_once(&mut self) -> Option<&'b L> {
        self.turns.next_at_once().map(|voiced| &voiced.0)
    }
}

struct Voiced<L>(L);

impl<L: Listener> Voiced<L> {
    #[inline(always)]
    fn call(world: &mut jc_core::World, call: &Invocation, turns: &mut Turns<'_, Self>) -> Result<()> {
        let source = world.handle(call.this);
        L::hear(World::wrap(world), Heard { source, call, turns })
    }
}

impl<L: Listener> Voice for Voiced<L> {
    #[inline(always)]
    fn sing(world: &mut jc_core::World, call: &Invocation, turns: &mut Turns<'_, Self>) -> Result<()> {
        with_source(world, call, |world| Self::call(world, call, turns))
    }
}

/// Runs `hear` with the event's source on the stack, where it stays readable to the host even if it has been removed.
#[inline(always)]
pub(crate) fn with_source(
    world: &mut jc_core::World,
    call: &Invocation,
    hear: impl FnOnce(&mut jc_core::World) -> Result<()>,
) -> Result<()> {
    let top = world.top;
    world.push(call.this.into());
    let result = hear(world);
    world.top = top;
    result
}

impl World {
    /// [`World::connect`], for a [`Listener`].
    #[doc(hidden)]
    pub fn connect_listener<L: Listener>(
        &mut self,
        source: Option<Handle>,
        event: &str,
        listener: L,
    ) -> Result<Connection> {
        let voice = Arc::new(Voiced(listener));
        let alone = [voice.clone()];
        let hearing = Hearing::Call(Arc::new(move |world, call| {
            let turns = &mut Turns::new(world, &alone);
            with_source(world, call, |world| record::hear(world, |world| Voiced::call(world, call, turns)))
        }));
        let id = self.hear(source, event, hearing)?;
        jc_events::give_voice(&mut self.0, id, voice);
        Ok(self.connection(id))
    }
}
